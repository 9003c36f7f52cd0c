"""Baum-Welch for a profile of fixed length and topology."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hmmlib.profiles.inference.scheduler import Records
from hmmlib.profiles.layout import Floats, InsertRule, Layout
from hmmlib.profiles.parameters import KEYS, TOPOLOGIES, Arrays, D
from hmmlib.tools.profile_fit.prior import Prior, log_evidence
from hmmlib.tools.profile_fit.surgery import record_count

NEGLIGIBLE = 1e-6  # the share of a record's paths that its counts can do without
_MEMORY = 12
_HIDING = (
    5  # the Fisher information of simulated profiles falls by 4 to 8 e-folds for a nat of entropy a node
)


class Estimate(NamedTuple):
    """Probabilities, as a vector of `layout`, with the records' log-probabilities and counts under them."""

    layout: Layout
    values: Floats
    counts: Arrays  # weighted
    logs: Floats
    log_likelihood: float  # weighted
    passes: int = 1
    last_gain: float = 0.0  # in nats

    @property
    def length(self) -> int:
        return len(self.counts.match)

    @property
    def arrays(self) -> Arrays:
        return self.layout.scatter(self.values)

    @property
    def labelled_log_likelihood(self) -> float:
        """The expected log-probability of the records together with their paths."""
        return float(self.layout.gather(self.counts) @ np.log(self.values))

    @property
    def entropy(self) -> float:
        """That of a typical record's path, in nats."""
        return (self.log_likelihood - self.labelled_log_likelihood) / record_count(self.counts)

    @property
    def retained(self) -> float:
        """Roughly, the share of its precision that a typical probability keeps, from the paths' entropy."""
        return float(np.exp(-_HIDING * self.entropy / (self.length + 1)))


@dataclass(frozen=True)
class Trainer:
    """Fits profiles of one topology to weighted records. Each pass reports its cells to `advance`."""

    records: Records
    weights: Floats
    prior: Prior
    topology: str
    insert: InsertRule
    insert_row: Floats  # the known one, or the centre of its prior
    advance: Callable[[int], None]

    @property
    def count(self) -> float:
        """The records' total weight."""
        return float(self.weights.sum())

    def cells(self, length: int) -> int:
        """The size of one pass over the records."""
        return int((self.records.lengths + 1).sum()) * (length + 1)

    def layout(self, length: int) -> Layout:
        """The parameters of this family's profiles with `length` match states."""
        edges = np.isin(KEYS, TOPOLOGIES[self.topology]).reshape(3, 3).astype(float)
        moves = np.tile(edges, (length + 1, 1, 1))
        moves[0, D] = moves[-1, :, D] = 0
        inserts = np.tile(self.insert_row, (length + 1, 1))
        return Layout(Arrays(moves, np.ones_like(inserts[1:]), inserts), self.insert)

    def _pseudocounts(self, layout: Layout, counts: Arrays) -> Floats:
        inserts = self.prior.inserts / (len(counts.insert) if self.insert == "shared" else 1)
        moves = self.prior.moves(counts.transitions, layout.template.transitions)
        match = self.prior.columns(counts.match)[0]
        return layout.gather(Arrays(moves, match, np.broadcast_to(inserts, counts.insert.shape)))

    def evidence(self, estimate: Estimate, worth: float, retained: float) -> float:
        """About the records' log-probability, with every probability integrated over its prior.

        It compares profiles of different lengths. A record of weight 1 is `worth` independent ones. With
        `retained` at 1 this is the variational bound, which charges for each probability as if the paths
        were in view, and so drops weak columns. Hidden paths fix it only as that share of the counts would.
        """
        layout, share = estimate.layout, worth * retained
        moves, match, insert = (table * share for table in estimate.counts)
        pseudocounts = self.prior.moves(moves, layout.template.transitions)
        rows = log_evidence(moves, pseudocounts).sum() + self.prior.columns(match)[1].sum()
        if self.insert != "known":
            rows += log_evidence(
                insert.sum(0) if self.insert == "shared" else insert, self.prior.inserts
            ).sum()
        return float(worth * estimate.log_likelihood - share * estimate.labelled_log_likelihood + rows)

    def _evaluate(self, layout: Layout, tally: Floats) -> Estimate:
        """The E step, at the profile that is proportional to `tally`."""
        values = layout.normalised(tally)
        logs, counts = self.records.expected_counts(
            layout.scatter(values), weights=self.weights, negligible=NEGLIGIBLE
        )
        self.advance(self.cells(len(counts.match)))
        return Estimate(layout, values, counts, logs, float(self.weights @ logs))

    def train(self, counts: Arrays, passes: int, tolerance: float = 1e-2) -> Estimate:
        """Climb from the profile that `counts` suggest, for at most so many passes over the records.

        The pseudocounts are those that the prior gives `counts`, and stay fixed. Plain Baum-Welch crawls
        along the directions that the data say least about. So each step is the Baum-Welch step in
        log-probabilities, bent by the L-BFGS recursion over the steps before it.
        """
        layout = self.layout(len(counts.match))
        pseudocounts = self._pseudocounts(layout, counts)

        def evaluate(weights: Floats) -> tuple[Estimate, Floats, float]:
            found = self._evaluate(layout, weights)
            objective = found.log_likelihood + pseudocounts @ np.log(found.values)
            return found, layout.gather(found.counts) + pseudocounts, float(objective)

        best, tally, height = evaluate(layout.gather(counts) + pseudocounts)
        history: list[tuple[Floats, Floats]] = []
        gains: list[float] = []
        direction, done = None, 1
        while done < passes and (len(gains) < 5 or sum(gains[-5:]) >= tolerance):
            expected = layout.totals(tally) * best.values
            gradient = tally - expected
            if direction is None:
                # The logarithmic mean of the two counts turns the gradient into the Baum-Welch step.
                excess = np.where(abs(gradient) > 1e-12 * expected, gradient / expected, 1e-12)
                direction = _bent(gradient, np.log1p(excess) / (excess * expected), history)
                direction = direction.clip(-3, 3) if history else direction
            trial, trial_tally, trial_height = evaluate(best.values * np.exp(direction))
            done += 1
            if history and not trial_height >= height:
                uphill = gradient @ direction > tolerance / 10
                direction, history = (direction / 4, history) if uphill else (None, [])
                continue
            change = gradient - (trial_tally - layout.totals(trial_tally) * trial.values)
            if direction @ change > 0:
                history = [*history[-_MEMORY:], (direction, change)]
            gains.append(trial_height - height)
            best, tally, height, direction = trial, trial_tally, trial_height, None
        return best._replace(passes=done, last_gain=gains[-1] if gains else 0.0)


def _bent(gradient: Floats, scale: Floats, history: list[tuple[Floats, Floats]]) -> Floats:
    """`gradient` times L-BFGS's inverse Hessian, which starts from the diagonal `scale`."""
    if not history:
        return scale * gradient
    step, change = history[-1]
    along = step @ gradient / (curvature := step @ change)
    direction = _bent(gradient - along * change, scale, history[:-1])
    return direction + (along - change @ direction / curvature) * step
