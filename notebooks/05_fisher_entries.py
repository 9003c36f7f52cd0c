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
# **Goals.** Find the score of one window, and average its square into the Fisher matrix. Read the result as
# counting, discounted by doubt. Compare it with the exact matrix on real motifs.
#
# **Prerequisites.** Fisher information and the Cramér-Rao bound from
# [notebook 3](03_fisher_information.ipynb), and the virial likelihood from
# [notebook 4](04_virial_expansion.ipynb).
#
# **Time.** About 75 minutes.
#
# **Verified here.** Equations (27)-(33) and (B.1)-(B.17), proved or repaired for every width, alphabet and
# number of windows. What the approximation (B.18) leaves out. The library's matrix against a sum over all
# $4^7$ windows, and against the exact matrix for seven JASPAR motifs.

# %%
from itertools import product

import matplotlib.pyplot as plt
import numpy as np
import sympy as sp
from sympy import Derivative, KroneckerDelta, Product, Sum

from hmmlib import SiteModel, data
from hmmlib.derivation import (
    Formulas,
    Parameter,
    WordSum,
    assume,
    claim,
    close,
    defined,
    equal,
    every,
    named,
    prove,
    same,
    show,
    summed,
    table,
    that,
    verified,
)
from hmmlib.formulas import fisher_entries, hard_rods
from hmmlib.plots import COLOURS, use_style
from hmmlib.reference import sites as reference

use_style()
formulas = Formulas("fisher_entries", notebook="05_fisher_entries")

# %% [markdown]
# ## A column has one energy too many
#
# A motif has $\ell$ columns. We number the letters $1,\dots,T$, so that for DNA the last one is T itself. The
# letter $\alpha$ has probability $p_\alpha$ in the background and $q_{i\alpha}$ in column $i$ of a site, and
# its energy there is $\epsilon_{i\alpha}=-\log(q_{i\alpha}/p_\alpha)$. The probabilities of a column sum to
# one, so its energies cannot all be chosen freely. Try it for DNA: sympy solves for the last energy, which we
# call $g$, and differentiates it by the others.

# %%
energies, chances = sp.symbols("epsilon_A epsilon_C epsilon_G g"), sp.symbols("p_A p_C p_G p_T")
column_of_dna = [chance * sp.exp(-energy) for chance, energy in zip(chances, energies, strict=True)]
(g_of_dna,) = sp.solve(sum(column_of_dna) - 1, energies[3])

q_of_dna = sp.symbols("q_A q_C q_G q_T", positive=True)
to_q = {e: sp.log(chance / site) for e, chance, site in zip(energies, chances, q_of_dna, strict=True)}


def derivative_of_g(*by):
    in_terms_of_q = g_of_dna.diff(*by).subs(to_q).subs(q_of_dna[2], 1 - sum(q_of_dna) + q_of_dna[2])
    return sp.expand(sp.cancel(in_terms_of_q))


by_A, by_C = energies[:2]
table(
    ["by", "A", "A and C", "A twice"],
    [["derivative of $g$", derivative_of_g(by_A), derivative_of_g(by_A, by_C), derivative_of_g(by_A, by_A)]],
)

# %% [markdown]
# The slope is negative: raising the energy of A makes A rarer, so T must become commoner, and its energy
# falls. Nothing here depends on there being four letters, so we write the table's pattern for any alphabet.
# (`named` gives a formula a short name to be shown by. The prover works on the formula itself.)

# %%
ell, T, L = (Parameter(name, integer=True, positive=True) for name in ("ell", "T", "L"))
i, j, k, x, alpha, beta, gamma = sp.symbols("i j k x alpha beta gamma", integer=True)
p, q = sp.IndexedBase("p", positive=True), sp.IndexedBase("q", positive=True)
eps = sp.IndexedBase("epsilon", real=True)

left_for_T = 1 - Sum(p[gamma] * sp.exp(-eps[i, gamma]), (gamma, 1, T - 1))
g = named("g_{%s}", -sp.log(left_for_T / p[T]), i)
g_slope = -q[i, alpha] / q[i, T]
g_curvature = KroneckerDelta(alpha, beta) * q[i, alpha] / q[i, T] + q[i, alpha] * q[i, beta] / q[i, T] ** 2

# %% [markdown]
# These are the first equations of the paper's appendix B: the constraint, its solution, and the two
# derivatives. In their proofs each $q$ is written out in the free energies.


# %% jupyter={"source_hidden": true}
def within(index, low, high):
    return [index >= low, index <= high]


def a_chance(point, letter, earlier):
    """A rational probability for a test point. The last letter takes what the earlier ones leave."""
    if letter == point(T):
        return 1 - sum(point(earlier(other)) for other in range(1, letter))
    return sp.Rational(point.random.randint(1, 5), 17)


def an_energy(point, i, letter):
    return sp.log(point(p[letter]) / a_chance(point, letter, lambda other: p[other] * sp.exp(-eps[i, other])))


# Each statement is also evaluated at a few points. These rules keep them small and rational.
SMALL = {
    ell: lambda point: point.random.randint(1, 2),
    T: lambda point: point.random.randint(2, 3),
    L: lambda point: point.random.randint(1, 3),
    p: lambda point, letter: a_chance(point, letter, lambda other: p[other]),
    q: lambda point, i, letter: a_chance(point, letter, lambda other: q[i, other]),
    eps: an_energy,
}


def proved(left, right, given, using=()):
    return prove(equal(left, right), [T >= 2, *given], using, SMALL)


def energy(letter):
    is_last = KroneckerDelta(letter, T)
    return named(r"\epsilon_{%s,%s}", is_last * g + (1 - is_last) * eps[i, letter], i, letter)


