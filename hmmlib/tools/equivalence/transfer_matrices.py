"""A node's transitions as a 2x2 transfer matrix, with its insert state summed out."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from flint import fmpq, fmpq_poly

from hmmlib.formulas import transfer

ENTRIES = ("MM", "MD", "DM", "DD")
U = fmpq_poly([0, 1])


def rational(value: Fraction | int) -> fmpq:
    return fmpq(value.numerator, value.denominator)


def fraction(value: fmpq) -> Fraction:
    return Fraction(int(value.p), int(value.q))


class Gap(NamedTuple):
    """The matrix `numerators[XY] / (1 - loop u)`, where u stands for one inserted letter."""

    numerators: Mapping[str, fmpq_poly]
    loop: fmpq

    @classmethod
    def of(cls, node: Mapping[str, Fraction]) -> Gap:
        def chance(key: str) -> fmpq:
            return rational(node.get(key, 0))

        def numerator(x: str, y: str) -> fmpq_poly:
            direct = chance(x + y)
            return fmpq_poly([direct, transfer.slope(direct, chance(x + "I"), chance("I" + y), chance("II"))])

        return cls({key: numerator(key[0], key[1]) for key in ENTRIES}, chance("II"))

    def detour(self, key: str) -> fmpq:
        """XI times IY, for the entry XY."""
        return transfer.detour(self.numerators[key][0], self.numerators[key][1], self.loop)

    def transposed(self) -> Gap:
        """The same gap, crossed from right to left."""
        return Gap({key: self.numerators[key[::-1]] for key in ENTRIES}, self.loop)

    def node(self) -> dict[str, Fraction] | None:
        """The non-zero transitions that have this matrix, or None if no probabilities do."""
        values = {"II": self.loop}
        for x in "MD":
            if self.numerators[x + "M"] or self.numerators[x + "D"]:
                values |= {x + y: self.numerators[x + y][0] for y in "MD"}
                values[x + "I"] = 1 - values[x + "M"] - values[x + "D"]
                if values[x + "I"]:
                    values |= {"I" + y: self.detour(x + y) / values[x + "I"] for y in "MD"}
        node = {key: fraction(value) for key, value in values.items() if value}
        totals = {sum(value for key, value in node.items() if key[0] == x) for x in "MID"}
        return (
            node if min(node.values(), default=0) > 0 and totals <= {0, 1} and Gap.of(node) == self else None
        )


def normalised(gaps: Sequence[Gap]) -> list[Gap]:
    """Consecutive gaps, with constants moved from each to the one before until its rows sum to 1 at u = 1."""
    carried, result = {"M": fmpq(1), "D": fmpq(1)}, []
    for numerators, loop in reversed(gaps):
        weighted = {key: numerators[key] * carried[key[1]] for key in ENTRIES}
        carried = {x: (weighted[x + "M"] + weighted[x + "D"])(1) / (1 - loop) for x in "MD"}
        result.append(Gap({key: weighted[key] / (carried[key[0]] or 1) for key in ENTRIES}, loop))
    return result[::-1]
