import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hmmlib import MarkovBackground
from hmmlib.reference import sites as reference
from hmmlib.sites.runs import Runs
from hmmlib.sites.stationary import stationary_law
from tests.sites.strategies import assert_close


def random_chain(order):
    return MarkovBackground(np.random.default_rng(order).dirichlet([4] * 4, 4**order))


@given(st.integers(0, 4), st.lists(st.text("ACGTacguN", max_size=40), max_size=4))
def test_likelihood_agrees_with_the_reference(order, seqs):
    chain = random_chain(order)
    runs = [bases for seq in seqs for _, bases in reference.pieces(seq)]
    logs = [np.log(reference.background_probabilities(bases, chain.transitions)).sum() for bases in runs]
    assert_close(chain.log_likelihood(seqs), sum(logs))


@pytest.mark.parametrize("order", range(7))
def test_counts_every_word_of_a_long_record_once(order):
    generator = np.random.default_rng(0)
    codes = generator.integers(0, 4, 2_200_000, np.uint8)
    codes[[0, 16383, 16384, 2**21 - 1, 2**21 + 3, *generator.integers(0, len(codes), 500)]] = 4
    words, whole = np.zeros(len(codes) - order, np.int32), True
    for i in range(order + 1):
        words, whole = 4 * words + codes[i:][: len(words)], whole & (codes[i:][: len(words)] < 4)
    runs = Runs(np.frombuffer(b"ACGTN", np.uint8)[codes].tobytes().decode())
    assert np.array_equal(
        runs.transition_counts(order).ravel(), np.bincount(words[whole], minlength=4 ** (order + 1))
    )
    assert runs.context_counts(order).sum() == runs.bases == (codes < 4).sum()


def test_fit_recovers_the_chain_that_was_sampled():
    chain = random_chain(2)
    seqs = chain.sample(1000, 500, seed=0)
    np.testing.assert_allclose(MarkovBackground.fit(seqs, 2).transitions, chain.transitions, atol=0.015)
    np.testing.assert_allclose(MarkovBackground.fit(seqs, 0).probabilities, chain.probabilities, atol=0.003)


def test_a_nearly_periodic_chain_has_its_stationary_law():
    np.testing.assert_allclose(
        MarkovBackground.fit("AC" * 5000, 1).probabilities, [0.5, 0.5, 0, 0], atol=1e-3
    )


@pytest.mark.parametrize("order", [1, 2, 4])
@pytest.mark.parametrize("leak", [1e-2, 1e-7, 1e-18, 1e-200])
def test_a_slowly_mixing_chain_has_its_stationary_law(order, leak):
    """A is left ten times less often than the other bases, so by detailed balance P(A) = 10/13 = 0.769."""
    rows = leak * np.array([[0.1], [1], [1], [1]]) * (1 - np.eye(4))
    chain = MarkovBackground(np.tile(rows + np.diag(1 - rows.sum(axis=1)), (4 ** (order - 1), 1)))
    np.testing.assert_allclose(chain.probabilities, np.array([10, 1, 1, 1]) / 13, rtol=1e-12)


@given(st.integers(0, 5), st.sampled_from([0.03, 0.5, 30]), st.integers(0, 999))
def test_a_step_leaves_the_law_of_contexts_unchanged(order, evenness, seed):
    rows = np.random.default_rng(seed).dirichlet([evenness] * 4, 4**order) + 1e-20
    law = stationary_law(rows)
    assert law.sum() == pytest.approx(1, rel=1e-12)
    np.testing.assert_allclose((law[:, None] * rows).reshape(4, -1).sum(axis=0), law, rtol=1e-11)


def test_is_a_value():
    chain = random_chain(1)
    assert pickle.loads(pickle.dumps(chain)) == chain != random_chain(0)
    assert "order 1" in repr(chain) and "order" in chain._repr_html_()


@pytest.mark.parametrize(
    "call, cause",
    [
        (lambda: MarkovBackground(np.ones((5, 4))), "shape"),
        (lambda: MarkovBackground([1, 1, np.nan, 1]), "finite"),
        (lambda: MarkovBackground.fit("ACGT", 20), "from 0 to 6"),
    ],
)
def test_bad_input_names_its_cause(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
