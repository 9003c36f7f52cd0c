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
from hmmlib.profiles.inference.exact_cost import Budget, check_search, residues_pay
from hmmlib.profiles.parameters import I, Value
from hmmlib.profiles.patterns import Block, Letters, automaton, loops

_NODES_A_CHECK = 32


class Arrivals(NamedTuple):
    """The weights of the paths that enter a block with a letter from M_k, and from I_k, by node k."""

    matched: dict[int, Any]
    inserted: dict[int, Any]


def _live_nodes(forced: list[int], blocks: Sequence[Block], open_ended: bool) -> list[range]:
    """For each block and for the end, the nodes that leave room for the match states that no path skips."""
    looping = [number for number, block in enumerate(blocks) if loops(block)]
    first_loop = min(looping, default=math.inf)
    last_loop = math.inf if open_ended else max(looping, default=-1)
    return [
        range(
            bisect_left(forced, forced[-1] - (len(blocks) - read)) if read > last_loop else 0,
            bisect_right(forced, read) if read < first_loop else len(forced),
        )
        for read in range(len(blocks) + 1)
    ]


def _read_one(
    weights: Weights, nodes: range, arriving: Arrivals, match: list[Any], insert: list[Any], budget: Budget
) -> Arrivals:
    """One letter, which M_(k+1) and I_k emit with these chances."""
    (matched, inserted), t, zero = arriving, weights.transitions, weights.zero
    next_matched, next_inserted, d = {}, {}, zero
    for k in nodes:
        to_match, to_insert, d = forward_step(t[k], (matched.pop(k, zero), inserted.pop(k, zero), d))
        next_matched[k + 1], next_inserted[k] = to_match * match[k], to_insert * insert[k]
        if k % _NODES_A_CHECK == _NODES_A_CHECK // 2:
            budget.spend(_NODES_A_CHECK, to_match, len(matched) + len(next_matched))
    return Arrivals(next_matched, next_inserted)


def _read_many(weights: Weights, nodes: range, arriving: Arrivals, block: Block, budget: Budget) -> Arrivals:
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
        check_search(_cells_a_node(block) * (nodes.stop - k), len(block), nodes.stop - k, matrix[0][0])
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
        budget.spend(_cells_a_node(block), sum(to_match), len(arriving.matched) + len(leaving.matched))
    return leaving


def _cells_a_node(block: Block) -> int:
    """What a node costs in this block, roughly, as a number of cells of a plain word."""
    return len(block) * (8 + len(block) // 4) if loops(block) else 1


def _by_blocks(weights: Weights, blocks: Sequence[Block], live: Sequence[range], open_ended: bool) -> Any:
    budget = Budget(
        sum(len(nodes) * _cells_a_node(block) for block, nodes in zip(blocks, live, strict=False))
    )
    arriving, zero = Arrivals({0: weights.one}, {}), weights.zero
    for block, nodes in zip(blocks, live, strict=False):
        if loops(block):
            arriving = _read_many(weights, nodes, arriving, block, budget)
        else:
            arriving = _read_one(weights, nodes, arriving, *weights.emissions(block[0][0][1]), budget)
    if not open_ended:
        certain = [weights.one] * len(weights.transitions)
        return _read_one(weights, live[-1], arriving, certain, certain, budget).matched.get(
            len(certain), zero
        )
    total = zero  # From here on the model goes its own way, with probability 1.
    for k in live[-1]:
        total = (total + arriving.matched.get(k, zero) + arriving.inserted.get(k, zero)) * weights.per_node[k]
    return total


def _by_residues(weights: Weights, word: Sequence[Block], bits: int) -> Any:
    from hmmlib.profiles.inference.residues import integer_weight

    codes: dict[Letters, int] = {}
    coded = [codes.setdefault(letters, len(codes)) for [[(_, letters)]] in word]
    return integer_weight(weights.transitions, [*map(weights.emissions, codes)], coded, bits)


def _product(factors: Sequence[Any]) -> Any:
    """By halves, since multiplying a long number again and again takes quadratic time."""
    half = len(factors) // 2
    return _product(factors[:half]) * _product(factors[half:]) if half > 16 else math.prod(factors)


def probability(weights: Weights, pattern: str, alphabet: str) -> Value:
    """The total probability of the words that match `pattern`."""
    if len(pattern) > (longest := min(weights.max_letters, weights.max_cells // len(weights.transitions))):
        raise ValueError(
            f"{weights.name} probabilities stop at {longest:,} letters for a profile of this length; "
            "log_probability takes longer words"
        )
    blocks, open_ended = automaton(pattern, alphabet), pattern.endswith("*")
    live = _live_nodes(weights.forced, blocks, open_ended)
    scale = _product(weights.per_node[: live[-1].stop]) * weights.per_letter ** len(blocks)
    if weights.integers and not any(map(loops, blocks)):
        bits = scale.height_bits()  # no probability is above 1
        if residues_pay(len(blocks), len(weights.transitions), sum(map(len, live)), bits, open_ended):
            return weights.result(_by_residues(weights, blocks, bits) / scale)
    return weights.result(_by_blocks(weights, blocks, live, open_ended) / scale)
