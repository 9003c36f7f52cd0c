"""The transfer recursion Z[x + 1] = Z[x] + y[x] Z[x - width], with y[x] the weight of the window at x.

The forward pass gives log Z and the *filtered* chance y[x] Z[x - width] / Z[x + 1] of a site at x, which
holds when no later window may have one. The backward pass multiplies that by the chance that the next
`width` windows are free, which gives the posterior.

Both solvers report on the windows from `start` to `end` of an excerpt, and return their
share of log Z. They fill `posterior` and `filtered` unless these are empty.
"""

from typing import Any

import numpy as np
from numba import njit

from hmmlib.compiling import kernel
from hmmlib.sites.inference.overlaps import overlap, round_up
from hmmlib.sites.inference.weights import PADDING, Factors, weigh
from hmmlib.sites.runs import Excerpt, Floats
from hmmlib.vectors import aligned, exceeds, larger, load8, part_pairs, smaller, store, transpose_pairs

_LANE = 3072  # windows in each of a batch's eight lanes, so that its work arrays stay in cache
_RESCALE_AT = 1e150


@kernel
def solve(
    factors: Factors, excerpt: Excerpt, start: int, end: int, posterior: Floats, filtered: Floats
) -> float:
    """Solve batches of eight neighbouring lanes at once, each lane with an overlap on both sides."""
    width, backwards, log_partition = factors.width, len(posterior) > 0, 0.0
    room = round_up(16 * width)
    while start < end:
        lane = min(max(_LANE, room), (end - start) // 8)
        weights = aligned(2 * (8 * lane + 2 * room) + PADDING)
        weigh(factors, excerpt, start - room, start + 8 * lane + room, weights)
        lead = trail = 0
        for cut in range(room, room + 8 * lane, lane):
            lead = max(lead, overlap(weights, cut, np.int64(-1), room, width, 1.0))
            if backwards:
                trail = max(trail, overlap(weights, cut + lane, np.int64(1), room, width, 1.0))
        if max(lead, trail) > room:
            room = min(4 * room, round_up(len(excerpt.fourmers) + 2 * width))
            continue
        lead, trail = (lead + 3) // 4 * 4, (trail + 3) // 4 * 4
        kept = aligned(16 * (lane + trail) if backwards else 0)
        log_partition += _forward(weights[2 * (room - lead) :], width, lead, lane, trail, kept)
        for chances, blocking in (filtered, 0.0), (posterior, 1.0):
            if len(chances):
                _backward(weights[2 * room :], width, lane, trail, kept, blocking, chances[start:])
        start += 8 * lane
    return log_partition


@kernel
def ring_size(width: int) -> int:
    """A power of two with room for `width + 1` steps."""
    ring = 2
    while ring <= width:
        ring *= 2
    return ring


@njit(inline="always")
def _two_lanes(weights: Floats, x: int, lane: int) -> Any:
    """Four windows of two lanes in turn, with their strands added up."""
    plus, minus = part_pairs(load8(weights, 2 * x), load8(weights, 2 * (x + lane)))
    return plus + minus


@kernel
def _forward(weights: Floats, width: int, lead: int, lane: int, trail: int, kept: Floats) -> float:
    """The lanes' shares of log Z. From `lead` on, keep Z[x - width] / Z[x + 1] and the filtered chance."""
    ring = ring_size(width)
    recent = aligned(8 * ring)
    recent[:] = 1.0
    total, log_partition = load8(recent, 0), 0.0
    for x in range(0, lead + lane + trail, 4):
        step = x
        for weight in transpose_pairs(
            _two_lanes(weights, x, lane),
            _two_lanes(weights, x + 2 * lane, lane),
            _two_lanes(weights, x + 4 * lane, lane),
            _two_lanes(weights, x + 6 * lane, lane),
        ):
            lagged = load8(recent, 8 * (step - width & ring - 1))
            total += weight * lagged
            store(recent, 8 * (step + 1 & ring - 1), total)
            if len(kept) and x >= lead:
                share = lagged / total
                store(kept, 16 * (step - lead), share)
                store(kept, 16 * (step - lead) + 8, share * weight)
            step += 1
        if step == lead or step == lead + lane or exceeds(total, _RESCALE_AT):
            if lead < step <= lead + lane:
                for i in range(8):
                    log_partition += np.log(total[i])
            for i in range(0, 8 * ring, 8):
                store(recent, i, load8(recent, i) / total)
            total /= total
    return log_partition


@kernel
def _backward(
    weights: Floats, width: int, lane: int, trail: int, kept: Floats, blocking: float, chances: Floats
) -> None:
    """Write the posterior into `chances`, or with `blocking` 0 for 1, the filtered chances."""
    ring = ring_size(width)
    recent, shares = aligned(8 * ring), aligned(32)
    recent[:] = 0.0
    free = load8(recent, 0) + 1.0
    for x in range(lane + trail - 4, -1, -4):
        for i in 3, 2, 1, 0:
            chance = load8(kept, 16 * (x + i) + 8) * blocking
            store(shares, 8 * i, load8(kept, 16 * (x + i)) * free)
            store(recent, 8 * (x + i & ring - 1), chance * free)
            free = free * larger(1.0 - chance, 0.0) + load8(recent, 8 * (x + i + width & ring - 1))
        if x < lane:
            # Turn four steps of all lanes back into four windows of each lane, on two strands.
            at = 2 * x
            for two_lanes in transpose_pairs(
                load8(shares, 0), load8(shares, 8), load8(shares, 16), load8(shares, 24)
            ):
                for one_lane in part_pairs(two_lanes, two_lanes):
                    store(chances, at, smaller(load8(weights, at) * one_lane, 1.0))
                    at += 2 * lane


@kernel
def solve_in_logs(
    factors: Factors,
    excerpt: Excerpt,
    start: int,
    end: int,
    posterior: Floats,
    filtered: Floats,
    first: int,
    before: Floats,
    after: Floats,
) -> float:
    """Solve one window at a time from `first` to `end`, carrying the state at each end over to the other.

    `before` is log Z[x - width], ..., log Z[x], less log Z[x]. `after` is the posteriors of the next `width`
    windows, and then the chance that none of them has a site.
    """
    width, log_partition, weights = factors.width, 0.0, np.empty(2 * _LANE + PADDING)
    for low in range(first, end, _LANE):
        weigh(factors, excerpt, low, low + _LANE, weights)
        part = 0.0
        for x in range(low, min(low + _LANE, end)):
            plus = factors.root * np.log(weights[2 * (x - low)]) + before[0]
            minus = factors.root * np.log(weights[2 * (x - low) + 1]) + before[0]
            growth = np.logaddexp(np.logaddexp(0.0, plus), minus)
            for i in range(width):
                before[i] = before[i + 1] - growth
            part += growth if x >= start else 0.0
            for chances in posterior, filtered:
                if len(chances):
                    chances[x, 0], chances[x, 1] = np.exp(plus - growth), np.exp(minus - growth)
        log_partition += part
    for x in range(end - 1 if len(posterior) else -1, first - 1, -1):
        chance, free = min(posterior[x, 0] + posterior[x, 1], 1.0), min(after[width], 1.0)
        posterior[x, 0] *= free
        posterior[x, 1] *= free
        after[width] = free * (1 - chance) + after[width - 1]
        for i in range(width - 1, 0, -1):
            after[i] = after[i - 1]
        after[0] = chance * free
    return log_partition
