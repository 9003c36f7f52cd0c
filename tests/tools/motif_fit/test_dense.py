import numpy as np
import pytest

import hmmlib
from hmmlib.sites.empty_box import best_rate
from hmmlib.tools.motif_fit.masking import is_periodic
from tests.sites.matching import correlation
from tests.tools.motif_fit.examples import sharp


@pytest.mark.parametrize("consensus", ["CACGTG", "ATCAATCAA", "TCTGAAAACGTC"])
@pytest.mark.parametrize("filled", [0.25, 0.5, 0.8, 0.95, 0.999])
def test_dense_sites_get_their_own_width(consensus, filled):
    pwm = sharp(consensus, 0.96)
    found = hmmlib.fit_motif(hmmlib.SiteModel(pwm, filled / (len(pwm) + 1)).sample(4000, seed=0))
    assert found.significant and found.width == len(pwm) and correlation(found.pwm, pwm) > 0.99


@pytest.mark.parametrize("width", [5, 6, 8, 12])
@pytest.mark.parametrize("records", [10, 50, 200])
def test_runs_that_are_full_to_rounding_error_have_a_rate(width, records):
    lengths, counts = np.array([width]), np.array([records])
    for excess in range(-8, 9):
        assert 0.5 < best_rate(lengths, counts, width, records * (1 + excess * 2.0**-52)) < 1


@pytest.mark.parametrize(("filled", "length", "records"), [(0.95, 100, 60), (0.95, 5000, 1)])
def test_the_odd_base_between_sites_of_two_letters_is_no_column(filled, length, records):
    pwm = sharp("TTAATT", 0.84)
    found = hmmlib.fit_motif(hmmlib.SiteModel(pwm, filled / 7).sample(length, records, seed=1))
    assert found.width == 6 and correlation(found.pwm, pwm) > 0.99


def test_a_long_row_of_sites_is_not_fitted_three_at_a_time():
    found = hmmlib.fit_motif(hmmlib.SiteModel(sharp("CACGTG", 0.98), 0.999 / 7).sample(20_000, seed=1))
    assert found.consensus == "CACGTG"


@pytest.mark.parametrize(("consensus", "seed"), [("TCTGAAAAC", 0), ("TGAAACCTGAT", 1)])
def test_records_that_are_full_of_sites_are_not_masked_as_an_element(consensus, seed):
    pwm = sharp(consensus, 0.75)
    found = hmmlib.fit_motif(hmmlib.SiteModel(pwm, 0.99 / (len(pwm) + 1)).sample(60, 120, seed=seed))
    assert found.masked < 200 and found.width == len(pwm) and correlation(found.pwm, pwm) > 0.98


@pytest.mark.parametrize(
    ("consensus", "periodic"),
    [("TTAGGGTTAGGGTTA", True), ("TAAAATAAAATAA", True), ("AGGTCAAGGTCA", False), ("CGCCGCCG", False)],
)
def test_a_satellite_is_periodic_and_a_pair_of_half_sites_is_not(consensus, periodic):
    assert is_periodic(sharp(consensus)) == periodic
