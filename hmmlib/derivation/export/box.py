"""The box of arguments on which an export is promised, and the points at which it is tried."""

import itertools
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import sympy as sp
from numpy.typing import NDArray

Argument = tuple[sp.Symbol, float, float]
Points = NDArray[np.float64]  # One row a point, one column an argument.

_SCATTERED = 2048
_MOST_CORNERS = 4096
_FOR_EACH_LANDMARK = 8


@dataclass(frozen=True)
class Box:
    """Each argument's name as a symbol, its range, and whether it is a whole number."""

    symbols: tuple[Any, ...]
    low: Points
    high: Points
    whole: NDArray[np.bool_]

    @classmethod
    def of(cls, arguments: Mapping[str, Argument]) -> "Box":
        for name, argument in arguments.items():
            is_triple = isinstance(argument, tuple | list) and len(argument) == 3
            if not is_triple or not -np.inf < float(argument[1]) <= float(argument[2]) < np.inf:
                raise ValueError(f"{name} needs (symbol, low, high), with finite low <= high")
        symbols, low, high = zip(*arguments.values(), strict=True)
        if len(set(symbols)) < len(symbols):
            raise ValueError("two arguments stand for one symbol")
        whole = np.array([bool(symbol.is_integer) for symbol in symbols])
        bounds = np.array([low, high], float)
        return cls(
            tuple(map(sp.Symbol, arguments)),
            np.where(whole, np.ceil(bounds[0]), bounds[0]),
            np.where(whole, np.floor(bounds[1]), bounds[1]),
            whole,
        )

    def snapped(self, points: Points) -> Points:
        return np.clip(np.where(self.whole, np.round(points), points), self.low, self.high)

    def scattered(self, count: int) -> Points:
        """Seeded points with one in each of `count` equal slices of every range."""
        rng = np.random.default_rng(0)
        slices = rng.permuted(np.tile(np.arange(count)[:, None], len(self.symbols)), axis=0)
        return self.snapped(self.low + (self.high - self.low) * (slices + rng.random(slices.shape)) / count)

    def probes(self, constants: Iterable[float]) -> Points:
        """The corners, points all over and crowded towards zero, and points at and between `constants`."""
        corners = itertools.islice(itertools.product(*zip(self.low, self.high, strict=True)), _MOST_CORNERS)
        spread = self.scattered(_SCATTERED)
        origin = np.clip(0, self.low, self.high)
        crowded = origin + (spread[:256] - origin) * np.geomspace(1, 1e-4, 256)[:, None]
        marks = np.unique([0, *constants, *(-constant for constant in constants)])
        marks = np.concatenate([marks, (marks[1:] + marks[:-1]) / 2])
        marked = []
        for column, mark in itertools.product(range(len(self.symbols)), marks):
            if self.low[column] <= mark <= self.high[column]:
                marked.append(spread[:_FOR_EACH_LANDMARK].copy())
                marked[-1][:, column] = mark
        return self.snapped(np.vstack([list(corners), origin, spread, crowded, *marked]))

    def exactly(self, point: Points) -> dict[Any, Any]:
        return {symbol: sp.Rational(float(x)) for symbol, x in zip(self.symbols, point, strict=True)}

    def describe(self, point: Points) -> str:
        return ", ".join(f"{symbol} = {x + 0.0:.6g}" for symbol, x in zip(self.symbols, point, strict=True))


def values_at(function: Callable[..., Any], points: Points) -> Any:
    """One row for each number that `function` returns, and one column a point."""

    def rows(value: Any) -> list[Any]:
        if isinstance(value, tuple):
            return [row for part in value for row in rows(part)]
        array = np.asarray(value)
        return list(np.broadcast_to(array, (*array.shape[:-1], len(points))).reshape(-1, len(points)))

    with np.errstate(all="ignore"):
        return np.array(rows(function(*points.T)))


def entries(result: Any) -> list[Any]:
    """The expressions in `result`, in the order of `values_at`."""
    if isinstance(result, tuple | sp.MatrixBase):
        return [entry for part in result for entry in entries(part)]
    return [sp.sympify(result)]
