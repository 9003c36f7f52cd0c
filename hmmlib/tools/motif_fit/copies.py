"""Exact copies within the data, which are no independent evidence."""

import numpy as np
from numpy.typing import NDArray

from hmmlib.compiling import kernel
from hmmlib.sites.dna import CODES, complement
from hmmlib.sites.runs import Bytes, Integers
from hmmlib.tools.motif_fit.tuning import COPY, SHORT_COPY

_MIXERS = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xBF58476D1CE4E5B9)
_ONE, _HALF = np.uint64(1), np.uint64(32)


@kernel
def later_copies(letters: Bytes, starts: Integers, lengths: Integers) -> NDArray[np.bool_]:
    """Which letters are in a `COPY`-mer, or a whole shorter run, that came earlier on either strand.

    Runs are read in the order given. The table keeps 32-bit fingerprints, which err once in 10^9 bases.
    """
    copied, table = np.zeros(len(letters), np.bool_), np.zeros(2 * lengths.sum() + 1, np.uint32)
    for start, length in zip(starts, lengths):  # noqa: B905
        size = min(length, COPY)
        if size < SHORT_COPY:
            continue
        plus = minus = marked = 0
        for x in range(start, start + length):
            base = CODES[letters[x]]
            plus, minus = (
                (plus << 2 | base) & (1 << 2 * size) - 1,
                minus >> 2 | complement(base) << 2 * size - 2,
            )
            if x + 1 - start >= size and _seen_before(table, min(plus, minus) | 1 << 2 * size):
                copied[max(x + 1 - size, marked) : x + 1], marked = True, x + 1
    return copied


@kernel
def _seen_before(table: NDArray[np.uint32], key: int) -> bool:
    mixed = np.uint64(key)
    for mixer in _MIXERS:
        mixed *= mixer
        mixed ^= mixed >> _HALF
    slot, fingerprint = np.int64((mixed >> _HALF) * np.uint64(len(table)) >> _HALF), np.uint32(mixed | _ONE)
    while table[slot] != 0:
        if table[slot] == fingerprint:
            return True
        slot = np.int64(slot + 1 if slot + 1 < len(table) else 0)
    table[slot] = fingerprint
    return False
