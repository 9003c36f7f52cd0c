import numpy as np

import hmmlib
from hmmlib.tools.motif_fit.search import Search, spaced
from hmmlib.tools.motif_fit.significance import _noise_chain


def test_the_bootstrap_noise_keeps_real_dependence_and_drops_accidents():
    def distances(chain):
        searches = [Search(spaced(chain.sample(100, 20, seed=seed)), 8, True, 2) for seed in range(20)]
        drawn = [_noise_chain(search).transitions.reshape(4, 16, 4).mean(0) for search in searches]
        fitted = [search.background.transitions for search in searches]
        return [np.mean(np.square(np.array(tables) - 0.25)) for tables in (drawn, fitted)]

    drawn, fitted = distances(hmmlib.MarkovBackground([0.25] * 4))
    assert drawn < fitted / 4
    drawn, fitted = distances(hmmlib.MarkovBackground(np.eye(4) + 0.5))
    assert drawn > 0.8 * fitted
