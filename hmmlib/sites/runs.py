"""The runs of A, C, G, T and U within each record."""

from __future__ import annotations

from copy import copy
from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from hmmlib.compiling import kernel
from hmmlib.sequences import DNA_LETTERS, SequencesLike, as_sequences, require_letters
from hmmlib.sites.dna import CODES, OTHER, base_code, is_base
from hmmlib.threads import map_threads

Floats: TypeAlias = NDArray[np.float64]
Singles: TypeAlias = NDArray[np.float32]
Integers: TypeAlias = NDArray[np.int64]
Bytes: TypeAlias = NDArray[np.uint8]

_BLOCK = 1 << 14  # letters that are searched for cuts at a time
_ALLOWED = np.isin(np.arange(256), list((DNA_LETTERS + DNA_LETTERS.lower()).encode()))


class Stream(NamedTuple):
    """The runs end to end, each followed by one spacer that no site may cover.

    Sites on the two sides of a spacer are far enough apart, so the recursions treat the stream as one
    sequence. Run `i` begins at `positions[i]` of it, and at `starts[i]` of `letters`.
    `corrections` is empty, or has for each letter 1/4 over its background probability.
    """

    letters: Bytes
    starts: Integers
    positions: Integers
    corrections: Singles


class Excerpt(NamedTuple):
    """A part of the stream, with positions counted from its own start.

    `fourmers[x]` is the four bases from x on; a spacer, and the padding at the end, read as A. `heads` is
    where each run begins, and then where the last one's spacer ends. `corrections` are the stream's.
    """

    fourmers: Bytes
    heads: Integers
    corrections: Singles


class Runs:
    """Sequences prepared for the recursions. Run `i` is `letters[starts[i]:ends[i]]`, in `records[i]`."""

    def __init__(self, seqs: SequencesLike) -> None:
        self.sequences = as_sequences(seqs)
        self.letters, offsets = self.sequences.letters, self.sequences.offsets
        parts = map_threads(lambda task: _edges(self.letters, *task), _tasks(len(self.letters), 1 << 24))
        if not all(allowed for _, allowed in parts):
            require_letters(self.sequences)
        bounds = np.sort(np.concatenate([offsets, *(edges for edges, _ in parts)]), kind="stable")
        kept = np.flatnonzero(bounds[1:] > bounds[:-1])
        kept = kept[CODES[self.letters[bounds[kept]]] != OTHER]
        self.starts: Integers = bounds[kept]
        self.ends: Integers = bounds[kept + 1]
        self.lengths: Integers = self.ends - self.starts
        positions = np.concatenate([[0], np.cumsum(self.lengths + 1)])
        self.stream = Stream(self.letters, self.starts, positions, np.empty(0, np.float32))
        self.largest_correction = 1.0
        self.bases = int(self.stream.positions[-1]) - len(self.starts)
        self._counts: dict[int, Floats] = {}

    def against(self, chances: Floats | Singles) -> Runs:
        """These runs with a background probability for each letter, which scans use in place of a model's."""
        if len(chances) != len(self.letters):
            raise ValueError(f"{len(chances)} probabilities were given for {len(self.letters)} letters")
        runs, corrections = copy(self), _corrections(self.letters, chances)
        runs.stream = self.stream._replace(corrections=corrections)
        runs.largest_correction = float(corrections.max(initial=1))
        return runs

    @cached_property
    def records(self) -> Integers:
        """The record that holds each run."""
        return np.searchsorted(self.sequences.offsets, self.starts, "right") - 1

    @cached_property
    def length_counts(self) -> tuple[Integers, Integers]:
        """The distinct lengths of runs, ascending, and how many runs have each."""
        return np.unique(self.lengths, return_counts=True)

    def codes(self) -> Bytes:
        """The letters as 0, 1, 2, 3 for A, C, G, T, and 4 for anything else."""
        return CODES[self.letters]

    def windows(self, width: int) -> int:
        """The number of places for a site."""
        return int(np.maximum(self.lengths - width + 1, 0).sum())

    def context_counts(self, order: int) -> Floats:
        """How often each base follows each context, the short ones at the start of a run included.

        The context of `k` bases that spells `c` in base 4, oldest base first, has row `4**k + c`.
        """
        if order not in self._counts:

            def count(task: tuple[int, int]) -> Integers:
                start, end = task
                excerpt = encode(self.stream, start - order, end)
                return count_contexts(excerpt, order, end - start + order, order)

            parts = map_threads(count, _tasks(self.stream.positions[-1], 1 << 21))
            self._counts[order] = np.sum([np.zeros(8 * 4**order), *parts], axis=0).reshape(-1, 4)
            self._counts[order].flags.writeable = False
        return self._counts[order]

    def transition_counts(self, order: int) -> Floats:
        """How often each base follows each context of `order` bases."""
        return self.context_counts(order)[4**order :]


