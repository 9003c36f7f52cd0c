# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 2. The HMM as hard rods

# %%
import matplotlib.pyplot as plt
import sympy as sp

from hmmlib.derivation import Formulas, claim, show, slider, verified
from hmmlib.plots import use_style

use_style()
formulas = Formulas("hard_rods", notebook="02_hard_rods")

# %%
a, rho, z = sp.symbols("a rho z", positive=True)
E, mu = sp.symbols("E mu", real=True)
ell = sp.Symbol("ell", positive=True, integer=True)
fugacity = sp.cancel(a / (1 - a) ** (ell + 1))
fugacity = a / (1 - a) ** (ell + 1)
(rate,) = sp.solve(sp.Eq(rho, a / (1 + ell * a)), a)
show("a =", rate)
formulas.export(
    "fugacity",
    fugacity,
    equation="(6)",
    doc="The fugacity z of a site.",
    rate=(a, 0, 0.5),
    width=(ell, 1, 50),
)
formulas.export(
    "switching_rate",
    rate,
    equation="(6)",
    doc="The probability a of entering a site.",
    density=(rho, 0, 0.019),
    width=(ell, 1, 50),
)
formulas.export(
    "fermi",
    1 / (1 + sp.exp(E - mu)),
    equation="(10)",
    doc="The Fermi function.",
    energy=(E, -800, 800),
    cutoff=(mu, -50, 50),
)
claim(
    "binding",
    6,
    "holds",
    printed=sp.Eq(z, a * (1 - a) ** (-ell - 1)),
    derived=sp.Eq(z, fugacity),
    method="paths",
)
slider(lambda k: plt.plot([0, k]), "k", [1, 2])
verified()
