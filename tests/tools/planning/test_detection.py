"""If these fail after a change to the search, refit the constants: `python -m tests.studies.search_level`."""

import numpy as np
import pytest

from hmmlib import MarkovBackground, SiteModel, data, sequence_needed
from hmmlib.tools.planning.detection import FITTED, noise_level, threshold
from tests.studies.crossing import searched


def statistics(source, width, length, runs):
    return np.array([searched(source.sample(length, seed=[9, run]), width)[0] for run in range(runs)])


@pytest.mark.parametrize(("width", "length"), [(6, 4000), (10, 600), (12, 10_000), (20, 3000)])
def test_the_search_reaches_the_fitted_level_on_noise(width, length):
    found = statistics(MarkovBackground([1, 1, 1, 1]), width, length, 30)
    assert found.mean() == pytest.approx(noise_level(width, length), abs=1 + 0.04 * found.mean())
    assert (found > threshold(width, length)).sum() <= 4


def test_the_search_starts_to_succeed_at_the_planned_length():
    model = SiteModel(data.motif("CTCF").pwm, 3e-3)
    lengths = [int(multiple * sequence_needed(model).to_detect) for multiple in (0.5, 2)]
    short, long = (np.mean(statistics(model, 15, n, 20) > threshold(15, n)) for n in lengths)
    assert short <= 0.25 and long >= 0.75


def test_lucky_counts_help_only_where_sites_stand_out():
    pwm = 0.1 + 0.6 * np.eye(4)[[2, 0, 3, 3, 0, 1]]
    hidden = sequence_needed(SiteModel(pwm, 1e-4)).terms(10**6)
    plain = sequence_needed(SiteModel(data.motif("CTCF").pwm, 1e-2)).terms(10**6)
    for terms, share in ((hidden, 0), (plain, 0.85)):
        counted = FITTED.threshold_weight * terms["threshold"] - terms["evidence"]
        assert terms["gain"] > 5 and counted / (terms["gain"] - FITTED.toll) == pytest.approx(share, abs=0.05)
