"""Which letters a search leaves out: adapters, copies, repeats, and the sites of motifs already found."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Sequence
from enum import IntFlag
from functools import partial

import numpy as np

from hmmlib.compiling import kernel
from hmmlib.sequences import Sequences
from hmmlib.sites.dna import CODES, LETTERS, OTHER
from hmmlib.sites.inference.scan import Scan
from hmmlib.sites.rods import Rods
from hmmlib.sites.runs import Bytes, Floats, Integers, Runs
from hmmlib.tools.motif_fit import tuning
from hmmlib.tools.motif_fit.adapters import Adapter, find_adapters, without
from hmmlib.tools.motif_fit.blocks import Blocks, Cuts, cut, fixed_stream, typical_length, usual_order
from hmmlib.tools.motif_fit.climb import Candidate
from hmmlib.tools.motif_fit.columns import column_counts
from hmmlib.tools.motif_fit.copies import Copies, are_duplicates, later_copies, run_bounds
from hmmlib.tools.motif_fit.dense import is_packed
from hmmlib.tools.motif_fit.explained import unexplained
from hmmlib.tools.motif_fit.joint import Tilted
from hmmlib.tools.motif_fit.nulls import Controls, Null, Shuffles
from hmmlib.tools.motif_fit.placement import drawn_sites
from hmmlib.tools.motif_fit.relatives import later_relatives, relatives_of_sites
from hmmlib.tools.motif_fit.sample import Sample
from hmmlib.tools.motif_fit.short_copies import short_copies


class Mask(IntFlag):
    """Why a letter is left out."""

    COPY = 1  # of other data
    SHARED = 2  # a copy, among data and control together
    REPEAT = 4  # or a tract of one pair of bases
    SITE = 8


_IN_SEARCH, _IN_FIT = Mask.SHARED | Mask.REPEAT | Mask.SITE, Mask.COPY | Mask.REPEAT | Mask.SITE


class Records:
    """The `data` less their `adapters`, then any `control`, as one set of `letters` with the same `masks`."""

    def __init__(self, data: Sequences, control: Sequences | None, adapters: Sequence[Adapter] = ()) -> None:
        control = None if control is None else _other_records(control, data)
        self.data, self.control, self.size = data, control, len(data.letters)
        self.letters, self.offsets = without(adapters, data), data.offsets
        self.adapters = tuple(map(str, adapters))
        self._trimmed = 0
        if self.adapters:
            self._trimmed = int(np.count_nonzero(CODES[self.letters] != CODES[data.letters]))
        if control is not None:
            # A word that the data keep would stand out if the control lost it.
            theirs = find_adapters(control) if adapters else []
            self.letters = np.concatenate([self.letters, without(theirs, control)])
            self.offsets = np.concatenate([data.offsets, self.size + control.offsets[1:]])
        self.masks = np.zeros(len(self.letters), np.uint8)
        self._unmasked = self._runs(Mask(0))
        self._copies: dict[Mask, Copies] = {}
        self.cuts = Cuts()
        self._rounds = 0  # searches that were given up for relatives
        self._add(self._in_turn(self._copied))

    def count(self, hidden: Mask, masks: Bytes | None = None) -> int:
        """How many bases of the data are `hidden`."""
        places = np.flatnonzero((self.masks if masks is None else masks)[: self.size] & hidden.value)
        return int(np.count_nonzero(CODES[self.letters[places]] != OTHER))

    def left_out(self, hidden: Mask, masks: Bytes | None = None) -> int:
        """As `count`, with the adapters."""
        return self.count(hidden, masks) + self._trimmed

    def usual_order(self) -> int:
        """The order of the chains, if none is given."""
        runs = self._runs(Mask.COPY)
        lengths = runs.lengths[self._sides(runs)[0]]
        return usual_order(lengths.sum(), typical_length(lengths)) if len(lengths) else 0

    def are_short(self) -> bool:
        """Whether the records are short reads."""
        return typical_length(self._unmasked.lengths) <= tuning.SHORT_READ

    def null(self, order: int, width: int, share: float = 1, hidden: Mask = _IN_SEARCH) -> Null | None:
        """The null for a `share` of what is not `hidden`, unless that has no room for a site."""
        runs = self._runs(hidden)
        data, control = ((runs.starts[side], runs.lengths[side]) for side in self._sides(runs))
        if self._rounds:
            data, control = (_without_scraps(*side) for side in (data, control))
        if share < 1:
            starts, ends = cut(*data)
            chosen = fixed_stream().random(len(starts)) < share
            data = starts[chosen], (ends - starts)[chosen]
        if data[1].max(initial=0) < width or (self.control is not None and control[1].max(initial=0) < width):
            return None
        if self.control is None:
            return Shuffles(Blocks(self.letters, *data).cut_at(self.cuts), order)
        return Controls(self.letters, data, control, order, width)

    def blocks(self, hidden: Mask = _IN_FIT, masks: Bytes | None = None) -> Blocks:
        """The data that are not `hidden`."""
        runs = self._runs(hidden, masks)
        own = self._sides(runs)[0]
        return Blocks(self.letters, runs.starts[own], runs.lengths[own])

    def control_blocks(self) -> Blocks:
        """The controls, as the search has them."""
        runs = self._runs(_IN_SEARCH)
        theirs = self._sides(runs)[1]
        return Blocks(self.letters, runs.starts[theirs], runs.lengths[theirs])

    def masks_given(self, motif: Rods) -> Bytes:
        """`masks`, without the copies that are alike only because they hold sites of `motif`."""
        masks = self.masks.copy()
        for mask, copies in self._copies.items():
            if len(copies.starts):
                left = unexplained(copies, self.letters, self._unmasked, motif)
                masks &= ~np.uint8(mask)
                _mark(masks, left.starts, left.ends, mask.value)
        return masks

    def mask_relatives(self, motif: Candidate, sample: Sample, is_doubtful: bool) -> bool:
        """Leave out relatives, if the verdict on `motif` may rest on them, and say whether it may.

        They are looked for around its sites, which is cheap. Data that prove related are searched throughout.
        """
        if self._rounds == tuning.KIN_ROUNDS:
            return False
        starts, strands, posterior = sample.sites(motif, 0.3)
        starts = sample.blocks.to_letters(starts)
        chosen = np.sort(np.argsort(-posterior, kind="stable")[: tuning.sites_compared(is_doubtful)])
        chance = tuning.CHANCE_AMONG_RELATIVES if self._rounds else tuning.CHANCE_RELATIVE
        kin = relatives_of_sites(
            self.letters, self._unmasked, motif, starts, strands, chosen, chance, is_doubtful
        )
        tolerated = 0 if is_doubtful else tuning.RELATED_SITES
        if are_kin := len(kin.starts) > tolerated * len(chosen):
            self._add(dict.fromkeys(self._copies, kin))
        # Short records that are little but sites always look related, and there only the sites' kin count.
        if not self._rounds and (
            are_kin or (not is_packed(motif, sample.blocks) and self._may_hide_relatives(motif, is_doubtful))
        ):
            relatives = self._in_turn(partial(later_relatives, self.letters))
            if are_kin or self._abound(relatives[Mask.COPY], motif):
                self._add(relatives)
                hidden = self.masks[starts + motif.width // 2] & Mask.SHARED.value
                are_kin |= int(np.count_nonzero(hidden)) > tolerated * len(starts)
        self._rounds += are_kin
        return are_kin

    def conserved_columns(self, motif: Rods, starts: Integers, strands: Integers) -> int:
        """Over how many columns the sites at these letters look like copies of one element, masked or not."""
        reach, stride = 2 * tuning.WIDTHS[-1], 1 + len(starts) // 1000
        starts, turned = starts[::stride].astype(np.int64), strands[::stride] > 0
        counts = column_counts(
            self.letters, starts - reach, turned, *self.bounds(starts), motif.width + 2 * reach
        )
        # Against the composition of the whole neighbourhood, so that a CpG island is no repeat.
        usual, kept = (counts.sum(0) + 1) / (counts.sum() + 4), tuning.INHERITED
        by_ancestor = np.log(usual) + counts @ np.log(1 - kept + kept * np.diag(1 / usual))
        totals = np.append(0, np.logaddexp.reduce(by_ancestor, 1).cumsum())
        # The shortest range of columns that chance could hardly have raised to the best.
        gains = np.triu(totals - totals[:, None])
        left, right = np.nonzero(np.triu(gains >= gains.max() + math.log(tuning.CHANCE_COPY)))
        return int((right - left).min())

    def lives_in_repeats(self, motif: Rods) -> bool:
        """Whether masking repeats leaves under half as large a share of its sites as of the data."""
        if not (hidden := self.count(Mask.REPEAT)):
            return False
        starts = Scan(self._unmasked, motif).sites(0.5)[0]
        outside = self.masks[starts[starts < self.size]] & Mask.REPEAT.value == 0
        return bool(2 * outside.sum() < len(outside) * (1 - hidden / self.size))

    def mask_repeat(self, motif: Rods) -> None:
        """Leave out every element of which `motif` is a part."""
        starts = Scan(self._unmasked, motif).sites(0.3)[0]
        first, end = self.bounds(starts)
        first, end = (
            np.maximum(starts - tuning.REPEAT_REACH, first),
            np.minimum(starts + motif.width + tuning.REPEAT_REACH, end),
        )
        _mark(self.masks, first, end, Mask.REPEAT.value)

    def mask_sites(self, motif: Rods, mask: Mask = Mask.SITE) -> None:
        """Leave out one placement of sites, drawn from the posterior.

        Masking only the likely sites would leave the weak ones, to be found again.
        """
        runs = self._runs(Mask.REPEAT | Mask.SITE)
        blocks = Blocks(self.letters, runs.starts, runs.lengths).cut_at(self.cuts)
        data = Tilted(blocks, motif.background.order)
        data.refit(motif)
        starts, _, posterior = data.scan(motif).sites(1e-4)
        starts = blocks.to_letters(starts[drawn_sites(starts, posterior, motif.width, fixed_stream())])
        _mark(self.masks, starts, starts + motif.width, mask.value)

    def bounds(self, places: Integers) -> tuple[Integers, Integers]:
        """Where the record of each letter begins and ends."""
        following = self.offsets.searchsorted(places, "right")
        return self.offsets[following - 1], self.offsets[following]

    def _in_turn(self, find: Callable[[Integers, Integers], Copies]) -> dict[Mask, Copies]:
        """The copies that `find` sees in the runs of the data, and in those of data and control together."""
        runs = self._unmasked

        def among(chosen: Integers) -> Copies:
            starts, lengths = runs.starts[chosen], runs.lengths[chosen]
            # Duplicates are set aside first, so that they move no threshold.
            again = are_duplicates(self.letters, starts, lengths)
            duplicates = Copies(starts, starts + lengths, np.full(len(starts), np.inf)).take(again)
            return find(starts[~again], lengths[~again]).joined(duplicates)

        own = runs.starts < self.size
        copies = among(np.flatnonzero(own))
        if self.control is None:
            return {Mask.COPY: copies, Mask.SHARED: copies}
        # Taking turns in proportion gives neither side more of the first copies.
        middles = runs.starts + runs.lengths / 2
        shares = np.where(own, middles / self.size, (middles - self.size) / len(self.control.letters))
        turns = np.argsort(shares, kind="stable")
        return {Mask.COPY: copies, Mask.SHARED: among(turns)}

    def _copied(self, starts: Integers, lengths: Integers) -> Copies:
        """What in these runs repeats an earlier one."""
        copies = later_copies(self.letters, starts, lengths)
        # Runs that are copies already must not raise the length that an overlap needs.
        new = ~(np.isin(starts, copies.starts) & np.isin(starts + lengths, copies.ends))
        return copies.joined(short_copies(self.letters, starts[new], lengths[new]))

    def _add(self, found: dict[Mask, Copies]) -> None:
        for mask, copies in found.items():
            self._copies[mask] = copies = (
                self._copies[mask].joined(copies) if mask in self._copies else copies
            )
            _mark(self.masks, copies.starts, copies.ends, mask.value)

    def _may_hide_relatives(self, motif: Rods, is_doubtful: bool) -> bool:
        """One site may span all that two short records share, so there the rest of the data must tell.

        A clear motif would take deep coverage, and then many reads overlap exactly.
        """
        if not self.are_short():
            return False
        copies = self._copies[Mask.COPY]
        first, end = run_bounds(self._unmasked, copies.starts)
        return is_doubtful or self._abound(copies.take(copies.ends - copies.starts < end - first), motif)

    def _abound(self, copies: Copies, motif: Rods) -> bool:
        """Whether those that `motif` does not explain cover much of the data."""
        covered = unexplained(copies, self.letters, self._unmasked, motif).covered()
        return covered > tuning.RELATED_BASES * (self.size - self._trimmed)

    def _runs(self, hidden: Mask, masks: Bytes | None = None) -> Runs:
        masks = self.masks if masks is None else masks
        return Runs(
            Sequences.from_packed(np.where(masks & hidden.value, LETTERS[OTHER], self.letters), self.offsets)
        )

    def _sides(self, runs: Runs) -> tuple[slice, slice]:
        """Which runs are data, and which control."""
        split = runs.starts.searchsorted(self.size)
        return slice(split), slice(split, None)


def _without_scraps(starts: Integers, lengths: Integers) -> tuple[Integers, Integers]:
    return starts[lengths >= tuning.SCRAP], lengths[lengths >= tuning.SCRAP]


def _other_records(control: Sequences, data: Sequences) -> Sequences:
    """`control` less the data, if they are only a part of it, as when some promoters are set against all."""
    if len(control) <= len(data) or not np.isin(data.lengths, control.lengths).all():
        return control
    unmatched, others = Counter(data), []
    for i, record in enumerate(control):
        if unmatched[record]:
            unmatched[record] -= 1
        else:
            others.append(i)
    return control if unmatched.total() else control.take(others)


def is_periodic(pwm: Floats) -> bool:
    """Whether the matrix is a simple repeat: three like units in a row, or 2.5 in 12 columns or more."""
    pattern, longest = pwm - 0.25, 2 * len(pwm) // 5 if len(pwm) >= 12 else len(pwm) // 3
    pairs = ((pattern[period:], pattern[:-period]) for period in range(1, longest + 1))
    return any((a * b).sum() > tuning.PERIODIC * np.linalg.norm(a) * np.linalg.norm(b) for a, b in pairs)


@kernel
def _mark(masks: Bytes, starts: Integers, ends: Integers, added: int) -> None:
    for i in range(len(starts)):
        for x in range(starts[i], ends[i]):
            masks[x] |= added
