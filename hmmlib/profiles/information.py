"""The expected Fisher information of a profile: how much one word says about each parameter.

By Fisher's identity a word's score is the posterior mean of the score of its hidden path, which
forward-backward gives exactly. Only the average over words is a Monte Carlo estimate.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import sparse

from hmmlib.display import Summary
from hmmlib.formulas import estimability
from hmmlib.profiles.inference.scheduler import Records
from hmmlib.profiles.layout import Floats, InsertRule, Layout
from hmmlib.profiles.parameters import Arrays, I, M
from hmmlib.profiles.sampling import expected_visits, sample

if TYPE_CHECKING:
    import pandas as pd

MAX_PARAMETERS = 6_500
NULL = 1e-12  # a smaller share of the information is rounding error
_SCORES_AT_ONCE = 1 << 22


@dataclass(frozen=True, repr=False, eq=False)
class ProfileInformation(Summary):
    """What one word says about a profile's parameters: its non-zero probabilities, unless alone in a row.

    Attributes
    ----------
    names : tuple of str
        `MD[3]` is a transition of node 3, and `M3[A]`, `I3[A]` and `I[A]` are emissions.
    values, visits : ndarray, shape (parameters,)
        Each probability, and how often a word uses its row.
    variance : ndarray, shape (parameters,)
        The Cramer-Rao bound for one word; infinite where the information is singular.
    free : tuple of str
        The names, save each row's last.
    matrix : ndarray, shape (free, free)
        The Fisher matrix of the free parameters.
    spectrum : ndarray, shape (free,)
        Ascending from 0 to 1: along each eigendirection, the share that is left of the information that a
        word would carry with its path.
    samples : int
        The number of words averaged over.

    References
    ----------
    Notebook 15 derives the information and the spectrum.

    Examples
    --------
    >>> coin = hmmlib.ProfileHMM([{"MM": 1}, {"MM": 1}], [[0.5, 0.5]], alphabet="AB")
    >>> information = coin.expected_information(samples=10_000)
    >>> information.names, information.stderr(100).round(3).tolist()
    (('M1[A]', 'M1[B]'), [0.05, 0.05])
    """

    names: tuple[str, ...]
    values: Floats
    visits: Floats
    variance: Floats
    free: tuple[str, ...]
    matrix: Floats
    spectrum: Floats
    samples: int

    @property
    def rank(self) -> int:
        """The number of directions in which the words' distribution changes, to first order."""
        return int((self.spectrum > NULL).sum())

    @property
    def singular(self) -> bool:
        """Whether some direction carries no information."""
        return self.rank < len(self.free)

    @property
    def retained(self) -> Floats:
        """For each parameter, the share of its precision that survives hiding the path."""
        return estimability.labelled_variance(self.values, self.visits) / self.variance

    def stderr(self, count: float) -> Floats:
        """The Cramer-Rao bound on each parameter's standard error.

        Parameters
        ----------
        count : float
            The number of independent words.

        Returns
        -------
        ndarray, shape (parameters,)

        References
        ----------
        Notebook 15.

        Examples
        --------
        >>> coin = hmmlib.ProfileHMM([{"MM": 1}, {"MM": 1}], [[0.5, 0.5]], alphabet="AB")
        >>> coin.expected_information(samples=10_000).stderr(25).round(2)
        array([0.1, 0.1])
        """
        if not count > 0:
            raise ValueError(f"count must be positive, not {count}")
        return np.sqrt(self.variance / count)

    def sequences_needed(self, accuracy: float = 0.02) -> Floats:
        """For each parameter, the number of words at which its standard error falls to `accuracy`.

        Parameters
        ----------
        accuracy : float
            The standard error wanted.

        Returns
        -------
        ndarray, shape (parameters,)

        References
        ----------
        Notebook 15.

        Examples
        --------
        >>> coin = hmmlib.ProfileHMM([{"MM": 1}, {"MM": 1}], [[0.5, 0.5]], alphabet="AB")
        >>> coin.expected_information(samples=10_000).sequences_needed(0.15)  # 0.25 / 0.15**2
        array([12., 12.])
        """
        if not 0 < accuracy < 1:
            raise ValueError(f"accuracy must be between 0 and 1, not {accuracy}")
        return np.ceil(self.variance / accuracy**2)

    def table(self, accuracy: float = 0.02) -> pd.DataFrame:
        """A row for each parameter: its value, visits, share retained and sequences needed.

        Parameters
        ----------
        accuracy : float
            The standard error wanted.

        Returns
        -------
        DataFrame

        Examples
        --------
        >>> coin = hmmlib.ProfileHMM([{"MM": 1}, {"MM": 1}], [[0.5, 0.5]], alphabet="AB")
        >>> coin.expected_information(samples=10_000).table().value.to_dict()
        {'M1[A]': 0.5, 'M1[B]': 0.5}
        """
        import pandas as pd

        columns = {"value": self.values, "visits": self.visits, "retained": self.retained}
        needed = self.sequences_needed(accuracy)
        return pd.DataFrame(columns | {"sequences_needed": needed}, pd.Index(self.names, name="parameter"))

    def _summary(self) -> tuple[str, dict[str, object]]:
        return "Fisher information of one word", {
            "free parameters": len(self.free),
            "rank": f"{self.rank} (singular)" if self.singular else self.rank,
            "least share retained": f"{0 if self.singular else self.spectrum.min(initial=1):.2g}",
            "words sampled": f"{self.samples:,}",
        }


