"""Which letters a profile reads, and what each stands for."""

from __future__ import annotations

from functools import cache

import numpy as np
from numpy.typing import NDArray

from hmmlib.sequences import Sequences

DNA, RNA, PROTEIN = "ACGT", "ACGU", "ACDEFGHIKLMNPQRSTVWY"
_NUCLEOTIDE_CODES = "U:T R:AG Y:CT S:CG W:AT K:GT M:AC B:CGT D:AGT H:ACT V:ACG N:ACGT X:ACGT"
_CODES = {
    DNA: _NUCLEOTIDE_CODES,
    RNA: _NUCLEOTIDE_CODES.translate(str.maketrans("TU", "UT")),
    PROTEIN: f"B:DN Z:EQ J:IL U:C O:K X:{PROTEIN}",
}


def checked_alphabet(alphabet: str) -> str:
    """`alphabet` as a string of distinct ASCII letters, none of them a wildcard."""
    letters = "".join(alphabet)
    if not letters or not letters.isascii() or len(set(letters) - set("?*")) != len(letters):
        raise ValueError(f"an alphabet is distinct ASCII characters other than ? and *, not {alphabet!r}")
    return letters


@cache
def letter_sets(alphabet: str) -> dict[str, tuple[int, ...]]:
    """The columns that each readable character stands for: either case, T for U, and IUPAC codes."""
    sets: dict[str, tuple[int, ...]] = {letter: (column,) for column, letter in enumerate(alphabet)}
    for code in _CODES.get("".join(sorted(alphabet)), "").split():
        sets[code[0]] = tuple(sorted(map(alphabet.index, code[2:])))
    return {letter.swapcase(): columns for letter, columns in sets.items()} | sets


def encode(seqs: Sequences, alphabet: str) -> tuple[NDArray[np.uint8], NDArray[np.float64]]:
    """A code for each letter of `seqs`, and a 0/1 matrix of the columns that each code stands for.

    The first codes are the alphabet's own letters. Only ambiguity codes that occur get further rows.
    """
    sets = letter_sets(alphabet)
    meanings: list[tuple[int, ...]] = [(column,) for column in range(len(alphabet))]
    table = bytearray(256)
    text = seqs.letters.tobytes()
    plain = bytes(ord(letter) for letter, columns in sets.items() if len(columns) == 1)
    for byte in sorted({*plain, *text.translate(None, plain)}):
        if chr(byte) not in sets:
            record = int(np.searchsorted(seqs.offsets, text.index(byte), side="right")) - 1
            hint = ""
            if chr(byte).upper() in "EFILPQ":
                hint = f"; proteins need alphabet={PROTEIN!r}"
            elif chr(byte) in "-.":
                hint = "; remove an alignment's gaps first"
            raise ValueError(
                f"record {seqs.names[record]!r} holds {chr(byte)!r}, not a letter of {alphabet}{hint}"
            )
        if sets[chr(byte)] not in meanings:
            meanings.append(sets[chr(byte)])
        table[byte] = meanings.index(sets[chr(byte)])
    members = np.array([[column in meaning for column in range(len(alphabet))] for meaning in meanings])
    return np.frombuffer(text.translate(table), np.uint8), members.astype(float)
