"""Matrices that are plain tables: JASPAR, HOMER, CIS-BP, UniPROBE, HOCOMOCO and spreadsheets.

Every line is a row, a header that names the bases, or a title, remark or blank above a matrix. The rows
fall into blocks, and a block is read only if its labels, or else its totals, leave one way to read it.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from math import isclose
from typing import TypeAlias

import numpy as np

from hmmlib.io.lines import BASES, NUMBER, PADDING, Line, counts_up, find_bases, is_row, numbers, quoted
from hmmlib.io.matrices import ByBase, Table

_TITLE, _TEXT, _REMARK, _BLANK = ">", "text", "#", "blank"
Above: TypeAlias = dict[str, list[Line]]  # the lines since the last row, by kind

_EVEN = 0.021  # how far apart totals may be, and still count as the same
_HOMER = re.compile(rf"[ACGTURYSWKMBDHVN]+(?:\t([^\t]+)\t|[ ,;]+(\S+?)[ ,;]+){NUMBER}(?:[\s,;]|$)")


@dataclass(slots=True)
class _Block:
    above: Above
    header: Line | None
    order: Sequence[int]  # of the bases, as the last header or remark to name them had it
    rows: list[Line]


def plain_tables(lines: Iterable[Line], default_name: str) -> Iterator[Table]:
    """Every matrix of the file, in order."""
    blocks = _blocks(lines)
    opening = list(islice(blocks, 2))
    for block in chain(opening, blocks):
        title = _title(block.above, several=len(opening) > 1) or default_name
        homer = _HOMER.match(title) if _TITLE in block.above else None
        if block.header:
            by_base = under_header(block.header, block.rows)
        elif block.rows[0][2][0] in BASES or block.rows[len(block.rows) // 2][2][0] in BASES:
            by_base, homer = _beside_labels(block.rows), None
        else:
            unordered = _unlabelled(_without_consensus(block.rows), bool(homer))
            by_base = [unordered[place] for place in block.order]
        if by_base and _ends_in_totals(by_base):
            raise ValueError(f"the last position of motif {title!r} is the sum of the others; remove it")
        yield Table(" ".join((homer[1] or homer[2] if homer else title).split()), by_base)


def _blocks(lines: Iterable[Line]) -> Iterator[_Block]:
    block: _Block | None = None
    above: Above = {}
    order: Sequence[int] = range(4)
    rows: list[Line] = []
    for line in lines:
        fields = line[2]
        if not fields:
            above[_BLANK] = [line]
        elif fields[0][0] == ">":
            if _TITLE in above:
                _refuse_leftovers(above)
            above[_TITLE] = [line]
            if len(fields) > 4:
                order = _order(fields) or order
        elif is_row(fields) or (len(fields) > 2 and counts_up(*fields[-3:]) and fields[0][0] != "#"):
            fifth = fields[0] in BASES and len(rows) > 3 and rows[-4][2][0] in BASES
            if not block or _TITLE in above or fifth or (above and _ends(block, above, line)):
                if block:
                    yield block
                _refuse_unknown_labels(above, line)
                block, above = _Block(above, None, order, rows := []), {}
            if above:
                above = {}
            rows.append(line)
        else:
            is_remark = fields[0][0] == "#" or fields == ["sep="]  # Excel's note of the separator
            order = _order(fields) or order
            if not is_remark and (places := find_bases(*fields)) and min(places) < 2:
                if block:
                    yield block
                block, above = _Block(above, line, order, rows := []), {}
            elif not (above or is_remark) and rows and len(fields) == len(rows[-1][2]) > 3:
                rows.append(line)  # It has a row's place and a row's cells, so it is a damaged one.
            else:
                above.setdefault(_REMARK if is_remark else _TEXT, []).append(line)
    if block:
        yield block
    _refuse_leftovers(above)


def _order(fields: list[str]) -> list[int] | None:
    """The order in which a line names the four bases, if it does."""
    places = find_bases(*(field.lstrip("#").strip("().") for field in fields))
    return [place - min(places) for place in places] if places else None


def _ends(block: _Block, gap: Above, row: Line) -> bool:
    """Whether the lines of `gap` end a matrix, so that `row` starts another."""
    last = _without_consensus(block.rows[-1:])[0][2] if block.rows else []
    if last and not block.header and (last[0] in BASES or len(last) not in (4, 5)):
        return len(block.rows) - _numbers_columns(block.rows[0][2], len(last) - 1) >= 4  # A row is a base.
    kind = _kind(gap)
    if len(block.rows) == 1 and kind == _BLANK and counts_up(*(last[1:] if row[2][0] in BASES else last)):
        return False  # Only the numbering has come so far.
    if row[2][0] in BASES:
        return bool(block.rows)
    like_a_title = kind == _TEXT or (kind == _REMARK and (_BLANK in gap or _kind(block.above) == _REMARK))
    if (block.header or _TITLE in block.above) and not (like_a_title and block.rows):
        return False
    if kind != _BLANK and kind == _kind(block.above) and not block.header:
        return True
    number, text, _ = gap[kind][0]
    what = "this blank line" if kind == _BLANK else quoted(text)
    raise ValueError(
        f"line {number}: {what} may lie within a matrix or between two;"
        " remove it, or put a >name line above each"
    )


def _kind(above: Above) -> str:
    return next((kind for kind in (_TITLE, _TEXT, _REMARK) if kind in above), _BLANK)


def _refuse_unknown_labels(above: Above, row: Line) -> None:
    """A word over each column is no title. It is a damaged row, or labels that might reorder the bases."""
    if _TEXT in above and row[2][0] not in BASES:
        number, text, fields = above[_TEXT][-1]
        labels = len(fields) > 3 or len(BASES.keys() & fields) > 1
        if number == row[0] - 1 and len(row[2]) in (len(fields), len(fields) + 1) and labels:
            raise ValueError(
                f"line {number}: expected numbers or the columns A, C, G and T, found {quoted(text)};"
                " if it is a name, put > before it"
            )


def _refuse_leftovers(above: Above) -> None:
    for number, text, _ in above.get(_TEXT, []):
        if re.fullmatch(r"[ACGTUNacgtun]{6,}|[A-Z]{20,}", text.strip()):
            raise ValueError(f"line {number}: this is a sequence, not a row of a motif's matrix")
    for number, text, _ in above.get(_TITLE) or above.get(_TEXT, []):
        raise ValueError(f"line {number}: {quoted(text)} has no matrix below it")


def _title(above: Above, several: bool) -> str:
    if _TITLE in above:
        return above[_TITLE][0][1].strip(PADDING)[1:]
    if _TEXT in above:
        keyed = {" ".join(fields[:-1]): fields[-1] for _, _, fields in above[_TEXT]}
        if "Motif" in keyed and "TF" in keyed:  # CIS-BP
            return f"{keyed['Motif']} {keyed.get('TF Name', keyed['TF'])}"
        return above[_TEXT][-1][1].strip(PADDING)
    return above[_REMARK][-1][1].strip(PADDING + "#") if several and _REMARK in above else ""


def _numbers_columns(fields: list[str], width: int) -> bool:
    """Whether `fields` number `width` columns, perhaps after words or a number over the rows' labels."""
    fits = len(fields) - width in (0, 1) or (len(fields) > width and not is_row(fields[:-width]))
    return fits and fields[0] not in BASES and counts_up(*fields[-width:])


