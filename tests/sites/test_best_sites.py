"""The likeliest placement, against enumeration and against Viterbi's algorithm on dense matrices."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hmmlib import Sequences, SiteModel
from hmmlib.reference import sites as reference
from hmmlib.sites.inference import chunks
from tests.benchmarks.harness import threads
from tests.sites.hmmlearn_peer import HmmlearnPeer
from tests.sites.strategies import assert_close, consensus_pwm, models, plain, random_model, records


def sites_of(model, seqs):
    found = model.best_sites(seqs)
    assert (found.end == found.start + model.width).all()
    return list(zip(found.start, map("+-".index, found.strand), strict=True))


def log_weight(model, seq, sites):
    assert np.all(np.diff([start for start, _ in sites]) > model.width)
    y = reference.site_weights(seq, *plain(model))
    return sum(np.log(y[site]) for site in sites)


@given(st.data(), models(widest=5))
def test_agrees_with_enumeration(data, model):
    seq = data.draw(records(model, 12))
    listed = log_weight(model, seq, reference.enumerate_best_sites(seq, *plain(model)))
    assert_close(log_weight(model, seq, sites_of(model, seq)), listed)
    assert_close(reference.best_log_weight(seq, *plain(model)), listed)


@given(st.data(), models(widest=30))
def test_agrees_with_dense_viterbi_across_chunks(data, model):
    seq = data.draw(records(model, 300))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(chunks, "CHUNK", 37)
        sites = sites_of(model, seq)
    assert_close(log_weight(model, seq, sites), reference.best_log_weight(seq, *plain(model)))


def test_agrees_with_hmmlearn_on_a_long_record():
    model = random_model(3, width=11, both_strands=False, filling=0.3)
    seq = model.sample(600_000, seed=0)[0]
    expected = HmmlearnPeer(model, seq).best_sites()
    for count in 1, 3:
        with threads(count):
            assert model.best_sites(seq).start.tolist() == expected.tolist() != []


@pytest.mark.parametrize("edge", [1e-10, -1e-10])
def test_a_near_tie_is_told_apart_after_a_million_sites(edge):
    """AAAC and AACC overlap, and differ in weight by 1e-10, where log Z is in the millions."""
    pwm = consensus_pwm("AAAC")
    pwm[2] = 0.5 * (1 + edge / 2), 0.5 * (1 - edge / 2), 0, 0
    model = SiteModel(pwm, 0.15, both_strands=False)
    found = model.best_sites("AAACG" * 10**6 + "AAACC")
    assert len(found) == 10**6 + 1
    assert found.start.iloc[-1] == 5 * 10**6 + (edge < 0)


def test_ties_go_to_the_left_and_to_the_plus_strand():
    poly_a = SiteModel(consensus_pwm("A" * 7, 0.9), 0.01)
    assert sites_of(poly_a, "CGC" + "A" * 5003 + "GC") == [(3 + 8 * k, 0) for k in range(625)]
    assert sites_of(SiteModel(consensus_pwm("CACGTG", 0.9), 0.01), "TTCACGTGTT") == [(2, 0)]


def test_weights_too_large_for_a_float():
    site = random_model(0, 1).background.sample(700, seed=0)[0]
    other_strand = site[::-1].translate(str.maketrans("ACGT", "TGCA"))
    model = SiteModel(consensus_pwm(site, 0.99), 1e-4)
    assert sites_of(model, f"AC{site}G{other_strand}") == [(2, 0), (703, 1)]


def test_the_table_is_that_of_find_sites():
    model = SiteModel(consensus_pwm("GATTAC"), 0.01)
    seqs = Sequences({"first": "GATTAC", "none": "GATNAC", "empty": "", "last": "NNguaaucNGATTAC"})
    assert model.best_sites(seqs).equals(model.find_sites(seqs).drop(columns="probability"))
    assert model.best_sites(seqs).name.tolist() == ["first", "last", "last"]
    assert list(model.best_sites([])) == ["name", "start", "end", "strand"]


@pytest.mark.parametrize("chunk", [1, 7, 50, chunks.CHUNK])
def test_ties_go_to_the_left_wherever_the_chunks_are_cut(chunk, monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK", chunk)
    poly_a, starts, seq = SiteModel(consensus_pwm("A" * 11), 0.01), [], ""
    for length in range(9, 40):
        starts += range(len(seq), len(seq) + length - 10, 12)
        seq += "A" * length + "C"
    assert sites_of(poly_a, seq) == [(start, 0) for start in starts]
