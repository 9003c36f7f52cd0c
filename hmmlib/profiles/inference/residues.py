"""The exact weight of a long word, from its residues modulo many primes.

In big integers each cell costs as much as the result has digits. So do the residues, taken together,
but they fit in floats, and so they run in vectors, within the cache and on all cores.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np
from flint import fmpz

from hmmlib.compiling import inlined, kernel
from hmmlib.profiles.inference.tables import Floats, Indices, forward_step
from hmmlib.profiles.parameters import D, I, M
from hmmlib.threads import map_threads
from hmmlib.vectors import Lanes, aligned, load16, store

_PRIMES_AT_ONCE = 16
_PRIME_BITS = 26  # a float then holds a sum of three products exactly
_TILE_ROWS, _TILE_NODES = 32, 12  # what the first cache holds
_ROUNDER = 1.5 * 2.0**52  # adding it rounds a float to a whole number


@inlined
def _reduced(value: Lanes, prime: Lanes, inverse: Lanes) -> Lanes:
    """The residue that is nearest to 0."""
    return value - prime * (value * inverse + _ROUNDER - _ROUNDER)


@inlined
def _vectors(count: int) -> Floats:
    memory = aligned(count * _PRIMES_AT_ONCE)
    memory[:] = 0.0
    return memory


@kernel
def _forward_residues(digits: Floats, nodes: int, word: Indices, primes: Floats) -> Floats:
    """The weight of `word` modulo each prime.

    Each row of `digits` is a number in base 2**16: nine transitions for each node, and then for each code
    and node the emissions of M_(k+1) and I_k. The word's last code is End.
    """
    prime, size = load16(primes, 0), _PRIMES_AT_ONCE
    inverse, table = 1.0 / prime, _vectors(len(digits))
    for entry in range(len(digits)):
        value = prime * 0.0
        for digit in digits[entry]:
            value = _reduced(value * 2.0**16 + digit, prime, inverse)
        store(table, entry * size, value)
    t = table[: 9 * nodes * size].reshape(nodes, 9, size)
    emissions = table[9 * nodes * size :].reshape(-1, nodes, 2, size)
    front, edge = _vectors(2 * nodes).reshape(nodes, 2, size), _vectors(3 * _TILE_ROWS).reshape(-1, 3, size)
    front[0, M] = 1.0
    for first_row in range(0, len(word), _TILE_ROWS):
        edge[:] = 0.0
        for first_node in range(0, nodes, _TILE_NODES):
            for row, code in enumerate(word[first_row : first_row + _TILE_ROWS]):
                matched, d = load16(edge, (row, M)), load16(edge, (row, D))
                for k in range(first_node, min(first_node + _TILE_NODES, nodes)):
                    node = (
                        load16(t, (k, 0)), load16(t, (k, 1)), load16(t, (k, 2)),
                        load16(t, (k, 3)), load16(t, (k, 4)), load16(t, (k, 5)),
                        load16(t, (k, 6)), load16(t, (k, 7)), load16(t, (k, 8)),
                    )  # fmt: skip
                    here = load16(front, (k, M)), load16(front, (k, I)), d
                    to_match, to_insert, d = forward_step(node, here)
                    inserted = _reduced(to_insert, prime, inverse) * load16(emissions, (code, k, I))
                    store(front, (k, M), matched)
                    store(front, (k, I), _reduced(inserted, prime, inverse))
                    matched = _reduced(to_match, prime, inverse) * load16(emissions, (code, k, M))
                    matched, d = _reduced(matched, prime, inverse), _reduced(d, prime, inverse)
                store(edge, (row, M), matched)
                store(edge, (row, D), d)
    return edge[(len(word) - 1) % _TILE_ROWS, M].copy()


def _primes(bits: int) -> Iterator[list[int]]:
    """Sets of distinct primes, until their product has over `bits` bits."""
    primes, found = (odd for odd in range(2**_PRIME_BITS - 1, 2, -2) if fmpz(odd).is_prime()), 0.0
    while found <= bits + 1:
        yield (chosen := list(islice(primes, _PRIMES_AT_ONCE)))
        found += np.log2(chosen).sum()


def _chinese_remainder(residues: Sequence[tuple[Any, Any]]) -> tuple[fmpz, fmpz]:
    """The number with these residues to these moduli, and the product of the moduli."""
    if len(residues) == 1:
        residue, modulus = map(fmpz, residues[0])
        return residue % modulus, modulus
    half = len(residues) // 2
    (a, p), (b, q) = _chinese_remainder(residues[:half]), _chinese_remainder(residues[half:])
    return a + p * ((b - a) * pow(p, -1, q) % q), p * q


def integer_weight(
    transitions: Sequence[Sequence[fmpz]],
    emissions: Sequence[tuple[Sequence[fmpz], Sequence[fmpz]]],
    word: Sequence[int],
    bits: int,
) -> fmpz:
    """The sum over a word's paths of their integer weights, which is known to have at most `bits` bits.

    `emissions[code]` has, for each node k, the weights with which M_(k+1) and I_k emit that code.
    """
    numbers = [int(value) for node in transitions for value in node]
    numbers += [int(value) for code in emissions for node in zip(*code, strict=True) for value in node]
    numbers += [1, 1] * len(transitions)  # End
    size = max(numbers).bit_length() // 16 + 1
    packed = b"".join(number.to_bytes(2 * size) for number in numbers)
    digits = np.frombuffer(packed, ">u2").reshape(-1, size).astype(float)
    codes = np.array([*word, len(emissions)])

    def solve(primes: list[int]) -> tuple[fmpz, fmpz]:
        residues = _forward_residues(digits, len(transitions), codes, np.array(primes, float))
        return _chinese_remainder(list(zip(map(int, residues), primes, strict=True)))

    return _chinese_remainder(map_threads(solve, _primes(bits)))[0]
