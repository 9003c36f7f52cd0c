"""The lines of a motif file: their fields, and the grid that rows of numbers make."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import count, pairwise, zip_longest
from statistics import mode
from typing import TypeAlias

Fields: TypeAlias = tuple[str, ...]  # unlike lists, these cost the garbage collector one visit
Line: TypeAlias = tuple[int, str, Fields]  # its number, its text and its fields
NUMBER = r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?"
BASES = dict(zip("ACGTUacgtu", 2 * [0, 1, 2, 3, 3], strict=True))
NUMERALS = frozenset("0123456789.")
PADDING = ' \t,;"\ufeff\xa0'  # what a spreadsheet leaves around a line

_SEPARATORS = {code: " " if chr(code) in ',;:|[]"%' else chr(code) for code in range(128)} | {0xFEFF: " "}
_SPREADSHEET_ERROR = r"#\S*[!?]|#N/?[A-Z]"
_ENTRY = re.compile(rf"{NUMBER}|{_SPREADSHEET_ERROR}|###+|[-?]|(?i:[-+]?(?:nan?|n/a|inf|null|none))")
_EMPTY_CELL = re.compile(r'[\t,;|\n][ "]*[\t,;|\n]')
_MARK_IN_NUMBER = re.compile(
    r'(?=.*\d,\d).*(?:\d"?[\s;|]+"?[,.\d]|"\d+,[\d,.]*\d")|(?=.*[\t;,]).*\d[\xa0\u202f]\d{3}\b'
)
_NUMBERED = re.compile(rf"[^\d.-]*(?:(?<=[A-Za-z])\.)?({NUMBER})")


def lines_of(text: str) -> Iterator[Line]:
    """Each line, split into fields by whatever separates them."""
    fields = map(str.split, text.translate(_SEPARATORS).split("\n"))
    return zip(count(1), text.split("\n"), map(tuple, fields))


def cells_of(text: str) -> list[str]:
    """A line's cells as a spreadsheet has them. Unlike its fields, they may be empty or hold spaces."""
    delimiter = next(filter(text.__contains__, "\t;,"), "|")
    return [cell.strip(PADDING) for cell in text.split(delimiter)]


def is_row(fields: Fields) -> bool:
    """Whether most of the fields are numbers, or the marks that programs leave in place of one."""
    first = fields[0]
    if first[0] == "#":
        overflow = len(fields) > 3 and all(map(_ENTRY.fullmatch, fields))
        return overflow or bool(re.fullmatch(_SPREADSHEET_ERROR, first) and first[1:].isupper())
    entries = fields[1:] if first in BASES else fields
    return 2 * sum(1 for entry in entries if _ENTRY.fullmatch(entry)) > len(entries)


def grid(rows: Sequence[Line], header: str = "", needed: int | None = None) -> Sequence[Fields]:
    """The fields of `rows`, which must all have as many. Only those after the `needed` ones may be empty."""
    _, texts, table = zip(*rows, strict=True)
    text = "\n".join(texts)
    if ("," in text or not text.isascii()) and (marked := [r for r in rows if _MARK_IN_NUMBER.match(r[1])]):
        raise fault(marked[0], "a comma or a space inside a number is ambiguous; write 0.25 or 1000")
    if ("\t" in text or "," in text or ";" in text or "|" in text) and _EMPTY_CELL.search(f"\n{text}\n"):
        table = _with_empty_cells(texts, header) or table
        for row, fields in zip(rows, table, strict=True):
            if "" in fields[:needed]:
                raise fault(row, "a cell is empty; write 0 if that is meant")
    if len({*map(len, table)}) > 1:
        width = mode(map(len, table))
        row = next(row for row, fields in zip(rows, table, strict=True) if len(fields) != width)
        usual = next(fields for fields in table if len(fields) == width)
        raise fault(row, f"expected {sum(map(is_number, usual))} numbers, found {quoted(row[1])}")
    return table


def _with_empty_cells(texts: Sequence[str], header: str) -> tuple[Fields, ...]:
    """The fields, with '' for each empty cell within the table. Nothing, if tabs only align the numbers."""
    sheet, labels, has_tabs = [*map(cells_of, texts)], cells_of(header), "\t" in texts[0]
    if has_tabs and len({*map(len, sheet)}) > 1:
        return ()
    is_headed = len(labels) == len(sheet[0])
    columns = [*zip_longest(*sheet, labels if is_headed else [], fillvalue="")]
    used = [place for place, column in enumerate(columns) if any(column)]
    # Only a header or regular tabs show that a wholly empty column is a spacer, and no position or base.
    if not (is_headed or (has_tabs and len({after - before for before, after in pairwise(used[1:])}) < 2)):
        used = [*range(used[0], used[-1] + 1)]
    return tuple(
        tuple(field for cell in cells for field in (cell.translate(_SEPARATORS).split() if cell else [""]))
        for cells in zip(*[columns[place][:-1] for place in used], strict=True)
    )


def is_number(field: str) -> bool:
    return bool(re.fullmatch(NUMBER, field))


@lru_cache(maxsize=256)
def numbering(*labels: str) -> list[float]:
    """The numbers in labels like 0 1 2, 01 02 03 or V1 V2 V3, if they count up. Promoters go from -1 to 1."""
    places: list[float] = []
    for label in labels:
        if not (parts := _NUMBERED.fullmatch(label)) or not (place := float(parts[1])).is_integer():
            return []
        if places and place != places[-1] + 1 and (places[-1], place) != (-1, 1):
            return []
        places.append(place)
    return places


def fault(line: Line, cause: str) -> ValueError:
    return ValueError(f"line {line[0]}: {cause}")


def quoted(text: str) -> str:
    return repr(text.strip()[:40])
