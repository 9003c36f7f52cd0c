"""The probability of a word or pattern, in exact, symbolic or unbounded floating-point arithmetic.

A pattern becomes an automaton that accepts each matching word along exactly one path. The forward
recursion then runs node by node over the automaton's states, in place of a word's positions.
"""

from __future__ import annotations

import math
import sys
from collections.abc import Callable, Sequence
from decimal import MIN_EMIN, Context
from fractions import Fraction
from itertools import accumulate
from typing import TYPE_CHECKING, Any, NamedTuple

import flint

from hmmlib.profiles.alphabets import letter_sets
from hmmlib.profiles.parameters import KEYS, Value

if TYPE_CHECKING:
    from hmmlib.profiles.model import ProfileHMM

MAX_SEARCH_STATES = 256
MAX_SYMBOLIC_TERMS = 1_000_000
# The most letters in a pattern, and the most letters times nodes.
LIMITS = {"symbolic": (60, 2_500), "exact": (20_000, 10_000_000), "float": (1_000_000, 10_000_000)}
Letters = tuple[int, ...]


class Automaton(NamedTuple):
    """States in blocks. An edge stays in its block, or goes to the first state of the next."""

    blocks: list[range]
    edges: list[list[tuple[int, Letters]]]
    open_ended: bool  # the last state accepts whatever follows


def _first_occurrence(part: Sequence[Letters], letters: int) -> list[list[tuple[int, Letters]]]:
    """The deterministic search for `part`. A state is the set of its prefixes that have just been read."""
    fits = [sum(2 << i for i, allowed in enumerate(part) if a in allowed) for a in range(letters)]
    states, moves = [1], []
    for prefixes in states:
        targets: dict[int, Letters] = {}
        for a in range(letters):
            following = (prefixes << 1) & fits[a] | 1
            if following >> len(part):
                following = 0  # found
            elif following not in states:
                states.append(following)
            targets[following] = (*targets.get(following, ()), a)
        moves.append(targets)
        if len(states) > MAX_SEARCH_STATES:
            raise ValueError(
                f"a part of the pattern between two stars needs over {MAX_SEARCH_STATES} search states; "
                "shorten it or use fewer ? inside it"
            )
    number = {prefixes: i for i, prefixes in enumerate([*states, 0])}
    return [[(number[target], on) for target, on in targets.items()] for targets in moves]


def automaton(pattern: str, alphabet: str) -> Automaton:
    """Read the head, find each middle part at its first occurrence, and guess where the tail starts."""
    anything = tuple(range(len(alphabet)))
    sets = letter_sets(alphabet) | {"?": anything}
    if unknown := [letter for letter in pattern if letter not in sets and letter != "*"]:
        raise ValueError(f"{unknown[0]!r} is not in the alphabet {alphabet}, nor is it ? or *")
    head, *parts = pattern.split("*")
    # Each block lists its states' edges, with targets counted from the block's start.
    local = [[[(1, sets[letter])]] for letter in head]
    for part in parts[:-1]:
        # Wildcards at a part's ends commute with the stars, and cost nothing outside the search.
        local += [[[(1, anything)]]] * (len(part) - len(core := part.lstrip("?")))
        if inner := core.rstrip("?"):
            local.append(_first_occurrence([sets[letter] for letter in inner], len(alphabet)))
        local += [[[(1, anything)]]] * (len(core) - len(inner))
    tail = parts[-1] if parts else ""
    local += [[[(1, sets[letter])] + [(0, anything)] * (i == 0)] for i, letter in enumerate(tail)]
    local.append([[]])
    blocks: list[range] = []
    edges: list[list[tuple[int, Letters]]] = []
    for block in local:
        blocks.append(range(start := len(edges), start + len(block)))
        edges += [[(start + target, on) for target, on in state] for state in block]
    return Automaton(blocks, edges, pattern.endswith("*"))


