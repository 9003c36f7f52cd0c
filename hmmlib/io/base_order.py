"""The order of the bases, where a header spells them in its own way, or a title or a remark gives it."""

import re
from collections.abc import Iterable
from functools import lru_cache

from hmmlib.io.lines import BASES, PADDING, Fields, Line, find_bases, quoted

_TRIMMINGS = re.compile(r"^[#> ]+|\band\b|\b(?:[pnf]|P\(|[a-z]+_)(?=[ACGTU]\b)|[(){}'=.]")
_BASES = re.compile(
    r"(?i)(?<!\S)(?:(?P<apart>[ACGTUN](?P<by>[ /])[ACGTUN](?:(?P=by)[ACGTUN]){2,})|(?:[ACGTU]-?){4})(?!\S)"
)
_ANNOUNCED = re.compile(r"(?i)\b(?:order|alphabet|columns?|rows?)\b\S* (?:\S+ ){0,2}$")
_OF_ORDER = re.compile(r"(?i)\b(?:order|bases|nucleotides|format)\b")
_INDEX = re.compile(r"(?<![\d.])[0-4](?![\d.])|(?<=[A-Z])\.\d\b")
_ALIKE = re.compile(r"(?<!\S)([^\s\d]*)([ACGTU])([^\s\d]*)" + 3 * r" \1([ACGTU])\3" + r"(?!\S)")
_BETWEEN_CELLS = re.compile(r"[\t,;|]|  ")
_BASE = re.compile(
    r"(?i:(?:aden|c[iy]tos|guan|th?[iy]m|urac)i[a-z]+)|(?:(?<![A-Z])[ACGTU]|(?<![a-zA-Z])[acgtu])(?![a-zA-Z])"
)


@lru_cache(maxsize=256)
def header_labels(text: str) -> Fields | None:
    """A word for each cell, if four in a row name the bases alike: `freq_A`, `A (count)`, `Adenine`."""
    if len(_BASE.findall(text)) < 4:
        return None
    cells = [cell for part in _BETWEEN_CELLS.split(text.lstrip("# ")) if (cell := part.strip(PADDING))]
    if spaced := len(cells) < 4:
        words = " ".join(cells).split()
        cells = [word for word in words if not (re.fullmatch(r"\D\D+", word) and words.count(word) == 4)]
    labels = tuple(map(_label, cells))
    if not (places := find_bases(*labels)):
        return None
    # After further letters, or the several words of a title, these four may be part of a consensus.
    before = labels[: min(places)]
    if any(len(label) == 1 for label in before) or (spaced and len(before) > 1):
        return None
    return labels if len({re.sub(r"\W", "", _BASE.sub("", cells[place])) for place in places}) == 1 else None


def _label(cell: str) -> str:
    bases = {BASES[name[0]] for name in _BASE.findall(cell)}
    return "ACGT"[bases.pop()] if len(bases) == 1 and not re.search(r"\d", cell) else "_".join(cell.split())


def stated_order(lines: Iterable[Line]) -> tuple[int, ...] | None:
    """Where A, C, G and T stand, as the last of `lines` to say so has it. A consensus says nothing."""
    order = None
    for number, text, fields in lines:
        labels = header_labels(text) if text.lstrip(PADDING)[:1] == "#" else None
        words = " ".join(_TRIMMINGS.sub(" ", " ".join(labels or fields)).split())
        stated, is_remark = None, bool(fields) and fields[0][0] == "#"
        doubtful = _names_bases_alike(text, is_remark)
        for found in _BASES.finditer(words):
            letters = re.findall(r"\w", found[0])
            if len(letters) > 4 or not (places := find_bases(*letters)):
                continue
            before, after = words[: found.start()], words[found.end() :]
            if _ANNOUNCED.search(before) or (found["apart"] and before.count(" ") < 2 and not after):
                order = stated = places
            elif places != (0, 1, 2, 3) and (
                found["apart"] or (found[0] == words and is_remark) or _OF_ORDER.search(words)
            ):
                raise _doubt(number, text)
        if doubtful and not stated:
            raise _doubt(number, text)
    return order


def _names_bases_alike(text: str, is_remark: bool) -> bool:
    """Whether four words differ only in a base, as `Acount Tcount` or `A=0 T=1` do, and not as in ACGT."""
    words = " ".join(re.findall(r'[^\s,;"#]+', _INDEX.sub("", text)))
    # Bare letters in a title may be a consensus.
    alike = (found for found in _ALIKE.finditer(words) if is_remark or found[1] or found[3])
    return any(find_bases(*found.group(2, 4, 5, 6)) not in (None, (0, 1, 2, 3)) for found in alike)


def _doubt(number: int, text: str) -> ValueError:
    return ValueError(
        f"line {number}: {quoted(text)} may give a consensus or the order of the bases;"
        " label the rows or columns A, C, G, T"
    )