def q_from_energies(letter):
    return named("q_{%s,%s}", p[letter] * sp.exp(-energy(letter)), i, letter)


ALPHA, BETA, ROOM = within(alpha, 1, T - 1), within(beta, 1, T - 1), [left_for_T > 0]
in_energies = {q[i, letter]: q_from_energies(letter) for letter in (alpha, beta, T)}
claim(
    "binding",
    "B.1",
    "holds",
    printed=proved(Sum(p[beta] * sp.exp(-energy(beta)), (beta, 1, T)), 1, ROOM),
    note="Signs restored. Here the last energy is $g_i$, so this is the converse of (B.2).",
)
claim(
    "binding",
    "B.2",
    "holds",
    printed=proved(eps[i, T], g.formula, [equal(Sum(p[gamma] * sp.exp(-eps[i, gamma]), (gamma, 1, T)), 1)]),
    note="Signs restored. The right side is $g_i$.",
)
b5 = proved(Derivative(g, eps[i, alpha]), g_slope.xreplace(in_energies), ROOM + ALPHA)
claim("binding", "B.5", "holds", printed=b5, note="Sign restored.")
b6 = proved(
    Derivative(g, eps[i, alpha], eps[i, beta]), g_curvature.xreplace(in_energies), ROOM + ALPHA + BETA
)
claim("binding", "B.6", "holds", printed=b6, note="Sign restored.")

# %% [markdown]
# The slope and the curvature belong to the parameters and not to any approximation, and we export both. The
# library's exact information uses the slope. You will need the curvature to carry a Hessian of your own from
# four energies a column to three.

# %%
q_a, q_b, q_last, twice = sp.symbols("q_a q_b q_last same", nonnegative=True)
plain = {
    q[i, alpha]: q_a,
    q[i, beta]: q_b,
    q[j, beta]: q_b,
    q[i, T]: q_last,
    KroneckerDelta(alpha, beta): twice,
}
formulas.export(
    "dependent_slope",
    g_slope.xreplace(plain),
    equation="(B.5)",
    doc="The derivative of a column's eliminated energy by a free one.",
    q=(q_a, 0, 1),
    q_last=(q_last, 1e-100, 1),
)
formulas.export(
    "dependent_curvature",
    g_curvature.xreplace(plain),
    equation="(B.6)",
    doc="The second derivative of a column's eliminated energy; `same` is 1 for one base twice, else 0.",
    q_a=(q_a, 0, 1),
    q_b=(q_b, 0, 1),
    q_last=(q_last, 1e-100, 1),
    same=(twice, 0, 1),
)

# %% [markdown]
# As an independent test, nudge the energies of a real column, renormalise T, and take finite differences.

# %%
real_column, step = np.array([0.5, 0.1, 0.15, 0.25]), 1e-4
free, last, nudges = real_column[:3], real_column[3], step * np.eye(3)


def change_in_g(nudge):
    return -np.log((1 - free @ np.exp(-nudge)) / last)


first = [(change_in_g(one) - change_in_g(-one)) / (2 * step) for one in nudges]
second = [
    [sum(m * n * change_in_g(m * one + n * other) for m, n in product((1, -1), repeat=2)) for one in nudges]
    for other in nudges
]
assert close(fisher_entries.dependent_slope(free, last), first, rtol=1e-6)
exported = fisher_entries.dependent_curvature(free[:, None], free, last, np.eye(3))
assert close(exported, np.array(second) / (2 * step) ** 2, rtol=1e-6)

# %% [markdown]
# In probabilities the same thing is simpler. Raising $\epsilon_{i\alpha}$ takes probability from $\alpha$ at
# the rate $q_{i\alpha}$, gives it to T, and leaves every other letter $\beta$ alone.

# %% jupyter={"source_hidden": true}
moved = KroneckerDelta(beta, T) - KroneckerDelta(beta, alpha)
proved(
    Derivative(q_from_energies(beta), eps[i, alpha]),
    q_from_energies(alpha) * moved,
    ROOM + ALPHA + within(beta, 1, T),
)

# %% [markdown]
# So by the chain rule we can write everything in terms of $q$, and still differentiate by the free energies.
# That is what $\partial/\partial\epsilon_{i\alpha}$ means from here on. We name a parameter by its pair
# $(i,\alpha)$, and the fugacity is the one other parameter.

# %%
z = Parameter("z", positive=True)
one, other, other_within = (i, alpha), (j, beta), (i, beta)


def label(parameter):
    return z if parameter == z else eps[parameter]


def derivative(H, *parameters):
    result = H
    for each in parameters:
        if each == z:
            result = Derivative(result, z)
        else:
            result = q[each] * (Derivative(result, q[each[0], T]) - Derivative(result, q[each]))
    top = r"\partial^2 %s" if len(parameters) == 2 else r"\partial %s"
    bottom = r"\,".join(r"\partial %s" for _ in parameters)
    return named(rf"\frac{{{top}}}{{{bottom}}}", result, H, *map(label, parameters))


# %% [markdown]
# ## One window
#
# A window is a word $s_1\dots s_\ell$. The indicator $S_{i\alpha}$ is 1 if it has the letter $\alpha$ in column
# $i$, and its energy $E$, the sum of those of its letters, is minus the log of how much likelier it is as a site
# than as background. The virial likelihood $\mathcal L$ is a sum over
# $L$ windows $x$ of one term $\lambda$. Under such a sum, $S$ and $E$ are those of window $x$, whose letters
# are $c_{x,1}\dots c_{x,\ell}$.

# %%
s, letters = sp.IndexedBase("s", integer=True), sp.IndexedBase("c", integer=True)


def S(i, letter):
    return named("S_{%s %s}", KroneckerDelta(s[i], letter), i, letter)


