from fractions import Fraction
from pathlib import Path

import numpy as np
import pyhmmer
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hmmlib
from hmmlib import ProfileHMM, equivalent, identifiability
from hmmlib.tools.hmmer_search.local_profile import LocalProfile
from tests.profiles.examples import family, random_profile
from tests.profiles.pairs import altered, flat, nudged
from tests.tools.hmmer_peer import REAL_MODELS, forward_bits, targets, unfiltered_hits, written


def searched(profile):
    return identifiability(profile, among="search scores")


def our_bits(profile, word, best_path=False):
    codes = np.array([[sorted(profile.alphabet).index(letter) for letter in word]], np.uint8)
    return LocalProfile.of(profile).bits(codes, best_path)[0]


@pytest.mark.parametrize(
    "profile",
    [*map(hmmlib.data.profile, REAL_MODELS), family(0, 12, alphabet="TGCA"), family(0, 9, "no-delete")],
)
def test_our_local_profile_gives_hmmers_forward_scores(profile, tmp_path):
    hmm, words = written(profile, tmp_path), list(targets(profile, 30))
    (stored,) = hmmlib.read_hmmer(tmp_path / "model.hmm")
    found = unfiltered_hits(hmm, words)
    # HMMER reports nothing for a word in which it finds no domain.
    assert all(our_bits(stored, word) < 0 for index, word in enumerate(words) if index not in found)
    assert sum(hit.pre_score != hit.sum_score for hit in found.values()) >= 15
    for index, hit in found.items():
        excess = our_bits(stored, words[index]) - hit.pre_score
        assert (excess if hit.pre_score == hit.sum_score else abs(excess)) < 1e-4
    assert all(our_bits(stored, word, best_path=True) < our_bits(stored, word) for word in words)


def test_the_best_path_of_one_letter():
    profile = family(0, 5)
    local = LocalProfile.of(profile)
    best = (local.entries * local.odds[0]).max() * (3 / 4) ** 2 / 2
    assert our_bits(profile, "A", best_path=True) == pytest.approx(np.log2(best / (1 / 4)))


@pytest.mark.parametrize("name", REAL_MODELS)
def test_hmmer_scores_a_search_twin_like_the_model(name, tmp_path):
    profile = hmmlib.data.profile(name)
    result, words = searched(profile), list(targets(profile, 30))
    (twin,) = result.twins
    assert (result.verdict, result.basis) == ("not identifiable", "Theorem S") and not equivalent(
        profile, twin
    )
    ours = forward_bits(written(profile, tmp_path), words)
    assert forward_bits(written(twin, tmp_path), words) == pytest.approx(ours, abs=1e-4)
    changed = nudged(profile.exact, 0, "MM", "MD", Fraction(1, 2))
    assert forward_bits(written(changed, tmp_path), words) != pytest.approx(ours, abs=1e-3)

    n, ends = profile.length, ("MM", "MI", "IM", "II")
    unread = {f"{key}[{k}]" for key in ends for k in (0, n)}
    unread |= {f"I{k}[{letter}]" for k in range(n + 1) for letter in profile.alphabet}
    assert set(result.ambiguous) == unread
    assert set(result.determined) == set(identifiability(profile).determined) - unread - {f"DM[{n}]"}


@pytest.mark.parametrize(
    "path",
    sorted(Path(pyhmmer.__file__).parent.glob("tests/data/hmms/txt/*.hmm")),
    ids=lambda path: path.stem,
)
def test_the_models_that_come_with_pyhmmer(path, tmp_path):
    for profile in hmmlib.read_hmmer(path):
        result, words = searched(profile), list(targets(profile, 4))
        theirs = forward_bits(written(result.twins[0], tmp_path), words)
        assert result.basis == "Theorem S" and theirs
        assert forward_bits(written(profile, tmp_path), words) == pytest.approx(theirs, abs=1e-4)
        (stored,) = hmmlib.read_hmmer(tmp_path / "model.hmm")
        assert {index: our_bits(stored, words[index]) for index in theirs} == pytest.approx(theirs, abs=1e-4)


@settings(max_examples=60)
@given(st.integers(0, 10**6), st.integers(1, 4), st.sampled_from(["plan7", "no-delete"]), st.booleans())
def test_every_twin_has_the_same_local_profile(seed, length, topology, zeros):
    profile = random_profile(seed, length, topology, shared_insert=False, zeros=zeros)
    try:
        result = searched(profile)
    except ValueError as error:
        assert zeros and "match state that some path visits" in str(error)
        return
    (twin,) = result.twins
    assert twin != profile and not set(result.determined) & set(result.ambiguous)
    assert ("MD[0]" in result.ambiguous) == (length <= 2 and 0 < profile.transitions[0]["MD"] < 1)
    for word in ("A", "TG", "ACCGT", "GATTACA"):
        assert our_bits(twin, word) == pytest.approx(our_bits(profile, word), abs=1e-9)


def repeating(pattern):
    profile = random_profile(3, len(pattern), "plan7")
    return altered(profile, match={k: profile.match[i] for k, i in enumerate(pattern, 1)})


@pytest.mark.parametrize(
    ("profile", "words", "emissions"),
    [
        (flat(random_profile(3, 3, "plan7")), "same odds", False),
        (altered(random_profile(3, 3, "plan7"), match={2: ["1/4"] * 4}), "HMMER's background", False),
        (random_profile(3, 2, "plan7"), "fewer than three", True),
        (random_profile(3, 3, "no-delete"), "MD of node 0 is zero", True),
        (repeating([0, 1, 0, 1]), "repeat every two", True),
    ],
)
def test_each_failed_hypothesis_is_named(profile, words, emissions):
    result = searched(profile)
    assert words in result.reason and "MM[1]" not in result.determined
    assert ("M1[A]" in result.determined) == emissions


def test_a_last_row_may_repeat_an_earlier_one():
    assert searched(repeating([0, 1, 2, 0])).basis == "Theorem S"


@pytest.mark.parametrize(
    ("profile", "words"),
    [
        (random_profile(0, 3), "no transition ID"),
        (random_profile(0, 3, "plan7", "AT"), "letters AT"),
        (ProfileHMM([{"MD": 1}, {"DM": 1}], [[1, 0, 0, 0]]), "has none"),
    ],
)
def test_what_hmmer_cannot_hold_has_no_scores(profile, words):
    with pytest.raises(ValueError, match=words):
        searched(profile)
