"""Fitting a motif to unaligned sequences, with error bars and a p-value."""

from collections.abc import Callable
from typing import Any

import numpy as np

from hmmlib.sequences import SequencesLike, as_sequences
from hmmlib.sites.model import SiteModel
from hmmlib.sites.runs import Floats, Runs
from hmmlib.tools.motif_fit.climb import Candidate, climb, to_pwm
from hmmlib.tools.motif_fit.covariance import errors, no_knowledge
from hmmlib.tools.motif_fit.fitted import LEVEL, MotifFit
from hmmlib.tools.motif_fit.frames import symmetrised
from hmmlib.tools.motif_fit.repeats import past_repeats
from hmmlib.tools.motif_fit.search import WIDTHS, Search, spaced, usual_order
from hmmlib.tools.motif_fit.significance import MAX_ORDER, SETTLED, bound, p_value, stricter

MAX_WIDTH = 50
MAX_LETTERS = 300_000_000
_START_WEIGHT = 25  # A known motif counts as so many sites, which lifts its zeros.


def fit_motif(
    seqs: SequencesLike,
    width: int | None = None,
    seed: int | None = 0,
    *,
    start: Any = None,
    both_strands: bool = True,
    order: int | None = None,
    sandwich: bool = True,
    progress: Callable[[str], object] = lambda stage: None,
) -> MotifFit:
    """Find the motif that best explains `seqs`, by Baum-Welch on the exact likelihood.

    Without a `width` (at most 50), one from 4 to 30 is chosen. `start`, a matrix or anything with a `.pwm`,
    replaces the search: that motif is refitted in its own frame. The background is a Markov chain, fitted
    along with the motif; its `order` is chosen from the data unless given. With `sandwich=False` the
    errors trust the model alone, and can be too small on real DNA. `seed` matters only to the
    bootstrap behind a modest p-value. `progress` is called with the name of the stage as work goes on.
    """
    sequences = as_sequences(seqs)
    if len(sequences.letters) > MAX_LETTERS:
        raise ValueError(f"a fit takes at most {MAX_LETTERS:,} letters, not {len(sequences.letters):,}")
    data = spaced(sequences)
    known = None if start is None else _start_matrix(start, width)
    width = width if known is None else len(known)
    _check(data, width, order, seed)

    def find(search: Search) -> Candidate:
        return search.best() if known is None else search.climb(known, 1 + data.bases / 1000, cycles=30)

    def examine(order: int) -> tuple[Search, Candidate, Candidate]:
        """The search, its best motif, and that motif fitted together with the background."""
        search = Search(data, width, both_strands, order, progress)
        search, motif = past_repeats(search, find(search)) if known is None else (search, find(search))
        return search, motif, _with_background(search.data, _off_ridge(search, motif))

    search, motif, fitted = examine(usual_order(data.bases) if order is None else order)
    strict, tested = stricter(search, motif, fitted) if order is None else (search, motif)
    if (p := bound(strict, tested)) > SETTLED:
        if strict is not search:
            search, motif, fitted = examine(strict.order)
        p = p_value(search, motif, find, seed)

    if known is None:
        fitted = _forward(search.data, fitted)
    covariance, shift = errors(search.data, fitted, sandwich) if p < LEVEL else no_knowledge(fitted.width)
    covariance.flags.writeable = False
    gain = fitted.background.log_likelihood(search.data) - search.background.log_likelihood(search.data)
    model = SiteModel(fitted.pwm, fitted.density, fitted.background, both_strands)
    masked = data.bases - search.data.bases
    return MotifFit(model, covariance, p, fitted.log_ratio + gain, fitted.sites, sequences, masked, shift)


def _start_matrix(start: Any, width: int | None) -> Floats:
    pwm = SiteModel(getattr(start, "pwm", start), density=1e-6).pwm  # which checks it
    if width not in (None, len(pwm)):
        raise ValueError(f"the width is given as {width}, but the starting motif's is {len(pwm)}")
    return to_pwm(_START_WEIGHT * pwm)


def _check(data: Runs, width: int | None, order: int | None, seed: int | None) -> None:
    limits = ("width", width, 1, MAX_WIDTH), ("order", order, 0, MAX_ORDER), ("seed", seed, 0, 2**64)
    for name, value, least, most in limits:
        if value is not None and not (isinstance(value, int | np.integer) and least <= value <= most):
            raise ValueError(f"the {name} must be a whole number from {least} to {most}, not {value!r}")
    if not data.windows(width or WIDTHS[0]):
        raise ValueError(f"no record has {width or WIDTHS[0]} bases (A, C, G, T) in a row to hold a site")


def _off_ridge(search: Search, motif: Candidate) -> Candidate:
    """`motif`, or a higher peak with its most lopsided column evened out.

    In the middle of an odd palindrome, a base and its complement are almost the same to the likelihood,
    so Baum-Welch barely moves from the seed's letter.
    """
    if (palindrome := symmetrised(motif)) is None:
        return motif
    pwm, column = motif.pwm.copy(), np.abs(palindrome - motif.pwm).sum(1).argmax()
    pwm[column] = palindrome[column]
    evened = search.climb(pwm, motif.sites)
    return evened if evened.log_ratio > motif.log_ratio + 0.1 else motif


def _with_background(data: Runs, motif: Candidate) -> Candidate:
    model = motif.pwm, motif.density, motif.background, motif.both_strands
    return climb(data, *model, cycles=50, tolerance=1e-3, with_background=True)


def _forward(data: Runs, motif: Candidate) -> Candidate:
    """`motif` or its reverse complement, whichever has more sites on the + strand."""
    _, strands, chances = motif.scan(data).sites(0.1)
    if chances @ strands <= chances.sum() / 2:
        return motif
    return motif._replace(pwm=motif.pwm[::-1, ::-1], counts=motif.counts[::-1, ::-1])
