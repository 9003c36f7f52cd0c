"""Where the composition steps within a block, which a wide and vague motif would imitate.

The odds of a pair of bases are modelled as a hidden level that is now and then drawn afresh. The steps are
drawn from their posterior, not set where they are likeliest. Given such a draw, the bases between two steps
are still in random order, so they can be shuffled. Notebook 7b shows why.

Any two pairs set the third's share too, so each pair's levels are drawn given those of the others.
"""

from __future__ import annotations

from functools import reduce
from itertools import product
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from hmmlib.compiling import inlined, kernel
from hmmlib.sites.runs import Bytes, Floats, Integers
from hmmlib.tools.motif_fit import tuning
from hmmlib.tools.motif_fit.tuning import STEP_BIN

Pairs: TypeAlias = tuple[int, ...]  # of bases, each as a bit for each of its codes
STRONG, PURINES, AMINO = 0b0110, 0b0101, 0b0011
ALL_PAIRS: Pairs = (STRONG, PURINES, AMINO)  # Their shares settle the composition.
_ANY_BASE = 0b1111
_COUNTS = np.arange(STEP_BIN + 1)
_UNDRAWN = len(tuning.LEVELS)  # a further level, at the usual odds


def members(pair: int) -> Integers:
    """For each base, 1 if it is of `pair`."""
    return pair >> np.arange(4) & 1


def same_side(pair: int) -> Floats:
    """For each two bases, 1 if both or neither are of `pair`."""
    return np.equal.outer(members(pair), members(pair)).astype(float)


class Levels(NamedTuple):
    """From each of the `firsts` on, the four bases are so many times as common as usual: their `tilts`.

    The `steps` are those of the firsts that lie inside a block.
    """

    firsts: Integers
    tilts: Floats
    steps: Integers

    def tilts_at(self, places: Integers) -> Floats:
        return self.tilts[self.firsts.searchsorted(places, "right") - 1]


def draw_levels(
    pairs: Pairs, codes: Bytes, starts: Integers, ends: Integers, rng: np.random.Generator
) -> Levels:
    """The composition along these blocks, in which a code that is no base is missing data.

    A block that is shorter than a bin has the usual composition.
    """
    some = rng.random(len(starts)) * (ends - starts).sum() < tuning.STEP_SAMPLE
    model = _Model(pairs, _Bins(pairs, codes, starts[some], ends[some]), rng)
    bins = _Bins(pairs, codes, starts, ends)
    for which in (*range(len(pairs)), *range(len(pairs) - 1)):  # The first had no others to allow for.
        model.draw(which, bins)
    states, heads = bins.states(), bins.heads
    changes = np.setdiff1d(np.flatnonzero(states[1:] != states[:-1]) + 1, heads)
    blocks = heads.searchsorted(changes, "right") - 1
    steps = starts[blocks] + STEP_BIN * (changes - heads[blocks])
    at_starts = np.where(np.diff(heads), np.append(states, 0)[heads[:-1]], -1)
    before = steps.searchsorted(starts)
    tilts = model.tilts()[np.insert(states[changes].astype(np.int64), before, at_starts)]
    return Levels(np.insert(steps, before, starts), tilts, steps)


