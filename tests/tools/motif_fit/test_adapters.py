import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hmmlib
from hmmlib.tools.motif_fit.adapters import find_adapters, without
from tests.sites.matching import correlation
from tests.tools.motif_fit.examples import either_strand, random_dna, with_errors

RELA = hmmlib.data.motif("RELA").pwm
LEFT, RIGHT = "TGGCCATCAGCCTTCACTGC", "GGCACCACGGTCGGATCCACTTAGCAAGTC"


def sites_of(rng, pwm, count):
    return ["".join(rng.choice(list("ACGT"), p=column) for column in pwm) for _ in range(count)]


@given(st.integers(0, 10**6), st.integers(6, 30), st.integers(6, 30))
def test_exact_adapters_are_cut_exactly(seed, before, after):
    rng = np.random.default_rng(seed)
    left, right = random_dna(rng, before), random_dna(rng, after)
    inserts = [random_dna(rng, length) for length in rng.integers(20, 40, size=60)]
    reads = hmmlib.Sequences([left + insert + right for insert in inserts])
    letters = without(find_adapters(reads), reads)
    assert letters.tobytes().decode() == "".join("N" * before + insert + "N" * after for insert in inserts)


@pytest.mark.parametrize(
    ("left", "right", "read_length", "turned"),
    [
        (LEFT, RIGHT, None, False),
        (LEFT[:13], "", None, False),
        (LEFT[:6], RIGHT[:6], None, False),
        (LEFT, RIGHT[:8], None, True),
        ("", RIGHT, 45, False),
    ],
)
@pytest.mark.parametrize("density", [1e-9, 0.02])
def test_only_the_inserts_are_searched(left, right, read_length, turned, density):
    rng = np.random.default_rng(0)
    inserts = hmmlib.SiteModel(RELA, density).sample(rng.integers(18, 36, size=200), seed=rng)
    reads = [with_errors(rng, left + insert + right, 0.03, 0.005)[:read_length] for insert in inserts]
    found = hmmlib.fit_motif(either_strand(rng, reads) if turned else reads)
    assert len(found.adapters) == bool(left) + bool(right) and found.adapters[0] in str(found)
    assert found.significant == (density > 0.01)
    assert not found.significant or correlation(found.pwm, RELA) > 0.9


@pytest.mark.parametrize("flank", [0, 3, 20])
def test_aligned_sites_have_no_adapter(flank):
    rng = np.random.default_rng(0)
    for motif in hmmlib.data.motifs():
        seqs = [
            random_dna(rng, flank) + site + random_dna(rng, flank) for site in sites_of(rng, motif.pwm, 20)
        ]
        assert not find_adapters(hmmlib.Sequences(seqs))


@pytest.mark.parametrize(("before", "after", "count"), [(0, 15, 12), (30, 0, 50)])
def test_sites_that_begin_or_end_their_records_are_the_motif(before, after, count):
    rng = np.random.default_rng(0)
    for motif in map(hmmlib.data.motif, ["RELA", "SRF", "CTCF"]):
        sites = sites_of(rng, motif.pwm, count)
        found = hmmlib.fit_motif([random_dna(rng, before) + site + random_dna(rng, after) for site in sites])
        assert found.significant and not found.adapters and correlation(found.pwm, motif.pwm) > 0.8


def test_a_short_constant_word_is_the_motif_unless_one_lies_behind_it():
    bare, planted = (
        ["TTGACGCA" + insert for insert in hmmlib.SiteModel(RELA, density).sample(30, 100, seed=0)]
        for density in (1e-9, 0.02)
    )
    found = hmmlib.fit_motif(bare)
    assert found.significant and found.consensus == "TTGACGCA" and not found.adapters
    found = hmmlib.fit_motif(planted)
    assert correlation(found.pwm, RELA) > 0.9 and found.adapters == ("TTGACGCA",)
    assert hmmlib.fit_motif(planted, start=0.01 + 0.96 * np.eye(4)[[3, 3, 2, 0, 1, 2]]).consensus == "TTGACG"
    assert not hmmlib.fit_motif(bare[:50], control=bare[50:]).significant


def test_a_long_constant_word_is_the_motif_if_the_width_covers_it():
    rng = np.random.default_rng(0)
    seqs = [LEFT[:16] + random_dna(rng, 30) for _ in range(40)]
    assert hmmlib.fit_motif(seqs).adapters == (LEFT[:16],)
    assert hmmlib.fit_motif(seqs, 16).consensus == LEFT[:16]
    assert hmmlib.fit_motif(["N" + seq for seq in seqs]).consensus == LEFT[:16]


def test_the_ends_of_a_family_are_no_adapters():
    rng = np.random.default_rng(0)
    ancestors = [random_dna(rng, 40) for _ in range(40)]
    families = ([with_errors(rng, ancestor, 0.03, 0.05) for _ in range(10)] for ancestor in ancestors)
    assert sum(bool(find_adapters(hmmlib.Sequences(family))) for family in families) <= 2
