# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 5. The entries of the Fisher matrix
#
# Given 1,000 aligned binding sites, you would count letters, and a probability near one half would come with
# an error bar of $\sqrt{q(1-q)/1000}\approx0.016$. Now hide the same sites in a million bases, and tell no
# one where. The error bars must grow. By a tenth, or tenfold? Guess for a long motif and for a short one.
# This notebook finds the answer from the motif and its density alone, before any sequence is read.
#
# **Goals.** Differentiate the virial likelihood twice. Average the result into the Fisher matrix, repairing
# the slips in the paper's (27)-(33). Compare it with the exact matrix on real motifs.
#
# **Prerequisites.** Fisher information and the Cramér-Rao bound from
# [notebook 3](03_fisher_information.ipynb), and the virial likelihood from
# [notebook 4](04_virial_expansion.ipynb).
#
# **Time.** About 75 minutes.
#
# **Verified here.** Equations (B.1)-(B.16) by symbolic differentiation, for any width. Equations (27)-(33),
# (B.8), (B.17) and (B.18) in exact arithmetic on motifs of one or two columns. The library's matrix against a
# sum over all $4^7$ windows, and against the exact matrix for seven JASPAR motifs.

# %%
from itertools import pairwise, product

import matplotlib.pyplot as plt
import numpy as np
import sympy as sp

from hmmlib import SiteModel, data
from hmmlib.derivation import Formulas, claim, close, same, show, table, verified
from hmmlib.formulas import fisher_entries, hard_rods
from hmmlib.plots import COLOURS, use_style
from hmmlib.reference import sites as reference

use_style()
formulas = Formulas("fisher_entries", notebook="05_fisher_entries")


def typeset(formula):
    return sp.latex(formula, order="none")


def summed(left, *terms):
    """LaTeX for an equation whose right side is a sum over windows, one term a line."""
    lines = [rf"\sum_x\left[{typeset(each)}\right]" for each in terms]
    return [f"{left} = {lines[0]}", *(f"+ {line}" for line in lines[1:])]


# %% [markdown]
# ## Three independent energies in a column
#
# A second derivative involves at most two columns of the motif, so we name two, and later lump the others
# together. Column $i$ has energies $\epsilon_{i\alpha}$ and site probabilities $q_{i\alpha}$, and the
# indicator $S_{i\alpha}$ is 1 if a window has the letter $\alpha$ there. The probabilities of a column sum to
# one, so only three of its energies can be chosen freely. Like the paper, we eliminate T.

# %%
BASES, FREE_BASES, COLUMNS = "ACGT", "ACG", (1, 2)
ENTRIES, FREE = list(product(COLUMNS, BASES)), list(product(COLUMNS, FREE_BASES))

p = {base: sp.Symbol(f"p_{base}", positive=True) for base in BASES}
q = {(i, base): sp.Symbol(f"q_{{{i}{base}}}", positive=True) for i, base in ENTRIES}
eps = {(i, base): sp.Symbol(rf"\epsilon_{{{i}{base}}}", real=True) for i, base in ENTRIES}
S = {(i, base): sp.Symbol(f"S_{{{i}{base}}}") for i, base in ENTRIES}
z, f, rho = sp.symbols("z f rho", positive=True)

energies_from_q = {eps[i, base]: -sp.log(q[i, base] / p[base]) for i, base in ENTRIES}  # equation (3)
total = {i: sum(p[base] * sp.exp(-eps[i, base]) for base in BASES) for i in COLUMNS}
claim(
    "binding",
    "B.1",
    "holds",
    printed=sp.Eq(total[1], 1),
    as_printed=same(
        total[1].subs(energies_from_q), sum(q[1, base] for base in BASES), "the sum and that of q"
    ),
    method="Substituting (3) turns the sum into that of a column's probabilities.",
    note="Signs restored.",
)

# %% [markdown]
# Solving the constraint gives the energy of T as a function $g_i$ of the other three.

# %%
g = {i: sp.solve(total[i] - 1, eps[i, "T"])[0] for i in COLUMNS}
printed_g = -sp.log((1 - sum(p[base] * sp.exp(-eps[1, base]) for base in FREE_BASES)) / p["T"])
claim(
    "binding",
    "B.2",
    "holds",
    printed=r"\epsilon_{1T} = " + typeset(printed_g),
    as_printed=same(sp.exp(-printed_g), sp.exp(-g[1]), "the weight of T, as printed and as solved"),
    method="Sympy solves (B.1).",
    note="Signs restored.",
)

# %% [markdown]
# The paper writes its results with indices: a letter $\alpha$ in column $i$, and a letter $\beta$ in column
# $j$. We type them the same way. The function `at` then fills in the indices, so that a printed formula can
# be compared with a derivative for every pair of parameters.

# %%
S_a, S_b, S_iT, S_jT = sp.symbols(r"S_{i\alpha} S_{j\beta} S_{iT} S_{jT}")
q_a, q_b, q_ib, q_iT, q_jT = sp.symbols(r"q_{i\alpha} q_{j\beta} q_{i\beta} q_{iT} q_{jT}", positive=True)
same_column, same_base = sp.symbols(r"\delta_{ij} \delta_{\alpha\beta}", integer=True)
PAIRS = list(product(FREE, FREE))
WITHIN = [(one, other) for one, other in PAIRS if one[0] == other[0]]
BETWEEN = [(one, other) for one, other in PAIRS if one[0] != other[0]]


def at(formula, one, other=FREE[0]):
    """A formula with indices, at (i, alpha) = one and (j, beta) = other."""
    (i, alpha), (j, beta) = one, other
    letters = {S_a: S[one], S_b: S[other], S_iT: S[i, "T"], S_jT: S[j, "T"]}
    chances = {q_a: q[one], q_b: q[other], q_ib: q[i, beta], q_iT: q[i, "T"], q_jT: q[j, "T"]}
    return formula.xreplace(letters | chances | {same_column: int(i == j), same_base: int(alpha == beta)})


# %% [markdown]
# We shall need the slope and the curvature of $g_i$. Sympy differentiates, and we go back from energies to
# probabilities.


# %%
def derivative_of_g(*entries):
    """The derivative of g by these energies of one column, in terms of q."""
    i = entries[0][0]
    derivative = g[i].diff(*(eps[entry] for entry in entries)).subs(energies_from_q)
    unused = next((i, base) for base in FREE_BASES if (i, base) not in entries)
    the_rest = sum(q[i, base] for base in BASES) - q[unused]
    return sp.factor(derivative.subs(q[unused], 1 - the_rest))


