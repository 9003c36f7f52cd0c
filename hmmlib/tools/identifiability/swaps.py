"""The profiles in which some delete states exchange the insertions before and after them."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise, product
from typing import TypeAlias

from hmmlib.tools.equivalence.reachable import Reachable, Transitions

# A node's transitions, by whether D_k and D_(k+1) are swapped.
Versions: TypeAlias = dict[tuple[bool, bool], Transitions]


class Swaps:
    """Each node's `versions` in the valid profiles that swaps give, the profile itself included."""

    def __init__(self, ours: Reachable) -> None:
        options = [[False, True] if _can_swap(ours, k) else [False] for k in range(ours.length + 2)]
        self.versions = [_versions(ours, k, options) for k in range(ours.length + 1)]
        # Keep the versions that lie on a whole path from Begin to End.
        for sweep, near in ((self.versions, 0), (self.versions[::-1], 1)):
            for previous, current in pairwise(sweep):
                ends = {choice[1 - near] for choice in previous}
                for choice in [choice for choice in current if choice[near] not in ends]:
                    del current[choice]

    def count(self) -> int:
        """How many other profiles there are."""
        counts = {False: 1}
        for versions in self.versions:
            counts = {end: sum(counts[a] for a, b in versions if b == end) for end in (False, True)}
        return counts[False] - 1

    def __iter__(self) -> Iterator[tuple[list[int], dict[int, Transitions]]]:
        """For each other profile, the swapped delete states and the nodes that change."""
        pending = [[False]]
        while pending:
            path = pending.pop()
            if len(path) <= len(self.versions):
                pending += [
                    [*path, b] for a, b in sorted(self.versions[len(path) - 1])[::-1] if a == path[-1]
                ]
            elif any(path):
                nodes = {k: self.versions[k][pair] for k, pair in enumerate(pairwise(path)) if any(pair)}
                yield [k for k, taken in enumerate(path) if taken], nodes


def _can_swap(ours: Reachable, k: int) -> bool:
    """Whether D_k lies between inserts that emit alike, and a swap there would change anything."""
    if not 1 <= k <= ours.length or ours.insert.get(k - 1) != ours.insert.get(k):
        return False
    entering, leaving = ours.matrices[k - 1].numerators["MD"], ours.matrices[k].numerators["DM"]
    return bool(entering * leaving(1) != leaving * entering(1))


def _versions(ours: Reachable, k: int, options: list[list[bool]]) -> Versions:
    versions = {(False, False): ours.nodes[k]}
    for first, second in list(product(options[k], options[k + 1]))[1:]:
        matrix = ours.matrices[k].swapped(
            ours.matrices[k - 1] if first else None, ours.matrices[k + 1] if second else None
        )
        if matrix and (nodes := ours.allowed(k, [matrix])):
            versions[first, second] = nodes[k]
    return versions
