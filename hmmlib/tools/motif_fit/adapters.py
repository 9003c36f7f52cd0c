"""Adapters and primers: constant DNA that lies between a variable insert and an end of many records.

Aligned sites with a flank on one side lie there too, but each of their columns varies in its own way.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hmmlib.compiling import kernel
from hmmlib.sequences import Sequences
from hmmlib.sites.dna import CODES, LETTERS, OTHER, complement
from hmmlib.sites.runs import Bytes, Integers
from hmmlib.tools.motif_fit.blocks import fixed_stream
from hmmlib.tools.motif_fit.significance import log_marginals
from hmmlib.tools.motif_fit.tuning import (
    ADAPTER_REACH,
    ADAPTER_SAMPLE,
    ADAPTER_SHARE,
    CONSTANT,
    CONSTANT_SITE,
    FEWEST_READS,
    FLAT,
    GAP_COST,
    IN_STEP,
    INSERT,
    INSERT_WORD,
    INSERTS_ALIKE,
    MAX_WIDTH,
    OVERHANG_COST,
    OWN_COLUMN,
    PAIR_SCORE,
    SHORTEST_ADAPTER,
    SITE_ODDS,
    SURE_SCORE,
    VARIANT,
    WIDTHS,
)

_BEYOND = OTHER + 1  # the code past a record's end


class Adapter(NamedTuple):
    """A constant `word`, read from the end inwards, and the log `odds` that it is part of aligned sites."""

    word: Bytes
    odds: float

    def __str__(self) -> str:
        return LETTERS[self.word].tobytes().decode()


def find_adapters(seqs: Sequences) -> list[Adapter]:
    """The constant words at the ends of the records, unless there is only one and it varies as sites do."""
    chosen = np.arange(len(seqs))
    if len(seqs) > ADAPTER_SAMPLE:
        chosen = fixed_stream().choice(len(seqs), ADAPTER_SAMPLE, replace=False)
    adapters = _adapters(_ends(seqs.letters, seqs.offsets[chosen], seqs.offsets[chosen + 1], ADAPTER_REACH))
    return [] if len(adapters) == 1 and adapters[0].odds > SITE_ODDS else adapters


def may_be_sites(adapters: list[Adapter], width: int | None) -> bool:
    """Whether they might as well be aligned sites that hardly vary, of this `width` or of a usual one."""
    if len(adapters) != 1:
        return False
    ((word, odds),) = adapters
    return odds > 0 or len(word) <= max(CONSTANT_SITE, width or 0)


def without(adapters: Sequence[Adapter], seqs: Sequences) -> Bytes:
    """The letters, with N for every adapter."""
    if not adapters:
        return seqs.letters
    starts, ends = seqs.offsets[:-1], seqs.offsets[1:]
    reach = min(2 * max(len(word) for word, _ in adapters), int(seqs.lengths.max()))
    inwards = _ends(seqs.letters, starts, ends, reach)
    scores, cuts = np.array([_align(inwards, word) for word, _ in adapters]).transpose(1, 0, 2)
    cuts = np.take_along_axis(cuts, scores.argmax(0)[None], 0)[0]
    left, right = np.where(scores.max(0) >= SURE_SCORE, cuts, 0).reshape(2, -1)
    for side in left, right:  # Where most reads are cut alike, so are those with too many errors to tell.
        if 2 * (counts := np.bincount(side)).max() > len(side):
            side[side == 0] = counts.argmax()
    first = np.minimum(starts + left, ends)
    bounds = np.column_stack([starts, first, np.maximum(ends - right, first), ends])
    is_insert = np.repeat(np.tile([False, True, False], len(seqs)), np.diff(bounds).ravel())
    return np.where(is_insert, seqs.letters, LETTERS[OTHER])


def _adapters(ends: Bytes) -> list[Adapter]:
    """Each k-mer that many `ends` hold is followed both ways, for as long as they agree."""
    kmers, holders = _kmers(ends)
    records, fewest = np.arange(len(ends) // 2), max(ADAPTER_SHARE * len(ends) / 2, FEWEST_READS)
    common = np.flatnonzero(holders >= fewest)
    padded = np.pad(ends, ((0, 0), (ADAPTER_REACH, ADAPTER_REACH)), constant_values=_BEYOND)
    adapters, seen = [], set[int]()
    for kmer in common[np.argsort(-holders[common], kind="stable")]:
        if kmer in seen:
            continue
        # Both ends of a short record may hold it, and then the nearer one counts.
        depths = np.where((is_kmer := kmers == kmer).any(1), is_kmer.argmax(1), ADAPTER_REACH)
        rows = depths.reshape(2, -1).argmin(0) * len(records) + records
        if len(rows := rows[depths[rows] < ADAPTER_REACH]) < fewest:
            continue
        around = np.lib.stride_tricks.sliding_window_view(padded, 2 * ADAPTER_REACH, 1)[rows, depths[rows]]
        outer, reaches_end = _constant(around[:, ADAPTER_REACH + SHORTEST_ADAPTER - 1 :: -1])
        inner, _ = _constant(around[:, ADAPTER_REACH:])
        word = np.concatenate([outer[SHORTEST_ADAPTER:][::-1], inner])
        seen.update(_kmers(word[None])[0][0])
        are_short = np.median((around < _BEYOND).sum(1)) <= WIDTHS[-1]
        if reaches_end and _is_variable(around[:, ADAPTER_REACH + len(inner) :][:, :INSERT], are_short):
            begins = (ends[:, : len(word)] == word[:ADAPTER_REACH]).mean(1) > VARIANT
            is_aligned = len(word) <= MAX_WIDTH and begins.sum() >= CONSTANT * len(rows)
            adapters.append(Adapter(word, _odds_of_sites(ends[begins], word) if is_aligned else -math.inf))
            kmers[rows] = kmers[begins] = -1
    return adapters


def _odds_of_sites(ends: Bytes, word: Bytes) -> float:
    """The log odds that some columns in or after `word` have frequencies of their own, as in a site.

    In an adapter every column has the same rate of errors, and those after it are like each other.
    """
    size = len(word)
    in_step = ends[_align(ends, word)[1] == size, : WIDTHS[-1] if size <= CONSTANT_SITE else size]
    counts = (in_step[..., None] == np.arange(OTHER)).sum(0)
    is_right, after = word[:, None] == np.arange(OTHER), len(counts) - size
    wrong = (counts[:size][~is_right].sum() + 0.5) / (counts[:size].sum() + 1)
    insert = counts[size:].sum(0) + 1
    usual = np.vstack([np.where(is_right, 1 - wrong, wrong / 3), np.tile(insert / insert.sum(), (after, 1))])
    gains = np.logaddexp.reduce(log_marginals(counts), 1) - (counts * np.log(usual)).sum(1)
    gains[:size] += math.log(OTHER)  # The word's bases were read off the data.
    priors = OWN_COLUMN / np.append(np.ones(size), 1 + np.arange(after))
    return float(np.logaddexp(np.log(priors) + gains, np.log1p(-priors)).sum())


def _is_variable(inserts: Bytes, are_short: bool) -> bool:
    """Whether most reads have so long an insert, and those are little alike.

    The weak columns of a site must not pass, while a library of a few inserts must, if it can be told apart.
    """
    whole = inserts[(inserts < OTHER).sum(1) == INSERT]
    if len(whole) < max(len(inserts) / 2, FEWEST_READS):
        return False
    one, other = np.triu_indices(len(whole), 1)
    words = np.lib.stride_tricks.sliding_window_view(whole, INSERT_WORD, 1) @ OTHER ** np.arange(INSERT_WORD)
    if (words[one, :, None] == words[other, None]).any((1, 2)).mean() > 0.5:  # Relatives that have slipped.
        return False
    alike = (whole[one] == whole[other]).mean(1)
    return bool(alike.mean() <= FLAT if are_short else np.median(alike) <= INSERTS_ALIKE)


@kernel
def _constant(rows: Bytes) -> tuple[Bytes, bool]:
    """The consensus of the first columns, as far as they are constant; and whether most rows have ended."""
    consensus, right = np.empty(rows.shape[1], np.uint8), np.full(len(rows), IN_STEP)
    for column in range(rows.shape[1]):
        counts = np.zeros(_BEYOND + 1)
        for i in range(len(rows)):
            counts[rows[i, column]] += right[i] >= IN_STEP
        consensus[column], present = counts[:OTHER].argmax(), counts[:_BEYOND].sum()
        if present < FEWEST_READS or counts[consensus[column]] < CONSTANT * present:
            return consensus[:column], (rows[:, column] == _BEYOND).mean() > 0.5
        for i in range(len(rows)):
            right[i] = right[i] + 1 if rows[i, column] == consensus[column] else 0
    return consensus, False


@kernel
def _ends(letters: Bytes, starts: Integers, ends: Integers, reach: int) -> Bytes:
    """The left end of each record, and then each right end on the other strand, so that all read inwards."""
    codes = np.full((2 * len(starts), reach), _BEYOND, np.uint8)
    for i in range(len(starts)):
        for x in range(min(reach, ends[i] - starts[i])):
            last = CODES[letters[ends[i] - 1 - x]]
            codes[i, x] = CODES[letters[starts[i] + x]]
            codes[len(starts) + i, x] = last if last == OTHER else complement(last)
    return codes


@kernel
def _kmers(rows: Bytes) -> tuple[Integers, Integers]:
    """The k-mer that begins at each place, or -1; and how many rows hold each k-mer."""
    kmers, holders = np.full(rows.shape, -1), np.zeros(4**SHORTEST_ADAPTER, np.int64)
    latest = np.full(len(holders), -1)
    for i in range(len(rows)):
        kmer = run = 0
        for x in range(rows.shape[1]):
            kmer, run = (4 * kmer + rows[i, x]) & len(holders) - 1, run + 1 if rows[i, x] < OTHER else 0
            if run >= SHORTEST_ADAPTER:
                kmers[i, x + 1 - SHORTEST_ADAPTER] = kmer
                holders[kmer] += latest[kmer] != i
                latest[kmer] = i
    return kmers, holders


@kernel
def _align(ends: Bytes, adapter: Bytes) -> Integers:
    """For each end, the best score of its first letters with the last of `adapter`, and their number."""
    best, row = np.zeros((2, len(ends)), np.int64), np.empty(len(adapter) + 1, np.int64)
    for i in range(len(ends)):
        row[:] = 0
        for x in range(min(ends.shape[1], 2 * len(adapter))):
            diagonal, row[0] = row[0], row[0] - OVERHANG_COST
            for j in range(len(adapter)):
                paired = diagonal + (PAIR_SCORE if ends[i, x] == adapter[j] else -PAIR_SCORE)
                diagonal, row[j + 1] = row[j + 1], max(paired, max(row[j], row[j + 1]) - GAP_COST)
            if row[-1] > best[0, i]:
                best[0, i], best[1, i] = row[-1], x + 1
    return best
