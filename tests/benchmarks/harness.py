"""Timing and table rows. Each benchmark module has `rows()`, which yields `Row`s."""

import contextlib
import time
from dataclasses import dataclass

import numba


@dataclass(frozen=True)
class Row:
    job: str
    ours: str
    against: str = ""
    result: str = ""
    target: str = ""
    met: bool | None = None


def best_time(work, repeats=5, warm=True):
    """The least wall time of `repeats` calls, in seconds, after one that is not timed."""
    if warm:
        work()
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return min(times)


@contextlib.contextmanager
def threads(count):
    """Let hmmlib use `count` threads. `make bench` starts with one."""
    before, numba.config.NUMBA_NUM_THREADS = numba.config.NUMBA_NUM_THREADS, count
    try:
        yield
    finally:
        numba.config.NUMBA_NUM_THREADS = before


def duration(seconds):
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{seconds * 1e3:.3g} ms"


def faster(job, seconds, peer, peer_seconds, at_least):
    ratio = peer_seconds / seconds
    against = f"{peer}, {duration(peer_seconds)}"
    shown = f"{ratio:,.0f}" if ratio >= 100 else f"{ratio:.3g}"
    return Row(
        job, duration(seconds), against, f"{shown}x as fast", f"at least {at_least:g}x", ratio >= at_least
    )


def costs(job, seconds, baseline, baseline_seconds, at_most):
    ratio = seconds / baseline_seconds
    against = f"{baseline}, {duration(baseline_seconds)}"
    return Row(
        job, duration(seconds), against, f"{ratio:.3g}x the time", f"at most {at_most:g}x", ratio <= at_most
    )


def within(job, value, unit, at_most):
    return Row(
        job, f"{value:.3g} {unit}".strip(), target=f"at most {at_most:g} {unit}".strip(), met=value <= at_most
    )


def timed(job, seconds):
    return Row(job, duration(seconds))