class Weights(NamedTuple):
    """A profile's parameters in one arithmetic.

    Rational ones are scaled to integers, which spares a gcd at every step: each letter that moves the
    automaton on a block carries a factor `per_letter`, and node k a factor `per_node[k]`.
    """

    transitions: list[list[Any]]
    match: list[list[Any]]  # row k is emitted on leaving node k
    insert: list[list[Any]]
    per_letter: Any
    per_node: list[Any]
    solve: Callable[[list[list[Any]], list[Any]], Sequence[Any]]


def _denominator(row: Sequence[Fraction]) -> int:
    return math.lcm(*(value.denominator for value in row))


def _rational_weights(profile: ProfileHMM) -> Weights:
    nodes = [[node[key] for key in KEYS] for node in profile.transitions]
    steps, columns = [_denominator(node) for node in nodes], [*map(_denominator, profile.match), 1]
    letter = math.lcm(*(step * _denominator(row) for step, row in zip(steps, profile.insert, strict=True)))
    if letter.bit_length() > 2_000:  # unrelated denominators: lowest terms are smaller
        letter, steps, columns = 1, [1] * len(nodes), [1] * len(nodes)

    def scaled(value: Fraction, factor: int, divisor: int = 1) -> flint.fmpq:
        return flint.fmpq(value.numerator * factor, value.denominator * divisor)

    return Weights(
        [
            [
                scaled(value, step * (column if key[1] == "D" else 1))
                for key, value in zip(KEYS, node, strict=True)
            ]
            for node, step, column in zip(nodes, steps, columns, strict=True)
        ],
        [[scaled(value, letter * columns[k]) for value in row] for k, row in enumerate(profile.match)],
        [[scaled(value, letter, steps[k]) for value in row] for k, row in enumerate(profile.insert)],
        flint.fmpq(letter),
        [flint.fmpq(step * column) for step, column in zip(steps, columns, strict=True)],
        lambda matrix, side: flint.fmpq_mat(matrix).solve(flint.fmpq_mat(len(side), 1, side)).entries(),
    )


def weights(profile: ProfileHMM) -> Weights:
    """The parameters as sympy expressions, as flint's rationals, or as its floats with unbounded exponent."""
    if profile.arithmetic == "exact":
        return _rational_weights(profile)
    tables: Sequence[Any]
    if profile.arithmetic == "symbolic":
        import sympy

        number = sympy.sympify
        tables = [[node[key] for key in KEYS] for node in profile.transitions], profile.match, profile.insert

        def solve(matrix: list[list[Any]], side: list[Any]) -> Sequence[Any]:
            return list(sympy.Matrix(matrix).LUsolve(sympy.Matrix(side), iszerofunc=lambda entry: entry == 0))
    else:
        number, arrays = flint.arb, profile.arrays
        tables = arrays.transitions.reshape(-1, 9).tolist(), arrays.match.tolist(), arrays.insert.tolist()

        def solve(matrix: list[list[Any]], side: list[Any]) -> Sequence[Any]:
            column = flint.arb_mat(len(side), 1, side)
            return flint.arb_mat(matrix).solve(column, algorithm="approx").entries()

    nodes, match, insert = ([[number(value) for value in row] for row in table] for table in tables)
    return Weights(nodes, match, insert, number(1), [number(1)] * len(nodes), solve)


def _live_blocks(profile: ProfileHMM, pattern: str, blocks: int) -> list[slice]:
    """For each node, the blocks that leave room for the match states which no path can skip."""
    forced = [0, *accumulate(not node.keys() & {"MD", "ID", "DD"} for node in profile.transitions[:-1])]
    head, star, _ = pattern.partition("*")
    if star:
        return [slice(min(before, len(head)), blocks) for before in forced]
    return [slice(before, max(blocks - (forced[-1] - before), 0)) for before in forced]


