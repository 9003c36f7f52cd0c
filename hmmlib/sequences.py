"""Named sequences, packed end to end for the compiled recursions."""

from __future__ import annotations

import ctypes
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import filterfalse, pairwise
from types import SimpleNamespace
from typing import TypeAlias, overload

import numpy as np
from numpy.typing import NDArray

# Part of CPython's stable ABI. An ASCII string is its own UTF-8.
_UTF8_ADDRESS = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_void_p)(
    ("PyUnicode_AsUTF8AndSize", ctypes.pythonapi)
)


class Sequences(Sequence[str]):
    """An immutable list of strings with names.

    Record `i` is `letters[offsets[i]:offsets[i + 1]]`, one ASCII byte a letter.
    A dictionary gives names and records. Records without names are called `seq1`, `seq2`, ...
    """

    letters: NDArray[np.uint8]
    offsets: NDArray[np.int64]

    def __init__(self, records: str | Iterable[str], names: Iterable[str] | None = None) -> None:
        if isinstance(records, Mapping):
            records, names = records.values(), map(str, records) if names is None else names
        elif hasattr(records, "upper") and not isinstance(records, str):
            # Iterating over a Biopython sequence would make each letter a record.
            raise TypeError(f"a sequence must be a string, not a {type(records).__name__}; convert it first")
        texts = [records] if isinstance(records, str) else list(records)
        try:
            text = "".join(texts)
        except TypeError:
            raise TypeError("sequences must be a string, a list of strings or a Sequences") from None
        if not text.isascii():
            raise ValueError(f"{next(filterfalse(str.isascii, text))!r} is not a sequence letter")
        offsets = np.zeros(len(texts) + 1, np.int64)
        np.cumsum(np.fromiter(map(len, texts), np.int64, len(texts)), out=offsets[1:])
        self._hold(_bytes_of(text), offsets, names)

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


def _bytes_of(text: str) -> NDArray[np.uint8]:
    """A read-only view of an ASCII string. Encoding would copy a chromosome, on one core."""
    layout = {
        "data": (_UTF8_ADDRESS(text, None), True),
        "shape": (len(text),),
        "typestr": "|u1",
        "version": 3,
    }
    return np.asarray(SimpleNamespace(__array_interface__=layout, keeps_alive=text))


SequencesLike: TypeAlias = str | Iterable[str] | Sequences


def as_sequences(seqs: SequencesLike) -> Sequences:
    """`seqs` as a `Sequences`, which it may be already."""
    return seqs if isinstance(seqs, Sequences) else Sequences(seqs)
