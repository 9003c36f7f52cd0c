from fractions import Fraction
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from Bio import motifs as biopython
from Bio.motifs import jaspar
from hypothesis import given
from hypothesis import strategies as st

from hmmlib import Motif
from hmmlib.matrices import as_frequencies, as_pwm, as_transitions, in_letter_order

PWM = np.array([[0.7, 0.1, 0.1, 0.1], [0, 0.5, 0.3, 0.2], [0.1, 0.2, 0.3, 0.4], [0.1, 0.1, 0.6, 0.2]])
TABLE = pd.DataFrame(PWM, columns=list("ACGT"))
COUNTS = (TABLE * 10).to_dict("list")


@given(st.permutations("ACGT"), st.integers(1, 4), st.sampled_from([str, str.lower, {"T": "U"}]))
def test_labels_decide_the_order(order, width, spelling):
    table = TABLE[order][:width].rename(columns=spelling)
    forms = table, table.T, table.set_axis(range(-2, width - 2)), table.to_records(index=False)
    for form in *forms, *(table.to_dict(kind) for kind in ("dict", "list", "series", "records")):
        np.testing.assert_allclose(as_pwm(form), PWM[:width])
    for form in table.iloc[-1], table.iloc[-1].to_dict(), list(table.itertuples(index=False))[-1]:
        np.testing.assert_allclose(as_frequencies(form), PWM[width - 1])


@pytest.mark.parametrize(
    "matrix",
    [
        PWM,
        PWM.tolist(),
        pd.DataFrame(PWM),
        pd.DataFrame(PWM, index=range(5, 9)),
        Motif("m", PWM),
        biopython.Motif(counts=COUNTS),
        biopython.Motif(counts=COUNTS).pwm,
        jaspar.Motif("MA0", "m", counts=COUNTS),  # what pyjaspar returns
    ],
    ids=lambda matrix: type(matrix).__name__,
)
def test_every_form_gives_the_same_matrix(matrix):
    np.testing.assert_allclose(as_pwm(matrix), PWM)


def test_counts_are_taken_on_request():
    np.testing.assert_allclose(as_pwm(COUNTS, counts=True), PWM)


@pytest.mark.parametrize(
    ("matrix", "cause"),
    [
        (TABLE.set_axis(["pA", "pT", "pG", "pC"], axis=1), "labelled pA, pT"),
        (TABLE.set_axis(list("AAGT"), axis=1), "labelled A .1., A .2."),
        (TABLE.set_axis(list("ACTU"), axis=1), "labelled A, C, T, U"),
        (TABLE.T.set_axis(list("WXYZ")), "labelled W, X"),
        (TABLE.reset_index(), "labelled index"),
        (TABLE[["A", "C", "G"]], "labelled A, C, G,"),
        ({**COUNTS, "T": [1]}, "more entries"),
        (COUNTS, "sums to 10"),
        (biopython.Motif(counts=COUNTS).pssm, "negative"),
        ([Motif("m", PWM)], r"motifs\[0\]"),
        ("ctcf.meme", "read_motifs"),
        (Path("ctcf.meme"), "read_motifs"),
        (None, "shape"),
        (TABLE.set_axis(["1", "10", "2", "3"]), "sort it by position"),
        (TABLE.iloc[[1, 0, 2, 3]].T, "sort it by position"),
        (pd.concat([TABLE, TABLE]), "drop those numbers"),
        (pd.concat({"one": TABLE, "two": TABLE}), "pick one motif"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_matrix_that_could_be_misread_is_refused(matrix, cause):
    with pytest.raises(ValueError, match=cause):
        as_pwm(matrix)


def test_a_reversed_table_stays_reversed():
    np.testing.assert_array_equal(as_pwm(TABLE[::-1]), PWM[::-1])


def test_a_chain_is_ordered_by_both_its_labels():
    chain = TABLE.set_axis(list("ACGT")).loc[list("GTAC"), list("TGCA")]
    for form in chain, chain.to_dict("index"), TABLE[list("TGCA")]:
        np.testing.assert_array_equal(as_transitions(form), PWM)
    with pytest.raises(ValueError, match="transpose"):
        as_transitions(chain.T)
    with pytest.raises(ValueError, match="each context"):
        as_transitions(chain[:3])


def test_entries_stay_exact_and_an_absent_letter_is_zero():
    third = Fraction(1, 3)
    assert in_letter_order([{"b": third, "a": "2/3"}, {"c": 1}], "abc", "row") == [
        ["2/3", third, 0],
        [0, 0, 1],
    ]
    assert in_letter_order(pd.Series([0.25, 0.75], ["1", "0"]), "01", "row") == [0.75, 0.25]
