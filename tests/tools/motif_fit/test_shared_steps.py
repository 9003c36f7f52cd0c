import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hmmlib
from hmmlib.tools.motif_fit import shared_steps
from hmmlib.tools.motif_fit.blocks import Cuts
from hmmlib.tools.motif_fit.masking import Records
from tests.sites.matching import correlation
from tests.tools.motif_fit.examples import blocks_of, either_strand, sharp, with_shares, with_sites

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
    return records, shared_steps.with_shared_steps(records, null.sample(null.blocks.codes), gain, None)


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


def test_even_records_and_aligned_sites_have_no_shared_steps():
    rng = np.random.default_rng(0)
    even = with_shares(rng, np.full((500, 24), 0.4))
    site = sharp("GGGACTTTCC", 0.6).cumsum(1)[:, :3]
    words = ("".join("ACGT"[base] for base in (rng.random((10, 1)) > site).sum(1)) for _ in even)
    assert not len(places_of(even)[1])
    assert not len(places_of([seq[:7] + word + seq[17:] for seq, word in zip(even, words, strict=True)])[1])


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


def test_a_motif_is_found_in_biased_reads():
    rng, pwm = np.random.default_rng(0), sharp("TGACGCAATC")
    found = hmmlib.fit_motif([with_sites(rng, seq, pwm, 0.02) for seq in reads("a third", count=800)])
    assert found.p_value < 1e-10 and correlation(found.pwm, pwm) > 0.95
