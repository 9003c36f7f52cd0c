"""The part of a profile that its paths use, and the freedom that a rival has there."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from itertools import pairwise, product

from flint import fmpq_poly

from hmmlib.profiles.model import ProfileHMM
from hmmlib.profiles.parameters import node_keys, reachable_states
from hmmlib.tools.equivalence.transfer_matrices import ENTRIES, Gap

Transitions = dict[str, Fraction]
_ONE = fmpq_poly([1])


def used_nodes(profile: ProfileHMM) -> list[Transitions]:
    """The transitions out of the states that some path visits."""
    return [
        {key: value for key, value in node.items() if key[0] in reached}
        for node, reached in zip(profile.transitions, reachable_states(profile.transitions), strict=True)
    ]


class Core:
    """An exact profile without the rows that no path uses.

    `edges[k]` are the transitions that a rival may use at node k: those of the profile's topology that join
    two states which it visits. A transition that happens to be zero is one of them.
    """

    def __init__(self, profile: ProfileHMM) -> None:
        self.profile, self.length = profile, profile.length
        self.reached = reachable_states(profile.transitions)
        self.nodes = used_nodes(profile)
        visited = [*self.reached, "M"]
        self.edges = [
            [
                key
                for key in node_keys(profile.topology, k, self.length)
                if key[0] in visited[k] and key[1] in visited[k + (key[1] != "I")]
            ]
            for k in range(self.length + 1)
        ]
        self.gaps = [Gap.of(node) for node in self.nodes]
        self.match = dict(enumerate(profile.match, 1))
        self.insert = {k: row for k, row in enumerate(profile.insert) if "I" in self.reached[k]}

    def allowed(self, start: int, gaps: Sequence[Gap]) -> dict[int, Transitions] | None:
        """The nodes from `start` on that have these gaps, if a rival can have them."""
        nodes = {}
        for k, gap in enumerate(gaps, start):
            node = gap.node()
            if node is None or not node.keys() <= set(self.edges[k]):
                return None
            nodes[k] = node
        return nodes

    @cached_property
    def swaps(self) -> list[dict[tuple[bool, bool], Transitions]]:
        """Each node's versions in the valid models made by swaps, by whether D_k and D_(k+1) are swapped."""
        ratios = [{False: (_ONE, _ONE)} for _ in range(self.length + 2)]
        for k in range(1, self.length + 1):
            before, after = self.gaps[k - 1].numerators["MD"], self.gaps[k].numerators["DM"]
            alike = self.insert.get(k - 1) == self.insert.get(k)
            if alike and before and after and before * after(1) != after * before(1):
                ratios[k][True] = before / before(1), after / after(1)
        versions = []
        for k, (numerators, loop) in enumerate(self.gaps):
            versions.append({(False, False): self.nodes[k]})
            for choice in set(product(ratios[k], ratios[k + 1])) - {(False, False)}:
                row, column = ({"M": (_ONE, _ONE), "D": ratios[k + i][choice[i]]} for i in (0, 1))
                parts = {
                    x + y: divmod(numerators[x + y] * row[x][0] * column[y][1], row[x][1] * column[y][0])
                    for x, y in product("MD", repeat=2)
                }
                if not any(remainder for _, remainder in parts.values()) and (
                    nodes := self.allowed(k, [Gap({key: parts[key][0] for key in ENTRIES}, loop)])
                ):
                    versions[k][choice] = nodes[k]
        # Keep the versions that lie on a whole path from Begin to End.
        for sweep, near in ((versions, 0), (versions[::-1], 1)):
            for previous, current in pairwise(sweep):
                ends = {choice[1 - near] for choice in previous}
                for choice in [choice for choice in current if choice[near] not in ends]:
                    del current[choice]
        return versions

    def count_swaps(self) -> int:
        """How many other valid models the swaps give."""
        counts = {False: 1}
        for versions in self.swaps:
            counts = {end: sum(counts[a] for a, b in versions if b == end) for end in (False, True)}
        return counts[False] - 1
