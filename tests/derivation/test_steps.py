from fractions import Fraction

import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st

from hmmlib.derivation.export.steps import step_body, type_of

a, b, c, d = sp.symbols("a b c d")


def printed(result, last=()):
    return step_body(result, {"a": a, "b": b, "c": c, "d": d}, last)[-1].removeprefix("return ")


def test_terms_and_factors_follow_the_arguments_and_the_carried_one_is_last():
    assert printed(c * d + b * a) == "a * b + c * d"
    assert printed(c * d + b * a, last=[a]) == "c * d + b * a"
    assert printed((d * (a + b), a**2)) == "((a + b) * d, a * a)"


def test_groups_of_arguments_are_unpacked():
    statements = step_body(sp.Matrix([a * c, b * d]), {"state": {"m": a, "i": b}, "t": (c, d)}, ())
    assert statements == ["(m, i) = state", "return (m * t[0], i * t[1])"]
    assert type_of((a, b)) == "tuple[Values, Values]"


@pytest.mark.parametrize("result", [sp.exp(a), sp.sqrt(a), a * sp.Symbol("stranger"), 0.5 * a])
def test_anything_but_arithmetic_on_the_arguments_is_refused(result):
    with pytest.raises(ValueError, match="sums, products and quotients"):
        printed(result)


expressions = st.recursive(
    st.sampled_from([a, b, c, d, sp.Integer(-2), sp.Rational(3, 4)]),
    lambda parts: st.builds(
        lambda combine, x, y: combine(x, y),
        st.sampled_from([sp.Add, sp.Mul, lambda x, y: x - y, lambda x, y: x / (1 + y**2) ** 2]),
        parts,
        parts,
    ),
    max_leaves=8,
)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(expressions)
def test_a_step_computes_its_expression(expression):
    point = {"a": Fraction(2, 3), "b": Fraction(-5, 7), "c": Fraction(11), "d": Fraction(1, 13)}
    wanted = expression.subs({sp.Symbol(name): value for name, value in point.items()})
    assert eval(printed(expression, last=[b]), dict(point)) == pytest.approx(float(wanted))
