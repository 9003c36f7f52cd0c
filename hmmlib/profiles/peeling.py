"""A profile with delete states, read off its transfer matrices one node at a time, from End to Begin.

Write each match row as p + d_k. The matrices of the differences d are zero on insert states and move
strictly forward on match states, so their powers put the match states in order. Between M_i and M_j the
other letters add up to a power series f_ij(u), in which u counts letters that follow p. Once the later
nodes are known, f_(k-1,k), f_(k-1,k+1) and f_(k-1,k+2) are linear in what is unknown at node k, apart
from one number, which is an eigenvalue.
"""

from __future__ import annotations

import random
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import reduce
from operator import add
from typing import Any, NamedTuple

from flint import fmpz_mod_poly_ctx

from hmmlib.profiles.hankel import FIELD, PRIME, Matrices, echelon, in_field, matrix
from hmmlib.profiles.modular import small_fraction
from hmmlib.profiles.parameters import Row

TERMS = 6  # every series compared has three known poles and a numerator of degree at most 5
MAX_BRANCHES = 256
SERIES = fmpz_mod_poly_ctx(FIELD)
U = SERIES.gen()


class Columns(NamedTuple):
    """Upper triangular matrices over Begin, M_1..M_n, End and one idle state, in one unknown basis."""

    insert: Row
    directions: list[list[Any]]  # d_1..d_n, each up to a factor
    labels: Any  # diagonal in the true basis; two entries are equal only where the d_k are parallel
    gaps: list[Any]  # the coefficients of f_ij(u)


class Tail(NamedTuple):
    """A profile from node k on, without the row of D_k and the emissions of M_k."""

    nodes: list[dict[str, Fraction]]
    match: list[Row]
    basis: Any  # the true states M_k, M_(k+1), M_(k+2) in the basis of `Columns`
    factors: tuple[Any, Any]  # those of d_(k+1) and d_(k+2)


def _generic(rng: random.Random) -> Any:
    return FIELD(rng.randrange(PRIME))


def _probabilities(values: Sequence[Any]) -> Row | None:
    fractions = [small_fraction(int(value), PRIME) for value in values]
    return tuple(fractions) if all(x is not None and 0 <= x <= 1 for x in fractions) else None


def order_columns(learned: Matrices) -> Columns:
    """Find the insert row, and the match states in their order."""
    rng, size = random.Random(0), learned.stop.nrows()
    # Only insert states return to themselves, so only they add to a trace.
    loops = [sum(step[i, i] for i in range(size)) for step in learned.letters]
    if sum(loops) == 0 or not (insert := _probabilities([loop / sum(loops) for loop in loops])):
        raise ValueError("these probabilities are not those of a profile whose insert states share one row")
    any_letter = reduce(add, learned.letters)
    differences = [step - any_letter * in_field(p) for step, p in zip(learned.letters, insert, strict=True)]
    mixed = reduce(add, (difference * _generic(rng) for difference in differences))

    after, before = [learned.start], [learned.stop]
    while (following := after[-1] * mixed).rank():
        if len(after) > size:
            raise ValueError("the insert states do not share one row of emissions, which recovery assumes")
        after.append(following)
        before.insert(0, mixed * before[0])
    if (n := len(after) - 1) == 0:
        raise ValueError("no match state differs from the insert states, so there is nothing to tell apart")
    rows = matrix([vector.entries() for vector in after])
    columns = matrix([vector.entries() for vector in before]).transpose()

    def inner(table: Any) -> Any:
        return matrix([row[1:] for row in table.tolist()[:n]])

    def framed(table: Any, corners: Sequence[Any]) -> Any:
        whole = [[0] * (n + 3), *([0, *row, 0, 0] for row in table.tolist()), [0] * (n + 3), [0] * (n + 3)]
        whole[0][0], whole[-2][-2], whole[-1][-1] = corners
        return matrix(whole)

    dual = inner(rows * mixed * columns).inv()
    emissions = [inner(rows * difference * columns) * dual for difference in differences]
    labels = reduce(add, (emission * _generic(rng) for emission in emissions))
    dual, gaps = framed(dual, [1, 1, 1]), []
    for _ in range(TERMS):
        padded = [[0, *row, 0] for row in (rows * columns).tolist()] + [[0] * (n + 3)] * 2
        gaps.append(matrix(padded) * dual)
        rows *= any_letter
    directions = [[emission[k, k] for emission in emissions] for k in range(n)]
    return Columns(insert, directions, framed(labels, [_generic(rng) for _ in range(3)]), gaps)


def _repeats(stay: Any) -> Any:
    """1 / (1 - stay u)."""
    return SERIES([stay**power for power in range(TERMS)])


def _rows(to_match: Any, to_delete: Any) -> tuple[dict[str, Any], Any]:
    """A node's M and I rows, and the factor by which its series to the next M and D were too large."""
    stay = to_match[2] / to_match[1]
    total = to_match[0] + to_delete[0] + (to_match[1] + to_delete[1]) / (1 - stay)
    opened = total - to_match[0] - to_delete[0]
    rows = {"MM": to_match[0] / total, "MD": to_delete[0] / total, "MI": opened / total}
    return rows | {"IM": to_match[1] / opened, "ID": to_delete[1] / opened, "II": stay}, total


def _system(pairs: Sequence[Sequence[Any]]) -> Any:
    """A column for each pair of series."""
    return matrix(
        [[series[power] for series in pair for power in range(TERMS)] for pair in pairs]
    ).transpose()


