"""The part of a profile that its paths use, and the freedom that a rival has there."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction

from hmmlib.profiles.model import ProfileHMM
from hmmlib.profiles.parameters import node_keys, reachable_states
from hmmlib.profiles.transfer_matrices import TransferMatrix

Transitions = dict[str, Fraction]


def used_nodes(profile: ProfileHMM) -> list[Transitions]:
    """The transitions out of the states that some path visits."""
    return [
        {key: value for key, value in node.items() if key[0] in reached}
        for node, reached in zip(profile.transitions, reachable_states(profile.transitions), strict=True)
    ]


class Reachable:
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
        self.matrices = [TransferMatrix.of(node) for node in self.nodes]
        self.match = dict(enumerate(profile.match, 1))
        self.insert = {k: row for k, row in enumerate(profile.insert) if "I" in self.reached[k]}
        self.shared_insert = len(set(self.insert.values())) <= 1

    def allowed(self, start: int, matrices: Sequence[TransferMatrix]) -> dict[int, Transitions] | None:
        """The nodes from `start` on that have these matrices, if a rival can have them."""
        nodes = {}
        for k, matrix in enumerate(matrices, start):
            node = matrix.node()
            if node is None or not node.keys() <= set(self.edges[k]):
                return None
            nodes[k] = node
        return nodes
