"""How much evidence the search of `fit_motif` needs before it reports a motif.

Every constant here is fitted, by `python -m tests.studies.search_level`. Notebook 8 derives the rest.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from hmmlib.formulas import planning
from hmmlib.sites.rods import Rods
from hmmlib.sites.runs import Floats
from hmmlib.tools.motif_fit.blocks import usual_order
from hmmlib.tools.motif_fit.tuning import BLOCK, LEAST_BASES, PSEUDOCOUNT, USUAL_ORDER

HIDDEN_WIDTH = USUAL_ORDER + 1  # A chain of that order can imitate any motif up to this wide.
_SITES = np.geomspace(1, 128, 15)  # where the gain is computed; it changes little beyond
_COUNTS = np.arange(1.0, 200)


class Constants(NamedTuple):
    """What was fitted to the search: the first six on noise, the rest on planted motifs."""

    per_column: float = 4.41
    idle_columns: float = 3.67
    least_columns: float = 0.555
    shortage: float = 0.153
    per_order: float = 2.35
    scatter: float = 1.46
    threshold_weight: float = 0.804
    toll: float = 3.55


FITTED = Constants()


def search_order(width: ArrayLike, length: ArrayLike) -> Floats:
    """The order of the background to fit to `length` bases: the usual one, unless it would hide the motif."""
    distinct, which = np.unique(np.minimum(length, LEAST_BASES[-1]), return_inverse=True)
    usual = np.array([usual_order(bases, BLOCK) for bases in distinct])[which].reshape(np.shape(length))
    return np.where(np.greater(width, HIDDEN_WIDTH), usual, 0)


def noise_level(width: ArrayLike, length: ArrayLike, fitted: Constants = FITTED) -> Floats:
    """The mean log-likelihood ratio, in nats, of the best motif that the search finds in background."""
    plateau = fitted.per_column * np.maximum(np.subtract(width, fitted.idle_columns), fitted.least_columns)
    level = 1 / (1 / plateau + fitted.shortage / np.sqrt(length))
    return level + fitted.per_order * (USUAL_ORDER - search_order(width, length))


def threshold(width: ArrayLike, length: ArrayLike, fitted: Constants = FITTED) -> Floats:
    """The log-likelihood ratio at which the p-value falls under 0.05."""
    level = noise_level(width, length, fitted)
    return level + fitted.scatter * np.sqrt(level)


def fitting_gain(pwm: Floats, sites: ArrayLike) -> Floats:
    """By how many nats a matrix counted from about `sites` sites beats the true one on those sites."""

    def mean_gain(expected: Floats, pseudocount: float) -> Floats:
        means = expected[..., None]
        poisson = np.exp(-means) * np.cumprod(means / _COUNTS, axis=-1)
        return (poisson * planning.count_gain(_COUNTS, means, pseudocount)).sum(-1)

    cells = mean_gain(np.outer(_SITES, pwm[pwm > 1e-12]), PSEUDOCOUNT).sum(1)
    gains = cells - len(pwm) * mean_gain(_SITES, 4 * PSEUDOCOUNT)
    return np.interp(np.log(sites), np.log(_SITES), gains)


def evidence_needed(model: Rods, divergence: float, length: ArrayLike, fitted: Constants = FITTED) -> Floats:
    """The nats that the true motif must supply in `length` bases, to be reported half of the time."""
    # The gain is that of known sites, so it counts only as far as a site's own evidence makes it known.
    known = divergence / (divergence + model.density)
    # Such sites also teach the fitted chain their words, which takes a toll.
    gain = fitting_gain(model.pwm, np.multiply(model.density, length)) - fitted.toll
    return fitted.threshold_weight * threshold(model.width, length, fitted) - known * gain
