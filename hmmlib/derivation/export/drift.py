"""Whether a function computes an expression."""

import ast
from collections.abc import Callable
from typing import Any

import numpy as np
import sympy as sp

from hmmlib.derivation.export.box import Box, Points, entries, values_at

_PRECISE_POINTS = 6


def constants_in(source: str) -> set[float]:
    """The numbers and fractions in `source`: a function changes its behaviour at these, if anywhere."""

    def number(node: Any) -> Any:
        return node.value if isinstance(node, ast.Constant) and type(node.value) in (int, float) else None

    nodes = list(ast.walk(ast.parse(source)))
    quotients = (node for node in nodes if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Div))
    fractions = ((number(node.left), number(node.right)) for node in quotients)
    numbers = [
        *filter(None, map(number, nodes)),
        *(above / below for above, below in fractions if above and below),
    ]
    return {float(x) for x in numbers if abs(x) < 1e300}


def miscomputed_point(function: Callable[..., Any], result: Any, box: Box) -> Points | None:
    """A point at which freshly printed code disagrees with sympy's own value. Digits cancel at the ends."""
    points = np.vstack([box.scattered(_PRECISE_POINTS), box.low, box.high])
    wanted = np.array([_precisely(result, box, point) for point in points]).T
    floor = 1e-9 * np.abs(wanted).max(axis=1, keepdims=True, initial=0, where=np.isfinite(wanted))
    wrong = np.abs(values_at(function, points) - wanted) > 1e-6 * np.abs(wanted) + floor + 1e-13
    return points[wrong.any(axis=0)][0] if wrong.any() else None


def drift(
    stored: Callable[..., Any], fresh: Callable[..., Any], result: Any, box: Box, probes: Points
) -> str:
    """How the `stored` function differs from `result` and its `fresh` code, or nothing."""
    old, new = values_at(stored, probes), values_at(fresh, probes)
    if old.shape != new.shape:
        return "it returns another number of values"
    apart = ~np.isclose(old, new, rtol=1e-8, atol=0)
    beyond_rounding = apart & ~(np.abs(old - new) <= 1e-12 * np.median(np.abs(new), axis=1, keepdims=True))
    if beyond_rounding.any():
        column, row = np.argwhere(beyond_rounding.T)[0]
        return (
            f"at {box.describe(probes[column])} it gives {old[row, column]:.9g}, not {new[row, column]:.9g}"
        )
    try:
        symbolic = stored(*box.symbols)
    except (TypeError, AttributeError):  # Not every module that version 0.1.0 wrote takes symbols.
        return ""
    if entries(symbolic) == entries(result):
        return ""
    # Among tiny values, floats cannot tell a change from rounding. Sympy can.
    doubtful = probes[apart.any(axis=0)]
    for point in [*doubtful[:: len(doubtful) // _PRECISE_POINTS + 1], *box.scattered(2)]:
        found, wanted = _precisely(symbolic, box, point), _precisely(result, box, point)
        if np.isfinite(wanted).all() and not np.allclose(found, wanted, rtol=1e-8, atol=1e-300):
            return f"its exact value at {box.describe(point)} is another"
    return ""


def _precisely(result: Any, box: Box, point: Points) -> Any:
    def value(entry: Any) -> complex:
        at_point = entry.subs(place) if entry.has(sp.Sum, sp.Product) else entry.xreplace(place)
        number = sp.N(at_point.doit(), 20)
        return complex(number) if number.is_number and number.is_finite else complex("nan")

    # Whole numbers stay exact, as limits of sums; 100 digits leave room for cancellation.
    place = {
        symbol: x if whole else sp.Float(x, 100)
        for (symbol, x), whole in zip(box.exactly(point).items(), box.whole, strict=True)
    }
    return np.array([value(entry) for entry in entries(result)])
