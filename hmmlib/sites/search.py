"""The search for the best motif: many seeds, a few steps each, then moves of the frame."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hmmlib.sequences import Sequences, SequencesLike, as_sequences
from hmmlib.sites.background import MarkovBackground
from hmmlib.sites.climb import Candidate, climb, to_density, to_pwm
from hmmlib.sites.evidence import log_evidence, log_marginals
from hmmlib.sites.pieces import Floats, Pieces
from hmmlib.sites.scan import Scan
from hmmlib.sites.seeds import CUT, Layout, base_chances, distinct, seeds
from hmmlib.threads import map_threads

WIDTHS = range(4, 31)  # The widths that are considered when none is given.

_ROUNDS = ((12, 1), (3, 2))  # How many candidates go on, and for how many cycles.
_MOVES = 8
_FLANK = 30
_FLANK_SITES = 4000  # The most sites whose flanks are read.
_FAINT = 0.02  # A column that adds fewer nats a site than this does not widen the motif.
_THREADS_FROM = 50_000  # bases


def usual_order(bases: int) -> int:
    """The order of the background: 2, or less where that would leave under 16 bases for each entry."""
    return 2 if bases >= 1024 else int(bases >= 256)


def spaced(seqs: SequencesLike) -> Pieces:
    """The records as one, with an N between them, so that a position's neighbours are its own record's."""
    records = as_sequences(seqs)
    letters = np.insert(records.letters, records.offsets, ord("N"))
    return Pieces(Sequences.from_packed(letters, np.array([0, len(letters)])))


class Surroundings(NamedTuple):
    """The sites of a motif, with `_FLANK` more columns on each side."""

    starts: NDArray[np.int64]
    counts: Floats
    gains: Floats  # The log Bayes factor of each column against the background.


class Search:
    """A search of `data`, from `spaced`, against a background fitted without any motif."""

    def __init__(
        self,
        data: Pieces,
        width: int | None,
        both_strands: bool,
        order: int,
        progress: Callable[[str], object] = lambda stage: None,
        stage: str = "searching",
    ) -> None:
        self.data, self.width, self.both_strands, self.order = data, width, both_strands, order
        self.progress, self.stage = progress, stage
        self.background = MarkovBackground.fit(data, order)
        self.widest = width or min(WIDTHS[-1], int(data.lengths.max()))

    @cached_property
    def codes(self) -> NDArray[np.uint8]:
        return self.data.codes()

    @cached_property
    def _chances(self) -> NDArray[np.float32]:
        return base_chances(self.codes, self.background.contexts)

    def on(self, noise: Pieces) -> Search:
        """The same search of other data."""
        return Search(noise, self.width, self.both_strands, self.order, self.progress, "comparing with noise")

    def score(self, motif: Candidate) -> float:
        """The test statistic: the log-likelihood ratio, or the evidence when widths compete."""
        return motif.log_ratio if self.width else log_evidence(motif)

    def best(self) -> Candidate:
        """The best motif that the search finds. It involves no chance."""
        grown = seeds(self.codes, self._chances, self.background, self._layouts(), self.both_strands)
        grown.sort(key=lambda seed: round(3 * len(seed.pwm) - seed.score, 6))
        starts = [
            (seed.pwm, seed.sites)
            for _, seed in zip(range(_ROUNDS[0][0]), distinct(grown, self.both_strands), strict=False)
        ]
        motifs = self._climb_all(starts or [(np.full((self.widest, 4), 0.25), 1.0)], _ROUNDS[0][1])
        for keep, cycles in _ROUNDS[1:]:
            motifs = self._climb_all([self._reframed(motif) for motif in motifs[:keep]], cycles) + motifs[:1]
        return self._settle(max(motifs, key=self.score))

    def climb(self, pwm: Floats, sites: float, cycles: int = 15) -> Candidate:
        """Baum-Welch from this matrix and number of sites."""
        self.progress(self.stage)
        density = to_density(self.data, len(pwm), sites)
        return climb(self.data, pwm, density, self.background, self.both_strands, cycles=cycles)

    def _climb_all(self, starts: list[tuple[Floats, float]], cycles: int) -> list[Candidate]:
        """The motifs that `starts` climb to, best first."""
        spread = map_threads if self.data.bases >= _THREADS_FROM else map
        motifs = spread(lambda start: self.climb(*start, cycles), starts)
        return sorted(motifs, key=lambda motif: -round(self.score(motif), 6))

    def _layouts(self) -> list[Layout]:
        if self.width:
            letters = min(self.width, 8)
            return [
                Layout(letters, gap, self.width) for gap in range(0, min(self.width - letters, 14) + 1, 2)
            ]
        layouts = [Layout(6, 0, 6), Layout(8, 0, 10), Layout(8, 0, 16)]
        layouts += [Layout(8, gap, 12 + gap) for gap in range(2, 15, 2)]
        fitting = [layout for layout in layouts if layout.width < self.widest]
        return [*fitting, Layout(min(self.widest, 8), 0, min(self.widest, 22))]

    def _settle(self, motif: Candidate) -> Candidate:
        """Move the frame for as long as that helps, and climb to the top."""
        for _ in range(_MOVES):
            motif = self.climb(to_pwm(motif.counts), motif.sites)
            around = self.surroundings(motif)
            left, right = here = _FLANK, _FLANK + motif.width
            steps = [(left - 1, right - 1), (left + 1, right + 1)]
            if not self.width:
                steps = [(left + 1, right), (left, right - 1)] if motif.width > WIDTHS[0] else []
            frames = [frame for frame in dict.fromkeys([self._best_frame(around), *steps]) if frame != here]
            moved = self._climb_all(
                [(to_pwm(around.counts[slice(*frame)]), motif.sites) for frame in frames], 1
            )
            if not moved or self.score(moved[0]) < self.score(motif) + 0.1:
                break
            motif = moved[0]
        return motif

    def _reframed(self, motif: Candidate) -> tuple[Floats, float]:
        around = self.surroundings(motif)
        return to_pwm(around.counts[slice(*self._best_frame(around))]), motif.sites

    def _best_frame(self, around: Surroundings) -> tuple[int, int]:
        """The run of columns, of an allowed width, with the greatest gain."""
        charge = 0.0 if self.width else _FAINT * around.counts[_FLANK].sum() + 0.1
        total = np.r_[0, np.cumsum(around.gains - charge)]
        left, right = np.ogrid[: len(total), : len(total)]
        allowed = (right - left >= (self.width or min(WIDTHS[0], self.widest))) & (
            right - left <= self.widest
        )
        gain = np.where(allowed, total[right] - total[left], -np.inf).round(6)
        first, last = divmod(int(gain.argmax()), len(total))
        return first, last

    def surroundings(self, motif: Candidate) -> Surroundings:
        scan = Scan(self.data, motif.pwm, motif.density, self.background, self.both_strands)
        starts, strands, weights = scan.sites(0.01)
        thinning = 1 + len(starts) // _FLANK_SITES
        columns = np.arange(motif.width + 2 * _FLANK)
        reverse, weights = strands[::thinning, None] == 1, thinning * weights[::thinning]
        places = starts[::thinning, None] - _FLANK + np.where(reverse, columns[::-1], columns)
        codes = self.codes.take(places, mode="clip")
        # Whatever lies beyond a cut belongs to another piece.
        for flank in (codes[:, _FLANK - 1 :: -1], codes[:, -_FLANK:]):
            flank[np.logical_or.accumulate(flank == CUT, axis=1)] = CUT
        cells = 8 * columns + (codes ^ 3 * reverse)
        counts = np.bincount(cells.ravel(), weights.repeat(len(columns)), 8 * len(columns)).reshape(-1, 8)[
            :, :4
        ]
        plain = weights @ np.where(codes == CUT, 0, np.log(self._chances.take(places, mode="clip")))
        return Surroundings(starts, counts, log_marginals(counts) - plain)


def search_statistic(seqs: SequencesLike, width: int | None, both_strands: bool = True) -> float:
    """What `fit_motif` compares with noise: for a given width, the best log-likelihood ratio found."""
    data = spaced(seqs)
    search = Search(data, width, both_strands, usual_order(data.bases))
    return search.score(search.best())
