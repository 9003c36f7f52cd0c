import dataclasses
import itertools
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hmmlib import MarkovBackground, Sequences, SiteModel
from hmmlib.reference import sites as reference
from tests.sites.hmmlearn_peer import HmmlearnPeer
from tests.sites.strategies import (
    assert_close,
    assert_same_information,
    consensus_pwm,
    models,
    plain,
    random_model,
    records,
)

AAC = SiteModel(consensus_pwm("AAC"), 0.05)


@given(st.data(), models())
def test_likelihood_and_posterior_agree_with_dense_matrices(data, model):
    seqs = data.draw(st.lists(records(model, 150), min_size=1, max_size=3))
    assert_close(model.log_likelihood(seqs), sum(reference.log_likelihood(s, *plain(model)) for s in seqs))
    assert_close(model.posterior(seqs), np.concatenate([reference.posterior(s, *plain(model)) for s in seqs]))
    ratio = model.log_likelihood(seqs) - model.background.log_likelihood(seqs)
    assert_close(model.log_likelihood_ratio(seqs), ratio)


@given(st.data(), models(widest=9))
def test_information_agrees_with_differentiated_matrices(data, model):
    seqs = data.draw(st.lists(records(model, 50), min_size=1, max_size=2))
    expected = sum(reference.information(s, *plain(model)) for s in seqs)
    assert_same_information(model.information(seqs), expected, model)


def test_agrees_with_hmmlearn():
    model = random_model(1, width=8, both_strands=False)
    seq = model.sample(5000, seed=1)[0]
    peer = HmmlearnPeer(model, seq)
    assert model.log_likelihood(seq) == pytest.approx(peer.log_likelihood(), rel=1e-12)
    assert_close(model.posterior(seq)[:, 0], peer.posterior())


@pytest.mark.parametrize("order", [0, 2])
def test_sampled_records_have_the_normalised_probabilities(order):
    model = random_model(2, width=2, order=order, filling=0.6)
    words = ["".join(letters) for letters in itertools.product("ACGT", repeat=5)]
    chances = np.exp([model.log_likelihood(word) for word in words])
    assert chances.sum() == pytest.approx(1, abs=1e-12)
    draws = 400_000
    codes = np.searchsorted(list(b"ACGT"), model.sample(5, draws, seed=0).letters).reshape(draws, 5)
    found = np.bincount(codes @ 4 ** np.arange(4, -1, -1), minlength=len(words))
    assert ((found - draws * chances) ** 2 / (draws * chances)).mean() == pytest.approx(1, abs=0.15)


def test_long_samples_have_the_density_and_are_seeded():
    model = SiteModel(consensus_pwm("ACGGTCATTGCA"), 0.02)
    seqs = model.sample(300_000, seed=3)
    for word in "ACGGTCATTGCA", "TGCAATGACCGT":
        assert seqs[0].count(word) == pytest.approx(3000, rel=0.05)
    assert seqs == model.sample(300_000, seed=3) != model.sample(300_000, seed=4)
    assert model.sample([3, 0, 20], 2).lengths.tolist() == [3, 0, 20] * 2
    assert len(model.sample(10, 0)) == 0


@pytest.mark.parametrize(
    "seq, found",
    [
        ("CCGTTCC", [(2, 5, "-")]),
        ("AAC", [(0, 3, "+")]),
        ("GGAAC", [(2, 5, "+")]),
        ("aacNAAC", [(0, 3, "+"), (4, 7, "+")]),
        ("NNguuRAANC", [(2, 5, "-")]),
        ("NNNN", []),
        ("AA", []),
        ("", []),
    ],
)
def test_finds_sites_where_they_are(seq, found):
    sites = AAC.find_sites(seq)
    assert list(sites) == ["name", "start", "end", "strand", "probability"]
    assert list(zip(sites.start, sites.end, sites.strand, strict=True)) == found
    assert AAC.posterior(seq).shape == (len(seq), 2)
    assert np.isfinite(AAC.information(seq)).all()


def test_sites_keep_their_names_and_never_span_records():
    seqs = Sequences(["GAAC", "", "AA", "C", "AAC", "AAC"], ["=1+1", "a", "b", "c", "<b>x</b>", "<b>x</b>"])
    sites = AAC.find_sites(seqs)
    assert list(zip(sites.name, sites.start, strict=True)) == [("=1+1", 1), ("<b>x</b>", 0), ("<b>x</b>", 0)]
    assert sites.probability[1] == pytest.approx(AAC.posterior("AAC").sum())


