# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 4. The virial expansion
#
# A transcription factor has one site in every 1,000 bases, and a site is about ten bases long. Two sites,
# dropped at random, would hardly ever collide. So why keep the rule that they may not overlap? Without it
# every window is on its own, and the likelihood is a plain sum. Guess how large the error is: a hundredth of
# a nat per site, perhaps? For some real motifs that is right. For others it is several hundred times too
# small.
#
# **Goals.** Expand the log partition function in powers of the fugacity, to any order, and find where the
# series converges. Derive the paper's simple likelihood and its equations for a fit. Learn what must be small for them to work.
#
# **Prerequisites.** Window weights, the partition function, the Fermi function and Baum-Welch, from
# [notebook 2](02_hard_rods.ipynb). Taylor series and Lagrange multipliers.
#
# **Time.** About 75 minutes.
#
# **Verified here.** Proved for every length, width and alphabet: the second and third terms of the series, every
# term for equal weights, and equations (22), (23), (25) and (26). The truncations (19) to (21) have their
# coefficients checked and their remainders measured. Two failures, on sequences drawn from JASPAR motifs.

# %%
from functools import cache

import matplotlib.pyplot as plt
import numpy as np
import sympy as sp
from IPython.display import display
from sympy import Derivative, KroneckerDelta, Product, Sum
from sympy.polys.ring_series import rs_log, rs_pow, rs_series_inversion

from hmmlib import SiteModel, data
from hmmlib.derivation import (
    Formulas,
    Parameter,
    WordSum,
    assume,
    claim,
    close,
    defined,
    differentiated,
    equal,
    every,
    named,
    prove,
    same,
    show,
    slider,
    summed,
    table,
    verified,
)
from hmmlib.formulas import hard_rods, rod_steps
from hmmlib.plots import COLOURS, use_style
from hmmlib.reference import sites as reference
from hmmlib.sites import virial

use_style()
formulas = Formulas("virial", notebook="04_virial_expansion")

# %% [markdown]
# ## Forgetting that rods are hard
#
# Window $x$ has the weight $w_x=e^{-E_x}$, and a site there contributes the factor $y_x=zw_x$. The partition
# function $Z$ sums the product of these factors over every allowed placement of sites. Two windows **clash** if
# their starts are at most $\ell$ apart (notebook 2 called them competitors), and a placement is allowed if it
# has no clash.
#
# Either the last window is empty, or it holds a site and the $\ell$ windows before it are empty. That is the
# recursion of notebook 2. Here it is for three windows and $\ell=1$, beside the sum over *all* placements,
# clashing or not.


# %%
def partition(y, width):
    Z = [1] * (width + 1)
    for factor in y:
        Z.append(rod_steps.forward_step(Z[-1], factor, Z[-1 - width]))
    return Z[-1]


y = sp.symbols("y_1:9", positive=True)
Z, independent = sp.expand(partition(y[:3], 1)), sp.prod(1 + factor for factor in y[:3])
show("Z =", Z)
show(independent, "- Z =", sp.expand(independent - Z))

# %% [markdown]
# The sum over all placements factorises, one bracket a window. It is too large by the placements that clash,
# and each of those has at least two sites. So the error is of order $z^2$, and at low density $z\approx\rho$.
# This is the paper's equation (19). In the theory of gases, a series in the density is called a **virial
# expansion**, and the product is its first term, the ideal gas.
#
# One caution. In a long record the two sides differ by a huge factor, because a clash somewhere is nearly
# certain. What stays small is the error in $\log Z$ per base. So it is $\log Z$ that we expand.
#
# ## The next two terms
#
# The right variable is not $y$ but the Fermi function $f=y/(1+y)$, the probability that a window would hold a
# site if it had no neighbours. Divide $Z$ by the product, and a simple meaning appears:
#
# $$\frac{Z}{\prod_x(1+y_x)} = P(\text{no clash}),$$
#
# if each window is filled independently with probability $f_x$.
#
# The log of this probability is everything that (19) leaves out. The probability has a recursion like that of
# $Z$: the last window is empty, or it is filled and the $\ell$ before it are not. To sort the terms by order,
# we multiply each $f$ by a marker $t$.

# %%
f, t = sp.IndexedBase("f", real=True), sp.Symbol("t")
small_f = sp.symbols("f_1:9", positive=True)


def no_clash(windows, width):
    """The probability of no clash, with each f marked by t."""
    filled = [t * each for each in small_f[:windows]]
    P = [sp.Poly(1, t, *small_f)] * (width + 1)
    for x, chance in enumerate(filled):
        gap = sp.prod(1 - before for before in filled[max(x - width, 0) : x])
        P.append(P[-1] * (1 - chance) + P[-1 - width] * (chance * gap))
    return P[-1].as_expr()


# %% [markdown]
# The probability is a polynomial, $1+c_1t+c_2t^2+\dots$. Sympy expands the log of any such polynomial once,
# and we put in our coefficients.

# %%
coefficients = dict(enumerate(sp.symbols("c_1:4"), 1))
log_series = sp.log(1 + sum(c * t**k for k, c in coefficients.items())).series(t, 0, 4)


def correction(windows, width):
    """The terms of order 1, 2 and 3 in the log of the probability of no clash."""
    P = no_clash(windows, width)
    ours = {c: P.coeff(t, k) for k, c in coefficients.items()}
    return [sp.expand(log_series.coeff(t, k).subs(ours)) for k in coefficients]


orders = correction(windows=4, width=2)
table(["order", r"term, for four windows and $\ell=2$"], enumerate(orders, 1))

# %% [markdown]
# There is no first-order term. The second has every pair of windows that clash. The third has two kinds of
# triple. In a **triangle**, such as 1, 2, 3, all three windows clash with one another. In a **chain**, such as 1,
# 2, 4, the middle one clashes with both ends, but the ends are clear of each other. Windows that are not
# linked by clashes never appear together: taking the log has removed them. These are Mayer's cluster terms.
# We read off their coefficients.

# %%
f_1, f_2, f_3, f_4 = small_f[:4]
pair = orders[1].coeff(f_1 * f_2)
triangle, chain = orders[2].coeff(f_1 * f_2 * f_3), orders[2].coeff(f_1 * f_2 * f_4)
table(["cluster", "coefficient"], [("pair", pair), ("chain", chain), ("triangle", triangle)])

# %% [markdown]
# The coefficients come from inclusion and exclusion. Each pair subtracts its own clash. A chain holds two
# clashes and so was subtracted twice: add it back once. A triangle holds three: add it back twice.
#
# To compute quickly, give each cluster to one of its windows. Let $R$ be the sum of $f$ over the next $\ell$
# windows, $Q$ the sum of their squares, and $B$ the sum over the $\ell$ windows behind. The pairs that start
# here sum to $fR$. The triples with this window in the middle, chains and triangles alike, sum to $fBR$. The
# triangles that start here sum to $f(R^2-Q)/2$.

