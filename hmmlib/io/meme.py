"""Motifs from the MEME Suite, as text or XML, with their probabilities unrounded."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise, takewhile
from xml.etree import ElementTree

import numpy as np

from hmmlib.io.base_order import ACGT, find_bases, header_labels
from hmmlib.io.counts import ROUNDING, Cells, Floats
from hmmlib.io.lines import NUMBER, PADDING, Line, fault, grid, is_row, quoted
from hmmlib.io.matrices import Table

_KEYWORD = re.compile(
    r"(?P<title>MOTIF\b)|(?P<alphabet>ALPHABET\b)|(?i:(?P<subtitle>(?:BL\W+)?motif\b)|(?P<strands>strands\b)"
    r"|(?P<matrix>letter.probability)|(?P<background>background\W+(?:letter\W*(?:freq\w*)?|freq\w*))"
    r"|(?P<version>MEME\W+version)"
    r"|(?P<url>URL\b)|(?P<other>log.odds|---|\*\*\*))"
)
_STATED = re.compile(rf"\b(w|nsites) ?=[\s,;]*({NUMBER})")
_FREQUENCIES = re.compile(r"\W*(?:[A-Za-z](?![A-Za-z])|\d)[^)]*")  # and no prose
_WIDTH = re.compile(r"width ?=")


def meme_text_tables(lines: Iterable[Line], default_name: str) -> Iterator[Table]:
    """Every matrix of the file, in order, with the strands and the background stated above it."""
    name, awaited = "", False
    background: Floats | None = None
    both_strands: bool | None = None
    for keyword, title, body in _sections(lines):
        if keyword == "title" and awaited:
            break
        if keyword == "title" or (keyword == "subtitle" and not awaited):
            name = " ".join(_WIDTH.split(title)[0].strip(PADDING).split())
            awaited = keyword == "title"
        elif keyword == "version":  # Files may have been joined.
            background = both_strands = None
        elif keyword == "alphabet":
            _require_bases(letters := _alphabet(title, body))
            both_strands = False if "U" in letters.upper() else both_strands  # RNA has one strand.
        elif keyword == "strands":
            both_strands = "+" in title and "-" in title
        elif keyword == "background":
            background = _background(_frequencies(title, body))
        elif keyword == "matrix":
            stated = {key: float(x) for key, x in _STATED.findall(title)}
            name, width, sites = name or default_name, stated.get("w"), _sites(stated.get("nsites"))
            cells = _by_base(name, _rows(body, width), width)
            yield Table(name, cells, body, stated=(sites, background, both_strands))
            name, awaited = "", False
        elif keyword == "url" and (rows := [line for line in body if len(line[2]) > 3 and is_row(line[2])]):
            raise fault(rows[0], "this row has no letter-probability line above it")
    if awaited:
        raise ValueError(f"motif {name!r} has no letter-probability matrix")


def _sections(lines: Iterable[Line]) -> Iterator[tuple[str, str, list[Line]]]:
    """Each keyword's kind, the rest of its line, and the lines up to the next keyword."""
    kind, title = "other", ""
    body: list[Line] = []
    for line in lines:
        _, text, fields = line
        if not fields:
            continue
        if (first := fields[0][0]) == "#" and not is_row(fields):
            if kind == "matrix" and not body and find_bases(*header_labels(text, fields)) not in (None, ACGT):
                raise fault(line, "this remark gives another order than A, C, G, T, which MEME requires")
            continue
        if first != "0" and (keyword := _KEYWORD.match(text := text.lstrip(PADDING))):
            yield kind, title, body
            kind, title, body = str(keyword.lastgroup), text[keyword.end() :], []
        else:
            body.append(line)
    yield kind, title, body


def _rows(body: list[Line], width: float | None) -> Sequence[Sequence[str]]:
    """A matrix has the stated rows, which prose may follow. Without a width, it has no break."""
    if width and 0 < width < len(body) and not any(is_row(fields) for _, _, fields in body[int(width) :]):
        body = body[: int(width)]
    table = grid(body) if body else []
    if table and len(table[0]) != 4:
        raise fault(body[0], f"expected 4 numbers, found {quoted(body[0][1])}")
    if not width:
        steps = [after[0] - before[0] for before, after in pairwise(body)]  # 2 in a double-spaced file
        if row := next((row for row, step in zip(body[1:], steps, strict=True) if step > min(steps)), None):
            raise fault(row, "this row follows a break, and may begin another matrix; state w= or a MOTIF")
    return table


