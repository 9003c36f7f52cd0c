"""A command's jobs on several processes, within the cap of `NUMBA_NUM_THREADS`."""

import signal
import threading
from collections.abc import Awaitable, Callable, Iterator, Sequence
from typing import TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")

_THREAD_POOLS = ("NUMBA_NUM_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


def map_processes(
    work: Callable[[Task], Result], tasks: Sequence[Task], worthwhile: bool
) -> Iterator[Result]:
    """`map(work, tasks)`, on processes of one thread each if that is `worthwhile`."""
    if not worthwhile or len(tasks) < 2:
        return map(work, tasks)

    from joblib.parallel import Parallel, delayed, get_active_backend, parallel_config

    from hmmlib.threads import cores

    jobs = map(delayed(work), tasks)
    if not get_active_backend()[0].supports_inner_max_num_threads:  # The user's own, such as a cluster.
        return Parallel(-1, return_as="generator")(jobs)
    with parallel_config("loky", inner_max_num_threads=1):
        return Parallel(min(len(tasks), cores()), return_as="generator")(jobs)


def supervise(
    work: Callable[[Task, dict[str, str]], Awaitable[Result]], tasks: Sequence[Task]
) -> list[Result]:
    """The results of jobs that each start a process of their own, with the variables that they are given.

    They start in order, one a core. Ctrl-C, SIGTERM and a hang-up cancel them, and wait for them to clean up.
    """
    import asyncio

    from hmmlib.threads import cores

    at_once = min(len(tasks), cores())
    variables = dict.fromkeys(_THREAD_POOLS, str(cores() // at_once))
    received: list[int] = []

    async def all_jobs() -> list[Result]:
        places = asyncio.Semaphore(at_once)

        async def job(task: Task) -> Result:
            async with places:
                return await work(task, variables)

        def stop(number: int, frame: object) -> None:
            if not received:  # A second signal must not cut the cleaning short.
                for each in jobs:
                    each.get_loop().call_soon_threadsafe(each.cancel)
            received.append(number)

        jobs = [asyncio.create_task(job(task)) for task in tasks]
        for number in handlers:
            signal.signal(number, stop)
        await asyncio.wait(jobs)
        return [] if received else [each.result() for each in jobs]

    is_main = threading.current_thread() is threading.main_thread()
    endings = [each for each in signal.Signals if is_main and each.name in ("SIGINT", "SIGTERM", "SIGHUP")]
    # Under nohup a hang-up stays ignored.
    handlers = {
        each: signal.getsignal(each)
        for each in endings
        if each.name != "SIGHUP" or signal.getsignal(each) != signal.SIG_IGN
    }
    try:
        results = asyncio.run(all_jobs())
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
    if received:
        raise KeyboardInterrupt if received[0] == signal.SIGINT else SystemExit(128 + received[0])
    return results
