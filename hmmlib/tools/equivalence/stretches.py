"""Stretches of nodes in which every state emits alike, compared as matrices of rational functions.

Two long stretches can be equal with no short relation between their states, as when one is the other
reversed. Their letters commute, though, so a polynomial identity decides it.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction

from flint import fmpq_poly

from hmmlib.profiles.model import ProfileHMM
from hmmlib.profiles.transfer_matrices import ENTRIES, TransferMatrix, U
from hmmlib.tools.equivalence.reachable import used_nodes

_SHORTEST = 4


def rewritten(b: ProfileHMM, a: ProfileHMM) -> ProfileHMM:
    """`b`, with each long stretch replaced by its counterpart in `a` if their matrices are identical."""
    theirs, nodes, match, insert = used_nodes(a), used_nodes(b), list(b.match), list(b.insert)
    for new, old in reversed(list(zip(_stretches(a), _stretches(b), strict=False))):
        row, size = a.insert[new.start], new.stop - new.start
        if (a.alphabet, row) != (b.alphabet, insert[old.start]) or theirs[new] == nodes[old]:
            continue
        (top, bottom), (other_top, other_bottom) = _product(theirs[new]), _product(nodes[old])
        if all(top[key] * other_bottom == other_top[key] * bottom for key in ENTRIES):
            nodes[old], insert[old] = theirs[new], [row] * size
            match[old.start : old.stop - 1] = [row] * (size - 1)
    return ProfileHMM(nodes, match, insert, b.alphabet)


def _stretches(profile: ProfileHMM) -> list[slice]:
    inserts = profile.insert
    breaks = [k for k, row in enumerate(profile.match, 1) if not inserts[k - 1] == row == inserts[k]]
    ends = zip([0, *breaks], [*breaks, profile.length + 1], strict=True)
    return [slice(start, stop) for start, stop in ends if stop - start >= _SHORTEST]


def _product(nodes: Sequence[Mapping[str, Fraction]]) -> tuple[Mapping[str, fmpq_poly], fmpq_poly]:
    """The numerators and the denominator of T diag(u, 1) T ... T."""
    if len(nodes) == 1:
        numerators, loop = TransferMatrix.of(nodes[0])
        return numerators, 1 - loop * U
    half = len(nodes) // 2
    (left, below_left), (right, below_right) = _product(nodes[:half]), _product(nodes[half:])
    joined = {
        x + y: left[x + "M"] * U * right["M" + y] + left[x + "D"] * right["D" + y] for x in "MD" for y in "MD"
    }
    return joined, below_left * below_right
