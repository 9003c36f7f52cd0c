"""Whether a profile's distribution determines its parameters."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Literal

from hmmlib.display import summary_html
from hmmlib.profiles.model import ProfileHMM
from hmmlib.profiles.parameters import node_keys
from hmmlib.tools.equivalence.decision import MAX_COMPARED_NODES, equivalent
from hmmlib.tools.equivalence.reachable import Reachable
from hmmlib.tools.identifiability import twins as changes
from hmmlib.tools.identifiability.jacobian import MAX_COLUMNS, column_count, missing_rank
from hmmlib.tools.identifiability.swaps import Swaps
from hmmlib.tools.identifiability.theorems import Proof, best_proof
from hmmlib.tools.identifiability.twins import Change

Verdict = Literal["identifiable", "locally identifiable", "not identifiable", "undecided"]

# Confirming a twin takes time that grows with its length, so long profiles get fewer.
_MOST_TWINS, _TWIN_NODES = 16, 2_000


@dataclass(frozen=True)
class Identifiability:
    """A `verdict`, its `reason` in plain words, and the `basis` on which it rests.

    `twins` are other valid profiles with exactly this distribution. `determined` names the parameters
    proved to be the same in every such profile, and `ambiguous` those that differ in one of `twins`.
    Names are like `"MD[3]"` and `"M3[A]"`. Nothing is claimed of a parameter in neither list.
    """

    verdict: Verdict
    reason: str
    basis: str
    twins: tuple[ProfileHMM, ...]
    determined: tuple[str, ...] = field(repr=False)
    ambiguous: tuple[str, ...] = field(repr=False)

    def _repr_html_(self) -> str:
        rows: dict[str, object] = {"reason": self.reason, "basis": self.basis}
        rows["parameters proved determined"] = f"{len(self.determined):,}"
        if self.twins:
            rows["twins"] = len(self.twins)
            rows["they differ in"] = ", ".join(self.ambiguous[:12]) + ", ..." * (len(self.ambiguous) > 12)
        return summary_html(f"The profile is {self.verdict}", rows)


def identifiability(profile: ProfileHMM) -> Identifiability:
    """Whether unlimited sequences would fix every transition and match emission of `profile`.

    Its rivals are the profiles with its length, `topology` and insert emissions that visit no state which
    it never visits. The verdict is `"identifiable"` if a theorem shows that none has its distribution,
    `"not identifiable"` if one is found and confirmed by `equivalent`, `"locally identifiable"` if the exact
    Jacobian rank excludes only the nearby ones, and otherwise `"undecided"`. Floats are read as in
    `ProfileHMM.exact`.

    The theorems apply at any length, twins are sought up to 5,000 match states, and the rank is computed
    for up to 3,000 directions, which is about 425 Plan7 nodes.
    """
    if not isinstance(profile, ProfileHMM):
        raise TypeError(f"identifiability takes one ProfileHMM, not a {type(profile).__name__}")
    ours = Reachable(profile.exact)
    proof = best_proof(ours)
    wanted = max(1, min(_MOST_TWINS, _TWIN_NODES // (ours.length + 1)))
    twins = dict(islice(_twins(ours, proof), wanted if ours.length <= MAX_COMPARED_NODES else 0))
    values, *others = (_parameters(each, profile.topology) for each in (ours.profile, *twins))
    ambiguous = [name for name, value in values.items() if any(other[name] != value for other in others)]
    fixed = {f"{key}[{k}]" for k, key in proof.transitions}
    determined = [name for name in values if name in fixed or (proof.emissions and name[1].isdigit())]
    verdict, basis, reason = _finding(ours, proof, list(twins.values()), len(determined))
    return Identifiability(verdict, reason, basis, tuple(twins), tuple(determined), tuple(ambiguous))


def _parameters(profile: ProfileHMM, topology: str) -> dict[str, object]:
    transitions = {
        f"{key}[{k}]": node[key]
        for k, node in enumerate(profile.transitions)
        for key in node_keys(topology, k, profile.length)
    }
    return transitions | {
        f"M{k}[{letter}]": q
        for k, row in enumerate(profile.match, 1)
        for letter, q in zip(profile.alphabet, row, strict=True)
    }


def _candidates(ours: Reachable, proof: Proof) -> Iterator[Change]:
    yield from changes.delete_swaps(Swaps(ours))
    yield from changes.unused_rows(ours)
    if proof.obstacle:
        for kind in (changes.end_moves, changes.reversals, changes.equal_futures):
            yield from islice(kind(ours), _MOST_TWINS)


def _twins(ours: Reachable, proof: Proof) -> Iterator[tuple[ProfileHMM, Change]]:
    seen = [ours.profile]
    for change in _candidates(ours, proof):
        if (twin := change.applied_to(ours.profile)) not in seen and equivalent(ours.profile, twin):
            seen.append(twin)
            yield twin, change


def _finding(ours: Reachable, proof: Proof, found: list[Change], determined: int) -> tuple[Verdict, str, str]:
    """The verdict, its basis and its reason."""
    known = f" {determined:,} parameters are proved to be determined all the same." * bool(determined)
    unused = any(changes.unused_rows(ours))
    if found:
        count = (
            "" if proof.obstacle or unused else f" There are exactly {Swaps(ours).count() + 1:,} such models."
        )
        return (
            "not identifiable",
            "confirmed twin",
            f"Other parameters give every sequence the same probability: {found[0].cause}.{count}{known}",
        )
    if not (proof.obstacle or unused or Swaps(ours).count()):
        lacking = any(
            len(edges) < len(node_keys(ours.profile.topology, k, ours.length))
            for k, edges in enumerate(ours.edges)
        )
        return (
            "identifiable",
            proof.theorem,
            "No other model of this length, topology and insert emissions gives the same sequences, so "
            "enough of them would fix every transition and match emission. Some may still need a great many."
            + " The states that this model never visits are left out of the others too."
            * lacking,
        )
    why = f"The theorems do not settle this model, because {proof.obstacle}"
    if ours.length > MAX_COMPARED_NODES or column_count(ours) > MAX_COLUMNS:
        return (
            "undecided",
            "size limit",
            f"{why if proof.obstacle else 'Twins are likely'}. At this size only the theorems can prove "
            f"identifiability: the rank test stops at {MAX_COLUMNS:,} directions, and the search for twins "
            f"at {MAX_COMPARED_NODES:,} match states.{known}",
        )
    if missing := missing_rank(ours):
        return (
            "undecided",
            "rank drop",
            f"{why}. The rank test could not rule out {missing:,} of the ways to change the parameters "
            f"slightly, but no other model with the same sequences was found.{known}",
        )
    return (
        "locally identifiable",
        "Jacobian rank",
        f"Every small change of the parameters changes the sequences. {why}, so a distant model with the "
        f"same sequences is not ruled out, though none was found.{known}",
    )
