from collections import Counter
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom, chisquare

import hmmlib
from hmmlib.tools.motif_fit import joint, steps
from hmmlib.tools.motif_fit.blocks import NOWHERE, Cuts
from hmmlib.tools.motif_fit.climb import Candidate
from hmmlib.tools.motif_fit.covariance import errors
from hmmlib.tools.motif_fit.joint import averaged, fit_jointly
from hmmlib.tools.motif_fit.nulls import Shuffles
from tests.sites.matching import correlation
from tests.tools.motif_fit.examples import (
    blocks_of,
    either_strand,
    halves,
    sharp,
    spelled,
    swinging,
    tracts,
    varied,
    with_shares,
    with_sites,
)
from tests.tools.motif_fit.test_drift import drift_of
from tests.tools.motif_fit.test_nulls import kept


def test_levels_are_drawn_from_their_posterior():
    counts, chances = np.array([0, 2, 4], np.uint16), binom.pmf(np.arange(6)[:, None], 5, [0.35, 0.6])
    shares, rate, runs = np.array([0.7, 0.3]), 0.4, 20_000
    moves, paths = (1 - rate) * np.eye(2) + rate * shares, list(product(range(2), repeat=3))
    weights = np.array(
        [shares[p[0]] * moves[p[:-1], p[1:]].prod() * chances[counts, p].prod() for p in paths]
    )
    heads, rng = 3 * np.arange(runs + 1), np.random.default_rng(0)
    levels, _ = steps._draw_bins(np.tile(counts, runs), heads, chances, shares, rate, rng)
    drawn = Counter(map(tuple, levels.reshape(-1, 3)))
    assert chisquare([drawn[path] for path in paths], runs * weights / weights.sum()).pvalue > 1e-3


def test_blocks_are_cut_at_a_step_and_only_there():
    stepped = blocks_of(halves(100, low=0.1)).cut_at(Cuts(pairs=(steps.STRONG,)))
    cuts = np.setdiff1d(stepped.parts[0], stepped.starts) % 101
    assert 100 <= len(cuts) < 130 and np.mean(np.abs(cuts - 50) <= 5) > 0.75


@given(
    st.lists(st.text("ACGTN", max_size=400), max_size=3), st.sampled_from([(steps.STRONG,), steps.ALL_PAIRS])
)
def test_parts_tile_the_blocks_and_keep_their_counts_in_a_shuffle(seqs, pairs):
    blocks = blocks_of([*seqs, *halves(8, low=0.1), *halves(8, "AG", low=0.1)]).cut_at(Cuts(pairs=pairs))
    starts, ends = blocks.parts
    assert len(starts) > len(blocks.starts) and (ends > starts).all() and (starts[1:] >= ends[:-1]).all()
    assert (ends - starts).sum() == blocks.bases and np.isin(blocks.starts, starts).all()
    row = Shuffles(blocks, 2).permuted(np.random.default_rng(0))[0]
    for start, end in zip(starts, ends, strict=True):
        assert kept(spelled(row[start:end]), 2) == kept(spelled(blocks.codes[start:end]), 2)


def test_ignored_bases_make_no_steps_and_move_none():
    blocks = blocks_of([seq[:20] + "GC" * 10 + seq[20:] for seq in halves(100, low=0.1)])
    ignored = (blocks.starts[:, None] + np.arange(20, 40)).ravel()
    stepped = blocks.cut_at(Cuts(pairs=(steps.STRONG,))).redrawn(ignored, np.random.default_rng(0))
    cuts = np.setdiff1d(stepped.parts[0], blocks.starts) % 121
    # Seen, they would make two steps in each record.
    assert np.sum(np.abs(cuts - 70) <= 5) > 90 and np.sum((cuts >= 20) & (cuts <= 40)) < 20


@given(st.lists(st.text("ACGTN", max_size=30), max_size=5), st.sets(st.integers(0, 60)))
def test_each_part_has_a_level_however_little_of_it_is_left(seqs, ignored):
    blocks = blocks_of([*seqs, *halves(4)]).cut_at(Cuts(pairs=steps.ALL_PAIRS))
    bases = np.intersect1d(np.array(list(ignored), int), np.flatnonzero(blocks.codes < 4))
    drawn = blocks.redrawn(bases, np.random.default_rng(0))
    assert drawn.levels.shape == (len(drawn.parts[0]), 4) and (drawn.levels > 0).all()


