"""Written by notebook 08_how_much_sequence through `make formulas`. Do not edit."""

import numpy

from hmmlib.formulas import Values


def divergence_term(excess: Values) -> Values:
    """x

    Notebook 08_how_much_sequence, equation new.
    """
    return -excess + (excess + 1)*numpy.log1p(excess)


def length_to_detect(evidence: Values, divergence: Values, absorbed: Values) -> Values:
    """x

    Notebook 08_how_much_sequence, equation new.
    """
    return divergence*evidence/(-absorbed + divergence)**2


def count_gain(count: Values, expected: Values, pseudocount: Values) -> Values:
    """x

    Notebook 08_how_much_sequence, equation new.
    """
    return ((count)*numpy.log(numpy.where(count == 0, 1.0, (count + pseudocount)/expected)))


def mean_square_error(sites: Values, variance: Values, spread: Values, pseudocount: Values) -> Values:
    """x

    Notebook 08_how_much_sequence, equation new.
    """
    return (pseudocount**2*(3 - 16*spread) + sites*variance)/(4*pseudocount + sites)**2


def resolved_factor(noise: Values) -> Values:
    """x

    Notebook 08_how_much_sequence, equation new.
    """
    return 2*noise/(numpy.sqrt(1 - noise**2) + 1) + 1


def unresolved_factor(noise: Values) -> Values:
    """x

    Notebook 08_how_much_sequence, equation new.
    """
    return (2*numpy.sqrt(noise) + 1)/noise
