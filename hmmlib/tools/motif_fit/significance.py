"""A p-value that accounts for the search: from the evidence if that settles it, and else from permutations.

Notebook 7b derives both.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln

from hmmlib.sites.runs import Floats
from hmmlib.tools.motif_fit import tuning
from hmmlib.tools.motif_fit.climb import Candidate
from hmmlib.tools.motif_fit.dependence import owed_to_next_order
from hmmlib.tools.motif_fit.drift import owed_to_drift
from hmmlib.tools.motif_fit.nulls import Model, Shuffles
from hmmlib.tools.motif_fit.placement import covered_in
from hmmlib.tools.motif_fit.search import Search

LEVEL = 0.05
SMALLEST_P = 1e-300
OVERWHELMING = 1e-99  # No smaller p-value is shown, or worth more work.
_SHARPNESS = np.array(tuning.PRIOR_SHARPNESS)


class Significance(NamedTuple):
    """`permutations` is how many searches the p-value rests on: 0 if it comes from the evidence."""

    p_value: float
    permutations: int = 0


class Schedule(NamedTuple):
    """When permutations stop: after `clean` without a win, at `wins` wins, or after `most`."""

    clean: int
    wins: int
    most: int


# The shortest that reach 0.05 with the permutations' share of the level.
CHEAP, COSTLY = Schedule(29, 2, 50), Schedule(22, 1, 22)


def significance(
    search: Search, motif: Candidate, rng: np.random.Generator, order_is_free: bool = False
) -> Significance:
    """The chance that noise gives so much evidence for a motif, or so high a score in the search."""
    evidence = log_evidence(search, motif, rng) + math.log(tuning.EVIDENCE_SHARE)
    bound = Significance(max(math.exp(-max(evidence, 0)), SMALLEST_P))
    schedule = CHEAP if search.null.blocks.bases <= tuning.CHEAP_SEARCH else COSTLY
    share = 1 - tuning.EVIDENCE_SHARE
    if bound.p_value <= 1 / (schedule.clean + 1) / share:
        return bound
    statistic = search.found.statistic - owed_to_misfit(search, order_is_free)
    wins = (search.permuted_statistic(rng) >= statistic for _ in count())
    p_value, drawn = sequential_p_value(wins, schedule)
    return min(bound, Significance(p_value / share, drawn))


def owed_to_misfit(search: Search, order_is_free: bool) -> float:
    """What the statistic owes to mild departures from the null, which controls share but shuffles lack."""
    if not isinstance(search.null, Shuffles):
        return 0.0
    best, sample = search.found.finalists[0], search.sample
    inside, by_words = covered_in(sample, best), 0.0
    if order_is_free and best.background.order < tuning.MAX_ORDER:
        by_words = owed_to_next_order(best, sample, inside)
    if by_words and search.clear_whole():
        by_words = 0.0
    return min(by_words + owed_to_drift(best, sample.blocks, inside), tuning.MOST_OWED)


def sequential_p_value(wins: Iterator[bool], schedule: Schedule) -> tuple[float, int]:
    """The chance that permutations win as seldom as these, and how many were drawn.

    This is Besag and Clifford's test, which also stops once the first `schedule.clean` have all lost.
    """
    clean, won = schedule.clean, 0
    for drawn in range(1, schedule.most + 1):
        won += next(wins)
        if won == 0 and drawn == clean:
            return 1 / (clean + 1), drawn
        if won == schedule.wins:
            break
    needed = drawn if won == schedule.wins else drawn + 1
    if needed <= clean + 1:
        return schedule.wins / needed, drawn
    # Either none won early, or one did and the second win came this late.
    return 1 / (clean + 1) + clean / (needed * (needed - 1)), drawn


def log_marginals(counts: Floats) -> Floats:
    """The log of prod q^n averaged over the prior: a row for each of `counts`, a term for each sharpness."""
    letters = (gammaln(counts[..., None] + _SHARPNESS) - gammaln(_SHARPNESS)).sum(1)
    totals = gammaln(counts.sum(1)[:, None] + 4 * _SHARPNESS) - gammaln(4 * _SHARPNESS)
    return letters - totals - math.log(len(_SHARPNESS))


def log_evidence(search: Search, motif: Candidate, rng: np.random.Generator) -> float:
    """The log of an estimate of exp(contrast), averaged over the prior on all motifs.

    Without a motif its mean is at most 1. `motif` only tells the importance sampler where to look. Terms are
    left out where they would not matter, which can only lower the mean.
    """
    null, overwhelming = search.null, -math.log(OVERWHELMING * tuning.EVIDENCE_SHARE)
    models, log_weights = _importance_draws(motif, len(search.widths), rng)
    # A contrast hardly exceeds the log ratio, so that says how much evidence there can be.
    if not models or (at_best := motif.log_ratio + log_weights.max()) < 0:
        return -math.inf

    def estimate(draws: int, rivals: int) -> float:
        contrasts = null.contrasts(
            models[:draws], motif.both_strands, null.blocks.codes, null.witnesses(rivals, rng)
        )
        return float(np.logaddexp.reduce(contrasts + log_weights[:draws])) - math.log(tuning.IMPORTANCE_DRAWS)

    if (
        at_best > 2 * overwhelming
        and (glance := estimate(1, 2) + math.log(tuning.GLANCE_SHARE)) > overwhelming
    ):
        return glance
    return estimate(len(models), tuning.rivals_in_test(null.blocks.bases)) + math.log1p(-tuning.GLANCE_SHARE)


def _importance_draws(motif: Candidate, widths: int, rng: np.random.Generator) -> tuple[list[Model], Floats]:
    """Models near `motif`, and the logs of their densities under the prior over those of being drawn."""
    terms = log_marginals(motif.counts)
    log_marginal, spread = np.logaddexp.reduce(terms, 1).sum(), 1 / math.sqrt(motif.sites + 1)
    least, most = tuning.PRIOR_LOG_FUGACITY
    centre = np.clip(math.log(motif.fugacity), least + 2 * spread, most - 2 * spread)
    log_volume = math.log(spread * math.sqrt(2 * math.pi) / (most - least) / widths)
    models, log_weights = [], []
    for deviate in rng.normal(size=tuning.IMPORTANCE_DRAWS):
        sharpness = _SHARPNESS[(terms + rng.gumbel(size=terms.shape)).argmax(1)]
        pwm = rng.gamma(motif.counts + sharpness[:, None]) + 1e-300
        pwm /= pwm.sum(1, keepdims=True)
        if least < centre + spread * deviate < most:
            models.append((pwm, math.exp(centre + spread * deviate)))
            log_weights.append(
                log_marginal - (motif.counts * np.log(pwm)).sum() + log_volume + deviate**2 / 2
            )
    return models, np.array(log_weights)
