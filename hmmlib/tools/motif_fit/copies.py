"""Copies within the data, which are no independent evidence."""

import numpy as np
from numpy.typing import NDArray

from hmmlib.compiling import kernel
from hmmlib.sites.dna import CODES, OTHER, complement
from hmmlib.sites.runs import Bytes, Integers
from hmmlib.tools.motif_fit.tuning import COPY, DROP, MISMATCH, NEAR_COPY, NEAR_COPY_MATCH, SHORT_COPY

_MIXERS = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xBF58476D1CE4E5B9)
_ONE, _HALF = np.uint64(1), np.uint64(32)


def later_copies(letters: Bytes, starts: Integers, lengths: Integers) -> NDArray[np.bool_]:
    """Which letters repeat earlier ones on either strand, exactly or nearly. Runs are read in this order."""
    copied = _exact_copies(letters, starts, lengths)
    # The k-mers grow with the data, so that few of them match by chance.
    size = max(NEAR_COPY_MATCH, int(lengths.sum()).bit_length() // 2 + 2)
    _add_near_copies(letters, starts, lengths, size, copied)
    return copied


@kernel
def _exact_copies(letters: Bytes, starts: Integers, lengths: Integers) -> NDArray[np.bool_]:
    """Which letters are in a `COPY`-mer, or a whole shorter run, that came earlier.

    The table keeps 32-bit fingerprints, which err once in 10^9 bases.
    """
    copied, table = np.zeros(len(letters), np.bool_), np.zeros(2 * lengths.sum() + 1, np.uint32)
    for start, length in zip(starts, lengths):  # noqa: B905
        size = min(length, COPY)
        if size < SHORT_COPY:
            continue
        plus = minus = marked = 0
        for x in range(start, start + length):
            plus, minus = _next_kmers(plus, minus, CODES[letters[x]], size)
            if x + 1 - start >= size and _seen_before(table, min(plus, minus) | 1 << 2 * size):
                copied[max(x + 1 - size, marked) : x + 1], marked = True, x + 1
    return copied


@kernel
def _add_near_copies(
    letters: Bytes, starts: Integers, lengths: Integers, size: int, copied: NDArray[np.bool_]
) -> None:
    """Mark each gapless match that scores `NEAR_COPY`, and holds `size` equal bases in a row.

    A slot of the table keeps its latest k-mer: a fingerprint, where it ends, and a bit for its strand.
    """
    table = np.zeros(lengths.sum() + 1, np.int64)
    for start, length in zip(starts, lengths):  # noqa: B905
        plus, minus, marked = 0, 0, start
        for x in range(start, start + length if length >= NEAR_COPY else start):
            plus, minus = _next_kmers(plus, minus, CODES[letters[x]], size)
            if x + 1 - start < size:
                continue
            mixed = _mixed(min(plus, minus))
            slot, own = _slot(mixed, len(table)), np.int64((mixed | _ONE) << _HALF) + 2 * x + (minus < plus)
            earlier, table[slot] = table[slot], own
            if (earlier ^ own) >> 32 or x < marked:
                continue
            turned = (earlier ^ own) & 1
            y, way = (earlier & 0xFFFFFFFF) // 2 - turned * (size - 1), 1 - 2 * turned
            left, before = _extend(letters, x, marked - 1, -1, y, way)
            right, after = _extend(letters, x + 1, start + length, 1, y + way, way)
            if left + right >= NEAR_COPY:
                copied[x + 1 - before : x + 1 + after], marked = True, x + 1 + after


@kernel
def _extend(letters: Bytes, first: int, stop: int, step: int, partner: int, way: int) -> tuple[int, int]:
    """The best score of a match from `first` towards `stop`, and its length. `way` is -1 across strands."""
    score = best = reach = 0
    for x in range(first, stop, step):
        y = partner + way * (x - first)
        if not 0 <= y < len(letters) or CODES[letters[y]] == OTHER or score < best - DROP:
            break
        base = CODES[letters[y]] if way > 0 else complement(CODES[letters[y]])
        score += 1 if base == CODES[letters[x]] else -MISMATCH
        if score > best:
            best, reach = score, abs(x - first) + 1
    return best, reach


@kernel
def _next_kmers(plus: int, minus: int, base: int, size: int) -> tuple[int, int]:
    """A k-mer and its reverse complement, one base on."""
    return (plus << 2 | base) & (1 << 2 * size) - 1, minus >> 2 | complement(base) << 2 * size - 2


@kernel
def _mixed(key: int) -> np.uint64:
    mixed = np.uint64(key)
    for mixer in _MIXERS:
        mixed *= mixer
        mixed ^= mixed >> _HALF
    return mixed


@kernel
def _slot(mixed: np.uint64, size: int) -> np.int64:
    return np.int64((mixed >> _HALF) * np.uint64(size) >> _HALF)


@kernel
def _seen_before(table: NDArray[np.uint32], key: int) -> bool:
    mixed = _mixed(key)
    slot, fingerprint = _slot(mixed, len(table)), np.uint32(mixed | _ONE)
    while table[slot] != 0:
        if table[slot] == fingerprint:
            return True
        slot = np.int64(slot + 1 if slot + 1 < len(table) else 0)
    table[slot] = fingerprint
    return False
