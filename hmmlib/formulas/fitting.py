"""Written by notebook 07_fitting_a_motif through `make formulas`. Do not edit."""

from hmmlib.formulas import Values


def site_probability(count: Values, total: Values, pseudocount: Values) -> Values:
    """x

    Notebook 07_fitting_a_motif, equation (23).
    """
    return (count + pseudocount)/(4*pseudocount + total)


def density_slope(density: Values, width: Values) -> Values:
    """x

    Notebook 07_fitting_a_motif, equation (6).
    """
    return density*(-density*width + 1)*(-density*(width + 1) + 1)


def probability_slope(probability: Values, other: Values, same: Values) -> Values:
    """x

    Notebook 07_fitting_a_motif, equation (6).
    """
    return probability*(-other + same)
