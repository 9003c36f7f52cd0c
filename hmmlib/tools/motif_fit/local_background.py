"""A Markov chain for each block: the pooled chain, tilted towards the block's own letters.

The tilts act on k-mers of one, two and three bases in turn. How far each goes depends on how much more the
blocks differ than chance allows, so homogeneous DNA keeps the pooled chain. A block and its shuffles have the
same counts, and so the same chain.
"""

from __future__ import annotations

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hmmlib.compiling import inlined, kernel
from hmmlib.formulas import fitting
from hmmlib.sites.background import MarkovBackground
from hmmlib.sites.dna import OTHER
from hmmlib.sites.runs import Bytes, Floats, Integers, Singles
from hmmlib.tools.motif_fit.blocks import Blocks
from hmmlib.tools.motif_fit.tuning import HETEROGENEOUS
from hmmlib.vectors import load4, store

_TILTED_KMERS = 3
_ALL = np.empty(0, np.float32)  # as `shares`: every base belongs to the background
_block_tilt = inlined(fitting.block_tilt)


class LocalBackground(NamedTuple):
    """The `pooled` chain, and how blocks scatter about it: a relative variance for each size of k-mer.

    `rows` are always shaped like `Blocks.codes`, or a stack of such. `shares`, if given, says for one row how
    much of each base is left to the background by the sites.
    """

    pooled: MarkovBackground
    spreads: Floats

    @classmethod
    def fit(cls, blocks: Blocks, rows: Bytes, order: int, shares: Singles = _ALL) -> LocalBackground:
        """The pooled chain by counting, then the spreads by the method of moments, one size after another."""
        rows = np.atleast_2d(rows)
        counts = sum(_count_cells(context_cells(row, order), order, shares) for row in rows)
        pooled, spreads = MarkovBackground(counts + 1), np.zeros(min(order + 1, _TILTED_KMERS))
        measure = partial(_tilt_blocks, blocks.starts, blocks.ends, pooled.contexts, spreads, shares, _ALL)
        for size in range(len(spreads)):
            if size == 0 or spreads[size - 1] > 0:
                excess, scale = np.sum([measure(row) for row in rows], axis=0)
            if excess[size] > HETEROGENEOUS * np.sqrt(2 * scale[size]):
                spreads[size] = excess[size] / scale[size]
        return cls(pooled, spreads)

    def chances(self, blocks: Blocks, rows: Bytes, shares: Singles = _ALL) -> Singles:
        """The probability of each base, given those before it, under its block's chain."""
        chain = self.pooled
        if not self.spreads.any():
            return look_up(chain.contexts, context_cells(rows.ravel(), chain.order)).reshape(rows.shape)
        chances = np.ones(rows.shape, np.float32)
        for row, target in zip(np.atleast_2d(rows), np.atleast_2d(chances), strict=True):
            _tilt_blocks(blocks.starts, blocks.ends, chain.contexts, self.spreads, shares, target, row)
        return chances


@inlined
def _next_context(context: int, base: int, full: int) -> int:
    """The row of `MarkovBackground.contexts` after one more base. Rows from `full` on have a full context."""
    longer = 4 * context + base
    return longer if longer < full else full | longer & full - 1


@kernel
def context_cells(codes: Bytes, order: int) -> NDArray[np.uint16]:
    """Each base's entry in the flat `MarkovBackground.contexts`. A spacer has 0, which no base has."""
    cells, context, full = np.zeros(len(codes), np.uint16), 1, 4**order
    for x in range(len(codes)):
        if codes[x] == OTHER:
            context = 1
        else:
            cells[x], context = 4 * context + codes[x], _next_context(context, codes[x], full)
    return cells


@kernel
def look_up(contexts: Floats, cells: NDArray[np.uint16]) -> Singles:
    """The probability of each base under one chain."""
    chances, flat = np.empty(len(cells), np.float32), contexts.reshape(-1)
    for x in range(len(cells)):
        chances[x] = flat[cells[x]]
    return chances


