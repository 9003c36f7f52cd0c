"""Short draws from the stationary site model, most with a site planted, and the exact score of their end.

A draw is `past` bases and then a `block` of three widths. Here windows are counted from `width`
before its first base, since a site may hang over either end.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hmmlib.compiling import kernel
from hmmlib.sites.dna import OTHER, complement
from hmmlib.sites.rods import Rods
from hmmlib.sites.runs import Floats, Integers
from hmmlib.sites.sampling import next_context, pick_base
from hmmlib.sites.steps import density_at, forward_step
from hmmlib.vectors import load4, load8, store

_UNPLANTED = 0.125  # the share of draws that come from the model as it is


class Design(NamedTuple):
    """What to draw. There are four motifs: the model's in two orientations, then the planted one in two."""

    pwm: Floats
    contexts: Floats
    thresholds: Floats  # the cumulative probabilities of the background's contexts, then of each motif
    tables: Floats  # each motif's factor by group of four columns and fourmer in base 5
    rate: float
    both_strands: bool
    past: int
    block: int

    @classmethod
    def of(cls, rods: Rods, planted: Floats, past: int, block: int) -> "Design":
        """`rods`, which may have no probability of 0, as tables for the kernels."""
        pwm, contexts = rods.pwm, rods.background.contexts
        motifs = np.array([replace(rods, pwm=motif).orientations[[0, -1]] for motif in (pwm, planted)])
        motifs = motifs.reshape(4, -1, 4)
        # Probabilities are doubled at each base, which keeps those of whole draws near 1.
        columns = np.ones((4 * ((len(pwm) + 3) // 4), 5, 4))
        columns[: len(pwm), :4] = 2 * motifs.transpose(1, 2, 0)
        tables = np.einsum("tam,tbm,tcm,tdm->tabcdm", *(columns[i::4] for i in range(4)), order="C")
        thresholds = np.concatenate([contexts, *motifs]).cumsum(axis=1)
        return cls(pwm, contexts, thresholds, tables.ravel(), rods.rate, rods.both_strands, past, block)

    @property
    def dimensions(self) -> int:
        """The uniform numbers in a draw: two for the first site, one a base, two for each further site."""
        length = self.past + self.block
        return 2 + length + 2 * (length // (len(self.pwm) + 1) + 4)


@kernel
def score_draws(design: Design, point: Floats, step: Floats, count: int) -> tuple[Floats, Floats, Floats]:
    """For `count` lattice points: the block's scores, importance weight and log-likelihood ratio.

    A row of scores has the derivatives in the probabilities and the rate, then the block's excess of A, C and
    G over background, all times the root of the weight.
    """
    pwm, contexts, rate, past, block = design.pwm, design.contexts, design.rate, design.past, design.block
    width, length = len(pwm), past + block
    scores, weights, log_ratios = np.empty((count, 4 * width + 4)), np.empty(count), np.empty(count)
    rows, letters, emissions = np.empty(length, np.int64), np.empty(length, np.int64), np.empty(length)
    work, counts = np.zeros((6, 4 * (length + 2 * width + 8))), np.empty((2, 4, 8 * ((width + 3) // 4)))
    for k in range(count):
        # A column of the planted site always takes the same coordinate, which the lattice spreads evenly.
        context, at = 1, -_place_sites(design, point, rows) % length
        for t in range(length):
            base = pick_base(design.thresholds, context if rows[t] < 0 else rows[t], point[np.uint64(2 + at)])
            letters[t], emissions[t] = base, 2 * contexts[np.uint64(context), np.uint64(base)]
            context, at = next_context(context, base, len(contexts)), at + 1 if at + 1 < length else 0
        earlier, earlier_slope, _ = _solve(design, letters, emissions, past, work, counts[0])
        total, slope, planted = _solve(design, letters, emissions, length, work, counts[1])
        sites = (block + width) * density_at(rate, width)
        weights[k] = 1 / (_UNPLANTED + (1 - _UNPLANTED) * planted / sites)
        log_ratios[k] = np.log(total / earlier)
        for t in range(past, length, 3):
            log_ratios[k] -= np.log(emissions[t] * emissions[t + 1] * emissions[t + 2])

        score = scores[k]
        for i in range(width):
            column, in_column = 2 * (width - 1 - i if design.both_strands else i) + 1, 0.0
            for base in range(4):
                other = complement(base) if design.both_strands else base
                gained = counts[1, base, 2 * i] - counts[0, base, 2 * i]
                gained += counts[1, other, column] - counts[0, other, column]
                score[4 * i + base] = gained / pwm[i, base]
                in_column += gained
            for base in range(4):
                score[4 * i + base] -= in_column
        score[4 * width] = slope - earlier_slope
        for base in range(3):
            found = 0
            for t in range(past, length):
                found += letters[np.uint64(t)] == base
            score[4 * width + 1 + base] = found - block * contexts[1, base]
        for i in range(len(score)):
            score[i] *= np.sqrt(weights[k])
        for j in range(len(point)):
            point[j] += step[j] - (point[j] + step[j] >= 1)
    return scores, weights, log_ratios


@kernel
def _place_sites(design: Design, point: Floats, rows: Integers) -> int:
    """Mark each base in a site with its row of thresholds, outwards from a first site; give its start."""
    width, rate, length = len(design.pwm), design.rate, len(rows)
    planted = point[0] >= _UNPLANTED
    if planted:
        first = length - 1 - int((1 - point[0]) / (1 - _UNPLANTED) * (design.block + width) * (1 - 1e-15))
    else:  # the base before the draw is in a site, or else is background, like the base that follows a site
        first = -1 - int(min(point[0] / _UNPLANTED * (1 + width * rate) / rate, width))
    rows[:], used = -1, 2 + length
    for direction in -1, 1:
        start, motif = first, 2 * planted + (point[1] < 0.5)
        while -width - 1 <= start < length:
            for i in range(max(-start, 0), min(width, length - start)):
                rows[start + i] = len(design.contexts) + motif * width + i
            gap = min(np.log1p(-point[used]) / np.log1p(-rate), 2.0 * length)
            start, motif = start + direction * (width + 1 + int(gap)), int(point[used + 1] < 0.5)
            used += 2
    return first


@kernel
def _solve(
    design: Design, letters: Integers, emissions: Floats, length: int, work: Floats, counts: Floats
) -> tuple[float, float, float]:
    """Forward and backward over the first `length` letters; leaves expected `counts[base, (column, strand)]`.

    Gives their probability, its log-derivative in the rate, and the posterior that the windows near the block
    would have in all, were each a site of the planted motif.
    """
    width, rate = len(design.pwm), design.rate
    windows, groups = length + width, (width + 3) // 4
    before, after, fourmers, weights, sums, chances = (
        work[0],
        work[1],
        work[2].view(np.int64),
        work[3],
        work[4],
        work[5],
    )
    fourmer = 5**4 - 1
    for t in range(-width, length + 4 * groups):
        fourmer = fourmers[t + width] = 5 * (fourmer % 125) + (letters[t] if 0 <= t < length else OTHER)
    for x in range(windows):
        product = load4(design.tables, 4 * fourmers[np.uint64(x + 3)]) * (rate / 2)
        for t in range(1, groups):
            product *= load4(design.tables, 4 * (5**4 * t + fourmers[np.uint64(x + 3 + 4 * t)]))
        store(weights, 4 * x, product)
        sums[x] = product[0] + product[1]

    # `before[x]` and `after[x]` are the forward and backward values of background just before window x.
    before[: width + 1] = value = 1 / (1 + width * rate)
    for t in range(length):
        value = emissions[t] * forward_step((1 - rate) * value, sums[t], before[t])
        before[np.uint64(t + width + 1)] = value
    total = value
    for x in range(length, windows):
        total = forward_step(total, sums[x], before[x])
    after[windows : windows + width + 1] = value = 1 / total
    entries = stays = planted = 0.0
    for x in range(windows - 1, -1, -1):
        at = np.uint64(x)
        onward = after[np.uint64(x + width + 1)] * (emissions[at] if x < length else 1.0)
        posterior = load4(weights, 4 * x) * (before[at] * onward)
        # In reverse order, the windows that cover a base line up with the columns that meet it.
        chances[np.uint64(2 * (windows - 1 - x))] = posterior[0]
        chances[np.uint64(2 * (windows - x) - 1)] = posterior[1]
        entries += posterior[0] + posterior[1]
        planted += posterior[2] + posterior[3] if x >= design.past else 0.0
        if x >= width:
            stay = value * (emissions[np.uint64(x - width)] * (1 - rate))
            stays += before[at] * stay
            value = after[at] = forward_step(stay, sums[at], onward)  # from the right
    counts[:] = 0.0
    for t in range(length):
        row = letters[t] * counts.shape[1]
        for i in range(0, 2 * width, 8):
            store(counts, row + i, load8(counts, row + i) + load8(chances, 2 * (length - 1 - t) + i))
    return total, entries / rate - stays / (1 - rate) - width / (1 + width * rate), planted
