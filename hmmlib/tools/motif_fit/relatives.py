"""Relatives that `later_copies` misses: remote ones, those with gaps, and short reads that overlap.

A pair of places is judged by a likelihood ratio. A relative inherits each base from its partner or draws it
afresh, and now and then slips to another diagonal. An unrelated place draws them all, so the ratio has a mean
of 1. Relatives stay alike until either record ends, and sites do not, so a match that stops sooner pays.
"""

from __future__ import annotations

import math
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hmmlib.compiling import kernel
from hmmlib.sites.dna import OTHER, complement
from hmmlib.sites.rods import Rods
from hmmlib.sites.runs import Bytes, Floats, Integers, Runs, Singles
from hmmlib.tools.motif_fit.blocks import Blocks, typical_length, usual_order
from hmmlib.tools.motif_fit.copies import Copies, run_bounds
from hmmlib.tools.motif_fit.local_background import LocalBackground
from hmmlib.tools.motif_fit.tuning import (
    CHANCE_AMONG_RELATIVES,
    CHANCE_TWIN,
    HOPELESS,
    KIN_ODDS,
    KIN_REACH,
    KINSHIPS,
    LONG_GAP,
    MOSTLY_RELATED,
    PARTNERS,
    PSEUDOCOUNT,
    SHORT_READ,
    SHORTEST_TWIN,
    STOP,
    WIDTHS,
)

_BAND = 32  # diagonals
_LEAST_CHANCE = 0.05  # so that no ratio overflows
_LONGEST_SEED = 14


def later_relatives(letters: Bytes, starts: Integers, lengths: Integers) -> Copies:
    """What descends from earlier letters on either strand, around a shared k-mer. Runs are read in order.

    Short runs have little evidence to give. The higher the odds that a base is inherited, the less they need.
    """
    blocks = Blocks(letters, starts, lengths)
    size = min(max(int(math.log(blocks.bases + 1, 4)), 4), _LONGEST_SEED)
    find = partial(_around_kmers, blocks.codes, _background_chances(blocks), size)
    needed = math.log((blocks.bases + 1) / CHANCE_AMONG_RELATIVES)
    sure = _in_letters(blocks, find(needed))
    odds = (inherited := sure.covered()) / (blocks.bases + 1 - inherited)
    if odds <= KIN_ODDS or typical_length(lengths) > SHORT_READ:
        return sure
    rows = find(needed - math.log(odds / KIN_ODDS))
    # Only for most of a run, since false overlaps would cut up the reads that are kept.
    own = lengths[blocks.heads.searchsorted(rows[:, 0], "right") - 1]
    return sure.joined(_in_letters(blocks, rows[rows[:, 1] - rows[:, 0] > MOSTLY_RELATED * own]))