def _forward(profile: ProfileHMM, scaled: Weights, pattern: str) -> Any:
    blocks, edges, open_ended = automaton(pattern, profile.alphabet)
    zero, last, letters = scaled.per_letter * 0, len(edges) - 1, len(profile.alphabet)
    classes = {on for state in edges for _, on in state}
    looping = {block.start for block in blocks if any(to in block for s in block for to, _ in edges[s])}

    def emission(row: Sequence[Any]) -> dict[Letters, Any]:
        symbolic = profile.arithmetic == "symbolic"  # free symbols are taken to sum to 1
        return {on: 1 if symbolic and len(on) == letters else sum(row[a] for a in on) for on in classes}

    # Each dict maps a state of the automaton to the weight of being there, and in this node's M, I or D.
    matched, total = {0: zero + 1}, zero
    deleted: dict[int, Any] = {}
    for k, live in enumerate(_live_blocks(profile, pattern, len(blocks) - open_ended)):
        mm, mi, md, im, ii, id_, dm, di, dd = scaled.transitions[k]
        if not profile.transitions[k].keys() & {"IM", "ID"}:
            ii = zero  # nothing enters this insert state, whatever its row says
        insert = emission(scaled.insert[k])
        match = emission(scaled.match[k]) if k < profile.length else dict.fromkeys(classes, zero)
        inserted: dict[int, Any] = {}
        next_matched: dict[int, Any] = {}
        next_deleted: dict[int, Any] = {}
        for block in blocks[live]:
            if block.start in looping:
                # Inserted letters can go round the block any number of times: a linear system.
                matrix = [[zero + int(s == t) for s in block] for t in block]
                side = [inserted.get(s, zero) for s in block]
                for s in block:
                    entering = mi * matched.get(s, zero) + di * deleted.get(s, zero)
                    for to, on in edges[s]:
                        if to in block:
                            matrix[to - block.start][s - block.start] -= ii * insert[on] / scaled.per_letter
                            side[to - block.start] += entering * insert[on] / scaled.per_letter
                inserted.update(zip(block, scaled.solve(matrix, side), strict=True))
            for s in block:
                m, i = matched.pop(s, zero), inserted.pop(s, zero)
                to_insert, to_match = mi * m + ii * i, mm * m + im * i
                if deleted or md != 0 or id_ != 0:
                    d = deleted.pop(s, zero)
                    to_insert, to_match = to_insert + di * d, to_match + dm * d
                    next_deleted[s] = md * m + id_ * i + dd * d
                for to, on in edges[s]:
                    if to == block.stop:
                        inserted[to] = inserted.get(to, zero) + to_insert * insert[on]
                    weight = match[on] if to == block.stop else match[on] / scaled.per_letter
                    next_matched[to] = next_matched.get(to, zero) + to_match * weight
                if s == last and k == profile.length:
                    total = to_match
        if open_ended:  # from here on the model goes its own way, with probability 1
            total = (total + matched.get(last, zero) + inserted.get(last, zero)) * scaled.per_node[k]
        matched, deleted = next_matched, next_deleted
    return total / (math.prod(scaled.per_node) * scaled.per_letter ** (len(blocks) - 1))


def _written_size(expression: Any, known: dict[int, int]) -> int:
    """How many symbols and numbers it takes to write out an expression whose parts are shared."""
    if id(expression) not in known:
        known[id(expression)] = sum(_written_size(part, known) for part in expression.args) or 1
    return known[id(expression)]


def probability(profile: ProfileHMM, scaled: Weights, pattern: str) -> Value:
    """The total probability of the words that match `pattern`."""
    letters, cells = LIMITS[profile.arithmetic]
    if len(pattern) > (longest := min(letters, cells // (profile.length + 1))):
        raise ValueError(
            f"{profile.arithmetic} probabilities stop at {longest:,} letters for a profile of this length; "
            "log_probability takes longer words"
        )
    total = _forward(profile, scaled, pattern)
    if profile.arithmetic == "symbolic":
        if _written_size(total, {}) > MAX_SYMBOLIC_TERMS:
            raise ValueError(
                f"the formula has over {MAX_SYMBOLIC_TERMS:,} terms; put numbers for some symbols"
            )
        return total
    if profile.arithmetic == "exact":
        return Fraction(int(total.p), int(total.q))
    mantissa, exponent = map(int, total.mid().man_exp())
    if not mantissa or float(total) >= sys.float_info.min:
        return float(total)
    wide = Context(prec=17, Emin=MIN_EMIN)
    return wide.multiply(mantissa, wide.power(2, exponent))