slope = {one: derivative_of_g(one) for one in FREE}
curvature = {pair: derivative_of_g(*pair) for pair in WITHIN}
A1, C1, A2, C2 = (1, "A"), (1, "C"), (2, "A"), (2, "C")
table(
    ["by", "derivative of $g_1$"],
    [("A", slope[A1]), ("A and C", curvature[A1, C1]), ("A twice", curvature[A1, A1])],
)

# %% [markdown]
# The slope is negative: raising the energy of A makes A rarer, so T must become commoner, and its energy
# falls. The paper gives both derivatives with indices.

# %%
printed_slope = -q_a / q_iT
claim(
    "binding",
    "B.5",
    "holds",
    printed=rf"\frac{{\partial g_i}}{{\partial\epsilon_{{i\alpha}}}} = {sp.latex(printed_slope)}",
    as_printed=same([at(printed_slope, one) for one in FREE], [slope[one] for one in FREE]),
    method="Symbolic differentiation of (B.2).",
    note="Sign restored.",
)
G = same_base * q_a / q_iT + q_a * q_ib / q_iT**2
claim(
    "binding",
    "B.6",
    "holds",
    printed=rf"\frac{{\partial^2 g_i}}{{\partial\epsilon_{{i\alpha}}\partial\epsilon_{{i\beta}}}} = {sp.latex(G)}",
    as_printed=same([at(G, *pair) for pair in WITHIN], [curvature[pair] for pair in WITHIN]),
    method="Symbolic differentiation of (B.2).",
    note="Sign restored.",
)

# %% [markdown]
# These two belong to the parameters and not to any approximation, and we export both. The library's exact
# information uses the slope. It does without the curvature, since it differentiates by the probabilities first,
# but you will need that to carry a Hessian of your own from four energies a column to three.

# %%
formulas.export(
    "dependent_slope",
    printed_slope,
    equation="(B.5)",
    doc="The derivative of a column's eliminated energy by a free one.",
    q=(q_a, 0, 1),
    q_last=(q_iT, 1e-100, 1),
)
formulas.export(
    "dependent_curvature",
    G,
    equation="(B.6)",
    doc="The second derivative of a column's eliminated energy; `same` is 1 for one base twice, else 0.",
    q_a=(q_a, 0, 1),
    q_b=(q_ib, 0, 1),
    q_last=(q_iT, 1e-100, 1),
    same=(same_base, 0, 1),
)

# %% [markdown]
# As an independent test, nudge the energies of a real column, renormalise T, and take finite differences.

# %%
column, step = np.array([0.5, 0.1, 0.15, 0.25]), 1e-4
nudges = step * np.eye(3)


def change_in_g(nudge):
    return -np.log((1 - column[:3] @ np.exp(-nudge)) / column[3])


first = [(change_in_g(u) - change_in_g(-u)) / (2 * step) for u in nudges]
second = [
    [sum(s * t * change_in_g(s * u + t * v) for s, t in product((1, -1), repeat=2)) for u in nudges]
    for v in nudges
]
assert close(fisher_entries.dependent_slope(column[:3], column[3]), first, rtol=1e-6)
exported = fisher_entries.dependent_curvature(column[:3, None], column[:3], column[3], np.eye(3))
assert close(exported, np.array(second) / (2 * step) ** 2, rtol=1e-6)

# %% [markdown]
# ## The likelihood of one window
#
# The virial likelihood is a sum over windows $x$, so it is enough to differentiate one term. That term has a
# meaning of its own. Draw a window from the motif with probability $z/(1+z)$, and otherwise from the
# background. The term is the log-likelihood of this **window mixture**, measured from that of the background.

# %%
E = sp.Symbol("E", real=True)
term = sp.log(1 + z * sp.exp(-E)) - sp.log(1 + z)

WINDOWS = list(product(BASES, repeat=2))
in_site = {window: q[1, window[0]] * q[2, window[1]] for window in WINDOWS}
in_background = {window: p[window[0]] * p[window[1]] for window in WINDOWS}
mixture = {window: (z * in_site[window] + in_background[window]) / (1 + z) for window in WINDOWS}
energy_of = {window: (eps[1, window[0]] + eps[2, window[1]]).subs(energies_from_q) for window in WINDOWS}
claim(
    "binding",
    "B.13",
    "holds",
    printed=summed(r"\mathcal L", term),
    as_printed=same(
        {window: in_background[window] * sp.exp(term.subs(E, energy_of[window])) for window in WINDOWS},
        mixture,
        "the probability of a window and that of the mixture",
    ),
    method="All 16 windows of two columns, with symbolic probabilities.",
    note="Signs restored. This is (20) with (25), less the background's log-likelihood, which has no parameter.",
)

# %% [markdown]
# ## Derivatives by the energies
#
# A window's energy is that of our two columns, plus a remainder $E_0$ from all the others. For the moment
# $g_i$ is left as an unknown function. Every derivative contains the Fermi function $f = 1/(1+e^{E}/z)$, and
# `in_terms_of_f` brings it out by solving that equation for $E_0$.

# %%
E_0 = sp.Symbol("E_0", real=True)
unknown_g = {i: sp.Function(f"g_{i}")(*(eps[i, base] for base in FREE_BASES)) for i in COLUMNS}
energy = E_0 + sum(eps[one] * S[one] for one in FREE) + sum(unknown_g[i] * S[i, "T"] for i in COLUMNS)
fermi = 1 / (1 + sp.exp(E) / z)
(energy_at_f,) = sp.solve(fermi - f, E)


def in_terms_of_f(expression):
    return expression.xreplace({E_0: energy_at_f - (energy - E_0)})


def derivative(*parameters):
    """The derivative of one window's log-likelihood."""
    return in_terms_of_f(term.subs(E, energy).diff(*parameters))


claim(
    "binding",
    29,
    "definition",
    printed=sp.Eq(f, fermi),
    method="It repeats (24).",
)

# %% [markdown]
# The paper's first and second derivatives contain those of $g$, which we write $g'$ and $g''$. To compare, we
# replace them with the derivatives of the unknown function.

# %%
g_a, g_b, g_ab = sp.symbols(r"g'_{i\alpha} g'_{j\beta} g''_{i\alpha\beta}")
BY_ONE = r"\frac{\partial\mathcal L}{\partial\epsilon_{i\alpha}}"
BY_TWO = r"\frac{\partial^2\mathcal L}{\partial\epsilon_{i\alpha}\partial\epsilon_{j\beta}}"