# %%
here, R, Q, B = sp.symbols("f R Q B", nonnegative=True)
pair_term = pair * here * R
triple_term = chain * here * B * R + (triangle - chain) * here * (R**2 - Q) / 2

# %% [markdown]
# The term $fBR$ counts each triangle once, so the last term has to add only one more. We read the
# coefficients from a single small case. Do they hold for every width and length?
#
# ### The proof
#
# Add the windows one at a time, from the last to the first, and let $g(x)$ be what window $x$ adds to $\log Z$.
# Dividing the recursion by its first term gives
#
# $$e^{g(x)} = 1 + y_x\, e^{-[g(x+1) + \dots + g(x+\ell)]}.$$
#
# Write $g = g_1 t + g_2 t^2 + \dots$, and $G_1 t + G_2 t^2 + \dots$ for the sum in the exponent. The factor $y_x$
# is of first order, so each order of $g$ needs only the lower orders of $G$.

# %%
G_1, G_2 = sp.symbols("G_1 G_2")
adds = sp.log(rod_steps.forward_step(1, t * here / (1 - t * here), sp.exp(-G_1 * t - G_2 * t**2)))
by_order = {order: sp.expand(adds.diff(t, order).subs(t, 0) / sp.factorial(order)) for order in (1, 2, 3)}
table(["order $k$", "$g_k$"], by_order.items())

# %% [markdown]
# These three lines are all that the proof assumes, with $f = 0$ outside the $L$ windows. Put the first into the
# second, and both into the third.

# %% jupyter={"source_hidden": true}
ell, L, m = sp.symbols("ell L m", positive=True, integer=True, cls=Parameter)
d, h, i, j, k, n, s, x, alpha, beta = sp.symbols("d h i j k n s x alpha beta", integer=True)
power_series, marker = sp.ring("t", sp.QQ)
SMALL = {
    ell: lambda value: value.random.randint(1, 3),
    f: lambda value, x: sp.Rational(value.random.randint(1, 16), 17) if 1 <= x <= value(L) else 0,
}


def log_Z_from(value, first):
    """log Z of the windows from `first` on, as a series in t, from a list of placements."""
    odds = [sum((value(f[x]) * marker) ** power for power in (1, 2, 3)) for x in range(first, value(L) + 1)]
    listed = reference.placements(len(odds) + int(value(ell)) - 1, int(value(ell)))
    return rs_log(sum(sp.prod([odds[x] for x in xs], power_series.one) for xs in listed), marker, 4)


def share_of_order(order):
    return lambda value, x: sp.QQ.to_sympy(
        (log_Z_from(value, x) - log_Z_from(value, x + 1)).coeff(marker**order)
    )


def ahead(start, power=1):
    return Sum(f[start + h] ** power, (h, 1, ell))


def behind(reach):
    return Sum(f[x - h], (h, 1, reach))


def through_the_next(reach):
    return Sum(f[x + d] * named("R_{%s}", ahead(x + d), x + d), (d, 1, reach))


def over_windows(term):
    return Sum(term, (x, 1, L))


g = {order: defined(f"g_{order}", share_of_order(order)) for order in by_order}
exponent = {here: f[x], G_1: Sum(g[1](x + d), (d, 1, ell)), G_2: Sum(g[2](x + d), (d, 1, ell))}
steps = {
    order: assume(
        f"the recursion, at order {order}", equal(g[order](x), term.xreplace(exponent)), model=SMALL
    )
    for order, term in by_order.items()
}
no_window = assume("no window outside the sequence", equal(f[x], 0), [(x < 1) | (x > L)], SMALL)

R_x, Q_x, B_x = (
    named(f"{name}_{{%s}}", total, x)
    for name, total in zip("RQB", [ahead(x), ahead(x, 2), behind(ell)], strict=True)
)
second = prove(equal(g[2](x), f[x] ** 2 / 2 - f[x] * R_x), using=[steps[1], steps[2]], name="second order")
third = prove(
    equal(g[3](x), f[x] ** 3 / 3 + f[x] * (R_x**2 - Q_x) / 2 + f[x] * through_the_next(ell)),
    using=[steps[1], second, steps[3]],
    name="third order",
)
display(second, third)

# %% [markdown]
# The last term gives each triple to its first window. Summed over $x$, we may give it to its middle window
# instead. That is an induction on the distance $n$ that the first may lie behind.

# %% jupyter={"source_hidden": true}
overhanging = prove(
    equal(f[x - n] * f[x] * R_x, 0), [n >= 1, (x <= n) | (x > L)], [no_window, no_window.at(x=x - n)]
)
from_the_middle = prove(
    equal(over_windows(f[x] * through_the_next(n)), over_windows(f[x] * R_x * behind(n))),
    [n >= 0],
    [summed(overhanging, x, 1, n), summed(overhanging, x, L + 1, L + n)],
    induction=n,
    name="triples, by their middle window",
)
from_the_middle

# %% [markdown]
# The terms $f$, $f^2/2$ and $f^3/3$ are the series of $\log(1 + y) = -\log(1 - f)$. What remains are the two
# corrections that we guessed. Below, $[t^k]$ means the coefficient of $t^k$.

# %% jupyter={"source_hidden": true}
in_window_x = {here: f[x], R: R_x, Q: Q_x, B: B_x}
mayer = {
    order: prove(
        equal(
            named(rf"[t^{order}] \log Z", over_windows(g[order](x))),
            over_windows(f[x] ** order / order + term.xreplace(in_window_x)),
        ),
        using=lemmas,
    )
    for order, term, lemmas in [
        (1, sp.S.Zero, [steps[1]]),
        (2, pair_term, [second]),
        (3, triple_term, [third, from_the_middle.at(n=ell)]),
    ]
}
claim(
    "new",
    "Second and third Mayer terms",
    "holds",
    printed=[mayer[2], mayer[3]],
    also=same(
        no_clash(5, 2).subs(t, 1).subs({small_f[x]: y[x] / (1 + y[x]) for x in range(5)}),
        partition(y[:5], 2) / sp.prod(1 + factor for factor in y[:5]),
        "the chance of no clash and $Z$ over the product",
    ),
    note=r"The classical cluster expansion, for these rods. Its range is $\ell$, not $\ell-1$, because sites may not touch.",
)

# %% [markdown]
# We export the three terms. The library's `virial.log_partition` sums them over the windows of a sequence.

