"""The DNA between sites."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from hmmlib.compiling import kernel
from hmmlib.display import summary_html
from hmmlib.matrices import MatrixLike, as_transitions
from hmmlib.seeds import Seed
from hmmlib.sequences import Sequences
from hmmlib.sites.dna import BASES
from hmmlib.sites.runs import Floats, RunsLike, as_runs
from hmmlib.sites.sampling import sample_records
from hmmlib.sites.stationary import stationary_law

MAX_ORDER = 6
_ORDERS = {4**order: order for order in range(MAX_ORDER + 1)}


@dataclass(frozen=True, init=False, repr=False, eq=False)
class MarkovBackground:
    """A Markov chain over ACGT, in which each base depends on the `order` bases before it.

    Every run of DNA starts from the chain's stationary law, so the probabilities of all runs of one length
    sum to 1.

    Parameters
    ----------
    transitions : array, shape (4**order, 4) or (4,)
        Positive weights of A, C, G and T after each context, in the order AA, AC, AG, AT, CA, ..., for an
        order of at most 6. Rows are normalised.

    References
    ----------
    Notebook 2, "What to do at the ends".

    Examples
    --------
    >>> hmmlib.MarkovBackground([3, 2, 2, 3])
    <MarkovBackground: order 0, A 0.300, C 0.200, G 0.200, T 0.300>
    """

    transitions: Floats
    order: int

    def __init__(self, transitions: MatrixLike) -> None:
        table = np.array(as_transitions(transitions), float, ndmin=2, order="C")
        if table.ndim != 2 or table.shape[1] != 4 or len(table) not in _ORDERS:
            raise ValueError(
                f"a background needs 4 probabilities, or 4**order rows of 4 with an order of"
                f" at most {MAX_ORDER}; this one has shape {table.shape}"
            )
        if not (table.min() > 0 and table.max() < np.inf):
            raise ValueError(
                "background probabilities must be finite and above 0, since sites are weighed against them"
            )
        table /= table.sum(axis=1, keepdims=True)
        table.flags.writeable = False
        vars(self).update(transitions=table, order=_ORDERS[len(table)])

    @classmethod
    def fit(cls, seqs: RunsLike, order: int = 2, pseudocount: float = 1.0) -> MarkovBackground:
        """The chain with the frequencies of `seqs`.

        Parameters
        ----------
        seqs : str, list of str or Sequences
            DNA records.
        order : int
            The bases in a context, from 0 to 6.
        pseudocount : float
            Added to the count of every base after every context.

        Returns
        -------
        MarkovBackground

        References
        ----------
        Notebook 7.

        Examples
        --------
        >>> hmmlib.MarkovBackground.fit("AAACGT", order=0).probabilities.tolist()
        [0.4, 0.2, 0.2, 0.2]
        """
        if not isinstance(order, int | np.integer) or not 0 <= order <= MAX_ORDER:
            raise ValueError(
                f"the order of a background is a whole number from 0 to {MAX_ORDER}, not {order!r}"
            )
        if not (runs := as_runs(seqs)).bases:
            raise ValueError("the sequences hold no A, C, G or T to fit a background to")
        return cls(runs.transition_counts(int(order)) + pseudocount)

    @cached_property
    def contexts(self) -> Floats:
        """P(base | context) for contexts of up to `order` bases, laid out as `Runs.context_counts`."""
        table = _all_contexts(self.transitions)
        table.flags.writeable = False
        return table

    @property
    def probabilities(self) -> Floats:
        """The stationary frequencies of A, C, G and T."""
        return self.contexts[1]

    def log_likelihood(self, seqs: RunsLike) -> float:
        """The natural log of the probability of `seqs`, summed over records.

        Parameters
        ----------
        seqs : str, list of str or Sequences
            DNA records.

        Returns
        -------
        float

        References
        ----------
        Notebook 2.

        Examples
        --------
        >>> round(hmmlib.MarkovBackground([3, 2, 2, 3]).log_likelihood("AC"), 4)  # log(0.3 * 0.2)
        -2.8134
        """
        return float((as_runs(seqs).context_counts(self.order) * np.log(self.contexts)).sum())

    def sample(self, length: ArrayLike, count: int = 1, seed: Seed = None) -> Sequences:
        """Draw records from the chain.

        Parameters
        ----------
        length : int or list of int
            The bases in each record.
        count : int
            How many records, or with a list of lengths, how many rounds of them.
        seed : int, numpy Generator or None
            The same seed gives the same records.

        Returns
        -------
        Sequences

        References
        ----------
        Notebook 2.

        Examples
        --------
        >>> hmmlib.MarkovBackground([3, 2, 2, 3]).sample(50, count=3, seed=0)
        <Sequences: 3 records, 150 letters>
        """
        return sample_records(length, count, seed, self.contexts, np.ones((1, 1, 4)), 0.0)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, MarkovBackground) and np.array_equal(self.transitions, other.transitions)

    def __hash__(self) -> int:
        return hash(self.transitions.tobytes())

    def __setstate__(self, state: dict[str, Floats]) -> None:
        vars(self).update(transitions=state["transitions"], order=state["order"])
        self.transitions.flags.writeable = False

    def __str__(self) -> str:
        frequencies = ", ".join(f"{base} {p:.3f}" for base, p in zip(BASES, self.probabilities, strict=True))
        return f"order {self.order}, {frequencies}"

    def __repr__(self) -> str:
        return f"<MarkovBackground: {self}>"

    def _repr_html_(self) -> str:
        frequencies = {base: f"{p:.3f}" for base, p in zip(BASES, self.probabilities, strict=True)}
        return summary_html("Markov background", {"order": self.order, **frequencies})


@kernel
def _all_contexts(transitions: Floats) -> Floats:
    size, law = len(transitions), stationary_law(transitions)
    table = np.ones((2 * size, 4))
    for i in range(4 * size):
        table[size + (i >> 2), i & 3] = transitions[i >> 2, i & 3]
    while size > 1:
        size //= 4
        for c in range(size):
            total = law[4 * c] + law[4 * c + 1] + law[4 * c + 2] + law[4 * c + 3]
            for base in range(4):
                table[size + c, base] = law[4 * c + base] / total
            law[c] = total
    return table
