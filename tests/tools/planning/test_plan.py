import math
import pickle
from dataclasses import FrozenInstanceError

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hmmlib import MarkovBackground, SiteModel, data, fit_motif, sequence_needed
from hmmlib.sites.information import rates

CTCF, RELA, TP73 = (data.motif(name).pwm for name in ("CTCF", "RELA", "TP73"))


def word(letters):
    return np.eye(4)[["ACGT".index(letter) for letter in letters]]


def plan_for(pwm, density=1e-3, accuracy=0.02, **options):
    return sequence_needed(SiteModel(pwm, density, **options), accuracy)


@pytest.fixture(scope="module")
def plan():
    return plan_for(CTCF)


def test_an_ordinary_motif_is_estimated_at_the_bound_of_the_observed_information():
    pwm = 0.9 * RELA + 0.025
    model = SiteModel(pwm, 5e-3, [0.3, 0.2, 0.2, 0.3])
    energies = np.linalg.inv(model.information(model.sample(2_000_000, seed=0)) / 2e6)[:-1, :-1]
    blocks = [
        energies[3 * i : 3 * i + 3, 3 * i : 3 * i + 3] * np.outer(q, q) for i, q in enumerate(pwm[:, :3])
    ]
    variance = sum(np.trace(block) + block.sum() for block in blocks) / pwm.size
    assert sequence_needed(model).to_estimate == pytest.approx(variance / 0.02**2, rel=0.05)


def test_half_the_error_takes_four_times_the_sequence(plan):
    finer = plan_for(CTCF, accuracy=0.01)
    assert finer.to_estimate == pytest.approx(4 * plan.to_estimate, rel=0.01)
    assert finer.to_detect == plan.to_detect


def test_no_motif_is_estimated_before_it_is_detected(plan):
    assert plan_for(CTCF, accuracy=0.4).to_estimate == plan.to_detect


def test_the_paper_figure_is_as_printed():
    model = SiteModel([[0.7, 0.1, 0.1, 0.1]] * 8, 1e-3)
    energies, z = -np.log(np.array([0.7, 0.1, 0.1]) / 0.25), model.fugacity
    bracket = 8 * (0.25 * (energies**2).sum() + (0.25 * energies.sum()) ** 2 / 0.25)
    assert sequence_needed(model).paper == pytest.approx(12 / (z**2 / (1 + z) ** 2 * bracket))


def test_strong_motifs_need_sites_and_weak_ones_need_the_square():
    def growth(name):
        dense, rare = (plan_for(data.motif(name).pwm, density).to_detect for density in (1e-4, 1e-5))
        return rare / dense

    assert 10 < growth("EWSR1-FLI1") < 14
    assert 95 < growth("ZNF354C") < 105


def test_a_second_strand_and_a_like_background_make_a_motif_harder_to_find(plan):
    assert plan_for(CTCF, both_strands=False).to_detect < 0.9 * plan.to_detect
    assert plan_for(CTCF, background=[1 / 8, 3 / 8, 3 / 8, 1 / 8]).to_detect > 1.2 * plan.to_detect


def test_a_markov_chain_with_equal_rows_is_an_independent_background():
    p = [0.3, 0.2, 0.2, 0.3]
    plain, chain = (plan_for(RELA, background=each) for each in (p, MarkovBackground([p] * 16)))
    assert (chain.to_detect, chain.to_estimate) == pytest.approx(
        (plain.to_detect, plain.to_estimate), rel=0.03
    )


@pytest.mark.parametrize("p", [[0.25] * 4, [0.4, 0.1, 0.2, 0.3]])
def test_no_amount_reveals_a_motif_that_is_background(p):
    flat = plan_for([p] * 8, background=p)
    assert flat.to_detect == flat.to_estimate == flat.paper == flat.sites_to_detect == math.inf
    assert "no amount" in repr(flat)