def _without_consensus(rows: list[Line]) -> list[Line]:
    for _, _, fields in rows:
        if len(fields) < 5 or len(fields[-1]) > 1 or not fields[-1].isalpha():
            return rows
    return [(number, text, fields[:-1]) for number, text, fields in rows]


def under_header(header: Line, rows: list[Line]) -> ByBase:
    """Rows below a line that names the bases. Each may begin with its position and end with a letter."""
    number, _, labels = header
    places = find_bases(*labels)
    if not places or min(places) > 1:
        raise ValueError(f"line {number}: expected the columns A, C, G and T")
    if not rows:
        return []
    first, after = min(places), len(labels) - max(places) - 1
    rows = rows if after else _without_consensus(rows)
    start = int(first or len(rows[0][2]) > len(labels))
    values = numbers(rows, start + 4 + after, start, start + 4)
    if start and not counts_up(*[fields[0] for _, _, fields in rows]):
        raise ValueError(f"the positions below line {number} do not count up by one")
    return [values[place - first :: 4] for place in places]


def _beside_labels(rows: list[Line]) -> ByBase:
    """A row for each base, perhaps below a row that numbers the positions."""
    if len(rows) > 4 and _numbers_columns(rows[0][2], len(rows[1][2]) - 1):
        rows = rows[1:]
    places = find_bases(*[fields[0] for _, _, fields in rows])
    if not places or len(rows) != 4:
        number = next((line for line in rows if line[2][0] not in BASES), rows[0])[0]
        raise ValueError(f"line {number}: expected one row for each of A, C, G and T")
    return _by_row(numbers([rows[place] for place in places], len(rows[0][2]), 1))


