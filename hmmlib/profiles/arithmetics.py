"""A profile's parameters as exact numbers, as floats that cannot underflow, or as sympy expressions."""

from __future__ import annotations

import math
import sys
from collections.abc import Sequence
from decimal import MIN_EMIN, Context
from fractions import Fraction
from itertools import accumulate
from typing import Any, TypeAlias

import flint

from hmmlib.profiles.fields import rational
from hmmlib.profiles.long_fraction import printable_fraction
from hmmlib.profiles.parameters import KEYS, Value
from hmmlib.profiles.patterns import Letters

Row: TypeAlias = Sequence[Value]

MAX_SYMBOLIC_TERMS = 1_000_000
MAX_SYMBOLIC_DEPTH = 300  # sympy walks a formula by recursion
_MAX_BITS_A_LETTER = 2_000  # past this the denominators are unrelated, and lowest terms are smaller


class Weights:
    """The rows of a profile, nine transitions to a node, in the arithmetic of a subclass.

    Each letter that takes a pattern a block further carries a factor `per_letter`, and leaving node k
    one of `per_node[k]`. `forced[k]` counts the match states up to node k that no path can skip.
    """

    name: str
    max_letters: int
    max_cells: int  # letters times nodes
    integers = False

    def __init__(self, transitions: Sequence[Row], match: Sequence[Row], insert: Sequence[Row]) -> None:
        def chances(node: Row, keys: Sequence[str]) -> bool:
            return any(node[KEYS.index(key)] != 0 for key in keys)

        self.forced = [0, *accumulate(not chances(node, ["MD", "ID", "DD"]) for node in transitions[:-1])]
        # Nothing enters an insert state that cannot be left, whatever its row says.
        nodes = [
            node if chances(node, ["IM", "ID"]) else (*node[:3], 0, 0, 0, *node[6:]) for node in transitions
        ]
        self.transitions, self._match, self._insert = (
            [tuple(map(self.number, row)) for row in table] for table in (nodes, match, insert)
        )
        self.zero, self.one = self.number(0), self.number(1)
        self.per_letter, self.per_node = self.one, [self.one] * len(nodes)
        self._emissions: dict[Letters, tuple[list[Any], list[Any]]] = {}

    def emissions(self, letters: Letters) -> tuple[list[Any], list[Any]]:
        """For each node k, the chances that M_(k+1) and that I_k emit one of these letters."""
        if letters not in self._emissions:
            match, insert = (
                [self._sum(row, letters) for row in rows] for rows in (self._match, self._insert)
            )
            self._emissions[letters] = [*match, self.zero], insert
        return self._emissions[letters]

    def _sum(self, row: Row, letters: Letters) -> Any:
        return sum(row[letter] for letter in letters)

    def number(self, value: Value) -> Any:
        """`value` in this arithmetic."""
        raise NotImplementedError

    def solve(self, matrix: list[list[Any]], side: list[Any]) -> Sequence[Any]:
        """The x with `matrix @ x = side`."""
        raise NotImplementedError

    def result(self, total: Any) -> Value:
        """`total` as users get it."""
        raise NotImplementedError


class _NoPath:
    """A zero that spares sympy the search of each large factor for an infinity."""

    def __mul__(self, other: object) -> _NoPath:
        return self

    def __add__(self, other: Value) -> Value:
        return other

    __rmul__ = __truediv__ = __mul__
    __radd__ = __add__