RunsLike: TypeAlias = SequencesLike | Runs


def as_runs(seqs: RunsLike) -> Runs:
    """`seqs` as `Runs`, which it may be already."""
    return seqs if isinstance(seqs, Runs) else Runs(seqs)


def _tasks(size: int, each: int) -> list[tuple[int, int]]:
    return [(start, min(start + each, size)) for start in range(0, size, each)]


@kernel
def _corrections(letters: Bytes, chances: Floats | Singles) -> Singles:
    corrections = np.empty(len(letters), np.float32)
    for i in range(len(letters)):
        correction = np.float32(0.25) / chances[i]
        corrections[i] = correction if is_base(letters[i]) else 1.0
    return corrections


@kernel
def _edges(letters: Bytes, start: int, end: int) -> tuple[Integers, bool]:
    """Where a base follows another kind of letter, or the reverse; and whether all are DNA letters."""
    edges, flags, allowed = [], np.empty(_BLOCK + 64, np.uint8), True
    for first in range(start, end, _BLOCK):
        block = letters[first : first + _BLOCK + 1]
        only_bases = True
        for i in range(len(block)):
            flags[i] = is_base(block[i])
            only_bases &= flags[i] > 0
        if only_bases:
            continue
        only_n = True
        for i in range(len(block)):
            only_n &= (flags[i] > 0) | (np.uint8(block[i] & 0xDF) == 78)
        if not only_n:  # A look-up does not vectorise, so it is kept for the rarer codes.
            for letter in block:
                allowed &= _ALLOWED[letter]
        for i in range(len(block) - 1):
            flags[i] ^= flags[i + 1]
        flags[len(block) - 1 :] = 0
        eights = flags.view(np.uint64)
        for i in range(0, len(block) // 8 + 1, 4):
            if eights[i] | eights[i + 1] | eights[i + 2] | eights[i + 3]:
                for j in range(8 * i, 8 * i + 32):
                    if flags[j]:
                        edges.append(first + j + 1)
    return np.array(edges, np.int64), allowed


@kernel
def encode(stream: Stream, low: int, high: int) -> Excerpt:
    """The stream from `low` to `high`."""
    letters, starts, positions, by_letter = stream
    first = max(int(np.searchsorted(positions, low, "right")) - 1, 0)
    heads = positions[first : np.searchsorted(positions, high) + 1] - low
    size = high - low
    heads[-1] = min(heads[-1], size + 1)
    fourmers = np.empty(size + 48, np.uint8)
    fourmers[: max(heads[0], 0)] = fourmers[max(heads[-1] - 1, 0) :] = 0
    corrections = np.ones(len(fourmers) if len(by_letter) else 0, np.float32)
    for run in range(len(heads) - 1):
        head = max(heads[run], 0)
        letter = starts[first + run] + head - heads[run]
        codes, source = fourmers[head : heads[run + 1] - 1], letters[letter:]
        for i in range(len(codes)):
            codes[i] = base_code(source[i])
        if len(by_letter):
            target, given = corrections[head:], by_letter[letter:]
            for i in range(len(codes)):
                target[i] = given[i]
        fourmers[heads[run + 1] - 1] = 0
    for i in range(size + 32):
        fourmers[i] = fourmers[i] << 6 | fourmers[i + 1] << 4 | fourmers[i + 2] << 2 | fourmers[i + 3]
    return Excerpt(fourmers, heads, corrections)


@kernel
def spell(fourmers: Bytes, start: int, size: int) -> int:
    """The entry of a table by context (see `context_counts`) for `size` bases, at most 8, from `start`."""
    return (0x10000 | fourmers[np.uint64(start)] << 8 | fourmers[np.uint64(start + 4)]) >> 16 - 2 * size


@kernel
def count_contexts(excerpt: Excerpt, start: int, end: int, order: int) -> Integers:
    """`Runs.context_counts`, flattened, for the bases from `start` to `end` of an excerpt."""
    fourmers, heads, _ = excerpt
    counts = np.zeros(8 * 4**order, np.int64)
    # Under a short context, one fourmer stands for several bases.
    stride = max(4 - order, 1)
    strided = np.zeros(256, np.int64)
    for run in range(len(heads) - 1):
        head, stop = heads[run], min(heads[run + 1] - 1, end)
        for i in range(max(head, start), min(head + order, stop)):
            counts[spell(fourmers, head, i - head + 1)] += 1
        first = max(head + order, start)
        steps = max(stop - first, 0) // stride if stride > 1 else 0
        for step in range(steps):
            strided[fourmers[np.uint64(first - order + step * stride)]] += 1
        for i in range(first + steps * stride, stop):
            counts[np.uint64(spell(fourmers, i - order, order + 1))] += 1
    size = 4 ** (order + 1)
    for fourmer in range(256):
        for shift in range(stride):
            counts[size + (fourmer >> 2 * shift) % size] += strided[fourmer]
    return counts
