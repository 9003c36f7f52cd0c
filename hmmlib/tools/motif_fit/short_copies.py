"""Copies that are no longer than a site, and show only because they reach the ends of their records."""

import math

import numpy as np
from scipy.special import gammaincinv

from hmmlib.sites.dna import CODES, reverse_complement_kmers
from hmmlib.sites.runs import Bytes, Integers
from hmmlib.tools.motif_fit.copies import Copies, earlier_equals
from hmmlib.tools.motif_fit.tuning import CHANCE_AGAIN, CHANCE_COPY, COPY, WIDTHS

_COMPLEMENTS = reverse_complement_kmers(1)


def short_copies(letters: Bytes, starts: Integers, lengths: Integers) -> Copies:
    """Under `COPY` bases that repeat an earlier run whole, or continue it, on either strand.

    An overlap counts if chance would give none so long. A whole run may come as often as the runs'
    columns predict, so that a list of aligned sites keeps its repeated ones.
    """
    # Both ends of each run in turn, read inwards: the right end on the other strand.
    ends, steps = np.column_stack([starts, starts + lengths - 1]).ravel(), np.tile([1, -1], len(starts))
    rooms, (inwards, outwards, sizes) = np.repeat(lengths, 2), np.zeros((3, len(ends)), np.int64)
    chances, shortest = np.ones(len(starts)), math.log((len(ends) + 1) ** 2 / CHANCE_COPY, 4)
    surplus = np.zeros(len(ends))
    for size in range(1, min(COPY, lengths.max(initial=0) + 1)):
        bases = CODES[letters[ends + (np.minimum(size, rooms) - 1) * steps]].astype(np.int64)
        bases = np.where(steps > 0, bases, _COMPLEMENTS[bases])
        inwards, outwards = 4 * inwards + bases, outwards + _COMPLEMENTS[bases] * 4 ** (size - 1)
        column = np.bincount(bases[::2][lengths >= size], minlength=4)
        chances *= column[bases[::2]] / column.sum()
        if size >= WIDTHS[0] and len(whole := np.flatnonzero(lengths == size)):
            earlier = earlier_equals(np.minimum(inwards, outwards)[2 * whole])
            again = earlier >= len(whole) * chances[whole]
            due = gammaincinv(earlier[again], CHANCE_AGAIN)  # the Poisson mean that would give so many
            sizes[2 * whole[again]], surplus[2 * whole[again]] = size, np.log(due * 4.0**size / len(whole))
        if size >= shortest and len(longer := np.flatnonzero(rooms > size)):
            kmers, firsts = np.unique(inwards[longer], return_index=True)
            found = np.minimum(kmers.searchsorted(outwards[longer]), len(kmers) - 1)
            later = longer[(kmers[found] == outwards[longer]) & (longer[firsts[found]] // 2 < longer // 2)]
            sizes[later], surplus[later] = size, math.log(4**size / len(ends) ** 2)
    first = np.where(steps > 0, ends, ends + 1 - sizes)
    return Copies(first, first + sizes, surplus).take(sizes > 0)
