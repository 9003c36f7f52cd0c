import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hmmlib
from hmmlib.tools.motif_fit import shared_steps
from hmmlib.tools.motif_fit.blocks import Cuts
from hmmlib.tools.motif_fit.climb import Candidate
from hmmlib.tools.motif_fit.masking import Records
from tests.sites.matching import correlation
from tests.tools.motif_fit.examples import (
    blocks_of,
    either_strand,
    sharp,
    spelled_by,
    with_shares,
    with_sites,
)

SHAPES = {
    "halves": np.repeat([0.3, 0.7], 8),
    "a third": np.repeat([0.3, 0.7], [7, 16]),
    "ramp": np.linspace(0.25, 0.75, 20),
    "bump": 0.25 + 0.5 * np.exp(-(np.linspace(-2.5, 2.5, 32) ** 2)),
}


def reads(shape, seed=0, count=500, pair="CG"):
    return with_shares(np.random.default_rng(seed), [SHAPES[shape]] * count, pair)


def places_of(seqs, gain=0.0):
    records = Records(hmmlib.Sequences(seqs), None)
    null = records.null(0, 4)
    winner = Candidate(sharp("ACGT"), 1e-9, null.background.pooled, True, gain, np.zeros((4, 4)))
    return records, shared_steps.steps_beside(winner, null.sample(null.blocks.codes), records)


def assert_no_motif(samples):
    p_values = np.array([hmmlib.fit_motif(seqs).p_value for seqs in samples])
    assert p_values.min() > 0.01 and (p_values < 0.05).sum() <= 1


@pytest.mark.parametrize(("side", "before", "after"), [(0, 0, 9), (1, 9, 0)])
def test_a_step_is_found_to_the_base_from_either_end(side, before, after):
    rng = np.random.default_rng(0)
    sizes = ((7 + rng.integers(before + 1), 16 + rng.integers(after + 1)) for _ in range(2000))
    records, places = places_of([with_shares(rng, [np.repeat([0.3, 0.7], each)])[0] for each in sizes])
    assert set(places - records.bounds(places)[side]) == {[7, -16][side]} and len(places) > 1900


def test_a_step_is_left_alone_beside_a_far_stronger_winner():
    assert len(places_of(reads("halves"), 1000)[1]) > 400 and not len(places_of(reads("halves"), 20_000)[1])


@pytest.mark.parametrize(("word", "share"), [("A", 0.25), ("GGGACTTTCC", 0.5), ("AAAAATTTTT", 0.59)])
def test_even_records_and_aligned_sites_have_no_shared_steps(word, share):
    flanked = np.pad(sharp(word, share), ((7,), (0,)), constant_values=0.25)
    assert not len(places_of(spelled_by(np.random.default_rng(0), flanked, 500))[1])


def test_sites_in_the_middle_of_the_records_are_not_taken_for_their_composition():
    rng = np.random.default_rng(0)
    seqs = with_shares(rng, np.full((500, 40), 0.45))
    for i, site in enumerate(spelled_by(rng, sharp("AATTAAAT", 0.85), 350)):
        x = rng.integers(14, 19)
        seqs[i] = seqs[i][:x] + site + seqs[i][x + 8 :]
    assert hmmlib.fit_motif(seqs, 8).n_sites == pytest.approx(350, rel=0.15)


@given(st.lists(st.text("ACGTN", max_size=400), max_size=4), st.sets(st.integers(0, 1700)))
def test_places_cut_the_runs_that_hold_them_and_nothing_else(seqs, places):
    blocks = blocks_of([*seqs, "ACGTACGT"])
    starts, ends = blocks.cut_at(Cuts(np.array(sorted(places), np.int64))).parts
    bases = {
        x
        for first, size in zip(blocks.origins, blocks.lengths, strict=True)
        for x in range(first, first + size)
    }
    assert set(blocks.to_letters(starts)) == set(blocks.to_letters(blocks.starts)) | places & bases
    assert (ends > starts).all() and (ends - starts).sum() == blocks.bases


@pytest.mark.parametrize(("shape", "pair"), list(zip(SHAPES, ["CG", "AC", "CG", "AG"], strict=True)))
def test_a_bias_of_short_reads_is_no_motif(shape, pair):
    assert_no_motif(reads(shape, seed, pair=pair) for seed in range(5))


def test_nor_is_it_on_either_strand():
    assert_no_motif(either_strand(np.random.default_rng(0), reads("halves", seed)) for seed in range(5))


@pytest.mark.parametrize("seed", range(3))
def test_a_motif_in_biased_reads_is_clear_and_has_its_density(seed):
    rng, pwm = np.random.default_rng(seed), sharp("TGACGCAA", 0.89)
    found = hmmlib.fit_motif([with_sites(rng, seq, pwm, 0.015) for seq in reads("a third", seed, 1500)], 8)
    assert found.p_value < 1e-20 and correlation(found.pwm, pwm) > 0.95
    assert found.density == pytest.approx(0.015, rel=0.15)


def test_a_lopsided_first_base_or_a_rare_last_one_does_not_hide_the_bias():
    def lopsided(seed):
        return ["TTTA"[i % 4] + seq + "A" * (i < 20) for i, seq in enumerate(reads("a third", seed, 1000))]

    assert_no_motif(map(lopsided, range(3)))


def test_a_bias_that_the_controls_lack_is_reported_as_it_is():
    control = with_shares(np.random.default_rng(1), np.full((1500, 23), 0.5))
    found = hmmlib.fit_motif(reads("a third"), control=control)
    assert found.p_value < 1e-10 and found.n_sites > 400


@pytest.mark.parametrize("seed", range(3))
def test_aligned_sites_of_two_vague_runs_survive_the_final_fit(seed):
    rng, pwm = np.random.default_rng(seed), sharp("AAAAACCCCC", 0.62)
    seqs = with_shares(rng, np.full((1200, 44), 0.35))
    for i, site in enumerate(either_strand(rng, spelled_by(rng, pwm, 720))):
        seqs[i] = seqs[i][:17] + site + seqs[i][27:]
    found = hmmlib.fit_motif(seqs)
    assert found.p_value < 1e-20 and correlation(found.pwm, pwm) > 0.95 and found.n_sites > 550
