"""`hmmlib fit`: find a motif in sequences, with error bars."""

from __future__ import annotations

import argparse
import io
from typing import TYPE_CHECKING

import hmmlib

if TYPE_CHECKING:
    from hmmlib.tools.motif_fit.fitted import MotifFit


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("fasta", metavar="PEAKS.fa", help="DNA sequences in FASTA format, compressed or not")
    add("--width", type=int, metavar="N", help="the motif's width (default: chosen from 4 to 30)")
    add("--start", metavar="MOTIF", help="refit the one motif in this file, without searching")
    add("--order", type=int, metavar="K", help="the order of the Markov background (default: chosen)")
    add("--one-strand", action="store_true", help="look on the given strand only")
    add("--seed", type=int, default=0, help="the seed of the bootstrap (default: 0)")
    add("--out", metavar="DIR", help="write motif.meme, sites.bed, intervals.tsv and logo.png here")
    add("--force", action="store_true", help="replace those files if they exist")


def run(arguments: argparse.Namespace) -> int:
    from tqdm import tqdm

    from hmmlib.io.results import FILES, check_folder, write_fit

    if arguments.out is not None:
        check_folder(arguments.out, arguments.force)
    starts = hmmlib.read_motifs(arguments.start) if arguments.start else [None]
    if len(starts) > 1:
        raise ValueError(f"{arguments.start} holds {len(starts)} motifs, and --start takes one")
    seqs = hmmlib.read_fasta(arguments.fasta)
    with tqdm(bar_format="{desc}step {n} [{elapsed}]", delay=1, leave=False) as bar:

        def progress(stage: str) -> None:
            bar.set_description(stage, refresh=False)
            bar.update()

        fit = hmmlib.fit_motif(
            seqs,
            arguments.width,
            arguments.seed,
            start=starts[0],
            both_strands=not arguments.one_strand,
            order=arguments.order,
            progress=progress,
        )
    if arguments.out is not None:
        write_fit(fit, arguments.out, _logo(fit), arguments.force)
    print(fit)
    if fit.significant:
        print(
            "\nProbabilities, with standard errors\n"
            + " " * 4
            + "".join(f"{base:^17}" for base in "ACGT").rstrip()
        )
        for position, column in enumerate(zip(fit.pwm, fit.stderr, strict=True), 1):
            print(
                f"{position:>3} "
                + "".join(f"  {q:.3f} ({error:.3f})  " for q, error in zip(*column, strict=True)).rstrip()
            )
    if arguments.out is not None:
        print(f"\nWrote {', '.join(FILES)} to {arguments.out}")
    return 0


def _logo(fit: MotifFit) -> bytes:
    import matplotlib.pyplot as plt

    plt.switch_backend("agg")
    picture = io.BytesIO()
    fit.plot()
    plt.savefig(picture, format="png", dpi=200)
    plt.close()
    return picture.getvalue()
