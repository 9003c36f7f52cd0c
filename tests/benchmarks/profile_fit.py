"""Fitting profiles, and their Fisher information."""

from functools import partial

import hmmlib
from tests.benchmarks.harness import best_time, timed
from tests.profiles.examples import family


def rows():
    for length in 8, 80:
        work = family(0, length).expected_information
        yield timed(
            f"`ProfileHMM.expected_information`, {length} nodes", best_time(work, 1, warm=length < 10)
        )
    for length, count in (10, 1000), (10, 10_000), (100, 1000):
        work = partial(hmmlib.fit_profile, family(0, length).sample(count, seed=0))
        yield timed(
            f"`fit_profile`, {count:,} words, {length} nodes, length not given",
            best_time(work, 1, warm=False),
        )
