"""Sites and patches of composition can pass for each other. The winner of a search shows which is which."""

import math

import numpy as np

from hmmlib.sites.runs import Floats
from hmmlib.tools.motif_fit import tuning
from hmmlib.tools.motif_fit.blocks import drawn_sites
from hmmlib.tools.motif_fit.climb import Candidate, climb
from hmmlib.tools.motif_fit.sample import Sample
from hmmlib.tools.motif_fit.steps import ALL_PAIRS, STRONG, Pairs, drift


def pairs_to_cut_at(motif: Candidate, sample: Sample) -> Pairs:
    """The pairs of bases at whose steps the blocks must be cut, now that `motif` has won on them.

    Drift that is only the sites' own does not count: cut there, a shuffle would keep much of each site.
    Real DNA nearly always drifts a little in its purines, and those cuts would cost weak motifs too much.
    They are made for a steep drift, or for a winner that still gains when it is blurred.
    """
    blocks, blurred = sample.blocks, _blurred(motif.pwm)
    uncut = (pair for pair in ALL_PAIRS if pair not in blocks.pairs)
    scores = {pair: drift(pair, blocks.codes, blocks.starts, blocks.ends) for pair in uncut}
    wanted = {pair for pair, score in scores.items() if score > tuning.DRIFTING}
    is_run = motif.pwm.mean(0).max() > tuning.RUN  # of one base, which is a motif
    gain = 0.0 if is_run else _gain(blurred, motif, sample)
    if gain > max(tuning.PATCH * motif.log_ratio, 1) and (pair := _pair_of_patch(motif, blurred, sample)):
        wanted.add(pair)
    else:
        steep = 0 if gain > 0 else tuning.STEEP_DRIFT * math.sqrt(blocks.bases)
        needed = {pair: max(tuning.DRIFT_LEFT * scores[pair], steep * (pair != STRONG)) for pair in wanted}
        if wanted := {pair for pair in wanted if scores[pair] > needed[pair]}:
            starts, _, posterior = sample.sites(motif, 0.01)
            rest = blocks.without(drawn_sites(starts, posterior, motif.width))
            wanted = {pair for pair in wanted if drift(pair, *rest) > needed[pair]}
    return tuple(pair for pair in ALL_PAIRS if pair in wanted or pair in blocks.pairs)


def _blurred(pwm: Floats) -> Floats:
    is_near = np.abs(np.subtract.outer(*[np.arange(len(pwm))] * 2)) <= tuning.BLUR
    return is_near @ pwm / is_near.sum(1, keepdims=True)


def _gain(pwm: Floats, motif: Candidate, sample: Sample) -> float:
    """The log ratio of `pwm`, with as many sites as `motif` has."""
    return climb(sample, pwm, motif.sites, motif.background, motif.both_strands, 0).log_ratio


def _pair_of_patch(motif: Candidate, blurred: Floats, sample: Sample) -> int | None:
    """The pair that `blurred` rests on, unless `motif` tells its two bases apart better than noise."""
    members = np.array(ALL_PAIRS)[:, None] >> np.arange(4) & 1
    best = int(np.square((blurred - motif.background.probabilities) @ members.T).sum(0).argmax())
    alike = members[best] == members[best, :, None]
    only_shares = blurred * (motif.pwm @ alike) / (blurred @ alike)
    is_patch = motif.log_ratio - _gain(only_shares, motif, sample) < tuning.PATCH_NOISE * motif.width
    return ALL_PAIRS[best] if is_patch else None