# %%
E, mu = sp.symbols("E mu", real=True)
formulas.export(
    "single_term",
    sp.log(1 + sp.exp(mu - E)),
    equation="(19)",
    doc="What a window adds to log Z when overlaps are ignored.",
    energy=(E, -800, 800),
    cutoff=(mu, -50, 50),
)
formulas.export(
    "pair_term",
    pair_term,
    equation="(19), second term",
    doc="The correction for pairs. `f` is a window's Fermi function, and `ahead` its sum over the next `width` windows.",
    f=(here, 0, 1),
    ahead=(R, 0, 1000),
)
formulas.export(
    "triple_term",
    triple_term,
    equation="(19), third term",
    doc="The correction for triples, from sums of the Fermi function, and of its square, over `width` windows.",
    f=(here, 0, 1),
    behind=(B, 0, 1000),
    ahead=(R, 0, 1000),
    squares_ahead=(Q, 0, 1000),
)

# %% [markdown]
# ## Measuring the order of the error
#
# If the series is right, then dividing $z$ by 10 divides the error by 100 after one term, by 1,000 after two,
# and by 10,000 after three. A wrong coefficient would spoil that at once. We test it on 2,000 random bases,
# with a weak motif of six columns. The smallest errors will be near $10^{-11}$, so we run the recursion in 60
# digits.


# %%
def letters_of(sequence):
    """A, C, G and T as 0, 1, 2 and 3."""
    return np.searchsorted(np.frombuffer(b"ACGT", np.uint8), np.frombuffer(sequence.encode(), np.uint8))


def window_weights(pwm, letters):
    """The weight of every window, against a uniform background."""
    windows = len(letters) - len(pwm) + 1
    weights = np.ones(windows)
    for i, column in enumerate(pwm):
        weights *= (4 * column)[letters[i : i + windows]]
    return weights


rng = np.random.default_rng(4)
weak_pwm = 0.2 + 0.2 * np.eye(4)[[0, 1, 2, 2, 3, 0]]
weak_weights = window_weights(weak_pwm, rng.integers(4, size=2000))
fugacities = np.geomspace(1e-4, 1e-2, 5)
exact = [float(sp.log(partition([sp.Float(z * w, 60) for w in weak_weights], 6))) for z in fugacities]
errors = {
    terms: np.array([virial.log_partition(weak_weights, z, 6, terms) for z in fugacities]) - exact
    for terms in (1, 2, 3)
}

# %% [markdown]
# On logarithmic axes each error is a straight line, and its slope is the order.

# %% jupyter={"source_hidden": true}
slopes = {
    terms: np.polyfit(np.log(fugacities[:3]), np.log(abs(error[:3])), 1)[0] for terms, error in errors.items()
}
for terms, error in errors.items():
    plt.loglog(
        fugacities,
        abs(error) / len(weak_weights),
        marker="o",
        label=f"after term {terms}: slope {slopes[terms]:.2f}",
    )
plt.xlabel("fugacity $z$")
plt.ylabel(r"error in $\log Z$ (nats per window)")
plt.legend()
plt.show()
claim(
    "new",
    "Orders of the virial error",
    "holds",
    printed=r"\log Z_{k\text{ terms}} - \log Z = O(z^{k+1}),\qquad k=1,2,3",
    steps=[*mayer.values(), close(list(slopes.values()), [2, 3, 4], "the slopes", rtol=0, atol=0.03)],
    method="The coefficients are proved. The remainder is measured against the exact recursion, for one sequence of "
    "2,000 bases and $z$ from $10^{-4}$ to $10^{-3}$.",
    note="The weights are held fixed as $z$ falls, and $zw$ is small in every window.",
)

# %% [markdown]
# ## Every order
#
# Listing clusters soon becomes hopeless, but the recursion for $g$ can be expanded as far as we like. That is how
# `virial.series` goes beyond three terms. We compare it with sympy's expansion of the probability of no clash,
# for eight windows with $f = 0.1, 0.2, \dots, 0.8$.

# %%
tenths = [sp.Rational(x, 10) for x in range(1, 9)]
polynomial = no_clash(8, 2).subs(dict(zip(small_f, tenths, strict=True)))
by_sympy = sp.log(polynomial).series(t, 0, 8)
by_library = virial.series([chance / (1 - chance) for chance in tenths], fugacity=1, width=2, terms=7)

assert close(by_library[1:], [by_sympy.coeff(t, order) for order in range(2, 8)])
table(
    ["order", "library", "sympy"],
    [(n, by_library[n - 1], float(by_sympy.coeff(t, n))) for n in range(2, 8)],
    digits=7,
)

# %% [markdown]
# These terms grow. Does the series converge at all? We can answer exactly when every weight is 1.
#
# ### Equal weights
#
# Notebook 2 showed that $Z$ then grows like $\lambda^L$, where $\lambda^{\ell+1} = \lambda^\ell + z$. We want
# $\log\lambda = \sum_k b_k z^k$. With $\lambda = 1 + u$, the equation reads $u = z\,(1 + u)^{-\ell}$. This is
# the form that **Lagrange's inversion theorem** solves: if $u = z\,\varphi(u)$, then the coefficient of $z^k$
# in $H(u)$ is $1/k$ times the coefficient of $u^{k-1}$ in $H'(u)\,\varphi(u)^k$.

# %%
z = Parameter("z", positive=True)
u, growth = sp.symbols("u lambda", positive=True)
(z_of_growth,) = sp.solve(growth ** (ell + 1) - rod_steps.forward_step(growth**ell, z, 1), z)
phi = sp.simplify(u / sp.factor(z_of_growth).subs(growth, 1 + u))
to_expand = sp.powsimp(sp.log(1 + u).diff(u) * phi**k)
show(r"\varphi =", phi, r"\qquad H' \varphi^k =", to_expand)

# %% [markdown]
# That is a plain power of $1 + u$. Its Taylor coefficients start at 1, and the $j$-th is the one before times
# a factor: the exponent that is left after $j - 1$ derivatives, over $j$. So $k\,b_k$ is a product of $k - 1$
# such factors, which is a binomial coefficient.

# %%
taylor_factor = sp.factor((to_expand.exp - (j - 1)) / j)
factor_j = named("r_{%s}", taylor_factor, j)
by_factors = Product(factor_j, (j, 1, k - 1)) / k
uniform_coefficient = (-1) ** (k - 1) * sp.binomial((ell + 1) * k - 1, k - 1) / k
show(factor_j, "=", taylor_factor, r",\qquad b_k =", by_factors, "=", uniform_coefficient)
table(
    ["$k$", "$b_k$"],
    [(order, sp.factor(sp.expand_func(uniform_coefficient.subs(k, order)))) for order in range(1, 5)],
)

# %% [markdown]
# We can prove this without Lagrange's theorem. Let $c(s, k)$ be the coefficient of $z^k$ in $\lambda^{-s}$.
# Dividing the equation for $\lambda$ by $\lambda^{s+\ell}$ gives $\lambda^{-s} = \lambda^{1-s} - z\lambda^{-s-\ell}$,
# a rule like that of Pascal's triangle. Differentiating it at $s = 1$ gives
# $(\log\lambda)' = \lambda^{-\ell} + (1 + 1/\ell)\, z\, (\lambda^{-\ell})'$. Compare coefficients in both, and
# solve the first by induction.


