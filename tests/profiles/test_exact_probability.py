import copy
import math
import pickle
import sys
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st
from IPython.lib.pretty import pretty

import hmmlib
from hmmlib.profiles.inference import exact_cost, pattern_forward
from tests.profiles.examples import family, profiles, random_profile


@pytest.fixture(scope="module")
def made1():
    return hmmlib.data.profile("MADE1").exact


def by_both_routes(profile, word):
    for by_residues in True, False:
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(pattern_forward, "residues_pay", lambda *_, choice=by_residues: choice)
            yield profile.probability(word)


@given(profiles(longest=30), st.text("ACGTN?R", max_size=70))
def test_residues_agree_with_big_integers(profile, word):
    assert len(set(by_both_routes(profile, word))) == 1


def test_residues_reach_a_probability_of_one():
    certain = hmmlib.ProfileHMM([{"MM": 1}] * 41, [["1/3", "2/3", 0, 0]] * 40)
    assert list(by_both_routes(certain, "?" * 40)) == [1, 1]


def test_a_long_word_of_a_real_profile(made1):
    word = made1.sample(1, seed=0)[0] * 30
    chance = made1.probability(word)
    assert math.log(chance.numerator) - math.log(chance.denominator) == pytest.approx(
        made1.log_probability(word)[0], rel=1e-12
    )


def test_a_long_fraction_can_be_printed(made1):
    limit, chance = sys.get_int_max_str_digits(), made1.probability("ACGT" * 150)
    shown = [str(chance), f"{chance}", repr(chance), pretty(chance), repr([chance])]
    assert sys.get_int_max_str_digits() == limit < len(shown[0])
    sys.set_int_max_str_digits(0)
    try:
        plain = Fraction(chance.numerator, chance.denominator)
        assert shown == [str(plain), f"{plain}", repr(plain), repr(plain), repr([plain])]
    finally:
        sys.set_int_max_str_digits(limit)
    assert isinstance(chance, Fraction)
    assert {chance, plain, copy.deepcopy(chance), pickle.loads(pickle.dumps(chance)), chance * 2 / 2} == {
        plain
    }
    assert type(random_profile(0, 2).probability("A")) is Fraction


def test_too_many_digits_are_refused_before_the_work(made1):
    for pattern in "ACGT" * 4999 + "*", "*" + "ACGT" * 64 + "*":
        with pytest.raises(ValueError, match="too many digits"):
            made1.probability(pattern)
    with pytest.raises(ValueError, match="too many digits"):
        family(0, 80).exact.probability("ACGT" * 5000)


def test_the_memory_of_exact_numbers_is_bounded(monkeypatch):
    monkeypatch.setattr(exact_cost, "MAX_HELD_BITS", 10_000)
    with pytest.raises(ValueError, match="too many digits"):
        random_profile(0, 100).probability("A")
