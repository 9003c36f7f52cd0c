"""Written by notebook 11_one_match_state through `make formulas`. Do not edit."""

from hmmlib.formulas import Values


def twin(a1: Values, a3: Values, a5: Values, a6: Values, a7: Values, a11: Values) -> tuple[Values, Values, Values, Values, Values, Values]:
    """Transitions 3, 5, 9, 10, 11 and 12 of the twin of a profile with one match state, as figure 6
    numbers them.

    Notebook 11_one_match_state, equation (45) and (46).
    """
    _t0 = (1/(a6))
    _t1 = a3*a5
    _t2 = a11*a7 - a11 + a6
    _t3 = -_t1*a11 - _t2 + a1*a11*a7 - a1*a11 + a1*a6
    _t4 = (1/(_t3))
    _t5 = a1 - 1
    _t6 = -_t1 - _t5 + a1*a7 - a7
    _t7 = (1/(_t6))
    return (-_t0*_t3, -_t1*_t4*a6, _t0*_t6*a11, -_t2*_t4*_t6, (-_t7*a6*(_t5 + a3) + 0*a11), (_t7*(-_t1 + a1*a6 + a1*a7 - a1 + a3*a6 - a6 - a7 + 1) + 0*a11),)
