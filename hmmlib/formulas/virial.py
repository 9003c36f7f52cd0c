"""Written by notebook 04_virial_expansion through `make formulas`. Do not edit."""

import numpy

from hmmlib.formulas import OnSymbols, Values


@OnSymbols('log(exp(cutoff - energy) + 1)')
def single_term(energy: Values, cutoff: Values) -> Values:
    """What a window adds to log Z when overlaps are ignored.

    Notebook 04_virial_expansion, equation (19).
    """
    return numpy.logaddexp(0, cutoff - energy)


def pair_term(f: Values, ahead: Values) -> Values:
    """The correction for pairs. `f` is a window's Fermi function, and `ahead` its sum over the next
    `width` windows.

    Notebook 04_virial_expansion, equation (19), second term.
    """
    return -ahead*f


def triple_term(f: Values, behind: Values, ahead: Values, squares_ahead: Values) -> Values:
    """The correction for triples, from sums of the Fermi function, and of its square, over `width`
    windows.

    Notebook 04_virial_expansion, equation (19), third term.
    """
    return ((2*ahead*behind*f + f*(ahead**2 - squares_ahead))/(2))


def uniform_factor(order: Values, index: Values, width: Values) -> Values:
    """With equal weights, the coefficient of z^order in log Z per base is the product of these for `index`
    from 1 to `order - 1`, over `order`.

    Notebook 04_virial_expansion, equation (19), to all orders.
    """
    return -(order * width + index) / index


@OnSymbols('exp(-width*log(1 + 1/width))/(width + 1)')
def uniform_radius(width: Values) -> Values:
    """With equal weights, the fugacity up to which the series of log Z per base converges.

    Notebook 04_virial_expansion, equation (19), to all orders.
    """
    return numpy.exp(-width*numpy.log1p((1/(width))))/(width + 1)
