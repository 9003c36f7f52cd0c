"""A lower bound on the rank of the map from a profile's parameters to its distribution.

Letters are replaced by random 2x2 matrices modulo a prime, which turns the sum over all words into a
product over the nodes. Neither step can raise the rank, so a full rank is a proof. Nor can keeping only
three random directions of a large alphabet: if almost every such view is rigid, the whole model is.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from flint import nmod_mat

from hmmlib.profiles.fields import residue
from hmmlib.tools.equivalence.modular import Residues, primes
from hmmlib.tools.equivalence.reachable import Reachable

MAX_COLUMNS = 3_000
_DIRECTIONS = 3


def column_count(ours: Reachable) -> int:
    """The free transitions, and up to three free directions of each match row."""
    transitions = sum(map(len, ours.edges)) - sum(map(len, ours.reached))
    return transitions + ours.length * min(len(ours.profile.alphabet) - 1, _DIRECTIONS)


def missing_rank(ours: Reachable) -> int:
    """How far the rank falls short of `column_count`. Zero proves that no nearby rival is a twin."""
    for prime in primes():
        try:
            jacobian = _jacobian(ours, prime)
        except ZeroDivisionError:
            continue
        return len(jacobian) - int(nmod_mat(jacobian.tolist(), prime).rank()) if len(jacobian) else 0
    raise AssertionError("the primes never end")


def _jacobian(ours: Reachable, prime: int) -> Residues:
    """A row for each free direction, and a column for each random trial."""
    profile, rng = ours.profile, np.random.default_rng(0)
    trials, size = column_count(ours) + 4, len(profile.alphabet)
    view = np.vstack([np.ones(size, np.int64), rng.integers(2**20, size=(min(size - 1, _DIRECTIONS), size))])
    letters = rng.integers(prime, size=(len(view), trials, 2, 2))

    def emission(row: Any) -> Residues:
        return np.tensordot(view @ [residue(value, prime) for value in row] % prime, letters, 1) % prime

    def times(left: Residues, right: Residues) -> Residues:
        return left @ right % prime

    nodes = [{key: residue(value, prime) for key, value in node.items()} for node in ours.nodes]
    inserts = {row: emission(row) for row in set(profile.insert)}
    loops = []  # u / (1 - II u), the weight of a whole insertion
    for node, row in zip(nodes, profile.insert, strict=True):
        loops.append(
            times(inserts[row], _inverse(np.eye(2, dtype=int) - node.get("II", 0) * inserts[row], prime))
        )
    match = [*map(emission, profile.match), np.eye(2, dtype=int)]

    def mix(node: dict[str, int], keys: list[str], vectors: list[Residues]) -> Any:
        return sum(node.get(key, 0) * vector for key, vector in zip(keys, vectors, strict=True)) % prime

    # Backwards: the future on leaving M_(k+1), and on entering each state that node k leads to.
    leaving, futures = rng.integers(prime, size=(trials, 2, 1)), []
    skipping = 0 * leaving
    for k in range(profile.length, -1, -1):
        future = {"left": leaving, "M": times(match[k], leaving), "D": skipping}
        future["I"] = times(loops[k], mix(nodes[k], ["IM", "ID"], [future["M"], skipping]))
        leaving, skipping = (mix(nodes[k], [x + y for y in "MID"], [future[y] for y in "MID"]) for x in "MD")
        futures.append(future)

    rows = []
    past = {"M": rng.integers(prime, size=(trials, 1, 2)), "D": np.zeros((trials, 1, 2), np.int64)}
    for k, (node, future) in enumerate(zip(nodes, futures[::-1], strict=True)):
        past["I"] = times(mix(node, ["MI", "DI"], [past["M"], past["D"]]), loops[k])
        for x in "MID":
            gradients = [times(past[x], future[key[1]]) for key in ours.edges[k] if key[0] == x]
            rows += [(gradient - gradients[0]) % prime for gradient in gradients[1:]]
        entering, skipped = (mix(node, [x + y for x in "MID"], [past[x] for x in "MID"]) for y in "MD")
        if k < profile.length:
            rows += [times(times(entering, letter), future["left"]) for letter in letters[1:]]
        past = {"M": times(entering, match[k]), "D": skipped}
    return np.array(rows, np.int64).reshape(len(rows), trials)


def _inverse(matrices: Residues, prime: int) -> Residues:
    (a, b), (c, d) = (matrices % prime).transpose(1, 2, 0)
    determinant, scale = (a * d - b * c) % prime, np.ones_like(a)
    if not determinant.all():
        raise ZeroDivisionError
    for bit in f"{prime - 2:b}":  # Fermat's little theorem
        scale = scale * scale % prime * (determinant if bit == "1" else 1) % prime
    return (np.array([[d, -b], [-c, a]]) * scale % prime).transpose(2, 0, 1)