@kernel
def _count_cells(cells: NDArray[np.uint16], order: int, shares: Singles) -> Floats:
    """How often each base follows each context of `order` bases, outside the sites."""
    counts = np.zeros(8 * 4**order)
    for x in range(len(cells)):
        counts[cells[x]] += shares[x] if len(shares) else 1.0
    return counts.reshape(-1, 4)[4**order :]


@kernel
def _tilt_blocks(
    starts: Integers,
    ends: Integers,
    contexts: Floats,
    spreads: Floats,
    shares: Singles,
    chances: Singles,
    codes: Bytes,
) -> Floats:
    """Write the tilted `chances`. If there are none, return two sums a size for the spread left."""
    full, kept = len(contexts) // 2, 4 ** (len(spreads) - 1)
    seen, due, tilts = np.empty((kept, 4)), np.empty((kept, 4)), np.empty((kept + 1, 4))
    scratch, moments = np.empty((2, kept, 4)), np.zeros((2, len(spreads)))
    rows = np.empty((ends - starts).max(), np.uint32)
    context = 1
    for start, end in zip(starts, ends):  # noqa: B905
        if codes[start] == OTHER:  # a block without a control
            continue
        if start == 0 or codes[start - 1] == OTHER:
            context = 1
        block = codes[start:end]
        seen[:] = due[:] = 0.0
        for i in range(len(block)):
            rows[i] = context
            if context >= full:
                share, recent = np.float64(shares[start + i]) if len(shares) else 1.0, context & kept - 1
                seen[np.uint64(recent), block[i]] += share
                store(due, 4 * recent, load4(due, 4 * recent) + load4(contexts, 4 * context) * share)
            context = _next_context(context, block[i], full)
        tilts[:] = 1.0
        for size in range(len(spreads)):
            if spreads[size] > 0:
                _tilt(seen, due, _fold(seen, due, size, scratch), scratch, spreads[size], tilts)
            elif not len(chances):
                _add_moments(_fold(seen, due, size, scratch), scratch, moments, size)
        if len(chances):
            target = chances[start:end]
            for i in range(len(block)):
                row = rows[i]
                recent = row & kept - 1 if row >= full else kept
                tilted = load4(contexts, 4 * row) * load4(tilts, 4 * recent)
                target[i] = contexts[row, block[i]] * tilts[recent, block[i]] / _total(tilted)
    return moments


@inlined
def _fold(seen: Floats, due: Floats, size: int, folded: Floats) -> int:
    """Sum `seen` and `due` by the last `size` bases of their contexts; return how many sums that makes."""
    count, half = 1 << 2 * size, seen.size
    for context in range(len(seen)):
        at, own, expected = 4 * (context & count - 1), load4(seen, 4 * context), load4(due, 4 * context)
        store(folded, at, own if context < count else own + load4(folded, at))
        store(folded, half + at, expected if context < count else expected + load4(folded, half + at))
    return count


@inlined
def _tilt(seen: Floats, due: Floats, count: int, folded: Floats, spread: float, tilts: Floats) -> None:
    """Move `tilts` and `due` towards the `folded` counts. The last tilts are for the first bases of a run."""
    for context in range(count):
        for base in range(4):
            folded[0, context, base] = _block_tilt(folded[0, context, base], folded[1, context, base], spread)
    for context in range(len(tilts) if count == 1 else len(due)):
        store(tilts, 4 * context, load4(tilts, 4 * context) * load4(folded, 4 * (context & count - 1)))
    for context in range(len(due)):
        tilted = load4(due, 4 * context) * load4(folded, 4 * (context & count - 1))
        store(due, 4 * context, tilted * (_total(load4(seen, 4 * context)) / (_total(tilted) + 1e-300)))


@inlined
def _add_moments(count: int, folded: Floats, moments: Floats, size: int) -> None:
    """Add the squared deviations beyond the multinomial's, and the squared means."""
    for context in range(count):
        seen, due = load4(folded, 4 * context), load4(folded, folded.size // 2 + 4 * context)
        squares, total = _total(due * due), _total(due) + 1e-300
        moments[0, size] += _total((seen - due) * (seen - due)) - total + squares / total
        moments[1, size] += squares


@inlined
def _total(four: Any) -> float:
    return four[0] + four[1] + four[2] + four[3]
