import math
from itertools import pairwise

import pytest
import sympy as sp
from Bio.Seq import Seq
from hypothesis import given
from hypothesis import strategies as st

from hmmlib import ProfileHMM
from hmmlib.reference import profiles as reference
from tests.profiles.examples import family, plain, profiles, random_profile


def log_weight(profile, word, states):
    """Of one path, step by step."""
    path = [("M", 0), *((state[0], int(state[1:])) for state in states), ("M", profile.length + 1)]
    assert all(j == k + (kind != "I") for (_, k), (kind, j) in pairwise(path))
    chances = [profile.transitions[k][kind + following] for (kind, k), (following, _) in pairwise(path)]
    rows = [
        profile.match[k - 1] if kind == "M" else profile.insert[k] for kind, k in path[1:-1] if kind != "D"
    ]
    chances += [row[profile.alphabet.index(letter)] for row, letter in zip(rows, word, strict=True)]
    return math.fsum(map(math.log, chances))


@given(profiles(), st.text("ACGTN", max_size=4))
def test_the_best_path_is_the_best_of_all_paths(profile, word):
    weights = {
        tuple(f"{kind}{k}" for kind, k in states[1:-1]): weight
        for states, weight in reference.paths(word.replace("N", "?"), *plain(profile))
        if weight
    }
    path = profile.best_path(word)
    if weights:
        assert float(weights[tuple(path.states)] / max(weights.values())) == pytest.approx(1, rel=1e-12)
        assert path.log_probability == pytest.approx(math.log(max(weights.values())))
    else:
        assert (path.states, path.log_probability) == ([], -math.inf)


@pytest.mark.parametrize(("length", "letters"), [(1500, 1500), (3, 100_000), (20_000, 30), (255, 255)])
def test_the_walk_back_crosses_checkpoints(length, letters):
    profile = family(0, length, "standard")
    word = (profile.sample(1, seed=0)[0] * letters)[:letters]
    path = profile.best_path(word)
    assert path.log_probability == pytest.approx(log_weight(profile, word, path.states), rel=1e-10)
    assert path.log_probability <= profile.log_probability(word)[0]


def test_planted_gaps_are_found():
    profile = family(0, 600, conserved=0.99)
    consensus = "".join("ACGT"[letter] for letter in profile.arrays.match.argmax(1))
    states = profile.best_path(consensus[:100] + consensus[105:500] + "N" * 7 + consensus[500:]).states
    assert [sum(state[0] == kind for state in states) for kind in "MID"] == [595, 7, 5]


def test_it_takes_one_word_of_a_profile_of_numbers():
    profile = random_profile(0, 2)
    assert profile.best_path(Seq("acu")) == profile.best_path(["ACT"]) == profile.best_path("ACT")
    with pytest.raises(ValueError, match="one word, not 2"):
        profile.best_path(["A", "C"])
    with pytest.raises(ValueError, match="not a letter"):
        profile.best_path("A*")
    with pytest.raises(ValueError, match="needs numbers"):
        ProfileHMM([{"MM": 1}] * 2, [sp.symbols("a c g t")]).best_path("A")


def test_it_shows_itself_briefly():
    assert "cannot emit" in repr(ProfileHMM([{"MM": 1}] * 2, [[1, 0, 0, 0]]).best_path("C"))
    assert len(family(0, 3).best_path("A" * 10_000)._repr_html_()) < 1000
