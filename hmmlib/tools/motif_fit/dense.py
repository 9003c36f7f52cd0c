"""Sites that make up much of the data, so that a chain fitted to all of it imitates them.

The search then judges a column against a background that already predicts it. Only the joint fit, whose
chain is left with what lies between the sites, can tell the frames apart.
"""

from dataclasses import replace
from heapq import nlargest

import numpy as np

from hmmlib.sites.background import MarkovBackground
from hmmlib.sites.inference.scan import Scan
from hmmlib.sites.runs import Floats
from hmmlib.tools.motif_fit import tuning
from hmmlib.tools.motif_fit.blocks import Blocks
from hmmlib.tools.motif_fit.climb import Candidate, climb, to_pwm
from hmmlib.tools.motif_fit.frames import FLANK, best_frame, faintness, surroundings
from hmmlib.tools.motif_fit.joint import Tilted, climb_jointly, fit_jointly, has_faded, specificity
from hmmlib.tools.motif_fit.sample import Sample, runs_of
from hmmlib.tools.motif_fit.search import Goal

_CYCLES, _PARTS = 3, 2


def _share(motif: Candidate, blocks: Blocks) -> float:
    """The share of the bases that lie in sites."""
    return motif.sites * motif.width / blocks.bases


def is_dense(motif: Candidate, blocks: Blocks) -> bool:
    return _share(motif, blocks) >= tuning.DENSE


def is_packed(motif: Candidate, blocks: Blocks) -> bool:
    return _share(motif, blocks) > tuning.PACKED


def lies_among(motif: Candidate, packed: Candidate, sample: Sample) -> bool:
    """Whether most sites of `motif` overlap those of `packed`, which keeps its own background."""
    starts, _, posterior = sample.sites(motif, 0.01)
    theirs = Scan(runs_of(sample.codes), packed).sites(0.5)[0]
    overlap = theirs.searchsorted(starts + motif.width) > theirs.searchsorted(starts - packed.width, "right")
    return bool(posterior @ overlap >= posterior.sum() / 2)


def fit_in_best_frame(blocks: Blocks, found: Candidate, goal: Goal) -> tuple[Tilted, Candidate, bool]:
    """As `fit_jointly`, but the frame may move. The flag says that packed sites fit another one as well.

    A chain can stand in for any column of sites that lie end to end, so a near tie goes to the sharpest.
    """
    data, motif = fit_jointly(blocks, found)
    if goal.known is not None or (goal.width and not is_dense(motif, blocks)):
        return data, motif, False
    composition, charge = to_pwm(data.runs.transition_counts(0))[0], tuning.column_charge(blocks.bases)

    def merit(frame: Candidate) -> float:
        costs = charge + faintness(frame.counts, _information(frame, composition))
        return data.log_likelihood(frame) - (0 if goal.width else costs.sum())

    for _ in range(tuning.MOVES):
        frames = [motif, *_other_frames(data, motif, goal.widths(blocks), composition)]
        merits = np.array([merit(frame) for frame in frames])
        near = (frames[i] for i in np.flatnonzero(merits > merits.max() - tuning.FRAME_TIE))
        tied = [frame for frame in near if frame.width == frames[merits.argmax()].width]
        best = max(tied, key=lambda frame: specificity(frame.pwm, composition))
        if best is motif:
            break
        data, motif = fit_jointly(blocks, best)
    is_open = is_packed(motif, blocks) and not all(_is_same(frame.pwm, best) for frame in tied)
    return data, motif, is_open


def as_packed(blocks: Blocks, motif: Candidate, goal: Goal) -> Candidate | None:
    """`motif` in its best frame, if its sites are packed in that. A wrong frame holds only some of them."""
    if is_dense(motif, blocks) and not (goal.width and is_packed(motif, blocks)):
        motif = fit_in_best_frame(blocks, motif, goal)[1]
    return motif if is_packed(motif, blocks) else None


