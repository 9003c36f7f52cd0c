"""The virial expansion of log Z, to any order.

It is here to be compared with the exact recursion. Notebook 4 derives it and shows where it fails.
`SiteModel.log_partition(seqs, terms)` applies it to sequences.
"""

import math
from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike

from hmmlib.formulas import hard_rods, virial
from hmmlib.sites.runs import Floats

__all__ = ["convergence_radius", "log_partition", "series", "series_of_energies", "uniform_coefficients"]

_BLOCK = 1 << 12  # windows whose coefficients of every order are held at a time


def log_partition(weights: ArrayLike, fugacity: float, width: int, terms: int = 3) -> float:
    """log Z by the virial series: the sum of `series`.

    The error is of order `fugacity ** (terms + 1)` once `fugacity * w` is small in every window. For a motif
    that overlaps itself it is not, and more terms can make matters worse.

    Parameters
    ----------
    weights, fugacity, width, terms
        As for `series`.

    Returns
    -------
    float
        In nats.

    References
    ----------
    Mehta, Schwab and Sengupta (2011), equation (19), which is one term. Notebook 4.

    Examples
    --------
    Two windows that exclude each other have Z = 1 + 0.1 + 0.1.

    >>> [round(np.e ** hmmlib.sites.virial.log_partition([1, 1], 0.1, 3, terms), 6) for terms in (1, 2, 8)]
    [1.21, 1.200041, 1.2]
    """
    return float(series(weights, fugacity, width, terms).sum())


def series(weights: ArrayLike, fugacity: float, width: int, terms: int = 3) -> Floats:
    """The terms of the virial series of log Z.

    The first ignores overlaps. Term k corrects it for clusters of k windows that exclude one another, and has
    degree k in the windows' Fermi functions. The time grows as `windows * terms * (terms + width)`.

    Parameters
    ----------
    weights : array, shape (windows,)
        The weight `w = exp(-E)` of each window, in order. For two strands, give their mean.
    fugacity : float
        The weight z of a site before its bases are seen.
    width : int
        The bases in a site. Starts are at least `width + 1` apart.
    terms : int
        How many terms, from 1 up.

    Returns
    -------
    array, shape (terms,)

    References
    ----------
    Notebook 4, "The next two terms" and "Every order".

    Examples
    --------
    >>> hmmlib.sites.virial.series([1, 1, 1], fugacity=0.25, width=1, terms=4).round(4).tolist()
    [0.6694, -0.08, 0.008, -0.0032]
    """
    weights = np.asarray(weights, float)
    if weights.ndim != 1 or not np.all(np.isfinite(weights) & (weights >= 0)):
        raise ValueError("weights must be a list of finite numbers, none negative")
    if not 0 <= fugacity < np.inf:
        raise ValueError(f"the fugacity must be finite and not negative, not {fugacity}")
    with np.errstate(divide="ignore"):
        return series_of_energies(-np.log(weights), np.log(float(fugacity)), width, terms)


def series_of_energies(energies: ArrayLike, cutoff: float, width: int, terms: int = 3) -> Floats:
    """`series` from logarithms, for weights that would overflow.

    Parameters
    ----------
    energies : array, shape (windows,)
        `-log(w)` for each window; infinite where no site can be.
    cutoff : float
        The chemical potential, `log(z)`.
    width, terms : int
        As for `series`.

    Returns
    -------
    array, shape (terms,)

    References
    ----------
    Notebook 4.

    Examples
    --------
    >>> hmmlib.sites.virial.series_of_energies([-1000, -1000], 0, width=1, terms=2).tolist()
    [2000.0, -1.0]
    """
    _require_counts(width=width, terms=terms)
    energies, width, terms = np.asarray(energies, float), int(width), int(terms)
    if energies.ndim != 1 or not (np.all(energies > -np.inf) and cutoff < np.inf):
        raise ValueError("energies must be a list of numbers above -inf, and the cutoff below inf")
    if not energies.size:
        return np.zeros(terms)
    f = hard_rods.fermi(energies, cutoff)
    behind, ahead = _sum_behind(f, width), _sum_behind(f[::-1], width)[::-1]
    first_three = (
        virial.single_term(energies, cutoff).sum(),
        virial.pair_term(f, ahead).sum(),
        virial.triple_term(f, behind, ahead, _sum_behind(f[::-1] ** 2, width)[::-1]).sum(),
    )
    return np.append(first_three[:terms], _corrections(f, width, terms)[4:] if terms > 3 else [])


