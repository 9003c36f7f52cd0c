"""Sites and patches of composition can pass for each other. The winner of a search shows which is which."""

import math

from hmmlib.sites.inference.scan import Scan
from hmmlib.tools.motif_fit import tuning
from hmmlib.tools.motif_fit.blocks import Blocks, drawn_sites
from hmmlib.tools.motif_fit.climb import Candidate
from hmmlib.tools.motif_fit.joint import specificity
from hmmlib.tools.motif_fit.nulls import Shuffles
from hmmlib.tools.motif_fit.sample import Sample
from hmmlib.tools.motif_fit.steps import ALL_PAIRS, GC_ONLY, STRONG, Pairs, drift


def pairs_to_cut_at(motif: Candidate, sample: Sample) -> Pairs:
    """The pairs of bases at whose steps the blocks must be cut, now that `motif` has won on them.

    Drift that is only the sites' own does not count: cut there, a shuffle would keep much of each site.
    Real DNA nearly always drifts a little in its purines, and those cuts would cost weak motifs too much.
    They are made for a steep drift, or for a winner that is only a patch.
    """
    blocks = sample.blocks
    uncut = (pair for pair in ALL_PAIRS if pair not in blocks.pairs)
    scores = {pair: drift(pair, blocks.codes, blocks.starts, blocks.ends) for pair in uncut}
    if not (drifting := [pair for pair, score in scores.items() if score > tuning.DRIFTING]):
        return blocks.pairs
    starts, _, posterior = sample.sites(motif, 0.01)
    rest = blocks.without(drawn_sites(starts, posterior, motif.width))
    if STRONG in drifting and drift(STRONG, *rest) > tuning.DRIFT_LEFT * scores[STRONG]:
        return GC_ONLY
    steep = tuning.STEEP_DRIFT * math.sqrt(blocks.bases)
    is_steep = any(scores[pair] > steep and drift(pair, *rest) > steep for pair in drifting)
    return ALL_PAIRS if is_steep or _is_patch(motif, blocks) else blocks.pairs


def _is_patch(motif: Candidate, blocks: Blocks) -> bool:
    """Whether it is vague, and loses most of its gain once the background follows every step."""
    if specificity(motif.pwm, motif.background.probabilities) > tuning.PATCH_COLUMN * motif.width:
        return False
    finer = Shuffles(blocks.cut_at(ALL_PAIRS), motif.background.order).sample(blocks.codes)
    return bool(Scan(finer.runs, motif).log_ratio() <= tuning.UNEXPLAINED * motif.log_ratio)
