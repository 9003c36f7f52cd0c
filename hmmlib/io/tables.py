"""Matrices that are plain tables: JASPAR, HOMER, CIS-BP, UniPROBE, HOCOMOCO and spreadsheets.

A matrix is an unbroken run of rows, with its title, header and remarks above it. After a break, the rows
or a new heading must show whether the matrix goes on. It is read only if its labels, or else its totals,
leave one way to read it.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from math import isclose
from typing import TypeAlias

import numpy as np

from hmmlib.io.lines import BASES, NUMBER, PADDING, Line, counts_up, find_bases, is_row, numbers, quoted
from hmmlib.io.matrices import ByBase, Table

_KINDS = _TITLE, _HEADER, _TEXT, _REMARK, _BLANK = ">", "header", "text", "#", "blank"  # strongest first
Above: TypeAlias = dict[str, list[Line]]  # the lines between two runs of rows, by kind
Block: TypeAlias = tuple[Above, list[Line]]

_EVEN = 0.021  # how far apart totals may be, and still count as the same
_ORDER = re.compile(r"(?i)\b(?:[ACGTU](?:\W+[ACGTU]){3}|(?:order|alphabet|columns|rows)\W+[ACGTU]{4})\b")
_HOMER = re.compile(rf"[ACGTURYSWKMBDHVN]+(?:\t([^\t]+)\t|[ ,;]+(\S+?)[ ,;]+){NUMBER}(?:[\s,;]|$)")


def plain_tables(lines: Iterable[Line], default_name: str) -> Iterator[Table]:
    """Every matrix of the file, in order."""
    blocks = _blocks(lines)
    opening = list(islice(blocks, 2))
    order: Sequence[int] = range(4)  # of the bases, as the last line to name them had it
    for above, rows in chain(opening, blocks):
        title = _title(above, several=len(opening) > 1) or default_name
        homer = _HOMER.match(title) if _TITLE in above else None
        for _, text, fields in sorted(chain(*above.values())):
            if named := len(fields) > 1 and _ORDER.search(text):
                order = find_bases(*re.findall(r"\w", named[0])[-4:]) or order
        if _HEADER in above:
            by_base = under_header(above[_HEADER][0], rows)
        elif rows[0][2][0] in BASES or rows[len(rows) // 2][2][0] in BASES:
            by_base, homer = _beside_labels(rows), None
        else:
            unordered = _unlabelled(_without_consensus(rows), bool(homer))
            by_base = [unordered[place] for place in order]
        if by_base and _ends_in_totals(by_base):
            raise ValueError(f"the last position of motif {title!r} is the sum of the others; remove it")
        yield Table(" ".join((homer[1] or homer[2] if homer else title).split()), by_base)


def _runs(lines: Iterable[Line]) -> Iterator[Block]:
    """Each unbroken run of rows, with the other lines since the last. A fifth base also starts a run."""
    above: Above = {}
    rows: list[Line] = []
    for line in lines:
        fields = line[2]
        kind = None if fields and fields[0][0] != ">" and is_row(fields) else _kind_of(fields)
        if rows:
            ended = kind is not None or (fields[0] in BASES and len(rows) > 3 and rows[-4][2][0] in BASES)
        else:
            ended = kind in (_TITLE, _HEADER) and (kind in above or _HEADER in above)
        if ended:
            yield above, rows
            above, rows = {}, []
        (above.setdefault(kind, []) if kind else rows).append(line)
    yield above, rows


def _kind_of(fields: list[str]) -> str | None:
    """Of a line that is no row of numbers. None for a numbering, which is kept with the rows."""
    if not fields:
        return _BLANK
    if fields[0][0] == ">":
        return _TITLE
    if fields[0][0] == "#" or fields == ["sep="]:  # Excel's note of the separator
        return _REMARK
    if len(fields) > 2 and counts_up(*fields[-3:]):
        return None
    return _HEADER if (places := find_bases(*fields)) and min(places) < 2 else _TEXT


def _blocks(lines: Iterable[Line]) -> Iterator[Block]:
    """The runs, joined where a matrix goes on."""
    block: Block = {}, []
    for above, rows in _runs(lines):
        if _TEXT in above:
            _refuse_rows_of_words(above[_TEXT], block[1][-1:] + rows[:1])
        if not rows and _HEADER not in above:
            _refuse_leftovers(above)
        elif block[1] and _TITLE not in above and _HEADER not in above and _goes_on(block, above, rows[0]):
            block[1].extend(rows)
        else:
            if any(block):
                yield block
            block = above, rows
    if any(block):
        yield block


def _goes_on(block: Block, gap: Above, row: Line) -> bool:
    """Whether `row`, after the lines of `gap`, belongs to the matrix of `block`."""
    above, rows = block
    first, last = (fields for _, _, fields in _without_consensus([rows[0], rows[-1]]))
    numbered = len(last) > 4 and (len(rows) == 1 or counts_up(rows[-2][2][0], last[0]))
    if numbered and counts_up(last[0], row[2][0]) and (len(last) == 5 or _HEADER in above):
        return True
    if _HEADER not in above:
        count = len(rows) - _numbers_columns(first, len(last) - 1)
        if not count or last[0] in BASES or len(last) != 4 + numbered:  # These rows are no positions.
            return count < 4
    old, new = (next(kind for kind in _KINDS if kind in each or kind == _BLANK) for each in (above, gap))
    if old == new != _BLANK:  # Each matrix has such a line for its title.
        return False
    number, text, _ = gap.get(new, [row])[0]
    raise ValueError(
        f"line {number}: {'this blank line' if new == _BLANK else quoted(text)} may lie within a matrix or"
        " between two; remove it, or put a >name line above each"
    )


def _refuse_rows_of_words(texts: list[Line], rows: list[Line]) -> None:
    """A word for each cell of the next row is no title. It is a damaged row, or labels of unknown order."""
    for number, text, fields in texts:
        for place, _, cells in rows:
            spare = (0, 1) if place > number else (0,)  # Labels may leave the corner empty.
            fits = abs(place - number) == 1 and len(cells) - len(fields) in spare and cells[0] not in BASES
            if fits and (len(fields) > 3 or len(BASES.keys() & fields) > 1):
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
    header = above.get(_HEADER)
    texts, remarks = (
        [line for line in above.get(kind, []) if not header or line < header[0]] for kind in (_TEXT, _REMARK)
    )
    if texts:
        keyed = {" ".join(fields[:-1]): fields[-1] for _, _, fields in texts}
        if "Motif" in keyed and "TF" in keyed:  # CIS-BP
            return f"{keyed['Motif']} {keyed.get('TF Name', keyed['TF'])}"
        return texts[-1][1].strip(PADDING)
    return remarks[-1][1].strip(PADDING + "#") if several and remarks else ""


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
    columns = [values[place::4] for place in range(4)]
    if not start:
        _four_bases(columns, number)
    return [columns[place - first] for place in places]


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
    return _four_bases(next(iter(readings.values())), rows[0][0])


def _four_bases(table: ByBase, number: int) -> ByBase:
    """`table`, unless its first base is a numbering."""
    first = table[0]
    if len(first) > 2 and first[1] == first[0] + 1 and counts_up(*map(str, first)) and not _is_even(table):
        raise ValueError(f"line {number}: this table has a numbering and only three bases")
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
