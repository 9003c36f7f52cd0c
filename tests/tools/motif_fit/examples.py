"""Small inputs for the parts of the motif fit."""

import numpy as np

import hmmlib
from hmmlib.sites.runs import Runs
from hmmlib.tools.motif_fit.blocks import Blocks


def blocks_of(seqs):
    runs = Runs(seqs)
    return Blocks(runs.letters, runs.starts, runs.lengths)


def spelled(codes):
    return "".join("ACGTN"[code] for code in codes)


def varied(records, length, seed=0):
    """Half of the records at 30% GC, and half at 70%."""
    chains = (hmmlib.MarkovBackground(p) for p in ([7, 3, 3, 7], [3, 7, 7, 3]))
    return [
        seq for k, chain in enumerate(chains) for seq in chain.sample(length, records // 2, seed=[seed, k])
    ]


def mutated(seqs, rate, seed):
    """Each base is drawn afresh with this chance."""
    rng = np.random.default_rng([seed, 1])
    return ["".join("ACGT"[rng.integers(4)] if rng.random() < rate else base for base in seq) for seq in seqs]
