"""Named sequences, packed end to end for the compiled recursions."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import TypeAlias, overload

import numpy as np
from numpy.typing import NDArray

_BLOCK = 1 << 16


class Sequences(Sequence[str]):
    """An immutable list of strings with names.

    Record `i` is `letters[offsets[i]:offsets[i + 1]]`, one ASCII byte a letter.
    Records without names are called `seq1`, `seq2`, ...
    """

    letters: NDArray[np.uint8]
    offsets: NDArray[np.int64]

    def __init__(self, records: str | Iterable[str], names: Iterable[str] | None = None) -> None:
        texts = [records] if isinstance(records, str) else list(records)
        try:
            offsets = np.zeros(len(texts) + 1, np.int64)
            np.cumsum(np.fromiter(map(len, texts), np.int64, len(texts)), out=offsets[1:])
            letters = _packed(texts, offsets)
        except TypeError:
            raise TypeError("sequences must be a string, a list of strings or a Sequences") from None
        except UnicodeEncodeError as error:
            raise ValueError(f"{error.object[error.start]!r} is not a sequence letter") from None
        self._hold(letters, offsets, names)

    @classmethod
    def from_packed(
        cls, letters: NDArray[np.uint8], offsets: NDArray[np.int64], names: Iterable[str] | None = None
    ) -> Sequences:
        """Wrap ASCII codes and record boundaries without copying them."""
        sequences = cls.__new__(cls)
        sequences._hold(letters, np.asarray(offsets, np.int64), names)
        return sequences

    def _hold(
        self, letters: NDArray[np.uint8], offsets: NDArray[np.int64], names: Iterable[str] | None
    ) -> None:
        self.letters, self.offsets = letters.view(), offsets.view()
        self.letters.flags.writeable = self.offsets.flags.writeable = False
        self._names = None if names is None else tuple(names)
        if self._names is not None and len(self._names) != len(self):
            raise ValueError(f"{len(self._names)} names were given for {len(self)} records")

    @property
    def names(self) -> list[str]:
        """The records' names, in order. They need not be distinct."""
        return list(self._names or (f"seq{number}" for number in range(1, len(self) + 1)))

    @cached_property
    def lengths(self) -> NDArray[np.int64]:
        """The number of letters in each record."""
        return np.diff(self.offsets)

    def take(self, indices: Iterable[int]) -> Sequences:
        """The records at `indices`, with their names."""
        chosen, names = list(indices), self.names
        return Sequences([self[i] for i in chosen], [names[i] for i in chosen])

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> Sequences: ...
    def __getitem__(self, index: int | slice) -> str | Sequences:
        if isinstance(index, slice):
            return self.take(range(len(self))[index])
        record = range(len(self))[index]
        return self._text(self.offsets[record], self.offsets[record + 1])

    def __iter__(self) -> Iterator[str]:
        return (self._text(start, end) for start, end in pairwise(self.offsets.tolist()))

    def _text(self, start: int, end: int) -> str:
        return str(self.letters[start:end].data, "ascii")

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Sequences)
            and np.array_equal(self.offsets, other.offsets)
            and np.array_equal(self.letters, other.letters)
            and self.names == other.names
        )

    def __reduce__(self) -> tuple[object, ...]:
        return Sequences.from_packed, (self.letters, self.offsets, self._names)

    def __repr__(self) -> str:
        return f"<Sequences: {len(self):,} records, {len(self.letters):,} letters>"


def _packed(texts: list[str], offsets: NDArray[np.int64]) -> NDArray[np.uint8]:
    """The letters end to end. Copied in blocks, since large temporaries cost as much as a likelihood."""
    letters = np.empty(offsets[-1], np.uint8)
    target, filled = letters.data, 0
    groups = {0, len(texts), *np.searchsorted(offsets, range(_BLOCK, len(letters), _BLOCK)).tolist()}
    for first, last in pairwise(sorted(groups)):
        # A group's last record may be a chromosome, and joining one string does not copy it.
        for text in ("".join(texts[first : last - 1]), "".join(texts[last - 1 : last])):
            for start in range(0, len(text), _BLOCK):
                block = text[start : start + _BLOCK].encode("ascii")
                target[filled : filled + len(block)] = block
                filled += len(block)
    return letters


SequencesLike: TypeAlias = str | Iterable[str] | Sequences


def as_sequences(seqs: SequencesLike) -> Sequences:
    """`seqs` as a `Sequences`, which it may be already."""
    return seqs if isinstance(seqs, Sequences) else Sequences(seqs)