def test_the_levels_follow_the_composition():
    blocks = blocks_of(halves(200, low=0.2)).cut_at(Cuts(pairs=(steps.STRONG,)))
    drawn = blocks.redrawn(NOWHERE, np.random.default_rng(0))
    early, late = (
        drawn.levels[drawn.parts[0].searchsorted(blocks.starts + x, "right") - 1] for x in (20, 80)
    )
    assert np.allclose([early.mean(0), late.mean(0)], [[1.6, 0.4, 0.4, 1.6], [0.4, 1.6, 1.6, 0.4]], atol=0.1)


def test_the_levels_of_several_pairs_do_not_count_a_swing_twice():
    seqs, truth = swinging(rng := np.random.default_rng(0), 400, steps.ALL_PAIRS)
    drawn = blocks_of(seqs).cut_at(Cuts(pairs=steps.ALL_PAIRS)).redrawn(NOWHERE, rng)
    tilts = np.repeat(drawn.levels, drawn.parts[1] - drawn.parts[0], 0)
    # A draw from the posterior scatters as the truth does.
    assert np.log(tilts).std() == pytest.approx(np.log(truth).std(), rel=0.08)
    assert np.corrcoef(tilts.ravel(), truth.ravel())[0, 1] > 0.6


@pytest.mark.parametrize("pairs", [(steps.PURINES,), steps.ALL_PAIRS])
def test_swings_that_the_search_can_ignore_do_not_bias_the_final_fit(pairs):
    rng, pwm = np.random.default_rng(0), sharp("TGACGTTCAC", 0.8)
    seqs = [with_sites(rng, seq, pwm, 0.008) for seq in swinging(rng, 3000, pairs)[0]]
    found = hmmlib.fit_motif(seqs, start=pwm)
    low, high = found.interval()
    assert found._fitted_to[2].pairs == pairs and np.mean((low <= pwm) & (pwm <= high)) >= 0.9
    assert found.density == pytest.approx(0.008, rel=0.06)


def test_sites_that_resemble_a_level_are_won_back_from_it():
    rng, pwm = np.random.default_rng(0), sharp("CCCACCCACGCCCTCCCCCC", 0.62)
    seqs = [with_sites(rng, seq, pwm, 0.01) for seq in swinging(rng, 600, steps.ALL_PAIRS)[0]]
    assert hmmlib.fit_motif(seqs, start=pwm).density == pytest.approx(0.01, rel=0.08)


@pytest.mark.parametrize("pair", ["CG", "AG"])
def test_a_tract_at_one_place_in_some_records_does_not_blur_a_motif(pair):
    rng, pwm, shares = np.random.default_rng(0), sharp("CATGTCGAAT", 0.8), np.full((2000, 100), 0.5)
    shares[::3, 30:60] = 0.999
    found = hmmlib.fit_motif([with_sites(rng, seq, pwm, 0.008) for seq in with_shares(rng, shares, pair)], 10)
    assert found.density == pytest.approx(0.008, rel=0.1)


def test_aligned_sites_that_pass_for_shared_steps_are_fitted_between_drawn_ones():
    pwm = sharp("TGACGTTCAC", 0.7)
    for seed in range(3):
        rng, seqs = np.random.default_rng(seed), halves(800, seed=seed, low=0.3)
        for i in range(400):
            seqs[i] = seqs[i][:20] + "".join(rng.choice(list("ACGT"), p=p) for p in pwm) + seqs[i][30:]
        found = hmmlib.fit_motif(seqs)
        assert correlation(found.pwm, pwm) > 0.95 and found.n_sites == pytest.approx(400, rel=0.3)


def test_a_weak_run_does_not_take_in_mild_swings_of_its_pair():
    rng, pwm = np.random.default_rng(0), sharp("GGGGCGGGG", 0.75)
    shares = np.where((rng.random((600, 200)) < 1 / 40).cumsum(1) % 2, 0.39, 0.61)
    found = hmmlib.fit_motif([with_sites(rng, seq, pwm, 0.008) for seq in with_shares(rng, shares, "AG")])
    assert found.density == pytest.approx(0.008, rel=0.2)


def test_a_pure_run_is_not_cut_at_such_swings():
    rng, pwm = np.random.default_rng(0), sharp("TTTTTTTT", 0.97)
    shares = np.where((rng.random((600, 200)) < 1 / 40).cumsum(1) % 2, 0.4, 0.6)
    found = hmmlib.fit_motif([with_sites(rng, seq, pwm, 0.01) for seq in with_shares(rng, shares, "AC")])
    assert not found._fitted_to[2] and found.density == pytest.approx(0.01, rel=0.05)


