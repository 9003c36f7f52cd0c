"""Steps in composition that lie at one place in all records, as a bias of reads or of peaks leaves them.

A short record is too little to show its own steps. Laid under each other, many show them to the base.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from hmmlib.sites.dna import LETTERS, OTHER
from hmmlib.sites.rods import Rods
from hmmlib.sites.runs import Bytes, Floats, Integers
from hmmlib.tools.motif_fit import tuning
from hmmlib.tools.motif_fit.blocks import NOWHERE
from hmmlib.tools.motif_fit.climb import Candidate
from hmmlib.tools.motif_fit.columns import column_counts
from hmmlib.tools.motif_fit.masking import Records
from hmmlib.tools.motif_fit.placement import placement_in, places_in
from hmmlib.tools.motif_fit.sample import Sample
from hmmlib.tools.motif_fit.steps import ALL_PAIRS, same_side

_GLANCE = 100  # windows that show which columns are cut already


class _Windows(NamedTuple):
    """They begin at `starts`, and hold letters only from `firsts` up to `ends`."""

    starts: Integers
    turned: NDArray[np.bool_]
    firsts: Integers
    ends: Integers
    width: int

    def places(self, columns: Integers, every: int = 1) -> tuple[Integers, NDArray[np.bool_]]:
        """For each window, the letters at which these columns would cut it, and whether they lie inside."""
        rows = np.s_[::every, None]
        places = self.starts[rows] + np.where(self.turned[rows], self.width - columns, columns)
        return places, (self.firsts[rows] < places) & (places < self.ends[rows])

    def columns_cut_at(self, cuts: Integers) -> Integers:
        places, inside = self.places(np.arange(self.width), 1 + len(self.starts) // _GLANCE)
        return np.flatnonzero(2 * (np.isin(places, cuts) & inside).sum(0) > inside.sum(0))


class _Steps(NamedTuple):
    """The `columns` of the `windows` at which their `counts` step, and the `nats` that the new ones gain."""

    windows: _Windows
    counts: Floats
    columns: Integers
    nats: float


def steps_that_imitate(motif: Candidate, patch: Rods | None, sample: Sample, records: Records) -> Integers:
    """The places of the records' cuts, and of further steps that may have made `motif`.

    Records that lie on either strand share no column, so they are aligned by the sites of a `patch`.
    """
    known = records.cuts.places
    steps = _best_steps(_by_records(records, sample), records.letters, known, motif)
    if not len(steps.columns) and patch is not None:
        steps = _best_steps([_by_sites(records, sample, patch)], records.letters, known, motif)
    places = np.union1d(known, _places(steps))
    # Each addition costs a search, so their number must stay small.
    return places if len(places) > tuning.SHARED_GROWTH * len(known) else known


def steps_beside(motif: Candidate, sample: Sample, records: Records) -> Integers:
    """The places of the steps that lie outside the sites of `motif`, which may well be aligned too."""
    steps = _best_steps(_by_records(records, sample), records.letters, NOWHERE, motif)
    if not steps.nats:
        return NOWHERE
    letters, starts = records.letters.copy(), sample.blocks.to_letters(placement_in(sample, motif)[0])
    letters[places_in(starts, motif.width)] = LETTERS[OTHER]
    rest = _best_steps([steps.windows], letters, NOWHERE, motif)
    left = rest.nats / steps.nats * steps.counts.sum() / (rest.counts.sum() + 1)
    return _places(rest) if left > tuning.SHARED_LEFT else NOWHERE


def _best_steps(alignments: Iterable[_Windows], letters: Bytes, known: Integers, motif: Candidate) -> _Steps:
    least = max(tuning.SHARED_STEP, tuning.SHARED_SHARE * motif.log_ratio)

    def steps_of(windows: _Windows) -> _Steps:
        counts = column_counts(letters, *windows)
        return _Steps(windows, counts, *_best_columns(counts, windows.columns_cut_at(known), least))

    return max(map(steps_of, alignments), key=lambda steps: (steps.nats, len(steps.columns)))


def _places(steps: _Steps) -> Integers:
    """Among the letters, ascending. There are none if the steps are those of aligned sites."""
    if not (steps.nats and _is_composition(steps.counts, steps.columns)):
        return NOWHERE
    places, inside = steps.windows.places(steps.columns)
    return np.unique(places[inside])


def _by_records(records: Records, sample: Sample) -> Iterator[_Windows]:
    """By their starts, middles and ends."""
    firsts, ends = sample.blocks.origins, sample.blocks.origins + sample.blocks.lengths
    heads, tails = records.bounds(firsts)
    width = min(int((tails - heads).max()), tuning.STEP_COLUMNS)
    spare = tails - heads - width
    for halves in range(3 if spare.any() else 1):
        yield _Windows(heads + halves * spare // 2, np.zeros(len(firsts), bool), firsts, ends, width)


def _by_sites(records: Records, sample: Sample, motif: Rods) -> _Windows:
    starts, strands = placement_in(sample, motif)
    starts, reach = sample.blocks.to_letters(starts), tuning.STEP_REACH
    return _Windows(starts - reach, strands > 0, *records.bounds(starts), motif.width + 2 * reach)


def _best_columns(counts: Floats, known: Integers, least: float) -> tuple[Integers, float]:
    """The `known` columns and those at which a step gains over `least` nats, and the sum of these gains.

    The best is cut first. Only the columns nearby count, since a motif sees no further.
    """
    totals, columns = np.cumsum(np.vstack([np.zeros(4), counts]), 0), np.arange(len(counts))
    bounds, nats = np.union1d(known, [0, len(counts)]), 0.0
    while True:
        following = bounds.searchsorted(columns, "right")
        left = totals[:-1] - totals[np.maximum(columns - tuning.STEP_REACH, bounds[following - 1])]
        right = totals[np.minimum(columns + tuning.STEP_REACH, bounds[following])] - totals[:-1]
        gains = _gains(left, left + right) + _gains(right, left + right)
        if gains.max() <= least:
            return bounds[1:-1], nats
        bounds, nats = np.union1d(bounds, [gains.argmax()]), nats + gains.max()


def _is_composition(counts: Floats, steps: Integers) -> bool:
    """Whether the columns, which step at these, are not those of aligned sites."""
    bounds = np.concatenate([[0], steps, [len(counts)]])
    runs = np.add.reduceat(counts, bounds[:-1])[np.diff(bounds) >= tuning.SHARP_COLUMNS]
    if _favoured(counts, tuning.RUN).sum() >= tuning.SHARP_COLUMNS:
        return False
    return _favoured(runs, tuning.MAJORITY).any(0).sum() < 2 and _is_smooth(counts[counts.any(1)])


def _favoured(counts: Floats, share: float) -> NDArray[np.bool_]:
    """Which entries have clearly more than this `share` of their row. Thinly filled rows have none."""
    totals = counts.sum(1, keepdims=True)
    is_full = totals > totals.max(initial=0) / 10
    return is_full & (counts > share * totals + tuning.ROUGH_DOUBT * np.sqrt(totals) / 2)


def _is_smooth(counts: Floats) -> bool:
    """Whether the columns differ by steps and slopes, which a running median keeps.

    The share of one pair of bases may change faster than the rest. Short runs of single bases are a site's.
    """
    shares = counts / counts.sum(1, keepdims=True)
    slow, chance = _medians(shares, tuning.MEDIAN) + 1e-9, 1.5 * len(counts)  # half a chi-squared's mean

    def roughness(pair: int) -> float:
        alike = same_side(pair)
        return float(
            _gains(counts, slow / (slow @ alike) * _medians(shares @ alike, tuning.PAIR_MEDIAN)).sum()
        )

    rough, in_all = min(map(roughness, ALL_PAIRS)) - chance, _gains(counts, counts.sum(0)).sum() - chance
    return bool(rough < tuning.ROUGH * in_all + tuning.ROUGH_DOUBT * math.sqrt(chance))


def _medians(rows: Floats, reach: int) -> Floats:
    return np.median(sliding_window_view(np.pad(rows, ((reach,), (0,)), "edge"), 2 * reach + 1, 0), 2)


def _gains(counts: Floats, usual: Floats) -> Floats:
    """The nats by which each row's own composition explains it better than the `usual` one."""
    own, other = (each + 1e-3 for each in (counts, usual))
    return (counts * np.log(own / other * (other.sum(-1) / own.sum(-1))[:, None])).sum(1)
