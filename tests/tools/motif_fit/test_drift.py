import numpy as np
import pytest

import hmmlib
from hmmlib.tools.motif_fit import steps
from hmmlib.tools.motif_fit.blocks import NOWHERE
from hmmlib.tools.motif_fit.climb import Candidate
from hmmlib.tools.motif_fit.drift import drift, owed_to_drift
from hmmlib.tools.motif_fit.nulls import Shuffles
from hmmlib.tools.motif_fit.search import Goal, Search
from hmmlib.tools.motif_fit.significance import owed_to_misfit
from tests.tools.motif_fit.examples import blocks_of, halves, sharp, varied, with_shares

FLAT = hmmlib.MarkovBackground([1, 1, 1, 1])


def drift_of(seqs, pair=steps.STRONG):
    blocks = blocks_of(seqs)
    return drift(pair, blocks.codes, blocks.starts, blocks.ends)


@pytest.mark.parametrize("length", [20, 60, 400])
def test_drift_is_a_standard_score_where_only_the_records_differ(length):
    scores = [drift_of(varied(40, length, seed)) for seed in range(200)]
    assert abs(np.mean(scores)) < 0.25 and 0.7 < np.std(scores) < 1.15


@pytest.mark.parametrize(("bases", "pair"), list(zip(["CG", "AG", "AC"], steps.ALL_PAIRS, strict=True)))
def test_each_pair_sees_only_its_own_drift(bases, pair):
    assert [each for each in steps.ALL_PAIRS if drift_of(halves(50, bases), each) > 4] == [pair]


def owed_by_a_site(pwm, seqs):
    return owed_to_drift(Candidate(pwm, 0.01, FLAT, False, 0, pwm), blocks_of(seqs), NOWHERE)


def test_a_site_owes_to_a_drift_what_that_adds_to_its_mean_weight():
    rng = np.random.default_rng(0)
    signs = np.where(rng.random((2000, 150)) < 0.05, -1, 1).cumprod(1) * rng.choice([-1, 1], (2000, 1))
    seqs = with_shares(rng, 0.5 + 0.12 * signs, "AG")
    pwm = np.vstack([sharp("AG", 0.7), np.full((3, 4), 0.25), sharp("GA", 0.7)])
    codes = blocks_of(seqs).codes.reshape(2000, -1)[:, :-1]
    weights = (4 * pwm)[np.arange(7), np.lib.stride_tricks.sliding_window_view(codes, 7, 1)].prod(2)
    # Neighbouring columns are left to the chain, and add a half again.
    assert 0.35 < owed_by_a_site(pwm, seqs) / np.log(weights.mean()) < 0.75


@pytest.mark.parametrize(("word", "low"), [("AGGAAGGA", 0.5), ("AGGACTTC", 0.3), ("AAAAAAAA", 0.3)])
def test_nothing_is_owed_without_a_drift_or_against_it_or_by_a_run(word, low):
    assert owed_by_a_site(sharp(word), halves(100, "AG", low=low)) == 0


def test_the_test_charges_for_a_drift_even_at_a_given_order():
    goal = Goal(8, known=sharp("AGGAAGGA", 0.6))
    even, uneven = (Search(Shuffles(blocks_of(halves(100, "AG", low=low)), 2), goal) for low in (0.5, 0.38))
    assert owed_to_misfit(even, order_is_free=False) == 0 and owed_to_misfit(uneven, order_is_free=False) > 1
