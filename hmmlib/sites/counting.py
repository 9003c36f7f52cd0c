"""Compiled sums over the posterior that `recursion` leaves: expected counts and their covariance."""

import numpy as np

from hmmlib.sites.pieces import Bytes, Floats, Integers, spell
from hmmlib.sites.vectors import kernel, load2, load16, store

_BASES = np.arange(256)[:, None] >> np.array([6, 4, 2, 0]) & 3
_INDICATORS = np.eye(4)[_BASES].reshape(256, 16)  # a word's four bases, one-hot
_REVERSE_COMPLEMENT = ((3 - _BASES) @ 4 ** np.arange(4)).astype(np.uint8)


@kernel
def spread(weights: Floats, shares: Floats, segments: Integers, posterior: Floats) -> None:
    """Write the posteriors of the reported windows, and 0 for the windows between segments."""
    x = segments[0, 1]
    for s in range(len(segments)):
        for gap in range(x, segments[s, 1]):
            posterior[gap, 0] = posterior[gap, 1] = 0.0
        for x in range(segments[s, 1], segments[s, 2]):
            store(posterior, 2 * x, load2(weights, 2 * x) * shares[np.uint64(x)])
        x = segments[s, 2]


@kernel
def count_sites(words: Bytes, weights: Floats, shares: Floats, segments: Integers, width: int) -> Floats:
    """The expected number of each base in each column of the motif."""
    groups = (width + 3) // 4
    histogram = np.zeros((groups, 256, 2))
    for s in range(len(segments)):
        for x in range(segments[s, 1], segments[s, 2]):
            chances = load2(weights, 2 * x) * shares[np.uint64(x)]
            for t in range(groups):
                at = 512 * t + 2 * words[np.uint64(x + 4 * t)]
                store(histogram, at, load2(histogram, at) + chances)
    counts = np.zeros((width, 4))
    for i in range(width):
        for word in range(256):
            base = word >> 6 - 2 * (i & 3) & 3
            counts[i, base] += histogram[i >> 2, word, 0]
            counts[width - 1 - i, 3 - base] += histogram[i >> 2, word, 1]
    return counts


@kernel
def count_by_segment(words: Bytes, weights: Floats, shares: Floats, segments: Integers, width: int) -> Floats:
    """`count_sites` for each segment apart."""
    counts = np.zeros((len(segments), width, 4))
    strands = np.zeros((width, 4, 2))
    for s in range(len(segments)):
        strands[:] = 0.0
        for x in range(segments[s, 1], segments[s, 2]):
            chances = load2(weights, 2 * x) * shares[np.uint64(x)]
            for i in range(width):
                at = 8 * i + 2 * (words[np.uint64(x + i)] >> 6)
                store(strands, at, load2(strands, at) + chances)
        for i in range(width):
            for base in range(4):
                counts[s, i, base] = strands[i, base, 0] + strands[width - 1 - i, 3 - base, 1]
    return counts


@kernel
def count_covered(
    words: Bytes, weights: Floats, shares: Floats, segments: Integers, width: int, order: int
) -> Floats:
    """The expected number of bases inside sites, by their context of `order` bases."""
    counts = np.zeros(8 * 4**order)
    for s in range(len(segments)):
        low, start, end = segments[s, 0], segments[s, 1], segments[s, 2]
        inside = 0.0
        for x in range(start, end + width - 1):
            at, left = np.uint64(x), np.uint64(x - width)
            entering = (weights[at, 0] + weights[at, 1]) * shares[at] if x < end else 0.0
            leaving = (weights[left, 0] + weights[left, 1]) * shares[left] if x - width >= start else 0.0
            inside += entering - leaving
            if x - order >= low:
                counts[np.uint64(spell(words, x - order, order + 1))] += inside
    return counts[4 * 4**order :].reshape(-1, 4)


