"""Written by notebook 12_learning_the_length through `make formulas`. Do not edit."""

import numpy

from hmmlib.formulas import OnSymbols, Values


@OnSymbols('log(failure)/log(1 - shortest)')
def sequences_needed(shortest: Values, failure: Values) -> Values:
    """The sample size at which no shortest word appears with probability `failure`, before rounding up.

    Notebook 12_learning_the_length, equation (54).
    """
    return (((1/(numpy.log1p(-shortest))))*numpy.log(numpy.where((1/(numpy.log1p(-shortest))) == 0, 1.0, failure)))


@OnSymbols('-smallest**(-length - 1)*log(failure)')
def sequences_enough(smallest: Values, length: Values, failure: Values) -> Values:
    """The paper's N', repaired: an upper bound on `sequences_needed` from the smallest match-to-match
    transition.

    Notebook 12_learning_the_length, equation (54).
    """
    return ((-smallest**(-length - 1))*numpy.log(numpy.where(-smallest**(-length - 1) == 0, 1.0, failure)))
