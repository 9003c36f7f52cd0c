from fractions import Fraction
from functools import reduce
from itertools import product
from math import comb
from operator import mul

import mpmath
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hmmlib import SiteModel, data
from hmmlib.reference import sites as reference
from hmmlib.sites import virial
from hmmlib.sites.virial import log_partition
from tests.sites.strategies import assert_close, consensus_pwm, plain, random_model

SKEWED = np.array([0.4, 0.1, 0.2, 0.3])
UNIFORM = np.full(4, 0.25)


def expected_information(*arguments):
    return SiteModel(*arguments).expected_information("virial")


def by_enumeration(pwm, density, background, both_strands):
    """The variance of the score of independent windows, summed over strands."""
    width, strands = len(pwm), 1 + both_strands
    z = reference.rate_and_fugacity(density, width)[1]
    windows = np.array(list(product(range(4), repeat=width)))
    vacant = background[windows].prod(axis=1) * strands / z
    total = 0
    for letters in (windows, 3 - windows[:, ::-1])[:strands]:
        site = pwm[np.arange(width), letters].prod(axis=1)
        f = (site / (site + vacant))[:, None]
        S = np.eye(4)[letters]
        u = (S[:, :, :3] - pwm[:, :3] / pwm[:, 3:] * S[:, :, 3:]).reshape(len(letters), -1)
        scores = np.hstack([-f * u, f / z - 1 / (strands + z)])
        total = total + density / strands * scores.T @ ((site + vacant)[:, None] * scores)
    return total


def assert_agree(found, wanted, tolerance):
    scale = np.sqrt(np.outer(wanted.diagonal(), wanted.diagonal()))
    assert np.all(abs(found - wanted) <= tolerance * scale)


@given(
    seed=st.integers(0, 10**6),
    width=st.integers(1, 6),
    sharpness=st.sampled_from([0.1, 1, 10]),
    density=st.sampled_from([0.1, 1e-2, 1e-4, 1e-9]),
    both_strands=st.booleans(),
)
def test_information_matches_enumeration(seed, width, sharpness, density, both_strands):
    rng = np.random.default_rng(seed)
    pwm, background = rng.dirichlet(4 * [sharpness], width) + 1e-30, rng.dirichlet(4 * [5])
    arguments = pwm, density, background, both_strands
    assert_agree(expected_information(*arguments), by_enumeration(*arguments), 1e-10)


def test_zeros_give_the_limit():
    pwm = np.array([[0.5, 0.5, 0, 0], [0, 0.2, 0.3, 0.5], [1, 0, 0, 0], [0, 0, 0, 1]])
    found = expected_information(pwm, 1e-3, SKEWED, True)
    np.testing.assert_allclose(found, by_enumeration(pwm + 1e-20, 1e-3, SKEWED, True), rtol=1e-9, atol=1e-18)


@pytest.mark.parametrize("width", [100, 400])
def test_unmistakable_sites_give_the_information_of_counting(width):
    column = np.array([0.97, 0.01, 0.01, 0.01])
    found = expected_information([column] * width, 1e-4, UNIFORM, False)
    block = np.diag(column[:3]) + np.outer(column[:3], column[:3]) / column[3]
    np.testing.assert_allclose(found[:-1, :-1], 1e-4 * np.kron(np.eye(width), block), rtol=1e-9, atol=1e-13)


def test_background_columns_change_only_the_fugacity():
    """A wide, weak motif is checked through the narrow one inside it."""
    core = np.array([[0.7, 0.1, 0.1, 0.1], [0.1, 0.2, 0.3, 0.4]])
    wide = SiteModel(np.vstack([core, [SKEWED] * 98]), 1e-12, SKEWED, both_strands=False)
    kept = np.ix_(*2 * [[*range(6), -1]])
    assert_agree(wide.expected_information("virial")[kept], by_enumeration(core, 1e-12, SKEWED, False), 1e-8)


@pytest.mark.parametrize("density", [2e-2, 1e-6])
def test_real_motifs_give_no_negative_variance(density):
    for motif in data.motifs():
        found = SiteModel(motif.pwm, density, SKEWED).expected_information("virial")
        scale = np.sqrt(np.where(found.diagonal() > 0, found.diagonal(), 1))
        assert np.array_equal(found, found.T)
        assert np.linalg.eigvalsh(found / np.outer(scale, scale))[0] > -1e-10


