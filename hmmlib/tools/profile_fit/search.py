"""Finding a profile's columns: several starts, then surgery that adds, removes and moves nodes.

Baum-Welch alone stops at profiles that are shifted, with a column missing here and one too many there.

A draft starts as one record of middling length, and takes the others in by degrees. Surgery then goes on
while the evidence rises: a variational bound on the likelihood with every probability integrated over its
prior, whose counts are discounted by a rough estimate of what the hidden paths cost.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np

from hmmlib.profiles.parameters import Arrays
from hmmlib.threads import map_threads
from hmmlib.tools.profile_fit.baum_welch import Estimate, Trainer
from hmmlib.tools.profile_fit.starts import DRAFT_PASSES, draft, leaning, middling_record, reshaped
from hmmlib.tools.profile_fit.surgery import Edit, edited, occupied, opened

_TRIAL_PASSES, _SETTLING_PASSES, _FEWEST_PASSES = 8, 40, 3
_WORTHWHILE = 0.5  # nats
_WHOLE, _FEWEST_WHOLE = 1.3, 0.15  # times the median length, and the share of records that are so long
_IDLE = 8  # nats: a column that gains less over the background may be needless


class Scored(NamedTuple):
    """An estimate with its log-evidence."""

    score: float
    estimate: Estimate


class ColumnSearch:
    """The search for the profile of most evidence with a length in `lengths`, in about so many `passes`.

    A record of weight 1 is `worth` independent ones.
    """

    def __init__(self, trainer: Trainer, lengths: range, passes: int, worth: float = 1.0) -> None:
        self.trainer, self.lengths, self.passes, self.worth = trainer, lengths, passes, worth
        self.settling = int(np.clip(passes // 15, _FEWEST_PASSES, _SETTLING_PASSES))
        self.retained: float | None = None  # set once, so that no rival gains by being vague

    def _train(self, starts: Iterable[Arrays], passes: int) -> list[Scored]:
        found = map_threads(lambda counts: self.trainer.train(counts, passes, 0.1), starts)
        self.passes -= sum(each.passes for each in found)
        if self.retained is None:
            self.retained = max(found, key=lambda each: each.log_likelihood).retained
        return [Scored(self.trainer.evidence(each, self.worth, self.retained), each) for each in found]

    def start(self, rng: np.random.Generator, *rivals: Arrays) -> Estimate:
        """The best of several new starts and of these counts, after surgery."""
        trainer, typical = self.trainer, float(np.median(self.trainer.records.lengths))
        # A draft has a node for each letter of a record, which is no use for a far shorter profile.
        drafts = (
            int(np.clip(self.passes // (2 * DRAFT_PASSES), 1, 2)) if typical <= 2 * self.lengths[-1] else 0
        )
        seeds = [(trainer, middling_record(trainer, rng)) for _ in range(drafts)]
        # Where most records are fragments, a draft of the longer ones alone finds the whole family.
        longer = trainer.records.lengths > _WHOLE * typical
        if drafts and longer.mean() > _FEWEST_WHOLE:
            whole = replace(trainer, weights=np.where(longer, trainer.weights, 0))
            seeds.append((whole, middling_record(whole, rng)))
        starts = map_threads(lambda seed: draft(*seed, self.lengths), seeds)
        self.passes -= drafts * DRAFT_PASSES
        # Shorter starts find a family that is a motif between flanks.
        tries = np.clip(self.passes // (2 * _SETTLING_PASSES), 0 if drafts else 3, 16)
        shares = np.resize([0.9, 0.5, 0.7, 0.3, 1, 1], tries)
        sizes = (typical * shares).round().clip(self.lengths[0], self.lengths[-1])
        starts += [leaning(trainer, int(size), rng) for size in sizes]
        found = sorted(self._train([*starts, *rivals], self.settling), key=lambda each: -each.score)
        # Starts with like scores have reached the same profile.
        others = [b for a, b in pairwise(found) if a.score - b.score > 4 * _WORTHWHILE]
        climbed = map(self._climb, [found[0], *others][: max(len(starts) // 8, 1)])
        return max(climbed, key=lambda each: each.score).estimate

    def resume(self, counts: Arrays) -> Estimate:
        """Carry on from counts that came from fewer records."""
        [settled] = self._train([counts], self.settling)
        counts = reshaped(settled.estimate.counts, self.lengths, self.trainer.prior.background)
        if not np.array_equal(counts.match, settled.estimate.counts.match):
            settled = max(settled, *self._train([counts], self.settling), key=lambda each: each.score)
        return self._climb(settled).estimate

    def _climb(self, base: Scored) -> Scored:
        """Operate until no operation helps, or the passes are spent."""
        while self.passes > 4 * self.settling and (
            better := self._plain_surgery(base) or self._tried_surgery(base)
        ):
            base = better
        return base

    def _ranked(self, counts: Arrays) -> tuple[list[Edit], list[Edit], int, int]:
        """Additions at the busiest inserts, removals of the emptiest columns, and how many are plain."""
        inserting, matching = opened(counts), occupied(counts)
        odds = (counts.match + 1e-9) / (counts.match.sum(1, keepdims=True) + 1e-9) / self.trainer.insert_row
        gain = (counts.match * np.log(odds)).sum(1)
        idle = (matching < 0.5) | (gain < min(_IDLE, self.trainer.count / 4))
        additions = [Edit(int(k), 1) for k in np.argsort(-inserting, kind="stable")]
        removals = [Edit(int(k) + 1, -1) for k in np.lexsort((gain * matching**2, ~idle))]
        return additions, removals, int((inserting > 0.5).sum()), int(idle.sum())

    def _operate(self, base: Scored, plans: Iterable[Iterable[Edit]], passes: int) -> list[Scored]:
        counts, background = base.estimate.counts, self.trainer.prior.background
        return self._train([edited(counts, plan, background) for plan in plans], passes)

    def _best(self, base: Scored, plans: Iterable[Sequence[Edit]]) -> Scored | None:
        """The best of these operations, if any improves on `base`."""
        length = base.estimate.length
        allowed = (
            plan for plan in plans if plan and length + sum(edit.change for edit in plan) in self.lengths
        )
        found = self._operate(base, dict.fromkeys(map(frozenset, allowed)), self.settling)
        best = max(found, key=lambda each: each.score, default=base)
        return best if best.score > base.score + _WORTHWHILE else None

    def _plain_surgery(self, base: Scored) -> Scored | None:
        """Operate at once wherever most records insert, or a column is mostly deleted or says nothing."""
        additions, removals, busy, idle = self._ranked(base.estimate.counts)
        sizes = [(busy, idle), (busy, 0), (0, idle), (0, idle // 2), (busy, busy), (idle, idle)]
        return self._best(
            base, [additions[:more] + removals[:fewer] for more, fewer in sizes if more <= busy + 1]
        )

    def _tried_surgery(self, base: Scored) -> Scored | None:
        """Try the likeliest single edits briefly, then the best of them alone, in pairs and together."""
        length, limit = base.estimate.length, self.passes // (12 * _TRIAL_PASSES)
        if limit < 1:
            return None
        additions, removals, _, _ = self._ranked(base.estimate.counts)
        edits = [edit._replace(late=late) for edit in additions[:limit] for late in (False, True)]
        if self.trainer.topology == "no-delete" and length == self.trainer.records.lengths.min():
            # No node can be added until one is removed.
            pairs = product(edits[:8], removals[:3])
            return self._best(base, [[edit] for edit in removals[:3]] + [list(pair) for pair in pairs])
        if length > 1:
            edits += removals[:limit]
        trials = self._operate(base, [[edit] for edit in edits], _TRIAL_PASSES)
        gains = {edit: trial.score - base.score for edit, trial in zip(edits, trials, strict=True)}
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
