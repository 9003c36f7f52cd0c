import pickle

import nbformat
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nbclient import NotebookClient

from hmmlib import ProfileHMM, Sequences, data, fit_profile
from hmmlib.profiles.alphabets import PROTEIN
from hmmlib.profiles.inference.scheduler import Records
from hmmlib.profiles.layout import Layout
from hmmlib.profiles.parameters import Arrays
from hmmlib.tools.profile_fit import error_bars, progress
from hmmlib.tools.profile_fit.baum_welch import Trainer
from hmmlib.tools.profile_fit.prior import Prior
from hmmlib.tools.profile_fit.search import ColumnSearch
from tests.benchmarks.harness import threads
from tests.profiles.examples import family
from tests.tools.clades import clades, true_values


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
    even = np.full(4, 0.25)
    trainer = Trainer(Records(words, "ACGT"), np.ones(300), Prior("ACGT", even), "plan7", "shared", even, int)
    counts = truth.expected_counts(words)
    best = trainer.train(counts, 200)
    shifted = trainer.train(Arrays(counts.transitions, np.roll(counts.match, 2, axis=0), counts.insert), 200)
    assert shifted.log_likelihood < best.log_likelihood - 50
    repaired = ColumnSearch(trainer, range(10, 11), passes=2000).resume(shifted.counts)
    assert repaired.log_likelihood > best.log_likelihood - 2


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


def test_equal_words_count_as_one():
    fit = fit_profile(["acgtTGCA", "ACGTTGCA"] * 5, insert=[0.25] * 4)
    assert (fit.length, fit.count, fit.effective_count) == (8, 10, 1)
    assert "I[A]" not in fit.names and len(fit.undetermined) == len(fit.names)


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.lists(st.text("ACGTN", max_size=12), min_size=1, max_size=8).filter(any), st.integers(0, 12))
def test_gaps_case_and_doubling_change_nothing(words, place):
    fit = fit_profile(words)
    other = fit_profile([f"{word[:place].lower()}-.{word[place:]}" for word in words + words])
    assert other.model == fit.model and other.effective_count == fit.effective_count
    assert other.log_likelihood == pytest.approx(2 * fit.model.log_probability(words).sum())


def test_only_a_final_stop_is_dropped():
    assert fit_profile(["", "GAT*-", "GAC*", "GAT"]).model == fit_profile(["", "GAT", "GAC", "GAT"]).model
    with pytest.raises(ValueError, match=r"holds '\*'"):
        fit_profile(["GA*T", "GAT"])


def test_a_few_records_do_not_rule_out_shorter_ones():
    assert fit_profile(["GATTACA", "GACTACA", "GATTATA"]).model.probability("GATACA") > 0


def test_progress_leaves_nothing_in_a_notebook():
    source = "import hmmlib\nfit = hmmlib.fit_profile(['GATTACA', 'GATACA'], progress=True)"
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source)])
    NotebookClient(notebook).execute()
    assert [output.get("data") for output in notebook.cells[0].outputs] == [{}]


def test_a_gap_character_of_the_alphabet_is_a_letter():
    assert fit_profile(["-.-", "-.-", "-.."], 3, alphabet=".-").model.probability("-.-") > 0.1


def test_a_few_proteins_predict_further_ones():
    truth = data.profile("fn3")
    fit, further = fit_profile(truth.sample(30, seed=0), alphabet=PROTEIN), truth.sample(100, seed=1)
    assert abs(fit.length - truth.length) <= 4 and fit.effective_count > 27
    assert (truth.log_probability(further) - fit.model.log_probability(further)).mean() < 25


def test_a_refit_keeps_the_nodes_and_learns_the_probabilities():
    truth = family(4, 12, alphabet="ACGU")
    words = truth.sample(400, seed=0)
    sharp = np.eye(4)[truth.arrays.match.argmax(1)]
    fit = fit_profile(words, start=ProfileHMM.from_arrays(truth.arrays._replace(match=sharp), "ACGU"))
    assert (fit.length, fit.model.alphabet, fit.model.topology) == (12, "ACGU", "plan7")
    assert fit.log_likelihood > truth.log_probability(words).sum()


def test_a_start_that_emits_no_record_is_refitted_all_the_same():
    rigid = ProfileHMM([{"MM": 1}] * 5, np.eye(4))
    assert np.isfinite(fit_profile(["ACT", "AACGTT"], start=rigid).log_likelihood)


