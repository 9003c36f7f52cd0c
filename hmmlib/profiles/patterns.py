"""A pattern as an automaton that accepts each matching word along exactly one path."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeAlias

from hmmlib.profiles.alphabets import letter_sets

MAX_SEARCH_STATES = 256

Letters: TypeAlias = tuple[int, ...]
# For each state, where its edges lead and on which letters. The target `len(block)` starts the next block.
Block: TypeAlias = list[list[tuple[int, Letters]]]


def _first_occurrence(part: Sequence[Letters], letters: int) -> Block:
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


def automaton(pattern: str, alphabet: str) -> list[Block]:
    """Read the head, find each middle part at its first occurrence, and guess where the tail starts.

    A word is accepted if it ends on leaving the last block, or, for a final star, at any time after.
    """
    anything = tuple(range(len(alphabet)))
    sets = letter_sets(alphabet) | {"?": anything}
    if unknown := [letter for letter in pattern if letter not in sets and letter != "*"]:
        raise ValueError(f"{unknown[0]!r} is not in the alphabet {alphabet}, nor is it ? or *")
    reading = {letter: [[(1, sets[letter])]] for letter in set(pattern) - {"*"}}
    head, *parts = pattern.split("*")
    blocks = [reading[letter] for letter in head]
    for part in parts[:-1]:
        # Wildcards at a part's ends commute with the stars, and cost nothing outside the search.
        before, inner, after = part.partition(part.strip("?")) if part.strip("?") else (part, "", "")
        blocks += map(reading.__getitem__, before)
        if inner:
            blocks.append(_first_occurrence([sets[letter] for letter in inner], len(alphabet)))
        blocks += map(reading.__getitem__, after)
    if tail := parts[-1] if parts else "":
        blocks += [[[(1, sets[tail[0]]), (0, anything)]], *map(reading.__getitem__, tail[1:])]
    return blocks


def loops(block: Block) -> bool:
    """Whether the block can read any number of letters, and not just one."""
    return len(block) > 1 or any(target == 0 for target, _ in block[0])
