# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 16. Verify an equation of your own
#
# You are writing a paper, and in its draft you say that the number of binding sites in a long sequence is
# Poisson, so that its variance equals its mean. Sites cannot overlap. Does that make the count more variable
# than Poisson, or less? We will put the draft's equation through the tools that checked the two papers.
#
# **Goals.** Derive a result in sympy, test it against something independent, enter it in a ledger with a
# verdict that the checks reach, and export it to a package of your own.
#
# **Prerequisites.** The fugacity and the partition function of [notebook 2](02_hard_rods.ipynb).
#
# **Time.** 40 minutes.
#
# **Verified here.** The mean and variance of the number of sites per base, by differentiation for every width,
# against exact counts of placements at widths 1 to 6.

# %%
import importlib
import math
import os
import sys
import tempfile
from fractions import Fraction
from pathlib import Path
from unittest import mock

import matplotlib.pyplot as plt
import numpy as np
import sympy as sp

from hmmlib.derivation import Formulas, claim, close, same, show, slider, table, that, verified
from hmmlib.formulas import hard_rods
from hmmlib.plots import use_style

use_style()

# %% [markdown]
# ## Step 1: write down what you believe
#
# Let $n$ count the sites of width $\ell$ in $L$ bases, and let $\rho$ be their density. The draft says
# $\operatorname{Var}(n) = \rho L$. Type it as the draft has it, before deriving anything, so that the derivation
# cannot leak into it.

# %%
a, rho = sp.symbols("a rho", positive=True)
ell = sp.Symbol("ell", positive=True, integer=True)
variance_per_base = sp.Symbol(r"\operatorname{Var}(n) / L")

draft = sp.Eq(variance_per_base, rho)
show(draft)

# %% [markdown]
# ## Step 2: let sympy derive it
#
# A placement of $n$ sites has weight $z^n = e^{\mu n}$, so each derivative of $\log Z_0$ with respect to $\mu$ gives
# the next **cumulant** of $n$: first its mean, then its variance, then its third central moment. The empty
# placement has weight 1 and probability about $(1-a)^L$, so far from the ends $\log Z_0 = -L \log(1-a)$.
#
# That is a function of the switching rate $a$, not of $\mu$, so we need the chain rule. The library's exported
# formulas accept symbols, which saves typing the fugacity again.

# %%
mu = sp.log(hard_rods.fugacity(a, ell))


def d_mu(expression):
    return sp.factor(sp.diff(expression, a) / sp.simplify(sp.diff(mu, a)))


log_z0_per_base = -sp.log(1 - a)
mean, variance = d_mu(log_z0_per_base), d_mu(d_mu(log_z0_per_base))
show(r"\frac{\langle n \rangle}{L} =", mean, r",\qquad \frac{\operatorname{Var}(n)}{L} =", variance)

# %% [markdown]
# The mean is the density $\rho$. Solving for $a$ puts the variance in the draft's variables.

# %%
(rate,) = sp.solve(sp.Eq(mean, rho), a)
derived = sp.Eq(variance_per_base, sp.factor(variance.subs(a, rate)))
show(derived)

# %% [markdown]
# ## Step 3: find a judge that shares nothing with the derivation
#
# (Readers of [notebook 7](07_fitting_a_motif.ipynb) have met this expression as $d\rho/d\mu$.) The two forms
# differ, but the slip could be ours. The judge should be slow, obvious, and use no step of the derivation.
# Here it is counting: $n$ sites and the $n-1$ bases that keep them apart leave $L - n\ell - (n-1)$ bases
# free, so there are $\binom{L - n\ell + 1}{n}$ placements. With an exact fugacity, the moments are exact
# fractions.


