import re

import sympy as sp

from hmmlib.derivation.showing import latex
from hmmlib.derivation.widths import PAGE, width

x, y = sp.symbols("x y")
LONG = sp.expand((x - y) ** 12)


def test_a_fraction_and_rows_are_as_wide_as_their_widest_part():
    assert width(r"\frac{a b c}{d}") == width(r"\begin{aligned}&a \\ &b c \alpha\end{aligned}") == 3


def test_a_long_equation_is_broken_into_rows_and_loses_nothing():
    equation = sp.Eq(y, LONG)
    broken = latex(equation)
    assert width(sp.latex(equation)) > PAGE >= width(broken)
    assert re.sub(r"\\(begin|end)\{aligned\}(\[t\])?|\\\\ |&", "", broken) == sp.latex(equation)


def test_a_conjunction_has_a_line_for_each_part():
    parts = [sp.Eq(y, x**power + x**2 + x + 1) for power in range(3, 7)]
    assert latex(sp.And(*parts)).count(r"\\") == 3
    assert latex(parts[0]) == sp.latex(parts[0])
