"""Families of relatives whose every member is, on its own, a word of a known profile."""

import numpy as np
import pandas as pd

from hmmlib.profiles.information import expected_uses
from hmmlib.profiles.layout import Layout
from hmmlib.profiles.parameters import D, I, M


def true_values(profile):
    """The probabilities of a profile with one insert row, under the names that a fit gives them."""
    layout = Layout(profile.arrays, "shared")
    values = layout.normalised(layout.gather(profile.arrays))
    return pd.Series(values, layout.names(profile.alphabet), name="truth")


def emitting_rows(profile, rng):
    """The emission row of each letter along one random path."""
    moves, match, insert = profile.arrays
    node, state, rows = 0, M, []
    while True:
        state = min(np.searchsorted(moves[node, state].cumsum(), rng.random()), D)
        node += state != I
        if node > profile.length:
            return np.array(rows).reshape(-1, len(profile.alphabet))
        if state != D:
            rows.append(insert[node] if state == I else match[node - 1])


def clades(profile, sizes, identity, seed):
    """A clade has one path. A member redraws some of the founder's letters, so that two share `identity`."""
    rng, arrays = np.random.default_rng(seed), profile.arrays
    uses = expected_uses(arrays)
    letters = uses.match.sum() + uses.insert.sum()
    unrelated = ((uses.match * arrays.match).sum() + (uses.insert * arrays.insert).sum()) / letters
    kept = np.sqrt((identity - unrelated) / (1 - unrelated))
    words = []
    for size in sizes:
        bounds = emitting_rows(profile, rng).cumsum(1)[:, :-1]
        drawn = (rng.random((size + 1, len(bounds), 1)) > bounds).sum(-1)
        members = np.where(rng.random((size, len(bounds))) < kept, drawn[0], drawn[1:])
        words += ["".join(row) for row in np.array(list(profile.alphabet))[members]]
    return words
