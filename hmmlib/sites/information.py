"""What a base of a long record tells on average: the expected Fisher information of the exact model.

The scores of successive blocks, each given the DNA before it, are uncorrelated. So the information per
base is the mean square of one block's score over its length. Each score is exact, and the mean is taken
over a fixed lattice of draws. Most draws have a site planted in the block and are weighted back, so the
cost and the accuracy do not depend on how rare sites are.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from hmmlib.formulas import planning, rod_steps
from hmmlib.seeds import Seed, generator
from hmmlib.sites.coordinates import (
    NEARLY_ZERO,
    clipped_inverse_root,
    free_moves,
    matrix_to_energies,
    with_some_t,
)
from hmmlib.sites.empty_box import returns
from hmmlib.sites.importance_sampler import Design, score_draws
from hmmlib.sites.rods import Rods
from hmmlib.sites.runs import Floats
from hmmlib.threads import map_threads

MAX_WIDTH = 100
POINTS = 32749  # of a Korobov lattice, whose multiplier spreads pairs and triples of nearby coordinates well
_MULTIPLIER = 4234
_SURPRISE = 6  # standard errors
_TASK = 2048  # draws that a thread takes at a time
_LONGEST = 800  # bases in a draw, so that its probability fits a float


class Rates(NamedTuple):
    """What one base of a long record is worth.

    `information` has the parameters of `SiteModel.information`. `divergence` is the mean log-likelihood
    ratio against background alone. `joint_covariance` is the Cramer-Rao bound for the `4 * width`
    probabilities and then the switching rate; it is huge along directions that the data cannot determine.
    """

    information: Floats
    divergence: float
    joint_covariance: Floats

    @property
    def covariance(self) -> Floats:
        """The bound for the probabilities alone, with the density unknown too."""
        return self.joint_covariance[:-1, :-1]


def rates(model: Rods, samples: int = POINTS, seed: Seed = 0) -> Rates:
    """The `Rates` of `model`, from at least `samples` draws: the lattice, shifted as often as it takes."""
    design = _design(model)
    step = np.array([pow(_MULTIPLIER, j, POINTS) / POINTS for j in range(design.dimensions)])
    shifts = generator(seed).random((-(-samples // POINTS), design.dimensions))

    def work(task: tuple[Floats, int]) -> tuple[Floats, Floats, Floats]:
        shift, first = task
        scores, weights, log_ratios = score_draws(
            design, (shift + first * step) % 1, step, min(_TASK, POINTS - first)
        )
        return scores.T @ scores, weights, log_ratios

    tasks = [(shift, first) for shift in shifts for first in range(0, POINTS, _TASK)]
    squares, weights, log_ratios = zip(*map_threads(work, tasks), strict=True)
    square = np.sum(squares, axis=0) / (len(shifts) * POINTS * design.block)
    gram, cross, drawn = square[:-3, :-3], square[:-3, -3:], square[-3:, -3:]
    if model.background.order == 0:
        # The part of the score that follows base composition has a known mean square, and needs no draws.
        slopes = cross @ np.linalg.pinv(drawn, hermitian=True)
        gram = gram + slopes @ (_composition_square(model, design.block) - drawn) @ slopes.T

    pwm, rate = with_some_t(model.pwm), model.rate
    scale = np.append(pwm, rod_steps.rate_slope(rate, model.width) / model.fugacity)
    return Rates(
        matrix_to_energies(gram * scale * scale[:, None], pwm),
        _divergence(np.concatenate(weights), np.concatenate(log_ratios)) / design.block,
        _covariance(gram, design.pwm),
    )


def _design(model: Rods) -> Design:
    width, rate, background = model.width, model.rate, model.background
    if width > MAX_WIDTH:
        raise ValueError(f"the exact expected information needs a width of at most {MAX_WIDTH}, not {width}")
    # The DNA before the block must outlast the order in which dense sites line up.
    unsettled = abs(returns(width, rate, _LONGEST)[:, 0] * (1 + width * rate) - 1) > 0.05
    block, memory = 3 * width, int(np.flatnonzero(unsettled).max(initial=width))
    past = min(memory + width + background.order, _LONGEST - block)

    # Planted sites are sharpened until they stand out, then blurred so that rare bases are drawn too.
    pwm, p = np.maximum(model.pwm, NEARLY_ZERO), background.probabilities
    sharpened = pwm * (pwm / p) ** np.linspace(0, 1, 17)[:, None, None]
    sharpened /= sharpened.sum(axis=2, keepdims=True)
    log_weights = np.log(model.fugacity) + (sharpened * np.log(pwm / p)).sum(axis=(1, 2))
    blur = 1.5 / (width + 2)
    planted = (1 - blur) * sharpened[abs(log_weights - 3).argmin()] + blur / 4
    return Design.of(Rods(pwm, model.density, background, model.both_strands), planted, past, block)


def _composition_square(model: Rods, block: int) -> Floats:
    """The mean of c c^T per base, where c is a block's number of A, C and G less the background's mean."""
    width, rate, p, strands = model.width, model.rate, model.background.probabilities, model.orientations
    emissions = np.concatenate([p[None], *strands])
    steps = np.eye(len(emissions), k=1)
    steps[::width] = 0
    steps[width::width, 0], steps[0, 0], steps[0, 1::width] = 1, 1 - rate, rate / len(strands)
    law = np.append(1, np.full(len(emissions) - 1, rate / len(strands))) / (1 + width * rate)
    excess = np.eye(4) - p
    square, ahead = excess.T * (law @ emissions) @ excess, emissions - p
    for lag in range(1, block):
        ahead = steps @ ahead
        pair = (1 - lag / block) * (emissions - p).T * law @ ahead
        square += pair + pair.T
    return square[:3, :3]


def _divergence(weights: Floats, log_ratios: Floats) -> float:
    """The mean log of the likelihood ratios R, steadied by the fact that the mean of 1 / R is 1."""
    clipped = np.clip(log_ratios, -30, 30)  # beyond this, a term is linear in log R
    terms = planning.divergence_term(np.expm1(clipped)) / np.exp(clipped) + (log_ratios - clipped)
    terms, control = weights * terms, weights * np.expm1(-clipped)
    spread = control - control.mean()
    if abs(control.sum()) > _SURPRISE * np.linalg.norm(spread) + 1e-12 * len(control):  # beyond rounding too
        # Among packed sites, the draws of small R that the mean of 1 / R rests on are too rare to meet.
        return max(float((weights * log_ratios).mean()), 0.0)
    slope = terms @ spread / max(spread @ spread, 1e-300)
    return max(float(terms.mean() - slope * control.mean()), 0.0)


def _covariance(gram: Floats, pwm: Floats) -> Floats:
    """Invert the information with each position's commonest base, not T, taking the remaining probability."""
    moves = free_moves(pwm)
    root = moves @ clipped_inverse_root(moves.T @ gram @ moves, 1e-14)
    return root @ root.T
