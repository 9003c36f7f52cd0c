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

formulas = Formulas("scaling", notebook="06_scaling_relation")
p = sp.symbols("p_A p_C p_G p_T", positive=True)
eps = sp.symbols("e_A e_C e_G", real=True)
z, s, n, r = sp.symbols("z s n r", positive=True)
m1, m2 = (sum(p[k] * eps[k]**g for k in range(3)) for g in (1, 2))
formulas.export("column_specificity", m2 + m1**2 / p[3], equation="(40), (41)", doc="One column's term in the bracket of (40).",
  **{f"eps_{b}": (e, -800, 800) for b, e in zip("acg", eps)}, **{f"p_{b}": (x, 1e-9, 1) for b, x in zip("acgt", p)})
formulas.export("distance_per_base", z**2 / (1 + z)**2 * s, equation="(40)", doc="The paper's squared distance per base.", fugacity=(z, 0, 1e6), specificity=(s, 0, 1e6))
formulas.export("paper_length", (n - 1) / 2 / r, equation="(39)", doc="The length that the paper asks for.", parameters=(n, 4, 1000), distance=(r, 1e-100, 1e6))
