"""A p-value that accounts for the search: a bound from the evidence, and else a parametric bootstrap."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from hmmlib.sites.background import MarkovBackground
from hmmlib.sites.runs import Floats, Runs
from hmmlib.tools.motif_fit.climb import PSEUDOCOUNT, Candidate, climb, outside, to_pwm
from hmmlib.tools.motif_fit.search import Search
from hmmlib.tools.motif_fit.seeds import CUT

MAX_ORDER = 5
SETTLED = 0.01  # A bound under this needs no bootstrap.
_BOUND_SHARE = 1 / 3  # of the level; the bootstrap has the rest.
_DENSITIES = np.exp(-0.1 * np.arange(1, 251))  # The prior's grid, in units of the densest packing.
# Up to so many bases: stop when noise has won so often, or after so many data sets.
_EFFORT = ((10_000, 3, 199), (300_000, 2, 63), (math.inf, 1, 31))
_NOTICED = 2.0  # standard deviations of chi-square
_CAUSED = 0.5  # chi-square for each nat of a true motif
_SAFE = 8.0  # nats a column: twice what noise gives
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
    chain, rng, wins = _noise_chain(search), np.random.default_rng(seed), 0
    for drawn in range(1, most + 1):
        noise = chain.sample(len(search.codes), seed=rng).letters
        again = search.replace(
            np.where(search.codes == CUT, search.data.letters, noise), "comparing with noise"
        )
        wins += again.score(find(again)) >= search.score(motif) - 1e-6
        if wins == enough:  # Besag and Clifford's sequential p-value
            return min(quick, weight * wins / drawn)
    return min(quick, weight * (wins + 1) / (most + 1))


def stricter(search: Search, motif: Candidate, fitted: Candidate) -> tuple[Search, Candidate]:
    """The search and motif under the chain that `motif` must beat, which may be of a higher order.

    A motif can stand in for dependence that the background lacks. If longer contexts vary `spread` times
    as much as chance allows, noise gives about `spread` times its usual ratio. A motif far above that is
    safe, and a richer chain would only swallow it. `fitted` is the motif fitted along with its background.
    """
    for order, spread in _overdispersions(search.data, fitted):
        if motif.log_ratio < _SAFE * motif.width * spread:
            search = Search(search.data, search.width, search.both_strands, order, search.progress)
            motif = search.climb(motif.pwm, motif.sites, cycles=2)
    return search, motif


def _overdispersions(data: Runs, fitted: Candidate) -> Iterator[tuple[int, float]]:
    """Each higher order that the DNA outside the sites shows, with its chi-square per degree of freedom."""
    lowest = fitted.background.order
    orders = [order for order in range(lowest + 1, MAX_ORDER + 1) if 4 ** (order + 2) <= data.bases]
    highest = max(orders, default=lowest)
    same_chain = MarkovBackground(np.tile(fitted.background.transitions, (4 ** (highest - lowest), 1)))
    seen = fitted._replace(background=same_chain).scan(data).expect(covered=True)
    words = outside(data.transition_counts(highest), seen)
    for order in orders:
        spread, freedom = _spread(words.reshape(-1, 4**order, 4).sum(0)), _freedom(order)
        if order == lowest + 1:  # A false motif can mimic most of this dependence; a true one causes little.
            spread = max(
                spread, _spread(data.transition_counts(order)) - _CAUSED * fitted.log_ratio / freedom
            )
        if spread > _noticeable(order):
            yield order, spread


def _freedom(order: int) -> int:
    """The parameters that a chain gains at this order."""
    return 9 * 4 ** (order - 1)


def _noticeable(order: int) -> float:
    """The `_spread` that chance seldom exceeds."""
    return 1 + _NOTICED * math.sqrt(2 / _freedom(order))


def _spread(words: Floats) -> float:
    """Chi-square per degree of freedom, for whether the oldest base of a context matters."""
    counts = words.reshape(4, -1, 4)
    expected = counts.sum(2, keepdims=True) * to_pwm(counts.sum(0))
    return float(((counts - expected) ** 2 / (expected + 1e-9)).sum() / (9 * counts.shape[1]))


def _noise_chain(search: Search) -> MarkovBackground:
    """A chain with as much dependence as the data show beyond chance, up to one order past the search's.

    A plain fit also holds the sample's accidents, which make its noise more predictable and leave a search
    less to gain. And dependence too weak for `stricter` to notice still helps a search.
    """
    table = MarkovBackground.fit(search.data, 0).transitions
    for order in range(1, search.order + 2):
        words, shorter = search.data.transition_counts(order), np.tile(table, (4, 1))
        longer = (words + shorter) / (words.sum(1, keepdims=True) + 1)
        # Err towards the noise that is easier to search: less dependence where the search fits it.
        chance = _noticeable(order) if order <= search.order else 1
        table = shorter + math.sqrt(1 - chance / max(_spread(words), chance)) * (longer - shorter)
    return MarkovBackground(table)
