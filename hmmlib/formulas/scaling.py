"""Written by notebook 06_scaling_relation through `make formulas`. Do not edit."""

from hmmlib.formulas import Values


def column_specificity(eps_a: Values, eps_c: Values, eps_g: Values, p_a: Values, p_c: Values, p_g: Values, p_t: Values) -> Values:
    """One column's term in the bracket of (40).

    Notebook 06_scaling_relation, equation (40), (41).
    """
    return eps_a**2*p_a + eps_c**2*p_c + eps_g**2*p_g + (eps_a*p_a + eps_c*p_c + eps_g*p_g)**2/p_t


def distance_per_base(fugacity: Values, specificity: Values) -> Values:
    """The paper's squared distance per base.

    Notebook 06_scaling_relation, equation (40).
    """
    return fugacity**2*specificity/(fugacity + 1)**2


def paper_length(parameters: Values, distance: Values) -> Values:
    """The length that the paper asks for.

    Notebook 06_scaling_relation, equation (39).
    """
    return ((parameters - 1)/(2*distance))
