"""What a base of a long record tells on average: the expected Fisher information of the exact model.

The scores of successive blocks, each given the DNA before it, are uncorrelated. So the information per
base is the mean square of one block's score over its length. Each score is exact, and the mean is taken
over a fixed lattice of draws. Most draws have a site planted in the block and are weighted back, so the
cost and the accuracy do not depend on how rare sites are.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from hmmlib.formulas import planning
from hmmlib.sites.energies import NEARLY_ZERO, matrix_to_energies, with_some_t
from hmmlib.sites.pieces import Floats, Integers
from hmmlib.sites.prior import returns
from hmmlib.sites.vectors import kernel, load4, load8, store
from hmmlib.threads import map_threads

if TYPE_CHECKING:
    from hmmlib.sites.model import SiteModel

MAX_WIDTH = 100
_POINTS, _MULTIPLIER = 32749, 1571  # a Korobov lattice
_TASK = 2048  # draws that a thread takes at a time
_UNPLANTED = 0.125  # the share of draws that come from the model as it is
_LONGEST = 800  # bases in a draw; its probability, doubled at each base, then fits a float
_UNSEEN = 4  # the letter beyond the ends of a draw
BLOCK, EPS, SEED = 3, 1.0, 0


class Rates(NamedTuple):
    """What one base of a long record is worth.

    `information` has the parameters of `SiteModel.information`. `divergence` is the mean log-likelihood
    ratio against background alone. `covariance` is the Cramer-Rao bound for the `4 * width` probabilities,
    with the density unknown too; it is huge along directions that the data cannot determine.
    """

    information: Floats
    divergence: float
    covariance: Floats


def rates(model: SiteModel, samples: int = _POINTS) -> Rates:
    """The `Rates` of `model`, from at least `samples` draws, which are the same in every call."""
    width, rate, p = model.width, model.rate, model.background.probabilities
    if width > MAX_WIDTH:
        raise ValueError(f"the exact expected information needs a width of at most {MAX_WIDTH}, not {width}")
    block = BLOCK * width
    # The DNA before the block must outlast the order in which dense sites line up.
    chances = returns(width, rate, _LONGEST)[:, 0]
    memory = np.flatnonzero(abs(chances * (1 + width * rate) - 1) > 0.05).max(initial=0)
    past = min(int(max(memory, width)) + width + model.background.order, _LONGEST - block)

    # Planted sites are made a little vaguer than real ones, so that rare bases are drawn too.
    pwm, blur = np.maximum(model.pwm, NEARLY_ZERO), EPS / (width + 2)
    vague = (1 - blur) * pwm + blur / 4
    motifs = np.array([m for q in (pwm, vague) for m in (q, q[::-1, ::-1] if model.both_strands else q)])
    contexts = model.background.contexts
    thresholds = np.concatenate([contexts, *motifs]).cumsum(axis=1)
    tables = _word_tables(2 * motifs)
    dimensions = 2 + past + block + 2 * ((past + block) // (width + 1) + 3)
    steps = np.array([pow(_MULTIPLIER, j, _POINTS) / _POINTS for j in range(dimensions)])

    def moments(task: tuple[Floats, int]) -> tuple[Floats, Floats, Floats]:
        shift, first = task
        start, count = (shift + first * steps) % 1, min(_TASK, _POINTS - first)
        scores, weights, ratios = _draw_scores(
            start, steps, count, thresholds, contexts, tables, pwm, rate, model.both_strands, past, block
        )
        return scores.T @ scores, weights, ratios

    shifts = np.random.default_rng(SEED).random((-(-samples // _POINTS), dimensions))
    parts = map_threads(moments, [(shift, first) for shift in shifts for first in range(0, _POINTS, _TASK)])
    squares, weights, ratios = zip(*parts, strict=True)
    square = sum(squares) / (len(shifts) * _POINTS)
    gram, cross, drawn = square[:-3, :-3], square[:-3, -3:], square[-3:, -3:]
    if model.background.order == 0:
        # The part of the score that follows base composition has a known mean square, and needs no draws.
        slopes = cross @ np.linalg.pinv(drawn, hermitian=True)
        gram = gram + slopes @ (_composition_square(motifs[:2], p, rate, block) - drawn) @ slopes.T
    gram = gram / block

    some_t = with_some_t(model.pwm)
    scale = np.append(some_t, rate * (1 - rate) / (1 + width * rate) / model.fugacity)  # the last is da/dz
    return Rates(
        matrix_to_energies(gram * scale * scale[:, None], some_t),
        _divergence(np.concatenate(weights), np.concatenate(ratios)) / block,
        _covariance(gram, pwm),
    )


def _word_tables(motifs: Floats) -> Floats:
    """For each four columns, the product of each motif's entries by word in base 5."""
    groups = (motifs.shape[1] + 3) // 4
    columns = np.ones((4 * groups, 5, len(motifs)))
    columns[: motifs.shape[1], :4] = motifs.transpose(1, 2, 0)
    return np.einsum("tam,tbm,tcm,tdm->tabcdm", *(columns[i::4] for i in range(4)), order="C").ravel()


