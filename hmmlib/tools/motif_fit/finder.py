"""The stages of a fit: the search behind repeats, the test, the final fit, and the check of the order."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hmmlib.sites.background import MarkovBackground
from hmmlib.sites.dna import reverse_complement
from hmmlib.sites.model import SiteModel
from hmmlib.sites.rods import Rods
from hmmlib.sites.runs import Bytes
from hmmlib.tools.motif_fit import tuning
from hmmlib.tools.motif_fit.blocks import Cuts, typical_length
from hmmlib.tools.motif_fit.climb import Candidate
from hmmlib.tools.motif_fit.covariance import errors, no_knowledge
from hmmlib.tools.motif_fit.data_alone import own_winner, regrown, shared_part
from hmmlib.tools.motif_fit.dense import as_packed, extended, fit_in_best_frame, is_packed, lies_among
from hmmlib.tools.motif_fit.dependence import moves_on_longer_chains, order_that_explains
from hmmlib.tools.motif_fit.fitted import MotifFit, Sites
from hmmlib.tools.motif_fit.joint import Tilted, averaged, fit_jointly
from hmmlib.tools.motif_fit.masking import Mask, Records, is_periodic
from hmmlib.tools.motif_fit.nulls import Controls, Null, Shuffles
from hmmlib.tools.motif_fit.patches import Winner, cuts_after, is_sharp_and_clear
from hmmlib.tools.motif_fit.search import Goal, Progress, Search
from hmmlib.tools.motif_fit.significance import LEVEL, OVERWHELMING, Significance, significance
from hmmlib.tools.motif_fit.steps import STRONG


class Tested(NamedTuple):
    """A search's winner, its `verdict` and what that is `against`, and over how many columns it is alike."""

    motif: Candidate
    verdict: Significance
    against: str
    conserved: int = 0
    cuts: Cuts = Cuts()  # for the final fit


