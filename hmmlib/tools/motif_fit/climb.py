"""Baum-Welch on the exact likelihood, accelerated."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias, TypeVar

import numpy as np

from hmmlib.compiling import inlined, kernel
from hmmlib.formulas import fitting, hard_rods
from hmmlib.sites.background import MarkovBackground
from hmmlib.sites.coordinates import from_logs, to_logs
from hmmlib.sites.empty_box import best_rate, moments
from hmmlib.sites.inference.counting import count_sites
from hmmlib.sites.inference.scan import Scan
from hmmlib.sites.rods import Rods
from hmmlib.sites.runs import Floats, Integers
from hmmlib.sites.steps import density_at
from hmmlib.tools.motif_fit.sample import Sample, Whole, solve_whole
from hmmlib.tools.motif_fit.tuning import PSEUDOCOUNT

_FEWEST_SITES = 1e-3  # Keeps the density of a motif that occurs nowhere off zero.
_site_probability = inlined(fitting.site_probability)
_switching_rate, _fugacity = inlined(hard_rods.switching_rate), inlined(hard_rods.fugacity)

Data = TypeVar("Data")
Step: TypeAlias = tuple[float, Floats, float, Floats]  # the height, the next point, the log ratio, the counts


@dataclass(frozen=True, repr=False, eq=False)
class Candidate(Rods):
    """A model, with what one E step says of it."""

    log_ratio: float
    counts: Floats

    @property
    def sites(self) -> float:
        return float(self.counts[0].sum())


def climb(
    sample: Sample,
    pwm: Floats,
    sites: float,
    background: MarkovBackground,
    both_strands: bool,
    cycles: int,
    tolerance: float = 0.02,
) -> Candidate:
    """Raise the likelihood for at most `cycles` of two EM steps, or until a cycle gains under `tolerance`.

    The sample's own chances stand in for `background`.
    """
    width, (lengths, repeats) = len(pwm), sample.blocks.length_counts
    start = starting_point(np.ascontiguousarray(pwm), width, sites, lengths, repeats)

    def scan_step(point: Floats, _: None) -> Step:
        pwm, density = from_logs(point, width)
        seen = Scan(sample.runs, Rods(pwm, density, background, both_strands)).expect()
        return _step_from(pwm, seen.log_ratio, seen.counts, lengths, repeats)

    log_ratio = math.nan
    if sample.whole is not None:
        point, log_ratio, counts = _climb_whole(sample.whole, both_strands, start, cycles, tolerance)
    if math.isnan(log_ratio):
        point, log_ratio, counts = squarem(scan_step, None, start, cycles, tolerance)
    return Candidate(*from_logs(point, width), background, both_strands, log_ratio, counts)


@kernel
def to_pwm(counts: Floats) -> Floats:
    """The M step for rows of probabilities."""
    pwm = np.empty((len(counts), 4))
    for i in range(len(counts)):
        total = counts[i, 0] + counts[i, 1] + counts[i, 2] + counts[i, 3]
        for base in range(4):
            pwm[i, base] = _site_probability(counts[i, base], total, PSEUDOCOUNT)
    return pwm


@kernel
def starting_point(rows: Floats, width: int, sites: float, lengths: Integers, repeats: Integers) -> Floats:
    """The point with these probabilities, at which runs of these lengths expect so many sites."""
    rate = best_rate(lengths, repeats, width, max(sites, _FEWEST_SITES))
    return to_logs(rows, density_at(rate, width), width)


def squarem(
    step: Callable[[Floats, Data], Step], data: Data, point: Floats, cycles: int, tolerance: float
) -> tuple[Floats, float, Floats]:
    """Extrapolate along two EM steps, and fall back on them if that loses height (Varadhan and Roland).

    It returns the last point, with its log ratio and counts. It runs compiled too.
    """
    height, once, log_ratio, counts = step(point, data)
    longest = 2.0
    for _ in range(cycles):
        start = height
        passed, twice = step(once, data)[:2]
        move, bend = once - point, twice - 2 * once + point
        stride = min(max(math.sqrt((move * move).sum() / ((bend * bend).sum() + 1e-300)), 1.0), longest)
        point = point + 2 * stride * move + stride**2 * bend
        height, once, log_ratio, counts = step(point, data)
        if stride > 1 and not height >= passed:
            point, longest = twice, max(stride / 4, 1.0)
            height, once, log_ratio, counts = step(point, data)
        elif stride == longest:
            longest *= 4
        if not height - start >= tolerance:
            break
    return point, log_ratio, counts


_compiled_squarem = inlined(squarem)


@kernel
def _step_from(pwm: Floats, log_ratio: float, counts: Floats, lengths: Integers, repeats: Integers) -> Step:
    following = starting_point(to_pwm(counts), len(pwm), counts[0].sum(), lengths, repeats)
    return log_ratio + PSEUDOCOUNT * np.log(pwm).sum(), following, log_ratio, counts


@kernel
def _whole_step(point: Floats, data: tuple[Whole, bool]) -> Step:
    """An EM step, which stays where it is with a height of NaN if weights could overflow."""
    (whole, both_strands), width = data, len(point) // 4
    pwm, density = from_logs(point, width)
    rate = _switching_rate(density, width)
    log_partition, posterior = solve_whole(whole, pwm, _fugacity(rate, width), both_strands)
    if not len(posterior):
        return np.nan, point, np.nan, pwm
    log_ratio = log_partition - (moments(whole.lengths, width, rate)[0] * whole.repeats).sum()
    counts = count_sites(whole.excerpt, 0, len(posterior), posterior, width)
    return _step_from(pwm, log_ratio, counts, whole.lengths, whole.repeats)


@kernel
def _climb_whole(
    whole: Whole, both_strands: bool, point: Floats, cycles: int, tolerance: float
) -> tuple[Floats, float, Floats]:
    return _compiled_squarem(_whole_step, (whole, both_strands), point, cycles, tolerance)
