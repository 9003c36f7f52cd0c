"""Where the four bases lie in the rows of one table: as its labels say, or the one way that gives counts."""

import re
from collections.abc import Sequence
from itertools import compress, groupby, product

from hmmlib.io.lines import (
    BASES,
    NUMBER,
    Fields,
    Line,
    counts_up,
    find_bases,
    grid,
    is_row,
    refuse_holes,
    sheet_cells,
)
from hmmlib.io.matrices import Cells, Table, numbers

_EVEN = 0.021  # how far apart totals may be, and still count as the same
_SUMMARY = re.compile(r"(?i)tot|sum|sites|depth|cov|cons|inf|bits|entrop|max|gap|^(?:counts?|ic|n|-)$")
_CONSENSUS = re.compile(r"(?i)[A-Z.*-]|[ACGTU](?:/?[ACGTU]){1,3}")


def numbers_columns(fields: Fields, width: int) -> bool:
    """Whether `fields` number `width` columns, perhaps after words or a number over the rows' labels."""
    fits = len(fields) - width in (0, 1) or (len(fields) > width and not is_row(fields[:-width]))
    return fits and fields[0] not in BASES and counts_up(*fields[-width:])


def without_consensus(rows: list[Line]) -> list[Line]:
    for _, _, fields in rows:
        if len(fields) < 5 or len(fields[-1]) > 1 or not fields[-1].isalpha():
            return rows
    return [(number, text, fields[:-1]) for number, text, fields in rows]


def under_header(header: Line, rows: list[Line]) -> Cells:
    """Rows below a line that names the bases. It need not name the positions or the consensus."""
    number, _, labels = header
    if not (places := find_bases(*labels)):
        raise ValueError(f"line {number}: expected the columns A, C, G and T")
    if not rows:
        return []
    if len(rows[0][2]) < len(labels):
        labels, rows = _without_empty_columns(header, rows, max(places) + 1)
    rows = rows if max(places) + 1 < len(labels) else without_consensus(rows)
    start = int(len(rows[0][2]) > len(labels))
    columns = [*zip(*grid(rows, start + len(labels), start + min(places)), strict=True)]
    if start and not counts_up(*columns[0]):
        raise ValueError(f"the positions below line {number} do not count up by one")
    if not start + min(places) and _begins_with_numbering(columns[:4]):
        raise ValueError(f"line {number}: this table has a numbering and only three bases")
    cells = [columns[start + place] for place in places]
    for place, (label, column) in enumerate(zip(labels, columns[start:], strict=True)):
        # Any other column may tell several motifs apart, give another order, or hold a fifth letter.
        if place in places or counts_up(*column):
            continue
        if place > max(places):
            if len(set(column)) == 1 or _describes_positions(label, column, cells):
                continue
        elif len(set(column)) == 1 and column[0] not in BASES and not re.fullmatch(NUMBER, column[0]):
            continue
        raise ValueError(
            f"line {number}: the column {label!r} does not count up by one, and is no name or total;"
            " give one motif a table, in the order of its positions, and remove other columns"
        )
    return cells


def _without_empty_columns(header: Line, rows: list[Line], first: int) -> tuple[Fields, list[Line]]:
    """The labels and rows, less those columns from the `first` on that have nothing but a label."""
    sheet = [sheet_cells(text) for _, text, _ in [header, *rows]]
    if len({*map(len, sheet)}) > 1:
        return header[2], rows
    empty = {label for label, *cells in zip(*sheet, strict=True) if not any(cells)}
    labels = (*header[2][:first], *[label for label in header[2][first:] if label not in empty])
    return labels, [
        (number, ",".join(compress(cells, [label not in empty for label in sheet[0]])), fields)
        for (number, _, fields), cells in zip(rows, sheet[1:], strict=True)
    ]


def _describes_positions(label: str, column: Fields, cells: Cells) -> bool:
    """Whether a column holds a consensus or a measure of each position."""
    if not all(re.fullmatch(NUMBER, cell) for cell in column):
        in_blocks = all(len([*run]) > 2 for _, run in groupby(column))  # as the names a, b of motifs are
        return all(map(_CONSENSUS.fullmatch, column)) and (not in_blocks or {*column} <= {*"ACGTUN"})
    if _SUMMARY.search(label) or not _are_numbers(cells):  # A faulty entry is named later, with its line.
        return True
    # Fractions number nothing, and bases with the same total throughout leave no room for a fifth letter.
    return any(float(cell) % 1 for cell in column) and _is_even(cells)


