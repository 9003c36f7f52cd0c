"""Parting a file of plain tables into blocks, each a heading and the rows of one matrix.

Each line is marked with a letter for its kind, and one pattern parts the marks, so no line goes unaccounted
for: > title, t text, # remark, h header of bases, r row, b row of one base, _ blank, e empty cells.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from hmmlib.io.base_order import header_labels, refuse_other_orders
from hmmlib.io.counts import Cells, may_be_counts
from hmmlib.io.lines import BASES, NUMBER, NUMERALS, PADDING, Line, cells_of, fault, is_row, numbering, quoted
from hmmlib.io.readings import readings_of, under_header

_RUN = re.compile(r"([t#_e]*(?:>[t#_e]*)?(?:h(?:[t#_e]*(?=[rb]))?)?)(r?b{4}|[rb]*)")
_SPACING = re.compile(r"[_e](?<=[^_e].)(?<![^_e]..)(?=[^_e](?![^_e]))")  # between two lines that stand alone
# Excel's note of the separator, RSAT's end of a matrix, Markdown's fence, and a ruled line
_FILLER = re.compile(r"sep=.?|//|```\w*|(?=.*(?:---|===|-- ?\||[:|]-))[-=|:+ \t]+")
_SEQUENCE = re.compile(r"[ACGTUNacgtun]{6,}|[A-Z]{20,}")
_WIDTH = re.compile(r"(?i)\b(?:w|width|len|length)\W+(\d+)\b")
_HOMER = re.compile(
    rf'[\s"]*>([ACGTURYSWKMBDHVN]+)(?:\t([^\t]+)\t|[ ,;]++(\S*?[^\s,;])[ ,;]+){NUMBER}(?:[\s,;"]|$)'
)
_BY_POSITION = 6  # So many rows are not four bases and a numbering, and show whether they can be a matrix.


class Block(NamedTuple):
    marks: str  # of the heading's lines
    heading: list[Line]
    rows: list[Line]

    def homer_title(self) -> tuple[str, str] | None:
        """The consensus and the name, if the title is one of HOMER's."""
        found = ">" in self.marks and _HOMER.match(self.heading[self.marks.index(">")][1])
        return (found[1], found[2] or found[3]) if found else None

    def readings(self) -> list[Cells]:
        """Each matrix that the rows can be."""
        try:
            if "h" in self.marks:
                return [under_header(self.heading[self.marks.index("h")], self.rows)]
            return [*readings_of(self.rows).values()]
        except ValueError:
            return []


def blocks_of(lines: list[Line]) -> Iterator[Block]:
    """Every matrix's block, in order. It may have a header and no rows, as some of CIS-BP's do."""
    marks = "".join(map(_mark, lines))
    if spacing := {blank.start() for blank in _SPACING.finditer(marks)}:
        lines = [line for place, line in enumerate(lines) if place not in spacing]
        marks = _SPACING.sub("", marks)
    _refuse_rows_of_words(lines, marks)
    block = None
    for run in _RUN.finditer(marks):
        start, end = run.span(2)
        following = Block(run[1], lines[run.start() : start], lines[start:end])
        if start == end:
            _refuse_unused(following)
            if "h" not in run[1]:
                continue
        if block and ">" not in run[1] and "h" not in run[1] and _goes_on(block, following):
            refuse_other_orders(following.heading)
            block.rows.extend(following.rows)
            continue
        if block:
            yield block
        block = following
    if block:
        yield block


def _mark(line: Line) -> str:
    _, text, fields = line
    if not fields:
        return "e" if text.strip() or "\t\t" in text else "_"
    first = fields[0]
    if len(fields) > 2 and fields[1][0] in NUMERALS and (first in BASES or first[0] in NUMERALS):
        return "b" if first in BASES else "r"
    if first[0] == ">":
        return ">"
    if _FILLER.fullmatch(text.strip(PADDING)):
        return "_"
    if is_row(fields):
        return "b" if first in BASES else "r"
    if first[0] == "#":
        return "#"
    if len(fields) > 2 and numbering(*fields[-3:]):
        return "r"
    return "h" if len(fields) > 3 and header_labels(text, fields) else "t"


