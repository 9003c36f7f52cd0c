"""Reading FASTA."""

import re
import string
from itertools import filterfalse
from typing import Any

import numpy as np

from hmmlib.io.text import FilePath, reading
from hmmlib.sequences import Sequences, require_letters

_PROTEIN_LETTERS = string.ascii_uppercase + "*-."
_SPACES = string.whitespace.encode()
_AS_PROTEIN = bytes(range(256)).upper()
_AS_DNA = _AS_PROTEIN.replace(b"U", b"T")
_HEADER = re.compile(r"\n[ \t\ufeff]*>[^\S\n]*(\S*).*")  # Joined files have a byte-order mark within.
_REMARK = re.compile(r"\n[ \t]*[#;].*")


def read_fasta(path: FilePath, protein: bool = False) -> Sequences:
    """The records of a FASTA file, in upper case. A record's name is the first word of its header.

    Parameters
    ----------
    path : str or path
        UTF-8 text, which may be compressed.
    protein : bool
        Read amino acids, and drop the `*` that ends a translation. Otherwise the records may hold any IUPAC
        letter, X and gaps, and U is read as T.

    Returns
    -------
    Sequences

    Raises
    ------
    ValueError
        If the file holds anything else. The message names the cause.

    Examples
    --------
    >>> hmmlib.read_fasta(hmmlib.data.path("crp0.fa.gz"))
    <Sequences: 18 records, 1,890 letters>
    """
    with reading(path) as handle:
        names, bodies = _records("\n" + handle.read())
        usual = _AS_PROTEIN if protein else _AS_DNA
        # A chromosome is large, so each copy replaces the one before.
        bodies = [body.encode() for body in bodies]
        bodies = [body.translate(usual, _SPACES) for body in bodies]
        if protein:
            bodies = [body.removesuffix(b"*") for body in bodies]
        if b"SEQUENCEUNAVAILABLE".translate(usual) in bodies:
            place = bodies.index(b"SEQUENCEUNAVAILABLE".translate(usual))
            raise ValueError(
                f"record {place + 1} ({names[place]!r}) is BioMart's 'Sequence unavailable'; remove it"
            )
        offsets = np.cumsum(np.fromiter([0, *map(len, bodies)], np.int64))
        if not offsets[-1]:
            raise ValueError("every record is empty")
        seqs = Sequences.from_packed(np.frombuffer(b"".join(bodies), np.uint8), offsets, names)
        if protein:
            require_letters(seqs, _PROTEIN_LETTERS, "an amino acid")
        else:
            require_letters(seqs)
    return seqs


def _records(text: str) -> tuple[list[str], list[Any]]:
    """Each record's name, and the ASCII text below its header."""
    if "#" in text or ";" in text:
        text = _REMARK.sub("", text)
    parts = _HEADER.split(text)
    opening, names, bodies = parts[0].strip(), parts[1::2], parts[2::2]
    if re.match(r"(track|browser)\s|\S+[ \t]+\d+[ \t]+\d+", opening):
        raise ValueError("this looks like BED, not FASTA; extract the sequences first (bedtools getfasta)")
    if opening:
        found = opening[:30].splitlines()[0]
        raise ValueError(f"not FASTA: expected a header starting with '>', found {found!r}")
    if not names:
        raise ValueError("the file is empty")
    if not text.isascii():
        bodies = ["".join(body.split()) for body in bodies]  # A pasted sequence may hold no-break spaces.
        for number, (name, body) in enumerate(zip(names, bodies, strict=True), 1):
            if not body.isascii():
                letter = next(filterfalse(str.isascii, body))
                raise ValueError(f"record {number} ({name!r}) holds the non-ASCII character {letter!r}")
    return names, bodies
