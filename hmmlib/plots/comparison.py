"""Where two motifs differ."""

import numpy as np
from matplotlib.axes import Axes

from hmmlib.plots.style import BASE_COLOURS, new_axes, styled
from hmmlib.sites.dna import consensus
from hmmlib.tools.motif_fit.comparison import Comparison
from hmmlib.tools.motif_fit.fitted import shown_p_value


def plot_comparison(result: Comparison, ax: Axes | None = None) -> Axes:
    """Each probability of the fit less the other's, with its 95% interval. Differing positions are shaded."""
    table = result.table()
    reach = 1.96 * np.sqrt(np.diag(result.covariance)).reshape(-1, 4)
    letters = zip(table.position, consensus(result.pwm), consensus(result.other), strict=True)
    with styled():
        ax = new_axes(ax, (max(5.5, 1.5 + 0.42 * len(table)), 3.1))
        ax.axhline(0, color="0.6", lw=0.8)
        for position in table.position[table.differs]:
            ax.axvspan(position - 0.5, position + 0.5, color="0.9", lw=0, zorder=0)
        for k, (base, colour) in enumerate(BASE_COLOURS.items()):
            places = table.position + 0.18 * (k - 1.5)
            ax.errorbar(places, table[base], reach[:, k], fmt="o", ms=3, lw=1.2, color=colour, label=base)
        ax.set_xticks(table.position, ["\n".join(map(str, each)) for each in letters])
        ax.set(
            xlabel="position; likeliest base of the fit, and of the other", ylabel="difference in probability"
        )
        ax.set_title(f"p-value {shown_p_value(result.p_value)}; bars are 95% intervals")
        ax.legend(loc="center left", bbox_to_anchor=(1, 0.5), handlelength=0.8)
    return ax
