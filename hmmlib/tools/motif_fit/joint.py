"""The last stage of a fit: the motif and its background, fitted together."""

from __future__ import annotations

from copy import copy
from dataclasses import replace
from functools import cached_property
from operator import attrgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hmmlib.compiling import kernel
from hmmlib.sites.background import MarkovBackground
from hmmlib.sites.coordinates import from_logs
from hmmlib.sites.inference.scan import Expectation, Scan
from hmmlib.sites.rods import Rods
from hmmlib.sites.runs import Floats, Integers, Runs, Singles
from hmmlib.tools.motif_fit.blocks import Blocks, Cuts, fixed_stream
from hmmlib.tools.motif_fit.climb import Candidate, Step, climb, squarem, starting_point, to_pwm
from hmmlib.tools.motif_fit.drift import drifts
from hmmlib.tools.motif_fit.local_background import ALL, LocalBackground, context_cells, look_up
from hmmlib.tools.motif_fit.placement import drawn_sites, places_in
from hmmlib.tools.motif_fit.sample import Sample, runs_of
from hmmlib.tools.motif_fit.tuning import (
    AVERAGED_DRAWS,
    DRAW_CYCLES,
    FIRST_DRAWS,
    MOST_DRAWS,
    PSEUDOCOUNT,
    SETTLED,
    SHAPE_KEPT,
    SPECIFICITY_LEFT,
    TREND,
)

_ROUNDS, _CYCLES = 4, 50
_TOLERANCE = 1e-3  # nats


class Tilted:
    """Data whose background is a model's own chain times fixed `tilts`: a factor a base, for its block.

    The parts between drawn steps are so short that an unseen site would tilt its part towards itself. So
    there the sites, the steps and the tilts are drawn in turn, and an `earlier` draw shows their noise.
    """

    def __init__(self, blocks: Blocks, order: int) -> None:
        self.blocks, self.order, self.runs = blocks, order, runs_of(blocks.codes)
        self.tilts: Singles | None = None
        self.earlier: Singles | None = None
        self._rng = fixed_stream()

    def refit(self, motif: Rods) -> MarkovBackground:
        """Tilt the blocks' chains to what the sites of `motif` leave of them, and return the pooled chain."""
        if not self.blocks.cuts.pairs:
            return self.tilt(self.shares(motif))
        starts, _, posterior = self.scan(motif).sites(1e-3)
        inside = places_in(starts[drawn_sites(starts, posterior, motif.width, self._rng)], motif.width)
        self.blocks = self.blocks.redrawn(inside, self._rng)
        shares = np.ones(len(self.blocks.codes), np.float32)
        shares[inside] = 0
        return self.tilt(shares, self._rng)

    def shares(self, motif: Rods) -> Singles:
        """The chance that each base is outside all sites."""
        starts, _, posterior = self.scan(motif).sites(1e-3)
        return _background_shares(len(self.blocks.codes), starts, posterior, motif.width)

    def tilt(self, shares: Singles = ALL, rng: np.random.Generator | None = None) -> MarkovBackground:
        """The same, given the share of each base that is background."""
        blocks, self.tilts = self.blocks, None
        background = LocalBackground.fit(blocks, blocks.codes, self.order, shares)
        if not background.is_even:
            self.tilts = background.chances(blocks, blocks.codes, shares, rng)
            self.tilts /= look_up(background.pooled.contexts, self._cells)
        return background.pooled

    def with_tilts(self, tilts: Singles | None) -> Tilted:
        other = copy(self)
        other.tilts = tilts
        return other

    def steadied(self) -> Tilted:
        """Midway between the last draw and the earlier one, which is better for judging a single window."""
        if self.earlier is None or self.tilts is None:
            return self
        return self.with_tilts(np.sqrt(self.tilts * self.earlier))

    def chances(self, chain: MarkovBackground) -> Singles:
        chances = look_up(chain.contexts, self._cells)
        return chances if self.tilts is None else np.multiply(chances, self.tilts, out=chances)

    @cached_property
    def _cells(self) -> NDArray[np.uint16]:
        return context_cells(self.blocks.codes, self.order)

    def scan(self, motif: Rods, runs: Runs | None = None) -> Scan:
        """`motif` over the data, or over `runs` of the same letters."""
        runs = runs or self.runs
        if self.tilts is not None:
            runs = runs.against(self.chances(motif.background))
        return Scan(runs, motif)

    def log_likelihood(self, motif: Candidate) -> float:
        """Of the data under `motif` and its chain, but for the tilts."""
        return motif.log_ratio + motif.background.log_likelihood(self.runs)

    def outside(self, seen: Expectation) -> Floats:
        """The counts of context and base that are left to the background, after an E step with `covered`."""
        assert seen.covered is not None
        return np.maximum(self.runs.transition_counts(self.order) - seen.covered, 0)


