import operator
import re

import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st

from hmmlib.derivation.conditions import in_short

i, j, L, T = SYMBOLS = sp.symbols("i j L T", integer=True)
SIGNS = {"<": operator.lt, r"\leq": operator.le, ">": operator.gt, r"\geq": operator.ge}


def test_bounds_are_chained_and_shared():
    conditions = [L > 0, T > 0, T >= 2, i >= 1, sp.Ge(L, i), j >= 1, j <= L, sp.Ne(i, j)]
    assert in_short(conditions) == ("L > 0", r"T \geq 2", r"1 \leq i, j \leq L", r"i \neq j")


def holds(text, point):
    """Read a chain such as 1 <= i, j < L back."""
    parts = re.split(r" (<|>|\\leq|\\geq) ", text)
    sides = [[int(point.get(name, name)) for name in part.split(", ")] for part in parts[::2]]
    links = zip(sides, parts[1::2], sides[1:], strict=False)
    return all(SIGNS[sign](a, b) for left, sign, right in links for a in left for b in right)


inequalities = st.builds(
    lambda kind, left, right: kind(left, right, evaluate=False),
    st.sampled_from([sp.Lt, sp.Le, sp.Gt, sp.Ge]),
    st.sampled_from(SYMBOLS[:3]),
    st.sampled_from([*SYMBOLS[2:], *map(sp.Integer, range(3))]),
)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(inequalities, max_size=4), st.lists(st.integers(-1, 3), min_size=4, max_size=4))
def test_the_short_form_holds_at_the_same_points(conditions, values):
    point = dict(zip(SYMBOLS, values, strict=True))
    by_name = {symbol.name: value for symbol, value in point.items()}
    in_full = all(condition.subs(point) for condition in conditions)
    assert all(holds(text, by_name) for text in in_short(conditions)) == in_full
