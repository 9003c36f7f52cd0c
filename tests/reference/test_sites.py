"""The reference's two methods against each other, and its derivatives against differences."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from hmmlib.formulas import hard_rods
from hmmlib.reference import sites as reference
from tests.sites.strategies import assert_close, models, plain, random_model, records


@given(st.data(), models(widest=4))
def test_dense_matrices_agree_with_enumeration(data, model):
    arguments = data.draw(records(model, 9)), *plain(model)
    assert_close(reference.log_likelihood(*arguments), np.log(reference.enumerate_likelihood(*arguments)))
    assert_close(reference.posterior(*arguments), reference.enumerate_posterior(*arguments))


def test_information_is_the_curvature_of_the_enumerated_likelihood():
    model, seq, step = random_model(0, width=2, order=1), "ACGTTNGACA", 1e-4
    rates = np.linspace(0.9, 1.1, 20001) * model.rate

    def log_likelihood(change):
        free = model.pwm[:, :3] * np.exp(-change[:-1].reshape(2, 3))
        rate = np.interp(model.fugacity + change[-1], hard_rods.fugacity(rates, 2), rates)
        pwm = np.column_stack([free, 1 - free.sum(axis=1)])
        return np.log(reference.enumerate_likelihood(seq, pwm, rate / (1 + 2 * rate), *plain(model)[2:]))

    information = reference.information(seq, *plain(model))
    for direction in np.random.default_rng(0).normal(size=(10, 7)):
        values = [log_likelihood(sign * step * direction) for sign in (-1, 0, 1)]
        assert_close(-np.diff(values, 2)[0] / step**2, direction @ information @ direction, 2e-3)
