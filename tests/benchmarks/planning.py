"""`sequence_needed`, its plot and its command. No other tool answers this question, so there is no peer."""

import io
import sys
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

import hmmlib
from tests.benchmarks.harness import best_time, timed, within
from tests.benchmarks.interfaces import command_time
from tests.studies.fit_data import jaspar_core


def planning_time(pwm, density=1e-3, background=None):
    model = hmmlib.SiteModel(pwm, density, background)
    return best_time(lambda: hmmlib.sequence_needed(model), 3)


def draw(plan):
    figure = plan.plot().figure
    figure.savefig(io.BytesIO())
    plt.close(figure)


def rows():
    myc, ctcf, rest = (hmmlib.data.motif(name).pwm for name in ("MYC", "CTCF", "REST"))
    for pwm in myc, ctcf, rest:
        yield within(f"`sequence_needed`, width {len(pwm)}", planning_time(pwm), "s", 0.2)
    markov = hmmlib.MarkovBackground.fit(hmmlib.data.peaks("CTCF"))
    yield within(
        "`sequence_needed`, width 15, order-2 background", planning_time(ctcf, 1e-4, markov), "s", 0.2
    )
    yield timed("`sequence_needed`, width 100", planning_time(np.tile(rest, (5, 1))))

    core = jaspar_core()
    models = [hmmlib.SiteModel(motif.pwm, 1e-3) for motif in core[::20]]
    seconds = best_time(lambda: [hmmlib.sequence_needed(model) for model in models], 1, warm=False)
    job = f"`sequence_needed`, all {len(core):,} of JASPAR CORE, scaled up from every 20th"
    yield within(job, seconds * len(core) / len(models) / 60, "minutes", 10)

    plan = hmmlib.sequence_needed(hmmlib.SiteModel(ctcf, 1e-3))
    yield timed("`plan.plot()`, width 15", best_time(lambda: draw(plan), 2))
    words = Path(sys.executable).parent / "hmmlib", "plan", hmmlib.data.path("jaspar2024.jaspar")
    yield timed("`hmmlib plan`, 16 motifs", command_time(*words, "--density", "0.001"))