def expected_uses(arrays: Arrays) -> Arrays:
    """How often one word's path takes each transition and emission, on average."""
    visits = expected_visits(arrays.transitions)[..., None]
    return Arrays(visits * arrays.transitions, visits[1:, M] * arrays.match, visits[:, I] * arrays.insert)


def sampled_counts(
    arrays: Arrays, alphabet: str, layout: Layout, samples: int, rng: np.random.Generator
) -> Iterator[Floats]:
    """The posterior counts of so many words of the profile, in batches with a vector of `layout` a word."""
    batch = max(_SCORES_AT_ONCE // sum(table.size for table in arrays), 1)
    for done in range(0, samples, batch):
        words = sample(arrays, alphabet, min(batch, samples - done), rng)
        yield layout.gather(Records(words, alphabet).expected_counts(arrays, by_record=True)[1])


def _row_bases(layout: Layout, values: Floats) -> Any:
    """Orthonormal columns, perpendicular in each row to the square roots of its probabilities."""
    blocks = [
        np.linalg.qr(row[:, None], "complete")[0][:, 1:] for row in np.split(values**0.5, layout.starts[1:])
    ]
    return sparse.block_diag([sparse.coo_array(block) for block in blocks], "csr")


def expected_information(
    arrays: Arrays, alphabet: str, insert: InsertRule | None, samples: int | None, rng: np.random.Generator
) -> ProfileInformation:
    """See `ProfileHMM.expected_information`."""
    shared = bool((arrays.insert == arrays.insert[0]).all())
    if insert == "shared" and not shared:
        raise ValueError(
            "this profile's insert rows differ, so they cannot be shared; use 'per-node' or 'known'"
        )
    insert = insert or ("shared" if shared else "per-node")
    uses = expected_uses(arrays)
    layout = Layout(uses, insert)
    if not 0 < layout.free <= MAX_PARAMETERS:
        raise ValueError(
            f"the information needs 1 to {MAX_PARAMETERS:,} free parameters, not {layout.free:,}"
        )
    if samples is None:
        samples = int(np.clip(3e7 / layout.free, max(10 * layout.free, 20_000), 100_000))
    if samples < 2 * layout.free:
        raise ValueError(
            f"{layout.free:,} free parameters need at least twice as many samples, not {samples}"
        )

    # In these coordinates a word with its path would have the identity matrix as its information.
    spread = np.sqrt(layout.gather(uses))
    values, row_visits = layout.normalised(spread**2), layout.totals(spread**2)
    basis = _row_bases(layout, values)
    whitening = sparse.diags(1 / spread) @ basis
    shares = np.zeros((layout.free, layout.free))
    for counts in sampled_counts(arrays, alphabet, layout, samples, rng):
        scores = counts @ whitening
        shares += scores.T @ scores
    shares /= samples

    spectrum, directions = np.linalg.eigh(shares)
    loadings, null = (basis @ directions) ** 2, spectrum <= NULL
    # The inverse of a sample's second moments is too large by samples / (samples - parameters).
    inverse = loadings[:, ~null] @ (1 / spectrum[~null]) * (1 - layout.free / samples)
    variance = np.where(loadings[:, null].sum(1) > 1e-9, np.inf, inverse * values / row_visits)

    last = (layout.starts + layout.sizes - 1)[layout.rows]
    free = np.flatnonzero(last != np.arange(len(last)))
    by_entry = (sparse.diags(spread / values) @ basis).tocsr()
    by_free = by_entry[free] - by_entry[last[free]]
    names = tuple(layout.names(alphabet))
    return ProfileInformation(
        names,
        values,
        row_visits,
        variance,
        tuple(names[i] for i in free),
        by_free @ (by_free @ shares).T,
        spectrum.clip(0),
        samples,
    )
