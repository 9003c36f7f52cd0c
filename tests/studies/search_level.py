"""Fits the constants of `hmmlib.tools.planning.detection` to the search of `fit_motif`, and prints them.

Run it after any change to the search, and copy the constants in. The tables use the fresh ones.
"""

import numpy as np
from scipy.optimize import least_squares

import hmmlib
from hmmlib.formulas import planning
from hmmlib.tools.planning import detection
from tests.report import markdown_table, publish
from tests.studies.crossing import (
    DENSITIES,
    search_crossing,
    searched,
    searched_as_tested,
    shortest_motifs,
    tuning_motifs,
)
from tests.studies.fit_data import run_all
from tests.studies.half_way import trials

WIDTHS = (4, 5, 6, 8, 10, 12, 15, 20, 30)
RUNS = {200: 60, 700: 60, 2_000: 80, 10_000: 60, 100_000: 16}
UNIFORM = hmmlib.MarkovBackground([1, 1, 1, 1])


def noise(width, length, runs, background=UNIFORM, both_strands=True):
    """What the search finds in `runs` samples of background."""
    samples = (background.sample(length, seed=[width, length, run]) for run in range(runs))
    return np.array([searched(each, width, both_strands)[0] for each in samples])


def measure_noise(widths=WIDTHS, runs=RUNS):
    cells = [(width, length) for width in widths for length in runs]
    found = run_all(noise, [(width, length, runs[length]) for width, length in cells])
    return dict(zip(cells, found, strict=True))


def fit_noise(measured):
    """The constants of the mean level by least squares, and the scatter that 3% of runs exceed.

    Under either schedule, the permutations pass a statistic half of the time if 3% of them would beat it.
    """
    width, length, found = np.array([(*cell, x) for cell, values in measured.items() for x in values]).T

    def level(values):
        return detection.noise_level(width, length, detection.Constants(*values))

    best = least_squares(lambda values: (level(values) - found) / np.sqrt(width - 3), detection.FITTED[:5]).x
    return detection.Constants(*best, np.quantile((found - level(best)) / np.sqrt(level(best)), 0.97))


def measure_planted(motifs, longest=400_000, bases=6e6, least=45, most=240):
    plans = (hmmlib.sequence_needed(hmmlib.SiteModel(each.pwm, d)) for each in motifs for d in DENSITIES)
    short = [plan for plan in plans if plan.to_detect < longest]
    tasks = [(searched_as_tested, plan.model, plan.to_detect, bases, least, most) for plan in short]
    return list(zip(short, run_all(trials, tasks), strict=True))


def fit_weight(measured, fitted):
    """The weights that bring the plans nearest to the crossings, the log errors left, and their noise."""
    cases = []
    for plan, runs in measured:
        crossing, error = search_crossing(plan.model, runs, fitted)
        terms = plan.terms(crossing)
        bases_per_nat = planning.length_to_detect(1, terms["divergence"], terms["absorbed"])
        cases.append((plan.model, terms["divergence"], crossing, crossing / bases_per_nat, error))
    supplied, noise = np.array([case[3:] for case in cases]).T

    def errors(weights):
        trial = detection.Constants(*fitted[:6], *weights)
        needed = [detection.evidence_needed(*case[:3], trial) for case in cases]
        return np.log(needed / supplied)

    best = least_squares(lambda weights: errors(weights) / np.hypot(noise, 0.06), detection.FITTED[6:]).x
    return detection.Constants(*fitted[:6], *best), errors(best), noise


def other_settings(fitted, widths=(8, 15), length=10_000, runs=40):
    settings = {
        "one strand": (UNIFORM, False),
        "70% A and T": (hmmlib.MarkovBackground([7, 3, 3, 7]), True),
        "order 2, from CTCF peaks": (hmmlib.MarkovBackground.fit(hmmlib.data.peaks("CTCF")), True),
    }
    for name, setting in settings.items():
        found = run_all(noise, [(width, length, runs, *setting) for width in widths])
        levels = detection.noise_level(widths, length, fitted)
        yield name, *(f"{x.mean():.1f} ({level:.1f})" for x, level in zip(found, levels, strict=True))


def main():
    measured = measure_noise()
    fitted, errors, uncertain = fit_weight(
        measure_planted(tuning_motifs() + shortest_motifs()), fit_noise(measured)
    )
    rows = [
        [width]
        + [f"{measured[width, n].mean():.1f} ({detection.noise_level(width, n, fitted):.1f})" for n in RUNS]
        for width in WIDTHS
    ]
    constants = ", ".join(f"`{name}` {value:.3g}" for name, value in fitted._asdict().items())
    parts = [
        markdown_table(["Width", *(f"{n:,} bases, {runs} runs" for n, runs in RUNS.items())], rows),
        markdown_table(["10,000 bases, 40 runs", "Width 8", "Width 15"], other_settings(fitted)),
        f"The fitted constants are {constants}. On the {len(errors)} tuning cases the log of needed over "
        f"supplied evidence has a standard deviation of {errors.std():.2f}, "
        "where the simulation alone would give "
        f"{np.sqrt(np.mean(uncertain**2)):.2f}.",
    ]
    publish("validation.md", "level", "\n\n".join(parts))


if __name__ == "__main__":
    main()
