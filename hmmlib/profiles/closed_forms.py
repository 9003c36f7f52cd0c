"""Two answers that the 2018 paper's equations give directly, as notebooks 11 and 12 derive them."""

from __future__ import annotations

import numpy as np

from hmmlib.formulas import length
from hmmlib.profiles.model import ProfileHMM
from hmmlib.profiles.transfer_matrices import TransferMatrix


def one_match_twin(profile: ProfileHMM) -> ProfileHMM | None:
    """The other profile with one match state and the same probabilities, or None if it is not a valid one.

    This is the twin of Theorem 2.2. `identifiability` looks for twins of any profile.
    """
    exact = profile.exact
    if exact.length != 1 or sum(map(len, exact.transitions)) != 12 or len(set(exact.insert)) != 1:
        raise ValueError("this twin needs one match state, twelve positive transitions and one insert row")
    first, last = map(TransferMatrix.of, exact.transitions)
    nodes = [matrix and matrix.node() for matrix in (first.swapped(None, last), last.swapped(first, None))]
    if sum(len(node or ()) for node in nodes) != 12 or tuple(nodes) == exact.transitions:
        return None
    return ProfileHMM(filter(None, nodes), exact.match, exact.insert, exact.alphabet)


def sequences_for_length(profile: ProfileHMM, failure: float = 0.05) -> float:
    """How many sequences it takes for the shortest to have n letters, except with probability `failure`.

    This repairs the paper's N'. The result is a whole number, or infinity beyond the range of floats.
    """
    if profile.topology != "no-delete":
        raise ValueError("the shortest word gives the length only of a profile without delete states")
    if not 0 < failure < 1:
        raise ValueError(f"failure must be a probability between 0 and 1, not {failure!r}")
    shortest = profile.arrays.transitions[:, 0, 0].prod()
    with np.errstate(divide="ignore", over="ignore"):
        return max(1.0, float(np.ceil(length.sequences_needed(shortest, failure))))
