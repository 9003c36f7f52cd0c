import pickle
from fractions import Fraction

import numpy as np
import pytest
import sympy as sp
from flint import nmod_mat
from hypothesis import given, settings
from hypothesis import strategies as st

import hmmlib
from hmmlib import ProfileHMM, equivalent, identifiability
from hmmlib.profiles.alphabets import PROTEIN
from hmmlib.profiles.parameters import TOPOLOGIES, reachable_states
from hmmlib.reference import profiles as reference
from hmmlib.tools.equivalence.modular import primes
from hmmlib.tools.equivalence.reachable import Reachable
from hmmlib.tools.identifiability import jacobian
from hmmlib.tools.identifiability.rank import PRIME_BITS, rank_modulo
from tests.profiles.examples import plain, random_profile
from tests.profiles.pairs import altered, flat, padded, tied_pair, with_background
from tests.studies.identifiability import audit


def missing_rank(profile):
    return jacobian.missing_rank(Reachable(profile))


def assert_true_twins(profile, result):
    assert (result.verdict == "not identifiable") == bool(result.twins) == bool(result.ambiguous)
    assert len({profile.exact, *result.twins}) == 1 + len(result.twins)
    assert not set(result.determined) & set(result.ambiguous)
    for twin in result.twins:
        assert set(twin.insert) == set(profile.insert)
        assert set(TOPOLOGIES[twin.topology]) <= set(TOPOLOGIES[profile.topology])
        visited = (reachable_states(each.transitions) for each in (twin, profile))
        assert all(set(new) <= set(old) for new, old in zip(*visited, strict=True))
        for word in ("", "A", "TA", "ATT"):
            assert reference.probability(word, *plain(twin)) == reference.probability(word, *plain(profile))


@pytest.mark.parametrize("topology", TOPOLOGIES)
@pytest.mark.parametrize("shared", [True, False])
@pytest.mark.parametrize("alphabet", ["AT", "ACGT", PROTEIN])
def test_generic_profiles_are_identifiable(topology, shared, alphabet):
    profile = random_profile(2, 4, topology, alphabet, shared)
    result = identifiability(profile)
    assert (result.verdict, result.twins) == ("identifiable", ())
    assert len(result.determined) == sum(map(len, profile.transitions)) + 9 * len(alphabet)
    assert missing_rank(profile) == 0


@given(st.integers(0, 10**6))
def test_one_match_state_has_a_twin_exactly_when_it_is_valid(seed):
    profile = random_profile(seed, 1)
    first, last = profile.transitions
    skip = first["MI"] * first["ID"] + (1 - first["II"]) * first["MD"]
    valid = last["DM"] * (1 - first["II"]) <= last["IM"] and first["MD"] * last["IM"] <= skip
    result = identifiability(profile)
    assert_true_twins(profile, result)
    if all(node["MM"] * node["II"] != node["MI"] * node["IM"] for node in (first, last)):
        assert bool(result.twins) == (valid and first["MD"] * last["IM"] != last["DM"] * skip)


@given(
    st.integers(0, 10**6),
    st.integers(0, 4),
    st.sampled_from(list(TOPOLOGIES)),
    st.booleans(),
    st.sets(st.integers(1, 4)),
)
def test_twins_are_true_with_zeros_and_background_states(seed, length, topology, zeros, positions):
    profile = with_background(random_profile(seed, length, topology, zeros=zeros), positions)
    assert_true_twins(profile, identifiability(profile))


def test_a_twin_may_use_a_transition_that_is_zero():
    profile = altered(
        random_profile(0, 1),
        {
            0: {"MM": "1/10", "MI": "3/5", "MD": "3/10", "IM": "3/10", "II": "3/10", "ID": "2/5"},
            1: {"IM": "9/10", "II": "1/10", "DM": 1, "DI": 0},
        },
    )
    result = identifiability(profile)
    assert_true_twins(profile, result)
    assert result.twins[0].transitions[1]["DI"] > 0 and "DI[1]" in result.ambiguous


def test_a_model_without_its_end_inserts_says_so():
    profile = random_profile(0, 4, "plan7")
    nodes = [{"MM": "9/10", "MD": "1/10"}, *profile.transitions[1:-1], {"MM": 1, "DM": 1}]
    result = identifiability(ProfileHMM(nodes, profile.match, profile.insert))
    assert result.verdict == "identifiable" and "never visits" in result.rivals
    assert "never visits" not in identifiability(profile).rivals
    assert "I1[A]" in result.determined and "I0[A]" not in result.determined


