import copy
import pickle
import re
from collections import Counter
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import sympy as sp
from Bio.Seq import Seq
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare

from hmmlib import ProfileHMM
from hmmlib.profiles.parameters import exact_row, simplest_fraction
from hmmlib.reference import profiles as reference
from tests.profiles.examples import plain, profiles, random_profile

COLUMN = [["1/2", "1/4", "1/8", "1/8"]]


def gap(x, y):
    return {"MM": x, "MI": 1 - x, "IM": y, "II": 1 - y}


@given(profiles(), st.text("ACGT?", max_size=4))
def test_words_agree_with_every_path_and_with_matrices(profile, word):
    expected = reference.probability_by_paths(word, *plain(profile))
    assert profile.probability(word) == expected == reference.probability(word, *plain(profile))


@given(profiles(longest=6), st.text("ACGT?", max_size=4), st.text("ACGT?", max_size=4))
def test_one_star_agrees_with_matrices(profile, head, tail):
    expected = reference.probability(f"{head}*{tail}", *plain(profile))
    assert profile.probability(f"{head}*{tail}") == profile.probability(f"{head}**{tail}") == expected
    rounded = ProfileHMM.from_arrays(profile.arrays)
    assert rounded.probability(f"{head}*{tail}") == pytest.approx(float(expected), rel=1e-12)


@given(st.integers(0, 99), st.lists(st.text("AB?", max_size=3), min_size=3, max_size=4).map("*".join))
def test_many_stars_count_each_word_once(seed, pattern):
    # Inserts so short that words of over seven letters hardly matter.
    rare = Fraction(1, 1000)
    nodes = [
        {"MM": "1/2", "MI": "1/4", "MD": "1/4", "IM": 1 - rare, "II": rare},
        gap(Fraction(1, 2), 1 - rare),
    ]
    nodes[1]["DM"] = 1
    profile = ProfileHMM(nodes, random_profile(seed, 1, alphabet="AB").match, ["1/3", "2/3"], "AB")
    chances = {word: profile.probability(word) for word in reference.words(7, "AB")}
    regex = re.compile(pattern.replace("?", ".").replace("*", ".*"))
    listed = sum(chance for word, chance in chances.items() if regex.fullmatch(word))
    assert listed <= profile.probability(pattern) <= listed + 1 - sum(chances.values())
    assert 1 - sum(chances.values()) < 1e-13


@given(profiles(alphabet="AB"))
def test_a_word_holds_ab_unless_its_as_come_last(profile):
    assert profile.probability("*AB*") == profile.probability("*A*B*")
    swapped = ProfileHMM.from_arrays(profile.arrays, "AB")
    assert swapped.probability("*AB*") == pytest.approx(float(profile.probability("*AB*")), rel=1e-12)


@pytest.mark.parametrize("pattern", ["", "AB", "?A", "A*", "*B", "*AA*", "*A*B"])
def test_symbolic_results_specialise_to_exact_ones(pattern):
    x, y, z = sp.symbols("x y z")

    def build(x, y, z):
        return ProfileHMM([gap(x, y), gap(y, x)], [[z, 1 - z]], alphabet="AB")

    point = Fraction(1, 3), Fraction(2, 7), Fraction(4, 5)
    formula = build(x, y, z).probability(pattern)
    assert formula.subs(zip((x, y, z), point, strict=True)) == build(*point).probability(pattern)


def test_unrelated_denominators_are_still_exact():
    profile = ProfileHMM.from_arrays(random_profile(0, 6, shared_insert=False).arrays._replace(
        insert=np.random.default_rng(0).dirichlet([1] * 20, 7), match=np.full((6, 20), 0.05)
    ), "ACDEFGHIKLMNPQRSTVWY").exact  # fmt: skip
    assert profile.probability("AC*D") == reference.probability("AC*D", *plain(profile))


def test_a_long_word_does_not_underflow():
    profile = ProfileHMM([gap(0.5, 0.5)] * 2, [[0.25] * 4])
    assert Fraction(profile.probability("A" * 999)) / profile.exact.probability("A" * 999) == pytest.approx(1)
    assert profile.probability("") == 0


def test_case_uracil_and_ambiguity_codes():
    dna = random_profile(1, 2)
    rna = ProfileHMM(dna.transitions, dna.match, dna.insert, "ACGU")
    assert dna.probability("aUt") == rna.probability("ATu") == dna.probability("ATT")
    assert dna.probability("RN") == dna.probability("A?") + dna.probability("G?")
    with pytest.raises(ValueError, match="'!' is not in the alphabet"):
        dna.probability("A!")


def test_limits_are_refused():
    with pytest.raises(ValueError, match="search states"):
        random_profile(0, 2).probability("*A????????????C*")
    symbolic = ProfileHMM([gap(*sp.symbols(f"x{k} y{k}")) for k in range(13)], COLUMN * 12)
    with pytest.raises(ValueError, match="symbolic probabilities stop"):
        symbolic.probability("A" * 100)
    with pytest.raises(ValueError, match="terms"):
        symbolic.probability("A" * 26)
    with pytest.raises(ValueError, match="letters; the limit"):
        random_profile(0, 2).sample(10**12)
    with pytest.raises(ValueError, match="words; the limit"):
        ProfileHMM([{"MM": 1}] * 2, COLUMN).sample(2 * 10**8)
    with pytest.raises(ValueError, match="a word has about"):
        ProfileHMM([gap(0.5, 1e-9)] * 2, COLUMN).sample(1)


