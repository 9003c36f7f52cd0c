"""The result of a motif fit: estimates, intervals and their display."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real
from statistics import NormalDist
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from hmmlib.display import Summary, draw
from hmmlib.formulas import fitting, rod_steps
from hmmlib.sequences import Sequences
from hmmlib.sites.dna import BASES
from hmmlib.sites.model import SiteModel, site_table
from hmmlib.sites.runs import Floats, Integers
from hmmlib.tools.motif_fit.blocks import Cuts
from hmmlib.tools.motif_fit.significance import LEVEL, OVERWHELMING
from hmmlib.tools.motif_fit.tuning import FEW_SITES, PSEUDOCOUNT

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame

_IUPAC = "NACMGRSVTWYHKDBN"


class Sites(NamedTuple):
    """The windows with a posterior above `threshold`, by their first letter among all records'."""

    starts: Integers
    strands: Integers
    posterior: Floats
    threshold: float

    @classmethod
    def none(cls) -> Sites:
        return cls(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0), 0.5)


@dataclass(frozen=True, eq=False, repr=False)
class MotifFit(Summary):
    """A motif learned by `fit_motif`.

    A fit that is not `significant` has learned nothing: its intervals are as wide as they can be, and it
    lists no sites.

    Attributes
    ----------
    model : SiteModel
        The matrix and density, on the pooled background.
    covariance : ndarray, shape (4 * width + 1, 4 * width + 1)
        Of the entries of `pwm.ravel()`, followed by `cutoff`.
    p_value : float
        The chance of so good a motif if there is none. It accounts for the search.
    log_likelihood_ratio : float
        The gain in nats over the background alone.
    n_sites : float
        The expected number of sites, outside what is masked.
    sequences : Sequences
        The data.
    masked : int
        How many of their bases were left out as adapters, copies, repeats or tracts of one pair of bases.
    against : str
        What `p_value` compares the data with.
    repeat : bool
        Whether the motif looks like a simple repeat, or like part of a longer repeated element. If the fit
        is not significant, whether the data are mostly a tandem repeat.
    adapters : tuple of str
        The adapters or primers that were left out, each read from its end of the record inwards.

    References
    ----------
    Notebook 7.

    Examples
    --------
    >>> fit = hmmlib.fit_motif(["AAGTCCGA"] * 8 + ["AAGTCCGT", "ACGTCCGA"], width=8)
    >>> fit.consensus, len(fit.sites)
    ('AAGTCCGA', 10)
    """

    model: SiteModel
    covariance: Floats
    p_value: float
    log_likelihood_ratio: float
    n_sites: float
    sequences: Sequences
    masked: int
    against: str
    repeat: bool
    adapters: tuple[str, ...]
    _permutations: int  # The searches that `p_value` rests on, if any.
    _shifts: Floats  # Each row leads to an estimate that may be as good. Intervals span them all.
    _sites: Sites
    _fitted_to: tuple[Integers, Integers, Cuts] | None = None  # the unmasked runs, and their cuts
    _sandwich: bool = True
    _frame_is_open: bool = False  # Whether packed sites fit as well in another frame.

    def __post_init__(self) -> None:
        self.covariance.flags.writeable = False

    @property
    def significant(self) -> bool:
        """Whether `p_value` is under 0.05."""
        return self.p_value < LEVEL

    @property
    def marginal(self) -> bool:
        """Whether the motif is significant only by permutations, which cannot show a much smaller p-value."""
        return self.significant and self._permutations > 0

    @property
    def pwm(self) -> Floats:
        """The probability of each base (ACGT) at each position, `width` x 4."""
        return self.model.pwm

    @property
    def width(self) -> int:
        """The number of positions."""
        return len(self.pwm)

    @property
    def consensus(self) -> str:
        """The motif in IUPAC letters, which stand for the bases at least half as likely as the likeliest."""
        likely = self.pwm >= 0.5 * self.pwm.max(1, keepdims=True)
        return "".join(_IUPAC[code] for code in likely @ [1, 2, 4, 8])

    @property
    def stderr(self) -> Floats:
        """The standard error of each entry of `pwm`."""
        return np.sqrt(np.diag(self.covariance)[:-1]).reshape(-1, 4)

    def interval(self, level: float = 0.95) -> tuple[Floats, Floats]:
        """A confidence interval for each entry of `pwm`: Wilson's, widened to the entry's `stderr`.

        Like the other intervals, it also spans the fits on ever longer chains, while the data show them.

        Parameters
        ----------
        level : float
            How often it should hold the truth.

        Returns
        -------
        low, high : ndarray, shape (width, 4)

        Examples
        --------
        >>> low, high = hmmlib.fit_motif(["AAGTCCGA"] * 10, width=8).interval()
        >>> low[0].round(1), high[0].round(1)
        (array([0.6, 0. , 0. , 0. ]), array([1. , 0.3, 0.3, 0.3]))
        """
        deviates = _quantile(level) * np.reshape([-1, 1], (2, 1, 1, 1))
        if not self.significant:
            return np.zeros_like(self.pwm), np.ones_like(self.pwm)
        centres = np.clip(self.pwm + self._shifts[:, :-1].reshape(-1, self.width, 4), 0, 1)
        sites = self.n_sites + 4 * PSEUDOCOUNT
        extra = np.maximum(self.stderr**2 - centres * (1 - centres) / sites, 0)
        ends = fitting.interval_end(centres, sites, extra, deviates)
        if self.n_sites < FEW_SITES:  # One false site then lifts Wilson's lower end off a true zero.
            ends = np.concatenate([ends, centres + deviates * self.stderr], 1)
        lows, highs = ends.clip(0, 1)
        return lows.min(0), highs.max(0)

    @property
    def density(self) -> float:
        """The expected number of sites per base, both strands together."""
        return self.model.density

    @property
    def density_stderr(self) -> float:
        """The standard error of `density`. It is at most half of the greatest density."""
        return min(self._density_slope * self.cutoff_stderr, 0.5 / (self.width + 1))

    @property
    def _density_slope(self) -> float:
        return float(rod_steps.density_slope(self.model.rate, self.width))

    def density_interval(self, level: float = 0.95) -> tuple[float, float]:
        """A confidence interval for `density`, built on the logit of the switching rate.

        Parameters
        ----------
        level : float
            How often it should hold the truth.

        Returns
        -------
        low, high : float

        Examples
        --------
        >>> model = hmmlib.SiteModel(hmmlib.data.motif("RELA").pwm, 0.01)
        >>> low, high = hmmlib.fit_motif(model.sample(10_000, seed=0), start=model).density_interval()
        >>> low < 0.01 < high
        True
        """
        densest = 1 / (self.width + 1)
        if not self.significant:
            return 0.0, densest
        slope = self._density_slope / (self.density * (1 - self.density / densest))
        moves = slope * (np.array(self.cutoff_interval(level)) - self.cutoff)
        low, high = densest / (1 + (densest / self.density - 1) * np.exp(-moves.clip(-500, 500)))
        return float(low), float(high)

    @property
    def cutoff(self) -> float:
        """The energy, in nats, below which a lone window on one strand is more likely a site than not."""
        return math.log(self.model.fugacity / (1 + self.model.both_strands))

    @property
    def cutoff_stderr(self) -> float:
        """The standard error of `cutoff`."""
        return math.sqrt(self.covariance[-1, -1])

    def cutoff_interval(self, level: float = 0.95) -> tuple[float, float]:
        """A confidence interval for `cutoff`.

        Parameters
        ----------
        level : float
            How often it should hold the truth.

        Returns
        -------
        low, high : float

        Examples
        --------
        >>> model = hmmlib.SiteModel(hmmlib.data.motif("RELA").pwm, 0.01)
        >>> low, high = hmmlib.fit_motif(model.sample(10_000, seed=0), start=model).cutoff_interval()
        >>> bool(low < np.log(model.fugacity / 2) < high)
        True
        """
        reach = _quantile(level) * self.cutoff_stderr
        ends = self.cutoff + self._shifts[:, -1]
        return float(ends.min()) - reach, float(ends.max()) + reach

    @property
    def sites(self) -> DataFrame:
        """The sites that are more likely than not, in the columns of `SiteModel.find_sites`.

        If a motif is too weak to have any, the windows at least half as likely as the best are listed.
        Masked letters hold none. A name that several records share ends in `#` and the record's number.
        """
        records, (starts, strands, posterior, _) = self.sequences, self._sites
        named = Sequences.from_packed(records.letters, records.offsets, told_apart(records.names))
        return site_table(named, self.width, starts, strands, probability=posterior.copy())

    def table(self, level: float = 0.95) -> DataFrame:
        """Every parameter, with its estimate, standard error and interval.

        Parameters
        ----------
        level : float
            Of the intervals.

        Returns
        -------
        DataFrame
            A row for each entry of `pwm`, then `density` and `cutoff`.

        Examples
        --------
        >>> list(hmmlib.fit_motif(["AAGTCCGA"] * 10, width=8).table())
        ['parameter', 'estimate', 'stderr', 'low', 'high']
        """
        from pandas import DataFrame

        names = [f"q{position}{base}" for position in range(1, self.width + 1) for base in BASES]
        columns = (part.ravel() for part in (self.pwm, self.stderr, *self.interval(level)))
        rows = [
            *zip(names, *columns, strict=True),
            ("density", self.density, self.density_stderr, *self.density_interval(level)),
            ("cutoff", self.cutoff, self.cutoff_stderr, *self.cutoff_interval(level)),
        ]
        return DataFrame(rows, columns=["parameter", "estimate", "stderr", "low", "high"])

    def plot(self, ax: Axes | None = None) -> Axes:
        """The logo, with error bars.

        Parameters
        ----------
        ax : Axes, optional

        Returns
        -------
        Axes

        Examples
        --------
        >>> hmmlib.fit_motif(["AAGTCCGA"] * 10, width=8).plot().get_ylabel()
        'information (bits)'
        """
        return draw(self, ax)

    def _summary(self) -> tuple[str, dict[str, str]]:
        strands = "both strands" if self.model.both_strands else "one strand"
        records = "1 record" if len(self.sequences) == 1 else f"{len(self.sequences):,} records"
        rows = {"data": f"{len(self.sequences.letters):,} letters in {records}, {strands}"}
        if self.masked:
            kinds = "adapters, copies and repeats" if self.adapters else "copies and repeats"
            rows["left out"] = f"{self.masked:,} bases of {kinds}"
        if self.adapters:
            rows["adapters"] = ", ".join(self.adapters)
        rows["background"] = f"Markov order {self.model.background.order}, for each block"
        rows["p-value"] = shown_p_value(self.p_value)
        if self.marginal:
            rows["p-value"] += f", marginal: about the least that {self._permutations} permutations can show"
        rows["against"] = self.against
        if not self.significant:
            if self.repeat:
                rows["repeat"] = "most of the DNA is one unit laid end to end, which the test cannot see past"
            return "No motif found: the best candidate is no better than noise gives", rows
        density, cutoff = self.density_interval(), self.cutoff_interval()
        rows |= {
            "log-likelihood ratio": f"{self.log_likelihood_ratio:,.1f} nats",
            "sites": f"{len(self._sites.starts):,} with a probability over {self._sites.threshold:.2g}",
            "expected sites": f"{self.n_sites:,.0f}, counting each window by its probability",
            "density": f"{self.density:.3g} per base (95%: {density[0]:.3g} to {density[1]:.3g})",
            "energy cut-off": f"{self.cutoff:.3g} nats (95%: {cutoff[0]:.3g} to {cutoff[1]:.3g})",
            "RMS standard error": f"{np.sqrt(np.mean(self.stderr**2)):.3f}",
        }
        if self.cutoff_stderr > 10:
            rows["density"] = f"{self.density:.3g} per base"
            rows["energy cut-off"] = "not determined: the records are as full of sites as they can be"
        if self._frame_is_open:
            rows["frame"] = "not determined: the sites lie end to end, and a rotation of them fits as well"
        title = f"Motif {self.consensus}, width {self.width}"
        return (f"{title}, which looks like a repeat" if self.repeat else title), rows


def shown_p_value(p_value: float) -> str:
    return f"{p_value:.2g}" if p_value > OVERWHELMING else f"under {OVERWHELMING:g}"


def told_apart(names: Sequence[str]) -> list[str]:
    """`names`, with `#` and its number from 1 after each that is not the only one of its kind."""
    labels = list(names)
    while len(counts := Counter(labels)) < len(labels):  # A label may meet a name that was so already.
        labels = [
            f"{label}#{number}" if counts[label] > 1 else label for number, label in enumerate(labels, 1)
        ]
    return labels


def _quantile(level: float) -> float:
    if not (isinstance(level, Real) and 0 < level < 1):
        raise ValueError(f"the level must be between 0 and 1, such as 0.95, not {level!r}")
    return NormalDist().inv_cdf((1 + level) / 2)
