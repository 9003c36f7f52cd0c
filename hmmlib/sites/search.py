"""The search for the best motif: many seeds, a few steps each, then moves of the frame."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hmmlib.sequences import Sequences, SequencesLike, as_sequences
from hmmlib.sites.background import MarkovBackground
from hmmlib.sites.climb import Candidate, climb, to_density, to_pwm
from hmmlib.sites.pieces import Bytes, Floats, Integers, Pieces
from hmmlib.sites.scan import Scan
from hmmlib.sites.seeds import CUT, base_chances, distinct, seeds
from hmmlib.threads import map_threads

WIDTHS = range(4, 31)  # The widths that are considered when none is given.

_STARTS = 20
_KEPT = 6
_TRIAL_WIDTHS = (6, 12, 20)
_CLOSE = 0.95  # Finalists that score this near the leader are settled too.
_MOVES = 8
_FLANK = 30
_FLANK_SITES = 4000  # The most sites whose flanks are read.
_FAINT = 0.1  # nats a site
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

    counts: Floats
    gains: Floats  # The log-likelihood ratio of each column, given these sites.


class Search:
    """A search of `data`, from `spaced`, against a background fitted without any motif."""

    def __init__(
        self,
        data: Pieces,
        width: int | None,
        both_strands: bool,
        order: int,
        progress: Callable[[str], object] = lambda stage: None,
    ) -> None:
        self.data, self.width, self.both_strands, self.order = data, width, both_strands, order
        self.progress = progress
        self.background = MarkovBackground.fit(data, order)
        self.widest = width or min(WIDTHS[-1], int(data.lengths.max(initial=1)))
        # About what a search of noise gains from a column. It steers the choice; no p-value rests on it.
        self._charge = 0.0 if width else min(4.0, 0.4 * math.log1p(data.bases))

    @cached_property
    def codes(self) -> Bytes:
        return self.data.codes()

    @cached_property
    def _chances(self) -> NDArray[np.float32]:
        return base_chances(self.codes, self.background.contexts)

    def replace(self, letters: Bytes, stage: str) -> Search:
        """The same search of other letters, which reports its progress as `stage`."""
        data = Pieces(Sequences.from_packed(letters, self.data.sequences.offsets))
        return Search(data, self.width, self.both_strands, self.order, lambda _: self.progress(stage))

    def score(self, motif: Candidate) -> float:
        """The test statistic: the log-likelihood ratio, less a charge for each column if widths compete."""
        return motif.log_ratio - self._charge * motif.width

    def best(self, shun: Callable[[Candidate], bool] = lambda motif: False) -> Candidate:
        """The best motif found, by a search that involves no chance. Those to `shun` rank last."""
        widths = [self.width] if self.width else sorted({min(width, self.widest) for width in _TRIAL_WIDTHS})
        finalists = [motif for width in widths for motif in self._heats(width, shun)]
        motifs = self._climb_all([self._reframed(motif, self.width) for motif in finalists], cycles=2)
        leader = min(self._ranked([*motifs, *finalists]), key=shun)
        close = [
            m
            for m in motifs
            if m is not leader and shun(m) <= shun(leader) and self.score(m) > _CLOSE * self.score(leader)
        ]
        return min(self._ranked(map(self._settle, [leader, *close[: len(widths) - 1]])), key=shun)

    def _heats(self, width: int, shun: Callable[[Candidate], bool]) -> list[Candidate]:
        """The best two motifs of one width, after a few steps."""
        grown = seeds(self.codes, self._chances, self.background, width, self.both_strands)
        starts = [(seed.pwm, seed.sites) for seed in islice(distinct(grown, self.both_strands), _STARTS)]
        motifs = sorted(self._climb_all(starts or [(np.full((width, 4), 0.25), 1.0)], cycles=0), key=shun)
        starts = [self._reframed(motif, width) for motif in motifs[:_KEPT]]
        return sorted(self._ranked([*self._climb_all(starts, cycles=2), motifs[0]]), key=shun)[:2]

    def climb(self, pwm: Floats, sites: float, cycles: int = 15) -> Candidate:
        """Baum-Welch from this matrix and number of sites."""
        self.progress("searching")
        density = to_density(self.data, len(pwm), sites)
        return climb(self.data, pwm, density, self.background, self.both_strands, cycles=cycles)

    def _climb_all(self, starts: list[tuple[Floats, float]], cycles: int) -> list[Candidate]:
        """The motifs that `starts` climb to, best first."""
        spread = map_threads if self.data.bases >= _THREADS_FROM else map
        return self._ranked(spread(lambda start: self.climb(*start, cycles), starts))

    def _ranked(self, motifs: Iterable[Candidate]) -> list[Candidate]:
        return sorted(motifs, key=lambda motif: -round(self.score(motif), 6))

    def _settle(self, motif: Candidate) -> Candidate:
        """Move the frame for as long as that helps, and climb to the top."""
        for _ in range(_MOVES):
            motif = self.climb(to_pwm(motif.counts), motif.sites)
            around = self.surroundings(motif)
            left, right = here = _FLANK, _FLANK + motif.width
            steps = [(left - 1, right - 1), (left + 1, right + 1)]
            if not self.width:
                steps = [(left + 1, right), (left, right - 1), (left - 1, right), (left, right + 1)]
                steps = [(first, last) for first, last in steps if WIDTHS[0] <= last - first <= self.widest]
            frames = [
                frame
                for frame in dict.fromkeys([self._best_frame(around, self.width), *steps])
                if frame != here
            ]
            starts = [around.counts[slice(*frame)] for frame in frames] + self._symmetrised(motif, around)
            moved = self._climb_all([(to_pwm(counts), motif.sites) for counts in starts], cycles=1)
            best = max(
                [motif, *moved],
                key=lambda m: self.score(m) - self._faint(m.counts).sum() + 0.1 * (m is motif),
            )
            if best is motif:
                break
            motif = best
        return motif

    def _symmetrised(self, motif: Candidate, around: Surroundings) -> list[Floats]:
        """Counts averaged with their mirror image, if the motif is nearly a palindrome.

        The sites of a dimer can be flipped one by one, so its likelihood has many lopsided peaks.
        """
        shape = (motif.pwm - 0.25).ravel()
        overlaps = np.correlate(shape, shape[::-1], "full")[3::4]
        first = _FLANK + motif.width - 1 - int(overlaps.argmax())
        if not self.both_strands or overlaps.max() < 0.6 * (shape @ shape) or abs(first - _FLANK) > _FLANK:
            return []
        return [(motif.counts + around.counts[::-1, ::-1][first : first + motif.width]) / 2]

    def _reframed(self, motif: Candidate, width: int | None) -> tuple[Floats, float]:
        around = self.surroundings(motif)
        return to_pwm(around.counts[slice(*self._best_frame(around, width))]), motif.sites

    def _best_frame(self, around: Surroundings, width: int | None) -> tuple[int, int]:
        """The run of columns, of this or any allowed width, with the greatest gain."""
        total = np.r_[0, np.cumsum(around.gains - self._charge - self._faint(around.counts))]
        left, right = np.ogrid[: len(total), : len(total)]
        least, most = (width, width) if width else (min(WIDTHS[0], self.widest), self.widest)
        allowed = (least <= right - left) & (right - left <= most)
        gain = np.where(allowed, total[right] - total[left], -np.inf).round(6)
        first, last = divmod(int(gain.argmax()), len(total))
        return first, last

    def _faint(self, counts: Floats) -> Floats:
        """A charge for the columns that barely differ from the background.

        Among thousands of real sites even these are significant, and would widen every motif to the limit.
        """
        pwm = to_pwm(counts)
        faint = (pwm * np.log(pwm / self.background.probabilities)).sum(1) < _FAINT
        return faint * _FAINT * counts.sum(1) * (self.width is None)

    def _sites(self, motif: Candidate, threshold: float) -> tuple[Integers, Integers, Floats]:
        return Scan(self.data, motif.pwm, motif.density, self.background, self.both_strands).sites(threshold)

    def without(self, motif: Candidate, margin: int) -> Bytes:
        """The letters, with N over the likely sites of `motif` and `margin` letters to each side."""
        letters = self.data.letters.copy()
        starts = self._sites(motif, 0.5)[0]
        for offset in range(-margin, motif.width + margin):
            letters.put(starts + offset, ord("N"), mode="clip")
        return letters

    def surroundings(self, motif: Candidate) -> Surroundings:
        starts, strands, weights = self._sites(motif, 0.01)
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
        return Surroundings(counts, (counts * np.log(to_pwm(counts))).sum(1) - plain)


def search_statistic(seqs: SequencesLike, width: int | None, both_strands: bool = True) -> float:
    """What `fit_motif` compares with noise: for a given width, the best log-likelihood ratio found."""
    data = spaced(seqs)
    search = Search(data, width, both_strands, usual_order(data.bases))
    return search.score(search.best())
