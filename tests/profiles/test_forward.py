import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hmmlib
from hmmlib import ProfileHMM
from hmmlib.profiles.inference import forward_backward, log_space, scheduler
from hmmlib.profiles.inference.tables import logarithms, tabulate
from hmmlib.reference import profiles as reference
from tests.benchmarks.harness import threads
from tests.profiles.examples import family, plain, profiles, random_profile


def exact_log(chance):
    chance = Fraction(chance)
    return math.log(chance.numerator) - math.log(chance.denominator) if chance else -math.inf


def assert_logs(profile, words):
    expected = [exact_log(profile.probability(word)) for word in words]
    np.testing.assert_allclose(profile.log_probability(words), expected, rtol=1e-11, atol=1e-12)


def counts_by_paths(profile, words):
    moves, match, insert = counts = [np.zeros(table.shape) for table in profile.arrays]
    for word in words:
        paths = [(path, weight) for path, weight in reference.paths(word, *plain(profile)) if weight]
        for path, weight in paths:
            share = float(weight / sum(each for _, each in paths))
            for (source, k), (target, _) in zip(path, path[1:], strict=False):
                moves[k, "MID".index(source), "MID".index(target)] += share
            for (kind, k), letter in zip(
                [state for state in path[1:-1] if state[0] != "D"], word, strict=True
            ):
                (match[k - 1] if kind == "M" else insert[k])["ACGT".index(letter)] += share
    return counts


@given(profiles(), st.lists(st.text("ACGT", max_size=7), max_size=10))
def test_logs_agree_with_dense_matrices(profile, words):
    expected = [exact_log(reference.probability(word, *plain(profile))) for word in words]
    np.testing.assert_allclose(profile.log_probability(words), expected, rtol=1e-12, atol=1e-12)


@given(profiles(longest=70), st.lists(st.text("ACGTNRacu", max_size=90), max_size=3))
def test_logs_agree_with_exact_arithmetic_across_strips(profile, words):
    assert_logs(profile, [*words, *(word[:150] for word in profile.sample(1, seed=0))])


@pytest.mark.parametrize("stored_cells", [0, 10**6], ids=["log space", "scaled"])
@given(profiles(longest=2), st.lists(st.text("ACGT", max_size=3), max_size=9))
def test_counts_agree_with_every_path(stored_cells, profile, words):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(scheduler, "MAX_STORED_CELLS", stored_cells)
        patch.setattr(log_space, "rows_at_once", lambda nodes, rows: 2)
        for found, expected in zip(
            profile.expected_counts(words), counts_by_paths(profile, words), strict=True
        ):
            np.testing.assert_allclose(found, expected, atol=1e-11)


def test_counts_across_strips_agree_with_log_space(monkeypatch):
    profile = family(0, 100, "standard")
    records = scheduler.Records(
        hmmlib.Sequences([*profile.sample(9, seed=0), "ACNNT", "", "A" * 300]), "ACGT"
    )
    _, scaled = records.expected_counts(profile.arrays, by_record=True)
    monkeypatch.setattr(scheduler, "MAX_STORED_CELLS", 0)
    for found, expected in zip(
        scaled, records.expected_counts(profile.arrays, by_record=True)[1], strict=True
    ):
        np.testing.assert_allclose(found, expected, atol=1e-9)


@pytest.mark.parametrize("kept_bytes", [0, 1 << 24])
def test_a_negligible_share_of_the_paths_is_all_that_is_left_out(kept_bytes, monkeypatch):
    monkeypatch.setattr(forward_backward, "KEPT_BYTES", kept_bytes)
    monkeypatch.delattr(log_space, "log_probability")
    profile = family(0, 150, "standard")
    words = [*profile.sample(20, seed=0), "", "A" * 300]
    records = scheduler.Records(hmmlib.Sequences([*words, words[0][:70], words[1][70:]]), "ACGT")
    logs, counts = records.expected_counts(profile.arrays, by_record=True)
    quick_logs, quick = records.expected_counts(profile.arrays, by_record=True, negligible=1e-6)
    assert np.array_equal(quick_logs, logs)
    assert 1e-9 < (counts.match - quick.match).max() < 1e-5
    for found, expected in zip(quick, counts, strict=True):
        np.testing.assert_allclose(found, expected, atol=1e-5 * 300)  # A path can use one entry 300 times.


def test_a_record_that_needs_log_space_spoils_no_other():
    gap = {"MM": 0.5, "MI": 0.5, "IM": 0.1, "II": 0.9}
    profile = ProfileHMM([gap, gap], [[0.25] * 4], [[0.999, 1e-3, 0, 0], [0, 1, 0, 0]])
    words = ["C" * 500 + "A" * 900, "AACC", "TT", "G"]
    records = scheduler.Records(hmmlib.Sequences(words), "ACGT")
    apart = zip(*map(profile.expected_counts, words), strict=True)
    by_record = records.expected_counts(profile.arrays, by_record=True)[1]
    for total, each, expected in zip(profile.expected_counts(words), by_record, apart, strict=True):
        np.testing.assert_allclose(each, expected, atol=1e-9)
        np.testing.assert_allclose(total, sum(expected), atol=1e-9)
        assert not each[2].any()


