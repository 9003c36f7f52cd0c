"""The known ways to change a profile and keep its distribution. Notebook 18 derives them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import combinations, pairwise
from typing import NamedTuple

from flint import fmpq, fmpq_mat, fmpq_poly

from hmmlib.profiles.fields import fraction
from hmmlib.profiles.model import ProfileHMM
from hmmlib.profiles.parameters import Row, node_keys
from hmmlib.profiles.transfer_matrices import ENTRIES, TransferMatrix, U, mirrored, normalised
from hmmlib.tools.equivalence.certificate import joint_system
from hmmlib.tools.equivalence.modular import Futures, primes, reductions
from hmmlib.tools.equivalence.reachable import Reachable, Transitions
from hmmlib.tools.identifiability.swaps import Swaps

_STEPS = [fmpq(sign, 8**size) for size in (1, 2, 3, 5, 8, 13) for sign in (1, -1)]
_LONGEST_REVERSAL = 500  # The reversed fractions grow with the length, so the time grows as its square.


class Change(NamedTuple):
    """New transitions and emission rows, by node, and in words why no sequence can tell.

    Node n + 1 makes the profile longer.
    """

    cause: str
    nodes: Mapping[int, Transitions]
    match: Mapping[int, Row] = {}
    insert: Mapping[int, Row] = {}

    def applied_to(self, profile: ProfileHMM) -> ProfileHMM:
        nodes: dict[int, Mapping[str, Fraction]] = dict(enumerate(profile.transitions))
        for k, node in self.nodes.items():
            replaced = {key[0] for key in node}
            nodes[k] = {
                key: value for key, value in nodes.get(k, {}).items() if key[0] not in replaced
            } | node
        match = {**dict(enumerate(profile.match, 1)), **self.match}
        insert = {**dict(enumerate(profile.insert)), **self.insert}
        return ProfileHMM(nodes.values(), match.values(), insert.values(), profile.alphabet, profile.name)


def delete_swaps(swaps: Swaps) -> Iterator[Change]:
    """Every model in which some delete states exchange the insertions before and after them."""
    for swapped, nodes in swaps:
        where = f"position {swapped[0]}" if len(swapped) == 1 else f"{len(swapped)} of the positions"
        cause = (
            f"when a sequence skips {where}, letters inserted just before look like letters inserted just "
            "after, and here the two can trade places"
        )
        yield Change(cause, nodes)


def unused_rows(ours: Reachable) -> Iterator[Change]:
    """Changes to the states that no path visits."""
    for k, node in enumerate(ours.profile.transitions):
        for state in (state for state in "MID" if state not in ours.reached[k]):
            cause = f"no sequence ever visits {state}{k}, so its probabilities can be anything"
            keys = [key for key in node_keys(ours.profile.topology, k, ours.length) if key[0] == state]
            if len(keys) > 1 and node.keys() & keys:
                yield Change(cause, {k: shifted(node, *sorted(keys, key=node.__getitem__)[-2:])})
            if state == "M" and len(row := ours.match[k]) > 1:
                yield Change(cause, {}, {k: tuple(int(i == row.index(min(row))) for i in range(len(row)))})


def equal_futures(ours: Reachable) -> Iterator[Change]:
    """Probability moved between two transitions whose targets go on to emit the same sequences."""
    system, prime = next(reductions(joint_system(ours.profile, ours.profile), primes()))
    future = dict(zip(system.names, Futures(system, prime, ours.length + 4, 3).samples.tolist(), strict=True))
    for k, node in enumerate(ours.nodes):
        for one, other in combinations(ours.edges[k], 2):
            targets = [f"{key[1]}{k + (key[1] != 'I')}" for key in (one, other)]
            if one[0] == other[0] and future.get("a." + targets[0]) == future.get("a." + targets[1]):
                cause = f"states {' and '.join(targets)} have the same future, so either will do"
                yield Change(cause, {k: shifted(node, one, other)})


def shifted(node: Transitions, one: str, other: str) -> Transitions:
    """`node`, with half of the larger of two transitions moved to the smaller."""
    (small, target), (large, source) = sorted((node.get(key, Fraction(0)), key) for key in (one, other))
    return {**node, source: large / 2, target: small + large / 2}


def reversals(ours: Reachable) -> Iterator[Change]:
    """Stretches that emit only background letters, run backwards. No path may skip their ends."""
    cuts = [k for k, reached in enumerate([*ours.reached, "M"]) if "D" not in reached]
    for start, stop in [*pairwise(cuts), *zip(cuts, cuts[2:], strict=False)]:
        rows = [ours.match[k] for k in range(start + 1, stop)]
        rows += [ours.insert[k] for k in range(start, stop) if k in ours.insert]
        if not 1 <= stop - start - 1 <= _LONGEST_REVERSAL or rows.count(rows[0]) < len(rows):
            continue
        matrices = ours.matrices[start:stop]
        backwards = normalised(mirrored(matrices))
        if backwards != matrices and (nodes := ours.allowed(start, backwards)):
            where = f"position {stop - 1}" if stop - start == 2 else f"positions {start + 1} to {stop - 1}"
            yield Change(f"the letters at {where} look inserted, so the gaps there can be reordered", nodes)


def node_exchanges(ours: Reachable) -> Iterator[Change]:
    """Two nodes without deletes that trade places, insert rows and all.

    That needs MI = II at both, and between them a match row in proportion to the difference of their loops.
    """
    for k, row in ours.match.items():
        first, second = ours.nodes[k - 1 : k + 1]
        if all(
            node.keys() == {"MM", "MI", "IM", "II"} and node["MI"] == node["II"] for node in (first, second)
        ):
            before, after, r, s = ours.insert[k - 1], ours.insert[k], first["II"], second["II"]
            if r != s and all(
                (r - s) * q == r * x - s * y for q, x, y in zip(row, before, after, strict=True)
            ):
                cause = (
                    f"the letters at position {k} are just what lets the insertions around it trade places"
                )
                yield Change(cause, {k - 1: second, k: first}, insert={k - 1: after, k: before})


def end_moves(ours: Reachable) -> Iterator[Change]:
    """A step along a curve of equal profiles, at the first or the last match state.

    These are only proposals: they can fail where the two insert rows beside that state differ.
    """
    for k, outer, facing in ((1, 0, list), (ours.length, ours.length, mirrored)):
        if k not in ours.match or outer not in ours.insert:
            continue
        background, matrices = ours.insert[outer], facing(ours.matrices[k - 1 : k + 1])
        if ours.match[k] == background:
            move, cause = _remix, f"position {k} emits background letters, so it can pass for an insertion"
        else:
            move, cause = slide, f"a weaker position {k} that is used more often gives the same sequences"
        for first, second, scale in filter(None, (move(matrices[0], matrices[1], step) for step in _STEPS)):
            row = scaled_row(ours.match[k], background, scale)
            if min(row) >= 0 and (nodes := ours.allowed(k - 1, normalised(facing([first, second])))):
                yield Change(cause, nodes, {k: row})
                break


def scaled_row(row: Row, background: Row, scale: fmpq) -> Row:
    """The row that is `scale` times as far from `background`."""
    return tuple(p + fraction(scale) * (q - p) for p, q in zip(background, row, strict=True))


def slide(
    outer: TransferMatrix, inner: TransferMatrix, step: fmpq
) -> tuple[TransferMatrix, TransferMatrix, fmpq] | None:
    """Hand a share of the match state's background letters to the path through the delete state."""
    enter, skip = outer.numerators["MM"], outer.numerators["MD"]
    tilted = skip + step * skip(1) * (U - 1)
    background = {y: U * enter * inner.numerators["M" + y] for y in "MD"}
    skipping = {y: skip * inner.numerators["D" + y] for y in "MD"}
    if tilted.degree() < 1 or not background["M"] % tilted:
        return None
    share = -(skipping["M"] % tilted)[0] / (background["M"] % tilted)[0]
    parts = {y: divmod(skipping[y] + share * background[y], tilted) for y in "MD"}
    if parts["D"][1] or share == 1:
        return None
    before = outer.replaced(MM=(1 - share) * enter, MD=tilted)
    return before, inner.replaced(DM=parts["M"][0], DD=parts["D"][0]), 1 / (1 - share)


