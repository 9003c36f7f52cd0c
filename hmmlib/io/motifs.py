"""Reading motifs in any of the common formats."""

import re
from pathlib import Path

from hmmlib.io.matrices import Motif, plain_motifs, transfac_motifs
from hmmlib.io.meme import meme_text_motifs, meme_xml_motifs
from hmmlib.io.text import FilePath, reading

__all__ = ["Motif", "read_motifs"]


def read_motifs(path: FilePath) -> list[Motif]:
    """Every motif of a file, in order, whatever its format.

    MEME, STREME and DREME (text or XML), JASPAR, bare count matrices, HOMER and TRANSFAC are told apart
    by their content. A file that holds anything else, or is ambiguous, is a ValueError that says where.
    """
    with reading(path) as handle:
        text = handle.read()
        lines = list(enumerate(map(str.strip, text.split("\n")), 1))
        trimmed = "".join(f"\n{line}" for _, line in lines)
        default_name = Path(path).name.removesuffix(".gz").rsplit(".", 1)[0]
        if text.lstrip().startswith("<"):
            motifs = meme_xml_motifs(text.lstrip())
        elif re.search(r"\n(MOTIF\b|MEME version|letter-probability)", trimmed):
            motifs = meme_text_motifs(lines, default_name)
        elif re.search(r"\nP[O0]\b", trimmed):
            motifs = transfac_motifs(lines, default_name)
        else:
            motifs = plain_motifs(lines, default_name)
        if not motifs:
            raise ValueError("no motif found" if text.strip() else "the file is empty")
    return motifs