def _composition_square(strands: Floats, p: Floats, rate: float, block: int) -> Floats:
    """The mean of c c^T, where c is the number of A, C and G in a block, less the background's mean."""
    width = strands.shape[1]
    excess, density = strands - p, rate / (1 + width * rate)
    # Two bases lie in one site, or in two sites whose starts are a given distance apart.
    square = sum(
        (block - abs(lag))
        * density
        / 2
        * np.einsum(
            "sia,sib->ab",
            excess[:, max(lag, 0) : width + min(lag, 0)],
            excess[:, max(-lag, 0) : width - max(lag, 0)],
        )
        for lag in range(1 - width, width)
        if lag
    ) + np.zeros((4, 4))
    mean, chances = excess.mean(axis=0), returns(width, rate, block)[:, 0]
    gaps = np.arange(block)
    follows = density * rate * chances[np.minimum(gaps, len(chances) - 1)]
    lags = width + 1 + np.arange(width) - np.arange(width)[:, None]
    apart = mean.T @ (np.maximum(block - lags[..., None] - gaps, 0) @ follows) @ mean
    letters = p + density * mean.sum(axis=0)
    single = (np.eye(4) - p).T * letters @ (np.eye(4) - p)
    return (square + apart + apart.T + block * single)[:3, :3]


def _divergence(weights: Floats, ratios: Floats) -> float:
    """The mean log of the likelihood ratios R, steadied by the fact that the mean of 1 / R is 1."""
    ratios = np.maximum(ratios, 1e-15)
    terms, control = weights * planning.divergence_term(ratios - 1) / ratios, weights * (1 / ratios - 1)
    spread = control - control.mean()
    slope = terms @ spread / max(spread @ spread, 1e-300)
    return max(float(terms.mean() - slope * control.mean()), 0.0)


def _covariance(gram: Floats, pwm: Floats) -> Floats:
    """Invert the information with each position's commonest base, not T, taking the remaining probability."""
    free = np.append(np.arange(4) != pwm.argmax(axis=1)[:, None], True)
    moves = np.eye(len(gram))
    moves[np.repeat(4 * np.arange(len(pwm)) + pwm.argmax(axis=1), 4), np.arange(pwm.size)] = -1
    moves = moves[:, free]
    moves /= np.sqrt(np.maximum(np.diag(moves.T @ gram @ moves), 1e-100))
    values, vectors = np.linalg.eigh(moves.T @ gram @ moves)
    root = moves[:-1] @ vectors / np.sqrt(np.maximum(values, 1e-14))
    return root @ root.T


@kernel
def _place_sites(
    point: Floats, rows: Integers, first_row: int, width: int, rate: float, past: int, length: int
) -> int:
    """Mark each base in a site with its row of thresholds; give the start of the site that was placed first."""
    rows[:] = -1
    kind = 2 * (point[0] >= _UNPLANTED)
    if kind:
        anchor = past - width + int((point[0] - _UNPLANTED) / (1 - _UNPLANTED) * (length - past + width))
    else:  # the base before the draw is in a site, or else it is the one that must follow a site
        chance = point[0] / _UNPLANTED * (1 + width * rate)
        anchor = -1 - min(int(chance / rate), width) if chance < width * rate else -1 - width
    used = 2 + length
    for direction in -1, 1:
        start, motif = anchor, kind + (point[1] < 0.5)
        while -width - 1 <= start < length:
            for i in range(max(-start, 0), min(width, length - start)):
                rows[start + i] = first_row + motif * width + i
            gap = min(np.log1p(-point[used]) / np.log1p(-rate), 2.0 * length)
            start, motif = start + direction * (width + 1 + int(gap)), int(point[used + 1] < 0.5)
            used += 2
    return anchor


