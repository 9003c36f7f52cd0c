"""Written by notebook 07_fitting_a_motif and 07b_is_there_a_motif through `make formulas`. Do not edit."""

import numpy

from hmmlib.formulas import OnSymbols, Values


def site_probability(count: Values, total: Values, pseudocount: Values) -> Values:
    """The M step for a letter that was counted `count` times in `total` sites.

    Notebook 07_fitting_a_motif, equation (23) with pseudocounts.
    """
    return (count + pseudocount)/(4*pseudocount + total)


def probability_slope(probability: Values, other: Values, same: Values) -> Values:
    """The slope of a probability in the log weight of an `other` letter; `same` is 1 if that is itself.

    Notebook 07_fitting_a_motif, equation (14) by the delta method.
    """
    return probability*(-other + same)


def block_tilt(seen: Values, due: Values, spread: Values) -> Values:
    """The factor on a block's probability of a k-mer, which was `seen` so often where so many were `due`.

    Notebook 07_fitting_a_motif, equation for the background.
    """
    return (seen*spread + 1)/(due*spread + 1)


def block_evidence(own: Values, others: Values, rivals: Values) -> Values:
    """A block's `own` partition function over the mean of itself and its `rivals`, which sum to `others`.

    Notebook 07b_is_there_a_motif, equation for the p-value.
    """
    return own*(rivals + 1)/(others + own)


@OnSymbols('sqrt(ratio)/2 + 1/2')
def error_growth(ratio: Values) -> Values:
    """The factor on an estimate's error, on the way to a probability that is `ratio` times as large.

    Notebook 07_fitting_a_motif, equation (35), for rare letters.
    """
    return (1/2)*numpy.sqrt(ratio) + 1/2


def density_slope(density: Values, width: Values) -> Values:
    """The slope of the density in mu = log z.

    Notebook 07_fitting_a_motif, equation (6), differentiated.
    """
    _t0 = density*width - 1
    return _t0*density*(_t0 + density)


def drift_gain(leanings: Values, correlation: Values) -> Values:
    """What two columns gain from the `correlation` of their bases, given the product of their `leanings`.

    Notebook 07b_is_there_a_motif, equation for the p-value.
    """
    return 4*correlation*leanings


@OnSymbols('(deviate**2/(2*sites) + deviate*sqrt(deviate**2/(4*sites**2) + estimate*(1 - estimate)/sites + extra*(deviate**2/sites + 1)) + estimate)/(deviate**2/sites + 1)')
def interval_end(estimate: Values, sites: Values, extra: Values, deviate: Values) -> Values:
    """The probability that is `deviate` of its own errors from an `estimate`, with `extra` variance beyond
    counting.

    Notebook 07_fitting_a_motif, equation for the intervals.
    """
    _t0 = deviate**2
    _t1 = (1/(sites))
    _t2 = _t0*_t1
    _t3 = _t2 + 1
    return ((1/2)*_t2 + deviate*numpy.sqrt((1/4)*_t0/sites**2 + _t1*estimate*(1 - estimate) + _t3*extra) + estimate)/_t3


def hedged_evidence(evidence: Values, hedge: Values) -> Values:
    """A block's `evidence` when a share of it, the `hedge`, is fixed at 1.

    Notebook 07b_is_there_a_motif, equation for the p-value.
    """
    return evidence*(1 - hedge) + hedge
