import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hmmlib
from tests.benchmarks.harness import threads
from tests.sites.matching import correlation, overlay, rms_error

UNIFORM = hmmlib.MarkovBackground([0.25] * 4)


def jaspar(name):
    return 0.98 * hmmlib.data.motif(name).pwm + 0.005


def planted(name, records=300, seed=0, **options):
    return hmmlib.SiteModel(jaspar(name), 0.008, **options).sample(100, records, seed=seed)


@pytest.fixture(scope="module")
def fit():
    return hmmlib.fit_motif(planted("CTCF"), 15)


def test_a_planted_motif_is_found_within_its_errors(fit):
    low, high = map(overlay(fit.pwm, jaspar("CTCF")), fit.interval())
    assert np.mean((low <= jaspar("CTCF")) & (jaspar("CTCF") <= high)) > 0.85
    assert rms_error(fit.pwm, jaspar("CTCF")) < 0.03 and fit.p_value < 1e-50
    assert fit.density_interval()[0] < 0.008 < fit.density_interval()[1]
    assert fit.cutoff_interval()[0] < fit.cutoff < fit.cutoff_interval()[1]


def test_the_covariance_is_one_of_probabilities(fit):
    assert np.linalg.eigvalsh(fit.covariance).min() > -1e-12
    assert np.abs(fit.covariance[:-1].reshape(15, 4, -1).sum(1)).max() < 1e-12


def test_the_ratio_is_against_the_background_alone(fit):
    alone = hmmlib.MarkovBackground.fit(fit.sequences).log_likelihood(fit.sequences)
    assert fit.log_likelihood_ratio == pytest.approx(fit.model.log_likelihood(fit.sequences) - alone)


def test_intervals_nest_and_levels_are_checked(fit):
    (low, high), (lower, higher) = fit.interval(0.5), fit.interval(0.99)
    assert (
        (lower <= low).all() and (low < fit.pwm).all() and (fit.pwm < high).all() and (high <= higher).all()
    )
    with pytest.raises(ValueError, match="between 0 and 1"):
        fit.interval(95)


def test_a_fit_is_frozen_and_pickles(fit):
    assert pickle.loads(pickle.dumps(fit)).table().equals(fit.table())
    assert fit.consensus in fit._repr_html_()
    with pytest.raises(AttributeError):
        fit.p_value = 1


@pytest.mark.parametrize("name", ["GATA1", "RELA", "REST"])
def test_the_width_is_chosen(name):
    found = hmmlib.fit_motif(planted(name))
    assert abs(found.width - len(jaspar(name))) <= 1 and correlation(found.pwm, jaspar(name)) > 0.97


@pytest.mark.parametrize(("peaks", "name", "least"), [("CTCF", "CTCF", 0.98), ("TAp73", "TP73", 0.9)])
def test_real_peaks(peaks, name, least):
    assert correlation(hmmlib.fit_motif(hmmlib.data.peaks(peaks)).pwm, jaspar(name)) > least


def test_small_data_are_settled_by_the_bootstrap(monkeypatch):
    monkeypatch.setattr("hmmlib.tools.motif_fit.significance._EFFORT", [(10_000, 3, 39)])  # for speed
    stages = set()
    found = hmmlib.fit_motif(hmmlib.data.peaks("crp0"), 16, progress=stages.add)
    likeliest = "".join("ACGT"[base] for base in found.pwm.argmax(1))
    assert (likeliest[:5], likeliest[-5:]) == ("TGTGA", "TCACA")
    assert found.significant and "comparing with noise" in stages


def test_one_long_record_on_one_strand():
    model = hmmlib.SiteModel(jaspar("RELA"), 0.003, both_strands=False)
    found = hmmlib.fit_motif(model.sample(60_000, seed=0)[0], 10, both_strands=False, order=0)
    assert np.abs(found.pwm - model.pwm).max() < 0.12 and set(found.sites.strand) == {"+"}


def test_a_known_motif_keeps_its_frame_and_strand():
    start = hmmlib.data.motif("RELA").pwm[::-1, ::-1]
    assert np.abs(hmmlib.fit_motif(planted("RELA"), start=start).pwm - start).max() < 0.15


def test_ten_aligned_sites_keep_their_strand_and_some_doubt():
    found = hmmlib.fit_motif(["AAGTCCGA"] * 8 + ["AAGTCCGT", "ACGTCCGA"], 8)
    assert found.consensus == "AAGTCCGA" and 0.6 < found.interval()[0][0, 0] < 0.9
    assert "not determined" in repr(found)


