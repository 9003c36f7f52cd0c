"""Reading motifs in any of the common formats."""

import re
from collections.abc import Iterator
from pathlib import Path

from hmmlib.io.lines import lines_of
from hmmlib.io.matrices import Motif, Table, make_motifs
from hmmlib.io.meme import meme_text_tables, meme_xml_tables
from hmmlib.io.tables import plain_tables
from hmmlib.io.text import FilePath, reading
from hmmlib.io.transfac import transfac_tables

__all__ = ["Motif", "read_motifs"]

_EXTENSIONS = re.compile(r"\.[^.]*(\.gz|\.bz2|\.xz)?$")
# A name such as logodds_from_counts.txt vouches for nothing.
_NOT_OF_SCORES = r"(?i)(?!.*(?:(?<![a-z])log|odds|energ|ddg|score|pssm|pwm))"
_OF_COUNTS = re.compile(_NOT_OF_SCORES + r".*(?:pfm|pcm|\.jaspar)")
_SAYS_COUNTS = re.compile(_NOT_OF_SCORES + ".*counts")
_MEME = re.compile(r'\n[ \t,;"]*(?i:MEME\W+version|letter.probability)')
_TRANSFAC_HEADER = re.compile(r'\n[ \t,;"]*(?:P[O0]\W+[A-Za-z]|DE\b.*\n\W*\d)')
_TRANSFAC_TAG = re.compile(r'\n[ \t,;"]*(?:(?:AC|ID|NA|XX)\b|//)')


def read_motifs(path: FilePath) -> list[Motif]:
    """Every motif of a file, in order, whatever its format.

    MEME, STREME and DREME (text or XML), JASPAR, HOMER, TRANSFAC, STAMP, CIS-BP, UniPROBE, ENCODE and bare
    tables of counts or probabilities are told apart by their content.

    Parameters
    ----------
    path : str or path
        UTF-8 text, which may be compressed.

    Returns
    -------
    list of Motif
        A motif with an empty position is left out, and named in a warning.

    Raises
    ------
    ValueError
        If the file holds anything else, or reads in two ways. The message says where.

    Examples
    --------
    >>> hmmlib.read_motifs(hmmlib.data.path("jaspar2024.jaspar"))[0]
    <Motif 'MA0130.1 ZNF354C': ATCCAC>
    """
    with reading(path) as handle:
        text = handle.read()
        tables = _tables(text, name := Path(path).name)
        if _SAYS_COUNTS.match(name):  # One word then serves a whole database.
            tables = (t if t.heading is None else t._replace(heading=f"counts {t.heading}") for t in tables)
        motifs = make_motifs(tables, str(path))
        if not motifs:
            raise ValueError("no motif found" if text.strip() else "the file is empty")
    return motifs


def _tables(text: str, file_name: str) -> Iterator[Table]:
    default_name = _EXTENSIONS.sub("", file_name, count=1)
    if (opening := text.lstrip()).startswith("<"):
        return meme_xml_tables(opening)
    lines = "\n" + text
    if _MEME.search(lines):
        return meme_text_tables(lines_of(text), default_name)
    if _TRANSFAC_HEADER.search(lines) and _TRANSFAC_TAG.search(lines):
        return transfac_tables(lines_of(text), default_name)
    return plain_tables(list(lines_of(text)), default_name, bool(_OF_COUNTS.match(file_name)))