def with_g(formula, one, other=FREE[0]):
    g_i, g_j = unknown_g[one[0]], unknown_g[other[0]]
    primes = {g_a: g_i.diff(eps[one]), g_b: g_j.diff(eps[other]), g_ab: g_i.diff(eps[one], eps[other])}
    return at(formula, one, other).xreplace(primes)


# %% [markdown]
# The first derivative is the score. A window pushes on the energies of its own letters, with a force $f$: the
# probability that it is a site.

# %%
printed_score = -f * (S_a + g_a * S_iT)
score = {one: derivative(eps[one]) for one in FREE}
claim(
    "binding",
    "B.3",
    "holds",
    printed=summed(BY_ONE, printed_score),
    as_printed=same([with_g(printed_score, one) for one in FREE], [score[one] for one in FREE]),
    method="Symbolic differentiation of (20), for any width.",
    note="Signs restored.",
)

# %% [markdown]
# The second derivative has two parts. One comes from the change in $f$, and couples any two columns. The
# other comes from the curvature of the constraint, and stays within a column.

# %%
printed_b4 = [f * (1 - f) * (S_a + g_a * S_iT) * (S_b + g_b * S_jT), -same_column * f * S_iT * g_ab]
hessian = {(one, other): derivative(eps[one], eps[other]) for one, other in PAIRS}
claim(
    "binding",
    "B.4",
    "holds",
    printed=summed(BY_TWO, *printed_b4),
    as_printed=same([with_g(sum(printed_b4), *pair) for pair in PAIRS], [hessian[pair] for pair in PAIRS]),
    method="Symbolic differentiation of (20), for any width.",
    note="Signs restored.",
)

# %% [markdown]
# Now put in the slope and curvature that we found. The combination
# $u_{i\alpha}=S_{i\alpha}-(q_{i\alpha}/q_{iT})S_{iT}$ appears, and will keep appearing. It measures a surplus
# of $\alpha$ over T, and its mean over true sites is zero.

# %%
known_g = {unknown_g[one[0]].diff(eps[one]): slope[one] for one in FREE}
known_g |= {unknown_g[one[0]].diff(eps[one], eps[other]): curvature[one, other] for one, other in WITHIN}
score = {one: score[one].xreplace(known_g) for one in FREE}
hessian = {pair: hessian[pair].xreplace(known_g) for pair in PAIRS}

u_a, u_b = S_a - q_a / q_iT * S_iT, S_b - q_b / q_jT * S_jT
printed_b7 = [f * (1 - f) * u_a * u_b, -same_column * f * S_iT * G]
claim(
    "binding",
    "B.7",
    "holds",
    printed=summed(BY_TWO, *printed_b7),
    as_printed=same([at(sum(printed_b7), *pair) for pair in PAIRS], [hessian[pair] for pair in PAIRS]),
    method="The derivatives of (B.2), put into the second derivative of (20).",
    note="Signs restored.",
)

# %% [markdown]
# Between two different columns only the first part is left.

# %%
claim(
    "binding",
    "B.12",
    "holds",
    printed=summed(rf"i\ne j:\quad {BY_TWO}", printed_b7[0]),
    as_printed=same([at(printed_b7[0], *pair) for pair in BETWEEN], [hessian[pair] for pair in BETWEEN]),
    method="Symbolic differentiation of (20), for any width.",
    note=r"Signs restored. The text we read has $\Delta$ for $\epsilon$ on the left.",
)

# %% [markdown]
# Within one column, a window has exactly one letter. So $S_{i\alpha}S_{iT}=0$, and
# $S_{i\alpha}S_{i\beta}=\delta_{\alpha\beta}S_{i\alpha}$. We need not teach sympy these rules: we can try
# each of the four letters.

# %%
WITHIN_ONE = r"\frac{\partial^2\mathcal L}{\partial\epsilon_{i\alpha}\partial\epsilon_{i\beta}}"


def reading(expression, window):
    """The value of an expression for a window with these two letters."""
    return expression.xreplace({S[i, base]: sp.Integer(window[i - 1] == base) for i, base in ENTRIES})


u_squared = same_base * S_a + q_a * q_ib / q_iT**2 * S_iT
printed_b9 = [f * (1 - f) * u_squared, -f * S_iT * G]
claim(
    "binding",
    "B.9",
    "holds",
    printed=summed(WITHIN_ONE, *printed_b9),
    as_printed=same(
        [reading(at(sum(printed_b9), *pair), 2 * base) for pair in WITHIN for base in BASES],
        [reading(hessian[pair], 2 * base) for pair in WITHIN for base in BASES],
    ),
    method="The second derivative of (20), for each letter that the column can hold.",
    note="Signs restored.",
)

# %% [markdown]
# The paper shortens this with the likelihood equation (23), which says that $q_{i\alpha}$ is proportional to
# the weighted count $\sum_x fS_{i\alpha}$. A ratio of two $q$ is then a ratio of two counts. We test the step
# on four windows, one for each letter, each with its own $f$.

# %%
f_of = {base: sp.Symbol(f"f_{base}", positive=True) for base in BASES}


def over_windows(expression):
    return sum(reading(expression, 2 * base).xreplace({f: f_of[base]}) for base in BASES)


count = {base: over_windows(f * S[1, base]) for base in BASES}
fitted = {q[1, base]: count[base] / sum(count.values()) for base in BASES}  # equation (23)


def b10_with(denominator):
    left = [(count["T"] * q[1, base] / q[1, "T"]).subs(fitted) for base in FREE_BASES]
    middle = [count["T"] * count[base] / denominator for base in FREE_BASES]
    return same(left, middle, "left and middle") & same(
        middle, [count[base] for base in FREE_BASES], "middle and right"
    )


B10 = r"\frac{q_{i\alpha}}{q_{iT}}\sum_x fS_{iT} = \frac{\sum_x fS_{iT}\;\sum_x fS_{i\alpha}}{%s} = \sum_x fS_{i\alpha}"
claim(
    "binding",
    "B.10",
    "corrected",
    printed=B10 % r"\sum_{x\in\text{sites}} fS_{iA}",
    derived=B10 % r"\sum_x fS_{iT}",
    as_printed=b10_with(count["A"]),
    as_derived=b10_with(count["T"]),
    method="Four windows with symbolic weights, all taken to be sites, at the solution of (23).",
    note="A harmless misprint: the middle denominator must count T and not A, over all windows. The two ends are right at a solution of (23).",
)

