"""Adding and removing nodes, in a profile's expected counts."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from hmmlib.profiles.layout import Floats
from hmmlib.profiles.parameters import Arrays, D, I, M

USUAL_USES = np.array(
    [[0.9, 0.05, 0.05], [0.03, 0.03, 0.005], [0.03, 0.005, 0.015]]
)  # of a node, by a record


class Edit(NamedTuple):
    """Remove match state `node`, or add one after it: before its insert state, or `late`, after."""

    node: int
    change: int
    late: bool = False


def record_count(counts: Arrays) -> float:
    """The total weight of the records behind `counts`: each leaves Begin once."""
    return float(counts.transitions[0, M].sum())


def opened(counts: Arrays) -> Floats:
    """The share of the records that use each insert state."""
    return (counts.transitions[:, M, I] + counts.transitions[:, D, I]) / record_count(counts)


def occupied(counts: Arrays) -> Floats:
    """The share of the records that use each match state."""
    return counts.match.sum(1) / record_count(counts)


def edited(counts: Arrays, edits: Iterable[Edit], background: Floats) -> Arrays:
    """The counts from which to train the profile with these edits."""
    moves, match, insert = (list(table) for table in counts)
    count = record_count(counts)
    usual = USUAL_USES * count
    for k, change, late in sorted(edits, reverse=True):
        if change > 0:
            # Counts near 0 would take long to grow again, so the nodes at a cut regain some of each.
            moves[k : k + 1] = [usual, (moves[k] + usual) / 2][:: -1 if late else 1]
            match.insert(k, (insert[k] + background) / (insert[k].sum() + 1) * count)
            insert.insert(k, insert[k])
        else:
            moves[k - 1 : k + 1] = [(moves[k - 1] + moves[k] + usual) / 3]
            insert[k - 1 : k + 1] = [insert[k - 1] + insert[k]]
            del match[k - 1]
    return Arrays(np.array(moves), np.array(match), np.array(insert))