def test_a_motif_that_the_usual_background_hides_is_planned_for_a_lower_order():
    narrow = plan_for(word("AAC"), 0.03)
    assert "with order=0" in repr(narrow)
    sample = narrow.model.sample(int(4 * narrow.to_detect), seed=0)
    assert len(sample[0]) < 20_000 and fit_motif(sample, 3, order=0).p_value < 0.05


def test_fainter_motifs_need_ever_more_sequence():
    lengths = [plan_for(0.25 + share * (RELA - 0.25)).to_detect for share in (0.3, 0.1, 0.03, 0.01, 0.001)]
    assert lengths == sorted(lengths) and lengths[-1] < math.inf


def test_a_single_word_still_needs_sites_and_its_zeros_are_a_limit():
    exact, nearly = plan_for(word("GATTACAGGC")), plan_for(word("GATTACAGGC") * (1 - 4e-7) + 1e-7)
    assert 2 < exact.sites_to_detect < exact.sites_to_estimate < 50
    assert 0 < exact.paper < math.inf
    assert nearly.to_estimate == pytest.approx(exact.to_estimate, rel=0.01)


@pytest.mark.parametrize("flank", [0, 3])
def test_an_exact_palindrome_is_estimated_sooner_than_the_bound_says(flank):
    pwm = np.r_[(TP73 + TP73[::-1, ::-1]) / 2, np.full((flank, 4), 0.25)]
    bound = np.trace(rates(SiteModel(pwm, 1e-3)).covariance) / pwm.size / 0.02**2
    one, both = (plan_for(pwm, both_strands=both).to_estimate for both in (False, True))
    assert 5 * one < both < 20 * one < bound


def test_both_strands_hide_the_middle_of_an_odd_palindrome():
    assert plan_for(word("TGACTCA")).to_detect < plan_for(word("TGACTCA")).to_estimate == math.inf
    assert plan_for(word("TGACTCA"), both_strands=False).to_estimate < math.inf


@settings(max_examples=15)
@given(
    st.integers(0, 999),
    st.integers(1, 12),
    st.floats(-9, -1.3),
    st.sampled_from([0.02, 1.0, 50.0]),
    st.booleans(),
)
@pytest.mark.filterwarnings("error")
def test_any_model_has_a_plan(seed, width, log_density, evenness, both_strands):
    rng = np.random.default_rng(seed)
    background = MarkovBackground(rng.uniform(0.2, 1, (4 ** (seed % 3), 4)))
    pwm = rng.dirichlet([evenness] * 4, width)
    made = plan_for(pwm, 10**log_density, background=background, both_strands=both_strands)
    assert 1.99 < made.sites_to_detect <= made.sites_to_estimate and made.paper > 0


@pytest.mark.parametrize("accuracy", [0, -0.1, 2, math.nan])
def test_an_impossible_accuracy_is_refused(accuracy):
    with pytest.raises(ValueError, match="accuracy"):
        plan_for(CTCF, accuracy=accuracy)


def test_what_cannot_be_planned_is_refused_by_name():
    with pytest.raises(TypeError, match="SiteModel"):
        sequence_needed(CTCF)
    with pytest.raises(ValueError, match="at most 100, not 105"):
        plan_for(np.tile(CTCF, (7, 1)))


def test_a_plan_is_a_frozen_repeatable_value(plan):
    assert pickle.loads(pickle.dumps(plan)) == plan == plan_for(CTCF)
    assert "to detect" in plan._repr_html_() and "sites" in repr(plan)
    with pytest.raises(FrozenInstanceError):
        plan.to_detect = 1


def test_packed_sites_need_little_sequence():
    lengths = [plan_for(CTCF, density).to_detect for density in (0.05, 0.056, 0.059, 0.06, 0.0624)]
    assert max(lengths) < 250 and np.diff(lengths).max() < 5


def test_the_terms_of_a_plan_balance(plan):
    divergence, absorbed, *_, evidence = plan.terms().values()
    assert plan.to_detect * (divergence - absorbed) ** 2 / divergence == pytest.approx(evidence, rel=0.01)
