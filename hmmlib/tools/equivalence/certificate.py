"""Two profiles as one system of states, and the exact check that proves them equal.

The future of a state is the distribution of the letters still to come on entering it. A certificate
lists linear relations among the futures of emitting states. If reading any letter turns each relation
into a combination of relations, then all of them hold for every word, by induction on its length.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from hmmlib.profiles.alphabets import letter_sets
from hmmlib.profiles.model import ProfileHMM
from hmmlib.profiles.parameters import STATES, reachable_states

Combination: TypeAlias = dict[int, Any]  # the non-zero coefficient of each state


class System(NamedTuple):
    """The reachable states of two profiles. Begin is silent, and the last state is their shared End.

    Moves never go backwards. `emissions[s]` is None for a silent state.
    """

    names: list[str]
    moves: list[Combination]
    emissions: list[tuple[Any, ...] | None]
    begins: tuple[int, int]
    letters: str

    def over(self, number: Callable[[Fraction], Any]) -> System:
        """The same system with each probability taken into another field."""
        return self._replace(
            moves=[{to: number(value) for to, value in row.items()} for row in self.moves],
            emissions=[row and tuple(map(number, row)) for row in self.emissions],
        )


def joint_system(a: ProfileHMM, b: ProfileHMM) -> System:
    """The states of two exact profiles, interleaved so that corresponding nodes lie side by side."""
    profiles = {"a": a, "b": b}
    places = {"a": np.arange(a.length + 1), "b": _aligned(a, b)}
    states = sorted(
        (
            (side, kind, k)
            for side, profile in profiles.items()
            for k, reached in enumerate(reachable_states(profile.transitions))
            for kind in reached
        ),
        key=lambda state: (places[state[0]][state[2]], state[2], "MDI".index(state[1])),
    )
    index = {state: i for i, state in enumerate(states)}
    index |= {(side, "M", profile.length + 1): len(states) for side, profile in profiles.items()}
    columns = {"a": range(len(a.alphabet)), "b": _columns(a.alphabet, b.alphabet)}

    moves: list[Combination] = []
    emissions: list[tuple[Any, ...] | None] = []
    for side, kind, k in states:
        profile = profiles[side]
        node = profile.transitions[k]
        moves.append(
            {index[side, to, k + (to != "I")]: node[kind + to] for to in STATES if kind + to in node}
        )
        if kind == "D" or (kind, k) == ("M", 0):
            emissions.append(None)
        else:
            row = profile.insert[k] if kind == "I" else profile.match[k - 1]
            emissions.append(tuple(row[column] for column in columns[side]))
    names = [f"{side}.{kind}{k}" for side, kind, k in states]
    begins = index["a", "M", 0], index["b", "M", 0]
    return System([*names, "End"], [*moves, {}], [*emissions, None], begins, a.alphabet)


def _columns(letters: str, alphabet: str) -> list[int]:
    """Where `alphabet` keeps each of `letters`. Their order may differ, and DNA may meet RNA."""
    known = letter_sets(alphabet)
    columns = [known[letter][0] for letter in letters if len(known.get(letter, ())) == 1]
    if len(columns) != len(letters) or sorted(columns) != list(range(len(alphabet))):
        raise ValueError(f"the profiles have different alphabets, {letters} and {alphabet}")
    return columns


def _aligned(a: ProfileHMM, b: ProfileHMM) -> Any:
    """For each node of `b`, the place among the nodes of `a`. Only speed depends on it."""
    blocks = SequenceMatcher(None, [*map(hash, a.match)], [*map(hash, b.match)]).get_matching_blocks()
    anchors = {0: 0} | {j + step: i + step for i, j, size in blocks for step in range(1, size + 1)}
    anchors.setdefault(b.length, a.length)
    return np.interp(range(b.length + 1), list(anchors), list(anchors.values()))


def proves_equality(system: System, relations: Sequence[Combination], number: Callable[[Any], Any]) -> bool:
    """Whether `relations` are closed under every letter, and make the two Begin states equal.

    `number` takes values into the field. The check is quickest with the last relations listed first.
    """
    system, one = system.over(number), number(1)
    relations = [{state: number(value) for state, value in each.items()} for each in relations]
    if any(system.emissions[state] is None for relation in relations for state in relation):
        return False
    span = _Span()
    for state, moves in enumerate(system.moves[:-1]):
        if system.emissions[state] is None:
            span.add({state: -one, **moves})
    for relation in relations:
        span.add(relation)
    for relation in relations:
        for letter in range(len(system.letters)):
            after: Combination = {}
            for state, coefficient in relation.items():
                _add(after, coefficient * system.emissions[state][letter], system.moves[state])  # type: ignore[index]
            if span.add(after):
                return False
    return not span.add(dict(zip(system.begins, (one, -one), strict=True)))


def _add(total: Combination, factor: Any, other: Combination) -> None:
    for state, coefficient in other.items():
        if value := total.pop(state, 0) + factor * coefficient:
            total[state] = value


class _Span:
    """A sparse echelon basis, by each row's first state."""

    def __init__(self) -> None:
        self.rows: dict[int, Combination] = {}

    def add(self, vector: Combination) -> bool:
        """Take `vector` in, and say whether the span grew."""
        vector = {state: value for state, value in vector.items() if value}
        while vector:
            first = min(vector)
            row = self.rows.setdefault(first, vector)
            if row is vector:
                return True
            # Keeping the row that ends sooner spares later vectors a walk down the whole delete chain.
            if max(vector) < max(row):
                self.rows[first], row, vector = vector, vector, row
            _add(vector, -vector[first] / row[first], row)
        return False
