"""Checks `sequence_needed` against simulation, on JASPAR motifs that no constant was fitted on.

`python -m tests.studies.planning [detect] [fresh] [long] [report] [faint] [packed] [estimate]`
runs those parts, or all.
"""

import sys
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np

import hmmlib
from hmmlib.sites.information import rates
from hmmlib.tools.planning.detection import noise_level, threshold
from tests.report import markdown_table, publish
from tests.studies.crossing import (
    DENSITIES,
    fresh_motifs,
    held_out_motifs,
    search_crossing,
    searched_as_tested,
)
from tests.studies.faint_motifs import KINDS, RECORD, is_found
from tests.studies.fit_data import run_all
from tests.studies.half_way import half_way, trials
from tests.studies.search_level import measure_planted

LONGEST_CROSSING = 1.05e6
RELEASED = Path(__file__).parents[1] / "released" / "crossings.tsv"


def plans(motifs, densities=DENSITIES):
    """A name and a plan for each motif at each density."""
    cases = [(name, hmmlib.SiteModel(pwm, density)) for density in densities for name, pwm in motifs.items()]
    return [(name, hmmlib.sequence_needed(model)) for name, model in cases]


def direct_crossing(model, bases):
    """Where the true model's log-likelihood ratio beats the mean noise level; and that level over K."""
    centre, divergence = 1e4, rates(model).divergence
    for _ in range(8):
        centre = noise_level(model.width, centre) / divergence
    lengths = (centre * np.geomspace(0.5, 2, int(np.clip(bases / centre, 30, 300)))).astype(int)
    found = [model.log_likelihood_ratio(model.sample(n, seed=[run, n])) for run, n in enumerate(lengths)]
    return half_way(lengths, found > noise_level(model.width, lengths)), centre


def detect(plan, longest=LONGEST_CROSSING, bases=6e6):
    """The direct crossing, the divergence's prediction of it, and the search's crossing with its error."""
    crossing = np.nan, np.nan
    if plan.to_detect < longest:
        crossing = search_crossing(plan.model, trials(searched_as_tested, plan.model, plan.to_detect))
    return *direct_crossing(plan.model, bases), *crossing


def report(plan, multiple, runs, width_is_given=True):
    """In how many of `runs` samples of `multiple` times `to_detect` bases `fit_motif` reports a motif."""
    length = max(int(multiple * plan.to_detect), plan.model.width)
    samples = (plan.model.sample(length, seed=[run, length, 1]) for run in range(runs))
    width = plan.model.width if width_is_given else None
    return sum(hmmlib.fit_motif(each, width).significant for each in samples)


def simulated_bound(model, accuracy, records=20_000):
    """The Cramer-Rao length with the background known, from the exact scores of simulated records."""
    length = int(min(3_000, 5 / model.density))
    seen = model.scan(model.sample(length, records, seed=0)).by_record()
    # Each column's commonest base takes the remaining probability.
    slopes, free = seen.counts / model.pwm, np.arange(4) != model.pwm.argmax(1)[:, None]
    scores = np.c_[(slopes - slopes[:, ~free][..., None])[:, free], seen.sites]
    information = np.cov(scores.T) / (length - model.width + 1)
    covariance, columns = np.linalg.inv(information)[:-1, :-1], np.nonzero(free)[0]
    total = np.trace(covariance) + covariance[columns[:, None] == columns].sum()
    return total / model.pwm.size / accuracy**2


def square_error(found, true):
    """The mean square difference, on the better strand and over the columns shared at the best shift."""
    return min(
        np.mean((one[shift:] - other[: len(other) - shift]) ** 2)
        for pwm in (found, found[::-1, ::-1])
        for one, other in ((pwm, true), (true, pwm))
        for shift in range(3)
    )


def fitted_error(plan, bases, least=8):
    """The RMS error of `fit_motif`, given only the width, on samples of `to_estimate` bases."""
    model, length = plan.model, int(plan.to_estimate)
    samples = (model.sample(length, seed=run) for run in range(int(np.clip(bases / length, least, 40))))
    return np.sqrt(np.mean([square_error(hmmlib.fit_motif(s, model.width).pwm, model.pwm) for s in samples]))


def estimate(plan, longest=1e6, bases=2e6):
    """`to_estimate` over the simulated bound, and the error of real fits."""
    # A base of probability near 0 owes its information to sites too rare to meet in a simulation.
    mixed = replace(plan.model, pwm=0.995 * plan.model.pwm + 0.005 / 4)
    ratio = hmmlib.sequence_needed(mixed, plan.accuracy).to_estimate / simulated_bound(mixed, plan.accuracy)
    return ratio, fitted_error(plan, bases) if plan.to_estimate < longest else np.nan


