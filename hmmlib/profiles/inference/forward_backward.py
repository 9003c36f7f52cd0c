"""Forward and backward for eight records at once, in scaled float64.

One scale a row cannot span a long run of deletes, so each strip of `STRIP` nodes has its own power of
two in each row. A `floor` is added to every cell, so nothing underflows and the result is an upper
bound. The callers then measure how much of the result is due to the floor.

`values[i + 1, k]` holds what leaves node k after i letters, towards M, I and D. `emissions[code, k]` holds
the probabilities of M_k and I_k, and its last row starts a record: only M_0 emits it.
`scales[i + 1, strip]` holds the strip's power and largest value, and the factors that brought its own
last row, and what came from the strip before, to that power.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numba import njit

from hmmlib.compiling import kernel
from hmmlib.profiles.parameters import D, I, M
from hmmlib.vectors import (
    LANES,
    add_pairs,
    exponent,
    gather_pairs,
    larger,
    load,
    power_of_two,
    smaller,
    spread,
    store,
)

STRIP = 32
POWER, PEAK, OWN, FROM_MATCH, FROM_DELETE = range(SCALES := 5)
# A strip peaks near 2**TOP. A factor clamped at 2**-1022 then errs by far less than the floor.
TOP, FLOOR, RAISED_FLOOR = 300.0, 2.0**-690, 2.0**-620
TINY = 2.0**-500  # keeps the backward pass out of the slow subnormal numbers
NOTHING = -1e15  # the power of two that stands for zero


@kernel
def _shaped(t: Any, emissions: Any, values: Any) -> bool:
    """Always true. Having asked, the compiler knows the strides, and keeps its registers for the loops."""
    return t.shape[1:] == (3, 3) and emissions.shape[2] == 2 and values.shape[2:] == (3, LANES)


@njit(inline="always")
def _row_codes(codes: Any, starts: Any, lengths: Any, i: int, first: int, stride: int) -> Any:
    """Each lane's i-th code, plus `stride` a lane. Row 0, and rows past a record's end, read `first`."""

    def code(lane: int) -> Any:
        return (np.int64(codes[starts[lane] + i - 1]) if 0 < i <= lengths[lane] else first) + stride * lane

    return code(0), code(1), code(2), code(3), code(4), code(5), code(6), code(7)


@kernel
def _forward(model: Any, group: Any, floor: float, tables: Any, logs: Any) -> None:
    """Write to `logs` each record's log-probability, and how many bits its cells kept above the floor.

    Lengths ascend. Tables of one row are updated in place.
    """
    (t, emissions), (codes, starts, lengths), (values, scales) = model, group, tables
    if not _shaped(t, emissions, values):
        return
    nodes, keep, margin = len(t), int(len(values) > 1), spread(-NOTHING)
    for k in range(nodes):
        for state in range(3):
            store(values, (0, k, state), spread(floor))
        store(scales, (0, k // STRIP, POWER), spread(NOTHING))
        store(scales, (0, k // STRIP, PEAK), spread(floor))
    for i in range(lengths[LANES - 1] + 1):
        old, new = i * keep, (i + 1) * keep
        letters = _row_codes(codes, starts, lengths, i, len(emissions) - 1, 0)
        diagonal, diagonal_power = spread(1.0), spread(NOTHING if i else 0.0)
        d, d_power, d_floor = spread(1.0), spread(NOTHING), spread(0.0)
        for strip in range(scales.shape[1]):
            old_power = load(scales, (old, strip, POWER))
            entering = larger(diagonal_power + exponent(diagonal), d_power + exponent(d))
            power = larger(old_power + exponent(load(scales, (old, strip, PEAK))), entering) - TOP
            own = power_of_two(larger(old_power - power, -1022.0))
            from_match = power_of_two(larger(diagonal_power - power, -1022.0))
            from_delete = power_of_two(larger(d_power - power, -1022.0))
            d, peak, factor = d * from_delete, spread(0.0), from_match
            least_match, least_insert = spread(np.inf), spread(np.inf)
            for k in range(strip * STRIP, min(strip * STRIP + STRIP, nodes)):
                match, insert = gather_pairs(emissions, letters, k)
                m, ins = diagonal * factor * match, load(values, (old, k, I)) * own * insert
                diagonal, factor = load(values, (old, k, M)), own
                to_match = floor + t[k, M, M] * m + t[k, I, M] * ins + t[k, D, M] * d
                to_insert = floor + t[k, M, I] * m + t[k, I, I] * ins + t[k, D, I] * d
                d = floor + t[k, M, D] * m + t[k, I, D] * ins + t[k, D, D] * d
                store(values, (new, k, M), to_match)
                store(values, (new, k, I), to_insert)
                store(values, (new, k, D), d)
                peak = larger(peak, larger(to_match, to_insert))
                least_match, least_insert = smaller(least_match, to_match), smaller(least_insert, to_insert)
            # Rescaling lifts the floor with the values. Without DI, no insert starts from row 0's deletes.
            d_floor = larger(d_floor + d_power - power, 0.0)
            lifted = larger(d_floor, larger(old_power, diagonal_power) - power)
            margin = smaller(
                margin, exponent(smaller(least_match, least_insert) if i else least_match) - lifted
            )
            store(scales, (new, strip, POWER), power)
            store(scales, (new, strip, PEAK), peak)
            store(scales, (new, strip, OWN), own)
            store(scales, (new, strip, FROM_MATCH), from_match)
            store(scales, (new, strip, FROM_DELETE), from_delete)
            diagonal_power, d_power = old_power, power
        for lane in range(LANES if i >= lengths[0] else 0):
            if lengths[lane] == i:
                shift = scales[new, -1, POWER, lane] + TOP
                logs[lane, 0] = np.log(values[new, -1, M, lane] * 2.0**-TOP) + shift * np.log(2.0)
                logs[lane, 1] = margin[lane] - np.log2(floor)


@kernel
def _backward(model: Any, group: Any, tables: Any, tallies: Any) -> None:
    """Differentiate `_forward`: `moves * t` and `emitted` gain each lane's expected counts.

    `after[k]` is the derivative of the log-probability by what enters M_k and I_k.
    """
    (t, emissions), (codes, starts, lengths), (values, scales) = model, group, tables
    after, moves, emitted = tallies
    if not _shaped(t, emissions, values) or moves.shape[1:] != (3, 3, LANES) or after.shape[1:] != (2, LANES):
        return
    nodes, first = len(t), len(emissions) - 1
    for k in range(nodes):
        store(after, (k, M), spread(0.0))
        store(after, (k, I), spread(0.0))
    for i in range(lengths[LANES - 1], -1, -1):
        letters = _row_codes(codes, starts, lengths, i, first, 0)
        places = _row_codes(codes, starts, lengths, i, first, len(emissions))
        for lane in range(LANES):
            after[nodes, M, lane] = 1 / values[i + 1, -1, M, lane] if lengths[lane] == i else 0.0
        by_match, by_delete = load(after, (nodes, M)), spread(0.0)
        for strip in range(scales.shape[1] - 1, -1, -1):
            own = load(scales, (i + 1, strip, OWN))
            for k in range(min(strip * STRIP + STRIP, nodes) - 1, strip * STRIP - 1, -1):
                from_match, from_delete = own, spread(1.0)
                if k == strip * STRIP:
                    from_match = load(scales, (i + 1, strip, FROM_MATCH))
                    from_delete = load(scales, (i + 1, strip, FROM_DELETE))
                match, insert = gather_pairs(emissions, letters, k)
                m = (load(values, (i, k - 1, M)) if k else spread(1.0)) * from_match * match
                d = load(values, (i + 1, k - 1, D)) * from_delete if k else spread(0.0)
                ins, by_insert = load(values, (i, k, I)) * own * insert, load(after, (k, I))
                for x, here in ((M, m), (I, ins), (D, d)):
                    store(moves, (k, x, M), load(moves, (k, x, M)) + here * by_match)
                    store(moves, (k, x, I), load(moves, (k, x, I)) + here * by_insert)
                    store(moves, (k, x, D), load(moves, (k, x, D)) + here * by_delete)
                by_m = TINY + t[k, M, M] * by_match + t[k, M, I] * by_insert + t[k, M, D] * by_delete
                by_i = TINY + t[k, I, M] * by_match + t[k, I, I] * by_insert + t[k, I, D] * by_delete
                by_d = TINY + t[k, D, M] * by_match + t[k, D, I] * by_insert + t[k, D, D] * by_delete
                add_pairs(emitted, places, k, m * by_m, ins * by_i)
                by_match, by_delete = load(after, (k, M)), by_d * from_delete
                store(after, (k, M), by_m * match * from_match)
                store(after, (k, I), by_i * insert * own)


@kernel
def score_groups(model: Any, groups: Any, floor: float, tables: Any, logs: Any) -> None:
    """`_forward` for each group of records."""
    codes, starts, lengths = groups
    for g in range(len(starts)):
        _forward(model, (codes, starts[g], lengths[g]), floor, tables, logs[g])


@kernel
def count_groups(
    model: Any, groups: Any, tables: Any, tallies: Any, logs: Any, slots: Any, counts: Any
) -> None:
    """Add each record's expected counts to `counts[slot, k]`: 9 transitions, then M and I for each code.

    A record whose paths do not all come from Begin, as some came from the floor, gets a log of NaN instead.
    """
    (t, emissions), (codes, starts, lengths), (_, moves, emitted) = model, groups, tallies
    for g in range(len(starts)):
        group = codes, starts[g], lengths[g]
        _forward(model, group, FLOOR, tables, logs[g])
        moves[:], emitted[:] = 0.0, 0.0
        _backward(model, group, tables, tallies)
        for lane in range(LANES):
            first, slot = lane * len(emissions), slots[g, lane]
            if not abs(emitted[first + len(emissions) - 1, 0, M] - 1) < 1e-11:
                logs[g, lane, 0] = np.nan
            elif slot >= 0:
                for k in range(len(t)):
                    for x in range(3):
                        for y in range(3):
                            counts[slot, k, 3 * x + y] += t[k, x, y] * moves[k, x, y, lane]
                    for code in range(len(emissions) - 1):
                        counts[slot, k, 9 + 2 * code] += emitted[first + code, k, M]
                        counts[slot, k, 10 + 2 * code] += emitted[first + code, k, I]