# %%
def counted_cumulant(order, length, width, fugacity):
    """The second or third cumulant of n: a central moment, summed over every count."""
    counts = range((length + 1) // (width + 1) + 1)
    weights = [math.comb(length - n * width + 1, n) * fugacity**n for n in counts]
    average = sum(n * weights[n] for n in counts) / sum(weights)
    return sum((n - average) ** order * weights[n] for n in counts) / sum(weights)


def counted_per_base(order, width, density):
    """What one more base adds to the cumulant. The ends of the record cancel in the difference."""
    z = hard_rods.fugacity(hard_rods.switching_rate(density, width), width)
    return float(counted_cumulant(order, 201, width, z) - counted_cumulant(order, 200, width, z))


cases = [(width, density) for width in range(1, 7) for density in (Fraction(1, 100), Fraction(1, 20))]
counted = [counted_per_base(2, *case) for case in cases]


def predicted(expression):
    return [float(expression.subs({ell: width, rho: density})) for width, density in cases]


rows = zip(cases, counted, predicted(draft.rhs), predicted(derived.rhs), strict=True)
header = [r"width $\ell$", r"density $\rho$", "counted", "draft", "derived"]
table(
    header,
    [(width, str(density), *values) for (width, density), *values in rows if width in (1, 6)],
    digits=5,
)

# %% [markdown]
# ## Step 4: make the claim
#
# Three functions turn a comparison into a `Check`, which keeps its evidence: `same` for exact values, `close` for
# floats, and `that` for any other computed truth. A `claim` takes the checks and the verdict that you expect. It works
# out the verdict for itself, and raises if you are wrong. Try to pass the draft off as true:


# %%
def agrees_with_counting(equation):
    return close(predicted(equation.rhs), counted, "variance per base")


try:
    claim(
        "new",
        "Site counts",
        "holds",
        printed=draft,
        as_printed=agrees_with_counting(draft),
        method="Counting",
    )
except AssertionError as refusal:
    print(refusal)
else:
    raise AssertionError("the claim should have been refused")

# %% [markdown]
# Each verdict needs its own evidence:
#
# | Verdict | `as_printed` | What else it needs |
# |:--|:--|:--|
# | `holds` | passes | nothing |
# | `conditional` | passes | a `condition`, and a check `without_condition` that fails |
# | `corrected` | fails | a `derived` form, and a check `as_derived` that passes |
# | `refuted` | fails | a `counterexample` |
# | `definition` | absent | nothing: it asserts nothing |
#
# Ours is a correction. Both forms go through the same test, and `method` says at which sizes.

# %%
claim(
    "new",
    "Variance of the site count",
    "corrected",
    printed=draft,
    derived=derived,
    as_printed=agrees_with_counting(draft),
    as_derived=agrees_with_counting(derived),
    method="Differentiation for every width; exact counts of placements at widths 1 to 6 and two densities",
    note="A worked example, from neither paper: exclusion makes the count less variable than Poisson.",
)

# %% [markdown]
# ## Step 5: export it
#
# A formula that is retyped in a library can drift from its derivation. `Formulas` writes the function instead. It
# needs a Python package to write into; yours would sit beside your notebook, and ours is a scratch folder.

# %%
scratch = tempfile.TemporaryDirectory()
(Path(scratch.name) / "my_results").mkdir()
sys.path.insert(0, scratch.name)
formulas = Formulas("counts", notebook="16_your_own_equation", package=importlib.import_module("my_results"))


def export_variance(expression):
    formulas.export(
        "count_variance",
        expression,
        equation="Variance of the site count",
        doc="The variance of the number of sites, per base.",
        density=(rho, 0, 0.02),
        width=(ell, 1, 40),
    )


# %% [markdown]
# Each argument comes with the range on which the function must be finite. An export writes only when the environment
# variable `HMMLIB_REWRITE_FORMULAS` is set, as it is under `make formulas`. We set it for one call.

# %%
with mock.patch.dict(os.environ, HMMLIB_REWRITE_FORMULAS="1"):
    export_variance(derived.rhs)
counts = importlib.import_module("my_results.counts")
assert close([counts.count_variance(density, width) for width, density in cases], counted)

# %% [markdown]
# On any other run an export only compares values. A change to the derivation then stops the notebook, and leaves the
# package as it was.

# %%
with mock.patch.dict(os.environ, HMMLIB_REWRITE_FORMULAS=""):
    try:
        export_variance(draft.rhs)
    except AssertionError as refusal:
        print(refusal)
    else:
        raise AssertionError("the drift should have been caught")

# %% [markdown]
# ## Step 6: see how much it matters
#
# The exported function takes arrays. The draft is a good approximation while sites cover a small share of the
# sequence, and fails completely at close packing, where $n$ cannot vary at all.


# %%
def draw(width):
    densities = np.linspace(0, 1 / (width + 1), 200)
    plt.plot(densities, counts.count_variance(densities, width), label="derived")
    plt.plot(densities, densities, label="draft (Poisson)")
    plt.ylim(0, 0.25 / (width + 1))
    plt.xlabel(r"density $\rho$ (sites per base)")
    plt.ylabel("variance of the count (per base)")
    plt.title(f"Sites of width {width}")
    plt.legend(loc="upper right")


slider(draw, "the width", [2, 6, 10, 15, 20], start=10)

# %% [markdown]
# ## What this notebook verified
#
# The variance of the site count was derived for every width, and checked against exact counts at widths 1 to 6. The
# claim refused a wrong verdict, and the export refused a changed formula.
#
# To do the same for your work, start a notebook from this one. `hmmlib verify my_notebook.ipynb` runs it afresh,
# prints its ledger, and exits with status 1 if a check fails, so it can guard a manuscript in continuous integration.

# %%
verified()

# %% [markdown]
# ## Exercises
#
# **Exercise 1 (routine).** Use `same` to show that the draft is right to first order in $\rho$. What is its relative
# error at the next order, and how large is that for 15-base sites every 1,000 bases?

# %% tags=["solution"] jupyter={"source_hidden": true, "outputs_hidden": true}
assert same(derived.rhs.series(rho, 0, 2).removeO(), draft.rhs)
# A site rules out 2 ell + 1 starting places, its own included.
relative_error = (1 - derived.rhs / draft.rhs).series(rho, 0, 2).removeO()
assert same(relative_error, (2 * ell + 1) * rho)
assert same(relative_error.subs({ell: 15, rho: sp.Rational(1, 1000)}), sp.Rational(31, 1000))

# %% [markdown]
# **Exercise 2 (moderate).** A test is only as good as the errors it can catch. Suppose that we had forgotten that sites
# may not touch, which replaces $\ell$ by $\ell - 1$. Does `agrees_with_counting` notice? Would it with a tolerance of 5%,
# at a density of 1 in 100?

# %% tags=["solution"] jupyter={"source_hidden": true, "outputs_hidden": true}
forgetful = derived.subs(ell, ell - 1)
assert not agrees_with_counting(forgetful)
# The even-numbered cases have density 1/100. The slip moves the answer by 2%, so the loose test passes it.
assert close(predicted(forgetful.rhs)[::2], counted[::2], rtol=0.05)

# %% [markdown]
# **Exercise 3 (hard).** Derive the third cumulant of $n$ per base and check it against counting. Show that it changes
# sign: for $\ell = 6$, find the density at which the distribution of $n$ has no skew.

# %% tags=["solution"] jupyter={"source_hidden": true, "outputs_hidden": true}
third = sp.factor(d_mu(variance).subs(a, rate))
assert close(predicted(third), [counted_per_base(3, *case) for case in cases])
# The third cumulant is the slope of the variance in mu, so it vanishes where the variance peaks.
(unskewed,) = [root for root in sp.solve(third.subs(ell, 6), rho) if root < sp.Rational(1, 7)]
assert same(sp.diff(derived.rhs, rho).subs({ell: 6, rho: unskewed}).simplify(), 0)
assert that(0.05 < unskewed < 0.07, "about 1 site in 17 bases")
