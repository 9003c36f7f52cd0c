"""The paper's parameters: three free energies for each position, with T taking the remaining probability."""

import numpy as np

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