def fit_jointly(blocks: Blocks, found: Candidate) -> tuple[Tilted, Candidate]:
    """Take turns between the blocks' tilts, and a climb of the motif with the pooled chain.

    On real DNA a free background can let the motif slide into a vague patch that mends the chains. One that
    loses most of its information, or some and its shape too, is not the motif that was tested. Then the
    background stays as the search had it.
    """
    data, motif = Tilted(blocks, found.background.order), found
    for _ in range(FIRST_DRAWS if blocks.cuts.pairs else _ROUNDS):
        before, motif = motif.sites, climb_jointly(data, replace(motif, background=data.refit(motif)))
        if len(blocks.cuts.places) and not has_shape_of(motif, found):
            # Some shared steps were its own. The others come back as a drift.
            whole = blocks.cut_at(Cuts(pairs=blocks.cuts.pairs))
            return fit_jointly(whole.cut_at(whole.cuts.with_pairs(drifts(whole))), found)
        if _is_lost(motif, found):
            chain = (data := Tilted(blocks, data.order)).tilt()
            sample = Sample(blocks, blocks.codes, data.chances(chain))
            return data, climb(sample, found.pwm, found.sites, chain, found.both_strands, _CYCLES, _TOLERANCE)
        # A change far inside the counting error is not worth a round.
        if data.tilts is None or (
            not blocks.cuts.pairs and abs(motif.sites - before) < SETTLED * np.sqrt(before)
        ):
            break
    return data, motif


def averaged(data: Tilted, motif: Candidate) -> Candidate:
    """The mean of the fits to further draws, if the tilts are drawn. One draw pulls the fit its own way.

    Levels give up a site that resembles them only slowly, so the draws go on while the sites show a trend.
    """
    if not len(data.blocks.levels):
        return motif
    data.earlier, fits = data.tilts, [motif]
    while len(fits) <= AVERAGED_DRAWS or (len(fits) <= MOST_DRAWS and _has_trend(fits)):
        fits.append(climb_jointly(data, replace(fits[-1], background=data.refit(fits[-1])), DRAW_CYCLES))
        if _is_lost(fits[-1], motif):  # The first draw stands, and this one shows how far off another can be.
            data.tilts, data.earlier = data.earlier, data.tilts
            return motif
    return _mean(fits[-AVERAGED_DRAWS:])


def _has_trend(fits: list[Candidate]) -> bool:
    before, now = fits[-1 - AVERAGED_DRAWS].sites, fits[-1].sites
    return bool(abs(now - before) > TREND * np.sqrt(before))


def _mean(fits: list[Candidate]) -> Candidate:
    def mean(name: str) -> Any:
        return np.mean(list(map(attrgetter(name), fits)), 0)

    chain = MarkovBackground(mean("background.transitions"))
    return Candidate(
        mean("pwm"), mean("density"), chain, fits[0].both_strands, mean("log_ratio"), mean("counts")
    )


def _is_lost(motif: Rods, found: Rods) -> bool:
    return has_faded(motif, found, SPECIFICITY_LEFT if has_shape_of(motif, found) else 1)


def has_faded(motif: Rods, found: Rods, share: float) -> bool:
    """Whether `motif` has less than this `share` of the information of the one that was `found`."""
    now, before = (specificity(each.pwm, each.background.probabilities) for each in (motif, found))
    return now < share * before


def has_shape_of(motif: Rods, found: Rods) -> bool:
    """Whether `motif` is still the one that was `found`, in the same frame."""
    one, other = motif.pwm - 0.25, found.pwm - 0.25
    return bool(np.vdot(one, other) >= SHAPE_KEPT * np.linalg.norm(one) * np.linalg.norm(other))


def specificity(pwm: Floats, composition: Floats) -> float:
    """The information in a site, in nats against bases of this composition."""
    return float((pwm * np.log(pwm / composition)).sum())


def climb_jointly(data: Tilted, motif: Candidate, cycles: int = _CYCLES) -> Candidate:
    """Raise the likelihood in the motif and the pooled chain, with the tilts held."""
    width, transitions = motif.width, data.runs.transition_counts(data.order)

    def model(point: Floats) -> Rods:
        rows, density = from_logs(point, width)
        return Rods(rows[:width], density, MarkovBackground(rows[width:]), motif.both_strands)

    def point(pwm: Floats, table: Floats, sites: float) -> Floats:
        return starting_point(np.concatenate([pwm, table]), width, sites, *data.blocks.length_counts)

    def step(at: Floats, _: None) -> Step:
        rods = model(at)
        seen = data.scan(rods).expect(covered=True)
        height = seen.log_ratio + PSEUDOCOUNT * np.log(rods.pwm).sum()
        height += ((transitions + PSEUDOCOUNT) * np.log(rods.background.transitions)).sum()
        following = point(to_pwm(seen.counts), to_pwm(data.outside(seen)), seen.sites)
        return height, following, seen.log_ratio, seen.counts

    start = point(motif.pwm, motif.background.transitions, motif.sites)
    top, log_ratio, counts = squarem(step, None, start, cycles, _TOLERANCE)
    return Candidate(**vars(model(top)), log_ratio=log_ratio, counts=counts)


@kernel
def _background_shares(size: int, starts: Integers, posterior: Floats, width: int) -> Singles:
    shares = np.ones(size, np.float32)
    for i in range(len(starts)):
        for x in range(starts[i], starts[i] + width):
            shares[x] = max(shares[x] - posterior[i], 0)
    return shares
