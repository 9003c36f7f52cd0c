"""Log-probabilities, expected counts and best paths of many records, on all cores."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from hmmlib.profiles.alphabets import encode
from hmmlib.profiles.inference import forward_backward, log_space
from hmmlib.profiles.inference.forward_backward import (
    FLOOR,
    RAISED_FLOOR,
    SCORED_ROWS,
    Derivatives,
    Workspace,
)
from hmmlib.profiles.inference.tables import (
    Batch,
    Codes,
    Floats,
    Indices,
    Tables,
    by_parameter,
    logarithms,
    tabulate,
)
from hmmlib.profiles.inference.viterbi import viterbi
from hmmlib.profiles.parameters import Arrays
from hmmlib.sequences import Sequences
from hmmlib.threads import map_threads
from hmmlib.vectors import LANES

MAX_CELLS = 1_000_000_000  # nodes times letters, for one record
MAX_STORED_CELLS = 100_000_000  # 1 GB; counts of larger records go through log space, with checkpoints
_STRIP_AS_NODES = 700  # one strip's cells take the room of the edges of this many nodes
_CELLS_A_TASK = 5_000_000
_TASKS_AT_ONCE = 32  # so that their totals do not pile up
_SAFE_BITS = 80


class Records:
    """Sequences encoded once, to be scored under any number of profiles over `alphabet`."""

    def __init__(self, seqs: Sequences, alphabet: str) -> None:
        self.codes, self.members = encode(seqs, alphabet)
        self.starts, self.lengths = seqs.offsets[:-1], seqs.lengths
        self._by_length = np.argsort(self.lengths, kind="stable")
        self._idle: list[tuple[Workspace, Derivatives]] = []

    def log_probability(self, arrays: Arrays) -> Floats:
        """Each record's log-probability.

        Nearly every record stays far above the kernel's floor. Any other is scored again on a higher
        floor, and if that changes its result, in log space.
        """
        profile = self._tabulate(arrays)
        logs, headroom = self._score(profile, self._by_length, FLOOR)
        if len(doubtful := self._by_length[headroom[self._by_length] < _SAFE_BITS]):
            raised, _ = self._score(profile, doubtful, RAISED_FLOOR)
            for record in doubtful[raised[doubtful] > logs[doubtful] + 0.01]:
                logs[record] = log_space.log_probability(logarithms(profile), self.record(record))
        return logs

    def expected_counts(
        self, arrays: Arrays, by_record: bool = False, weights: ArrayLike = 1.0, negligible: float = 0.0
    ) -> tuple[Floats, Arrays]:
        """Each record's log-probability, and how often its paths use each parameter, times its weight.

        The counts are summed over the records, or with `by_record` have a first axis for them. A record
        that the profile cannot emit counts nothing. It is quicker to leave out a `negligible` share of
        each record's paths, twice for each strip of nodes. That changes no log-probability.
        """
        profile, nodes = self._tabulate(arrays), len(arrays.transitions)
        logs = np.full(len(self.lengths), np.nan)
        factors = np.broadcast_to(np.asarray(weights, float), logs.shape)
        slots = np.arange(len(logs)) if by_record else np.zeros(len(logs), np.int64)
        counts = _zeros(profile, len(logs) if by_record else 1)
        small = self._by_length[
            (self.lengths[self._by_length] + 2) * (nodes + _STRIP_AS_NODES) <= MAX_STORED_CELLS
        ]

        def count(groups: Indices) -> Tables:
            total, weighing = counts if by_record else _zeros(profile, 1), factors[groups]
            weighing[:, 1:][groups[:, 1:] == groups[:, :-1]] = 0  # a repeated record counts once
            with self._room(profile, int(self.lengths[groups[-1, -1]]) + 1) as (work, back):
                task = profile, self._batch(groups), weighing, slots[groups], negligible, work, back, total
                logs[groups] = forward_backward.forward_backward_scaled(*task)
                if (failed := np.isnan(logs[groups])).any():  # Rare, and far quicker than their log space.
                    weighing[failed] = total.transitions[slots[groups]] = total.emissions[slots[groups]] = 0
                    forward_backward.forward_backward_scaled(*task)
            return total

        tasks = self._tasks(small, nodes)
        for first in range(0, len(tasks), _TASKS_AT_ONCE):
            for total in map_threads(count, tasks[first : first + _TASKS_AT_ONCE]):
                if not by_record:
                    counts.transitions[0] += total.transitions[0]
                    counts.emissions[0] += total.emissions[0]
        for record in np.flatnonzero(np.isnan(logs)).tolist():
            own = Tables(*map(np.zeros_like, profile))
            logs[record] = log_space.log_probability(logarithms(profile), self.record(record), own)
            for table, part in zip(counts, own, strict=True):
                table[slots[record]] += factors[record] * part
        if not by_record:
            counts = Tables(counts.transitions[0], counts.emissions[0])
        return logs, by_parameter(counts, arrays, self.members)

    def best_path(self, arrays: Arrays, record: int) -> tuple[float, Indices]:
        """The log weight of one record's likeliest path, and how often that visits each node's M, I and D."""
        return viterbi(logarithms(self._tabulate(arrays)), self.record(record))

    def record(self, record: int) -> Codes:
        """The codes of one record."""
        return self.codes[self.starts[record] :][: self.lengths[record]]

    def _batch(self, records: Indices) -> Batch:
        return Batch(self.codes, self.starts[records], self.lengths[records])

    def _tabulate(self, arrays: Arrays) -> Tables:
        if (cells := int(self.lengths.max(initial=0)) * len(arrays.transitions)) > MAX_CELLS:
            raise ValueError(f"nodes times the longest record is {cells:,}; the limit is {MAX_CELLS:,}")
        return tabulate(arrays, self.members)

    def _tasks(self, records: Indices, nodes: int) -> list[Indices]:
        """Groups of `LANES` records of like length, the longest task first. The shortest record pads."""
        groups = np.concatenate([records[:1].repeat(-len(records) % LANES), records]).reshape(-1, LANES)
        task = np.cumsum((self.lengths[groups[:, -1]] + 4) * nodes * LANES) // _CELLS_A_TASK
        ends = [0, *(np.flatnonzero(task[1:] != task[:-1]) + 1).tolist(), len(groups)]
        return [groups[start:end] for start, end in pairwise(ends) if start < end][::-1]

    def _score(self, profile: Tables, records: Indices, floor: float) -> tuple[Floats, Floats]:
        logs, headroom = np.empty(len(self.lengths)), np.empty(len(self.lengths))
        nodes = len(profile.transitions)

        def score(groups: Indices) -> None:
            work = forward_backward.workspace(nodes, SCORED_ROWS, backward=False)
            logs[groups], headroom[groups] = forward_backward.forward_scaled(
                profile, self._batch(groups), floor, work
            )

        map_threads(score, self._tasks(records, nodes))
        return logs, headroom

    @contextmanager
    def _room(self, profile: Tables, rows: int) -> Iterator[tuple[Workspace, Derivatives]]:
        """Fresh memory is slow, so it is lent again while it fits. The longest records come first."""
        nodes = len(profile.transitions)
        try:
            room = self._idle.pop()
        except IndexError:
            room = None
        if room is None or len(room[1].by_edge) < rows or len(room[1].by_transition) != nodes:
            room = (
                forward_backward.workspace(nodes, rows, backward=True),
                forward_backward.derivatives(nodes, rows),
            )
        yield room
        self._idle.append(room)


def _zeros(profile: Tables, slots: int) -> Tables:
    return Tables(*(np.zeros((slots, *table.shape)) for table in profile))
