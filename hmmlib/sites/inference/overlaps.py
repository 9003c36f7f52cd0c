"""Where a long stream may be cut, so that its chunks are solved side by side and in little memory.

A block of `width` windows with total weight Y holds no site with a chance of at least 1 / (1 + Y), whatever
lies around it, and an empty block makes its two sides independent. So what lies beyond an overlap reaches
through it with at most the product of Y / (1 + Y) over its blocks. An overlap grows until that is far below
rounding error.
"""

import numpy as np

from hmmlib.compiling import kernel
from hmmlib.sites.inference.weights import PADDING, Factors, weigh
from hmmlib.sites.runs import Floats, Stream, encode

GRAIN = 32  # cuts and overlaps are multiples of this
_FORGOTTEN = 1e-20


@kernel
def round_up(count: int) -> int:
    """The next multiple of `GRAIN`."""
    return -(-count // GRAIN) * GRAIN


@kernel
def overlap(weights: Floats, cut: int, direction: int | np.int64, limit: int, width: int, root: float) -> int:
    """How many windows to the left (-1) or right (1) of `cut` make an overlap; above `limit` if none do."""
    reach, x, size, empty = 1.0, cut - (direction < 0), 0, 0
    while reach > _FORGOTTEN:
        if size + width > limit:
            return limit + 1
        total = 0.0
        for i in range(width):
            weight = weights[np.uint64(2 * x)] + weights[np.uint64(2 * x + 1)]
            total, x, empty = total + weight, x + direction, empty + 1 if weight == 0 else 0
            if empty == width:  # the gap between two runs, wherever the blocks fall
                return size + i + 1
        total = total if root == 1 else total**root
        reach, size = reach * min(total, 1 / (1 + 1 / total)), size + width
    return size


@kernel
def _both_overlaps(stream: Stream, factors: Factors, cut: int, limit: int) -> int:
    """An overlap that serves on both sides of `cut`, or -1 if it would be longer than `limit`."""
    if cut == 0 or cut >= stream.positions[-1]:
        return 0
    width, trial, context = factors.width, 16 * factors.width, factors.order
    while True:
        excerpt = encode(stream, cut - trial - context, cut + trial + width)
        weights = np.empty(4 * trial + PADDING)
        weigh(factors, excerpt, context, context + 2 * trial, weights)
        needed = 0
        for direction in -1, 1:
            needed = max(needed, overlap(weights, trial, direction, trial, width, factors.root))
        if needed <= trial:
            return round_up(needed + context)
        if trial >= limit:
            return -1
        trial *= 4


@kernel
def extent(stream: Stream, factors: Factors, start: int, step: int) -> tuple[int, int, int, int]:
    """The span that begins at `start`, as the four bounds of its left overlap, itself and its right overlap.

    Cuts are tried every `step` windows. A span runs on through any that fail, and none begins at one.
    """
    size, end, limit = round_up(stream.positions[-1]), start, min(step, 1 << 17) // 2
    left = right = _both_overlaps(stream, factors, start, limit)
    while left >= 0 and (end == start or right < 0):
        end = min(end + step, size)
        right = _both_overlaps(stream, factors, end, limit)
    return max(start - left, 0), start, end, min(end + right, size)