class SymbolicWeights(Weights):
    """Sympy expressions, left as they are built."""

    name, max_letters, max_cells = "symbolic", 60, 2_500

    def _sum(self, row: Row, letters: Letters) -> Any:
        return self.one if len(letters) == len(row) else super()._sum(row, letters)  # also for free symbols

    def number(self, value: Value) -> Any:
        import sympy

        return _NoPath() if value == 0 else sympy.sympify(value)

    def solve(self, matrix: list[list[Any]], side: list[Any]) -> Sequence[Any]:
        import sympy

        rows = sympy.Matrix([[entry + sympy.S.Zero for entry in row] for row in [*matrix, side]])
        solution = rows[:-1, :].LUsolve(rows[-1, :].T, iszerofunc=lambda entry: entry == 0)
        return [*map(self.number, solution)]

    def result(self, total: Any) -> Value:
        import sympy

        total += sympy.S.Zero
        if _written_size(total, {}) > MAX_SYMBOLIC_TERMS:
            raise ValueError(
                f"the formula has over {MAX_SYMBOLIC_TERMS:,} terms; put numbers for some symbols"
            )
        return total


def _written_size(expression: Any, known: dict[int, int], depth: int = 0) -> int:
    """How many symbols and numbers it takes to write out an expression whose parts are shared."""
    if depth > MAX_SYMBOLIC_DEPTH:
        raise ValueError(f"the formula nests over {MAX_SYMBOLIC_DEPTH} deep; put numbers for some symbols")
    if id(expression) not in known:
        known[id(expression)] = sum(_written_size(part, known, depth + 1) for part in expression.args) or 1
    return known[id(expression)]


class FloatWeights(Weights):
    """FLINT's floats, whose exponent is unbounded."""

    name, max_letters, max_cells = "float", 1_000_000, 10_000_000

    def number(self, value: Value) -> Any:
        return flint.arb(value)

    def solve(self, matrix: list[list[Any]], side: list[Any]) -> Sequence[Any]:
        return flint.arb_mat(matrix).solve(flint.arb_mat(len(side), 1, side), algorithm="approx").entries()

    def result(self, total: Any) -> Value:
        mantissa, exponent = map(int, total.mid().man_exp())
        if not mantissa or float(total) >= sys.float_info.min:
            return float(total)
        wide = Context(prec=17, Emin=MIN_EMIN)
        return wide.multiply(mantissa, wide.power(2, exponent))


class ExactWeights(Weights):
    """FLINT's rationals. Where it pays they are scaled to integers, which spares a gcd at every step."""

    name, max_letters, max_cells = "exact", 20_000, 10_000_000

    def __init__(self, transitions: Sequence[Row], match: Sequence[Row], insert: Sequence[Row]) -> None:
        super().__init__(transitions, match, insert)
        steps, columns, letter = [*map(_denominator, transitions)], [*map(_denominator, match), 1], 1
        for step, row in zip(steps, insert, strict=True):
            letter = math.lcm(letter, step * _denominator(row))
            if letter.bit_length() > _MAX_BITS_A_LETTER:
                return
        self.transitions = [
            tuple(
                (value * step * (column if key[1] == "D" else 1)).p
                for key, value in zip(KEYS, node, strict=True)
            )
            for node, step, column in zip(self.transitions, steps, columns, strict=True)
        ]
        self._match = [tuple((x * letter * columns[k]).p for x in row) for k, row in enumerate(self._match)]
        self._insert = [tuple((x * letter / steps[k]).p for x in row) for k, row in enumerate(self._insert)]
        self.integers = True
        self.zero, self.one, self.per_letter = flint.fmpz(0), flint.fmpz(1), flint.fmpq(letter)
        self.per_node = [flint.fmpz(step * column) for step, column in zip(steps, columns, strict=True)]

    def number(self, value: Value) -> Any:
        return rational(value)

    def solve(self, matrix: list[list[Any]], side: list[Any]) -> Sequence[Any]:
        system, column = flint.fmpq_mat(matrix), flint.fmpq_mat(len(side), 1, side)
        # After a few nodes the side has so many more digits than the matrix that inverting is quicker.
        long_side = column[0, 0].height_bits() > 4 * len(side) * system[0, 0].height_bits()
        return (system.inv() * column if long_side else system.solve(column)).entries()

    def result(self, total: Any) -> Value:
        return printable_fraction(total)


def _denominator(row: Sequence[Fraction]) -> int:
    return math.lcm(*(value.denominator for value in row))
