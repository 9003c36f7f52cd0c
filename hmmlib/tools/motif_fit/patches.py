"""Sites and patches of composition can pass for each other. The winner of a search shows which is which."""

import math

import numpy as np

from hmmlib.sites.runs import Floats
from hmmlib.tools.motif_fit import tuning
from hmmlib.tools.motif_fit.blocks import drawn_sites
from hmmlib.tools.motif_fit.climb import Candidate, climb
from hmmlib.tools.motif_fit.joint import specificity
from hmmlib.tools.motif_fit.sample import Sample
from hmmlib.tools.motif_fit.steps import ALL_PAIRS, STRONG, Pairs, drift


def pairs_to_cut_at(motif: Candidate, sample: Sample) -> Pairs:
    """The pairs of bases at whose steps the blocks must be cut, now that `motif` has won on them.

    Drift that is only the sites' own does not count: cut there, a shuffle would keep much of each site.
    Real DNA nearly always drifts a little in its purines, and those cuts would cost weak motifs too much.
    They are made for a steep drift, or for a winner that is only a patch.
    """
    blocks = sample.blocks
    uncut = (pair for pair in ALL_PAIRS if pair not in blocks.pairs)
    scores = {pair: drift(pair, blocks.codes, blocks.starts, blocks.ends) for pair in uncut}
    wanted = {pair for pair, score in scores.items() if score > tuning.DRIFTING}
    is_near = np.abs(np.subtract.outer(*[np.arange(motif.width)] * 2)) <= tuning.BLUR
    blurred = is_near @ motif.pwm / is_near.sum(1, keepdims=True)
    if _is_patch(motif, blurred, sample):
        excess = blurred - motif.background.probabilities
        wanted.add(max(ALL_PAIRS, key=lambda pair: np.square(excess @ (pair >> np.arange(4) & 1)).sum()))
    else:
        steep = tuning.STEEP_DRIFT * math.sqrt(blocks.bases)
        needed = {pair: tuning.DRIFT_LEFT * scores[pair] if pair == STRONG else steep for pair in wanted}
        if wanted := {pair for pair in wanted if scores[pair] > needed[pair]}:
            starts, _, posterior = sample.sites(motif, 0.01)
            rest = blocks.without(drawn_sites(starts, posterior, motif.width))
            wanted = {pair for pair in wanted if drift(pair, *rest) > needed[pair]}
    return tuple(pair for pair in ALL_PAIRS if pair in wanted or pair in blocks.pairs)


def _is_patch(motif: Candidate, blurred: Floats, sample: Sample) -> bool:
    """Whether its `blurred` matrix keeps much of its information and gain. A run of one base is a motif."""
    chain = motif.background
    own, kept = (specificity(pwm, chain.probabilities) for pwm in (motif.pwm, blurred))
    if motif.pwm.mean(0).max() > tuning.RUN or kept <= tuning.PATCH * own:
        return False
    gain = climb(sample, blurred, motif.sites, chain, motif.both_strands, 0).log_ratio
    return gain > tuning.PATCH * motif.log_ratio
