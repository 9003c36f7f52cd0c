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

from hmmlib.profiles.fields import small_fraction
from hmmlib.profiles.model import ProfileHMM
from hmmlib.profiles.parameters import Row
from hmmlib.profiles.transfer_matrices import TransferMatrix, mirrored, normalised
from hmmlib.tools.recovery.hankel import FIELD, PRIME, Matrices, echelon, in_field, matrix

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


def _insert_row(learned: Matrices) -> Row:
    """Only insert states return to themselves, so only they add to a letter's trace."""
    loops = [sum(step[i, i] for i in range(step.nrows())) for step in learned.letters]
    if sum(loops) == 0 or not (insert := _probabilities([loop / sum(loops) for loop in loops])):
        raise ValueError("the insert states do not share one row")
    return insert


def _chains(learned: Matrices, difference: Any) -> tuple[Any, Any]:
    """Rows that mix each of Begin..M_n with later states, and columns that mix M_1..End with earlier ones."""
    after, before = [learned.start], [learned.stop]
    while (following := after[-1] * difference).rank():
        if len(after) > difference.nrows():
            raise ValueError("the insert states do not share one row")
        after.append(following)
        before.insert(0, difference * before[0])
    if len(after) == 1:
        raise ValueError("no match state differs from the insert states")
    return matrix([row.entries() for row in after]), matrix([row.entries() for row in before]).transpose()


def _ordered(learned: Matrices) -> Columns:
    rng, insert, any_letter = random.Random(0), _insert_row(learned), reduce(add, learned.letters)
    differences = [step - any_letter * in_field(p) for step, p in zip(learned.letters, insert, strict=True)]
    mixed = reduce(add, (difference * _generic(rng) for difference in differences))
    rows, columns = _chains(learned, mixed)
    n = rows.nrows() - 1

    def on_matches(difference: Any) -> Any:
        return matrix([row[1:] for row in (rows * difference * columns).tolist()[:n]])

    def framed(table: Any, corners: Sequence[Any]) -> Any:
        whole = [[0] * (n + 3), *([0, *row, 0, 0] for row in table.tolist()), [0] * (n + 3), [0] * (n + 3)]
        whole[0][0], whole[-2][-2], whole[-1][-1] = corners
        return matrix(whole)

    if (pairing := on_matches(mixed)).rank() < n:
        raise ValueError("the match states do not form one chain from Begin to End")
    dual = pairing.inv()
    emissions = [on_matches(difference) * dual for difference in differences]
    directions = [[emission[k, k] for emission in emissions] for k in range(n)]
    labels = reduce(add, (emission * _generic(rng) for emission in emissions))
    gaps = []
    for _ in range(TERMS):
        padded = [[0, *row, 0] for row in (rows * columns).tolist()] + [[0] * (n + 3)] * 2
        gaps.append(matrix(padded) * framed(dual, [1, 1, 1]))
        rows *= any_letter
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


def _eigenvalues(fixed: Any, moving: Any) -> list[Any]:
    """Every s at which `fixed + s moving` has dependent columns, and perhaps a few more."""
    rng = random.Random(1)
    squeeze = matrix([[_generic(rng) for _ in range(fixed.nrows())] for _ in range(fixed.ncols())])
    origin = _generic(rng)
    roots = ((squeeze * (fixed + moving * origin)).inv() * squeeze * moving).charpoly().roots()
    return [origin - 1 / root for root, _ in roots if root != 0]


def _combination(system: Any) -> list[Any] | None:
    """The weights that make the last column from the others. Raises ZeroDivisionError if not unique."""
    (reduced, pivots), last = echelon(system), system.ncols() - 1
    if last in pivots:
        return None
    if len(pivots) < last:
        raise ZeroDivisionError
    return [reduced[i, last] for i in range(last)]


def _onward(tail: Tail, next_gap: Any) -> dict[str, list[Any]]:
    """The series to M_(k+1) and to M_(k+2), from each state that D_k may move to."""
    node, *later = ({key: in_field(x) for key, x in row.items()} for row in tail.nodes[:2])
    match, delete = [SERIES(tail.factors[0]), U * next_gap], [SERIES(0), SERIES(0)]
    for following in later:
        inserting = following.get("DI", 0) * U * _repeats(following["II"]) * following["IM"]
        delete[1] = (following["DM"] + inserting) * tail.factors[1]
    loop = U * _repeats(node["II"])
    insert = [loop * (node["IM"] * m + node["ID"] * d) for m, d in zip(match, delete, strict=True)]
    return {"M": match, "I": insert} | ({"D": delete} if later else {})


