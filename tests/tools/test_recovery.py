from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hmmlib import ProfileHMM, data, equivalent, recover_profile
from hmmlib.profiles.closed_forms import one_match_twin
from hmmlib.reference import profiles as reference
from tests.profiles.examples import plain, random_profile

TOPOLOGIES = ["no-delete", "plan7", "standard"]
pytestmark = pytest.mark.filterwarnings("error")


def changed(profile, nodes=None, **parts):
    transitions = [node | (nodes or {}).get(k, {}) for k, node in enumerate(profile.transitions)]
    parts = {"match": profile.match, "insert": profile.insert, "alphabet": profile.alphabet} | parts
    return ProfileHMM(transitions, **parts)


@pytest.mark.parametrize("topology", TOPOLOGIES)
@pytest.mark.parametrize("length", [2, 3, 8])
def test_the_oracle_alone_is_enough(topology, length):
    profile = random_profile(length, length, topology)
    assert recover_profile(profile.probability) == profile


@pytest.mark.parametrize("topology", TOPOLOGIES)
def test_an_independent_oracle_and_every_argument_given(topology):
    profile = random_profile(1, 2, topology, "ACGU")
    for insert in profile.insert, [float(p) for p in profile.insert[0]]:
        found = recover_profile(
            lambda w: reference.probability(w, *plain(profile)), 2, topology, insert, "ACGU"
        )
        assert found == profile


@pytest.mark.parametrize("topology", TOPOLOGIES)
def test_proteins(topology):
    profile = random_profile(0, 3, topology, "ACDEFGHIKLMNPQRSTVWY")
    assert recover_profile(profile.probability, alphabet=profile.alphabet) == profile


@pytest.mark.parametrize("topology", TOPOLOGIES)
def test_repeated_columns_and_letters_that_are_never_emitted(topology):
    a, t = ["1", "0", "0", "0"], ["0.1", "0.1", "0.1", "0.7"]
    profile = changed(random_profile(2, 6, topology), match=[a, a, a, t, a, t])
    assert recover_profile(profile.probability) == profile


@pytest.mark.parametrize("topology", ["no-delete", "plan7"])
def test_two_letters(topology):
    profile = random_profile(3, 4, topology, "01")
    assert recover_profile(profile.probability, alphabet="01") == profile


def test_an_inner_node_whose_insertions_mimic_its_matches():
    row = {"MM": "0.4", "MI": "0.2", "MD": "0.4", "IM": "0.6", "II": "0.3", "ID": "0.1"}  # MM II = MI IM
    profile = changed(random_profile(4, 4), {1: row})
    assert recover_profile(profile.probability) == profile


@pytest.mark.parametrize("topology", TOPOLOGIES)
def test_a_tiny_change_at_a_far_node_is_seen(topology):
    profile, tiny = random_profile(5, 5, topology), Fraction(1, 10**30)
    node = profile.transitions[4]
    profile = changed(profile, {4: {"MM": node["MM"] + tiny, "MI": node["MI"] - tiny}})
    assert recover_profile(profile.probability) == profile


def test_the_start_of_a_real_model():
    real = data.profile("MADE1").exact
    profile = ProfileHMM([*real.transitions[:8], real.transitions[-1]], real.match[:8], real.insert[0])
    assert recover_profile(profile.probability) == profile


def test_a_twin_is_announced():
    models = (random_profile(seed, 1) for seed in range(20))
    profile = next(model for model in models if one_match_twin(model))
    with pytest.warns(UserWarning, match="2 different profiles"):
        assert recover_profile(profile.probability) in (profile, one_match_twin(profile))
    alone = next(model for model in models if not one_match_twin(model))
    assert recover_profile(alone.probability) == alone


@pytest.mark.filterwarnings("ignore:.*different profiles")
@settings(max_examples=60)
@given(st.integers(0, 10**6), st.integers(1, 3), st.sampled_from(TOPOLOGIES), st.booleans(), st.booleans())
def test_outside_the_hypotheses_there_is_an_error_or_an_equal_model(seed, length, topology, shared, zeros):
    profile = random_profile(seed, length, topology, shared_insert=shared, zeros=zeros)
    try:
        found = recover_profile(profile.probability)
    except ValueError as error:
        assert str(error).startswith("no profile was recovered")
    else:
        assert equivalent(found, profile).equal


def test_a_last_node_whose_two_rows_are_equal():
    profile = changed(random_profile(4, 4), {4: dict.fromkeys(["MM", "MI", "IM", "II"], "1/2")})
    assert recover_profile(profile.probability) == profile


def test_a_hidden_insert_row_is_asked_for():
    flat = dict.fromkeys(["MM", "MI", "IM", "II"], "1/2")
    profile = changed(random_profile(6, 2, "no-delete"), {0: flat})
    assert recover_profile(profile.probability) == profile
    profile = changed(profile, {2: flat})
    with pytest.raises(ValueError, match="`insert` row must be given"):
        recover_profile(profile.probability)
    assert recover_profile(profile.probability, insert=profile.insert) == profile
    uniform = changed(profile, insert=None)
    assert recover_profile(uniform.probability) == uniform


@pytest.mark.parametrize("topology", TOPOLOGIES)
def test_a_background_state_is_refused(topology):
    profile = random_profile(7, 3, topology)
    profile = changed(profile, match=[profile.match[0], profile.insert[0], profile.match[2]])
    with pytest.raises(ValueError, match="match rows that differ"):
        recover_profile(profile.probability)


@pytest.mark.parametrize("topology", TOPOLOGIES)
def test_an_oracle_that_is_wrong_only_on_long_words_is_caught(topology):
    profile = random_profile(8, 2, topology)
    with pytest.raises(ValueError, match="another probability"):
        recover_profile(lambda word: profile.probability(word) / (2 if len(word) > 12 else 1))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"length": 2}, "more than 2 match states"),
        ({"length": 4}, "3 match states, not 4"),
        ({"length": 10**6}, "from 1 to 500"),
        ({"length": 2.5}, "whole number"),
        ({"topology": "plan7"}, "node 3"),
        ({"topology": "no-delete"}, "rules out"),
        ({"topology": "Plan9"}, "must be one of"),
        ({"insert": ["1/4"] * 4}, "show the insert row"),
        ({"insert": ["1/2"] * 2}, "2 entries"),
        ({"alphabet": "ACG"}, "do not sum to 1"),
        ({"alphabet": "XYZ"}, "not in the alphabet"),
    ],
)
def test_wrong_arguments_are_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        recover_profile(random_profile(9, 3).probability, **arguments)


def test_rounded_probabilities_are_refused():
    with pytest.raises(TypeError, match="profile.exact.probability"):
        recover_profile(data.profile("MADE1").probability)
    with pytest.raises(TypeError, match="such as profile.probability"):
        recover_profile(random_profile(0, 2))


def test_a_name_is_no_part_of_what_is_recovered():
    named = ProfileHMM(*plain(random_profile(0, 2)), name="family")
    assert recover_profile(named.probability) == named
