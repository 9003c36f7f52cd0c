"""Planted motifs at the edge of detection, for a fit that is given nothing else. It runs on 0.1.0 too."""

import numpy as np

import hmmlib
from tests.sites.matching import correlation
from tests.studies.fit_data import jaspar_matrices

DENSITY, RECORD, RIGHT = 0.01, 100, 0.7
LONGEST = 5_000  # bases to detect, since 0.1.0 takes many seconds for each such fit


def from_jaspar(rng, narrowest=4):
    pool = [pwm for pwm in jaspar_matrices().values() if narrowest <= len(pwm) <= 30]
    return pool[rng.integers(len(pool))]


def vague(rng):
    """Each column has one base at 60% to 70%, and the others alike."""
    share = rng.uniform(0.6, 0.7)
    return np.where(np.eye(4)[rng.integers(4, size=rng.integers(16, 29))], share, (1 - share) / 3)


KINDS = {
    "JASPAR": (from_jaspar, 160),
    "JASPAR, 16 columns or more": (lambda rng: from_jaspar(rng, 16), 80),
    "artificial, vague in all of 16 to 28 columns": (vague, 320),
}
RUNS = [(kind, run) for kind, (_, runs) in enumerate(KINDS.values()) for run in range(runs)]


def model_of(kind, run):
    draw, _ = list(KINDS.values())[kind]
    return hmmlib.SiteModel(draw(np.random.default_rng([2018, kind, run])), DENSITY)


def is_found(kind, run, records):
    """Whether the default fit is significant, and is the planted motif."""
    model = model_of(kind, run)
    fit = hmmlib.fit_motif(model.sample(RECORD, records, seed=[kind, run]))
    return fit.significant and correlation(fit.pwm, model.pwm) >= RIGHT