@pytest.mark.parametrize("length", [25, 90])
def test_clades_count_as_their_founders(length):
    truth = family(6, length, gaps=0.03)
    fit = fit_profile(clades(truth, [6] * 25, 0.92, seed=0), start=truth)
    table = fit.table().join(true_values(truth)).dropna()
    assert 18 < fit.effective_count < 42
    assert table.truth.between(table.low, table.high).mean() > 0.9


def test_independent_words_of_a_conserved_profile_are_not_relatives():
    truth = family(7, 40, gaps=0.01, conserved=0.95)
    assert fit_profile(truth.sample(150, seed=0), start=truth).effective_count > 140


def test_one_large_clade_does_not_swamp_the_rest():
    truth = family(8, 60, alphabet=PROTEIN, conserved=0.5, gaps=0.02)
    fit = fit_profile(clades(truth, [60] + [1] * 20, 0.95, seed=0), alphabet=PROTEIN)
    assert fit.weights[:60].sum() < 4 * fit.weights[60:].mean() and 17 < fit.effective_count < 25


def test_copies_of_one_short_record_do_not_swamp_the_rest():
    words = list(family(3, 40, gaps=0.03).sample(60, seed=1))
    fit = fit_profile(words + words[:1] * 40)
    assert 42 < fit.effective_count < 62 and fit.weights[60:].sum() < 5


def test_clades_show_in_two_columns():
    truth = family(30, 2, gaps=0.03)
    assert fit_profile(clades(truth, [8] * 20, 0.92, seed=0), start=truth).effective_count < 40


def test_a_clade_that_passes_for_conservation_is_allowed_for():
    truth, counts, covered = family(19, 4, gaps=0.04), [], []
    for seed in range(5):
        fit = fit_profile(clades(truth, [60] + [1, 2, 3, 4] * 5, 0.9, seed), start=truth)
        table = fit.table().join(true_values(truth)).dropna()
        counts.append(fit.effective_count)
        covered += table.truth.between(table.low, table.high).tolist()
    assert np.median(counts) < 30 and np.mean(covered) > 0.85
    assert fit_profile(truth.sample(1000, seed=0), start=truth).effective_count > 900


def test_a_large_clade_of_short_records_does_not_set_the_columns():
    truth, covered = family(20, 8, gaps=0.04), []
    for seed in range(4):
        fit = fit_profile(clades(truth, [60] + [1, 2, 3, 4] * 5, 0.9, seed), start=truth)
        assert fit.weights[:60].mean() < 0.5 * fit.weights[60:].mean()
        table = fit.table().join(true_values(truth)).filter(regex=r"^M\d", axis=0).dropna()
        covered += table.truth.between(table.low, table.high).tolist()
    assert np.mean(covered) > 0.9


def test_an_insertion_in_one_large_clade_makes_no_columns():
    truth = family(20, 8, gaps=0.02, conserved=0.85)
    words = list(truth.sample(25, seed=0))
    assert fit_profile(words + 60 * ["GT" + words[0]]).length == 8


def test_subclades_count_with_their_clade():
    truth = family(6, 60, gaps=0.02)
    fit = fit_profile(clades(truth, [20] * 8, 0.85, seed=0, tree=True, own_gaps=True), start=truth)
    assert 8 < fit.effective_count < 16


def test_a_few_strangers_show_that_the_rest_are_one_clade():
    truth = family(6, 100, gaps=0.04)
    assert fit_profile(clades(truth, [80, 2, 3], 0.85, seed=8), start=truth).effective_count < 8


def test_hundreds_of_short_clades_are_not_given_up_on():
    truth = family(0, 8, gaps=0.04)
    assert fit_profile(clades(truth, [10] * 200, 0.85, seed=0), start=truth).effective_count < 600


def test_thousands_of_small_clades_do_not_pass_for_strangers(monkeypatch):
    monkeypatch.setattr("hmmlib.tools.profile_fit.kinship._CELLS", 0)
    truth = family(0, 12, gaps=0.04)
    assert fit_profile(clades(truth, [3] * 2000, 0.9, seed=0), start=truth).effective_count < 2800


def test_distant_kin_share_only_some_of_their_gaps():
    truth = family(6, 150, alphabet=PROTEIN, conserved=0.4, gaps=0.02)
    fit = fit_profile(clades(truth, [4] * 10, 0.35, seed=0, own_gaps=True), start=truth)
    assert 15 < fit._kinship.for_gaps < fit.effective_count < 35