def over_windows(H):
    """The sum of H over the windows. Window x has the letter c[x, i] in column i."""
    return Sum(H.xreplace({s[place]: letters[x, place] for place in (i, j, k)}), (x, 1, L))


in_site = named(r"P_\text{site}", Product(q[k, s[k]], (k, 1, ell)))
in_background = named(r"P_\text{bg}", Product(p[s[k]], (k, 1, ell)))
E = named("E", -sp.log(in_site / in_background))
term = sp.log(1 + z * sp.exp(-E)) - sp.log(1 + z)
likelihood = named(r"\mathcal L", over_windows(term))
show(r"\lambda =", term)

# %% [markdown]
# That term has a meaning of its own. Draw a window from the motif with probability $z/(1+z)$, and otherwise
# from the background. Then $\lambda$ is the log-likelihood of this **window mixture**, measured from that of
# the background. The chance that a given window came from the motif is the Fermi function $f$.

# %%
mixture = (z * in_site + in_background) / (1 + z)
f = named("f", 1 / (1 + sp.exp(E) / z))

# %% jupyter={"source_hidden": true}
WINDOW, WINDOWS = within(s[every], 1, T), within(letters[every], 1, T)
claim(
    "binding",
    "B.13",
    "holds",
    printed=proved(over_windows(sp.log(mixture / in_background)), over_windows(term), WINDOWS),
    note="Signs restored. This is (20) with (25), less the background's log-likelihood, which has no parameter. It is exact for independent windows, and approximate for the HMM.",
)
claim("binding", 29, "definition", printed=equal(f, f.formula), method="It repeats (24).")

# %% [markdown]
# ## Its derivatives
#
# The term knows the motif only through the one number $E$. So differentiate it by $E$ and $z$ first. Each
# result is a polynomial in $f$, which we bring out by solving the definition of $f$ for $E$.

# %%
any_E, any_f, any_rest = sp.symbols("E f rest", positive=True)
(E_from_f,) = sp.solve(f.formula.xreplace({E: any_E}) - any_f, any_E)


def derivative_of_term(*by):
    derivative = term.xreplace({E: any_E}).diff(*(any_E if each == E else each for each in by))
    constant, varying = sp.expand(derivative).as_independent(any_E, as_Add=True)
    in_f = sp.factor(varying.subs(any_E, E_from_f)).subs(any_f - 1, -any_rest)
    return sp.factor(constant) + in_f.xreplace({any_f: f, any_rest: 1 - f})


by_E, by_z = derivative_of_term(E), derivative_of_term(z)
by_E_E, by_E_z, by_z_z = derivative_of_term(E, E), derivative_of_term(E, z), derivative_of_term(z, z)
table(
    ["by", "$E$", "$z$", "$E$ twice", "$E$ and $z$", "$z$ twice"],
    [[r"derivative of $\lambda$", by_E, by_z, by_E_E, by_E_z, by_z_z]],
)

# %% [markdown]
# Next, how does $E$ move with one free energy? Directly, if the window has that letter, and through $g$, if
# it has T. The result, $u_{i\alpha}$, measures a surplus of $\alpha$ over T, and will be in every formula
# from here on. Only the part through $g$ has a second derivative, and only within one column.


# %%
def u(i, letter):
    return named("u_{%s %s}", S(i, letter) - q[i, letter] / q[i, T] * S(i, T), i, letter)


E_curvature = KroneckerDelta(i, j) * S(i, T) * g_curvature


# %% jupyter={"source_hidden": true}
def shown(*facts):
    assert all(facts)
    show([fact.statement for fact in facts])


COLUMN, OTHER_COLUMN = within(i, 1, ell), within(j, 1, ell)
ONE, OTHER = COLUMN + ALPHA, OTHER_COLUMN + BETA
APART = [*ONE, *OTHER, sp.Ne(i, j)]
show(u(i, alpha), "=", u(i, alpha).formula)
shown(
    proved(derivative(E, one), u(i, alpha), WINDOW + ONE),
    proved(derivative(E, one, other), E_curvature, WINDOW + ONE + OTHER),
)

# %% [markdown]
# The chain rule does the rest. The first derivative is the **score**: a window pushes on the energies of its
# own letters, with a force $f$. The second has two parts. One comes from the change in $f$, and couples any
# two columns. The other comes from the curvature of the constraint.

# %%
score = by_E * u(i, alpha)
through_f, through_g = by_E_E * u(i, alpha) * u(j, beta), by_E * E_curvature
mixed = by_E_z * u(i, alpha)

# %% [markdown]
# Summed over the windows, these are the paper's derivatives by the energies. It first gives them with the
# derivatives of $g$ left standing.


# %% jupyter={"source_hidden": true}
def g_derivative(*parameters):
    column = parameters[0][0]
    return derivative(named("g_{%s}", -sp.log(q[column, T] / p[T]), column), *parameters)


def claim_derivative(equation, by, summand, given, note="Signs restored."):
    right = -over_windows(-summand) if summand.as_coeff_Mul()[0] < 0 else over_windows(summand)
    fact = proved(derivative(likelihood, *by), right, WINDOWS + given)
    claim("binding", equation, "holds", printed=fact, note=note)


with_g = {u(*each): S(*each) + g_derivative(each) * S(each[0], T) for each in (one, other)}
with_g[g_curvature] = g_derivative(one, other_within)
claim_derivative("B.3", [one], score.xreplace(with_g), ONE)
claim_derivative("B.4", [one, other], (through_f + through_g).xreplace(with_g), ONE + OTHER)

# %% [markdown]
# With the slope and the curvature of $g$ put in, the brackets become $u$. Between two different columns only
# the first part is left.

