"""Random models and DNA for the property tests."""

import numpy as np
from hypothesis import strategies as st

from hmmlib import MarkovBackground, SiteModel


def random_model(seed, width, order=0, both_strands=True, filling=0.2, zeros=0.0):
    """A model whose sites, with their spacers, cover the share `filling` of a long record."""
    generator = np.random.default_rng(seed)
    pwm = generator.dirichlet([0.6] * 4, width) + 1e-3
    pwm[(generator.random(pwm.shape) < zeros) & (pwm < pwm.max(axis=1, keepdims=True))] = 0
    background = MarkovBackground(generator.dirichlet([6] * 4, 4**order))
    return SiteModel(pwm / pwm.sum(axis=1, keepdims=True), filling / (width + 1), background, both_strands)


def models(widest=13):
    return st.builds(
        random_model,
        seed=st.integers(0, 2**32),
        width=st.integers(1, widest),
        order=st.integers(0, 3),
        both_strands=st.booleans(),
        filling=st.sampled_from([1e-6, 0.01, 0.3, 0.9]),
        zeros=st.sampled_from([0.0, 0.4]),
    )


@st.composite
def records(draw, model, longest):
    """A record from `model`, with a few letters made lower case or unreadable."""
    letters = list(model.sample(draw(st.integers(0, longest)), seed=draw(st.integers(0, 999)))[0])
    for place in draw(st.lists(st.integers(0, longest), max_size=3)):
        letters[place : place + 1] = draw(st.sampled_from("Nnacgu-R"))
    return "".join(letters)


def plain(model):
    """The arguments that `hmmlib.reference.sites` takes."""
    return model.pwm, model.density, model.background.transitions, model.both_strands


def consensus_pwm(word, certainty=1.0):
    return np.eye(4)[["ACGT".index(letter) for letter in word]] * certainty + (1 - certainty) / 4


def assert_close(actual, expected, tolerance=1e-10):
    """Equal to `tolerance` of the largest entry, or of 1."""
    scale = np.abs(expected).max(initial=1)
    np.testing.assert_allclose(actual, expected, rtol=0, atol=tolerance * scale, equal_nan=False)


def assert_same_information(actual, expected, model, tolerance=1e-10):
    """Compared in log z, since the entries for z itself would swamp the others."""
    units = np.append(np.ones(3 * model.width), model.fugacity)
    assert_close(actual * units * units[:, None], expected * units * units[:, None], tolerance)