def test_a_formula_too_deep_for_sympy_is_refused():
    nodes = [{"MM": x, "MD": 1 - x, "DM": 1 - x, "DD": x} for x in sp.symbols("x:200")]
    with pytest.raises(ValueError, match="nests over"):
        ProfileHMM([{"MD": 1}, *nodes, {"MM": 1, "DM": 1}], COLUMN * 201).probability("A")


def test_labelled_tables_are_read_by_their_labels():
    profile = ProfileHMM.from_arrays(random_profile(0, 2).arrays)
    match = pd.DataFrame(profile.match, columns=list("ACGT"))[list("TGCA")]
    insert = pd.Series(profile.insert[0], list("ACGT"))[::-1]
    assert ProfileHMM(pd.DataFrame(map(dict, profile.transitions)), match, insert) == profile
    assert ProfileHMM(map(pd.Series, profile.transitions), iter(profile.match), dict(insert)) == profile
    assert profile.probability(Seq("AC*")) == profile.probability("AC*")
    with pytest.raises(TypeError, match="one word or pattern"):
        profile.probability(["A", "C"])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"transitions": [gap(0.5, 0.5), {"MM": 0.99}]}, "model 'm', node 1, transition row M sums to 0.99"),
        ({"transitions": [{"MM": "1/2", "MI": "1/2"}, {"MM": 1}]}, "node 0, transition row I sums to 0"),
        ({"transitions": [gap(0.5, 0), {"MM": 1}]}, "node 0, transition row I never leaves"),
        ({"transitions": [{"MM": 1}, {"MD": 1}]}, "node 1, MD must be 0"),
        ({"transitions": [{"MM": 1, "DM": 1}, {"MM": 1}]}, "no state D0"),
        ({"transitions": [{"mm": 1}, {"MM": 1}]}, "'mm' is not one of"),
        ({"transitions": [{"MM": 1}]}, "need 2 nodes"),
        ({"match": [[0.5, 0.5]]}, "node 1, match row has 2 entries"),
        ({"match": [[0.5, 0.75, -0.25, 0]]}, "-0.25 is not a probability"),
        ({"match": [[np.nan, 0, 0, 1]]}, "nan is not a probability"),
        ({"match": [["x", 0, 0, 1]]}, "'x' is not a number"),
        ({"match": [["1/3", "1/3", "1/3", "1/1000000000"]]}, "node 1, match row sums to"),
        ({"insert": COLUMN * 3}, "one row or 2 rows"),
        ({"alphabet": "AACG"}, "distinct"),
    ],
)
def test_errors_name_the_node_and_row(change, message):
    with pytest.raises(ValueError, match=message):
        ProfileHMM(**{"transitions": [{"MM": 1}] * 2, "match": COLUMN, "name": "m"} | change)


def test_an_unreachable_insert_state_may_loop_for_ever():
    assert ProfileHMM([{"MM": 1, "II": 1}] * 2, COLUMN).probability("*A") == Fraction(1, 2)


@given(st.fractions(0, 1, max_denominator=60_000_000), st.floats(0, 1))
def test_a_float_means_the_simplest_fraction(fraction, number):
    assert simplest_fraction(float(fraction)) == fraction
    simplest = simplest_fraction(number)
    assert float(simplest) == number
    assert simplest.denominator == 1 or float(simplest.limit_denominator(simplest.denominator - 1)) != number


def test_exact_rows_sum_to_one_and_keep_ties():
    assert exact_row([0.7, 1 - 0.7]) == (Fraction(7, 10), Fraction(3, 10))
    assert exact_row([0.333333] * 3 + [0.0]) == (Fraction(1, 3),) * 3 + (0,)
    assert exact_row([1e-30, 1.0])[0] > 0
    single = ProfileHMM([{"MM": 1}] * 2, np.array([[0.1, 0.2, 0.3, 0.4]], np.float32))
    assert single.exact.probability("G") == Fraction(3, 10)


def test_profiles_are_frozen_values():
    profile = ProfileHMM(*plain(random_profile(0, 2, "plan7")), name="<b>x</b>")
    profile.probability("A")
    assert pickle.loads(pickle.dumps(profile)) == copy.deepcopy(profile) == profile
    assert (profile.length, profile.topology, profile.transitions[1]["ID"]) == (2, "plan7", 0)
    assert "<b>x" not in profile._repr_html_()
    with pytest.raises(TypeError):
        profile.transitions[0]["MM"] = 1
    with pytest.raises(AttributeError):
        profile.name = "other"


@pytest.mark.parametrize("zeros", [False, True])
def test_samples_follow_the_word_probabilities(zeros):
    profile = random_profile(3, 2, alphabet="AB", shared_insert=False, zeros=zeros)
    seen = Counter(profile.sample(50_000, seed=0))
    chances = {word: float(profile.probability(word)) for word in reference.words(5, "AB")}
    assert all(chance or not seen[word] for word, chance in chances.items())
    common = [word for word, chance in chances.items() if chance > 2e-4]
    observed, expected = [seen[word] for word in common], [50_000 * chances[word] for word in common]
    assert chisquare([*observed, 50_000 - sum(observed)], [*expected, 50_000 - sum(expected)]).pvalue > 1e-3
    assert profile.sample(5, seed=1) == profile.sample(5, seed=1)
    assert len(profile.sample(0)) == 0
