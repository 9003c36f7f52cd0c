import numpy as np
import pytest

import hmmlib
from hmmlib.sequences import as_sequences
from hmmlib.tools.motif_fit.climb import Candidate
from hmmlib.tools.motif_fit.data_alone import shared_part
from hmmlib.tools.motif_fit.masking import Records
from tests.sites.matching import correlation
from tests.tools.motif_fit.examples import (
    either_strand,
    random_dna,
    sharp,
    spelled_by,
    with_shares,
    with_sites,
)
from tests.tools.motif_fit.test_fit import UNIFORM, planted

COMMON, PARTNER = sharp("GGATTACCGTCA", 0.92), sharp("CTGACGAT", 0.95)


def composites(rng, count, share):
    """Each record has the common site, and a `share` of them its partner next to it."""
    seqs = []
    for site, partner in zip(spelled_by(rng, COMMON, count), spelled_by(rng, PARTNER, count), strict=True):
        left, following = rng.integers(81), partner if rng.random() < share else random_dna(rng, 8)
        seqs.append(random_dna(rng, left) + site + following + random_dna(rng, 80 - left))
    return either_strand(rng, seqs)


@pytest.mark.parametrize("length", [20, 36])
def test_short_controls_leave_a_long_motif_whole(length):
    seqs, control = planted("REST", 200), UNIFORM.sample(length, 60_000 // length, seed=1)
    found, plain = hmmlib.fit_motif(seqs, control=control), hmmlib.fit_motif(seqs)
    assert found.width == plain.width and found.n_sites == pytest.approx(plain.n_sites, rel=0.02)
    assert "in pieces of about" in found.against


@pytest.mark.parametrize("length", [25, 33, 100])
@pytest.mark.parametrize("seed", [0, 1])
def test_a_motif_beside_one_that_controls_share_is_the_one_reported(length, seed):
    rng = np.random.default_rng(seed)
    seqs, others = composites(rng, 800, 0.3), composites(rng, 1600, 0)
    control = [seq[start : start + length] for seq in others for start in range(0, 101 - length, length)]
    found = hmmlib.fit_motif(seqs, control=control)
    assert found.p_value < 1e-4 and found.n_sites == pytest.approx(240, rel=0.25)
    assert correlation(found.pwm, PARTNER) > 0.9


def test_a_motif_is_found_behind_a_difference_in_dinucleotides():
    rng, pwm = np.random.default_rng(0), sharp("AGATAAGC", 0.92)
    chain = hmmlib.MarkovBackground([[4, 3, 6, 3], [6, 5, 0.2, 6], [4, 4, 4, 3], [2, 4, 6, 4]])
    seqs = [with_sites(rng, seq, pwm, 0.004) for seq in chain.sample(100, 1000, seed=0)]
    found = hmmlib.fit_motif(seqs, control=UNIFORM.sample(1000, 150, seed=1))
    assert found.p_value < 1e-10 and correlation(found.pwm, pwm) > 0.9


def holding(rng, count, pwm, density, gc=0.5):
    return [with_sites(rng, seq, pwm, density) for seq in with_shares(rng, np.full((count, 100), gc))]


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(("tail", "share", "density"), [("GCTA", 0.95, 0.009), ("", 0.9, 0.003)])
def test_a_relative_in_the_controls_takes_no_sites_away(seed, tail, share, density):
    rng = np.random.default_rng(seed)
    seqs = holding(rng, 500, sharp("GGATTACCGTCA" + tail, share), density)
    control = holding(rng, 1600, sharp("GGATTAGGGTCA" + tail, share), 0.01)
    found = hmmlib.fit_motif(seqs, control=control)
    assert found.significant and found.n_sites == pytest.approx(hmmlib.fit_motif(seqs).n_sites, rel=0.05)


@pytest.mark.parametrize("seed", range(3))
def test_a_motif_is_found_if_controls_have_a_third_as_many_sites(seed):
    rng, pwm = np.random.default_rng(seed), sharp("TGACGCATCA")
    found = hmmlib.fit_motif(holding(rng, 600, pwm, 0.007), control=holding(rng, 1200, pwm, 0.007 / 3))
    assert found.significant and correlation(found.pwm, pwm) > 0.95


@pytest.mark.parametrize("seed", range(4))
def test_a_difference_in_composition_lends_no_p_value_to_a_depleted_motif(seed):
    rng, pwm = np.random.default_rng(seed), sharp("TGACGCATCA", 0.95)
    found = hmmlib.fit_motif(holding(rng, 70, pwm, 0.005, 0.6), control=holding(rng, 1000, pwm, 0.011, 0.4))
    assert not found.significant or correlation(found.pwm, pwm) < 0.8


@pytest.mark.parametrize("seed", range(4))
def test_nor_to_one_that_the_controls_hold_in_a_vaguer_form(seed):
    rng, pwm = np.random.default_rng(seed), sharp("TGACGCATCA", 0.95)
    vaguer = np.vstack([pwm[:4], [0.02, 0.02, 0.61, 0.35], pwm[5:]])
    seqs, control = holding(rng, 300, pwm, 0.004, 0.6), holding(rng, 1000, vaguer, 0.011, 0.4)
    found = hmmlib.fit_motif(seqs, control=control)
    assert not found.significant or correlation(found.pwm, pwm) < 0.8


def test_a_shared_motif_may_be_narrower_than_any_that_is_searched_for():
    records = Records(as_sequences(["AAAAAC"] * 3), as_sequences(["AAA", "AAC", "CAA", "ACA"]))
    motif = Candidate(sharp("A", 0.99), 0.45, UNIFORM, False, 0.0, np.array([[5.0, 0, 0, 0]]))
    assert shared_part(motif, records.control_blocks(), records, print).width == 1
