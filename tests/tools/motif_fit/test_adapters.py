import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hmmlib
from hmmlib.tools.motif_fit.adapters import without_adapters
from tests.sites.matching import correlation
from tests.tools.motif_fit.examples import either_strand, random_dna, with_errors

RELA = hmmlib.data.motif("RELA").pwm
LEFT, RIGHT = "TGGCCATCAGCCTTCACTGC", "GGCACCACGGTCGGATCCACTTAGCAAGTC"


@given(st.integers(0, 10**6), st.integers(6, 30), st.integers(6, 30))
def test_exact_adapters_are_cut_exactly(seed, before, after):
    rng = np.random.default_rng(seed)
    left, right = random_dna(rng, before), random_dna(rng, after)
    inserts = [random_dna(rng, length) for length in rng.integers(20, 40, size=60)]
    letters, _ = without_adapters(hmmlib.Sequences([left + insert + right for insert in inserts]))
    assert letters.tobytes().decode() == "".join("N" * before + insert + "N" * after for insert in inserts)


@pytest.mark.parametrize(
    ("left", "right", "read_length", "turned"),
    [
        (LEFT, RIGHT, None, False),
        (LEFT[:6], "", None, False),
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
        sites = ["".join(rng.choice(list("ACGT"), p=column) for column in motif.pwm) for _ in range(20)]
        seqs = [random_dna(rng, flank) + site + random_dna(rng, flank) for site in sites]
        assert not without_adapters(hmmlib.Sequences(seqs))[1]


def test_a_leading_n_keeps_a_constant_word_at_the_start():
    rng = np.random.default_rng(0)
    seqs = ["TTGACGCA" + random_dna(rng, 30) for _ in range(40)]
    assert hmmlib.fit_motif(seqs).adapters == ("TTGACGCA",)
    assert hmmlib.fit_motif(["N" + seq for seq in seqs]).consensus == "TTGACGCA"
