"""Exact recovery, and state diagrams. No other tool does either, so there is no peer."""

import io
import time

import matplotlib.pyplot as plt

from hmmlib import data, recover_profile
from tests.benchmarks.harness import Row, best_time, duration, timed
from tests.profiles.examples import random_profile


def recovery(topology, length):
    profile, spent = random_profile(0, length, topology), []

    def oracle(word):
        started = time.perf_counter()
        value = profile.probability(word)
        spent.append(time.perf_counter() - started)
        return value

    found = []
    seconds = best_time(lambda: found.append(recover_profile(oracle)), repeats=1, warm=False)
    assert found == [profile]
    share = f"{len(spent):,} queries, {sum(spent) / seconds:.0%} of the time in `probability`"
    return Row(f"`recover_profile`, {topology}, n = {length}", duration(seconds), result=share)


def diagram(profile, **options):
    def draw():
        profile.plot(**options).figure.savefig(io.BytesIO(), format="png")
        plt.close()

    return best_time(draw, repeats=2)


def rows():
    recover_profile(random_profile(0, 2).probability)
    for topology, lengths in [("no-delete", (10, 100)), ("plan7", (5, 25)), ("standard", (5, 25, 50))]:
        for length in lengths:
            yield recovery(topology, length)
    yield timed("`ProfileHMM.plot` to PNG, n = 2", diagram(random_profile(0, 2)))
    yield timed("`ProfileHMM.plot` to PNG, 20 nodes of fn3", diagram(data.profile("fn3"), nodes=(1, 20)))
