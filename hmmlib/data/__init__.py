"""Small real data sets for the course. SOURCES.md, in this folder, credits each one."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from hmmlib.io.motifs import Motif, read_motifs

if TYPE_CHECKING:
    from hmmlib.profiles.model import ProfileHMM
    from hmmlib.sequences import Sequences

_FOLDER = Path(__file__).parent


def path(name: str) -> Path:
    """The file of an example.

    Parameters
    ----------
    name : str
        Such as `"CTCF.fa.gz"`, `"jaspar2024.jaspar"` or `"MADE1.hmm.gz"`. An unknown name lists them all.

    Returns
    -------
    Path

    Examples
    --------
    >>> hmmlib.data.path("CTCF.fa.gz").is_file()
    True
    """
    known = sorted(file.name for file in _FOLDER.iterdir() if file.suffix in (".gz", ".jaspar"))
    if name not in known:
        raise ValueError(f"no example {name!r}; there are {', '.join(known)}")
    return _FOLDER / name


def peaks(name: str) -> Sequences:
    """DNA that holds a known motif.

    Parameters
    ----------
    name : str
        `"CTCF"` or `"TAp73"`, ChIP-seq peaks, or `"crp0"`, 18 E. coli fragments with CRP sites.

    Returns
    -------
    Sequences

    Examples
    --------
    >>> hmmlib.data.peaks("CTCF")
    <Sequences: 500 records, 100,000 letters>
    """
    from hmmlib.io.fasta import read_fasta

    return read_fasta(path(f"{name}.fa.gz"))


def motifs() -> list[Motif]:
    """Sixteen JASPAR 2024 matrices.

    Returns
    -------
    list of Motif

    Examples
    --------
    >>> hmmlib.data.motifs()[0].name
    'MA0130.1 ZNF354C'
    """
    return read_motifs(path("jaspar2024.jaspar"))


def motif(name: str) -> Motif:
    """One of `motifs()`.

    Parameters
    ----------
    name : str
        A factor's name or a JASPAR identifier. The first motif that has it is returned.

    Returns
    -------
    Motif

    Examples
    --------
    >>> hmmlib.data.motif("MA0139.2").consensus
    'GCCACCAGGGGGCGC'
    """
    known = motifs()
    for candidate in known:
        if name in candidate.name.split():
            return candidate
    raise ValueError(f"no example motif {name!r}; there are {', '.join(each.name for each in known)}")


def profile(name: str) -> ProfileHMM:
    """The core model of a HMMER file.

    Parameters
    ----------
    name : str
        `"MADE1"` (DNA, 80 nodes), `"RF00001"` (RNA, 119) or `"fn3"` (protein, 86).

    Returns
    -------
    ProfileHMM

    Examples
    --------
    >>> hmmlib.data.profile("fn3").length
    86
    """
    from hmmlib.io.hmmer import read_hmmer

    return read_hmmer(path(f"{name}.hmm.gz"))[0]
