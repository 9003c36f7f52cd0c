"""How often 95% intervals hold the truth, through the whole de novo pipeline.

python -m tests.studies.fit_coverage
"""

from functools import partial

import numpy as np

import hmmlib
from hmmlib.tools.motif_fit.steps import ALL_PAIRS
from tests.report import markdown_table, publish
from tests.sites.matching import overlay
from tests.studies.fit_data import jaspar_core, run_all, with_gc
from tests.tools.motif_fit.examples import swinging, with_shares, with_sites

DENSITY = 0.01
RECORD = 100
SIZES = {200: 24, 1000: 8}  # sites: runs, for each kind of background
FEW_SITES = {60: 12}


def even_records(shares, truth, records, rng):
    models = [hmmlib.SiteModel(truth, DENSITY, with_gc(share)) for share in shares]
    return [seq for each in models for seq in each.sample(RECORD, round(records / len(shares)), seed=rng)]


def stepped_records(truth, records, rng):
    """Every 50 bases, the GC content is drawn afresh from 30% to 70%."""
    shares = np.repeat(rng.uniform(0.3, 0.7, (round(records), 3)), 50, 1)
    seqs = with_shares(rng, [row[rng.integers(50) :][:RECORD] for row in shares])
    return [with_sites(rng, seq, truth, DENSITY) for seq in seqs]


def halved_records(truth, records, rng):
    seqs = with_shares(rng, [np.repeat([0.3, 0.7], RECORD // 2)] * round(records))
    return [with_sites(rng, seq, truth, DENSITY) for seq in seqs]


def swinging_records(truth, records, rng):
    """The GC content swings between 30% and 70%, at random places that are 40 bases apart on average."""
    swings = (rng.random((round(records), RECORD)) < 1 / 40).cumsum(1) + rng.integers(
        2, size=(round(records), 1)
    )
    return [with_sites(rng, seq, truth, DENSITY) for seq in with_shares(rng, np.where(swings % 2, 0.3, 0.7))]


def all_swinging_records(truth, records, rng):
    return [with_sites(rng, seq, truth, DENSITY) for seq in swinging(rng, round(records), ALL_PAIRS)[0]]


# The keys seed the runs.
BACKGROUNDS = {
    1: ("even GC", partial(even_records, [0.5])),
    5: ("varied GC", partial(even_records, [0.3, 0.4, 0.5, 0.6, 0.7])),
    6: ("GC in steps", stepped_records),
    7: ("GC in halves", halved_records),
    8: ("GC in swings", swinging_records),
    9: ("all pairs in swings", all_swinging_records),
}


def held_out_motifs(widest=np.inf):
    """Sixteen of JASPAR at random. The intervals' form was chosen on the package's own sixteen."""
    used = {motif.name.split(".")[0] for motif in hmmlib.data.motifs()}
    pool = [
        motif for motif in jaspar_core() if motif.name.split(".")[0] not in used and len(motif.pwm) <= widest
    ]
    return [pool[i] for i in np.random.default_rng(95).permutation(len(pool))[:16]]


def lifted(pwm, run):
    """Odd runs lift JASPAR's zeros to 0.005."""
    return 0.98 * pwm + 0.005 if run % 2 else pwm


def records_for(sites, pwm):
    return sites / DENSITY / (RECORD + 1 - len(pwm))


def covered(pwm, background, sites, run):
    truth, rng = lifted(pwm, run), np.random.default_rng([sites, run, background, int(1e6 * pwm.std())])
    seqs = BACKGROUNDS[background][1](truth, records_for(sites, pwm), rng)
    return judged(truth, hmmlib.fit_motif(seqs, len(pwm)))


def judged(truth, fit):
    """The share of entries that our interval covers, and the usual one; then the density's, and `compare`.

    A column that the fit's frame lacks counts as missed. All are NaN if no motif is reported.
    """
    if not fit.significant:
        return np.full(4, np.nan)
    laid = overlay(fit.pwm, truth)
    low, high = map(laid, fit.interval())
    usual = np.abs(laid(fit.pwm) - truth) <= 1.96 * laid(np.sqrt(fit.pwm * (1 - fit.pwm) / fit.n_sites))
    least, most = fit.density_interval()
    inside = np.mean((low <= truth) & (truth <= high))
    return np.array([inside, usual.mean(), least <= DENSITY <= most, hmmlib.compare(fit, truth).different])


def cells(results, form):
    """From results by kind of background and run."""
    (matrix, usual, density, differs), pooled = np.nanmean(results, 1).T, np.nanmean(results, (0, 1))
    return [format(x, form) for x in (*matrix, usual.mean(), *density, pooled[2], differs.mean())]


def study(motifs, sizes=SIZES):
    """What `covered` gives, by motif, kind of background and run."""
    runs = [(sites, run) for sites, count in sizes.items() for run in range(count)]
    tasks = [(motif.pwm, each, *run) for motif in motifs for each in BACKGROUNDS for run in runs]
    return np.reshape(run_all(covered, tasks), (len(motifs), len(BACKGROUNDS), len(runs), -1))


def main():
    results = study(motifs := held_out_motifs())
    rows = [[motif.name, *cells(own, ".2f")] for motif, own in zip(motifs, results, strict=True)]
    rows.append(["**Pooled**", *(f"**{cell}**" for cell in cells(np.concatenate(results, 1), ".3f"))])
    few = study(motifs, FEW_SITES)
    rows.append([f"Apart, with {min(FEW_SITES)} sites", *cells(np.concatenate(few, 1), ".3f")])
    matrix, density = ([f"{of}, {name}" for name, _ in BACKGROUNDS.values()] for of in ("Matrix", "Density"))
    header = ["Motif", *matrix, "Usual formula", *density, "Density, all", "`compare` rejects the truth"]
    sizes = " and ".join(f"{count} runs at {sites:,} sites" for sites, count in SIZES.items())
    missed, few_missed = (np.isnan(each[..., 0]).sum() for each in (results, few))
    note = (
        f"Each motif has {sizes} a background, and {few.shape[2]} for the last row. "
        f"Runs that report no motif are left out: {missed}, and {few_missed} of the last row's."
    )
    publish("validation.md", "coverage", f"{markdown_table(header, rows)}\n\n{note}")


if __name__ == "__main__":
    main()
