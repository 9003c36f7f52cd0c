"""A node's transitions as a 2x2 transfer matrix, with its insert state summed out."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from flint import fmpq, fmpq_poly

from hmmlib.formulas import transfer
from hmmlib.profiles.fields import fraction, rational

ENTRIES = ("MM", "MD", "DM", "DD")
U = fmpq_poly([0, 1])
_NO_SWAP = fmpq_poly([1]), fmpq_poly([1])


class TransferMatrix(NamedTuple):
    """The matrix `numerators[XY] / (1 - loop u)`, where u stands for one inserted letter."""

    numerators: Mapping[str, fmpq_poly]
    loop: fmpq

    @classmethod
    def of(cls, node: Mapping[str, Fraction]) -> TransferMatrix:
        def chance(key: str) -> fmpq:
            return rational(node.get(key, 0))

        def numerator(x: str, y: str) -> fmpq_poly:
            direct = chance(x + y)
            return fmpq_poly([direct, transfer.slope(direct, chance(x + "I"), chance("I" + y), chance("II"))])

        return cls({key: numerator(key[0], key[1]) for key in ENTRIES}, chance("II"))

    def detour(self, key: str) -> fmpq:
        """XI times IY, for the entry XY."""
        return transfer.detour(self.numerators[key][0], self.numerators[key][1], self.loop)

    def replaced(self, **numerators: fmpq_poly) -> TransferMatrix:
        return TransferMatrix({**self.numerators, **numerators}, self.loop)

    def transposed(self) -> TransferMatrix:
        """The same node, crossed from right to left."""
        return TransferMatrix({key: self.numerators[key[::-1]] for key in ENTRIES}, self.loop)

    def swapped(self, before: TransferMatrix | None, after: TransferMatrix | None) -> TransferMatrix | None:
        """The matrix once the insertions on either side of a delete state have traded places.

        With the node `before`, that is done at the delete state which this node leaves, and with the node
        `after`, at the one which it enters. None if a numerator would not be linear.
        """
        rows, columns = {"M": _NO_SWAP, "D": _swap(before, self)}, {"M": _NO_SWAP, "D": _swap(self, after)}
        parts = {
            key: divmod(value * rows[key[0]][0] * columns[key[1]][1], rows[key[0]][1] * columns[key[1]][0])
            for key, value in self.numerators.items()
        }
        if any(remainder or quotient.degree() > 1 for quotient, remainder in parts.values()):
            return None
        return TransferMatrix({key: quotient for key, (quotient, _) in parts.items()}, self.loop)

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
            node
            if min(node.values(), default=0) > 0 and totals <= {0, 1} and TransferMatrix.of(node) == self
            else None
        )


def _swap(before: TransferMatrix | None, after: TransferMatrix | None) -> tuple[fmpq_poly, fmpq_poly]:
    """The numerators into and out of the delete state between two nodes, scaled to be 1 at u = 1."""
    if before is None or after is None:
        return _NO_SWAP
    entering, leaving = before.numerators["MD"], after.numerators["DM"]
    return entering / entering(1), leaving / leaving(1)


def mirrored(matrices: Sequence[TransferMatrix]) -> list[TransferMatrix]:
    """Consecutive matrices for the reversed words. Their rows need not sum to 1."""
    return [matrix.transposed() for matrix in reversed(matrices)]


def normalised(matrices: Sequence[TransferMatrix]) -> list[TransferMatrix]:
    """Consecutive matrices, with constants moved from each to the one before, so that rows sum to 1."""
    carried, result = {"M": fmpq(1), "D": fmpq(1)}, []
    for numerators, loop in reversed(matrices):
        weighted = {key: numerators[key] * carried[key[1]] for key in ENTRIES}
        carried = {x: (weighted[x + "M"] + weighted[x + "D"])(1) / (1 - loop) for x in "MD"}
        result.append(TransferMatrix({key: weighted[key] / (carried[key[0]] or 1) for key in ENTRIES}, loop))
    return result[::-1]
