"""The probability of a word or pattern, in any arithmetic.

The forward recursion runs over the states of the pattern's automaton, in place of a word's positions.
It takes one block at a time through the nodes, and holds only what arrives at the next block.
"""

from __future__ import annotations

import math
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import Any, NamedTuple

from hmmlib.formulas.profile_steps import forward_step
from hmmlib.profiles.arithmetics import Weights
from hmmlib.profiles.parameters import I, Value
from hmmlib.profiles.patterns import Block, automaton, loops


class Arrivals(NamedTuple):
    """The weights of the paths that enter a block with a letter from M_k, and from I_k, by node k."""

    matched: dict[int, Any]
    inserted: dict[int, Any]


def _live_nodes(forced: list[int], blocks: Sequence[Block], open_ended: bool) -> list[range]:
    """For each block and for the end, the nodes that leave room for the match states that no path skips."""
    looping = [number for number, block in enumerate(blocks) if loops(block)]
    first_loop, last_loop = (
        min(looping, default=math.inf),
        math.inf if open_ended else max(looping, default=-1),
    )
    return [
        range(
            bisect_left(forced, forced[-1] - (len(blocks) - read)) if read > last_loop else 0,
            bisect_right(forced, read) if read < first_loop else len(forced),
        )
        for read in range(len(blocks) + 1)
    ]


def _read_one(
    weights: Weights, nodes: range, arriving: Arrivals, match: list[Any], insert: list[Any]
) -> Arrivals:
    """One letter, which M_(k+1) and I_k emit with these chances."""
    (matched, inserted), t, zero = arriving, weights.transitions, weights.zero
    next_matched, next_inserted, d = {}, {}, zero
    for k in nodes:
        to_match, to_insert, d = forward_step(t[k], (matched.pop(k, zero), inserted.pop(k, zero), d))
        next_matched[k + 1], next_inserted[k] = to_match * match[k], to_insert * insert[k]
    return Arrivals(next_matched, next_inserted)


def _read_many(weights: Weights, nodes: range, arriving: Arrivals, block: Block) -> Arrivals:
    """A block with loops. Within a node, inserted letters go round them any number of times."""
    zero, one, states, found = weights.zero, weights.one, range(len(block)), len(block)
    edges = [(state, target, *weights.emissions(on)) for state in states for target, on in block[state]]
    leaving = Arrivals({}, {})
    matched, deleted = [zero for _ in states], [zero for _ in states]
    for k in nodes:
        t = weights.transitions[k]
        matched[0] += arriving.matched.pop(k, zero)
        # The weights in I_k solve a linear system: what arrives, what opens an insertion, and what goes on.
        opening = [forward_step(t, (m, zero, d))[I] for m, d in zip(matched, deleted, strict=True)]
        going_on = forward_step(t, (zero, one, zero))[I]
        matrix = [[one if state == target else zero for state in states] for target in states]
        side = [arriving.inserted.pop(k, zero), *(zero for _ in states[1:])]
        for state, target, _, insert in edges:
            if target != found:
                matrix[target][state] += -1 * going_on * insert[k] / weights.per_letter
                side[target] += opening[state] * insert[k] / weights.per_letter
        standing = zip(matched, weights.solve(matrix, side), deleted, strict=True)
        to_match, to_insert, to_delete = zip(*(forward_step(t, here) for here in standing), strict=True)

        matched, deleted = [zero for _ in states], list(to_delete)
        leaving.matched[k + 1] = leaving.inserted[k] = zero
        for state, target, match, insert in edges:
            if target == found:
                leaving.matched[k + 1] += to_match[state] * match[k]
                leaving.inserted[k] += to_insert[state] * insert[k]
            else:
                matched[target] += to_match[state] * match[k] / weights.per_letter
    return leaving


def probability(weights: Weights, pattern: str, alphabet: str) -> Value:
    """The total probability of the words that match `pattern`."""
    if len(pattern) > (longest := min(weights.max_letters, weights.max_cells // len(weights.transitions))):
        raise ValueError(
            f"{weights.name} probabilities stop at {longest:,} letters for a profile of this length; "
            "log_probability takes longer words"
        )
    blocks, open_ended, zero = automaton(pattern, alphabet), pattern.endswith("*"), weights.zero
    *live, last = _live_nodes(weights.forced, blocks, open_ended)
    arriving = Arrivals({0: weights.one}, {})
    for block, nodes in zip(blocks, live, strict=True):
        if loops(block):
            arriving = _read_many(weights, nodes, arriving, block)
        else:
            arriving = _read_one(weights, nodes, arriving, *weights.emissions(block[0][0][1]))

    if open_ended:  # from here on the model goes its own way, with probability 1
        total = zero
        for k in last:
            total = (
                total + arriving.matched.get(k, zero) + arriving.inserted.get(k, zero)
            ) * weights.per_node[k]
    else:
        certain = [weights.one] * len(weights.transitions)
        total = _read_one(weights, last, arriving, certain, certain).matched.get(len(certain), zero)
    return weights.result(
        total / (math.prod(weights.per_node[: last.stop]) * weights.per_letter ** len(blocks))
    )
