"""One model laid over prepared DNA: solves the stream part by part, on all cores, and sums the answers."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeVar

import numpy as np

from hmmlib.formulas import hard_rods
from hmmlib.sites import counting, recursion
from hmmlib.sites.background import MarkovBackground
from hmmlib.sites.margins import extent
from hmmlib.sites.pieces import Bytes, Floats, Integers, Pieces, count_contexts, encode
from hmmlib.sites.prior import prior
from hmmlib.sites.weights import Factors, tabulate
from hmmlib.threads import map_threads
from hmmlib.vectors import aligned

PART = 1 << 18  # windows whose posterior a thread holds at a time
_NOTHING = np.empty((0, 2))
Result = TypeVar("Result")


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


class _Part(NamedTuple):
    """The windows from `start` to `end` of a stretch that has margins, and begins at `origin`."""

    words: Bytes
    heads: Integers
    start: int
    end: int
    origin: int

    def new_chances(self) -> Floats:
        return aligned(2 * len(self.words)).reshape(-1, 2)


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
        self._pieces, self._density, self._background, self._width = pieces, density, background, len(pwm)
        fugacity = hard_rods.fugacity(hard_rods.switching_rate(density, len(pwm)), len(pwm))
        tables = tabulate(np.array(pwm, float, order="C"), fugacity, background.contexts, both_strands)
        self._factors = Factors(background.order, len(pwm), *tables)

    def log_ratio(self) -> float:
        """log P(S) - log P_background(S), which is log Z - log Z_0."""
        return math.fsum(self._map(self._solve, 4 * PART)) - self._prior_log_partition()

    def log_likelihood(self) -> float:
        """log P(S)."""
        logs = np.log(self._background.contexts).ravel()

        def work(part: _Part) -> float:
            return (count_contexts(*part[:4], self._background.order) * logs).sum() + self._solve(part)

        return math.fsum(self._map(work, 4 * PART)) - self._prior_log_partition()

    def expect(self, covered: bool = False) -> Expectation:
        """One E step. With `covered`, also the bases inside sites, laid out as `Pieces.word_counts`."""
        width, order = self._width, self._background.order

        def work(part: _Part) -> tuple[float, Floats, Floats | float]:
            log_partition = self._solve(part, posterior := part.new_chances())
            inside = counting.count_covered(*part[:4], posterior, width, order) if covered else 0.0
            return log_partition, counting.count_sites(*part[:4], posterior, width), inside

        log_ratio, counts, inside = (
            -self._prior_log_partition(),
            np.zeros((width, 4)),
            np.zeros((4**order, 4)),
        )
        for log_partition, part_counts, part_inside in self._map(work, PART):
            log_ratio += log_partition
            counts += part_counts
            inside += part_inside
        return Expectation(log_ratio, counts, float(counts[0].sum()), inside if covered else None)

    def by_record(self) -> RecordExpectations:
        """The expected counts of each record apart."""

        def work(part: _Part) -> tuple[int, Floats]:
            self._solve(part, posterior := part.new_chances())
            return self._first_piece(part), counting.count_by_piece(*part[:4], posterior, self._width)

        counts = np.zeros((len(self._pieces.sequences), self._width, 4))
        for first, by_piece in self._map(work, PART, held=16):
            records, runs = np.unique(self._pieces.records[first : first + len(by_piece)], return_index=True)
            counts[records] += by_piece if len(runs) == len(by_piece) else np.add.reduceat(by_piece, runs)
        return RecordExpectations(counts, counts[:, 0].sum(axis=1))

    def curvature(self) -> tuple[Floats, Floats]:
        """The expected counts, and Cov(counts) - diag(counts), which is q_a q_b d^2 log Z / dq_a dq_b."""
        width, size = self._width, 4 * self._width

        def work(part: _Part) -> tuple[Floats, Floats]:
            # Sites in the left margin are correlated with the part's own, so it is solved in full too.
            self._solve(
                part._replace(start=0), posterior := part.new_chances(), filtered := part.new_chances()
            )
            pairs = counting.count_pairs(*part[:4], posterior, width, filtered)
            return counting.count_sites(*part[:4], posterior, width), pairs[:size, :size]

        counts, half = np.zeros((width, 4)), np.zeros((size, size))
        # A base costs the square of the width, and Ctrl-C waits for a part.
        step = PART // 8 if width <= 200 else PART // 32
        for part_counts, pairs in self._map(work, step, held=max(4, min(256, (1 << 21) // size**2))):
            counts += part_counts
            half += pairs
        return counts, half + half.T

    def posterior(self) -> Floats:
        """The chance that a site's leftmost base is at each letter, on the + and - strand."""
        pieces = self._pieces
        rows = (np.empty if pieces.bases == len(pieces.letters) else np.zeros)((len(pieces.letters), 2))

        def work(part: _Part) -> None:
            starts = pieces.starts[self._first_piece(part) :]
            if self._fits_lanes(part) and part.heads[0] <= 0 and part.heads[1] > part.end:
                self._solve(part, rows[starts[0] - part.heads[0] :])  # within one piece, nothing has to move
            else:
                self._solve(part, posterior := part.new_chances())
                counting.copy_to_letters(*part[1:4], posterior, starts, rows)

        list(self._map(work, PART))
        return rows

    def sites(self, threshold: float) -> tuple[Integers, Integers, Floats]:
        """Start, strand (0 or 1) and posterior of each window whose strands add up to over `threshold`."""

        def work(part: _Part) -> tuple[Integers, Floats]:
            self._solve(part, posterior := part.new_chances())
            windows = counting.likely_windows(part.start, part.end, posterior, threshold)
            return part.origin + windows, posterior[windows]

        found = [(np.empty(0, np.int64), _NOTHING), *self._map(work, PART)]
        windows, chances = (np.concatenate(column) for column in zip(*found, strict=True))
        _, starts, positions = self._pieces.stream
        pieces = positions.searchsorted(windows, "right") - 1
        # The strands of a palindrome tie up to rounding, and then + is named.
        strands = (chances[:, 1] > chances[:, 0] * (1 + 1e-12)).astype(np.int64)
        return windows + (starts[pieces] - positions[pieces]), strands, np.minimum(chances.sum(axis=1), 1)

    def _map(self, work: Callable[[_Part], Result], step: int, held: int = 256) -> Iterator[Result]:
        """`work` on each part of about `step` windows, in order, with at most `held` results in memory."""
        stream = self._pieces.stream

        def run(starts: range) -> list[Result]:
            results = []
            for start in starts:
                low, end, high = extent(stream, self._factors, start, step)
                if end > start:
                    words, heads = encode(stream, low, high + self._width)
                    results.append(work(_Part(words, heads, start - low, end - low, low)))
            return results

        starts = range(0, stream.positions[-1], step)
        for first in range(0, len(starts), held):
            wave = starts[first : first + held]
            each = 1 + len(wave) // 32  # handing a thread its task costs a fifth of a part
            for results in map_threads(run, [wave[i : i + each] for i in range(0, len(wave), each)]):
                yield from results

    def _fits_lanes(self, part: _Part) -> bool:
        return self._factors.root == 1 and part.end <= 10 * PART

    def _solve(self, part: _Part, posterior: Floats = _NOTHING, filtered: Floats = _NOTHING) -> float:
        solve = recursion.solve if self._fits_lanes(part) else recursion.solve_in_logs
        return solve(self._factors, *part[:4], posterior, filtered)

    def _first_piece(self, part: _Part) -> int:
        return int(self._pieces.stream.positions.searchsorted(part.origin + part.heads[0]))

    def _prior_log_partition(self) -> float:
        lengths, counts = self._pieces.length_counts
        return float((prior(lengths, self._width, self._density).log_partition * counts).sum())