def _refuse_rows_of_words(lines: list[Line], marks: str) -> None:
    """A word for each cell of the next row is no title. It is a damaged row, or labels of unknown order."""
    for found in re.finditer("t", marks):
        _, text, fields = line = lines[place := found.start()]
        sizes = len(fields), len([*filter(None, cells_of(text))])
        for row, spare in ((place - 1, [0]), (place + 1, [0, 1])):  # Labels may leave the corner empty.
            width = len(lines[row][2]) if marks[row : row + 1] == "r" else 0
            if any(width - size in spare and (size > 3 or len(BASES.keys() & fields) > 1) for size in sizes):
                raise fault(
                    line,
                    f"expected numbers or the columns A, C, G and T, found {quoted(text)};"
                    " if it is a name, put > before it",
                )


def _refuse_unused(block: Block) -> None:
    """Lines with no rows below them may be remarks or a header, and no more."""
    unused = [line for line, mark in zip(block.heading, block.marks, strict=True) if mark in ">t"]
    if unused and "h" not in block.marks:
        if sequence := next((line for line in unused if _SEQUENCE.fullmatch(line[1].strip())), None):
            raise fault(sequence, "this is a sequence, not a row of a motif's matrix")
        raise fault(unused[0], f"{quoted(unused[0][1])} has no matrix below it")
    refuse_other_orders(block.heading)  # It may be meant for the rows above.


def _goes_on(block: Block, following: Block) -> bool:
    """Whether the `following` rows, with no `>` or header of their own, are more of the block's matrix."""
    gap, rows = following.marks, block.rows
    if len(rows) == 1 and "h" not in block.marks and numbering(*rows[0][2][1:]):
        return True  # It is a header, and pandas may name the index below it.
    if (not gap and len(rows) >= _BY_POSITION) or ("t" not in gap and _awaits(block, following)):
        return True
    title = next((mark for mark in "t#" if mark in gap), "")
    if title and title == next((mark for mark in ">ht#" if mark in block.marks), ""):
        return False
    may_be_one = any(map(may_be_counts, block._replace(rows=rows + following.rows).readings()))
    has_just_begun = len(rows) == 1 and gap == "_" and (">" in block.marks or "h" in block.marks)
    if may_be_one and (not gap or has_just_begun):
        return True
    if may_be_one or (not title and ">" in block.marks) or _is_numbered_late(following.rows):
        line = [*following.heading, *following.rows][max(gap.find(title), 0)]
        raise fault(
            line,
            f"{quoted(line[1]) if line[2] else 'this blank line'} may lie within a matrix or between two;"
            " write each matrix unbroken and not wrapped, with a >name line above it",
        )
    return False


def _awaits(block: Block, following: Block) -> bool:
    """Whether the block awaits the rows: by its numbering, its stated width, or being no matrix so far."""
    rows = block.rows
    labels = [fields[0] for _, _, fields in rows[-2:] + following.rows[:1]]
    if len(rows[-1][2]) > 4 and numbering(*labels):
        return True
    if "#" in following.marks:  # It may be a title, or name the next bare row's base.
        return False
    homer, stated = block.homer_title(), _WIDTH.search("\n".join([text for _, text, _ in block.heading]))
    width = len(homer[0]) if homer else stated and int(stated[1])
    return width == len(rows) + len(following.rows) or not block._replace(rows=rows[:_BY_POSITION]).readings()


def _is_numbered_late(rows: list[Line]) -> bool:
    margins = rows[0][2], [fields[0] for _, _, fields in rows]
    return any(len(places := numbering(*labels)) > 1 and places[0] > 1 for labels in margins)
