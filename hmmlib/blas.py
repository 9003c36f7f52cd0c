"""Holding the threads of NumPy's and SciPy's linear algebra (BLAS) to the cap of `NUMBA_NUM_THREADS`."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from threadpoolctl import ThreadpoolController

_VARIABLES = {
    "openblas": "OPENBLAS_NUM_THREADS",
    "mkl": "MKL_NUM_THREADS",
    "accelerate": "VECLIB_MAXIMUM_THREADS",
}
_lock, _limit = threading.Lock(), ExitStack()
_holders = 0


def obey_cap() -> None:
    """Apply `NUMBA_NUM_THREADS` to each BLAS that has no setting of its own, whether or not it has loaded."""
    cap, shared = os.environ.get("NUMBA_NUM_THREADS", ""), os.environ.get("OMP_NUM_THREADS", "")
    if not cap.isdecimal():
        return
    limit = min(int(each) for each in (cap, shared) if each.isdecimal())
    unset = {library: variable for library, variable in _VARIABLES.items() if variable not in os.environ}
    os.environ.update(dict.fromkeys(unset.values(), str(limit)))
    if "numpy" in sys.modules:
        for pool in _pools().select(internal_api=list(unset)).lib_controllers:
            pool.set_num_threads(min(pool.num_threads, limit))


@contextmanager
def one_thread() -> Iterator[None]:
    """No BLAS threads while ours work. The setting is global, so the last to leave restores it."""
    global _holders
    with _lock:
        if not _holders:
            _limit.enter_context(_pools().limit(limits=1))
        _holders += 1
    try:
        yield
    finally:
        with _lock:
            _holders -= 1
            if not _holders:
                _limit.close()


def _pools() -> "ThreadpoolController":
    return _search("scipy.linalg" in sys.modules)


@cache
def _search(with_scipy: bool) -> "ThreadpoolController":
    """It takes milliseconds, so it is repeated only once SciPy has brought its own BLAS."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")
