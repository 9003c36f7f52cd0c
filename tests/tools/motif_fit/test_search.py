import numpy as np
import pytest

from hmmlib import MarkovBackground, SiteModel, fit_motif
from hmmlib.tools.motif_fit.masking import Records
from hmmlib.tools.motif_fit.nulls import Shuffles
from hmmlib.tools.motif_fit.search import Goal, Search
from hmmlib.tools.motif_fit.seeds import Shape, block_counts, chain_counts
from tests.sites.matching import correlation
from tests.tools.motif_fit.examples import blocks_of, sharp, spelled_by


@pytest.mark.parametrize("both_strands", [False, True])
@pytest.mark.parametrize("shape", [Shape(6, 0), Shape(6, 4)])
def test_a_chain_predicts_how_many_of_its_blocks_hold_each_kmer(shape, both_strands):
    chain = MarkovBackground(np.random.default_rng(0).uniform(0.4, 1, (16, 4)))
    blocks = Records(chain.sample(60, 5000, seed=0), None).blocks()
    seen = block_counts(blocks, blocks.codes[None], shape, both_strands)
    due = chain_counts(blocks, chain, shape, both_strands)
    assert due.dtype == seen.dtype and np.median(abs(seen - due) / np.sqrt(due)) < 0.8


def test_a_frame_does_not_grow_until_its_sites_no_longer_fit_the_records():
    rng = np.random.default_rng(0)
    wholes = spelled_by(
        rng, np.pad(sharp("TGACCGTAAGCTTCAGGATC", 0.8), ((11,), (0,)), constant_values=0.25), 600
    )
    reads = [whole[x : x + 20] for whole, x in zip(wholes, rng.integers(21, size=600), strict=True)]
    found = Search(Shuffles(blocks_of(reads), 0), Goal()).found
    assert found.finalists[0].sites > 350


def test_the_statistic_of_a_given_width_is_taken_after_the_frame_has_slid():
    gains = []
    for seed in range(8):
        noise = MarkovBackground([1, 1, 1, 1]).sample(3000, seed=seed)
        search = Search(Records(noise, None).null(2, 20), Goal(20))
        refined = search.refine(search.found.finalists[0])
        gains.append(refined.log_ratio - 20 * search.charge - search.found.statistic)
    assert np.mean(gains) < 0.5


def test_the_whole_of_a_long_motif_beats_its_half():
    pwm = 0.03 + 0.88 * np.eye(4)[["ACGT".index(base) for base in "AGGTCACGTAGAGGTCA"]]
    pwm[6:11] = 0.25
    half = SiteModel(pwm[:6], 0.004).sample(100, 60, seed=1)
    found = fit_motif([*SiteModel(pwm, 0.007).sample(100, 60, seed=0), *half])
    assert correlation(found.pwm, pwm) > 0.9


def test_a_few_sharp_sites_outscore_the_vague_motifs_of_noise():
    def statistics(model, runs):
        samples = (model.sample(500, 10, seed=seed) for seed in range(runs))
        return np.array([Search(Records(each, None).null(2, 4), Goal()).found.statistic for each in samples])

    planted = SiteModel(0.01 + 0.96 * np.eye(4)[["ACGT".index(base) for base in "CATGTGAA"]], 0.003)
    level = np.quantile(statistics(MarkovBackground([1, 1, 1, 1]), 60), 0.95)
    assert np.mean(statistics(planted, 40) > level) > 0.85  # 0.75 if all columns are charged alike
