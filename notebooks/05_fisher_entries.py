# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %%
import sympy as sp

from hmmlib.derivation import Formulas

formulas = Formulas("fisher_entries", notebook="05_fisher_entries")
p, q = sp.symbols("p_A p_C p_G p_T", positive=True), sp.symbols("q_A q_C q_G q_T", positive=True)
eps = sp.symbols("e_A e_C e_G e_T", real=True)
delta = sp.Symbol("delta", integer=True)
g = -sp.log((1 - sum(p[k] * sp.exp(-eps[k]) for k in range(3))) / p[3])
def in_q(x):
    return sp.factor(x.subs({eps[k]: -sp.log(q[k] / p[k]) for k in range(3)}).subs(q[2], 1 - q[0] - q[1] - q[3]))
slope = in_q(g.diff(eps[0]))
mixed, pure = in_q(g.diff(eps[0], eps[1])), in_q(g.diff(eps[0], 2))
curvature = mixed + delta * sp.cancel(pure - mixed.subs(q[1], q[0]))
formulas.export("dependent_slope", slope, equation="(B.5)", doc="The derivative of a column's eliminated energy by a free one.", q=(q[0], 0, 1), q_last=(q[3], 1e-100, 1))
formulas.export("dependent_curvature", curvature, equation="(B.6)", doc="The second derivative of a column's eliminated energy; `same` is 1 for one base twice, else 0.", q_a=(q[0], 0, 1), q_b=(q[1], 0, 1), q_last=(q[3], 1e-100, 1), same=(delta, 0, 1))
