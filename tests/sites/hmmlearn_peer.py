"""The binding-site model as hmmlearn sees it: one strand, independent bases."""

import numpy as np
from hmmlearn.hmm import CategoricalHMM

from hmmlib.reference.sites import transition_matrix
from hmmlib.sites.runs import Runs


class HmmlearnPeer:
    """A fifth letter, which only the background emits, pins the state before and after the record."""

    def __init__(self, model, seq):
        steps = transition_matrix(model.rate, model.width)
        emissions = np.zeros((model.width + 1, 5))
        emissions[0], emissions[1:, :4] = np.append(model.background.probabilities, 1), model.pwm
        self.hmm = CategoricalHMM(model.width + 1, n_features=5, implementation="scaling")
        self.hmm.startprob_, self.hmm.transmat_ = np.eye(model.width + 1)[0], steps
        self.hmm.emissionprob_ = emissions
        # hmmlearn's own check would refuse the background's row, which sums to 2.
        self.hmm._check = lambda: None
        self.letters = np.pad(Runs(seq).codes().astype(int), 1, constant_values=4)[:, None]
        self.log_normaliser = np.log(np.linalg.matrix_power(steps, len(seq) + 1)[0, 0])

    def log_likelihood(self):
        return self.hmm.score(self.letters) - self.log_normaliser

    def posterior(self):
        return self.hmm.predict_proba(self.letters)[1:-1, 1]

    def best_sites(self):
        return np.flatnonzero(self.hmm.decode(self.letters, algorithm="viterbi")[1] == 1) - 1
