"""Twins of a positive standard profile with one more match state, a background one at the end."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from itertools import product

from flint import fmpq

from hmmlib.formulas.other_rivals import padded_row
from hmmlib.profiles.transfer_matrices import TransferMatrix, U, normalised
from hmmlib.tools.equivalence.reachable import Reachable, Transitions
from hmmlib.tools.identifiability.twins import Change, node_after, scaled_row, slide

_SMALL = [fmpq(1, 16**size) for size in (1, 2, 4, 8)]


def paddings(ours: Reachable) -> Iterator[Change]:
    """The plain padding and, for one match state, one that also changes its emissions."""
    if ours.profile.topology != "standard":
        return
    n, background = ours.length, ours.profile.insert[-1]
    inner, outer = _split(ours.nodes[n])
    cause = "a longer model can end, or begin, with a match state that passes for an insertion"
    yield Change(cause, {n: inner, n + 1: outer}, {n + 1: background}, {n + 1: background})
    if n == 1 and ours.shared_insert and ours.match[1] != background:
        cause = "in a longer model, a weaker position 1 that is used more often gives the same sequences"
        for matrices, scale in _reweighted(ours, TransferMatrix.of(inner), TransferMatrix.of(outer)):
            nodes = [matrix.node() or {} for matrix in normalised(matrices)]
            match = scaled_row(ours.match[1], background, scale)
            if [len(node) for node in nodes] == [6, 9, 6] and min(match) >= 0 and scale != 1:
                yield Change(cause, dict(enumerate(nodes)), {1: match, 2: background}, {2: background})
                return


def _split(last: Transitions) -> tuple[Transitions, Transitions]:
    """Two nodes that, around a background state, have the matrix of the last one."""
    leak = min(last[x + "I"] for x in "MID") / 2
    inner = {
        x + y: value
        for x in "MID"
        for y, value in zip("MID", padded_row(last[x + "M"], Fraction(1, 2), leak), strict=True)
    }
    stay = last["II"]
    return inner, {"MM": 1 - stay, "MI": stay, "IM": 1 - stay, "II": stay, "DM": 1 - leak, "DI": leak}


def _reweighted(
    ours: Reachable, inner: TransferMatrix, outer: TransferMatrix
) -> Iterator[tuple[list[TransferMatrix], fmpq]]:
    """Matrices near the plain padding in which D_1 takes over a share of M_1's background letters.

    The way on from D_1 then has a quadratic numerator, which no one node can have, but two can.
    """
    for tilt, step, sign in product(_SMALL, _SMALL, (1, -1)):
        if slid := slide(ours.matrices[0], ours.matrices[1], sign * tilt * step):
            first, last, scale = slid
            totals = [last.numerators[key] * (1 - inner.loop * U) for key in ("MM", "DM")]
            ending = outer.replaced(MM=outer.numerators["MM"] + tilt * (U - 1))
            if middle := node_after(ending.transposed(), totals, inner.loop):
                yield [first, middle.transposed(), ending], scale