# %% jupyter={"source_hidden": true}
claim_derivative("B.7", [one, other], through_f + through_g, ONE + OTHER)
claim_derivative(
    "B.12",
    [one, other],
    through_f,
    APART,
    note=r"Signs restored. The text we read has $\Delta$ for $\epsilon$ on the left.",
)

# %% [markdown]
# And these are its derivatives by the fugacity. Keep in mind the $u$ in the second, with its term in T, and
# the square on $f$ in the third.

# %% jupyter={"source_hidden": true}
claim_derivative("B.14", [z], by_z, [])
claim_derivative(
    "B.15", [one, z], mixed, ONE, "Signs restored. The paper's bracket has a site's probabilities."
)
claim_derivative("B.16", [z, z], by_z_z, [])

# %% [markdown]
# ## Within one column
#
# A window has exactly one letter in a column. So $S_{i\alpha}S_{iT}=0$ and
# $S_{i\alpha}S_{i\beta}=\delta_{\alpha\beta}S_{i\alpha}$, and the product of two $u$ loses its cross terms.

# %%
u_squared = KroneckerDelta(alpha, beta) * S(i, alpha) + q[i, alpha] * q[i, beta] / q[i, T] ** 2 * S(i, T)
shown(proved(u(i, alpha) * u(i, beta), u_squared, ALPHA + BETA))

# %% jupyter={"source_hidden": true}
claim_derivative(
    "B.9",
    [one, other_within],
    by_E_E * u_squared + by_E * S(i, T) * g_curvature,
    ONE + BETA,
)

# %% [markdown]
# At the fitted motif this gets shorter still. The likelihood equation (23) says that $q_{i\alpha}$ is
# proportional to the weighted count $\sum_x fS_{i\alpha}$, so a ratio of two $q$ is a ratio of two counts.
# Then all the terms that are linear in $f$ cancel.


# %% jupyter={"source_hidden": true}
def count(letter):
    return over_windows(f * S(i, letter))


def b10_with(denominator):
    middle = named(
        r"\frac{%s\;%s}{%s}", count(T) * count(alpha) / denominator, count(T), count(alpha), denominator
    )
    return prove(equal(q[i, alpha] / q[i, T] * count(T), middle), FITTED, model=AT_A_FIT)


# A point that solves (23): each window is one letter repeated, and q is the background.
AT_A_FIT = {
    ell: SMALL[ell],
    T: SMALL[T],
    L: lambda point: point(T) * (point(T) + 1) // 2,
    p: lambda point, letter: letter / point(L),
    q: lambda point, i, letter: point(p[letter]),
    letters: lambda point, x, i: sp.ceiling((sp.sqrt(8 * x + 1) - 1) / 2),
}
likelihood_equation = [equal(count(letter), q[i, letter] * over_windows(f)) for letter in (alpha, T)]
FITTED = [T >= 2, *WINDOWS, *ONE, *likelihood_equation]
claim(
    "binding",
    "B.10",
    "corrected",
    printed=b10_with(count(1)),
    derived=b10_with(count(T)),
    misprint="A denominator counts the wrong letter",
    note="The denominator must count T and not A, which is letter 1, and over all windows. It then cancels, and leaves the paper's right side.",
)
b11 = equal(derivative(likelihood, one, other_within), -over_windows(f**2 * u_squared))
assert proved(*b11.args, WINDOWS + ONE + BETA).failed
claim(
    "binding",
    "B.11",
    "holds",
    printed=prove(b11, FITTED + BETA, model=AT_A_FIT),
    note="At a solution of the likelihood equation (23), as the paper says. At the true parameters the two sides agree only on average. Signs restored.",
)

# %% [markdown]
# ## The information of the mixture
#
# So far every formula needs a sequence. The information is an average over all the sequences that might have
# been: the variance of the score. In the window mixture the $L$ windows are independent, and $N=Lz/(1+z)$ of
# them are sites on average. So we need only two kinds of average, each a sum over the $T^\ell$ words.


# %%
def site_mean(H):
    return named(r"\left\langle %s\right\rangle_\text{site}", WordSum(in_site * H, s, ell, T), H)


def background_mean(H):
    return named(r"\left\langle %s\right\rangle_\text{bg}", WordSum(in_background * H, s, ell, T), H)


N = named("N", L * z / (1 + z))


def total(H):
    return N * site_mean(H) + (L - N) * background_mean(H)


def information(first, second):
    """The variance of the score, in L independent windows."""
    scores = derivative(sp.log(mixture), first) * derivative(sp.log(mixture), second)
    variance = L * WordSum(mixture * scores, s, ell, T)
    return named(r"\mathcal I\left(%s, %s\right)", variance, label(first), label(second))


# %% [markdown]
# **Lemma 1.** A site's probability is a product over its columns. So the sum over words can be exchanged with
# that product, and taken one column at a time. Every column that we do not look at sums to 1. Here $i\ne j$.

# %% jupyter={"source_hidden": true}
MIXTURE = [equal(Sum(p[gamma], (gamma, 1, T)), 1), equal(Sum(q[every, gamma], (gamma, 1, T)), 1)]
ANY_ONE, ANY_OTHER = COLUMN + within(alpha, 1, T), OTHER_COLUMN + within(beta, 1, T)
shown(
    proved(site_mean(S(*one)), q[one], MIXTURE + ANY_ONE),
    proved(site_mean(S(*one) * S(*other)), q[one] * q[other], [*MIXTURE, *ANY_ONE, *ANY_OTHER, sp.Ne(i, j)]),
)

# %% [markdown]
# **Lemma 2.** Weighting a window by $f$ picks out the sites, since $f$ is the chance of being one. With Lemma
# 1, whatever is linear in $f$ and holds a $u$ averages to zero, for $u$ has mean zero over sites.

