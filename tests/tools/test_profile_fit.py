import pickle

import numpy as np
import pytest

from hmmlib import ProfileHMM, fit_profile
from hmmlib.profiles.inference.scheduler import Records
from hmmlib.profiles.parameters import Arrays
from hmmlib.tools.profile_fit.baum_welch import Trainer
from hmmlib.tools.profile_fit.search import Search
from tests.benchmarks.harness import threads
from tests.profiles.examples import family


@pytest.mark.parametrize("topology", ["no-delete", "plan7"])
def test_length_topology_and_parameters_are_found(topology):
    truth = family(1, 6, topology, gaps=0.1, conserved=0.85)
    words = truth.sample(1500, seed=0)
    fit = fit_profile(words)
    assert (fit.length, fit.model.topology) == (6, topology)
    assert fit.log_likelihood == pytest.approx(fit.model.log_probability(words).sum())
    assert fit.log_likelihood > truth.log_probability(words).sum()
    table = fit.table().join(truth.expected_information(samples=1000).table()).dropna()
    assert len(table) > 0.9 * len(fit.names)
    assert table.value.between(table.low, table.high).mean() > 0.88
    assert pickle.loads(pickle.dumps(fit)).model == fit.model


def test_surgery_escapes_a_shifted_optimum():
    truth = family(2, 10, conserved=0.85)
    words = truth.sample(300, seed=0)
    trainer = Trainer(Records(words, "ACGT"), "plan7", "shared", np.full(4, 0.25))
    counts = truth.expected_counts(words)
    best = trainer.train(counts, 200)
    shifted = trainer.train(Arrays(counts.transitions, np.roll(counts.match, 2, axis=0), counts.insert), 200)
    assert shifted.objective < best.objective - 50
    assert Search(trainer, 10).resume(shifted).objective > best.objective - 2


def test_a_motif_between_long_flanks():
    core = family(3, 8, conserved=0.9)
    nodes = [dict(node) for node in core.transitions]
    nodes[0] = {"MM": 0.1, "MI": 0.9, "IM": 0.1, "II": 0.9}
    nodes[-1] |= nodes[0]
    fit = fit_profile(ProfileHMM(nodes, core.match).sample(300, seed=0), topology="plan7")
    assert fit.model.arrays.match.argmax(1).tolist() == core.arrays.match.argmax(1).tolist()


def test_a_singular_model_gets_no_error_bars_where_it_is_singular():
    gaps = [{"MM": 0.5, "MI": 0.5, "IM": y, "II": 1 - y} for y in (0.25, 0.5)]
    fit = fit_profile(ProfileHMM(gaps, [[0.25] * 4]).sample(2000, seed=0), 1, topology="no-delete")
    assert {"MM[0]", "MM[1]", "IM[0]", "IM[1]"} <= set(fit.undetermined) and "I[A]" not in fit.undetermined
    assert "singular" in repr(fit) and "singular" in fit._repr_html_()
    assert np.isnan(fit.interval()[0][0])


def test_ten_equal_words_leave_intervals_of_some_width():
    fit = fit_profile(["acgtTGCA"] * 10, insert=[0.25] * 4)
    low, high = fit.table().loc["M1[A]", ["low", "high"]]
    assert fit.length == 8 and 0.5 < low < 0.8 < high <= 1
    assert "I[A]" not in fit.names


@pytest.mark.parametrize("words", [["A"], ["", "", "ACGT"], ["NNNN", "ANNA"], ["AAAA"] * 3 + ["A" * 60]])
def test_scant_data_give_a_model_and_no_false_confidence(words):
    fit = fit_profile(words)
    assert np.isfinite(fit.model.log_probability(words)).all() and fit.undetermined


def test_the_seed_alone_decides_the_result():
    words, fits = family(0, 4, alphabet="ACGU").sample(60, seed=0), []
    for count in (1, 2):
        with threads(count):
            fits.append(fit_profile(words, 4, insert="per-node", alphabet="ACGU"))
    assert fits[0].model == fits[1].model and len(set(fits[0].model.insert)) == 5
    np.testing.assert_array_equal(fits[0].stderr, fits[1].stderr)


@pytest.mark.parametrize(
    ("words", "options", "message"),
    [
        ([], {}, "no letters"),
        (["ACGT"], {"length": 0}, "whole number"),
        (["ACGT"], {"length": 5000}, "limit"),
        (["ACGT", "A" * 20_000], {"length": 499}, "limit of 10,000"),
        (["ACGT"], {"topology": "plan9"}, "topology must be"),
        (["ACGT", "AC"], {"length": 3, "topology": "no-delete"}, "'seq2' has 2 letters"),
        (["ACGT"], {"insert": "tied"}, "insert must be"),
        (["AC-GT"], {}, "gaps"),
        (["MKVLE"], {}, "proteins need"),
    ],
)
def test_bad_requests(words, options, message):
    with pytest.raises(ValueError, match=message):
        fit_profile(words, **options)