def test_a_weak_start_does_not_turn_into_the_uneven_halves():
    rng, pwm = np.random.default_rng(0), sharp("TGACGTCATC", 0.6)
    found = hmmlib.fit_motif(
        [with_sites(rng, seq, pwm, 0.01) for seq in halves(1000, "AG", low=0.35)], start=pwm
    )
    assert correlation(found.pwm, pwm) > 0.9 and found.density < 0.015


def test_errors_allow_for_sites_that_the_levels_could_explain():
    rng, pwm = np.random.default_rng(1), sharp("GGGGCGGGG", 0.75)
    shares = np.where(
        ((rng.random((1500, 200)) < 1 / 40).cumsum(1) + rng.integers(2, size=(1500, 1))) % 2, 0.3, 0.7
    )
    found = hmmlib.fit_motif([with_sites(rng, seq, pwm, 0.004) for seq in with_shares(rng, shares)], 9)
    low, high = found.density_interval()
    assert low < 0.004 < high and found.density < 0.006


def test_shared_steps_alone_serve_records_that_are_alike():
    rng, pwm = np.random.default_rng(0), sharp("TGACGTTCAC", 0.8)
    found = hmmlib.fit_motif([with_sites(rng, seq, pwm, 0.005) for seq in halves(1000, "AG", low=0.38)], 10)
    cuts = found._fitted_to[2]
    assert len(cuts.places) == 1000 and not cuts.pairs


def test_the_result_says_where_blocks_were_cut():
    even, gc, purines = (
        hmmlib.fit_motif(seqs) for seqs in (varied(100, 100), halves(100), halves(100, "AG"))
    )
    assert "steps" not in even.against and gc.against.endswith("between steps in GC content")
    assert purines.against.endswith("between steps in composition")


@pytest.mark.parametrize(("pair", "share", "records"), [("CG", 0.95, 60), ("AG", 0.9, 100), ("CG", 0.85, 20)])
def test_patches_in_some_records_are_no_motif(pair, share, records):
    def p_value(seed):
        rng, shares = np.random.default_rng(seed), np.full((200, 100), 0.4)
        for row, x in zip(shares, rng.integers(70, size=records), strict=False):
            row[x : x + 30] = share
        return hmmlib.fit_motif(with_shares(rng, shares, pair)).p_value

    p_values = np.array([p_value(seed) for seed in range(6)])
    assert p_values.min() > 0.01 and (p_values < 0.05).sum() <= 2


@pytest.mark.parametrize(("pair", "width", "fraction"), [("CG", 12, 1), ("AT", 15, 0.5), ("AG", 10, 1)])
def test_tracts_that_are_too_sharp_for_the_cuts_are_masked(pair, width, fraction):
    samples = (tracts(np.random.default_rng(seed), 1000, width, 0.97, fraction, pair) for seed in range(3))
    fits = [hmmlib.fit_motif(seqs) for seqs in samples]
    assert min(fit.p_value for fit in fits) > 0.01
    assert max(fit.masked for fit in fits) == pytest.approx(1000 * fraction * width, rel=0.35)


def test_a_weak_motif_is_found_behind_tracts():
    rng, pwm = np.random.default_rng(0), sharp("TGACGCAATC", 0.9)
    found = hmmlib.fit_motif([with_sites(rng, seq, pwm, 0.001) for seq in tracts(rng, 2000, 12, 0.95, 1)])
    assert found.significant and correlation(found.pwm, pwm) > 0.9 and not found.repeat


def test_a_tract_whose_columns_are_sharp_by_chance_does_not_settle_the_search():
    rng, pwm, shares = np.random.default_rng(3), sharp("CATGTCGAAT", 0.8), np.full((2000, 100), 0.5)
    shares[::3, 30:60] = 0.9
    found = hmmlib.fit_motif([with_sites(rng, seq, pwm, 0.002) for seq in with_shares(rng, shares)])
    assert found.p_value < 1e-10 and correlation(found.pwm, pwm) > 0.9


def test_tracts_are_a_motif_against_controls_or_from_a_start():
    seqs = tracts(np.random.default_rng(0), 1000, 12, 0.97, 1)
    for asked in {"control": varied(1000, 100)}, {"start": [[0.02, 0.48, 0.48, 0.02]] * 12}:
        found = hmmlib.fit_motif(seqs, **asked)
        assert found.p_value < 1e-10 and "SSSSSSSS" in found.consensus


