"""Reading the core models of HMMER files."""

from __future__ import annotations

from os import PathLike
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from hmmlib.profiles.model import ProfileHMM
from hmmlib.profiles.parameters import TOPOLOGIES, reachable_states

if TYPE_CHECKING:
    from pyhmmer.plan7 import HMM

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


def _core_model(hmm: HMM) -> ProfileHMM:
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


def read_hmmer(path: str | PathLike[str]) -> list[ProfileHMM]:
    """Every model of a HMMER 2 or 3 file, gzipped or not, in order.

    Each is the core model, which emits a whole word from Begin to End. It is not HMMER's local search
    profile, so its log-probabilities are not `hmmsearch` scores.
    """
    from pyhmmer.plan7 import HMMFile

    try:
        with HMMFile(path) as file:
            return [_core_model(hmm) for hmm in file]
    except (ValueError, EOFError) as error:
        raise ValueError(f"{path}: {error}") from None
