"""The weight y = z w of every window, from tables of fourmers.

Arrays named `weights` hold the two strands of each window side by side, so a vector of eight is four
windows. A fourmer gives a factor to each of them, and a table holds the eight in one row.
With one strand, a row serves eight windows.
"""

from typing import NamedTuple

import numpy as np

from hmmlib.compiling import kernel
from hmmlib.sites.dna import complement
from hmmlib.sites.runs import Bytes, Excerpt, Floats, Integers, Singles, spell
from hmmlib.vectors import aligned, interleave, load2, load8, store

BATCH = 3072  # windows that are weighed at a time, so that their weights stay in cache
PADDING = 64  # entries past the end of a work array that whole vectors may touch
_LOG_LARGEST = 300.0  # the most by which log Z may grow in four windows, unless the recursion is in logs


class Factors(NamedTuple):
    """A model, ready to weigh windows.

    `tables` weigh against independent bases. `corrections` turn that into a Markov background: for each
    context and base, the factor of the base before it, then its own. Where weights could overflow, `root`
    is above 1 and the factors give their `root`-th roots.
    """

    order: int
    width: int
    strands: int
    tables: Floats
    corrections: Floats
    root: float


@kernel
def fourmers_reached(width: int, windows: int) -> int:
    """The number of fourmers that this many neighbouring windows reach."""
    return (width + windows + 2) // 4


@kernel
def row(fourmers: Bytes, x: int, t: int) -> int:
    """Where table `t` has its row for the windows from x on."""
    return 2048 * t + 8 * fourmers[np.uint64(x + 4 * t)]


