"""NUMBA_NUM_THREADS caps the threads and processes at work."""

import os
import threading

import numba
import pytest

from hmmlib.cli.workers import map_processes
from hmmlib.threads import cores, map_threads


@pytest.mark.parametrize("cap", [1, 2, 3])
def test_nested_maps_stay_within_the_cap(cap, monkeypatch):
    monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", cap)
    together = threading.Barrier(cap)

    def outer(_):
        together.wait(60)
        return map_threads(lambda _: threading.current_thread(), range(4))

    assert len({thread for inner in map_threads(outer, range(2 * cap)) for thread in inner}) == cap
    assert cores() == cap


@pytest.mark.parametrize("cap", [1, 2])
def test_a_commands_processes_stay_within_the_cap(cap, monkeypatch):
    monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", cap)
    workers = dict(map_processes(lambda _: (os.getpid(), cores()), range(8), worthwhile=True))
    assert sum(workers.values()) <= cap
    assert (os.getpid() in workers) == (cap == 1)