def test_a_palindrome_is_found_once():
    sites = SiteModel(consensus_pwm("CACGTG"), 0.01).find_sites("TTCACGTGTT")
    assert (sites.start.tolist(), sites.strand.tolist()) == ([2], ["+"])
    assert sites.probability[0] > 0.9


def test_case_and_uracil_do_not_matter():
    model = random_model(3, width=4, order=1)
    assert model.log_likelihood("acguuACGU") == model.log_likelihood("ACGTTACGT")


def test_records_without_room_for_a_site_are_background():
    assert AAC.log_likelihood(["AA", "NCN", ""]) == pytest.approx(3 * np.log(0.25), abs=1e-14)
    assert not AAC.information(["AA", "NCN", ""]).any()
    assert AAC.log_likelihood([]) == 0


def test_dna_that_lacks_a_base():
    seq = "AACACCA" * 20
    model = SiteModel(AAC.pwm, 0.05, MarkovBackground.fit(seq, order=2))
    assert_close(model.log_likelihood(seq), reference.log_likelihood(seq, *plain(model)))


def test_information_is_accurate_in_every_entry_when_t_has_probability_zero():
    model = SiteModel([[0.7, 0.3, 0, 0], [0.1, 0.2, 0.7, 1e-40], [0, 1, 0, 0], [0.5, 0, 0.5, 0]], 0.05)
    seq = "TGCAGAGCATTAGCTAATCATCGTG"
    np.testing.assert_allclose(
        model.information(seq), reference.information(seq, *plain(model)), 1e-10, 1e-13
    )


@pytest.mark.parametrize("width, rare", [(60, 0.25), (40, 1e-9), (220, 0.25)])
def test_weights_beyond_the_range_of_floats(width, rare):
    word = "".join(np.random.default_rng(0).choice(list("AC"), width))
    model = SiteModel(consensus_pwm(word, 0.999), 1e-3, [rare, rare, 0.5 - rare, 0.5 - rare], False)
    seq = f"GT{word}{word[1:]}GGN{word}"
    assert_close(model.log_likelihood(seq), reference.log_likelihood(seq, *plain(model)))
    assert_close(model.posterior(seq), reference.posterior(seq, *plain(model)))
    assert np.isfinite(model.information(seq)).all()


def test_is_a_frozen_value():
    pwm = consensus_pwm("AAC", 0.9)
    model = SiteModel(pwm, 0.01, [0.3, 0.2, 0.2, 0.3])
    pwm[0] = 0
    copy = pickle.loads(pickle.dumps(model))
    assert copy == model != AAC and hash(copy) == hash(model)
    assert copy.log_likelihood("AACG") == model.log_likelihood("AACG")
    assert dataclasses.replace(model, density=0.02).density == 0.02
    assert "AAC" in repr(model) and "AAC" in model._repr_html_()
    with pytest.raises(AttributeError):
        model.density = 0.1
    with pytest.raises(ValueError, match="read-only"):
        copy.pwm[0, 0] = 1


@pytest.mark.parametrize(
    "call, cause",
    [
        (lambda: SiteModel(AAC.pwm.T, 0.01), "shape is"),
        (lambda: SiteModel("AAC", 0.01), "must be a matrix"),
        (lambda: SiteModel(20 * AAC.pwm, 0.01), "row 0 of pwm sums to 20"),
        (lambda: SiteModel([[np.nan, 1, 0, 0]], 0.01), "not a number"),
        (lambda: SiteModel(np.full((1001, 4), 0.25), 1e-6), "1 to 1,000 positions"),
        (lambda: SiteModel(AAC.pwm, 0.25), "between 0 and 1/4"),
        (lambda: SiteModel(AAC.pwm, np.nan), "between 0 and 1/4"),
        (lambda: SiteModel(np.full((99, 4), 0.25), 0.0099999), "packed solid"),
        (lambda: SiteModel(AAC.pwm, 0.01, [0.5, 0.5, 0, 0]), "above 0"),
        (lambda: AAC.find_sites("AAC", threshold=50), "probability"),
        (lambda: AAC.expected_information("guess"), "'exact' or 'virial'"),
        (lambda: AAC.sample(-1), "length"),
        (lambda: AAC.sample(2.5), "length"),
        (lambda: AAC.sample(5, -1), "count"),
        (lambda: AAC.sample(10**12), "at most"),
    ],
)
def test_bad_input_names_its_cause(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