# %% jupyter={"source_hidden": true}
@cache
def inverse_growth(width):
    """1 / lambda to the tenth order, by iterating lambda = 1 + z / lambda**width."""
    found = power_series.one
    for _ in range(11):
        found = rs_series_inversion(1 + marker * rs_pow(found, int(width), marker, 11), marker, 11)
    return found


def coefficient(series, order):
    return sp.QQ.to_sympy(series.coeff(marker ** int(order)))


c = defined("c", lambda value, s, k: coefficient(rs_pow(inverse_growth(value(ell)), int(s), marker, 11), k))
b = defined("b", lambda value, k: -coefficient(rs_log(inverse_growth(value(ell)), marker, 11), k))
edges = assume(
    "λ is 1 at z = 0", equal(c(s, k), KroneckerDelta(k, 0)), [s >= 0, k >= 0, sp.Eq(s, 0) | sp.Eq(k, 0)]
)
pascal = assume("the equation for λ", equal(c(s, k), c(s - 1, k) - c(s + ell, k - 1)), [s >= 1, k >= 1])
of_the_log = assume(
    "the equation for λ, differentiated",
    equal(k * b(k), c(ell, k - 1) * (1 + (1 + 1 / ell) * (k - 1))),
    [k >= 1],
)
log_slope, power_slope = (
    each.diff(growth) / z_of_growth.diff(growth) for each in (sp.log(growth), growth**-ell)
)
assert same(log_slope, growth**-ell + (1 + 1 / ell) * z_of_growth * power_slope)
raney = prove(
    equal(c(s, k), (-1) ** k * s / ((ell + 1) * k + s) * sp.binomial((ell + 1) * k + s, k)),
    [s >= 1, k >= 0],
    [edges, pascal],
    induction=[k, s],
    name="the powers of λ",
)
display(pascal, of_the_log, raney)

# %% [markdown]
# A power series converges out to the nearest point where its function is singular. Here $z$ is a polynomial in
# $\lambda$, which can be inverted until $dz/d\lambda$ vanishes. There the largest eigenvalue meets a second
# one.

# %%
(turning_point,) = sp.solve(sp.simplify(z_of_growth.diff(growth) / growth**ell), growth)
radius = sp.simplify(-sp.factor(z_of_growth).subs(growth, turning_point))
show(r"\lambda =", turning_point, r"\qquad z = -z_c, \qquad z_c =", radius)

# %% [markdown]
# The ratio test confirms it: $|b_k / b_{k+1}|$ tends to $z_c$, which is about $1/(e\ell)$ for wide rods. The
# singular point is at a *negative* fugacity, where no gas can be. Nothing happens to the rods at $z = +z_c$,
# and yet their series stops converging there. We export the factor and the radius, and watch this for
# $\ell = 10$.

# %% jupyter={"source_hidden": true}
formulas.export_step(
    "uniform_factor",
    taylor_factor,
    equation="(19), to all orders",
    doc="With equal weights, the coefficient of z^order in log Z per base is the product of these for "
    "`index` from 1 to `order - 1`, over `order`.",
    order=k,
    index=j,
    width=ell,
)
without_overflow = sp.exp(-ell * sp.log(1 + 1 / ell)) / (ell + 1)
assert same(without_overflow, radius)
formulas.export(
    "uniform_radius",
    without_overflow,
    equation="(19), to all orders",
    doc="With equal weights, the fugacity up to which the series of log Z per base converges.",
    width=(ell, 1, 1000),
)

# %% jupyter={"source_hidden": true}
orders_shown, truncation = np.arange(1, 41), {}
for multiple in (0.6, 0.9, 1.2):
    at_z = multiple * virial.convergence_radius(10)
    pressure = float(sp.log(sp.nsolve(z_of_growth.subs(ell, 10) - at_z, growth, 1.0)))
    sums = np.cumsum(np.array(virial.uniform_coefficients(10, 40), float) * at_z**orders_shown)
    truncation[multiple] = abs(sums - pressure)
    plt.semilogy(orders_shown, truncation[multiple], ".-", label=f"$z = {multiple}\\,z_c$")
plt.xlabel("number of terms")
plt.ylabel(r"error in $\log\lambda$ (nats per base)")
plt.legend()
plt.show()
assert truncation[0.9][-1] < truncation[0.9][20] and truncation[1.2][-1] > truncation[1.2][20]


# %% jupyter={"source_hidden": true}
def by_recursion(width, terms):
    """The series of what one more window adds to log Z, far enough from the start of the box."""
    before, after = (sp.Poly(partition([sp.Poly(z)] * (width * terms + more), width)) for more in (0, 1))
    slope = (after.diff() * before - before.diff() * after) * (before * after).invert(sp.Poly(z**terms))
    return [slope.nth(n - 1) / n for n in range(1, terms + 1)]


def ratio_limit(width):
    order = sp.Symbol("k", positive=True, integer=True)
    term = uniform_coefficient.subs({ell: width, k: order})
    return sp.limit(sp.combsimp(-term / term.subs(order, order + 1)), order, sp.oo)


WIDTHS = (1, 2, 3)
in_closed_form = prove(equal(b(k), uniform_coefficient), [k >= 1], [of_the_log, raney])
claim(
    "new",
    "The virial series of equal weights",
    "holds",
    printed=[
        in_closed_form,
        prove(equal(b(k), by_factors), [k >= 1], [in_closed_form]),
        prove(
            equal(named(r"z'(\lambda_c)", z_of_growth.diff(growth).subs(growth, turning_point)), 0)
            & equal(named(r"z(\lambda_c)", z_of_growth.subs(growth, turning_point)), -radius)
        ),
    ],
    also=[
        same(
            [virial.uniform_coefficients(width, 8) for width in WIDTHS],
            [by_recursion(width, 8) for width in WIDTHS],
        ),
        same(
            [radius.subs(ell, width) for width in WIDTHS],
            limits := list(map(ratio_limit, WIDTHS)),
            "the radius",
        ),
        close([virial.convergence_radius(width) for width in WIDTHS], limits),
    ],
    method="The coefficients and the turning point are proved for any width and order. That the turning point sets "
    "the radius is confirmed by the ratio test, for widths 1 to 3.",
    note=r"$\log\lambda = \sum_k b(k)\, z^k$ is $\log Z$ per base. The turning point is $\lambda_c = \ell / (\ell + 1)$.",
)

# %% [markdown]
# ## Real motifs
#
# Now for sequences that hold real sites. We take four motifs from JASPAR, and mix each with 2% of uniform
# letters so that no energy is infinite. The background is uniform, and there is one strand. Before reading
# on, look at each motif's **consensus**, its likeliest word, and guess which will give trouble.


