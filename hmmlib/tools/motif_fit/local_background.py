"""A Markov chain for each block: the pooled chain, tilted towards the block's own letters.

The tilts act in stages: on G and C together, and then on k-mers of one, two and three bases. How far each
goes depends on how much more the blocks differ than chance allows, so homogeneous DNA keeps the pooled chain.
A block and its shuffles have the same counts, and so the same chain.
"""

from __future__ import annotations

import math
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hmmlib.compiling import inlined, kernel
from hmmlib.formulas import fitting
from hmmlib.sites.background import MarkovBackground
from hmmlib.sites.dna import OTHER, complement
from hmmlib.sites.runs import Bytes, Floats, Integers, Singles
from hmmlib.tools.motif_fit.blocks import UNTILTED, Blocks
from hmmlib.tools.motif_fit.tuning import HETEROGENEOUS, SHARED_SPREAD, TILTED_KMERS
from hmmlib.vectors import Lanes, load4, store

ALL = np.empty(0, np.float32)  # as `shares`: every base belongs to the background
_NOT_DRAWN = np.empty((0, 6), np.float32)
_block_tilt = inlined(fitting.block_tilt)


class LocalBackground(NamedTuple):
    """The `pooled` chain of all blocks, the `central` one that is tilted, and each stage's relative variance.

    Pooling uneven blocks makes G and C seem to follow each other. The central chain is free of that.

    `rows` are always shaped like `Blocks.codes`, or a stack of such. `shares`, if given, says for one row how
    much of each base is left to the background by the sites. Each base is then left out of its own tilt.
    """

    pooled: MarkovBackground
    central: MarkovBackground
    spreads: Floats
    shared: Floats = UNTILTED  # for each part, the tilts that it has in common with others

    @property
    def is_even(self) -> bool:
        return not (self.spreads.any() or len(self.shared))

    @classmethod
    def even(cls, chain: MarkovBackground) -> LocalBackground:
        """One chain for all blocks."""
        return cls(chain, chain, np.zeros(2))

    @classmethod
    def fit(cls, blocks: Blocks, rows: Bytes, order: int, shares: Singles = ALL) -> LocalBackground:
        """The spreads by the method of moments, in turns with scaling the central chain to the counts."""
        rows = np.atleast_2d(rows)
        counts = sum(count_cells(context_cells(row, order), order, shares) for row in rows)
        pooled = central = MarkovBackground(counts + 1)
        spreads = np.zeros(1 + min(order + 1, TILTED_KMERS))
        shared = _shared_tilts(blocks, shares) if len(blocks.cuts.places) else blocks.levels
        for turn in range(len(spreads) + 1):
            measure = partial(
                _tilt_blocks, *blocks.parts, shared, central.contexts, spreads, shares, _NOT_DRAWN, ALL
            )
            (excess, slope), (seen, due) = (np.sum(sums, 0) for sums in zip(*map(measure, rows), strict=True))
            differ = excess > HETEROGENEOUS * np.sqrt(2 * np.maximum(slope, 1))
            if not (differ.any() or spreads.any() or len(shared)):
                break
            # A stage waits for those before it, which may explain its excess.
            spreads = np.where(
                differ & (np.arange(len(spreads)) < max(turn, 1)), excess / np.maximum(slope, 1), 0
            )
            scale = np.tile((seen + 1) / (due + 1), (4**order // len(seen), 1))
            central = MarkovBackground(central.transitions * scale)
        return cls(pooled, central, spreads, shared)

    def chances(
        self, blocks: Blocks, rows: Bytes, shares: Singles = ALL, rng: np.random.Generator | None = None
    ) -> Singles:
        """The probability of each base, given those before it, under its block's chain.

        With `rng`, the tilts of single bases are drawn from their posterior, and need leave out no base.
        """
        chain = self.central
        if self.is_even:
            return look_up(chain.contexts, context_cells(rows.ravel(), chain.order)).reshape(rows.shape)
        chances = np.ones(rows.shape, np.float32)
        deviates = rng.standard_normal((len(blocks.parts[0]), 6), np.float32) if rng else _NOT_DRAWN
        for row, target in zip(np.atleast_2d(rows), np.atleast_2d(chances), strict=True):
            _tilt_blocks(
                *blocks.parts, self.shared, chain.contexts, self.spreads, shares, deviates, target, row
            )
        return chances


def _shared_tilts(blocks: Blocks, shares: Singles) -> Floats:
    """Those of the parts' levels, and then of all the parts that lie between the same shared steps."""
    ranks, seen = blocks.ranks(), _count_parts(blocks.codes, *blocks.parts, shares)
    levels = blocks.levels if len(blocks.levels) else np.ones_like(seen)
    due = levels * seen.sum(0)
    due *= (seen.sum(1) / due.sum(1))[:, None]
    all_seen, all_due = (
        np.stack([np.bincount(ranks, column) for column in each.T], 1) for each in (seen, due)
    )
    return levels * fitting.block_tilt(all_seen, all_due, SHARED_SPREAD)[ranks]


@kernel
def _count_parts(codes: Bytes, starts: Integers, ends: Integers, shares: Singles) -> Floats:
    counts = np.full((len(starts), 4), 1e-9)
    for part, own in enumerate(counts):
        for x in range(starts[part], ends[part]):
            own[codes[x]] += shares[x] if len(shares) else 1.0
    return counts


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
def count_cells(cells: NDArray[np.uint16], order: int, shares: Singles) -> Floats:
    """How often each base follows each context of `order` bases, outside the sites."""
    counts = np.zeros(8 * 4**order)
    for x in range(len(cells)):
        counts[cells[x]] += shares[x] if len(shares) else 1.0
    return counts.reshape(-1, 4)[4**order :]


@kernel
def _tilt_blocks(
    starts: Integers,
    ends: Integers,
    shared: Floats,
    contexts: Floats,
    spreads: Floats,
    shares: Singles,
    deviates: Singles,
    chances: Singles,
    codes: Bytes,
) -> tuple[Floats, Floats]:
    """Write the tilted `chances`, or if there are none, measure the blocks.

    That gives `_add_moments`' sums for each stage, and the counts that are seen and due in all.
    """
    full, kept = len(contexts) // 2, 4 ** (len(spreads) - 2)
    seen, due, tilts = np.empty((kept, 4)), np.empty((kept, 4)), np.empty((kept + 1, 4))
    pulls = np.empty(
        (2, kept, 4)
    )  # by how much one count raises the log of its tilts: the first, and the rest
    folded, moments = np.empty((2, kept, 4)), np.zeros((2, len(spreads)))
    totals = np.zeros((2, kept, 4))
    rows = np.empty((ends - starts).max(), np.uint32)
    context = 1
    for part in range(len(starts)):
        start, end = starts[part], ends[part]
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
        tilts[:], pulls[:] = 1.0, 0.0
        if len(shared):
            store(folded, 0, load4(shared, 4 * part))
            _multiply(seen, due, 1, folded, tilts)
        for stage in range(len(spreads)):
            if spreads[stage] == 0 and len(chances):
                continue
            count = _fold(seen, due, stage, folded)
            if not len(chances):
                _add_moments(count, folded, moments, stage)
            if spreads[stage] > 0:
                if len(deviates) and stage < 2:
                    _draw_tilts(folded, spreads[stage], deviates[part], stage, tilts)
                elif len(shares) and len(chances):
                    _add_pulls(count, folded, spreads[stage], pulls, min(stage, 1))
                _tilt(seen, due, count, folded, spreads[stage], tilts)
        for at in range(0, 0 if len(chances) else seen.size, 4):
            store(totals, at, load4(totals, at) + load4(seen, at))
            store(totals, seen.size + at, load4(totals, seen.size + at) + load4(due, at))
        target = chances[start:end]
        for i in range(len(target)):
            row, base = rows[i], block[i]
            recent = row & kept - 1 if row >= full else kept
            total = _total(load4(contexts, 4 * row) * load4(tilts, 4 * recent))
            chance = contexts[row, base] * tilts[recent, base] / total
            if len(shares) and row >= full:
                # A base that helped to predict itself would favour the background over a site.
                pair = chance + contexts[row, complement(base)] * tilts[recent, complement(base)] / total
                rise = pulls[0, recent, base] * (1 - pair) + pulls[1, recent, base] * (1 - chance)
                chance /= 1 + shares[start + i] * rise
            target[i] = chance
    return moments, totals


@inlined
def _fold(seen: Floats, due: Floats, stage: int, folded: Floats) -> int:
    """Sum `seen` and `due` over the contexts that a stage does not tell apart; return how many are left.

    At the first stage, a base and its complement both get their sum.
    """
    count, half = 1 << 2 * max(stage - 1, 0), seen.size
    for context in range(len(seen)):
        at, own, expected = 4 * (context & count - 1), load4(seen, 4 * context), load4(due, 4 * context)
        store(folded, at, own if context < count else own + load4(folded, at))
        store(folded, half + at, expected if context < count else expected + load4(folded, half + at))
    for base in range(2 if stage == 0 else 0):
        for kind in range(2):
            folded[kind, 0, base] += folded[kind, 0, complement(base)]
            folded[kind, 0, complement(base)] = folded[kind, 0, base]
    return count


@inlined
def _add_pulls(count: int, folded: Floats, spread: float, pulls: Floats, kind: int) -> None:
    for context in range(pulls.shape[1]):
        for base in range(4):
            pulls[kind, context, base] += 1 / (1 / spread + folded[0, context & count - 1, base])


@inlined
def _draw_tilts(folded: Floats, spread: float, deviates: Singles, stage: int, tilts: Floats) -> None:
    """Move the `tilts` as a draw from their posterior would, which is taken to be log-normal."""
    for base in range(4):
        variance = 1 / (1 / spread + folded[0, 0, base])
        deviate = deviates[2 + base if stage else min(base, complement(base))]
        tilts[:, base] *= math.exp(deviate * math.sqrt(variance) - variance / 2)


@inlined
def _tilt(seen: Floats, due: Floats, count: int, folded: Floats, spread: float, tilts: Floats) -> None:
    """Move `tilts` and `due` towards the `folded` counts."""
    for context in range(count):
        for base in range(4):
            folded[0, context, base] = _block_tilt(folded[0, context, base], folded[1, context, base], spread)
    _multiply(seen, due, count, folded, tilts)


@inlined
def _multiply(seen: Floats, due: Floats, count: int, folded: Floats, tilts: Floats) -> None:
    """`tilts` and `due` by the factors in `folded`. The last tilts are for the first bases of a run."""
    for context in range(len(tilts) if count == 1 else len(due)):
        store(tilts, 4 * context, load4(tilts, 4 * context) * load4(folded, 4 * (context & count - 1)))
    for context in range(len(due)):
        tilted = load4(due, 4 * context) * load4(folded, 4 * (context & count - 1))
        store(due, 4 * context, tilted * (_total(load4(seen, 4 * context)) / (_total(tilted) + 1e-300)))


@inlined
def _add_moments(count: int, folded: Floats, moments: Floats, stage: int) -> None:
    """Add the squared deviations beyond the multinomial's, and their slope in the spread.

    By chance, their variance is twice that slope.
    """
    once = 0.5 if stage == 0 else 1.0  # The first stage holds each of its counts twice.
    for context in range(count):
        seen, due = load4(folded, 4 * context), load4(folded, folded.size // 2 + 4 * context)
        total, squares = once * _total(due) + 1e-100, once * _total(due * due)
        moments[0, stage] += once * _total((seen - due) * (seen - due)) - total + squares / total
        moments[1, stage] += squares - 2 * once * _total(due * due * due) / total + (squares / total) ** 2


@inlined
def _total(four: Lanes) -> float:
    return four[0] + four[1] + four[2] + four[3]
