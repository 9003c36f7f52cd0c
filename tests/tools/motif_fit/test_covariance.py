import numpy as np
import pytest

import hmmlib
from hmmlib.reference import sites as reference
from hmmlib.tools.motif_fit.tuning import PSEUDOCOUNT
from tests.tools.motif_fit.examples import spelled_by


def test_the_sandwich_is_that_of_the_dense_transfer_matrices():
    """On records that break the model: a third hold three sites, and the rest none."""
    flanks = hmmlib.MarkovBackground([0.25] * 4).sample(6, 60, seed=6)
    seqs = [
        f"TGAC{x[:3]}TGAC{x[3:]}TG{x[0]}C" if k % 3 == 0 else x + flanks[k - 1] for k, x in enumerate(flanks)
    ]
    options = {"start": np.eye(4)[[3, 2, 0, 1]], "both_strands": False, "order": 0}
    fit, plain = hmmlib.fit_motif(seqs, **options), hmmlib.fit_motif(seqs, sandwich=False, **options)

    assert not fit.masked  # The reference takes every letter.

    def terms(point):
        """Each record's log-likelihood, and then each log q."""
        rows = point[:-1].reshape(-1, 3)
        pwm, chain = np.c_[rows, 1 - rows.sum(1)], fit.model.background.transitions
        return np.append(
            [reference.log_likelihood(x, pwm, point[-1], chain, False) for x in seqs], np.log(pwm)
        )

    point, step = np.append(fit.pwm[:, :3], fit.density), 1e-5
    moves, weights = step * np.eye(len(point)), np.r_[np.ones(60), np.full(16, PSEUDOCOUNT)]
    up, down = (np.array([terms(point + sign * move) for move in moves]) for sign in (1, -1))
    records, imagined = np.split((up - down) / (2 * step), [60], axis=1)
    centre, curvature = terms(point), np.zeros((13, 13))
    for i, j in zip(*np.triu_indices(13), strict=True):
        second = terms(point + moves[i] + moves[j]) - up[i] - up[j] + centre
        curvature[i, j] = curvature[j, i] = -second @ weights / step**2
    inverse = np.linalg.inv(curvature)
    scatter = 60 * np.cov(records, bias=True) + PSEUDOCOUNT * imagined @ imagined.T
    trust = min(59, fit.n_sites) / (min(59, fit.n_sites) + 2 * 13)
    added = trust * np.diag(inverse @ scatter @ inverse - inverse)

    ours, theirs = (np.append(each.stderr[:, :3], each.density_stderr) ** 2 for each in (fit, plain))
    np.testing.assert_allclose(ours, theirs + added, rtol=0.02)
    assert ours[-1] > 1.2 * theirs[-1]


@pytest.mark.parametrize("seed", [20, 144, 164, 184])
def test_records_that_are_all_one_site_have_the_errors_of_counting(seed):
    rng = np.random.default_rng(seed)
    width = int(rng.integers(6, 25))
    pwm = rng.dirichlet([rng.choice([0.1, 0.3])] * 4, width)
    fit = hmmlib.fit_motif(spelled_by(rng, pwm, rng.choice([60, 300, 1500])), width, both_strands=False)
    assert fit.stderr == pytest.approx(np.sqrt(fit.pwm * (1 - fit.pwm) / fit.n_sites), rel=0.5, abs=0.005)