# %%
def jaspar(name, density):
    return SiteModel(0.98 * data.motif(name).pwm + 0.005, density, both_strands=False)


NAMES = ["CTCF", "TBP", "ZNF384", "EWSR1-FLI1"]
consensus = {name: "".join("ACGT"[base] for base in jaspar(name, 1e-3).pwm.argmax(axis=1)) for name in NAMES}
table(["motif", "consensus"], [(name, f"`{consensus[name]}`") for name in NAMES])

# %% [markdown]
# At each density we draw enough sequence for 200 sites. A model's `log_partition` gives the exact $\log Z$,
# or with `terms` the series.

# %%
SITES, DENSITIES = 200, [1e-4, 3e-4, 1e-3, 3e-3, 1e-2]


def errors_per_site(model):
    """Series minus exact log Z, after one, two and three terms."""
    sequence = model.sample(round(SITES / model.density), seed=1)
    log_Z = model.log_partition(sequence)
    return [(model.log_partition(sequence, terms) - log_Z) / SITES for terms in (1, 2, 3)]


per_site = {
    (name, density): errors_per_site(jaspar(name, density)) for name in NAMES for density in DENSITIES
}
table(
    ["motif", "one term", "two terms", "three terms"],
    [(name, *per_site[name, 1e-3]) for name in NAMES],
    digits=2,
)

# %% [markdown]
# These are errors in nats per site, at one site in 1,000 bases. For CTCF the guess was right. For the last
# two motifs the error is several nats, comparable to all the evidence that a site gives, and the third term
# makes it worse than the second. Each figure comes from one sequence, so the small ones are noisy. Move the
# slider to see whether a lower density helps. An error of order $\rho^2$ per base would be of order $\rho$
# per site, and would run parallel to the grey line.


# %% jupyter={"source_hidden": true}
def draw_errors(density):
    figure, (left, right) = plt.subplots(1, 2, figsize=(7.6, 3.6), sharey=True)
    for name, shape in zip(NAMES, "os^D", strict=True):
        left.loglog(DENSITIES, [per_site[name, each][0] for each in DENSITIES], marker=shape, label=name)
    left.plot(DENSITIES, DENSITIES, "-", color=COLOURS["grey"], linewidth=0.8, label=r"$\propto\rho$")
    left.axvline(density, color=COLOURS["orange"], linewidth=6, alpha=0.3)
    left.set(
        xlabel=r"density $\rho$ (sites per base)",
        ylabel="size of the error (nats per site)",
        title="one term",
    )
    figure.legend(loc="outside upper center", ncols=5)
    for terms, (shade, hatch) in enumerate([("0.25", ""), ("0.6", ""), ("white", "///")]):
        heights = [abs(per_site[name, density][terms]) for name in NAMES]
        right.bar(
            np.arange(4) + (terms - 1) / 4,
            heights,
            1 / 4,
            color=shade,
            hatch=hatch,
            ec="0.25",
            label=terms + 1,
        )
    right.set(xticks=range(4), xticklabels=NAMES, ylim=(1e-6, 1e3), title=rf"$\rho={density:g}$")
    right.legend(title="terms", loc="upper left", ncols=3, fontsize=8, title_fontsize=8)


slider(draw_errors, "the density", DENSITIES, start=1e-3)

# %% [markdown]
# For EWSR1-FLI1, which is a repeat of GGAA, a hundredfold drop in density barely helps. To see why, look at
# one site of each kind, set between random flanks. The bars are the exact probabilities that a site starts at
# each position. The dots are the Fermi functions, which is what independent windows believe.

# %% jupyter={"source_hidden": true}
flanks = ["".join(rng.choice(list("ACGT"), size=30)) for _ in range(2)]
figure, axes = plt.subplots(1, 2, figsize=(7.2, 2.8), sharey=True)
for ax, name in zip(axes, ["CTCF", "EWSR1-FLI1"], strict=True):
    model, sequence = jaspar(name, 1e-3), consensus[name].join(flanks)
    fermi = hard_rods.fermi(-np.log(window_weights(model.pwm, letters_of(sequence))), np.log(model.fugacity))
    posterior = model.posterior(sequence)[: len(fermi), 0]
    shifts = np.arange(len(fermi)) - 30
    ax.bar(shifts, posterior, color=COLOURS["sky"], label="exact")
    ax.plot(shifts, fermi, "o", color=COLOURS["vermilion"], markersize=3.5, label="Fermi function")
    ax.set(xlim=(-14.5, 14.5), ylim=(-0.05, 1.05), xlabel="shift from the site (bases)")
    ax.set_title(f"{name}: {posterior.sum():.1f} site, counted as {fermi.sum():.1f}")
axes[0].set_ylabel("probability of a site")
axes[0].legend(loc="center left", fontsize=8)
plt.show()

# %% [markdown]
# Shift GGAAGGAA... by four bases and it is still an excellent match. The exact model lets these windows
# compete for one site. Independent windows all claim it, and the site is counted several times.
#
# So the small parameter was never $\rho$. It is the product $f_xf_{x'}$ of windows that clash. A site that
# can be recognised at all has $f\approx1$, and then everything depends on whether its shifted copies have
# $f\approx0$. Sites are rare, but *good windows come in clumps*. We can now state (19) with the condition
# that it needs. The test is the order of the error per base as the density falls: it should be 2. We measure
# it for our weak motif, and for the repeat.


# %% jupyter={"source_hidden": true}
for density in (1e-4, 1e-3):
    per_site["weak", density] = errors_per_site(SiteModel(weak_pwm, density, both_strands=False))


def order_in_density(name):
    """The slope of the error per base against the density, between 1e-4 and 1e-3."""
    low, high = (density * per_site[name, density][0] for density in (1e-4, 1e-3))
    return np.log10(high / low)


claim(
    "binding",
    19,
    "conditional",
    printed=r"Z \approx \prod_x\left(1+ze^{-E_x}\right) + O(\rho^2)",
    condition=r"The remainder is read per base of $\log Z$, and no two overlapping windows both have $zw$ near 1 or above.",
    steps=[
        mayer[1],
        mayer[2],
        close(order_in_density("weak"), 2, "the order for a weak motif, and 2", rtol=0, atol=0.05),
    ],
    without_condition=close(
        round(order_in_density("EWSR1-FLI1"), 1), 2, "the order for a GGAA repeat", rtol=0, atol=0.05
    ),
    method="The first two coefficients are proved. The remainder is measured against the exact recursion, on sampled sequence.",
    note="A low density is not enough. For a motif that overlaps itself, the error is several nats per site at realistic densities. Signs restored.",
)

