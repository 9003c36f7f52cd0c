"""The result of a motif fit: estimates, intervals and their display."""

from __future__ import annotations

import math
from dataclasses import dataclass
from statistics import NormalDist
from typing import TYPE_CHECKING

import numpy as np

from hmmlib.display import draw, summary_html
from hmmlib.formulas import fitting
from hmmlib.sequences import Sequences
from hmmlib.sites.model import SiteModel
from hmmlib.sites.runs import Floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame

LEVEL = 0.05
_IUPAC = "NACMGRSVTWYHKDBN"


@dataclass(frozen=True, eq=False, repr=False)
class MotifFit:
    """A motif learned by `fit_motif`.

    `model` is the fitted `SiteModel`. `covariance` is that of the entries of `pwm.ravel()` followed by
    `cutoff`. `p_value` accounts for the search. `log_likelihood_ratio` is the gain in nats over the
    background alone, and `n_sites` the expected number of sites in `sequences`, of which `masked`
    bases were left out as repeats. A fit that is not
    `significant` has learned nothing: its intervals are as wide as they can be, and it lists no sites.
    """

    model: SiteModel
    covariance: Floats
    p_value: float
    log_likelihood_ratio: float
    n_sites: float
    sequences: Sequences
    masked: int
    _shift: Floats  # What the pseudocounts held back; intervals are stretched by it.

    @property
    def significant(self) -> bool:
        """Whether `p_value` is under 0.05."""
        return self.p_value < LEVEL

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
        """The lower and upper ends of a confidence interval for each entry of `pwm`."""
        reach = _quantile(level) * self.stderr + (not self.significant)
        ends = self.pwm, self.pwm + self._shift[:-1].reshape(-1, 4)
        return np.clip(np.minimum(*ends) - reach, 0, 1), np.clip(np.maximum(*ends) + reach, 0, 1)

    @property
    def density(self) -> float:
        """The expected number of sites per base, both strands together."""
        return self.model.density

    @property
    def density_stderr(self) -> float:
        """The standard error of `density`."""
        return float(fitting.density_slope(self.density, self.width)) * self.cutoff_stderr

    def density_interval(self, level: float = 0.95) -> tuple[float, float]:
        """A confidence interval for `density`, built on the logit of the switching rate."""
        densest = 1 / (self.width + 1)
        if not self.significant:
            return 0.0, densest
        slope = self.density_stderr / self.cutoff_stderr / (self.density * (1 - self.density / densest))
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
        """A confidence interval for `cutoff`."""
        reach = _quantile(level) * self.cutoff_stderr
        ends = self.cutoff, self.cutoff + float(self._shift[-1])
        return min(ends) - reach, max(ends) + reach

    @property
    def sites(self) -> DataFrame:
        """The sites that are more likely than not, as `SiteModel.find_sites` lists them."""
        return self.model.find_sites(self.sequences if self.significant else "N")

    def table(self, level: float = 0.95) -> DataFrame:
        """Every parameter, with its estimate, standard error and interval."""
        from pandas import DataFrame

        names = [f"q{position}{base}" for position in range(1, self.width + 1) for base in "ACGT"]
        columns = (part.ravel() for part in (self.pwm, self.stderr, *self.interval(level)))
        rows = [
            *zip(names, *columns, strict=True),
            ("density", self.density, self.density_stderr, *self.density_interval(level)),
            ("cutoff", self.cutoff, self.cutoff_stderr, *self.cutoff_interval(level)),
        ]
        return DataFrame(rows, columns=["parameter", "estimate", "stderr", "low", "high"])

    def plot(self, ax: Axes | None = None) -> Axes:
        """The logo, with error bars."""
        return draw(self, ax)

    def _summary(self) -> tuple[str, dict[str, str]]:
        strands = "both strands" if self.model.both_strands else "one strand"
        records = f"{len(self.sequences):,} record{'s' * (len(self.sequences) > 1)}"
        rows = {
            "data": f"{len(self.sequences.letters):,} letters in {records}, {strands}",
            "background": f"Markov order {self.model.background.order}",
            "p-value": f"{self.p_value:.2g}" if self.p_value > 1e-99 else "under 1e-99",
        }
        if self.masked:
            rows["left out as repeats"] = f"{self.masked:,} bases"
        if not self.significant:
            return "No motif found: the best candidate is no better than noise gives", rows
        density, cutoff = self.density_interval(), self.cutoff_interval()
        rows |= {
            "log-likelihood ratio": f"{self.log_likelihood_ratio:,.1f} nats",
            "expected sites": f"{self.n_sites:,.0f}",
            "density": f"{self.density:.3g} per base (95%: {density[0]:.3g} to {density[1]:.3g})",
            "energy cut-off": f"{self.cutoff:.3g} nats (95%: {cutoff[0]:.3g} to {cutoff[1]:.3g})",
            "RMS standard error": f"{np.sqrt(np.mean(self.stderr**2)):.3f}",
        }
        if self.cutoff_stderr > 10:
            rows["density"] = f"{self.density:.3g} per base"
            rows["energy cut-off"] = "not determined: the records are as full of sites as they can be"
        return f"Motif {self.consensus}, width {self.width}", rows

    def __repr__(self) -> str:
        title, rows = self._summary()
        return "\n".join([title, *(f"  {name:<22}{value}" for name, value in rows.items())])

    def _repr_html_(self) -> str:
        return summary_html(*self._summary())


def _quantile(level: float) -> float:
    if not 0 < level < 1:
        raise ValueError(f"the level must be between 0 and 1, such as 0.95, not {level}")
    return NormalDist().inv_cdf((1 + level) / 2)
