"""Random profiles for tests, studies and benchmarks."""

from fractions import Fraction

import numpy as np
from hypothesis import strategies as st

from hmmlib import ProfileHMM
from hmmlib.profiles.parameters import TOPOLOGIES, node_keys


def random_row(rng, size, denominator=100, zeros=False):
    """Fractions that sum to 1, all positive unless `zeros`."""
    if zeros:
        cuts = rng.choice([0, denominator, *rng.integers(denominator, size=3)], size - 1)
    else:
        cuts = rng.choice(np.arange(1, denominator), size - 1, replace=False)
    return [Fraction(int(part), denominator) for part in np.diff([0, *sorted(cuts), denominator])]


def random_profile(seed, length, topology="standard", alphabet="ACGT", shared_insert=True, zeros=False):
    """An exact profile whose rows are uniform on the hundredths."""
    rng = np.random.default_rng(seed)
    nodes = []
    for k in range(length + 1):
        nodes.append({})
        for state in "MID":
            if keys := [key for key in node_keys(topology, k, length) if key[0] == state]:
                row = random_row(rng, len(keys), zeros=zeros and state != "I")
                nodes[k].update(zip(keys, row, strict=True))
    match = [random_row(rng, len(alphabet), zeros=zeros) for _ in range(length)]
    insert = [random_row(rng, len(alphabet), zeros=zeros) for _ in range(1 if shared_insert else length + 1)]
    return ProfileHMM(nodes, match, insert, alphabet)


def plain(profile):
    """The arguments that `hmmlib.reference.profiles` takes."""
    return profile.transitions, profile.match, profile.insert, profile.alphabet


def family(seed, length, topology="plan7", alphabet="ACGT", gaps=0.06, conserved=0.75):
    """A float profile like a real family's: conserved columns, and gaps that open at about this rate."""
    rng = np.random.default_rng(seed)
    nodes = []
    for k in range(length + 1):
        opening, extending = gaps * rng.uniform(0.5, 1.5, 4), rng.uniform(0.3, 0.7, 2)
        weights = dict(
            zip(["MI", "MD", "ID", "DI", "II", "DD"], [*opening * [1, 1, 3, 3], *extending], strict=True)
        )
        weights |= {"MM": 1 - 2 * gaps, "IM": 0.5, "DM": 0.7}
        keys = node_keys(topology, k, length)
        nodes.append({key: weights[key] / sum(weights[to] for to in keys if to[0] == key[0]) for key in keys})
    match = (1 - conserved) * rng.dirichlet([3] * len(alphabet), length)
    match[np.arange(length), rng.integers(len(alphabet), size=length)] += conserved
    return ProfileHMM(nodes, match, rng.dirichlet([20] * len(alphabet)), alphabet)


def profiles(longest=3, alphabet="ACGT"):
    """A hypothesis strategy for exact profiles of every topology, with and without zeros."""
    choices = st.sampled_from(list(TOPOLOGIES)), st.just(alphabet), st.booleans(), st.booleans()
    return st.builds(random_profile, st.integers(0, 10**6), st.integers(0, longest), *choices)