# %% jupyter={"source_hidden": true}
shown(
    proved(mixture * f, z / (1 + z) * in_site, WINDOW),
    proved(site_mean(u(*one)), 0, MIXTURE + ONE),
    proved(site_mean(u(*one) * u(*other)), 0, MIXTURE + APART),
)

# %% [markdown]
# Now multiply two scores. For two energies the product is $f^2u_{i\alpha}u_{j\beta}$. Within a column we have
# already shortened that. Between columns, Lemma 2 lets us add $-fu_{i\alpha}u_{j\beta}$ for nothing, which
# makes it minus the second derivative. The same happens in the row of $z$. The paper calls the results $A$,
# $C$ and $D$. (This $C$ is not the constant in the likelihood, nor this $D$ the specificity.)

# %%
A_within, A_between, C, D = by_E**2 * u_squared, -through_f, -mixed, -by_z_z

# %% [markdown]
# **Theorem.** For any width and alphabet, their averages are the information. In the next three claims
# $\langle H\rangle$ is the mean in the mixture. On its way from the appendix to the main text, $C$ lost its
# term in T.


# %% jupyter={"source_hidden": true}
def mean(H):
    return named(r"\left\langle %s\right\rangle", WordSum(mixture * H, s, ell, T), H)


def averages_to(first, second, name, H, given):
    labelled = named(r"\underbrace{%s}_{" + name + "}", H, H)
    return proved(information(first, second), L * mean(labelled), MIXTURE + given)


claim(
    "binding",
    28,
    "holds",
    printed=averages_to(one, other_within, r"A_{i\alpha,i\beta}", A_within, ONE + BETA)
    & averages_to(one, other, r"A_{i\alpha,j\beta}", A_between, APART),
    note=r"Signs restored. Only the second line needs $i\ne j$. $A$ is minus the curvature on average, which is how (27) uses it, and not window by window.",
)
printed_C = C.xreplace({u(i, alpha): S(i, alpha)})
assert averages_to(one, z, "C", -printed_C, ONE).failed  # so no lost sign decides the verdict
claim(
    "binding",
    31,
    "corrected",
    printed=averages_to(one, z, r"C_{i\alpha}", printed_C, ONE),
    derived=averages_to(one, z, r"C_{i\alpha}", C.xreplace({u(i, alpha): u(i, alpha).formula}), ONE),
    error="The information between an energy and the fugacity loses its term in T",
    note="The term in $S_{iT}$, which (B.15) has, is missing. The printed form fails with either sign.",
)

# %% [markdown]
# And $D$ lost its square, which matters more than it looks (Exercise 2).

# %% jupyter={"source_hidden": true}
claim(
    "binding",
    33,
    "corrected",
    printed=averages_to(z, z, "D", f / z**2 - 1 / (1 + z) ** 2, []),
    derived=averages_to(z, z, "D", D, []),
    error="The information on the fugacity loses a square",
    note="The square on $f$, which (B.16) has, is missing, so the density seems far better known than it is. Sign and fraction bars restored.",
)

# %% [markdown]
# Splitting each mean into sites and background gives the paper's main equations. It writes
# $\mathcal I^{-1}$ on their left, where its own definition (12) has $\mathcal I$. That is one clash of
# notation, which we met in notebook 3, and it changes nothing once you know.


# %% jupyter={"source_hidden": true}
def inverse_entry(point, i, alpha, j, beta):
    """An entry of the inverse of the information, whose last row is that of z. Column 0 stands for z."""
    free = [*product(range(1, point(ell) + 1), range(1, point(T))), (0, 0)]
    table_of_q = [[point(q[m, c]) for c in range(1, point(T) + 1)] for m in range(1, point(ell) + 1)]
    matrix = sp.Matrix(
        reference.mixture_information(table_of_q, [point(p[c]) for c in range(1, point(T) + 1)], point(z))
    )
    if matrix.rank() < len(free):
        raise ZeroDivisionError
    return matrix.inv()[free.index((i, alpha)), free.index((j, beta))] / point(L)


inverse = defined("inverse", inverse_entry)


def claim_inverse(equation, entries, remark):
    """Each entry is a pair of parameters, the right side for them, and its hypotheses."""
    pair, right, given = entries[0]
    indices = sp.flatten((0, 0) if each == z else each for each in pair)
    as_inverse = named(r"\mathcal I^{-1}\left(%s, %s\right)", inverse(*indices), *map(label, pair))
    claim(
        "binding",
        equation,
        "corrected",
        printed=proved(as_inverse, right, MIXTURE + given),
        derived=[proved(information(*pair), right, MIXTURE + given) for pair, right, given in entries],
        misprint="The information is written as its inverse",
        note=f"{remark} This is exact for independent windows, and approximate for the HMM.",
    )


claim_inverse(
    27,
    [
        ((one, other), total(named(r"A_{i\alpha,j\beta}", A_between)), APART),
        ((one, other_within), total(named(r"A_{i\alpha,i\beta}", A_within)), ONE + BETA),
    ],
    r"$A$ is that of (28), and only the first line needs $i\ne j$.",
)
claim_inverse(30, [((one, z), total(named(r"C_{i\alpha}", C)), ONE)], "$C$ is the corrected (31).")
claim_inverse(32, [((z, z), total(named("D", D)), [])], "$D$ is the corrected (33).")

# %% [markdown]
# The appendix says the same in one line: the information is minus the mean curvature.

# %% jupyter={"source_hidden": true}
mean_curvature = L * mean(derivative(named(r"\lambda", term), one, other))
claim_inverse("B.8", [((one, other), -mean_curvature, ONE + OTHER)], "Sign and average restored.")

