"""The sequence that a motif needs, against the density of its sites."""

import numpy as np
from matplotlib.axes import Axes

from hmmlib.plots.style import new_axes, styled
from hmmlib.tools.planning.plan import Plan

_DENSITIES = np.geomspace(1e-5, 1e-2, 7)


def plot_plan(plan: Plan, ax: Axes | None = None) -> Axes:
    """The lengths of `plan`, as dots on curves over the usual densities and its own."""
    own = plan.model.density
    densities = np.union1d(_DENSITIES[(plan.model.width + 1) * _DENSITIES < 0.5], own)
    plans = [plan if density == own else plan.at_density(density) for density in densities]
    labels = {
        "to_estimate": f"to estimate to {plan.accuracy:g} RMS",
        "to_detect": "to detect",
        "paper": "the paper's (39)-(40)",
    }
    with styled():
        ax = new_axes(ax)
        ax.set(
            xscale="log", yscale="log", xlabel="density (sites per base)", ylabel="sequence needed (bases)"
        )
        if np.isinf([[getattr(each, field) for field in labels] for each in plans]).all():
            ax.set(xlim=densities[[0, -1]], ylim=(1e2, 1e10))
        for field, label in labels.items():
            lengths = [getattr(each, field) for each in plans]
            never = ": no amount" if np.isinf(lengths).all() else ""
            ax.plot(densities, lengths, marker="o", markevery=densities == own, label=label + never)
        ax.legend()
    return ax
