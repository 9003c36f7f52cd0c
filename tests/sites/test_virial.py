from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hmmlib import SiteModel, data
from hmmlib.reference import sites as reference
from hmmlib.sites.virial import expected_information, log_partition

SKEWED = np.array([0.4, 0.1, 0.2, 0.3])
UNIFORM = np.full(4, 0.25)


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
        (([1], 0.1, 3, 4), "terms"),
    ],
)
def test_bad_input_names_its_cause(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        log_partition(*arguments)
