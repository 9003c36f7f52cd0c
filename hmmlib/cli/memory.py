"""Refusing a limit on memory under which LLVM or OpenBLAS would abort or hang, with no message."""

import mmap
import os
import sys

# In MB, as measured on Linux. NumPy and SciPy each bring a BLAS, with a buffer and a stack for each thread.
_LIBRARIES_AND_COMPILER, _A_THREAD, _MOST_THREADS = 950, 85, 64
_WRITABLE = 500  # of the first figure; all of a thread's is


def require_address_space() -> None:
    """Raise `MemoryError` unless there is room to load the libraries and to compile."""
    if sys.platform != "linux" or "numpy" in sys.modules:
        return
    import resource  # Windows has none.

    cap = os.environ.get("OPENBLAS_NUM_THREADS") or os.environ.get("OMP_NUM_THREADS", "")
    threads = min(int(cap) if cap.isdecimal() else _MOST_THREADS, len(os.sched_getaffinity(0)))
    megabytes = _LIBRARIES_AND_COMPILER + _A_THREAD * threads
    try:  # Addresses alone cost nothing, but Linux would count a shared mapping against the memory.
        mmap.mmap(-1, megabytes * 10**6, flags=mmap.MAP_PRIVATE, prot=0).close()
    except OSError:
        raise MemoryError(f"the libraries need {megabytes:,} MB of free address space") from None
    writable = _WRITABLE + _A_THREAD * threads
    if 0 <= resource.getrlimit(resource.RLIMIT_DATA)[0] < writable * 10**6:
        raise MemoryError(f"the libraries need a data limit, ulimit -d, of {writable:,} MB")