def test_counts_do_not_depend_on_which_strips_are_computed_again(monkeypatch):
    profile = family(0, 100, "standard")
    words = profile.sample(11, seed=0)
    kept = profile.expected_counts(words)
    monkeypatch.setattr(forward_backward, "KEPT_BYTES", 0)
    assert all(map(np.array_equal, profile.expected_counts(words), kept))


@pytest.mark.parametrize("stored_cells", [0, 10**6], ids=["log space", "scaled"])
def test_weights_multiply_counts_under_one_profile_after_another(stored_cells, monkeypatch):
    monkeypatch.setattr(scheduler, "MAX_STORED_CELLS", stored_cells)
    words = ["ACGT", "", "TTGACN", "G"]
    records = scheduler.Records(hmmlib.Sequences(words), "ACGT")
    for length in 3, 40, 3:
        profile = family(0, length)
        logs, counts = records.expected_counts(profile.arrays, weights=[2, 1, 3, 0])
        np.testing.assert_allclose(logs, profile.log_probability(words))
        repeated = profile.expected_counts(np.repeat(words, [2, 1, 3, 0]))
        for found, expected in zip(counts, repeated, strict=True):
            np.testing.assert_allclose(found, expected, atol=1e-11)


@given(st.integers(0, 99), st.integers(1, 150), st.integers(0, 700), st.floats(0, 1), st.floats(1, 40))
def test_extreme_profiles_agree_with_log_space(seed, length, letters, mutated, sharpness):
    rng = np.random.default_rng(seed)
    tables = [
        table * rng.random(table.shape) ** sharpness * (rng.random(table.shape) < 0.95 if emits else 1)
        + 1e-200 * (table == table.max(-1, keepdims=True)) * table
        for table, emits in zip(family(seed, length, "standard").arrays, [False, True, True], strict=True)
    ]
    arrays = hmmlib.Arrays(*(table / np.maximum(table.sum(-1, keepdims=True), 1e-300) for table in tables))
    consensus = np.resize(arrays.match.argmax(1), letters)
    codes = np.where(rng.random(letters) < mutated, rng.integers(4, size=letters), consensus)
    records = scheduler.Records(hmmlib.Sequences("".join("ACGT"[code] for code in codes)), "ACGT")
    expected = log_space.log_probability(logarithms(tabulate(arrays, records.members)), records.record(0))
    logs, counts = records.expected_counts(arrays)
    assert records.log_probability(arrays)[0] == pytest.approx(expected, rel=1e-11)
    assert logs[0] == pytest.approx(expected, rel=1e-11)
    assert counts.match.sum() + counts.insert.sum() == pytest.approx(letters if expected > -np.inf else 0)


def test_an_ambiguous_letter_is_shared_among_its_meanings():
    profile = random_profile(0, 2)
    weights = np.array(
        [float(profile.probability(word) / profile.probability("CR")) for word in ("CA", "CG")]
    )
    either = [profile.expected_counts(word).match for word in ("CA", "CG")]
    np.testing.assert_allclose(profile.expected_counts("CR").match, np.tensordot(weights, either, 1))


def test_fragments_of_a_long_model_need_no_log_space(monkeypatch):
    profile = family(0, 2000, conserved=0.95)
    word = profile.sample(1, seed=0)[0]
    monkeypatch.delattr(log_space, "log_probability")
    assert_logs(profile, ["", word[:20], word[-20:], word[:10] + word[-10:]])
    assert profile.log_probability("")[0] < -1000


@pytest.mark.parametrize("other", [0, 1e-3])
def test_a_path_that_trails_by_thousands_of_nats_can_still_win(other):
    gap = {"MM": 0.5, "MI": 0.5, "IM": 0.1, "II": 0.9}
    inserts = [[0.999 - other, 1e-3, other, 0], [other, 1 - other, 0, 0]]
    profile = ProfileHMM([gap, gap], [[0.25] * 4], inserts)
    words = ["C" * 500 + "A" * 900, "C" * 500 + "AA", "TT"]
    assert_logs(profile, words)
    assert profile.expected_counts(words[0]).insert[0].sum() == pytest.approx(1399, abs=0.1)


def test_tiny_probabilities():
    nodes = [{"MM": 1.0, "MD": 1e-200}, *[{"MM": 1.0, "DM": 1.0, "DD": 1e-200}] * 40, {"MM": 1, "DM": 1}]
    assert_logs(ProfileHMM(nodes, [[1.0, 1e-300, 0, 0]] * 41), ["", "C", "A" * 40, "C" * 41, "A" * 42, "G"])


def test_results_do_not_depend_on_the_threads(monkeypatch):
    monkeypatch.setattr(scheduler, "_CELLS_A_TASK", 10_000)
    profile = family(0, 20)
    words, results = profile.sample(300, seed=0), []
    for count in (1, 3):
        with threads(count):
            results.append([profile.log_probability(words), *profile.expected_counts(words)])
    assert all(map(np.array_equal, *results))


def test_bad_records_are_named():
    with pytest.raises(ValueError, match="record 'seq2' holds 'E'.*proteins need"):
        family(0, 3).log_probability(["ACGT", "MKE"])
    with pytest.raises(ValueError, match="the limit"):
        family(0, 200).log_probability("A" * 6_000_000)
