"""`fit_motif` beside Debian's glam2, at scale, and through its plot and command."""

import io
import math
import os
import re
import subprocess
import sys
import tempfile
import time
import tracemalloc
from functools import partial
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

import hmmlib
from tests.benchmarks.harness import Row, best_time, costs, duration, faster, timed, within
from tests.sites.matching import correlation, rms_error
from tests.studies.crossing import searched
from tests.studies.fit_data import peak_sets

PWM = 0.98 * hmmlib.data.motif("CTCF").pwm + 0.005
WIDTH = len(PWM)
UNIFORM = hmmlib.MarkovBackground([0.25] * 4)


def peaks(records, length):
    """Half a site a record."""
    return hmmlib.SiteModel(PWM, 0.5 / (length + 1 - WIDTH)).sample(length, records, seed=0)


def write_fasta(seqs, path):
    path.write_text("".join(f">{name}\n{seq}\n" for name, seq in zip(seqs.names, seqs, strict=True)))
    return path


def whole_fit(seqs, width):
    fit = hmmlib.fit_motif(seqs, width)
    assert fit.significant and len(fit.sites) and fit.interval()
    return fit


def glam2(fasta):
    """Its time with default effort, both strands and the width given, and its best motif."""
    widths = [word for flag in ("-a", "-b", "-w") for word in (flag, str(WIDTH))]
    started = time.perf_counter()
    report = subprocess.run(["glam2", "-2", *widths, "n", fasta], check=True, capture_output=True, text=True)
    seconds = time.perf_counter() - started
    rows = re.findall(r"^ *(\d+) +(\d+) +(\d+) +(\d+) +(\d+) +\S+ *$", report.stdout, re.MULTILINE)
    table = np.array(rows[:WIDTH], float)
    counts = table[table[:, :4].sum(1) > table[:, 4], :4]  # It may keep a column that most sites delete.
    return seconds, counts / counts.sum(1, keepdims=True)


def peak_memory(seqs, work=whole_fit):
    tracemalloc.start()
    work(seqs, WIDTH)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / len(seqs.letters)


def draw(fit):
    figure = fit.plot().figure
    figure.savefig(io.BytesIO())
    plt.close(figure)


def beside_glam2(folder):
    seqs = peaks(2000, 100)
    fit, given = whole_fit(seqs, WIDTH), best_time(lambda: whole_fit(seqs, WIDTH))
    peer_seconds, peer_pwm = glam2(write_fasta(seqs, folder / "peaks.fa"))
    assert correlation(peer_pwm, fit.pwm) > 0.9
    yield faster("`fit_motif`, 2,000 x 100 bp, width 15, all included", given, "glam2", peer_seconds, 100)
    yield within(
        f"the same: RMS error (glam2's is {rms_error(peer_pwm, PWM):.3f})", rms_error(fit.pwm, PWM), "", 0.025
    )
    yield costs(
        "the same, choosing the width", best_time(lambda: whole_fit(seqs, None), 3), "width given", given, 4
    )


def at_scale():
    tenth, full = peaks(5000, 200), peaks(50_000, 200)
    small, large = (
        best_time(lambda: whole_fit(tenth, WIDTH), 2),
        best_time(lambda: whole_fit(full, WIDTH), 1, False),
    )
    yield costs("`fit_motif`, 50,000 x 200 bp", large, "a tenth of that", small, 12)
    yield within("the same: memory", peak_memory(full), "bytes a base", math.ceil(peak_memory(tenth)))
    (small, small_peak), (large, large_peak) = (without_motif(records) for records in (5000, 50_000))
    yield costs(
        "the same without a motif, one search and one permutation", large, "a tenth of that", small, 12
    )
    yield within("the same: memory", large_peak, "bytes a base", math.ceil(small_peak))


def without_motif(records):
    """The seconds for fixed work, since the number of permutations is random; and bytes a base."""
    noise = UNIFORM.sample(200, records, seed=0)

    def work(seqs, width):
        searched(seqs, width, rng=np.random.default_rng(0))

    return best_time(partial(work, noise, WIDTH), 1, False), peak_memory(noise, work)


def hard_cases():
    """Marginal and motif-free data, which need permutations. `HMMLIB_PEAKS` may name the studies' folder."""
    clear = best_time(partial(hmmlib.fit_motif, peaks(500, 100)))
    cases = {"crp0, 18 x 105 bp": [hmmlib.data.peaks("crp0")]}
    if folder := os.environ.get("HMMLIB_PEAKS"):
        cases |= {name: [peak_sets(folder)[name].read()] for name in ("GCN4", "INO")}
    for records in 18, 56, 330, 500:
        cases[f"no motif, {records} x 100 bp, mean of 10"] = [
            UNIFORM.sample(100, records, seed=k) for k in range(10)
        ]
    for name, samples in cases.items():
        seconds = np.mean(
            [best_time(partial(hmmlib.fit_motif, seqs), 1, len(samples) == 1) for seqs in samples]
        )
        yield costs(f"`fit_motif`, {name}", seconds, "a clear motif in 500 x 100 bp", clear, 3)


def others(folder):
    noise, ctcf = UNIFORM.sample(100, 2000, seed=0), hmmlib.data.peaks("CTCF")
    for job, seqs, width in (
        ("CTCF peaks, 500 x 200 bp, width chosen", ctcf, None),
        ("no motif, 2,000 x 100 bp, width 15", noise, WIDTH),
    ):
        yield timed(f"`fit_motif`, {job}", best_time(partial(hmmlib.fit_motif, seqs, width), 1, False))
    with_control = partial(hmmlib.fit_motif, ctcf, control=hmmlib.data.peaks("TAp73"))
    yield timed("the CTCF peaks against 1,000 x 200 bp of control", best_time(with_control, 1))
    yield timed("`fit_motifs`, the CTCF peaks, 3 motifs", best_time(partial(hmmlib.fit_motifs, ctcf), 1))
    crp = hmmlib.data.peaks("crp0")
    ours = best_time(partial(hmmlib.fit_motif, crp), 1, False)
    words = ["glam2", "-2", "n", write_fasta(crp, folder / "crp0.fa")]
    theirs = best_time(partial(subprocess.run, words, check=True, capture_output=True), 1, False)
    job = "`fit_motif`, crp0, 18 x 105 bp, width chosen, with its p-value"
    yield Row(job, duration(ours), f"glam2, no p-value, {duration(theirs)}", f"{ours / theirs:.2g}x the time")
    fit = whole_fit(peaks(500, 100), WIDTH)
    yield timed("`compare`, width 15", best_time(lambda: hmmlib.compare(fit, PWM)))
    yield timed("`fit.plot()`, width 15", best_time(lambda: draw(fit), 2))
    command = Path(sys.executable).parent / "hmmlib", "fit", "--out", folder / "out", "--force"
    for records in 500, 5000:
        fasta = write_fasta(peaks(records, 200), folder / "peaks.fa")
        seconds = best_time(partial(subprocess.run, [*command, fasta], check=True, capture_output=True), 1)
        yield timed(f"`hmmlib fit --out`, {records:,} x 200 bp", seconds)


def rows():
    with tempfile.TemporaryDirectory() as folder:
        yield from beside_glam2(Path(folder))
        yield from at_scale()
        yield from hard_cases()
        yield from others(Path(folder))
