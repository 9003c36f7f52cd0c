"""Sites and patches of composition can pass for each other. The winner of a search shows which is which."""

import math
from functools import cache, cached_property

import numpy as np

from hmmlib.sites.runs import Floats, Integers
from hmmlib.tools.motif_fit import tuning
from hmmlib.tools.motif_fit.blocks import Blocks, Cuts
from hmmlib.tools.motif_fit.climb import Candidate, climb
from hmmlib.tools.motif_fit.drift import drift, drifts, is_run
from hmmlib.tools.motif_fit.local_background import LocalBackground
from hmmlib.tools.motif_fit.masking import Records
from hmmlib.tools.motif_fit.placement import covered_in
from hmmlib.tools.motif_fit.sample import Sample
from hmmlib.tools.motif_fit.shared_steps import steps_beside, steps_that_imitate
from hmmlib.tools.motif_fit.steps import ALL_PAIRS, STRONG, members, same_side


class Winner:
    """What a search's `motif` says about the composition of the `sample`."""

    def __init__(self, motif: Candidate, sample: Sample) -> None:
        self.motif, self.sample = motif, sample

    @cached_property
    def shade(self) -> Candidate | None:
        """The motif when it is blurred. A run of one base has none, since it is a motif as it stands."""
        pwm = self.motif.pwm
        if is_run(self.motif):
            return None
        is_near = np.abs(np.subtract.outer(*[np.arange(len(pwm))] * 2)) <= tuning.BLUR
        return self._with(is_near @ pwm / is_near.sum(1, keepdims=True))

    @cached_property
    def patch_pair(self) -> int | None:
        """The pair that the shade gains by, unless the motif tells its two bases apart better than noise."""
        if self.shade is None or self.shade.log_ratio <= 1:
            return None
        motif, blurred = self.motif, self.shade.pwm
        leanings = blurred - motif.background.probabilities
        pair = max(ALL_PAIRS, key=lambda pair: np.square(leanings @ members(pair)).sum())
        alike = same_side(pair)
        only_shares = self._with(blurred * (motif.pwm @ alike) / (blurred @ alike))
        return pair if motif.log_ratio - only_shares.log_ratio < tuning.PATCH_NOISE * motif.width else None

    @property
    def is_patch(self) -> bool:
        """Whether it says little more than that a stretch is rich in one pair of bases."""
        keeps_gain = self.shade is not None and self.shade.log_ratio > tuning.PATCH * self.motif.log_ratio
        return keeps_gain and self.patch_pair is not None

    def completed(self, cuts: Cuts) -> tuple[Cuts, Cuts]:
        """`cuts` with the further pairs of bases whose steps the search needs, and those the final fit needs.

        Drift that is only the sites' own does not count: cut there, a shuffle would keep much of each site.
        Real DNA nearly always drifts a little in its purines, and those cuts would cost weak motifs too much.
        The search makes them for a steep drift, or for a winner that still gains when it is blurred.
        The final fit makes them for a vague run too, which would take in the stretches of its pairs.
        """
        blocks, gain = self.sample.blocks.cut_at(cuts), self.shade.log_ratio if self.shade else 0.0
        scores, root = drifts(blocks), math.sqrt(blocks.bases)

        @cache
        def outside(pair: int) -> float:
            return drift(pair, *blocks.without(self._inside))

        def steeper_than(steep: float) -> set[int]:
            needed = {
                pair: max(tuning.DRIFT_LEFT * scores[pair], steep * (pair != STRONG)) for pair in scores
            }
            return {pair for pair, least in needed.items() if scores[pair] > least and outside(pair) > least}

        if self.is_patch and self.patch_pair:
            searched = {*scores, self.patch_pair}
        elif gain > tuning.MOSTLY_PATCH * self.motif.log_ratio and not is_sharp_and_clear(
            self.motif, self.sample
        ):
            searched = {*scores}  # It has swallowed the drift, whatever sites it holds too.
        else:
            searched = steeper_than(0 if gain > 0 else tuning.STEEP_DRIFT * root)
        is_vague = is_run(self.motif) and np.median(self.motif.pwm, 0).max() < tuning.PURE_RUN
        fitted = searched | steeper_than(0 if is_vague else tuning.USUAL_DRIFT * root + tuning.DRIFT_MARGIN)
        return cuts.with_pairs(searched), cuts.with_pairs(fitted)

    @cached_property
    def _inside(self) -> Integers:
        return covered_in(self.sample, self.motif)

    def _with(self, pwm: Floats) -> Candidate:
        """`pwm`, with as many sites as the motif has."""
        return climb(self.sample, pwm, self.motif.sites, self.motif.background, self.motif.both_strands, 0)


def cuts_after(motif: Candidate, sample: Sample, records: Records) -> tuple[Cuts, Cuts]:
    """Those that the search needs, now that `motif` has won, and those for the final fit.

    Long records show their own steps. There shared ones serve only the final fit, if they explain all.
    """
    winner, is_short = Winner(motif, sample), records.are_short()
    if is_short and records.control is None and winner.shade and not is_sharp_and_clear(motif, sample):
        places = steps_that_imitate(motif, winner.shade if winner.patch_pair else None, sample, records)
        return winner.completed(records.cuts._replace(places=places))
    cuts, final = winner.completed(records.cuts)
    if (is_short or final.pairs) and len(places := steps_beside(motif, sample, records)):
        _, shared = winner.completed(Cuts(places))
        if is_short or not (shared.pairs or _parts_differ(sample.blocks.cut_at(shared))):
            return cuts, shared
    return cuts, Cuts(pairs=final.pairs)


def _parts_differ(blocks: Blocks) -> bool:
    """Whether those between the same shared steps do, as when only some records have a tract there."""
    return bool(LocalBackground.fit(blocks, blocks.codes, 0).spreads.sum() > tuning.SHARED_UNEVEN)


def is_sharp_and_clear(motif: Candidate, sample: Sample) -> bool:
    """Whether no composition could make it."""
    nats = motif.log_ratio - tuning.column_charge(sample.blocks.bases) * motif.width
    return nats > tuning.DOUBTFUL and (motif.pwm.max(1) > tuning.RUN).sum() >= tuning.SHARP_COLUMNS