# %% [markdown]
# With it, all the terms of (B.9) that are linear in $f$ cancel. That happens only at the fitted
# probabilities.

# %%
printed_b11 = -(f**2) * u_squared
IN_FIRST_COLUMN = [pair for pair in WITHIN if pair[0][0] == 1]
short = sp.Matrix([over_windows(at(printed_b11, *pair)) for pair in IN_FIRST_COLUMN])
full = sp.Matrix([over_windows(hessian[pair]) for pair in IN_FIRST_COLUMN])
claim(
    "binding",
    "B.11",
    "conditional",
    printed=summed(WITHIN_ONE, printed_b11),
    condition="The probabilities solve the likelihood equation (23) for this very sequence.",
    as_printed=same(short.xreplace(fitted), full.xreplace(fitted)),
    without_condition=same(short, full, "at other probabilities"),
    method="Four windows with symbolic weights, against the second derivative of (20).",
    note="The paper states the condition. At the true parameters the two sides agree only on average. Signs restored.",
)

# %% [markdown]
# ## Derivatives by the fugacity
#
# Three more derivatives complete the matrix. Here they are, as sympy finds them.

# %%
score[z] = derivative(z)
hessian[z, z] = derivative(z, z)
for one in FREE:
    hessian[one, z] = hessian[z, one] = derivative(eps[one], z).xreplace(known_g)
table(
    ["by", "derivative of one window's term"],
    [
        ("$z$", sp.apart(score[z], z)),
        (r"$\epsilon_{1A}$ and $z$", sp.factor(hessian[A1, z])),
        ("$z$ twice", sp.apart(hessian[z, z], z)),
    ],
)

# %% [markdown]
# The appendix has all three right. It gives the first two in two forms each, and we test both.

# %%
w = sp.exp(-E)
printed_b14 = [f / z - 1 / (1 + z), w / (1 + z * w) - 1 / (1 + z)]
claim(
    "binding",
    "B.14",
    "holds",
    printed=summed(r"\frac{\partial\mathcal L}{\partial z}", printed_b14[0]),
    as_printed=same([form.subs(E, energy_at_f) for form in printed_b14], 2 * [score[z]]),
    method="Symbolic differentiation of (B.13).",
    note="Signs restored.",
)

# %% [markdown]
# The mixed derivative holds $u$ again, with its term in T. Keep that term in mind.

# %%
printed_b15 = [-f * (1 - f) * u_a / z, -u_a * w / (1 + z * w) ** 2]
claim(
    "binding",
    "B.15",
    "holds",
    printed=summed(r"\frac{\partial^2\mathcal L}{\partial\epsilon_{i\alpha}\partial z}", printed_b15[0]),
    as_printed=same(
        [at(form.subs(E, energy_at_f), one) for form in printed_b15 for one in FREE],
        2 * [hessian[one, z] for one in FREE],
    ),
    method="Symbolic differentiation of (B.13), for any width.",
    note="Signs restored. The probabilities in the paper's bracket are those of a site.",
)

# %% [markdown]
# And keep in mind the square on $f$ here.

# %%
printed_b16 = -(f**2) / z**2 + 1 / (1 + z) ** 2
claim(
    "binding",
    "B.16",
    "holds",
    printed=summed(r"\frac{\partial^2\mathcal L}{\partial z^2}", printed_b16),
    as_printed=same(printed_b16, hessian[z, z]),
    method="Symbolic differentiation of (B.13).",
    note="Signs restored.",
)

# %% [markdown]
# ## From sums to averages
#
# So far every formula needs a sequence. To be rid of it, the paper splits the sum over windows in two: those
# at which a site starts, and the rest. That is safe, because the hidden state at a window's first base either
# is 1 or is not. We check it on every path of a small model.

# %%
NEXT_STATES = {0: (0, 1), 1: (2,), 2: (0,)}  # background, then the two columns
paths = [path for path in product(range(3), repeat=6) if all(b in NEXT_STATES[a] for a, b in pairwise(path))]
H = sp.symbols("H_0:5")  # any function, at each of the five windows
at_sites = [sum(H[x] for x in range(5) if path[x : x + 2] == (1, 2)) for path in paths]
elsewhere = [sum(H[x] for x in range(5) if path[x] != 1) for path in paths]
claim(
    "binding",
    "B.17",
    "holds",
    printed=r"\sum_x H(S_x) = \sum_{x\in\text{sites}} H(S_x) + \sum_{x\in\text{background}} H(S_x)",
    as_printed=same(
        [one + other for one, other in zip(at_sites, elsewhere, strict=True)], len(paths) * [sum(H)]
    ),
    method="Every hidden path of six bases, for a motif of two columns.",
    note='"Background" has to mean every window at which no site starts, even one that covers part of a site.',
)

# %% [markdown]
# The next step is not safe. It replaces the first sum by $N$ times an average over sites,
# $\langle H\rangle_\text{site}$, and the second by $L-N$ times an average over background,
# $\langle H\rangle_\text{bg}$. But each site is partly covered by $2(\ell-1)$ other windows, and they do not
# look like background. To see it, compute the true distribution of a window from the HMM's transfer matrices.

# %%
a = hard_rods.switching_rate(rho, 2)
moves = sp.Matrix([[1 - a, a, 0], [0, 0, 1], [1, 0, 0]])
stationary = sp.Matrix([[1 - 2 * rho, rho, rho]])
assert same(stationary * moves, stationary)
emits = {base: sp.diag(p[base], q[1, base], q[2, base]) for base in BASES}

true_law = sp.Matrix([sum(stationary * emits[first] * moves * emits[second]) for first, second in WINDOWS])
assumed_law = sp.Matrix([rho * in_site[window] + (1 - rho) * in_background[window] for window in WINDOWS])
show(r"P(AC) - P_\text{assumed}(AC) =", sp.factor(true_law[1] - assumed_law[1]))

# %% [markdown]
# The difference is of order $\rho$, like the sites' own share. It is made of the two shifted windows, one
# that ends in a site's first column and one that begins in its last. What saves the paper is that $H$ will
# contain $f$, and a shifted site is usually a poor match, with $f\approx0$. A run of one letter has no such
# luck. To state the condition, we give the shifted windows background letters, and the difference must
# vanish.

