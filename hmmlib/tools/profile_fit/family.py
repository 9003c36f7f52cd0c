"""A family's records as the fit reads them: without gaps, and each distinct one once."""

from __future__ import annotations

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hmmlib.profiles.inference.scheduler import Records
from hmmlib.sequences import Sequences

GAPS = "-.~"


class Family(NamedTuple):
    """The `distinct` records, how often each was drawn, and which of them each given record is."""

    distinct: Sequences
    draws: NDArray[np.int64]
    which: NDArray[np.int64]


def without_gaps(seqs: Sequences, alphabet: str) -> Sequences:
    """The sequences that the rows of an alignment spell, less the `*` that ends a translation."""
    kept = ~np.isin(seqs.letters, [ord(gap) for gap in GAPS if gap not in alphabet])
    if (seqs.letters == ord("*")).any():
        places = np.flatnonzero(kept)
        last = places[np.searchsorted(places, seqs.offsets[1:]) - 1]
        kept[last[seqs.letters[last] == ord("*")]] = False
    if kept.all():
        return seqs
    return Sequences.from_packed(seqs.letters[kept], np.append(0, kept.cumsum())[seqs.offsets], seqs.names)


def family_of(seqs: Sequences, alphabet: str) -> Family:
    """Group equal records. If every record is there n times over, the repeats are copies and not draws."""
    records = Records(seqs, alphabet)
    codes = records.codes.tobytes()
    words = [codes[a:b] for a, b in pairwise(seqs.offsets.tolist())]
    # Sorted, so that the order in which the records were given changes nothing.
    numbers = {word: number for number, word in enumerate(sorted(set(words)))}
    which = np.array([numbers[word] for word in words])
    _, first, copies = np.unique(which, return_index=True, return_counts=True)
    return Family(seqs.take(first.tolist()), copies // np.gcd.reduce(copies), which)
