"""The likeliest placement: the forward step at zero temperature, and its traceback.

A site of weight 1 or less cannot raise a placement's weight. So the step runs on the other windows alone,
which are few, and needs no overlaps between chunks: where `width` windows in a row are light, the two sides
are independent.
"""

from typing import NamedTuple

import numpy as np

from hmmlib.compiling import kernel
from hmmlib.sites.inference.chunks import Chunk
from hmmlib.sites.inference.weights import BATCH, PADDING, Factors, weigh
from hmmlib.sites.runs import Excerpt, Floats, Integers
from hmmlib.sites.steps import forward_step
from hmmlib.vectors import aligned, exceeds, larger, load8, log_of, max_plus

TIE = 1e-12  # weights this close are equal but for rounding, as on the two strands of a palindrome
_NEAR = 8  # few heavy windows clash with as many earlier ones
_RECENTRE_AT = 100.0  # small logs keep their last digits, however long the record


class Placement(NamedTuple):
    """A chunk's sites, each as `2 * window + strand`."""

    settled: Integers
    contested: Integers  # heavy windows that may clash with those of another chunk
    logs: Floats  # their log weights


def place(chunk: Chunk) -> Placement:
    """The best sites between the chunk's first and last gap that no site can span."""
    sites, logs = _heavy_windows(chunk.factors, *chunk.windows, chunk.origin)
    np.log(logs, out=logs)  # NumPy's works on vectors, and numba's does not.
    logs *= chunk.factors.root
    first, last = _outer_gaps(sites, chunk.factors.width)
    settled = _best_placement(sites[first:last], logs[first:last], chunk.factors.width)
    contested = np.concatenate([sites[:first], sites[last:]])
    return Placement(settled, contested, np.concatenate([logs[:first], logs[last:]]))


def join(placements: list[Placement], width: int) -> Integers:
    """The ascending sites of the whole stream."""
    if not placements:
        return np.empty(0, np.int64)
    settled, contested, logs = zip(*placements, strict=True)
    sites = np.concatenate(
        [*settled, _best_placement(np.concatenate(contested), np.concatenate(logs), width)]
    )
    sites.sort(kind="stable")  # which merges the two ascending parts
    return sites


@kernel
def _heavy_windows(
    factors: Factors, excerpt: Excerpt, start: int, end: int, origin: int
) -> tuple[Integers, Floats]:
    """The windows that weigh over 1, as sites on the heavier strand, and their weights."""
    sites, heavy, found = np.empty(end - start + 8, np.int64), np.empty(end - start + 8), np.uint64(0)
    weights, eights = aligned(2 * BATCH + PADDING), np.empty(BATCH // 8 + 1, np.uint64)
    for low in range(start, end, BATCH):
        size = min(BATCH, end - low)
        weigh(factors, excerpt, low, low + size, weights)
        weights[2 * size : 2 * size + 16] = 0.0
        # Sift eight windows at a time, then one at a time, with no branch for the processor to guess.
        flagged = 0
        for first in range(0, 2 * size, 16):
            eights[np.uint64(flagged)] = first
            flagged += exceeds(larger(load8(weights, first), load8(weights, first + 8)), 1.0)
        before = found
        for eight in eights[:flagged]:
            for offset in range(0, 16, 2):
                at = sites[found] = eight + np.uint64(offset)
                found += np.uint64(max(weights[at], weights[at + np.uint64(1)]) > 1)
        for i in range(before, found):
            plus, minus = weights[np.uint64(sites[i])], weights[np.uint64(sites[i] + 1)]
            sites[i] += 2 * (origin + low) + (minus > plus * (1 + TIE))
            heavy[i] = max(plus, minus)
    return sites[:found], heavy[:found]


@kernel
def _outer_gaps(sites: Integers, width: int) -> tuple[int, int]:
    """The first and last of the sites that clash with none before them, apart from the very first."""
    first, last = min(1, len(sites)), len(sites) - 1
    while first < len(sites) and sites[first] // 2 - sites[first - 1] // 2 <= width:
        first += 1
    while last > first and sites[last] // 2 - sites[last - 1] // 2 <= width:
        last -= 1
    return first, max(first, last)


@kernel
def _best_placement(sites: Integers, logs: Floats, width: int) -> Integers:
    """Those of these ascending sites that make the heaviest placement. Ties go to the left."""
    # `best[i]` is for the sites before the i-th, and `clear` counts those that leave the i-th free.
    best, taken = np.empty(len(sites) + 1), np.empty(len(sites), np.bool_)
    best[0], total, clear = 0.0, 0.0, 0
    for i in range(len(sites)):
        reach, clashes = (sites[i] & -2) - 2 * width, _NEAR
        if i >= _NEAR:  # Counting takes no branch, and a search takes one that cannot be guessed.
            clashes = 0
            for j in range(_NEAR):
                clashes += sites[np.uint64(i - _NEAR + j)] >= reach
        if clashes < _NEAR:
            clear = i - clashes
        else:
            while sites[np.uint64(clear)] < reach:
                clear += 1
        lagged, previous = best[np.uint64(clear)], total
        total = best[i + 1] = log_of(forward_step(max_plus(previous), max_plus(logs[i]), max_plus(lagged)))
        taken[i] = total > previous + TIE
        if lagged > _RECENTRE_AT:
            for j in range(clear, i + 2):
                best[np.uint64(j)] -= lagged
            total -= lagged
    chosen, first, reach = np.empty(len(sites), np.int64), len(sites), np.iinfo(np.int64).max
    for i in range(len(sites) - 1, -1, -1):
        site = chosen[np.uint64(first - 1)] = sites[np.uint64(i)]
        fits = taken[np.uint64(i)] & (site < reach)
        first, reach = first - fits, (site & -2) - 2 * width if fits else reach
    return chosen[first:].copy()
