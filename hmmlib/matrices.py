"""The one way in for matrices and backgrounds. Where letters label the numbers, the labels decide the order.

Other libraries' objects are known by their attributes, so that none of those libraries is imported.
"""

import os
from collections.abc import Iterable, Mapping, Sized
from itertools import product
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

MatrixLike: TypeAlias = Any  # an array, a DataFrame, a dictionary by letter, or a motif with a `.pwm`

_BASES = "ACGT"
_ROUNDING = 0.021  # how far from 1 four probabilities that were rounded to two decimals can sum


def as_pwm(matrix: MatrixLike, what: str = "pwm", *, counts: bool = False) -> NDArray[np.float64]:
    """`matrix` as read-only probabilities, width x 4 in the order ACGT. Errors call it `what`.

    Rows must sum to 1, unless they may be `counts`. Any library's motif gives its `.pwm`.
    """
    if isinstance(matrix, str | os.PathLike) or hasattr(matrix, "readline"):
        raise ValueError(f"{what} must be a matrix, not {matrix!r:.60}; hmmlib.read_motifs reads a file")
    if isinstance(matrix, list | tuple) and matrix and hasattr(matrix[0], "pwm"):
        raise ValueError(f"{what} must be one motif, not a list of them; pick one, as in motifs[0]")
    for labels in getattr(matrix, "axes", ()):
        if getattr(labels, "nlevels", 1) > 1:
            raise ValueError(f"{what} has several levels of labels; pick one motif, as in table.loc[name]")
        texts = list(map(str, labels))
        if _are_whole(texts) and not (_is_numbering(texts) or _is_numbering(texts[::-1])):
            raise ValueError(
                f"{what} is numbered {_listed(texts)}; sort it by position, or drop those numbers"
            )
    rows = in_letter_order(getattr(matrix, "pwm", matrix), _BASES, what)
    return _probabilities(rows, what, "one row of 4 probabilities (A, C, G, T) for each position", 2, counts)


def as_frequencies(values: MatrixLike, what: str = "background") -> NDArray[np.float64]:
    """`values` as four read-only probabilities in the order ACGT."""
    row = in_letter_order(values, _BASES, what)
    return _probabilities(row, what, "4 probabilities or a MarkovBackground", 1, counts=False)


def as_transitions(table: MatrixLike, what: str = "a background") -> NDArray[np.float64]:
    """A Markov chain's weights, with columns ACGT and a row for each context in the order AA, AC, ..., TT."""
    if hasattr(table, "iterrows"):
        table = in_letter_order(table, _BASES, what) if _is_numbering(table.index) else dict(table.iterrows())
    labelled = _by_label(table) or {}
    by_context = any(isinstance(row, Iterable) for row in labelled.values())
    if by_context:
        order = len(str(next(iter(labelled))))
        rows = {str(context).upper().replace("U", "T"): row for context, row in labelled.items()}
        contexts = ["".join(word) for word in product(_BASES, repeat=order)] if 4**order == len(rows) else []
        if sorted(rows) != contexts:
            raise ValueError(f"{what} needs one row for each context, not for {_listed(labelled)}")
        table = [rows[context] for context in contexts]
    weights = _floats(in_letter_order(table, _BASES, what), what, "rows of 4 weights (A, C, G, T)")
    if by_context and weights.shape == (4, 4):
        by_column, by_row = (np.allclose(weights.sum(axis), 1, atol=_ROUNDING) for axis in (0, 1))
        if by_column and not by_row:
            raise ValueError(f"the columns of {what} sum to 1, but each row must be a context; transpose it")
    return weights


def in_letter_order(values: Any, alphabet: str, what: str) -> Any:
    """A row or a matrix, with `alphabet` along its last axis if it has labels, and otherwise as it came.

    The entries are not converted, so Fractions and symbols pass. In a labelled row, an absent letter is 0.
    """
    if isinstance(values, list | tuple) and not hasattr(values, "_asdict"):
        plain = set(map(type, values)) <= {float, int}
        return values if plain else [in_letter_order(row, alphabet, what) for row in values]
    labelled = _by_label(values)
    if labelled is None:
        return values
    if hasattr(values, "iloc") and values.ndim == 2 and _letters(labelled, alphabet) is None:
        across = _by_label(values.T)
        if across and not _is_numbering(across) and (_letters(across, alphabet) or _is_numbering(labelled)):
            labelled = across
    if _letters(labelled, alphabet) is None and _is_numbering(labelled) and hasattr(values, "to_numpy"):
        return values.to_numpy()

    letters = _letters(labelled, alphabet)
    is_row = not any(
        isinstance(entry, Iterable) and not isinstance(entry, str) for entry in labelled.values()
    )
    if letters is None or not (is_row or len(letters) == len(alphabet)):
        raise ValueError(f"{what} is labelled {_listed(labelled)}, not with the letters {alphabet}")
    by_letter = dict(zip(letters, labelled.values(), strict=True))
    if is_row:
        return [by_letter.get(letter, 0) for letter in alphabet]
    return _rows([by_letter[letter] for letter in alphabet], what)


