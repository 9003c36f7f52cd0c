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
# **Verified here.** Equations (19)-(26), symbolically on small cases. The second and third terms of the
# series, for arbitrary weights and widths 1 to 3. The order of the error after each term, measured against
# the exact recursion. Every term for equal weights, and the radius of convergence. Two failures, on sequences drawn from JASPAR motifs.

# %%
import matplotlib.pyplot as plt
import numpy as np
import sympy as sp
from scipy.optimize import minimize
from scipy.special import softmax

from hmmlib import SiteModel, data
from hmmlib.derivation import Formulas, claim, close, same, show, slider, table, verified
from hmmlib.formulas import hard_rods, rod_steps
from hmmlib.plots import COLOURS, use_style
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
# $$\frac{Z}{\prod_x(1+y_x)} = P(\text{no clash, if each window is filled independently with probability } f_x).$$
#
# The log of this probability is everything that (19) leaves out. The probability has a recursion like that of
# $Z$: the last window is empty, or it is filled and the $\ell$ before it are not. To sort the terms by order,
# we multiply each $f$ by a marker $t$.

# %%
f = sp.symbols("f_1:9", positive=True)
t = sp.Symbol("t")


def no_clash(windows, width):
    """The probability of no clash, with each f marked by t."""
    filled = [t * each for each in f[:windows]]
    P = [sp.Poly(1, t, *f)] * (width + 1)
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
pair = orders[1].coeff(f[0] * f[1])
triangle, chain = orders[2].coeff(f[0] * f[1] * f[2]), orders[2].coeff(f[0] * f[1] * f[3])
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
# coefficients from a single small case. Now we test the whole formula on others.


# %%
def over_windows(term, windows, width):
    total = 0
    for x in range(windows):
        ahead, behind = f[x + 1 : windows][:width], f[max(x - width, 0) : x]
        total += term.xreplace({here: f[x], R: sum(ahead), Q: sum(each**2 for each in ahead), B: sum(behind)})
    return total


SIZES = [(2 * width + 2, width) for width in (1, 2, 3)]  # room for the longest chain, and one window more
claim(
    "new",
    "Second and third Mayer terms",
    "holds",
    printed=[
        rf"\log Z = \sum_x\left[\log(1+y) {sp.latex(pair_term)} + {sp.latex(triple_term)}\right] + O(f^4)",
        r"R=\sum_{d=1}^\ell f_{x+d},\quad Q=\sum_{d=1}^\ell f_{x+d}^2,\quad B=\sum_{d=1}^\ell f_{x-d}",
    ],
    as_printed=same(
        [[0, over_windows(pair_term, *size), over_windows(triple_term, *size)] for size in SIZES],
        [correction(*size) for size in SIZES],
    )
    & same(
        no_clash(5, 2).subs(t, 1).subs({f[x]: y[x] / (1 + y[x]) for x in range(5)}),
        partition(y[:5], 2) / sp.prod(1 + factor for factor in y[:5]),
        "the chance of no clash and $Z$ over the product",
    ),
    method=r"The symbolic series, for arbitrary weights, widths 1 to 3 and $2\ell+2$ windows.",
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

# %%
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
    as_printed=close(list(slopes.values()), [2, 3, 4], "the slopes", rtol=0, atol=0.03),
    method="The library's series against the exact recursion, for one sequence of 2,000 bases and $z$ from $10^{-4}$ to $10^{-3}$.",
    note="The weights are held fixed as $z$ falls, and $zw$ is small in every window.",
)

# %% [markdown]
# ## Every order
#
# Listing clusters soon becomes hopeless, but the recursion can be expanded as it stands. Let $g_x$ be what
# window $x$ adds to $\log Z$. Dividing the recursion by its first term gives
#
# $$e^{g_x} = 1 + y_x\, e^{-(g_{x-1} + \dots + g_{x-\ell})}.$$
#
# The factor $y_x$ is of first order, so the terms of $g$ up to one order give those of the next. That is how
# `virial.series` goes beyond three terms, as far as you ask. We compare it with sympy's expansion of the
# probability of no clash, for eight windows with $f = 0.1, 0.2, \dots, 0.8$.

