"""Telling a binding motif from the repeats and patches of base composition that real genomes hold.

A few dozen copies of Alu have a higher likelihood than a thousand binding sites. So when the best
candidate looks like a repeat, the search looks behind it, and keeps it only if nothing else is there.
"""

import numpy as np

from hmmlib.sites.runs import Bytes
from hmmlib.tools.motif_fit.climb import Candidate
from hmmlib.tools.motif_fit.search import Search
from hmmlib.tools.motif_fit.significance import SETTLED, bound

_RETRIES = 4
_CONSERVED = 0.25  # nats a site
_ELEMENT = 24  # So many conserved columns, flanks included, make a repeated element,
_SATELLITE = 14  # and so many a microsatellite, if they are periodic.
_REACH = 150  # Bases that are masked to each side of a copy of an element.


def past_repeats(search: Search, best: Candidate) -> tuple[Search, Candidate]:
    """A significant motif behind `best`, with the masked search that found it; else the arguments."""
    masked, found = search, best
    for retries_left in range(_RETRIES, -1, -1):
        if bound(masked, found) > SETTLED:
            break
        conserved = (masked.surroundings(found).gains > _CONSERVED * found.sites + 4).sum()
        if conserved >= (_SATELLITE if _is_periodic(found) else _ELEMENT):
            masked = masked.replace(_without(masked, found), "looking behind repeats")
        elif not _is_vague(found):
            # Masking leaves a deficit of some words, which is no motif: the whole data must agree.
            real = masked is search or bound(search, search.climb(found.pwm, found.sites, 0)) <= SETTLED
            return (masked, found) if real else (search, best)
        elif found is not best:
            break
        if not retries_left or not masked.data.windows(masked.widths[-1]):
            break
        found = masked.best(shun=lambda motif: _is_vague(motif) or _is_periodic(motif))
    return search, best


def _without(search: Search, repeat: Candidate) -> Bytes:
    """The letters, with N over the copies of `repeat`."""
    letters, margin = search.data.letters.copy(), 4 if _is_periodic(repeat) else _REACH
    starts = repeat.scan(search.data).sites(0.1)[0]
    for offset in range(-margin, repeat.width + margin):
        letters.put(starts + offset, ord("N"), mode="clip")
    return letters


def _is_periodic(motif: Candidate) -> bool:
    """A microsatellite: the matrix resembles itself shifted by up to four places."""
    shape = motif.pwm - 0.25
    pairs = ((shape[period:], shape[:-period]) for period in range(1, min(4, motif.width // 3) + 1))
    return any((a * b).sum() > 0.85 * np.linalg.norm(a) * np.linalg.norm(b) for a, b in pairs)


def _is_vague(motif: Candidate) -> bool:
    """A patch of composition: even its four sharpest columns hold under a bit each."""
    bits = 2 + (motif.pwm * np.log2(motif.pwm)).sum(1)
    return bool(np.sort(bits)[-4:].mean() < 1)
