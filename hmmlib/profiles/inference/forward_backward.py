"""Forward and backward for `LANES` records at once, in scaled float64.

One scale a row cannot span a long run of deletes, so each strip of `STRIP` nodes has its own power of
two in each row. A `floor` is added to every cell, so nothing underflows and the result is an upper
bound. The callers then measure how much of the result is due to the floor.

A strip goes through many rows before the next strip starts, so it works within the processor's first
cache. It needs only the edge that the strip before left, and can be computed again from that.

A record's likely paths cross a strip in a few of its rows. The backward pass can keep to those, since the
edges say what share of the paths it would leave out.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numba.np.unsafe import ndarray

from hmmlib.compiling import inlined, kernel
from hmmlib.profiles.inference.tables import (
    Batch,
    Floats,
    Indices,
    Tables,
    backward_step,
    forward_step,
    node,
    step_gradient,
)
from hmmlib.profiles.parameters import D, I, M
from hmmlib.vectors import (
    LANES,
    Lanes,
    add_pairs,
    exceeds,
    exponent,
    gather_pairs,
    lane_array,
    larger,
    load,
    power_of_two,
    smaller,
    spread,
    store,
)

to_fixed_tuple: Any = ndarray.to_fixed_tuple
variable: Any = np.int64  # numba would compile a kernel once more for each literal argument

STRIP = 32
# A strip peaks near 2**TOP. A factor clamped at 2**-1022 then errs by far less than the floor.
TOP, FLOOR, RAISED_FLOOR = 300.0, 2.0**-690, 2.0**-620
TINY = 2.0**-500  # keeps the backward pass out of the slow subnormal numbers
NOTHING = -1e15  # the power of two that stands for zero
SCORED_ROWS = 256  # taken at a time where no backward pass follows
KEPT_BYTES = 1 << 24  # more cells than this are cheaper to compute again than to fetch from memory

# An edge holds what leaves a strip in one row, and its power of two. In bits: how far rescaling has lifted
# the floor under that delete, and the least by which a cell of the row has so far kept above the floor.
TO_MATCH, TO_DELETE, POWER, LIFT, HEADROOM = range(EDGE := 5)
# The factors that bring a strip's own last row, and the edge before it, to its power in this row.
OWN, FROM_MATCH, FROM_DELETE = range(3)


class Workspace(NamedTuple):
    """The forward recursion's memory. Every array has a further last axis of lanes."""

    letters: Indices  # (rows,)
    front: Floats  # (strips, STRIP, 2): what left each node towards M and I in its strip's latest row
    levels: Floats  # (strips, 2): the power of two of the front, and its largest value
    edges: Floats  # (strips + 1, rows + 1, EDGE), from the row before on; or one edge, overwritten
    cells: Floats  # (kept strips, rows, STRIP, 3): the weights in M, I and D
    factors: Floats  # (kept strips, rows, 3)


class Derivatives(NamedTuple):
    """The backward recursion's memory: derivatives of each lane's log-probability."""

    by_standing: Floats  # (STRIP, 2, LANES): by the weights in M and I, in one row
    by_edge: Floats  # (rows, 2, LANES)
    by_transition: Floats  # (nodes, 9, LANES)


class Tally(NamedTuple):
    """Where the derivatives by the logs of the emissions go, which count their uses."""

    emitted: Floats  # (slots * codes, nodes, 2)
    slots: Indices  # (LANES,)
    weights: Floats  # (LANES,)


