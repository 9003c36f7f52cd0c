"""The compiled transfer recursion: window weights, forward pass, backward pass.

With y[x] the weight of the window that starts at x, Z[x + 1] = Z[x] + y[x] Z[x - width]. The kernels work
on *segments*, rows of `(low, start, end, high)`: the windows from `low` to `high` are solved as if they
stood alone, and those from `start` to `end` are reported. A whole piece has low = start and end = high.
Arrays named `weights` hold the two strands of each window side by side.
"""

import numpy as np

from hmmlib.sites.pieces import Bytes, Floats, Integers, encode, spell
from hmmlib.sites.vectors import kernel, load2, load8, store

PADDING = 32  # entries past the end of a work array that whole vectors may touch
_LOG_LARGEST = 300.0  # a window's weight stays below the exponential of this
_RESCALE_AT = 2.0**500
_FORGOTTEN = 1e-20


@kernel
def tabulate(
    pwm: Floats, fugacity: float, contexts: Floats, both_strands: bool
) -> tuple[Floats, Floats, float]:
    """The factors of a window's weight: by word of four columns and strand, and by background context.

    Where a weight could overflow, the factors are those of its `root`-th root, which is returned last.
    """
    width = len(pwm)
    corrections = np.empty(contexts.size)
    largest = 1.0
    for i in range(contexts.size):
        corrections[i] = contexts[1, i & 3] / contexts[i >> 2, i & 3]
        largest = max(largest, corrections[i])
    bound = width * np.log(largest) + np.log(max(fugacity, 1.0))
    columns = np.ones((width + 3, 4, 2))
    for i in range(width):
        largest = 1.0
        for base in range(4):
            columns[i, base, 0] = pwm[i, base] / contexts[1, base]
            columns[i, base, 1] = pwm[width - 1 - i, 3 - base] / contexts[1, base] if both_strands else 0.0
            largest = max(largest, columns[i, base, 0], columns[i, base, 1])
        bound += np.log(largest)
    root = np.floor(bound / _LOG_LARGEST) + 1
    if root > 1:
        for factors in columns.reshape(-1), corrections:
            for i in range(len(factors)):
                factors[i] **= 1 / root
    tables = np.empty(((width + 3) // 4, 256, 2))
    for t in range(len(tables)):
        scale = (fugacity / (1 + both_strands)) ** (1 / root) if t == 0 else 1.0
        for stem in range(64):
            product = load2(columns, 32 * t + 2 * (stem >> 4)) * scale
            product *= load2(columns, 32 * t + 8 + 2 * (stem >> 2 & 3)) * load2(
                columns, 32 * t + 16 + 2 * (stem & 3)
            )
            for base in range(4):
                store(tables, 512 * t + 8 * stem + 2 * base, product * load2(columns, 32 * t + 24 + 2 * base))
    return tables, corrections, root


@kernel
def weigh(words: Bytes, tables: Floats, count: int, weights: Floats) -> None:
    """The weights of the first `count` windows against independent bases."""
    for x in range(0, count, 4):
        at = np.uint64(x)
        a, b = load2(tables, 2 * words[at]), load2(tables, 2 * words[at + np.uint64(1)])
        c, d = load2(tables, 2 * words[at + np.uint64(2)]), load2(tables, 2 * words[at + np.uint64(3)])
        for t in range(1, len(tables)):
            at += np.uint64(4)
            a *= load2(tables, 512 * t + 2 * words[at])
            b *= load2(tables, 512 * t + 2 * words[at + np.uint64(1)])
            c *= load2(tables, 512 * t + 2 * words[at + np.uint64(2)])
            d *= load2(tables, 512 * t + 2 * words[at + np.uint64(3)])
        store(weights, 2 * x, a)
        store(weights, 2 * x + 2, b)
        store(weights, 2 * x + 4, c)
        store(weights, 2 * x + 6, d)


@kernel
def correct(
    words: Bytes,
    corrections: Floats,
    order: int,
    segments: Integers,
    width: int,
    weights: Floats,
    work: Floats,
) -> None:
    """Turn weights against independent bases into weights against a Markov background."""
    count = segments[-1, 3]
    for i in range(count + width - 1 - order):
        work[np.uint64(i + order)] = corrections[np.uint64(spell(words, i, order + 1))]
    for low in segments[:, 0]:
        for i in range(min(order, count + width - 1 - low)):
            work[low + i] = corrections[spell(words, low, i + 1)]
    for x in range(0, count, 8):
        product = load8(work, x)
        for i in range(1, width):
            product *= load8(work, x + i)
        store(work, x, product)
    for x in range(count):
        store(weights, 2 * x, load2(weights, 2 * x) * work[x])


@kernel
def forward(weights: Floats, segments: Integers, width: int, shares: Floats, keep: bool) -> Floats:
    """Each segment's part of log Z.

    With `keep`, `weights[x] * shares[x]` is left as the chance of a site at x when no later window may
    hold one. Until then, `shares[x]` is Z[x - width].
    """
    log_partitions = np.zeros(len(segments))
    for s in range(len(segments)):
        x = segments[s, 0]
        shares[x : x + width + 1] = total = 1.0
        for part in range(1, 4 if keep else 3):
            stop = segments[s, part]
            while x < stop:
                first, before = x, total
                lagged, ahead, pairs = shares[x:stop], shares[x + width + 1 :], weights[x:]
                for i in range(len(lagged)):
                    total += (pairs[i, 0] + pairs[i, 1]) * lagged[i]
                    ahead[i] = total
                    x += 1
                    if total > _RESCALE_AT:
                        break
                if part == 2:
                    log_partitions[s] += np.log(total / before)
                if keep:
                    for i in range(x - first):
                        lagged[i] /= ahead[i]
                if total > _RESCALE_AT:
                    for i in range(x, x + width + 1):
                        shares[i] /= total
                    total = 1.0
    return log_partitions


@kernel
def forward_in_logs(weights: Floats, segments: Integers, width: int, shares: Floats, root: float) -> Floats:
    """`forward` for weights too large for a float, which are given as their `root`-th roots."""
    log_partitions = np.zeros(len(segments))
    for s in range(len(segments)):
        recent = np.zeros(width + 1)  # log Z[x - width], ..., log Z[x], less log Z[x]
        for x in range(segments[s, 0], segments[s, 3]):
            plus, minus = root * np.log(weights[x, 0]) + recent[0], root * np.log(weights[x, 1]) + recent[0]
            growth = np.logaddexp(np.logaddexp(0.0, plus), minus)
            weights[x, 0], weights[x, 1], shares[x] = np.exp(plus - growth), np.exp(minus - growth), 1.0
            for i in range(width):
                recent[i] = recent[i + 1] - growth
            if segments[s, 1] <= x < segments[s, 2]:
                log_partitions[s] += growth
    return log_partitions


@kernel
def backward(weights: Floats, segments: Integers, width: int, shares: Floats) -> None:
    """Scale `shares` so that `weights[x] * shares[x]` is the posterior of a site at x."""
    for s in range(len(segments)):
        low, high = segments[s, 0], segments[s, 3]
        free = 1.0  # the chance that no site starts in the `width` windows after x
        for x in range(high - 1, low - 1, -1):
            at, later = np.uint64(x), np.uint64(x + width)
            share = shares[at]
            shares[at] = share * free
            released = (weights[later, 0] + weights[later, 1]) * shares[later] if x + width < high else 0.0
            free = free * abs(1 - (weights[at, 0] + weights[at, 1]) * share) + released


@kernel
def cut(
    letters: Bytes, tables: Floats, corrections: Floats, root: float, order: int, width: int, step: int
) -> Integers:
    """Segments of about `step` windows that, solved apart, give the answer for one long piece.

    A run of `width` windows with total weight Y is empty with a chance of at least 1 / (1 + Y), whatever
    lies around it, and an empty run makes its two sides independent. So a margin passes on at most the
    product of Y / (1 + Y) over its runs. Each margin grows until that is far below rounding error.
    """
    windows, span = len(letters) - width + 1, 8 * width
    segments = np.zeros((windows // step + 1, 4), np.int64)
    probe = np.array([[0, 0, 0, order + span]])
    weights, work = np.empty((order + span + PADDING, 2)), np.ones(order + span + width + PADDING)
    s, x = 0, step
    while True:
        low = middle = x
        for side in range(2):
            middle, influence = x, 1.0
            while influence > _FORGOTTEN:
                if x + order + span + step // 8 > windows:
                    segments[s, 2] = segments[s, 3] = windows
                    return segments[: s + 1]
                words = encode(letters[x : x + order + span + width])
                weigh(words, tables, order + span, weights)
                correct(words, corrections, order, probe, width, weights, work)
                for run in range(order, order + span, width):
                    total = 0.0
                    for i in range(run, run + width):
                        total += weights[i, 0] + weights[i, 1]
                    influence *= 1 - 1 / (1 + total**root) + 1e-16
                x += order + span
        segments[s, 2], segments[s, 3] = middle, x
        s += 1
        segments[s, 0], segments[s, 1] = low, middle
        x = max(x, low + step)
