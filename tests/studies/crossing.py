"""What the two planning studies share: their motifs, and the length at which half of the runs succeed."""

import numpy as np

import hmmlib
from hmmlib.io.motifs import Motif
from hmmlib.tools.motif_fit.search import search_statistic
from hmmlib.tools.planning.detection import threshold

DENSITIES = (1e-2, 1e-3, 1e-4)


def jaspar_core():
    """All of JASPAR 2024 CORE, as raw frequencies with their zeros."""
    from pyjaspar import jaspardb

    found = jaspardb(release="JASPAR2024").fetch_motifs(collection="CORE")
    counts = [np.array([motif.counts[base] for base in "ACGT"]).T for motif in found]
    return [
        Motif(f"{motif.matrix_id} {motif.name}", table / table.sum(1, keepdims=True))
        for motif, table in zip(found, counts, strict=True)
    ]


def tuning_motifs():
    """The motifs that the constants are fitted on: the package's 16, and every 170th of JASPAR."""
    return hmmlib.data.motifs() + jaspar_core()[5::170]


def spread_lengths(centre, runs):
    return (centre * np.geomspace(0.5, 2, runs)).astype(int)


def half_way(lengths, successes):
    """The 50% point of a logistic regression on log length, and the standard error of its log.

    A weak prior on the slope keeps both finite when all runs, or none, succeed.
    """
    logs = np.log(lengths)
    design = np.c_[np.ones(len(logs)), logs - logs.mean()]
    prior, precision = np.array([0.0, 3.0]), np.diag([0.05, 1.0])
    beta = prior.copy()
    for _ in range(50):
        chance = 1 / (1 + np.exp(-design @ beta))
        curvature = design.T * chance * (1 - chance) @ design + precision
        beta += np.linalg.solve(curvature, design.T @ (successes - chance) - precision @ (beta - prior))
    gradient = np.array([-1, beta[0] / beta[1]]) / beta[1]
    return np.exp(logs.mean() - beta[0] / beta[1]), np.sqrt(gradient @ np.linalg.solve(curvature, gradient))


def search_runs(model, centre, bases, most):
    """Lengths around `centre`, and the search's statistic on a sample of each; about `bases` in all."""
    lengths = spread_lengths(centre, int(np.clip(bases / centre, most // 5, most)))
    samples = (model.sample(length, seed=[run, length]) for run, length in enumerate(lengths))
    return lengths, np.array([search_statistic(each, model.width, model.both_strands) for each in samples])


def search_crossing(model, centre, bases, most):
    """The length at which the search beats its threshold in half of the runs."""
    lengths, found = search_runs(model, centre, bases, most)
    return half_way(lengths, found > threshold(model.width, lengths))
