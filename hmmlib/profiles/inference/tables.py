"""A profile and its records as the compiled recursions read them, and notebook 9's steps for those.

Row i of a recursion comes after i letters. Row 0 reads the start code, which only M_0 emits.
"""

from __future__ import annotations

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from hmmlib.compiling import inlined
from hmmlib.formulas import profile_steps
from hmmlib.profiles.parameters import Arrays, I, M

Floats: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.int64]
Codes: TypeAlias = NDArray[np.uint8]

forward_step = inlined(profile_steps.forward_step)
backward_step = inlined(profile_steps.backward_step)
step_gradient = inlined(profile_steps.step_gradient)


class Tables(NamedTuple):
    """Probabilities, their logarithms, or with a further first axis the counts of their use."""

    transitions: Floats  # (nodes, 9), in the order of KEYS
    emissions: Floats  # (codes + 1, nodes, 2), of M_k and I_k; the last code is the start code


class Batch(NamedTuple):
    """Records in groups of `LANES`, by where they lie in `codes`."""

    codes: Codes
    starts: Indices  # (groups, LANES)
    lengths: Indices  # (groups, LANES), ascending within a group


def tabulate(arrays: Arrays, members: Floats) -> Tables:
    """The tables for codes that stand for the letters that `members` marks."""
    emissions = np.zeros((len(members) + 1, len(arrays.transitions), 2))
    emissions[:-1, 1:, M] = members @ arrays.match.T
    emissions[:-1, :, I] = members @ arrays.insert.T
    emissions[-1, 0, M] = 1.0
    return Tables(np.array(arrays.transitions, order="C").reshape(-1, 9), emissions)


def logarithms(profile: Tables) -> Tables:
    """The log of every entry."""
    with np.errstate(divide="ignore"):
        return Tables(*map(np.log, profile))


def by_parameter(counts: Tables, arrays: Arrays, members: Floats) -> Arrays:
    """Counts by letter. An ambiguous code is shared among its letters, as their probabilities say."""
    size = members.shape[1]

    def by_letter(by_code: Floats, rows: Floats) -> Floats:
        if len(members) == size:
            return by_code
        totals = rows @ members[size:].T
        shared = by_code[..., size:] / np.where(totals, totals, 1) @ members[size:]
        return by_code[..., :size] + rows * shared

    emitted = counts.emissions[..., :-1, :, :].swapaxes(-3, -2)
    return Arrays(
        counts.transitions.reshape(*counts.transitions.shape[:-1], 3, 3),
        by_letter(emitted[..., 1:, :, M], arrays.match),
        by_letter(emitted[..., I], arrays.insert),
    )


@inlined
def node(transitions: Floats, k: int, number: Any) -> tuple[Any, ...]:
    """The nine transitions of node k, each as a `number`."""
    return (
        number(transitions[k, 0]), number(transitions[k, 1]), number(transitions[k, 2]),
        number(transitions[k, 3]), number(transitions[k, 4]), number(transitions[k, 5]),
        number(transitions[k, 6]), number(transitions[k, 7]), number(transitions[k, 8]),
    )  # fmt: skip
