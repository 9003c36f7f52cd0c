"""Written by notebook 07_fitting_a_motif through `make formulas`. Do not edit."""

from hmmlib.formulas import Values


def site_probability(count: Values, total: Values, pseudocount: Values) -> Values:
    """The M step for a letter that was counted `count` times in `total` sites.

    Notebook 07_fitting_a_motif, equation (23) with pseudocounts.
    """
    return (count + pseudocount)/(4*pseudocount + total)


def density_slope(density: Values, width: Values) -> Values:
    """The slope of the density in mu = log z.

    Notebook 07_fitting_a_motif, equation (6), differentiated.
    """
    _t0 = density*width - 1
    return _t0*density*(_t0 + density)


def probability_slope(probability: Values, other: Values, same: Values) -> Values:
    """The slope of a probability in the log weight of an `other` letter; `same` is 1 if that is itself.

    Notebook 07_fitting_a_motif, equation (14) by the delta method.
    """
    return probability*(-other + same)


def block_tilt(seen: Values, due: Values, spread: Values) -> Values:
    return (seen*spread + 1)/(due*spread + 1)


def block_evidence(own: Values, others: Values, rivals: Values) -> Values:
    return own*(rivals + 1)/(others + own)


def error_growth(ratio: Values) -> Values:
    return ratio**0.5/2 + 1/2
