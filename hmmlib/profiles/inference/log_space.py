"""Forward and backward in logarithms, for the rare record that scaled arithmetic cannot vouch for.

The tables are those of `kernels`, for one record, with the logarithm of every entry.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from hmmlib.compiling import kernel
from hmmlib.profiles.parameters import D, I, M

_CELLS_A_CALL = 1 << 20  # Ctrl-C is seen between calls


@kernel
def _arriving(emissions: Any, code: int, table: Any, i: int, k: int) -> tuple[float, float, float]:
    """The logs of being in M_k, I_k and D_k in row i."""
    m, d = (table[i - 1, k - 1, M], table[i, k - 1, D]) if k else (0.0, -np.inf)
    return m + emissions[code, k, M], table[i - 1, k, I] + emissions[code, k, I], d


@kernel
def _fill(t: Any, emissions: Any, codes: Any, table: Any) -> None:
    """Continue from `table[0]`, a row for each code."""
    for i in range(1, len(codes) + 1):
        for k in range(len(t)):
            m, ins, d = _arriving(emissions, codes[i - 1], table, i, k)
            for y in range(3):
                a, b, c = m + t[k, M, y], ins + t[k, I, y], d + t[k, D, y]
                a, b = max(a, b), min(a, b)
                a, c = max(a, c), min(a, c)
                table[i, k, y] = a + np.log1p(np.exp(b - a) + np.exp(c - a)) if max(b, c) > a - 40 else a


@kernel
def _trace(t: Any, emissions: Any, codes: Any, table: Any, posterior: Any, counts: Any) -> None:
    """Hand each cell's posterior back to the cells it came from. `posterior` is that of the last row."""
    for i in range(len(codes), 0, -1):
        for k in range(len(t) - 1, -1, -1):
            arriving, leaving = _arriving(emissions, codes[i - 1], table, i, k), posterior[k].copy()
            posterior[k] = 0.0
            for x in range(3):
                share = 0.0
                for y in range(3):
                    if leaving[y] > 1e-30:
                        flow = leaving[y] * np.exp(arriving[x] + t[k, x, y] - table[i, k, y])
                        counts[k, 3 * x + y] += flow
                        share += flow
                if x == D:
                    posterior[k - 1, D] += share
                elif codes[i - 1] < len(emissions) - 1:
                    counts[k, 9 + 2 * codes[i - 1] + x] += share
                    posterior[k, x] = share
        for k in range(len(t)):  # what entered M_(k+1) left node k
            posterior[k, M] = posterior[k + 1, M] if k + 1 < len(t) else 0.0


def log_probability(
    transitions: NDArray[np.float64],
    emissions: NDArray[np.float64],
    codes: NDArray[np.uint8],
    counts: NDArray[np.float64] | None = None,
) -> float:
    """One record's log-probability. If it is finite, its expected counts are added to `counts`."""
    with np.errstate(divide="ignore"):
        model = np.log(transitions), np.log(emissions)
    codes, size = np.insert(codes, 0, len(emissions) - 1), _CELLS_A_CALL // len(transitions)
    table = np.full((min(size, len(codes)) + 1, len(transitions), 3), -np.inf)
    checkpoints, total = [], 0.0
    for start in range(0, len(codes), size):
        chunk = codes[start : start + size]
        if counts is not None:
            checkpoints.append((chunk, table[0].copy()))
        _fill(*model, chunk, table)
        if (top := table[len(chunk)].max()) == -np.inf:
            return top
        table[0], total = table[len(chunk)] - top, total + top  # small logs keep their digits
    total += table[0, -1, M]
    posterior = np.zeros_like(table[0])
    posterior[-1, M] = 1.0
    for chunk, table[0] in reversed(checkpoints if total > -np.inf else []):
        _fill(*model, chunk, table)
        _trace(*model, chunk, table, posterior, counts)
    return total
