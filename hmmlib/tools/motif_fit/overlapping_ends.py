"""Records that overlap by too few bases to count as a copy, which shows in their ends."""

import math

import numpy as np

from hmmlib.sites.dna import CODES, reverse_complement_kmers
from hmmlib.sites.runs import Bytes, Integers
from hmmlib.tools.motif_fit.tuning import CHANCE_COPY, COPY

_COMPLEMENTS = reverse_complement_kmers(1)


def overlapping_ends(letters: Bytes, starts: Integers, lengths: Integers) -> Integers:
    """The letters at an end of a run, under `COPY` of them, that continue an earlier run on either strand.

    Overlaps so short that chance would give one are left alone.
    """
    starts, lengths = starts[lengths >= COPY], lengths[lengths >= COPY]
    if len(starts) < 2:
        return np.empty(0, np.int64)
    # Both ends of each run in turn, read inwards: the right end on the other strand.
    ends, steps = np.column_stack([starts, starts + lengths - 1]).ravel(), np.tile([1, -1], len(starts))
    numbers, shortest = np.arange(len(ends)) // 2, math.log(len(ends) ** 2 / CHANCE_COPY, 4)
    inwards, outwards, sizes = np.zeros((3, len(ends)), np.int64)
    for size in range(1, COPY):
        bases = CODES[letters[ends + (size - 1) * steps]].astype(np.int64)
        bases = np.where(steps > 0, bases, _COMPLEMENTS[bases])
        inwards, outwards = 4 * inwards + bases, outwards + _COMPLEMENTS[bases] * 4 ** (size - 1)
        if size >= shortest:
            kmers, firsts = np.unique(inwards, return_index=True)
            found = np.minimum(kmers.searchsorted(outwards), len(kmers) - 1)
            sizes[(kmers[found] == outwards) & (numbers[firsts[found]] < numbers)] = size
    depths = np.arange(sizes.sum()) - np.repeat(sizes.cumsum() - sizes, sizes)
    return np.repeat(ends, sizes) + depths * np.repeat(steps, sizes)
