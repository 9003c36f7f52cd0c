"""A motif, and the formats that are tables of numbers: JASPAR, bare matrices, HOMER and TRANSFAC."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from hmmlib.display import summary_html

Line: TypeAlias = tuple[int, str]  # its number, and its text
Matrix: TypeAlias = NDArray[np.float64]
NUMBER = r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?"
_SEPARATORS = {code: " " if chr(code) in ',;:|[]"' else chr(code) for code in range(128)}


@dataclass(frozen=True, eq=False)
class Motif:
    """A named matrix of probabilities, width x 4 in the order ACGT.

    `n_sites` is the sample size that the file states, else None: a matrix's counts are often rescaled.
    """

    name: str
    pwm: Matrix
    n_sites: float | None = None

    @property
    def consensus(self) -> str:
        """The likeliest base of each position."""
        return "".join("ACGT"[base] for base in self.pwm.argmax(axis=1))

    def __repr__(self) -> str:
        return f"<Motif {self.name!r}: {self.consensus}>"

    def _repr_html_(self) -> str:
        sites = "not stated" if self.n_sites is None else f"{self.n_sites:g}"
        return summary_html(self.name, {"consensus": self.consensus, "width": len(self.pwm), "sites": sites})


def make_motif(name: str, rows: Sequence[Sequence[float]] | Matrix, n_sites: float | None = None) -> Motif:
    """A motif from counts or probabilities, one row a position."""
    if not len(rows):
        raise ValueError(f"motif {name!r} has no matrix")
    matrix = np.array(rows, dtype=float)
    if not matrix.max() < 1e300:
        raise ValueError(f"motif {name!r} has an entry that is not a finite number")
    if matrix.min() < 0:
        raise ValueError(f"motif {name!r} has negative entries; give counts or probabilities, not log-odds")
    totals = matrix.sum(axis=1, keepdims=True)
    if not totals.all():
        raise ValueError(f"position {totals.argmin() + 1} of motif {name!r} is all zeros")
    pwm = matrix / totals
    pwm.flags.writeable = False
    return Motif(name, pwm, n_sites)


def fields(line: Line) -> list[str]:
    """A row's entries, whatever separates them."""
    number, text = line
    if "," in text and re.search(r"\d,\d", text) and re.search(r'\d[\s;"]+[,.\d]', text):
        raise ValueError(f"line {number}: a comma inside a number is ambiguous; write 0.25 or 1000")
    return text.translate(_SEPARATORS).split()


def numbers(line: Line, entries: Sequence[str], count: int) -> list[float]:
    """`entries` as numbers, of which there must be `count`."""
    try:
        values = list(map(float, entries))
    except ValueError:
        raise ValueError(
            f"line {line[0]}: expected the numbers of a motif's matrix, found {line[1][:40]!r}"
        ) from None
    if len(values) != count:
        raise ValueError(f"line {line[0]}: expected {count} numbers, found {len(values)}")
    return values


def _base_order(labels: Sequence[str]) -> list[int] | None:
    """Where A, C, G and T stand among `labels`, if those are the four bases."""
    bases = [label.upper().replace("U", "T") for label in labels]
    return [bases.index(base) for base in "ACGT"] if sorted(bases) == list("ACGT") else None


def _under_header(header: Line, body: Sequence[Line]) -> Matrix:
    """Rows below a line that names the bases. Each may begin with its position and end with a letter."""
    labels = fields(header)
    order = _base_order(labels[-4:])
    if order is None or len(labels) > 5:
        raise ValueError(f"line {header[0]}: expected the columns A, C, G and T")
    numbered = len(labels) == 5 or any(len(fields(line)) == 5 for line in body[:1])
    rows = []
    for line in body:
        entries = fields(line)
        entries = entries[:-1] if len(entries) == 6 and entries[-1].isalpha() else entries
        rows.append(numbers(line, entries, 4 + numbered))
    table = np.array(rows).reshape(-1, 4 + numbered)
    if numbered and (np.diff(table[:, 0]) != 1).any():
        raise ValueError(f"the positions below line {header[0]} do not count up by one")
    return table[:, -4:][:, order]


