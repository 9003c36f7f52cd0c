"""Drawing the clades of aligned records from their posterior, by Gibbs sampling.

A clade's founder is a word of the profile. A member keeps each of the founder's symbols with a chance that is
the clade's own, and otherwise draws from the column. Records fall into clades by a Pitman-Yor process, which
allows for equal clades and for one large clade among strangers.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hmmlib.compiling import inlined, kernel
from hmmlib.formulas import estimability
from hmmlib.profiles.inference.forward_backward import variable
from hmmlib.profiles.layout import Floats
from hmmlib.vectors import LANES, Lanes, load, spread, store

Indices = NDArray[np.intp]

_KEPT = np.array([0.35, 0.55, 0.7, 0.82, 0.92, 0.99])  # the chances that a clade may have
# Clades that can be joined at one time. Few sites cannot tell many clades apart.
MOST_SEATS, _SEATS_A_SITE = 4096, 40
# A new clade has the weight novelty + discount x clades, and an old one its size - discount.
_NOVELTY, _DISCOUNT = (each.ravel() for each in np.meshgrid(2.0 ** np.arange(1, 17, 0.5), [0.01, 0.3, 0.6]))
_LOG_PRIOR = -np.log1p(_NOVELTY / 30)  # even in the log, up to about 30
_RESCALED = 16  # sites between rescalings of a product

_member_odds = inlined(estimability.member_odds)


class _Seats(NamedTuple):
    """What each clade's members have, and how much likelier that makes each symbol than in a stranger."""

    counts: NDArray[np.int32]  # (seats, sites, symbols)
    held: NDArray[np.uint8]  # (seats, sites, 1 + symbols): how many symbols have a count, and then those
    unseen: Floats  # (sites, seats): the odds of a symbol with no count
    bonus: Floats  # (sites, symbols, seats): what its count adds to those


@kernel
def _count(word: Indices, step: int, seat: int, tables: _Seats) -> None:
    """Add a member to a clade, or with a `step` of -1 take it out."""
    counts, held, _, bonus = tables
    for site, symbol in enumerate(word):
        if symbol < 0:
            continue
        counts[seat, site, symbol] += step
        last = held[seat, site, 0]
        if counts[seat, site, symbol] == step:
            held[seat, site, 0], held[seat, site, last + 1] = last + 1, symbol
        elif counts[seat, site, symbol] == 0:
            for place in range(1, last):
                if held[seat, site, place] == symbol:
                    held[seat, site, place] = held[seat, site, last]
            held[seat, site, 0], bonus[site, symbol, seat] = last - 1, 0.0


@kernel
def _tabulate(columns: Floats, pulls: Floats, kind: int, seat: int, tables: _Seats) -> None:
    """Bring a clade's odds up to date with its counts."""
    counts, held, unseen, bonus = tables
    for site in range(len(columns)):
        end, peak, total, rest = held[seat, site, 0] + 1, 0.0, 0.0, 1.0
        for place in range(1, end):
            symbol = held[seat, site, place]
            peak = max(peak, counts[seat, site, symbol] * pulls[kind, site, symbol])
        for place in range(1, end):
            symbol = held[seat, site, place]
            behind = counts[seat, site, symbol] * pulls[kind, site, symbol] - peak
            bonus[site, symbol, seat] = np.exp(behind) if behind else 1.0
            total += bonus[site, symbol, seat] * columns[site, symbol]
            rest -= columns[site, symbol]
        other = np.exp(-peak)
        scale = 1 / (total + other * rest)
        unseen[site, seat] = _member_odds(_KEPT[kind], scale * other)
        for place in range(1, end):
            symbol = held[seat, site, place]
            odds = _member_odds(_KEPT[kind], scale * bonus[site, symbol, seat])
            bonus[site, symbol, seat] = odds - unseen[site, seat]


@inlined
def _sum(vector: Lanes) -> float:
    total = 0.0
    for lane in range(LANES):
        total += vector[lane]
    return total


