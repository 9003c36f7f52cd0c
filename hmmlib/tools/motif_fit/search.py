"""The search for the best motif: many seeds, a few steps each, then moves of the frame."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import islice

import numpy as np

from hmmlib.sequences import Sequences, SequencesLike, as_sequences
from hmmlib.sites.background import MarkovBackground
from hmmlib.sites.runs import Bytes, Floats, Runs
from hmmlib.threads import map_threads
from hmmlib.tools.motif_fit.climb import Candidate, climb, to_density, to_pwm
from hmmlib.tools.motif_fit.frames import (
    FLANK,
    Surroundings,
    best_frame,
    faintness,
    surroundings,
    symmetrised,
)
from hmmlib.tools.motif_fit.seeds import Chances, base_chances, distinct, seeds

WIDTHS = range(4, 31)  # The widths that are considered when none is given.

_TRIAL_WIDTHS = (6, 12, 20)
_STARTS = 20
_KEPT = 6
_MOVES = 8
_THREADS_FROM = 50_000  # bases

Start = tuple[Floats, float]  # A matrix and a number of sites.
Shun = Callable[[Candidate], bool]


def usual_order(bases: int) -> int:
    """The order of the background: 2, or less where that would leave under 16 bases for each entry."""
    return 2 if bases >= 1024 else int(bases >= 256)


def spaced(seqs: SequencesLike) -> Runs:
    """The records as one, with an N between them, so that a position's neighbours are its own record's."""
    records = as_sequences(seqs)
    letters = np.insert(records.letters, records.offsets, ord("N"))
    return Runs(Sequences.from_packed(letters, np.array([0, len(letters)])))


class Search:
    """A search of `data`, from `spaced`, against a background fitted without any motif."""

    def __init__(
        self,
        data: Runs,
        width: int | None,
        both_strands: bool,
        order: int,
        progress: Callable[[str], object] = lambda stage: None,
    ) -> None:
        self.data, self.width, self.both_strands, self.order = data, width, both_strands, order
        self.progress = progress
        self.background = MarkovBackground.fit(data, order)
        longest = int(data.lengths.max(initial=WIDTHS[0]))
        self.widths = range(width, width + 1) if width else range(WIDTHS[0], min(WIDTHS[-1], longest) + 1)
        # About what a search of noise gains from a column. It steers the choice; no p-value rests on it.
        self._charge = 0.0 if width else min(4.0, 0.4 * math.log1p(data.bases))

    @cached_property
    def codes(self) -> Bytes:
        return self.data.codes()

    @cached_property
    def _chances(self) -> Chances:
        return base_chances(self.codes, self.background.contexts)

    def replace(self, letters: Bytes, stage: str) -> Search:
        """The same search of other letters, which reports its progress as `stage`."""
        data = Runs(Sequences.from_packed(letters, self.data.sequences.offsets))
        return Search(data, self.width, self.both_strands, self.order, lambda _: self.progress(stage))

    def score(self, motif: Candidate) -> float:
        """The test statistic: the log-likelihood ratio, less a charge for each column if widths compete."""
        return motif.log_ratio - self._charge * motif.width

    def best(self, shun: Shun = lambda motif: False) -> Candidate:
        """The best motif found, by a search that involves no chance. Those to `shun` rank last."""
        trials = [self.width] if self.width else sorted({min(w, self.widths[-1]) for w in _TRIAL_WIDTHS})
        finalists = [motif for width in trials for motif in self._heat(width, shun)]
        finalists += self._climb_all([self._reframed(motif, self.widths) for motif in finalists], cycles=2)
        motif = self._settle(min(self._ranked(finalists), key=shun))
        if (palindrome := symmetrised(motif)) is None:
            return motif
        padded = np.pad(palindrome, ((1, 1), (0, 0)), constant_values=0.25)
        starts = [(padded[first:][: motif.width], motif.sites) for first in ([1] if self.width else range(3))]
        rival = self._climb_all(starts, cycles=15)[0]
        # A near tie goes to the peak beside the palindrome.
        slack = -0.1 if self.width else 0.01 * motif.log_ratio
        return self._settle(rival) if rival.log_ratio + slack > motif.log_ratio else motif

    def climb(self, pwm: Floats, sites: float, cycles: int = 15) -> Candidate:
        """Baum-Welch from this matrix and number of sites."""
        self.progress("searching")
        density = to_density(self.data, len(pwm), sites)
        return climb(self.data, pwm, density, self.background, self.both_strands, cycles=cycles)

    def surroundings(self, motif: Candidate) -> Surroundings:
        return surroundings(self.codes, self._chances, motif.width, *motif.scan(self.data).sites(0.01))

    def _heat(self, width: int, shun: Shun) -> list[Candidate]:
        """The best two motifs of one width, after a few steps."""
        grown = seeds(self.codes, self._chances, self.background, width, self.both_strands)
        starts = [(seed.pwm, seed.sites) for seed in islice(distinct(grown, self.both_strands), _STARTS)]
        motifs = sorted(self._climb_all(starts or [(np.full((width, 4), 0.25), 1.0)], cycles=0), key=shun)
        starts = [self._reframed(motif, range(width, width + 1)) for motif in motifs[:_KEPT]]
        return sorted(self._ranked([*self._climb_all(starts, cycles=2), motifs[0]]), key=shun)[:2]

    def _settle(self, motif: Candidate) -> Candidate:
        """Climb to the top, and move the frame for as long as that helps."""
        for _ in range(_MOVES):
            motif = self.climb(to_pwm(motif.counts), motif.sites)
            around, left, right = self.surroundings(motif), FLANK, FLANK + motif.width
            moves = [(-1, -1), (1, 1)] if self.width else [(-1, 0), (1, 0), (0, -1), (0, 1)]
            frames = {self._frame(around, self.widths), *((left + a, right + b) for a, b in moves)}
            starts = [
                (to_pwm(around.counts[first:last]), motif.sites)
                for first, last in sorted(frames - {(left, right)})
                if last - first in self.widths
            ]
            moved = max(self._climb_all(starts, cycles=1), key=self._merit, default=motif)
            if self._merit(moved) < self._merit(motif) + 0.1:
                break
            motif = moved
        return motif

    def _climb_all(self, starts: list[Start], cycles: int) -> list[Candidate]:
        def work(start: Start) -> Candidate:
            return self.climb(*start, cycles)

        return self._ranked(
            map_threads(work, starts) if self.data.bases >= _THREADS_FROM else map(work, starts)
        )

    def _ranked(self, motifs: Iterable[Candidate]) -> list[Candidate]:
        return sorted(motifs, key=lambda motif: -round(self.score(motif), 6))

    def _reframed(self, motif: Candidate, widths: range) -> Start:
        around = self.surroundings(motif)
        return to_pwm(around.counts[slice(*self._frame(around, widths))]), motif.sites

    def _frame(self, around: Surroundings, widths: range) -> tuple[int, int]:
        return best_frame(around.gains - self._costs(around.counts), widths)

    def _merit(self, motif: Candidate) -> float:
        return round(motif.log_ratio - self._costs(motif.counts).sum(), 6)

    def _costs(self, counts: Floats) -> Floats:
        """What each column must gain to be part of the motif."""
        if self.width:
            return np.zeros(len(counts))
        return self._charge + faintness(counts, self.background.probabilities)


def search_statistic(seqs: SequencesLike, width: int | None, both_strands: bool = True) -> float:
    """What `fit_motif` compares with noise: for a given width, the best log-likelihood ratio found."""
    data = spaced(seqs)
    search = Search(data, width, both_strands, usual_order(data.bases))
    return search.score(search.best())