@kernel
def _solve(
    letters: Integers,
    emissions: Floats,
    length: int,
    tables: Floats,
    width: int,
    rate: float,
    work: Floats,
    counts: Floats,
) -> tuple[float, float]:
    """Forward and backward over the first `length` letters of a stationary chain.

    Gives their probability and its log-derivative in the rate, and leaves expected `counts[base, column,
    strand]`. Windows are indexed from `width` before the first letter. `work[1]` is left with the
    posterior that each would have as a planted site.
    """
    windows, groups = length + width, (width + 3) // 4
    before, planted, after, words, weights, chances = (
        work[0],
        work[1],
        work[2],
        work[3].view(np.int64),
        work[4],
        work[5],
    )
    word = 624
    for t in range(-width, length + 4 * groups):
        word = words[t + width] = 5 * (word % 125) + (letters[t] if 0 <= t < length else _UNSEEN)
    for x in range(windows):
        product = load4(tables, 4 * words[np.uint64(x + 3)])
        for t in range(1, groups):
            product *= load4(tables, 2500 * t + 4 * words[np.uint64(x + 3 + 4 * t)])
        store(weights, 4 * x, product * (rate / 2))

    # `before[x]` and `after[x]` belong to a background base just before window x.
    before[: width + 1] = value = 1 / (1 + width * rate)
    for t in range(length):
        at = np.uint64(t)
        value = value * (emissions[at] * (1 - rate)) + emissions[at] * before[at] * (
            weights[np.uint64(4 * t)] + weights[np.uint64(4 * t + 1)]
        )
        before[np.uint64(t + width + 1)] = value
    after[windows : windows + width + 1] = 1.0
    total = value
    for x in range(length, windows):
        total += before[x] * (weights[4 * x] + weights[4 * x + 1])
    value, entries, stays = 1 / total, 0.0, 0.0
    after[windows : windows + width + 1] = value
    for x in range(windows - 1, -1, -1):
        at, t = np.uint64(x), x - width
        onward = after[np.uint64(x + width + 1)] * (emissions[np.uint64(x)] if x < length else 1.0)
        around = before[at] * onward
        plus, minus = weights[np.uint64(4 * x)], weights[np.uint64(4 * x + 1)]
        chances[np.uint64(2 * (windows - 1 - x))], chances[np.uint64(2 * (windows - 1 - x) + 1)] = (
            plus * around,
            minus * around,
        )
        planted[at] = (weights[np.uint64(4 * x + 2)] + weights[np.uint64(4 * x + 3)]) * around
        entries += (plus + minus) * around
        if t >= 0:
            stay = emissions[np.uint64(t)] * (1 - rate)
            stays += before[at] * stay * value
            value = value * stay + (plus + minus) * onward
            after[at] = value
    counts[:] = 0.0
    for t in range(length):
        row = letters[np.uint64(t)] * counts.shape[1]
        for i in range(0, 2 * width, 8):
            store(counts, row + i, load8(counts, row + i) + load8(chances, 2 * (length - 1 - t) + i))
    return total, entries / rate - stays / (1 - rate) - width / (1 + width * rate)


@kernel
def _draw_scores(
    point: Floats,
    steps: Floats,
    count: int,
    thresholds: Floats,
    contexts: Floats,
    tables: Floats,
    pwm: Floats,
    rate: float,
    both_strands: bool,
    past: int,
    block: int,
) -> tuple[Floats, Floats, Floats]:
    """For `count` lattice points, the draw's scores, its importance weight and its block's likelihood ratio.

    A row of scores holds derivatives in the probabilities and the rate, then the block's excess of A, C
    and G, all times the root of the weight.
    """
    width, length, full = len(pwm), past + block, len(contexts) // 2
    scores, weights, ratios = np.empty((count, 4 * width + 4)), np.empty(count), np.empty(count)
    rows, letters, emissions = np.empty(length, np.int64), np.empty(length, np.int64), np.empty(length)
    work, counts = np.zeros((6, 4 * (length + 2 * width + 8))), np.empty((2, 4, 8 * ((width + 3) // 4)))
    for k in range(count):
        anchor = _place_sites(point, rows, len(contexts), width, rate, past, length)
        context, background, score = 1, 1.0, scores[k]
        score[-3:] = 0.0
        at = -anchor % length  # a column of the planted site always uses the same coordinate
        for t in range(length):
            draw, row = point[np.uint64(2 + at)], np.uint64(context if rows[t] < 0 else rows[t])
            base = (draw >= thresholds[row, 0]) + (draw >= thresholds[row, 1]) + (draw >= thresholds[row, 2])
            letters[t], emissions[t] = base, 2 * contexts[np.uint64(context), np.uint64(base)]
            context, at = 4 * context + base, at + 1 if at + 1 < length else 0
            if context >= 2 * full:
                context = full | context & full - 1
        a = c = g = 0
        for t in range(past, length):
            background *= emissions[t]
            a, c, g = a + (letters[t] == 0), c + (letters[t] == 1), g + (letters[t] == 2)
        earlier, earlier_slope = _solve(letters, emissions, past, tables, width, rate, work, counts[0])
        total, slope = _solve(letters, emissions, length, tables, width, rate, work, counts[1])
        planted = work[1, past : length + width].sum() * (1 + width * rate) / (rate * (block + width))
        weights[k], ratios[k] = 1 / (_UNPLANTED + (1 - _UNPLANTED) * planted), total / earlier / background
        root = np.sqrt(weights[k])
        for i in range(width):
            mirror = 2 * (width - 1 - i) + 1 if both_strands else 2 * i + 1
            sites = 0.0
            for base in range(4):
                other = 3 - base if both_strands else base
                gained = (
                    counts[1, base, 2 * i]
                    - counts[0, base, 2 * i]
                    + (counts[1, other, mirror] - counts[0, other, mirror])
                )
                score[4 * i + base] = gained / pwm[i, base]
                sites += gained
            for base in range(4):
                score[4 * i + base] = (score[4 * i + base] - sites) * root
        score[-4] = (slope - earlier_slope) * root
        for base, found in enumerate((a, c, g)):
            score[4 * width + 1 + base] = (found - block * contexts[1, base]) * root
        for j in range(len(point)):
            point[j] += steps[j] - (point[j] + steps[j] >= 1)
    return scores, weights, ratios