class Finder:
    """Fits a motif to what is not yet masked in `records`. Without an `order`, it chooses one."""

    def __init__(
        self, records: Records, goal: Goal, order: int | None, rng: np.random.Generator, progress: Progress
    ) -> None:
        self.records, self.goal, self.rng, self.progress = records, goal, rng, progress
        self.packed = self._unmask_packed_sites()
        self._tract_rounds = self._shared_motifs = 0
        self.order_is_given = order is not None
        self.order_is_free = order is None and records.control is None
        self.order = records.usual_order() if order is None else int(order)

    def fit(self, sandwich: bool) -> MotifFit:
        """The best motif that controls do not share, at the lowest order whose next does not explain it."""
        records, order, own = self.records, self.order, None
        while (tested := self._test(order, own)).verdict.p_value < LEVEL:
            self.progress("fitting the background")
            masks, data, motif, frame_is_open = self._fit_with_own_copies(tested)
            rejected = Tested(motif, Significance(1.0), tested.against)
            has_controls = records.control is not None and self._frame_is_free()
            if motif.sites < tuning.FEWEST_SITES:
                # A winner that was only a difference from the controls' chain may hide a motif.
                if (
                    own
                    or not has_controls
                    or not (own := own_winner(records, order, self.goal, self.progress))
                ):
                    return self._no_motif(rejected)
            elif has_controls and (shared := shared_part(motif, data.blocks, records, self.progress)):
                if self._shared_motifs == tuning.MASKED_IN_BOTH:
                    return self._no_motif(rejected)
                records.mask_sites(shared)
                own, self._shared_motifs = None, self._shared_motifs + 1
            elif self.order_is_free and (higher := self._order_that_explains(data, motif)):
                order = higher
            else:
                break
            del data
        else:
            return self._no_motif(tested)
        motif = averaged(data, motif)
        records.cuts = data.blocks.cuts  # Its sites are masked against the same background.
        motif, sites = _oriented(data.steadied(), motif, turn=self.goal.known is None)
        covariance, shift = errors(data, motif, sandwich)
        moves = moves_on_longer_chains(data.steadied(), motif) if sandwich and not self.order_is_given else ()
        is_repeat = _is_repeat(motif, tested.conserved, self.goal) or records.lives_in_repeats(motif)
        return MotifFit(
            _model(motif),
            covariance,
            tested.verdict.p_value,
            _gain(data, motif),
            motif.sites,
            records.data,
            records.left_out(Mask.COPY | Mask.REPEAT, masks),
            against=tested.against,
            repeat=frame_is_open or is_repeat,
            _permutations=tested.verdict.permutations,
            _shifts=np.array([0 * shift, shift, *moves]),
            _sites=sites,
            _fitted_to=(data.blocks.origins, data.blocks.lengths, data.blocks.cuts),
            _sandwich=sandwich,
            _frame_is_open=frame_is_open,
            adapters=records.adapters,
        )

    def move_past(self, found: Rods, goal: Goal) -> None:
        """Mask the sites of a motif that was `found`, to look for `goal` next."""
        self.records.mask_sites(found)
        self.goal, self.packed, self.records.cuts, self._tract_rounds = goal, None, Cuts(), 0

    def _fit_with_own_copies(self, tested: Tested) -> tuple[Bytes, Tilted, Candidate, bool]:
        """The masks without the copies that the motif explains, and `fit_in_best_frame` on what they leave.

        Its commonest sites are the ones that look like copies, so with them it is sharper, and explains more.
        """
        records, motif = self.records, tested.motif
        fewer = records.masks_given(motif)
        for _ in range(tuning.RETURN_ROUNDS):
            masks = fewer
            blocks = records.blocks(masks=masks).cut_at(tested.cuts)
            data, motif, frame_is_open = fit_in_best_frame(blocks, motif, self.goal)
            fewer = records.masks_given(motif)
            returned = (records.count(Mask.COPY, masks) - records.count(Mask.COPY, fewer)) / motif.width
            if returned <= tuning.TREND * np.sqrt(motif.sites):
                break
        return masks, data, motif, frame_is_open

    def _order_that_explains(self, data: Tilted, motif: Candidate) -> int | None:
        """Where a given width cuts a clear motif, the whole decides."""
        higher = order_that_explains(data, motif, _gain(data, motif))
        if not (higher and self.goal.width) or (null := self.records.null(data.order, motif.width)) is None:
            return higher
        if (whole := Search(null, self.goal, self.progress).clear_whole()) is None:
            return higher
        data, whole = fit_jointly(data.blocks, whole)
        return order_that_explains(data, whole, _gain(data, whole))

    def _unmask_packed_sites(self) -> Candidate | None:
        """Sites that lie end to end look like copies of each other, which would leave too few to be found.

        Their motif is returned, if it explains most of the copies.
        """
        records, goal = self.records, self.goal
        if 4 * (copied := records.count(Mask.COPY)) < records.size:
            return None
        null = records.null(0, goal.narrowest, share=tuning.PACKED_TRIAL / records.size, hidden=Mask(0))
        if null is None:
            return None
        if (motif := as_packed(null.blocks, Search(null, goal, self.progress).winner(), goal)) is None:
            return None
        records.masks = records.masks_given(motif)
        return motif if 2 * records.count(Mask.COPY) < copied else None

    def _test(self, order: int, settled: Candidate | None = None, patch: Candidate | None = None) -> Tested:
        """Search, looking behind repeated elements and relatives, and test the winner.

        A winner that a search with fewer cuts, or without the controls, has `settled` is not looked for
        again. If the cuts leave some of a `patch`, its ends are too sharp for them, and it is masked instead.
        """
        for families_left in range(tuning.REPEAT_FAMILIES, -1, -1):
            if (null := self.records.null(order, self.goal.narrowest)) is None:
                flat = np.full((self.goal.narrowest, 4), 0.25)
                chain = MarkovBackground.fit(self.records.data, order)
                nothing = Candidate(flat, 1e-12, chain, self.goal.both_strands, 0.0, 0 * flat)
                return Tested(nothing, Significance(1.0), self._against(order, null, self.records.cuts))
            search = Search(null, self.goal, self.progress)
            motif, leads = (search.adopt(settled), True) if settled else self._winner(search, order)
            is_own, settled = settled is not None and isinstance(null, Controls), None
            conserved = self._conserved_columns(search, motif)
            if not (families_left and self._is_element(search, motif, conserved)):
                break
            if (packed := as_packed(null.blocks, motif, self.goal)) is not None:
                self.packed = packed  # The element is only a row of sites.
                break
            self.progress("looking behind repeats")
            self.records.mask_repeat(motif)
        before = self.records.cuts
        cuts, final_cuts = cuts_after(motif, search.sample, self.records)
        self.records.cuts = cuts
        # A step that controls lack is a difference from them, so only the final fit is cut.
        if isinstance(null, Shuffles) and cuts.exceed(before):
            if Winner(motif, search.sample).is_patch:
                patch = patch or motif
            elif leads and is_sharp_and_clear(motif, search.sample):
                settled = motif
            del null, search
            return self._test(order, settled, patch)
        motif = motif if is_own else search.refine(motif)
        if patch is not None and self._may_mask_tracts() and Winner(motif, search.sample).patch_pair:
            del null, search
            self._mask_tracts(patch)
            return self._test(order)
        conserved = max(conserved, self._conserved_columns(search, motif))
        if len(cuts.places) and is_sharp_and_clear(motif, search.sample):
            # Shuffles of such short parts would keep its sites, and no shared step could make them.
            cuts = Cuts(pairs=cuts.pairs)
            if isinstance(null, Shuffles):
                search = Search(null := Shuffles(null.blocks.cut_at(cuts), order), self.goal, self.progress)
        verdict = significance(search, motif, self.rng, self.order_is_free and self.packed is None)
        if is_own and verdict.permutations:  # They speak of the winner that it replaced.
            verdict = Significance(1.0)
        if verdict.p_value < LEVEL:
            # A chain can imitate packed sites so well that the winner is a scrap of them.
            if self.packed is not None and lies_among(motif, self.packed, search.sample):
                motif = extended(self.packed, search.null.blocks, order)
            is_doubtful = _is_doubtful(search, motif, verdict)
            if isinstance(null, Controls) and self._frame_is_free():
                grown = regrown(motif, search, self.records)
                motif, search, final_cuts = grown or (motif, search, final_cuts)
            if self.records.mask_relatives(motif, search.sample, is_doubtful):
                del null, search
                self.packed = None
                return self._test(order)
        return Tested(motif, verdict, self._against(order, null, cuts), conserved, final_cuts)

    def _may_mask_tracts(self) -> bool:
        return self._tract_rounds < tuning.TRACT_ROUNDS and self._frame_is_free()

    def _frame_is_free(self) -> bool:
        return self.goal.known is None and self.packed is None

    def _mask_tracts(self, patch: Candidate) -> None:
        """Leave out the sites of a `patch`, as those of a motif are when the next is sought."""
        self.records.cuts, self._tract_rounds = Cuts(), self._tract_rounds + 1
        self.records.mask_sites(fit_jointly(self.records.blocks(), patch)[1], Mask.REPEAT)

    def _winner(self, search: Search, order: int) -> tuple[Candidate, bool]:
        """That of a small part of large data, if it leads beyond doubt; else that of all, and if it does."""
        if self.goal.known is None and (bases := search.null.blocks.bases) >= 3 * tuning.PILOT:
            pilot = self.records.null(order, self.goal.narrowest, share=tuning.PILOT / bases)
            if pilot is not None and (motif := Search(pilot, self.goal, self.progress).clear_winner()):
                return search.adopt(motif), True
        return search.winner(), search.clear_winner() is not None

    def _conserved_columns(self, search: Search, motif: Candidate) -> int:
        starts, strands, _ = search.sample.sites(motif, 0.5)
        return self.records.conserved_columns(motif, search.null.blocks.to_letters(starts), strands)

    def _is_element(self, search: Search, motif: Candidate, conserved: int) -> bool:
        """Whether the sites are parts of something longer, which is neither asked for nor all there is."""
        if not self._frame_is_free() or is_packed(motif, search.null.blocks):
            return False
        return conserved > max(tuning.WIDTHS[-1], motif.width)

    def _against(self, order: int, null: Null | None, cuts: Cuts) -> str:
        if (control := self.records.control) is not None:
            share, pieces = 0.0, ""
            if isinstance(null, Controls):
                share = null.coverage
                pieces = f", in pieces of about {typical_length(null.blocks.lengths)}" * null.shortened
            shortage = f", which without copies suffice for {share:.0%} of the data" if share < 0.99 else ""
            shared = ", with what they share with the data masked in both" * bool(self._shared_motifs)
            return f"{len(control.letters):,} letters of control{pieces}{shared}{shortage}"
        kept = ("base composition", "dinucleotides", "trinucleotides")
        frame = " and reading frame" if isinstance(null, Shuffles) and null.period > 1 else ""
        words = kept[order] if order < len(kept) else f"{order + 1}-mers"
        kind = "GC content" if cuts.pairs == (STRONG,) and not len(cuts.places) else "composition"
        steps = f", between steps in {kind}" if cuts else ""
        return f"shuffles that keep the local {words}{frame}{steps}"

    def _no_motif(self, tested: Tested) -> MotifFit:
        motif = tested.motif
        covariance, shift = no_knowledge(motif.width)
        return MotifFit(
            _model(motif),
            covariance,
            tested.verdict.p_value,
            motif.log_ratio,
            motif.sites,
            self.records.data,
            self.records.left_out(Mask.SHARED | Mask.REPEAT),
            against=tested.against,
            repeat=self.packed is not None,
            _permutations=0,
            _shifts=shift[None],
            _sites=Sites.none(),
            adapters=self.records.adapters,
        )


