"""Reading FASTA."""

import re
import string
from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np
from Bio.SeqIO.FastaIO import SimpleFastaParser

from hmmlib.io.text import FilePath, reading
from hmmlib.sequences import Sequences

_DNA_LETTERS = "ACGTURYSWKMBDHVNX-."
_PROTEIN_LETTERS = string.ascii_uppercase + "*-."


def read_fasta(path: FilePath, protein: bool = False) -> Sequences:
    """The records of a FASTA file, which may be compressed, in upper case.

    A record's name is the first word of its header. DNA may hold any IUPAC letter, X and gaps, and U is
    read as T. Pass `protein=True` for amino acids. Any other content is a ValueError that names the cause.
    """
    with reading(path) as handle:
        records = [
            (title, text.replace("\t", "")) for title, text in SimpleFastaParser(_record_lines(handle))
        ]
        names = [(title.split(maxsplit=1) or [""])[0] for title, _ in records]
        offsets = np.cumsum([0, *(len(text) for _, text in records)])
        raw = "".join([text for _, text in records]).encode("ascii", errors="replace")
        del records  # A chromosome is large: hold two copies at most.
        letters = raw.translate(_normal_letters(protein))
        if not letters:
            raise ValueError("every record is empty")
        if (place := letters.find(0)) >= 0:
            record = int(np.searchsorted(offsets, place, "right")) - 1
            where = f"at position {place - offsets[record] + 1} of record {record + 1} ({names[record]!r})"
            raise ValueError(_bad_letter(chr(raw[place]), where, protein))
    return Sequences.from_packed(np.frombuffer(letters, np.uint8), offsets, names)


def _record_lines(handle: Iterable[str]) -> Iterator[str]:
    """The lines that matter. The parser would drop text before the first header without a word."""
    lines = (line for line in map(str.strip, handle) if line and line[0] not in "#;")
    first = next(lines, "")
    if not first:
        raise ValueError("the file is empty")
    if re.match(r"(track|browser)\s|\S+\s+\d+\s+\d+", first) and first[0] != ">":
        raise ValueError("this looks like BED, not FASTA; extract the sequences first (bedtools getfasta)")
    if first[0] != ">":
        raise ValueError(f"not FASTA: expected a header starting with '>', found {first[:30]!r}")
    return chain([first], lines)


def _normal_letters(protein: bool) -> bytes:
    """A byte table that gives each allowed letter's usual form, and 0 for any other."""
    table = bytearray(256)
    for letter in _PROTEIN_LETTERS if protein else _DNA_LETTERS:
        table[ord(letter)] = table[ord(letter.lower())] = ord(
            "T" if letter == "U" and not protein else letter
        )
    return bytes(table)


def _bad_letter(letter: str, where: str, protein: bool) -> str:
    if letter.upper() in _PROTEIN_LETTERS:
        return f"this looks like protein, not DNA: {letter!r} {where}"
    shown = "a '?' or non-ASCII character" if letter == "?" else repr(letter)
    return f"{shown} {where} is not {'an amino acid' if protein else 'a DNA letter'}"