def test_the_order_of_the_records_changes_nothing():
    words = clades(family(1, 20, gaps=0.04), [12, 5, 3, 3, 2, 1], 0.9, seed=0)
    fit, backwards = fit_profile(words), fit_profile(words[::-1])
    assert fit.table().equals(backwards.table())
    assert fit.weights.tolist() == backwards.weights[::-1].tolist()


def test_more_clades_than_seats(monkeypatch):
    monkeypatch.setattr("hmmlib.tools.profile_fit.clades.MOST_SEATS", 30)
    truth = family(6, 60, gaps=0.02)
    for sizes in [1] * 50 + [40], [4] * 50:
        assert 35 < fit_profile(clades(truth, sizes, 0.95, seed=0), start=truth).effective_count < 65


def test_weak_columns_are_kept():
    truth = family(0, 6, conserved=0.3, gaps=0.1)
    assert fit_profile(truth.sample(200, seed=0)).length in (5, 6)


def test_a_majority_of_fragments_does_not_halve_the_profile():
    words = list(family(3, 120, gaps=0.03).sample(30, seed=1))
    fragments = [word[3 * number :][:60] for number, word in enumerate(words[:18])]
    assert fit_profile(fragments + words[18:]).length > 100


def test_the_intervals_of_rare_gaps_hold_the_truth():
    truth = data.profile("fn3")
    fits = (fit_profile(truth.sample(30, seed=seed), start=truth) for seed in range(4))
    rows = pd.concat(fit.table().join(true_values(truth), how="inner").dropna() for fit in fits)
    gaps = rows[rows.index.str.match("[MID][MID]")]
    assert len(gaps) > 60 and gaps.truth.between(gaps.low, gaps.high).mean() > 0.9
    assert gaps.low.min() >= 0 and gaps.high.max() <= 1


def test_windows_agree_with_the_whole_information():
    truth = family(9, 60)
    layout = Layout(truth.arrays, "shared")
    values, rng = layout.normalised(layout.gather(truth.arrays)), np.random.default_rng(0)
    windowed = error_bars.retained(layout, values, "ACGT", 100, rng, int)
    ratios = np.sqrt(windowed / truth.expected_information(samples=20_000).retained)
    assert abs(np.median(ratios) - 1) < 0.02 and np.quantile(abs(ratios - 1), 0.95) < 0.1


def test_error_bars_wait_until_they_are_asked_for(monkeypatch):
    monkeypatch.setattr(error_bars, "retained", lambda *_: 1 / 0)
    fit = fit_profile(["GATTACA", "GATACA", "GACTACA"])
    assert "match states" in repr(fit) and "match states" in fit._repr_html_()
    with pytest.raises(ZeroDivisionError):
        fit.table()


def test_progress_shows_for_long_fits_and_on_request(capsys, monkeypatch):
    words, stages = ["GATTACA", "GATACA", "GACTACA"], []

    def shown(**options):
        fit_profile(words, **options)
        return "Finding the columns" in capsys.readouterr().err

    assert shown(progress=True) and not shown()
    monkeypatch.setattr(progress, "_LONG", 1000)
    assert shown() and not shown(progress=False) and not shown(progress=stages.append)
    assert stages[0] == "Finding the columns" and stages[-1] == "Fitting the probabilities"


def test_the_passes_do_not_grow_with_the_length():
    passes = {length: [] for length in (300, 600)}
    for length, stages in passes.items():
        fit_profile(family(0, length).sample(16, seed=0), progress=stages.append)
    assert len(passes[600]) <= len(passes[300]) < 40


@pytest.mark.parametrize("seed", [[1, 2], np.random.SeedSequence(3), np.random.default_rng(4), None])
def test_every_kind_of_seed(seed):
    assert fit_profile(Sequences(["GATTACA", "GATTACA", "GACTACA"]), 7, seed).length == 7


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
        (["--", "."], {}, "no letters"),
        (["ACGT"], {"length": True}, "whole number"),
        (["ACGT"], {"start": family(0, 3), "length": 4}, "keeps the 3 match states"),
        (["ACGT"], {"start": family(0, 3), "alphabet": PROTEIN}, "start is over ACGT"),
        (["ACGT"], {"start": "MADE1.hmm"}, "one ProfileHMM"),
        (["ACGT"], {"progress": "yes"}, "progress must be"),
        (["MKVLE"], {}, "proteins need"),
    ],
)
def test_bad_requests(words, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        fit_profile(words, **options)
