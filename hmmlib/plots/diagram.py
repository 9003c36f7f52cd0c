"""The state diagram of a profile HMM: match squares, insert diamonds and delete circles."""

from __future__ import annotations

import math
from collections.abc import Collection
from fractions import Fraction
from typing import Any

from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.patches import Arc, Circle, FancyArrow, Rectangle, RegularPolygon
from matplotlib.text import Text

from hmmlib.plots.style import BASE_COLOURS, COLOURS, new_axes, styled
from hmmlib.profiles.model import ProfileHMM
from hmmlib.profiles.parameters import Row, Value, is_symbolic, reachable_states

DEFAULT_COLUMNS, MAX_COLUMNS = 7, 40
# The plane is complex. Lengths are in data units, and a unit is `_INCHES` on a figure of our own.
_INCHES, _STEP, _RADIUS = 0.6, 2.7, 0.36
_HEIGHTS = {"M": 0.0, "I": 1.5, "D": 3.0}
_FILLS = {"M": COLOURS["sky"], "I": COLOURS["orange"], "D": COLOURS["grey"]}
_LABEL_AT = {"MD": 0.415, "DM": 0.415, "IM": 0.54, "ID": 0.54, "MI": 0.44, "DI": 0.44}
_INK = "#333333"


class _Label(Text):
    """Text that scales with the diagram, so that it fits in axes of any size."""

    height = 0.2

    def draw(self, renderer: Any) -> None:
        pixels = self.get_transform().get_matrix()[0, 0] * self.height
        self.set_fontsize(pixels / renderer.points_to_pixels(1))
        super().draw(renderer)


def _write(ax: Axes, at: complex, text: str, height: float = 0.22, **style: Any) -> None:
    label = _Label(at.real, at.imag, text, **{"ha": "center", "va": "center", "color": _INK, **style})
    label.height = height
    label.set_in_layout(False)
    ax.add_artist(label)


def _text(value: Value) -> str:
    """A symbol as itself, a short fraction in full, and any other number rounded."""
    if is_symbolic(value) and not value.is_Rational:
        from sympy import latex

        return f"${latex(value)}$"
    denominator = 0 if isinstance(value, float) else Fraction(value).denominator
    if denominator and 10**4 % denominator == 0:
        return f"{float(value):g}"
    return str(value) if 0 < denominator < 1000 else f"{float(value):.{3 if value > 0.1 else 2}g}"


def _size(value: Value, unknown: float) -> float:
    return unknown if is_symbolic(value) and not value.is_number else float(value)


def _differ(one: Value, other: Value) -> bool:
    """Whether two values differ by more than a float's rounding, so that 0.1 equals 1/10."""
    if isinstance(one, float) or isinstance(other, float):
        return not math.isclose(_size(one, math.nan), _size(other, math.nan), rel_tol=1e-12)
    return bool(one != other)


def _place(state: str, column: int) -> complex:
    return complex(_STEP * column, _HEIGHTS[state])


def _rim(state: str, direction: complex) -> float:
    """How far a state's outline is from its centre, with a little air."""
    x, y = abs(direction.real), abs(direction.imag)
    return 0.04 + _RADIUS * {"M": 1 / max(x, y), "I": 1.2 / (x + y), "D": 1}[state]


def _draw_state(ax: Axes, state: str, column: int, terminal: str | None) -> None:
    at, fill = _place(state, column), "white" if terminal else to_rgba(_FILLS[state], 0.3)
    centre, style = (at.real, at.imag), {"facecolor": fill, "edgecolor": _INK, "linewidth": 0.9}
    if state == "D":
        ax.add_artist(Circle(centre, _RADIUS, **style))  # type: ignore[arg-type]
    else:
        radius, turn = (2**0.5, math.pi / 4) if state == "M" else (1.2, 0)
        ax.add_artist(RegularPolygon(centre, 4, radius=radius * _RADIUS, orientation=turn, **style))
    _write(ax, at, terminal or f"${state}_{{{column}}}$", 0.21 if terminal or column > 99 else 0.26)


