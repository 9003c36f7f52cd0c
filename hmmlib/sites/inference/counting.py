"""Compiled sums over the posterior of the windows from `start` to `end` of an excerpt."""

import numpy as np

from hmmlib.compiling import kernel
from hmmlib.sites.dna import complement, kmer_bases, reverse_complement_kmers
from hmmlib.sites.inference.recursion import ring_size
from hmmlib.sites.inference.weights import fourmers_reached, row
from hmmlib.sites.runs import Excerpt, Floats, Integers, spell
from hmmlib.sites.steps import counts_step
from hmmlib.vectors import aligned, load2, load8, load16, store

_BASES = kmer_bases(4)
_FOURMERS_WITH = _BASES.T.argsort(kind="stable").reshape(4, 4, 64)  # by place and base
_INDICATORS = np.eye(4)[_BASES].ravel()  # a fourmer's four bases, one-hot
_REVERSE_COMPLEMENT = reverse_complement_kmers(4).astype(np.uint8)


@kernel
def count_sites(excerpt: Excerpt, start: int, end: int, posterior: Floats, width: int) -> Floats:
    """The expected number of each base in each column of the motif: `weights.weigh` run backwards."""
    fourmers, count = excerpt.fourmers, fourmers_reached(width, 4)
    histogram = aligned(2048 * count)
    histogram[:] = 0.0
    for x in range(start, end, 4):
        chances = load8(posterior, 2 * x)
        for t in range(count):
            at = row(fourmers, x, t)
            store(histogram, at, load8(histogram, at) + chances)
    columns, last = np.zeros((4, 4 * count + 3, 2)), 4 * count - 1
    for i in range(4 * count):
        for base in range(4):
            at = columns[0].size * base + 2 * (last - i)
            total = load8(columns, at)
            for fourmer in _FOURMERS_WITH[i & 3, base]:
                total += load8(histogram, 2048 * (i >> 2) + 8 * fourmer)
            store(columns, at, total)
    counts = np.empty((width, 4))
    for i in range(width):
        for base in range(4):
            minus = columns[complement(base), last - (width - 1 - i), 1]
            counts[i, base] = columns[base, last - i, 0] + minus
    return counts


@kernel
def count_by_run(excerpt: Excerpt, start: int, end: int, posterior: Floats, width: int) -> Floats:
    """`count_sites` for each run apart."""
    fourmers, heads, _ = excerpt
    counts, strands = np.empty((len(heads) - 1, width, 4)), np.empty((width, 4, 2))
    for run in range(len(counts)):
        strands[:] = 0.0
        for x in range(max(heads[run], start), min(heads[run + 1] - width, end)):
            chances = load2(posterior, 2 * x)
            for i in range(width):
                at = 8 * i + 2 * (fourmers[np.uint64(x + i)] >> 6)
                store(strands, at, load2(strands, at) + chances)
        for i in range(width):
            for base in range(4):
                counts[run, i, base] = strands[i, base, 0] + strands[width - 1 - i, complement(base), 1]
    return counts


@kernel
def count_covered(
    excerpt: Excerpt, start: int, end: int, posterior: Floats, width: int, order: int
) -> Floats:
    """The expected number of bases inside sites, by their context of `order` bases."""
    fourmers, heads, _ = excerpt
    counts = np.zeros(8 * 4**order)
    for run in range(len(heads) - 1):
        first, last, inside = max(heads[run], start), min(heads[run + 1] - width, end), 0.0
        for x in range(first, last + width - 1 if last > first else first):
            at, left = np.uint64(x), np.uint64(x - width)
            entering = posterior[at, 0] + posterior[at, 1] if x < last else 0.0
            leaving = posterior[left, 0] + posterior[left, 1] if x - width >= first else 0.0
            inside += entering - leaving
            if x - order >= heads[run]:
                counts[np.uint64(spell(fourmers, x - order, order + 1))] += inside
    return counts[4 * 4**order :].reshape(-1, 4)


