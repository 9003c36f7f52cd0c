"""Log-probabilities and expected counts of many records, on all cores."""

from __future__ import annotations

import threading
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hmmlib.profiles.alphabets import encode
from hmmlib.profiles.inference import forward_backward, log_space
from hmmlib.profiles.parameters import Arrays, I, M
from hmmlib.sequences import Sequences
from hmmlib.threads import map_threads
from hmmlib.vectors import LANES, lane_array

MAX_CELLS = 1_000_000_000  # nodes times letters, for one record
MAX_STORED_CELLS = 5_000_000  # 1 GB; counts of larger records go through log space, with checkpoints
_CELLS_A_TASK = 5_000_000
_SAFE_BITS = 80
Floats = NDArray[np.float64]
Indices = NDArray[np.int64]


class Records:
    """Sequences encoded once, to be scored under any number of profiles over `alphabet`."""

    def __init__(self, seqs: Sequences, alphabet: str) -> None:
        self.codes, self.members = encode(seqs, alphabet)
        self.starts, self.lengths = seqs.offsets[:-1], seqs.lengths
        self._by_length = np.argsort(self.lengths, kind="stable")

    def log_probability(self, arrays: Arrays) -> Floats:
        """Each record's log-probability.

        Nearly every record stays far above the kernel's floor. Any other is scored again on a higher
        floor, and if that changes its result, in log space.
        """
        model = self._model(arrays)
        logs, margins = self._score(model, self._by_length, forward_backward.FLOOR)
        doubtful = self._by_length[margins[self._by_length] < _SAFE_BITS]
        raised, _ = self._score(model, doubtful, forward_backward.RAISED_FLOOR)
        for record in doubtful[raised[doubtful] > logs[doubtful] + 0.01]:
            logs[record] = log_space.log_probability(*model, self.record(record))
        return logs

    def expected_counts(self, arrays: Arrays, by_record: bool = False) -> tuple[Floats, Arrays]:
        """Each record's log-probability, and how often its paths use each parameter, on average.

        The counts are summed over the records, or with `by_record` have a first axis for them. A record
        that the profile cannot emit counts nothing.
        """
        model, nodes = self._model(arrays), len(arrays.transitions)
        logs, thread = np.full(len(self.lengths), np.nan), threading.local()
        counts = np.zeros((len(logs) if by_record else 1, nodes, 9 + 2 * len(self.members)))

        def count(groups: Indices) -> Floats:
            # Fresh memory is slow, so a thread keeps its tables. The longest records come first.
            if (rows := self.lengths[groups].max() + 2) > getattr(thread, "rows", 0):
                thread.rows, thread.tables = rows, _tables(rows, nodes)
            found = np.empty((*groups.shape, 2))
            emitted = np.empty((LANES * len(model[1]), nodes, 2))
            tallies = lane_array(nodes + 1, 2), lane_array(nodes, 3, 3), emitted
            slots, total = (groups.copy(), counts) if by_record else (0 * groups, np.zeros_like(counts))
            slots[:, 1:][groups[:, 1:] == groups[:, :-1]] = -1  # a repeated record counts once
            forward_backward.count_groups(
                model, self._packed(groups), thread.tables, tallies, found, slots, total
            )
            logs[groups] = found[..., 0]
            return total

        small = self._by_length[(self.lengths[self._by_length] + 2) * nodes <= MAX_STORED_CELLS]
        tasks = self._tasks(small, nodes)
        for first in range(0, len(tasks), 256):  # so that the tasks' totals do not pile up
            totals = map_threads(count, tasks[first : first + 256])
            if not by_record:
                counts += sum(totals)
        for record in np.flatnonzero(np.isnan(logs)).tolist():
            logs[record] = log_space.log_probability(*model, self.record(record), counts[record * by_record])
        return logs, self._by_parameter(counts if by_record else counts[0], arrays)

    def record(self, record: int) -> NDArray[np.uint8]:
        """The codes of one record."""
        return self.codes[self.starts[record] :][: self.lengths[record]]

    def _packed(self, groups: Indices) -> tuple[NDArray[np.uint8], Indices, Indices]:
        return self.codes, self.starts[groups], self.lengths[groups]

    def _model(self, arrays: Arrays) -> tuple[Floats, Floats]:
        nodes = len(arrays.transitions)
        if (cells := int(self.lengths.max(initial=0)) * nodes) > MAX_CELLS:
            raise ValueError(f"nodes times the longest record is {cells:,}; the limit is {MAX_CELLS:,}")
        emissions = np.zeros((len(self.members) + 1, nodes, 2))
        emissions[:-1, 1:, M] = self.members @ arrays.match.T
        emissions[:-1, :, I] = self.members @ arrays.insert.T
        emissions[-1, 0, M] = 1.0
        return np.array(arrays.transitions, order="C"), emissions

    def _tasks(self, records: Indices, nodes: int) -> list[Indices]:
        """Groups of `LANES` records of like length, the longest task first. The shortest record pads."""
        groups = np.concatenate([records[:1].repeat(-len(records) % LANES), records]).reshape(-1, LANES)
        task = np.cumsum((self.lengths[groups[:, -1]] + 4) * nodes * LANES) // _CELLS_A_TASK
        return np.split(groups, np.flatnonzero(np.diff(task)) + 1)[::-1] if len(groups) else []

    def _score(self, model: tuple[Floats, Floats], records: Indices, floor: float) -> tuple[Floats, Floats]:
        logs, margins = np.empty(len(self.lengths)), np.empty(len(self.lengths))

        def score(groups: Indices) -> None:
            found = np.empty((*groups.shape, 2))
            forward_backward.score_groups(
                model, self._packed(groups), floor, _tables(1, len(model[0])), found
            )
            logs[groups], margins[groups] = found[..., 0], found[..., 1]

        map_threads(score, self._tasks(records, len(model[0])))
        return logs, margins

    def _by_parameter(self, counts: Floats, arrays: Arrays) -> Arrays:
        def letters(by_code: Floats, rows: Floats) -> Any:
            """An ambiguous letter is shared among its meanings, in proportion to their probabilities."""
            size = rows.shape[1]
            totals = rows @ self.members[size:].T
            return by_code[..., :size] + rows * (
                by_code[..., size:] / np.where(totals, totals, 1) @ self.members[size:]
            )

        return Arrays(
            counts[..., :9].reshape(*counts.shape[:-1], 3, 3),
            letters(counts[..., 1:, 9::2], arrays.match),
            letters(counts[..., 10::2], arrays.insert),
        )


def _tables(rows: int, nodes: int) -> tuple[Floats, Floats]:
    return lane_array(rows, nodes, 3), lane_array(
        rows, -(-nodes // forward_backward.STRIP), forward_backward.SCALES
    )
