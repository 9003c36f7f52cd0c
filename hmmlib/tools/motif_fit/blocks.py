"""The DNA of a fit, laid end to end and cut into blocks that each have a Markov chain of their own."""

from __future__ import annotations

from collections.abc import Container
from copy import copy
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hmmlib.compiling import kernel
from hmmlib.sites.dna import CODES, OTHER
from hmmlib.sites.runs import Bytes, Integers
from hmmlib.tools.motif_fit import tuning
from hmmlib.tools.motif_fit.steps import ALL_PAIRS, Pairs, draw_levels

_GOLDEN = 0.6180339887498949  # whose multiples spread evenly
NOWHERE = np.empty(0, np.int64)
UNTILTED = np.empty((0, 4))


def fixed_stream() -> np.random.Generator:
    """Chance for whatever steers a search, since the motif must not depend on the caller's seed.

    No seed gives this stream, so a test's own shuffles are independent of it.
    """
    return np.random.default_rng(np.random.SeedSequence(0, spawn_key=[2**31]))


class Cuts(NamedTuple):
    """Blocks are cut at these `places` of the letters, and where the share of one of the `pairs` steps."""

    places: Integers = NOWHERE
    pairs: Pairs = ()

    def __bool__(self) -> bool:
        return bool(len(self.places) or self.pairs)

    def with_pairs(self, more: Container[int]) -> Cuts:
        return self._replace(pairs=tuple(pair for pair in ALL_PAIRS if pair in more or pair in self.pairs))

    def exceed(self, earlier: Cuts) -> bool:
        return len(self.places) > len(earlier.places) or len(self.pairs) > len(earlier.pairs)


class Blocks:
    """Runs of bases as `codes`, each followed by one `OTHER`. Block `b` is `codes[starts[b]:ends[b]]`.

    Run `i` has `lengths[i]` bases, and begins at `origins[i]` of `letters` and at `heads[i]` of `codes`.
    With `whole`, each run is one block. The starts and ends of what shares a chain are the `parts`: the
    blocks, after the `cuts`. Once they are `redrawn`, `levels` holds the tilts of each part's hidden levels.
    """

    def __init__(self, letters: Bytes, origins: Integers, lengths: Integers, whole: bool = False) -> None:
        self.origins, self.lengths, self.bases = origins, lengths, int(lengths.sum())
        self.heads: Integers = np.concatenate([[0], np.cumsum(lengths + 1)])
        self.codes = np.full(self.heads[-1], OTHER, np.uint8)
        copy_ranges(letters, origins, lengths, self.codes, self.heads)
        self.starts, self.ends = (
            (self.heads[:-1], self.heads[1:] - 1) if whole else cut(self.heads[:-1], lengths)
        )
        self.cuts, self.levels = Cuts(), UNTILTED

    def cut_at(self, cuts: Cuts) -> Blocks:
        other = copy(self)
        other.cuts, other.levels = cuts, UNTILTED
        for cached in "parts", "_pieces":
            vars(other).pop(cached, None)
        return other

    @cached_property
    def parts(self) -> tuple[Integers, Integers]:
        return self.redrawn(NOWHERE, fixed_stream()).parts if self.cuts.pairs else self._pieces

    def redrawn(self, ignored: Integers, rng: np.random.Generator) -> Blocks:
        """The same blocks and cuts, with the steps drawn afresh from the bases that are not `ignored`."""
        other, codes = copy(self), self.codes.copy()
        codes[ignored] = OTHER  # Cut out, they would hide the steps that lie under them.
        drawn = draw_levels(self.cuts.pairs, codes, *self._pieces, rng)
        other.parts = starts, _ = _split(*self._pieces, drawn.steps)
        other.levels = drawn.tilts_at(starts)
        return other

    def without(self, ignored: Integers = NOWHERE) -> tuple[Bytes, Integers, Integers]:
        """The codes less these ascending positions, and their starts and ends between the cuts' places."""
        starts, ends = (bounds - ignored.searchsorted(bounds) for bounds in self._pieces)
        return np.delete(self.codes, ignored), starts, ends

    def ranks(self) -> Integers:
        """For each part, how many of the cuts' places lie before it in its run."""
        places, starts = self._places(), self.parts[0]
        heads = self.heads[self.heads.searchsorted(starts, "right") - 1]
        return places.searchsorted(starts, "right") - places.searchsorted(heads)

    @cached_property
    def _pieces(self) -> tuple[Integers, Integers]:
        if not len(self.cuts.places):
            return self.starts, self.ends
        return _split(self.starts, self.ends, np.setdiff1d(self._places(), self.starts, True))

    def _places(self) -> Integers:
        """Those of the cuts that lie inside a run, as positions of `codes`."""
        runs = self.origins.searchsorted(self.cuts.places, "right") - 1
        into = self.cuts.places - self.origins[runs]
        return (self.heads[runs] + into)[(into > 0) & (into < self.lengths[runs])]

    @cached_property
    def length_counts(self) -> tuple[Integers, Integers]:
        """The distinct lengths of runs, ascending, and how many runs have each."""
        return np.unique(self.lengths, return_counts=True)

    def to_letters(self, positions: Integers) -> Integers:
        """Where these positions of `codes` are in `letters`."""
        runs = self.heads.searchsorted(positions, "right") - 1
        return positions + (self.origins[runs] - self.heads[runs])


def _split(starts: Integers, ends: Integers, places: Integers) -> tuple[Integers, Integers]:
    before = starts.searchsorted(places)
    return np.insert(starts, before, places), np.insert(ends, before - 1, places)


def cut(starts: Integers, lengths: Integers, longest: int = 2 * tuning.BLOCK) -> tuple[Integers, Integers]:
    """The starts and ends of the parts of each range: about `tuning.BLOCK` long, and at most `longest`.

    Each range's cuts are moved by an amount of its own, since peaks often have their site in the middle.
    """
    fewest = np.where(lengths > longest, np.minimum(-(-5 * lengths // (4 * longest)), lengths), 1)
    parts = np.maximum(np.rint(lengths / tuning.BLOCK).astype(np.int64), fewest)
    moves = (lengths // parts * (np.arange(len(parts)) * _GOLDEN % 1 - 0.5) * 0.4).astype(np.int64)
    part = np.arange(parts.sum()) - np.repeat(parts.cumsum() - parts, parts)
    starts, lengths, parts, moves = (np.repeat(values, parts) for values in (starts, lengths, parts, moves))
    first, end = (starts + lengths * k // parts + np.where(k % parts, moves, 0) for k in (part, part + 1))
    return first, end


def typical_length(lengths: Integers) -> int:
    """The length of the run that holds the median base."""
    ascending = np.sort(lengths)
    return int(ascending[ascending.cumsum().searchsorted(ascending.sum() / 2)])


def usual_order(bases: float, run_length: float) -> int:
    """The order of the chains, if none is given: lower where the data are too few or the runs too short."""
    limits = zip(tuning.LEAST_BASES, tuning.LEAST_BLOCK, strict=True)
    return sum(int(bases >= fewest and run_length >= shortest) for fewest, shortest in limits)


@kernel
def copy_ranges(letters: Bytes, origins: Integers, lengths: Integers, codes: Bytes, heads: Integers) -> None:
    """Write the codes of each range of `letters` into `codes`, from its head on."""
    for i in range(len(origins)):
        source, target = letters[origins[i] :], codes[heads[i] :]
        for x in range(lengths[i]):
            target[x] = CODES[source[x]]
