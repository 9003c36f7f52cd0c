"""Baum-Welch for a profile of fixed length and topology."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hmmlib.profiles.inference.scheduler import Records
from hmmlib.profiles.layout import Floats, InsertRule, Layout
from hmmlib.profiles.parameters import KEYS, TOPOLOGIES, Arrays, D

_MEMORY = 12


class Estimate(NamedTuple):
    """Probabilities, as a vector of `layout`, with the data's log-likelihood and counts under them."""

    layout: Layout
    values: Floats
    counts: Arrays
    log_likelihood: float
    objective: float  # the log-likelihood and the pseudocounts' log-prior
    converged: bool = False

    @property
    def length(self) -> int:
        return len(self.counts.match)


@dataclass(frozen=True)
class Trainer:
    """Maximises the likelihood of `records` with one pseudocount in each row, split evenly."""

    records: Records
    topology: str
    insert: InsertRule
    background: Floats

    def layout(self, length: int) -> Layout:
        """The parameters of this family's profiles with `length` match states."""
        moves = np.tile(np.isin(KEYS, TOPOLOGIES[self.topology]).reshape(3, 3), (length + 1, 1, 1)).astype(
            float
        )
        moves[0, D] = moves[-1, :, D] = 0
        inserts = np.tile(self.background, (length + 1, 1))
        return Layout(Arrays(moves, np.ones_like(inserts[1:]), inserts), self.insert)

    def _evaluate(self, layout: Layout, weights: Floats) -> tuple[Estimate, Floats]:
        """The E step, and the counts with pseudocounts, which the M step normalises."""
        values, prior = layout.normalised(weights), 1 / layout.sizes[layout.rows]
        logs, counts = self.records.expected_counts(layout.scatter(values))
        objective = logs.sum() + prior @ np.log(values / prior)
        return Estimate(layout, values, counts, logs.sum(), objective), layout.gather(counts) + prior

    def train(self, counts: Arrays, steps: int, tolerance: float = 1e-2) -> Estimate:
        """Climb from the profile that `counts` suggest, for at most `steps` passes over the data.

        Plain Baum-Welch crawls along the directions that the data say least about. So each step is the
        Baum-Welch step in log-probabilities, bent by the L-BFGS recursion over the steps before it.
        """
        layout = self.layout(len(counts.match))
        best, tally = self._evaluate(layout, layout.gather(counts) + 1 / layout.sizes[layout.rows])
        history: list[tuple[Floats, Floats]] = []
        direction, gains = None, []
        for _ in range(steps - 1):
            expected = layout.totals(tally) * best.values
            gradient = tally - expected
            if direction is None:
                # The logarithmic mean of the two counts turns the gradient into the Baum-Welch step.
                excess = np.where(abs(gradient) > 1e-12 * expected, gradient / expected, 1e-12)
                direction = _bent(gradient, np.log1p(excess) / (excess * expected), history)
                direction = direction.clip(-3, 3) if history else direction
            trial, trial_tally = self._evaluate(layout, best.values * np.exp(direction))
            if history and not trial.objective >= best.objective:
                uphill = gradient @ direction > tolerance / 10
                direction, history = (direction / 4, history) if uphill else (None, [])
                continue
            change = gradient - (trial_tally - layout.totals(trial_tally) * trial.values)
            if direction @ change > 0:
                history = [*history[-_MEMORY:], (direction, change)]
            gains.append(trial.objective - best.objective)
            best, tally, direction = trial, trial_tally, None
            if len(gains) >= 5 and sum(gains[-5:]) < tolerance:
                return best._replace(converged=True)
        return best


def _bent(gradient: Floats, scale: Floats, history: list[tuple[Floats, Floats]]) -> Floats:
    """`gradient` times L-BFGS's inverse Hessian, which starts from the diagonal `scale`."""
    if not history:
        return scale * gradient
    step, change = history[-1]
    along = step @ gradient / (curvature := step @ change)
    direction = _bent(gradient - along * change, scale, history[:-1])
    return direction + (along - change @ direction / curvature) * step