@pytest.mark.parametrize("pair", ["CG", "AG", "AC"])
def test_uneven_halves_are_no_motif(pair):
    p_values = np.array([hmmlib.fit_motif(halves(200, pair, seed)).p_value for seed in range(6)])
    assert p_values.min() > 0.01 and (p_values < 0.05).sum() <= 1


def test_the_steps_are_learned_from_all_of_large_data():
    assert hmmlib.fit_motif(halves(300, low=0.5) + halves(300, seed=1, low=0.25)).p_value > 0.01


@pytest.mark.parametrize("pair", ["CG", "AG"])
def test_a_motif_is_found_among_uneven_halves(pair):
    rng, seqs = np.random.default_rng(1), halves(200, pair)
    for i, x in enumerate(rng.integers(90, size=60)):
        seqs[i] = seqs[i][:x] + "TGACGCAATC" + seqs[i][x + 10 :]
    found = hmmlib.fit_motif(seqs)
    assert found.p_value < 1e-10 and correlation(found.pwm, sharp("TGACGCAATC")) > 0.9


@pytest.mark.parametrize(("share", "records"), [(0.9, 30), (0.65, 200)])
def test_sites_of_g_and_c_are_no_steps(share, records):
    background = hmmlib.MarkovBackground([13, 7, 7, 13])
    seqs = hmmlib.SiteModel(sharp("GCCGCCCGCTGGCGGC", share), 0.01, background).sample(100, records, seed=0)
    found = hmmlib.fit_motif(seqs)
    assert drift_of(seqs) > 4 and found.p_value < 1e-10 and "steps" not in found.against


def test_a_motif_of_two_bases_in_a_set_order_is_no_patch():
    seqs = hmmlib.SiteModel(sharp("CCCCAAACCCAACCCCCAAC", 0.8), 0.003).sample(100, 200, seed=0)
    found = hmmlib.fit_motif(seqs)
    assert found.p_value < 1e-20 and "steps" not in found.against


def test_steps_do_not_swallow_sites_in_the_final_fit():
    rng, pwm = np.random.default_rng(0), sharp("CTATAAATAG", 0.85)
    found = hmmlib.fit_motif([with_sites(rng, seq, pwm, 0.005) for seq in halves(1500, low=0.38)], 10)
    assert "steps" in found.against and found.density == pytest.approx(0.005, rel=0.15)


def test_the_errors_count_the_noise_of_the_draws():
    rng, pwm = np.random.default_rng(0), sharp("CTATAAATAG", 0.85)
    waves = 0.5 + 0.25 * np.sin(np.arange(100) / 12 + rng.uniform(0, 7, (600, 1)))
    blocks = blocks_of([with_sites(rng, seq, pwm, 0.005) for seq in with_shares(rng, waves)])
    start = Candidate(pwm, 0.005, hmmlib.MarkovBackground(np.ones((16, 4))), True, 0, 270 * pwm)
    data, motif = fit_jointly(blocks.cut_at(Cuts(pairs=(steps.STRONG,))), start)
    motif = averaged(data, motif)
    counted = np.trace(errors(data, motif, True)[0])
    data.earlier = None
    assert 1.02 < counted / np.trace(errors(data, motif, True)[0]) < 2


def test_the_motif_is_the_mean_over_the_last_draws(monkeypatch):
    rng, pwm, fits, climb = np.random.default_rng(0), sharp("CTATAAATAG", 0.85), [], joint.climb_jointly
    monkeypatch.setattr(joint, "climb_jointly", lambda *given: fits.append(climb(*given)) or fits[-1])
    found = hmmlib.fit_motif(
        [with_sites(rng, seq, pwm, 0.005) for seq in either_strand(rng, halves(300))], start=pwm
    )
    assert np.allclose(found.pwm, np.mean([each.pwm for each in fits[-4:]], 0))
    assert not np.allclose(found.pwm, fits[-1].pwm)


def test_the_errors_of_a_mean_over_draws_do_not_run_away():
    pwm = sharp("GGGGCGGGGC", 0.88)

    def error(seed):
        rng = np.random.default_rng(seed)
        shares = np.where((rng.random((100, 100)) < 0.025).cumsum(1) % 2, 0.3, 0.7)
        return hmmlib.fit_motif(
            [with_sites(rng, seq, pwm, 0.009) for seq in with_shares(rng, shares)], start=pwm
        ).stderr.mean()

    found = [error(seed) for seed in range(40)]
    assert max(found) < 1.5 * np.median(found)
