"""What each class of rivals reports, and the names of a profile's parameters."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple

from hmmlib.profiles.model import ProfileHMM
from hmmlib.profiles.parameters import Value, node_keys
from hmmlib.tools.equivalence.reachable import Reachable

Verdict = Literal["identifiable", "locally identifiable", "not identifiable", "undecided"]


class Proof(NamedTuple):
    """What a theorem shows all twins to share: some transitions, and the emission rows of some nodes.

    `obstacle` names the first hypothesis that stopped it short, and is empty if it lists all the twins.
    """

    theorem: str = ""
    transitions: frozenset[tuple[int, str]] = frozenset()
    match: frozenset[int] = frozenset()
    insert: frozenset[int] = frozenset()
    obstacle: str = ""

    def names(self, alphabet: str) -> set[str]:
        rows = [*(f"M{k}" for k in self.match), *(f"I{k}" for k in self.insert)]
        emissions = {f"{row}[{letter}]" for row in rows for letter in alphabet}
        return emissions | {f"{key}[{k}]" for k, key in self.transitions}


class Finding(NamedTuple):
    verdict: Verdict
    basis: str
    reason: str
    proof: Proof
    twins: tuple[ProfileHMM, ...] = ()


def edges(ours: Reachable, *keys: str, nodes: Iterable[int] | None = None) -> frozenset[tuple[int, str]]:
    """The transitions with these keys, or all of them, that a rival may use at these nodes, or at all."""
    places = range(ours.length + 1) if nodes is None else nodes
    return frozenset((k, key) for k in places for key in ours.edges[k] if key in keys or not keys)


def parameters(profile: ProfileHMM, like: Reachable) -> Mapping[str, Value]:
    """The values in `profile` of the parameters that `like` has, by name."""
    transitions = {
        f"{key}[{k}]": profile.transitions[k][key]
        for k in range(like.length + 1)
        for key in node_keys(like.profile.topology, k, like.length)
    }
    rows = {f"M{k}": profile.match[k - 1] for k in like.match}
    rows |= {f"I{k}": profile.insert[k] for k in like.insert}
    return transitions | {
        f"{state}[{letter}]": value
        for state, row in rows.items()
        for letter, value in zip(profile.alphabet, row, strict=True)
    }
