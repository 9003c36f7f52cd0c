"""The lines of a motif file: their fields, which of them are rows of numbers, and those numbers."""

import math
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import count, pairwise
from typing import TypeAlias

import numpy as np

Line: TypeAlias = tuple[int, str, list[str]]  # its number, its text and its fields
NUMBER = r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?"
BASES = dict(zip("ACGTUacgtu", 2 * [0, 1, 2, 3, 3], strict=True))
PADDING = ' \t,;"\ufeff\xa0'  # what a spreadsheet leaves around a line

_SEPARATORS = {code: " " if chr(code) in ',;:|[]"%' else chr(code) for code in range(128)} | {0xFEFF: " "}
_NUMERALS = frozenset("0123456789.")
_SPREADSHEET_ERROR = r"#\S*[!?]|#N/?[A-Z]"
_CELL = re.compile(rf"{NUMBER}|{_SPREADSHEET_ERROR}|###+|[-?]|(?i:[-+]?(?:nan?|n/a|inf|null|none))")
_WITH_THOUSANDS = re.compile(r"(?:(?:[1-9]\d{0,2}\.\d{3}|\d+)(?: |$))+")
_NUMBERED = re.compile(rf"[^\d.-]*(?:(?<=[A-Za-z])\.)?({NUMBER})")


def lines_of(text: str) -> Iterator[Line]:
    """Each line, split into fields by whatever separates them."""
    return zip(count(1), text.split("\n"), map(str.split, text.translate(_SEPARATORS).split("\n")))


def is_row(fields: list[str]) -> bool:
    """Whether most of the fields are numbers, or the marks that programs leave in place of one."""
    first = fields[0]
    labelled = first in BASES
    if (labelled or first[0] in _NUMERALS) and len(fields) > 2 and fields[1][0] in _NUMERALS:
        return True
    if first[0] == "#":
        overflow = len(fields) > 3 and all(map(_CELL.fullmatch, fields))
        return overflow or bool(re.fullmatch(_SPREADSHEET_ERROR, first) and first[1:].isupper())
    cells = fields[1:] if labelled else fields
    return 2 * sum(1 for cell in cells if _CELL.fullmatch(cell)) > len(cells)


@lru_cache(maxsize=256)
def counts_up(*labels: str) -> bool:
    """Whether `labels` are like 0 1 2, or 01 02 03, or V1 V2 V3. Promoters go from -1 to 1."""
    places = []
    for label in labels:
        if not (parts := _NUMBERED.fullmatch(label)) or not float(parts[1]).is_integer():
            return False
        places.append(float(parts[1]))
    return all(after == before + 1 or (before, after) == (-1, 1) for before, after in pairwise(places))


@lru_cache(maxsize=256)
def find_bases(*labels: str) -> tuple[int, ...] | None:
    """Where A, C, G and T stand among `labels`, if they stand together."""
    places = {BASES[label]: place for place, label in enumerate(labels) if label in BASES}
    if len(places) < 4 or max(places.values()) - min(places.values()) != 3:
        return None
    return tuple(places[base] for base in range(4))


def numbers(rows: Sequence[Line], width: int, start: int = 0, stop: int | None = None) -> list[float]:
    """`fields[start:stop]` of each row as numbers, row after row. Every row must have `width` fields."""
    cells: list[str] = []
    for number, text, fields in rows:
        if "," in text or ";" in text:
            _check_separators(number, text)
        if len(fields) != width:
            _check_cells(number, text, fields[start:stop])
            raise ValueError(f"line {number}: expected {width - start} numbers, found {len(fields) - start}")
        cells += fields[start:stop]
    try:
        values = list(map(float, cells))
    except ValueError:
        values = [math.nan]
    if not sum(values) < math.inf:
        for number, text, fields in rows:
            _check_cells(number, text, fields[start:stop])
    if "." in (joined := " ".join(cells)) and _WITH_THOUSANDS.fullmatch(joined):
        _check_points(rows, cells, values)
    return values


def quoted(text: str) -> str:
    return repr(text.strip()[:40])


def _check_cells(number: int, text: str, cells: list[str]) -> None:
    try:
        total = sum(map(float, cells))
    except ValueError:
        raise ValueError(f"line {number}: expected a matrix's numbers, found {quoted(text)}") from None
    if not total < math.inf:
        raise ValueError(f"line {number}: an entry of {quoted(text)} is not a finite number")


def _check_separators(number: int, text: str) -> None:
    if re.search(r"\d,\d", text) and re.search(r'\d"?[\s;]+"?[,.\d]|"\d+,[\d,.]*\d"', text):
        raise ValueError(f"line {number}: a comma inside a number is ambiguous; write 0.25 or 1000")
    if re.search(r'\d[ "]*([,;])[ "]*\1[ ",;]*[\d.]', text):
        raise ValueError(f"line {number}: a cell is empty; write 0 if that is meant")


def _check_points(rows: Sequence[Line], cells: list[str], values: list[float]) -> None:
    """Among whole counts, 1.200 may be twelve hundred, unless the fractions add up to one whole total."""
    table = np.reshape(values, (len(rows), -1))
    totals = [set(table.sum(axis).round(2).tolist()) for axis in (0, 1)]
    adds_up = any(len(total) == 1 and total.pop().is_integer() for total in totals)
    if not adds_up and any(cell.strip("0") and "." not in cell for cell in cells):
        place, cell = next((place, cell) for place, cell in enumerate(cells) if "." in cell)
        raise ValueError(
            f"line {rows[place // table.shape[1]][0]}: {cell} among whole counts is ambiguous;"
            f" write {cell.replace('.', '')} or {cell}0"
        )