def extended(packed: Candidate, blocks: Blocks, order: int) -> Candidate:
    """`packed` on these blocks, with its own chain at this order: theirs could leave it no sites at all."""
    chain = packed.background
    motif = replace(
        packed, background=MarkovBackground(np.tile(chain.transitions, (4 ** (order - chain.order), 1)))
    )
    seen = Scan(runs_of(blocks.codes), motif).expect()
    return replace(motif, log_ratio=seen.log_ratio, counts=seen.counts)


def _other_frames(data: Tilted, motif: Candidate, widths: range, composition: Floats) -> list[Candidate]:
    """The frames that may be better, each a few steps up its own peak."""
    blocks, width = data.blocks, motif.width
    counts, gains = surroundings(
        blocks.codes, data.chances(motif.background), width, *data.scan(motif).sites(0.01)
    )
    gains -= tuning.column_charge(blocks.bases) + faintness(counts, gains)
    ends = {best_frame(gains[FLANK:-FLANK], widths[0], width)}
    plain = MarkovBackground(np.tile(composition, (4**data.order, 1)))
    starts = []
    if is_dense(motif, blocks):  # Packed sites may be in any rotation.
        reach = min((width + 1) // 2, FLANK) if is_packed(motif, blocks) else 1
        ends |= {(shift, shift + width) for shift in range(-reach, reach + 1)}
        starts = _likely_parts(data, motif, widths[0], plain)
    if is_crowded := _share(motif, blocks) >= tuning.CROWDED:
        ends |= {(-1, width), (0, width + 1)}
    for left, right in sorted(ends - {(0, width)}):
        window = counts[FLANK + left : FLANK + right]
        # Records that end with their sites leave no room to move.
        if len(window) in widths and window.sum(1).min() > motif.sites / 2:
            start = replace(motif, pwm=to_pwm(window))
            if len(window) != width and is_crowded:
                # The sites cover as much as before, and the chain must not stand in for the new ones.
                as_dense = motif.counts * (width + 1) / (len(window) + 1)
                start = replace(start, background=plain, counts=as_dense)
            starts.append(start)
    climbs = ((climb_jointly(data, start, _CYCLES), start) for start in starts)
    return [frame for frame, start in climbs if not has_faded(frame, start, tuning.SPECIFICITY_KEPT)]


def _likely_parts(data: Tilted, motif: Candidate, narrowest: int, plain: MarkovBackground) -> list[Candidate]:
    """The likeliest parts, against a `plain` chain, of a frame that may hold bits of other sites.

    The sharpest part of each width is tried, on some of the blocks. Sharpness is against flat: sites set the
    composition, and against that the odd base between two of them would stand out.
    """
    if narrowest == motif.width:
        return []
    blocks, every = data.blocks, slice(None, None, 1 + data.blocks.bases // tuning.PILOT)
    few = Blocks(data.runs.letters, blocks.starts[every], (blocks.ends - blocks.starts)[every])
    sample, share = Sample(few, few.codes, Tilted(few, data.order).chances(plain)), few.bases / blocks.bases
    sharpness, charge = _information(motif, np.full(4, 0.25)), tuning.column_charge(few.bases)

    def part(width: int) -> Candidate:
        as_dense = share * motif.sites * (motif.width + 1) / (width + 1)
        pwm = motif.pwm[slice(*best_frame(sharpness, width, width))]
        return climb(sample, pwm, as_dense, plain, motif.both_strands, 1)

    parts = map(part, range(narrowest, motif.width))
    likeliest = nlargest(_PARTS, parts, lambda each: each.log_ratio - charge * each.width)
    return [replace(each, counts=each.counts / share) for each in likeliest]


def _information(motif: Candidate, composition: Floats) -> Floats:
    """What each column gains in all sites together, in nats against bases of this composition."""
    return (motif.counts * np.log(motif.pwm / composition)).sum(1)


def _is_same(pwm: Floats, motif: Candidate) -> bool:
    return bool(np.abs(motif.orientations - pwm).max((1, 2)).min() < tuning.OTHER_COLUMN)
