"""The coordinates of a site model.

- Energies, as in the paper: three for each position, with T taking the remaining probability, and then z.
- Free entries, for inverting an information: each position's commonest base takes the remainder instead, so
  that rare bases lose no digits.
- Logs, for climbing: every point is a model, so that steps can be extrapolated.
"""

import numpy as np
from numpy.typing import NDArray

from hmmlib.compiling import kernel
from hmmlib.formulas import fisher_entries
from hmmlib.sites.runs import Floats

# Derivatives at a probability of 0 are finite, and equal those at this one to rounding error.
NEARLY_ZERO = 1e-100


def with_some_t(pwm: Floats) -> Floats:
    """`pwm` with no T of probability 0, which the change to energies would divide by."""
    return np.maximum(pwm, [0, 0, 0, NEARLY_ZERO])


def to_energies(derivatives: Floats, pwm: Floats) -> Floats:
    """Turn derivatives in every log probability and then z, on the last axis, into ones in energies and z."""
    rest = derivatives.shape[:-1]
    by_base = derivatives[..., :-1].reshape(*rest, -1, 4)
    free = by_base[..., :3] + fisher_entries.dependent_slope(pwm[:, :3], pwm[:, 3:]) * by_base[..., 3:]
    return np.concatenate([-free.reshape(*rest, -1), derivatives[..., -1:]], axis=-1)


def matrix_to_energies(matrix: Floats, pwm: Floats) -> Floats:
    """`to_energies` on both sides of a symmetric matrix."""
    result = to_energies(to_energies(matrix, pwm).T, pwm)
    return (result + result.T) / 2


def free_entries(pwm: Floats) -> NDArray[np.bool_]:
    """A mask over `pwm.ravel()` and one last parameter, false at each position's commonest base."""
    return np.append(np.arange(4) != pwm.argmax(axis=1)[:, None], True)


def free_moves(pwm: Floats) -> Floats:
    """A column for each free entry: it rises by 1, and the commonest base of its position falls by 1."""
    free = free_entries(pwm)
    moves = np.eye(len(free))
    moves[np.repeat(np.flatnonzero(~free), 4), np.arange(pwm.size)] = -1
    return moves[:, free]


def clipped_inverse_root(information: Floats, floor: float) -> Floats:
    """R such that R R^T is the inverse. Flat directions count as `floor` times as curved as the diagonal."""
    scale = np.sqrt(np.maximum(np.abs(np.diag(information)), NEARLY_ZERO))
    values, vectors = np.linalg.eigh(information / np.outer(scale, scale))
    return vectors / scale[:, None] / np.sqrt(np.maximum(np.abs(values), floor))


def clipped_inverse(information: Floats, floor: float) -> Floats:
    """The inverse, with any direction that is flat or bends the wrong way taken as barely known."""
    root = clipped_inverse_root(information, floor)
    return root @ root.T


@kernel
def to_logs(rows: Floats, density: float, width: int) -> Floats:
    """The logs of rows of four probabilities, and then of the sites for each base that they leave free."""
    return np.log(np.append(rows, density / (1 - (width + 1) * density)))


@kernel
def from_logs(point: Floats, width: int) -> tuple[Floats, float]:
    """The rows and the density at any point: `to_logs` undone."""
    values = np.exp(np.clip(point, -40, 10))
    rows = values[:-1].reshape(-1, 4)
    return rows / rows.sum(1).reshape(-1, 1), values[-1] / (1 + (width + 1) * values[-1])
