"""Matrices that are plain tables: JASPAR, HOMER, CIS-BP, UniPROBE, HOCOMOCO, ENCODE and spreadsheets."""

import re
from collections.abc import Iterator
from itertools import chain, islice

from hmmlib.io.base_order import ACGT, find_bases, header_labels, refuse_other_orders
from hmmlib.io.blocks import Block, blocks_of
from hmmlib.io.lines import BASES, NUMERALS, PADDING, Fields, Line, fault
from hmmlib.io.matrices import Table
from hmmlib.io.readings import the_reading, under_header

_JASPAR_ROW = re.compile(r"\W*A\W*\[")
_CIS_BP = re.compile(r"(?m)^(Motif|TF Name|TF(?! Name)) (.+)")


def plain_tables(lines: list[Line], default_name: str, filed_as_counts: bool) -> Iterator[Table]:
    """Every matrix of the file, in order."""
    blocks = blocks_of(lines)
    opening = [*islice(blocks, 2)]
    several, labels = len(opening) > 1, list[str]()
    for block in chain(opening, blocks):
        marks, above, rows = block
        name = _title(block, several)
        heading = name if marks == ">" else "\n".join([line[1] for line in above])
        remark = _remarked_labels(block)
        if "h" in marks or (len(remark) > 4 and not block.readings()):  # WebLogo's names further columns.
            header = above[marks.find("h")]
            cells, labels = under_header(header, rows), _bases_among(header_labels(*header[1:]))
        elif len(rows) > 1 and NUMERALS.isdisjoint(rows[-1][2][0]):
            cells, labels = the_reading(rows, ACGT, is_homer=False), [row[2][0] for row in rows[-4:]]
        else:
            refuse_other_orders(above[:-1] if remark else above)
            if homer := block.homer_title():
                name = heading = homer[1]
            elif several and (len(rows) == 1 or (not name and len(rows[-1][2]) == 1)):  # as in indented JSON
                raise fault(rows[0], "this row stands alone; remove it, or write its base before it")
            if not remark and find_bases(*labels) not in (None, ACGT):
                raise fault(rows[0], "these rows need labels, since those above have another order than ACGT")
            labels = _bases_among(remark)
            cells = the_reading(rows, find_bases(*labels) or ACGT, is_homer=bool(homer))
        filed = filed_as_counts or bool(rows and _JASPAR_ROW.match(rows[0][1]))
        yield Table(" ".join(name.split()) or default_name, cells, rows, heading, filed)


def _remarked_labels(block: Block) -> Fields:
    """A header in the remark just above the rows, as numpy writes it. More letters may be a consensus."""
    labels = header_labels(*block.heading[-1][1:]) if block.marks[-1:] == "#" else ()
    return () if len(labels) > 4 and max(map(len, labels)) == 1 and block.readings() else labels


def _bases_among(labels: Fields) -> list[str]:
    return [label for label in labels if label in BASES]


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
