"""Named sequences, packed end to end for the compiled recursions."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import filterfalse, pairwise
from typing import Any, TypeAlias, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray
from stringzilla import Str

from hmmlib.records import texts_and_names

DNA_LETTERS = "ACGTURYSWKMBDHVNX-."  # IUPAC's codes, X for a masked base, and gaps


class Sequences(Sequence[str]):
    """An immutable list of strings with names.

    Every function that takes sequences takes whatever `records` may be.

    Parameters
    ----------
    records : str or iterable
        One sequence or several: strings, Biopython's `Seq`, `SeqRecord` or alignments, pyhmmer's sequences
        or alignments, or a list, dictionary, numpy array or pandas Series of those. A file, a file's name
        or a table is an error.
    names : iterable of str, optional
        One for each record. By default the records' own, a dictionary's keys or a Series' index, and
        otherwise `seq1`, `seq2`, ...

    Attributes
    ----------
    letters : uint8 array, shape (total length,)
        The records end to end, one ASCII byte a letter. A lone string is not copied.
    offsets : int64 array, shape (records + 1,)
        Record `i` is `letters[offsets[i]:offsets[i + 1]]`.

    Examples
    --------
    >>> seqs = hmmlib.Sequences({"left": "ACGT", "right": "GGN"})
    >>> seqs.names, seqs[1], seqs.lengths
    (['left', 'right'], 'GGN', array([4, 3]))
    """

    letters: NDArray[np.uint8]
    offsets: NDArray[np.int64]
    _names: tuple[str, ...] | None

    def __init__(self, records: SequencesLike, names: Iterable[str] | None = None) -> None:
        if isinstance(records, Sequences):
            self._hold(records.letters, records.offsets, records._names if names is None else names)
            return
        texts, own_names = texts_and_names(records)
        text = "".join(texts)
        if not text.isascii():
            raise ValueError(f"{next(filterfalse(str.isascii, text))!r} is not a sequence letter")
        offsets = np.zeros(len(texts) + 1, np.int64)
        np.cumsum(np.fromiter(map(len, texts), np.int64, len(texts)), out=offsets[1:])
        # `Str` views the string's own bytes. Encoding would copy a chromosome, on one core.
        letters = np.frombuffer(memoryview(Str(text)), np.uint8)
        self._hold(letters, offsets, own_names if names is None else names)

    @classmethod
    def from_packed(
        cls, letters: NDArray[np.uint8], offsets: ArrayLike, names: Iterable[str] | None = None
    ) -> Sequences:
        """Wrap letters that are already packed, without copying them.

        Parameters
        ----------
        letters : uint8 array, shape (total length,)
            ASCII codes. Only an array that is not contiguous is copied.
        offsets : integer array, shape (records + 1,)
            Where each record starts, from 0 and never falling, and last the total length.
        names : iterable of str, optional
            One for each record.

        Returns
        -------
        Sequences

        Examples
        --------
        >>> list(hmmlib.Sequences.from_packed(np.frombuffer(b"ACGTT", np.uint8), [0, 3, 5]))
        ['ACG', 'TT']
        """
        if not isinstance(letters, np.ndarray) or letters.dtype != np.uint8 or letters.ndim != 1:
            raise TypeError("letters must be a one-dimensional array of uint8")
        if letters.max(initial=0) > 127:
            raise ValueError(f"letters must be ASCII codes, not {letters.max()}")
        given = np.asarray(offsets)
        if given.dtype.kind not in "iu" or given.ndim != 1:
            raise TypeError("offsets must be a one-dimensional array of integers")
        bounds = given.astype(np.int64)  # A copy: the kernels trust these, so nobody else may change them.
        if not len(bounds) or bounds[0] or bounds[-1] != len(letters) or (bounds[1:] < bounds[:-1]).any():
            raise ValueError(f"offsets must run from 0 to the {len(letters):,} letters, and never fall")
        sequences = cls.__new__(cls)
        sequences._hold(np.ascontiguousarray(letters), bounds, names)
        return sequences

    def _hold(
        self, letters: NDArray[np.uint8], offsets: NDArray[np.int64], names: Iterable[str] | None
    ) -> None:
        self.letters, self.offsets = letters.view(), offsets.view()
        self.letters.flags.writeable = self.offsets.flags.writeable = False
        self._names = (
            None if names is None else (names,) if isinstance(names, str) else tuple(map(str, names))
        )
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
        """Some of the records, with their names.

        Parameters
        ----------
        indices : iterable of int
            Their places, in the order wanted. They may repeat.

        Returns
        -------
        Sequences

        Examples
        --------
        >>> hmmlib.Sequences(["AC", "G", "TT"]).take([2, 0]).names
        ['seq3', 'seq1']
        """
        chosen, names = list(indices), self.names
        if any(isinstance(index, bool | np.bool_) for index in chosen):
            raise TypeError("indices are places, not a mask; pass np.flatnonzero(mask)")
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


SequencesLike: TypeAlias = str | Iterable[Any] | Sequences


def as_sequences(seqs: SequencesLike) -> Sequences:
    """The one way in for sequences: `seqs` as a `Sequences`, which it may be already."""
    return seqs if isinstance(seqs, Sequences) else Sequences(seqs)


def require_letters(seqs: Sequences, allowed: str = DNA_LETTERS, kind: str = "a DNA letter") -> None:
    """Refuse the first letter that is not `allowed` in either case, and say what it suggests."""
    place = Str(seqs.letters.data).find_first_not_of(allowed + allowed.lower())
    if place < 0:
        return
    record = int(np.searchsorted(seqs.offsets, place, "right")) - 1
    letter, start = chr(seqs.letters[place]), int(seqs.offsets[record])
    found = f"{letter!r} at position {place - start + 1} of record {record + 1} ({seqs.names[record]!r})"
    opening = seqs._text(start, min(start + 300, seqs.offsets[record + 1]))
    if opening.upper().replace(" ", "") == "SEQUENCEUNAVAILABLE":
        raise ValueError(
            f"record {record + 1} ({seqs.names[record]!r}) is BioMart's 'Sequence unavailable'; remove it"
        )
    if letter == ">" and place > start:  # as where files were joined without a line break
        raise ValueError(f"{found} is not {kind}; a header must begin a line")
    if ">" in opening or (place - start < len(opening) < 300 and set(opening) & set("/\\")):
        raise ValueError(f"{found} is not {kind}; read files with hmmlib.read_fasta(path)")
    if letter.isalpha():
        raise ValueError(f"this looks like protein, not DNA: {found}")
    raise ValueError(f"{found} is not {kind}")
