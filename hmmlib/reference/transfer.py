"""Profiles as matrices, the slow and obvious way, in sympy. Arguments are as in `reference.profiles`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np
import sympy as sp

from hmmlib.reference.profiles import Rows, Transitions, transfer_matrices

_MISSING = {"standard": [], "plan7": ["ID", "DI"], "no-delete": ["ID", "DI", "MD", "DM", "DD"]}


def keys(k: int, n: int, topology: str = "standard") -> list[str]:
    """The transitions of node k in a profile with n match states. There is no D_0 and no D_(n+1)."""
    pairs = product("MID" if k else "MI", "MID" if k < n else "MI")
    return [x + y for x, y in pairs if x + y not in _MISSING[topology]]


def random_parameters(
    seed: int, n: int, topology: str = "standard", alphabet: str = "ACGT", insert_rows: int = 1
) -> tuple[Transitions, Rows, Rows, str]:
    """Positive fractions for the transitions, match rows and n + 1 insert rows, and the alphabet."""
    rng = np.random.default_rng(seed)

    def row(size: int) -> list[Any]:
        weights = rng.integers(1, 20, size).tolist()
        return [sp.Rational(weight, sum(weights)) for weight in weights]

    nodes: list[dict[str, Any]] = [{} for _ in range(n + 1)]
    for k, x in product(range(n + 1), "MID"):
        leaving = [key for key in keys(k, n, topology) if key[0] == x]
        nodes[k].update(zip(leaving, row(len(leaving)), strict=True))
    match, insert = ([row(len(alphabet)) for _ in range(count)] for count in (n, insert_rows))
    return nodes, match, [insert[k % insert_rows] for k in range(n + 1)], alphabet


def symbolic_node(k: int, n: int, topology: str = "standard", mark: str = "") -> dict[str, Any]:
    """A positive symbol for each transition of node k. Nothing makes its rows sum to 1."""
    return {key: sp.Symbol(rf"\mathrm{{{key}}}{mark}_{k}", positive=True) for key in keys(k, n, topology)}


def node_matrix(node: Mapping[str, Any], u: Any) -> sp.Matrix:
    """The weights from M_k and D_k to M_(k+1) and D_(k+1), with `u` for each inserted letter."""
    stays = u / (1 - node.get("II", 0) * u)
    return sp.Matrix(
        [
            [node.get(x + y, 0) + node.get(x + "I", 0) * stays * node.get("I" + y, 0) for y in "MD"]
            for x in "MD"
        ]
    )


def numerators(node: Mapping[str, Any], u: Any) -> sp.Matrix:
    """`node_matrix` times 1 - II u, which makes each entry linear in `u`."""
    return (node_matrix(node, u) * (1 - node.get("II", 0) * u)).applyfunc(sp.cancel)


def matrix_node(matrix: sp.Matrix, loop: Any, u: Any) -> dict[str, Any]:
    """The non-zero transitions of the node with this `node_matrix` and II, from its terms in 1 and u."""
    node, matrix = {"II": loop}, matrix.applyfunc(sp.cancel)
    for x, row in zip("MD", matrix.tolist(), strict=True):
        if any(entry != 0 for entry in row):
            node[x + "I"] = sp.cancel(1 - sp.Add(*row).subs(u, 0))
            for y, entry in zip("MD", row, strict=True):
                node[x + y] = entry.subs(u, 0)
                if node[x + "I"] != 0:
                    node["I" + y] = entry.diff(u).subs(u, 0) / node[x + "I"]
    return {key: sp.factor(value) for key, value in node.items() if value != 0}


def next_states(transitions: Transitions) -> sp.Matrix:
    """The chance of each next emitting state, or End, in the order M_0, I_0, ..., M_n, I_n, End."""
    _, step, stop = transfer_matrices(transitions, [[1]] * (len(transitions) - 1), [1], "A")
    return sp.Matrix(step["A"]).row_join(sp.Matrix(stop)).col_join(sp.zeros(1, len(stop) + 1))


def hankel_factors(
    words: Sequence[str], transitions: Transitions, match: Rows, insert: Rows, alphabet: str = "ACGT"
) -> tuple[sp.Matrix, sp.Matrix]:
    """The pasts (words by states) and remainders (states by words), whose product is the table of P(vw).

    The states are M_0, I_0, ..., M_n, I_n. `words` must be all words up to some length, shortest first.
    """
    start, step, stop = transfer_matrices(transitions, match, insert, alphabet)
    pasts, remainders = {"": start}, {"": stop}
    for word in words[1:]:
        pasts[word], remainders[word] = (
            pasts[word[:-1]] @ step[word[-1]],
            step[word[0]] @ remainders[word[1:]],
        )
    return sp.Matrix([*pasts.values()]), sp.Matrix([*remainders.values()]).T
