"""The stationary law of a Markov background's contexts, however slowly the chain mixes.

Context `c` is followed, on `base`, by context `(4 * c + base) % size`. Nothing here subtracts one probability
from another, so a chain that is nearly two separate chains loses no digits.
"""

import numpy as np

from hmmlib.compiling import kernel
from hmmlib.sites.runs import Floats

_TINY = 1e-300
_FORGETFUL = 1e-3  # iterating such a chain leaves an error of under 1e-10, and usually far less


@kernel
def stationary_law(transitions: Floats) -> Floats:
    """The long-run frequency of each context."""
    # For the 4,096 contexts of order 6, elimination takes hundreds of times as long as iteration.
    if len(transitions) > 64 and _forgetting(transitions) > _FORGETFUL:
        return _by_iteration(transitions)
    return _by_elimination(transitions)


@kernel
def _by_elimination(transitions: Floats) -> Floats:
    """Gaussian elimination as Grassmann, Taksar and Heyman arrange it: each pivot is a sum of outflows."""
    size = len(transitions)
    moves, law = np.zeros((size, size)), np.ones(size)
    for context in range(size):
        for base in range(4):
            moves[context, (4 * context + base) % size] += transitions[context, base]
    for last in range(size - 1, 0, -1):
        onward = moves[last, :last]
        outflow = max(onward.sum(), _TINY)
        for context in range(last):
            if moves[context, last] > 0:
                through = moves[context, last] = moves[context, last] / outflow
                row = moves[context]
                for other in range(last):
                    row[other] += through * onward[other]
    for last in range(1, size):
        inflow = 0.0
        for context in range(last):
            inflow += law[context] * moves[context, last]
        law[last] = inflow
        law[: last + 1] /= 1 + inflow
    return np.maximum(law, _TINY)


@kernel
def _forgetting(transitions: Floats) -> float:
    """The probability that all starting contexts have in common, once a whole new context is written."""
    size, replaced = len(transitions), 1
    least = np.ones(size)
    while replaced < size:
        flows = (least.reshape(-1, 1) * transitions).reshape(4, size)
        least = np.minimum(np.minimum(flows[0], flows[1]), np.minimum(flows[2], flows[3]))
        replaced *= 4
    return least.sum()


@kernel
def _by_iteration(transitions: Floats) -> Floats:
    size = len(transitions)
    law, flows = np.full(size, 1 / size), np.empty(4 * size)
    for _ in range(int(40 * np.log2(size) / _FORGETFUL)):  # enough to forget all but e^-80 of the start
        for i in range(4 * size):
            flows[i] = law[i >> 2] * transitions[i >> 2, i & 3]
        change = 0.0
        for c in range(size):
            inflow = max(flows[c] + flows[size + c] + flows[2 * size + c] + flows[3 * size + c], _TINY)
            law[c], change = inflow, max(change, abs(inflow / law[c] - 1))
        if change < 1e-14:
            break
    return law / law.sum()
