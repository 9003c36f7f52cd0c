import mpmath
import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from hmmlib.formulas import rod_steps
from hmmlib.reference import sites as reference
from hmmlib.sites.empty_box import best_rate, empty_box
from hmmlib.sites.runs import Runs

fillings = st.sampled_from([1e-9, 1e-3, 0.3, 0.9, 0.995])


@given(st.integers(1, 20), fillings, st.integers(0, 30) | st.integers(0, 3000))
@example(width=6, filling=1e-9, length=13)
def test_moments_agree_with_counting_placements(width, filling, length):
    density = filling / (width + 1)
    with mpmath.workdps(50):
        z = reference.rate_and_fugacity(mpmath.mpf(density), width)[1]
        terms = [
            mpmath.binomial(length + 1 - n * width, n) * z**n for n in range((length + 1) // (width + 1) + 1)
        ]
        mean = sum(n * term for n, term in enumerate(terms)) / sum(terms)
        curvature = sum(n * (n - 1) * term for n, term in enumerate(terms)) / sum(terms) - mean**2
        expected = [float(value) for value in (mpmath.log(sum(terms)), mean, curvature)]
    actual = np.ravel(empty_box([length], width, density))
    assert actual[0] == pytest.approx(expected[0], rel=1e-10, abs=1e-13)
    np.testing.assert_allclose(actual[1:], expected[1:], rtol=1e-10)


def best_density(runs, width, sites):
    return rod_steps.density(best_rate(*runs.length_counts, width, sites), width)


@given(st.integers(1, 20), fillings)
def test_best_density_inverts_the_mean(width, filling):
    runs, density = Runs(["A" * 3, "A" * 70, "A" * 70, "A" * 900]), filling / (width + 1)
    sites = empty_box(runs.lengths, width, density).mean.sum()
    best = best_density(runs, width, sites)
    assert empty_box(runs.lengths, width, best).mean.sum() == pytest.approx(sites, rel=1e-8)


@pytest.mark.parametrize("sites", [0, 1, 5])
def test_best_density_stays_a_density_when_no_value_fits(sites):
    assert 0 < best_density(Runs("ACGT"), 4, sites) < 1 / 5


@pytest.mark.parametrize("width", [10, 14, 20])
def test_best_density_inverts_the_mean_in_records_as_long_as_a_site(width):
    runs = Runs(["A" * width] * 199)
    for sites in np.linspace(120, 198.9, 3000):
        mean = 199 * empty_box([width], width, best_density(runs, width, sites)).mean[0]
        assert mean == pytest.approx(sites, rel=1e-5)
