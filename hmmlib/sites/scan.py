"""One model laid over prepared DNA: the likelihood, and sums over the posterior."""

from __future__ import annotations

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from hmmlib.formulas import hard_rods
from hmmlib.sites import counting
from hmmlib.sites.background import MarkovBackground
from hmmlib.sites.parts import NO_CHANCES, Part, map_parts
from hmmlib.sites.pieces import Floats, Integers, Pieces, count_contexts
from hmmlib.sites.prior import prior
from hmmlib.sites.weights import Factors, tabulate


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
        strands = 2 if both_strands else 1
        tables = tabulate(np.array(pwm, float, order="C"), fugacity, background.contexts, strands)
        factors = Factors(background.order, len(pwm), strands, *tables)
        self._map = partial(map_parts, stream=pieces.stream, factors=factors)

    def log_ratio(self) -> float:
        """log P(S) - log P_background(S), which is log Z - log Z_0."""
        return math.fsum(self._map(Part.solve, size=4, backwards=False)) - self._prior_log_partition()

    def log_likelihood(self) -> float:
        """log P(S)."""
        logs = np.log(self._background.contexts).ravel()

        def work(part: Part) -> float:
            return (count_contexts(*part.stretch, self._background.order) * logs).sum() + part.solve()

        return math.fsum(self._map(work, size=4, backwards=False)) - self._prior_log_partition()

    def expect(self, covered: bool = False) -> Expectation:
        """One E step. With `covered`, also the bases inside sites, laid out as `Pieces.word_counts`."""
        width, order = self._width, self._background.order

        def work(part: Part) -> tuple[float, Floats, Floats | float]:
            log_partition = part.solve(posterior := part.new_chances())
            inside = counting.count_covered(*part.stretch, posterior, width, order) if covered else 0.0
            return log_partition, counting.count_sites(*part.stretch, posterior, width), inside

        log_ratio = -self._prior_log_partition()
        counts, inside = np.zeros((width, 4)), np.zeros((4**order, 4))
        for log_partition, part_counts, part_inside in self._map(work):
            log_ratio += log_partition
            counts += part_counts
            inside += part_inside
        return Expectation(log_ratio, counts, float(counts[0].sum()), inside if covered else None)

    def by_record(self) -> RecordExpectations:
        """The expected counts of each record apart."""

        def work(part: Part) -> tuple[int, Floats]:
            part.solve(posterior := part.new_chances())
            return self._first_piece(part), counting.count_by_piece(*part.stretch, posterior, self._width)

        counts = np.zeros((len(self._pieces.sequences), self._width, 4))
        for first, by_piece in self._map(work, held=16):
            records, runs = np.unique(self._pieces.records[first : first + len(by_piece)], return_index=True)
            counts[records] += by_piece if len(runs) == len(by_piece) else np.add.reduceat(by_piece, runs)
        return RecordExpectations(counts, counts[:, 0].sum(axis=1))

    def curvature(self) -> tuple[Floats, Floats]:
        """The expected counts, and Cov(counts) - diag(counts), which is q_a q_b d^2 log Z / dq_a dq_b."""
        width, size = self._width, 4 * self._width
        along_chain = np.empty(((width + 3) // 4, width + 1, 16))

        def work(part: Part) -> tuple[Floats, Floats]:
            # Sites in the left margin are correlated with the part's own, so it is solved in full too.
            posterior, filtered = part.new_chances(), part.new_chances()
            part._replace(start=part.first).solve(posterior, filtered)
            carried = along_chain if part.states else np.empty_like(along_chain)
            if part.first == 0:
                carried[:] = 0
            pairs = counting.count_pairs(*part.stretch, posterior, width, filtered, part.first, carried)
            return counting.count_sites(*part.stretch, posterior, width), pairs[:size, :size]

        counts, half = np.zeros((width, 4)), np.zeros((size, size))
        # A base costs the square of the width, and Ctrl-C waits for a part.
        share = 1 / 8 if width <= 200 else 1 / 32
        for part_counts, pairs in self._map(work, size=share, held=max(4, min(256, (1 << 21) // size**2))):
            counts += part_counts
            half += pairs
        return counts, half + half.T

    def posterior(self) -> Floats:
        """The chance that a site's leftmost base is at each letter, on the + and - strand."""
        pieces = self._pieces
        rows = (np.empty if pieces.bases == len(pieces.letters) else np.zeros)((len(pieces.letters), 2))

        def work(part: Part) -> None:
            starts = pieces.starts[self._first_piece(part) :]
            if part.states is None and part.heads[0] <= 0 and part.heads[1] > part.end:
                part.solve(rows[starts[0] - part.heads[0] :])  # within one piece, nothing has to move
            else:
                part.solve(posterior := part.new_chances())
                counting.copy_to_letters(part.heads, part.start, part.end, posterior, starts, rows)

        list(self._map(work))
        return rows

    def sites(self, threshold: float) -> tuple[Integers, Integers, Floats]:
        """Start, strand (0 or 1) and posterior of each window whose strands add up to over `threshold`."""

        def work(part: Part) -> tuple[Integers, Floats]:
            part.solve(posterior := part.new_chances())
            windows = counting.likely_windows(part.start, part.end, posterior, threshold)
            return part.origin + windows, posterior[windows]

        found = [(np.empty(0, np.int64), NO_CHANCES), *self._map(work)]
        windows, chances = (np.concatenate(column) for column in zip(*found, strict=True))
        _, starts, positions = self._pieces.stream
        pieces = positions.searchsorted(windows, "right") - 1
        # The strands of a palindrome tie up to rounding, and then + is named.
        strands = (chances[:, 1] > chances[:, 0] * (1 + 1e-12)).astype(np.int64)
        return windows + (starts[pieces] - positions[pieces]), strands, np.minimum(chances.sum(axis=1), 1)

    def _first_piece(self, part: Part) -> int:
        return int(self._pieces.stream.positions.searchsorted(part.origin + part.heads[0]))

    def _prior_log_partition(self) -> float:
        lengths, counts = self._pieces.length_counts
        return float((prior(lengths, self._width, self._density).log_partition * counts).sum())
