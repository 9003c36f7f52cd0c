"""One model laid over prepared DNA: the likelihood, and sums over the posterior."""

from __future__ import annotations

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from hmmlib.sites.background import MarkovBackground
from hmmlib.sites.empty_box import empty_box
from hmmlib.sites.inference import counting, viterbi
from hmmlib.sites.inference.chunks import NO_CHANCES, Chunk, map_chunks, map_windows
from hmmlib.sites.inference.weights import PADDING, Factors, tabulate, weigh
from hmmlib.sites.rods import Rods
from hmmlib.sites.runs import Floats, Integers, Runs, count_contexts

_UNIFORM = MarkovBackground(np.ones(4))


class Expectation(NamedTuple):
    """An E step: the log-likelihood ratio against background, and what the sites are expected to hold."""

    log_ratio: float
    counts: Floats
    sites: float
    covered: Floats | None


class RecordExpectations(NamedTuple):
    """The expected counts and number of sites of each record."""

    counts: Floats
    sites: Floats


class Scan:
    """The posterior over the sites in `runs`, which may bring their own background (`Runs.against`)."""

    def __init__(self, runs: Runs, rods: Rods) -> None:
        self._runs, self._rods, self._width = runs, rods, rods.width
        self._background = background = _UNIFORM if len(runs.stream.corrections) else rods.background
        pwm, strands = np.array(rods.pwm, float, order="C"), 2 if rods.both_strands else 1
        tables = tabulate(pwm, rods.fugacity, background.contexts, strands, runs.largest_correction)
        self._factors = Factors(background.order, rods.width, strands, *tables)
        self._map = partial(map_chunks, stream=runs.stream, factors=self._factors)

    def log_partition(self) -> float:
        """log Z."""
        return math.fsum(self._map(Chunk.solve, size=4, backwards=False))

    def log_ratio(self) -> float:
        """log P(S) - log P_background(S), which is log Z - log Z_0."""
        return self.log_partition() - self._empty_log_partition()

    def log_likelihood(self) -> float:
        """log P(S)."""
        logs = np.log(self._background.contexts).ravel()

        def work(chunk: Chunk) -> float:
            return (count_contexts(*chunk.windows, self._background.order) * logs).sum() + chunk.solve()

        corrections = self._runs.stream.corrections
        own = float(np.log(corrections, dtype=float).sum()) if len(corrections) else 0.0
        return math.fsum(self._map(work, size=4, backwards=False)) - own - self._empty_log_partition()

    def expect(self, covered: bool = False) -> Expectation:
        """One E step. With `covered`, also the bases inside sites, laid out as `Runs.transition_counts`."""
        width, order = self._width, self._rods.background.order

        def work(chunk: Chunk) -> tuple[float, Floats, Floats | float]:
            log_partition = chunk.solve(posterior := chunk.new_chances())
            inside = counting.count_covered(*chunk.windows, posterior, width, order) if covered else 0.0
            return log_partition, counting.count_sites(*chunk.windows, posterior, width), inside

        log_ratio = -self._empty_log_partition()
        counts, inside = np.zeros((width, 4)), np.zeros((4**order, 4))
        for log_partition, chunk_counts, chunk_inside in self._map(work):
            log_ratio += log_partition
            counts += chunk_counts
            inside += chunk_inside
        return Expectation(log_ratio, counts, float(counts[0].sum()), inside if covered else None)

    def by_record(self) -> RecordExpectations:
        """The expected counts of each record apart."""

        def work(chunk: Chunk) -> tuple[int, Floats]:
            chunk.solve(posterior := chunk.new_chances())
            return self._first_run(chunk), counting.count_by_run(*chunk.windows, posterior, self._width)

        counts = np.zeros((len(self._runs.sequences), self._width, 4))
        for first, by_run in self._map(work, held=16):
            records, firsts = np.unique(self._runs.records[first : first + len(by_run)], return_index=True)
            counts[records] += by_run if len(firsts) == len(by_run) else np.add.reduceat(by_run, firsts)
        return RecordExpectations(counts, counts[:, 0].sum(axis=1))

    def curvature(self) -> tuple[Floats, Floats]:
        """The expected counts, and Cov(counts) - diag(counts), which is q_a q_b d^2 log Z / dq_a dq_b."""
        width, size = self._width, 4 * self._width
        along_chain = np.empty(((width + 3) // 4, width + 1, 16))

        def work(chunk: Chunk) -> tuple[Floats, Floats]:
            # Sites in the left overlap are correlated with the chunk's own, so it is solved in full too.
            posterior, filtered = chunk.new_chances(), chunk.new_chances()
            chunk._replace(start=chunk.first).solve(posterior, filtered)
            carried = along_chain if chunk.states else np.empty_like(along_chain)
            if chunk.first == 0:
                carried[:] = 0
            pairs = counting.count_pairs(*chunk.windows, posterior, width, filtered, chunk.first, carried)
            return counting.count_sites(*chunk.windows, posterior, width), pairs[:size, :size]

        counts, half = np.zeros((width, 4)), np.zeros((size, size))
        # A base costs the square of the width, and Ctrl-C waits for a chunk.
        share = 1 / 8 if width <= 200 else 1 / 32
        for chunk_counts, pairs in self._map(work, size=share, held=max(4, min(256, (1 << 21) // size**2))):
            counts += chunk_counts
            half += pairs
        return counts, half + half.T

    def posterior(self) -> Floats:
        """The chance that a site's leftmost base is at each letter, on the + and - strand."""
        runs = self._runs
        rows = (np.empty if runs.bases == len(runs.letters) else np.zeros)((len(runs.letters), 2))

        def work(chunk: Chunk) -> None:
            starts, heads = runs.starts[self._first_run(chunk) :], chunk.excerpt.heads
            if chunk.states is None and heads[0] <= 0 and heads[1] > chunk.end:
                chunk.solve(rows[starts[0] - heads[0] :])  # within one run, nothing has to move
            else:
                chunk.solve(posterior := chunk.new_chances())
                counting.copy_to_letters(heads, chunk.start, chunk.end, posterior, starts, rows)

        list(self._map(work))
        return rows

    def sites(self, threshold: float) -> tuple[Integers, Integers, Floats]:
        """Start, strand (0 or 1) and posterior of each window whose strands add up to over `threshold`."""

        def work(chunk: Chunk) -> tuple[Integers, Floats]:
            chunk.solve(posterior := chunk.new_chances())
            windows = counting.likely_windows(chunk.start, chunk.end, posterior, threshold)
            return chunk.origin + windows, posterior[windows]

        found = [(np.empty(0, np.int64), NO_CHANCES), *self._map(work)]
        windows, chances = (np.concatenate(column) for column in zip(*found, strict=True))
        strands = (chances[:, 1] > chances[:, 0] * (1 + viterbi.TIE)).astype(np.int64)
        return self._letters_at(windows), strands, np.minimum(chances.sum(axis=1), 1)

    def best_sites(self) -> tuple[Integers, Integers]:
        """Start and strand (0 or 1) of each site of the likeliest placement."""
        sites = viterbi.join(map_windows(viterbi.place, self._runs.stream, self._factors), self._width)
        return self._letters_at(sites >> 1), sites & 1

    def log_weights(self) -> Floats:
        """log y for each window of the stream, both strands together."""

        def work(chunk: Chunk) -> Floats:
            size = 2 * (chunk.end - chunk.start)
            weigh(chunk.factors, *chunk.windows, weights := np.empty(size + PADDING))
            with np.errstate(divide="ignore"):
                logs = chunk.factors.root * np.log(weights[:size])
            return np.logaddexp(logs[::2], logs[1::2])

        return np.concatenate([np.empty(0), *map_windows(work, self._runs.stream, self._factors)])

    def _letters_at(self, windows: Integers) -> Integers:
        """The first letter of each of these ascending windows."""
        _, starts, positions, _ = self._runs.stream
        return windows + (starts - positions[:-1]).repeat(np.diff(windows.searchsorted(positions)))

    def _first_run(self, chunk: Chunk) -> int:
        return int(self._runs.stream.positions.searchsorted(chunk.origin + chunk.excerpt.heads[0]))

    def _empty_log_partition(self) -> float:
        lengths, counts = self._runs.length_counts
        return float((empty_box(lengths, self._width, self._rods.density).log_partition * counts).sum())
