"""The study of corrupted displays must itself be able to fail."""

import pytest
import sympy as sp

from hmmlib.derivation import close, prove, same
from tests.studies.displays import recording, trials

x = sp.Symbol("x", positive=True)
SQUARE, WRONG = sp.Eq((x + 1) ** 2, x**2 + 2 * x + 1), sp.Eq((x + 1) ** 2, x**2 + 1)


def survivors(verdict, **evidence):
    made = list(trials(("new", "study"), verdict, evidence))
    assert len(made) >= 2
    return [trial["corruption"] for trial in made if not trial["caught"]]


@pytest.mark.parametrize(
    ("verdict", "evidence"),
    [
        ("holds", lambda: {"printed": recording(prove)(SQUARE)}),
        ("holds", lambda: {"printed": recording(same)(*SQUARE.args)}),
        ("holds", lambda: {"printed": SQUARE.lhs, "derived": SQUARE.rhs}),
        ("holds", lambda: {"printed": SQUARE, "as_printed": recording(prove)(SQUARE)}),
        ("corrected", lambda: {"printed": recording(prove)(WRONG), "derived": recording(prove)(SQUARE)}),
        ("corrected", lambda: {"printed": WRONG, "derived": SQUARE, "test": prove}),
    ],
)
def test_a_sound_claim_has_no_survivor(verdict, evidence):
    assert survivors(verdict, **evidence()) == []


def test_a_loose_tolerance_lets_the_slight_corruption_survive():
    area = sp.Eq(sp.Symbol("A"), SQUARE.rhs)
    (survivor,) = survivors(
        "holds", printed=area, test=lambda shown: close(shown.rhs.subs(x, 2), 9, rtol=0.05)
    )
    assert "1% larger" in survivor
