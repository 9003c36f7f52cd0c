"""Written by notebook 13_identifiability_theorem through `make formulas`. Do not edit."""

from hmmlib.formulas import Values


def slope(xy: Values, xi: Values, iy: Values, ii: Values) -> Values:
    """The coefficient of u in the numerator of the entry XY of a node's transfer matrix.

    Notebook 13_identifiability_theorem, equation Transfer-matrix form.
    """
    return -ii*xy + iy*xi


def detour(xy: Values, slope: Values, ii: Values) -> Values:
    """XI times IY, from the constant term and the slope of the numerator of the entry XY.

    Notebook 13_identifiability_theorem, equation Transfer-matrix form.
    """
    return ii*xy + slope
