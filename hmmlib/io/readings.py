"""Where the four bases lie in the rows of one table: as its labels say, or the one way that gives counts."""

import re
from collections.abc import Sequence
from itertools import groupby

from hmmlib.io.base_order import ACGT, find_bases, header_labels
from hmmlib.io.counts import Cells, are_probabilities, as_counts, is_even
from hmmlib.io.lines import BASES, Fields, Line, fault, grid, is_number, is_row, numbering

_BY_LABELS, _BY_POSITION = "a row for each base", "a row for each position"
_IUPAC = frozenset("ACGTURYSWKMBDHVNacgturyswkmbdhvn")
_SUMMARY = re.compile(r"(?i)tot|sum|sites|depth|cov|cons|inf|bits|entrop|max|gap|^(?:counts?|ic|n|-)$")
_CONSENSUS = re.compile(r"(?i)[A-Z.*-]|[ACGTU](?:/?[ACGTU]){1,3}")


def under_header(header: Line, rows: Sequence[Line]) -> Cells:
    """Rows below a line that names the bases. It need not name the positions or the consensus."""
    labels = header_labels(*header[1:])
    if not (places := find_bases(*labels)):
        raise fault(header, "expected the columns A, C, G and T")
    if not rows:
        return []
    ends_in_bases = max(places) + 1 == len(labels)
    columns = [*zip(*grid(rows, header[1], None if ends_in_bases else max(places) + 1), strict=True)]
    if ends_in_bases and len(columns) > len(labels) and _are_letters(columns[-1]):
        columns.pop()
    if len(columns) == len(labels) + 1 and not numbering(*columns.pop(0)):
        raise fault(header, "the positions below this header do not count up by one")
    if len(columns) != len(labels):
        raise fault(rows[0], f"expected {len(labels)} columns, as in the header, and found {len(columns)}")
    cells = [columns[place] for place in places]
    if min(places) == 0 and _begins_with_numbering(columns[:4]):
        raise fault(header, "this table has a numbering and only three bases")
    for place, column in enumerate(columns):
        if place in places or numbering(*column):
            continue
        if not _is_aside(labels[place], column, cells, follows_bases=place > max(places)):
            raise fault(
                header,
                f"the column {labels[place]!r} does not count up by one, and is no name or total;"
                " give one motif a table, in the order of its positions, and remove other columns",
            )
    return cells


def _is_aside(label: str, column: Fields, cells: Cells, follows_bases: bool) -> bool:
    """Whether a column can be left out: it parts no motifs, gives no other order, and is no letter's."""
    if not follows_bases:
        return len({*column}) == 1 and column[0] not in BASES and not is_number(column[0])
    if len({*column}) == 1 or as_counts(cells) is None:  # A faulty entry is named later, with its line.
        return True
    if not all(map(is_number, column)):
        in_blocks = all(len([*run]) > 2 for _, run in groupby(column))  # as the names a, b of motifs are
        return all(map(_CONSENSUS.fullmatch, column)) and (not in_blocks or {*column} <= {*"ACGTUN"})
    # Fractions number nothing, and bases with the same total throughout leave no room for a fifth letter.
    return bool(_SUMMARY.search(label)) or (any(float(cell) % 1 for cell in column) and is_even(cells))


def the_reading(rows: Sequence[Line], order: Sequence[int], is_homer: bool) -> Cells:
    """The one reading of rows without a header that gives numbers, equal totals, and what the format says."""
    readings = readings_of(rows, order)
    if len(readings) == 1:
        return readings.popitem()[1]
    counts = {way: found.tobytes() for way in readings if (found := as_counts(readings[way])) is not None}
    ways = [way for way in counts if is_even(readings[way])] or [*counts] or [*readings]
    ways = [way for way in ways if way == (_BY_POSITION if is_homer else _BY_LABELS)] or ways
    if len({*map(counts.get, ways)}) > 1:
        raise fault(
            rows[0],
            f"this table reads either way ({', or '.join(ways)}); label its rows or columns A, C, G, T",
        )
    return readings[ways[0]]


