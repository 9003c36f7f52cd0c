"""Where a motif begins and ends, judged from the letters around its sites."""

from typing import NamedTuple

import numpy as np

from hmmlib.sites.runs import Bytes, Floats, Integers
from hmmlib.tools.motif_fit.climb import Candidate, to_pwm
from hmmlib.tools.motif_fit.seeds import CUT, Chances

FLANK = 30
_SITES = 4000  # The most sites whose flanks are read.
_FAINT = 0.12  # nats a site


class Surroundings(NamedTuple):
    """The columns of a motif and `FLANK` more on each side: their counts, and their log-likelihood ratios."""

    counts: Floats
    gains: Floats


def surroundings(
    codes: Bytes, chances: Chances, width: int, starts: Integers, strands: Integers, weights: Floats
) -> Surroundings:
    """What lies around these sites. `chances` is the background probability of each of `codes`."""
    stride = 1 + len(starts) // _SITES
    starts, reverse, weights = starts[::stride, None], strands[::stride, None], stride * weights[::stride]
    columns = np.arange(width + 2 * FLANK)
    places = starts - FLANK + np.where(reverse, columns[::-1], columns)
    bases = codes.take(places, mode="clip")
    for flank in (bases[:, FLANK - 1 :: -1], bases[:, -FLANK:]):
        flank[np.logical_or.accumulate(flank == CUT, axis=1)] = CUT  # What is beyond a cut is another run.
    cells = 8 * columns + (bases ^ 3 * reverse)
    tallies = np.bincount(cells.ravel(), weights.repeat(len(columns)), 8 * len(columns)).reshape(-1, 8)
    counts = tallies[:, :4].astype(float)
    as_background = weights @ np.where(bases == CUT, 0, np.log(chances.take(places, mode="clip")))
    return Surroundings(counts, (counts * np.log(to_pwm(counts))).sum(1) - as_background)


def best_frame(gains: Floats, widths: range) -> tuple[int, int]:
    """The run of columns, of one of `widths`, with the greatest total gain."""
    total = np.r_[0, np.cumsum(gains)]
    left, right = np.ogrid[: len(total), : len(total)]
    allowed = (widths.start <= right - left) & (right - left < widths.stop)
    return divmod(int(np.where(allowed, total[right] - total[left], -np.inf).round(6).argmax()), len(total))


def faintness(counts: Floats, background: Floats) -> Floats:
    """A charge, in nats, for each column that barely differs from the `background` frequencies.

    Among thousands of real sites even these are significant, and would widen every motif to the limit.
    """
    pwm = to_pwm(counts)
    return counts.sum(1) * np.maximum(_FAINT - (pwm * np.log(pwm / background)).sum(1), 0)


def symmetrised(motif: Candidate) -> Floats | None:
    """The matrix averaged with its reverse complement, if it is nearly a palindrome on both strands.

    The sites of a dimer can be flipped one by one, so its likelihood has many lopsided peaks.
    """
    shape = (motif.pwm - 0.25).ravel()
    overlaps = np.correlate(shape, shape[::-1], "full")[3::4]
    if not motif.both_strands or overlaps.max() <= 0.6 * (shape @ shape):
        return None
    shift = int(overlaps.argmax()) + 1 - motif.width
    pwm = motif.pwm.copy()
    core = pwm[max(shift, 0) : motif.width + min(shift, 0)]
    core[:] = (core + core[::-1, ::-1]) / 2
    return pwm
