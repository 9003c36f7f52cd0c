"""Copies within the data, which are no independent evidence: gapless matches that chance would not give."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hmmlib.compiling import kernel
from hmmlib.sites.dna import CODES, OTHER, complement
from hmmlib.sites.runs import Bytes, Floats, Integers, Runs
from hmmlib.tools.motif_fit.tuning import (
    BLOCK,
    CHANCE_COPY,
    COPY,
    DROP,
    GRACE,
    LEAST_GAIN,
    MATCH,
    MAX_WIDTH,
    MISMATCH,
    NEIGHBOURS_ALIKE,
    THOROUGH,
    WIDTHS,
)
from hmmlib.vectors import LANES, lane_array

_MIXER, _HALF = np.uint64(0x9E3779B97F4A7C15), np.uint64(32)
_NEIGHBOURS = 8  # bases on each side of a k-mer, which fill 32 bits together
_SLOTS = LANES  # of a bucket, which fill a cache line
_BATCH = 64  # k-mers whose buckets are fetched together, so that the waits for memory overlap
_FAR = 1000  # No match is followed further back, or tried again if it ran further on, so time stays linear.
_WIDEST = WIDTHS[-1]


class Copies(NamedTuple):
    """Ranges of letters that repeat earlier ones, and for each a `surplus` of evidence, in nats.

    Sites that make its letters so much likelier would explain it.
    """

    starts: Integers
    ends: Integers
    surplus: Floats

    def take(self, chosen: NDArray[np.bool_]) -> Copies:
        return Copies(self.starts[chosen], self.ends[chosen], self.surplus[chosen])

    def covered(self) -> int:
        """How many letters lie in at least one."""
        order = np.argsort(self.starts)
        reached = np.maximum.accumulate(np.append(0, self.ends[order]))
        return int((reached[1:] - np.maximum(self.starts[order], reached[:-1])).sum())

    def joined(self, other: Copies) -> Copies:
        return Copies(
            np.append(self.starts, other.starts),
            np.append(self.ends, other.ends),
            np.append(self.surplus, other.surplus),
        )


def run_bounds(runs: Runs, places: Integers) -> tuple[Integers, Integers]:
    """Where the run of each of these bases begins and ends."""
    run = runs.starts.searchsorted(places, "right") - 1
    return runs.starts[run], runs.starts[run] + runs.lengths[run]


def later_copies(letters: Bytes, starts: Integers, lengths: Integers) -> Copies:
    """What repeats earlier letters on either strand, exactly or nearly. Runs are read in this order."""
    bases = int(lengths.sum()) + 1
    # A k-mer comes a few times by chance. Large data take longer ones, and use only a share of them.
    is_small = bases < THOROUGH
    size, stride = max((bases.bit_length() - is_small) // 2, 4), 1 if is_small else 2
    # A match must stand out among all pairs of places, and its flanks among the partners of one site.
    needed = math.log(bases**2), math.log((1 + bases / BLOCK) / CHANCE_COPY)
    table = lane_array(1 + bases // (3 if is_small else 6 * stride)).ravel().view(np.uint32)
    table[:] = 0
    first, end, evidence = _matches(letters, starts, lengths, size, stride, table, *needed).T
    # A match could be with any place, and lie in many ways around a site.
    return Copies(
        first.astype(np.int64), end.astype(np.int64), evidence - math.log(bases * COPY / CHANCE_COPY)
    )


def are_duplicates(letters: Bytes, starts: Integers, lengths: Integers) -> NDArray[np.bool_]:
    """Which runs repeat an earlier one on either strand.

    One that could be a site may recur, unless many do, and all by a multiple of the same number of times.
    """
    hashes, is_short = _hashes(letters, starts, lengths), lengths <= MAX_WIDTH
    earlier = earlier_equals(hashes)
    totals = earlier + 1 + earlier_equals(hashes[::-1])[::-1]
    distinct = totals[is_short & (earlier == 0)]
    times = np.gcd.reduce(distinct) if 0.5 ** len(distinct) < CHANCE_COPY else 1
    return earlier >= np.where(is_short, totals // times, 1)


def earlier_equals(keys: NDArray[np.integer]) -> Integers:
    """How many times each has come before."""
    order = np.argsort(keys, kind="stable")
    counts = np.empty_like(order)
    counts[order] = np.arange(len(keys)) - keys[order].searchsorted(keys[order])
    return counts


@kernel
def _hashes(letters: Bytes, starts: Integers, lengths: Integers) -> NDArray[np.uint64]:
    """Of each run, and the same for its reverse complement."""
    hashes = np.empty(len(starts), np.uint64)
    for i in range(len(starts)):
        run = letters[starts[i] : starts[i] + lengths[i]]
        plus = minus = _MIXER
        for x in range(len(run)):
            plus = (plus ^ plus >> _HALF ^ np.uint64(CODES[run[x]])) * _MIXER
            minus = (minus ^ minus >> _HALF ^ np.uint64(complement(CODES[run[len(run) - 1 - x]]))) * _MIXER
        hashes[i] = min(plus, minus)
    return hashes


@kernel
def _matches(
    letters: Bytes,
    starts: Integers,
    lengths: Integers,
    size: int,
    stride: int,
    table: NDArray[np.uint32],
    needed: float,
    needed_in_flanks: float,
) -> Floats:
    """A row for each copy. It is looked for around `size` equal bases whose neighbours are alike too.

    A bucket of `table` keeps its latest k-mers: their neighbours, and their places with a bit for the strand.
    One in `stride` of all possible k-mers has a bucket.
    """
    found, keys = [(0.0, 0.0, 0.0)], np.empty((_BATCH + 1, 4), np.uint32)
    span, buckets = size + 2 * _NEIGHBOURS, len(table) // (2 * _SLOTS)
    for start, length in zip(starts, lengths):  # noqa: B905
        end, marked, plus, minus = start + length, start, 0, 0
        for first in range(start, end + _NEIGHBOURS if length >= COPY else start, _BATCH):
            count = 0
            for x in range(first, min(first + _BATCH, end + _NEIGHBOURS)):
                base = int(CODES[letters[np.uint64(x)]]) if x < end else 0
                plus, minus = plus << 2 | base, minus >> 2 | complement(base) << 2 * span - 2
                bucket, neighbours, turned = _key(plus, minus, size, stride * buckets)
                place, key = x - _NEIGHBOURS - size + 1, np.uint64(count)
                keys[key, 0], keys[key, 1], keys[key, 2] = bucket, neighbours, 2 * place + 2 + turned
                count += (place >= start) & (bucket < buckets)
            for i in range(count):
                keys[i, 3] = table[np.uint64(2 * _SLOTS * keys[i, 0] + _SLOTS)]  # the latest place, or 0
            for i in range(count):
                head, neighbours, own = 2 * _SLOTS * int(keys[i, 0]), keys[i, 1], keys[i, 2]
                x, alike = int(own) // 2 - 1, 0
                for slot in range(_SLOTS):
                    equal = _equal_bases(table[np.uint64(head + slot)], neighbours)
                    alike |= (equal >= NEIGHBOURS_ALIKE) << slot
                for slot in range(_SLOTS if alike and keys[i, 3] else 0):
                    earlier = int(table[head + _SLOTS + slot])
                    if not (alike >> slot & 1 and earlier and x + size > marked):
                        continue
                    turned = (earlier ^ own) & 1
                    way, y = 1 - 2 * turned, earlier // 2 - 1 + turned * (size - 1)
                    left, right = _extent(letters, x, y, way, max(start, x - _FAR), end)
                    if right > marked and right - left >= COPY:
                        origin, reached = y - way * x, right
                        left, right, evidence = _judge(
                            letters, left, right, origin, way, needed, needed_in_flanks
                        )
                        if right > max(left, marked):
                            found.append((float(left), float(right), evidence))
                            marked = right
                        if reached - x > _FAR:
                            marked = reached
                for slot in range(2 * _SLOTS - 1, 0, -1):
                    table[np.uint64(head + slot)] = table[np.uint64(head + slot - 1)]
                table[np.uint64(head)], table[np.uint64(head + _SLOTS)] = neighbours, own
    return np.array(found)[1:]


@kernel
def _key(plus: int, minus: int, size: int, buckets: int) -> tuple[int, int, int]:
    """The bucket of the k-mer in the middle, its neighbours, and whether they are read on the - strand."""
    side, mask = 2 * _NEIGHBOURS, (1 << 2 * size) - 1
    turned = (minus >> side & mask) < (plus >> side & mask)
    read = minus if turned else plus
    mixed = np.uint64(read >> side & mask) * _MIXER >> _HALF
    low = (1 << side) - 1
    bucket = int(np.int64(mixed * np.uint64(buckets) >> _HALF))
    return bucket, read >> 2 * size & low << side | read & low, turned


@kernel
def _equal_bases(one: int, other: int) -> int:
    """Among the 16 that each packs."""
    unequal = np.uint32(one ^ other)
    pairs = np.uint32((unequal | unequal >> 1) & 0x55555555)
    fours = np.uint32((pairs + (pairs >> 2)) & 0x33333333)
    return 16 - (int(np.uint32(((fours + (fours >> 4)) & 0x0F0F0F0F) * 0x01010101)) >> 24)


@kernel
def _partner(letters: Bytes, y: int, way: int) -> int:
    """The base at `y`, on the other strand if `way` is -1."""
    code = int(CODES[letters[y]]) if 0 <= y < len(letters) else OTHER
    return code if way > 0 or code == OTHER else complement(code)


@kernel
def _extent(letters: Bytes, x: int, y: int, way: int, start: int, end: int) -> tuple[int, int]:
    """The best-scoring range around `x`, within its run, when `x` is paired with `y`."""
    left = right = x
    for step in 1, -1:
        score = best = 0
        for at in range(x if step > 0 else x - 1, end if step > 0 else start - 1, step):
            across = y + way * (at - x)
            # In DNA of mostly two letters any score drifts up, and each k-mer would be followed to the end.
            floor = (
                max(best - DROP, LEAST_GAIN * (abs(at - x) - GRACE)) if abs(at - x) > GRACE else best - DROP
            )
            # A hairpin's arms meet, and beyond that each pair would count again.
            base = _partner(letters, across, way)
            if base == OTHER or score < floor or start <= at <= across < end:
                break
            score += MATCH if base == CODES[letters[at]] else -MISMATCH
            if score > best:
                best, left, right = score, min(left, at), max(right, at + 1)
    return left, right


@kernel
def _judge(
    letters: Bytes, left: int, right: int, origin: int, way: int, needed: float, needed_in_flanks: float
) -> tuple[int, int, float]:
    """The part of a match that is a copy, which may be empty, and its evidence.

    That is all of it if neither chance nor one site would make it so alike, and else `COPY` equal bases or
    more in a row. The partner of `x` is `origin + way * x`.
    """
    own, theirs, equal, in_site, most_in_site, row, longest, last = 0, 0, 0, 0, 0, 0, 0, left
    sample = min(right - left, 1 << 15)  # Its counts of the four bases are packed into one number.
    for x in range(left, right):
        base, other = int(CODES[letters[x]]), _partner(letters, origin + way * x, way)
        if x - left < sample:
            own, theirs = own + (1 << 16 * base), theirs + (1 << 16 * other)
        equal, in_site, row = equal + (base == other), in_site + (base == other), (row + 1) * (base == other)
        gone = x - _WIDEST
        if gone >= left:
            in_site -= CODES[letters[gone]] == _partner(letters, origin + way * gone, way)
        most_in_site = max(most_in_site, in_site)
        if row > longest:
            longest, last = row, x + 1
    chance = 0.0
    for base in range(4):
        chance += (own >> 16 * base & 0xFFFF) * (theirs >> 16 * base & 0xFFFF) / sample**2
    chance = max(chance, 0.25)
    evidence = _surprise(equal, right - left, chance)
    if (
        evidence > needed
        and _surprise(equal - most_in_site, right - left - _WIDEST, chance) > needed_in_flanks
    ):
        return left, right, evidence
    return (last - longest, last, longest * math.log(4)) if longest >= COPY else (left, left, 0.0)


@kernel
def _surprise(equal: int, pairs: int, chance: float) -> float:
    """Minus the log of Chernoff's bound on so many equal pairs, if each is equal with this chance."""
    if pairs <= 0 or equal <= chance * pairs:
        return 0.0
    unequal = pairs - equal
    rest = unequal * math.log(unequal / (pairs * (1 - chance))) if unequal else 0.0
    return equal * math.log(equal / (pairs * chance)) + rest
