"""Fitting motifs to unaligned sequences, with error bars and a p-value."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice, takewhile
from operator import attrgetter

import numpy as np

from hmmlib.matrices import MatrixLike, as_pwm
from hmmlib.seeds import Seed, generator
from hmmlib.sequences import Sequences, SequencesLike, as_sequences
from hmmlib.sites.runs import Runs
from hmmlib.tools.motif_fit import tuning
from hmmlib.tools.motif_fit.adapters import Adapter, find_adapters, may_be_sites
from hmmlib.tools.motif_fit.climb import to_pwm
from hmmlib.tools.motif_fit.finder import Finder
from hmmlib.tools.motif_fit.fitted import MotifFit
from hmmlib.tools.motif_fit.masking import Records
from hmmlib.tools.motif_fit.search import Goal, Progress

MAX_LETTERS = 300_000_000
MAX_MOTIFS = 100


def fit_motif(
    seqs: SequencesLike,
    width: int | None = None,
    seed: Seed = 0,
    *,
    control: SequencesLike | None = None,
    start: MatrixLike = None,
    both_strands: bool = True,
    order: int | None = None,
    sandwich: bool = True,
    progress: Progress = lambda stage: None,
) -> MotifFit:
    """Find the motif that best explains `seqs`, by Baum-Welch on the exact likelihood.

    Copies and repeated elements are left out. Each block of about 150 bases has a Markov background of
    its own, and the p-value compares the blocks with their own shuffles, or with `control`.

    Parameters
    ----------
    seqs : sequences
        Unaligned DNA, up to 300 million letters.
    width : int, optional
        From 1 to 50. Without it, one from 4 to 30 is chosen.
    seed : Seed
        For the p-value. The motif that is reported does not depend on it.
    control : sequences, optional
        DNA of the same kind with fewer sites or none, in records of any length. It replaces the shuffles.
    start : matrix, shape (width, 4), optional
        A motif to refit in its own frame, in place of the search.
    both_strands : bool
        Whether sites may lie on either strand.
    order : int, optional
        Of the background, from 0 to 5. Shuffles keep the counts of `order + 1` bases. The default is 2, or
        less for under 1,024 bases or for records under 14. It is raised if a longer chain explains the motif.
        A given order is trusted, so the intervals do not allow for longer chains.
    sandwich : bool
        If false, errors and intervals trust the model alone, and can be too small on real DNA.
    progress : callable
        Is called with the name of the stage as work goes on.

    Returns
    -------
    MotifFit
        The best candidate, whether or not it is `significant`.

    References
    ----------
    Notebook 7 derives the errors, and 7b the test. The model is that of Mehta, Schwab and Sengupta (2011).

    Examples
    --------
    >>> fit = hmmlib.fit_motif(hmmlib.data.peaks("CTCF")[:100], width=12)
    >>> fit.significant, fit.stderr.shape
    (True, (12, 4))
    """
    return next(successive_fits(seqs, width, seed, control, start, both_strands, order, sandwich, progress))


def fit_motifs(
    seqs: SequencesLike,
    count: int = 3,
    *,
    width: int | None = None,
    seed: Seed = 0,
    control: SequencesLike | None = None,
    start: MatrixLike = None,
    both_strands: bool = True,
    order: int | None = None,
    sandwich: bool = True,
    progress: Progress = lambda stage: None,
) -> list[MotifFit]:
    """Find several motifs, each with the sites of those before it masked.

    Parameters
    ----------
    seqs : sequences
        Unaligned DNA.
    count : int
        The most motifs to look for, up to 100.
    width, seed, control, start, both_strands, order, sandwich, progress
        As for `fit_motif`. `start` serves the first motif alone.

    Returns
    -------
    list of MotifFit
        The significant fits, as found: the first is `fit_motif`'s, and the list ends where nothing more is
        found. It may be empty.

    References
    ----------
    Notebook 7.

    Examples
    --------
    >>> one, other = (hmmlib.SiteModel(hmmlib.data.motif(name).pwm, 0.01) for name in ("RELA", "SRF"))
    >>> seqs = [*one.sample(100, 80, seed=1), *other.sample(100, 80, seed=2)]
    >>> len(hmmlib.fit_motifs(seqs, count=2))
    2
    """
    check_whole("count", count, 1, MAX_MOTIFS)
    fits = successive_fits(seqs, width, seed, control, start, both_strands, order, sandwich, progress)
    return list(takewhile(attrgetter("significant"), islice(fits, count)))


def successive_fits(
    seqs: SequencesLike,
    width: int | None = None,
    seed: Seed = 0,
    control: SequencesLike | None = None,
    start: MatrixLike = None,
    both_strands: bool = True,
    order: int | None = None,
    sandwich: bool = True,
    progress: Progress = lambda stage: None,
) -> Iterator[MotifFit]:
    """One fit after another, up to and including the first that is not significant."""
    goal, rng = _goal(width, start, both_strands), generator(seed)
    if order is not None:
        check_whole("order", order, 0, tuning.MAX_ORDER)
    _check_switch("sandwich", sandwich)
    if not callable(progress):
        raise TypeError(f"progress must be a function that takes the stage's name, not {progress!r:.60}")
    data = _sequences(seqs, "", goal)
    controls = None if control is None else _sequences(control, "control ", goal)

    def fit_without(adapters: list[Adapter]) -> tuple[MotifFit, Finder]:
        finder = Finder(Records(data, controls, adapters), goal, order, rng, progress)
        return finder.fit(sandwich), finder

    adapters = find_adapters(data)
    in_doubt = may_be_sites(adapters, goal.width)
    fit, finder = fit_without([] if in_doubt and start is not None else adapters)
    if in_doubt and fit.adapters and (fit.marginal or not fit.significant):
        fit, finder = min((fit, finder), fit_without([]), key=lambda pair: pair[0].p_value)
    yield fit
    while fit.significant:
        finder.move_past(fit.model, Goal(width, goal.both_strands))
        yield (fit := finder.fit(sandwich))


def check_whole(name: str, value: object, least: int, most: int) -> None:
    """Raise unless `value` is a whole number in this range."""
    if isinstance(value, bool) or not (isinstance(value, int | np.integer) and least <= value <= most):
        raise ValueError(f"the {name} must be a whole number from {least} to {most}, not {value!r:.60}")


def _check_switch(name: str, value: object) -> None:
    if not (isinstance(value, int | np.bool_ | np.integer) and value in (0, 1)):
        raise TypeError(f"{name} must be True or False, not {value!r:.60}")


def _goal(width: int | None, start: MatrixLike, both_strands: bool) -> Goal:
    _check_switch("both_strands", both_strands)
    if width is not None:
        check_whole("width", width, 1, tuning.MAX_WIDTH)
    if start is None:
        return Goal(None if width is None else int(width), bool(both_strands))
    pwm = as_pwm(start, "start")
    if width not in (None, len(pwm)):
        raise ValueError(f"the width is given as {width}, but the starting motif's is {len(pwm)}")
    check_whole("width", len(pwm), 1, tuning.MAX_WIDTH)
    return Goal(len(pwm), bool(both_strands), to_pwm(tuning.START_WEIGHT * pwm))


def _sequences(seqs: SequencesLike, kind: str, goal: Goal) -> Sequences:
    sequences = as_sequences(seqs)
    if len(sequences.letters) > MAX_LETTERS:
        raise ValueError(f"a fit takes at most {MAX_LETTERS:,} {kind}letters, not {len(sequences.letters):,}")
    if not Runs(sequences).windows(goal.narrowest):
        raise ValueError(f"no {kind}record has {goal.narrowest} bases (A, C, G, T) in a row to hold a site")
    return sequences
