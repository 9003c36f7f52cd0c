"""Matrices that are plain tables: JASPAR, HOMER, CIS-BP, UniPROBE, HOCOMOCO and spreadsheets.

Each line is given a letter for its kind, and one pattern parts those letters into headings and rows, so no
line goes unaccounted for. Where the rows leave a choice of where a matrix ends, each way is tried against
what counts must satisfy. If two are left, the file is refused.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from hmmlib.io.base_order import header_labels, stated_order
from hmmlib.io.lines import (
    BASES,
    NUMBER,
    NUMERALS,
    PADDING,
    Line,
    counts_up,
    find_bases,
    is_row,
    quoted,
)
from hmmlib.io.matrices import Table, judged
from hmmlib.io.readings import (
    beside_labels,
    numbers_columns,
    readings_of,
    the_reading,
    under_header,
    without_consensus,
)

# The kinds: > title, h header of bases, t text, # remark, _ blank, e empty cells, r row, b row of one base.
_SECTION = re.compile(
    r"([t#_e]*(?:>[t#_e]*)?(?:h(?:[t#_e]*(?=[rb]))?)?)(?:(r+|b{4})(?![t#_e]*[rb])|((?:[t#_e]*[rb])*))"
)
_RUN = re.compile(r"([t#_e]*)(r+|b)")
_SPACING = re.compile(r"[_e](?<=[^_e].)(?<![^_e]..)(?=[^_e](?![^_e]))")  # between two lines that stand alone

_WIDTH = re.compile(r"(?i)\b(?:w|width|len|length)\W+(\d+)\b")
_JASPAR_ROW = re.compile(r"\W*A\W*\[")
_CIS_BP = re.compile(r"(?m)^(Motif|TF Name|TF(?! Name)) (.+)")
_HOMER = re.compile(rf"([ACGTURYSWKMBDHVN]+)(?:\t([^\t]+)\t|[ ,;]+(\S+?)[ ,;]+){NUMBER}(?:[\s,;]|$)")


def plain_tables(lines: list[Line], default_name: str, filed_as_counts: bool) -> Iterator[Table]:
    """Every matrix of the file, in order."""
    kinds = "".join(map(_kind, lines))
    if spacing := {blank.start() for blank in _SPACING.finditer(kinds)}:
        lines = [line for place, line in enumerate(lines) if place not in spacing]
        kinds = _SPACING.sub("", kinds)
    _refuse_rows_of_words(lines, kinds)
    matrices = _matrices(lines, kinds)
    opening = list(islice(matrices, 2))
    several = len(opening) > 1
    order: Sequence[int] | None = None  # of the bases, as the last line to name them had it
    footnotes = lines[len(kinds.rstrip("#_e")) :]
    for marks, above, rows in chain(opening, matrices):
        title = _title(marks, above, several)
        heading = title if marks == ">" else "\n".join([line[1] for line in above])
        if "h" not in marks and (rows[0][2][0] in BASES or rows[len(rows) // 2][2][0] in BASES):
            cells, order = beside_labels(rows), find_bases(*[fields[0] for _, _, fields in rows[-4:]])
        else:
            if homer := ">" in marks and _HOMER.match(title):
                title = heading = homer[2] or homer[3]
            if marks[-1:] == "#" and header_labels(above[-1][1]) and not _reads(marks, above, rows):
                marks = marks[:-1] + "h"  # The remark names further columns.
            if "h" in marks:
                header = _header(marks, above)
                cells = under_header(header, rows)
                order = find_bases(*[label for label in header[2] if label in BASES])
                if not rows and order != (0, 1, 2, 3):  # It may be meant for the rows above.
                    raise ValueError(f"line {header[0]}: {quoted(header[1])} has no matrix below it")
            elif several and len(rows) == 1 and not homer:
                raise _lone_row(rows[0])
            else:
                order = stated_order(above) or order or stated_order(footnotes) or range(4)
                cells = the_reading(rows, bool(homer), order)
        filed = filed_as_counts or bool(rows and _JASPAR_ROW.match(rows[0][1]))
        yield Table(" ".join(title.split()) or default_name, cells, rows, heading, filed_as_counts=filed)


def _header(marks: str, above: list[Line]) -> Line:
    number, text, fields = above[marks.index("h")]
    return number, text, header_labels(text) or fields


def _kind(line: Line) -> str:
    if not (fields := line[2]):
        return "e" if line[1].strip() or "\t\t" in line[1] else "_"
    first = fields[0]
    if len(fields) > 2 and fields[1][0] in NUMERALS and (first in BASES or first[0] in NUMERALS):
        return "b" if first in BASES else "r"
    if first[0] == ">":
        return ">"
    if is_row(fields):
        return "b" if first in BASES else "r"
    if first[0] == "#":
        return "#"
    if fields in (("sep=",), ("//",)):  # Excel's note of the separator, and RSAT's end of a matrix
        return "_"
    if len(fields) > 2 and counts_up(*fields[-3:]):
        return "r"
    return "h" if ((places := find_bases(*fields)) and min(places) < 2) or header_labels(line[1]) else "t"


def _refuse_rows_of_words(lines: list[Line], kinds: str) -> None:
    """A word for each cell of the next row is no title. It is a damaged row, or labels of unknown order."""
    for found in re.finditer("t", kinds):
        number, text, fields = lines[place := found.start()]
        for step, spare in ((-1, [0]), (1, [0, 1])):  # Labels may leave the corner empty.
            fits = (
                kinds[place + step : place + step + 1] == "r"
                and len(lines[place + step][2]) - len(fields) in spare
            )
            if fits and (len(fields) > 3 or len(BASES.keys() & fields) > 1):
                raise ValueError(
                    f"line {number}: expected numbers or the columns A, C, G and T, found {quoted(text)};"
                    " if it is a name, put > before it"
                )


def _matrices(lines: list[Line], kinds: str) -> Iterator[tuple[str, list[Line], list[Line]]]:
    """For each matrix: the kinds of the lines above it, those lines, and its rows."""
    for section in _SECTION.finditer(kinds):
        marks, start, end = section[1], section.end(1), section.end()
        above = lines[section.start() : start]
        if section[2] or (start == end and "h" in marks):
            yield marks, above, lines[start:end]
        elif start < end:
            left, rows = kinds.count("r", start, end), list[Line]()
            whole = left == _declared_width(marks, above) and not {*kinds[start:end]} & {*"t#"}
            for run in _RUN.finditer(kinds, start, end):
                gap, following = lines[slice(*run.span(1))], lines[slice(*run.span(2))]
                if rows and not whole and _ends(marks, above, rows, run[1], gap, following, left):
                    yield marks, above, rows
                    marks, above, rows = run[1], gap, []
                rows, left = rows + following, left - len(following)
            yield marks, above, rows
        elif unused := [line for line, mark in zip(above, marks, strict=True) if mark in ">t"]:
            for number, text, _ in unused:
                if re.fullmatch(r"[ACGTUNacgtun]{6,}|[A-Z]{20,}", text.strip()):
                    raise ValueError(f"line {number}: this is a sequence, not a row of a motif's matrix")
            raise ValueError(f"line {unused[0][0]}: {quoted(unused[0][1])} has no matrix below it")


def _ends(
    marks: str,
    above: list[Line],
    rows: list[Line],
    gap_marks: str,
    gap: list[Line],
    following: list[Line],
    left: int,
) -> bool:
    """Whether a matrix ends with `rows`. After the `gap` come the `following` rows, and `left` in all."""
    first, last, label = rows[0][2], without_consensus(rows[-1:])[0][2], following[0][2][0]
    if last[0] in BASES:
        numbered_on = len(rows) > 4 and label not in BASES and counts_up(first[-1], label)
        untitled = ">" in marks and not gap_marks.strip("_e")
        if (numbered_on or untitled) and find_bases(*[fields[0] for _, _, fields in rows[-4:]]):
            raise ValueError(
                f"line {following[0][0]}: this may be the rest of a wrapped matrix or another one;"
                " write each base on one line, or put a >name line above each matrix"
            )
        return len(rows) > 3 and rows[-4][2][0] in BASES
    numbered = (len(last) == 5 or (len(last) > 5 and "h" in marks)) and counts_up(
        *[row[2][0] for row in rows[-2:]]
    )
    only_numbering = len(rows) == 1 and "h" not in marks and numbers_columns(first, len(first) - 1)
    if not gap or only_numbering or (numbered and counts_up(last[0], label)):
        return False
    if not _reads(marks, above, rows):
        if len(rows) == 1 and gap_marks.strip("_e"):  # The text may name the next row's base.
            raise _lone_row(rows[0])
        return False
    old, new = (next((kind for kind in ">ht#" if kind in each), "") for each in (marks, gap_marks))
    if new and old == new:  # Each matrix has such a line for its title.
        return True
    if not _reads(marks, above, rows + following, as_counts=True):
        return not numbered or label == first[0]  # If a position was skipped, the one matrix will say so.
    if 1 in (len(rows), left) and not gap_marks.strip("_#"):  # One position is no motif.
        return False
    number, text, _ = gap[gap_marks.find(new)]
    raise ValueError(
        f"line {number}: {quoted(text) if new else 'this blank line'} may lie within a matrix or"
        " between two; remove it, or put a >name line above each"
    )


def _lone_row(row: Line) -> ValueError:
    return ValueError(
        f"line {row[0]}: the row {quoted(row[1])} stands alone;"
        " remove it, or if it is a base's, write the label A, C, G or T before it"
    )


def _reads(marks: str, above: list[Line], rows: list[Line], as_counts: bool = False) -> bool:
    """Whether `rows` can be one matrix, and if asked, one of counts or probabilities."""
    try:
        readings = [under_header(_header(marks, above), rows)] if "h" in marks else readings_of(rows).values()
    except ValueError:
        return False
    for cells in readings:
        try:
            return not as_counts or bool([*judged([Table("", cells, heading="", filed_as_counts=True)])])
        except ValueError:
            continue
    return False


def _declared_width(marks: str, above: list[Line]) -> int | None:
    if homer := ">" in marks and _HOMER.match(_title(marks, above, several=False)):
        return len(homer[1])
    return next((int(stated[1]) for _, text, _ in above if (stated := _WIDTH.search(text))), None)


def _title(marks: str, above: list[Line], several: bool) -> str:
    if ">" in marks:
        return above[marks.index(">")][1].strip(PADDING)[1:]
    marks = marks.partition("h")[0]
    if "t" in marks:
        keyed = dict(_CIS_BP.findall("\n".join([" ".join(fields) for _, _, fields in above])))
        if "Motif" in keyed and "TF" in keyed:
            return f"{keyed['Motif']} {keyed.get('TF Name', keyed['TF'])}"
        return above[marks.rindex("t")][1].strip(PADDING)
    return above[marks.rindex("#")][1].strip(PADDING + "#") if several and "#" in marks else ""
