"""Comparing a fitted matrix with another, whose frame and strand may differ."""

import numpy as np


def overlay(pwm, reference):
    """A function that lays any array shaped like `pwm` on `reference`, with NaN where they do not overlap.

    The shift and strand are those at which the two matrices agree best.
    """
    width = len(reference)

    def laid(values, step, shift):
        padded = np.pad(
            np.asarray(values, float)[::step, ::step], ((width, width), (0, 0)), constant_values=np.nan
        )
        return padded[shift : shift + width]

    ways = [(step, shift) for step in (1, -1) for shift in range(1, width + len(pwm))]
    best = max(ways, key=lambda way: np.nansum((laid(pwm, *way) - 0.25) * (reference - 0.25)))
    return lambda values: laid(values, *best)


def aligned(pwm, reference):
    """`pwm` in the frame of `reference`, with 0.25 in the columns that it does not cover."""
    return np.nan_to_num(overlay(pwm, reference)(pwm), nan=0.25)


def correlation(pwm, reference):
    return np.corrcoef(aligned(pwm, reference).ravel(), reference.ravel())[0, 1]


def rms_error(pwm, reference):
    return np.sqrt(np.mean((aligned(pwm, reference) - reference) ** 2))
