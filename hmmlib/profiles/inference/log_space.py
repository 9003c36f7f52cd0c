"""Forward and backward in logarithms, for the rare record that scaled arithmetic cannot vouch for.

`table[i, k]` holds the logs of what leaves node k towards M, I and D. Its row 0 is the row before.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from hmmlib.compiling import inlined, kernel
from hmmlib.profiles.inference.tables import (
    Codes,
    Floats,
    Tables,
    backward_step,
    forward_step,
    node,
    step_gradient,
)
from hmmlib.profiles.parameters import D, I, M
from hmmlib.vectors import log_of, log_sum

_CELLS_AT_ONCE = 1 << 16
_NEGLIGIBLE = -70.0  # the log of a cell's posterior


@kernel
def rows_at_once(nodes: int, rows: int) -> int:
    """How many rows lie between two checkpoints, so that neither they nor the checkpoints take much room."""
    return min(max(_CELLS_AT_ONCE // nodes, int(rows**0.5)), rows)


@inlined
def standing(emissions: Floats, code: int, table: Floats, i: int, k: int) -> tuple[float, float, float]:
    """The logs of the weights in M_k, I_k and D_k in row i."""
    m, d = (table[i - 1, k - 1, M], table[i, k - 1, D]) if k else (0.0, -np.inf)
    return m + emissions[code, k, M], table[i - 1, k, I] + emissions[code, k, I], d


@inlined
def fill(logs: Tables, codes: Codes, nodes: int, table: Floats, number: Any) -> None:
    """Continue the first `nodes` from `table[0]`, a row for each code, in the arithmetic of `number`."""
    t, emissions = logs
    if t.shape[1] != 9 or emissions.shape[2] != 2 or table.shape[2] != 3:
        return  # Never. Having asked, the compiler knows the strides.
    for i in range(len(codes)):
        diagonal, d, code = 0.0, number(-np.inf), codes[i]
        for k in range(nodes):
            m, ins = diagonal + emissions[code, k, M], table[i, k, I] + emissions[code, k, I]
            to_match, to_insert, d = forward_step(node(t, k, number), (number(m), number(ins), d))
            diagonal = table[i, k, M]
            table[i + 1, k, M], table[i + 1, k, I] = log_of(to_match), log_of(to_insert)
            table[i + 1, k, D] = log_of(d)


@kernel
def _forward(logs: Tables, codes: Codes, table: Floats) -> None:
    fill(logs, codes, len(logs.transitions), table, log_sum)


@kernel
def _backward(logs: Tables, codes: Codes, table: Floats, by_front: Floats, counts: Tables) -> None:
    """Add the counts of these rows. `by_front` holds log(d log P / d what leaves towards M and I)."""
    (t, emissions), by_diagonal = logs, np.empty(len(by_front))
    for i in range(len(codes), 0, -1):
        code, to_delete = codes[i - 1], -np.inf
        for k in range(len(t) - 1, -1, -1):
            to_match, to_insert = by_front[k, M], by_front[k, I]
            share = max(table[i, k, M] + to_match, table[i, k, I] + to_insert, table[i, k, D] + to_delete)
            by_front[k], by_m = -np.inf, -np.inf
            if share < _NEGLIGIBLE:
                to_delete = -np.inf
            else:
                m, ins, d = standing(emissions, code, table, i, k)
                after = log_sum(to_match), log_sum(to_insert), log_sum(to_delete)
                for key, part in enumerate(step_gradient((log_sum(m), log_sum(ins), log_sum(d)), after)):
                    counts.transitions[k, key] += np.exp(t[k, key] + log_of(part))
                before = backward_step(node(t, k, log_sum), after)
                by_m, by_i, to_delete = log_of(before[M]), log_of(before[I]), log_of(before[D])
                counts.emissions[code, k, M] += np.exp(m + by_m)
                counts.emissions[code, k, I] += np.exp(ins + by_i)
                by_front[k, I] = by_i + emissions[code, k, I]
            by_diagonal[k] = by_m + emissions[code, k, M]
        by_front[:-1, M] = by_diagonal[1:]  # what entered M_(k+1) left node k


def log_probability(logs: Tables, codes: Codes, counts: Tables | None = None) -> float:
    """One record's log-probability. If it is finite, its expected counts are added to `counts`."""
    codes, nodes = np.insert(codes, 0, len(logs.emissions) - 1), len(logs.transitions)
    size = rows_at_once(nodes, len(codes))
    table = np.full((size + 1, nodes, 3), -np.inf)
    checkpoints, total = [], 0.0
    for start in range(0, len(codes), size):
        chunk = codes[start : start + size]
        _forward(logs, chunk, table)
        if (top := table[len(chunk)].max()) == -np.inf:
            return top
        if counts is not None:
            checkpoints.append((chunk, table[0].copy(), top))
        table[0], total = table[len(chunk)] - top, total + top  # small logs keep their digits
    if (ending := table[0, -1, M]) > -np.inf and counts is not None:
        by_front = np.full((nodes, 2), -np.inf)
        by_front[-1, M] = -ending
        for chunk, table[0], top in reversed(checkpoints):
            _forward(logs, chunk, table)
            by_front -= top
            _backward(logs, chunk, table, by_front, counts)
    return total + ending