def _gain(data: Tilted, motif: Candidate) -> float:
    return data.log_likelihood(motif) - MarkovBackground.fit(data.runs, data.order).log_likelihood(data.runs)


def _is_doubtful(search: Search, motif: Candidate, verdict: Significance) -> bool:
    """Whether a few relatives could make it. The search's own rivals decide, so that the seed does not."""
    if verdict.p_value <= OVERWHELMING:
        return False
    null, model = search.null, (motif.pwm, motif.fugacity)
    (contrast,) = null.contrasts([model], motif.both_strands, null.blocks.codes, null.batches(null.rivals))
    return bool(contrast - search.charge * motif.width < tuning.DOUBTFUL)


def _model(motif: Candidate) -> SiteModel:
    return SiteModel(motif.pwm, motif.density, motif.background, motif.both_strands)


def _is_repeat(motif: Candidate, conserved: int, goal: Goal) -> bool:
    """Whether it is long and conserved beyond its frame, or chosen long and sharp throughout, or periodic."""
    overflows = conserved >= max(tuning.ELEMENT, motif.width + 1)
    is_sharp = not goal.width and motif.width >= tuning.ELEMENT and motif.pwm.max(1).mean() > tuning.SHARP
    return bool(overflows or is_sharp or is_periodic(motif.pwm))


def _oriented(data: Tilted, motif: Candidate, turn: bool) -> tuple[Candidate, Sites]:
    """`motif` and its sites. With `turn`, its reverse complement if that has more of them on the + strand."""
    threshold = 0.5
    starts, strands, posterior = data.scan(motif).sites(threshold)
    if not len(starts):
        threshold = data.scan(motif).sites(motif.density / 2)[2].max(initial=0) / 2
        starts, strands, posterior = data.scan(motif).sites(threshold)
    if turn and posterior @ strands > posterior.sum() / 2:
        pwm, counts = (reverse_complement(table).copy() for table in (motif.pwm, motif.counts))
        motif, strands = replace(motif, pwm=pwm, counts=counts), 1 - strands
    return motif, Sites(data.blocks.to_letters(starts), strands, posterior, threshold)
