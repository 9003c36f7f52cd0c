"""Spreading work over the cores, of which `NUMBA_NUM_THREADS` caps the number."""

import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numba

from hmmlib import blas

Task = TypeVar("Task")
Result = TypeVar("Result")

_thread = threading.local()


def cores() -> int:
    """How many tasks may run at once from here: one inside a task, so that pools never nest."""
    return 1 if getattr(_thread, "working", False) else numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]


def map_threads(work: Callable[[Task], Result], tasks: Iterable[Task]) -> list[Result]:
    """`[work(task) for task in tasks]` on `cores()` threads.

    `work` must release the GIL. Callers cut tasks by the data alone, so that results do not depend on
    the number of threads, and keep them short, since Ctrl-C waits for the running ones.
    """
    pending = list(tasks)
    threads = min(len(pending), cores())
    if threads <= 1:
        return [work(task) for task in pending]
    pool = ThreadPoolExecutor(threads, initializer=setattr, initargs=(_thread, "working", True))
    with blas.one_thread(), pool:
        return list(pool.map(work, pending))
