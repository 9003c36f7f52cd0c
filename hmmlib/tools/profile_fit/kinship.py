"""How far a family's records are relatives, and how many independent records they are worth.

In short records a clade can pass for conservation, and strangers for kin, so no grouping is chosen. Clades,
the clades of their founders and the columns are drawn together. Each draw gives weights and a variance, and
so does independence. The fit takes the mean weights, and the mean variance plus the scatter of the estimates.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logsumexp

from hmmlib.formulas import estimability
from hmmlib.profiles.inference.scheduler import Records
from hmmlib.profiles.layout import Floats
from hmmlib.profiles.parameters import Arrays, M
from hmmlib.sequences import Sequences
from hmmlib.tools.profile_fit.baum_welch import NEGLIGIBLE, Estimate, Trainer
from hmmlib.tools.profile_fit.clades import CladeSampler, Draw, Indices, like_the_unseated, seat_count
from hmmlib.tools.profile_fit.prior import MOVE_PSEUDOCOUNTS, USUAL_MOVES, Prior

_COUNTS_AT_ONCE = 1 << 22
_CELLS, _CELLS_A_SYMBOL = 1.5e9, 40
_SITES, _FEWEST_SWEEPS = 2000, 4  # Long records leave little doubt about their clades.
_MOST_CHAINS, _SWEEPS_A_CHAIN, _FEW_CLADES = 4, 15, 4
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

    @property
    def worth(self) -> float:
        """The independent records that a weight of 1 stands for, where columns and edges are chosen."""
        return min(self.for_gaps / float(self.weights.sum()), 1) if self.likely else 1


def _aligned(seqs: Sequences, profile: Arrays, trainer: Trainer) -> Indices:
    """By record: each match state's letter, then the move out of each; -1 where none is probable."""
    step, rows = max(_COUNTS_AT_ONCE // sum(table.size for table in profile), 8), []
    for first in range(0, len(seqs), step):
        records = Records(seqs[first : first + step], trainer.prior.alphabet)
        counts = records.expected_counts(profile, by_record=True, negligible=NEGLIGIBLE)[1]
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


def _chain(
    symbols: Indices, counts: Floats, records: CladeSampler, held: int, hopeless: float, prior: Prior
) -> Iterator[tuple[Draw, Draw]]:
    """Draws of the records' clades and of their founders', after `held` sweeps under fixed columns.

    They end if neither of the first two gains more than `hopeless`. One of them may dip as the columns move.
    """
    rng, best = records.rng, -np.inf
    founders, columns = CladeSampler(len(symbols), rng), _columns(counts, prior, rng)
    for _ in range(held):
        records.sweep(symbols, columns)
    for number in itertools.count():
        near = records.sweep(symbols, columns)
        if (best := max(best, near.gains.sum())) < hopeless and number:
            return
        founders.forget()  # They are not those of the last sweep.
        founders.sweep(near.founders, columns)
        far = founders.sweep(near.founders, columns)
        yield near, far
        columns = _columns(near.redrawn + far.redrawn + _totals(far.founders, counts.shape[1]), prior, rng)


def _draws(
    symbols: Indices, width: int, hopeless: float, trainer: Trainer, rng: np.random.Generator
) -> list[tuple[Draw, Draw]]:
    """The draws of several chains, once they have left their starts; none if the clades gain only `hopeless`.

    One record's move does not turn a conserved profile into a large clade, or back. So the first chain starts
    by expecting strangers, and the last by expecting a few clades.
    """
    # A large clade passes for the profile itself until its records weigh less. So the chains start from
    # columns that favour the odd records: by Henikoff's weights, cubed.
    counts, sites = _totals(symbols, width), np.arange(symbols.shape[1])
    votes = ((symbols >= 0) / (counts[sites, symbols] * (counts > 0.5).sum(1)).clip(1)).sum(1) + 1e-9
    counts = _totals(symbols, width, votes**3 / (votes**3).mean())
    cells = symbols.size * (seat_count(*symbols.shape) + _CELLS_A_SYMBOL * width)
    budget = max(int(min(_CELLS / cells, _SITES / len(sites))), _FEWEST_SWEEPS)
    chains = int(np.clip(budget // _SWEEPS_A_CHAIN, 1, _MOST_CHAINS))
    sweeps, draws = budget // chains, list[tuple[Draw, Draw]]()
    for rank, novelty in enumerate(np.geomspace(len(symbols), _FEW_CLADES, chains).tolist()):
        held, records = rank * sweeps // (3 * chains), CladeSampler(novelty, rng)
        chain = _chain(symbols, counts, records, held, -np.inf if rank else hopeless, trainer.prior)
        for number, draw in zip(range(held, sweeps), chain, strict=False):
            trainer.advance(cells)
            if number >= sweeps // 3:
                draws.append(draw)
        if not draws:
            break
    return draws


def _shared(weights: Floats, near: Draw, far: Draw) -> Floats:
    """For each record, the sum of the other records' weights times their correlations with it."""

    def within(labels: Indices, kept: Floats) -> Floats:
        return kept * np.bincount(labels, weights * kept)[labels]

    once, twice = near.kept[near.labels], (near.kept * far.kept[far.labels])[near.labels]
    cousins = within(far.labels[near.labels], twice) - within(near.labels, twice)
    shared = within(near.labels, once) - weights * once**2 + cousins
    seats, sizes = seat_count(len(weights), near.founders.shape[1]), np.bincount(near.labels)
    if len(sizes) > seats:
        like = like_the_unseated(seats)
        unmet = np.average(((sizes - 1) * near.kept**2)[like], weights=sizes[like])
        shared += np.where(near.labels < seats, 0, weights * unmet)
    return shared


def _weighed(near: Draw, far: Draw, slack: float) -> tuple[Floats, Floats]:
    """Weights, and what they are worth for letters and for gaps.

    One over the size of a record's kin gives about the least variance. The weights step from there towards
    equal ones, until it has risen by the share `slack`. That rise is the square of the step.
    """
    kin = 1 + _shared(np.ones(len(near.labels)), near, far)
    step = np.sqrt(slack / max(kin.mean() * (1 / kin).mean() - 1, slack, 1e-9))
    weights = (1 - step) * _normalised(1 / kin) + step / len(kin)
    # Gaps change more slowly than letters. The square is about what pairs in real families show.
    gaps = (each._replace(kept=1 - (1 - each.kept) ** 2) for each in (near, far))
    shared = weights @ np.transpose([_shared(weights, near, far), _shared(weights, *gaps)])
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


def kinship(
    seqs: Sequences, estimate: Estimate, trainer: Trainer, rng: np.random.Generator, related: bool = False
) -> Kinship:
    """The kinship of the distinct `seqs`, aligned by `estimate`. `trainer` weighs each by its draws.

    If they are known to be `related`, independence is not considered.
    """
    total, nodes, width = trainer.count, estimate.length, max(len(trainer.prior.alphabet), 3)
    independent = Kinship(trainer.weights, total, total, False)
    if total < 3 or nodes < 2:
        return independent
    rows = np.arange(len(seqs)).repeat(trainer.weights.astype(int))
    symbols = _aligned(seqs, estimate.arrays, trainer)[rows]
    misaligned = -np.inf if related else _MISALIGNED * estimate.entropy * total
    if not (draws := _draws(symbols, width, misaligned / 2 - _DECISIVE, trainer, rng)):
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
