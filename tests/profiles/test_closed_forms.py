import math
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hmmlib import ProfileHMM, equivalent
from hmmlib.profiles.closed_forms import one_match_twin, sequences_for_length
from tests.profiles.examples import random_profile


def steady(x, length):
    return ProfileHMM([{"MM": x, "MI": 1 - x, "IM": 1}] * (length + 1), [[1, 0, 0, 0]] * length)


@given(st.integers(0, 10**6))
def test_a_twin_is_another_model_with_the_same_words(seed):
    profile = random_profile(seed, 1)
    first, last = profile.transitions
    c = first["MD"] * (1 - first["II"]) + first["MI"] * first["ID"]
    valid = last["DM"] * (1 - first["II"]) < last["IM"] < c / first["MD"]
    twin = one_match_twin(profile)
    assert (twin is not None) == (valid and first["MD"] * last["IM"] != last["DM"] * c)
    if twin:
        assert twin != profile and equivalent(twin, profile).equal and one_match_twin(twin) == profile


@pytest.mark.parametrize("options", [{"length": 2}, {"topology": "plan7"}, {"shared_insert": False}])
def test_the_twin_is_for_one_standard_node(options):
    with pytest.raises(ValueError, match="one match state"):
        one_match_twin(random_profile(0, **{"length": 1} | options))


@given(st.integers(0, 10**6), st.integers(1, 3))
def test_the_sample_size_is_the_least_that_will_do(seed, length):
    profile = random_profile(seed, length, "no-delete")
    miss, count = float(1 - profile.probability("?" * length)), sequences_for_length(profile, 0.03)
    assert miss**count <= 0.03 < miss ** (count - 1)


@pytest.mark.filterwarnings("error")
def test_extreme_sample_sizes():
    assert sequences_for_length(steady(Fraction(1), 5)) == 1
    assert sequences_for_length(steady(0.5, 199)) == pytest.approx(2**200 * math.log(20))
    assert sequences_for_length(steady(0.5, 2000)) == math.inf


def test_the_sample_size_needs_a_probability_and_no_deletes():
    with pytest.raises(ValueError, match="between 0 and 1"):
        sequences_for_length(steady(0.5, 2), 5)
    with pytest.raises(ValueError, match="without delete states"):
        sequences_for_length(random_profile(0, 2))
