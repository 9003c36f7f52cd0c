"""Sites and patches of composition can pass for each other. The winner of a search shows which is which."""

import numpy as np

from hmmlib.sites.inference.scan import Scan
from hmmlib.tools.motif_fit import tuning
from hmmlib.tools.motif_fit.blocks import Blocks, fixed_stream
from hmmlib.tools.motif_fit.climb import Candidate
from hmmlib.tools.motif_fit.joint import specificity
from hmmlib.tools.motif_fit.nulls import Shuffles
from hmmlib.tools.motif_fit.sample import Sample
from hmmlib.tools.motif_fit.steps import ALL_PAIRS, GC_ONLY, Pairs, drift


def pairs_to_cut_at(motif: Candidate, sample: Sample) -> Pairs:
    """The pairs of bases at whose steps the blocks should be cut, now that `motif` has won on them.

    All, if it is only a patch: real DNA nearly always steps in them, and the cuts would cost weak motifs
    too much. None, if the steps were only its sites: a shuffle would then keep much of each.
    """
    blocks = sample.blocks
    if blocks.pairs != GC_ONLY:
        return blocks.pairs
    is_vague = specificity(motif.pwm, motif.background.probabilities) < tuning.USUAL_COLUMN * motif.width
    if is_vague and _drifts_outside(motif, sample, ALL_PAIRS[1:]) and _is_patch(motif, blocks):
        return ALL_PAIRS
    is_cut = len(blocks.parts[0]) > len(blocks.starts)
    return () if is_cut and not _drifts_outside(motif, sample, GC_ONLY) else GC_ONLY


def _is_patch(motif: Candidate, blocks: Blocks) -> bool:
    """Whether it loses most of its gain once the background follows every step."""
    finer = Shuffles(blocks.cut_at(ALL_PAIRS), motif.background.order).sample(blocks.codes)
    return bool(Scan(finer.runs, motif).log_ratio() <= tuning.UNEXPLAINED * motif.log_ratio)


def _drifts_outside(motif: Candidate, sample: Sample, pairs: Pairs) -> bool:
    """Whether any of the `pairs` drifts once sites, drawn by their probabilities, are taken out."""
    blocks, (sites, _, posterior) = sample.blocks, sample.sites(motif, 0.01)
    is_left = np.ones(len(blocks.codes), bool)
    is_left[sites[fixed_stream().random(len(sites)) < posterior, None] + np.arange(motif.width)] = False
    gone, codes = np.flatnonzero(~is_left), blocks.codes[is_left]
    starts, ends = (bounds - gone.searchsorted(bounds) for bounds in (blocks.starts, blocks.ends))
    return any(drift(pair, codes, starts, ends) > tuning.STILL_DRIFTING for pair in pairs)
