"""The order of the bases. However labels are worded, they are four in a row that differ only in the base."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import TypeAlias

from hmmlib.io.lines import BASES, Fields, Line, cells_of, fault, quoted

Order: TypeAlias = tuple[int, ...]  # where A, C, G and T stand
ACGT = (0, 1, 2, 3)

_SPELLED_OUT = re.compile(r"(?i)(?=([ACGTU]))(?:aden|c[iy]tos|guan|th?[iy]m|urac)i[a-z]+")
_SAID_TWICE = re.compile(r"(?i)([ACGTU])[ _]?\((?:\1|U)\)|(T)/U")
_ALIKE = re.compile(r"(?i)(?<!\S)(\D{0,24}?)([ACGTU])(\D{0,24}?)" + 3 * r" \1([ACGTU])\3" + r"(?!\S)")
_INDEX = re.compile(r"(?<![\d.])[0-4](?![\d.])|(?<=[A-Z])\.\d\b")
_PUNCTUATION = re.compile(r"^\W+|\band\b|[(){}'=.]")
_LETTERS = re.compile(
    r"(?i)(?<!\S)(?:[ACGTUN](?P<apart>[ /])(?:[ACGTUN]\1){2,}[ACGTUN]|(?:[ACGTU]-?){4})(?!\S)"
)
_ANNOUNCED = re.compile(r"(?i)\b(?:order|alphabet|columns?|rows?)\b\S* (?:\S+ ){0,2}$")
_OF_ORDER = re.compile(r"(?i)\b(?:order|bases|nucleotides|format)\b")


def _bare(words: Iterable[str], is_prose: bool = False) -> list[str]:
    """The words, with labels such as `freq_A`, `A (count)` or `Adenine` cut down to their letters."""
    text = _SAID_TWICE.sub(r"\1\2", _SPELLED_OUT.sub(r"\1", " ".join(words)))
    text = " ".join(_PUNCTUATION.sub(" ", text).split()) if is_prose else text
    return _ALIKE.sub(r"\2 \4 \5 \6", text).split()


@lru_cache(maxsize=256)
def find_bases(*labels: str) -> Order | None:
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
    words = _bare(" ".join(fields).lstrip("#").split())
    return tuple(words) if (places := find_bases(*words)) and min(places) < 2 else ()


def stated_order(lines: Iterable[Line]) -> Order | None:
    """The order that the last of these titles and remarks gives. What may or may not be one is refused."""
    order = None
    for line in lines:
        text, indices = _INDEX.subn("", " ".join(line[2]))
        words = " ".join(_bare([text], is_prose=True))
        for found in _LETTERS.finditer(words):
            letters = re.findall(r"\w", found[0])
            if len(letters) > 4 or not (places := find_bases(*letters)):
                continue
            before, after = words[: found.start()], words[found.end() :]
            is_header = found["apart"] and before.count(" ") < 2 and not after
            is_alone = not (before or after or text.startswith(">"))
            if indices < 4 and (is_header or _ANNOUNCED.search(before)):
                order = places
            elif places != ACGT and (found["apart"] or is_alone or _OF_ORDER.search(words)):
                raise fault(
                    line,
                    f"{quoted(line[1])} may give a consensus or the order of the bases;"
                    " label the rows or columns A, C, G, T",
                )
    return order
