"""Finding a profile's columns: several starts, then surgery that adds, removes and moves nodes.

Baum-Welch alone stops at profiles that are shifted, with a column missing here and one too many there.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np
from scipy.special import chdtri

from hmmlib.profiles.layout import Floats
from hmmlib.profiles.parameters import Arrays, D, I, M
from hmmlib.threads import map_threads
from hmmlib.tools.profile_fit.baum_welch import Estimate, Trainer

_USUAL_MOVES = np.array([[0.9, 0.05, 0.05], [0.03, 0.03, 0.005], [0.03, 0.005, 0.015]])  # uses a word
_TRIAL_STEPS, _SETTLING_STEPS = 8, 40
_CELLS_A_ROUND = 3e8
_WORTHWHILE = 0.5  # nats


class Edit(NamedTuple):
    """Remove match state `node`, or add one after it: before its insert state, or `late`, after."""

    node: int
    change: int
    late: bool = False


class Search:
    """The search among `trainer`'s profiles of this length or, if it is None, of any length.

    A node must then pay for itself: it must raise the likelihood as a needless node does once in 10,000
    tries. A few dozen records cannot show that for many true columns, so up to the records' median
    length the price is at most a quarter of a nat a record. An insert state that most records use
    pays half the price, or every weak column would become one.
    """

    def __init__(self, trainer: Trainer, length: int | None) -> None:
        self.trainer, self.length, self.lengths = trainer, length, trainer.records.lengths
        self.count = len(self.lengths)
        self.longest = int(self.lengths.min() if trainer.topology == "no-delete" else self.lengths.max())
        self.typical = min(np.median(self.lengths), self.longest)
        self.full_price = chdtri(trainer.layout(3).free - trainer.layout(2).free, 1e-4) / 2
        self.price = min(self.full_price, self.count / 4)

    def score(self, estimate: Estimate) -> float:
        """The estimate's objective, less the price of its nodes."""
        if self.length:
            return estimate.objective
        surplus = max(estimate.length - self.typical, 0)
        nodes = estimate.length - surplus + (self._opened(estimate.counts) > 0.5).sum() / 2
        return estimate.objective - self.price * nodes - self.full_price * surplus

    def _opened(self, counts: Arrays) -> Floats:
        """The share of the records that use each insert state."""
        return (counts.transitions[:, M, I] + counts.transitions[:, D, I]) / self.count

    def _train(self, starts: Iterable[Arrays], steps: int) -> list[Estimate]:
        return map_threads(lambda counts: self.trainer.train(counts, steps, 0.1), starts)

    def _affordable(self, length: int) -> int:
        """How many passes over the data a round may take."""
        return int(_CELLS_A_ROUND / (self.lengths.sum() + self.count) / (length + 1))

    def _seeded(self, length: int, rng: np.random.Generator) -> Arrays:
        """Counts whose columns lean towards a stretch of one record of middling length."""
        records, background = self.trainer.records, self.trainer.background
        nearest = np.argsort(abs(self.lengths - np.median(self.lengths)), kind="stable")
        letters = records.members[records.record(rng.choice(nearest[: self.count // 2 + 1]))]
        spare = len(letters) - length
        match = np.tile(background, (length, 1))
        if len(letters):
            inside = np.linspace(0, len(letters) - 1, length).round().astype(int)
            chosen = letters[rng.binomial(spare, 0.5) + np.arange(length) if spare > 0 else inside]
            match += chosen / chosen.sum(1, keepdims=True) / 2
        moves = np.tile(_USUAL_MOVES, (length + 1, 1, 1))
        if (flank := (self.lengths.mean() - length) / 2) > 1:
            moves[[0, -1], M, I] = moves[[0, -1], I, M] = 1
            moves[[0, -1], I, I] = flank
        return Arrays(
            moves * self.count, match * self.count, np.tile(background, (length + 1, 1)) * self.count
        )

    def start(self, rng: np.random.Generator) -> Estimate:
        """The best of several seeded starts, after surgery."""
        sizes = [self.length or max(round(self.typical * share), 1) for share in (1, 0.9, 0.7, 1, 0.5, 0.3)]
        tries = int(np.clip(self._affordable(sizes[0]) // _SETTLING_STEPS, 3, 18))
        found = self._train([self._seeded(sizes[i % len(sizes)], rng) for i in range(tries)], _SETTLING_STEPS)
        found.sort(key=self.score, reverse=True)
        # Starts with like scores have reached the same profile.
        others = [b for a, b in pairwise(found) if self.score(a) - self.score(b) > 4 * _WORTHWHILE]
        return max(map(self._climb, [found[0], *others][: max(tries // 8, 1)]), key=self.score)

    def _edited(self, counts: Arrays, edits: Iterable[Edit]) -> Arrays:
        moves, match, insert = (list(table) for table in counts)
        usual, background = _USUAL_MOVES * self.count, self.trainer.background
        for k, change, late in sorted(edits, reverse=True):
            if change > 0:
                # Counts near 0 would take long to grow again, so the nodes at a cut regain some of each.
                moves[k : k + 1] = [usual, moves[k] + usual][:: -1 if late else 1]
                match.insert(k, (insert[k] + background) / (insert[k].sum() + 1) * self.count)
                insert.insert(k, insert[k])
            else:
                moves[k - 1 : k + 1] = [moves[k - 1] + moves[k] + usual]
                insert[k - 1 : k + 1] = [insert[k - 1] + insert[k]]
                del match[k - 1]
        return Arrays(np.array(moves), np.array(match), np.array(insert))

    def _ranked(self, counts: Arrays) -> tuple[list[Edit], list[Edit], int, int]:
        """Additions where most words insert, and removals of the emptiest columns; and how many are plain."""
        opened = self._opened(counts)
        occupied = counts.match.sum(1) / self.count
        odds = (counts.match + 1e-9) / (counts.match.sum(1, keepdims=True) + 1e-9) / self.trainer.background
        worth = (counts.match * np.log(odds)).sum(1)
        idle = (occupied < 0.5) | (worth < self.price)
        additions = [Edit(int(k), 1) for k in np.argsort(-opened, kind="stable")]
        removals = [Edit(int(k) + 1, -1) for k in np.lexsort((worth * occupied**2, ~idle))]
        return additions, removals, int((opened > 0.5).sum()), int(idle.sum())

    def _allowed(self, length: int, edits: Sequence[Edit]) -> bool:
        length += sum(edit.change for edit in edits)
        return bool(edits) and (length == self.length if self.length else 1 <= length <= self.longest)

    def _best(self, base: Estimate, plans: Iterable[Sequence[Edit]]) -> Estimate | None:
        """The best of these operations, if any improves on `base`."""
        distinct = dict.fromkeys(frozenset(plan) for plan in plans if self._allowed(base.length, plan))
        found = self._train([self._edited(base.counts, plan) for plan in distinct], _SETTLING_STEPS)
        best = max(found, key=self.score, default=base)
        return best if self.score(best) > self.score(base) + _WORTHWHILE else None

    def _plain_surgery(self, base: Estimate) -> Estimate | None:
        """Operate at once wherever most words insert, or a column is mostly deleted or says nothing."""
        additions, removals, busy, idle = self._ranked(base.counts)
        sizes = [(busy, idle), (busy, 0), (0, idle), (0, idle // 2), (busy, busy), (idle, idle)]
        return self._best(
            base, [additions[:more] + removals[:fewer] for more, fewer in sizes if more <= busy + 1]
        )

    def _tried_surgery(self, base: Estimate) -> Estimate | None:
        """Try the likeliest single edits briefly, then the best of them alone, in pairs and together."""
        additions, removals, _, _ = self._ranked(base.counts)
        limit = max(self._affordable(base.length) // (3 * _TRIAL_STEPS), 4)
        edits = [edit._replace(late=late) for edit in additions[:limit] for late in (False, True)]
        edits += removals[:limit]
        edits = [edit for edit in edits if base.length + edit.change >= 1]
        if self.trainer.topology == "no-delete" and base.length == self.longest:
            # No node can be added until one is removed.
            pairs = product(edits[: 2 * limit][:8], removals[:3])
            return self._best(base, [[edit] for edit in removals[:3]] + [list(pair) for pair in pairs])
        trials = self._train([self._edited(base.counts, [edit]) for edit in edits], _TRIAL_STEPS)
        gains = {
            edit: self.score(trial) - self.score(base) for edit, trial in zip(edits, trials, strict=True)
        }
        apart: dict[int, list[Edit]] = {1: [], -1: []}
        for edit in sorted(gains, key=lambda edit: -gains[edit]):
            if all(abs(edit.node - other.node) > 1 for other in apart[edit.change]):
                apart[edit.change].append(edit)
        more, fewer = apart[1], apart[-1]
        paired = [
            edit
            for pair in zip(more, fewer, strict=False)
            if gains[pair[0]] + gains[pair[1]] > 0
            for edit in pair
        ]
        gainful = [edit for edit in more + fewer if gains[edit] > 0]
        return self._best(base, [gainful, paired, more[:1], fewer[:1]]) or self._best(
            base, [more[1:2], fewer[1:2], *product(more[:3], fewer[:2])]
        )

    def resume(self, estimate: Estimate) -> Estimate:
        """Carry on from an estimate made on fewer records."""
        return self._climb(self.trainer.train(estimate.counts, 2 * _SETTLING_STEPS))

    def _climb(self, estimate: Estimate) -> Estimate:
        """Operate until no operation helps."""
        while better := self._plain_surgery(estimate) or self._tried_surgery(estimate):
            estimate = better
        return estimate
