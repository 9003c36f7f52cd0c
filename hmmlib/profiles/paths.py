"""The likeliest hidden path of a word."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hmmlib.display import Summary

_STATES_SHOWN = 60


@dataclass(frozen=True, repr=False)
class BestPath(Summary):
    """The likeliest way for a profile to emit a word, as `ProfileHMM.best_path` finds it.

    Attributes
    ----------
    states : list of str
        The states between Begin and End, such as `["M1", "D2", "I2"]`. Each M and I emits one letter.
        Empty if the profile cannot emit the word.
    log_probability : float
        The natural log of the joint probability of this path and the word, or -inf if there is no path.

    Examples
    --------
    >>> nodes = [{"MM": 0.9, "MD": 0.1}, {"MM": 1, "DM": 1}]
    >>> hmmlib.ProfileHMM(nodes, [[0.7, 0.1, 0.1, 0.1]]).best_path("")
    Likeliest path
      states           D1
      log-probability  -2.30259
    """

    states: list[str]
    log_probability: float

    def _summary(self) -> tuple[str, Mapping[str, object]]:
        shown = " ".join(self.states[:_STATES_SHOWN])
        if len(self.states) > _STATES_SHOWN:
            shown += f" and {len(self.states) - _STATES_SHOWN:,} more"
        if self.log_probability == -np.inf:
            shown = "none: the profile cannot emit this word"
        return "Likeliest path", {"states": shown, "log-probability": f"{self.log_probability:.6g}"}


def visited_states(visits: NDArray[np.int64]) -> list[str]:
    """The path that visits each node's M, I and D so often. A node's insertions follow its M or D."""
    states = []
    for k, (matches, inserts, deletes) in enumerate(zip(*visits.T.tolist(), strict=True)):
        if matches or deletes:
            states.append(f"M{k}" if matches else f"D{k}")
        if inserts:
            states += [f"I{k}"] * inserts
    return states
