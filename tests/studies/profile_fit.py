"""How close `fit_profile` comes to the Cramer-Rao bound, and whether its intervals can be trusted.

Run `python -m tests.studies.profile_fit`.
"""

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

import hmmlib
from tests.profiles.examples import family
from tests.report import markdown_table, publish

PROTEIN = "ACDEFGHIKLMNPQRSTVWY"


def gaps(*pairs):
    return [{"MM": x, "MI": 1 - x, "IM": y, "II": 1 - y} for x, y in pairs]


def regular_cases():
    """Name, truth, sequences and options. Save where an option says so, the fit is told nothing."""
    made1 = hmmlib.data.profile("MADE1")
    run = hmmlib.ProfileHMM(made1.transitions[:20] + made1.transitions[-1:], made1.match[:20])
    standard = family(13, 5, "standard", gaps=0.1, conserved=0.9)
    return [
        ("no-delete, 8 nodes", family(11, 8, "no-delete", gaps=0.15), 1000, {}),
        ("Plan7, 10 nodes", family(12, 10), 500, {}),
        ("Plan7, 10 nodes", family(12, 10), 5000, {}),
        ("MADE1's first 20 nodes", run, 2000, {}),
        ("protein, Plan7, 10 nodes", family(14, 10, alphabet=PROTEIN, conserved=0.5), 1000, {}),
        ("standard, 5 nodes, topology given", standard, 10_000, {"topology": "standard"}),
        ("standard, 5 nodes", standard, 10_000, {}),
    ]


def singular_cases():
    flat = [
        dict.fromkeys(["MM", "MI", "MD", "IM", "II", "ID"], "1/3"),
        dict.fromkeys(["MM", "MI", "IM", "II", "DM", "DI"], "1/2"),
    ]
    return [
        ("a continuum of equal models", hmmlib.ProfileHMM(gaps((0.5, 0.25), (0.5, 0.5)), [[0.25] * 4])),
        (
            "equal gaps round a background state",
            hmmlib.ProfileHMM(gaps((0.7, 0.6), (0.7, 0.6)), [[0.25] * 4]),
        ),
        ("flat transitions", hmmlib.ProfileHMM(flat, [[0.7, 0.1, 0.1, 0.1]])),
    ]


def one_fit(truth, count, seed, options):
    fit = hmmlib.fit_profile(truth.sample(count, seed), alphabet=truth.alphabet, **options)
    return fit.length == truth.length, fit.model.topology == truth.topology, fit.table()


def replicate(truth, count, options, repeats):
    """How often length and topology were right, and the parameters of the fits of the right length."""
    fits = Parallel()(delayed(one_fit)(truth, count, seed, options) for seed in range(repeats))
    information = truth.expected_information()
    known = pd.DataFrame({"truth": information.values, "bound": information.stderr(count)}, information.names)
    rows = pd.concat([table.join(known, how="inner") for right, _, table in fits if right])
    return sum(fit[0] for fit in fits), sum(fit[1] for fit in fits), rows


def accuracy(cases, repeats):
    for name, truth, count, options in cases:
        lengths, topologies, rows = replicate(truth, count, options, repeats)
        barred = rows.dropna()
        yield [
            name,
            f"{count:,}",
            f"{lengths}/{repeats}",
            "given" if "topology" in options else f"{topologies}/{repeats}",
            f"{len(barred) / len(rows):.0%}",
            f"{np.sqrt((((barred.estimate - barred.truth) / barred.bound) ** 2).mean()):.2f}",
            f"{(barred.stderr / barred.bound).median():.2f}",
            f"{barred.truth.between(barred.low, barred.high).mean():.3f}",
        ]


def refusals(cases, count, repeats):
    for name, truth in cases:
        *_, rows = replicate(truth, count, {"length": truth.length, "topology": truth.topology}, repeats)
        singular, barred = np.isinf(rows.bound), rows.stderr.notna()
        shown = rows[barred]
        coverage = shown.truth.between(shown.low, shown.high).mean()
        yield [name, f"{barred[singular].mean():.1%}", f"{barred[~singular].mean():.0%}", f"{coverage:.3f}"]


if __name__ == "__main__":
    from joblib import parallel_config

    with parallel_config(n_jobs=-1):
        header = ["truth", "sequences", "right length", "right topology", "with an error bar"]
        header += ["RMS error / bound", "median stderr / bound", "95% coverage"]
        publish("families.md", "accuracy", markdown_table(header, accuracy(regular_cases(), 20)))
        header = [
            "truth",
            "error bars on singular parameters",
            "on the others",
            "95% coverage of those shown",
        ]
        publish("families.md", "singular", markdown_table(header, refusals(singular_cases(), 3000, 40)))
