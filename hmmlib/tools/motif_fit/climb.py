"""Baum-Welch on the exact likelihood, accelerated."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from hmmlib.formulas import fitting
from hmmlib.sites.background import MarkovBackground
from hmmlib.sites.coordinates import from_logs, to_logs
from hmmlib.sites.empty_box import best_density
from hmmlib.sites.inference.scan import Expectation, Scan
from hmmlib.sites.rods import Rods
from hmmlib.sites.runs import Floats, Runs

PSEUDOCOUNT = 0.25
FEWEST_SITES = 1e-3  # Keeps the density of a motif that occurs nowhere off zero.


class Candidate(NamedTuple):
    """A model, with what one E step says of it."""

    pwm: Floats
    density: float
    background: MarkovBackground
    both_strands: bool
    log_ratio: float
    counts: Floats

    @property
    def sites(self) -> float:
        return float(self.counts[0].sum())

    @property
    def width(self) -> int:
        return len(self.pwm)

    def scan(self, data: Runs) -> Scan:
        return Scan(data, Rods(self.pwm, self.density, self.background, self.both_strands))


def to_pwm(counts: Floats) -> Floats:
    """The M step for the probabilities."""
    return fitting.site_probability(counts, counts.sum(1, keepdims=True), PSEUDOCOUNT)


def to_density(data: Runs, width: int, sites: float) -> float:
    """The M step for the density."""
    return best_density(data, width, max(sites, FEWEST_SITES))


def outside(words: Floats, seen: Expectation) -> Floats:
    """The counts of context and base that are left to the background, after an E step with `covered`."""
    assert seen.covered is not None
    return np.maximum(words - seen.covered, 0)


def climb(
    data: Runs,
    pwm: Floats,
    density: float,
    background: MarkovBackground,
    both_strands: bool,
    *,
    cycles: int,
    tolerance: float = 0.02,
    with_background: bool = False,
) -> Candidate:
    """Raise the likelihood for at most `cycles` of two EM steps, or until a cycle gains under `tolerance`.

    The background stays as it is, unless it is to be fitted `with_background`.
    """
    width, words = len(pwm), data.transition_counts(background.order)

    def pack(pwm: Floats, density: float, table: Floats) -> Floats:
        return to_logs(np.concatenate([pwm, table]) if with_background else pwm, density, width)

    def step(point: Floats) -> tuple[float, Floats, Candidate]:
        rows, density = from_logs(point, width)
        pwm, table = rows[:width], rows[width:]
        chain = MarkovBackground(table) if with_background else background
        seen = Scan(data, Rods(pwm, density, chain, both_strands)).expect(covered=with_background)
        height = seen.log_ratio + PSEUDOCOUNT * np.log(rows).sum()
        if with_background:
            height += (words * np.log(table)).sum()
            table = to_pwm(outside(words, seen))
        following = pack(to_pwm(seen.counts), to_density(data, width, seen.sites), table)
        return height, following, Candidate(pwm, density, chain, both_strands, seen.log_ratio, seen.counts)

    return _squarem(step, pack(pwm, density, background.transitions), cycles, tolerance)


def _squarem(
    step: Callable[[Floats], tuple[float, Floats, Candidate]], point: Floats, cycles: int, tolerance: float
) -> Candidate:
    """Extrapolate along two EM steps, and fall back on them if that loses height (Varadhan and Roland)."""
    height, once, candidate = step(point)
    longest = 2.0
    for _ in range(cycles):
        start = height
        passed, twice, _ = step(once)
        move, bend = once - point, twice - 2 * once + point
        stride = min(max(math.sqrt((move @ move) / (bend @ bend + 1e-300)), 1.0), longest)
        point = point + 2 * stride * move + stride**2 * bend
        height, once, candidate = step(point)
        if stride > 1 and not height >= passed:
            point, longest = twice, max(stride / 4, 1.0)
            height, once, candidate = step(point)
        elif stride == longest:
            longest *= 4
        if height - start < tolerance:
            break
    return candidate