def test_no_claim_is_made_where_a_missing_insert_allows_a_swap():
    last = {"MI": 1, "IM": "3/4", "II": "1/4"}
    match = random_profile(0, 1).match
    profile = ProfileHMM([{"MM": "1/4", "MD": "3/4"}, {**last, "DI": 1}], match)
    other = ProfileHMM([{"MM": "1/4", "MI": "3/4", "ID": 1}, {**last, "DM": "3/4", "DI": "1/4"}], match)
    assert equivalent(profile, other)
    result = identifiability(profile)
    assert result.verdict != "identifiable" and not result.determined


def test_tied_transitions():
    profile, twin = tied_pair(0, 6)
    result = identifiability(profile)
    assert result.twins == (twin,) and "exactly 2" in result.reason
    assert {"M3[A]", "MM[3]", "II[3]", "DD[3]"} <= set(result.determined)
    assert "MD[3]" in result.ambiguous


def test_one_different_insert_row_blocks_the_tied_swap():
    profile = tied_pair(0, 6)[0]
    inserts = [*profile.insert[:-1], [Fraction(1, 4)] * 4]
    assert identifiability(ProfileHMM(profile.transitions, profile.match, inserts)).verdict == "identifiable"


@pytest.mark.parametrize(
    "profile",
    [
        flat(random_profile(0, 1)),
        flat(random_profile(0, 5)),
        flat(random_profile(0, 3, shared_insert=False)),
        padded(random_profile(0, 3)),
        with_background(random_profile(0, 4), [1]),
        with_background(random_profile(0, 4), [4]),
        with_background(random_profile(0, 4, "no-delete"), [2]),
        with_background(random_profile(0, 3, "plan7"), range(1, 4)),
    ],
)
def test_exceptions_get_twins(profile):
    result = identifiability(profile)
    assert result.verdict == "not identifiable"
    assert_true_twins(profile, result)
    assert all(equivalent(profile, twin) for twin in result.twins)


def test_two_nodes_can_trade_places_with_their_insert_rows():
    nodes = [{"MM": 1 - r, "MI": r, "IM": 1 - r, "II": r} for r in (Fraction(1, 2), Fraction(1, 4))]
    inserts = [["2/3", "1/3"], ["1/2", "1/2"]]
    profile = ProfileHMM(nodes, [["5/6", "1/6"]], inserts, "AT")
    result = identifiability(profile)
    assert result.twins == (ProfileHMM(nodes[::-1], profile.match, inserts[::-1], "AT"),)
    assert "I0[A]" in result.ambiguous and result.determined == ("M1[A]", "M1[T]")
    assert_true_twins(profile, result)
    assert not identifiability(altered(profile, match={1: ["4/5", "1/5"]})).twins


@pytest.mark.parametrize("topology", TOPOLOGIES)
@pytest.mark.parametrize("inserts", [[0, 0], [0, 1]])
def test_the_rank_is_that_of_the_word_probabilities(topology, inserts):
    """With a background state and flat transitions, so that there is a drop to get right."""
    rows = [[Fraction(1, 3), Fraction(2, 3)], [Fraction(1, 4), Fraction(3, 4)]]
    nodes = flat(random_profile(0, 1, topology)).transitions
    moving, point = [dict(node) for node in nodes], {}
    for k, node in enumerate(nodes):
        for key in (key for key in node if key[1] != "M"):
            point[change := sp.Symbol(f"{key}{k}")] = 0
            moving[k] |= {key: node[key] + change, key[0] + "M": moving[k][key[0] + "M"] - change}
    q, *p = sp.symbols("q p0 p1")
    point |= {q: rows[0][0], **{p[i]: rows[i][0] for i in inserts}}
    emissions = [[q, 1 - q]], [[p[i], 1 - p[i]] for i in inserts]
    words = ["", "A", "T", "AA", "AT", "TA", "AAA", "AAT", "ATA", "TAA", "TTT", "AAAA", "ATAT", "AAAAA"]
    chances = sp.Matrix([reference.probability_by_paths(word, moving, *emissions, "AT") for word in words])
    rank = chances.jacobian(list(point)).xreplace(point).to_DM().rank()
    assert missing_rank(ProfileHMM(nodes, rows[:1], [rows[i] for i in inserts], "AT")) == len(point) - rank


@given(st.integers(0, 10**6), st.integers(0, 250), st.integers(0, 250), st.integers(0, 250))
@settings(max_examples=15)
def test_the_rank_is_flints(seed, rows, inner, columns):
    rng, prime = np.random.default_rng(seed), next(primes(PRIME_BITS))
    left, right = (rng.integers(prime, size=shape) for shape in ((rows, inner), (inner, columns)))
    matrix = left * rng.integers(2, size=(rows, 1)) @ (right * rng.integers(2, size=columns)) % prime
    assert rank_modulo(matrix, prime) == nmod_mat(rows, columns, matrix.ravel().tolist(), prime).rank()


