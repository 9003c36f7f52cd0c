"""The lines of a motif file: their fields, and which of them are rows of numbers or labels."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import count, pairwise
from typing import TypeAlias

Fields: TypeAlias = tuple[str, ...]  # unlike lists, these cost the garbage collector one visit
Line: TypeAlias = tuple[int, str, Fields]  # its number, its text and its fields
NUMBER = r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?"
BASES = dict(zip("ACGTUacgtu", 2 * [0, 1, 2, 3, 3], strict=True))
NUMERALS = frozenset("0123456789.")
PADDING = ' \t,;"\ufeff\xa0'  # what a spreadsheet leaves around a line

_SEPARATORS = {code: " " if chr(code) in ',;:|[]"%' else chr(code) for code in range(128)} | {0xFEFF: " "}
_SPREADSHEET_ERROR = r"#\S*[!?]|#N/?[A-Z]"
_CELL = re.compile(rf"{NUMBER}|{_SPREADSHEET_ERROR}|###+|[-?]|(?i:[-+]?(?:nan?|n/a|inf|null|none))")
_EMPTY_CELL = re.compile(r'(?m)[\t,;][ "]*(?:[\t,;]|$)')
_NUMBERED = re.compile(rf"[^\d.-]*(?:(?<=[A-Za-z])\.)?({NUMBER})")


def lines_of(text: str) -> Iterator[Line]:
    """Each line, split into fields by whatever separates them."""
    fields = map(str.split, text.translate(_SEPARATORS).split("\n"))
    return zip(count(1), text.split("\n"), map(tuple, fields))


def is_row(fields: Fields) -> bool:
    """Whether most of the fields are numbers, or the marks that programs leave in place of one."""
    first = fields[0]
    if first[0] == "#":
        overflow = len(fields) > 3 and all(map(_CELL.fullmatch, fields))
        return overflow or bool(re.fullmatch(_SPREADSHEET_ERROR, first) and first[1:].isupper())
    cells = fields[1:] if first in BASES else fields
    return 2 * sum(1 for cell in cells if _CELL.fullmatch(cell)) > len(cells)


def grid(rows: Sequence[Line], width: int, labels: int = 0) -> list[Fields]:
    """The fields of `rows`. Each must have `width` of them, of which `labels` are no numbers."""
    for number, text, fields in rows:
        if "," in text or ";" in text:
            if re.search(r"\d,\d", text) and re.search(r'\d"?[\s;]+"?[,.\d]|"\d+,[\d,.]*\d"', text):
                raise ValueError(f"line {number}: a comma inside a number is ambiguous; write 0.25 or 1000")
            if re.search(r'\d[ "]*([,;])[ "]*\1[ ",;]*[\d.]', text):
                raise ValueError(f"line {number}: a cell is empty; write 0 if that is meant")
        if len(fields) != width:
            raise ValueError(f"line {number}: expected {width - labels} numbers, found {quoted(text)}")
    return [fields for _, _, fields in rows]


def sheet_cells(text: str) -> list[str]:
    """A line's cells as a spreadsheet has them. Unlike its fields, they include the empty ones."""
    return [cell.strip(PADDING) for cell in re.split("[\t,;]", text)]


def refuse_holes(rows: Sequence[Line]) -> None:
    """Where each base has a row, empty cells may leave all four with as many numbers, in other places."""
    if len(rows) not in (4, 5) or not _EMPTY_CELL.search("\n".join([text for _, text, _ in rows])):
        return
    split = {number: sheet_cells(text) for number, text, _ in rows}
    sheet = {number: cells for number, cells in split.items() if len(cells) == len(split[rows[-1][0]])}
    if len(sheet) < 4:  # These tabs only align the numbers.
        return
    filled = {
        number: {place for place, cell in enumerate(cells) if cell.strip(PADDING + "[]|")}
        for number, cells in sheet.items()
    }
    used = sorted(set().union(*filled.values()))[1:]
    for number, places in filled.items():
        if not places.issuperset(used) or len({after - before for before, after in pairwise(used)}) > 1:
            raise ValueError(f"line {number}: a cell is empty; write 0 if that is meant")


@lru_cache(maxsize=256)
def counts_up(*labels: str) -> bool:
    """Whether `labels` are like 0 1 2, or 01 02 03, or V1 V2 V3. Promoters go from -1 to 1."""
    last = None
    for label in labels:
        if not (parts := _NUMBERED.fullmatch(label)) or not (place := float(parts[1])).is_integer():
            return False
        if last is not None and place != last + 1 and (last, place) != (-1, 1):
            return False
        last = place
    return True


@lru_cache(maxsize=256)
def find_bases(*labels: str) -> tuple[int, ...] | None:
    """Where A, C, G and T stand among `labels`, if they stand together."""
    places = {BASES[label]: place for place, label in enumerate(labels) if label in BASES}
    if len(places) < 4 or max(places.values()) - min(places.values()) != 3:
        return None
    return tuple(places[base] for base in range(4))


def quoted(text: str) -> str:
    return repr(text.strip()[:40])
