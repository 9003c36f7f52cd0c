import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hmmlib
from hmmlib.tools.motif_fit.codons import has_reading_frame
from hmmlib.tools.motif_fit.copies import Copies
from hmmlib.tools.motif_fit.masking import Mask, Records
from hmmlib.tools.motif_fit.relatives import later_relatives
from tests.sites.matching import correlation
from tests.tools.motif_fit.examples import (
    blocks_of,
    coding,
    either_strand,
    random_dna,
    reads_of,
    with_errors,
    with_twins,
)
from tests.tools.motif_fit.test_copies import UNIFORM, copied

RELA = hmmlib.data.motif("RELA").pwm


@pytest.mark.parametrize("errors", [(0, 0.16), (0.4, 0), (0.1, 0.03, 5)])
def test_relatives_are_found_across_gaps_and_on_either_strand(errors):
    rng, first = np.random.default_rng(0), list(UNIFORM.sample(150, 20, seed=0))
    marks = copied(
        first + either_strand(rng, [with_errors(rng, seq, *errors) for seq in first]), later_relatives
    )[0]
    assert marks[:3000].mean() < 0.05 and marks[3000:].mean() > 0.8


def test_sites_are_no_relatives():
    assert copied(hmmlib.SiteModel(RELA, 0.01).sample(100, 100, seed=0), later_relatives)[0].mean() < 0.03


@given(st.lists(st.text("ACGTN", max_size=150), max_size=4))
def test_relatives_lie_within_runs(seqs):
    assert "N" not in copied([*seqs, "ACGT", *seqs], later_relatives)[1]


@given(st.lists(st.tuples(st.integers(0, 30), st.integers(1, 10))))
def test_overlapping_copies_cover_a_letter_once(ranges):
    starts, lengths = np.array(ranges, int).reshape(-1, 2).T
    letters = {start + k for start, length in ranges for k in range(length)}
    assert Copies(starts, starts + lengths, 0.0 * starts).covered() == len(letters)


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng: reads_of(rng, random_dna(rng, 600), 36, 5, 0.02),
        lambda rng: reads_of(rng, random_dna(rng, 600), 20, 5, 0.02),
        lambda rng: [with_errors(rng, seq, 0, 0.08) for seq in [*UNIFORM.sample(100, 8, seed=rng)] * 4],
    ],
)
def test_related_records_are_no_motif(draw):
    assert sum(hmmlib.fit_motif(draw(np.random.default_rng(k))).significant for k in range(5)) <= 1


def test_words_that_come_twice_are_no_motif():
    samples = (
        with_twins(np.random.default_rng(k), UNIFORM.sample(100, 20, seed=k), [22] * 6) for k in range(20)
    )
    assert sum(hmmlib.fit_motif(seqs).significant for seqs in samples) <= 2


def test_sites_that_are_all_equal_are_no_twins():
    rng, word = np.random.default_rng(0), "GATTACAGGCTTACGC"
    found = hmmlib.fit_motif([random_dna(rng, 40) + word + random_dna(rng, 40) for _ in range(8)])
    assert found.significant and len(found.sites) == 8 and not found.masked


def test_one_family_with_gaps_is_no_list_of_sites():
    rng = np.random.default_rng(0)
    ancestors = [random_dna(rng, 40) for _ in range(12)]
    fits = [hmmlib.fit_motif([with_errors(rng, seq, 0.03, 0.05) for _ in range(10)]) for seq in ancestors]
    assert sum(found.significant for found in fits) <= 1


def test_a_motif_is_found_among_families_and_each_counts_once():
    rng, ancestors = np.random.default_rng(0), hmmlib.SiteModel(RELA, 0.012).sample(100, 35, seed=0)
    found = hmmlib.fit_motif([with_errors(rng, seq, 0, 0.05) for seq in [*ancestors] * 6])
    assert correlation(found.pwm, RELA) > 0.9 and found.n_sites < 1.2 * hmmlib.fit_motif(ancestors).n_sites


def test_a_few_short_records_that_recur_are_no_clear_motif():
    for seed in range(10):
        seqs = list(UNIFORM.sample(6 + seed % 4, 10, seed=seed))
        assert hmmlib.fit_motif(seqs + seqs[:3] * 5).p_value > 0.01


def test_duplicates_change_no_other_mask():
    peaks = list(hmmlib.data.peaks("CTCF"))
    once, twice = (Records(hmmlib.Sequences(seqs), None) for seqs in (peaks, peaks * 2))
    assert np.array_equal(once.masks, twice.masks[: once.size])
    assert twice.count(Mask.COPY) == once.count(Mask.COPY) + once.size


def test_codons_are_shuffled_in_their_frame():
    rng = np.random.default_rng(0)
    seqs = coding(rng, 60, evenness=0.5)
    assert not has_reading_frame(blocks_of(UNIFORM.sample(150, 60, seed=0)).codes)
    assert not has_reading_frame(blocks_of(hmmlib.SiteModel(RELA[:8], 0.11).sample(5000, seed=0)).codes)
    found = hmmlib.fit_motif(seqs)
    assert not found.significant and "reading frame" in found.against
    found = hmmlib.fit_motif([seq[: 2 * k] + "TTGACGCAATCG" + seq[2 * k :] for k, seq in enumerate(seqs)])
    assert found.significant and ("GACGCAAT" in found.consensus or "ATTGCGTC" in found.consensus)


def test_aligned_sites_of_a_palindrome_do_not_overlap_each_other():
    rng = np.random.default_rng(0)
    sites = [with_errors(rng, "GACATGTC" + random_dna(rng, 2) + "GACATGTC", 0.08) for _ in range(12)]
    found = hmmlib.fit_motif(sites)
    assert found.significant and not found.masked