def uniform_coefficients(width: int, terms: int) -> list[Fraction]:
    """The series in z of log Z per base, for a long record in which every window has weight 1.

    Parameters
    ----------
    width : int
        The bases in a site.
    terms : int
        How many coefficients, from 1 up.

    Returns
    -------
    list of Fraction
        The exact coefficients of z, z**2, and so on.

    References
    ----------
    Notebook 4, "Equal weights".

    Examples
    --------
    >>> print(*hmmlib.sites.virial.uniform_coefficients(width=1, terms=4))
    1 -3/2 10/3 -35/4
    """
    _require_counts(width=width, terms=terms)
    return [
        math.prod(
            (virial.uniform_factor(order, Fraction(index), int(width)) for index in range(1, order)),
            start=Fraction(1, order),
        )
        for order in range(1, terms + 1)
    ]


def convergence_radius(width: int) -> float:
    """The fugacity beyond which the series of `uniform_coefficients` diverges: about 1 / (e width).

    Parameters
    ----------
    width : int
        The bases in a site.

    Returns
    -------
    float

    References
    ----------
    Notebook 4, "Equal weights".

    Examples
    --------
    >>> round(hmmlib.sites.virial.convergence_radius(1), 12)
    0.25
    """
    _require_counts(width=width)
    return float(virial.uniform_radius(width))


def _require_counts(**counts: int) -> None:
    for name, count in counts.items():
        if not isinstance(count, int | np.integer) or count < 1:
            raise ValueError(f"{name} must be a whole number of at least 1, not {count!r}")


def _sum_behind(values: Floats, width: int) -> Floats:
    """The sum over the `width` windows before each. Differences of a running sum would lose small values."""
    reach = min(width, len(values))
    return np.correlate(np.concatenate([np.zeros(reach), values[:-1]]), np.ones(reach))


def _corrections(f: Floats, width: int, terms: int) -> Floats:
    """By degree, from 0 to `terms`, the log of the chance that no two windows clash."""
    reach, total = terms * width, np.zeros(terms + 1)  # a cluster spans no more windows than this
    size = max(_BLOCK, 2 * reach)
    with np.errstate(over="ignore", invalid="ignore"):
        for start in range(0, len(f), size):
            low = max(start - reach, 0)
            total += _corrections_by_window(f[low : start + size], width, terms)[:, start - low :].sum(axis=1)
    if not np.isfinite(total).all():
        order = np.isfinite(total).argmin()
        raise ValueError(f"the series diverges for these weights: term {order} is too large for a float")
    return total


def _corrections_by_window(f: Floats, width: int, terms: int) -> Floats:
    """Each window's share of `_corrections`, by notebook 4's recursion on series that stop at `terms`.

    A window multiplies the chance of no clash by 1 + f (room - 1). There, room is exp(-S), and S is what the
    `width` windows before it add to log Z. A logarithm's coefficient is kept times its degree.
    """
    behind, room, factor, logs = np.zeros((4, terms + 1, len(f)))
    room[0] = 1
    for k in range(1, terms):
        behind[k] = _sum_behind(logs[k] + f**k, width)
        room[k] = -np.einsum("jx,jx->x", behind[1 : k + 1], room[k - 1 :: -1]) / k
        factor[k + 1] = f * room[k]
        logs[k + 1] = (k + 1) * factor[k + 1] - np.einsum("jx,jx->x", logs[1 : k + 1], factor[k:0:-1])
    return logs / np.maximum(np.arange(terms + 1), 1)[:, None]
