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
    """The transitions of node k in a profile with n match states. There is no D_0 and no D_(n+1).

    Parameters
    ----------
    k, n : int
        The node, and the number of match states.
    topology : "standard", "plan7" or "no-delete"
        Which transitions exist.

    Returns
    -------
    list of str

    Examples
    --------
    >>> from hmmlib.reference import transfer
    >>> transfer.keys(1, 1, "plan7")
    ['MM', 'MI', 'IM', 'II', 'DM']
    """
    pairs = product("MID" if k else "MI", "MID" if k < n else "MI")
    return [x + y for x, y in pairs if x + y not in _MISSING[topology]]


def random_parameters(
    seed: Any, n: int, topology: str = "standard", alphabet: str = "ACGT", insert_rows: int = 1
) -> tuple[Transitions, Rows, Rows, str]:
    """Positive fractions for the transitions, match rows and n + 1 insert rows, and the alphabet.

    Parameters
    ----------
    seed : int, numpy Generator or None
        The same seed gives the same profile.
    n : int
        The number of match states.
    topology : "standard", "plan7" or "no-delete"
        Which transitions exist.
    alphabet : str
        The letters.
    insert_rows : int
        How many insert rows to draw. The nodes use them in turn.

    Returns
    -------
    transitions, match, insert, alphabet

    Examples
    --------
    >>> from hmmlib.reference import transfer
    >>> hmmlib.ProfileHMM(*transfer.random_parameters(0, 2, "plan7"))
    <ProfileHMM: 2 match states, plan7, over ACGT>
    """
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
    """A positive symbol for each transition of node k. Nothing makes its rows sum to 1.

    Parameters
    ----------
    k, n : int
        The node, and the number of match states.
    topology : "standard", "plan7" or "no-delete"
        Which transitions exist.
    mark : str
        Added to each name, to tell two profiles apart.

    Returns
    -------
    dict of Symbol

    Examples
    --------
    >>> from hmmlib.reference import transfer
    >>> print(transfer.symbolic_node(0, 1)["MD"])
    \\mathrm{MD}_0
    """
    return {key: sp.Symbol(rf"\mathrm{{{key}}}{mark}_{k}", positive=True) for key in keys(k, n, topology)}


def node_matrix(node: Mapping[str, Any], u: Any) -> sp.Matrix:
    """The weights from M_k and D_k to M_(k+1) and D_(k+1), with `u` for each inserted letter.

    Parameters
    ----------
    node : dict
        Its transitions, by keys such as `"MI"`.
    u : number or symbol
        The weight of an inserted letter.

    Returns
    -------
    Matrix, shape (2, 2)

    References
    ----------
    Notebook 13.

    Examples
    --------
    >>> from sympy.abc import u
    >>> from hmmlib.reference import transfer
    >>> transfer.node_matrix({"MI": 1, "IM": 1}, u).tolist()
    [[u, 0], [0, 0]]
    """
    stays = u / (1 - node.get("II", 0) * u)
    return sp.Matrix(
        [
            [node.get(x + y, 0) + node.get(x + "I", 0) * stays * node.get("I" + y, 0) for y in "MD"]
            for x in "MD"
        ]
    )


def numerators(node: Mapping[str, Any], u: Any) -> sp.Matrix:
    """`node_matrix` times 1 - II u, which makes each entry linear in `u`.

    Parameters
    ----------
    node : dict
        Its transitions, by keys such as `"MI"`.
    u : number or symbol
        The weight of an inserted letter.

    Returns
    -------
    Matrix, shape (2, 2)

    References
    ----------
    Notebook 13.

    Examples
    --------
    >>> from sympy.abc import u
    >>> from hmmlib.reference import transfer
    >>> transfer.numerators({"MD": 1, "II": 1}, u).tolist()
    [[0, 1 - u], [0, 0]]
    """
    return (node_matrix(node, u) * (1 - node.get("II", 0) * u)).applyfunc(sp.cancel)


def matrix_node(matrix: sp.Matrix, loop: Any, u: Any) -> dict[str, Any]:
    """The non-zero transitions of the node with this `node_matrix` and II, from its terms in 1 and u.

    Parameters
    ----------
    matrix : Matrix, shape (2, 2)
        A function of `u`.
    loop : number or symbol
        The transition II.
    u : Symbol
        The weight of an inserted letter.

    Returns
    -------
    dict

    References
    ----------
    Notebook 13.

    Examples
    --------
    >>> from sympy.abc import u
    >>> from hmmlib.reference import transfer
    >>> transfer.matrix_node(transfer.node_matrix({"MI": 1, "IM": 1}, u), 0, u)
    {'MI': 1, 'IM': 1}
    """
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
    """The chance of each next emitting state, or End, in the order M_0, I_0, ..., M_n, I_n, End.

    Parameters
    ----------
    transitions : n + 1 dicts
        The profile's.

    Returns
    -------
    Matrix, shape (2n + 3, 2n + 3)

    Examples
    --------
    >>> from hmmlib.reference import transfer
    >>> transfer.next_states([{"MI": 1, "IM": 1}]).tolist()
    [[0, 1, 0], [0, 0, 1], [0, 0, 0]]
    """
    _, step, stop = transfer_matrices(transitions, [[1]] * (len(transitions) - 1), [1], "A")
    return sp.Matrix(step["A"]).row_join(sp.Matrix(stop)).col_join(sp.zeros(1, len(stop) + 1))


def hankel_factors(
    words: Sequence[str], transitions: Transitions, match: Rows, insert: Rows, alphabet: str = "ACGT"
) -> tuple[sp.Matrix, sp.Matrix]:
    """The pasts (words by states) and remainders (states by words), whose product is the table of P(vw).

    The states are M_0, I_0, ..., M_n, I_n. `words` must be all words up to some length, shortest first.

    Parameters
    ----------
    words : list of str
        As from `reference.profiles.words`.
    transitions, match, insert, alphabet
        The profile.

    Returns
    -------
    pasts : Matrix, shape (words, 2n + 2)
    remainders : Matrix, shape (2n + 2, words)

    References
    ----------
    Notebook 13.

    Examples
    --------
    >>> from hmmlib.reference import transfer
    >>> pasts, remainders = transfer.hankel_factors(["", "A"], [{"MM": 1}] * 2, [[1]], [1], "A")
    >>> (pasts * remainders).tolist()
    [[0, 1], [1, 0]]
    """
    start, step, stop = transfer_matrices(transitions, match, insert, alphabet)
    pasts, remainders = {"": start}, {"": stop}
    for word in words[1:]:
        pasts[word], remainders[word] = (
            pasts[word[:-1]] @ step[word[-1]],
            step[word[0]] @ remainders[word[1:]],
        )
    return sp.Matrix([*pasts.values()]), sp.Matrix([*remainders.values()]).T
