"""The likeliest placement: the forward step at zero temperature, and its traceback.

A site of weight 1 or less cannot raise a placement's weight. So the step runs on the other windows alone,
which are few, and needs no overlaps between chunks.
"""

import numpy as np

from hmmlib.compiling import kernel
from hmmlib.sites.inference.weights import BATCH, PADDING, Factors, weigh
from hmmlib.sites.runs import Excerpt, Floats, Integers
from hmmlib.sites.steps import forward_step
from hmmlib.vectors import aligned, exceeds, larger, load8, log_of, max_plus

TIE = 1e-12  # weights this close are equal but for rounding, as on the two strands of a palindrome
_RECENTRE_AT = 100.0  # small logs keep their last digits, however long the record


@kernel
def heavy_windows(factors: Factors, excerpt: Excerpt, start: int, end: int) -> tuple[Integers, Floats]:
    """The windows that weigh over 1: `2 * window + strand` for the heavier strand, and the log weight."""
    sites, logs, found = np.empty(end - start, np.int64), np.empty(end - start), 0
    weights, eights = aligned(2 * BATCH + PADDING), np.empty(BATCH // 8 + 1, np.uint64)
    heavy = np.empty(BATCH + 8, np.uint64)
    for low in range(start, end, BATCH):
        size = min(BATCH, end - low)
        weigh(factors, excerpt, low, low + size, weights)
        weights[2 * size : 2 * size + 16] = 0.0
        # Sift eight windows at a time, then one at a time, with no branch for the processor to guess.
        flagged = kept = 0
        for first in range(0, 2 * size, 16):
            eights[np.uint64(flagged)] = first
            flagged += exceeds(larger(load8(weights, first), load8(weights, first + 8)), 1.0)
        for eight in eights[:flagged]:
            for offset in range(0, 16, 2):
                at = heavy[np.uint64(kept)] = eight + np.uint64(offset)
                kept += (weights[at] > 1) | (weights[at + np.uint64(1)] > 1)
        for at in heavy[:kept]:
            plus, minus = weights[at], weights[at + np.uint64(1)]
            sites[found] = 2 * low + np.int64(at) + (minus > plus * (1 + TIE))
            logs[found] = factors.root * np.log(max(plus, minus))
            found += 1
    return sites[:found].copy(), logs[:found].copy()


@kernel
def best_placement(windows: Integers, logs: Floats, width: int) -> Integers:
    """Which of these ascending windows make the heaviest placement. Ties go to the left."""
    # `best[i]` is for the windows before the i-th, and `clear` counts those that leave the i-th free.
    best, taken, clear = np.zeros(len(windows) + 1), np.empty(len(windows), np.bool_), 0
    for i in range(len(windows)):
        while windows[clear] < windows[i] - width:
            clear += 1
        best[i + 1] = log_of(forward_step(max_plus(best[i]), max_plus(logs[i]), max_plus(best[clear])))
        taken[i] = best[i + 1] > best[i] + TIE
        if best[clear] > _RECENTRE_AT:
            best[clear : i + 2] -= best[clear]
    limit = windows[-1] if len(windows) else 0
    for i in range(len(windows) - 1, -1, -1):
        if windows[i] > limit:
            taken[i] = False
        elif taken[i]:
            limit = windows[i] - width - 1
    return np.flatnonzero(taken)
