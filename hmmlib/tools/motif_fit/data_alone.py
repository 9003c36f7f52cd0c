"""A motif is tested against controls but fitted to the data alone, where it may become another."""

import math
from dataclasses import replace

import numpy as np

from hmmlib.sites.background import MarkovBackground
from hmmlib.sites.inference.scan import Scan
from hmmlib.tools.motif_fit import tuning
from hmmlib.tools.motif_fit.blocks import Blocks, Cuts
from hmmlib.tools.motif_fit.climb import Candidate
from hmmlib.tools.motif_fit.masking import Records
from hmmlib.tools.motif_fit.nulls import Shuffles
from hmmlib.tools.motif_fit.patches import cuts_after, is_sharp_and_clear
from hmmlib.tools.motif_fit.sample import runs_of
from hmmlib.tools.motif_fit.search import Goal, Progress, Search


def regrown(motif: Candidate, search: Search, records: Records) -> tuple[Candidate, Search, Cuts] | None:
    """`motif` in the frame that the data alone give it, with that search and its cuts, if it is then clear.

    Short pieces favour a part of a motif, and so does a chain that is fitted to unlike controls too.
    """
    blocks, order = records.blocks(), motif.background.order
    whole = Search(Shuffles(blocks, order), search.goal, search.progress)
    if cuts := cuts_after(whole.adopt(motif), whole.sample, records)[1]:
        whole = Search(Shuffles(blocks.cut_at(cuts), order), search.goal, search.progress)
    grown = whole.refine(whole.adopt(motif))
    return (grown, whole, cuts) if is_sharp_and_clear(grown, whole.sample) else None


def own_winner(records: Records, order: int, goal: Goal, progress: Progress) -> Candidate | None:
    """What the data hold against their own shuffles, in the pieces that meet the controls."""
    if (null := records.null(order, goal.narrowest)) is None:
        return None
    search = Search(Shuffles(null.blocks, order), goal, progress)
    return search.refine(search.winner())


def shared_part(motif: Candidate, data: Blocks, records: Records, progress: Progress) -> Candidate | None:
    """`motif` as the controls have it, if they have its sites as often as the data, and not a relative's."""
    control = records.control_blocks()
    (here, our_windows), (there, their_windows) = (_sites_in(blocks, motif) for blocks in (data, control))
    if not (here and there):
        return None
    doubt = tuning.ENRICHED_DOUBT * math.sqrt(1 / here + 1 / there)
    if here / our_windows > np.clip(math.exp(doubt), *tuning.ENRICHED) * there / their_windows:
        return None
    order, strands = motif.background.order, motif.both_strands
    theirs = Search(Shuffles(control, order), Goal(both_strands=strands), progress)
    shared = theirs.refine(theirs.adopt(motif))
    ours = Search(Shuffles(data, order), Goal(shared.width, strands, shared.pwm), progress).winner()
    return shared if np.abs(ours.pwm - shared.pwm).max() < max(tuning.OTHER_COLUMN, doubt) else None


def _sites_in(blocks: Blocks, motif: Candidate) -> tuple[int, int]:
    """How many windows are likely sites against the blocks' own chain, and how many there are."""
    runs = runs_of(blocks.codes)
    model = replace(motif, background=MarkovBackground.fit(runs, motif.background.order))
    return len(Scan(runs, model).sites(0.5)[0]), runs.windows(motif.width)
