"""The order of the bases. However labels are worded, they are four in a row that differ only in the base."""

import re
from collections.abc import Iterable
from functools import lru_cache

from hmmlib.io.lines import BASES, PADDING, Fields, Line, cells_of, fault, quoted

ACGT = (0, 1, 2, 3)

_SPELLED_OUT = re.compile(r"(?i)(?=([ACGTU]))(?:aden|c[iy]tos|guan|th?[iy]m|urac)i[a-z]+")
_SAID_TWICE = re.compile(r"(?i)([ACGTU])[ _]?\((?:\1|U)\)|(T)/U")
_ALIKE = re.compile(r"(?i)(?<!\S)(\D{0,24}?)([ACGTU])(\D{0,24}?)" + 3 * r" \1([ACGTU])\3" + r"(?!\S)")
_INDEX_OR_SIGN = re.compile(r"^\W+|\band\b|(?<![\d.])[0-4](?![\d.])|(?<=[A-Z])\.\d\b|[#(){}'=.]")
_NAME = re.compile(r">(?!.*\b[ACGTU]/[ACGTU]/)[^\s=:,;]*")
_LETTERS = re.compile(r"(?i)(?<!\S)(?:[ACGTUN]([ /])(?:[ACGTUN]\1){2,}[ACGTUN]|(?:[ACGTU]-?){4})(?!\S)")
_OF_ORDER = re.compile(r"(?i)\b(?:order|alphabet|columns?|rows?|bases|nucleotides|format)\b")


def _bare(words: Iterable[str]) -> list[str]:
    """The words, with labels such as `freq_A`, `A (count)` or `Adenine` cut down to their letters."""
    text = _SAID_TWICE.sub(r"\1\2", _SPELLED_OUT.sub(r"\1", " ".join(words)))
    return _ALIKE.sub(r"\2 \4 \5 \6", text).split()


@lru_cache(maxsize=256)
def find_bases(*labels: str) -> tuple[int, ...] | None:
    """Where A, C, G and T stand among `labels`, if they stand together, once each."""
    found = sorted((BASES[label], place) for place, label in enumerate(_bare(labels)) if label in BASES)
    places = tuple(place for _, place in found)
    return places if tuple(base for base, _ in found) == ACGT and max(places) - min(places) == 3 else None


@lru_cache(maxsize=256)
def header_labels(text: str, fields: Fields) -> Fields:
    """A word for each column, if the line names the bases. After several words, they may be a consensus."""
    cells = _bare("_".join(cell.split()) for cell in cells_of(text.lstrip("# ")))
    if find_bases(*cells):
        return tuple(cells)
    words = _bare(" ".join(fields).replace("#", " ").split())
    return tuple(words) if (places := find_bases(*words)) and min(places) < 2 else ()


def refuse_other_orders(lines: Iterable[Line]) -> None:
    """Bare rows are A, C, G, T, so no text beside them may seem to differ. One word in a title is a name."""
    for line in lines:
        _, text, fields = line
        if not fields or _NAME.fullmatch(text.strip(PADDING)):
            continue
        words = " ".join(_bare(_INDEX_OR_SIGN.sub(" ", " ".join(_bare(fields))).split()))
        for found in _LETTERS.finditer(words):
            is_listed = found[1] or found[0] == words or _OF_ORDER.search(words)
            if is_listed and find_bases(*re.findall(r"\w", found[0])) not in (None, ACGT):
                cause = "may give a consensus or the order of the bases; put a header directly above the rows"
                raise fault(line, f"{quoted(text)} {cause}")