def beside_labels(rows: list[Line]) -> Cells:
    """A row for each base, perhaps below a row that numbers the positions."""
    refuse_holes(rows)
    numbering, rows = (rows[0], rows[1:]) if len(rows) == 5 and rows[0][2][0] not in BASES else (None, rows)
    places = find_bases(*[fields[0] for _, _, fields in rows])
    if not places or len(rows) != 4:
        number = next((line for line in rows if line[2][0] not in BASES), rows[0])[0]
        raise ValueError(f"line {number}: expected one row for each of A, C, G and T")
    by_row = grid(rows, len(rows[0][2]), 1)
    if numbering and not numbers_columns(numbering[2], width := len(by_row[0]) - 1):
        raise ValueError(f"line {numbering[0]}: expected a header that counts {width} positions up by one")
    return [by_row[place][1:] for place in places]


def the_reading(rows: list[Line], is_homer: bool, order: Sequence[int]) -> Cells:
    """The one reading of rows without labels, or the one that gives every position the same total."""
    refuse_holes(rows)
    readings = readings_of(rows, order)
    if len(readings) > 1:
        readings = {way: cells for way, cells in readings.items() if _are_numbers(cells)} or dict(
            [readings.popitem()]
        )
    if len(readings) == 1:
        return readings.popitem()[1]
    even = {way: cells for way, cells in readings.items() if _is_even(cells)}
    chosen = [cells for way, cells in even.items() if is_homer and way.startswith("a row")] or [
        *even.values()
    ]
    if len({numbers([Table("", cells)]).tobytes() for cells in chosen}) != 1:
        raise ValueError(
            f"line {rows[0][0]}: this table reads either way ({', or '.join(even or readings)});"
            " label its rows or columns A, C, G, T"
        )
    return chosen[0]


def readings_of(rows: list[Line], order: Sequence[int] = range(4)) -> dict[str, Cells]:
    """Each way to find four bases in `rows`, whose first row and first column may be numbering."""
    # A letter at the end of a base's row is its label, and no consensus.
    orders = {"row": order, "column": find_bases(*[fields[-1] for _, _, fields in rows[-4:]]) or order}
    rows, readings = without_consensus(rows), dict[str, Cells]()
    fault = f"line {rows[0][0]}: a matrix needs 4 rows or 4 columns, not {len(rows)} x {len(rows[0][2])}"
    for top, left in product(range(min(len(rows), 2)), range(2)):
        body, width = rows[top:], len(rows[top][2])
        if width == left or (top and not numbers_columns(rows[0][2], width - left)):
            continue
        if left and not counts_up(*[fields[0] for _, _, fields in body]):
            continue
        try:
            by_row = [fields[left:] for fields in grid(body, width, left)]
        except ValueError as error:
            fault = str(error)
            continue
        numbering = ["", " after a numbering", " below a numbering", " within numberings"][2 * top + left]
        ways: dict[str, Cells] = {"row": [*zip(*by_row, strict=True)], "column": by_row}
        for way, cells in ways.items():
            if len(cells) == 4 and _begins_with_numbering(cells):
                fault = f"line {rows[0][0]}: this table has a numbering and only three bases"
            elif len(cells) == 4:
                readings[f"a {way} for each position{numbering}"] = [cells[place] for place in orders[way]]
    if not readings:
        raise ValueError(fault)
    return readings


def _begins_with_numbering(cells: Cells) -> bool:
    return len(cells[0]) > 2 and counts_up(*cells[0]) and not (_are_numbers(cells) and _is_even(cells))


def _are_numbers(cells: Cells) -> bool:
    return all(re.fullmatch(NUMBER, cell) and 0 <= float(cell) < 1e300 for base in cells for cell in base)


def _is_even(cells: Cells) -> bool:
    totals = numbers([Table("", cells)]).sum(axis=0)
    return bool(totals.min() >= (1 - _EVEN) * totals.max())
