"""The evidence for a motif: its likelihood averaged over every matrix, which pays for having searched."""

import math

import numpy as np

from hmmlib.sites.climb import PSEUDOCOUNT, Candidate
from hmmlib.sites.pieces import Floats

_log_gamma = np.vectorize(math.lgamma, otypes=[float])


def log_marginals(counts: Floats) -> Floats:
    """For each row of counts, the log of prod q^n averaged over a symmetric Dirichlet prior on q."""
    letters = (_log_gamma(counts + PSEUDOCOUNT) - math.lgamma(PSEUDOCOUNT)).sum(1)
    return letters - _log_gamma(counts.sum(1) + 4 * PSEUDOCOUNT) + math.lgamma(4 * PSEUDOCOUNT)


def log_evidence(motif: Candidate) -> float:
    """A lower bound, by Jensen's inequality, on the log Bayes factor of a motif of this width and density."""
    return float(
        motif.log_ratio - (motif.counts * np.log(motif.pwm)).sum() + log_marginals(motif.counts).sum()
    )