def relatives_of_sites(
    letters: Bytes,
    runs: Runs,
    motif: Rods,
    starts: Integers,
    strands: Integers,
    chosen: Integers,
    chance: float,
    is_doubtful: bool,
) -> Copies:
    """The surroundings of each `chosen` site that are more like an earlier one's than the sites explain.

    Unrelated sites give any with at most this `chance`. A doubtful motif may also rest on `_twins`.
    """
    if len(chosen) < 2:
        return _in_letters(Blocks(letters, starts[:0], starts[:0]), np.empty((0, 3)))
    turned = strands[chosen].astype(np.int64)
    middles = starts[chosen] + np.where(turned, (motif.width - 1) // 2, motif.width // 2)
    first, end = np.clip(run_bounds(runs, middles), middles - KIN_REACH, middles + KIN_REACH)
    windows = Blocks(letters, first, end - first)
    anchors = windows.heads[:-1] + middles - first
    partners = end.searchsorted(first, "right")  # the windows that end before each begins
    chances, needed = _background_chances(windows), math.log(len(chosen) ** 2 / chance)
    columns = _Columns.around(windows, anchors, turned)
    own = (starts[chosen] + windows.heads[:-1] - first)[:, None] + np.arange(motif.width)
    without_own = chances[own]
    for origin, head, length in zip(first, windows.heads, windows.lengths, strict=False):
        inside = slice(*starts.searchsorted([origin, origin + length - motif.width + 1]))
        places = (starts[inside] + (head - origin))[:, None] + np.arange(motif.width)
        in_sites = motif.orientations[strands[inside, None], np.arange(motif.width), windows.codes[places]]
        chances[places] = np.maximum(chances[places], in_sites)
    for_twins = chances.copy()
    for_twins[own] = without_own
    _allow_for_wider_sites(columns, chances)
    kin = _around_anchors(windows.codes, chances, anchors, turned, partners, needed)
    if is_doubtful and not len(kin):
        kin = _twins(columns, for_twins, partners, math.log(len(chosen) ** 2 / CHANCE_TWIN))
    return _in_letters(windows, kin)


def _background_chances(blocks: Blocks) -> Singles:
    order = usual_order(blocks.bases, typical_length(blocks.lengths))
    return LocalBackground.fit(blocks, blocks.codes, order).chances(blocks, blocks.codes)


class _Columns(NamedTuple):
    """Sites, a row each, aligned as far as one could span. `others` is how many share each one's base."""

    places: Integers
    inside: NDArray[np.bool_]
    bases: Integers
    others: Integers

    @classmethod
    def around(cls, windows: Blocks, anchors: Integers, turned: Integers) -> _Columns:
        places = anchors[:, None] + (1 - 2 * turned[:, None]) * np.arange(1 - WIDTHS[-1], WIDTHS[-1])
        inside = (places >= windows.heads[:-1, None]) & (places < windows.heads[1:, None] - 1)
        places = np.where(inside, places, -1)
        codes = windows.codes[places].astype(np.int64)
        bases = np.where(turned[:, None], 3 - codes, codes)
        is_base = bases[..., None] == np.arange(4)
        return cls(places, inside, bases, (is_base * is_base.sum(0)).sum(2) - 1)


def _twins(columns: _Columns, chances: Singles, partners: Integers, needed: float) -> Floats:
    """A row for each site that equals an earlier one for longer than the remaining sites explain.

    The motif cannot judge that, since it has learned from both.
    """
    places, inside, bases, others = columns
    shares = (np.maximum(others - 1, 0) + PSEUDOCOUNT) / (np.maximum(inside.sum(0) - 2, 0) + 4 * PSEUDOCOUNT)
    surprise, rows = -np.log(np.maximum(shares, chances[places])), [(0.0, 0.0, 0.0)]
    for i in np.flatnonzero(partners):
        equal, totals = (bases[: partners[i]] == bases[i]) & inside[i], surprise[i].cumsum()
        in_run = totals - np.maximum.accumulate(np.where(equal, 0, totals), 1)
        partner, last = np.unravel_index(in_run.argmax(), in_run.shape)
        run = places[i, np.flatnonzero(~equal[partner, :last]).max(initial=-1) + 1 : last + 1]
        if in_run[partner, last] > needed and len(run) >= SHORTEST_TWIN:
            rows.append((run.min(), run.max() + 1, in_run[partner, last] - needed))
    return np.array(rows)[1:]


def _allow_for_wider_sites(columns: _Columns, chances: Singles) -> None:
    """Raise `chances` to the frequencies in the most conserved columns that one site could span."""
    widest, places, inside = WIDTHS[-1], columns.places, columns.inside.copy()
    shares = np.where(inside, (columns.others + 0.5) / (inside.sum(0) + 1), 0.25)
    first = np.convolve(np.log(4 * shares).sum(0), np.ones(widest), "valid").argmax()
    inside[:, :first] = inside[:, first + widest :] = False
    chances[places[inside]] = np.maximum(chances[places[inside]], shares[inside])


def _in_letters(blocks: Blocks, rows: Floats) -> Copies:
    first, end = rows[:, :2].T.astype(np.int64)
    starts = blocks.to_letters(first)
    return Copies(starts, starts + end - first, rows[:, 2])


@kernel
def _around_kmers(codes: Bytes, chances: Singles, size: int, needed: float) -> Floats:
    """A row for each match. A k-mer is paired with its latest `PARTNERS`, which `before` links."""
    found, room = [(0.0, 0.0, 0.0)], _workspace()
    latest, before = np.full(4**size, -1, np.int32), np.empty(len(codes), np.int32)
    head = marked = plus = minus = 0
    for last in range(len(codes)):
        base, x = int(codes[last]), last + 1 - size
        if base == OTHER:
            head = last + 1
            continue
        plus, minus = (4 * plus + base) & len(latest) - 1, minus >> 2 | complement(base) << 2 * size - 2
        if x < head:
            continue
        key, own = min(plus, minus), 2 * x + (minus < plus)
        earlier = before[x] = latest[key]
        latest[key] = own
        for _ in range(PARTNERS):
            if earlier < 0 or last < marked:
                break
            turned, y, earlier = (earlier ^ own) & 1, earlier // 2, before[earlier // 2]
            if head <= y and x - y < 2 * KIN_REACH:  # A hairpin's pairs would count twice.
                continue
            left, right, evidence = _match(codes, chances, x, y + turned * (size - 1), 1 - 2 * turned, room)
            if evidence > needed and right > left:
                found.append((float(left), float(right), evidence - needed))
                marked = max(marked, right)
    return np.array(found)[1:]


@kernel
def _around_anchors(
    codes: Bytes, chances: Singles, anchors: Integers, strands: Integers, partners: Integers, needed: float
) -> Floats:
    """A row for the best match of each anchor, if any, among as many of the first as it has `partners`."""
    found, room = [(0.0, 0.0, 0.0)], _workspace()
    for i, x in enumerate(anchors):
        best = 0.0, 0.0, 0.0
        for j in range(partners[i]):
            way = 1 if strands[i] == strands[j] else -1
            left, right, evidence = _match(codes, chances, x, anchors[j], way, room)
            if evidence - needed > best[2] and right > left:
                best = float(left), float(right), evidence - needed
        if best[2] > 0:
            found.append(best)
    return np.array(found)[1:]


@kernel
def _workspace() -> Floats:
    return np.zeros((3, KIN_REACH + _BAND + 2))


@kernel
def _match(codes: Bytes, chances: Singles, x: int, y: int, way: int, room: Floats) -> tuple[int, int, float]:
    """The range around `x` that descends from around `y`, and the log ratio, under the likeliest kinship."""
    best = x, x, -np.inf
    for kept, slip in KINSHIPS:
        after, ahead = _extend(codes, chances, x, 1, y, way, kept, slip, room)
        before, behind = _extend(codes, chances, x - 1, -1, y - way, way, kept, slip, room)
        if ahead + behind > best[2]:
            best = x - before, x + after, ahead + behind
    return best


@kernel
def _extend(
    codes: Bytes,
    chances: Singles,
    x: int,
    step: int,
    y: int,
    way: int,
    kept: float,
    slip: float,
    room: Floats,
) -> tuple[int, float]:
    """How many bases from `x` on are inherited, and the log ratio: the forward algorithm over diagonals.

    Before base `i`, `old[d]` is the weight of its partner being `theirs[i + d]`.
    """
    old, new, theirs, middle = room[0], room[1], room[2], _BAND // 2
    for d in range(_BAND + 2):
        old[d], theirs[d] = d == middle, OTHER
    read, is_open, total, best, extent = 0, True, 1.0, 0.0, 0
    stay, stopping = 1 - 2 * slip - LONG_GAP, math.exp(-STOP)
    for i in range(KIN_REACH + 1):
        # The codes end with a spacer, so place -1 holds one too.
        while is_open and read <= i + middle:
            base = codes[y + way * step * read]
            is_open = base != OTHER
            theirs[middle + read] = complement(base) if is_open and way < 0 else base
            read += is_open
        own, at_end = codes[x + step * i], middle + read - i
        if own == OTHER or i == KIN_REACH:
            return (i, math.log(total)) if total > best else (extent, math.log(best))
        ratio = total * stopping
        if not is_open:
            theirs[i + _BAND] = OTHER
            ratio, old[at_end] = max(ratio, old[at_end]), 0.0
        if ratio > best:
            best, extent = ratio, i
        if at_end <= 1 or total < max(HOPELESS, best * HOPELESS):
            break
        miss, base_as_float = 1 - kept, float(own)
        hit, jump = miss + kept / max(chances[x + step * i], _LEAST_CHANCE), total * LONG_GAP / _BAND
        for k in range(_BAND):
            here = np.uint64(k + 1)
            arriving = stay * old[here] + slip * old[np.uint64(k)] + jump
            is_equal = theirs[np.uint64(i + k + 1)] == base_as_float
            new[here] = arriving * (hit if is_equal else miss) + slip * old[np.uint64(k + 2)]
        new[0] = new[_BAND + 1] = total = 0.0
        for k in range(1, _BAND + 1, 4):
            total += (new[k] + new[k + 1]) + (new[k + 2] + new[k + 3])
        old, new = new, old
    return extent, math.log(best)