# %% [markdown]
# ## The virial likelihood
#
# Notebook 2 found that, with pinned ends, the probability of a sequence is $CZ$, where $C$ is the probability
# of the sequence together with the path that has no site. Taking logs and using (19) gives the paper's
# likelihood, (20).
#
# One sign needs care. Our copy of the text has lost its minus signs, so it shows neither the sign of $\log C$
# in (20) nor that of the value which (25) gives it. Only their product matters, and (B.13) and (26) fix that.
# The copy keeps its plus signs and has none in (20), so throughout we read (20) as *subtracting* $\log C$, as
# one does a normalising constant. That $C$ is the reciprocal of the old one. We test the formula with each
# $C$ on a tiny HMM with $\ell=1$, against a product of transfer matrices, to first order in the switching
# rate $a$. The sequence has five bases. Its first and last are in the background state, as in notebook 2, and
# its background probability is $P_0$.

# %%
a, P_0 = sp.symbols("a P_0", positive=True)
w = sp.symbols("w_1:4", positive=True)
moves = sp.Matrix([[1 - a, a], [1, 0]])
likelihood = sp.log(P_0 * (sp.prod(moves * sp.diag(1, weight) for weight in w) * moves)[0, 0])

fugacity, log_C = hard_rods.fugacity(a, 1), sp.log((1 - a) ** 4 * P_0)
window_sum = sum(sp.log(1 + fugacity * weight) for weight in w)


def to_first_order(expression, small):
    return [expression.diff(small, order).subs(small, 0) for order in (0, 1)]


def matches_likelihood(log_constant):
    return same(to_first_order(window_sum - log_constant, a), to_first_order(likelihood, a))


# %% jupyter={"source_hidden": true}
claim(
    "binding",
    20,
    "conditional",
    printed=r"\mathcal L \approx \sum_x\log\left(1+ze^{-E_x}\right) - \log C",
    condition="$C$ now means the reciprocal of the $C$ in (7) and (9).",
    steps=[mayer[1], matches_likelihood(-log_C)],
    without_condition=matches_likelihood(log_C),
    counterexample=r"With the $C$ of (9) and no sites, it gives $-\log P_0$ for $\log P_0$.",
    method="The logarithm of (7), with the first order of (19). The sign is tested on transfer matrices for five "
    "bases and width 1, with symbolic weights, to first order in $a$.",
    note=r"A matter of convention, not an error. The minus before $\log C$ is our reading of a lost sign, and goes with a positive (25). With the $C$ of (9), both signs are reversed and nothing else changes.",
)

# %% [markdown]
# For a long record the paper replaces the sum by averages: $N$ windows are sites, and $L-N$ are background.
# We write $\langle\cdot\rangle_\text{site}$ and $\langle\cdot\rangle_\text{bg}$ for the mean over the words
# of each kind. It takes $N=La$, which is the true number $\rho L$ to first order. We keep $\ell=1$, where a
# window is one letter, with probabilities $q$ in a site and $p$ elsewhere, and take the exact mean of (20) in
# the stationary chain.

# %%
stationary = sp.Matrix([[1, a]]) / (1 + a)
assert same(stationary * moves, stationary)
outside, inside = sp.symbols("p_A p_C p_G p_T", positive=True), sp.symbols("q_A q_C q_G q_T", positive=True)
gain = [sp.log(1 + z * q_b / p_b) for p_b, q_b in zip(outside, inside, strict=True)]
letter_law = [sum(stationary * sp.diag(*each)) for each in zip(outside, inside, strict=True)]
exact_mean = np.dot(letter_law, gain)
printed_mean = a * np.dot(inside, gain) + (1 - a) * np.dot(outside, gain)

# %% jupyter={"source_hidden": true}
true_density = named(r"\rho", rod_steps.density(a, ell))
claim(
    "binding",
    21,
    "conditional",
    printed=r"\mathcal L \approx N\langle\log(1+zw)\rangle_\text{site} + (L-N)\langle\log(1+zw)\rangle_\text{bg} - \log C",
    condition="$N=La$ is read to first order in $a$. The exact number is $La/(1+\\ell a)$.",
    steps=[
        prove(sp.And(L * true_density < L * a, L * true_density > L * a * (1 - ell * a))),
        same(to_first_order(printed_mean, a), to_first_order(exact_mean, a)),
    ],
    without_condition=same(printed_mean, exact_mean),
    counterexample="For width 1 the share of sites is $a/(1+a)$, and not $a$.",
    method="The number of sites is bounded for any width. The mean of (20) is taken exactly for width 1.",
    note="$C$ and its sign are those of (20). Wider motifs also need the condition of (B.18): windows that partly cover a site must look like background.",
)

# %% [markdown]
# For wider motifs, (21) treats a window that partly covers a site as background. So it ignores the very
# windows that (20) counts too often. Notebook 5 returns to this.
#
# There is one more difficulty. Having let in the placements that clash, we no longer have probabilities that
# sum to one. The paper repairs this by choosing a new $C$, and we can compute the constant that is needed. For
# each window, it is the mean of $1+zw$ over all the words $S$ that the background can write, in an alphabet of
# $m$ letters. The mean of $w$ is 1, because each column of the motif sums to 1.

# %% jupyter={"source_hidden": true}
p, q = sp.IndexedBase("p", positive=True), sp.IndexedBase("q", real=True)
S = sp.IndexedBase("S", integer=True)


def over_letters(term):
    return Sum(term, (beta, 1, m))


word_weight = named("w", Product(q[j, S[j]] / p[S[j]], (j, 1, ell)))
window_total = WordSum(Product(p[S[j]], (j, 1, ell)) * (1 + z * word_weight), S, ell, m)
claim(
    "binding",
    25,
    "holds",
    printed=prove(
        equal(named(r"\log C", L * sp.log(window_total)), L * sp.log(1 + z)),
        [equal(over_letters(p[beta]), 1), equal(over_letters(q[every, beta]), 1)],
    ),
    also=same(
        to_first_order(sp.log(1 + hard_rods.fugacity(a, ell)), a),
        to_first_order(-sp.log(1 - a), a),
        "this constant and the exact one, to first order",
    ),
    note="We read the lost sign as in (20), which subtracts this. With the $C$ of (9), both signs are reversed. The value is imposed by hand, as the paper says, and normalises each window separately, not the sequence.",
)

# %% [markdown]
# With this constant the model has become a **mixture**: each window is drawn on its own, from the motif with
# probability $z/(1+z)$, and otherwise from the background.
#
# ## The equations of a fit
#
# To fit the motif, maximise the virial likelihood over the energies $\epsilon_{i\alpha}$. Each column's
# probabilities $q_{i\alpha}=p_\alpha e^{-\epsilon_{i\alpha}}$ must sum to one, so each column gets a Lagrange
# multiplier $\lambda_i$. Write $S_{x,i}$ for letter $i$ of window $x$. The indicator $S_{xi\alpha}$ is 1 if that
# letter is $\alpha$, and 0 otherwise.

