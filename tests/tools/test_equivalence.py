import pickle
from dataclasses import replace
from fractions import Fraction
from itertools import islice
from math import prod

import pytest
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st

import hmmlib
from hmmlib import ProfileHMM, equivalent
from hmmlib.profiles.alphabets import PROTEIN
from hmmlib.profiles.fields import small_fraction
from hmmlib.reference import profiles as reference
from hmmlib.tools.equivalence.modular import primes
from tests.profiles.examples import plain, random_profile
from tests.profiles.pairs import (
    altered,
    behind_deletes,
    by_inserts_alone,
    nudged,
    padded,
    reordered,
    tied_pair,
    with_background,
)

TINY = Fraction(1, 10**30)


def first_difference(a, b):
    """By brute force. Automata that agree on words shorter than their joint size agree on all."""
    sides = [reference.transfer_matrices(*plain(profile)) for profile in (a, b)]
    level = {"": [start for start, _, _ in sides]}
    for _ in range(2 * (a.length + b.length) + 4):
        for word, (left, right) in level.items():
            if left @ sides[0][2] != right @ sides[1][2]:
                return word
        level = {
            word + letter: [
                vector @ step[letter] for vector, (_, step, _) in zip(vectors, sides, strict=True)
            ]
            for word, vectors in level.items()
            for letter in a.alphabet
        }
    return None


@st.composite
def coarse_profiles(draw):
    """So few values that many pairs are equal by accident."""
    half, n = Fraction(1, 2), draw(st.integers(0, 1))
    emissions = st.sampled_from([(half, half), (half, half), (half, half), (1, 0)])
    nodes = []
    for k in range(n + 1):
        nodes.append({})
        for x in "MID"[: 2 + (k > 0)]:
            targets = "MID"[: 2 + (k < n)]
            for y in (
                draw(st.sampled_from(targets)),
                draw(st.sampled_from(targets.replace("I", "") if x == "I" else targets)),
            ):
                nodes[k][x + y] = nodes[k].get(x + y, 0) + half
    return ProfileHMM(nodes, [draw(emissions) for _ in range(n)], [draw(emissions) for _ in nodes], "AT")


@given(st.lists(coarse_profiles(), min_size=3, max_size=3))
def test_agrees_with_brute_force(profiles):
    a = profiles[0]
    for b in profiles[1:]:
        answer = equivalent(a, b)
        assert answer.witness == first_difference(a, b)
        assert answer.equal == (answer.witness is None)
        assert answer.check(a, b)


@given(st.integers(0, 10**6), st.integers(1, 6), st.sampled_from(["tied", "padded"]), st.data())
def test_equal_pairs_are_equal_until_nudged(seed, length, kind, data):
    a = random_profile(seed, length)
    a, b = tied_pair(seed, length) if kind == "tied" else (a, padded(a))
    assert equivalent(a, b).check(a, b) and equivalent(b, a).equal
    moved = nudged(a, data.draw(st.integers(0, length)), "II", "IM", TINY)
    word = equivalent(moved, b).witness
    assert reference.probability(word, *plain(moved)) != reference.probability(word, *plain(b))


@pytest.mark.parametrize("length", [1, 12])
def test_compositions_of_equalities(length):
    tied, swapped = tied_pair(2, length, PROTEIN, denominator=10**6)
    gapless = with_background(random_profile(0, length, "no-delete"), [1])
    exchanged = reordered(gapless, [1, 0, *range(2, length + 1)])
    for a, b in [
        (padded(tied), padded(padded(swapped))),
        (tied, behind_deletes(swapped, 7)),
        (gapless, padded(exchanged)),
        (gapless, by_inserts_alone(exchanged)),
    ]:
        answer = equivalent(a, b)
        assert answer.equal and answer.check(a, b)
        moved = nudged(a, length - 1, "II", "IM", TINY)
        answer = equivalent(moved, b)
        assert not answer.equal and answer.check(moved, b)


def test_a_tiny_change_at_a_far_node_needs_a_long_witness():
    a = random_profile(0, 200, "no-delete")
    b = nudged(a, 190, "II", "IM", TINY)
    answer = equivalent(a, b)
    assert len(answer.witness) == 201 and answer.certificate is None and answer.check(a, b)