# %%
tenths = [sp.Rational(x, 10) for x in range(1, 9)]
polynomial = no_clash(8, 2).subs(dict(zip(f, tenths, strict=True)))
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
z, u, growth = sp.symbols("z u lambda", positive=True)
ell, power, j = sp.symbols("ell k j", positive=True, integer=True)
(z_of_growth,) = sp.solve(growth ** (ell + 1) - rod_steps.forward_step(growth**ell, z, 1), z)
phi = sp.simplify(u / sp.factor(z_of_growth).subs(growth, 1 + u))
to_expand = sp.powsimp(sp.log(1 + u).diff(u) * phi**power)
show(r"\varphi =", phi, r"\qquad H' \varphi^k =", to_expand)

# %% [markdown]
# That is a plain power of $1 + u$. Its Taylor coefficients start at 1, and the $j$-th is the one before times
# a factor: the exponent that is left after $j - 1$ derivatives, over $j$. So $k\,b_k$ is a product of $k - 1$
# such factors, which is a binomial coefficient.

# %%
taylor_factor = sp.factor((to_expand.exp - (j - 1)) / j)
uniform_coefficient = (-1) ** (power - 1) * sp.binomial((ell + 1) * power - 1, power - 1) / power
by_factors = [
    sp.prod(taylor_factor.subs({power: n, j: i}) for i in range(1, n)) / sp.S(n) for n in range(1, 7)
]
assert same(by_factors, [sp.expand_func(uniform_coefficient.subs(power, n)) for n in range(1, 7)])
show(r"b_k = \frac{1}{k} \prod_{j=1}^{k-1} \left(", taylor_factor, r"\right) =", uniform_coefficient)
table(["$k$", "$b_k$"], [(n, sp.factor(b)) for n, b in enumerate(by_factors[:4], 1)])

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
    order=power,
    index=j,
    width=ell,
)
without_overflow = sp.exp(-ell * sp.log(1 + 1 / ell)) / (ell + 1)
assert same(*([form.subs(ell, width) for width in range(1, 13)] for form in (without_overflow, radius)))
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
    b = uniform_coefficient.subs(ell, width)
    return sp.limit(sp.combsimp(-b / b.subs(power, power + 1)), power, sp.oo)