def workspace(nodes: int, rows: int, backward: bool) -> Workspace:
    """Room for records of under `rows` letters. Without `backward`, longer ones fit too."""
    strips = -(-nodes // STRIP)
    kept = min(max(KEPT_BYTES // (rows * STRIP * 3 * LANES * 8), 1), strips) if backward else 0
    return Workspace(
        np.empty((rows, LANES), np.int64),
        lane_array(strips, STRIP, 2),
        lane_array(strips, 2),
        lane_array(strips + 1 if backward else 1, rows + 1, EDGE),
        lane_array(kept, rows, STRIP, 3),
        lane_array(kept, rows, 3),
    )


def derivatives(nodes: int, rows: int) -> Derivatives:
    """Room for the backward pass over records of under `rows` letters."""
    return Derivatives(lane_array(STRIP, 2), lane_array(rows, 2), lane_array(nodes, 9))


@inlined
def _shaped(profile: Tables, work: Workspace) -> bool:
    """Always true. Having asked, the compiler knows the strides, and keeps its registers for the loops."""
    return (
        (profile.transitions.shape[1] == 9)
        & (profile.emissions.shape[2] == 2)
        & (work.front.shape[1:] == (STRIP, 2, LANES))
        & (work.edges.shape[2:] == (EDGE, LANES))
        & (work.cells.shape[2:] == (STRIP, 3, LANES))
    )


@kernel
def _begin(profile: Tables, batch: Batch, group: int, first_row: int, rows: int, work: Workspace) -> None:
    """Set the letters of these rows, and the edge before the first strip, where only Begin has weight."""
    letters, edges, start_code = work.letters, work.edges, len(profile.emissions) - 1
    for lane in range(LANES):
        start, length = batch.starts[group, lane], batch.lengths[group, lane]
        for row in range(rows):
            i = first_row + row
            letters[row, lane] = batch.codes[start + i - 1] if 0 < i <= length else start_code
    for row in range(rows + 1):
        store(edges, (0, row, TO_MATCH), spread(1.0))
        store(edges, (0, row, TO_DELETE), spread(1.0))
        store(edges, (0, row, POWER), spread(NOTHING if first_row + row else 0.0))
        store(edges, (0, row, LIFT), spread(0.0))
        store(edges, (0, row, HEADROOM), spread(-NOTHING))


@kernel
def _forward_strip(
    profile: Tables, strip: int, first_row: int, rows: int, floor: float, work: Workspace, slot: int
) -> None:
    """Take one strip through these rows, and keep its cells in `slot` unless that is negative."""
    if not _shaped(profile, work):
        return
    t, emissions = profile.transitions[strip * STRIP :][:STRIP], profile.emissions
    all_letters, front, levels, edges, cells, factors = work
    before, after = min(strip, len(edges) - 1), min(strip + 1, len(edges) - 1)
    if first_row == 0:
        front[strip], levels[strip, 0], levels[strip, 1] = 0.0, NOTHING, floor
    power, peak = load(levels, (strip, 0)), load(levels, (strip, 1))
    corner, corner_power = load(edges, (before, 0, TO_MATCH)), load(edges, (before, 0, POWER))
    store(edges, (after, 0, TO_MATCH), load(front, (strip, len(t) - 1, M)) + floor)
    store(edges, (after, 0, POWER), power)
    fading = np.log2(max(t[:, 3 * D + D].prod(), 2.0**-1000))  # of what crosses the strip by deletes alone
    for row in range(rows):
        letters, edge = to_fixed_tuple(all_letters[row], LANES), row + 1
        d, d_power = load(edges, (before, edge, TO_DELETE)), load(edges, (before, edge, POWER))
        entering = larger(corner_power + exponent(corner), d_power + exponent(d))
        old_power, power = power, larger(power + exponent(peak), entering) - TOP
        own = power_of_two(larger(old_power - power, -1022.0))
        from_match = power_of_two(larger(corner_power - power, -1022.0))
        from_delete = power_of_two(larger(d_power - power, -1022.0))
        # Rescaling lifts the floor with the values.
        d_lift = larger(load(edges, (before, edge, LIFT)) + d_power - power, 0.0)
        lift = larger(d_lift, larger(old_power, corner_power) - power)

        # The front gets its floor as it is rescaled, where the addition costs nothing.
        under = larger(own, 1.0) * floor
        diagonal, d, peak, least = corner * from_match, d * from_delete, spread(floor), spread(np.inf)
        for k in range(len(t)):
            match, insert = gather_pairs(emissions, letters, strip * STRIP + k)
            here = diagonal * match, (load(front, (strip, k, I)) * own + under) * insert, d
            if slot >= 0:
                store(cells, (slot, row, k, M), here[M])
                store(cells, (slot, row, k, I), here[I])
                store(cells, (slot, row, k, D), here[D])
            to_match, to_insert, d = forward_step(node(t, k, float), here)
            diagonal = load(front, (strip, k, M)) * own + under
            store(front, (strip, k, M), to_match)
            store(front, (strip, k, I), to_insert)
            peak = larger(peak, larger(to_match, to_insert))
            least = smaller(least, smaller(to_match, to_insert))
        if first_row + row == 0:  # Without DI, no insert starts from row 0's deletes.
            least = spread(np.inf)
            for k in range(len(t)):
                least = smaller(least, load(front, (strip, k, M)))

        corner, corner_power = load(edges, (before, edge, TO_MATCH)), d_power
        headroom = smaller(load(edges, (before, edge, HEADROOM)), exponent(least) - lift)
        store(edges, (after, edge, TO_MATCH), load(front, (strip, len(t) - 1, M)) + floor)
        store(edges, (after, edge, TO_DELETE), d + floor)
        store(edges, (after, edge, POWER), power)
        store(edges, (after, edge, LIFT), larger(d_lift + fading, 0.0))
        store(edges, (after, edge, HEADROOM), headroom)
        if slot >= 0:
            store(factors, (slot, row, OWN), own)
            store(factors, (slot, row, FROM_MATCH), from_match)
            store(factors, (slot, row, FROM_DELETE), from_delete)
    store(levels, (strip, 0), power)
    store(levels, (strip, 1), peak)


@inlined
def _crossing(edges: Floats, by_edge: Floats, edge: int, row: int) -> Lanes:
    """The share of each record's paths that cross this edge in this row."""
    matching = load(edges, (edge, row + 1, TO_MATCH)) * load(by_edge, (row, TO_MATCH))
    return matching + load(edges, (edge, row + 1, TO_DELETE)) * load(by_edge, (row, TO_DELETE))


@kernel
def _rows_in_use(edges: Floats, by_edge: Floats, strip: int, rows: int, negligible: float) -> int:
    """`rows`, less the last ones, in which only a `negligible` share of the paths leave the strip."""
    late = _crossing(edges, by_edge, strip + 1, rows - 1)
    while negligible and rows > 1 and not exceeds(late, negligible):
        rows -= 1
        late += _crossing(edges, by_edge, strip + 1, rows - 1)
    return rows


@kernel
def _backward_strip(
    profile: Tables,
    strip: int,
    rows: int,
    negligible: float,
    work: Workspace,
    slot: int,
    back: Derivatives,
    tally: Tally,
) -> None:
    """Differentiate `_forward_strip`, taking `by_edge` from the edge after it to the edge before.

    It stops at a row before which only a `negligible` share of the paths enter the strip.
    """
    (by_standing, by_edge, by_transition), emitted, weight = back, tally.emitted, load(tally.weights, 0)
    strides = by_standing.shape[1:], by_transition.shape[1:], emitted.shape[2]
    if not _shaped(profile, work) or strides != ((2, LANES), (9, LANES), 2):
        return
    t, emissions, first = profile.transitions[strip * STRIP :][:STRIP], profile.emissions, strip * STRIP
    all_letters, cells, factors, places = work.letters, work.cells, work.factors, np.empty(LANES, np.int64)
    # The letters and the factors are those of the row after, and `by_standing` is overwritten as it is used.
    letters, own, from_match = to_fixed_tuple(all_letters[0], LANES), spread(0.0), spread(0.0)
    by_standing[:], early = 0.0, spread(0.0)
    for row in range(rows):
        early += _crossing(work.edges, by_edge, strip + 1, row)
    for row in range(rows - 1, -1, -1):
        to_match, to_delete = load(by_edge, (row, TO_MATCH)), load(by_edge, (row, TO_DELETE))
        match, _ = gather_pairs(emissions, letters, first)
        store(by_edge, (row, TO_MATCH), load(by_standing, (0, M)) * match * from_match)
        for k in range(len(t) - 1, -1, -1):
            match, insert = gather_pairs(emissions, letters, first + k)
            after = to_match, load(by_standing, (k, I)) * insert * own + TINY, to_delete
            to_match = load(by_standing, (k, M)) * match * own + TINY
            by_m, by_i, to_delete = backward_step(node(t, k, float), after)
            store(by_standing, (k, M), by_m)
            store(by_standing, (k, I), by_i)
            m, i = load(cells, (slot, row, k, M)), load(cells, (slot, row, k, I))
            gradient = step_gradient((m, i, load(cells, (slot, row, k, D))), after)
            for key in range(9):
                store(by_transition, (first + k, key), load(by_transition, (first + k, key)) + gradient[key])
        store(by_edge, (row, TO_DELETE), to_delete * load(factors, (slot, row, FROM_DELETE)))
        own, from_match = load(factors, (slot, row, OWN)), load(factors, (slot, row, FROM_MATCH))

        for lane in range(LANES):
            places[lane] = tally.slots[lane] * len(emissions) + all_letters[row, lane]
        letters, tallies = to_fixed_tuple(all_letters[row], LANES), to_fixed_tuple(places, LANES)
        for k in range(len(t)):  # a loop of its own, or the two would run out of registers
            matched = load(cells, (slot, row, k, M)) * load(by_standing, (k, M))
            inserted = load(cells, (slot, row, k, I)) * load(by_standing, (k, I))
            add_pairs(emitted, tallies, first + k, matched * weight, inserted * weight)
        early -= _crossing(work.edges, by_edge, strip, row)
        if negligible and strip and not exceeds(early, negligible):
            by_edge[:row] = 0.0
            return


@inlined
def _log_probability(work: Workspace, row: int, lane: int) -> float:
    value, power = work.edges[-1, row + 1, TO_MATCH, lane], work.edges[-1, row + 1, POWER, lane]
    return np.log(value * 2.0**-TOP) + (power + TOP) * np.log(2.0)


@kernel
def forward_scaled(profile: Tables, batch: Batch, floor: float, work: Workspace) -> tuple[Floats, Floats]:
    """Each record's log-probability, and the least number of bits by which its cells kept above `floor`."""
    logs, headroom = np.empty(batch.starts.shape), np.full(batch.starts.shape, np.inf)
    for group, lengths in enumerate(batch.lengths):
        for first_row in range(0, lengths[-1] + 1, len(work.letters)):
            rows = min(len(work.letters), lengths[-1] + 1 - first_row)
            _begin(profile, batch, group, first_row, rows, work)
            for strip in range(len(work.front)):
                _forward_strip(profile, strip, first_row, rows, floor, work, variable(-1))
            for lane in range(LANES):
                last, least = lengths[lane] - first_row, headroom[group, lane]
                for row in range(min(last + 1, rows)):
                    least = min(least, work.edges[0, row + 1, HEADROOM, lane])
                headroom[group, lane] = least
                if 0 <= last < rows:
                    logs[group, lane] = _log_probability(work, last, lane)
    return logs, headroom - np.log2(floor)


@kernel
def forward_backward_scaled(
    profile: Tables,
    batch: Batch,
    weights: Floats,
    slots: Indices,
    negligible: float,
    work: Workspace,
    back: Derivatives,
    counts: Tables,
) -> Floats:
    """Each record's log-probability. Its slot of `counts` gains its expected counts, times its weight.

    A record whose paths do not all come from Begin, as some came from the floor, gets NaN, and spoils its
    slot unless its weight is 0.
    At each end of each strip, the counts may leave out a `negligible` share of a record's paths.
    """
    logs, strips = np.empty(batch.starts.shape), len(work.front)
    first_kept, first_row = strips - len(work.cells), variable(0)
    t, emitted = profile.transitions, counts.emissions.reshape(-1, len(profile.transitions), 2)
    for group, lengths in enumerate(batch.lengths):
        rows, tally = lengths[-1] + 1, Tally(emitted, slots[group], weights[group])
        _begin(profile, batch, group, first_row, rows, work)
        for strip in range(strips):
            _forward_strip(profile, strip, first_row, rows, FLOOR, work, strip - first_kept)
        back.by_edge[:rows], back.by_transition[:] = 0.0, 0.0
        for lane, length in enumerate(lengths):
            logs[group, lane] = _log_probability(work, length, lane)
            back.by_edge[length, TO_MATCH, lane] = 1 / work.edges[-1, length + 1, TO_MATCH, lane]
        for strip in range(strips - 1, -1, -1):
            slot = max(strip - first_kept, 0)
            rows = _rows_in_use(work.edges, back.by_edge, strip, rows, negligible)
            if strip < first_kept:
                _forward_strip(profile, strip, first_row, rows, FLOOR, work, slot)
            _backward_strip(profile, strip, rows, negligible, work, slot, back, tally)
        for lane in range(LANES):
            from_begin = work.cells[0, 0, 0, M, lane] * back.by_standing[0, M, lane]
            if not abs(from_begin - 1) < 1e-11 + 2 * strips * negligible:
                logs[group, lane] = np.nan
            moves, weight = counts.transitions[slots[group, lane]], weights[group, lane]
            for k in range(len(t)):
                for key in range(9):
                    moves[k, key] += weight * t[k, key] * back.by_transition[k, key, lane]
    return logs
