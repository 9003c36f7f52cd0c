"""Reading and checking a profile's numbers, and what a float means in exact work."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from numbers import Rational
from typing import Any, NamedTuple, NoReturn, TypeAlias

import numpy as np
from numpy.typing import NDArray

Value: TypeAlias = Any  # a Fraction, a float or a sympy expression
Row: TypeAlias = tuple[Value, ...]

STATES = "MID"
M, I, D = range(3)  # noqa: E741
KEYS = tuple(source + target for source in STATES for target in STATES)
TOPOLOGIES = {
    "no-delete": ("MM", "MI", "IM", "II"),
    "plan7": ("MM", "MI", "MD", "IM", "II", "DM", "DD"),
    "standard": KEYS,
}
FLOAT_TOLERANCE = 1e-5


class Arrays(NamedTuple):
    """A profile's probabilities, or counts of their use, in float64.

    Attributes
    ----------
    transitions : array, shape (n + 1, 3, 3)
        `transitions[k, x, y]` is the move from state x of node k towards y, in the order M, I, D.
    match : array, shape (n, letters)
        A row for each of M_1..M_n.
    insert : array, shape (n + 1, letters)
        A row for each of I_0..I_n.

    Examples
    --------
    >>> [table.shape for table in hmmlib.data.profile("MADE1").arrays]
    [(81, 3, 3), (80, 4), (81, 4)]
    """

    transitions: NDArray[np.float64]
    match: NDArray[np.float64]
    insert: NDArray[np.float64]


class Node(dict[str, Value]):
    """One node's non-zero transitions: a read-only dict in which an absent key gives 0."""

    def __missing__(self, key: str) -> Value:
        if key not in KEYS:
            raise KeyError(key)
        return Fraction(0)

    @property
    def row(self) -> Row:
        """All nine, in the order of `KEYS`, as the steps of `hmmlib.formulas.profile_steps` take them."""
        return tuple(self[key] for key in KEYS)

    def __reduce__(self) -> tuple[object, ...]:
        return Node, (dict(self),)

    def _refuse(self, *_: object, **__: object) -> NoReturn:
        raise TypeError("a profile cannot be changed; build another from dict(node)")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse


def node_keys(topology: str, node: int, length: int) -> list[str]:
    """The transitions that `topology` allows at this node: there is no D_0 and no D_(n+1)."""
    if topology not in TOPOLOGIES:
        raise ValueError(f"the topology must be one of {', '.join(TOPOLOGIES)}, not {topology!r}")
    return [
        key
        for key in TOPOLOGIES[topology]
        if not (key[0] == "D" and node == 0) and not (key[1] == "D" and node == length)
    ]


def is_symbolic(value: Value) -> bool:
    """Whether `value` is a sympy expression. Asking does not import sympy."""
    return hasattr(value, "free_symbols")


