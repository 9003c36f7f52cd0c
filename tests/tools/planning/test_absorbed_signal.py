from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from scipy.linalg import block_diag

from hmmlib import MarkovBackground, SiteModel
from hmmlib.reference import sites as reference
from hmmlib.sites.coordinates import free_moves
from hmmlib.sites.information import rates
from hmmlib.sites.runs import Runs
from hmmlib.tools.planning.absorbed_signal import kmer_frequencies, markov_divergence, with_fitted_background

PWM = np.array([[0.7, 0.1, 0.2, 0.0], [0.1, 0.6, 0.2, 0.1], [0.0, 0.0, 0.1, 0.9]])


def test_kmers_have_the_frequencies_of_the_stationary_hidden_chain():
    model = SiteModel(PWM, 0.1, [0.1, 0.2, 0.3, 0.4], both_strands=False)
    moves, emissions = reference.transition_matrix(model.rate, 3), np.r_[[[0.1, 0.2, 0.3, 0.4]], PWM]
    start = np.linalg.matrix_power(moves, 1000)[0]
    expected = [
        np.linalg.multi_dot([start, *(moves * emissions[:, base] for base in bases)]).sum()
        for bases in product(range(4), repeat=3)
    ]
    assert kmer_frequencies(model, 3) == pytest.approx(expected, rel=1e-10)


@pytest.mark.parametrize("order", [0, 1, 2])
def test_the_divergence_is_what_a_fitted_chain_gains_on_a_long_sample(order):
    background = MarkovBackground(np.random.default_rng(order).uniform(0.3, 1, (4**order, 4)))
    model = SiteModel(PWM, 0.1, background)
    sample = Runs(model.sample(1_000_000, seed=0))
    gain = MarkovBackground.fit(sample, 2).log_likelihood(sample) - background.log_likelihood(sample)
    assert markov_divergence(model, 2) == pytest.approx(gain / 1e6, rel=0.04)
    assert kmer_frequencies(model, 3) == pytest.approx(sample.transition_counts(2).ravel() / 1e6, abs=6e-4)


def test_the_fitted_background_costs_what_the_exact_scores_say():
    model = SiteModel(0.07 + 0.72 * np.eye(4)[[0, 0, 0, 2, 0, 0]], 0.02, both_strands=False)
    chain, scores = replace(model, background=MarkovBackground(np.ones((16, 4)))), []
    for runs in map(Runs, model.sample(1000, 1500, seed=0)):
        seen = chain.scan(runs).expect(covered=True)
        outside = runs.transition_counts(2) - seen.covered
        scores.append(
            [*(seen.counts / model.pwm).ravel(), seen.sites, *(outside[:, 1:] - outside[:, :1]).ravel()]
        )
    moves = block_diag(free_moves(model.pwm), np.eye(48))
    information = moves.T @ np.cov(np.transpose(scores)) @ moves / 1000
    fitted, known = (
        np.trace(moves[:24, :k] @ np.linalg.inv(information[:k, :k]) @ moves[:24, :k].T) for k in (67, 19)
    )
    bound = rates(model)
    planned = np.trace(with_fitted_background(model, bound.joint_covariance, 2)) / np.trace(bound.covariance)
    # Inverting a sample's covariance inflates it by a known factor.
    assert planned == pytest.approx(fitted / known * (1500 - 67) / (1500 - 19), rel=0.08) and planned > 1.2
