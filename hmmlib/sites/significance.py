"""A p-value that accounts for the search: a bound from the evidence, and else a parametric bootstrap."""

import math
from collections.abc import Callable

import numpy as np

from hmmlib.sequences import Sequences
from hmmlib.sites.climb import Candidate, climb
from hmmlib.sites.evidence import log_evidence
from hmmlib.sites.pieces import Pieces
from hmmlib.sites.search import WIDTHS, Search

_BOUND_SHARE = 1 / 3  # of the level; the bootstrap has the rest.
_DENSITIES = np.exp(-0.1 * np.arange(1, 251))  # The prior's grid, in units of the densest packing.
# Up to so many bases: stop when noise has won so often, or after so many data sets.
_EFFORT = ((10_000, 3, 199), (300_000, 2, 63), (math.inf, 1, 31))


def log_bayes_factor(search: Search, motif: Candidate) -> float:
    """A lower bound on the log Bayes factor over all matrices, densities and, if none was given, widths."""
    grid = _DENSITIES / (motif.width + 1)
    density = grid[np.abs(np.log(grid / motif.density)).argmin()]
    on_grid = climb(search.data, motif.pwm, density, search.background, search.both_strands, cycles=0)
    return log_evidence(on_grid) - math.log(len(grid) * (1 if search.width else len(WIDTHS)))


def bound(search: Search, motif: Candidate) -> float:
    """The p-value from Markov's inequality: noise gives a Bayes factor B with probability at most 1/B."""
    return math.exp(min(0, max(-690, -log_bayes_factor(search, motif) - math.log(_BOUND_SHARE))))


def p_value(search: Search, motif: Candidate, find: Callable[[Search], Candidate], seed: int | None) -> float:
    """The chance that `find` does as well as `motif` on noise drawn from the search's background."""
    enough, most = next(effort for bases, *effort in _EFFORT if search.data.bases <= bases)
    quick, weight = bound(search, motif), 1 / (1 - _BOUND_SHARE)
    if quick <= weight / (most + 1):
        return quick
    rng, wins = np.random.default_rng(seed), 0
    for drawn in range(1, most + 1):
        again = search.on(_noise(search, rng))
        wins += again.score(find(again)) >= search.score(motif) - 1e-6
        if wins == enough:  # Besag and Clifford's sequential p-value
            return min(quick, weight * wins / drawn)
    return min(quick, weight * (wins + 1) / (most + 1))


def _noise(search: Search, rng: np.random.Generator) -> Pieces:
    """Background with the data's own gaps."""
    real = search.data.sequences
    letters = search.background.sample(len(real.letters), seed=int(rng.integers(2**63))).letters
    return Pieces(Sequences.from_packed(np.where(search.codes < 4, letters, real.letters), real.offsets))