def readings_of(rows: Sequence[Line], order: Sequence[int] = ACGT) -> dict[str, Cells]:
    """Each way to find four bases in `rows`. If there is none, a ValueError says why."""
    labels = [fields[0] for _, _, fields in rows]
    places = None if labels[-1][-1].isdigit() else find_bases(*labels[-4:])
    if not places and labels[len(rows) // 2] not in _IUPAC:
        return _unlabelled(rows, order)
    readings = _after_consensus(rows, labels) if len(rows[0][2]) == 5 else {}
    if places and (len(rows) == 4 or (len(rows) == 5 and labels[0] not in _IUPAC)):
        table = grid(rows[-4:], rows[0][1] if len(rows) == 5 else "")
        if len(rows) == 5 and not _numbers_columns(rows[0][2], width := len(table[0]) - 1):
            raise fault(rows[0], f"expected a header that counts {width} positions up by one")
        readings[_BY_LABELS] = [table[place][1:] for place in places]
    if not readings:
        stray = next((row for row in rows if row[2][0] not in BASES), rows[0])
        raise fault(stray, "expected one row for each of A, C, G and T, or a consensus that fits its row")
    return readings


def _after_consensus(rows: Sequence[Line], letters: list[str]) -> dict[str, Cells]:
    """ENCODE's rows: a letter and four probabilities. Up to three different bases are a table cut short."""
    if not _IUPAC.issuperset(letters) or len(BASES.keys() & letters) == len(letters) < 4:
        return {}
    counts = as_counts(cells := [*zip(*grid(rows), strict=True)][1:])
    if counts is None or not are_probabilities(counts.sum(axis=0).tolist()):
        return {}
    highest = counts == counts.max(axis=0)
    fits = all(highest[BASES[letter], place] for place, letter in enumerate(letters) if letter in BASES)
    return {_BY_POSITION: cells} if fits else {}


def _unlabelled(rows: Sequence[Line], order: Sequence[int]) -> dict[str, Cells]:
    """Rows or columns may be the positions, and the first row and the first column may be a numbering."""
    readings: dict[str, Cells] = {}
    refusal = fault(rows[0], f"a matrix needs 4 rows or 4 columns, not {len(rows)} x {len(rows[0][2])}")
    for top in (0, 1) if len(rows) > 1 and numbering(*rows[0][2][-2:]) else (0,):
        try:
            columns = [*zip(*grid(rows[top:], rows[0][1] if top else ""), strict=True)]
        except ValueError as error:
            refusal = error
            continue
        # A last letter is the consensus of a position's row, or the label of a base's.
        letters = columns.pop() if len(columns) > 4 and _are_letters(columns[-1]) else ()
        for left in (0, 1) if len(columns) > 1 and numbering(*columns[0]) else (0,):
            if top and not _numbers_columns(rows[0][2], len(columns) - left):
                continue
            where = ["", " after a numbering", " below a numbering", " within numberings"][2 * top + left]
            ways = [(_BY_POSITION, columns[left:], order)]
            if len(rows) - top == 4:
                by_row = [*zip(*columns[left:], strict=True)]
                ways.append(("a column for each position", by_row, find_bases(*letters) or order))
            for way, cells, places in ways:
                if len(cells) == 4 and _begins_with_numbering(cells):
                    refusal = fault(rows[0], "this table has a numbering and only three bases")
                elif len(cells) == 4:
                    readings[way + where] = [cells[place] for place in places]
    if not readings:
        raise refusal
    return readings


def _numbers_columns(fields: Fields, width: int) -> bool:
    """Whether `fields` number `width` columns, perhaps after words or a number over the rows' labels."""
    fits = len(fields) - width in (0, 1) or (len(fields) > width and not is_row(fields[:-width]))
    return fits and bool(numbering(*fields[-width:]))


def _begins_with_numbering(cells: Cells) -> bool:
    return len(cells[0]) > 2 and bool(numbering(*cells[0])) and not is_even(cells)


def _are_letters(column: Fields) -> bool:
    return all(len(cell) == 1 and cell.isalpha() for cell in column)
