"""Steps in composition that lie at one place in all records, as a bias of reads or of peaks leaves them.

A short record is too little to show its own steps. Laid under each other, many show them to the base.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from hmmlib.sites.rods import Rods
from hmmlib.sites.runs import Floats, Integers
from hmmlib.tools.motif_fit import tuning
from hmmlib.tools.motif_fit.blocks import fixed_stream
from hmmlib.tools.motif_fit.columns import column_counts
from hmmlib.tools.motif_fit.masking import Records
from hmmlib.tools.motif_fit.placement import drawn_sites
from hmmlib.tools.motif_fit.sample import Sample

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


def with_shared_steps(records: Records, sample: Sample, gain: float, shade: Rods | None) -> Integers:
    """The places of the records' cuts, and of further steps that matter beside a winner of this `gain`.

    Records that lie on either strand share no column, so they are also aligned by the sites of a `shade`.
    """
    known, least = records.cuts.places, max(tuning.SHARED_STEP, tuning.SHARED_SHARE * gain)
    further, most = known[:0], 0.0
    for windows in _alignments(records, sample, shade):
        counts = column_counts(records.letters, *windows)
        columns, nats = _steps(counts, windows.columns_cut_at(known), least)
        if nats > most and _is_smooth(counts):
            places, inside = windows.places(columns)
            further, most = places[inside], nats
    return np.union1d(known, further)


def _alignments(records: Records, sample: Sample, shade: Rods | None) -> Iterator[_Windows]:
    """By the records' starts, middles and ends, and by the sites."""
    firsts, ends = sample.blocks.origins, sample.blocks.origins + sample.blocks.lengths
    heads, tails = records.bounds(firsts)
    width = min(int((tails - heads).max()), tuning.STEP_COLUMNS)
    spare = tails - heads - width
    for halves in range(3 if spare.any() else 1):
        yield _Windows(heads + halves * spare // 2, np.zeros(len(firsts), bool), firsts, ends, width)
    if shade is not None:
        starts, strands, posterior = sample.sites(shade, 0.01)
        drawn, reach = drawn_sites(starts, posterior, shade.width, fixed_stream()), tuning.STEP_REACH
        starts = sample.blocks.to_letters(starts[drawn])
        yield _Windows(starts - reach, strands[drawn] > 0, *records.bounds(starts), shade.width + 2 * reach)


def _steps(counts: Floats, known: Integers, least: float) -> tuple[Integers, float]:
    """The columns, besides the `known` ones, at which a step gains over `least` nats, and the sum of those.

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
            return np.setdiff1d(bounds[1:-1], known), nats
        bounds, nats = np.union1d(bounds, [gains.argmax()]), nats + gains.max()


def _is_smooth(counts: Floats) -> bool:
    """Whether the columns differ by steps and slopes, which a running median keeps, and not as sites do."""
    counts = counts[counts.any(1)]
    shares, errors = counts / counts.sum(1, keepdims=True), 0.5 / np.sqrt(counts.sum(1))
    if (shares.max(1) > tuning.RUN + tuning.ROUGH_DOUBT * errors).any():
        return False
    padded = np.pad(shares, ((tuning.MEDIAN,), (0,)), "edge")
    medians = np.median(sliding_window_view(padded, 2 * tuning.MEDIAN + 1, 0), 2)
    chance = 1.5 * len(counts)  # the mean of half a chi-squared, and its variance
    rough, in_all = (_gains(counts, usual).sum() - chance for usual in (medians, counts.sum(0)))
    return bool(rough < tuning.ROUGH * in_all + tuning.ROUGH_DOUBT * math.sqrt(chance))


def _gains(counts: Floats, usual: Floats) -> Floats:
    """The nats by which each row's own composition explains it better than the `usual` one."""
    own, other = (each + 1e-3 for each in (counts, usual))
    return (counts * np.log(own / other * (other.sum(-1) / own.sum(-1))[:, None])).sum(1)
