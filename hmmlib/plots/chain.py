"""A small HMM over DNA as a picture: its states in a row, and a sequence coloured by its hidden path."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Circle, FancyArrowPatch, Rectangle

from hmmlib.plots.style import BASE_COLOURS, COLOURS, new_axes, styled

_RADIUS = 0.17
_ARROW: Any = {"arrowstyle": "-|>", "mutation_scale": 11, "color": "black"}


def _fill(state: int) -> Any:
    return (COLOURS["sky"], 0.5) if state else "white"


def _arrow(ax: Axes, source: int, target: int, label: str) -> None:
    """Straight to the next state, a loop to the same one, and an arc overhead to any other."""
    if target == source + 1:
        ends, bend, height = [(source + _RADIUS, 0.0), (target - _RADIUS, 0.0)], 0.0, 0.0
    elif target == source:
        side = 1 if source else -1
        ends = [(source + side * 0.8 * _RADIUS, -side * 0.6 * _RADIUS * way) for way in (1, -1)]
        ax.add_patch(FancyArrowPatch(*ends, connectionstyle="arc3,rad=2.2", **_ARROW))
        ax.text(source + side * 0.41, 0, label, ha="left" if source else "right", va="center")
        return
    else:
        rise = 0.15 * abs(source - target) ** 0.7
        ends = [(source, _RADIUS), (target, _RADIUS)]
        bend, height = 2 * rise / (source - target), _RADIUS + rise
    ax.add_patch(FancyArrowPatch(*ends, connectionstyle=f"arc3,rad={bend}", **_ARROW))
    ax.text((source + target) / 2, height + 0.03, label, ha="center", va="bottom")


def plot_chain(transitions: Any, emissions: Any, ax: Axes | None = None) -> Axes:
    """Draw every transition that is not 0, and under each state its probabilities of A, C, G and T.

    Parameters
    ----------
    transitions : shape (states, states)
        Numbers, or LaTeX for the arrows' labels.
    emissions : shape (states, 4)
        Each state's probabilities.
    ax : Axes, optional
        Where to draw; by default in a new figure.

    Returns
    -------
    Axes

    Examples
    --------
    >>> from hmmlib.plots.chain import plot_chain
    >>> ax = plot_chain([[0.9, 0.1], [1, 0]], [[0.25] * 4, [1, 0, 0, 0]])
    """
    transitions, emissions = np.array(transitions, object), np.array(emissions, float)
    last = len(transitions) - 1
    with styled():
        ax = new_axes(ax)
        for (source, target), probability in np.ndenumerate(transitions):
            if probability != 0:
                _arrow(ax, source, target, f"${probability}$")
        for state, row in enumerate(emissions):
            ax.add_patch(Circle((state, 0), _RADIUS, facecolor=_fill(state), edgecolor="black"))
            ax.text(state, 0, str(state), ha="center", va="center_baseline")
            lefts = state + 0.15 * (np.arange(4) - 1.5)
            ax.bar(lefts, 0.45 * row / emissions.max(), 0.13, bottom=-0.75, color=list(BASE_COLOURS.values()))
            for left, base in zip(lefts, BASE_COLOURS, strict=True):
                ax.text(left, -0.78, base, ha="center", va="top", fontsize=9)
        ax.set(xlim=(-0.9, last + 0.9), ylim=(-0.95, 0.4 + 0.15 * last**0.7), aspect="equal")
        ax.set_axis_off()
    return ax


def plot_path(letters: str, states: Sequence[int], ax: Axes | None = None) -> Axes:
    """Write a sequence over its hidden states, shading those that are not state 0.

    Parameters
    ----------
    letters : str
        The sequence.
    states : list of int
        One for each letter.
    ax : Axes, optional
        Where to draw; by default in a new figure.

    Returns
    -------
    Axes

    Examples
    --------
    >>> from hmmlib.plots.chain import plot_path
    >>> ax = plot_path("CGAC", [0, 1, 2, 0])
    """
    with styled():
        ax = new_axes(ax, (6.4, 0.6))
        for place, (letter, state) in enumerate(zip(letters, states, strict=True)):
            ax.add_patch(Rectangle((place - 0.5, -0.5), 1, 2, facecolor=_fill(state), linewidth=0))
            ax.text(place, 1, letter, ha="center", va="center", family="monospace")
            ax.text(place, 0, str(state), ha="center", va="center", fontsize=8, color=COLOURS["grey"])
        for height, label in enumerate(["hidden state", "letter"]):
            ax.text(-1, height, label, ha="right", va="center", fontsize=9)
        ax.set(xlim=(-1, len(letters)), ylim=(-0.6, 1.6))
        ax.set_axis_off()
    return ax