def test_the_middle_of_an_odd_palindrome_is_not_stuck_on_one_letter():
    pwm = 0.03 + 0.88 * np.eye(4)[[0, 3, 2, 0, 1, 3, 1, 0, 3]]
    pwm[0], pwm[4] = [0.6, 0.1, 0.25, 0.05], [0.02, 0.53, 0.43, 0.02]
    seqs = hmmlib.SiteModel(pwm, 0.02).sample(150_000, seed=0)
    assert (
        hmmlib.fit_motif(seqs, 9).log_likelihood_ratio
        > hmmlib.fit_motif(seqs, start=pwm).log_likelihood_ratio - 1
    )


def test_masked_peaks():
    masked = [
        "".join(c if (i // 25 + k) % 3 else "N" for i, c in enumerate(seq))
        for k, seq in enumerate(planted("RELA"))
    ]
    assert correlation(hmmlib.fit_motif(masked).pwm, jaspar("RELA")) > 0.97


def test_dna_that_lacks_a_base():
    seqs = [seq.replace("G", "A") for seq in UNIFORM.sample(80, 60, seed=0)]
    assert (
        hmmlib.fit_motif([seq[:k] + "TTACCATCAT" + seq[k:] for k, seq in enumerate(seqs)], 10).consensus
        == "TTACCATCAT"
    )


@pytest.mark.parametrize("repeat", [UNIFORM.sample(90, seed=5)[0], "GATA" * 10])
def test_a_repeat_does_not_hide_the_motif(repeat):
    flanks = UNIFORM.sample(20, 80, seed=6)
    found = hmmlib.fit_motif([*planted("RELA"), *(flank[:10] + repeat + flank[10:] for flank in flanks)])
    assert correlation(found.pwm, jaspar("RELA")) > 0.97 and found.masked > 0


@pytest.mark.parametrize("name", ["ZNF384", "EWSR1-FLI1"])
def test_a_motif_that_looks_like_a_repeat_is_kept(name):
    found = hmmlib.fit_motif(planted(name), len(jaspar(name)))
    assert correlation(found.pwm, jaspar(name)) > 0.97 and not found.masked


def test_noise_has_no_motif_and_says_so():
    found = hmmlib.fit_motif(UNIFORM.sample(2000, seed=1), 10)
    low, high = found.interval()
    assert not found.significant and "No motif" in repr(found) and found.sites.empty
    assert (low == 0).all() and (high == 1).all()


def test_a_richer_chain_is_not_a_motif():
    chain = hmmlib.MarkovBackground(np.random.default_rng(0).dirichlet([2] * 4, 64))
    seqs = chain.sample(100, 150, seed=0)
    assert hmmlib.fit_motif(seqs, 8, order=1).significant
    found = hmmlib.fit_motif(seqs, 8)
    assert not found.significant and found.model.background.order == 3


def test_results_do_not_depend_on_the_cores():
    seqs, fits = planted("RELA", records=600), []
    for count in 1, 3:
        with threads(count):
            fits.append(hmmlib.fit_motif(seqs, 10))
    assert fits[0].table().equals(fits[1].table())


@settings(max_examples=15)
@given(st.lists(st.text("ACGTacgN", max_size=40), max_size=6), st.sampled_from([None, 1, 3, 7]))
def test_any_small_input_gives_finite_numbers(seqs, width):
    table = hmmlib.fit_motif([*seqs, "AAAAAAC"], width).table().set_index("parameter")
    assert np.isfinite(table.to_numpy()).all()
    assert (table.low <= table.estimate).all() and (table.estimate <= table.high).all()


@pytest.mark.parametrize(
    ("seqs", "options", "cause"),
    [
        ([], {}, "no record has 4 bases"),
        (["ACGTNACGT"], {"width": 5}, "no record has 5 bases"),
        ("ACGT" * 30, {"width": 51}, "from 1 to 50"),
        ("ACGT" * 30, {"width": 0}, "from 1 to 50"),
        ("ACGT" * 30, {"width": 6.5}, "whole number"),
        ("ACGT" * 30, {"order": 9}, "from 0 to 5"),
        ("ACGT" * 30, {"width": 5, "start": np.eye(4)}, "starting motif's is 4"),
    ],
)
def test_bad_input_names_its_cause(seqs, options, cause):
    with pytest.raises(ValueError, match=cause):
        hmmlib.fit_motif(seqs, **options)