# %%
looks_like_background = {q[i, base]: p[base] for i, base in ENTRIES}
# A site's edge columns show in shifted windows. Make them background there, and nowhere else.
shifted = (true_law - rho * sp.Matrix([in_site[window] for window in WINDOWS])).expand()
law_if_so = true_law - shifted + shifted.xreplace(looks_like_background)
claim(
    "binding",
    "B.18",
    "conditional",
    printed=r"\sum_x H(S_x) \approx N\langle H\rangle_\text{site} + (L-N)\langle H\rangle_\text{bg}",
    condition="The windows that partly cover a site look like background.",
    as_printed=same(law_if_so, assumed_law, "the distribution of a window"),
    without_condition=same(true_law, assumed_law, "the distribution of a window"),
    method=r"The stationary HMM with two columns, symbolically, with $N=\rho L$.",
    note="What is left out is of the same order in the density as what is kept. It matters for motifs that overlap themselves.",
)

# %% [markdown]
# ## The matrix of the main text
#
# In the window mixture nothing overlaps, so there the paper's formulas should be exact, with $N/L=z/(1+z)$.
# That gives us a sharp test. We take a motif of two columns with rational probabilities, and compute its
# Fisher information from the definition, as the variance of the score. This uses only the mixture's
# probabilities, and none of the derivatives above.

# %%
PARAMETERS = [*FREE, z]
tenths = dict(zip([*p.values(), *q.values(), z], [3, 2, 1, 4, 7, 1, 1, 1, 1, 5, 2, 2, 1], strict=True))
example = {symbol: sp.Rational(value, 10) for symbol, value in tenths.items()}


def mixture_score(window):
    """The gradient of log P(window). Raising eps_a by d takes q_a d from that letter, and gives it to T."""
    log_p = sp.log(mixture[window])
    by_energy = [q[i, base] * (log_p.diff(q[i, "T"]) - log_p.diff(q[i, base])) for i, base in FREE]
    return sp.Matrix([*by_energy, log_p.diff(z)]).xreplace(example)


information = sp.zeros(7)
for window in WINDOWS:
    information += mixture[window].xreplace(example) * mixture_score(window) * mixture_score(window).T
inverse = information.inv()

# %% [markdown]
# The paper's side is an average over the same 16 windows. First, is the mean curvature the information, or
# its inverse? The appendix prints the inverse.


# %%
def average(expression):
    """N <H>_site + (L - N) <H>_bg per base, in the example."""
    values = {
        window: reading(expression, window).xreplace({f: fermi.subs(E, energy_of[window])})
        for window in WINDOWS
    }
    return sum((mixture[window] * values[window]).xreplace(example) for window in WINDOWS)


mean_curvature = sp.Matrix([[average(-hessian[one, other]) for other in PARAMETERS] for one in PARAMETERS])
claim(
    "binding",
    "B.8",
    "corrected",
    printed=rf"[\mathcal I^{{-1}}]_{{i\alpha,j\beta}} = -{BY_TWO}",
    derived=rf"\mathcal I_{{i\alpha,j\beta}} = -\mathbb E\left[{BY_TWO}\right]",
    as_printed=same(mean_curvature[:6, :6], inverse[:6, :6]),
    as_derived=same(mean_curvature[:6, :6], information[:6, :6]),
    method="The variance of the score in a window mixture of two columns, in exact arithmetic.",
    note="The curvature is the information, not its inverse, as the paper's own (12) says. Sign restored.",
)

# %% [markdown]
# The main text names three quantities to be averaged: $A$ for two energies, $C$ for an energy and the
# fugacity, and $D$ for the fugacity alone. (This $C$ is not the constant in the likelihood, nor this $D$ the
# specificity.) They should be minus (B.11) and (B.12), minus (B.15), and minus (B.16). For $A$ that is so.

# %%
A_within, A_between = f**2 * u_squared, -f * (1 - f) * u_a * u_b
mean_A = sp.Matrix(6, 6, [average(at(A_within if pair in WITHIN else A_between, *pair)) for pair in PAIRS])
claim(
    "binding",
    28,
    "holds",
    printed=[rf"A_{{i\alpha,i\beta}} = {typeset(A_within)}", rf"A_{{i\alpha,j\beta}} = {typeset(A_between)}"],
    as_printed=same(mean_A, information[:6, :6], "its average and the information"),
    method="The variance of the score in a window mixture of two columns, in exact arithmetic.",
    note="Signs restored. It is the curvature on average, which is how (27) uses it, and not window by window.",
)

# %% [markdown]
# $C$ and $D$ each lost something on the way from the appendix to the main text. $C$ lost its term in T, so we
# compare sizes, and no sign can decide the verdict.

# %%
printed_C, C = f * (1 - f) * S_a / z, -printed_b15[0]
mean_printed_C, mean_C = (sp.Matrix([average(at(form, one)) for one in FREE]) for form in (printed_C, C))
claim(
    "binding",
    31,
    "corrected",
    printed=r"C_{i\alpha} = " + typeset(printed_C),
    derived=r"C_{i\alpha} = " + typeset(C),
    as_printed=close(abs(mean_printed_C), abs(information[:6, 6]), "its average, whatever the sign"),
    as_derived=same(mean_C, information[:6, 6], "its average and the information"),
    method="The variance of the score in a window mixture of two columns, in exact arithmetic.",
    note="This is what (30) averages, for the information between an energy and the fugacity. The term in $S_{iT}$, which (B.15) has, is missing.",
)

# %% [markdown]
# $D$ lost its square.

# %%
printed_D, D = f / z**2 - 1 / (1 + z) ** 2, -printed_b16
claim(
    "binding",
    33,
    "corrected",
    printed=sp.Eq(sp.Symbol("D"), printed_D),
    derived=sp.Eq(sp.Symbol("D"), D),
    as_printed=close(average(printed_D), information[6, 6], "its average and the information"),
    as_derived=same(average(D), information[6, 6], "its average and the information"),
    method="The variance of the score in a window mixture of two columns, in exact arithmetic.",
    note="This is what (32) averages, for the information on the fugacity. The square on $f$, which (B.16) has, is missing, so the density seems far better known than it is. Sign and fraction bars restored.",
)

# %% [markdown]
# The three equations that take the averages all repeat the slip of (B.8).

