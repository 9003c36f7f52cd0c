import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hmmlib
from hmmlib.tools.motif_fit.climb import climb
from hmmlib.tools.motif_fit.sample import Sample
from hmmlib.tools.motif_fit.tuning import PSEUDOCOUNT
from tests.tools.motif_fit.examples import blocks_of


@given(st.integers(0, 10**6), st.integers(1, 9), st.booleans())
def test_more_cycles_never_lose_height_and_both_routes_give_the_models_ratio(seed, width, both_strands):
    rng = np.random.default_rng(seed)
    truth = hmmlib.SiteModel(rng.dirichlet([0.4] * 4, width), 0.03, both_strands=both_strands)
    seqs, start = truth.sample(60, 10, seed=seed), rng.dirichlet([3] * 4, width)
    blocks = blocks_of(seqs)
    sample = Sample(blocks, blocks.codes, np.full(len(blocks.codes), 0.25, np.float32))
    motifs = [climb(sample, start, 6.0, truth.background, both_strands, cycles) for cycles in range(5)]
    heights = [motif.log_ratio + PSEUDOCOUNT * np.log(motif.pwm).sum() for motif in motifs]
    assert np.diff(heights).min() > -1e-9 and heights[-1] > heights[0]

    model = hmmlib.SiteModel(motifs[1].pwm, motifs[1].density, both_strands=both_strands)
    assert motifs[1].log_ratio == pytest.approx(model.log_likelihood_ratio(seqs), abs=1e-8)
    sample.whole = None
    np.testing.assert_allclose(climb(sample, start, 6.0, truth.background, both_strands, 1).pwm, model.pwm)


def test_weights_that_would_overflow_are_left_to_the_scan():
    blocks, chain = blocks_of(["ACGTTGCA" * 8]), hmmlib.MarkovBackground([1, 1, 1, 1])
    sample = Sample(blocks, blocks.codes, np.full(65, 1e-9, np.float32))
    motif = climb(sample, np.full((50, 4), 0.25), 0.5, chain, True, 2)
    assert motif.log_ratio > 900 and sample.sites(motif, 0.01)[2].sum() == pytest.approx(1, abs=0.1)