@lru_cache(maxsize=1 << 16, typed=True)
def simplest_fraction(number: float | np.floating) -> Fraction:
    """The fraction with the smallest denominator that rounds to this non-negative float."""
    if number == int(number):
        return Fraction(int(number))
    towards = type(number)
    low, high = (
        (Fraction(float(number)) + Fraction(float(np.nextafter(number, towards(end))))) / 2
        for end in (0, math.inf)
    )
    # Follow the continued fractions of the interval's ends until they part.
    (a, b), (c, d) = low.as_integer_ratio(), high.as_integer_ratio()
    p, q, previous_p, previous_q = 1, 0, 0, 1
    while ((whole := a // b) + 1) * d >= c:
        p, q, previous_p, previous_q = whole * p + previous_p, whole * q + previous_q, p, q
        a, b, c, d = d, c - whole * d, b, a - whole * b
    return Fraction((whole + 1) * p + previous_p, (whole + 1) * q + previous_q)


def exact_row(row: Sequence[Value]) -> Row:
    """`row` as Fractions that sum to exactly 1.

    A rounding error is charged to the least simple entry, so `[0.7, 1 - 0.7]` means 7/10 and 3/10.
    Where that would break a tie or visibly change the entry, the row is divided by its sum instead.
    """
    fractions = [simplest_fraction(value) if isinstance(value, float) else _fraction(value) for value in row]
    total = sum(fractions)
    if total in (0, 1):
        return tuple(fractions)
    worst = max(fractions, key=lambda value: value.denominator)
    if fractions.count(worst) == 1 and abs(total - 1) * 10**9 < worst:
        return tuple(value + 1 - total if value == worst else value for value in fractions)
    return tuple(value / total for value in fractions)


def _fraction(value: Value) -> Fraction:
    if not isinstance(value, Rational):
        raise ValueError(f"exact work needs rational numbers, but this profile holds {value}")
    return Fraction(int(value.numerator), int(value.denominator))


def _checked_value(value: object, where: str) -> Value:
    if type(value) is float and 0 <= value <= 1:  # nearly every value of a large file
        return value
    checked: Value
    if isinstance(value, float) or getattr(value, "is_Float", False):
        checked = float(value)  # type: ignore[arg-type]
    elif isinstance(value, np.floating):
        checked = float(simplest_fraction(value) if 0 <= value <= 1 else value)
    elif is_symbolic(value):
        checked = value
        if not checked.is_number:
            return checked
        if not checked.is_real:
            raise ValueError(f"{where}: {value} is not a probability")
    elif isinstance(value, Rational):
        checked = _fraction(value)
    elif isinstance(value, str | Decimal):
        try:
            checked = Fraction(value)
        except (ValueError, ArithmeticError):
            raise ValueError(f"{where}: {value!r} is not a number; for symbols use sympy") from None
    else:
        raise TypeError(f"{where}: {value!r} is not a number")
    if not 0 <= checked <= 1 + FLOAT_TOLERANCE:
        raise ValueError(f"{where}: {value} is not a probability")
    return checked


def _check_sum(row: Sequence[Value], where: str) -> None:
    total: Value = sum(row)
    if is_symbolic(total):
        total = total.expand()
        if not total.is_number:
            return
    rounded = isinstance(total, float) or getattr(total, "is_Float", False)
    if abs(total - 1) > (FLOAT_TOLERANCE if rounded else 0):
        raise ValueError(f"{where} sums to {f'{float(total):.6g}' if rounded else total}, not 1")


def checked_emissions(row: Iterable[object], alphabet: str, where: str) -> Row:
    """One probability for each letter, from a row in the alphabet's order."""
    if isinstance(row, str | Mapping) or not isinstance(row, Iterable):
        raise TypeError(f"{where} must be a list of probabilities in the order {alphabet}, not {row!r}")
    values = tuple(_checked_value(value, where) for value in row)
    if len(values) != len(alphabet):
        raise ValueError(f"{where} has {len(values)} entries for the {len(alphabet)} letters {alphabet}")
    _check_sum(values, where)
    return values


def reachable_states(nodes: Sequence[Mapping[str, Value]]) -> list[str]:
    """For each node, which of the states "MID" some path from Begin visits."""
    reached, entered = [], "M"
    for node in nodes:
        if any(node.get(state + "I", 0) != 0 for state in entered):
            entered += "I"
        reached.append("".join(state for state in STATES if state in entered))
        entered = "".join(to for to in "MD" if any(node.get(state + to, 0) != 0 for state in entered))
    return reached


def checked_transitions(transitions: Sequence[Mapping[str, object]], model: str) -> tuple[Node, ...]:
    """The nodes, once every state that can be reached has a row that sums to 1 and leads on."""
    nodes = []
    for k, given in enumerate(transitions):
        if not isinstance(given, Mapping):
            raise TypeError(f"{model}node {k} must map keys such as 'MM' to probabilities, not {given!r}")
        if unknown := [key for key in given if key not in KEYS]:
            raise ValueError(f"{model}node {k}: {unknown[0]!r} is not one of {', '.join(KEYS)}")
        values = {key: _checked_value(given[key], f"{model}node {k}, {key}") for key in KEYS if key in given}
        nodes.append(Node({key: value for key, value in values.items() if value != 0}))
        for key in sorted(nodes[k].keys() - node_keys("standard", k, len(transitions) - 1)):
            missing = 0 if key[0] == "D" and k == 0 else k + 1
            raise ValueError(f"{model}node {k}, {key} must be 0, since there is no state D{missing}")
    for k, (node, reached) in enumerate(zip(nodes, reachable_states(nodes), strict=True)):
        for state in STATES:
            row = [value for key, value in node.items() if key[0] == state]
            if row or state in reached:
                _check_sum(row, f"{model}node {k}, transition row {state}")
        if "I" in reached and not node.keys() & {"IM", "ID"}:
            raise ValueError(f"{model}node {k}, transition row I never leaves I{k}, so no word would end")
    return tuple(nodes)
