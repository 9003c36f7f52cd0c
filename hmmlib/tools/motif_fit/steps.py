"""Where the composition steps within a block, which a wide and vague motif would imitate.

The share of a pair of bases is modelled as a hidden level that is now and then drawn afresh. The steps are
drawn from their posterior, not set where they are likeliest. Given such a draw, the bases between two steps
are still in random order, so they can be shuffled. Notebook 7b shows why.
"""

from __future__ import annotations

from typing import NamedTuple, TypeAlias

import numpy as np

from hmmlib.compiling import inlined, kernel
from hmmlib.sites.runs import Bytes, Floats, Integers
from hmmlib.tools.motif_fit import tuning
from hmmlib.tools.motif_fit.tuning import STEP_BIN

Pairs: TypeAlias = tuple[int, ...]  # of bases, each as a bit for each of its codes
STRONG, PURINES, AMINO = 0b0110, 0b0101, 0b0011
ALL_PAIRS: Pairs = (STRONG, PURINES, AMINO)  # Their shares settle the composition.
_COUNTS = np.arange(STEP_BIN + 1)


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
    pair: int, codes: Bytes, starts: Integers, ends: Integers, rng: np.random.Generator
) -> Levels:
    """The share of `pair` along these blocks. One that is shorter than a bin has the usual share."""
    some = rng.random(len(starts)) * (ends - starts).sum() < tuning.STEP_SAMPLE
    contents, shares, rate = _fit_levels(*_count_bins(pair, codes, starts[some], ends[some]), rng)
    counts, heads = _count_bins(pair, codes, starts, ends)
    levels, _ = _draw_bins(counts, heads, _bin_chances(contents), shares, rate, rng)
    changes = np.setdiff1d(np.flatnonzero(levels[1:] != levels[:-1]) + 1, heads)
    blocks = heads.searchsorted(changes, "right") - 1
    steps = starts[blocks] + STEP_BIN * (changes - heads[blocks])
    usual = shares @ contents
    content = np.append(contents, usual)[:, None]  # The last is for the blocks without a bin.
    tilts = np.where(members(pair), content / usual, (1 - content) / (1 - usual))
    at_starts = np.where(np.diff(heads), np.append(levels, 0)[heads[:-1]], len(contents))
    before = steps.searchsorted(starts)
    return Levels(
        np.insert(steps, before, starts), tilts[np.insert(levels[changes], before, at_starts)], steps
    )


def _fit_levels(counts: Bytes, heads: Integers, rng: np.random.Generator) -> tuple[Floats, Floats, float]:
    """By stochastic EM: each level's content and share of the draws, and the chance of a draw at a bin."""
    odds = (counts.sum() + 1) / (STEP_BIN * len(counts) - counts.sum() + 1) * np.exp(tuning.LEVELS)
    contents = first = odds / (1 + odds)
    shares, rate = np.full(len(first), 1 / len(first)), tuning.STEP_RATE
    blocks, weight = np.count_nonzero(np.diff(heads)), tuning.LEVEL_WEIGHT
    for _ in range(tuning.STEP_ROUNDS):
        levels, draws = _draw_bins(counts, heads, _bin_chances(contents), shares, rate, rng)
        bases = STEP_BIN * np.bincount(levels, minlength=len(first))
        contents = (np.bincount(levels, counts, len(first)) + weight * first) / (bases + weight)
        shares = (draws + 0.5) / (draws + 0.5).sum()
        rate = min((draws.sum() - blocks + 1) / (len(counts) - blocks + 2), tuning.MOST_STEP_RATE)
    return contents, shares, rate


def _bin_chances(contents: Floats) -> Floats:
    """Of a bin with each count of the pair, at each level."""
    return contents ** _COUNTS[:, None] * (1 - contents) ** _COUNTS[::-1, None]


@inlined
def is_in(pair: int, base: int) -> int:
    return pair >> base & 1


@kernel
def _count_bins(pair: int, codes: Bytes, starts: Integers, ends: Integers) -> tuple[Bytes, Integers]:
    """The bases of `pair` in each whole bin, and the number of each block's first bin."""
    heads = np.zeros(len(starts) + 1, np.int64)
    for b in range(len(starts)):
        heads[b + 1] = heads[b] + (ends[b] - starts[b]) // STEP_BIN
    counts = np.zeros(heads[-1], np.uint8)
    for b, start in enumerate(starts):
        block, own = codes[start:], counts[heads[b] : heads[b + 1]]
        for i in range(len(own)):
            for x in range(STEP_BIN * i, STEP_BIN * (i + 1)):
                own[i] += is_in(pair, block[x])
    return counts, heads


@kernel
def _draw_bins(
    counts: Bytes, heads: Integers, chances: Floats, shares: Floats, rate: float, rng: np.random.Generator
) -> tuple[Bytes, Integers]:
    """Each bin's level, drawn backwards from the filtered posterior, and how often each level was new."""
    levels, draws = np.empty(len(counts), np.uint8), np.zeros(len(shares), np.int64)
    filtered = np.empty(((heads[1:] - heads[:-1]).max() + 1, len(shares)))
    filtered[0] = shares
    for head, end in zip(heads[:-1], heads[1:]):  # noqa: B905
        for i in range(end - head):
            total = 0.0
            for level, share in enumerate(shares):
                ahead = (1 - rate) * filtered[i, level] + rate * share
                filtered[i + 1, level] = ahead * chances[counts[head + i], level]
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
