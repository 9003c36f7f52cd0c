"""The order is raised only if one and the same chain could give the gain and does take it away."""

import numpy as np
import pytest

import hmmlib
from tests.tools.motif_fit.examples import sharp


def test_a_clear_motif_in_a_few_short_reads_is_not_put_down_to_a_chain():
    """Its sites show plainly at order 3 alone, and the rest of the reads faintly at order 5."""
    pwm = np.vstack([sharp("TTGGC", 0.91), np.full((5, 4), 0.25), sharp("GCCAA", 0.91)])
    found = hmmlib.fit_motif(hmmlib.SiteModel(pwm, 0.045).sample(25, 100, seed=9))
    assert found.p_value < 1e-50 and found.model.background.order == 2


@pytest.mark.parametrize("seed", [0, 2])
def test_a_faint_chain_of_order_five_does_not_borrow_the_scatter_of_order_three(seed):
    rng = np.random.default_rng(seed)
    rows = [rng.dirichlet(250 * row) for row in np.tile(rng.dirichlet([30] * 4, 64), (16, 1))]
    model = hmmlib.SiteModel(sharp("AATGGAA", 0.97), 0.002, hmmlib.MarkovBackground(np.array(rows)))
    found = hmmlib.fit_motif(model.sample(100, 800, seed=seed))
    assert found.significant and found.model.background.order == 2


@pytest.mark.parametrize("seed", range(4))
def test_the_rest_of_a_motif_that_a_given_width_cuts_is_not_taken_for_a_chain(seed):
    seqs = hmmlib.SiteModel(sharp("GATTGCAGCTTCCG", 0.9), 0.01).sample(80, 100, seed=seed)
    found = hmmlib.fit_motif(seqs, width=5)
    assert found.significant and found.model.background.order == 2
