"""Written by notebook 09_profile_probabilities through `make formulas`. Do not edit."""

from hmmlib.formulas import Values


def forward_step(t: Values, here: Values) -> tuple[Values, Values, Values]:
    """What leaves a node towards M, I and D, from its nine transitions and the weights in its states.

    Notebook 09_profile_probabilities, equation Forward step.
    """
    (mm, mi, md, im, ii, id, dm, di, dd) = t
    (m, i, d) = here
    return (mm * m + im * i + dm * d, mi * m + ii * i + di * d, md * m + id * i + dd * d)


def backward_step(t: Values, after: Values) -> tuple[Values, Values, Values]:
    """The derivatives by the weights in a node's states, from those by what leaves it.

    Notebook 09_profile_probabilities, equation Backward step.
    """
    (mm, mi, md, im, ii, id, dm, di, dd) = t
    (by_m, by_i, by_d) = after
    return (mm * by_m + mi * by_i + md * by_d, im * by_m + ii * by_i + id * by_d, dm * by_m + di * by_i + dd * by_d)


def step_gradient(here: Values, after: Values) -> tuple[Values, Values, Values, Values, Values, Values, Values, Values, Values]:
    """One cell's part of the derivative by each transition. Times the transition, it counts its uses.

    Notebook 09_profile_probabilities, equation Expected counts.
    """
    (m, i, d) = here
    (by_m, by_i, by_d) = after
    return (m * by_m, m * by_i, m * by_d, i * by_m, i * by_i, i * by_d, d * by_m, d * by_i, d * by_d)