# %%
blocks = [
    (27, "A", r"i\alpha,j\beta", mean_A, np.s_[:6, :6]),
    (30, "C", r"i\alpha,z", mean_C, np.s_[:6, 6]),
    (32, "D", "z,z", average(D), np.s_[6, 6]),
]
for equation, name, indices, mean, block in blocks:
    right = rf"\approx N\langle {name}\rangle_\text{{site}} + (L-N)\langle {name}\rangle_\text{{bg}}"
    claim(
        "binding",
        equation,
        "corrected",
        printed=rf"[\mathcal I^{{-1}}]_{{{indices}}} {right}",
        derived=rf"\mathcal I_{{{indices}}} {right}",
        as_printed=close(mean, inverse[block]),
        as_derived=same(mean, information[block]),
        method="The variance of the score in a window mixture of two columns, in exact arithmetic.",
        note=f"The average of ${name}$ is the information, not its inverse, as the paper's own (12) says. It is exact for independent windows, and approximate for the HMM.",
    )

# %% [markdown]
# ## The information in one site
#
# To use these formulas on the HMM we must count its windows. There are $N=\rho L$ sites. Of the other
# windows, those too near a site can never hold one, and only the vacant ones compete with the sites. Putting
# a site into a vacant window multiplies the weight of a configuration by $z$, so there are $N/z$ of them on
# average. We can check that by listing placements.


# %%
def sites_and_vacancies(length, width):
    """The total weight of the sites, and of the windows where one more would fit, over all placements."""
    placements = list(reference.placements(length, width))
    windows = range(length - width + 1)
    sites = sum(z ** len(starts) * len(starts) for starts in placements)
    vacancies = sum(
        z ** len(starts)
        for starts in placements
        for x in windows
        if all(abs(x - start) > width for start in starts)
    )
    return sites, vacancies


totals = [sites_and_vacancies(10, width) for width in (1, 2, 3)]
claim(
    "new",
    "Vacant windows",
    "holds",
    printed=r"\text{mean number of windows in which a site would fit} = N/z",
    as_printed=same([vacancies for _, vacancies in totals], [sites / z for sites, _ in totals]),
    method="Every placement on ten bases, for widths 1 to 3, with a symbolic fugacity.",
    note="The classical insertion identity for a gas. The library uses it in place of the $L-N$ of (27), (30) and (32).",
)

# %% [markdown]
# To leading order this is the paper's $L-N$. It is the better count at high density: with 20 columns and
# $\rho=0.01$, four windows in ten are excluded. It also keeps the odds of a site at $z$, as in the mixture.
# The result is then a multiple of a true Fisher matrix, and can never give a negative variance.
#
# The two averages now merge. A window is $w=e^{-E}$ times as likely in a site as in the background, so
# $\langle H\rangle_\text{bg}=\langle H/w\rangle_\text{site}$, and
#
# $$N\langle H\rangle_\text{site}+\frac Nz\langle H\rangle_\text{bg}=N\left\langle H\left(1+\frac1{zw}\right)\right\rangle_\text{site}=N\left\langle\frac Hf\right\rangle_\text{site}.$$
#
# So each site brings the information $\langle A/f\rangle$, $\langle C/f\rangle$ and $\langle D/f\rangle$. The
# first two are linear in $f$. Averaging over the other columns therefore just replaces $f$ by its mean, given
# the letters in view. Call that $F$: *how sure we are, on average, of a true site with these letters.* Sympy
# sums over the letters that remain.

# %%
F = sp.Symbol("F", positive=True)
F_one = {base: sp.Symbol(f"F_{base}", positive=True) for base in BASES}
F_two = {window: sp.Symbol("F_{" + "".join(window) + "}", positive=True) for window in WINDOWS}


def per_site_of_one_column(H):
    return sp.expand(sum(q[1, base] * reading(H / f, 2 * base).subs(f, F_one[base]) for base in BASES))


two_letters, one_letter_twice = (per_site_of_one_column(at(A_within, A1, other)) for other in (C1, A1))
between = at(A_between / f, A1, C2)
two_columns = sp.factor(sum(in_site[each] * reading(between, each).subs(f, F_two[each]) for each in WINDOWS))
energy_and_fugacity = sp.factor(per_site_of_one_column(at(C, A1)))
# D/f also holds 1/f = 1 + 1/(z w), whose mean over sites is 1 + 1/z.
fugacity_alone = sp.factor(D.coeff(f, 2) * F) + sp.factor(D.coeff(f, 0) * (1 + 1 / z))
table(
    ["entry", "information per site"],
    [
        (r"$\epsilon_{1A}$, $\epsilon_{1A}$", one_letter_twice),
        (r"$\epsilon_{1A}$, $\epsilon_{1C}$", two_letters),
        (r"$\epsilon_{1A}$, $\epsilon_{2C}$", two_columns),
        (r"$\epsilon_{1A}$, $z$", energy_and_fugacity),
        ("$z$, $z$", fugacity_alone),
    ],
)

# %% [markdown]
# A subscript on $F$ names the letters in view: one for column 1, or two for columns 1 and 2. Read these with
# every $F=1$, as when the sites are known. The third and fourth rows vanish, and the first two are the
# information of plain counting (Exercise 1). Doubt does two things. It scales those two down, and it couples
# the columns, because a letter in one column changes our belief in the whole site. These expressions are what
# the library computes with, the first two joined by a $\delta_{\alpha\beta}$.

# %%
one_column = two_letters + same_base * (one_letter_twice - two_letters.subs(q[C1], q[A1]))
origin = {"equation": "(27)-(33), corrected"}
formulas.export(
    "one_column",
    one_column,
    doc="The information per site on two energies of one column. Each `f` is the mean Fermi function of the sites that have that letter; `same` is 1 for one base twice, else 0.",
    **origin,
    q_a=(q[A1], 0, 1),
    q_b=(q[C1], 0, 1),
    q_last=(q[1, "T"], 1e-100, 1),
    f_a=(F_one["A"], 0, 1),
    f_last=(F_one["T"], 0, 1),
    same=(same_base, 0, 1),
)
formulas.export(
    "two_columns",
    two_columns,
    doc="The information per site on energies of two columns. Each `f` is the mean Fermi function of the sites that have those two letters.",
    **origin,
    q_a=(q[A1], 0, 1),
    q_b=(q[C2], 0, 1),
    f_a_b=(F_two["A", "C"], 0, 1),
    f_a_last=(F_two["A", "T"], 0, 1),
    f_last_b=(F_two["T", "C"], 0, 1),
    f_last_last=(F_two["T", "T"], 0, 1),
)

