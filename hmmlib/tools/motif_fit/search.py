"""The search for the best motif: many seeds, a few steps each, then moves of the frame."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cached_property, partial
from itertools import islice
from operator import attrgetter, itemgetter
from typing import NamedTuple, TypeVar

import numpy as np

from hmmlib.sites.runs import Bytes, Floats, Singles
from hmmlib.threads import map_threads
from hmmlib.tools.motif_fit import tuning
from hmmlib.tools.motif_fit.blocks import Blocks
from hmmlib.tools.motif_fit.climb import Candidate, climb, to_pwm
from hmmlib.tools.motif_fit.frames import FLANK, best_frame, faintness, surroundings, symmetrised
from hmmlib.tools.motif_fit.joint import specificity
from hmmlib.tools.motif_fit.nulls import Controls, Null
from hmmlib.tools.motif_fit.sample import Sample
from hmmlib.tools.motif_fit.seeds import Shape, Start, distinct, seeds, shapes

_THREADS_FROM = 50_000  # bases
Task = TypeVar("Task")
Progress = Callable[[str], object]


class Goal(NamedTuple):
    """What is looked for: a motif of this `width` or of any, or the `known` matrix in its own frame."""

    width: int | None = None
    both_strands: bool = True
    known: Floats | None = None

    @property
    def narrowest(self) -> int:
        return self.width or tuning.WIDTHS[0]

    def widths(self, blocks: Blocks) -> range:
        return range(self.narrowest, (self.width or min(tuning.WIDTHS[-1], int(blocks.lengths.max()))) + 1)


class Found(NamedTuple):
    """The finalists of a search, best first, and the first one's score: the test statistic."""

    finalists: list[Candidate]
    statistic: float