def test_a_long_background_profile_has_its_mirror_image():
    profile = with_background(random_profile(0, 150, "plan7"), range(1, 151))
    (twin,) = identifiability(profile).twins
    assert [node["II"] for node in twin.transitions] == [node["II"] for node in profile.transitions[::-1]]
    assert twin.probability("GATC") == profile.probability("GATC")


def test_flat_transitions_lose_emissions_but_not_loops():
    result = identifiability(flat(random_profile(0, 3)))
    assert "M1[A]" in result.ambiguous and "II[2]" in result.determined


@pytest.mark.parametrize(
    ("profile", "basis"),
    [
        (flat(random_profile(0, 4, "plan7")), "Theorem B"),
        (flat(with_background(random_profile(0, 3, "no-delete"), [1, 2])), "Theorem 2.1, corrected"),
        (ProfileHMM([{"MM": 1}] * 3, [[1, 0, 0, 0]] * 2), "Theorem 2.1, corrected"),
        (
            altered(
                random_profile(0, 3, "plan7", shared_insert=False), match={1: [1, 0, 0, 0], 2: [1, 0, 0, 0]}
            ),
            "Theorem C",
        ),
        (altered(random_profile(0, 3, "plan7"), {1: {"IM": 1, "II": 0}}), "Theorem C"),
        (hmmlib.data.profile("MADE1"), "Theorem C"),
    ],
)
def test_each_theorem_is_used(profile, basis):
    result = identifiability(profile)
    assert (result.verdict, result.basis) == ("identifiable", basis)


def test_a_state_that_no_path_visits():
    profile = altered(random_profile(0, 2, "no-delete"), {1: {"DM": "1/2", "DI": "1/2"}})
    result = identifiability(profile)
    assert result.ambiguous == ("DM[1]", "DI[1]") and "visits D1" in result.reason
    assert "MM[1]" in result.determined
    certain = altered(profile, {1: {"DM": 1, "DI": 0}, 2: {"DM": "1/2", "DI": "1/2"}})
    assert "DM[1]" in identifiability(certain).ambiguous


def test_the_rank_decides_only_locally():
    result = identifiability(with_background(random_profile(0, 5, alphabet=PROTEIN), [3]))
    assert result.verdict == "locally identifiable" and "position 3" in result.reason


def test_a_rank_drop_alone_proves_nothing():
    tied = with_background(tied_pair(0, 5)[0], [3])
    profile = altered(tied, {5: {"DM": "1/2", "DI": "1/2"}})
    result = identifiability(profile)
    assert missing_rank(profile) > 0
    assert (result.verdict, result.basis, result.twins) == ("undecided", "rank drop", ())


@pytest.mark.parametrize("n", [1, 2, 5])
def test_known_rank_drops(n):
    assert missing_rank(flat(random_profile(0, n))) == 2 * n
    drops = [
        missing_rank(with_background(random_profile(1, n, each), range(1, n + 1))) for each in TOPOLOGIES
    ]
    assert drops == [0, n - 1, 3 * n - 1]


def test_past_the_limits_it_says_what_can_be_decided(monkeypatch):
    monkeypatch.setattr("hmmlib.tools.identifiability.same_length.MAX_DIRECTIONS", 10)
    monkeypatch.setattr("hmmlib.tools.identifiability.same_length.MAX_COMPARED_NODES", 3)
    assert identifiability(random_profile(2, 4)).verdict == "identifiable"
    for profile in (with_background(random_profile(0, 5), [3]), tied_pair(0, 4)[0]):
        result = identifiability(profile)
        assert (result.verdict, result.basis) == ("undecided", "size limit")


@pytest.mark.parametrize(
    "grid", [("standard", 1, 4, (2,)), ("plan7", 1, 4, (2, 1)), ("no-delete", 2, 3, (1, 2), (1, 2))]
)
def test_no_verdict_is_contradicted_by_a_census(grid):
    counts = audit(*grid, sample=240)
    assert counts["wrong"] == 0 and counts["identifiable"] > 0 and counts["not identifiable"] > 0


def test_results_pickle_and_display():
    result = identifiability(tied_pair(0, 2)[0])
    assert pickle.loads(pickle.dumps(result)) == result
    for shown in (repr(result), result._repr_html_()):
        assert "not identifiable among standard profiles of the same length with one insert row" in shown
    with pytest.raises(ValueError, match="'any length'"):
        identifiability(random_profile(0, 2), among="any")
    with pytest.raises(TypeError, match="not a list"):
        identifiability([])
