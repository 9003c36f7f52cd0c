"""Motifs from the MEME Suite, as text or XML, with their probabilities unrounded."""

import re
from collections.abc import Sequence
from xml.etree import ElementTree

from hmmlib.io.matrices import NUMBER, Line, Motif, fields, make_motif, numbers

_SUM_TOLERANCE = 0.05  # Rows are printed with as few as two decimals.


def meme_text_motifs(lines: Sequence[Line], default_name: str) -> list[Motif]:
    sections: list[tuple[str, list[Line]]] = [(default_name, [])]
    for number, text in lines:
        if alphabet := re.match(r"ALPHABET ?= ?([A-Za-z]+)", text):
            _require_dna(alphabet[1])
        if re.match(r"MOTIF\b", text):
            title = re.split(r"\bwidth ?=", text[5:])[0].strip(' \t,;"')
            sections.append((" ".join(title.split()) or default_name, []))
        elif text.strip(' \t,;"') and not text.startswith("#"):
            sections[-1][1].append((number, text))

    motifs = []
    for index, (name, body) in enumerate(sections):
        starts = [i for i, (_, text) in enumerate(body) if text.startswith("letter-probability")]
        if index and not starts:
            raise ValueError(f"motif {name!r} has no letter-probability matrix")
        motifs += [_text_motif(name, body, start) for start in starts]
    return motifs


def _text_motif(name: str, body: Sequence[Line], start: int) -> Motif:
    stated = {
        key: float(value) for key, value in re.findall(rf"\b(w|nsites) ?=[\s,;]*({NUMBER})", body[start][1])
    }
    rows = []
    for index in range(start + 1, len(body)):
        if not re.match(r'"?[-+]?\.?\d', body[index][1]):
            break
        rows.append(numbers(body[index], fields(body[index]), 4))
    return _checked(name, rows, stated.get("w"), stated.get("nsites"))


def meme_xml_motifs(text: str) -> list[Motif]:
    try:
        root = ElementTree.fromstring(text)
    except ElementTree.ParseError as error:
        raise ValueError(f"not well-formed XML ({error}); HTML reports cannot be read") from None
    return [_xml_motif(element) for element in root.iter("motif")]


def _xml_motif(element: ElementTree.Element) -> Motif:
    def first(*keys: str) -> str | None:
        return next(filter(None, map(element.get, keys)), None)

    name = " ".join(filter(None, [first("name", "seq", "id"), first("alt")]))
    # STREME and DREME put a position's bases in attributes, MEME in child elements.
    columns = [
        {key: value for key, value in pos.items() if key != "i"} for pos in element.findall("pos")
    ] or [
        {value.get("letter_id", "").removeprefix("letter_"): value.text or "" for value in array}
        for array in element.findall("probabilities/alphabet_matrix/alphabet_array")
    ]
    for column in columns:
        _require_dna("".join(column))
    rows = [[float(column[base]) for base in sorted(column)] for column in columns]
    width, sites = first("width", "length"), first("sites", "nsites", "total_sites")
    positives = sum(float(element.get(f"{part}_pos_count", 0)) for part in ("train", "test"))  # older STREME
    return _checked(name, rows, float(width) if width else None, float(sites) if sites else positives)


def _require_dna(letters: str) -> None:
    if sorted(letters.upper().replace("U", "T")) != list("ACGT"):
        raise ValueError(f"the alphabet is {letters[:30]!r}; only DNA and RNA motifs can be read")


def _checked(name: str, rows: list[list[float]], width: float | None, sites: float | None) -> Motif:
    if width is not None and width != len(rows):
        raise ValueError(f"motif {name!r} is said to have width {width:g}, but has {len(rows)} rows")
    motif = make_motif(name, rows, int(sites) if sites and sites.is_integer() else sites or None)
    for position, row in enumerate(rows, 1):
        if abs(sum(row) - 1) > _SUM_TOLERANCE:
            raise ValueError(
                f"the probabilities at position {position} of motif {name!r} sum to {sum(row):.3g}"
            )
    return motif
