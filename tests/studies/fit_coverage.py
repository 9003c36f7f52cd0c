"""How often 95% intervals hold the truth, through the whole de novo pipeline.

python -m tests.studies.fit_coverage
"""

import numpy as np
from joblib import Parallel, delayed

import hmmlib
from tests.report import markdown_table, publish
from tests.sites.matching import overlay

DENSITY = 0.01
RECORD = 100
SIZES = {200: 40, 1000: 20}  # sites: runs


def covered(pwm, sites, run):
    """The share of entries that our interval and the usual one cover, and whether the density is covered.

    Odd runs lift JASPAR's zeros to 0.005. A column that the fit's frame lacks counts as missed.
    """
    truth = 0.98 * pwm + 0.005 if run % 2 else pwm
    records = round(sites / DENSITY / (RECORD + 1 - len(pwm)))
    fit = hmmlib.fit_motif(
        hmmlib.SiteModel(truth, DENSITY).sample(RECORD, records, seed=[sites, run]), len(pwm)
    )
    laid = overlay(fit.pwm, truth)
    low, high = map(laid, fit.interval())
    usual = np.abs(laid(fit.pwm) - truth) <= 1.96 * laid(np.sqrt(fit.pwm * (1 - fit.pwm) / fit.n_sites))
    least, most = fit.density_interval()
    return np.mean((low <= truth) & (truth <= high)), usual.mean(), least <= DENSITY <= most, fit.significant


def study(motifs, sizes=SIZES):
    """Mean coverage by motif, size and kind, over the runs that report a motif; and how many did not."""
    means, missed = [], 0
    for motif in motifs:
        for sites, runs in sizes.items():
            results = np.array(Parallel(-1)(delayed(covered)(motif.pwm, sites, run) for run in range(runs)))
            found = results[:, -1] == 1
            means.append(results[found, :-1].mean(0))
            missed += (~found).sum()
    return np.reshape(means, (len(motifs), len(sizes), -1)), missed


def main():
    motifs = hmmlib.data.motifs()
    means, missed = study(motifs)
    kinds = ("Matrix", "Usual formula", "Density")
    header = ["Motif", *(f"{kind}, {sites:,} sites" for kind in kinds for sites in SIZES)]
    rows = [
        [motif.name, *(f"{x:.2f}" for x in mean.T.flat)] for motif, mean in zip(motifs, means, strict=True)
    ]
    pooled = np.average(means, 0, [len(motif.pwm) for motif in motifs])
    pooled[:, -1] = means[..., -1].mean(0)
    rows.append(["**Pooled**", *(f"**{x:.3f}**" for x in pooled.T.flat)])
    runs = " and ".join(f"{count} runs at {sites:,} sites" for sites, count in SIZES.items())
    note = f"Each motif has {runs}. Runs that report no motif are left out: {missed}."
    publish("fitting.md", "coverage", f"{markdown_table(header, rows)}\n\n{note}")


if __name__ == "__main__":
    main()