@kernel
def _weigh_seats(word: Indices, before: Floats, joining: Floats, tables: _Seats) -> float:
    """Turn a record's chances of each seat `before` it is read into those of `joining`. Returns its gain."""
    alone = stranger = 1 - before.sum()
    joining[:], apart, gain = before, 1.0, 0.0
    for site, symbol in enumerate(word):
        if symbol >= 0:
            mean = spread(0.0)
            for seat in range(0, len(before), LANES):
                odds = load(tables.unseen[site], seat) + load(tables.bonus[site, symbol], seat)
                store(joining, seat, load(joining, seat) * odds)
                mean += load(before, seat) * odds
            apart *= stranger + _sum(mean)
        if site % _RESCALED == _RESCALED - 1 or site == len(word) - 1:
            together = alone + joining.sum()
            joining *= 1 / together
            gain += np.log(together / apart)
            alone, apart = alone / together, 1.0
    return gain


@kernel
def _reseat(
    symbols: Indices,
    columns: Floats,
    pulls: Floats,
    labels: Indices,
    kinds: Indices,
    novelty: float,
    discount: float,
    new_kinds: Indices,
    turns: Indices,
    chances: Floats,
) -> Floats:
    """Draw each record's clade given the others'. Returns the gains of `Draw`.

    A record that would found a clade when every seat is taken gets the label -1, and nobody can join it.
    """
    (sites, width), seats, step = columns.shape, len(kinds), variable(1)
    room = seats + -seats % LANES
    tables = _Seats(
        np.zeros((seats, sites, width), np.int32),
        np.zeros((seats, sites, width + 1), np.uint8),
        np.ones((sites, room)),
        np.zeros((sites, width, room)),
    )
    sizes, gains = np.zeros(seats, np.int64), np.empty(len(labels))
    before, joining = np.zeros(room), np.empty(room)
    for record, seat in enumerate(labels):
        if seat >= 0:
            sizes[seat] += 1
            _count(symbols[record], step, seat, tables)
    top, unseated = labels.max() + 1, 0
    for seat in range(top):
        _tabulate(columns, pulls, kinds[seat], seat, tables)

    for record in turns:
        old, word = labels[record], symbols[record]
        if old >= 0:
            sizes[old] -= 1
            if sizes[old]:
                _count(word, -step, old, tables)
                _tabulate(columns, pulls, kinds[old], old, tables)
        total, used = novelty + unseated + sizes[:top].sum(), top + -top % LANES
        for seat in range(top):
            before[seat] = max(sizes[seat] - discount, 0.0) / total
        gains[record] = _weigh_seats(word, before[:used], joining[:used], tables)
        new = np.searchsorted(joining[:top].cumsum(), chances[record], side="right")
        if old >= 0 and not sizes[old]:  # It was alone, and its seat's tables still hold it.
            if new == top:
                sizes[old] = 1
                continue
            _count(word, -step, old, tables)
        elif new == top:
            new = sizes.argmin()
            if sizes[new]:
                labels[record], unseated = -1, unseated + 1
                continue
            kinds[new] = new_kinds[record]
        labels[record], top = new, max(top, new + 1)
        sizes[new] += 1
        _count(word, step, new, tables)
        _tabulate(columns, pulls, kinds[new], new, tables)
    return gains


def seat_count(count: int, sites: int) -> int:
    """How many clades each of `count` records is compared with, at most."""
    return min(count, MOST_SEATS, _SEATS_A_SITE * sites)


