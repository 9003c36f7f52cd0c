"""Telling a binding motif from the repeats and patches of base composition that real genomes hold.

A few dozen copies of Alu have a higher likelihood than a thousand binding sites. So when the best
candidate looks like a repeat, the search looks behind it, and keeps it only if nothing else is there.
"""

import numpy as np

from hmmlib.sites.climb import Candidate
from hmmlib.sites.search import Search
from hmmlib.sites.significance import SETTLED, bound

_RETRIES = 4
_LONG = 24  # So many conserved columns, flanks included, make a repeat.
_CONSERVED = 0.25  # nats a site
_ELEMENT = 150  # Bases that are masked to each side of a copy.


def past_repeats(search: Search, best: Candidate) -> tuple[Search, Candidate]:
    """A significant motif behind `best`, with the masked search that found it; else the arguments."""
    masked, found = search, best
    for retry in range(_RETRIES + 1):
        long = _is_long(masked, found)
        if bound(masked, found) > SETTLED:
            break
        if not (long or _is_simple(found)):
            return masked, found
        if long or _is_periodic(found):
            masked = masked.replace(masked.without(found, _ELEMENT if long else 4), "looking behind repeats")
        elif retry:
            break
        if retry < _RETRIES and masked.data.windows(masked.widest):
            found = masked.best(shun=_is_simple)
        else:
            break
    return search, best


def _is_long(search: Search, motif: Candidate) -> bool:
    conserved = search.surroundings(motif).gains > _CONSERVED * motif.sites + 4
    return bool(conserved.sum() >= _LONG)


def _is_simple(motif: Candidate) -> bool:
    return _is_periodic(motif) or _is_vague(motif)


def _is_periodic(motif: Candidate) -> bool:
    """A microsatellite: the matrix resembles itself shifted by up to four places."""
    shape = motif.pwm - 0.25
    pairs = ((shape[period:], shape[:-period]) for period in range(1, min(4, motif.width // 3) + 1))
    return any((a * b).sum() > 0.85 * np.linalg.norm(a) * np.linalg.norm(b) for a, b in pairs)


def _is_vague(motif: Candidate) -> bool:
    """A patch of composition: even its four sharpest columns hold under a bit each."""
    bits = 2 + (motif.pwm * np.log2(motif.pwm)).sum(1)
    return bool(np.sort(bits)[-4:].mean() < 1)
