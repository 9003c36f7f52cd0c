import numpy as np

from hmmlib import SiteModel
from hmmlib.reference.sites import mixture_information


def test_the_virial_matrix_is_that_of_the_window_mixture():
    pwm, background = [[0.7, 0.1, 0.15, 0.05], [0.1, 0.5, 0.2, 0.2]], [0.3, 0.2, 0.1, 0.4]
    model = SiteModel(pwm, 0.02, background, both_strands=False)
    windows = model.density * (1 + 1 / model.fugacity)
    listed = mixture_information(pwm, background, model.fugacity).astype(float)
    np.testing.assert_allclose(model.expected_information(method="virial"), windows * listed, rtol=1e-7)