# %%
eps, multiplier = sp.IndexedBase("epsilon", real=True), sp.IndexedBase("lambda", real=True)
energy = named("E_{%s}", Sum(eps[j, S[x, j]], (j, 1, ell)), x)
fermi_function = named("f_{%s}", 1 / (1 + sp.exp(energy) / z), x)
window_terms = over_windows(sp.log(1 + z * sp.exp(-energy)))


def from_energy(column, letter):
    return p[letter] * sp.exp(-eps[column, letter])


def lagrangian(probability):
    return window_terms + Sum(multiplier[j] * (over_letters(probability(j, beta)) - 1), (j, 1, ell))


def votes_for(letter, column, vote):
    return over_windows(vote * named("S_{%s%s%s}", KroneckerDelta(S[x, column], letter), x, column, letter))


show(r"\Lambda =", lagrangian(from_energy))

# %% [markdown]
# Each window that has the letter $\alpha$ in column $i$ contributes its Fermi function to the derivative.

# %% jupyter={"source_hidden": true}
claim(
    "binding",
    24,
    "definition",
    printed=equal(fermi_function, fermi_function.formula),
    method=r"It names the Fermi function (10), with $z=e^\mu$.",
)
LETTERS = [S[every] >= 1, S[every] <= m]
AN_ENTRY = [*LETTERS, i >= 1, i <= ell, alpha >= 1, alpha <= m]
SOME_LETTERS = {
    S: lambda value, *at: value.random.randint(1, value(m)),
    eps: lambda value, *at: sp.log(sp.Rational(value.random.randint(1, 9), 4)),
}
gradient = prove(
    equal(
        Derivative(named(r"\Lambda", lagrangian(from_energy)), eps[i, alpha]),
        -votes_for(alpha, i, fermi_function) - multiplier[i] * from_energy(i, alpha),
    ),
    AN_ENTRY,
    model=SOME_LETTERS,
    name="the gradient",
)
gradient

# %% [markdown]
# The paper's (22) writes this derivative twice, with the constraint in terms of $\epsilon$ and then of $q$. The
# two agree because (3) makes $q$ a function of $\epsilon$.

# %% jupyter={"source_hidden": true}
probability = defined("q", lambda value, column, letter: value(from_energy(column, letter)))
by_energy = assume("equation (3)", equal(probability(j, beta), from_energy(j, beta)), model=SOME_LETTERS)
one_column = prove(
    equal(
        *(
            multiplier[j] * Derivative(over_letters(form(j, beta)), eps[i, alpha])
            for form in (probability, from_energy)
        )
    ),
    AN_ENTRY,
    [summed(differentiated(by_energy, eps[i, alpha]), beta, 1, m)],
)
with_energies, with_q = (
    Derivative(lagrangian(form).xreplace({window_terms: named(r"\mathcal L_0", window_terms)}), eps[i, alpha])
    for form in (from_energy, probability)
)
claim(
    "binding",
    22,
    "holds",
    printed=prove(equal(with_energies, with_q), AN_ENTRY, [summed(one_column, j, 1, ell)]),
    also=gradient,
    note=r"$\mathcal L_0$ is the sum over windows in (20). The text then sets this derivative to zero. Signs restored.",
)

# %% [markdown]
# At a maximum the gradient vanishes for every letter. Add up those $m$ equations. Each window has exactly one
# letter in the column, and the $q_{i\alpha}$ sum to 1, so the multiplier is minus the total of the $f_x$.

# %% jupyter={"source_hidden": true}
column = Parameter("i", positive=True, integer=True)
vote = sp.IndexedBase("f", positive=True)[x]
STATIONARY = [
    *LETTERS,
    equal(votes_for(every, column, vote) + multiplier[column] * q[column, every], 0),
    equal(over_letters(q[column, beta]), 1),
]
AT_A_SOLUTION = {
    S: SOME_LETTERS[S],
    multiplier: lambda value, i: -value(over_windows(vote)),
    q: lambda value, i, letter: value(votes_for(letter, i, vote) / over_windows(vote)),
}
one_letter_each = prove(
    equal(over_letters(votes_for(beta, column, vote)), over_windows(vote)), LETTERS, model=AT_A_SOLUTION
)
each_letter = prove(
    equal(votes_for(beta, column, vote), -multiplier[column] * q[column, beta]),
    STATIONARY,
    model=AT_A_SOLUTION,
)
the_multiplier = prove(
    equal(multiplier[column], -over_windows(vote)),
    STATIONARY,
    [one_letter_each, summed(each_letter, beta, 1, m)],
    name="the multiplier",
)
the_multiplier

# %% [markdown]
# Put that back, and we have the paper's (23).

# %% jupyter={"source_hidden": true}
claim(
    "binding",
    23,
    "holds",
    printed=prove(
        equal(votes_for(alpha, column, vote) / over_windows(vote), q[column, alpha]),
        STATIONARY,
        [each_letter.at(beta=alpha), the_multiplier],
    ),
    note=r"The hypotheses say that the gradient of (22) vanishes, with $q_{i\alpha} = p_\alpha e^{-\epsilon_{i\alpha}}$, "
    "and that the column sums to 1. As an estimator for the HMM it is biased.",
)

# %% [markdown]
# So a fit counts letters, and each window votes with the weight $f$. Since $f$ depends on $q$, the equation
# has to be iterated. The fugacity is simpler: the votes must add up to the number of sites that the mixture
# expects.

# %% jupyter={"source_hidden": true}
weight = sp.IndexedBase("w", positive=True)
filled = named("f_{%s}", z * weight[x] / (1 + z * weight[x]), x)
virial_likelihood = named(r"\mathcal L", over_windows(sp.log(1 + z * weight[x])) - L * sp.log(1 + z))


def balanced(value, window):
    """Weights for test points: any, but for a last one that makes the derivative vanish."""
    if window != value(L):
        return sp.Rational(value.random.randint(8, 12), 10)
    rest = value(L * z / (1 + z) - Sum(filled, (x, 1, L - 1)))
    return rest / (1 - rest) / value(z)


claim(
    "binding",
    26,
    "holds",
    printed=prove(
        equal(over_windows(filled), L * z / (1 + z)),
        [equal(Derivative(virial_likelihood, z), 0)],
        model={weight: balanced},
    ),
    note=r"$\mathcal L$ is (20) with (25), and $L$ counts windows. As an estimator for the HMM it is biased.",
)

# %% [markdown]
# ## Do not fit with them
#
# Equations (23) and (26) are the Baum-Welch step of notebook 2, with the Fermi function in place of the exact
# posterior. We can run the two side by side. Each starts *at the true parameters*, on 100,000 bases with
# about 300 sites, so a sound method has only to stay where it is.


