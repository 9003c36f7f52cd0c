"""The rank of a large matrix modulo a small prime. BLAS does most of the work, exactly, in float64."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from hmmlib.compiling import kernel
from hmmlib.tools.equivalence.modular import Residues

# A panel's worth of products of two residues stays below 2^53.
PRIME_BITS, _PANEL = 23, 96


def rank_modulo(matrix: Residues, prime: int) -> int:
    """By elimination, a panel of rows at a time. `prime` has at most `PRIME_BITS` bits."""
    rest, rank = matrix.astype(float), 0
    while rest.size:
        panel, rest = rest[:_PANEL], rest[_PANEL:]
        pivots = _eliminate(panel, prime)
        rows, columns = np.flatnonzero(pivots >= 0), pivots[pivots >= 0]
        cleared = np.setdiff1d(np.arange(len(columns) + 1), columns)[0]  # leading columns, now all zero
        rest = _difference(rest[:, cleared:], rest[:, columns] @ panel[rows, cleared:], prime)
        rank += len(rows)
    return rank


@kernel
def _eliminate(panel: NDArray[np.float64], prime: int) -> NDArray[np.int64]:
    """Bring `panel` to reduced echelon form in place. The result is each row's pivot, or -1."""
    pivots, reciprocal = np.full(len(panel), -1), 1 / prime
    for i, row in enumerate(panel):
        row[:] = row - prime * np.rint(row * reciprocal)
        if not row.any():
            continue
        pivots[i] = pivot = np.flatnonzero(row)[0]
        scale, base, power = 1, int(row[pivot]) % prime, prime - 2
        while power:  # Fermat's little theorem
            scale, base, power = scale * base % prime if power % 2 else scale, base * base % prime, power // 2
        row[:] = row * scale - prime * np.rint(row * scale * reciprocal)
        for j, other in enumerate(panel):
            factor = other[pivot] - prime * np.rint(other[pivot] * reciprocal) if j != i else 0.0
            for column in range(len(row)):
                other[column] -= factor * row[column]
    panel -= prime * np.rint(panel * reciprocal)
    return pivots


@kernel
def _difference(left: NDArray[np.float64], right: NDArray[np.float64], prime: int) -> NDArray[np.float64]:
    """`left - right` as the residues nearest to zero, in place of `right`."""
    reciprocal = 1 / prime
    for i, j in np.ndindex(right.shape):
        value = left[i, j] - right[i, j]
        right[i, j] = value - prime * np.rint(value * reciprocal)
    return right
