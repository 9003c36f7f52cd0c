"""Work modulo a prime, which finds what exact arithmetic then only has to check."""

from __future__ import annotations

import random
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

import numpy as np
from flint import fmpz
from numpy.typing import NDArray

from hmmlib.compiling import kernel
from hmmlib.profiles.fields import residue
from hmmlib.tools.equivalence.certificate import Combination, System

Residues = NDArray[np.int64]


def primes(bits: int = 30) -> Iterator[int]:
    """A fixed stream of scattered primes. With 30 bits, eight products of residues fit in an int64."""
    rng, seen = random.Random(0), set()
    while True:
        candidate = rng.randrange(2 ** (bits - 1), 2**bits)
        if candidate not in seen and fmpz(candidate).is_prime():
            seen.add(candidate)
            yield candidate


def reductions(system: System, stream: Iterator[int]) -> Iterator[tuple[System, int]]:
    """`system` modulo each prime of `stream` that divides none of its denominators."""
    for prime in stream:
        with suppress(ZeroDivisionError):
            yield system.over(partial(residue, prime=prime)), prime


class Futures:
    """Random linear combinations of word probabilities from every state, modulo a prime.

    Sample t weighs the words of at most t letters. Of `count` samples the last `width` are kept. Sampling
    stops early if the two Begin states `differ`.
    """

    def __init__(self, system: System, prime: int, count: int, width: int) -> None:
        self.system, self.prime = system, prime
        size, letters = len(system.names), len(system.letters)
        self._silent = np.array([row is None for row in system.emissions])
        self._emissions = np.array([row or (0,) * letters for row in system.emissions], np.int64)
        padded = [[*row.items(), *[(size - 1, 0)] * (3 - len(row))] for row in system.moves]
        self._moves = np.array(padded, np.int64)
        self._count = count
        self.samples = np.array(deque(self._sample(), width), np.int64).T
        self.differ = self.samples[system.begins[0], -1] != self.samples[system.begins[1], -1]

    def _sample(self) -> Iterator[NDArray[np.int32]]:
        rng, future = np.random.default_rng(self.prime), np.zeros(len(self._silent), np.int32)
        for _ in range(self._count):
            weights = self._emissions @ rng.integers(2**24, size=len(self.system.letters))
            end = int(rng.integers(1, self.prime))
            future = _prepend(future, weights, end, self._moves, self._silent, self.prime)
            yield future
            if future[self.system.begins[0]] != future[self.system.begins[1]]:
                return

    def witness(self) -> str:
        """A word whose probabilities differ, found by following letters that keep the difference."""
        prime, word, samples = self.prime, "", list(self._sample())
        difference = np.zeros(len(self._silent), np.int64)
        difference[list(self.system.begins)] = 1, prime - 1
        _advance(difference, self._moves, self._silent, prime)
        while not difference[-1]:
            future = samples[-2 - len(word)].astype(np.int64)
            onward = (self._moves[..., 1] * future[self._moves[..., 0]]).sum(1) % prime * difference % prime
            letter = np.flatnonzero((onward[:, None] * self._emissions % prime).sum(0) % prime)[0]
            word += self.system.letters[letter]
            flows = (difference * self._emissions[:, letter] % prime)[:, None] * self._moves[..., 1] % prime
            difference = np.zeros_like(difference)
            np.add.at(difference, self._moves[..., 0], flows)
            _advance(difference, self._moves, self._silent, prime)
        return word

    def relations(self) -> list[Combination]:
        """For each emitting state, last first, its shortest relation with the next `width` independent ones.

        `inverse` inverts the matrix of their samples. A new state replaces the farthest one that it needs.
        """
        prime, samples, width, found = self.prime, self.samples, self.samples.shape[1], []
        inverse = np.eye(width, dtype=np.int64)
        basis = len(samples) + np.arange(width)
        for state in np.flatnonzero(~self._silent)[::-1].tolist():
            coordinates = (inverse * samples[state] % prime).sum(1) % prime
            needed = np.flatnonzero(coordinates)
            if not len(needed):
                continue
            farthest = needed[basis[needed].argmax()]
            # Any `width` vectors span the samples, so a relation that needs them all means nothing.
            if basis[farthest] < min(basis.max(), len(samples)):
                terms = zip(basis[needed].tolist(), (prime - coordinates[needed]).tolist(), strict=True)
                found.append({state: 1, **dict(terms)})
            pivot = inverse[farthest] * pow(int(coordinates[farthest]), -1, prime) % prime
            inverse[needed] = (inverse[needed] - np.outer(coordinates[needed], pivot)) % prime
            inverse[farthest], basis[farthest] = pivot, state
        return found


@kernel
def _prepend(
    future: NDArray[np.int32],
    weights: Residues,
    end: int,
    moves: Residues,
    silent: NDArray[np.bool_],
    prime: int,
) -> NDArray[np.int32]:
    """The futures after one more weighted letter is put in front of every word."""
    longer = np.empty_like(future)
    longer[-1] = end
    for state in range(len(future) - 2, -1, -1):
        total = 0
        for move in range(3):
            to = moves[state, move, 0]
            total += moves[state, move, 1] * (longer[to] if silent[state] else future[to])
        longer[state] = total % prime if silent[state] else total % prime * (weights[state] % prime) % prime
    return longer


@kernel
def _advance(mass: Residues, moves: Residues, silent: NDArray[np.bool_], prime: int) -> None:
    """Pass the mass on silent states down to emitting states and End, in place."""
    for state in range(len(mass)):
        mass[state] %= prime
        if silent[state]:
            for move in range(3):
                mass[moves[state, move, 0]] += mass[state] * moves[state, move, 1] % prime
