"""Written by notebook 13_identifiability_theorem through `make formulas`. Do not edit."""

from hmmlib.formulas import Values


def slope(xy: Values, xi: Values, iy: Values, ii: Values) -> Values:
    """x

    Notebook 13_identifiability_theorem, equation transfer matrix.
    """
    return -ii*xy + iy*xi


def detour(xy: Values, slope: Values, ii: Values) -> Values:
    """x

    Notebook 13_identifiability_theorem, equation transfer matrix.
    """
    return ii*xy + slope
