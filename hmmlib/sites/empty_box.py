"""Hard rods before any sequence is seen: the partition function Z_0 and the number of sites.

With `u[n]` the chance that the hidden chain is in the background `n` steps after it was,
Z_0(L) = u[L + 1] / (1 - a)^(L + 1). As `u` settles at 1 / (1 + width a), long runs cost nothing more.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from hmmlib.compiling import kernel
from hmmlib.formulas import hard_rods
from hmmlib.sites.runs import Floats, Integers
from hmmlib.sites.steps import density_at, exclusion, forward_step, rate_bend, rate_slope


class EmptyBox(NamedTuple):
    """For each run, log Z_0, z d/dz log Z_0 (the mean number of sites) and z^2 d^2/dz^2 log Z_0."""

    log_partition: Floats
    mean: Floats
    curvature: Floats

    @property
    def variance(self) -> Floats:
        """The variance of the number of sites."""
        return self.mean + self.curvature


def empty_box(lengths: ArrayLike, width: int, density: float) -> EmptyBox:
    """Z_0 for runs of these lengths."""
    rate = hard_rods.switching_rate(density, width)
    return EmptyBox(*moments(np.asarray(lengths, np.int64), width, rate))


@kernel
def returns(width: int, rate: float, steps: int) -> Floats:
    """Rows of `u[n]` and its first two derivatives in the rate, until `steps` or until they settle."""
    table = np.zeros((min(steps + 1, 64 * (width + 1)), 3))
    table[0, 0] = 1
    limit, calm, n = 1 / (1 + width * rate), 0, 0
    # Each derivative settles a site's width later than `u`, which must also be calm for half of the way.
    while n < steps and calm <= max(n // 2, 3 * (width + 1)):
        n += 1
        if n == len(table):
            table = np.concatenate((table, table))
        change = 0.0
        for k in range(3):
            previous, lagged = table[n - 1, k], table[n - width - 1, k] if n > width else 0.0
            table[n, k] = forward_step((1 - rate) * previous, rate, lagged) + k * change
            change = lagged - previous
        calm = calm + 1 if abs(table[n, 0] - table[n - 1, 0]) < 1e-12 * rate * limit + 1e-15 * limit else 0
    return table[: n + 1]


@kernel
def moments(lengths: Integers, width: int, rate: float) -> tuple[Floats, Floats, Floats]:
    """The fields of `EmptyBox`."""
    longest = 0
    for length in lengths:
        longest = max(longest, length)
    table = returns(width, rate, longest + 1)
    period = 1 + width * rate
    slope, bend = rate_slope(rate, width), rate_bend(rate, width)
    log_partition, mean, curvature = np.zeros(len(lengths)), np.zeros(len(lengths)), np.zeros(len(lengths))
    for i in range(len(lengths)):
        if lengths[i] < width:
            continue
        steps = lengths[i] + 1
        u, first, second = 1 / period, -width / period, (width / period) ** 2
        if steps < len(table):
            u = table[steps, 0]
            first = table[steps, 1] / u
            second = table[steps, 2] / u - first**2
        log_partition[i] = np.log(u) - steps * np.log1p(-rate)
        mean[i] = slope * first + steps * density_at(rate, width)
        curvature[i] = slope**2 * second + bend * first + steps * exclusion(rate, width)
    return log_partition, mean, curvature


@kernel
def best_rate(lengths: Integers, counts: Integers, width: int, sites: float) -> float:
    """Newton's method on log(mean sites) against the logit of the rate, kept inside a bracket.

    Compiled fits call this at every M step, which rules out scipy's root finders.
    """
    windows = 0
    for i in range(len(lengths)):
        windows += counts[i] * max(lengths[i] - width + 1, 0)
    # The upper end keeps the fugacity below 1e100 when every run is packed full.
    low, high = -70.0, np.log(np.expm1(min(230 / (width + 1), 9.0)))
    if windows == 0 or sites <= 0:
        return np.exp(low)
    logit = min(max(np.log(sites / windows), low), high)
    for _ in range(100):
        rate = 1 / (1 + np.exp(-logit))
        _, means, curvatures = moments(lengths, width, rate)
        mean = curvature = 0.0
        for i in range(len(lengths)):
            mean += counts[i] * means[i]
            curvature += counts[i] * curvatures[i]
        low, high = (logit, high) if mean < sites else (low, logit)
        step = np.log(sites / mean) / (1 + curvature / mean) * rate_slope(rate, width) / (rate * (1 - rate))
        if abs(step) < 1e-7:
            return 1 / (1 + np.exp(-min(max(logit + step, low), high)))
        if high - low < 1e-7:  # In full runs the number of sites has no variance, and the step is 0 / 0.
            break
        # Near full packing, longer steps can swing from one end of the bracket to the other without end.
        is_safe = low < logit + step < high and abs(step) < (high - low) / 2
        logit = logit + step if is_safe else (low + high) / 2
    return rate
