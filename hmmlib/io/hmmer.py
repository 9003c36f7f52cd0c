"""Reading the core models of HMMER files."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from io import BufferedReader, BytesIO
from typing import Any, cast

import numpy as np
from pyhmmer.errors import UnexpectedError
from pyhmmer.plan7 import HMMFile

from hmmlib.io.hmmer2 import Floats, Tables, version_2_tables
from hmmlib.io.text import FilePath, reading
from hmmlib.profiles.model import ProfileHMM
from hmmlib.profiles.parameters import TOPOLOGIES, reachable_states

# Finer than the files' five decimals of a logarithm, yet coarse enough that each multiple of
# 1 / DENOMINATOR is the simplest fraction that rounds to its float. Thirds and twentieths stay exact.
DENOMINATOR = 60_000_000
_TOLERANCE = 1e-3
_MAGIC = b"\xed\xed\xe8"  # "hmm" with the high bits set, after a byte for the format's version
_VERSION_2_MAGIC = b"\xb5" + _MAGIC, _MAGIC[::-1] + b"\xb5"


def _on_grid(rows: Floats) -> Floats:
    """Rows that sum to about 1, rounded to sum to exactly 1. Others are left for the model to refuse."""
    totals = rows.sum(axis=1, keepdims=True)
    valid = abs(totals - 1) <= _TOLERANCE
    counts = np.maximum(np.rint(rows / np.where(valid, totals, 1) * DENOMINATOR), rows > 0)
    counts[np.arange(len(rows)), rows.argmax(axis=1)] += DENOMINATOR - counts.sum(axis=1)
    return np.where(valid, counts / DENOMINATOR, rows)


def _core_model(table: Floats, match: Floats, insert: Floats, alphabet: str, name: str) -> ProfileHMM:
    """From n + 1 rows of HMMER's seven transitions, n match rows and n + 1 insert rows."""
    table = np.hstack([_on_grid(rows) for rows in np.split(table, [3, 5], axis=1)])
    nodes = [dict(zip(TOPOLOGIES["plan7"], row, strict=True)) for row in table.tolist()]
    # HMMER fills in rows for states that no path visits, such as D_0.
    nodes = [
        {key: value for key, value in node.items() if key[0] in reached}
        for node, reached in zip(nodes, reachable_states(nodes), strict=True)
    ]
    return ProfileHMM(nodes, _on_grid(match).tolist(), _on_grid(insert).tolist(), alphabet, name)


def _parsed(content: bytes) -> Iterator[Tables]:
    with HMMFile(BufferedReader(BytesIO(content))) as file:
        for hmm in cast(Iterable[Any], file):
            table, match, insert = (
                np.array(rows, float)
                for rows in (hmm.transition_probabilities, hmm.match_emissions, hmm.insert_emissions)
            )
            yield table, match[1:], insert, hmm.alphabet.symbols[: hmm.alphabet.K], hmm.name


def _entries(lines: Iterable[str]) -> Iterator[str]:
    """The text of each model. pyhmmer would drop one that is cut short, and say nothing."""
    entry: list[str] = []
    for line in filter(None, map(str.strip, lines)):
        if not entry and line.startswith("#"):
            continue
        if not entry and not line.startswith("HMMER"):
            raise ValueError(f"expected a model starting with 'HMMER', found {line[:30]!r}")
        entry.append(line)
        if line == "//":
            yield "\n".join(entry) + "\n"
            entry = []
    if entry:
        raise ValueError("the file is cut short: its last model does not end with //")


def _text_model(entry: str, number: int) -> ProfileHMM:
    # HMMER's parser trusts these two lines, and crashes the process without them.
    header = entry.partition("\nHMM ")[0]
    lengths = re.findall(r"^LENG[ \t]+(\d+)", header, re.MULTILINE)
    if not re.search(r"\nALPH\s", header) or not lengths or not 0 < int(lengths[-1]) < entry.count("\n"):
        raise ValueError(f"model {number} is damaged: its ALPH or LENG line is missing or wrong")
    try:
        tables = version_2_tables(entry) if entry.startswith("HMMER2") else next(_parsed(entry.encode()))
    except StopIteration:
        raise ValueError(f"model {number} is damaged: its table is missing or incomplete") from None
    except (ValueError, EOFError, MemoryError, UnexpectedError) as error:
        raise ValueError(f"model {number} is damaged: {error}") from None
    return _core_model(*tables)


def _binary_models(content: bytes) -> list[ProfileHMM]:
    try:
        models = list(_parsed(content))
    except (ValueError, EOFError, MemoryError, UnexpectedError) as error:
        raise ValueError(f"the binary file is damaged or cut short ({error})") from None
    return [_core_model(*tables) for tables in models]


def read_hmmer(path: FilePath) -> list[ProfileHMM]:
    """Every model of a HMMER file, in order.

    Each is the core model, which emits a whole word from Begin to End. It is not HMMER's local search
    profile, so its log-probabilities are not `hmmsearch` scores.

    Parameters
    ----------
    path : str or path
        HMMER 2 or 3 text, or HMMER 3 binary under any name. It may be compressed.

    Returns
    -------
    list of ProfileHMM

    Examples
    --------
    >>> (model,) = hmmlib.read_hmmer(hmmlib.data.path("MADE1.hmm.gz"))
    >>> model.name, model.length, model.alphabet
    ('MADE1', 80, 'ACGT')
    """
    with reading(path) as lines:
        raw = cast(BufferedReader, lines.buffer)
        magic = raw.peek(4)[:4]
        if magic in _VERSION_2_MAGIC:
            raise ValueError("this is a binary HMMER 2 file; make it text with HMMER 2's hmmconvert -a")
        if magic[1:] == _MAGIC:
            models = _binary_models(raw.read())
        else:
            models = [_text_model(entry, number) for number, entry in enumerate(_entries(lines), 1)]
        if not models:
            raise ValueError("the file holds no model")
    return models
