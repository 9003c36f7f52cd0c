"""The one plot style: the Okabe-Ito colours, with line styles that differ too."""

from typing import Any

import matplotlib as mpl
import matplotlib.pyplot as plt
from matplotlib.axes import Axes

COLOURS = {
    "blue": "#0072B2",
    "vermilion": "#D55E00",
    "green": "#009E73",
    "purple": "#CC79A7",
    "orange": "#E69F00",
    "sky": "#56B4E9",
    "grey": "#666666",
}
BASE_COLOURS = {
    "A": COLOURS["green"],
    "C": COLOURS["blue"],
    "G": COLOURS["orange"],
    "T": COLOURS["vermilion"],
}

_STYLE: Any = {
    "figure.figsize": (6.4, 3.4),
    "figure.dpi": 96,
    "figure.constrained_layout.use": True,
    "font.size": 10,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.prop_cycle": mpl.rcsetup.cycler(
        color=list(COLOURS.values()), linestyle=["-", "--", "-.", ":", "-", "--", "-."]
    ),
    "image.cmap": "cividis",
    "legend.frameon": False,
    "lines.linewidth": 1.8,
    "lines.markersize": 5,
}


def use_style() -> None:
    """Apply the style to every later figure of this session.

    Examples
    --------
    >>> import matplotlib
    >>> with matplotlib.rc_context():  # which undoes it
    ...     hmmlib.plots.use_style()
    """
    plt.switch_backend(plt.get_backend())  # The inline backend resets settings when it first loads.
    mpl.rcParams.update(_STYLE)


def styled() -> Any:
    """A context, or decorator, that applies the style and leaves the user's settings alone.

    Examples
    --------
    >>> with hmmlib.plots.styled():
    ...     ax = hmmlib.plots.new_axes(None)
    """
    return mpl.rc_context(_STYLE)


def new_axes(ax: Axes | None, size: tuple[float, float] | None = None) -> Axes:
    """`ax`, or the axes of a new figure of `size` inches.

    Parameters
    ----------
    ax : Axes or None
        What a plotting function was given.
    size : (float, float), optional
        Width and height.

    Returns
    -------
    Axes

    Examples
    --------
    >>> hmmlib.plots.new_axes(None, (4, 2)).figure.get_size_inches()
    array([4., 2.])
    """
    return ax if ax is not None else plt.subplots(figsize=size)[1]