# %% [markdown]
# ## From the mixture to a real sequence
#
# In a real sequence the windows overlap. The paper splits them in two by the hidden state $\sigma_x$ of their
# first base: 1 if a site starts there, and otherwise 0, or a later column of a site. That is safe for any
# quantity $H_x$, so long as "background" takes in those later columns.

# %% jupyter={"source_hidden": true}
H, state = sp.IndexedBase("H", real=True), sp.IndexedBase("sigma", integer=True)
PATH = [state[every] >= 0, state[every] <= ell]


def where_state_is(column):
    return Sum(KroneckerDelta(state[x], column) * H[x], (x, 1, L))


def split_with(rest):
    sites = named(r"\underbrace{%s}_\text{sites}", where_state_is(1), where_state_is(1))
    others = named(r"\underbrace{%s}_\text{background}", rest, rest)
    return prove(equal(Sum(H[x], (x, 1, L)), sites + others), given=PATH)


assert split_with(where_state_is(0)).failed
claim(
    "binding",
    "B.17",
    "holds",
    printed=split_with(where_state_is(0) + Sum(where_state_is(k), (k, 2, ell))),
    note='"Background" has to mean every window at which no site starts. With state 0 alone, the equation is false.',
)

# %% [markdown]
# The next step is not safe. It treats every window of the second sum as background DNA. But each site is
# partly covered by $2(\ell-1)$ other windows. To see them, take a motif of two columns, and find the true
# chance of the window AC from the HMM's transfer matrices, at a density of $\rho$ sites per base.

# %%
rho, (p_A, p_C) = sp.Symbol("rho", positive=True), chances[:2]
q_1A, q_1C, q_2A, q_2C = sp.symbols("q_1A q_1C q_2A q_2C")
rate = hard_rods.switching_rate(rho, 2)
moves = sp.Matrix([[1 - rate, rate, 0], [0, 0, 1], [1, 0, 0]])
stationary = sp.Matrix([[1 - 2 * rho, rho, rho]])
assert same(stationary * moves, stationary)

true_chance = sum(stationary * sp.diag(p_A, q_1A, q_2A) * moves * sp.diag(p_C, q_1C, q_2C))
assumed_chance = rho * q_1A * q_2C + (1 - rho) * p_A * p_C
show(r"P(AC) - P_\text{assumed}(AC) =", sp.factor(true_chance - assumed_chance))

# %% [markdown]
# The difference is of order $\rho$, like the sites' own share. It is made of two shifted windows, one that
# ends in a site's first column and one that begins in its last. In general, let $P_d$ be the law of the window
# that starts $d$ bases after a lone site. It is a site's at $d=0$, and the background's once $|d|\ge\ell$. So
# all that the paper leaves out is the excess of the $P_d$ in between.

# %% jupyter={"source_hidden": true}
beyond = sp.Symbol("m", integer=True, nonnegative=True)


def shifted(d):
    """The law of the window that starts d bases after a lone site."""
    inside = Sum(KroneckerDelta(j, k + d), (j, 1, ell))
    return named("P_{%s}", Product(inside * q[k + d, s[k]] + (1 - inside) * p[s[k]], (k, 1, ell)), d)


excess = (q_1C * p_A - p_A * p_C) + (q_2A * p_C - p_A * p_C)  # of AC, at d = -1 and d = 1
example = dict.fromkeys([p_A, p_C], sp.Rational(1, 4)) | dict.fromkeys([q_1A, q_2A], sp.Rational(7, 10))
example |= dict.fromkeys([rho, q_1C, q_2C], sp.Rational(1, 10))
claim(
    "binding",
    "B.18",
    "conditional",
    printed=r"\sum_x H(S_x) \approx N\langle H\rangle_\text{site} + (L-N)\langle H\rangle_\text{bg}",
    condition="The windows that partly cover a site look like background.",
    steps=[
        proved(shifted(0), in_site, []),
        proved(shifted(ell + beyond), in_background, []),
        proved(shifted(-ell - beyond), in_background, []),
        same(
            true_chance, assumed_chance + rho * excess, "the true chance, and the assumed one plus the excess"
        ),
    ],
    without_condition=same(true_chance.subs(example), assumed_chance.subs(example), "the chance of AC"),
    counterexample=r"A uniform background, $\rho=1/10$, and a motif of two columns, each with 7/10 on A and 1/10 on C.",
    method=r"An approximation. The windows at $d=0$ and at $|d|=\ell+m$ are proved for any width and any $m\ge0$. For two columns, the rest is exactly what the stationary HMM adds.",
    note="What is left out is of the same order in the density as what is kept. It matters for motifs that overlap themselves.",
)

# %% [markdown]
# What saves the paper is that $A$, $C$ and $D$ vary only through terms in $f$, and a shifted site is usually a
# poor match, with $f\approx0$. A run of one letter has no such luck, as we shall see.
#
# Overlap also changes the count of windows. Those too near a site can never hold one, and only the vacant
# ones compete with the sites. Putting a site into a vacant window multiplies the weight of a placement by
# $z$, so there are $N/z$ vacant windows on average.

# %% jupyter={"source_hidden": true}
n = sp.Symbol("n", integer=True)


def total_weight(point, length, power):
    return sum(
        point(z) ** len(starts) * len(starts) ** power for starts in reference.placements(length, point(ell))
    )


# On n bases, Z is the weight of all placements, and M counts each of them once for each of its sites.
Z, M = (
    defined(name, lambda point, n, power=power: total_weight(point, n, power))
    for power, name in enumerate("ZM")
)
no_room = assume("no site fits", equal(Z(n), 1) & equal(M(n), 0), [n < ell], {ell: SMALL[ell]})
last_base = [
    assume("the last base is free, or ends a site", equal(Z(n), Z(n - 1) + z * Z(n - ell - 1)), [n >= ell]),
    assume(
        "the same, counting sites", equal(M(n), M(n - 1) + z * (M(n - ell - 1) + Z(n - ell - 1))), [n >= ell]
    ),
]
is_one = prove(equal(Z(n), 1), [n < ell], [no_room])


