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
    weights = aligned(2 * BATCH + PADDING)
    for low in range(start, end, BATCH):
        size = min(BATCH, end - low)
        weigh(factors, excerpt, low, low + size, weights)
        weights[2 * size : 2 * size + 16] = 0.0
        for first in range(0, 2 * size, 16):
            if exceeds(larger(load8(weights, first), load8(weights, first + 8)), 1.0):
                for at in range(first, first + 16, 2):
                    plus, minus = weights[np.uint64(at)], weights[np.uint64(at + 1)]
                    if max(plus, minus) > 1:
                        sites[found] = 2 * low + at + (minus > plus * (1 + TIE))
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
        taken[i] &= windows[i] <= limit
        if taken[i]:
            limit = windows[i] - width - 1
    return np.flatnonzero(taken)
