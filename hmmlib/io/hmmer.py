"""Reading the core models of HMMER files."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from io import BufferedReader, BytesIO
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pyhmmer.errors import UnexpectedError
from pyhmmer.plan7 import HMM, HMMFile

from hmmlib.io.text import FilePath, reading
from hmmlib.profiles.model import ProfileHMM
from hmmlib.profiles.parameters import TOPOLOGIES, reachable_states

# Finer than the files' five decimals of a logarithm, yet coarse enough that each multiple of
# 1 / DENOMINATOR is the simplest fraction that rounds to its float. Thirds and twentieths stay exact.
DENOMINATOR = 60_000_000
_TOLERANCE = 1e-3


def _on_grid(rows: NDArray[np.float64]) -> NDArray[np.float64]:
    """Rows that sum to about 1, rounded to sum to exactly 1. Others are left for the model to refuse."""
    totals = rows.sum(axis=1, keepdims=True)
    valid = abs(totals - 1) <= _TOLERANCE
    counts = np.maximum(np.rint(rows / np.where(valid, totals, 1) * DENOMINATOR), rows > 0)
    counts[np.arange(len(rows)), rows.argmax(axis=1)] += DENOMINATOR - counts.sum(axis=1)
    return np.where(valid, counts / DENOMINATOR, rows)


def _core_model(hmm: Any) -> ProfileHMM:
    table = np.asarray(hmm.transition_probabilities, float)
    table = np.hstack([_on_grid(rows) for rows in np.split(table, [3, 5], axis=1)])
    nodes = [dict(zip(TOPOLOGIES["plan7"], row, strict=True)) for row in table.tolist()]
    # HMMER fills in rows for states that no path visits: always D_0, and in version 2 also I_0 and I_n.
    nodes = [
        {key: value for key, value in node.items() if key[0] in reached}
        for node, reached in zip(nodes, reachable_states(nodes), strict=True)
    ]
    match = _on_grid(np.asarray(hmm.match_emissions, float)[1:])
    insert = _on_grid(np.asarray(hmm.insert_emissions, float))
    return ProfileHMM(
        nodes, match.tolist(), insert.tolist(), hmm.alphabet.symbols[: hmm.alphabet.K], hmm.name
    )


def _entries(lines: Iterable[str]) -> Iterator[str]:
    """The text of each model. pyhmmer would drop one that is cut short, and say nothing."""
    entry: list[str] = []
    for line in filter(str.strip, lines):
        if not entry and line.startswith("#"):
            continue
        if not entry and not line.lstrip().startswith("HMMER"):
            raise ValueError(f"expected a model starting with 'HMMER', found {line.strip()[:30]!r}")
        entry.append(line.lstrip())
        if line.strip() == "//":
            yield "".join(entry)
            entry = []
    if entry:
        raise ValueError("the file is cut short: its last model does not end with //")


def _parsed(entry: str, number: int) -> HMM:
    # HMMER's parser trusts these two lines, and crashes the process without them.
    header = entry.partition("\nHMM ")[0]
    lengths = re.findall(r"^LENG[ \t]+(\d+)", header, re.MULTILINE)
    if not re.search(r"\nALPH\s", header) or not lengths or not 0 < int(lengths[-1]) < entry.count("\n"):
        raise ValueError(f"model {number} is damaged: its ALPH or LENG line is missing or wrong")
    try:
        with HMMFile(BufferedReader(BytesIO(entry.encode()))) as file:
            hmm = file.read()
    except (ValueError, EOFError, MemoryError, UnexpectedError) as error:
        raise ValueError(f"model {number} is damaged: {error}") from None
    if hmm is None:
        raise ValueError(f"model {number} is damaged: its table is missing or incomplete")
    return hmm


def read_hmmer(path: FilePath) -> list[ProfileHMM]:
    """Every model of a HMMER 2 or 3 file, as text, compressed text or pressed `.h3m`, in order.

    Each is the core model, which emits a whole word from Begin to End. It is not HMMER's local search
    profile, so its log-probabilities are not `hmmsearch` scores.
    """
    if Path(path).suffix == ".h3m":
        try:
            with HMMFile(path) as binary:
                return [_core_model(hmm) for hmm in binary]
        except (ValueError, EOFError) as error:
            raise ValueError(f"{path}: {error}") from None
    with reading(path) as lines:
        models = [_core_model(_parsed(entry, number)) for number, entry in enumerate(_entries(lines), 1)]
        if not models:
            raise ValueError("the file holds no model")
    return models