def test_both_strands_approach_the_exact_matrix():
    model = SiteModel(0.9 * data.motif("GATA1").pwm + 0.025, 1e-4, SKEWED)
    assert_agree(model.expected_information("virial"), model.expected_information("exact"), 0.1)


@pytest.mark.parametrize("terms", [1, 2, 3])
@pytest.mark.parametrize("width", [1, 3, 12])
def test_each_term_gains_an_order(terms, width):
    weights = np.random.default_rng(0).uniform(0, 2, 9)
    placements = list(reference.placements(len(weights) + width - 1, width))

    def error(z):
        exact = np.log1p(sum(np.prod(z * weights[list(starts)]) for starts in placements if starts))
        return log_partition(weights, z, width, terms) - exact

    assert np.log2(error(4e-4) / error(2e-4)) == pytest.approx(terms + 1, abs=0.02)


@given(st.integers(0, 999), st.integers(1, 5), st.sampled_from([0.02, 1, 50]))
def test_high_orders_match_the_series_of_the_listed_placements(seed, width, fugacity):
    y = fugacity * np.random.default_rng(seed).uniform(0, 2, 7)
    with mpmath.workdps(50):
        f = [mpmath.mpf(each) / (1 + mpmath.mpf(each)) for each in y]
        filled, empty = (
            [np.poly1d(np.array(pair(x), object)) for x in f]
            for pair in (lambda x: [x, 0], lambda x: [-x, 1])
        )
        no_clash = np.poly1d([0])
        for starts in reference.placements(len(y) + width - 1, width):
            no_clash += reduce(mul, [filled[x] if x in starts else empty[x] for x in range(len(y))])
        logs = [0]
        for k in range(1, 25):
            logs.append(no_clash[k] - mpmath.fsum(j * logs[j] * no_clash[k - j] for j in range(k)) / k)
    np.testing.assert_allclose(
        virial.series(y, 1, width, 24)[1:], np.array(logs[2:], float), rtol=1e-7, atol=1e-14
    )


@pytest.mark.parametrize("order, both_strands", [(0, False), (2, True)])
def test_many_terms_reach_the_exact_answer_on_long_ragged_records(order, both_strands):
    chain = random_model(0, 1, order).background
    model = SiteModel(consensus_pwm("ACGGT", 0.15), 0.004, chain, both_strands)
    seqs = ["NN".join(model.sample([9000, 3, 40], seed=0)), "ACGGT"]
    assert_close(model.log_partition(seqs, 40), model.log_partition(seqs), 1e-12)
    y = reference.site_weights(seqs[0], *plain(model)).sum(axis=1)
    assert_close(model.log_partition(seqs[0], 1), np.log1p(y).sum())


def test_the_series_takes_weights_beyond_floats_and_no_records():
    model = SiteModel(consensus_pwm("ACGGT" * 120 + "C"), 1e-4)
    assert_close(model.log_partition("ACGGT" * 120 + "C", 5), np.log(model.fugacity / 2) + 601 * np.log(4))
    assert model.log_partition([], 5) == model.log_partition("NN") == 0


@pytest.mark.parametrize("width", [1, 7, 1000])
def test_equal_weights(width):
    b = virial.uniform_coefficients(width, 60)
    assert b == [Fraction((-1) ** (k - 1) * comb((width + 1) * k - 1, k - 1), k) for k in range(1, 61)]
    assert virial.convergence_radius(width) == pytest.approx(width**width / (width + 1) ** (width + 1))
    model = SiteModel(np.full((width, 4), 0.25), 0.1 / (width + 1))
    total = sum(each * Fraction(model.fugacity) ** k for k, each in enumerate(b, 1))
    assert float(total) == pytest.approx(-np.log1p(-model.rate), rel=1e-10)


def test_series_at_the_extremes():
    assert log_partition([], 0.1, 3) == log_partition([0, 0], 0.1, 3) == log_partition([1, 2], 0, 3) == 0
    assert log_partition([1e300], 1e50, 3) == pytest.approx(350 * np.log(10))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (([1, -1], 0.1, 3), "weights"),
        (([1, np.nan], 0.1, 3), "weights"),
        (([[1, 1]], 0.1, 3), "weights"),
        (([1], -0.1, 3), "fugacity"),
        (([1], 0.1, 0), "width"),
        (([1], 0.1, 3, 0), "terms"),
        (([1], 0.1, 3, 2.5), "terms"),
        (([9] * 60, 1, 20, 400), "diverges"),
    ],
)
def test_bad_input_names_its_cause(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        log_partition(*arguments)
