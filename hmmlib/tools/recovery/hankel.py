"""Transfer matrices of an unknown distribution, from the probabilities of short words alone.

The table H[w, s] = P(ws) has the rank of the smallest set of matrices that gives P. Once prefixes and
suffixes that reach this rank are found, the matrix of a letter a is H_a H^-1, with H_a[w, s] = P(was).
The work is modulo one large prime, because exact inverses would have hundreds of thousands of digits.
"""

from __future__ import annotations

import random
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cache
from typing import Any, NamedTuple

from flint import fmpz_mod_ctx, fmpz_mod_mat

from hmmlib.profiles.fields import residue

PRIME = 2**521 - 1
FIELD = fmpz_mod_ctx(PRIME)


class Matrices(NamedTuple):
    """P(word) = `start * letters[a] * letters[b] ... * stop`, in a basis that means nothing yet."""

    start: Any
    letters: list[Any]
    stop: Any


def in_field(value: Fraction) -> Any:
    return FIELD(residue(value, PRIME))


def matrix(rows: Sequence[Sequence[Any]]) -> Any:
    return fmpz_mod_mat([list(row) for row in rows], FIELD)


def echelon(table: Any) -> tuple[Any, list[int]]:
    """The reduced row echelon form, and its pivots: the first columns that span all the others."""
    reduced, rank = table.rref()
    return reduced, [next(j for j in range(i, table.ncols()) if reduced[i, j] != 0) for i in range(rank)]


class _Words:
    """Independent prefixes, or suffixes. Short ones are cheap to ask, and their queries overlap."""

    def __init__(self, alphabet: str, extend: Callable[[str, str], str], rng: random.Random) -> None:
        self.alphabet, self.extend, self.rng = alphabet, extend, rng
        self.kept, self.tried = [""], {""}

    def nearby(self) -> list[str]:
        """Some of the shortest extensions not yet tried."""
        fresh = sorted({self.extend(word, a) for word in self.kept for a in self.alphabet} - self.tried)
        self.rng.shuffle(fresh)
        chosen = sorted(fresh, key=len)[: 4 + len(self.kept) // 4]
        self.tried.update(chosen)
        return chosen

    def distant(self) -> list[str]:
        """Random words longer than any kept. Repeated columns hide later states from short words."""
        longest = max(map(len, self.kept))
        return ["".join(self.rng.choices(self.alphabet, k=longest + extra)) for extra in range(1, 5)]


def learn_matrices(ask: Callable[[str], Fraction], alphabet: str, most_match_states: int) -> Matrices:
    """The smallest matrices that give the probabilities `ask` returns. `ask("")` must not be 0."""
    known = cache(lambda word: in_field(ask(word)))

    def hankel(prefixes: list[str], middle: str, suffixes: list[str]) -> Any:
        return matrix([[known(prefix + middle + suffix) for suffix in suffixes] for prefix in prefixes])

    rng = random.Random(0)
    left, right = _Words(alphabet, str.__add__, rng), _Words(alphabet, lambda word, a: a + word, rng)

    def grows(more: Callable[[_Words], list[str]]) -> bool:
        rank, rows, columns = len(left.kept), left.kept + more(left), right.kept + more(right)
        table = hankel(rows, "", columns)
        left.kept = [rows[i] for i in echelon(table.transpose())[1]]
        right.kept = [columns[j] for j in echelon(table)[1]]
        return len(left.kept) > rank

    while grows(_Words.nearby) or grows(_Words.distant):
        if len(left.kept) > 2 * most_match_states + 2:
            raise ValueError(f"these probabilities need more than {most_match_states} match states")
    inverse = hankel(left.kept, "", right.kept).inv()
    return Matrices(
        matrix([[int(prefix == "") for prefix in left.kept]]),
        [hankel(left.kept, a, right.kept) * inverse for a in alphabet],
        hankel(left.kept, "", [""]),
    )