def summary(name, ratios, within):
    """A row that says how many of the measured `ratios` lie within a factor `within` of 1."""
    ran = np.isfinite(ratios)
    inside = (np.abs(np.log(ratios)) <= np.log(within))[ran]
    low, middle, high = np.quantile(ratios[ran], [0, 0.5, 1])
    return name, f"{inside.sum()} of {ran.sum()}", f"{middle:.2f}", f"{low:.2g} to {high:.3g}"


def publish_part(name, cases, summaries, columns, *remarks):
    """A summary, then a row a motif in which each cell lists the three densities."""
    rows = []
    for motif, plan in dict(cases).items():
        own = [i for i, case in enumerate(cases) if case[0] == motif]
        cells = [" / ".join(column[i] for i in own) for column in columns.values()]
        rows.append([motif, plan.model.width, *cells])
    first = markdown_table(["Ratio", "Within the factor", "Median", "Range"], summaries)
    parts = first, *remarks, markdown_table(["Motif", "Width", *columns], rows)
    publish("validation.md", name, "\n\n".join(parts))


def shown(values, form=".2f"):
    return [format(value, form) if np.isfinite(value) else "-" for value in values]


def with_errors(values, errors):
    pairs = zip(values, errors, strict=True)
    return [f"{value:.2f} ± {value * error:.2f}" if np.isfinite(value) else "-" for value, error in pairs]


def allowed_factor(lengths):
    return np.where(lengths < 1000, 1.5, 1.25)


def publish_detect(cases):
    direct, derived, crossing, error = np.array(run_all(detect, [(plan,) for _, plan in cases])).T
    released = {(name, float(density)): rest for name, density, *rest in np.genfromtxt(RELEASED, str)}
    keys = [(name.split()[0], plan.model.density) for name, plan in cases]
    before, its_error = np.array([released.get(key, [np.nan] * 2) for key in keys], dtype=float).T
    growth, growth_error = crossing / before, np.hypot(error, its_error)
    predicted, paper = np.array([(plan.to_detect, plan.paper) for _, plan in cases]).T
    factor = allowed_factor(predicted)
    summaries = [
        summary("`to_detect` / search crossing", predicted / crossing, factor),
        summary("(noise level / K) / direct crossing", derived / direct, factor),
        summary("search crossing / that of hmmlib 0.1.0", growth, factor),
        summary("`paper` / search crossing", paper / crossing, factor),
    ]
    columns = {
        "`to_detect`": shown(predicted, ".1e"),
        "over search crossing": with_errors(predicted / crossing, error),
        "search crossing over 0.1.0's": with_errors(growth, growth_error),
    }
    remark = (
        f"The log of `to_detect` over the crossing has a root mean square of "
        f"{root_mean_square(np.log(predicted / crossing)):.2f}, where the simulation alone would give "
        f"{root_mean_square(error):.2f}. "
        f"The crossing is over 1.1 times 0.1.0's in {np.sum(growth > 1.1)} of the cases, "
        f"and over that by two standard errors in {np.sum(np.log(growth / 1.1) > 2 * growth_error)}."
    )
    publish_part("detect", cases, summaries, columns, remark)


def publish_fresh(_):
    measured = measure_planted(fresh_motifs())
    predicted = np.array([plan.to_detect for plan, _ in measured])
    crossing, error = np.array([search_crossing(plan.model, runs) for plan, runs in measured]).T
    ratios = predicted / crossing
    scatter = (f"{root_mean_square(values):.2f}" for values in (np.log(ratios), error))
    row = *summary("`to_detect` / search crossing", ratios, allowed_factor(predicted)), *scatter
    header = ["Ratio", "Within the factor", "Median", "Range", "RMS of its log", "From the simulation alone"]
    publish("validation.md", "fresh", markdown_table(header, [row]))


def root_mean_square(values):
    return np.sqrt(np.nanmean(values**2))


