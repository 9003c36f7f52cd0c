"""Written by notebook 15_identifiable_not_estimable through `make formulas`. Do not edit."""

import numpy
import scipy

from hmmlib.formulas import OnSymbols, Values


def labelled_variance(probability: Values, visits: Values) -> Values:
    """The Cramer-Rao variance of a probability, from one word whose path visits its row `visits` times on
    average.

    Notebook 15_identifiable_not_estimable, equation for the variance with the path in view.
    """
    return probability*(1 - probability)/visits


@OnSymbols('((estimate + quantile**2/(2*trials) - quantile*sqrt(estimate*(1 - estimate)/trials + quantile**2/(4*trials**2)))/(quantile**2/trials + 1), (estimate + quantile**2/(2*trials) + quantile*sqrt(estimate*(1 - estimate)/trials + quantile**2/(4*trials**2)))/(quantile**2/trials + 1))')
def score_interval(estimate: Values, trials: Values, quantile: Values) -> tuple[Values, Values]:
    """The ends of Wilson's interval for a probability estimated from `trials` labelled uses.

    Notebook 15_identifiable_not_estimable, equation for Wilson's interval.
    """
    _t0 = quantile**2
    _t1 = (1/(trials))
    _t2 = _t0*_t1
    _t3 = (1/(_t2 + 1))
    _t4 = quantile*numpy.sqrt((1/4)*_t0/trials**2 + _t1*estimate*(1 - estimate))
    _t5 = (1/2)*_t2 + estimate
    return (_t3*(-_t4 + _t5), _t3*(_t4 + _t5),)


@OnSymbols('-loggamma(pseudocount) + loggamma(count + pseudocount)')
def log_rising(count: Values, pseudocount: Values) -> Values:
    """The log of pseudocount (pseudocount + 1) ... with `count` factors, for fractional counts too.

    Notebook 15_identifiable_not_estimable, equation for the evidence of a row.
    """
    return -scipy.special.gammaln(pseudocount) + scipy.special.gammaln(count + pseudocount)


def component_pull(posterior: Values, uses: Values, strength: Values) -> Values:
    """The weight, up to a factor, of one component's pseudocounts in those that give the posterior mean.

    Notebook 15_identifiable_not_estimable, equation for the pseudocounts of a mixture.
    """
    return posterior/(strength + uses)


def effective_count(total: Values, own: Values, shared: Values) -> Values:
    """The independent records that weighted ones are worth, from the sums of w_i, w_i^2 and w_i w_j
    rho_ij.

    Notebook 15_identifiable_not_estimable, equation for the worth of relatives.
    """
    return total**2/(own + shared)


def member_odds(kept: Values, lift: Values) -> Values:
    """A letter's chance in a member over that in a stranger. `lift` is the same ratio for the founder.

    Notebook 15_identifiable_not_estimable, equation for membership of a clade.
    """
    return kept*lift - kept + 1


@OnSymbols('log((kept*probability - kept - probability)/(probability*(kept - 1)))')
def founder_pull(kept: Values, probability: Values) -> Values:
    """What one member's letter adds to the log-odds that its founder had that letter.

    Notebook 15_identifiable_not_estimable, equation for a clade's founder.
    """
    return numpy.log((kept*probability - kept - probability)/(probability*(kept - 1)))
