"""Sequence logos, with error bars for a fitted motif."""

from __future__ import annotations

from collections.abc import Sequence

import logomaker
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from hmmlib.matrices import MatrixLike, as_pwm
from hmmlib.plots.style import BASE_COLOURS, new_axes, styled
from hmmlib.sites.dna import BASES
from hmmlib.tools.motif_fit.fitted import MotifFit

_LETTER_WIDTH = 0.7  # The rest of each column is left to the bars.
_BAR_FROM = 0.08  # Smaller letters get no bar, which would hide them.


def plot_logo(pwm: MatrixLike, ax: Axes | None = None, *, faded: bool = False) -> Axes:
    """A logo: each column is as tall as its information in bits, and each letter has its share.

    Parameters
    ----------
    pwm : matrix, shape (width, 4)
        Probabilities or counts.
    ax : Axes, optional
    faded : bool
        Whether to draw it in grey.

    Returns
    -------
    Axes

    Examples
    --------
    >>> from hmmlib.plots.logo import plot_logo
    >>> plot_logo(hmmlib.data.motif("GATA1")).get_ylabel()
    'information (bits)'
    """
    probabilities = as_pwm(pwm, counts=True)
    width = len(probabilities)
    heights = pd.DataFrame(probabilities * _bits(probabilities), range(1, width + 1), list(BASES))
    with styled():
        ax = new_axes(ax, _size(width, 1))
        colours = "0.85" if faded else BASE_COLOURS
        logomaker.Logo(heights, ax=ax, color_scheme=colours, width=_LETTER_WIDTH, font_name="DejaVu Sans")
        ax.set(xlim=(0.5, width + 0.7), ylim=(0, 2.05), xticks=heights.index, yticks=[0, 1, 2])
        ax.set(xlabel="position in the site (bases)", ylabel="information (bits)")
    return ax


def plot_fit(fit: MotifFit, ax: Axes | None = None) -> Axes:
    """The logo of a fit. Beside each letter, a bar shows where its top would be over its 95% interval.

    Parameters
    ----------
    fit : MotifFit
        As from `fit_motif`.
    ax : Axes, optional
        Where to draw; by default in a new figure.

    Returns
    -------
    Axes

    Examples
    --------
    >>> from hmmlib.plots.logo import plot_fit
    >>> model = hmmlib.SiteModel(hmmlib.data.motif("CTCF").pwm, 0.01)
    >>> fit = hmmlib.fit_motif(model.sample(10_000, seed=0), start=model)
    >>> ax = plot_fit(fit)
    """
    with styled():
        ax = plot_logo(fit.pwm, ax, faded=not fit.significant)
        if not fit.significant:
            verdict = f"No motif found (p = {fit.p_value:.2g})"
            ax.text(0.5, 0.55, verdict, transform=ax.transAxes, ha="center", size=14, weight="bold")
            ax.set_title("the best match to noise, which means nothing")
            return ax
        bits, (low, high) = _bits(fit.pwm), fit.interval()
        ranks = fit.pwm.argsort(1, kind="stable").argsort(1)
        tops = np.take_along_axis(np.sort(fit.pwm).cumsum(1), ranks, 1) * bits
        for base, colour in enumerate(BASE_COLOURS.values()):
            shown = np.flatnonzero((fit.pwm * bits)[:, base] >= _BAR_FROM)
            spread = (np.array([fit.pwm - low, high - fit.pwm]) * bits)[:, shown, base]
            beside = shown + 1.42 + 0.055 * (3 - ranks[shown, base])
            ax.errorbar(beside, tops[shown, base], spread, fmt="none", ecolor=colour, lw=1.2, capsize=1.5)
        remark = ", like a repeat" if fit.repeat else ", marginal" if fit.marginal else ""
        ax.set_title(f"{fit.n_sites:,.0f} expected sites{remark}; bars are 95% intervals")
    return ax


def plot_fits(fits: Sequence[MotifFit]) -> Figure:
    """The logos of several fits, one below another.

    Parameters
    ----------
    fits : list of MotifFit
        As from `fit_motifs`; at least one.

    Returns
    -------
    Figure

    Examples
    --------
    >>> from hmmlib.plots.logo import plot_fits
    >>> model = hmmlib.SiteModel(hmmlib.data.motif("CTCF").pwm, 0.01)
    >>> fit = hmmlib.fit_motif(model.sample(10_000, seed=0), start=model)
    >>> len(plot_fits([fit, fit]).axes)
    2
    """
    with styled():
        size = _size(max(fit.width for fit in fits), len(fits))
        figure, axes = plt.subplots(len(fits), figsize=size, squeeze=False)
    for fit, ax in zip(fits, axes[:, 0], strict=True):
        plot_fit(fit, ax)
    return figure


def _size(width: int, logos: int) -> tuple[float, float]:
    return max(5.5, 1 + 0.42 * width), 2.7 * logos


def _bits(pwm: np.ndarray) -> np.ndarray:
    return np.maximum(2 + (pwm * np.log2(np.where(pwm > 0, pwm, 1))).sum(1, keepdims=True), 0)
