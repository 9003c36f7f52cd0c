"""Fit real ChIP-seq peaks: the motif against JASPAR's, and the error bars against random halves.

python -m tests.studies.fit_peaks [JunD.fasta]

The JunD peaks are example/JunD.fasta of github.com/soedinglab/BaMMmotif2.
"""

import sys

import numpy as np
from joblib import Parallel, delayed

import hmmlib
from tests.report import markdown_table, publish
from tests.sites.matching import correlation, overlay

JASPAR = {"CTCF": "MA0139.2", "TAp73": "MA0861.2", "JunD": "MA0492.2"}
STREME = {"CTCF": 0.99, "TAp73": 0.93, "JunD": 0.91}  # Version 5.4.1 with the width given; not rerun here.


def differences(peaks, split, sandwich):
    """Between the fits of two random halves, in units of their standard errors."""
    shuffled = np.random.default_rng(split).permutation(len(peaks))
    one, other = (hmmlib.fit_motif(peaks.take(shuffled[half::2]), sandwich=sandwich) for half in (0, 1))
    laid = overlay(one.pwm, other.pwm)
    scaled = (laid(one.pwm) - other.pwm) / np.hypot(laid(one.stderr), other.stderr)
    return scaled[np.isfinite(scaled)]


def scatter(peaks, splits, sandwich):
    runs = Parallel(-1)(delayed(differences)(peaks, split, sandwich) for split in range(splits))
    return np.concatenate(runs).std()


def study(sets, splits=20):
    for name, peaks in sets.items():
        fit = hmmlib.fit_motif(peaks)
        agreement = correlation(fit.pwm, hmmlib.data.motif(JASPAR[name]).pwm)
        spreads = [f"{scatter(peaks, splits, sandwich):.2f}" for sandwich in (True, False)]
        yield [name, f"`{fit.consensus}`", f"{fit.n_sites:,.0f}", f"{agreement:.3f}", STREME[name], *spreads]


def main(jund=None):
    sets = {name: hmmlib.data.peaks(name) for name in ("CTCF", "TAp73")}
    if jund:
        sets["JunD"] = hmmlib.read_fasta(jund)
    header = [
        "Peaks",
        "Motif found",
        "Sites",
        "Correlation with JASPAR",
        "STREME's",
        "Halves",
        "Halves, `sandwich=False`",
    ]
    crp = hmmlib.fit_motif(hmmlib.data.peaks("crp0"))
    likeliest = "".join("ACGT"[base] for base in crp.pwm.argmax(1))
    small = f"In the 18 fragments of `crp0`, the likeliest site is `{likeliest}`, with p = {crp.p_value:.2g}."
    publish("fitting.md", "peaks", f"{markdown_table(header, list(study(sets)))}\n\n{small}")


if __name__ == "__main__":
    main(*sys.argv[1:])
