"""The order is raised only if one and the same chain could give the gain and does take it away."""

from dataclasses import replace

import numpy as np
import pytest

import hmmlib
from hmmlib.tools.motif_fit import tuning
from hmmlib.tools.motif_fit.dependence import moves_on_longer_chains, owed_to_next_order
from hmmlib.tools.motif_fit.joint import fit_jointly, has_shape_of
from hmmlib.tools.motif_fit.nulls import Shuffles
from hmmlib.tools.motif_fit.placement import covered_in
from hmmlib.tools.motif_fit.search import Goal, Search
from tests.tools.motif_fit.examples import blocks_of, sharp


def owed_by_the_winner(seqs):
    search = Search(Shuffles(blocks_of(seqs), 2), Goal())
    best = search.found.finalists[0]
    return owed_to_next_order(best, search.sample, covered_in(search.sample, best))


def test_the_best_words_of_a_longer_chain_owe_their_gain_to_it_and_sites_do_not():
    chain = hmmlib.MarkovBackground(np.random.default_rng(0).dirichlet([15] * 4, 64))
    words, sites = (
        np.median([owed_by_the_winner(source.sample(100, 40, seed=seed)) for seed in range(7)])
        for source in (chain, hmmlib.SiteModel(sharp("TGACGCA"), 0.01))
    )
    assert words > 3 and sites == 0


def test_a_chain_too_faint_to_raise_the_order_is_seldom_a_motif(monkeypatch):
    chain = hmmlib.MarkovBackground.fit(hmmlib.data.peaks("TAp73"), 3)

    def alarms():
        return sum(hmmlib.fit_motif(chain.sample(100, 50, seed=seed)).significant for seed in range(20))

    charged = alarms()
    monkeypatch.setattr(tuning, "MOST_OWED", 0)
    assert charged <= 2 < alarms()


def test_intervals_allow_for_a_longer_chain_whose_words_resemble_the_motif():
    rng, pwm = np.random.default_rng(0), sharp("TGACGCAATC", 0.75)
    table = rng.dirichlet([60] * 4, 64)
    for word in "TGAC", "GACG", "ACGC", "CGCA", "GCAA", "CAAT", "AATC":
        table.flat[int(word.translate(str.maketrans("ACGT", "0123")), 4)] *= 2
    seqs = hmmlib.SiteModel(pwm, 0.008, hmmlib.MarkovBackground(table)).sample(150, 500, seed=0)
    free, given, trusting = (
        hmmlib.fit_motif(seqs, 10, **options) for options in ({}, {"order": 2}, {"sandwich": False})
    )
    assert np.array_equal(free.pwm, given.pwm) and np.array_equal(free.stderr, given.stderr)
    assert free.density_interval()[0] < 0.008 < min(each.density_interval()[0] for each in (given, trusting))
    controlled = hmmlib.fit_motif(seqs, 10, control=hmmlib.MarkovBackground(table).sample(150, 500, seed=1))
    assert controlled.density_interval() == pytest.approx(free.density_interval(), rel=0.05)
    (low, high), (inner_low, inner_high) = free.interval(), given.interval()
    assert (low <= inner_low).all() and (inner_high <= high).all() and (high > inner_high + 0.02).any()


def test_intervals_are_not_stretched_on_a_chain_of_the_usual_order():
    seqs = hmmlib.SiteModel(sharp("TGACGCAATC", 0.8), 0.008).sample(150, 300, seed=0)
    assert hmmlib.fit_motif(seqs, 10).table().equals(hmmlib.fit_motif(seqs, 10, order=2).table())


def test_a_clear_motif_in_a_few_short_reads_is_not_put_down_to_a_chain():
    """Its sites show plainly at order 3 alone, and the rest of the reads faintly at order 5."""
    pwm = np.vstack([sharp("TTGGC", 0.91), np.full((5, 4), 0.25), sharp("GCCAA", 0.91)])
    found = hmmlib.fit_motif(hmmlib.SiteModel(pwm, 0.045).sample(25, 100, seed=9))
    assert found.p_value < 1e-50 and found.model.background.order == 2


@pytest.mark.parametrize("seed", [0, 2])
def test_a_faint_chain_of_order_five_does_not_borrow_the_scatter_of_order_three(seed):
    rng = np.random.default_rng(seed)
    rows = [rng.dirichlet(250 * row) for row in np.tile(rng.dirichlet([30] * 4, 64), (16, 1))]
    model = hmmlib.SiteModel(sharp("AATGGAA", 0.97), 0.002, hmmlib.MarkovBackground(np.array(rows)))
    found = hmmlib.fit_motif(model.sample(100, 800, seed=seed))
    assert found.significant and found.model.background.order == 2


@pytest.mark.parametrize("seed", range(4))
def test_the_rest_of_a_motif_that_a_given_width_cuts_is_not_taken_for_a_chain(seed):
    seqs = hmmlib.SiteModel(sharp("GATTGCAGCTTCCG", 0.9), 0.01).sample(80, 100, seed=seed)
    found = hmmlib.fit_motif(seqs, width=5)
    assert found.significant and found.model.background.order == 2


def test_intervals_reach_far_if_the_next_order_makes_another_motif_of_it():
    chain = hmmlib.MarkovBackground(np.random.default_rng(0).dirichlet([8] * 4, 64))
    blocks = blocks_of(chain.sample(100, 400, seed=0))
    data, words = fit_jointly(blocks, Search(Shuffles(blocks, 2), Goal(6)).winner())
    (move,) = moves_on_longer_chains(data, words)
    assert not has_shape_of(replace(words, pwm=words.pwm + move[:-1].reshape(-1, 4)), words)