def _alphabet(title: str, body: Sequence[Line]) -> str:
    """The letters of `ALPHABET= ACGT`, or the core symbols of a definition that runs to `END ALPHABET`."""
    if short := re.match(r"\W*=\W*(\w+)", title):
        return short[1]
    definition = takewhile(lambda line: line[2][0] != "END", body)
    bare = (re.sub(r'"[^"]*"', "", text) for _, text, _ in definition)
    return "".join(sorted(side.strip()[:1] for text in bare if "=" not in text for side in text.split("~")))


def _frequencies(title: str, body: Sequence[Line]) -> dict[str, str]:
    """The background's numbers by letter. Without letters, they are in the order of the alphabet."""
    lines = [title.rpartition(")")[2], *[re.sub(r"\(.*?\)", "", text) for _, text, _ in body[:4]]]
    text = " ".join(filter(_FREQUENCIES.fullmatch, lines))
    values, letters = re.findall(NUMBER, text), re.findall(r"\b[A-Za-z]\b", re.sub(NUMBER, " ", text))
    if text and len(values) != len(letters or "ACGT"):
        raise ValueError(f"expected a background frequency for each base, found {quoted(text)}")
    return dict(zip(letters or "ACGT", values, strict=False))


def meme_xml_tables(text: str) -> Iterator[Table]:
    """Every matrix of a report, in order, with the report's strands and background."""
    try:
        root = ElementTree.fromstring(text)
    except ElementTree.ParseError as error:
        raise ValueError(f"not well-formed XML ({error}); HTML reports cannot be read") from None
    stated = [*root.findall("model/background"), *root.findall("model/background_frequencies/alphabet_array")]
    background = _background(_by_letter(stated[0])) if stated else None
    strands = root.findtext("model/strands")
    both_strands = None if strands is None else strands.strip() == "both"
    for element in root.iter("motif"):
        yield _xml_table(element, background, both_strands)


def _by_letter(element: ElementTree.Element) -> dict[str, str]:
    """STREME and DREME put the letters in attributes, MEME in child elements."""
    children = {value.get("letter_id", "").removeprefix("letter_"): value.text or "" for value in element}
    return children or {key: value for key, value in element.items() if key not in ("i", "from", "type")}


def _xml_table(element: ElementTree.Element, background: Floats | None, both_strands: bool | None) -> Table:
    def first(*keys: str) -> str | None:
        return next(filter(None, map(element.get, keys)), None)

    name = " ".join(filter(None, [first("name", "seq", "id"), first("alt")]))
    rows = []
    for position in element.findall("pos") or element.findall("probabilities/alphabet_matrix/alphabet_array"):
        column = _by_letter(position)
        _require_bases("".join(sorted(column)))
        rows.append([column[base] for base in sorted(column)])
    width, sites = first("width", "length"), first("sites", "nsites", "total_sites")
    positives = sum(float(element.get(f"{part}_pos_count", 0)) for part in ("train", "test"))  # older STREME
    cells = _by_base(name, rows, float(width) if width else None)
    return Table(name, cells, stated=(_sites(float(sites or positives)), background, both_strands))


def _require_bases(letters: str) -> None:
    if letters.upper() not in ("ACGT", "ACGU"):
        raise ValueError(
            f"the alphabet is {letters[:30]!r}; only DNA (ACGT) and RNA (ACGU) motifs can be read"
        )


def _background(stated: Mapping[str, str]) -> Floats | None:
    by_letter = {letter.upper(): value for letter, value in stated.items() if len(letter) == 1}
    if not by_letter:
        return None
    _require_bases("".join(sorted(by_letter)))
    frequencies = np.array([float(by_letter[letter]) for letter in sorted(by_letter)])
    if not (frequencies.min() >= 0 and abs(frequencies.sum() - 1) <= ROUNDING):
        raise ValueError(f"the background frequencies {' '.join(by_letter.values())} are not probabilities")
    frequencies /= frequencies.sum()
    frequencies.flags.writeable = False
    return frequencies


def _by_base(name: str, rows: Sequence[Sequence[str]], width: float | None) -> Cells:
    if width is not None and width != len(rows):
        raise ValueError(f"motif {name!r} is said to have width {width:g}, but has {len(rows)} rows")
    return [*zip(*rows, strict=True)]


def _sites(count: float | None) -> float | None:
    return int(count) if count and count.is_integer() else count or None