def _by_row(values: list[float]) -> ByBase:
    size = len(values) // 4
    return [values[base * size : (base + 1) * size] for base in range(4)]


def _unlabelled(rows: list[Line], is_homer: bool) -> ByBase:
    """The one reading that there is, or the one that gives every position the same total."""
    readings = _readings(rows)
    if len(readings) > 1:
        even = {way: table for way, table in readings.items() if _is_even(table)}
        by_row = {way: table for way, table in even.items() if is_homer and way.startswith("a row")}
        chosen = list((by_row or even).values())
        if not chosen or any(table != chosen[0] for table in chosen):
            raise ValueError(
                f"line {rows[0][0]}: this table reads either way ({', or '.join(even or readings)});"
                " label its rows or columns A, C, G, T"
            )
        return chosen[0]
    (table,) = readings.values()
    first = table[0]
    if len(first) > 2 and first[1] == first[0] + 1 and counts_up(*map(str, first)) and not _is_even(table):
        raise ValueError(f"line {rows[0][0]}: this table has a numbering and only three bases")
    return table


def _readings(rows: list[Line]) -> dict[str, ByBase]:
    """Each way to find four bases in `rows`, whose first row and first column may be numbering."""
    readings: dict[str, ByBase] = {}
    faults = []
    # Most tables have no numbering, which shows in the last two cells of their first row and column.
    plain = (
        len(rows) > 2 and not counts_up(rows[-2][2][0], rows[-1][2][0]) and not counts_up(*rows[0][2][-2:])
    )
    for top, left in [(0, 0)] if plain else [(0, 0), (0, 1), (1, 0), (1, 1)]:
        if not (body := rows[top:]) or (width := len(body[0][2])) == left:
            continue
        if top and not _numbers_columns(rows[0][2], width - left):
            continue
        if left and not counts_up(*[fields[0] for _, _, fields in body]):
            continue
        try:
            values = numbers(body, width, left)
        except ValueError as error:
            faults.append(str(error))
            continue
        numbering = ["", " after a numbering", " below a numbering", " within numberings"][2 * top + left]
        if width - left == 4:
            readings[f"a row for each position{numbering}"] = [values[base::4] for base in range(4)]
        if len(body) == 4:
            readings[f"a column for each position{numbering}"] = _by_row(values)
    if not readings:
        shape = f"{len(rows)} x {len(rows[0][2])}"
        raise ValueError(
            faults[-1] if faults else f"line {rows[0][0]}: a matrix needs 4 rows or 4 columns, not {shape}"
        )
    return readings


def _ends_in_totals(table: ByBase) -> bool:
    for base in table:
        if not isclose(sum(base), 2 * base[-1], rel_tol=1e-3):
            return False
    return len(table[0]) > 2 and any(map(any, table))


def _is_even(table: ByBase) -> bool:
    totals = np.sum(table, axis=0)
    return bool(np.ptp(totals) <= _EVEN * totals.max())
