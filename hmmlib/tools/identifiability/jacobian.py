"""A lower bound on the rank of the map from a profile's parameters to its distribution.

Letters are replaced by random 2x2 matrices modulo a prime, which turns the sum over all words into a
product over the nodes. Neither step can raise the rank, so a full rank is a proof. Nor can keeping only
three random directions of a large alphabet: if almost every such view is rigid, the whole model is.
"""

from __future__ import annotations

from contextlib import suppress
from functools import cache

import numpy as np

from hmmlib.formulas.profile_steps import backward_step, forward_step
from hmmlib.profiles.fields import residue
from hmmlib.profiles.parameters import KEYS, STATES, D, I, M, Row
from hmmlib.tools.equivalence.modular import Residues, primes
from hmmlib.tools.equivalence.reachable import Reachable

MAX_DIRECTIONS = 4_500
_LETTER_DIRECTIONS, _SPARE_TRIALS = 3, 4
_ONE = np.eye(2, dtype=np.int64)[..., None]


def direction_count(ours: Reachable) -> int:
    """The free transitions, and up to three free directions of each emission row."""
    transitions = sum(map(len, ours.edges)) - sum(map(len, ours.reached))
    rows = ours.length + (len(set(ours.insert.values())) if ours.shared_insert else len(ours.insert))
    return transitions + rows * min(len(ours.profile.alphabet) - 1, _LETTER_DIRECTIONS)


def missing_rank(ours: Reachable) -> int:
    """How far the rank falls short of `direction_count`. Zero proves that no nearby rival is a twin."""
    from hmmlib.tools.identifiability.rank import PRIME_BITS, rank_modulo  # Most verdicts need no numba.

    for prime in primes(PRIME_BITS):
        with suppress(ZeroDivisionError):
            return direction_count(ours) - rank_modulo(_jacobian(ours, prime), prime)
    raise AssertionError("the primes never end")


def _jacobian(ours: Reachable, prime: int) -> Residues:
    """A row for each free direction, and a column for each random trial. Trials are always the last axis."""
    profile, rng = ours.profile, np.random.default_rng(prime)
    trials, size = direction_count(ours) + _SPARE_TRIALS, len(profile.alphabet)
    view = np.vstack([np.ones(size, np.int64), rng.integers(prime, size=(size, size))])
    view = view[: min(size, 1 + _LETTER_DIRECTIONS)]
    letters = rng.integers(prime, size=(len(view), 2, 2, trials))

    @cache
    def emission(row: Row) -> Residues:
        weights = view @ [residue(value, prime) for value in row] % prime
        return np.tensordot(weights, letters, 1) % prime

    def times(left: Residues, right: Residues) -> Residues:
        return (left[:, :1] * right[:1] + left[:, 1:] * right[1:]) % prime

    def directions(past: Residues, future: Residues) -> Residues:
        return np.array([times(times(past, letter), future) for letter in letters[1:]], np.int64)

    nodes = [[residue(node.get(key, 0), prime) for key in KEYS] for node in ours.nodes]
    match, insert = [*map(emission, profile.match), _ONE], [*map(emission, profile.insert)]
    stays = [
        _inverse(_ONE - node[KEYS.index("II")] * row, prime) for node, row in zip(nodes, insert, strict=True)
    ]

    # Backwards: what is to come once M_(k+1) or I_k has emitted, and on entering each state after node k.
    leaving, skipping, futures = rng.integers(prime, size=(2, 1, trials)), np.zeros((2, 1, 1), np.int64), []
    for k in range(profile.length, -1, -1):
        matching = times(match[k], leaving)
        staying = times(stays[k], backward_step(nodes[k], (matching, 0, skipping))[I] % prime)
        entering = matching, times(insert[k], staying), skipping
        futures.append((leaving, staying, entering))
        leaving, _, skipping = (each % prime for each in backward_step(nodes[k], entering))

    rows, insert_rows = [], []
    matched, skipped = rng.integers(prime, size=(1, 2, trials)), np.zeros((1, 2, 1), np.int64)
    for k, (leaving, staying, entering) in enumerate(reversed(futures)):
        opened = times(forward_step(nodes[k], (matched, 0, skipped))[I] % prime, stays[k])
        past = matched, times(opened, insert[k]), skipped
        for state, before in zip(STATES, past, strict=True):
            slopes = [
                times(before, entering[STATES.index(key[1])]) for key in ours.edges[k] if key[0] == state
            ]
            rows += [(slope - slopes[0]) % prime for slope in slopes[1:]]
        if k in ours.insert:
            insert_rows.append(directions(opened, staying))
        onward = [each % prime for each in forward_step(nodes[k], past)]
        if k < profile.length:
            rows += [*directions(onward[M], leaving)]
        matched, skipped = times(onward[M], match[k]), onward[D]
    if ours.shared_insert and insert_rows:
        insert_rows = [np.sum(insert_rows, axis=0) % prime]
    rows += [row for each in insert_rows for row in each]
    return np.array(rows, np.int64).reshape(len(rows), trials)


def _inverse(matrices: Residues, prime: int) -> Residues:
    (a, b), (c, d) = matrices % prime
    determinant, scale = (a * d - b * c) % prime, np.ones_like(a)
    if not determinant.all():
        raise ZeroDivisionError
    for bit in f"{prime - 2:b}":  # Fermat's little theorem
        scale = scale * scale % prime * (determinant if bit == "1" else 1) % prime
    return np.array([[d, -b], [-c, a]]) * scale % prime