# %% [markdown]
# The other two give the row of the fugacity.

# %%
formulas.export(
    "energy_and_fugacity",
    energy_and_fugacity,
    doc="The information per site on an energy and the fugacity.",
    **origin,
    q_a=(q[A1], 0, 1),
    f_a=(F_one["A"], 0, 1),
    f_last=(F_one["T"], 0, 1),
    fugacity=(z, 1e-100, 1e6),
)
formulas.export(
    "fugacity_alone",
    fugacity_alone,
    doc="The information per site on the fugacity, from the mean Fermi function of all sites.",
    **origin,
    f=(F, 0, 1),
    fugacity=(z, 1e-100, 1e6),
)

# %% [markdown]
# Each $F$ is a sum over up to $4^\ell$ windows. The library avoids it by writing $f$ as an integral over
# powers of $w$, whose means are products over columns. We need not trust that trick. The TATA box, bound by
# TBP, has only seven columns, so we can list its 16,384 windows and take the variance of the score directly.
# As in notebook 4, motifs are mixed with 2% of uniform letters, so that no energy is infinite.


# %%
def jaspar(name, density, background=None):
    return SiteModel(0.98 * data.motif(name).pwm + 0.005, density, background, both_strands=False)


def by_enumeration(model):
    """The variance of the mixture's score over all windows, for N sites and N/z vacant windows."""
    pwm, fugacity = model.pwm, model.fugacity
    letters = np.array(list(product(range(4), repeat=model.width)))
    site = pwm[np.arange(model.width), letters].prod(axis=1)
    vacant = model.background.probabilities[letters].prod(axis=1) / fugacity
    fermi = (site / (site + vacant))[:, None]
    S = np.eye(4)[letters]
    u = (S[:, :, :3] - pwm[:, :3] / pwm[:, 3:] * S[:, :, 3:]).reshape(len(letters), -1)
    scores = np.hstack([-fermi * u, fermi / fugacity - 1 / (1 + fugacity)])
    return model.density * scores.T @ ((site + vacant)[:, None] * scores)


tata = jaspar("TBP", 1e-3, background=[0.3, 0.2, 0.15, 0.35])
listed = by_enumeration(tata)
scale = np.sqrt(np.outer(listed.diagonal(), listed.diagonal()))  # so that small entries count too
agreement = close(tata.expected_information(method="virial") / scale, listed / scale)
assert agreement
print(f"The library's matrix and the sum over all windows are {agreement.evidence}.")

# %% [markdown]
# ## Against the exact matrix
#
# That settles the algebra. Whether the approximation is good is another matter, for real windows overlap.
# `expected_information(method="exact")` averages the exact HMM's information over sequences, by seeded
# sampling. We compare the two by what a user wants from them: the standard error of each probability, from
# the inverse of the matrix.


# %%
def standard_errors(model, information, sites=1000):
    """The Cramér-Rao errors of all the probabilities, in a sequence that holds this many sites."""
    covariance = np.linalg.inv(information * sites / model.density)
    errors = []
    for i, column in enumerate(model.pwm):
        by_energy = np.vstack([-np.diag(column[:3]), column[:3]])  # dq / d eps, with T last
        block = covariance[3 * i : 3 * i + 3, 3 * i : 3 * i + 3]
        errors.append(np.sqrt(np.diag(by_energy @ block @ by_energy.T)))
    return np.ravel(errors)


# %% [markdown]
# We take seven motifs at three densities, and add the error bars of plain counting for comparison.

# %%
NAMES, DENSITIES = ["REST", "CTCF", "RELA", "TBP", "ZNF354C", "ZNF384", "EWSR1-FLI1"], [1e-2, 1e-3, 1e-4]
models = {(name, density): jaspar(name, density) for name in NAMES for density in DENSITIES}
exact_matrix = {key: model.expected_information(method="exact") for key, model in models.items()}
virial_matrix = {key: model.expected_information(method="virial") for key, model in models.items()}

exact = {key: standard_errors(model, exact_matrix[key]) for key, model in models.items()}
virial = {key: standard_errors(model, virial_matrix[key]) for key, model in models.items()}
counting = {key: np.sqrt(model.pwm * (1 - model.pwm) / 1000).ravel() for key, model in models.items()}

# %% [markdown]
# Each point below is one probability of one of the first six motifs, for 1,000 sites in a million bases. On
# the diagonal, an approximation is right. Below it, the error bar is too small.

# %%
figure, axes = plt.subplots(2, 3, figsize=(7.2, 5), sharex=True, sharey=True)
for ax, name in zip(axes.flat, NAMES[:6], strict=True):
    key = name, 1e-3
    ax.axline((0.01, 0.01), (0.1, 0.1), color=COLOURS["grey"], linewidth=0.8)
    ax.loglog(exact[key], virial[key], "o", color=COLOURS["blue"], markersize=3.5, label="virial")
    ax.loglog(exact[key], counting[key], "x", color=COLOURS["vermilion"], markersize=3.5, label="counting")
    ax.set_title(f"{name}, {models[key].width} columns")
axes[0, 0].legend(loc="upper left")
figure.supxlabel("exact standard error (probability)", fontsize=10)
figure.supylabel("approximate standard error (probability)", fontsize=10)
plt.show()

# %% [markdown]
# The table gives the same comparison as ratios to the exact errors: the median over a motif's probabilities,
# and in brackets the smallest. Its last column is the same ratio for the fugacity.

# %%
ratios = {key: virial[key] / exact[key] for key in models}


def summary(values):
    return f"{np.median(values):.2f} ({values.min():.2f})"


def fugacity_ratio(key):
    return np.sqrt(np.linalg.inv(virial_matrix[key])[-1, -1] / np.linalg.inv(exact_matrix[key])[-1, -1])


table(
    [
        "motif",
        *(rf"virial, $\rho=10^{{{np.log10(density):.0f}}}$" for density in DENSITIES),
        r"counting, $\rho=10^{-3}$",
        r"$z$, virial, $\rho=10^{-3}$",
    ],
    [
        [
            name,
            *(summary(ratios[name, density]) for density in DENSITIES),
            summary(counting[name, 1e-3] / exact[name, 1e-3]),
            f"{fugacity_ratio((name, 1e-3)):.2f}",
        ]
        for name in NAMES
    ],
)

