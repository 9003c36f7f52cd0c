"""Compiling with numba, through a cache that cannot serve stale code."""

import inspect
import re
import sys
import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numba

Function = TypeVar("Function", bound=Callable[..., Any])
njit: Callable[..., Any] = numba.njit  # whose results keep their functions' signatures

_IMPORT = re.compile(rb"^from (hmmlib[\w.]*) import (\([^)]*|.*)", re.MULTILINE)


def kernel(function: Function) -> Function:
    """Compile `function` on first use, cache it where that is possible, and let it run without the GIL.

    Numba's cache watches only a function's own file, but the machine code also holds the formulas, constants
    and kernels of other files. So the cached name carries a checksum of every file that this one imports.
    """
    function.__qualname__ += f"_{_checksum(function.__module__):08x}"
    try:
        return njit(cache=True, nogil=True, error_model="numpy")(function)
    except RuntimeError:  # No cache folder can be written.
        return njit(nogil=True, error_model="numpy")(function)


def inlined(function: Function) -> Function:
    """`function`, such as an exported formula, as part of the body of each kernel that calls it."""
    return njit(inline="always")(inspect.unwrap(function))


@cache
def _checksum(module: str) -> int:
    """Of the source of `module`, and of all that it imports from hmmlib while it loads."""
    source = Path(sys.modules[module].__file__ or "").read_bytes()
    imported = [
        name.decode()
        for package, members in _IMPORT.findall(source)
        for name in (package, *(package + b"." + member for member in re.findall(rb"\w+", members)))
    ]
    files = [name for name in imported if name in sys.modules and not hasattr(sys.modules[name], "__path__")]
    return zlib.crc32(source + repr([_checksum(name) for name in files]).encode())
