"""How far a family's records are relatives, and how many independent records they are worth.

In short records a clade can pass for conservation, and strangers for kin, so no grouping is chosen. Clades,
the clades of their founders and the columns are drawn together. Each draw gives weights and a variance, and
so does independence. The fit takes the mean weights, and the mean variance plus the scatter of the estimates.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logsumexp

from hmmlib.formulas import estimability
from hmmlib.profiles.inference.scheduler import Records
from hmmlib.profiles.layout import Floats
from hmmlib.profiles.parameters import Arrays, M
from hmmlib.sequences import Sequences
from hmmlib.tools.profile_fit.baum_welch import Estimate, Trainer
from hmmlib.tools.profile_fit.clades import CladeSampler, Draw, Indices, seat_count
from hmmlib.tools.profile_fit.prior import MOVE_PSEUDOCOUNTS, USUAL_MOVES, Prior

_COUNTS_AT_ONCE = 1 << 22
_CELLS, _CELLS_A_SYMBOL = 1.5e9, 40
_SITES, _FEWEST_SWEEPS = 2000, 4  # Long records leave little doubt about their clades.
_MISALIGNED = 0.04  # nats of linkage that aligning independent words makes, for a nat of their paths' entropy
_DECISIVE = 10  # nats
_SLACK = 0.15  # the share by which more even weights may raise the variance
_HEAVIEST = 2  # typical weight; otherwise weights sum to the number of distinct records


class Kinship(NamedTuple):
    """A weight for each record, and the number of independent records that they are then worth.

    Gaps change more slowly than letters, so relatives can be worth fewer records for the transitions.
    """

    weights: Floats
    for_letters: float
    for_gaps: float
    likely: bool = True  # False if relatives are only allowed for, as a possibility


def _aligned(seqs: Sequences, profile: Arrays, trainer: Trainer) -> Indices:
    """By record: each match state's letter, then the move out of each; -1 where none is probable."""
    step, rows = max(_COUNTS_AT_ONCE // sum(table.size for table in profile), 8), []
    for first in range(0, len(seqs), step):
        records = Records(seqs[first : first + step], trainer.prior.alphabet)
        counts = records.expected_counts(profile, by_record=True)[1]
        trainer.advance(int(records.lengths.sum()) * len(profile.transitions))
        uses = counts.match, counts.transitions[:, :, M]
        rows.append(np.hstack([np.where(each.max(2) > 0.5, each.argmax(2), -1) for each in uses]))
    return np.concatenate(rows)


def _totals(symbols: Indices, width: int, weights: Floats | float = 1.0) -> Floats:
    """The weight of the records that have each symbol at each site."""
    sites, seen = symbols.shape[1], symbols >= 0
    places, each = np.arange(sites) * width + symbols, (seen.T * weights).T
    return np.bincount(places[seen], each[seen], sites * width).astype(float).reshape(sites, width) + 1e-9


def _normalised(rows: Floats) -> Floats:
    return rows / rows.sum(-1, keepdims=True)


def _columns(counts: Floats, prior: Prior, rng: np.random.Generator) -> Floats:
    """The sites' probabilities, drawn from their posterior."""
    nodes, size, posterior = len(counts) // 2, len(prior.alphabet), counts.copy()
    posterior[:nodes, :size] += prior.columns(counts[:nodes, :size])[0]
    posterior[nodes:, :3] += MOVE_PSEUDOCOUNTS[M] * USUAL_MOVES[M]
    return _normalised(rng.gamma(posterior) + 1e-9)


def _draws(
    symbols: Indices, width: int, hopeless: float, trainer: Trainer, rng: np.random.Generator
) -> Iterator[tuple[Draw, Draw]]:
    """The records' clades and those of their founders, once the sampler has left its start.

    They end early if the clades gain fewer nats than `hopeless`.
    """
    # A large clade passes for the profile itself until its records weigh less. So the chain starts from
    # columns that favour the odd records: by Henikoff's weights, cubed.
    counts, sites = _totals(symbols, width), np.arange(symbols.shape[1])
    votes = ((symbols >= 0) / (counts[sites, symbols] * (counts > 0.5).sum(1)).clip(1)).sum(1) + 1e-9
    counts = _totals(symbols, width, votes**3 / (votes**3).mean())
    cells = symbols.size * (seat_count(*symbols.shape) + _CELLS_A_SYMBOL * width)
    sweeps = max(int(min(_CELLS / cells, _SITES / len(sites))), _FEWEST_SWEEPS)
    records, founders = CladeSampler(len(symbols), rng), CladeSampler(len(symbols), rng)
    for number in range(sweeps):
        columns = _columns(counts, trainer.prior, rng)
        near = records.sweep(symbols, columns)
        if number and near.gains.sum() < hopeless:
            return
        founders.forget()  # They are not those of the last sweep.
        founders.sweep(near.founders, columns)
        far = founders.sweep(near.founders, columns)
        counts = near.redrawn + far.redrawn + _totals(far.founders, width)
        trainer.advance(cells)
        if number >= sweeps // 3:
            yield near, far


def _shared(weights: Floats, near: Draw, far: Draw) -> Floats:
    """For each record, the sum of the other records' weights times their correlations with it."""

    def within(labels: Indices, kept: Floats) -> Floats:
        return kept * np.bincount(labels, weights * kept)[labels]

    once, twice = near.kept[near.labels], (near.kept * far.kept[far.labels])[near.labels]
    cousins = within(far.labels[near.labels], twice) - within(near.labels, twice)
    # A record that found no seat is taken to have the relatives of the median clade that did.
    seats, sizes = seat_count(len(weights), near.founders.shape[1]), np.bincount(near.labels)
    middle = min(seats, len(sizes)) // 2
    unmet = np.where(near.labels < seats, 0, weights * (sizes[middle] - 1) * near.kept[middle] ** 2)
    return within(near.labels, once) - weights * once**2 + cousins + unmet


def _weighed(near: Draw, far: Draw, slack: float) -> tuple[Floats, Floats]:
    """Weights, and what they are worth for letters and for gaps.

    One over the size of a record's kin gives about the least variance. The weights step from there towards
    equal ones, until it has risen by the share `slack`. That rise is the square of the step.
    """
    kin = 1 + _shared(np.ones(len(near.labels)), near, far)
    step = np.sqrt(slack / max(kin.mean() * (1 / kin).mean() - 1, slack, 1e-9))
    weights = (1 - step) * _normalised(1 / kin) + step / len(kin)
    in_full = (each._replace(kept=np.ones_like(each.kept)) for each in (near, far))
    shared = weights @ np.transpose([_shared(weights, near, far), _shared(weights, *in_full)])
    return weights, estimability.effective_count(1, weights @ weights, shared)


def _pooled(
    draws: list[tuple[Draw, Draw]], chance: float, letters: Indices, width: int, slack: float
) -> tuple[Floats, Floats, float]:
    """The mean weights, the mean variances for letters and gaps, and the scatter of the estimates.

    The `draws` share the probability `chance`, and independence has the rest.
    """
    count = len(letters)
    found = [_weighed(*draw, slack) for draw in draws] + [(np.full(count, 1 / count), np.full(2, count))]
    weights, worth = map(np.array, zip(*found, strict=True))
    shares = np.append(np.full(len(draws), chance / len(draws)), 1 - chance)
    estimates = _normalised(np.array([_totals(letters, width, each) for each in weights]))
    mean = np.tensordot(shares, estimates, 1)
    scatter = shares @ ((estimates - mean) ** 2).sum((1, 2)) / estimability.labelled_variance(mean, 1).sum()
    return shares @ weights, shares @ (1 / worth), float(scatter)


def kinship(seqs: Sequences, estimate: Estimate, trainer: Trainer, rng: np.random.Generator) -> Kinship:
    """The kinship of the distinct `seqs`, aligned by `estimate`. `trainer` weighs each by its draws."""
    total, nodes, width = trainer.count, estimate.length, max(len(trainer.prior.alphabet), 3)
    independent = Kinship(trainer.weights, total, total, False)
    if total < 3 or nodes < 2:
        return independent
    rows = np.arange(len(seqs)).repeat(trainer.weights.astype(int))
    symbols = _aligned(seqs, estimate.arrays, trainer)[rows]
    misaligned = _MISALIGNED * estimate.entropy * total
    if not (draws := list(_draws(symbols, width, misaligned / 2 - _DECISIVE, trainer, rng))):
        return independent

    # The harmonic mean over the draws predicts a record as if it had been left out.
    gain = (np.log(len(draws)) - logsumexp([-near.gains for near, _ in draws], 0)).sum()
    chance = float(expit(gain - misaligned))
    weights, variances, scatter = _pooled(draws, chance, symbols[:, :nodes], width, 0)
    # Even weights predict further members of the same clades better. Doubt has evened them in part already.
    if (slack := _SLACK - scatter / variances[0]) > 0:
        weights, variances, scatter = _pooled(draws, chance, symbols[:, :nodes], width, slack)
    for_letters, for_gaps = (1 / (variances + scatter)).tolist()
    if chance < 0.5:
        return Kinship(trainer.weights, for_letters, for_gaps, False)
    weights *= min(len(seqs), _HEAVIEST / float(weights @ weights))
    return Kinship(np.bincount(rows, weights).astype(float), for_letters, for_gaps)
