"""The share of its precision that each fitted probability keeps when the paths are hidden.

Distant nodes hardly interact. So a long profile is cut into windows that overlap, and each window's Fisher
information is that of a short profile of its own. Time and memory then grow as the number of nodes.
"""

from __future__ import annotations

from collections.abc import Callable
from itertools import pairwise

import numpy as np
from scipy import linalg, sparse
from scipy.special import chdtri

from hmmlib.formulas import estimability
from hmmlib.profiles.information import NULL, expected_uses, sampled_counts
from hmmlib.profiles.layout import Floats, InsertRule, Layout
from hmmlib.profiles.parameters import Arrays, D, M
from hmmlib.profiles.sampling import expected_visits
from hmmlib.threads import map_threads

FEWEST_TRIALS, CLEARANCE = 5, 2
_CORE, _OVERLAP = 32, 8  # nodes that a window speaks for, at most, and further nodes on each side
_SCORES, _MOST_SAMPLES = 5e6, 100_000  # for one window
_WINDOW_CELLS = 50_000_000  # the pass over records that takes as long as a window
_FEWEST_SEEN = 3  # a letter that the sample emits less often is taken to hide nothing


def _window(profile: Arrays, visits: Floats, first: int, last: int) -> Arrays:
    """Nodes `first` to `last` as a profile: Begin is left as node `first` is, and End follows `last`."""
    moves = profile.transitions[first : last + 1].copy()
    moves[0, M] = visits[first, M] * moves[0, M] + visits[first, D] * moves[0, D]
    moves[-1, :, M] += moves[-1, :, D]
    moves[0, D] = moves[-1, :, D] = 0
    return Arrays(moves, profile.match[first:last], profile.insert[first : last + 1])


def _retained(
    window: Arrays, alphabet: str, insert: InsertRule, count: float, rng: np.random.Generator
) -> Arrays:
    """The shares of one short profile, from its sampled Fisher information about each row's log-odds."""
    uses = expected_uses(window)
    layout = Layout(uses, insert)
    expected = layout.gather(uses)
    values, rows = layout.normalised(expected), layout.rows
    samples = int(min(max(_SCORES / layout.free, 4 * layout.free, 2 * count), _MOST_SAMPLES))
    # The odds are taken against each row's likeliest entry.
    free = np.delete(np.arange(len(values)), np.lexsort((-values, rows))[layout.starts])
    information, seen = np.zeros((layout.free, layout.free)), np.zeros(layout.free)
    for counts in sampled_counts(window, alphabet, layout, samples, rng):
        scores = counts[:, free]
        seen += scores.sum(0)
        scores -= np.add.reduceat(counts, layout.starts, axis=1)[:, rows[free]] * values[free]
        information += scores.T @ scores

    # How often the sample happened to use a rare entry is noise, and dividing by that count removes it.
    unseen = np.where(layout.is_transition[free], 0, (_FEWEST_SEEN - seen).clip(0))
    scale = 1 / np.sqrt(seen + unseen + NULL)
    information *= scale * scale[:, None]
    information[np.diag_indices(layout.free)] += unseen * scale**2 + 100 * NULL
    same_row = sparse.csr_array((np.ones(len(rows)), (np.arange(len(rows)), rows)))
    slopes = sparse.eye_array(len(rows)) - same_row @ same_row.T @ sparse.diags_array(values)
    slopes = slopes.tocsc()[:, free] @ sparse.diags_array(expected[free] ** -0.5)
    inverse_root = linalg.lapack.dtrtri(linalg.cholesky(information))[0]
    # The inverse of a sample's second moments is too large by samples / (samples - parameters).
    variance = values**2 * ((slopes @ inverse_root) ** 2).sum(1) * (1 - layout.free / samples)
    return layout.scatter(
        (estimability.labelled_variance(values, layout.totals(expected)) / variance).clip(max=1), 0.0
    )


def retained(
    layout: Layout,
    values: Floats,
    alphabet: str,
    count: float,
    rng: np.random.Generator,
    advance: Callable[[int], None],
) -> Floats:
    """The share for each of `values`, sampled finely enough for a fit to `count` records."""
    profile = layout.scatter(values)
    nodes, visits = len(profile.transitions), expected_visits(profile.transitions)
    windows = max(-(-(nodes - 2 * _OVERLAP) // _CORE), 1)
    cuts = [0, *np.linspace(_OVERLAP, nodes - _OVERLAP, windows + 1)[1:-1].astype(int).tolist(), nodes]
    shares = Arrays(*map(np.zeros_like, profile))

    def fill(task: tuple[tuple[int, int], np.random.Generator]) -> None:
        (start, stop), stream = task
        first, last = max(start - _OVERLAP, 0), min(stop + _OVERLAP, nodes) - 1
        found = _retained(_window(profile, visits, first, last), alphabet, layout.insert, count, stream)
        shares.transitions[start:stop] = found.transitions[start - first : stop - first]
        shares.insert[start:stop] = found.insert[start - first : stop - first]
        start = max(start, 1)
        shares.match[start - 1 : stop - 1] = found.match[start - first - 1 : stop - first - 1]
        advance(_WINDOW_CELLS)

    map_threads(fill, zip(pairwise(cuts), rng.spawn(windows), strict=True))
    # A shared insert row adds up what each node says about it.
    uses = expected_uses(profile)
    weighted = Arrays(*(share * table for share, table in zip(shares, uses, strict=True)))
    return layout.gather(weighted) / layout.gather(uses)


def swappable(layout: Layout, values: Floats, trials: Floats) -> Floats:
    """1 for each transition beside a match state that the data cannot tell from an insert state.

    Without deletes, the gaps on the two sides of such a state can trade places (Theorem 2.1). The
    information is local, and does not see that twin.
    """
    model, uses = layout.scatter(values), layout.scatter(trials, 0.0).match
    distance = (uses * (model.match - model.insert[1:]) ** 2 / model.insert[1:]).sum(1)
    background = np.pad(distance < chdtri(model.match.shape[1] - 1, 1e-3), 1)
    marks = Arrays(*map(np.zeros_like, model))
    marks.transitions[background[:-1] | background[1:]] = 1
    return layout.gather(marks)