def _eigenvalues(fixed: Any, moving: Any, rng: random.Random) -> list[Any]:
    """Every s at which `fixed + s moving` has dependent columns, and perhaps a few more."""
    squeeze = matrix([[_generic(rng) for _ in range(fixed.nrows())] for _ in range(fixed.ncols())])
    origin = _generic(rng)
    roots = ((squeeze * (fixed + moving * origin)).inv() * squeeze * moving).charpoly().roots()
    return [origin - 1 / root for root, _ in roots if root != 0]


def _extensions(columns: Columns, tail: Tail, k: int, plan7: bool) -> Iterator[Tail]:
    """Each valid way to add node k - 1 in front of `tail`. Raises ZeroDivisionError on a continuum."""
    basis = matrix([[1, 0, 0, 0], *([0, *row] for row in tail.basis.tolist())])
    inverse, span = basis.inv(), range(k - 1, k + 3)
    labels, *terms = (
        basis * matrix([[table[i, j] for j in span] for i in span]) * inverse
        for table in (columns.labels, *columns.gaps)
    )
    f = [[SERIES([term[i, j] for term in terms]) for j in range(4)] for i in range(3)]

    # The first basis vector is M_(k-1) plus some of M_k and M_(k+1). Their labels say how much, unless tied.
    tied = [j for j in (1, 2) if labels[j, j] == labels[0, 0]]
    shifts = {j: labels[0, j] / (labels[0, 0] - labels[j, j]) for j in (1, 2) if j not in tied}
    seen = [f[0][end] + sum(shift * f[j][end] for j, shift in shifts.items()) for end in (2, 3)]

    # What D_k adds on to M_(k+1) and M_(k+2), for each state that it may move to.
    node, following = ({key: in_field(x) for key, x in row.items()} for row in [*tail.nodes, {}][:2])
    onward = {"M": [SERIES(tail.factors[0]), U * f[2][3]], "D": [SERIES(0), SERIES(0)]}
    if following:
        through_insert = U * _repeats(following["II"]) * following["IM"] * following.get("DI", 0)
        onward["D"][1] = (following["DM"] + through_insert) * tail.factors[1]
    onward["I"] = [
        U * _repeats(node["II"]) * (node["IM"] * m + node["ID"] * d)
        for m, d in zip(*onward.values(), strict=True)
    ]
    moves = "M" + "D" * bool(following) + "I" * (not plan7)

    # The series from M_(k-1) to D_k is a multiple of (1 + s u) / (1 - stay u), with s = -stay in Plan7.
    stay = f[0][1][2] / f[0][1][1]
    deleting = [[_repeats(stay) * series for series in onward[move]] for move in moves]
    others = [[U * f[0][1] * series for series in f[1][2:]], *(f[j][2:] for j in tied), seen]
    fixed = _system(deleting + others)
    moving = _system([[U * series for series in pair] for pair in deleting] + [[SERIES(0)] * 2] * len(others))
    for s in [-stay] if plan7 else _eigenvalues(fixed, moving, random.Random(k)):
        reduced, pivots = echelon(fixed + moving * s)
        if (last := fixed.ncols() - 1) in pivots:
            continue
        if len(pivots) < last:
            raise ZeroDivisionError
        solution = [reduced[i, last] for i in range(last)]
        leaving, (shrink, *mixing) = solution[: len(moves)], solution[len(moves) :]
        if sum(leaving) == 0 or shrink == 0:
            continue
        rows, total = _rows(f[0][1] * shrink, (1 + s * U) * _repeats(stay) * sum(leaving))
        offsets = zip(columns.insert, columns.directions[k - 1], strict=True)
        match = _probabilities([in_field(p) + d / shrink for p, d in offsets])
        delete = _probabilities([part / sum(leaving) for part in leaving])
        if match and delete and (earlier := _probabilities(list(rows.values()))):
            shifts |= {j: -amount for j, amount in zip(tied, mixing, strict=True)}
            state = matrix([[1, shifts[1], shifts[2], 0]]) * basis * (1 / total)
            completed = tail.nodes[0] | {"D" + move: x for move, x in zip(moves, delete, strict=True)}
            yield Tail(
                [dict(zip(rows, earlier, strict=True)), completed, *tail.nodes[1:]],
                [match, *tail.match],
                matrix([row[:3] for row in (state.entries(), *basis.tolist()[1:3])]),
                (1 / shrink, tail.factors[0]),
            )


def peel(columns: Columns, plan7: bool) -> list[Tail]:
    """Every profile of the topology that fits `columns`. A `ValueError` names the node that has none."""
    k = n = len(columns.directions)
    try:
        rows, total = _rows(SERIES([term[n, n + 1] for term in columns.gaps]), SERIES(0))
        last = _probabilities(list(rows.values()))
        basis = matrix([[1 / total, 0, 0], [0, 1, 0], [0, 0, 1]])
        tails = [Tail([dict(zip(rows, last, strict=True))], [], basis, (FIELD(1), FIELD(0)))] if last else []
        for k in range(n, 0, -1):
            tails = [longer for tail in tails for longer in _extensions(columns, tail, k, plan7)]
            if not tails:
                raise ValueError(f"no probabilities fit node {k} of the {n} that differ from the insert row")
            if len(tails) > MAX_BRANCHES:
                raise ValueError(f"over {MAX_BRANCHES} different models fit the nodes from {k} on")
    except ZeroDivisionError:
        raise ValueError(f"node {k} of {n} is not fixed by the nodes around it") from None
    return tails