# %% [markdown]
# Here is the answer to the opening question. Hiding the sites of REST, a long and specific motif, costs
# little. Hiding those of ZNF354C, with six columns, multiplies the error bars more than tenfold, and counting
# knows nothing of it. The virial matrix gets both right. Its error bar for $z$ is good too, though a little
# cautious for TBP.
#
# It fails for ZNF384, whose motif is a run of A, and lowering the density does not cure it. A shifted run of
# A is still a run of A. The exact model knows that it cannot tell which column a letter belongs to, and
# independent windows do not. The matrices show it. Here is the block of the energies of A, scaled to have
# ones on its diagonal.

# %%
figure, axes = plt.subplots(1, 2, figsize=(6.4, 3), sharey=True)
for ax, title, matrices in zip(axes, ["exact", "virial"], [exact_matrix, virial_matrix], strict=True):
    of_A = matrices["ZNF384", 1e-3][:-1:3, :-1:3]
    scaled = of_A / np.sqrt(np.outer(of_A.diagonal(), of_A.diagonal()))
    image = ax.imshow(scaled, vmin=-1, vmax=1, cmap="RdBu_r", extent=(0.5, 8.5, 8.5, 0.5))
    ax.set(title=f"ZNF384, {title}", xlabel="column $j$")
axes[0].set_ylabel("column $i$")
figure.colorbar(image, label=r"$\mathcal{I}_{iA,jA}$, scaled")
plt.show()

# %% [markdown]
# In the exact matrix, neighbouring columns carry partly the same information, so they are hard to estimate
# separately. This is the condition of (B.18) at work.
#
# The GGAA repeat of EWSR1-FLI1, which wrecked the virial *fit* in notebook 4, does no harm here. Its shifted
# copies are good matches, but the site itself is a far better one, so the exact model all but ignores them.
# So does (B.18), by accident. The matrix is better than the likelihood that it came from.

# %%
dilute = [np.median(ratios[name, density]) for name in NAMES if name != "ZNF384" for density in (1e-3, 1e-4)]
repeat = [ratios["ZNF384", density].min() for density in DENSITIES]
claim(
    "new",
    "Accuracy of virial error bars",
    "conditional",
    printed=r"\operatorname{median}_{i\alpha}\ \sigma_\text{virial}(q_{i\alpha})/\sigma_\text{exact}(q_{i\alpha}) = 1\pm0.05\qquad(\rho\le10^{-3})",
    condition="A site can be told from its own shifted copies.",
    as_printed=close(dilute, 1, "six motifs", rtol=0, atol=0.05),
    without_condition=close(np.median(ratios["ZNF384", 1e-4]).round(1), 1, "a run of A", rtol=0, atol=0.05),
    method="The corrected (27)-(33), with $N/z$ background windows, against the exact expected information, for seven JASPAR motifs on one strand. Measured, not proved.",
    note="For a run of A, some virial error bars are less than a third of the exact ones at every density tried.",
)
assert max(repeat) < 1 / 3

# %% [markdown]
# ## What this notebook verified
#
# The derivatives of appendix B are right, apart from one denominator. The main text inverts the matrix by
# mistake, and drops a term from (31) and a square from (33). Once repaired, the formulas are exact for
# independent windows. On real motifs they give error bars good to a few percent at low density, unless a site
# can be mistaken for its own shifted copies.

# %%
verified()

# %% [markdown]
# [Notebook 6](06_scaling_relation.ipynb) follows the paper as it evaluates this matrix where there is no
# motif at all, to ask how much sequence it takes to find one.
#
# ## Exercises

# %% [markdown]
# **Exercise 1 (routine).** Set every $F$ to 1 in `one_column`, invert the $3\times3$ block, and change
# variables from energies to probabilities. Show that one known site gives the variance $q(1-q)$.

# %% tags=["solution"] jupyter={"source_hidden": true, "outputs_hidden": true}
free = [q[1, base] for base in FREE_BASES]
q_T = 1 - sum(free)
block = sp.Matrix(3, 3, lambda m, n: fisher_entries.one_column(free[m], free[n], q_T, 1, 1, int(m == n)))
by_energy = -sp.diag(*free)  # dq / d eps
covariance = by_energy * block.inv(method="LU") * by_energy
assert same(covariance.diagonal(), [each * (1 - each) for each in free])

# %% [markdown]
# **Exercise 2 (moderate).** How much does the lost square in (33) matter? The printed $D$ averages to
# $1/(z(1+z)) - 1/(1+z)^2$ per window, whatever the motif. Show this in the two-column example. Then put that
# value into the matrix of ZNF354C at $\rho=10^{-3}$, and compare the standard errors of $z$.

# %% tags=["solution"] jupyter={"source_hidden": true, "outputs_hidden": true}
# The mean of f is the fraction of windows that are sites. So the printed D gives the information of
# counting known sites, and forgets that they are hidden.
per_window = 1 / (z * (1 + z)) - 1 / (1 + z) ** 2
assert same(average(printed_D), per_window.xreplace(example))

model = models["ZNF354C", 1e-3]
right = model.expected_information(method="virial")
wrong = right.copy()
wrong[-1, -1] = per_window.subs(z, model.fugacity)
shrinkage = np.sqrt(np.linalg.inv(wrong)[-1, -1] / np.linalg.inv(right)[-1, -1])
print(f"The printed error bar of z is {shrinkage:.2f} of the corrected one.")
assert shrinkage < 0.5

# %% [markdown]
# **Exercise 3 (hard).** On both strands the library's virial matrix treats each strand as a gas of its own.
# Make the RELA motif an exact palindrome, by averaging it with its reverse complement. Find a change of the
# motif about which the sequence says nothing to first order, and show that the virial matrix misses this.

# %% tags=["solution"] jupyter={"source_hidden": true, "outputs_hidden": true}
# A window's weight is the mean of its two readings. Move the first column one way, and its mirror image in
# the last column the opposite way: one reading gains what the other loses, on average over the strands.
pwm = jaspar("RELA", 1e-3).pwm
palindrome = SiteModel((pwm + pwm[::-1, ::-1]) / 2, 1e-3, both_strands=True)
change = np.zeros_like(pwm)
change[0] = [0, 1, -1, 0]
change -= change[::-1, ::-1]
direction = np.append((-change / palindrome.pwm)[:, :3], 0)  # d eps = -dq / q, and z stays

exactly, virially = (
    direction @ palindrome.expected_information(method=m) @ direction for m in ("exact", "virial")
)
assert virially > 1e-4
assert abs(exactly) < 0.01 * virially
