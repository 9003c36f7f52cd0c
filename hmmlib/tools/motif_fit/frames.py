"""Where a motif begins and ends, judged from the letters around its sites."""

import numpy as np

from hmmlib.compiling import kernel
from hmmlib.sites.dna import OTHER, complement, reverse_complement
from hmmlib.sites.rods import Rods
from hmmlib.sites.runs import Bytes, Floats, Integers, Singles
from hmmlib.tools.motif_fit.climb import to_pwm
from hmmlib.tools.motif_fit.tuning import FAINT, SYMMETRIC

FLANK = 15
_SITES = 4000  # the most whose flanks are read


@kernel
def surroundings(
    codes: Bytes, chances: Singles, width: int, starts: Integers, strands: Integers, weights: Floats
) -> tuple[Floats, Floats]:
    """For the columns of these sites and `FLANK` more on each side: the counts, and their gains in nats."""
    size, stride = width + 2 * FLANK, 1 + len(starts) // _SITES
    counts, gains = np.zeros((size, 4)), np.zeros(size)
    for k in range(0, len(starts), stride):
        start, weight = int(starts[k]), stride * weights[k]
        first = last = start
        while first > max(start - FLANK, 0) and codes[first - 1] != OTHER:
            first -= 1
        while last < start + width + FLANK and codes[last] != OTHER:
            last += 1
        for x in range(first, last):
            column, base = x - start + FLANK, codes[x]
            if strands[k]:
                column, base = size - 1 - column, complement(base)
            counts[column, base] += weight
            gains[column] -= weight * np.log(chances[x])
    pwm = to_pwm(counts)
    for column in range(size):
        for base in range(4):
            gains[column] += counts[column, base] * np.log(pwm[column, base])
    return counts, gains


@kernel
def faintness(counts: Floats, gains: Floats) -> Floats:
    """A charge, in nats, for each column that barely differs from the background.

    Among thousands of real sites even these are significant, and would widen every motif to the limit.
    """
    return np.maximum(FAINT * counts.sum(1) - gains, 0)


@kernel
def best_frame(gains: Floats, narrowest: int, widest: int) -> tuple[int, int]:
    """The neighbouring columns with the greatest total gain."""
    best, frame = -np.inf, (0, narrowest)
    for left in range(len(gains)):
        total = 0.0
        for right in range(left + 1, min(left + widest, len(gains)) + 1):
            total += gains[right - 1]
            if right - left >= narrowest and total > best + 1e-6:
                best, frame = total, (left, right)
    return frame


def overlaps(pwm: Floats, other: Floats) -> Floats:
    """The inner product of their departures from flat, with `other` starting at each column of `pwm`.

    The first entry is for column `1 - len(other)`.
    """
    return np.correlate((pwm - 0.25).ravel(), (other - 0.25).ravel(), "full")[3::4]


def symmetrised(motif: Rods) -> Floats | None:
    """The matrix averaged with its reverse complement, if it is nearly a palindrome on both strands.

    The sites of a dimer can be flipped one by one, so its likelihood has many lopsided peaks.
    """
    mirrored = overlaps(motif.pwm, reverse_complement(motif.pwm))
    if not motif.both_strands or mirrored.max() <= SYMMETRIC * ((motif.pwm - 0.25) ** 2).sum():
        return None
    shift = int(mirrored.argmax()) + 1 - motif.width
    pwm = motif.pwm.copy()
    core = pwm[max(shift, 0) : motif.width + min(shift, 0)]
    core[:] = (core + reverse_complement(core)) / 2
    return pwm
