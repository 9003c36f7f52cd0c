"""Two answers that the 2018 paper's equations give directly, as notebooks 11 and 12 derive them."""

from __future__ import annotations

import numpy as np

from hmmlib.formulas import length
from hmmlib.profiles.model import ProfileHMM
from hmmlib.profiles.transfer_matrices import TransferMatrix


def one_match_twin(profile: ProfileHMM) -> ProfileHMM | None:
    """The other profile with one match state and the same probabilities, or None if it is not a valid one.

    `identifiability` looks for twins of any profile.

    Parameters
    ----------
    profile : ProfileHMM
        With one match state, all twelve transitions positive, and one insert row.

    Returns
    -------
    ProfileHMM or None
        In exact fractions.

    References
    ----------
    Pattabiraman and Warnow (2018), Theorem 2.2. Notebook 11.

    Examples
    --------
    >>> first = {"MM": 0.5, "MI": 0.3, "MD": 0.2, "IM": 0.4, "II": 0.4, "ID": 0.2}
    >>> last = {"MM": 0.6, "MI": 0.4, "IM": 0.6, "II": 0.4, "DM": 0.7, "DI": 0.3}
    >>> profile = hmmlib.ProfileHMM([first, last], [[0.7, 0.1, 0.1, 0.1]]).exact
    >>> twin = hmmlib.profiles.closed_forms.one_match_twin(profile)
    >>> twin == profile, twin.probability("GAT") == profile.probability("GAT")
    (False, True)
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

    Parameters
    ----------
    profile : ProfileHMM
        Without delete states.
    failure : float
        The chance that is allowed of seeing only longer words.

    Returns
    -------
    float
        A whole number, or infinity beyond the range of floats.

    References
    ----------
    Notebook 12, which repairs the N' of Pattabiraman and Warnow (2018).

    Examples
    --------
    >>> gap = {"MM": 0.5, "MI": 0.5, "IM": 0.5, "II": 0.5}
    >>> profile = hmmlib.ProfileHMM([gap] * 4, [[0.25] * 4] * 3)
    >>> hmmlib.profiles.closed_forms.sequences_for_length(profile)
    47.0
    """
    if profile.topology != "no-delete":
        raise ValueError("the shortest word gives the length only of a profile without delete states")
    if not 0 < failure < 1:
        raise ValueError(f"failure must be a probability between 0 and 1, not {failure!r}")
    shortest = profile.arrays.transitions[:, 0, 0].prod()
    with np.errstate(divide="ignore", over="ignore"):
        return max(1.0, float(np.ceil(length.sequences_needed(shortest, failure))))
