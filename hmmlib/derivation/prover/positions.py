"""Where to count a sum from, so that equal sums look alike. Any answer is sound."""

from typing import Any

import sympy as sp

from hmmlib.derivation.prover.kernel.language import entries, family, places, symbols_in
from hmmlib.derivation.prover.kernel.ratios import Ratio


def standard_position(term: Ratio, j: Any) -> tuple[int, Any]:
    """The direction d and shift s for which the term is simplest as a function of d*j + s."""
    anchors = []
    for atom in term.atoms:
        for entry in entries(atom):
            for position, place in enumerate(places(entry)):
                direction = place.coeff(j) if j in symbols_in(place) else 0
                shift = place - direction * j
                if direction in (1, -1) and not any(s == j or s.name[0] == "%" for s in symbols_in(shift)):
                    anchors.append(((str(family(entry)), position, -direction), shift))
    if not anchors:
        anchors = _polynomial_anchors(term, j)
    if not anchors:
        return 1, sp.S.Zero
    first = min(rank for rank, _ in anchors)
    best, *others = (shift for rank, shift in anchors if rank == first)
    for other in others:
        if (other - best).could_extract_minus_sign():
            best = other
    return -int(first[2]), best


def _polynomial_anchors(term: Ratio, j: Any) -> list[tuple[tuple[str, int, int], Any]]:
    """From the linear factors, and from those inside a logarithm or a power."""
    inside = [atom.args[0] for atom in term.atoms if 0 < len(atom.args) < 3]
    anchors = []
    for factor in [f.expr for f, k in term.factors[1] if k < 0 or len(term.factors[1]) == 1] + inside:
        slope = factor.coeff(j) if isinstance(factor, sp.Expr) else sp.S.Zero
        if slope.is_Integer and slope != 0 and j not in symbols_in(rest := factor - slope * j):
            shift = sp.Add(
                *(c // abs(slope) * m for m, c in rest.as_coefficients_dict().items() if m.is_integer)
            )
            if not any(s.name[0] == "%" for s in symbols_in(shift)):
                anchors.append((("", abs(int(slope)), -1 if slope > 0 else 1), shift))
    return anchors
