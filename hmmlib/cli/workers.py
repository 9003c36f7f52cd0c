"""A command's jobs on several processes, within the cap of `NUMBA_NUM_THREADS`."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")


def map_processes(
    work: Callable[[Task], Result], tasks: Sequence[Task], worthwhile: bool
) -> Iterator[Result]:
    """`map(work, tasks)`, on processes of one thread each if that is `worthwhile`."""
    if not worthwhile or len(tasks) < 2:
        return map(work, tasks)

    from joblib import Parallel, delayed, parallel_config

    from hmmlib.threads import cores

    with parallel_config("loky", inner_max_num_threads=1):
        return Parallel(min(len(tasks), cores()), return_as="generator")(map(delayed(work), tasks))
