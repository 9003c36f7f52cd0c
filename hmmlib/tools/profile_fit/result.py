"""What `fit_profile` returns."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist
from typing import TYPE_CHECKING, Any

import numpy as np

from hmmlib.display import Summary
from hmmlib.formulas import estimability
from hmmlib.profiles.information import MAX_PARAMETERS, ProfileInformation, expected_uses
from hmmlib.profiles.layout import Floats, Layout
from hmmlib.profiles.model import ProfileHMM
from hmmlib.seeds import generator
from hmmlib.tools.profile_fit import error_bars
from hmmlib.tools.profile_fit.kinship import Kinship
from hmmlib.tools.profile_fit.progress import Progress

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes


@dataclass(frozen=True, repr=False, eq=False)
class ProfileFit(Summary):
    """A profile learned from a family's records. Its error bars are computed when first asked for.

    Attributes
    ----------
    model : ProfileHMM
        The fitted profile.
    count : int
        The number of records.
    log_likelihood : float
        The sum of their log-probabilities under `model`.
    estimate : ndarray, shape (parameters,)
        The fitted probabilities, in the order of `names`.
    weights : ndarray, shape (count,)
        Each record's weight in the fit. Relatives and copies weigh less.

    References
    ----------
    Notebook 15 derives the standard errors, the intervals and the effective count.

    Examples
    --------
    >>> fit = hmmlib.fit_profile(hmmlib.data.profile("MADE1").sample(60, seed=0))
    >>> fit.count, round(fit.effective_count)
    (60, 60)
    >>> fit.table().columns.tolist()
    ['estimate', 'stderr', 'low', 'high']
    """

    model: ProfileHMM
    count: int
    log_likelihood: float
    estimate: Floats
    weights: Floats
    _layout: Layout
    _kinship: Kinship
    _remarks: tuple[str, ...]
    _seed: int
    _progress: bool | None

    @property
    def length(self) -> int:
        """The number of match states."""
        return self.model.length

    @property
    def effective_count(self) -> float:
        """The number of independent records that would fix the match emissions as well as these do."""
        return self._kinship.for_letters

    @cached_property
    def names(self) -> tuple[str, ...]:
        """`MD[3]` is a transition of node 3, and `M3[A]`, `I3[A]` and `I[A]` are emissions."""
        return tuple(self._layout.names(self.model.alphabet))

    @cached_property
    def stderr(self) -> Floats:
        """Each parameter's standard error; NaN for those that the data do not determine."""
        layout, values, kinship = self._layout, self.estimate, self._kinship
        count = float(kinship.weights.sum())
        with Progress(self._progress) as progress:
            progress.stage = "Computing error bars"
            retained = error_bars.retained(
                layout, values, self.model.alphabet, count, generator(self._seed), progress.advance
            )
        visits = layout.totals(layout.gather(expected_uses(self.model.arrays)))
        # The data are worth `trials` uses of a row with the path in view. A singular model lies about
        # sqrt(retained) away, so the second test asks that the error, 1 / sqrt(trials), be well below that.
        trials = count * visits * retained
        determined = (trials >= error_bars.FEWEST_TRIALS) & (trials * retained >= error_bars.CLEARANCE)
        independent = np.where(layout.is_match, kinship.for_letters, kinship.for_gaps) * visits * retained
        if self.model.topology == "no-delete":
            determined &= error_bars.swappable(layout, values, independent) == 0
        return np.sqrt(estimability.labelled_variance(values, np.where(determined, independent, np.nan)))

    @cached_property
    def information(self) -> ProfileInformation | None:
        """`model`'s whole Fisher information, which is slow to compute; None past its limit."""
        if self._layout.free > MAX_PARAMETERS:
            return None
        return self.model.expected_information(self._layout.insert, seed=self._seed)

    @property
    def undetermined(self) -> list[str]:
        """The parameters that have no error bar."""
        return [name for name, error in zip(self.names, self.stderr, strict=True) if np.isnan(error)]

    @property
    def notes(self) -> tuple[str, ...]:
        """What to know before trusting the fit and its error bars."""
        if not (bare := len(self.undetermined)):
            return self._remarks
        return (
            *self._remarks,
            f"The information is singular, or nearly so at this sample size: {bare} of {len(self.names)} "
            "probabilities are not determined, and have no error bar (see `undetermined`).",
        )

    def interval(self, level: float = 0.95) -> tuple[Floats, Floats]:
        """Wilson's interval for each parameter. A transition's also reaches as far as the usual one.

        Parameters
        ----------
        level : float
            The share of such intervals that should hold the truth.

        Returns
        -------
        low, high : ndarray, shape (parameters,)
            Inside [0, 1], and NaN where there is no error bar.

        References
        ----------
        Notebook 15.

        Examples
        --------
        >>> fit = hmmlib.fit_profile(["AC", "AG", "TC", "AT", "ACG"], length=2)
        >>> low, high = fit.interval(0.9)
        >>> low.shape == high.shape == fit.estimate.shape
        True
        """
        if not 0 < level < 1:
            raise ValueError(f"level must be between 0 and 1, not {level}")
        values, quantile = self.estimate, NormalDist().inv_cdf((1 + level) / 2)
        trials = estimability.labelled_variance(values, 1) / self.stderr**2
        low, high = estimability.score_interval(values, trials, quantile)
        # A rare gap gets an error bar mostly from samples that overstate it, and Wilson's leans that way too.
        reach = quantile * self.stderr * self._layout.is_transition
        return np.minimum(low, values - reach).clip(min=0), np.maximum(high, values + reach).clip(max=1)

    def table(self, level: float = 0.95) -> pd.DataFrame:
        """The parameters with their error bars.

        Parameters
        ----------
        level : float
            That of the intervals.

        Returns
        -------
        DataFrame
            A row for each of `names`, with the columns `estimate`, `stderr`, `low` and `high`.

        Examples
        --------
        >>> fit = hmmlib.fit_profile(["AC", "AG", "TC", "AT", "ACG"], length=2)
        >>> fit.table().columns.tolist()
        ['estimate', 'stderr', 'low', 'high']
        """
        import pandas as pd

        low, high = self.interval(level)
        columns = {"estimate": self.estimate, "stderr": self.stderr, "low": low, "high": high}
        return pd.DataFrame(columns, pd.Index(self.names, name="parameter"))

    def plot(self, ax: Axes | None = None, **options: Any) -> Axes:
        """Draw the fitted profile, as `ProfileHMM.plot` does.

        Parameters
        ----------
        ax, **options
            As for `ProfileHMM.plot`.

        Returns
        -------
        matplotlib Axes

        Examples
        --------
        >>> fit = hmmlib.fit_profile(["AC", "AG", "TC", "AT", "ACG"], length=2)
        >>> ax = fit.plot(emissions=False)
        """
        return self.model.plot(ax, **options)

    def _summary(self) -> tuple[str, dict[str, object]]:
        alphabet, columns = self.model.alphabet, self.model.arrays.match.argmax(1)
        # Showing a fit must not set off its error bars.
        notes = self.notes if "stderr" in vars(self) else self._remarks
        return "Fitted profile HMM", {
            "sequences": f"{self.count:,}",
            "worth": f"{self.effective_count:,.0f} independent",
            "match states": self.length,
            "topology": self.model.topology,
            "consensus": "".join(alphabet[column] for column in columns),
            "log-likelihood": f"{self.log_likelihood:,.1f}",
        } | ({"notes": " ".join(notes)} if notes else {})
