"""The likeliest path: the forward step at zero temperature, and a walk back from End."""

from __future__ import annotations

import numpy as np

from hmmlib.compiling import kernel
from hmmlib.profiles.inference.log_space import fill, rows_at_once, standing
from hmmlib.profiles.inference.tables import Codes, Floats, Indices, Tables
from hmmlib.profiles.parameters import D, I, M
from hmmlib.vectors import max_plus


@kernel
def _forward(logs: Tables, codes: Codes, nodes: int, table: Floats) -> None:
    fill(logs, codes, nodes, table, max_plus)


@kernel
def viterbi(logs: Tables, word: Codes) -> tuple[float, Indices]:
    """The log weight of the word's likeliest path, and how often that visits each node's M, I and D.

    Among equal paths, the walk back prefers M to I to D. Only every few rows are kept, and the rows
    between are computed again as the walk reaches them.
    """
    t, emissions = logs
    codes = np.empty(len(word) + 1, np.uint8)
    codes[0], codes[1:] = len(emissions) - 1, word
    size = rows_at_once(len(t), len(codes))
    chunks = -(-len(codes) // size)
    table, checkpoints = np.empty((size + 1, len(t), 3)), np.empty((chunks, len(t), 3))
    table[size] = -np.inf
    for chunk in range(chunks):
        table[0] = checkpoints[chunk] = table[size]
        _forward(logs, codes[chunk * size :][:size], len(t), table)
    best, visits = table[(len(codes) - 1) % size + 1, -1, M], np.zeros((len(t), 3), np.int64)
    if best == -np.inf:
        return best, visits

    i, k, towards, chunk = len(word), len(t) - 1, M, chunks - 1
    while i > 0 or k > 0:
        if i < chunk * size:
            chunk -= 1
            table[0] = checkpoints[chunk]
            _forward(logs, codes[chunk * size :][:size], k + 1, table)
        m, ins, d = standing(emissions, codes[i], table, i - chunk * size + 1, k)
        m, ins, d = m + t[k, 3 * M + towards], ins + t[k, 3 * I + towards], d + t[k, 3 * D + towards]
        towards = M if m >= max(ins, d) else I if ins >= d else D
        visits[k, towards] += 1
        if towards != D:
            i -= 1
        if towards != I:
            k -= 1
    return best, visits
