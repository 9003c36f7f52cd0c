"""`hmmlib fit`: find motifs in sequences, with error bars."""

from __future__ import annotations

import argparse
import io
from itertools import islice
from typing import TYPE_CHECKING

import hmmlib
from hmmlib.display import text_table

if TYPE_CHECKING:
    from hmmlib.tools.motif_fit.fitted import MotifFit


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("fasta", metavar="PEAKS.fa", help="DNA sequences in FASTA format, compressed or not")
    add("--control", metavar="DNA.fa", help="compare with this DNA, and not with shuffles of the peaks")
    add("--motifs", type=int, default=1, metavar="N", help="look for up to N motifs (default: 1)")
    add("--width", type=int, metavar="N", help="the motif's width (default: chosen from 4 to 30)")
    add("--start", metavar="MOTIF", help="refit the one motif in this file, without searching")
    add("--order", type=int, metavar="K", help="the order of the Markov background (default: usually 2)")
    add("--one-strand", action="store_true", help="look on the given strand only")
    add("--seed", type=int, default=0, help="the seed of the p-value's shuffles (default: 0)")
    add("--out", metavar="DIR", help="write motif.meme, sites.bed, intervals.tsv and logo.png here")
    add("--force", action="store_true", help="replace those files if they exist")


def run(arguments: argparse.Namespace) -> int:
    from hmmlib.io.results import FILES, check_folder, write_fits

    for flag in "control", "start", "out":
        if getattr(arguments, flag) == "":
            raise ValueError(f"--{flag} needs a name, and this one is empty")
    if arguments.out is not None:
        check_folder(arguments.out, arguments.force)
    tried = _search(arguments)
    fits = [fit for fit in tried if fit.significant] or tried
    if arguments.out is not None:
        write_fits(fits, arguments.out, _logos(fits), arguments.force)
    print("\n\n".join(map(_report, fits)))
    if len(fits) < len(tried):
        print(f"\nNo further motif found (p = {tried[-1].p_value:.2g})")
    if arguments.out is not None:
        print(f"\nWrote {', '.join(FILES)} to {arguments.out}")
    return 0


def _search(arguments: argparse.Namespace) -> list[MotifFit]:
    from tqdm import tqdm

    from hmmlib.tools.motif_fit.fit import MAX_MOTIFS, check_whole, successive_fits

    check_whole("number of motifs", arguments.motifs, 1, MAX_MOTIFS)
    starts = hmmlib.read_motifs(arguments.start) if arguments.start else [None]
    if len(starts) > 1:
        raise ValueError(f"{arguments.start} holds {len(starts)} motifs, and --start takes one")
    seqs = hmmlib.read_fasta(arguments.fasta)
    control = hmmlib.read_fasta(arguments.control) if arguments.control else None
    with tqdm(bar_format="{desc}step {n} [{elapsed}]", delay=1, leave=False, disable=None) as bar:

        def progress(stage: str) -> None:
            bar.set_description(stage, refresh=False)
            bar.update()

        fits = successive_fits(
            seqs,
            arguments.width,
            arguments.seed,
            control=control,
            start=starts[0],
            both_strands=not arguments.one_strand,
            order=arguments.order,
            progress=progress,
        )
        return list(islice(fits, arguments.motifs))


def _report(fit: MotifFit) -> str:
    if not fit.significant:
        return str(fit)
    rows = [
        [position, *(f"{q:.3f} ({error:.3f})" for q, error in zip(*column, strict=True))]
        for position, column in enumerate(zip(fit.pwm, fit.stderr, strict=True), 1)
    ]
    return f"{fit}\n\nProbabilities, with standard errors\n{text_table([['', *'ACGT'], *rows], numeric=[0])}"


def _logos(fits: list[MotifFit]) -> bytes:
    import matplotlib.pyplot as plt

    from hmmlib.plots.logo import plot_fits

    plt.switch_backend("agg")
    picture = io.BytesIO()
    plot_fits(fits).savefig(picture, format="png", dpi=200)
    plt.close()
    return picture.getvalue()
