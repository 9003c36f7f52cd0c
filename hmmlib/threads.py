"""Spreading compiled work over the cores."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numba

Task = TypeVar("Task")
Result = TypeVar("Result")


def map_threads(work: Callable[[Task], Result], tasks: Iterable[Task]) -> list[Result]:
    """`[work(task) for task in tasks]` on `NUMBA_NUM_THREADS` threads (all cores unless set).

    `work` must release the GIL. Callers cut tasks by the data alone, so that results do not depend on
    the number of threads, and keep them short, since Ctrl-C waits for the running ones.
    """
    pending = list(tasks)
    threads = min(len(pending), numba.config.NUMBA_NUM_THREADS)  # type: ignore[attr-defined]
    if threads <= 1:
        return [work(task) for task in pending]
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, pending))