def _rows(columns: list[Any], what: str) -> list[list[Any]]:
    if isinstance(columns[0], Mapping):  # by position, as DataFrame.to_dict gives them
        columns = [[column[key] for key in columns[0] if key in column] for column in columns]
    if len({len(column) if isinstance(column, Sized) else None for column in columns}) > 1:
        raise ValueError(f"{what} has more entries for some letters than for others")
    return [list(row) for row in zip(*columns, strict=True)]


def _by_label(values: Any) -> Mapping[Any, Any] | None:
    """The entries of a labelled row, or the columns of a labelled table."""
    if isinstance(values, Mapping):
        return values
    if hasattr(values, "_asdict"):
        return dict(values._asdict())
    if hasattr(values, "coords"):  # xarray
        return _by_label(values.to_pandas())
    if hasattr(values, "iloc"):
        if len(set(values.axes[-1])) < values.shape[-1]:
            return {f"{label} ({place + 1})": None for place, label in enumerate(values.axes[-1])}
        return dict(zip(values.axes[-1], values.to_numpy().T, strict=True))
    labels = getattr(values, "columns", None) or getattr(getattr(values, "dtype", None), "names", None)
    return {label: values[label] for label in labels} if labels else None


def _letters(labels: Iterable[Any], alphabet: str) -> list[str] | None:
    """The distinct letters of `alphabet` that `labels` stand for, in either case and with T for U."""
    nucleotides = len(alphabet) == 4 and set("ACG") < set(alphabet.upper())
    letters = []
    for label in labels:
        text = str(label).strip(" :|") or str(label)
        spellings = [text, text.upper(), text.lower()]
        if nucleotides and text.upper() in ("T", "U"):
            spellings += "TUtu"
        letters.append(next((each for each in spellings if len(each) == 1 and each in alphabet), ""))
    return letters if letters and all(letters) and len(set(letters)) == len(letters) else None


def _is_numbering(labels: Iterable[Any]) -> bool:
    """Whether `labels` are rising whole numbers, as they are where nobody has set them."""
    texts = list(map(str, labels))
    return _are_whole(texts) and texts == sorted(texts, key=int)


def _are_whole(texts: list[str]) -> bool:
    return all(text.removeprefix("-").isdecimal() for text in texts)


def _listed(labels: Iterable[Any]) -> str:
    texts = list(map(str, labels))
    return ", ".join(texts[:8]) + (", ..." if len(texts) > 8 else "") or "with nothing"


def _floats(values: Any, what: str, form: str) -> NDArray[np.float64]:
    try:
        return np.array(values, float, order="C")
    except (TypeError, ValueError):
        raise ValueError(f"{what} must be {form}, not this {type(values).__name__}") from None


def _probabilities(values: Any, what: str, form: str, dimensions: int, counts: bool) -> NDArray[np.float64]:
    array = _floats(values, what, form)
    if array.ndim != dimensions or array.shape[-1] != 4:
        raise ValueError(f"{what} must be {form}; its shape is {array.shape}")
    if not np.all((array >= 0) & (array < np.inf)):
        raise ValueError(f"{what} has an entry that is negative or not a number")
    sums = array.sum(axis=-1, keepdims=True)
    for row in np.flatnonzero(sums == 0 if counts else abs(sums - 1) > _ROUNDING):
        where = f"row {row} of {what}" if dimensions == 2 else what
        advice = "; divide counts by their total" if sums.flat[row] else ""
        raise ValueError(f"{where} sums to {sums.flat[row]:g}, not 1{advice}")
    array /= np.where(abs(sums - 1) > 1e-15, sums, 1)
    array.flags.writeable = False
    return array
