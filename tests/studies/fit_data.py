"""What the studies of the motif fit share: real peaks, backgrounds of varied composition, and a runner.

A peaks folder holds `panel/panel.tsv`, whose rows give a `file` beside it, its `jaspar` matrix and the
correlation of STREME's first motif, `streme_first`; and `peaks/JunD.fasta`. The manual names the sources.
With `HMMLIB_STUDY_CACHE` set to a folder, finished runs are kept there; empty it when the fit changes.
"""

import csv
import os
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from joblib import Memory, Parallel, delayed

import hmmlib


class PeakSet(NamedTuple):
    path: Path
    jaspar: str | None
    streme: float | None

    def read(self):
        return hmmlib.read_fasta(self.path)


def peak_sets(folder):
    """The panel, and then three sets for which STREME was given the width."""
    with Path(folder, "panel", "panel.tsv").open(encoding="utf-8") as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    sets = {
        row["file"].split(".")[0]: PeakSet(
            Path(folder, "panel", row["file"]),
            *((None, None) if row["jaspar"] == "-" else (row["jaspar"], float(row["streme_first"]))),
        )
        for row in rows
    }
    return sets | {
        "CTCF": PeakSet(hmmlib.data.path("CTCF.fa.gz"), "MA0139.2", 0.99),
        "TAp73": PeakSet(hmmlib.data.path("TAp73.fa.gz"), "MA0861.2", 0.93),
        "JunD": PeakSet(Path(folder, "peaks", "JunD.fasta"), "MA0492.2", 0.91),
    }


@cache
def read_once(path):
    return hmmlib.read_fasta(path)


@cache
def jaspar_matrices():
    """All of JASPAR 2024 CORE by name, as raw frequencies with their zeros."""
    from pyjaspar import jaspardb

    found = jaspardb(release="JASPAR2024").fetch_motifs(collection="CORE")
    counts = {f"{m.matrix_id} {m.name}": np.array([m.counts[base] for base in "ACGT"]).T for m in found}
    return {name: table / table.sum(1, keepdims=True) for name, table in counts.items()}


@cache
def jaspar_core():
    return [hmmlib.Motif(*each) for each in jaspar_matrices().items()]


def run_all(work, tasks):
    """`[work(*task) for task in tasks]`, on all cores."""
    kept = Memory(os.environ.get("HMMLIB_STUDY_CACHE"), verbose=0).cache(work)
    return Parallel(-1)(delayed(kept)(*task) for task in tasks)


def with_gc(share):
    return np.array([1 - share, share, share, 1 - share]) / 2


def reverse_complement(seq):
    return seq[::-1].translate(str.maketrans("ACGT", "TGCA"))


def dinucleotide_shuffle(seq, rng):
    """A uniform one, which shares no code with the library's: last exits are drawn until they form a tree."""
    exits = defaultdict(list)
    for letter, following in zip(seq, seq[1:], strict=False):
        exits[letter].append(following)
    while True:
        for letters in exits.values():
            rng.shuffle(letters)
        ends = set(exits)
        for _ in exits:
            ends = {exits[letter][0] for letter in ends - {seq[-1]}}
        if ends <= {seq[-1]}:
            break
    shuffled = [seq[0]]
    for _ in seq[1:]:
        shuffled.append(exits[shuffled[-1]].pop())
    return "".join(shuffled)
