"""A p-value that accounts for the search: a bound from the evidence, and else a parametric bootstrap."""

import math
from collections.abc import Callable

import numpy as np

from hmmlib.sites.background import MarkovBackground
from hmmlib.sites.climb import PSEUDOCOUNT, Candidate, climb, to_pwm
from hmmlib.sites.pieces import Floats, Pieces
from hmmlib.sites.search import Search
from hmmlib.sites.seeds import CUT

MAX_ORDER = 5
SETTLED = 0.01  # A bound under this needs no bootstrap.
_BOUND_SHARE = 1 / 3  # of the level; the bootstrap has the rest.
_DENSITIES = np.exp(-0.1 * np.arange(1, 251))  # The prior's grid, in units of the densest packing.
# Up to so many bases: stop when noise has won so often, or after so many data sets.
_EFFORT = ((10_000, 3, 199), (300_000, 2, 63), (math.inf, 1, 31))
_log_gamma = np.vectorize(math.lgamma, otypes=[float])


def log_marginals(counts: Floats) -> Floats:
    """For each row of counts, the log of prod q^n averaged over a symmetric Dirichlet prior on q."""
    letters = (_log_gamma(counts + PSEUDOCOUNT) - math.lgamma(PSEUDOCOUNT)).sum(1)
    return letters - _log_gamma(counts.sum(1) + 4 * PSEUDOCOUNT) + math.lgamma(4 * PSEUDOCOUNT)


def log_evidence(motif: Candidate) -> float:
    """A lower bound, by Jensen's inequality, on the log Bayes factor of a motif of this width and density."""
    return float(
        motif.log_ratio - (motif.counts * np.log(motif.pwm)).sum() + log_marginals(motif.counts).sum()
    )


def log_bayes_factor(search: Search, motif: Candidate) -> float:
    """A lower bound on the log Bayes factor over all matrices, densities and, if none was given, widths."""
    grid = _DENSITIES / (motif.width + 1)
    density = grid[np.abs(np.log(grid / motif.density)).argmin()]
    on_grid = climb(search.data, motif.pwm, density, search.background, search.both_strands, cycles=0)
    return log_evidence(on_grid) - math.log(len(grid) * len(search.widths))


def bound(search: Search, motif: Candidate) -> float:
    """The p-value from Markov's inequality: noise gives a Bayes factor B with probability at most 1/B."""
    return max(1e-300, math.exp(min(0, -log_bayes_factor(search, motif) - math.log(_BOUND_SHARE))))


def p_value(search: Search, motif: Candidate, find: Callable[[Search], Candidate], seed: int | None) -> float:
    """The chance that `find` does as well as `motif` on noise drawn from the search's background."""
    enough, most = next(effort for bases, *effort in _EFFORT if search.data.bases <= bases)
    quick, weight = bound(search, motif), 1 / (1 - _BOUND_SHARE)
    if quick <= weight / (most + 1):
        return quick
    rng, wins = np.random.default_rng(seed), 0
    for drawn in range(1, most + 1):
        noise = search.background.sample(len(search.codes), seed=rng).letters
        again = search.replace(
            np.where(search.codes == CUT, search.data.letters, noise), "comparing with noise"
        )
        wins += again.score(find(again)) >= search.score(motif) - 1e-6
        if wins == enough:  # Besag and Clifford's sequential p-value
            return min(quick, weight * wins / drawn)
    return min(quick, weight * (wins + 1) / (most + 1))


def needed_order(data: Pieces, fitted: Candidate) -> int:
    """The order of chain that the DNA outside the sites calls for, and at least that of `fitted`.

    A motif can stand in for dependence that the background lacks. Order 3 is judged by AIC. Higher ones
    could themselves swallow a short motif, and must pass BIC.
    """
    lowest = fitted.background.order
    highest = max(
        order for order in range(MAX_ORDER + 1) if order <= lowest or 16 * 4 ** (order + 1) <= data.bases
    )
    same_chain = MarkovBackground(np.tile(fitted.background.transitions, (4 ** (highest - lowest), 1)))
    inside = fitted._replace(background=same_chain).scan(data).expect(covered=True).covered
    outside = np.maximum(data.word_counts(highest) - inside, 0)

    def merit(order: int) -> float:
        counts = outside.reshape(-1, 4**order, 4).sum(0)
        charge = 1.0 if order <= 3 else math.log(data.bases) / 2
        return (counts * np.log(to_pwm(counts))).sum() - 3 * 4**order * charge

    return max(range(lowest, highest + 1), key=merit)
