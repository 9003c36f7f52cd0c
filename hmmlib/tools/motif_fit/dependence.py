"""Whether a motif is only the likeliest words of a Markov chain with a longer memory than the background's.

Such a chain shifts what follows every context, and a motif only what follows those of its sites. So the
chain is looked for outside the sites, where a motif on the assumed background leaves no trace.
"""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from hmmlib.sites.background import MarkovBackground
from hmmlib.sites.inference.scan import Scan
from hmmlib.sites.rods import Rods
from hmmlib.sites.runs import Floats, Integers, Runs
from hmmlib.tools.motif_fit import tuning
from hmmlib.tools.motif_fit.climb import Candidate
from hmmlib.tools.motif_fit.joint import Tilted, climb_jointly, has_shape_of
from hmmlib.tools.motif_fit.local_background import ALL, context_cells, count_cells
from hmmlib.tools.motif_fit.sample import Sample, runs_of

_IS_GC = np.eye(2)[[0, 1, 1, 0]]


def order_that_explains(data: Tilted, motif: Rods, gain: float) -> int | None:
    """The next order that the data show, if `motif` and its `gain` in nats may be no more than that."""
    orders = range(data.order + 1, tuning.MAX_ORDER + 1)

    def excesses_of(counts: Floats, next_scale: float = 1.0) -> dict[int, float]:
        scales = {data.order + 1: next_scale}
        return {order: _excess_variance(_counts_at(counts, order) * scales.get(order, 1)) for order in orders}

    def within_reach(nats: float, order: int, excess: float) -> bool:
        """Whether a search could gain so much on a chain of this order, whose counts scatter so much."""
        if order == orders[0] and next_is_plain:
            return True
        return nats <= tuning.NOISE_GAIN + tuning.CHAIN_GAIN[order] * excess

    counts = data.runs.transition_counts(tuning.MAX_ORDER)
    in_all = excesses_of(counts)
    # Sites show in longer contexts too. If plainly only the next order does, no gain rules out its chain.
    nearest, *further = *in_all.values(), 0.0
    next_is_plain = nearest >= tuning.PLAIN and max(further) <= tuning.FURTHER * nearest
    # A clear motif stands out even from the scatter that it causes itself, which saves a scan.
    if not any(within_reach(gain, *each) for each in in_all.items()):
        return None
    shares = data.shares(motif)
    outside = count_cells(context_cells(data.blocks.codes, tuning.MAX_ORDER), tuning.MAX_ORDER, shares)
    # The scraps between dense sites are too few for any chain, and their contexts lie in the sites.
    if outside.sum() < tuning.LEAST_BASES[0]:
        return None
    # Shares scatter less than whole counts, so a vague motif would hide the chain that it imitates. The
    # later orders' tables can be too sparse for this correction.
    excesses = excesses_of(outside, float(shares.sum() / np.square(shares).sum()))
    shown = [order for order in orders if excesses[order]]
    if not shown:
        return None
    before = _log_ratio(motif, data.runs, long := MarkovBackground(_counts_at(counts, data.order) + 1))
    for order, excess in excesses.items():
        long = _next_chain(long, counts, excess / outside.sum())
        # One chain must do both: a low order often has the scatter, and a high one can learn any site.
        is_suspect = excess and within_reach(max(before, gain), order, excess)
        if is_suspect and _log_ratio(motif, data.runs, long) <= tuning.UNEXPLAINED * abs(before):
            return shown[0]
    return None


def moves_on_longer_chains(data: Tilted, motif: Candidate) -> Iterator[Floats]:
    """How the matrix and the cut-off move on each longer chain that the DNA outside the sites shows.

    A short chain leaves the DNA's favourite words to the motif, and a long one can take the motif's own.
    So a change of shape ends them, but it counts if the very next order makes it.
    """
    shares, longer = data.shares(motif), motif
    for order in range(data.order + 1, tuning.MAX_ORDER + 1):
        outside = count_cells(context_cells(data.blocks.codes, order), order, shares)
        if outside.sum() < tuning.BASES_AN_ENTRY * outside.size or not _excess_variance(outside):
            return
        start = replace(longer, background=MarkovBackground(outside + 1))
        longer = climb_jointly(Tilted(data.blocks, order).with_tilts(data.tilts), start)
        if (is_alike := has_shape_of(longer, motif)) or order == data.order + 1:
            yield np.append(longer.pwm - motif.pwm, math.log(longer.fugacity / motif.fugacity))
        if not is_alike:
            return


def owed_to_next_order(motif: Rods, sample: Sample, inside: Integers) -> float:
    """The nats that `motif` owes to a chain of the next order, as far as the bases not `inside` show one."""
    order, shares = motif.background.order + 1, np.ones(len(sample.codes), np.float32)
    shares[inside] = 0
    outside = count_cells(cells := context_cells(sample.codes, order), order, shares)
    if outside.sum() < tuning.LEAST_BASES[0] or not (excess := _excess_variance(outside, tuning.HINTED)):
        return 0.0
    runs, counts = runs_of(sample.codes), count_cells(cells, order, ALL)
    # The posterior mean would also take up some of chance's scatter. This leaves as much as a shuffle has.
    longer = _next_chain(motif.background, counts, (math.sqrt(1 + excess) - 1) / outside.sum())
    return max(_log_ratio(motif, runs, motif.background) - _log_ratio(motif, runs, longer), 0)


def _next_chain(chain: MarkovBackground, counts: Floats, excess_per_base: float) -> MarkovBackground:
    """The posterior mean of the next order's chain, under a prior around `chain`."""
    order = chain.order + 1
    weighted = excess_per_base * 4**order * _counts_at(counts, order)
    return MarkovBackground(np.tile(chain.transitions, (4, 1)) + weighted)


def _log_ratio(motif: Rods, runs: Runs, chain: MarkovBackground) -> float:
    return Scan(runs, Rods(motif.pwm, motif.density, chain, motif.both_strands)).log_ratio()


def _counts_at(counts: Floats, order: int) -> Floats:
    """The counts of context and base, with contexts cut to their last `order` bases."""
    return counts.reshape(-1, 4**order, 4).sum(0)


def _excess_variance(counts: Floats, doubt: float = tuning.DEPENDENT) -> float:
    """How far the first base of a context moves the next, as a share of what chance does; 0 if in doubt.

    It is the excess of Pearson's chi-squared over its mean, for each degree of freedom. Pooling uneven blocks
    makes G and C seem to follow each other at any distance, so that part of it is left out.
    """
    tables = counts.reshape(4, -1, 4)
    by_gc = np.einsum("fcn,fa,nb->acb", tables, _IS_GC, _IS_GC)
    excess, free = np.subtract(_chi_squared(tables), _chi_squared(by_gc))
    return float(excess / free) if free > 0 and excess > doubt * math.sqrt(2 * free) else 0.0


def _chi_squared(tables: Floats) -> tuple[float, float]:
    """Its excess over its mean, and its degrees of freedom, summed over the tables along the middle axis."""
    rows, columns, totals = tables.sum(2, keepdims=True), tables.sum(0), tables.sum((0, 2))
    due = rows * columns / np.maximum(totals, 1e-9)[:, None]
    squares = ((tables - due) ** 2 / np.maximum(due, 1e-9)).sum((0, 2))
    free = np.maximum((rows[..., 0] > 0.5).sum(0) - 1, 0) * np.maximum((columns > 0.5).sum(1) - 1, 0)
    return (squares - free * totals / np.maximum(totals - 1, 1))[free > 0].sum(), free.sum()