WIDTHS = (1, 2, 3)
series_of = {width: by_recursion(width, 8) for width in WIDTHS}
assert same([virial.uniform_coefficients(width, 8) for width in WIDTHS], list(series_of.values()))
assert close([virial.convergence_radius(width) for width in WIDTHS], [ratio_limit(width) for width in WIDTHS])
claim(
    "new",
    "The virial series of equal weights",
    "holds",
    printed=[sp.Eq(sp.Symbol("b_k"), uniform_coefficient), sp.Eq(sp.Symbol("z_c"), radius)],
    as_printed=same(
        [[uniform_coefficient.subs({ell: width, power: n}) for n in range(1, 9)] for width in WIDTHS],
        list(series_of.values()),
    )
    & same(
        [radius.subs(ell, width) for width in WIDTHS], [ratio_limit(width) for width in WIDTHS], "the radius"
    ),
    method="Derived for any width and order by Lagrange inversion. Eight orders against the recursion, and the radius "
    "against the ratio test, for widths 1 to 3.",
    note=r"$\log\lambda = \sum_k b_k z^k$ is $\log Z$ per base. It converges for $|z| < z_c$, and diverges beyond.",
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


# %%
def draw_errors(density):
    figure, (left, right) = plt.subplots(1, 2, figsize=(7.6, 3.6), sharey=True)
    for name, marker in zip(NAMES, "os^D", strict=True):
        left.loglog(DENSITIES, [per_site[name, each][0] for each in DENSITIES], marker=marker, label=name)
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

# %%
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


# %%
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
    as_printed=same([correction(*size)[0] for size in SIZES], [0, 0, 0], "the first-order remainder and zero")
    & close(order_in_density("weak"), 2, "the order for a weak motif, and 2", rtol=0, atol=0.05),
    without_condition=close(
        round(order_in_density("EWSR1-FLI1"), 1), 2, "the order for a GGAA repeat", rtol=0, atol=0.05
    ),
    method="The symbolic series for widths 1 to 3, and the error against the exact recursion on sampled sequence.",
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


claim(
    "binding",
    20,
    "conditional",
    printed=r"\mathcal L \approx \sum_x\log\left(1+ze^{-E_x}\right) - \log C",
    condition="$C$ now means the reciprocal of the $C$ in (7) and (9).",
    as_printed=matches_likelihood(-log_C),
    without_condition=matches_likelihood(log_C),
    method="Transfer matrices for five bases and width 1, with symbolic weights, to first order in $a$.",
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

p, q = sp.symbols("p_A p_C p_G p_T", positive=True), sp.symbols("q_A q_C q_G q_T", positive=True)
gain = [sp.log(1 + z * q_b / p_b) for p_b, q_b in zip(p, q, strict=True)]
in_sites, in_background = np.dot(q, gain), np.dot(p, gain)
letter_law = [sum(stationary * sp.diag(*each)) for each in zip(p, q, strict=True)]
exact_mean, printed_mean = np.dot(letter_law, gain), a * in_sites + (1 - a) * in_background
claim(
    "binding",
    21,
    "conditional",
    printed=r"\mathcal L \approx N\langle\log(1+zw)\rangle_\text{site} + (L-N)\langle\log(1+zw)\rangle_\text{bg} - \log C",
    condition="$N=La$ is read to first order in $a$. The exact number is $La/(1+\\ell a)$.",
    as_printed=same(to_first_order(printed_mean, a), to_first_order(exact_mean, a)),
    without_condition=same(printed_mean, exact_mean),
    method="The mean of (20) under the stationary HMM of width 1, symbolically.",
    note="$C$ and its sign are those of (20). Wider motifs also need the condition of (B.18): windows that partly cover a site must look like background.",
)

# %% [markdown]
# For wider motifs, (21) treats a window that partly covers a site as background. So it ignores the very
# windows that (20) counts too often. Notebook 5 returns to this.
#
# There is one more difficulty. Having let in the placements that clash, we no longer have probabilities that
# sum to one. The paper repairs this by choosing a new $C$. For a single window, we can compute the constant
# that is needed: sum $1+zw$ over the background's letters.

# %%
total = sp.expand(np.dot(p, [sp.exp(each) for each in gain]))
total = total.subs({p[3]: 1 - sum(p[:3]), q[3]: 1 - sum(q[:3])})
printed_constant = sp.log(1 + z)
claim(
    "binding",
    25,
    "holds",
    printed=rf"\log C \sim L\,{sp.latex(printed_constant)}",
    as_printed=same(total / sp.exp(printed_constant), 1, "a window's total probability and 1")
    & same(
        to_first_order(printed_constant.subs(z, hard_rods.fugacity(a, sp.Symbol("ell"))), a),
        to_first_order(-sp.log(1 - a), a),
        "this constant and the exact one, to first order",
    ),
    method="A symbolic sum over one window's letters, and the series in $a$ for any width.",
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
# multiplier $\lambda$. We look at one column and three windows. The indicator $S_{x\alpha}$ is 1 if window
# $x$ has the letter $\alpha$ in that column, and $r_x$ is the energy of its other columns.

# %%
eps = sp.symbols("epsilon_A epsilon_C epsilon_G epsilon_T", real=True)
S = [[sp.Symbol(f"S_{{{x}{base}}}") for base in "ACGT"] for x in (1, 2, 3)]
rest, multiplier = sp.symbols("r_1:4", real=True), sp.Symbol("lambda")
energies = [rest[x] + np.dot(eps, S[x]) for x in range(3)]

virial_likelihood = sum(sp.log(1 + z * sp.exp(-energy)) - printed_constant for energy in energies)
lagrangian = virial_likelihood + multiplier * (np.dot(p, [sp.exp(-each) for each in eps]) - 1)
fermi_function = 1 / (1 + sp.exp(E) / z)
claim(
    "binding",
    24,
    "definition",
    printed=sp.Eq(here, fermi_function),
    method=r"It names the Fermi function (10), with $z=e^\mu$.",
)

# %% [markdown]
# The derivatives are short once they are written with $f$ and $q$.

# %%
(energy_at_f,) = sp.solve(fermi_function - here, E)


def in_terms_of_f(expression):
    with_f = {rest[x]: energy_at_f.subs(here, f[x]) - np.dot(eps, S[x]) for x in range(3)}
    with_q = {eps[b]: -sp.log(q[b] / p[b]) for b in range(4)}
    return sum(sp.cancel(term) for term in sp.Add.make_args(expression.xreplace(with_f).xreplace(with_q)))


gradient = [in_terms_of_f(lagrangian.diff(each)) for each in eps]
show(r"\text{by } \epsilon_A:\quad", gradient[0], "= 0")

# %% [markdown]
# Solve these four equations together with the constraint. Every window has exactly one letter in the column,
# so its four indicators sum to one.

# %%
one_letter = {S[x][3]: 1 - sum(S[x][:3]) for x in range(3)}
(solution,) = sp.solve(
    [each.subs(one_letter) for each in gradient] + [sum(q) - 1], [*q, multiplier], dict=True
)
weighted_counts = [sum(f[x] * S[x][b] for x in range(3)) / sum(f[:3]) for b in range(4)]
show(r"\lambda =", solution[multiplier], r",\qquad q_A =", solution[q[0]])
claim(
    "binding",
    23,
    "holds",
    printed=r"\frac{\sum_x f_xS_{xi\alpha}}{\sum_x f_x} = p_\alpha e^{-\epsilon_{i\alpha}} = q_{i\alpha}",
    as_printed=same([each.subs(one_letter) for each in weighted_counts], [solution[each] for each in q]),
    method="Sympy solves the Lagrange conditions for one column of any motif, with three symbolic windows.",
    note="It maximises the virial likelihood (20). As an estimator for the HMM it is biased.",
)

# %% [markdown]
# So a fit counts letters, and each window votes with the weight $f$. Since $f$ depends on $q$, the equation
# has to be iterated. The fugacity is simpler: the votes must add up to the number of sites that the mixture
# expects.

# %%
by_fugacity = in_terms_of_f(virial_likelihood.diff(z))
(best_z,) = sp.solve(by_fugacity, z)
claim(
    "binding",
    26,
    "holds",
    printed=r"\sum_x f_x = \frac{Lz}{1+z}",
    as_printed=same(sum(f[:3]), (3 * z / (1 + z)).subs(z, best_z)),
    method="Sympy differentiates (20), with (25), for three symbolic windows, and solves.",
    note="$L$ counts windows. It maximises the virial likelihood. As an estimator for the HMM it is biased.",
)

# %% [markdown]
# We have taken the multiplier method on trust. As a check, hand a small case to a numerical optimiser that
# knows nothing of multipliers, and see whether the gradient of the Lagrangian vanishes at its answer. The
# three windows here are soft, with fractional indicators, so that the best column has no zero.

# %%
indicators = [[0.6, 0.2, 0.1, 0.1], [0.1, 0.4, 0.3, 0.2], [0.3, 0.1, 0.1, 0.5]]
case = dict(
    zip(
        [*sp.flatten(S), *rest, *p, z],
        [*np.ravel(indicators), -1, 0, 1, 0.3, 0.2, 0.1, 0.4, 0.5],
        strict=True,
    )
)
objective = sp.lambdify([eps], -virial_likelihood.subs(case))


def energies_of(logits):
    return -np.log(softmax(logits) / [case[each] for each in p])


best = minimize(lambda logits: objective(energies_of(logits)), np.zeros(4), tol=1e-9)
case |= dict(zip(eps, energies_of(best.x), strict=True))
case[multiplier] = -sum(fermi_function.subs(E, energy).subs(case) for energy in energies)
claim(
    "binding",
    22,
    "holds",
    printed=r"\frac{\partial}{\partial\epsilon_{i\alpha}}\left[\sum_x\log\left(1+ze^{-E_x}\right) + \sum_i\lambda_i\left(\sum_\alpha p_\alpha e^{-\epsilon_{i\alpha}}-1\right)\right] = 0",
    as_printed=close(
        [lagrangian.diff(each).subs(case) for each in eps], 0, "the gradient and zero", atol=1e-5
    ),
    method="The symbolic gradient, at a constrained maximum found numerically, for one column and three windows.",
    note="Signs restored. The paper also writes the constraint with $q$, which is (3).",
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

# %%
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


# %%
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
k = 4
probability = no_clash(k, k).subs(t, 1).subs(dict.fromkeys(f, here))
assert same(min(abs(root) for root in sp.roots(sp.Poly(probability, here))), sp.Rational(1, k - 1))


def clump_errors(chance):
    odds = chance / (1 - chance)
    return [abs(virial.log_partition(np.ones(k), odds, k, terms) - np.log1p(k * odds)) for terms in (1, 2, 3)]


assert clump_errors(0.1) == sorted(clump_errors(0.1), reverse=True)
assert clump_errors(0.7)[2] > clump_errors(0.7)[1]