class Search:
    """A search that involves no chance, and treats the data and their permutations alike."""

    def __init__(self, null: Null, goal: Goal, progress: Progress = lambda stage: None) -> None:
        self.null, self.goal, self.progress = null, goal, progress
        self.charge = tuning.column_charge(null.blocks.bases)
        self._rank_charge = self.charge
        if isinstance(null, Controls):
            self._rank_charge *= tuning.share_of_charge(len(null.rivals))
        self.widths = goal.widths(null.blocks)

    @cached_property
    def _expected(self) -> dict[Shape, Singles]:
        return {shape: self.null.expected(shape, self.goal.both_strands) for shape in shapes(self.widths[-1])}

    @cached_property
    def sample(self) -> Sample:
        """The data."""
        return self.null.sample(self.null.blocks.codes)

    @cached_property
    def found(self) -> Found:
        """What the search finds in the data."""
        return self._run(self.sample, self.null.rivals, "searching")

    def permuted_statistic(self, rng: np.random.Generator) -> float:
        codes, rivals = self.null.permuted(rng)
        return self._run(self.null.sample(codes), rivals, "comparing with noise").statistic

    def _run(self, sample: Sample, rivals: Bytes, stage: str) -> Found:
        both_strands = self.goal.both_strands

        def ranked(work: Callable[[Task], Candidate], tasks: Iterable[Task]) -> tuple[list[Candidate], float]:
            motifs = self._map(work, tasks, stage)
            # The likelihood knows nothing of what controls hold.
            if isinstance(self.null, Controls):
                gains = self._contrasts(motifs, sample.codes, rivals).tolist()
            else:
                gains = [motif.log_ratio for motif in motifs]
            scores = [round(gain - self._price(each), 6) for gain, each in zip(gains, motifs, strict=True)]
            return [motifs[i] for i in sorted(range(len(motifs)), key=lambda i: -scores[i])], max(scores)

        if self.goal.known is not None:
            start = Start(self.goal.known, 1 + self.null.blocks.bases / 1000)
            return Found(*ranked(lambda start: self._climb(sample, start, 30), [start]))
        grown = seeds(sample, self._expected, self._seed_width, both_strands)
        starts = list(distinct(grown, attrgetter("pwm"), both_strands))
        flat = Start(np.full((self.widths[0], 4), 0.25), 1.0)
        heat, _ = ranked(lambda start: self._climb(sample, start, 1), starts or [flat])
        finalists = islice(distinct(heat, attrgetter("pwm"), both_strands), tuning.FINALISTS)
        moved = partial(self._unless_shared, sample=sample, rivals=rivals)
        (best, *others), statistic = ranked(
            lambda motif: moved(motif, self._settle(sample, motif)), finalists
        )
        if not self.goal.width:
            return Found([best, *others], statistic)
        # A frame of fixed width cannot grow into place, and may have settled a column or two off.
        return Found(*ranked(lambda motif: motif, [moved(best, self._slide(sample, best, stage)), *others]))

    def _price(self, motif: Candidate) -> float:
        """The charge for its width. Where widths compete, sharp motifs pay less: noise gives vague ones."""
        if self.goal.width:
            return self._rank_charge * motif.width
        sharpness = specificity(motif.pwm, motif.background.probabilities) - tuning.USUAL_COLUMN * motif.width
        return self._rank_charge * (motif.width - tuning.SHARPNESS_CREDIT * sharpness / self.charge)

    def winner(self) -> Candidate:
        """The finalist that best tells the data from their rivals, if any clearly does; else the first."""
        score, motif = self._by_contrast[0]
        return motif if score > 0 else self.found.finalists[0]

    def clear_winner(self) -> Candidate | None:
        """`winner`, if it is so far ahead that more data would not change it."""
        (score, motif), *others = distinct(
            self._by_contrast, lambda pair: pair[1].pwm, self.goal.both_strands
        )
        least = max([tuning.PILOT_SCORE, *(tuning.PILOT_LEAD * other for other, _ in others)])
        return motif if score > least else None

    def clear_whole(self) -> Candidate | None:
        """A clear motif that is wider than a given width. What that cuts off would look like a chain."""
        if not (width := self.goal.width):
            return None
        whole = Search(self.null, Goal(both_strands=self.goal.both_strands), self.progress).clear_winner()
        return whole if whole and whole.width > width else None

    def adopt(self, motif: Candidate) -> Candidate:
        """A motif from a part of the data, on all of them."""
        return self._climb(self.sample, Start(motif.pwm, motif.density * self.null.blocks.bases), 0)

    def refine(self, motif: Candidate) -> Candidate:
        """`motif` at the top of its peak, or of a higher one that is a column away or more symmetric."""
        if self.goal.known is not None:
            return motif
        return self._unless_shared(motif, self._refined(motif), self.sample)

    def _unless_shared(
        self, motif: Candidate, moved: Candidate, sample: Sample, rivals: Bytes | None = None
    ) -> Candidate:
        """`moved`, unless it has followed a neighbour that the controls have too, and lost its contrast."""
        if not isinstance(self.null, Controls):
            return moved
        before, after = self._contrasts(
            [motif, moved], sample.codes, self.null.rivals if rivals is None else rivals
        )
        stood_out = min(before, motif.log_ratio) > self._price(motif)
        return motif if stood_out and after < self._price(moved) else moved

    def _refined(self, motif: Candidate) -> Candidate:
        sample = self.sample
        motif = self._slide(sample, motif)
        if (palindrome := symmetrised(motif)) is None:
            return motif
        padded = np.pad(palindrome, ((1, 1), (0, 0)), constant_values=0.25)
        starts = [padded[first:][: motif.width] for first in ([1] if self.goal.width else range(3))]
        rivals = self._map(lambda pwm: self._climb(sample, Start(pwm, motif.sites), 15), starts)
        rival = max(rivals, key=attrgetter("log_ratio"))
        # A near tie goes to the peak beside the palindrome.
        slack = -0.1 if self.goal.width else 0.01 * motif.log_ratio
        motif = self._slide(sample, rival) if rival.log_ratio + slack > motif.log_ratio else motif
        return self._off_ridge(sample, motif)

    @cached_property
    def _by_contrast(self) -> list[tuple[float, Candidate]]:
        """The finalists and their contrasts less the charge for width, best first.

        A block has only so much contrast to give, so a column of a strong motif adds little to it. Among
        those that can pay in full, the charge shrinks in step, or half of a long motif would beat the whole.
        """
        motifs = self.found.finalists
        contrasts = self._contrasts(motifs, self.sample.codes, self.null.rivals)
        widths, log_ratios = np.array([(motif.width, max(motif.log_ratio, 1)) for motif in motifs]).T
        in_full = contrasts - self._rank_charge * widths
        in_step = contrasts * (1 - self.charge * widths / log_ratios)
        scores = np.where(in_full > 0, np.maximum(in_full, in_step), in_full)
        return [(scores[i], motifs[i]) for i in np.argsort(-scores.round(6), kind="stable")]

    def _contrasts(self, motifs: list[Candidate], codes: Bytes, rivals: Bytes) -> Floats:
        models = [(motif.pwm, motif.fugacity) for motif in motifs]
        return self.null.contrasts(models, self.goal.both_strands, codes, self.null.batches(rivals))

    def _seed_width(self, shape: Shape) -> int:
        return self.goal.width or min(shape.letters + shape.gap + 2, self.widths[-1])

    def _map(
        self, work: Callable[[Task], Candidate], tasks: Iterable[Task], stage: str = "searching"
    ) -> list[Candidate]:
        def reported(task: Task) -> Candidate:
            self.progress(stage)
            return work(task)

        return (
            map_threads(reported, tasks)
            if self.null.blocks.bases >= _THREADS_FROM
            else [*map(reported, tasks)]
        )

    def _climb(self, sample: Sample, start: Start, cycles: int) -> Candidate:
        return climb(sample, *start, self.null.background.pooled, self.goal.both_strands, cycles)

    def _columns(self, sample: Sample, motif: Candidate) -> tuple[Floats, Floats, float]:
        """The counts in and around the sites, each column's gain net of its cost, and the motif's merit."""
        counts, gains = surroundings(sample.codes, sample.chances, motif.width, *sample.sites(motif, 0.01))
        if self.goal.width:
            return counts, gains, motif.log_ratio
        costs = self.charge + faintness(counts, gains)
        return counts, gains - costs, motif.log_ratio - costs[FLANK:-FLANK].sum()

    def _settle(self, sample: Sample, motif: Candidate) -> Candidate:
        """Move to the frame that the letters around the sites favour, and climb, until the frame stays.

        Moves that lose are taken back: in short records a wider frame has no room for many of the sites.
        """
        passed = []
        for _ in range(tuning.MOVES):
            counts, gains, merit = self._columns(sample, motif)
            passed.append((merit, motif))
            left, right = best_frame(gains, self.widths[0], self.widths[-1])
            stays = (left, right) == (FLANK, FLANK + motif.width)
            motif = self._climb(sample, Start(to_pwm(counts[left:right]), motif.sites), 3)
            if stays:
                break
        best_merit, best = max(passed, key=itemgetter(0))
        if merit < best_merit - tuning.FRAME_TIE:
            return self._climb(sample, Start(to_pwm(best.counts), best.sites), 3)
        return motif

    def _slide(self, sample: Sample, motif: Candidate, stage: str = "searching") -> Candidate:
        """Climb to the top, and try the next frames too, which the motif's own sites would not favour."""
        moves = [(-1, -1), (1, 1)] if self.goal.width else [(-1, 0), (1, 0), (0, -1), (0, 1)]
        for _ in range(2 * tuning.MOVES):
            motif = self._climb(sample, Start(to_pwm(motif.counts), motif.sites), 15)
            (counts, gains, merit), own = self._columns(sample, motif), (FLANK, FLANK + motif.width)
            frames = {best_frame(gains, self.widths[0], self.widths[-1])}
            frames |= {(own[0] + left, own[1] + right) for left, right in moves}
            starts = [
                Start(to_pwm(counts[left:right]), motif.sites)
                for left, right in sorted(frames - {own})
                if right - left in self.widths
            ]
            moved = self._map(lambda start: self._climb(sample, start, 1), starts, stage)
            merits = [self._columns(sample, each)[2] for each in moved]
            if max(merits, default=merit) < merit + 0.1:
                break
            motif = moved[np.argmax(merits)]
        return motif

    def _off_ridge(self, sample: Sample, motif: Candidate) -> Candidate:
        """`motif`, or a higher peak with its most lopsided column evened out.

        In the middle of an odd palindrome, a base and its complement are almost the same to the likelihood,
        so Baum-Welch barely moves from the seed's letter.
        """
        if (palindrome := symmetrised(motif)) is None:
            return motif
        pwm, column = motif.pwm.copy(), np.abs(palindrome - motif.pwm).sum(1).argmax()
        pwm[column] = palindrome[column]
        evened = self._climb(sample, Start(pwm, motif.sites), 15)
        return evened if evened.log_ratio > motif.log_ratio + 0.1 else motif
