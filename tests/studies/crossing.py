"""What the two planning studies share: their motifs, and the length at which half of the runs succeed."""

import numpy as np

import hmmlib
from hmmlib.sequences import as_sequences
from hmmlib.tools.motif_fit.masking import Records
from hmmlib.tools.motif_fit.search import Goal, Search
from hmmlib.tools.planning.detection import FITTED, noise_level, threshold
from tests.studies.fit_data import jaspar_core

DENSITIES = (1e-2, 1e-3, 1e-4)


def searched(seqs, width, both_strands=True, rng=None):
    """The best log-likelihood ratio that the search finds; and, given `rng`, that for one permutation."""
    records = Records(as_sequences(seqs), None)
    search = Search(records.null(records.usual_order(), width), Goal(width, both_strands))
    statistics = search.found.statistic, search.permuted_statistic(rng) if rng else np.nan
    return np.add(statistics, search.charge * width)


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
    """Lengths around `centre`, about `bases` in all; the search's ratio on a sample, and on shuffles."""
    lengths, rng = (
        spread_lengths(centre, int(np.clip(bases / centre, most // 5, most))),
        np.random.default_rng(1),
    )
    found = [
        searched(
            model.sample(length, seed=[run, length]),
            model.width,
            model.both_strands,
            rng if run % 2 else None,
        )
        for run, length in enumerate(lengths)
    ]
    return lengths, *np.transpose(found)


def search_crossing(width, lengths, found, shuffled, fitted=FITTED):
    """The length at which the search beats its threshold in half of the runs, and the error of its log.

    Shuffles keep some of a motif's signal, so the threshold moves by as much as they gain over plain noise.
    """
    excess = np.nanmean(shuffled - noise_level(width, lengths, fitted))
    return half_way(lengths, found > threshold(width, lengths, fitted) + excess)