def _extensions(columns: Columns, tail: Tail, k: int, plan7: bool) -> Iterator[Tail]:
    """Each valid way to add node k - 1 in front of `tail`. Raises ZeroDivisionError on a continuum."""
    # Indices 0 to 3 now stand for M_(k-1) to M_(k+2).
    basis = matrix([[1, 0, 0, 0], *([0, *row] for row in tail.basis.tolist())])
    inverse, span = basis.inv(), range(k - 1, k + 3)
    labels, *terms = (
        basis * matrix([[table[i, j] for j in span] for i in span]) * inverse
        for table in (columns.labels, *columns.gaps)
    )
    f = [[SERIES([term[i, j] for term in terms]) for j in range(4)] for i in range(3)]

    # Vector 0 is M_(k-1) plus some of M_k and M_(k+1). The labels say how much; where tied, it is unknown.
    tied = [j for j in (1, 2) if labels[j, j] == labels[0, 0]]
    shifts = {j: labels[0, j] / (labels[0, 0] - labels[j, j]) for j in (1, 2) if j not in tied}
    seen = [f[0][end] + sum(shift * f[j][end] for j, shift in shifts.items()) for end in (2, 3)]

    # What is seen went through M_k or D_k. The series to D_k is a multiple of (1 + s u) / (1 - stay u).
    stay = f[0][1][2] / f[0][1][1]
    onward = {move: pair for move, pair in _onward(tail, f[2][3]).items() if not (plan7 and move == "I")}
    deleting = [[_repeats(stay) * series for series in pair] for pair in onward.values()]
    others = [[U * f[0][1] * series for series in f[1][2:]], *(f[j][2:] for j in tied), seen]
    fixed = _system(deleting + others)
    moving = _system([[U * series for series in pair] for pair in deleting] + [[SERIES(0)] * 2] * len(others))

    for s in [-stay] if plan7 else _eigenvalues(fixed, moving):
        if (weights := _combination(fixed + moving * s)) is None:
            continue
        leaving, (shrink, *mixing) = weights[: len(onward)], weights[len(onward) :]
        if sum(leaving) == 0 or shrink == 0:
            continue
        rows, total = _rows(f[0][1] * shrink, (1 + s * U) * _repeats(stay) * sum(leaving))
        offsets = zip(columns.insert, columns.directions[k - 1], strict=True)
        match = _probabilities([in_field(p) + d / shrink for p, d in offsets])
        delete = _probabilities([part / sum(leaving) for part in leaving])
        if match and delete and (earlier := _probabilities(list(rows.values()))):
            shifts |= {j: -amount for j, amount in zip(tied, mixing, strict=True)}
            state = matrix([[1, shifts[1], shifts[2], 0]]) * basis * (1 / total)
            completed = tail.nodes[0] | {"D" + move: x for move, x in zip(onward, delete, strict=True)}
            yield Tail(
                [dict(zip(rows, earlier, strict=True)), completed, *tail.nodes[1:]],
                [match, *tail.match],
                matrix([row[:3] for row in (state.entries(), *basis.tolist()[1:3])]),
                (1 / shrink, tail.factors[0]),
            )


def peel(learned: Matrices, plan7: bool, alphabet: str) -> list[ProfileHMM]:
    """Every profile of the topology that has these matrices. A `ValueError` names the node that has none."""
    columns = _ordered(learned)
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
    return [ProfileHMM(tail.nodes, tail.match, columns.insert, alphabet) for tail in tails]


def peel_from_begin(learned: Matrices, alphabet: str) -> list[ProfileHMM]:
    """`peel` on the reversed words, for a standard profile whose last nodes are too symmetric."""
    steps = [step.transpose() for step in learned.letters]
    found = []
    for mirror in peel(Matrices(learned.stop.transpose(), steps, learned.start.transpose()), False, alphabet):
        gaps = normalised(mirrored([TransferMatrix.of(node) for node in mirror.transitions]))
        found.append(
            ProfileHMM([gap.node() or {} for gap in gaps], mirror.match[::-1], mirror.insert, alphabet)
        )
    return found
