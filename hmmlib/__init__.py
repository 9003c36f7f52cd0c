"""Binding-site and profile hidden Markov models: what can be learned, and from how much."""

import lazy_loader

from hmmlib import blas, drawing

__version__ = "0.2.0.dev0"

# The public names are the imports of __init__.pyi. Each runs on first use, so that this import costs nothing.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def _paint(result: object, ax: object, **options: object) -> object:
    from hmmlib.plots.results import plot

    return plot(result, ax, **options)


drawing.painter = _paint
blas.obey_cap()
