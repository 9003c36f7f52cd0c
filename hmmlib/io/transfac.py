"""TRANSFAC's records: lines with two-letter tags, among which `P0` heads the matrix."""

from collections.abc import Iterable, Iterator
from string import ascii_uppercase, digits

from hmmlib.io.lines import PADDING, Line, fault, is_row, quoted
from hmmlib.io.matrices import Table
from hmmlib.io.readings import under_header

_NAMING, _HEADER = {"AC", "ID", "NA"}, ("P0", "PO")
_TAGS = {first + second for first in ascii_uppercase for second in ascii_uppercase + digits}


def transfac_tables(lines: Iterable[Line], default_name: str) -> Iterator[Table]:
    """Every matrix of the file, in order."""
    record: list[Line] = []
    for line in lines:
        if not (fields := line[2]):
            continue
        if fields[0] == "//":
            yield from _record_tables(record, default_name)
            record = []
        elif fields[0][0] != "#" or is_row(fields):
            record.append(line)
    yield from _record_tables(record, default_name)


def _record_tables(lines: list[Line], default_name: str) -> Iterator[Table]:
    """The matrices up to a `//`. There are several where that mark was left out."""
    matrices: list[list[Line]] = []
    names: list[dict[str, str]] = [{}]  # before, between and after the matrices
    # A description may stand anywhere and run over several lines, so it names only what has no name.
    tag, described = "", _NAMING.isdisjoint([fields[0] for _, _, fields in lines])
    for place, line in enumerate(lines):
        number, text, fields = line
        if fields[0] in _TAGS and not (tag in _HEADER and len(fields) > 3 and is_row(fields)):
            tag = fields[0]
            if tag in _HEADER:
                matrices.append([line])
                names.append({})
            elif tag in _NAMING or (described and tag == "DE" and not names[-1]):
                names[-1][tag] = text.strip(PADDING)[2:].strip(PADDING)
        elif tag in _HEADER:
            matrices[-1].append(line)
        elif len(fields) > 3 and is_row(fields) and tag == lines[place - 1][2][0] == "DE":  # STAMP has no P0.
            matrices.append([(number, "P0 A C G T", ("P0", *"ACGT")), line])
            names.append({})
            tag = "P0"
        elif len(fields) > 3 and is_row(fields):
            raise fault(line, f"the row {quoted(text)} has no P0 line to name its columns")

    if matrices and not names[0]:  # The names follow their matrices.
        names = [*names[1:], {}]
    elif len(matrices) == 1 and not names[0].keys() & names[1].keys():
        names = [names[0] | names[1], {}]
    for tags, (header, *rows) in zip(names, matrices, strict=False):
        name = _name(tags)
        yield Table(name or default_name, under_header(header, rows), rows, name, filed_as_counts=True)
    if names[-1] and not described:
        yield Table(_name(names[-1]), [])


def _name(tags: dict[str, str]) -> str:
    named = dict.fromkeys(filter(None, [tags.get("AC"), tags.get("NA") or tags.get("ID")]))
    return " ".join(named or tags.get("DE", "").split())