@kernel
def count_pairs(
    words: Bytes,
    weights: Floats,
    filtered: Floats,
    shares: Floats,
    segments: Integers,
    width: int,
    both_strands: bool,
) -> Floats:
    """A matrix that, added to its transpose, is Cov(counts) - diag(counts), with columns padded to fours.

    `filtered` and `shares` are the shares after the forward and the backward pass. A site at x changes the
    expected counts to its left from `seen` to `mean[x - width]`, the counts if no later window held a site.
    The diagonal is never formed and taken away again, so rare bases keep their relative accuracy.
    """
    groups = (width + 3) // 4
    # `opposite[x + 3]` is the word that the other strand reads from x + 3 down to x.
    opposite = np.empty(len(words) + 3, np.uint8)
    for x in range(-3, len(words)):
        opposite[x + 3] = _REVERSE_COMPLEMENT[words[max(x, 0)] >> 2 * max(-x, 0)]
    ring = 1
    while ring <= width:
        ring *= 2
    pairs, zeros = np.zeros((groups, 4, 4, groups, 16)), np.zeros(16)
    mean, histogram, totals = np.empty((ring, 16)), np.empty((groups, 256, 16)), np.empty(256)
    zero = load16(zeros, 0)
    for g in range(groups):
        histogram[:] = totals[:] = 0.0
        for s in range(len(segments)):
            mean[:] = 0.0
            current = seen = zero
            for x in range(segments[s, 0], segments[s, 2]):
                if x % 256 == 0:  # only differences matter, and small numbers keep them accurate
                    for i in range(ring):
                        store(mean, 16 * i, load16(mean, 16 * i) - seen)
                    current, seen = current - seen, zero
                at, mirror = np.uint64(x), x + width - 1
                plus, minus = weights[at, 0], weights[at, 1]
                word, other = words[np.uint64(x + 4 * g)], opposite[np.uint64(mirror - 4 * g)]
                bases, other_bases = load16(_INDICATORS, 16 * word), load16(_INDICATORS, 16 * other)
                here, lagged = bases * plus + other_bases * minus, load16(mean, 16 * (x - width & ring - 1))
                chance = (plus + minus) * filtered[at]
                current = current * (1 - chance) + (lagged * chance + here * filtered[at])
                store(mean, 16 * (x + 1 & ring - 1), current)
                change = lagged - seen - here * (shares[at] / 2)
                seen += here * shares[at]
                if x < segments[s, 1]:
                    continue
                plus, minus = plus * shares[at], minus * shares[at]
                totals[word] += plus
                apart, together = change * plus, (change + bases) * plus
                for t in range(groups):
                    row = 4096 * t + 16 * words[np.uint64(x + 4 * t)]
                    store(histogram, row, load16(histogram, row) + (together if t < g else apart))
                if both_strands:
                    totals[other] += minus
                    apart, together = change * minus, (change + other_bases) * minus
                    for t in range(groups):
                        row = 4096 * t + 16 * opposite[np.uint64(mirror - 4 * t)]
                        store(histogram, row, load16(histogram, row) + (together if t < g else apart))
        for word in range(256):
            for i in range(4):
                for t in range(groups):
                    row = 16 * ((16 * t + 4 * i + _BASES[word, i]) * groups + g)
                    store(pairs, row, load16(pairs, row) + load16(histogram, 4096 * t + 16 * word))
                for j in range(i):
                    pairs[g, i, _BASES[word, i], g, 4 * j + _BASES[word, j]] += totals[word]
    return pairs.reshape(16 * groups, 16 * groups)


@kernel
def likely_windows(
    weights: Floats, shares: Floats, segments: Integers, threshold: float, origin: int
) -> tuple[Integers, Floats]:
    """The windows, counted from `origin`, that hold a site with a chance above `threshold`, and its two parts."""
    found = []
    for s in range(len(segments)):
        for x in range(segments[s, 1], segments[s, 2]):
            at = np.uint64(x)
            if (weights[at, 0] + weights[at, 1]) * shares[at] > threshold:
                found.append(x)
    starts, chances = np.empty(len(found), np.int64), np.empty((len(found), 2))
    for i, x in enumerate(found):
        starts[i] = origin + x
        store(chances, 2 * i, load2(weights, 2 * x) * shares[x])
    return starts, chances