def vacant(n, first=1, last=None):
    """The weight of the placements that leave window x free, with a base on each side, summed over x."""
    return Sum(Z(x - 2) * Z(n - x - ell), (x, first, n - ell + 1 if last is None else last))


# The vacancies obey the recursion of M / z. Far from the end that is Z's recursion, and near it Z is 1.
far = prove(
    equal(vacant(n).function, vacant(n - 1).function + z * vacant(n - ell - 1).function),
    [x <= n - 2 * ell],
    last_base[:1],
)
edge = n - 2 * ell
near = prove(equal(vacant(n, edge + 1), vacant(n - 1, edge + 1) + Z(n - ell - 1)), using=[is_one])
one_more = vacant(n - 1) + Z(n - ell - 1)
with_room = prove(
    equal(vacant(n), one_more + z * vacant(n - ell - 1)),
    [edge >= 0],
    [summed(far, x, 1, edge).at(n=n), near.at(n=n)],
)
without_room = prove(equal(vacant(n), one_more), [n >= ell, edge < 0], [is_one])
listed_vacancies = sum(
    z ** len(starts)
    for starts in reference.placements(9, 2)
    for window in range(8)
    if all(abs(window - start) > 2 for start in starts)
)
claim(
    "new",
    "Vacant windows",
    "holds",
    printed=prove(
        equal(M(n), z * vacant(n)),
        [n >= ell - 1],
        lambda earlier: [
            no_room,
            last_base[1],
            with_room.at(n=n),
            without_room.at(n=n),
            earlier(n=n - 1),
            earlier(n=n - ell - 1),
        ],
        induction=n,
    ),
    also=same(
        z * listed_vacancies, sum(z ** len(starts) * len(starts) for starts in reference.placements(9, 2))
    ),
    note="On $n$ bases, $Z$ is the weight of all placements, and $M$ counts each once for each of its sites. The sum counts each once for each vacant window, so the means are $N$ and $N/z$. This is the classical insertion identity for a gas. The library uses it in place of the $L-N$ of (27), (30) and (32).",
)

# %% [markdown]
# To leading order this is the paper's $L-N$. It is the better count at high density: with 20 columns and
# $\rho=0.01$, four windows in ten are excluded. It also keeps the odds of a site at $z$, as in the mixture.
# The result is then a multiple of a true Fisher matrix, and can never give a negative variance.
#
# ## The information in one site
#
# With $N$ sites and $N/z$ vacant windows, Lemma 2 merges the two averages into one over sites:
# $N\langle H\rangle_\text{site}+(N/z)\langle H\rangle_\text{bg}=N\langle H/f\rangle_\text{site}$. Both $A/f$ and
# $C/f$ are linear in $f$. So all that matters is the mean of $f$, given the letters in view. Call it $F$: *how
# sure we are, on average, of a true site with these letters.*


# %%
def F(*in_view):
    """The mean of f over the sites that have these (column, letter) pairs."""
    chosen = sp.prod(S(*each) / q[each] for each in in_view)
    return named(
        "F_{" + ",".join(["%s %s"] * len(in_view)) + "}", site_mean(f * chosen), *sp.flatten(in_view)
    )


def per_site(H):
    """The mean of H/f over sites: each indicator becomes its q, and f becomes the F of those letters."""
    indicators = {each: sp.Dummy() for each in [one, (i, T), other, (j, T)]}
    opened = H.xreplace({u(*each): u(*each).formula for each in (one, other)})
    polynomial = opened.xreplace({S(*each): indicators[each] for each in indicators} | {f: any_f}) / any_f
    result = 0
    for part in sp.Add.make_args(sp.expand(polynomial)):
        in_view = [each for each in indicators if part.has(indicators[each])]
        result += part.xreplace({indicators[each]: q[each] for each in in_view} | {any_f: F(*in_view)})
    return result


one_column = per_site(A_within)
two_columns = sp.collect(per_site(A_between), q[one] * q[other])
energy_and_fugacity = sp.collect(per_site(C), q[one] / z)
# D/f also holds 1/f, whose mean over sites is 1 + 1/z.
fugacity_alone = D.coeff(f, 2) * F() + sp.factor(D.coeff(f, 0) * (1 + 1 / z))

# %% jupyter={"source_hidden": true}
claim(
    "new",
    "The information in one site",
    "holds",
    printed=[
        proved(site_mean(named(name, H) / f), result, MIXTURE + given)
        for name, H, result, given in [
            (r"A_{i\alpha,i\beta}", A_within, one_column, ONE + BETA),
            (r"A_{i\alpha,j\beta}", A_between, two_columns, APART),
            (r"C_{i\alpha}", C, energy_and_fugacity, ONE),
            ("D", D, fugacity_alone, []),
        ]
    ],
    note="A subscript on $F$ names the letters in view.",
)

# %% [markdown]
# Read these with every $F=1$, as when the sites are known. The second and third vanish, and the first is the
# information of plain counting (Exercise 1). Doubt does two things. It scales the first down, and it couples
# the columns, because a letter in one column changes our belief in the whole site. These four expressions are
# what the library computes with.