def transfac_motifs(lines: Sequence[Line], default_name: str) -> list[Motif]:
    records: list[list[Line]] = [[]]
    has_matrix = False
    for line in lines:
        tag = (fields((0, line[1][:3])) or [""])[0]
        if tag == "//" or (has_matrix and tag in ("AC", "ID", "P0", "PO")):
            records.append([])
            has_matrix = False
        has_matrix |= tag in ("P0", "PO")
        records[-1].append(line)

    motifs = []
    for record in records:
        tags = {text[:2]: text[2:].strip(' \t,;"') for _, text in record if re.match(r"(AC|ID|NA)\b", text)}
        parts = (tags.get("AC"), tags.get("NA") or tags.get("ID"))
        name = " ".join(dict.fromkeys(filter(None, parts))) or default_name
        header = next((line for line in record if re.match(r"P[O0]\b", line[1])), None)
        body = [line for line in record if line[1][:1].isdigit()]
        if header:
            motifs.append(make_motif(name, _under_header(header, body)))
        elif body or tags:
            raise ValueError(f"motif {name!r} has no P0 line to name its columns")
    return motifs


def plain_motifs(lines: Sequence[Line], default_name: str) -> list[Motif]:
    """Matrices under `>` headers, or one alone."""
    blocks: list[tuple[str, list[Line]]] = []
    for number, text in lines:
        if text.lstrip('"').startswith(">"):
            blocks.append((text.strip(' \t,;"')[1:], []))
        elif text.strip(' \t,;:|[]"') and not text.startswith("#"):
            blocks = blocks or [(default_name, [])]
            blocks[-1][1].append((number, text))

    motifs = []
    for title, body in blocks:
        homer = re.match(rf"[A-Z]+[\t ,;]+(\S+?)[\t ,;]+{NUMBER}(?:[\s,;]|$)", title)
        matrix = _plain_matrix(body, by_position=bool(homer)) if body else np.empty((0, 4))
        is_homer = homer and len(matrix) == len(body)
        motifs.append(make_motif(homer[1] if homer and is_homer else " ".join(title.split()), matrix))
    return motifs


def _plain_matrix(body: Sequence[Line], by_position: bool) -> Matrix:
    """One row a position, whichever way the file has it."""
    rows = [fields(line) or [line[1]] for line in body]
    if re.fullmatch(r"[A-Za-z]{6,}", body[0][1]):
        raise ValueError(f"line {body[0][0]}: this is a sequence or a word, not a row of a motif's matrix")
    if _base_order(rows[0][-4:]):
        return _under_header(body[0], body[1:])
    if rows[0][0].upper() in tuple("ACGTU"):
        order = _base_order([row[0] for row in rows])
        if order is None:
            raise ValueError(f"line {body[0][0]}: expected one row for each of A, C, G and T")
        return np.array([numbers(body[i], rows[i][1:], len(rows[0]) - 1) for i in order]).T

    table = np.array([numbers(line, row, len(rows[0])) for line, row in zip(body, rows, strict=True)])
    if table.shape == (4, 4) and not by_position:
        # Every position of a motif has about the same total.
        with np.errstate(all="ignore"):
            by_column, by_position = (np.ptp(t) <= 0.02 * t.max() for t in (table.sum(0), table.sum(1)))
        if by_column == by_position and (table != table.T).any():
            raise ValueError(
                f"line {body[0][0]}: a 4 x 4 matrix reads either way; label its rows or columns A, C, G, T"
            )
        return table if by_position else table.T
    if 4 not in table.shape:
        raise ValueError(
            f"line {body[0][0]}: a matrix needs 4 rows or 4 columns, not {len(table)} x {len(rows[0])}"
        )
    return table if table.shape[1] == 4 else table.T