@kernel
def tabulate(
    pwm: Floats, fugacity: float, contexts: Floats, strands: int, largest: float
) -> tuple[Floats, Floats, float]:
    """The last three fields of `Factors`, for a stream whose own corrections are at most `largest`."""
    width, count = len(pwm), fourmers_reached(len(pwm), 8 // strands)
    singles = np.empty(contexts.size)
    for i in range(contexts.size):
        singles[i] = contexts[1, i & 3] / contexts[i >> 2, i & 3]
        largest = max(largest, singles[i])
    bound = width * np.log(largest) + np.log(max(fugacity, 1.0))
    # By base, the columns run backwards: the next window meets a base one column earlier.
    columns, last = np.ones((4, 4 * count + 7, strands)), 4 * count - 1
    for i in range(width):
        largest = 1.0
        for base in range(4):
            for strand in range(strands):
                chance = pwm[width - 1 - i, complement(base)] if strand else pwm[i, base]
                ratio = chance / contexts[1, base]
                columns[base, last - i, strand], largest = ratio, max(largest, ratio)
        bound += np.log(largest)
    root = np.floor(bound * (2 if width < 3 else 1) / _LOG_LARGEST) + 1
    if root > 1:
        for factors in columns.reshape(-1), singles:
            for i in range(len(factors)):
                factors[i] **= 1 / root
    full = len(singles) // 2
    corrections = np.empty((8 * full, 2))
    for i in range(2 * full):
        corrections[i, 1] = singles[i]
    for i in range(4 * full):
        corrections[4 * full + i, 0], corrections[4 * full + i, 1] = (
            singles[full + i // 4],
            singles[full + i % full],
        )
    tables, size = aligned(2048 * count), columns[0].size
    for t in range(count):
        scale, at = (fugacity / strands) ** (1 / root) if t == 0 else 1.0, strands * (last - 4 * t)
        for stem in range(64):
            product = scale * load8(columns, size * (stem >> 4) + at)
            product *= load8(columns, size * (stem >> 2 & 3) + at - strands)
            product *= load8(columns, size * (stem & 3) + at - 2 * strands)
            for base in range(4):
                fourth = load8(columns, size * base + at - 3 * strands)
                store(tables, 2048 * t + 32 * stem + 8 * base, product * fourth)
    return tables, corrections, root


@kernel
def weigh(factors: Factors, excerpt: Excerpt, first: int, last: int, weights: Floats) -> None:
    """Fill `weights` for the windows from `first` to `last` of an excerpt.

    Windows that leave the excerpt, or hold a spacer, weigh 0.
    """
    width, tables, span = factors.width, factors.tables, 8 // factors.strands
    fourmers, heads, corrections = excerpt
    low = min(max(first, 0), last)
    high = max(min(last, heads[-1] - width), low)
    inside, nothing = weights[2 * (low - first) :], load8(tables, 0) * 0.0
    for x in range(low, high, 4 * span):
        a, b = load8(tables, row(fourmers, x, 0)), load8(tables, row(fourmers, x + span, 0))
        c, d = load8(tables, row(fourmers, x + 2 * span, 0)), load8(tables, row(fourmers, x + 3 * span, 0))
        for t in range(1, fourmers_reached(width, span)):
            a *= load8(tables, row(fourmers, x, t))
            b *= load8(tables, row(fourmers, x + span, t))
            c *= load8(tables, row(fourmers, x + 2 * span, t))
            d *= load8(tables, row(fourmers, x + 3 * span, t))
        at = 2 * (x - low)
        for product in a, b, c, d:
            if span == 4:
                store(inside, at, product)
            else:
                early, late = interleave(product, nothing)
                store(inside, at, early)
                store(inside, at + 8, late)
            at += 2 * span
    heads = heads[np.searchsorted(heads, low - factors.order) : np.searchsorted(heads, high + width)]
    if high > low and len(corrections):
        _correct(_given_singles(corrections[low : high + width - 1], factors.root), width, inside)
    elif high > low and factors.order:
        _correct(_markov_singles(factors, fourmers, heads, low, high + width - 1 - low), width, inside)
    weights[: 2 * (low - first)] = weights[2 * (high - first) : 2 * (last - first)] = 0.0
    for head in heads:
        inside[2 * max(head - width - low, 0) : 2 * max(min(head, high) - low, 0)] = 0.0


@kernel
def _given_singles(corrections: Singles, root: float) -> Floats:
    """The stream's own correction of each base, padded."""
    singles = aligned(len(corrections) + PADDING)
    singles[len(corrections) :] = 1.0
    for i in range(len(corrections)):
        singles[i] = corrections[i]
    for i in range(len(corrections) if root > 1 else 0):
        singles[i] **= 1 / root
    return singles


@kernel
def _markov_singles(factors: Factors, fourmers: Bytes, heads: Integers, low: int, size: int) -> Floats:
    """The correction for the context of each of `size` bases from `low` on, padded."""
    order, corrections, singles = factors.order, factors.corrections, aligned(size + PADDING)
    singles[:order] = singles[size:] = 1.0
    for i in range(max(order - low, 0), size, 2):
        store(singles, i, load2(corrections, 2 * spell(fourmers, low + i - order, order + 2)))
    for head in heads:
        for i in range(max(low - head, 0), min(order, low + size - head) if head >= 0 else 0):
            singles[head - low + i] = corrections[spell(fourmers, head, i + 1), 1]
    return singles


@kernel
def _correct(singles: Floats, width: int, weights: Floats) -> None:
    """Multiply each window's weights by the corrections of its bases."""
    size, fours = len(singles) - PADDING, aligned(len(singles))
    for i in range(0, size + 8, 8):
        store(
            fours,
            i,
            load8(singles, i) * load8(singles, i + 1) * (load8(singles, i + 2) * load8(singles, i + 3)),
        )
    whole = width // 4 * 4
    for x in range(0, size - width + 1, 8):
        product = load8(fours if whole else singles, x)
        for i in range(4, whole, 4):
            product *= load8(fours, x + i)
        for i in range(max(whole, 1), width):
            product *= load8(singles, x + i)
        early, late = interleave(product, product)
        store(weights, 2 * x, load8(weights, 2 * x) * early)
        store(weights, 2 * x + 8, load8(weights, 2 * x + 8) * late)
