"""The profile HMM."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import NDArray

from hmmlib.display import draw, summary_html
from hmmlib.profiles.alphabets import checked_alphabet
from hmmlib.profiles.parameters import (
    KEYS,
    STATES,
    TOPOLOGIES,
    Arrays,
    Node,
    Row,
    Value,
    checked_emissions,
    checked_transitions,
    exact_row,
    is_symbolic,
)
from hmmlib.seeds import Seed, generator
from hmmlib.sequences import Sequences, SequencesLike, as_sequences

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from hmmlib.profiles.information import ProfileInformation
    from hmmlib.profiles.layout import InsertRule
    from hmmlib.profiles.patterns import Weights

MAX_LENGTH = 100_000


@dataclass(frozen=True, init=False, repr=False)
class ProfileHMM:
    """A profile hidden Markov model with n match states, which emits whole words from Begin to End.

    `transitions[k]`, k = 0..n, maps `"XY"` to the probability of going from state X of node k to I_k
    (Y = I) or to M_(k+1), D_(k+1). M_0 is Begin, M_(n+1) is End, and an absent key is 0. `match` has a
    row for each of M_1..M_n. `insert` is one row, or n + 1 rows; None is uniform. It is kept as n + 1 rows.

    Values may be ints, Fractions, strings like `"1/3"`, sympy expressions or floats. Every row must sum
    to 1: exactly, or within 1e-5 if it holds floats. Rows of free symbols are taken to.
    """

    transitions: tuple[Node, ...]
    match: tuple[Row, ...]
    insert: tuple[Row, ...]
    alphabet: str
    name: str | None = field(compare=False)  # a label, and no part of the model

    def __init__(
        self,
        transitions: Iterable[Mapping[str, Value]],
        match: Iterable[Iterable[Value]],
        insert: Iterable[Value] | None = None,
        alphabet: str = "ACGT",
        name: str | None = None,
    ) -> None:
        model = f"model {name!r}, " if name else ""
        alphabet, nodes, columns = checked_alphabet(alphabet), list(transitions), list(match)
        if len(columns) > MAX_LENGTH:
            raise ValueError(f"{model}{len(columns):,} match states exceed the limit of {MAX_LENGTH:,}")
        if len(nodes) != len(columns) + 1:
            raise ValueError(
                f"{model}{len(columns)} match rows need {len(columns) + 1} nodes of transitions, "
                f"from Begin on, not {len(nodes)}"
            )
        gaps: list[Any] = [Fraction(1, len(alphabet))] * len(alphabet) if insert is None else list(insert)
        if not gaps or isinstance(gaps[0], str) or not isinstance(gaps[0], Iterable):
            gaps = [gaps]
        if len(gaps) not in (1, len(nodes)):
            raise ValueError(f"{model}insert must be one row or {len(nodes)} rows, not {len(gaps)}")
        self.__dict__.update(
            transitions=checked_transitions(nodes, model),
            match=tuple(
                checked_emissions(row, alphabet, f"{model}node {k}, match row")
                for k, row in enumerate(columns, 1)
            ),
            insert=tuple(
                checked_emissions(row, alphabet, f"{model}node {k}, insert row") for k, row in enumerate(gaps)
            )
            * (len(nodes) // len(gaps)),
            alphabet=alphabet,
            name=name,
        )

    @classmethod
    def from_arrays(cls, arrays: Arrays, alphabet: str = "ACGT", name: str | None = None) -> ProfileHMM:
        """The profile with these float probabilities."""
        nodes = [dict(zip(KEYS, node, strict=True)) for node in arrays.transitions.reshape(-1, 9).tolist()]
        return cls(nodes, arrays.match.tolist(), arrays.insert.tolist(), alphabet, name)

    @property
    def length(self) -> int:
        """The number n of match states."""
        return len(self.match)

    @cached_property
    def topology(self) -> str:
        """The smallest of `"no-delete"`, `"plan7"` (no ID or DI) and `"standard"` that holds the model."""
        used = {key for node in self.transitions for key in node}
        return next(name for name, keys in TOPOLOGIES.items() if used <= set(keys))

    @cached_property
    def arithmetic(self) -> Literal["exact", "float", "symbolic"]:
        """`"symbolic"` if any value is from sympy, else `"float"` if any is a float, else `"exact"`."""
        rows = (*(node.values() for node in self.transitions), *self.match, *self.insert)
        kinds = {type(value): value for row in rows for value in row}
        return "symbolic" if any(map(is_symbolic, kinds.values())) else "float" if float in kinds else "exact"

    @cached_property
    def exact(self) -> ProfileHMM:
        """The same profile in Fractions, each row summing to exactly 1.

        A float means the simplest fraction that rounds to it. Equal rows stay equal, and zeros zero.
        """
        if self.arithmetic == "exact":
            return self
        nodes = [
            {
                source + target: value
                for source in STATES
                for target, value in zip(STATES, exact_row([node[source + to] for to in STATES]), strict=True)
            }
            for node in self.transitions
        ]
        rows = {row: exact_row(row) for row in {*self.match, *self.insert}}
        match, insert = [rows[row] for row in self.match], [rows[row] for row in self.insert]
        return ProfileHMM(nodes, match, insert, self.alphabet, self.name)

    @cached_property
    def arrays(self) -> Arrays:
        """The probabilities as read-only float64 arrays."""
        nodes = [[[node[source + to] for to in STATES] for source in STATES] for node in self.transitions]
        try:
            tables = [np.array(table, float) for table in (nodes, self.match, self.insert)]
        except TypeError:
            raise ValueError("this needs numbers, but the profile holds sympy symbols") from None
        tables[1] = tables[1].reshape(self.length, len(self.alphabet))
        for table in tables:
            table /= np.where(totals := table.sum(-1, keepdims=True), totals, 1)
            table.flags.writeable = False
        return Arrays(*tables)

    @cached_property
    def _weights(self) -> Weights:
        from hmmlib.profiles.patterns import weights

        return weights(self)

    def probability(self, pattern: str) -> Value:
        """The probability of a word, or of all the words that match a pattern, each counted once.

        `?` is any one letter and `*` is any run of letters, the empty one included. The result is a
        Fraction for exact values, an unsimplified expression for sympy ones, and a float for floats
        (a `Decimal` where a float would underflow). `profile.exact.probability` is always exact.
        """
        from hmmlib.profiles.patterns import probability

        if not isinstance(pattern, str):
            raise TypeError(
                f"probability takes one word or pattern as a string, not {type(pattern).__name__}"
            )
        return probability(self, self._weights, pattern)

    def log_probability(self, seqs: SequencesLike) -> NDArray[np.float64]:
        """The natural log of each record's probability; -inf only if the profile cannot emit it.

        Case is ignored, T and U are one letter, and an IUPAC code such as N sums over its letters.
        """
        from hmmlib.profiles.inference.scheduler import Records

        return Records(as_sequences(seqs), self.alphabet).log_probability(self.arrays)

    def expected_counts(self, seqs: SequencesLike) -> Arrays:
        """How often the records' hidden paths use each transition and emission, on average.

        This is the E step of Baum-Welch. A record that the profile cannot emit counts nothing.
        """
        from hmmlib.profiles.inference.scheduler import Records

        return Records(as_sequences(seqs), self.alphabet).expected_counts(self.arrays)[1]

    def expected_information(
        self,
        insert: InsertRule | None = None,
        samples: int | None = None,
        seed: Seed = 0,
    ) -> ProfileInformation:
        """The Fisher information of one word, averaged over `samples` words (20,000 to 100,000 by default).

        The parameters are the non-zero probabilities. The insert emissions are `"known"`, `"shared"` or
        `"per-node"`; by default, shared if the profile's rows are all equal, and per node if not.
        """
        from hmmlib.profiles.information import expected_information

        return expected_information(self.arrays, self.alphabet, insert, samples, generator(seed))

    def sample(self, count: int, seed: Seed = None) -> Sequences:
        """`count` independent words."""
        from hmmlib.profiles.sampling import sample

        return sample(self.arrays, self.alphabet, count, generator(seed))

    def plot(self, ax: Axes | None = None, **options: Any) -> Axes:
        """Draw the state diagram."""
        return draw(self, ax, **options)

    def __hash__(self) -> int:
        return hash((self.match, self.insert, self.alphabet))

    def __reduce__(self) -> tuple[object, ...]:
        return ProfileHMM, (self.transitions, self.match, self.insert, self.alphabet, self.name)

    def __repr__(self) -> str:
        name = f" {self.name!r}" if self.name else ""
        return f"<ProfileHMM{name}: {self.length} match states, {self.topology}, over {self.alphabet}>"

    def _repr_html_(self) -> str:
        rows = {
            "match states": self.length,
            "topology": self.topology,
            "alphabet": self.alphabet,
            "distinct insert rows": len(set(self.insert)),
            "values": self.arithmetic,
        }
        return summary_html(f"Profile HMM {self.name or ''}".strip(), rows)
