"""HMMER 2's text format. HMMER 3 can read it too, but puts its own background in place of the insert rows."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from hmmlib.profiles.alphabets import DNA, PROTEIN

Floats: TypeAlias = NDArray[np.float64]
Tables: TypeAlias = tuple[Floats, Floats, Floats, str, str]  # transitions, match, insert, alphabet, name

_ALPHABETS = {"nucleic": DNA, "amino": PROTEIN}


def version_2_tables(entry: str) -> Tables:
    """The core model's probabilities, from one model's text up to its `//`. It has no I_0 and no I_n."""
    header, _, body = entry.partition("\nHMM ")
    tags = {fields[0]: fields[1:] for fields in map(str.split, header.splitlines()) if len(fields) > 1}
    for tag in "NAME", "LENG", "ALPH", "NULE":
        if tag not in tags:
            raise ValueError(f"it has no {tag} line")
    if not (alphabet := _ALPHABETS.get(tags["ALPH"][0].lower())):
        raise ValueError(f"its alphabet is {tags['ALPH'][0]!r}, not Nucleic or Amino")
    length, size = int(tags["LENG"][0]), len(alphabet)
    rows = [line.split() for line in body.splitlines()[2:-1]]
    if len(rows) != 3 * length + 1 or [row[0] for row in rows[1::3]] != list(map(str, range(1, length + 1))):
        raise ValueError(f"its table does not have three lines for each of {length} nodes")

    null = _odds([tags["NULE"]], 0, size) / size
    match, insert = _odds(rows[1::3], 1, size) * null, _odds(rows[2::3], 1, size) * null
    begin, moves = _odds(rows[:1], 0, 3)[0], _odds(rows[3::3], 1, 9)[:-1]
    # A file set up for local search has scaled each match state's moves, to leave room for an exit to End.
    moves[:, :3] /= np.where(moves[:, 8:] < 1, 1 - moves[:, 8:], 1)
    table = np.vstack([[begin[0], 0, begin[2], 1, 0, 1, 0], moves[:, :7], [1, 0, 0, 1, 0, 1, 0]])
    return table, match, np.vstack([null, insert[:-1], null]), alphabet, tags["NAME"][0]


def _odds(rows: list[list[str]], start: int, count: int) -> Floats:
    """From scores in thousandths of a bit, with `*` for the impossible."""
    if any(len(row) < start + count for row in rows):
        raise ValueError(f"a line of its table has fewer than {count} scores")
    scores = [
        [-np.inf if cell == "*" else float(cell) for cell in row[start : start + count]] for row in rows
    ]
    return np.exp2(np.minimum(scores, 100_000) / 1000)
