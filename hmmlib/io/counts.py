"""Whether a table's numbers are counts of sites, or may be energies or scores.

Counts of aligned sites have the same total at every position. Log-odds, however they are scaled and shifted,
have the same total once they are exponentiated. A title is heeded only where the numbers leave a doubt.
"""

import math
import re
from bisect import bisect
from collections.abc import Sequence
from itertools import chain
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Cells: TypeAlias = Sequence[Sequence[str]]  # the entries of A, of C, of G and of T

ROUNDING = 0.05  # Probabilities are printed with as few as two decimals.
_SAME, _EVEN = 0.01, 0.021  # how far rounding moves the total of rescaled counts, and two totals apart
_FEW = 3  # by which totals differ when their four entries are rounded to whole numbers
# In JASPAR's matrices with unequal totals, these are at least 0.90, 0.56 and, without a common total, 36.
_CORE, _LEAD, _MANY_SITES = 0.85, 0.55, 35
_PROBABILITY, _FEW_SITES = 1.25, 3  # totals between those of rounded probabilities and of weighted sites
_RANGES = np.geomspace(2, 40, 48)[:, None, None]  # of a matrix's log-odds, in nats
_BACKGROUNDS = np.array([[1 - gc, gc, gc, 1 - gc] for gc in np.linspace(0.3, 0.7, 17)]) / 2
_MISFIT = 0.02  # the share of their range by which scores may miss the nearest of those
_SAYS_SCORES = re.compile(
    r"\b(?:energ(?:y|ies)|δδg|ddg|kcal|log.?odds|scores|scor(?:e|ing).matrix|penalt(?:y|ies))\b"
)
_SAYS_COUNTS = re.compile(r"\bcounts|count.matri|frequenc")


def as_counts(cells: Cells) -> Floats | None:
    """The entries by base and position, unless one is negative or no number."""
    try:
        counts = np.fromiter(map(float, chain(*cells)), float).reshape(4, -1)
    except ValueError:
        return None
    return counts if counts.min(initial=0) >= 0 and counts.max(initial=0) < 1e300 else None


def is_even(cells: Cells) -> bool:
    """Whether the entries are numbers that give every position the same total."""
    counts = as_counts(cells)
    return counts is not None and bool(min(totals := counts.sum(axis=0)) >= (1 - _EVEN) * max(totals))


def may_be_counts(cells: Cells) -> bool:
    if (counts := as_counts(cells)) is None:
        return False
    totals = counts.sum(axis=0).tolist()
    if 0 in totals or are_probabilities(totals):
        return True
    return not objection(counts, totals, counts.max(axis=0).sum(), "", filed=True)


def are_probabilities(totals: list[float]) -> bool:
    return max(totals) <= 1 + ROUNDING and min(totals) >= 1 - ROUNDING


def objection(counts: Floats, totals: list[float], highest: float, heading: str, filed: bool) -> str | None:
    """Why `counts`, with a row for each base, cannot be taken as counts; None if they can.

    `totals` are those of the positions, and `highest` sums their largest entries. `filed` is whether the
    table is filed as counts, which settles numbers that counts and scores could both give.
    """
    least, most, led = min(totals), max(totals), highest >= _LEAD * sum(totals)
    if most > 1.9 * least and _ends_in_sums(counts):
        return "has a last position that is the sum of the others; remove it"
    if (equal := least >= (1 - _SAME) * most) and led:
        return None
    # Log-odds cut off at 0 total about 2 bits where one base is certain. So few sites give no fractions.
    in_bits = _PROBABILITY < most < _FEW_SITES and bool((counts % 1).any())
    same = equal or (led and not in_bits and _mostly_share_a_total(totals))
    doubt = None
    if least >= (1 - ROUNDING) * most:
        if not led and _is_sunken(counts):
            doubt = "one base of each position lies far below the rest"
    elif not same and (in_bits or not (led and _has_a_core(counts, totals))):
        place = abs(np.subtract(totals, np.median(totals))).argmax()
        doubt = f"its positions total from {least:.4g} to {most:.4g} (see position {place + 1})"
    if not (doubt or filed or equal) and _may_be_log_odds(counts):
        doubt = f"its positions total from {least:.4g} to {most:.4g}, and shifted log-odds would give it"
    if (doubt or not same) and (said := _SAYS_SCORES.search(heading.lower())):
        return f"looks like energies or scores: its heading says {said[0]!r}; if not, say 'counts' instead"
    if doubt and not _SAYS_COUNTS.search(heading.lower()):
        return (
            f"looks like energies or scores: {doubt}; if not, write 'counts' in its title or the file's name"
        )
    return None


def are_logarithms(counts: Floats) -> bool:
    """Whether they are -log p, to a usual base. Any large counts would pass beside a 0, which is a p of 1."""
    return 0 < counts.min(axis=0).max() < 2.1 and any(
        np.allclose((base**-counts).sum(0), 1, atol=0.02) for base in (np.e, 2.0, 10.0)
    )


def _may_be_log_odds(counts: Floats) -> bool:
    """Whether each position is shifted to 0, or some scale and background make all sum to the same odds."""
    span, is_whole, is_shifted = np.ptp(counts), not (counts % 1).any(), not counts.min(axis=0).any()
    if counts.max() < _MANY_SITES:  # Among few sites, any counts would fit some log-odds.
        return is_shifted and not is_whole and bool(span > _PROBABILITY)
    if is_whole and np.ptp(counts.sum(axis=0)) <= _FEW:
        return False
    if is_shifted:
        return True
    log_sums = np.log(_BACKGROUNDS @ np.exp(_RANGES * (counts - counts.max()) / span)) / _RANGES
    return bool(np.ptp(log_sums, axis=2).min() <= _MISFIT + is_whole / span)


def _mostly_share_a_total(totals: list[float]) -> bool:
    """A site with an N or a gap lowers a few totals. Rounding to one decimal may raise one by a tenth."""
    usual = (totals := sorted(totals))[len(totals) // 2]
    sharing = bisect(totals, (1 + _SAME) * usual) - bisect(totals, (1 - _SAME) * usual)
    return sharing > max(len(totals) / 2, 2) and totals[-1] < (1.1 + _SAME) * usual


def _has_a_core(counts: Floats, totals: list[float]) -> bool:
    """Sites that were picked by a seed word, or that overhang the alignment, agree somewhere.

    However a few sites overhang, all of them cover that core. Scores total least where one base is best.
    """
    highest = counts.max(axis=0).tolist()
    if max(highest) >= _MANY_SITES:
        return any(high > _CORE * total for high, total in zip(highest, totals, strict=True))
    second, first = sorted(totals)[-2:]
    reached_twice = math.isclose(second, first, rel_tol=1e-9 if (counts % 1).any() else ROUNDING)
    return reached_twice and bool(max(highest) > _CORE * first)


def _ends_in_sums(counts: Floats) -> bool:
    return counts.shape[1] > 2 and all(
        math.isclose(sum(row), 2 * row[-1], rel_tol=1e-3) for row in counts.tolist()
    )


def _is_sunken(counts: Floats) -> bool:
    """In energies the best base lies below the rest, where in counts it stands above them."""
    lowest, third, second, highest = np.sort(counts, axis=0)
    return len(third) > 1 and bool((third - lowest > 2 * (highest - second)).all())