def test_a_difference_that_the_first_primes_cannot_see():
    a = random_profile(1, 4)
    hidden = Fraction(prod(islice(primes(), 12)), 10**120)
    for b in (nudged(a, 3, "MM", "MD", hidden), nudged(a, 3, "MM", "MD", 1 / Fraction(next(primes())))):
        answer = equivalent(a, b)
        assert not answer and answer.check(a, b)


def test_certificates_with_large_numbers():
    a, b = tied_pair(0, 30, denominator=10**6)
    answer = equivalent(a, b)
    assert max(value.denominator for each in answer.certificate for value in each.values()) > 2**40
    words = list(reference.words(1))
    assert [a.probability(word) for word in words] == [b.probability(word) for word in words]


def test_a_certificate_proves_nothing_else():
    a, b = tied_pair(3, 4)
    answer = equivalent(a, b)
    assert not answer.check(a, nudged(b, 2, "DM", "DD", TINY))
    assert not answer.check(a, random_profile(0, 2))
    assert not replace(answer, certificate=({"a.M0": 1, "b.M0": -1},)).check(a, random_profile(0, 4))
    for i in range(len(answer.certificate)):
        assert not replace(answer, certificate=answer.certificate[:i] + answer.certificate[i + 1 :]).check(
            a, b
        )


def test_a_long_background_stretch_reversed():
    a = with_background(random_profile(2, 60, "no-delete"), range(2, 61))
    b = reordered(a, [0, *range(60, 0, -1)])
    answer = equivalent(a, b)
    assert answer.equal and answer.rewritten and answer.check(a, b)
    for other in (nudged(b, 30, "II", "IM", TINY), reordered(a, range(60, -1, -1))):
        assert not answer.check(a, other)
        assert not equivalent(a, other).equal


def test_real_models():
    a = hmmlib.data.profile("MADE1")
    assert equivalent(a, hmmlib.data.profile("MADE1")).equal
    row = a.exact.match[70]
    b = altered(a.exact, match={71: [row[0] + TINY, row[1] - TINY, *row[2:]]})
    assert not equivalent(a, b).equal


def test_floats_mean_simple_fractions():
    floats = ProfileHMM([{"MM": 0.1, "MI": 0.9, "IM": 1 / 3, "II": 2 / 3}], [])
    assert equivalent(floats, ProfileHMM([{"MM": "1/10", "MI": "9/10", "IM": "1/3", "II": "2/3"}], []))


def test_the_empty_word_can_be_the_witness():
    answer = equivalent(random_profile(0, 0), random_profile(1, 0))
    assert answer.witness == "" and not answer and "empty word" in answer._repr_html_()


def test_alphabets_are_matched_by_letter():
    a = random_profile(4, 3)
    backwards = [[row[::-1] for row in rows] for rows in (a.match, a.insert)]
    assert equivalent(a, ProfileHMM(a.transitions, *backwards, "UGCA"))
    assert not equivalent(a, ProfileHMM(a.transitions, a.match, a.insert, "TGCA"))
    with pytest.raises(ValueError, match="different alphabets"):
        equivalent(a, random_profile(0, 3, alphabet="AC"))


def test_bad_input_is_named(monkeypatch):
    a, x = random_profile(0, 3), sp.Symbol("x")
    with pytest.raises(TypeError, match="not a list"):
        equivalent(a, [a])
    with pytest.raises(ValueError, match="rational numbers"):
        equivalent(a, ProfileHMM([{"MM": x, "MI": 1 - x, "IM": 1}], []))
    monkeypatch.setattr("hmmlib.tools.equivalence.decision.MAX_COMPARED_NODES", 2)
    with pytest.raises(ValueError, match="limit of 2"):
        equivalent(a, a)


def test_results_pickle():
    answer = equivalent(*tied_pair(0, 2))
    assert pickle.loads(pickle.dumps(answer)) == answer


@given(st.integers(-(10**9), 10**9), st.integers(1, 10**9))
def test_fractions_come_back_from_their_residues(numerator, denominator):
    modulus = 2**89 - 1
    assert small_fraction(numerator * pow(denominator, -1, modulus) % modulus, modulus) == Fraction(
        numerator, denominator
    )