# %%
def fermi_votes(pwm, density, sequence, letters):
    y = density / (1 - density) * window_weights(pwm, letters)  # z from (26)
    return y / (1 + y)


def exact_votes(pwm, density, sequence, letters):
    return SiteModel(pwm, density, both_strands=False).posterior(sequence)[: 1 - len(pwm), 0]


def refit(model, votes_of, steps=30):
    """The density and the largest error in a probability, after each step."""
    sequence = model.sample(100_000, seed=2)[0]
    letters, pwm, history = letters_of(sequence), model.pwm, [(model.density, 0)]
    for _ in range(steps):
        votes = votes_of(pwm, history[-1][0], sequence, letters)
        pwm = (
            np.array([np.bincount(letters[i : i + len(votes)], votes) for i in range(model.width)])
            / votes.sum()
        )
        history.append((votes.mean(), abs(pwm - model.pwm).max()))
    return np.array(history) / [model.density, 1]


METHODS = {"exact posterior": exact_votes, "(23) and (26)": fermi_votes}
fits = {(method, name): refit(jaspar(name, 3e-3), METHODS[method]) for method in METHODS for name in NAMES}

# %% [markdown]
# Watch the fitted density, step by step. The table gives the state after the last step.

# %% jupyter={"source_hidden": true}
figure, axes = plt.subplots(1, 2, figsize=(7.2, 3), sharey=True)
for ax, method in zip(axes, METHODS, strict=True):
    for name in NAMES:
        ax.plot(fits[method, name][:, 0], label=name)
    ax.set(title=f"fit by {method}", xlabel="step")
axes[0].set_ylabel("fitted density / true density")
axes[0].legend()
plt.show()
table(
    [
        "motif",
        "density ratio, exact",
        "largest error in $q$, exact",
        "density ratio, virial",
        "largest error in $q$, virial",
    ],
    [(name, *(f"{value:.2f}" for method in METHODS for value in fits[method, name][-1])) for name in NAMES],
)

# %% [markdown]
# The exact fit stays put, apart from the noise of a finite sample. The virial fit walks away. It counts each
# site more than once, which raises the density. The shifted copies then vote for a blurred motif, which
# overlaps itself still more. Even TBP, whose error in $\log Z$ was modest, is dragged along. More data would
# not help, because the error is a bias.


# %% jupyter={"source_hidden": true}
def recovers(method, names):
    return close(
        [round(fits[method, name][-1, 0], 1) for name in names],
        1,
        f"the density ratio by {method}",
        rtol=0,
        atol=0.25,
    )


assert recovers("exact posterior", NAMES)
claim(
    "new",
    "Fitting with the virial equations",
    "conditional",
    printed=r"\hat\rho_\text{(23), (26)} \approx \rho",
    condition="The motif's shifted copies are poor matches, as those of CTCF are.",
    as_printed=recovers("(23) and (26)", ["CTCF"]),
    without_condition=recovers("(23) and (26)", NAMES),
    method="Thirty steps from the true parameters, on 100,000 sampled bases for each of four JASPAR motifs.",
    note="For a motif that overlaps itself, (23) and (26) overstate the density several times over. The exact posterior does not.",
)

# %% [markdown]
# ## What this notebook verified
#
# The paper's likelihood is the first term of a cluster expansion, and the errors after one, two and three
# terms are of order 2, 3 and 4. Even with equal weights the series converges only for $z$ below about
# $1/(e\ell)$. The paper's equations for a fit follow from that likelihood. But the expansion needs
# more than a low density: it needs a motif that does not match its own shifts. The exact recursion also takes
# one pass over the sequence, so the library fits with that alone.

# %%
verified()

# %% [markdown]
# What the expansion does give is formulas, and [notebook 5](05_fisher_entries.ipynb) uses it to predict error
# bars from a motif alone.
#
# ## Exercises

# %% [markdown]
# **Exercise 1 (routine).** With every weight equal to 1, the exact $\log Z$ per base of a long record is
# $-\log(1-a)$. Put the same $f=z/(1+z)$ in every window, and check the three terms against this, to third
# order in $a$, for any width.

# %% tags=["solution"] jupyter={"source_hidden": true, "outputs_hidden": true}
flat = z / (1 + z)
per_base = sp.log(1 + z) + (pair_term + triple_term).subs(
    {here: flat, R: ell * flat, B: ell * flat, Q: ell * flat**2}
)
difference = per_base.subs(z, hard_rods.fugacity(a, ell)) + sp.log(1 - a)
assert same([difference.diff(a, order).subs(a, 0) for order in range(4)], [0, 0, 0, 0])

# %% [markdown]
# **Exercise 2 (moderate).** A palindrome overlaps itself in another way: its two strands read the same. Model
# one such site as two windows that clash and have the same $y$. Find the error of (19) for large $y$. How
# does it change when the density falls tenfold?

# %% tags=["solution"] jupyter={"source_hidden": true, "outputs_hidden": true}
# The exact Z is 1 + 2y, and (19) gives (1 + y)^2. The error grows like log(y / 2), so a tenfold drop in z
# removes only log 10 = 2.3 nats, until y is near 1.
error = sp.log((1 + y[0]) ** 2 / partition([y[0], y[0]], 1))
assert same(sp.limit(error - sp.log(y[0] / 2), y[0], sp.oo), 0)
assert close(error.subs(y[0], 1e6) - error.subs(y[0], 1e5), np.log(10), rtol=1e-4)

# %% [markdown]
# **Exercise 3 (hard).** Would more terms ever rescue a repeat? Take $k$ windows that all clash with one
# another, each with the same $f$. Find the probability of no clash, and the radius of convergence of the
# series of its log in $f$. When does the series diverge? Check your answer with the library's first three
# terms.

# %% tags=["solution"] jupyter={"source_hidden": true, "outputs_hidden": true}
# No clash means that at most one window is filled: (1 - f)^(k-1) (1 + (k-1) f). The series of its log
# converges out to the nearest zero, f = -1/(k-1). So it diverges once the other windows' f add up to more
# than 1, and then no number of terms will do.
clump = 4
all_clear = no_clash(clump, clump).subs(t, 1).subs(dict.fromkeys(small_f, here))
assert same(min(abs(root) for root in sp.roots(sp.Poly(all_clear, here))), sp.Rational(1, clump - 1))


def clump_errors(chance):
    odds = chance / (1 - chance)
    series = [virial.log_partition(np.ones(clump), odds, clump, terms) for terms in (1, 2, 3)]
    return [abs(each - np.log1p(clump * odds)) for each in series]


assert clump_errors(0.1) == sorted(clump_errors(0.1), reverse=True)
assert clump_errors(0.7)[2] > clump_errors(0.7)[1]
