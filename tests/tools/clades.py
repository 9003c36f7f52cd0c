"""Families of relatives whose every member is, on its own, a word of a known profile."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from hmmlib import ProfileHMM
from hmmlib.profiles.information import expected_uses
from hmmlib.profiles.layout import Layout
from hmmlib.profiles.parameters import D, I, M
from tests.profiles.examples import family


def true_values(profile):
    """The probabilities of a profile with one insert row, under the names that a fit gives them."""
    layout = Layout(profile.arrays, "shared")
    values = layout.normalised(layout.gather(profile.arrays))
    return pd.Series(values, layout.names(profile.alphabet), name="truth")


def random_path(profile, rng, old=None, kept=0.0):
    """The states entered from each node. With chance `kept` they are `old`'s, if it came the same way."""
    moves, state, path = profile.arrays.transitions, M, []
    for node in range(profile.length + 1):
        if old and state == (old[node - 1][-1] if node else M) and rng.random() < kept:
            states = old[node]
        else:
            states = []
            while not states or state == I:
                state = min(np.searchsorted(moves[node, state].cumsum(), rng.random()), D)
                states.append(state)
        path.append(states)
        state = states[-1]
    return path


def descendant(profile, rng, parent=(None, {}), kept=0.0, own_gaps=True):
    """A path, and its letters by place. It keeps each of its parent's with chance `kept`, or draws anew."""
    path = random_path(profile, rng, parent[0], kept) if own_gaps else parent[0]
    _, match, insert = profile.arrays
    rows = {
        (node, step if state == I else None): insert[node] if state == I else match[node]
        for node, states in enumerate(path)
        for step, state in enumerate(states)
        if state == I or (state == M and node < profile.length)
    }
    bounds = np.reshape(list(rows.values()), (-1, len(profile.alphabet))).cumsum(1)[:, :-1]
    drawn, keeps = (rng.random((len(rows), 1)) > bounds).sum(1), rng.random(len(rows)) < kept
    letters = zip(rows, drawn, keeps, strict=True)
    return path, {place: parent[1].get(place, new) if keep else new for place, new, keep in letters}


def unrelated_identity(profile):
    """The share of their letters on which two independent words with one path agree."""
    arrays, uses = profile.arrays, expected_uses(profile.arrays)
    agreeing = (uses.match * arrays.match).sum() + (uses.insert * arrays.insert).sum()
    return agreeing / (uses.match.sum() + uses.insert.sum())


class Simulated(NamedTuple):
    """A family, and what an oracle knows of it."""

    members: list[str]
    founders: list[str]
    correlations: np.ndarray  # between the members' letters


def simulated(profile, sizes, identity, seed, tree=False, own_gaps=False):
    """Members redraw some of their founder's letters, so that the most distant two share `identity`.

    In a star each does so alone. In a `tree` the clade splits at random times, and a branch's changes are
    inherited. Without `own_gaps` a clade has one path.
    """
    rng, unrelated = np.random.default_rng(seed), unrelated_identity(profile)
    kept = np.sqrt((identity - unrelated) / (1 - unrelated))
    members, correlations = [], np.zeros((sum(sizes), sum(sizes)))

    def grow(parent, size, time):
        block = slice(len(members), len(members) + size)
        correlations[block, block] = kept ** (2 * time)
        if size == 1 or not tree:
            members.extend(descendant(profile, rng, parent, kept**time, own_gaps) for _ in range(size))
            return
        left = rng.integers(1, size)
        for part in left, size - left:
            wait = time * rng.beta(1, np.log2(part)) if part > 1 else 0
            grow(descendant(profile, rng, parent, kept**wait, own_gaps), part, time - wait)

    def spelled(group):
        return ["".join(profile.alphabet[letter] for letter in letters.values()) for _, letters in group]

    founders = [descendant(profile, rng) for _ in sizes]
    for founder, size in zip(founders, sizes, strict=True):
        grow(founder, size, 1.0)
    np.fill_diagonal(correlations, 1)
    return Simulated(spelled(members), spelled(founders), correlations)


def clades(profile, sizes, identity, seed, **options):
    """The members alone, clade by clade."""
    return simulated(profile, sizes, identity, seed, **options).members


class Shape(NamedTuple):
    """A kind of family."""

    truth: ProfileHMM
    sizes: list[int]
    identity: float
    tree: bool = False
    own_gaps: bool = False


def random_shape(seed, nodes, alphabet):
    """3 to 60 clades of 80 to 95% identity, from a profile of `nodes[0]` to `nodes[1]` match states."""
    rng = np.random.default_rng(seed)

    def between(low, high):
        return round(np.exp(rng.uniform(np.log(low), np.log(high))))

    length, count = between(*nodes), between(3, 60)
    conserved = rng.uniform(0.55, 0.75) if len(alphabet) == 4 else rng.uniform(0.4, 0.7)
    truth = family(rng, length, alphabet=alphabet, gaps=rng.uniform(0.02, 0.04), conserved=conserved)
    if rng.random() < 0.4:
        sizes = [between(2, min(30, 400 // count))] * count
    else:
        large = [between(20, 80) for _ in range(rng.integers(1, 3))]
        sizes = large + rng.integers(1, 5, count - len(large)).tolist()
    return Shape(truth, sizes, rng.uniform(0.8, 0.95), rng.random() < 0.5, rng.random() < 0.5)
