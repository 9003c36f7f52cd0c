"""One model laid over prepared DNA: runs the recursions batch by batch, on all cores."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple, TypeVar

import numpy as np

from hmmlib.formulas import hard_rods
from hmmlib.sites import counting, recursion
from hmmlib.sites.background import MarkovBackground
from hmmlib.sites.pieces import Bytes, Floats, Integers, Pieces, encode
from hmmlib.sites.prior import prior
from hmmlib.sites.vectors import kernel
from hmmlib.threads import map_threads

BATCH = 1 << 16  # windows solved at a time, so that the work arrays stay in cache
_TASK = 4  # batches that a thread takes at a time
Result = TypeVar("Result")


class Expectation(NamedTuple):
    """An E step: the log-likelihood ratio against background, and what the sites are expected to hold."""

    log_ratio: float
    counts: Floats
    sites: float
    covered: Floats | None


class RecordExpectations(NamedTuple):
    """An E step for each record apart."""

    log_ratio: Floats
    counts: Floats
    sites: Floats


class _Batch(NamedTuple):
    """Neighbouring segments after the forward pass, with positions counted from `origin`."""

    origin: int
    words: Bytes
    weights: Floats
    shares: Floats
    segments: Integers
    log_partitions: Floats


class Scan:
    """The posterior over the sites in `pieces`. Nothing is validated here: `SiteModel` does that."""

    def __init__(
        self,
        pieces: Pieces,
        pwm: Floats,
        density: float,
        background: MarkovBackground,
        both_strands: bool = True,
    ) -> None:
        self._pieces, self._density, self._both_strands = pieces, density, both_strands
        self._width, self._order = width, order = len(pwm), background.order
        fugacity = hard_rods.fugacity(hard_rods.switching_rate(density, width), width)
        self._factors = recursion.tabulate(
            np.array(pwm, float, order="C"), fugacity, background.contexts, both_strands
        )
        segments, long = _whole_pieces(pieces.starts, pieces.ends, width, BATCH)
        if long:
            parts = np.split(segments, long)
            for i, (start, _, end, _) in enumerate(segments[long].tolist(), 1):
                cuts = recursion.cut(
                    pieces.letters[start : end + width - 1], *self._factors, order, width, BATCH
                )
                parts[i] = np.concatenate([start + cuts, parts[i][1:]])
            segments = np.concatenate(parts)
        self._batches = [segments[a:b] for a, b in pairwise(_batch_bounds(segments, BATCH))]

    def _forward(self, segments: Integers, keep: bool) -> _Batch:
        (tables, corrections, root), width = self._factors, self._width
        origin = segments.item(0)
        count, segments = segments.item(-1) - origin, segments - origin
        words = encode(self._pieces.letters[origin : origin + count + width - 1])
        size = count + width + recursion.PADDING
        work = np.empty(3 * size)  # one block, which the allocator reuses from batch to batch
        weights, shares = work[size:].reshape(size, 2), work[:size]
        recursion.weigh(words, tables, count, weights)
        if self._order:
            recursion.correct(words, corrections, self._order, segments, width, weights, shares)
        if root == 1:
            log_partitions = recursion.forward(weights, segments, width, shares, keep)
        else:
            log_partitions = recursion.forward_in_logs(weights, segments, width, shares, root)
        return _Batch(origin, words, weights, shares, segments, log_partitions)

    def _backward(self, batch: _Batch) -> tuple[Bytes, Floats, Floats, Integers, int]:
        """Finish a batch, and give the arguments that the counting kernels take."""
        recursion.backward(batch.weights, batch.segments, self._width, batch.shares)
        return batch.words, batch.weights, batch.shares, batch.segments, self._width

    def _map(self, work: Callable[[_Batch], Result], keep: bool = True, held: int = 4096) -> Iterator[Result]:
        """`work` on each batch, in order, with at most `held` results in memory."""

        def run(task: list[Integers]) -> list[Result]:
            return [work(self._forward(segments, keep)) for segments in task]

        for first in range(0, len(self._batches), held):
            wave = self._batches[first : first + held]
            for results in map_threads(run, [wave[i : i + _TASK] for i in range(0, len(wave), _TASK)]):
                yield from results

    def _prior_log_partition(self) -> float:
        lengths, counts = self._pieces.length_counts
        return float(prior(lengths, self._width, self._density).log_partition @ counts)

    def log_ratio(self) -> float:
        """log P(S) - log P_background(S), which is log Z - log Z_0."""
        parts = self._map(lambda batch: batch.log_partitions.sum(), keep=False)
        return float(np.sum(list(parts))) - self._prior_log_partition()

    def expect(self, covered: bool = False) -> Expectation:
        """One E step. With `covered`, also the bases inside sites, laid out as `Pieces.word_counts`."""

        def work(batch: _Batch) -> tuple[float, Floats, Floats | float]:
            posterior = self._backward(batch)
            inside = counting.count_covered(*posterior, self._order) if covered else 0.0
            return batch.log_partitions.sum(), counting.count_sites(*posterior), inside

        log_ratio, counts, inside = (
            -self._prior_log_partition(),
            np.zeros((self._width, 4)),
            np.zeros((4**self._order, 4)),
        )
        for part in self._map(work, held=256):
            log_ratio += part[0]
            counts += part[1]
            inside += part[2]
        return Expectation(float(log_ratio), counts, float(counts[0].sum()), inside if covered else None)

    def by_record(self) -> RecordExpectations:
        """One E step for each record."""

        def work(batch: _Batch) -> tuple[Integers, Floats, Floats]:
            starts = batch.origin + batch.segments[:, 1]
            return starts, batch.log_partitions, counting.count_by_segment(*self._backward(batch))

        pieces, offsets = self._pieces, self._pieces.sequences.offsets
        log_ratio, counts = np.zeros(len(offsets) - 1), np.zeros((len(offsets) - 1, self._width, 4))
        np.subtract.at(
            log_ratio, pieces.records, prior(pieces.lengths, self._width, self._density).log_partition
        )
        for starts, log_partitions, part in self._map(work, held=32):
            records, first = np.unique(np.searchsorted(offsets, starts, "right") - 1, return_index=True)
            log_ratio[records] += np.add.reduceat(log_partitions, first)
            counts[records] += part if len(first) == len(part) else np.add.reduceat(part, first)
        return RecordExpectations(log_ratio, counts, counts[:, 0].sum(axis=1))

    def curvature(self) -> tuple[Floats, Floats]:
        """The expected counts, and Cov(counts) - diag(counts), which is q_a q_b d^2 log Z / dq_a dq_b."""

        def work(batch: _Batch) -> tuple[Floats, Floats]:
            filtered = batch.shares.copy()
            words, weights, *rest = self._backward(batch)
            pairs = counting.count_pairs(words, weights, filtered, *rest, self._both_strands)
            return counting.count_sites(words, weights, *rest), pairs

        size = 4 * self._width
        counts, half = np.zeros((self._width, 4)), np.zeros((size, size))
        for part, pairs in self._map(work, held=max(2 * _TASK, (1 << 22) // size**2)):
            counts += part
            half += pairs[:size, :size]
        return counts, half + half.T

    def posterior(self) -> Floats:
        """The chance that a site's leftmost base is at each letter, on the + and - strand."""
        posterior = np.zeros((len(self._pieces.letters), 2))

        def work(batch: _Batch) -> None:
            counting.spread(*self._backward(batch)[1:4], posterior[batch.origin :])

        list(self._map(work))
        return posterior

    def sites(self, threshold: float) -> tuple[Integers, Integers, Floats]:
        """Start, strand (0 or 1) and posterior of each window whose two strands add up to over `threshold`."""

        def work(batch: _Batch) -> tuple[Integers, Floats]:
            return counting.likely_windows(*self._backward(batch)[1:4], threshold, batch.origin)

        found = [(np.empty(0, np.int64), np.empty((0, 2))), *self._map(work)]
        starts, chances = (np.concatenate(column) for column in zip(*found, strict=True))
        # The strands of a palindrome tie up to rounding, and then + is named.
        strands = chances[:, 1] > chances[:, 0] * (1 + 1e-12)
        return starts, strands.astype(np.int64), np.minimum(chances.sum(axis=1), 1)


@kernel
def _whole_pieces(starts: Integers, ends: Integers, width: int, limit: int) -> tuple[Integers, list[int]]:
    """A segment for each piece that can hold a site, and the rows of those that need cutting."""
    segments, long, s = np.empty((len(starts), 4), np.int64), [], 0
    for i in range(len(starts)):
        if ends[i] - starts[i] >= width:
            segments[s, 0] = segments[s, 1] = starts[i]
            segments[s, 2] = segments[s, 3] = ends[i] - width + 1
            if ends[i] - starts[i] > 2 * limit:
                long.append(s)
            s += 1
    return segments[:s], long


@kernel
def _batch_bounds(segments: Integers, limit: int) -> list[int]:
    """Where batches begin: each spans at most `limit` windows or is one segment, and none overlaps itself."""
    bounds = [0]
    for s in range(1, len(segments) + 1):
        if s == len(segments) or segments[s, 3] - segments[bounds[-1], 0] > limit:
            bounds.append(s)
    return bounds