def _draw_edge(ax: Axes, column: int, key: str, value: Value, marked: bool) -> None:
    colour, width = COLOURS["vermilion"] if marked else "#777777", 0.012 + 0.035 * _size(value, 0.3)
    start, end = _place(key[0], column), _place(key[1], column + (key[1] != "I"))
    if key == "II":
        centre = start - 0.56
        ax.add_artist(Arc((centre.real, centre.imag), 0.56, 0.56, theta1=40, theta2=285, color=colour))
        tail, tip, label = centre + 0.02 - 0.29j, centre + 0.28 - 0.2j, centre - 0.3
    else:
        direction = (end - start) / abs(end - start)
        tail, tip = start + direction * _rim(key[0], direction), end - direction * _rim(key[1], direction)
        label = start + (end - start) * _LABEL_AT.get(key, 0.48)
    head: Any = {"head_width": 0.09 + width, "head_length": 0.15, "length_includes_head": True}
    run = tip - tail
    ax.add_artist(
        FancyArrow(tail.real, tail.imag, run.real, run.imag, width=width, color=colour, lw=0, **head)
    )
    box = {"facecolor": "white", "edgecolor": "none", "boxstyle": "round,pad=0.12"}
    _write(ax, label, _text(value), color=colour if marked else _INK, bbox=box)


def _draw_emissions(ax: Axes, column: int, row: Row, alphabet: str) -> None:
    """Bars for the letters, or for the likeliest four."""
    likeliest = sorted(range(len(row)), key=lambda a: -_size(row[a], 0))[:4]
    for line, a in enumerate(likeliest if len(row) > 4 else range(len(row))):
        at, length = _place("M", column) - 0.36 - 1j * (0.85 + 0.27 * line), 0.9 * _size(row[a], 0)
        colour = BASE_COLOURS.get(alphabet[a].replace("U", "T")) if len(row) <= 4 else None
        _write(ax, at - 0.15, alphabet[a], 0.2, parse_math=False)
        ax.add_artist(
            Rectangle((at.real, at.imag - 0.07), length, 0.17, color=colour or COLOURS["blue"], lw=0)
        )
        _write(ax, at + length + 0.06, _text(row[a]), 0.2, ha="left")


def plot_profile(
    profile: ProfileHMM,
    ax: Axes | None = None,
    *,
    nodes: tuple[int, int] | None = None,
    emissions: bool = True,
    highlight: ProfileHMM | Collection[tuple[int, str]] = (),
) -> Axes:
    """Draw the states that a path can reach, and the transitions that are not 0.

    `nodes=(first, last)` chooses the columns, both included; Begin is 0 and End is n + 1. The default is
    the first seven. With `emissions`, each match row stands under its state, and a shared insert row under
    Begin. `highlight` colours edges: pairs such as `(0, "MD")`, or those where another profile differs.
    """
    end = profile.length + 1
    first, last = nodes or (0, min(end, DEFAULT_COLUMNS - 1))
    if not 0 <= first < last <= min(end, first + MAX_COLUMNS - 1):
        raise ValueError(
            f"nodes must be (first, last) with 0 <= first < last <= {end}, and span at most {MAX_COLUMNS}; "
            f"got {nodes}"
        )
    edges = {(k, key): value for k in range(first, last) for key, value in profile.transitions[k].items()}
    if isinstance(highlight, ProfileHMM):
        other = highlight.transitions
        highlight = {
            (k, key) for (k, key), value in edges.items() if k >= len(other) or _differ(other[k][key], value)
        }
    reached = [*reachable_states(profile.transitions), "M"]
    reached[last] = reached[last].replace("I", "")
    states = [(state, k) for k in range(first, last + 1) for state in reached[k]]

    left, right = _STEP * first - 1.25, _STEP * last + (0.5 if last == end else 1.2)
    bottom, top = -1.9 if emissions else -0.5, max(_HEIGHTS[state] for state, _ in states) + 0.55
    with styled():
        ax = new_axes(ax, (_INCHES * (right - left), _INCHES * (top - bottom) + 0.3))
        for state, k in states:
            _draw_state(ax, state, k, {("M", 0): "Begin", ("M", end): "End"}.get((state, k)))
            if emissions and state == "M" and 0 < k < end:
                _draw_emissions(ax, k, profile.match[k - 1], profile.alphabet)
        for (k, key), value in edges.items():
            if key[0] in reached[k]:
                _draw_edge(ax, k, key, value, (k, key) in highlight)
        if emissions and first == 0 and len(set(profile.insert)) == 1:
            _write(ax, -0.58j, "inserts emit", 0.18, fontstyle="italic")
            _draw_emissions(ax, 0, profile.insert[0], profile.alphabet)
        window = ""
        for column, outermost, side in (first, 0, -1), (last, end, 1):
            if column != outermost:
                _write(ax, _place("M", column) + 0.8 * side, "\N{HORIZONTAL ELLIPSIS}", 0.35)
                window = f"nodes {first} to {min(last, end - 1)} of {profile.length}"
        ax.set_title(", ".join(filter(None, [profile.name, window])), parse_math=False)
        ax.set(xlim=(left, right), ylim=(bottom, top), aspect="equal")
        ax.set_axis_off()
    return ax