# %% jupyter={"source_hidden": true}
views = {"f": [], "f_a": [one], "f_last": [(i, T)]}
views |= {
    f"f_{m}_{n}": [here, there]
    for m, here in [("a", one), ("last", (i, T))]
    for n, there in [("b", other), ("last", (j, T))]
}
doubts = {name: (sp.Symbol(name), 0, 1) for name in views}
ranges = doubts | {"q_a": (q_a, 0, 1), "q_b": (q_b, 0, 1), "q_last": (q_last, 1e-100, 1)}
ranges |= {"same": (twice, 0, 1), "fugacity": (z, 1e-100, 1e6)}


def export(name, entry, arguments, doc):
    in_symbols = entry.xreplace(plain | {F(*views[each]): doubts[each][0] for each in views})
    chosen = {each: ranges[each] for each in arguments.split()}
    formulas.export(name, in_symbols, equation="(27)-(33), corrected", doc=doc, **chosen)


export(
    "one_column",
    one_column,
    "q_a q_b q_last f_a f_last same",
    "The information per site on two energies of one column. Each `f` is the mean Fermi function of the sites that have that letter; `same` is 1 for one base twice, else 0.",
)
export(
    "two_columns",
    two_columns,
    "q_a q_b f_a_b f_a_last f_last_b f_last_last",
    "The information per site on energies of two columns. Each `f` is the mean Fermi function of the sites that have those two letters.",
)
export(
    "energy_and_fugacity",
    energy_and_fugacity,
    "q_a f_a f_last fugacity",
    "The information per site on an energy and the fugacity.",
)
export(
    "fugacity_alone",
    fugacity_alone,
    "f fugacity",
    "The information per site on the fugacity, from the mean Fermi function of all sites.",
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
    words = np.array(list(product(range(4), repeat=model.width)))
    site = pwm[np.arange(model.width), words].prod(axis=1)
    vacant = model.background.probabilities[words].prod(axis=1) / fugacity
    fermi = (site / (site + vacant))[:, None]
    S = np.eye(4)[words]
    u = (S[:, :, :3] - pwm[:, :3] / pwm[:, 3:] * S[:, :, 3:]).reshape(len(words), -1)
    scores = np.hstack([-fermi * u, fermi / fugacity - 1 / (1 + fugacity)])
    return model.density * scores.T @ ((site + vacant)[:, None] * scores)


tata = jaspar("TBP", 1e-3, background=[0.3, 0.2, 0.15, 0.35])
listed = by_enumeration(tata)
scale = np.sqrt(np.outer(listed.diagonal(), listed.diagonal()))  # so that small entries count too
agreement = close(tata.expected_information(method="virial") / scale, listed / scale, atol=1e-9)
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

# %% jupyter={"source_hidden": true}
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

# %% jupyter={"source_hidden": true}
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

# %% jupyter={"source_hidden": true}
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

# %% jupyter={"source_hidden": true}
dilute = [np.median(ratios[name, density]) for name in NAMES if name != "ZNF384" for density in (1e-3, 1e-4)]
repeat = [ratios["ZNF384", density].min() for density in DENSITIES]
median_ratio = sp.Symbol(
    r"\operatorname{median}_{i\alpha}\ \sigma_\text{virial}(q_{i\alpha})/\sigma_\text{exact}(q_{i\alpha})"
)
accurate = abs(median_ratio - 1) <= sp.Rational(1, 20)
claim(
    "new",
    "Accuracy of virial error bars",
    "conditional",
    printed=accurate,
    condition=r"A site can be told from its own shifted copies, and $\rho\le10^{-3}$.",
    test=lambda line: that(all(line.subs(median_ratio, each) for each in dilute), "six motifs"),
    without_condition=close(np.median(ratios["ZNF384", 1e-4]).round(1), 1, "a run of A", rtol=0, atol=0.05),
    method="The corrected (27)-(33), with $N/z$ background windows, against the exact expected information, for seven JASPAR motifs on one strand. Measured, not proved.",
    note="For a run of A, some virial error bars are less than a third of the exact ones at every density tried.",
)
assert max(repeat) < 1 / 3

# %% [markdown]
# ## What this notebook verified
#
# The derivatives of appendix B are right, apart from one denominator. The main text writes the matrix as its
# inverse, which is harmless. It drops a term from (31) and a square from (33), which is not. Once repaired, the
# formulas are exact for independent windows, at any width and for any alphabet.
# On real motifs they give error bars good to a few percent at low density, unless a site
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
q_free = q_of_dna[:3]
q_rest = 1 - sum(q_free)
block = sp.Matrix(
    3, 3, lambda m, n: fisher_entries.one_column(q_free[m], q_free[n], q_rest, 1, 1, int(m == n))
)
by_energy = -sp.diag(*q_free)  # dq / d eps
covariance = by_energy * block.inv(method="LU") * by_energy
assert same(covariance.diagonal(), [each * (1 - each) for each in q_free])

# %% [markdown]
# **Exercise 2 (moderate).** How much does the lost square in (33) matter? The printed $D$ averages to
# $1/(z(1+z)) - 1/(1+z)^2$ per window, whatever the motif. Prove this with Lemma 2. Then put that
# value into the matrix of ZNF354C at $\rho=10^{-3}$, and compare the standard errors of $z$.

# %% tags=["solution"] jupyter={"source_hidden": true, "outputs_hidden": true}
# The mean of f is the fraction of windows that are sites. So the printed D gives the information of
# counting known sites, and forgets that they are hidden.
per_window = 1 / (z * (1 + z)) - 1 / (1 + z) ** 2
assert proved(mean(f / z**2 - 1 / (1 + z) ** 2), per_window, MIXTURE)

short = models["ZNF354C", 1e-3]
corrected = short.expected_information(method="virial")
misprinted = corrected.copy()
misprinted[-1, -1] = per_window.subs(z, short.fugacity)
shrinkage = np.sqrt(np.linalg.inv(misprinted)[-1, -1] / np.linalg.inv(corrected)[-1, -1])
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
