"""Kinship from the linkage of distant columns, for records too short or too many to compare in pairs.

Under a profile, departures in different thirds of a record are all but independent, so the mean of their
product is near zero, with a known variance. Relatives of correlation r add r^2 to that variance for a
product of two thirds, and r^3 for a product of all three. The two excesses give r, and the sum of all r.
"""

from __future__ import annotations

from itertools import combinations
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from hmmlib.formulas import estimability
from hmmlib.profiles.layout import Floats

Singles: TypeAlias = NDArray[np.float32]

_DIMENSIONS = 32  # a longer third is projected at random, which keeps correlations
_SIGMAS = 3.5
_WEAKEST = 0.35  # correlation between relatives; the ratio of two noisy excesses is kept above it


def _moments(thirds: list[Singles], weights: Floats) -> tuple[list[Floats], Floats]:
    """The weighted means of the products of two and of three thirds, and the products' mean squares."""
    weighted = [third * weights[:, None].astype(np.float32) for third in thirds]
    twos = np.concatenate([(weighted[a].T @ thirds[b]).ravel() for a, b in combinations(range(3), 2)])
    threes = np.concatenate([(thirds[1].T * column) @ thirds[2] for column in weighted[0].T]).ravel()
    a, b, c = ((third**2).sum(1) for third in thirds)
    return [twos, threes], np.array([weights @ (a * b + a * c + b * c), weights @ (a * b * c)]) + 1e-12


def linkage(
    seen: Singles, weights: Floats, emitted: Singles, rng: np.random.Generator
) -> tuple[float, float] | None:
    """The sum of w_i w_j r_ij over pairs of different records, and the typical r; None if chance explains it.

    `seen` and `emitted` hold departures by record, column and letter, for the family and for words of its
    profile. `weights` sum to 1.
    """
    ours, theirs = [], []
    for thirds in zip(np.array_split(seen, 3, axis=1), np.array_split(emitted, 3, axis=1), strict=True):
        own, other = (third.reshape(len(third), -1) for third in thirds)
        if own.shape[1] > _DIMENSIONS:
            projection = np.linalg.qr(rng.standard_normal((own.shape[1], _DIMENSIONS), np.float32))[0]
            own, other = own @ projection, other @ projection
        ours.append(own)
        theirs.append(other)
    means, norms = _moments(ours, weights)
    expected, their_norms = _moments(theirs, np.full(len(emitted), 1 / len(emitted)))
    distances = np.array([((mean - model) ** 2).sum() for mean, model in zip(means, expected, strict=True)])
    unrelated = weights @ weights + their_norms / norms / len(emitted)
    squares, cubes = distances / norms - unrelated
    squares -= (weights @ weights) ** 2  # Records are centred on their own mean, which links them a little.

    covariances = [third.T @ third / len(third) for third in theirs]
    a, b, c = ((covariance**2).sum() for covariance in covariances)
    noise = unrelated[0] * np.sqrt(2 * (a * b + a * c + b * c)) / their_norms[0]
    if squares <= _SIGMAS * noise:
        return None
    cubes = np.clip(cubes, _WEAKEST * squares, squares)
    shared, correlation = estimability.kinship_from_moments(squares, cubes)
    return float(shared), float(correlation)
