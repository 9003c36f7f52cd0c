from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

import hmmlib
from hmmlib import ProfileHMM, identifiability
from hmmlib.profiles.parameters import TOPOLOGIES, node_keys
from hmmlib.reference import profiles as reference
from tests.profiles.examples import plain, random_profile
from tests.profiles.pairs import altered, flat, tied_pair, with_background
from tests.studies import longer_rivals


def any_length(profile):
    return identifiability(profile, among="any length")


def transitions(result):
    return {name for name in result.determined if not name[1].isdigit()}


def match_rows(result):
    return {int(name[1:-3]) for name in result.determined if name[0] == "M" and name[1].isdigit()}


@given(
    st.integers(0, 10**6),
    st.integers(0, 4),
    st.sampled_from(list(TOPOLOGIES)),
    st.booleans(),
    st.sets(st.integers(1, 4), max_size=2),
)
def test_twins_are_positive_rivals_with_the_same_words(seed, length, topology, shared, positions):
    profile = with_background(random_profile(seed, length, topology, shared_insert=shared), positions)
    result = any_length(profile)
    assert (result.verdict == "not identifiable") == bool(result.twins) == bool(result.ambiguous)
    assert not set(result.determined) & set(result.ambiguous)
    assert profile.topology != "standard" or result.twins[0].length == length + 1
    for twin in result.twins:
        assert all(
            set(node) == set(node_keys(topology, k, twin.length)) for k, node in enumerate(twin.transitions)
        )
        assert len(set(twin.insert)) == 1 or not shared
        for word in ("", "A", "TA", "ATTGC"):
            assert reference.probability(word, *plain(twin)) == reference.probability(word, *plain(profile))


def test_what_survives_in_a_standard_profile():
    result = any_length(random_profile(3, 3))
    assert result.verdict == "not identifiable" and "Theorem L4" in result.reason
    assert match_rows(result) == {1, 2, 3} and "I2[A]" in result.determined
    assert transitions(result) == {f"{key}[{k}]" for k in (1, 2) for key in TOPOLOGIES["standard"]}
    assert set(result.ambiguous) == {f"{key}[3]" for key in node_keys("standard", 3, 3)}
    two = any_length(random_profile(3, 2))
    assert (match_rows(two), transitions(two)) == ({1, 2}, {"MM[1]", "II[1]"})


def test_without_distinct_roots_the_end_rows_are_not_claimed():
    tied = any_length(tied_pair(0, 4)[0])
    assert (match_rows(tied), transitions(tied)) == ({2, 3}, {"II[1]", "II[2]", "II[3]"})
    assert match_rows(any_length(flat(random_profile(0, 4)))) == set()


def test_one_match_state_loses_even_its_emissions():
    profile = random_profile(3, 1)
    result = any_length(profile)
    assert "M1[A]" in result.ambiguous and not match_rows(result)
    assert any(twin.length == 2 and profile.match[0] not in twin.match for twin in result.twins)


@pytest.mark.parametrize("length", [2, 3, 7])
def test_plan7_admits_no_padding(length):
    profile = random_profile(3, length, "plan7")
    result = any_length(profile)
    assert (result.verdict, result.basis) == ("identifiable", "Theorem L3")
    assert result.determined == identifiability(profile).determined
    assert "positive Plan7 profiles of any length with one insert row" in repr(result)


def even_deletions(profile):
    node = profile.transitions[1]
    odds = node["MD"] / (node["MD"] + node["MM"])
    return altered(profile, {1: {"DD": odds, "DM": 1 - odds}})


@pytest.mark.parametrize(
    ("profile", "basis", "words"),
    [
        (hmmlib.data.profile("MADE1"), "Theorem L1", "None is shorter or of the same length"),
        (random_profile(3, 1, "plan7"), "Theorem L1", "only one match state"),
        (random_profile(3, 3, "plan7", "AT"), "Theorem L1", "linearly dependent"),
        (even_deletions(random_profile(3, 3, "plan7")), "Theorem L1", "at node 1 a deletion"),
        (flat(random_profile(3, 1, "plan7")), "no theorem", "No twin"),
        (altered(random_profile(3, 3), {1: {"DM": 1, "DI": 0, "DD": 0}}), "zero transition", "DI of node 1"),
    ],
)
def test_each_failed_hypothesis_leaves_it_undecided(profile, basis, words):
    result = any_length(profile)
    assert (result.verdict, result.basis) == ("undecided", basis) and words in result.reason
    assert not transitions(result) and not match_rows(result)


def with_two_insert_rows(alphabet):
    profile = random_profile(3, 4, "plan7", alphabet, shared_insert=False)
    return ProfileHMM(profile.transitions, profile.match, (profile.insert[:2] * 3)[:5], alphabet)


def test_several_insert_rows_confine_a_twin_if_they_leave_three_directions():
    roomy = with_two_insert_rows("ACGTN")
    for profile in (roomy, hmmlib.data.profile("fn3")):
        result = any_length(profile)
        assert (result.verdict, result.basis, result.determined) == ("undecided", "Theorem L5", ())
        assert "no linear combination" in result.reason
    mixed = [(p + other + q) / 3 for p, other, q in zip(*roomy.insert[:2], roomy.match[0], strict=True)]
    for profile in (with_two_insert_rows("ACGT"), altered(roomy, match={3: mixed}), even_deletions(roomy)):
        assert any_length(profile).basis == "Theorem L1"
    assert any_length(altered(roomy, match={4: mixed})).basis == "Theorem L5"


def test_without_deletes_the_length_is_plain():
    profile = random_profile(0, 4, "no-delete")
    assert any_length(profile).verdict == "identifiable"
    assert [twin.length for twin in any_length(with_background(profile, [2])).twins] == [4]


def test_a_padding_past_the_limit_is_not_confirmed(monkeypatch):
    monkeypatch.setattr("hmmlib.tools.identifiability.same_length.MAX_COMPARED_NODES", 3)
    assert any_length(random_profile(3, 3)).basis == "size limit"


def test_no_longer_rival_on_a_grid_contradicts_a_verdict():
    counts = longer_rivals.census("standard", 1, 1, 4, (0,), sample=40)
    assert counts["twins"] > 0 and counts["wrong"] == 0


def test_the_studies_would_notice_a_wrong_verdict():
    profile = random_profile(3, 3)
    result = any_length(profile)
    (twin,) = result.twins
    assert not longer_rivals.contradicted(result, profile, *twin.arrays)
    node = twin.transitions[1]
    moved = altered(twin, {1: {"DM": node["DD"], "DD": node["DM"]}})
    blunt = ProfileHMM(twin.transitions, [[Fraction(1, 4)] * 4, *twin.match[1:]], twin.insert)
    assert all(longer_rivals.contradicted(result, profile, *each.arrays) for each in (moved, blunt))
    assert longer_rivals.contradicted(identifiability(profile), profile, *twin.arrays)
