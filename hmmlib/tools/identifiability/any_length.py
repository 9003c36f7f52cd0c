"""The verdict among positive profiles of the same topology and any length, by notebook 19's theorems."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain, islice, pairwise

from hmmlib.profiles.model import ProfileHMM
from hmmlib.profiles.parameters import node_keys
from hmmlib.tools.equivalence.decision import MAX_COMPARED_NODES
from hmmlib.tools.equivalence.reachable import Reachable
from hmmlib.tools.identifiability import same_length
from hmmlib.tools.identifiability.finding import Finding, Proof, edges
from hmmlib.tools.identifiability.padding import paddings
from hmmlib.tools.identifiability.swaps import Swaps
from hmmlib.tools.identifiability.theorems import best_proof, dependent_rows, flat_nodes

_MOST_PROPOSALS = 64  # The swaps can be exponentially many, and none of them positive.


def rivals(ours: Reachable) -> str:
    return f"positive {same_length.kind_of(ours)} of any length{same_length.insert_rows(ours)}"


def examine(ours: Reachable) -> Finding:
    topology = ours.profile.topology
    if zero := next(_zeros(ours.profile, topology), ""):
        reason = f"The theorems on other lengths need positive transitions, but {zero}."
        return Finding("undecided", "zero transition", reason, Proof())
    at_this_length = best_proof(ours)
    # Without deletes, the shortest word gives the length.
    proof = at_this_length if topology == "no-delete" else _proof(ours)
    if not proof.obstacle:
        reason = (
            "No other model of this topology with positive transitions gives the same sequences, whatever "
            "its length, so enough of them would fix the length and every transition and emission."
        )
        return Finding("identifiable", proof.theorem, reason, proof)
    proposals = chain(paddings(ours), islice(same_length.changes(ours, at_this_length), _MOST_PROPOSALS))
    positive = (each for each in proposals if not any(_zeros(each.applied_to(ours.profile), topology)))
    if found := same_length.confirmed(ours, positive):
        reason = f"{same_length.SAME_WORDS}: {next(iter(found.values()))}."
        reason += f" {proof.theorem} says what survives." if proof.theorem else ""
        return Finding("not identifiable", "confirmed twin", reason, proof, tuple(found))
    return _open_case(ours, proof, at_this_length)


def _open_case(ours: Reachable, proof: Proof, at_this_length: Proof) -> Finding:
    if ours.profile.topology == "standard":
        reason = (
            f"It has longer twins, but twins are confirmed only up to {MAX_COMPARED_NODES:,} match states."
        )
        return Finding("undecided", "size limit", reason, proof)
    reason = f"The theorems do not settle this model, because {proof.obstacle}. No twin is known."
    if ours.profile.topology == "no-delete" or list(flat_nodes(ours)):
        return Finding("undecided", "no theorem", reason, proof)
    alone = not at_this_length.obstacle and not Swaps(ours).count()
    reason += (
        f" None is shorter{' or of the same length' if alone else ''}, and a longer one would need a node "
        "at which an insertion is opened and extended at exactly the same odds."
    )
    if any(_hiding_places(ours)):
        return Finding("undecided", "Theorem L1", reason, proof)
    reason += " It would also need an insert row that is no linear combination of this model's."
    return Finding("undecided", "Theorem L5", reason, proof)


def _zeros(profile: ProfileHMM, topology: str) -> Iterator[str]:
    for k, node in enumerate(profile.transitions):
        keys = node_keys(topology, k, profile.length)
        yield from (f"transition {key} of node {k} is zero" for key in keys if key not in node)


def _proof(ours: Reachable) -> Proof:
    """For a positive profile with deletes."""
    if not ours.shared_insert:
        return Proof(obstacle="its insert rows differ from node to node")
    insert, inner = frozenset(ours.insert), range(1, ours.length)
    if obstacle := next(_hiding_places(ours), ""):
        return Proof(insert=insert, obstacle=obstacle)
    if ours.profile.topology == "plan7":
        return Proof("Theorem L3", edges(ours), frozenset(ours.match), insert)
    padded = "it can be padded"
    if not _roots_differ(ours):
        flat = set(flat_nodes(ours))
        match = frozenset(k for k in inner[1:] if not flat & {k - 1, k})
        return Proof("Theorem L2", edges(ours, "II", nodes=inner), match, insert, padded)
    keys = ("MM", "II") if ours.length == 2 else ()
    return Proof("Theorem L4", edges(ours, *keys, nodes=inner), frozenset(ours.match), insert, padded)


def _hiding_places(ours: Reachable) -> Iterator[str]:
    """Why a rival's background states might not be confined to its ends, or might do harm there."""
    if ours.length < 2:
        yield "it has only one match state"
    for k in dependent_rows(ours):
        yield f"the match rows from position {k} on, less the insert row, are linearly dependent"
    for k, node in enumerate(ours.nodes[1:-1], 1):
        if node["MM"] * node["DD"] == node["MD"] * node["DM"]:
            yield f"at node {k} a deletion is opened and extended at the same odds"


def _roots_differ(ours: Reachable) -> bool:
    """Whether (R) holds: within two neighbouring nodes, each numerator has a root that no other has."""
    for pair in pairwise(ours.matrices):
        numerators = [each for matrix in pair for each in matrix.numerators.values() if each]
        if len({each[0] / each[1] for each in numerators if each[1]}) < len(numerators):
            return False
    return True
