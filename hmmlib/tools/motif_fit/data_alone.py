"""A motif is tested against controls but fitted to the data alone, where it may become another."""

import math
from dataclasses import replace

import numpy as np

from hmmlib.sites.background import MarkovBackground
from hmmlib.sites.inference.scan import Scan
from hmmlib.sites.runs import Floats, Runs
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
    """`motif` as the controls have it, if they have its sites as often as the data.

    A relative's sites pass for weak ones, so where the controls give another matrix the better half decides.
    """
    control, order, strands = records.control_blocks(), motif.background.order, motif.both_strands
    sides = runs_of(data.codes), runs_of(control.codes)
    windows = [runs.windows(motif.width) for runs in sides]
    here, there = (len(_posteriors(runs, motif, MarkovBackground.fit(runs, order))) for runs in sides)
    if _is_enriched(here, there, windows):
        return None
    goal = Goal(None if motif.width >= tuning.WIDTHS[0] else motif.width, strands)
    search = Search(Shuffles(control, order), goal, progress)
    shared = search.refine(search.adopt(motif))
    in_data = Search(Shuffles(data, order), Goal(shared.width, strands, shared.pwm), progress).winner()
    if np.abs(in_data.pwm - shared.pwm).max() < max(tuning.OTHER_COLUMN, _doubt(here, there)):
        return shared
    # One flat chain for both ranks the sites by the matrix alone.
    ours, theirs = (_posteriors(runs, motif, MarkovBackground(np.ones(4))) for runs in sides)
    better = np.sort(ours)[len(ours) // 2 :]
    return (
        None if _is_enriched(len(better), int((theirs >= better.min(initial=1)).sum()), windows) else shared
    )


def _posteriors(runs: Runs, motif: Candidate, chain: MarkovBackground) -> Floats:
    """Those of the windows that are more likely sites than not."""
    return Scan(runs, replace(motif, background=chain)).sites(0.5)[2]


def _is_enriched(here: int, there: int, windows: list[int]) -> bool:
    """Without sites on either side, nothing speaks against the test."""
    if not (here and there):
        return True
    factor = np.clip(math.exp(_doubt(here, there)), *tuning.ENRICHED)
    return bool(here / windows[0] > factor * there / windows[1])


def _doubt(here: int, there: int) -> float:
    return tuning.ENRICHED_DOUBT * math.sqrt(1 / here + 1 / there)
