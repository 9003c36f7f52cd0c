"""DNA cut into pieces: the runs of A, C, G, T and U within each record."""

from __future__ import annotations

from functools import cached_property
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from hmmlib.sequences import SequencesLike, as_sequences
from hmmlib.sites.vectors import kernel
from hmmlib.threads import map_threads

Floats: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.int64]
Bytes: TypeAlias = NDArray[np.uint8]

_CODES = np.full(256, 4, np.uint8)
_CODES[list(b"ACGTUacgtu")] = 2 * [0, 1, 2, 3, 3]
_TASK = 1 << 22  # letters that a thread takes at a time
_BLOCK = 1 << 14  # letters that are encoded at a time


class Pieces:
    """Sequences prepared for the recursions. Piece `i` is `letters[starts[i]:ends[i]]`, in `records[i]`."""

    def __init__(self, seqs: SequencesLike) -> None:
        self.sequences = as_sequences(seqs)
        self.letters, offsets = self.sequences.letters, self.sequences.offsets
        edges = map_threads(lambda task: _edges(self.letters, *task), self._tasks())
        bounds = np.sort(np.concatenate([offsets, *edges]), kind="stable")
        kept = np.flatnonzero(bounds[1:] > bounds[:-1])
        kept = kept[_CODES[self.letters[bounds[kept]]] < 4]
        self.starts: Integers = bounds[kept]
        self.ends: Integers = bounds[kept + 1]
        self.lengths: Integers = self.ends - self.starts
        self.bases = int(self.lengths.sum())
        self._counts: dict[int, Floats] = {}

    def _tasks(self) -> list[tuple[int, int]]:
        size = len(self.letters)
        return [(start, min(start + _TASK, size)) for start in range(0, size, _TASK)]

    @cached_property
    def records(self) -> Integers:
        """The record that holds each piece."""
        return np.searchsorted(self.sequences.offsets, self.starts, "right") - 1

    @cached_property
    def length_counts(self) -> tuple[Integers, Integers]:
        """The distinct lengths of pieces, ascending, and how many pieces have each."""
        return np.unique(self.lengths, return_counts=True)

    def codes(self) -> Bytes:
        """The letters as 0, 1, 2, 3 for A, C, G, T, and 4 for anything else."""
        return _CODES[self.letters]

    def windows(self, width: int) -> int:
        """The number of places for a site."""
        return int(np.maximum(self.lengths - width + 1, 0).sum())

    def context_counts(self, order: int) -> Floats:
        """How often each base follows each context, the short ones at the start of a piece included.

        The context of `k` bases that spells `c` in base 4, oldest base first, has row `4**k + c`.
        """
        if order not in self._counts:
            parts = map_threads(
                lambda task: _count_contexts(self.letters, self.starts, self.ends, order, *task),
                self._tasks(),
            )
            self._counts[order] = sum(parts, np.zeros(8 * 4**order)).reshape(-1, 4)
            self._counts[order].flags.writeable = False
        return self._counts[order]

    def word_counts(self, order: int) -> Floats:
        """How often each base follows each context of `order` bases."""
        return self.context_counts(order)[4**order :]


PiecesLike: TypeAlias = SequencesLike | Pieces


def as_pieces(seqs: PiecesLike) -> Pieces:
    """`seqs` as `Pieces`, which it may be already."""
    return seqs if isinstance(seqs, Pieces) else Pieces(seqs)


@kernel
def _is_base(letter: int) -> bool:
    upper = np.uint8(letter & 0xDF)
    return (upper == 65) | (upper == 67) | (upper == 71) | (upper == 84) | (upper == 85)


@kernel
def _edges(letters: Bytes, start: int, end: int) -> Integers:
    """Where a base follows another kind of letter, or the reverse."""
    edges = []
    inside = _is_base(letters[max(start - 1, 0)])
    for first in range(start, end, 256):
        block = letters[first : min(first + 256, end)]
        changes = False
        for i in range(len(block)):
            changes |= _is_base(block[i]) != inside
        if changes:
            for i in range(len(block)):
                if _is_base(block[i]) != inside:
                    inside = not inside
                    edges.append(first + i)
    return np.array(edges, np.int64)


@kernel
def encode(letters: Bytes) -> Bytes:
    """The word of four bases that starts at each letter, as a number in base 4, then some padding.

    Words that reach past a piece hold arbitrary bases there.
    """
    size = len(letters)
    codes, words = np.zeros(size + 19, np.uint8), np.empty(size + 16, np.uint8)
    for i in range(size):
        codes[i] = (letters[i] >> 1 ^ letters[i] >> 2) & 3  # these bits of ASCII happen to order ACGT
    for i in range(size + 16):
        words[i] = codes[i] << 6 | codes[i + 1] << 4 | codes[i + 2] << 2 | codes[i + 3]
    return words


@kernel
def spell(words: Bytes, start: int, size: int) -> int:
    """The entry of a table by context (see `context_counts`) for `size` bases, at most 8, from `start`."""
    return (0x10000 | words[np.uint64(start)] << 8 | words[np.uint64(start + 4)]) >> 16 - 2 * size


@kernel
def _count_contexts(
    letters: Bytes, starts: Integers, ends: Integers, order: int, low: int, high: int
) -> Integers:
    counts = np.zeros(8 * 4**order, np.int64)
    # Under a short context, one word of four stands for several bases.
    stride = max(4 - order, 1)
    strided = np.zeros(256, np.int64)
    piece = np.searchsorted(ends, low)
    for first in range(low, high, _BLOCK):
        last, origin = min(first + _BLOCK, high), max(first - order, 0)
        words = encode(letters[origin:last])
        while piece < len(starts) and starts[piece] < last:
            head, i, stop = (
                starts[piece] - origin,
                max(starts[piece], first) - origin,
                min(ends[piece], last) - origin,
            )
            while i < min(head + order, stop):
                counts[spell(words, head, i - head + 1)] += 1
                i += 1
            while stride > 1 and i + stride <= stop:
                strided[words[np.uint64(i - order)]] += 1
                i += stride
            for j in range(i, stop):
                counts[np.uint64(spell(words, j - order, order + 1))] += 1
            if ends[piece] > last:
                break
            piece += 1
    size = 4 ** (order + 1)
    for word in range(256):
        for shift in range(stride):
            counts[size + (word >> 2 * shift) % size] += strided[word]
    return counts
