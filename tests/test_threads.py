"""NUMBA_NUM_THREADS caps the threads and processes at work."""

import os
import subprocess
import sys
import threading

import numba
import pytest
from threadpoolctl import ThreadpoolController

from hmmlib import blas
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


BLAS = ThreadpoolController().select(user_api="blas")
with_blas_threads = pytest.mark.skipif(
    not len(BLAS) or os.cpu_count() == 1, reason="BLAS has no threads here"
)


@with_blas_threads
@pytest.mark.parametrize(
    ("imports", "variables", "expected"),
    [
        ("hmmlib, numpy", {"NUMBA_NUM_THREADS": "1"}, 1),
        ("numpy, hmmlib, scipy.linalg", {"NUMBA_NUM_THREADS": "1", "OMP_NUM_THREADS": "2"}, 1),
        ("hmmlib, numpy", {"NUMBA_NUM_THREADS": "2", "OMP_NUM_THREADS": "1"}, 1),
        ("numpy, hmmlib", {"NUMBA_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "2", "MKL_NUM_THREADS": "2"}, 2),
    ],
)
def test_linear_algebra_obeys_the_cap_unless_it_has_its_own(imports, variables, expected):
    script = f"""import {imports}, threadpoolctl
print(max(pool["num_threads"] for pool in threadpoolctl.threadpool_info() if pool["user_api"] == "blas"))"""
    environment = {name: value for name, value in os.environ.items() if "THREADS" not in name} | variables
    assert int(subprocess.check_output([sys.executable, "-c", script], env=environment)) == expected


@with_blas_threads
def test_linear_algebra_starts_no_threads_inside_a_pool(monkeypatch):
    def blas_threads(_=None):
        return max(pool["num_threads"] for pool in BLAS.info())

    monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", 2)
    with BLAS.limit(limits=2):
        assert map_threads(blas_threads, range(4)) == [1] * 4
        assert blas_threads() == 2
        # Two callers' pools may end in the order in which they began.
        first, second = blas.one_thread(), blas.one_thread()
        first.__enter__()
        with second:
            first.__exit__(None, None, None)
            assert blas_threads() == 1
        assert blas_threads() == 2
