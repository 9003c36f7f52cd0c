"""The lines of a motif file: their fields, which of them are rows of numbers, and those numbers."""

import re
from collections.abc import Iterator, Sequence
from itertools import count, pairwise
from typing import TypeAlias

Line: TypeAlias = tuple[int, str, list[str]]  # its number, its text and its fields
NUMBER = r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?"
BASES = dict(zip("ACGTUacgtu", 2 * [0, 1, 2, 3, 3], strict=True))
PADDING = ' \t,;"\ufeff\xa0'  # what a spreadsheet leaves around a line

_SEPARATORS = {code: " " if chr(code) in ',;:|[]"%' else chr(code) for code in range(128)} | {0xFEFF: " "}
_NUMERALS = frozenset("0123456789.")
_SPREADSHEET_ERROR = r"#\S*[!?]|#N/?[A-Z]"
_CELL = re.compile(rf"{NUMBER}|{_SPREADSHEET_ERROR}|###+|[-?]|(?i:[-+]?(?:nan?|n/a|inf|null|none))")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}\.\d{3}")
_NUMBERED = re.compile(r"([^\d-]*)(-?\d{1,9})(?:\.0*)?")


def lines_of(text: str) -> Iterator[Line]:
    """Each line, split into fields by whatever separates them."""
    return zip(count(1), text.split("\n"), map(str.split, text.translate(_SEPARATORS).split("\n")))


def is_row(fields: list[str]) -> bool:
    """Whether most of the fields are numbers, or the marks that programs leave in place of one."""
    first = fields[0]
    if first[0] == "#":
        overflow = len(fields) > 3 and all(map(_CELL.fullmatch, fields))
        return overflow or bool(re.fullmatch(_SPREADSHEET_ERROR, first) and first[1:].isupper())
    labelled = first in BASES
    if (labelled or first[0] in _NUMERALS) and len(fields) > 2 and fields[1][0] in _NUMERALS:
        return True
    cells = fields[1:] if labelled else fields
    return 2 * sum(1 for cell in cells if _CELL.fullmatch(cell)) > len(cells)


def counts_up(labels: Sequence[str]) -> bool:
    """Whether `labels` are like 0 1 2, or 01 02 03, or V1 V2 V3. Promoters go from -1 to 1."""
    places = []
    for label in labels:
        if not (parts := _NUMBERED.fullmatch(label)):
            return False
        places.append(int(parts[2]))
    return all(after == before + 1 or (before, after) == (-1, 1) for before, after in pairwise(places))


def find_bases(labels: Sequence[str]) -> list[int] | None:
    """Where A, C, G and T stand among `labels`, if they stand together."""
    places = {BASES[label]: place for place, label in enumerate(labels) if label in BASES}
    if len(places) < 4 or max(places.values()) - min(places.values()) != 3:
        return None
    return [places[base] for base in range(4)]


def numbers(rows: Sequence[Line], width: int, start: int = 0, stop: int | None = None) -> list[list[float]]:
    """`fields[start:stop]` of each row as numbers. Every row must have `width` fields."""
    table, dotted = [], False
    for number, text, fields in rows:
        if "," in text or ";" in text:
            _check_separators(number, text)
        try:
            values = list(map(float, fields[start:stop]))
        except ValueError:
            raise ValueError(f"line {number}: expected a matrix's numbers, found {quoted(text)}") from None
        if len(fields) != width:
            raise ValueError(f"line {number}: expected {width - start} numbers, found {len(fields) - start}")
        if not sum(values) < 1e300:
            raise ValueError(f"line {number}: an entry of {quoted(text)} is not a finite number")
        table.append(values)
        dotted = dotted or "." in text
    if dotted:
        _check_points(rows, slice(start, stop), table)
    return table


def quoted(text: str) -> str:
    return repr(text.strip()[:40])


def _check_separators(number: int, text: str) -> None:
    if re.search(r"\d,\d", text) and re.search(r'\d[\s;"]+[,.\d]', text):
        raise ValueError(f"line {number}: a comma inside a number is ambiguous; write 0.25 or 1000")
    if re.search(r'\d[ "]*([,;])[ "]*\1[ ",;]*[\d.]', text):
        raise ValueError(f"line {number}: a cell is empty; write 0 if that is meant")


def _check_points(rows: Sequence[Line], cells: slice, table: list[list[float]]) -> None:
    """Among whole counts, 1.200 may be twelve hundred, unless the fractions add up to one whole total."""
    suspect, whole = None, False
    for number, _, fields in rows:
        for cell in fields[cells]:
            if _THOUSANDS.fullmatch(cell):
                suspect = suspect or (number, cell)
            elif "." in cell:
                return
            else:
                whole = whole or float(cell) > 0
    totals = ({round(sum(values), 2) for values in axis} for axis in (table, zip(*table, strict=True)))
    if suspect and whole and not any(len(total) == 1 and total.pop().is_integer() for total in totals):
        number, cell = suspect
        raise ValueError(
            f"line {number}: {cell} among whole counts is ambiguous; write {cell.replace('.', '')} or {cell}0"
        )
