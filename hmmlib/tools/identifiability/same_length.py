"""The verdict among profiles of the same length and topology."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import islice

from hmmlib.profiles.model import ProfileHMM
from hmmlib.profiles.parameters import node_keys
from hmmlib.tools.equivalence.decision import MAX_COMPARED_NODES, equivalent
from hmmlib.tools.equivalence.reachable import Reachable
from hmmlib.tools.identifiability import twins
from hmmlib.tools.identifiability.finding import Finding, Proof
from hmmlib.tools.identifiability.jacobian import MAX_DIRECTIONS, direction_count, missing_rank
from hmmlib.tools.identifiability.swaps import Swaps
from hmmlib.tools.identifiability.theorems import best_proof
from hmmlib.tools.identifiability.twins import Change

# Confirming a twin takes time that grows with its size, so large profiles get fewer.
_MOST_TWINS, _TWIN_EMISSIONS = 16, 8_000
SAME_WORDS = "Other parameters give every sequence the same probability"


def rivals(ours: Reachable) -> str:
    lacking = any(
        len(edges) < len(node_keys(ours.profile.topology, k, ours.length))
        for k, edges in enumerate(ours.edges)
    )
    unvisited = ", less the states that it never visits" if lacking else ""
    return f"{kind_of(ours)} of the same length{insert_rows(ours)}{unvisited}"


def kind_of(ours: Reachable) -> str:
    return f"{ours.profile.topology.replace('plan', 'Plan')} profiles"


def insert_rows(ours: Reachable) -> str:
    return " with one insert row" if ours.shared_insert else " with any insert rows"


def examine(ours: Reachable) -> Finding:
    proof = best_proof(ours)
    complete = not proof.obstacle and not any(twins.unused_rows(ours))
    others = Swaps(ours).count() if complete else 0
    if found := confirmed(ours, changes(ours, proof)):
        count = f" There are exactly {others + 1:,} such models." if complete else ""
        reason = f"{SAME_WORDS}: {next(iter(found.values()))}.{count}"
        return Finding("not identifiable", "confirmed twin", reason, proof, tuple(found))
    if complete and not others:
        reason = (
            "No other model of this length and topology gives the same sequences, so enough of them would "
            "fix every transition and emission. Some may still need a great many."
        )
        return Finding("identifiable", proof.theorem, reason, proof)
    return _by_rank(ours, proof)


def changes(ours: Reachable, proof: Proof) -> Iterator[Change]:
    """Every kind of twin that `proof` leaves possible."""
    yield from twins.delete_swaps(Swaps(ours))
    yield from twins.unused_rows(ours)
    if proof.obstacle:
        for kind in (twins.end_moves, twins.reversals, twins.node_exchanges, twins.equal_futures):
            yield from islice(kind(ours), _MOST_TWINS)


def confirmed(ours: Reachable, proposals: Iterable[Change]) -> dict[ProfileHMM, str]:
    """The first few different profiles that `equivalent` accepts, each with its cause."""
    size = (ours.length + 1) * len(ours.profile.alphabet)
    wanted = max(1, min(_MOST_TWINS, _TWIN_EMISSIONS // size))
    found: dict[ProfileHMM, str] = {}
    for change in proposals if ours.length <= MAX_COMPARED_NODES else ():
        twin = change.applied_to(ours.profile)
        if twin.length > MAX_COMPARED_NODES or twin == ours.profile or twin in found:
            continue
        if equivalent(ours.profile, twin):
            found[twin] = change.cause
            if len(found) == wanted:
                break
    return found


def _by_rank(ours: Reachable, proof: Proof) -> Finding:
    why = f"The theorems do not settle this model, because {proof.obstacle}"
    if ours.length > MAX_COMPARED_NODES or direction_count(ours) > MAX_DIRECTIONS:
        reason = (
            f"{why if proof.obstacle else 'Twins are likely'}. At this size only the theorems can prove "
            f"identifiability: the rank test stops at {MAX_DIRECTIONS:,} directions, and the search for "
            f"twins at {MAX_COMPARED_NODES:,} match states."
        )
        return Finding("undecided", "size limit", reason, proof)
    if missing := missing_rank(ours):
        reason = (
            f"{why}. The rank test could not rule out {missing:,} of the ways to change the parameters "
            "slightly, but no other model with the same sequences was found."
        )
        return Finding("undecided", "rank drop", reason, proof)
    reason = (
        f"Every small change of the parameters changes the sequences. {why}, so a distant model with the "
        "same sequences is not ruled out, though none was found."
    )
    return Finding("locally identifiable", "Jacobian rank", reason, proof)
