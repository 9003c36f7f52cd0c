"""Matrices that are plain tables: JASPAR, HOMER, CIS-BP, UniPROBE, HOCOMOCO, ENCODE and spreadsheets."""

import re
from collections.abc import Iterator
from itertools import chain, islice, takewhile

from hmmlib.io.base_order import ACGT, find_bases, header_labels, stated_order
from hmmlib.io.blocks import Block, blocks_of
from hmmlib.io.lines import BASES, PADDING, Line, fault, quoted
from hmmlib.io.matrices import Table
from hmmlib.io.readings import the_reading, under_header

_JASPAR_ROW = re.compile(r"\W*A\W*\[")
_CIS_BP = re.compile(r"(?m)^(Motif|TF Name|TF(?! Name)) (.+)")
_SEQUENCE = re.compile(r"[ACGTUNacgtun]{6,}|[A-Z]{20,}")


def plain_tables(lines: list[Line], default_name: str, filed_as_counts: bool) -> Iterator[Table]:
    """Every matrix of the file, in order."""
    blocks = filter(_is_table, blocks_of(lines))
    opening = [*islice(blocks, 2)]
    several, order = len(opening) > 1, None  # The order of the bases holds until a line gives another.
    footnotes = takewhile(lambda line: not line[2] or line[2][0][0] == "#", reversed(lines))
    for block in chain(opening, blocks):
        marks, above, rows = block
        name = _title(block, several)
        heading = name if marks == ">" else "\n".join([line[1] for line in above])
        if marks != ">" and (header := _header(block)):
            cells = under_header(header, rows)
            order = find_bases(*[label for label in header_labels(*header[1:]) if label in BASES])
            if not rows and order != ACGT:  # It may be meant for the rows above.
                raise _without_matrix(header)
        elif rows[-1][2][0] in BASES and (own := find_bases(*[fields[0] for _, _, fields in rows[-4:]])):
            cells, order = the_reading(rows, own, is_homer=False), own
        else:
            if homer := block.homer_title():
                name = heading = homer[1]
            elif several and len(rows) == 1:
                raise fault(
                    rows[0],
                    f"the row {quoted(rows[0][1])} stands alone;"
                    " remove it, or if it is a base's, write the label A, C, G or T before it",
                )
            order = stated_order(above) or order or stated_order(footnotes) or ACGT
            cells = the_reading(rows, order, is_homer=bool(homer))
        filed = filed_as_counts or bool(rows and _JASPAR_ROW.match(rows[0][1]))
        yield Table(" ".join(name.split()) or default_name, cells, rows, heading, filed)


def _is_table(block: Block) -> bool:
    """Whether a block is more than remarks. A header makes it a table, if an empty one, as CIS-BP has."""
    if block.rows or "h" in block.marks:
        return True
    unused = [line for line, mark in zip(block.heading, block.marks, strict=True) if mark in ">t"]
    if unused:
        if sequence := next((line for line in unused if _SEQUENCE.fullmatch(line[1].strip())), None):
            raise fault(sequence, "this is a sequence, not a row of a motif's matrix")
        raise _without_matrix(unused[0])
    return False


def _without_matrix(line: Line) -> ValueError:
    return fault(line, f"{quoted(line[1])} has no matrix below it")


def _header(block: Block) -> Line | None:
    """The line that names the columns. A remark does where the rows need it, as in WebLogo's data."""
    marks, above, _ = block
    if "h" in marks:
        return above[marks.index("h")]
    return above[-1] if marks[-1:] == "#" and header_labels(*above[-1][1:]) and not block.readings() else None


def _title(block: Block, several: bool) -> str:
    marks, above, _ = block
    if ">" in marks:
        return above[marks.index(">")][1].strip(PADDING)[1:]
    marks = marks.partition("h")[0]
    if "t" in marks:
        keyed = dict(_CIS_BP.findall("\n".join([" ".join(fields) for _, _, fields in above])))
        if "Motif" in keyed and "TF" in keyed:
            return f"{keyed['Motif']} {keyed.get('TF Name', keyed['TF'])}"
        return above[marks.rindex("t")][1].strip(PADDING)
    return above[marks.rindex("#")][1].strip(PADDING + "#") if several and "#" in marks else ""