def publish_report(cases, multiples=(0.5, 1, 2, 4), runs=4, longest=30_000):
    rows = []
    for density, width in product(DENSITIES, ("given", "chosen")):
        cheap = [plan for _, plan in cases if plan.model.density == density and plan.to_detect < longest]
        each = runs if density == DENSITIES[0] else runs // 2
        jobs = ([(plan, multiple, each, width == "given") for plan in cheap] for multiple in multiples)
        if cheap:
            found = (f"{sum(run_all(report, job))} of {each * len(cheap)}" for job in jobs)
            rows.append([density, width, *found])
    header = ["Density", "Width", *(f"{multiple:g} x `to_detect`" for multiple in multiples)]
    publish("validation.md", "report", markdown_table(header, rows))


def publish_faint(_, resamples=400):
    """With nothing given, on the very samples that 0.1.0 was run on. The error is a paired bootstrap's."""
    kinds, runs, planned, records, before = np.loadtxt(RELEASED.with_name("faint_motifs.tsv"), int).T
    now = np.array(run_all(is_found, np.c_[kinds, runs, records].tolist()))
    multiples, rng, rows = records * RECORD / planned, np.random.default_rng(0), []

    def growth(chosen):
        return half_way(multiples[chosen], now[chosen]) / half_way(multiples[chosen], before[chosen])

    for kind, name in enumerate(KINDS):
        own = np.flatnonzero(kinds == kind)
        error = np.std([growth(rng.choice(own, len(own))) for _ in range(resamples)])
        rows.append([name, len(own), before[own].sum(), now[own].sum(), f"{growth(own):.2f} ± {error:.2f}"])
    header = ["Motifs", "Runs", "Found by 0.1.0", "Found now", "Sequence needed, over 0.1.0's"]
    publish("validation.md", "faint", markdown_table(header, rows))


def publish_packed(cases, fills=(0.5, 0.8, 0.95, 0.998), multiples=(1, 2, 4)):
    """Two fits of every other motif at each length, as the density nears its limit of 1 / (width + 1)."""
    rows, motifs = [], [plan.model.pwm for plan in dict(cases).values()][::2]
    for fill in fills:
        packed = [hmmlib.sequence_needed(hmmlib.SiteModel(pwm, fill / (len(pwm) + 1))) for pwm in motifs]
        found = [sum(run_all(report, [(plan, multiple, 2) for plan in packed])) for multiple in multiples]
        errors = run_all(fitted_error, [(plan, 0, 2) for plan in packed])
        rows.append(
            [
                fill,
                *(f"{n} of {2 * len(packed)}" for n in found),
                f"{np.median(errors):.3f}",
                f"{max(errors):.3f}",
            ]
        )
    header = [
        "Share of the limit",
        *(f"{multiple} x `to_detect`" for multiple in multiples),
        "Median error",
        "Largest",
    ]
    publish("validation.md", "packed", markdown_table(header, rows))


def beats_threshold(plan, multiple):
    length = int(multiple * plan.to_detect)
    found = searched_as_tested(plan.model.sample(length, seed=length), plan.model.width)[0]
    return found > threshold(plan.model.width, length)


def publish_long(cases, multiples=(0.5, 1, 2), longest=8e6):
    """One search at each multiple, for the cases that are too long for a crossing."""
    long = [plan for _, plan in cases if LONGEST_CROSSING <= plan.to_detect < longest]
    wins = [sum(run_all(beats_threshold, [(plan, k) for plan in long])) for k in multiples]
    header = [f"{multiple:g} x `to_detect`" for multiple in multiples]
    publish("validation.md", "long", markdown_table(header, [[f"{n} of {len(long)}" for n in wins]]))


def publish_estimate(cases):
    ratio, error = np.array(run_all(estimate, [(plan,) for _, plan in cases])).T
    predicted, accuracy = np.array([(plan.to_estimate, plan.accuracy) for _, plan in cases]).T
    summaries = [
        summary("`to_estimate` / simulated bound", ratio, 1.15),
        summary("error of fits / `accuracy`", error / accuracy, 1.15),
        summary("its square, a ratio of lengths", (error / accuracy) ** 2, 1.15),
    ]
    columns = {
        "`to_estimate`": shown(predicted, ".1e"),
        "over simulated bound": shown(ratio),
        "RMS error of fits": shown(error, ".4f"),
    }
    publish_part("estimate", cases, summaries, columns)


if __name__ == "__main__":
    parts = {
        "detect": publish_detect,
        "fresh": publish_fresh,
        "long": publish_long,
        "report": publish_report,
        "faint": publish_faint,
        "packed": publish_packed,
        "estimate": publish_estimate,
    }
    all_cases = plans(held_out_motifs())
    for part in sys.argv[1:] or parts:
        parts[part](all_cases)
