from itertools import product

import numpy as np
import pytest

from hmmlib import MarkovBackground, SiteModel
from hmmlib.reference import sites as reference
from hmmlib.sites.runs import Runs
from hmmlib.tools.planning.absorbed_signal import markov_divergence, word_frequencies

PWM = np.array([[0.7, 0.1, 0.2, 0.0], [0.1, 0.6, 0.2, 0.1], [0.0, 0.0, 0.1, 0.9]])


def test_words_have_the_frequencies_of_the_stationary_hidden_chain():
    model = SiteModel(PWM, 0.1, [0.1, 0.2, 0.3, 0.4], both_strands=False)
    moves, emissions = reference.transition_matrix(model.rate, 3), np.r_[[[0.1, 0.2, 0.3, 0.4]], PWM]
    start = np.linalg.matrix_power(moves, 1000)[0]
    expected = [
        np.linalg.multi_dot([start, *(moves * emissions[:, base] for base in bases)]).sum()
        for bases in product(range(4), repeat=3)
    ]
    assert word_frequencies(model, 3) == pytest.approx(expected, rel=1e-10)


@pytest.mark.parametrize("order", [0, 1, 2])
def test_the_divergence_is_what_a_fitted_chain_gains_on_a_long_sample(order):
    background = MarkovBackground(np.random.default_rng(order).uniform(0.3, 1, (4**order, 4)))
    model = SiteModel(PWM, 0.1, background)
    sample = Runs(model.sample(1_000_000, seed=0))
    gain = MarkovBackground.fit(sample, 2).log_likelihood(sample) - background.log_likelihood(sample)
    assert markov_divergence(model, 2) == pytest.approx(gain / 1e6, rel=0.04)
    assert word_frequencies(model, 3) == pytest.approx(sample.transition_counts(2).ravel() / 1e6, abs=6e-4)