def like_the_unseated(seats: int) -> slice:
    """The seated clades that stand for those with no seat: all but the largest, which never lack one."""
    return slice(seats // 8, seats)


def _drawn(logs: Floats, rng: np.random.Generator) -> Indices:
    # These are the variates of `rng.gumbel`, which takes its logarithms one at a time.
    return (logs - np.log(-np.log(1 - rng.random(logs.shape)))).argmax(-1)


def _seating_law(sizes: Indices, rng: np.random.Generator) -> tuple[float, float]:
    """The novelty and the discount of the process that made clades of these sizes."""
    logs = len(sizes) * np.log(_DISCOUNT) + estimability.log_rising(len(sizes), _NOVELTY / _DISCOUNT)
    logs += estimability.log_rising(sizes[sizes > 1, None] - 1, 1 - _DISCOUNT).sum(0)
    chosen = _drawn(logs - estimability.log_rising(sizes.sum(), _NOVELTY) + _LOG_PRIOR, rng)
    return float(_NOVELTY[chosen]), float(_DISCOUNT[chosen])


def _completed(sizes: Indices, seats: int) -> Indices:
    """`sizes`, with the records that found no seat in clades like the seated ones, and not each alone."""
    if len(sizes) <= seats:
        return sizes
    like = sizes[like_the_unseated(seats)]
    count = round((len(sizes) - seats) / like.mean())
    return np.append(sizes[:seats], like[((np.arange(count) + 0.5) * len(like) / count).astype(int)])


class Draw(NamedTuple):
    """Clades, numbered from the largest down. A record that is alone is its own founder."""

    labels: Indices  # by record
    kept: Floats  # by clade
    founders: Indices  # by clade and site
    redrawn: Indices  # by site and symbol: what members drew from the columns
    gains: Floats  # by record: the linkage between its sites that the other records' clades predict, in nats


class CladeSampler:
    """A chain over clades, which begins with this `novelty`."""

    def __init__(self, novelty: float, rng: np.random.Generator) -> None:
        self.rng, self.law = rng, (float(novelty), 0.3)
        self.shares = np.full(len(_KEPT), 1 / len(_KEPT))
        self.forget()

    def forget(self) -> None:
        """Drop the clades, and keep what was learned of their sizes and kinds."""
        self.labels = self.kinds = np.zeros(0, np.intp)

    def _new_kinds(self, count: int) -> Indices:
        return self.shares[:-1].cumsum().searchsorted(self.rng.random(count))

    def _regroup(self, symbols: Indices, columns: Floats, pulls: Floats) -> tuple[Indices, Floats]:
        """Move every record, and number the clades afresh. Returns their sizes, and the records' gains."""
        count, seats = len(symbols), seat_count(*symbols.shape)
        labels, kinds = np.full(count, -1), np.zeros(seats, np.intp)
        labels[: len(self.labels)] = np.where(self.labels < seats, self.labels, -1)
        kinds[: len(self.kinds)] = self.kinds[:seats]
        new_kinds, turns = self._new_kinds(count), self.rng.permutation(count)
        chances = self.rng.random(count)
        gains = _reseat(symbols, columns, pulls, labels, kinds, *self.law, new_kinds, turns, chances)
        labels = np.where(labels < 0, seats + np.arange(count), labels)
        sizes = np.bincount(labels)
        order = np.argsort(-sizes, kind="stable")
        self.labels, order = order.argsort()[labels], order[: np.count_nonzero(sizes)]
        self.kinds = np.append(kinds, new_kinds)[order]
        return sizes[order], gains

    def sweep(self, symbols: Indices, columns: Floats) -> Draw:
        """The next draw for `symbols`, by record and site, of which -1 is one that is missing."""
        rng, site, width = self.rng, np.arange(len(columns)), columns.shape[1]
        pulls = estimability.founder_pull(_KEPT[:, None, None], columns)
        sizes, gains = self._regroup(symbols, columns, pulls)
        several = int((sizes > 1).sum())
        places = (self.labels[:, None] * len(site) + site) * width + symbols
        places = places[(symbols >= 0) & (self.labels < several)[:, None]]
        counts = np.bincount(places, minlength=several * columns.size).reshape(several, *columns.shape)

        letters = _drawn(np.log(columns) + counts * pulls[self.kinds[:several]], rng)
        founders = np.empty((len(sizes), len(site)), np.intp)
        founders[self.labels] = symbols
        founders[:several] = np.where(counts.any(2), letters, -1)
        agreeing = counts[np.arange(several)[:, None], site, letters]
        logs = (agreeing * pulls[:, site, letters]).sum(2).T + np.outer(counts.sum((1, 2)), np.log1p(-_KEPT))
        kinds = _drawn(logs + np.log(self.shares), rng)
        redrawn, inherited = counts.sum(0), -np.expm1(-pulls[kinds[:, None], site, letters])
        np.subtract.at(redrawn, (site, letters), rng.binomial(agreeing, inherited))

        self.shares = rng.dirichlet(np.bincount(kinds, minlength=len(_KEPT)) + 1)
        self.kinds = np.append(kinds, self._new_kinds(len(sizes) - several))
        self.law = _seating_law(_completed(sizes, seat_count(*symbols.shape)), rng)
        return Draw(self.labels, np.where(sizes > 1, _KEPT[self.kinds], 1), founders, redrawn, gains)