class _Bins:
    """Their `bases`, and each pair's `counts` and drawn `levels`. Block `b`'s begin at `heads[b]`."""

    def __init__(self, pairs: Pairs, codes: Bytes, starts: Integers, ends: Integers) -> None:
        self.heads = np.append(0, np.cumsum((ends - starts) // STEP_BIN))
        self.bases = _count_bins(_ANY_BASE, codes, starts, self.heads)
        self.counts = [_count_bins(pair, codes, starts, self.heads) for pair in pairs]
        self.levels = [np.full(self.heads[-1], _UNDRAWN, np.uint8) for _ in pairs]

    def states(self, without: int | None = None) -> NDArray[np.uint16]:
        """The levels of each bin, as the digits of one number."""
        states = np.zeros(self.heads[-1], np.uint16)
        for which, levels in enumerate(self.levels):
            if which != without:
                states = (_UNDRAWN + 1) * states + levels
        return states


class _Model:
    """For each pair: its levels' `odds`, their `shares` of the draws, and the chance of a draw at a bin.

    The pairs step independently, and their odds multiply. All is learned from `bins` by stochastic EM.
    """

    def __init__(self, pairs: Pairs, bins: _Bins, rng: np.random.Generator) -> None:
        self.pairs, self.rng = pairs, rng
        totals = np.array([counts.sum() for counts in bins.counts])
        usual = (totals + 1) / (bins.bases.sum() - totals + 1)
        self.odds = np.outer(usual, np.exp([*tuning.LEVELS, 0]))
        self.shares = np.full((len(pairs), _UNDRAWN), 1 / _UNDRAWN)
        self.rates = np.full(len(pairs), tuning.STEP_RATE)
        first = self.odds[:, :-1] / (1 + self.odds[:, :-1])
        for _, which in product(range(tuning.STEP_ROUNDS), range(len(pairs))):
            self._learn(which, bins, first[which])

    def draw(self, which: int, bins: _Bins) -> Integers:
        """Draw one pair's levels, given the others', and return how often each was new."""
        contents, counts = self._contents(which)[:, None, None], bins.counts[which]
        chances = contents ** _COUNTS[:, None, None] * (1 - contents) ** _COUNTS[:, None]
        rows = len(_COUNTS) * (len(_COUNTS) * bins.states(without=which) + counts) + (bins.bases - counts)
        bins.levels[which], draws = _draw_bins(
            rows, bins.heads, chances.reshape(-1, _UNDRAWN), self.shares[which], self.rates[which], self.rng
        )
        return draws

    def tilts(self) -> Floats:
        """A row for each state. The last is for bases without a bin."""
        compositions = self._compositions().reshape(-1, 4)
        weights = reduce(np.multiply.outer, np.pad(self.shares, ((0, 0), (0, 1)))).ravel()
        tilts = compositions / (weights @ compositions)
        tilts[-1] = 1
        return tilts

    def _learn(self, which: int, bins: _Bins, first: Floats) -> None:
        """Draw one pair's levels, and scale their odds to the counts. The `first` contents are a prior."""
        draws, contents = self.draw(which, bins), self._contents(which)
        levels, weight = bins.levels[which], tuning.LEVEL_WEIGHT
        cells = _UNDRAWN * bins.states(without=which) + levels
        bases = np.bincount(cells, bins.bases, contents.size).reshape(contents.shape)
        bases[-1] += weight
        seen = np.bincount(levels, bins.counts[which], _UNDRAWN) + weight * first
        due, total = (bases * contents).sum(0), bases.sum(0)
        self.odds[which, :-1] *= seen / (total - seen) * (total - due) / due
        self.shares[which] = (draws + 0.5) / (draws + 0.5).sum()
        blocks = np.count_nonzero(np.diff(bins.heads))
        self.rates[which] = min(
            (draws.sum() - blocks + 1) / (len(levels) - blocks + 2), tuning.MOST_STEP_RATE
        )

    def _compositions(self) -> Floats:
        """With an axis for each pair's level."""
        weights = np.ones(4)
        for pair, odds in zip(self.pairs, self.odds, strict=True):
            weights = weights[..., None, :] * odds[:, None] ** members(pair)
        return weights / weights.sum(-1, keepdims=True)

    def _contents(self, which: int) -> Floats:
        """One pair's share of the bases, by the others' state and its own level."""
        contents = np.moveaxis(self._compositions() @ members(self.pairs[which]), which, -1)
        return contents.reshape(-1, _UNDRAWN + 1)[:, :-1]


@inlined
def is_in(pair: int, base: int) -> int:
    return pair >> base & 1


@kernel
def _count_bins(pair: int, codes: Bytes, starts: Integers, heads: Integers) -> Bytes:
    counts = np.zeros(heads[-1], np.uint8)
    for b, start in enumerate(starts):
        block, own = codes[start:], counts[heads[b] : heads[b + 1]]
        for i in range(len(own)):
            for x in range(STEP_BIN * i, STEP_BIN * (i + 1)):
                own[i] += is_in(pair, block[x])
    return counts


@kernel
def _draw_bins(
    rows: NDArray[np.uint16],
    heads: Integers,
    chances: Floats,
    shares: Floats,
    rate: float,
    rng: np.random.Generator,
) -> tuple[Bytes, Integers]:
    """Each bin's level, drawn backwards from the filtered posterior, and how often each level was new."""
    levels, draws = np.empty(len(rows), np.uint8), np.zeros(len(shares), np.int64)
    filtered = np.empty(((heads[1:] - heads[:-1]).max() + 1, len(shares)))
    filtered[0] = shares
    for head, end in zip(heads[:-1], heads[1:]):  # noqa: B905
        for i in range(end - head):
            total = 0.0
            for level, share in enumerate(shares):
                ahead = (1 - rate) * filtered[i, level] + rate * share
                filtered[i + 1, level] = ahead * chances[rows[head + i], level]
                total += filtered[i + 1, level]
            for level in range(len(shares)):
                filtered[i + 1, level] *= 1 / total
        level = -1
        for i in range(end - head, 0, -1):
            afresh = rate * shares[level]
            if level < 0 or rng.random() * ((1 - rate) * filtered[i, level] + afresh) < afresh:
                level, left = 0, rng.random()
                while level < len(shares) - 1 and left > filtered[i, level]:
                    level, left = level + 1, left - filtered[i, level]
                draws[level] += 1
            levels[head + i - 1] = level
    return levels, draws