@kernel
def count_pairs(
    excerpt: Excerpt,
    start: int,
    end: int,
    posterior: Floats,
    width: int,
    filtered: Floats,
    first: int,
    carried: Floats,
) -> Floats:
    """A matrix that, added to its transpose, is Cov(counts) - diag(counts), with columns padded to fours.

    `mean[x]` is the expected counts when no window from x on may hold a site, so a site at x changes the
    expected counts to its left from `seen` to `mean[x - width]`. Four columns are followed at a time.
    The diagonal is never added and taken away again, so rare bases keep their relative accuracy.
    The walk begins at `first`, and `carried[g, i]` is `mean[x - i] - seen` there, and afterwards at `end`.
    """
    fourmers, groups = excerpt.fourmers, (width + 3) // 4
    # `opposite[x + 3]` is the fourmer that the other strand reads from x + 3 down to x.
    opposite = np.empty(len(fourmers) + 3, np.uint8)
    for x in range(-3, len(fourmers)):
        opposite[x + 3] = _REVERSE_COMPLEMENT[fourmers[max(x, 0)] >> 2 * max(-x, 0)]
    ring = ring_size(width)
    pairs, totals = np.zeros((groups, 4, 4, groups, 16)), np.empty(256)
    mean, histogram, indicators = aligned(16 * ring), aligned(4096 * groups), aligned(4096)
    for i in range(4096):
        indicators[i] = _INDICATORS[i]
    for g in range(groups):
        histogram[:] = totals[:] = mean[:] = 0.0
        seen, current = load16(mean, 0), load16(carried[g], 0)
        for i in range(width + 1):
            store(mean, 16 * (first - i & ring - 1), load16(carried[g], 16 * i))
        for x in range(first, end):
            if x % 256 == 0:  # only differences matter, and small numbers keep them accurate
                for i in range(ring):
                    store(mean, 16 * i, load16(mean, 16 * i) - seen)
                current, seen = current - seen, seen - seen
            at, mirror = np.uint64(x), x + width - 1
            fourmer, other = fourmers[np.uint64(x + 4 * g)], opposite[np.uint64(mirror - 4 * g)]
            bases, other_bases = load16(indicators, 16 * fourmer), load16(indicators, 16 * other)
            plus, minus = filtered[at, 0], filtered[at, 1]
            lagged = load16(mean, 16 * (x - width & ring - 1))
            current = counts_step(current, lagged, plus, bases, minus, other_bases)
            store(mean, 16 * (x + 1 & ring - 1), current)
            plus, minus = posterior[at, 0], posterior[at, 1]
            here = bases * plus + other_bases * minus
            change = lagged - seen - here * 0.5
            seen += here
            if plus > 0 and x >= start:
                totals[fourmer] += plus
                apart, together = change * plus, (change + bases) * plus
                for t in range(groups):
                    row = 4096 * t + 16 * fourmers[np.uint64(x + 4 * t)]
                    store(histogram, row, load16(histogram, row) + (together if t < g else apart))
            if minus > 0 and x >= start:
                totals[other] += minus
                apart, together = change * minus, (change + other_bases) * minus
                for t in range(groups):
                    row = 4096 * t + 16 * opposite[np.uint64(mirror - 4 * t)]
                    store(histogram, row, load16(histogram, row) + (together if t < g else apart))
        for i in range(width + 1):
            store(carried[g], 16 * i, load16(mean, 16 * (end - i & ring - 1)) - seen)
        for fourmer in range(256):
            for i in range(4):
                for t in range(groups):
                    row = 16 * ((16 * t + 4 * i + _BASES[fourmer, i]) * groups + g)
                    store(pairs, row, load16(pairs, row) + load16(histogram, 4096 * t + 16 * fourmer))
                for j in range(i):
                    pairs[g, i, _BASES[fourmer, i], g, 4 * j + _BASES[fourmer, j]] += totals[fourmer]
    return pairs.reshape(16 * groups, 16 * groups)


@kernel
def likely_windows(start: int, end: int, posterior: Floats, threshold: float) -> Integers:
    """The windows that hold a site, on either strand, with a chance above `threshold`."""
    found = [
        x for x in range(start, end) if posterior[np.uint64(x), 0] + posterior[np.uint64(x), 1] > threshold
    ]
    return np.array(found, np.int64)


@kernel
def copy_to_letters(
    heads: Integers, start: int, end: int, posterior: Floats, starts: Integers, rows: Floats
) -> None:
    """Copy `posterior` to the `rows` of its letters; run `i` has its first letter at `starts[i]`."""
    for run in range(len(heads) - 1):
        first, last = max(heads[run], start), min(heads[run + 1] - 1, end)
        source, target = (
            posterior[first:last].reshape(-1),
            rows[starts[run] + first - heads[run] :].reshape(-1),
        )
        for i in range(len(source) if last > first else 0):
            target[i] = source[i]
