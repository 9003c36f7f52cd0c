"""How much sequence it takes to detect a motif, and to estimate it. Notebooks 8 and 8b derive the rules."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from numbers import Real
from typing import TYPE_CHECKING

import numpy as np

from hmmlib.display import Summary, draw
from hmmlib.formulas import planning, scaling
from hmmlib.sites.dna import reverse_complement
from hmmlib.sites.information import MAX_WIDTH, rates
from hmmlib.sites.model import SiteModel
from hmmlib.sites.runs import Floats
from hmmlib.tools.motif_fit.tuning import PSEUDOCOUNT, USUAL_ORDER
from hmmlib.tools.planning.absorbed_signal import markov_divergence, with_fitted_background
from hmmlib.tools.planning.detection import (
    HIDDEN_WIDTH,
    evidence_needed,
    fitting_gain,
    search_order,
    threshold,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_LENGTHS = np.geomspace(1, 1e30, 1501)  # Anything longer counts as infinite.
_FEWEST_SITES = 2  # One site is no pattern.
_VISIBLE = 0.01  # The least share of the divergence that stands out from its sampling error.
_TILT = 1e-4 * np.array([0.1, 0.2, 0.3, 0.4])  # Keeps the information of an exact palindrome invertible.
_PAPER_ZERO = 1e-3  # Stands in for a zero probability, at which (40) is infinite.


@dataclass(frozen=True, repr=False)
class Plan(Summary):
    """The lengths, in bases, that `sequence_needed` found; infinite when none would do.

    The usual background of `fit_motif` hides a motif of three columns or fewer, so such a plan is for a fit
    given the `order` of the model's own background. A motif that equals its background is never detected.
    The middle column of an exact palindrome of odd width is never estimated from both strands.

    Attributes
    ----------
    model : SiteModel
    accuracy : float
        The root-mean-square error of the probabilities that was asked for.
    to_detect : float
        Where `fit_motif`, given the width, reports the motif with p < 0.05 about half of the time.
    to_estimate : float
        Where its error is about `accuracy`.
    paper : float
        The 2011 paper's (39)-(40) as printed, with 0.001 in place of each zero probability.

    References
    ----------
    Notebooks 8 and 8b derive the rules, which replace (39)-(40) of Mehta, Schwab and Sengupta (2011).

    Examples
    --------
    >>> plan = hmmlib.sequence_needed(hmmlib.SiteModel(hmmlib.data.motif("RELA").pwm, 1e-3))
    >>> plan.to_detect < plan.to_estimate < plan.at_density(1e-4).to_estimate
    True
    """

    model: SiteModel
    accuracy: float
    to_detect: float
    to_estimate: float
    paper: float

    @property
    def sites_to_detect(self) -> float:
        """The expected number of sites in `to_detect` bases."""
        return self.to_detect * self.model.density

    @property
    def sites_to_estimate(self) -> float:
        """The expected number of sites in `to_estimate` bases."""
        return self.to_estimate * self.model.density

    def terms(self, length: float | None = None) -> dict[str, float]:
        """The terms of the rule for detection.

        Parameters
        ----------
        length : float, optional
            In bases. The default is `to_detect`.

        Returns
        -------
        dict
            In nats per base, the `"divergence"` K and the part A of it that is `"absorbed"` by the fitted
            background, up to 99%. In nats, the `"threshold"` T that the search exceeds in 3% of motif-free
            samples, the `"gain"` G of a fitted matrix over the true one, and the `"evidence"` that is needed.

        References
        ----------
        Notebook 8, "The rule for detection".

        Examples
        --------
        >>> plan = hmmlib.sequence_needed(hmmlib.SiteModel(hmmlib.data.motif("RELA").pwm, 1e-3))
        >>> K, A, T, G, evidence = plan.terms().values()
        >>> round(plan.to_detect * (K - A) ** 2 / K / evidence, 2)
        1.0
        """
        length = min(self.to_detect, _LENGTHS[-1]) if length is None else length
        if not 1 <= length < math.inf:
            raise ValueError(f"a length is a number of bases from 1 up, not {length}")
        model = _tilted(self.model)
        divergence = rates(model).divergence
        return {
            "divergence": divergence,
            "absorbed": float(_absorbed(model, divergence, np.array([length]))[0]),
            "threshold": float(threshold(model.width, length)),
            "gain": float(fitting_gain(model.pwm, model.density * length)),
            "evidence": float(evidence_needed(model, divergence, length)),
        }

    def at_density(self, density: float) -> Plan:
        """The plan for the same motif, background and accuracy at another density.

        Parameters
        ----------
        density : float
            Sites per base.

        Returns
        -------
        Plan

        Examples
        --------
        >>> plan = hmmlib.sequence_needed(hmmlib.SiteModel(hmmlib.data.motif("RELA").pwm, 1e-3))
        >>> plan.at_density(0.01).model.density
        0.01
        """
        return sequence_needed(replace(self.model, density=density), self.accuracy)

    def plot(self, ax: Axes | None = None) -> Axes:
        """The three lengths against the density of sites.

        Parameters
        ----------
        ax : Axes, optional

        Returns
        -------
        Axes

        Examples
        --------
        >>> plan = hmmlib.sequence_needed(hmmlib.SiteModel(hmmlib.data.motif("GATA1").pwm, 1e-3))
        >>> plan.plot().get_xlabel()
        'density (sites per base)'
        """
        return draw(self, ax)

    def _summary(self) -> tuple[str, dict[str, str]]:
        def amount(bases: float) -> str:
            if math.isinf(bases):
                return "no amount is enough"
            return f"{rounded(bases)} bases, {rounded(bases * self.model.density)} sites"

        narrow = f", with order={self.model.background.order}" if self.model.width <= HIDDEN_WIDTH else ""
        return f"Sequence needed at {self.model.density:.3g} sites per base, width {self.model.width}", {
            f"to detect{narrow}": amount(self.to_detect),
            f"to estimate to {self.accuracy:g} RMS": amount(self.to_estimate),
            "the paper's (39)-(40)": amount(self.paper),
        }


def sequence_needed(model: SiteModel, accuracy: float = 0.02) -> Plan:
    """How many bases it takes to detect the motif of `model`, and to estimate it to an RMS `accuracy`.

    Lengths count the bases of all records together, which are taken to be much longer than the motif. Both
    allow for the background that `fit_motif` has to learn.

    Parameters
    ----------
    model : SiteModel
        Of width at most 100.
    accuracy : float
        The root-mean-square error over all `4 * width` probabilities.

    Returns
    -------
    Plan

    References
    ----------
    Notebooks 8 and 8b. The rules replace (39)-(40) of Mehta, Schwab and Sengupta (2011).

    Examples
    --------
    >>> plan = hmmlib.sequence_needed(hmmlib.SiteModel(hmmlib.data.motif("CTCF").pwm, 1e-3))
    >>> round(plan.sites_to_detect, -1), round(plan.sites_to_estimate, -2)
    (10.0, 300.0)
    """
    check_plannable(model)
    if not (isinstance(accuracy, Real) and 0 < accuracy < 1):
        raise ValueError(f"accuracy is an error in a probability, between 0 and 1, not {accuracy!r}")
    if np.allclose(model.pwm[:, None], model.background.transitions, rtol=1e-6, atol=0):
        return Plan(model, float(accuracy), math.inf, math.inf, math.inf)
    tilted = _tilted(model)
    per_base = rates(tilted)
    to_detect = _to_detect(tilted, per_base.divergence) if per_base.divergence > 0 else math.inf
    order = USUAL_ORDER if model.width > HIDDEN_WIDTH else min(model.background.order, USUAL_ORDER)
    covariance = with_fitted_background(tilted, per_base.joint_covariance, order)
    to_estimate = math.inf if _hides_middle(model) else _to_estimate(tilted, covariance, accuracy)
    # A motif has to be found before it can be estimated.
    return Plan(model, float(accuracy), to_detect, max(to_estimate, to_detect), _paper(model))


def check_plannable(model: SiteModel) -> None:
    """Raise if `sequence_needed` cannot take `model`."""
    if not isinstance(model, SiteModel):
        raise TypeError(f"expected a SiteModel(pwm, density), not a {type(model).__name__}")
    if model.width > MAX_WIDTH:
        raise ValueError(f"a plan needs a width of at most {MAX_WIDTH}, not {model.width}")


def rounded(amount: float) -> str:
    """Two significant digits, which is all that a plan is good for."""
    return f"{float(f'{amount:.2g}'):,.0f}" if 10 <= amount < 1e12 else f"{amount:.2g}"


def _tilted(model: SiteModel) -> SiteModel:
    return replace(model, pwm=(1 - _TILT.sum()) * model.pwm + _TILT)


def _absorbed(model: SiteModel, divergence: float, lengths: Floats) -> Floats:
    """The nats per base that the background takes, at the order that is fitted to each length."""
    orders = np.maximum(search_order(model.width, lengths), model.background.order)
    distinct, which = np.unique(orders, return_inverse=True)
    taken = np.array([markov_divergence(model, order) for order in distinct])
    return np.minimum(taken, (1 - _VISIBLE) * divergence)[which]


def _to_detect(model: SiteModel, divergence: float) -> float:
    evidence = evidence_needed(model, divergence, _LENGTHS)
    needed = planning.length_to_detect(evidence, divergence, _absorbed(model, divergence, _LENGTHS))
    return _enough(np.maximum(needed, _FEWEST_SITES / model.density) / _LENGTHS)


def _to_estimate(model: SiteModel, covariance: Floats, accuracy: float) -> float:
    """From the Cramer-Rao `covariance` of one base, with the two effects that the bound leaves out."""
    variance, spread = np.diag(covariance).mean(), np.mean(model.pwm * (1 - model.pwm))
    # Two strands blur a near-palindrome with its mirror image, wherever its centre lies. That makes the
    # errors of mirrored entries opposite, which shows on an antidiagonal of the covariance.
    shifts = range(1 - model.width, model.width)
    mirrored, shift = min((np.trace(covariance[::-1], 4 * shift), shift) for shift in shifts)
    blurred = np.clip(-mirrored / len(covariance), 0, variance) if model.both_strands else 0.0
    sharp = max(variance - blurred, spread / model.density)
    noise = planning.mirror_noise(blurred, sharp, spread, model.width, _LENGTHS)
    unresolved = planning.unresolved_factor(np.maximum(noise, 1))
    if (model.width - shift) % 2:  # A middle column is its own mirror image, and never beats the bound.
        unresolved = np.maximum(unresolved, 1)
    factor = np.where(noise < 1, planning.resolved_factor(np.minimum(noise, 1)), unresolved)
    plain = planning.mean_square_error(model.density * _LENGTHS, model.density * sharp, spread, PSEUDOCOUNT)
    return _enough(np.sqrt(plain + factor * blurred / _LENGTHS) / accuracy)


def _hides_middle(model: SiteModel) -> bool:
    """Whether the other columns are a palindrome, so that no site shows which way up its middle base is."""
    if not (model.both_strands and model.width % 2):
        return False
    others = np.delete(model.pwm, model.width // 2, axis=0)
    return np.allclose(others, reverse_complement(others), rtol=0, atol=_TILT.sum())


def _enough(shortfall: Floats) -> float:
    """The length beyond which `shortfall`, given at each of `_LENGTHS`, stays under 1."""
    last = np.flatnonzero(~(shortfall < 1)).max(initial=0)
    if last == len(_LENGTHS) - 1:
        return math.inf
    pair = [last + 1, last]
    return math.exp(np.interp(0, np.log(shortfall[pair].clip(max=1e300)), np.log(_LENGTHS[pair])))


def _paper(model: SiteModel) -> float:
    p = model.background.probabilities
    energies = -np.log(np.where(model.pwm > 0, model.pwm, _PAPER_ZERO) / p)
    specificity = scaling.column_specificity(*energies[:, :3].T, *p).sum()
    distance = scaling.distance_per_base(model.fugacity, specificity)
    with np.errstate(divide="ignore", over="ignore"):
        return float(scaling.paper_length(3 * model.width + 1, distance))
