"""Sites and patches of composition can pass for each other. The winner of a search shows which is which."""

import math

import numpy as np

from hmmlib.sites.runs import Floats
from hmmlib.tools.motif_fit import tuning
from hmmlib.tools.motif_fit.blocks import Cuts
from hmmlib.tools.motif_fit.climb import Candidate, climb
from hmmlib.tools.motif_fit.masking import Records
from hmmlib.tools.motif_fit.placement import placement_in, places_in
from hmmlib.tools.motif_fit.sample import Sample
from hmmlib.tools.motif_fit.shared_steps import steps_beside, steps_that_imitate
from hmmlib.tools.motif_fit.steps import ALL_PAIRS, STRONG, Pairs, drift, same_side


def cuts_after(motif: Candidate, sample: Sample, records: Records) -> tuple[Cuts, Cuts]:
    """Those that the search needs, now that `motif` has won, and those for the final fit.

    Long records show their own steps. There shared ones serve only the final fit, if they leave no drift.
    """
    is_run = motif.pwm.mean(0).max() > tuning.RUN  # of one base, which is a motif
    shade = None if is_run else _like(motif, _blurred(motif.pwm), sample)

    def completed(cuts: Cuts) -> Cuts:
        return cuts._replace(pairs=_pairs_to_cut_at(motif, shade, sample, cuts))

    is_short = records.are_short()
    if is_short and records.control is None and shade and not is_sharp_and_clear(motif, sample):
        is_patch = shade.log_ratio > 1 and _pair_of_patch(motif, shade.pwm, sample)
        places = steps_that_imitate(motif, shade if is_patch else None, sample, records)
        return (cuts := completed(records.cuts._replace(places=places))), cuts
    cuts = completed(records.cuts)
    if (is_short or cuts.pairs) and len(places := steps_beside(motif, sample, records)):
        shared = completed(Cuts(places))
        if is_short or not shared.pairs:
            return cuts, shared
    return cuts, Cuts(pairs=cuts.pairs)


def is_sharp_and_clear(motif: Candidate, sample: Sample) -> bool:
    """Whether no composition could make it."""
    nats = motif.log_ratio - tuning.column_charge(sample.blocks.bases) * motif.width
    return nats > tuning.DOUBTFUL and (motif.pwm.max(1) > tuning.RUN).sum() >= tuning.SHARP_COLUMNS


def _pairs_to_cut_at(motif: Candidate, shade: Candidate | None, sample: Sample, cuts: Cuts) -> Pairs:
    """The pairs of bases at whose steps the blocks must be cut. The `shade` is `motif` when it is blurred.

    Drift that is only the sites' own does not count: cut there, a shuffle would keep much of each site.
    Real DNA nearly always drifts a little in its purines, and those cuts would cost weak motifs too much.
    They are made for a steep drift, or for a winner that still gains when it is blurred.
    """
    blocks, gain = sample.blocks.cut_at(cuts), shade.log_ratio if shade else 0.0
    rest = blocks.without()
    uncut = (pair for pair in ALL_PAIRS if pair not in cuts.pairs)
    scores = {pair: drift(pair, *rest) for pair in uncut}
    wanted = {pair for pair, score in scores.items() if score > tuning.DRIFTING}
    is_vague = gain > max(tuning.PATCH * motif.log_ratio, 1)
    if shade and is_vague and (pair := _pair_of_patch(motif, shade.pwm, sample)):
        wanted.add(pair)
    else:
        steep = 0 if gain > 0 else tuning.STEEP_DRIFT * math.sqrt(blocks.bases)
        needed = {pair: max(tuning.DRIFT_LEFT * scores[pair], steep * (pair != STRONG)) for pair in wanted}
        if wanted := {pair for pair in wanted if scores[pair] > needed[pair]}:
            rest = blocks.without(places_in(placement_in(sample, motif)[0], motif.width))
            wanted = {pair for pair in wanted if drift(pair, *rest) > needed[pair]}
    return tuple(pair for pair in ALL_PAIRS if pair in wanted or pair in cuts.pairs)


def _blurred(pwm: Floats) -> Floats:
    is_near = np.abs(np.subtract.outer(*[np.arange(len(pwm))] * 2)) <= tuning.BLUR
    return is_near @ pwm / is_near.sum(1, keepdims=True)


def _like(motif: Candidate, pwm: Floats, sample: Sample) -> Candidate:
    """`pwm`, with as many sites as `motif` has."""
    return climb(sample, pwm, motif.sites, motif.background, motif.both_strands, 0)


def _pair_of_patch(motif: Candidate, blurred: Floats, sample: Sample) -> int | None:
    """The pair that `blurred` rests on, unless `motif` tells its two bases apart better than noise."""
    members = np.array(ALL_PAIRS)[:, None] >> np.arange(4) & 1
    best = int(np.square((blurred - motif.background.probabilities) @ members.T).sum(0).argmax())
    alike = same_side(ALL_PAIRS[best])
    only_shares = blurred * (motif.pwm @ alike) / (blurred @ alike)
    is_patch = (
        motif.log_ratio - _like(motif, only_shares, sample).log_ratio < tuning.PATCH_NOISE * motif.width
    )
    return ALL_PAIRS[best] if is_patch else None