def _remix(
    outer: TransferMatrix, inner: TransferMatrix, step: fmpq
) -> tuple[TransferMatrix, TransferMatrix, fmpq] | None:
    """Tilt the way into a background match state, and solve for the node after it."""
    x, y = (
        inner.numerators[state + "M"][0] * inner.detour("MD")
        - inner.numerators[state + "D"][0] * inner.detour("MM")
        for state in "MD"
    )
    y = y if x or y else fmpq(1)  # With no delete state to follow, any tilt will do.
    enter, skip = outer.numerators["MM"], outer.numerators["MD"]
    tilted = outer.replaced(MM=enter + step * y, MD=skip - step * x * U)
    totals = [U * enter * inner.numerators["M" + to] + skip * inner.numerators["D" + to] for to in "MD"]
    following = node_after(tilted, totals, inner.loop)
    return (tilted, following, fmpq(1)) if following else None


def node_after(first: TransferMatrix, totals: Sequence[fmpq_poly], loop: fmpq) -> TransferMatrix | None:
    """The one matrix that follows `first` and a background state so that their row has these numerators."""
    enter, skip = first.numerators["MM"], first.numerators["MD"]
    left, right = (
        fmpq_mat([[each[power] for each in polys] for power in range(4)])
        for polys in ([U * enter, U**2 * enter, skip, U * skip], totals)
    )
    if not left.det():
        return None
    solved = left.solve(right)
    numerators = {
        key: fmpq_poly([solved[2 * (key[0] == "D") + power, int(key[1] == "D")] for power in (0, 1)])
        for key in ENTRIES
    }
    return TransferMatrix(numerators, loop)
