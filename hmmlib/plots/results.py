"""Which figure each kind of result draws."""

from functools import singledispatch
from typing import Any

from matplotlib.axes import Axes

from hmmlib.plots.comparison import plot_comparison
from hmmlib.plots.diagram import plot_profile
from hmmlib.plots.logo import plot_fit
from hmmlib.plots.planning import plot_plan
from hmmlib.profiles.model import ProfileHMM
from hmmlib.tools.motif_fit.comparison import Comparison
from hmmlib.tools.motif_fit.fitted import MotifFit
from hmmlib.tools.planning.plan import Plan


@singledispatch
def plot(result: object, ax: Axes | None = None, **options: Any) -> Axes:
    """What `result.plot(ax, **options)` draws."""
    raise TypeError(f"a {type(result).__name__} has no figure")


plot.register(ProfileHMM, plot_profile)
plot.register(MotifFit, plot_fit)
plot.register(Comparison, plot_comparison)
plot.register(Plan, plot_plan)
