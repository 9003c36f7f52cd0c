import numpy as np
import pytest

from hmmlib import SiteModel
from hmmlib.sites.information import rates
from tests.benchmarks.harness import threads
from tests.sites.strategies import consensus_pwm, random_model


def enumerated(model, length):
    """The information and divergence of a record, over all its sequences, by complex-step derivatives."""
    width, order, chain = model.width, model.background.order, model.background.contexts
    bases = np.indices([4] * length).reshape(length, -1)
    context, background = np.ones(4**length, int), []
    for base in bases:
        background.append(chain[context, base])
        context = 4 * context + base
        context = np.where(context < 2 * 4**order, context, 4**order + context % 4**order)

    def log_ratio(change):
        free = model.pwm[:, :3] * np.exp(-change[:-1].reshape(width, 3))
        pwm, z = np.column_stack([free, 1 - free.sum(axis=1)]), model.fugacity + change[-1]
        strands = [pwm, pwm[::-1, ::-1]][: 1 + model.both_strands]
        partition, empty = [1] * (width + 1), [1] * (width + 1)
        for x in range(length - width + 1):
            weights = [
                np.prod([q[i, bases[x + i]] / background[x + i] for i in range(width)], 0) for q in strands
            ]
            partition.append(partition[-1] + z * np.mean(weights, axis=0) * partition[x])
            empty.append(empty[-1] + z * empty[x])
        return np.log(partition[-1] / empty[-1])

    logs = np.array([log_ratio(1e-30j * direction) for direction in np.eye(3 * width + 1)])
    chances, scores = np.prod(background, axis=0) * np.exp(logs[0].real), logs.imag * 1e30
    return scores * chances @ scores.T, chances @ logs[0].real


@pytest.mark.parametrize(
    "model",
    [
        random_model(0, width=1, both_strands=False, filling=0.3),
        random_model(1, width=2, order=1, filling=0.2),
        random_model(2, width=3, filling=1e-4),
        SiteModel([[0.6, 0.3, 0.1, 0], [0.8, 0.1, 0.1, 0]], 0.03, both_strands=False),
    ],
)
def test_is_what_one_more_base_adds_over_all_sequences(model):
    information, divergence = (b - a for a, b in zip(enumerated(model, 6), enumerated(model, 7), strict=True))
    scale = np.sqrt(np.diag(information))
    assert abs((model.expected_information() - information) / scale / scale[:, None]).max() < 0.015
    assert rates(model).divergence == pytest.approx(divergence, rel=0.015)


@pytest.mark.parametrize("density", [1e-6, 0.1])
def test_only_base_composition_shows_when_the_motif_is_the_background(density):
    p = np.array([0.1, 0.2, 0.3, 0.4])
    model = SiteModel([p] * 5, density, p, both_strands=False)
    information = model.expected_information()
    composition = np.diag(p[:3]) + np.outer(p[:3], p[:3]) / p[3]
    expected = np.pad(density**2 * np.tile(composition, (5, 5)), (0, 1))
    np.testing.assert_allclose(information, expected, rtol=0, atol=1e-9 * density**2)
    assert rates(model).divergence < 1e-20


def test_unmistakable_sites_are_as_good_as_aligned_ones():
    pwm = np.vstack([consensus_pwm("ACGGTCATTGCAGGATCTAACGT", 0.9999), [0.1, 0.2, 0.3, 0.4]])
    covariance = rates(SiteModel(pwm, 1e-5)).covariance[-4:, -4:]
    np.testing.assert_allclose(covariance * 1e-5, np.diag(pwm[-1]) - np.outer(pwm[-1], pwm[-1]), rtol=0.04)


def test_a_self_overlapping_motif_agrees_with_a_long_sample():
    model = SiteModel(consensus_pwm("AAAAAAAA", 0.9), 0.01)
    seq = model.sample(10**7, seed=0)
    expected = np.diag(model.information(seq)) / 1e7
    np.testing.assert_allclose(np.diag(model.expected_information()), expected, rtol=0.12)
    assert rates(model).divergence == pytest.approx(model.log_likelihood_ratio(seq) / 1e7, rel=0.02)


def test_is_the_same_on_any_number_of_threads():
    model, results = random_model(3, width=4, zeros=0.4), []
    for count in 1, 3:
        with threads(count):
            results.append(rates(model))
    np.testing.assert_equal(*results)
    assert all(np.isfinite(value).all() for value in results[0])


def test_refuses_a_motif_that_is_too_wide():
    with pytest.raises(ValueError, match="at most 100"):
        random_model(0, width=101).expected_information()
