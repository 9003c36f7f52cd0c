"""Bases with their background probabilities, ready for the site model's engine."""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple

import numpy as np

from hmmlib.compiling import kernel
from hmmlib.sequences import Sequences
from hmmlib.sites.dna import LETTERS
from hmmlib.sites.inference.chunks import CHUNK
from hmmlib.sites.inference.counting import likely_windows
from hmmlib.sites.inference.overlaps import round_up
from hmmlib.sites.inference.recursion import solve
from hmmlib.sites.inference.scan import Scan
from hmmlib.sites.inference.weights import Factors, tabulate
from hmmlib.sites.rods import Rods
from hmmlib.sites.runs import Bytes, Excerpt, Floats, Integers, Runs, Singles, Stream, encode
from hmmlib.tools.motif_fit.blocks import Blocks
from hmmlib.vectors import aligned

_EVEN = np.full((2, 4), 0.25)  # the chain that an excerpt's corrections correct


class Whole(NamedTuple):
    """A sample in one excerpt, which kernels can solve without going through `Scan`.

    A test of small data makes thousands of E steps, each far shorter than the making of a `Scan`.
    """

    excerpt: Excerpt
    largest_correction: float
    lengths: Integers
    repeats: Integers


class Sample:
    """One row of `codes`, laid out as `blocks`, and the background's `chances` of each."""

    def __init__(self, blocks: Blocks, codes: Bytes, chances: Singles) -> None:
        self.blocks, self.codes, self.chances = blocks, codes, chances
        self.whole = None
        if len(codes) <= CHUNK:
            self.whole = Whole(*excerpt_of(codes, chances, blocks.heads), *blocks.length_counts)

    @cached_property
    def runs(self) -> Runs:
        return runs_of(self.codes).against(self.chances)

    def sites(self, motif: Rods, threshold: float) -> tuple[Integers, Integers, Floats]:
        """As `Scan.sites`."""
        if self.whole is not None:
            solved, starts, strands, chances = _likely_sites(
                self.whole, motif.pwm, motif.fugacity, motif.both_strands, threshold
            )
            if solved:
                return starts, strands, chances
        return Scan(self.runs, motif).sites(threshold)


def runs_of(codes: Bytes) -> Runs:
    """`codes` as one record."""
    return Runs(Sequences.from_packed(LETTERS.take(codes), np.array([0, len(codes)])))


@kernel
def excerpt_of(codes: Bytes, chances: Singles, heads: Integers) -> tuple[Excerpt, float]:
    """All of `codes`, whose runs begin at `heads`, and the largest of its corrections."""
    letters, corrections, least = np.empty_like(codes), np.empty_like(chances), np.float32(0.25)
    for x in range(len(codes)):
        letters[x], least = LETTERS[codes[x]], min(least, chances[x])
    for x in range(len(codes)):
        corrections[x] = np.float32(0.25) / chances[x]
    return encode(Stream(letters, heads, heads, corrections), 0, round_up(heads[-1]) + 64), 0.25 / float(
        least
    )


@kernel
def factors_of(pwm: Floats, fugacity: float, both_strands: bool, largest_correction: float) -> Factors:
    """A model, ready to weigh an excerpt that has corrections."""
    strands = 2 if both_strands else 1
    tables, corrections, root = tabulate(pwm, fugacity, _EVEN.copy(), strands, largest_correction)
    return Factors(0, len(pwm), strands, tables, corrections, root)


@kernel
def solve_whole(whole: Whole, pwm: Floats, fugacity: float, both_strands: bool) -> tuple[float, Floats]:
    """log Z and the posterior of each window. The posterior is empty if weights could overflow."""
    factors, size = factors_of(pwm, fugacity, both_strands, whole.largest_correction), whole.excerpt.heads[-1]
    nothing = np.empty((0, 2))
    if factors.root > 1:
        return np.nan, nothing
    posterior = aligned(2 * round_up(size)).reshape(-1, 2)
    return solve(factors, whole.excerpt, 0, len(posterior), posterior, nothing), posterior


@kernel
def _likely_sites(
    whole: Whole, pwm: Floats, fugacity: float, both_strands: bool, threshold: float
) -> tuple[bool, Integers, Integers, Floats]:
    posterior = solve_whole(whole, pwm, fugacity, both_strands)[1]
    starts = likely_windows(0, len(posterior), posterior, threshold)
    strands, chances = np.empty_like(starts), np.empty(len(starts))
    for i, x in enumerate(starts):
        strands[i], chances[i] = posterior[x, 1] > posterior[x, 0], posterior[x, 0] + posterior[x, 1]
    return len(posterior) > 0, starts, strands, chances
