import numpy as np

import hmmlib
from hmmlib.sites.inference.scan import Scan
from hmmlib.sites.runs import Runs
from hmmlib.tools.motif_fit.placement import drawn_sites, places_in
from tests.tools.motif_fit.examples import sharp


def test_drawn_sites_never_touch_and_each_comes_with_its_posterior():
    model, rng = hmmlib.SiteModel(sharp("AAAT", 0.6), 0.1), np.random.default_rng(0)
    starts, _, posterior = Scan(Runs(["CAAAAAATTTTTGAAATAC"]), model).sites(1e-9)
    draws = [drawn_sites(starts, posterior, 4, rng) for _ in range(10_000)]
    assert all((np.diff(starts[drawn]) > 4).all() for drawn in draws)
    assert np.allclose(np.bincount(np.concatenate(draws)) / len(draws), posterior, atol=0.015)


def test_places_cover_the_sites():
    assert places_in(np.array([0, 9]), 3).tolist() == [0, 1, 2, 9, 10, 11]
