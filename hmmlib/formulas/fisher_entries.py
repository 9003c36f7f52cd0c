"""Written by notebook 05_fisher_entries through `make formulas`. Do not edit."""

from hmmlib.formulas import Values


def dependent_slope(q: Values, q_last: Values) -> Values:
    """The derivative of a column's eliminated energy by a free one.

    Notebook 05_fisher_entries, equation (B.5).
    """
    return -q/q_last


def dependent_curvature(q_a: Values, q_b: Values, q_last: Values, same: Values) -> Values:
    """The second derivative of a column's eliminated energy; `same` is 1 for one base twice, else 0.

    Notebook 05_fisher_entries, equation (B.6).
    """
    return q_a*q_b/q_last**2 + q_a*same/q_last
