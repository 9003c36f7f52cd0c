"""TRANSFAC's records: lines with two-letter tags, among which `P0` heads the matrix."""

import re
from collections.abc import Iterable, Iterator

from hmmlib.io.lines import PADDING, Line, is_row, quoted
from hmmlib.io.matrices import Table
from hmmlib.io.tables import under_header

_NAMING, _HEADER = ("AC", "ID", "NA"), ("P0", "PO")
_TAG = re.compile(r"[A-Z][A-Z0-9]")


def transfac_tables(lines: Iterable[Line], default_name: str) -> Iterator[Table]:
    """Every matrix of the file, in order."""
    record: list[Line] = []
    for line in lines:
        if line[2][:1] == ["//"]:
            yield from _record_tables(record, default_name)
            record = []
        elif line[2] and (line[2][0][0] != "#" or is_row(line[2])):
            record.append(line)
    yield from _record_tables(record, default_name)


def _record_tables(lines: list[Line], default_name: str) -> Iterator[Table]:
    """The matrices up to a `//`. There are several where that mark was left out."""
    matrices: list[list[Line]] = []
    names: list[dict[str, str]] = [{}]  # before, between and after the matrices
    tag = ""
    for line in lines:
        number, text, fields = line
        numeric = len(fields) > 3 and is_row(fields)
        if _TAG.fullmatch(fields[0]) and not (numeric and tag in _HEADER and fields[0] == "NA"):
            tag = fields[0]
            if tag in _HEADER:
                matrices.append([line])
                names.append({})
            elif tag in _NAMING:
                names[-1][tag] = text.strip(PADDING)[2:].strip(PADDING)
        elif tag in _HEADER:
            matrices[-1].append(line)
        elif numeric:
            raise ValueError(f"line {number}: the row {quoted(text)} has no P0 line to name its columns")

    if matrices and not names[0]:  # The names follow their matrices.
        names = [*names[1:], {}]
    elif len(matrices) == 1 and not names[0].keys() & names[1].keys():
        names = [names[0] | names[1], {}]
    if names[-1]:
        raise ValueError(f"motif {_name(names[-1])!r} has no P0 line to name its columns")
    for tags, (header, *rows) in zip(names, matrices, strict=False):
        yield Table(_name(tags) or default_name, under_header(header, rows))


def _name(tags: dict[str, str]) -> str:
    return " ".join(dict.fromkeys(filter(None, [tags.get("AC"), tags.get("NA") or tags.get("ID")])))
