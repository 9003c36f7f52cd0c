"""Fit real peaks: the motifs against JASPAR's, and the error bars against random halves and doubled records.

python -m tests.studies.fit_peaks PEAKS_FOLDER
"""

import sys

import numpy as np

import hmmlib
from tests.report import markdown_table, publish
from tests.sites.matching import correlation
from tests.studies.fit_data import jaspar_core, peak_sets, run_all

SPLITS = 60
IMITATIONS = 20
CLEAR = 1e-20  # the p-value under which a set's motif is clear


def halves(path, split):
    """The differences between the fits of two random halves, in standard errors, and `compare`'s p-value."""
    peaks = hmmlib.read_fasta(path)
    shuffled = np.random.default_rng(split).permutation(len(peaks))
    one, other = (hmmlib.fit_motif(peaks.take(shuffled[half::2])) for half in (0, 1))
    if not (one.significant and other.significant):
        return np.empty(0), 0.0
    result, step = hmmlib.compare(one, other), {"+": 1, "-": -1}

    def shared(fit, first, step=1):
        """The fit's own matrix and errors, since `compare` may have fitted it again."""
        return np.array([fit.pwm, fit.stderr])[:, ::step, ::step][:, max(first, 0) :][:, : len(result.pwm)]

    own, theirs = shared(one, result.offset), shared(other, -result.offset, step[result.strand])
    return ((own[0] - theirs[0]) / np.hypot(own[1], theirs[1])).ravel(), result.p_value


def whole(path):
    """The first three motifs, and the factor on the first one's errors when every record is doubled."""
    peaks = hmmlib.read_fasta(path)
    fits, doubled = hmmlib.fit_motifs(peaks) or [hmmlib.fit_motif(peaks)], hmmlib.fit_motif([*peaks, *peaks])
    return fits, np.sqrt(np.mean(doubled.stderr**2) / np.mean(fits[0].stderr ** 2))


def row_of(name, peaks, jaspar):
    ((fits, doubled),) = run_all(whole, [(peaks.path,)])
    first = fits[0]
    remark = " (repeat)" if first.repeat else " (marginal)" if first.marginal else ""
    row = [
        name,
        f"`{first.consensus}`{remark}",
        f"{first.p_value:.0e}" if first.p_value < 1e-3 else f"{first.p_value:.2g}",
    ]
    if peaks.jaspar:
        found = [correlation(fit.pwm, jaspar[peaks.jaspar]) for fit in fits]
        row += [f"{found[0]:.2f}", f"{max(found):.2f}", f"{peaks.streme:.2f}"]
    else:
        row += ["-"] * 3
    if first.p_value < CLEAR:
        differences, p_values = zip(
            *run_all(halves, [(peaks.path, split) for split in range(SPLITS)]), strict=True
        )
        row += [f"{np.concatenate(differences).std():.2f}", sum(p < 0.05 for p in p_values)]
    else:
        row += ["-"] * 2
    print(row, flush=True)
    return [*row, f"{doubled:.2f}"]


def imitated(peaks, order):
    """In how many of `IMITATIONS` samples of a chain fitted to the peaks their own motif is found."""
    pwm, chain = hmmlib.fit_motif(peaks).pwm, hmmlib.MarkovBackground.fit(peaks, order)
    fits = (hmmlib.fit_motif(chain.sample(peaks.lengths, seed=seed)) for seed in range(IMITATIONS))
    return sum(fit.significant and correlation(fit.pwm, pwm) > 0.9 for fit in fits)


def main(folder):
    jaspar = {motif.name.split()[0]: motif.pwm for motif in jaspar_core()}
    rows = [row_of(name, peaks, jaspar) for name, peaks in peak_sets(folder).items()]
    header = [
        "Peaks",
        "First motif",
        "p-value",
        "Its correlation",
        "Best of three",
        "STREME's first",
        "Halves",
    ]
    header += [f"Differ, of {SPLITS}", "Doubled"]
    differ = [row[-2] for row in rows if row[-2] != "-"]
    crp = hmmlib.fit_motif(hmmlib.data.peaks("crp0"))
    likeliest = "".join("ACGT"[base] for base in crp.pwm.argmax(1))
    low, high = run_all(imitated, [(peak_sets(folder)["GATA4"].read(), order) for order in (3, 5)])
    notes = (
        f"In all, `compare` calls {sum(differ)} of {SPLITS * len(differ)} pairs of halves different. "
        f"In the 18 fragments of `crp0`, the likeliest site is `{likeliest}`, with p = {crp.p_value:.2g}.\n\n"
        f"A chain of high order can hold a short motif. Samples of a chain of order 5 that was fitted to the "
        f"GATA4 peaks show their motif in {high} of {IMITATIONS} runs, and those of one of order 3 in {low}."
    )
    publish("validation.md", "peaks", f"{markdown_table(header, rows)}\n\n{notes}")


if __name__ == "__main__":
    main(*sys.argv[1:])
