"""The socket through which a result's `.plot()` reaches `hmmlib.plots`, which lies above it.

The package's `__init__` plugs the painter in, so no model or tool imports a figure or loads matplotlib.
"""

from collections.abc import Callable

painter: Callable[..., object]
