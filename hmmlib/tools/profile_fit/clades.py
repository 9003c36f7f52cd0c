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
from hmmlib.profiles.layout import Floats

Indices = NDArray[np.intp]

_KEPT = np.array([0.35, 0.55, 0.7, 0.82, 0.92, 0.99])  # the chances that a clade may have
# Clades that can be joined at one time. Few sites cannot tell many clades apart.
MOST_SEATS, _SEATS_A_SITE = 4096, 40
# A new clade has the weight novelty + discount x clades, and an old one its size - discount.
_NOVELTY, _DISCOUNT = (each.ravel() for each in np.meshgrid(2.0 ** np.arange(1, 17, 0.5), [0.01, 0.3, 0.6]))
_LOG_PRIOR = -np.log1p(_NOVELTY / 30)  # even in the log, up to about 30
_RESCALED = 16  # sites between rescalings of a product

_member_odds = inlined(estimability.member_odds)


@inlined
def _tabulate(
    counts: NDArray[np.int32], columns: Floats, pulls: Floats, kept: float, present: Indices, odds: Floats
) -> None:
    """How much likelier each `present` symbol is in a clade with these `counts` than in a stranger."""
    for site in range(len(columns)):
        end, peak, total, rest = present[site, 0] + 1, 0.0, 0.0, 1.0
        for place in range(1, end):
            symbol = present[site, place]
            peak = max(peak, counts[site, symbol] * pulls[site, symbol])
        for place in range(1, end):
            symbol = present[site, place]
            if counts[site, symbol]:
                odds[site, symbol] = np.exp(counts[site, symbol] * pulls[site, symbol] - peak)
                total += odds[site, symbol] * columns[site, symbol]
                rest -= columns[site, symbol]
        unseen = np.exp(-peak)
        scale = 1 / (total + unseen * rest)
        for place in range(1, end):
            symbol = present[site, place]
            founder_odds = odds[site, symbol] if counts[site, symbol] else unseen
            odds[site, symbol] = _member_odds(kept, scale * founder_odds)


@kernel
def _present(symbols: Indices, width: int) -> Indices:
    """For each site, how many symbols the records have there, and then those symbols."""
    present = np.zeros((symbols.shape[1], width + 1), np.intp)
    for site in range(len(present)):
        is_met = np.zeros(width + 1, np.bool_)
        for symbol in symbols[:, site]:
            if symbol >= 0 and not is_met[symbol]:
                is_met[symbol], present[site, 0] = True, present[site, 0] + 1
                present[site, present[site, 0]] = symbol
    return present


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
    with_gains: bool,
) -> Floats:
    """Draw each record's clade given the others'. Returns the gains of `Draw`.

    A record that would found a clade when every seat is taken gets the label -1, and nobody can join it.
    """
    seats, (sites, width) = len(kinds), columns.shape
    counts, sizes = np.zeros((seats, sites, width + 1), np.int32), np.zeros(seats, np.int64)
    odds, gains = np.ones((sites, width, seats)), np.empty(len(labels))
    before, joining, present = np.empty(seats), np.empty(seats), _present(symbols, width)
    for record, seat in enumerate(labels):
        if seat >= 0:
            sizes[seat] += 1
            for site in range(sites):
                counts[seat, site, symbols[record, site]] += 1
    top, unseated = labels.max() + 1, 0
    for seat in range(top):
        _tabulate(counts[seat], columns, pulls[kinds[seat]], _KEPT[kinds[seat]], present, odds[:, :, seat])

    for record in turns:
        old = labels[record]
        if old >= 0:
            sizes[old] -= 1
            for site in range(sites):
                counts[old, site, symbols[record, site]] -= 1
            if sizes[old]:
                _tabulate(
                    counts[old], columns, pulls[kinds[old]], _KEPT[kinds[old]], present, odds[:, :, old]
                )
        total = novelty + unseated + sizes[:top].sum()
        for seat in range(top):
            before[seat] = joining[seat] = max(sizes[seat] - discount, 0.0) / total
        alone = stranger = 1 - before[:top].sum()
        apart, gains[record] = 1.0, 0.0
        for site in range(sites):
            if symbols[record, site] >= 0:
                symbol, mean = symbols[record, site], stranger
                for seat in range(top):
                    joining[seat] *= odds[site, symbol, seat]
                if with_gains:
                    for seat in range(top):
                        mean += before[seat] * odds[site, symbol, seat]
                    apart *= mean
            if site % _RESCALED == _RESCALED - 1 or site == sites - 1:
                together = alone + joining[:top].sum()
                joining[:top] /= together
                gains[record] += np.log(together / apart)
                alone, apart = alone / together, 1.0
        new = np.searchsorted(joining[:top].cumsum(), chances[record], side="right")
        if new == top:
            new = old if old >= 0 and not sizes[old] else sizes.argmin()
            if sizes[new]:
                labels[record], unseated = -1, unseated + 1
                continue
            kinds[new] = kinds[old] if new == old else new_kinds[record]
        unchanged = new == old and not sizes[new]
        labels[record], top = new, max(top, new + 1)
        sizes[new] += 1
        for site in range(sites):
            counts[new, site, symbols[record, site]] += 1
        if not unchanged:
            _tabulate(counts[new], columns, pulls[kinds[new]], _KEPT[kinds[new]], present, odds[:, :, new])
    return gains


def seat_count(count: int, sites: int) -> int:
    """How many clades each of `count` records is compared with, at most."""
    return min(count, MOST_SEATS, _SEATS_A_SITE * sites)


def like_the_unseated(seats: int) -> slice:
    """The seated clades that stand for those with no seat: all but the largest, which never lack one."""
    return slice(seats // 8, seats)


def _drawn(logs: Floats, rng: np.random.Generator) -> Indices:
    return (logs + rng.gumbel(size=logs.shape)).argmax(-1)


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
    """A chain over clades, which begins with this `novelty`. It skips the gains unless `with_gains`."""

    def __init__(self, novelty: float, rng: np.random.Generator, with_gains: bool) -> None:
        self.rng, self.law, self.with_gains = rng, (float(novelty), 0.3), with_gains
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
        gains = _reseat(
            symbols, columns, pulls, labels, kinds, *self.law, new_kinds, turns, chances, self.with_gains
        )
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
