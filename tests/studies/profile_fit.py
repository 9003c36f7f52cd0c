"""How close `fit_profile` comes to the Cramer-Rao bound, and whether its intervals can be trusted.

Run `python -m tests.studies.profile_fit`, with the names of some of its tables if not all are wanted. The
table `real` needs Debian's hmmer, hmmer-examples and mafft.
"""

import sys
from itertools import compress

import numpy as np
import pandas as pd
from joblib import Parallel, delayed, parallel_config

import hmmlib
from hmmlib.formulas import estimability
from hmmlib.profiles.alphabets import PROTEIN
from hmmlib.threads import cores
from tests.benchmarks.real_families import TEST_SUITE, TUTORIAL, held_out, real_family
from tests.profiles.examples import family
from tests.report import markdown_table, publish
from tests.tools.clades import Shape, random_shape, simulated, true_values


def gaps(*pairs):
    return [{"MM": x, "MI": 1 - x, "IM": y, "II": 1 - y} for x, y in pairs]


def regular_cases():
    """Name, truth, sequences, options and fits. Save where an option says so, the fit is told nothing."""
    made1 = hmmlib.data.profile("MADE1")
    run = hmmlib.ProfileHMM(made1.transitions[:20] + made1.transitions[-1:], made1.match[:20])
    standard = family(13, 5, "standard", gaps=0.1, conserved=0.9)
    return [
        ("no-delete, 8 nodes", family(11, 8, "no-delete", gaps=0.15), 1000, {}, 20),
        ("Plan7, 10 nodes", family(12, 10), 500, {}, 20),
        ("Plan7, 4 nodes", family(19, 4, gaps=0.04), 110, {}, 12),
        ("Plan7, 10 nodes", family(12, 10), 5000, {}, 4),
        ("MADE1's first 20 nodes", run, 2000, {}, 4),
        ("protein, Plan7, 10 nodes", family(14, 10, alphabet=PROTEIN, conserved=0.5), 1000, {}, 4),
        ("standard, 5 nodes, topology given", standard, 10_000, {"topology": "standard"}, 4),
        ("standard, 5 nodes", standard, 10_000, {}, 4),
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
    fit = hmmlib.fit_profile(truth.sample(count, seed), alphabet=truth.alphabet, progress=False, **options)
    return fit.length == truth.length, fit.model.topology == truth.topology, fit.table()


def replicate(truth, count, options, repeats):
    """How often length and topology were right, and the parameters of the fits of the right length."""
    fits = Parallel()(delayed(one_fit)(truth, count, seed, options) for seed in range(repeats))
    information = truth.expected_information()
    known = pd.DataFrame({"truth": information.values, "bound": information.stderr(count)}, information.names)
    tables = [table.join(known, how="inner") for right, _, table in fits if right]
    rows = pd.concat([table.assign(fit=number) for number, table in enumerate(tables)])
    return sum(fit[0] for fit in fits), sum(fit[1] for fit in fits), rows


def accuracy(cases):
    for name, truth, count, options, repeats in cases:
        lengths, topologies, rows = replicate(truth, count, options, repeats)
        barred = rows.dropna()
        covered = barred.truth.between(barred.low, barred.high)
        yield [
            name,
            f"{count:,}",
            f"{lengths}/{repeats}",
            "given" if "topology" in options else f"{topologies}/{repeats}",
            f"{len(barred) / len(rows):.0%}",
            f"{np.sqrt((((barred.estimate - barred.truth) / barred.bound) ** 2).mean()):.2f}",
            f"{(barred.stderr / barred.bound).median():.2f}",
            f"{covered.mean():.3f} ± {covered.groupby(barred.fit.to_numpy()).mean().sem():.3f}",
        ]


def refusals(cases, count, repeats):
    for name, truth in cases:
        *_, rows = replicate(truth, count, {"length": truth.length, "topology": truth.topology}, repeats)
        singular, barred = np.isinf(rows.bound), rows.stderr.notna()
        shown = rows[barred]
        coverage = shown.truth.between(shown.low, shown.high).mean()
        yield [name, f"{barred[singular].mean():.1%}", f"{barred[~singular].mean():.0%}", f"{coverage:.3f}"]


def refitted(truth, count, seed):
    fit = hmmlib.fit_profile(truth.sample(count, seed), start=truth, progress=False)
    return fit.table().join(true_values(truth), how="inner").dropna()


def real_profiles(repeats):
    """Most of their gaps are rare, unlike those of the profiles above."""
    for name in "MADE1", "RF00001", "fn3":
        for count in 30, 100, 300:
            truth = hmmlib.data.profile(name)
            rows = pd.concat(Parallel()(delayed(refitted)(truth, count, seed) for seed in range(repeats)))
            covered = rows.truth.between(rows.low, rows.high)
            letters, moves = (covered[rows.index.str.match(kind)] for kind in (r"M\d", "[MID][MID]"))
            yield [name, count, f"{letters.mean():.3f}", f"{moves.mean():.3f}", round(len(moves) / repeats)]


def clade_cases():
    """Hard cases: name, truth, the clades' sizes and the identity within a clade."""
    lopsided = [60] + [1, 2, 3, 4] * 5
    return [
        ("DNA, 4 nodes; one of 60, 20 of 1 to 4", family(19, 4, gaps=0.04), lopsided, 0.9),
        ("DNA, 3 nodes; one of 40, 60 alone", family(41, 3, gaps=0.04), [40] + [1] * 60, 0.85),
        ("DNA, 4 nodes; one of 150, 50 of 2", family(43, 4, gaps=0.04), [150] + [2] * 50, 0.8),
        ("DNA, 4 nodes; 30 of 5", family(45, 4, gaps=0.04), [5] * 30, 0.85),
        ("DNA, 5 nodes; two of 30, 30 of 1 or 2", family(42, 5, gaps=0.04), [30, 30] + [1, 2] * 15, 0.95),
        ("DNA, 8 nodes; one of 60, 20 of 1 to 4", family(20, 8, gaps=0.04), lopsided, 0.9),
    ]


# The alphabet, the fewest and most nodes, and the number of shapes.
BANDS = [
    ("DNA", 4, 12, 160),
    ("DNA", 13, 40, 40),
    ("DNA", 41, 150, 20),
    ("protein", 4, 20, 30),
    ("protein", 21, 150, 12),
]
SUBSETS = [
    ("stars", lambda shape: not shape.tree),
    ("trees", lambda shape: shape.tree),
    ("with their own gaps", lambda shape: shape.own_gaps),
    ("unequal clades", lambda shape: len(set(shape.sizes)) > 1),
    ("3 to 7 clades", lambda shape: len(shape.sizes) < 8),
]


def one_family(shape, seed):
    """Whether the members, and the founders alone, give the right length; and the members' intervals."""
    truth, sizes, identity, tree, own_gaps = shape
    members, founders, correlations = simulated(truth, sizes, identity, seed, tree, own_gaps)
    fit, ideal = (hmmlib.fit_profile(x, alphabet=truth.alphabet, progress=False) for x in (members, founders))
    if fit.length != truth.length:
        return False, ideal.length == truth.length, None
    rows = fit.table().join(true_values(truth), how="inner").dropna()
    letters = rows.index.str.match(r"M\d")
    # The oracle knows every correlation, and weighs the members by generalised least squares.
    best = np.linalg.solve(correlations, np.ones(len(members))).sum()
    gain = np.where(
        letters, best / fit.effective_count, (best if own_gaps else len(sizes)) / fit._kinship.for_gaps
    )
    trials = estimability.labelled_variance(rows.estimate, 1) / rows.stderr**2
    own, oracle = (estimability.score_interval(rows.estimate, each, 1.96) for each in (trials, gain * trials))
    covered, width = rows.truth.between(rows.low, rows.high), np.subtract(*own) / np.subtract(*oracle)
    found = pd.DataFrame({"covered": covered, "width": width})
    parts = {"all": found, "letters": found[letters], "rest": found[~letters]}
    return True, ideal.length == truth.length, pd.concat(parts).groupby(level=0).mean()


def summary(name, fits):
    """Each fit counts once, so that the long profiles do not hide the short."""
    lengths = [f"{sum(fit[place] for fit in fits)}/{len(fits)}" for place in (0, 1)]
    means = pd.concat(fit[2] for fit in fits if fit[0])
    parts = [means[means.index == part] for part in ("all", "letters", "rest")]
    coverage = [f"{part.covered.mean():.3f} ± {part.covered.sem():.3f}" for part in parts]
    return [name, *lengths, *coverage, ", ".join(f"{part.width.median():.2f}" for part in parts[1:])]


def relatives(seed):
    def fitted(shapes):
        return Parallel()(delayed(one_family)(shape, [seed, each]) for each, shape in enumerate(shapes))

    for number, (kind, *nodes, count) in enumerate(BANDS):
        alphabet = "ACGT" if kind == "DNA" else PROTEIN
        shapes = [random_shape([seed, number, each], nodes, alphabet) for each in range(count)]
        fits = fitted(shapes)
        yield summary(f"random {kind}, {nodes[0]} to {nodes[1]} nodes", fits)
        if not number:
            for name, holds in SUBSETS:
                yield summary(f"of these, {name}", list(compress(fits, map(holds, shapes))))
            larger = [shape._replace(sizes=[10 * size for size in shape.sizes]) for shape in shapes[:24]]
            yield summary("of these, with ten times the members", fitted(larger))
    for name, *shape in clade_cases():
        yield summary(f"{name}; {shape[-1]:.0%}", fitted([Shape(*shape)] * 24))


def lopsided(seed):
    """The shape that is covered least, at several lengths."""
    _, _, sizes, identity = clade_cases()[2]
    for nodes, repeats in (4, 120), (6, 40), (8, 40), (16, 30):
        shape = Shape(family(43, nodes, gaps=0.04), sizes, identity)
        yield summary(nodes, Parallel()(delayed(one_family)(shape, [seed, each]) for each in range(repeats)))


def real(splits):
    for name in TUTORIAL + TEST_SUITE:
        records, alphabet = real_family(name)
        found = Parallel()(delayed(held_out)(records, alphabet, 100 + seed) for seed in range(splits))
        fits, ours, theirs = zip(*found, strict=True)
        gains = np.subtract(ours, theirs)
        yield [
            name,
            fits[0].count,
            f"{np.median([fit.effective_count for fit in fits]):.0f}",
            f"{np.median([fit.length for fit in fits]):.0f}",
            f"{np.mean(ours):.1f}",
            f"{np.mean(theirs):.1f}",
            f"{gains.min():+.1f} to {gains.max():+.1f}",
        ]


TABLES = {
    "real": (
        "family | records fitted | worth | nodes | hmmlib | MAFFT and hmmbuild | gain, by split",
        lambda: real(4),
    ),
    "relatives": (
        "families | right length | from founders | covered | match letters | the rest | widths / oracle's",
        lambda: relatives(2027),
    ),
    "lopsided": (
        "nodes | right length | from founders | covered | match letters | the rest | widths / oracle's",
        lambda: lopsided(2029),
    ),
    "accuracy": (
        "truth | sequences | right length | right topology | with an error bar | RMS error / bound"
        " | median stderr / bound | 95% coverage",
        lambda: accuracy(regular_cases()),
    ),
    "profiles": (
        "truth | sequences | match letters | transitions | transitions with an error bar",
        lambda: real_profiles(8),
    ),
    "singular": (
        "truth | error bars on singular parameters | on the others | 95% coverage of those shown",
        lambda: refusals(singular_cases(), 3000, 10),
    ),
}

if __name__ == "__main__":
    with parallel_config(n_jobs=cores()):
        for name in sys.argv[1:] or TABLES:
            header, rows = TABLES[name]
            publish("validation.md", name, markdown_table(header.split(" | "), list(rows())))
