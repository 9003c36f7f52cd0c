"""The coverage of `fit_coverage`, with the motifs planted in real DNA, which no chain of order 2 describes.

python -m tests.studies.fit_coverage_real PEAKS_FOLDER GENOME
"""

import sys

import numpy as np

import hmmlib
from tests.report import markdown_table, publish
from tests.studies.fit_coverage import DENSITY, RECORD, held_out_motifs, judged, lifted, records_for
from tests.studies.fit_data import peak_sets, read_once, run_all
from tests.tools.motif_fit.examples import with_sites

SITES = [200] * 12 + [1000] * 4  # of each run
SHORT = 7  # columns at most


def windows(genome):
    text = read_once(genome)[0]
    return [text[start : start + RECORD] for start in range(0, len(text) - RECORD, 1000)]


def peak_ends(folder):
    peaks = [seq.upper() for name in ("CEBPA", "Oct4") for seq in peak_sets(folder)[name].read()]
    ends = [end for seq in peaks if len(seq) >= 3 * RECORD for end in (seq[:RECORD], seq[-RECORD:])]
    return [end for end in ends if set(end) <= set("ACGT")]


def covered(pwm, pool, path, run, order):
    """What `judged` gives, and then the density over the truth."""
    truth, rng = lifted(pwm, run), np.random.default_rng([run, int(1e6 * pwm.std())])
    records = rng.choice(pool(path), round(records_for(SITES[run], pwm)), replace=False)
    fit = hmmlib.fit_motif([with_sites(rng, seq, truth, DENSITY) for seq in records], len(pwm), order=order)
    return [*judged(truth, fit), fit.density / DENSITY if fit.significant else np.nan]


def cells(pool, path, order, widest):
    motifs, runs = held_out_motifs(widest), range(len(SITES))
    tasks = [(motif.pwm, pool, path, run, order) for motif in motifs for run in runs]
    results = np.reshape(run_all(covered, tasks), (len(motifs), len(runs), -1))
    found = results[~np.isnan(results[..., 0]).all(1)]
    matrix, usual, density, _, _ = np.nanmean(found, 1).T
    ratios = np.nanmedian(found[..., -1], 1)
    return [
        f"{matrix.mean():.3f} ({matrix.min():.2f})",
        f"{usual.mean():.3f}",
        f"{density.mean():.3f} ({density.min():.2f})",
        f"{np.median(ratios):.2f} ({ratios.min():.2f} to {ratios.max():.2f})",
        f"{np.isnan(results[..., 0]).sum()} of {len(tasks)}",
    ]


def main(folder, genome):
    pools = ("*E. coli* windows", windows, genome), ("ends of the CEBPA and Oct4 peaks", peak_ends, folder)
    rows = [
        [name, motifs, "free" if order is None else order, *cells(pool, path, order, widest)]
        for name, pool, path in pools
        for motifs, widest, order in (("any", np.inf, None), ("any", np.inf, 2), ("short", SHORT, None))
    ]
    header = [
        "DNA",
        "Motifs",
        "`order`",
        "Matrix",
        "Usual formula",
        "Density",
        "Density over the truth",
        "No motif",
    ]
    publish("validation.md", "coverage-real", markdown_table(header, rows))


if __name__ == "__main__":
    main(*sys.argv[1:])
