# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 6. The scaling relation, and why it fails
#
# Fit a motif to pure noise, and you will get a motif. A real one can be believed only when it stands out from
# such accidents, and that takes enough sequence. Suppose that 20,000 bases are enough for some factor. Now
# make its sites ten times as rare. Do you need ten times the sequence, to collect the same number of sites?
# Or a hundred times? The paper's formula says a hundred, whatever the motif. We shall derive it, and then put
# it to the test.
#
# **Goals.** Find how far from the truth noise carries a fit. Derive the paper's rule for the amount of
# sequence needed. See why it fails: where there is no motif, the exact Fisher matrix has rank 3.
#
# **Prerequisites.** The spread of maximum-likelihood estimates from
# [notebook 3](03_fisher_information.ipynb), and the derivatives of [notebook 5](05_fisher_entries.ipynb).
# Eigenvalues, and the rank of a matrix.
#
# **Time.** About an hour.
#
# **Verified here.** Equations (40), (C.1), (C.2), (C.5) and (C.6), proved or repaired for every width and
# alphabet, and (37) for any number of parameters. The limit laws (34), (36), (38) and (C.4) through their
# moments, and against simulated fits. The exact information at zero energy, in three proved steps. The
# paper's rule against the exact evidence per base, for JASPAR motifs.

# %%
from itertools import product

import matplotlib.pyplot as plt
import numpy as np
import sympy as sp
from scipy import stats
from sympy import Derivative, KroneckerDelta, Product, Sum

from hmmlib import SiteModel, data
from hmmlib.derivation import (
    Formulas,
    Parameter,
    WordSum,
    claim,
    close,
    equal,
    every,
    named,
    prove,
    same,
    show,
    table,
    that,
    unfolded,
    verified,
)
from hmmlib.formulas import hard_rods, scaling
from hmmlib.plots import COLOURS, use_style

use_style()
formulas = Formulas("scaling", notebook="06_scaling_relation")

# %% [markdown]
# ## How far noise carries a fit
#
# Start with a fit that we understand completely. Draw $N$ letters, numbered $1,\dots,T$ as in notebook 5, with
# probabilities $p_\alpha$, and estimate each probability by its frequency. Call the error $\Delta_\alpha$. Its
# moments are sums over all the words that might have been drawn.

# %%
ell, T, L, N = (Parameter(name, integer=True, positive=True) for name in ("ell", "T", "L", "N"))
i, j, k, x, alpha, beta = sp.symbols("i j k x alpha beta", integer=True)
p, s = sp.IndexedBase("p", positive=True), sp.IndexedBase("s", integer=True)


def S(i, letter):
    return named("S_{%s %s}", KroneckerDelta(s[i], letter), i, letter)


def mean(H, length=ell):
    """The mean of H over background words of this length."""
    chance = Product(p[s[k]], (k, 1, length))
    return named(r"\left\langle %s\right\rangle", WordSum(chance * H, s, length, T), H)


miss = named(r"\Delta_{%s}", Sum(S(x, alpha), (x, 1, N)) / N - p[alpha], alpha)


# %% jupyter={"source_hidden": true}
def within(index, low, high):
    return [index >= low, index <= high]


def a_chance(point, letter):
    """A rational probability for a test point. The last letter takes what the others leave."""
    if letter == point(T):
        return 1 - sum(point(p[other]) for other in range(1, letter))
    return sp.Rational(point.random.randint(1, 5), 17)


# Each statement is also evaluated at a few points. These rules keep them small.
SMALL = {p: a_chance, T: lambda point: point.random.randint(2, 3)}
SMALL |= {ell: lambda point: point.random.randint(1, 2), N: lambda point: point.random.randint(1, 3)}
SMALL |= {L: lambda point: point.random.randint(2, 4)}


def proved(left, right, given=(), using=()):
    return prove(equal(left, right), [T >= 2, equal(Sum(p[beta], (beta, 1, T)), 1), *given], using, SMALL)


def shown(*facts):
    assert all(facts)
    show([fact.statement for fact in facts])


unbiased = proved(mean(miss, N), 0, within(alpha, 1, T))
spread = proved(mean(miss**2, N), p[alpha] * (1 - p[alpha]) / N, within(alpha, 1, T))
shown(unbiased, spread)

# %% [markdown]
# That variance is the inverse of the information $\mathcal I$. By the central limit theorem the error is
# Gaussian once $N$ is large, and notebook 3 says the same of any regular fit. Which Gaussian? Let sympy find
# the constant $c$ for which $e^{-c\Delta^2}$ has the variance $1/\mathcal I$.

# %%
delta, c, information = sp.Symbol("Delta", real=True), *sp.symbols(r"c \mathcal{I}", positive=True)


def mean_square(law, variable):
    """For a law on the half line, or one that is symmetric."""
    weighted, total = (sp.integrate(variable**power * law, (variable, 0, sp.oo)) for power in (2, 0))
    return sp.gammasimp(weighted / total)


(best_c,) = sp.solve(mean_square(sp.exp(-c * delta**2), delta) - 1 / information, c)
gaussian = sp.exp(-best_c * delta**2)
show(r"P(\Delta)\propto", gaussian)

# %% [markdown]
# The paper starts from this law, but without the half. It also writes $\mathcal I^{-1}$ for the information,
# as it did in notebook 5, and we read it so. We hold both forms against the exact binomial law of 10,000 draws.

# %% jupyter={"source_hidden": true}
LOST_HALF = "The Gaussian law loses its factor 1/2"
draws, truth = 10_000, 0.4
counts = np.arange(3800, 4201)  # four standard deviations each way


def matches_binomial(law):
    heights = sp.lambdify(delta, law.subs(information, draws / (truth * (1 - truth))))(counts / draws - truth)
    exact = stats.binom.pmf(counts, draws, truth)
    return close(
        heights / heights.sum(), exact, "its shape and the binomial's", rtol=0, atol=exact.max() / 100
    )


claim(
    "binding",
    34,
    "corrected",
    printed=r"P(\hat\theta)\propto\sqrt{\det\mathcal I}\ e^{-\Delta^\top\mathcal I^{-1}\Delta},\qquad\Delta=\hat\theta-\theta_0",
    derived=r"P(\hat\theta)\propto\sqrt{\det\mathcal I}\ e^{-\Delta^\top\mathcal I\,\Delta/2}",
    as_printed=matches_binomial(sp.exp(-information * delta**2)),
    steps=[unbiased, spread, matches_binomial(gaussian)],
    error=LOST_HALF,
    method="A limit law: the asymptotic normality of maximum likelihood. For a frequency, the mean and variance are proved at any size, and the shape is measured at 10,000 draws.",
    note=r"The exponent needs a factor 1/2, even with $\mathcal I^{-1}$ read as the information. The matrix must be invertible. No prior is involved. Signs and root restored.",
)

# %% [markdown]
# In this notebook $n$ is the number of parameters, as in the paper. With $n$ of them, the natural measure of
# an error is the **Mahalanobis distance** $r$: its length in units of standard deviations. For counted letters
# $r^2=N\sum\Delta_\alpha^2/p_\alpha$. By the variance above its mean is exactly $T-1$: one for each parameter.

# %% jupyter={"source_hidden": true}
claim(
    "binding",
    35,
    "definition",
    printed=r"r^2 = -\sum_{A,B}\Delta_A\,\frac{\partial^2\mathcal L}{\partial\theta_A\partial\theta_B}\,\Delta_B",
    method="It defines the distance. The derivatives are taken at the true parameters.",
    note="Sign restored.",
)
one_each = proved(N * Sum(mean(miss**2, N) / p[alpha], (alpha, 1, T)), T - 1)
shown(one_each)

# %% [markdown]
# In those units the Gaussian is round. The chance of landing at distance $r$ is its height there, times the
# area of a sphere, which grows like $r^{n-1}$. The paper's version inherits the lost half, and so has half the
# mean.

# %%
r, n = sp.symbols("r n", positive=True)
radial = r ** (n - 1) * gaussian.subs({information: 1, delta: r})
printed_radial = r ** (n - 1) * sp.exp(-(r**2))
squares = {law: mean_square(law, r) for law in (radial, printed_radial)}
table(
    ["", "$P(r)$, up to a constant", "mean of $r^2$"],
    [(name, law, squares[law]) for name, law in [("derived", radial), ("as printed", printed_radial)]],
)

# %% [markdown]
# Let us also simulate. We estimate a motif of ten columns, so $n=30$, from 1,000 aligned sites, 4,000 times
# over.

# %%
rng = np.random.RandomState(6)  # whose multinomial draws are the same in every NumPy
column = np.array([0.4, 0.3, 0.2, 0.1])
estimates = rng.multinomial(1000, column, size=(4000, 10)) / 1000
distances = np.sqrt(1000 * ((estimates - column) ** 2 / column).sum(axis=(1, 2)))

# %% jupyter={"source_hidden": true}
grid = np.linspace(1, 9, 401)


def curve(law):
    heights = sp.lambdify(r, law.subs(n, 30))(grid)
    return heights / np.trapezoid(heights, grid)


plt.hist(distances, bins=40, density=True, color=COLOURS["sky"], label="simulated fits")
plt.plot(grid, curve(radial), "-", color=COLOURS["blue"], label="derived")
plt.plot(grid, curve(printed_radial), "--", color=COLOURS["vermilion"], label="(36) as printed")
plt.xlabel("distance $r$ from the truth (standard deviations)")
plt.ylabel("probability density")
plt.legend()
plt.show()

# %% [markdown]
# The fits lie in a thin shell. Hardly any is near the truth, although that is the most likely single point,
# because in 30 dimensions there is so little room there.


# %% jupyter={"source_hidden": true}
def matches_fits(law):
    heights = curve(law)
    shares = np.searchsorted(np.sort(distances), grid) / len(distances)
    running = np.cumsum(heights) / heights.sum()
    return same(squares[law], n, "the mean of $r^2$ and $n$") & close(
        running, shares, "its distribution and that of the fits", rtol=0, atol=0.03
    )


claim(
    "binding",
    36,
    "corrected",
    printed=rf"P(r)\propto {sp.latex(printed_radial)}",
    derived=rf"P(r)\propto {sp.latex(radial)}",
    as_printed=matches_fits(printed_radial),
    steps=[one_each, matches_fits(radial)],
    counterexample="In 4,000 fits of 30 parameters the mean of $r^2$ is near 30, where the printed law has 15.",
    also=close(curve(radial), stats.chi.pdf(grid, 30), "the chi distribution", rtol=1e-4),
    error=LOST_HALF,
    method="A limit law, that of the length of a round Gaussian. The mean is proved for counted letters at any size, and the shape is measured on 4,000 fits of 30 parameters.",
    note="This is the law of the distance (35) for $n$ parameters. The factor 1/2 is missing from the exponent, as in (34). Signs restored.",
)

# %% [markdown]
# The radius of the shell is where $P(r)$ peaks, and its thickness comes from the curvature of $\log P$ there.

# %%
log_radial = sp.expand_log(sp.log(radial))
radius = max(sp.solve(log_radial.diff(r), r), key=lambda root: root.subs(n, 30))
bend = sp.simplify(log_radial.diff(r, 2).subs(r, radius))
show("r_* =", radius, r",\qquad(\log P)''(r_*) =", bend)

# %% [markdown]
# The thickness does not depend on $n$. The paper's radius follows from its own (36), and so is too small. In
# its thickness two slips cancel, and the result is right.

# %% jupyter={"source_hidden": true}
log_P = named(r"\log P(r)", log_radial)


def slope_at_peak(order):
    return named(r"(\log P)^{(%s)}(r_*)", Derivative(log_P, r, order), order)


def peaks_at(value):
    """The slope of log P has the sign of r_* - r, so r_* is the one maximum."""
    peak = named(r"\underbrace{%s}_{r_*}", value, value)
    return prove(equal(Derivative(log_P, r), (peak**2 - r**2) / r), [n > 1], model={n: lambda _: 30})


claim(
    "binding",
    37,
    "corrected",
    printed=peaks_at(sp.sqrt((n - 1) / 2)),
    derived=peaks_at(radius),
    error=LOST_HALF,
    note=r"$P$ is the corrected (36), which rises up to $r_*$ and falls after it. The printed radius is the peak of the printed (36), and too small by $\sqrt2$. Root and fraction bar restored, as the text after (38) and in (39) confirms.",
)
claim(
    "binding",
    38,
    "holds",
    printed=r"P(r_*+\delta r)\propto " + sp.latex(sp.exp(bend * sp.Symbol(r"\delta r") ** 2 / 2)),
    steps=[
        prove(equal(slope_at_peak(order), value), given=[equal(r**2, radius**2)])
        for order, value in [(1, 0), (2, -2), (3, 2 / named("r_*", r))]
    ],
    method=r"A truncation of the corrected (36). At $r=r_*$ its coefficients are proved for any $n$, with the first that is dropped, which fades as $n$ grows.",
    note=r"Sign restored, and the constant in front dropped. The printed (36) would have given $e^{-2\,\delta r^2}$.",
)

# %% [markdown]
# ## The paper's criterion
#
# Now the argument. If there is no motif, every true energy is zero, and noise carries a fit out to the shell.
# So a motif with energies $\epsilon$ can be told from noise once its own distance from zero lies beyond the
# shell. Its square grows in proportion to the data. Writing $\tilde r^2$ for the squared distance per base,
# $r^2=L\tilde r^2$, so this sets a least length $L$.
#
# The idea is sound, but how far beyond? Grant for now that the problem is **regular**: the truth lies
# inside the range of the parameters, and the information there has an inverse. Then $r^2$ is a sum of $n$
# squared Gaussians, whose law is called $\chi^2_n$. How often does noise alone pass the threshold?

# %%
thresholds = {
    "$(n-1)/2$, with the lost half": 29 / 2,
    "$n-1$, the true shell": 29.0,
    r"the 95% point of $\chi^2_n$": stats.chi2.ppf(0.95, 30),
}
table(
    ["threshold", "$r^2$ for $n=30$", "chance that noise passes it", "share of the simulated fits"],
    [
        (name, f"{level:.1f}", f"{stats.chi2.sf(level, 30):.2f}", f"{np.mean(distances**2 > level):.2f}")
        for name, level in thresholds.items()
    ],
)

# %% [markdown]
# The first row is the lost half again, which we have counted already. The second shows what the criterion needs.
# Even the true shell is passed half of the time, since it is the middle of the noise and not its edge. So a motif
# must lie well beyond it. Our copy of (39) has lost its relation sign, and the paper may well say just that.


# %% jupyter={"source_hidden": true}
per_base = sp.Symbol(r"\tilde{r}", positive=True) ** 2
criterion = sp.Eq(L * per_base, sp.together((n - 1) / 2))  # where the two sides meet


def false_alarms(times):
    """The share of fits whose squared distance is at least `times` that of the true shell."""
    return np.mean(distances**2 >= times * 29)


claim(
    "binding",
    39,
    "conditional",
    printed=r"L\,\tilde r^2 \gg \frac{n-1}{2}",
    as_printed=that(false_alarms(2) < 0.01, "noise passes twice the shell in under 1% of fits"),
    condition=r"The relation is read as $\gg$. Our copy has lost its sign, so this is not counted as an error.",
    without_condition=that(false_alarms(1) < 0.05, "noise passes the shell itself in under 5% of fits"),
    method="4,000 simulated fits of 30 parameters, in a regular problem where the Gaussian law holds, with the lost 1/2 of (34) put back.",
    note=rf"Read as $\ge$, it lets noise through in {false_alarms(1):.0%} of fits. Where the Gaussian law (34) holds, the threshold is an upper quantile of $\chi^2_n$. At zero energy the HMM's information is singular, so even that law fails.",
)

# %% [markdown]
# That much is settled by a better constant. The deeper trouble is on the left side, so we now derive
# $\tilde r^2$ as the paper does.
#
# ## The distance of a motif from no motif
#
# We need the curvature of the virial likelihood at $\epsilon=0$, along the motif's own direction. So scale its
# free energies by $t$, and differentiate twice at $t=0$. As in notebook 5, the last letter loses what the
# others gain, and $\lambda$ is the term of one window.

# %%
z, t = Parameter("z", positive=True), Parameter("t", real=True)
eps = sp.IndexedBase("epsilon", real=True)


def energy(i, letter):
    gained = Sum(p[beta] * (sp.exp(-t * eps[i, beta]) - 1), (beta, 1, T - 1))
    is_last = KroneckerDelta(letter, T)
    return (1 - is_last) * t * eps[i, letter] - is_last * sp.log(1 - gained / p[T])


E = named("E", Sum(energy(i, s[i]), (i, 1, ell)))
term = named(r"\lambda", sp.log(1 + z * sp.exp(-E)) - sp.log(1 + z))

# %% [markdown]
# Sympy can do the chain rule for any energy that starts from zero. Here $f_0=z/(1+z)$ is the Fermi function
# at zero energy.

# %%
speed, turn, fermi = sp.symbols("E' E'' f_0")
any_term = term.formula.xreplace({E: speed * t + turn * t**2 / 2})
curvature = sp.collect(
    sp.cancel(-any_term.diff(t, 2).subs(t, 0).subs(z, fermi / (1 - fermi))), speed, sp.factor
)
show(r"-\frac{\partial^2\lambda}{\partial t^2} =", curvature)

# %% [markdown]
# So we need the slope and the curvature of $E$. They are those of notebook 5, summed against the energies, and
# they bring in two moments of each column, $\overline{\epsilon_i}$ and $\overline{\epsilon_i^2}$.


# %%
def moment(i, power):
    label = r"\overline{\epsilon_{%s}}" if power == 1 else r"\overline{\epsilon_{%s}^2}"
    return named(label, Sum(p[beta] * eps[i, beta] ** power, (beta, 1, T - 1)), i)


def U(i, place):
    """The slope of column i's energy, for the letter at this place."""
    direct = Sum(eps[i, beta] * S(place, beta), (beta, 1, T - 1))
    return direct - moment(i, 1) * S(place, T) / p[T]


specificity = moment(i, 2) + moment(i, 1) ** 2 / p[T]
U_i = named("U_{%s}", U(i, i), i)
E_slope, E_curvature = Sum(U_i, (i, 1, ell)), Sum(S(i, T) / p[T] * specificity, (i, 1, ell))

# %% jupyter={"source_hidden": true}
for equation in (41, "C.3"):
    claim(
        "binding",
        equation,
        "definition",
        printed=[equal(moment(i, power), moment(i, power).formula) for power in (1, 2)],
        method="It names the moments that (40) uses.",
        note=r"Bars restored. The paper writes $p_{i\beta}$, which at zero energy is the background probability.",
    )
AT_ZERO = [equal(t, 0)]
WINDOW = AT_ZERO + within(s[every], 1, T)
show(U_i, "=", U_i.formula)
shown(proved(Derivative(E, t), E_slope, WINDOW), proved(Derivative(E, t, 2), E_curvature, WINDOW))

# %% [markdown]
# For a long record of background DNA, a sum over windows can be replaced by $L$ times an average. The windows
# overlap, but each shares letters with only a few others, so the law of large numbers still applies. For the
# simplest case, a word $\alpha\beta$ of two letters, every window has the same mean, and windows that share no
# letter are uncorrelated.


# %% jupyter={"source_hidden": true}
def reads_word(x):
    return S(x, alpha) * S(x + 1, beta)


LETTERS = [*within(alpha, 1, T), *within(beta, 1, T)]
RECORD = [*LETTERS, *within(x, 1, L - 1)]
claim(
    "binding",
    "C.4",
    "holds",
    printed=r"\frac1L\sum_x \to \langle\ \cdot\ \rangle_\text{bg}",
    steps=[
        proved(mean(reads_word(x), L), p[alpha] * p[beta], RECORD),
        proved(
            mean(reads_word(x) * reads_word(j), L),
            (p[alpha] * p[beta]) ** 2,
            RECORD + within(j, x + 2, L - 1),
        ),
    ],
    method=r"A limit law, by Chebyshev's inequality. The moments are proved for words of two letters at windows $x$ and $j\ge x+2$, in a record of any length.",
    note=r"At most $(2\ell-1)L$ pairs of windows are correlated, so the variance of the average falls like $1/L$.",
)

# %% [markdown]
# The averages that we need are those of one indicator and of two. Different columns are independent, and one
# column cannot hold two letters.

# %% jupyter={"source_hidden": true}
COLUMNS = [*within(i, 1, ell), *within(j, 1, ell)]
same_column = KroneckerDelta(i, j)
claim(
    "binding",
    "C.5",
    "holds",
    printed=proved(mean(S(i, T)), p[T], within(i, 1, ell))
    & proved(
        mean(S(i, alpha) * S(j, beta)),
        p[alpha] * p[beta] * (1 - same_column) + p[alpha] * same_column * KroneckerDelta(alpha, beta),
        COLUMNS + LETTERS,
    ),
    note="Signs restored. The paper lists the cases with T separately; the second line covers them.",
)

# %% [markdown]
# So each $U_i$ has mean zero, and in the square of their sum only the terms $i=j$ survive. The squared slope
# and the curvature then have the same mean.

# %% jupyter={"source_hidden": true}
bracket = Sum(specificity, (i, 1, ell))
shown(proved(mean(E_slope**2), bracket), proved(mean(E_curvature), bracket))

# %% [markdown]
# Put that mean in for both, and the terms that are linear in $f_0$ cancel.

# %%
summed = sp.Symbol("s", positive=True)
window_distance = sp.factor(curvature.subs({speed**2: summed, turn: summed, fermi: z / (1 + z)}))
virial_distance = window_distance.xreplace({summed: bracket})
show(r"\tilde r^2 =", virial_distance)

# %% [markdown]
# This is the paper's scaling relation, (40). The bracket is its measure of a column's specificity. For a
# faint column it is twice the $D$ of notebook 3. The factor $z^2$ is the source of the answer "a hundred
# times".
#
# The paper gets there from (C.1), which has two more terms than our distance. They treat the fugacity as if it
# too had moved from zero, although both hypotheses share the same $z$. No harm is done, because they average
# to nothing. Equation (C.2) is (C.1) written out. We show the share of one window in each.

# %% jupyter={"source_hidden": true}
distance = -Derivative(term, t, 2)
c1 = named(r"r_\text{C.1}^2", distance - z * Derivative(term, t, z) - z**2 * Derivative(term, z, 2))
claim(
    "binding",
    "C.1",
    "conditional",
    printed=proved(mean(c1.formula), mean(distance), AT_ZERO),
    without_condition=proved(c1.formula, distance, WINDOW),
    condition="It is averaged over background DNA, as the paper goes on to do.",
    note=r"The left is (C.1), with $\partial/\partial t$ for its $\sum\epsilon_{i\alpha}\,\partial/\partial\epsilon_{i\alpha}$, and the right is the distance (35). In (35) the terms in $z$ would carry $z-z_0=0$, and the cross term a factor 2. Signs restored.",
)
f_0 = named("f_0", z / (1 + z))


def written_out(indicator, given):
    second = Sum(eps[j, beta] * indicator, (beta, 1, T - 1)) - moment(j, 1) * S(j, T) / p[T]
    pairs = f_0 * (1 - f_0) * Sum(U_i * second, (j, 1, ell), (i, 1, ell))
    rest = f_0 * (1 - f_0) * E_slope - f_0**2 + z**2 / (1 + z) ** 2
    rows = f_0 * E_curvature, rest, pairs
    right = named(r"\begin{aligned}&%s\\&+%s\\&-%s\end{aligned}", rows[0] + rows[1] - rows[2], *rows)
    return proved(c1, right, WINDOW + given)


claim(
    "binding",
    "C.2",
    "corrected",
    printed=written_out(S(i, alpha), within(alpha, 1, T - 1)),
    derived=written_out(S(j, beta), []),
    misprint="An indicator in the distance has the wrong indices",
    note=r"One $S$ carries the indices $i\alpha$ where $j\beta$ is meant. Signs and bars are restored. We also read a capital $Z$ as $z$, and let the factors of $z$ in the cross term cancel, as (C.1) requires.",
)
claim(
    "binding",
    "C.7",
    "definition",
    printed=equal(per_base, r**2 / L),
    method="It names the squared distance per base.",
)

# %% [markdown]
# We export the rule just as printed, with the two sides of (39) set equal, so that the library can report the paper's
# figure beside its own.


# %%
def written_for(expression, values):
    """An expression with its names and sums written out, at these sizes and values."""
    return unfolded(expression).subs(values).doit().subs(values)


eps_of_dna, p_of_dna = sp.symbols("eps_a eps_c eps_g"), sp.symbols("p_a p_c p_g p_t")
dna = (
    {T: 4}
    | {eps[i, m]: e for m, e in enumerate(eps_of_dna, 1)}
    | {p[m]: e for m, e in enumerate(p_of_dna, 1)}
)
squared, length = sp.symbols("d length", positive=True)
formulas.export(
    "column_specificity",
    written_for(specificity, dna),
    equation="(40), (41)",
    doc="One column's term in the bracket of (40).",
    **{each.name: (each, -800, 800) for each in eps_of_dna},
    **{each.name: (each, 1e-9, 1) for each in p_of_dna},
)
formulas.export(
    "distance_per_base",
    window_distance,
    equation="(40)",
    doc="The paper's squared distance per base.",
    fugacity=(z, 0, 1e6),
    specificity=(summed, 0, 1e6),
)
formulas.export(
    "paper_length",
    sp.solve((criterion.lhs - criterion.rhs).subs({L: length, per_base: squared}), length)[0],
    equation="(39)",
    doc="The length that the paper asks for.",
    parameters=(n, 4, 1000),
    distance=(squared, 1e-100, 1e6),
)

# %% [markdown]
# To check the exported functions, we use the library's virial matrix from notebook 5, at a motif equal to the
# background. That matrix counts $\rho(1+1/z)$ windows to a base, so we divide this out. At the paper's
# length, the squared distance should be $(n-1)/2$.


# %%
def paper_distance(model):
    """The squared distance per base, by (40)."""
    background = model.background.probabilities
    energies = -np.log(model.pwm / background)[:, :3]
    return scaling.distance_per_base(
        model.fugacity, scaling.column_specificity(*energies.T, *background).sum()
    )


def jaspar(name, density, background=None):
    """A JASPAR motif, mixed with 2% of uniform letters so that no energy is infinite."""
    return SiteModel(0.98 * data.motif(name).pwm + 0.005, density, background, both_strands=False)


background = np.array([0.3, 0.2, 0.15, 0.35])
tata, no_motif = (
    jaspar("TBP", 1e-2, background),
    SiteModel([background] * 7, 1e-2, background, both_strands=False),
)
shift = np.append(-np.log(tata.pwm / background)[:, :3], 0)
per_window = no_motif.expected_information(method="virial") / (tata.density * (1 + 1 / tata.fugacity))
assert close(paper_distance(tata), shift @ per_window @ shift)
assert close(scaling.paper_length(22, paper_distance(tata)) * (shift @ per_window @ shift), (22 - 1) / 2)

# %% [markdown]
# ## The exact matrix has rank 3
#
# So the algebra is right. But look at what it claims: that every faint motif is at some distance from no
# motif, in proportion to its energies. Try two columns with *opposite* energies, a little more A in the first
# and a little less in the second.
#
# We can test that against the real HMM with no approximation. The probability of a sequence is a product of
# transfer matrices, and we start the chain in its stationary state, as in the middle of a genome. The
# evidence that a sequence of four bases gives for a motif is the mean log-likelihood ratio, which is the
# divergence of notebook 2, here of the model from the background. For a faint motif it should be $r^2/2$.

# %%
BASES, rho = "ACGT", sp.Symbol("rho", positive=True)
a = hard_rods.switching_rate(rho, 2)
moves = sp.Matrix([[1 - a, a, 0], [0, 0, 1], [1, 0, 0]])
stationary = sp.Matrix([[1 - 2 * rho, rho, rho]])


def likelihood_ratio(sequence, start, moves, weights):
    """P(sequence) / P(sequence as background). `weights[base]` is q / p in each state."""
    forward = start
    for base in sequence:
        forward = (forward @ moves) * weights[base]
    return forward.sum()


def divergence(first, second, density=0.1):
    """The evidence in four bases for a motif with these extra probabilities of A, taken from T."""
    start, chain = (np.array(each.subs(rho, density), float) for each in (stationary, moves))
    extra = 4 * np.array([0, first, second])
    weights = {"A": 1 + extra, "C": 1, "G": 1, "T": 1 - extra}
    ratios = np.array([likelihood_ratio(each, start, chain, weights) for each in product(BASES, repeat=4)])
    return np.mean(ratios * np.log(ratios))


# %% [markdown]
# Shrink the motif, and watch how fast the evidence goes. A quadratic has slope 2 on these axes.

# %% jupyter={"source_hidden": true}
sizes = np.geomspace(0.003, 0.1, 6)
for name, sign, marker in [("alike", 1, "o"), ("opposite", -1, "s")]:
    evidence = [divergence(size, sign * size) for size in sizes]
    order = np.polyfit(np.log(sizes), np.log(evidence), 1)[0]
    plt.loglog(sizes, evidence, marker=marker, label=f"columns {name}: slope {order:.1f}")
    assert close(order, 3 - sign, rtol=0, atol=0.1)
plt.xlabel("change in the probability of A")
plt.ylabel("evidence in four bases (nats)")
plt.legend()
plt.show()

# %% [markdown]
# Equation (40) gives these two motifs the same distance, while they are faint. In truth the second has no
# quadratic term at all, and its evidence starts at the *fourth* power.
#
# Here is why, in three steps that hold for any width, alphabet and length.
#
# **Step 1.** The chain stays in the law $\pi$ that gives every column the same chance $\rho$. State 0 is the
# background, and $M_{jk}$ is the chance of moving from state $j$ to state $k$.


# %% jupyter={"source_hidden": true}
def pi(state):
    return named(r"\pi_{%s}", rho + KroneckerDelta(state, 0) * (1 - (ell + 1) * rho), state)


rate = hard_rods.switching_rate(rho, ell)
from_background = (1 - rate) * KroneckerDelta(k, 0) + rate * KroneckerDelta(k, 1)
onwards = KroneckerDelta(j + 1, k) + KroneckerDelta(j, ell) * KroneckerDelta(k, 0)
move = named("M_{%s %s}", onwards + KroneckerDelta(j, 0) * (from_background - onwards), j, k)
stays = prove(equal(Sum(pi(j) * move, (j, 0, ell)), pi(k)), [ell * rho + rho < 1, *within(k, 0, ell)])
shown(stays)

# %% [markdown]
# **Step 2.** Number the hidden paths $m=1,\dots,K$. Path $m$ has the chance $P_m$, and is in state
# $\sigma_{m,x}$ at letter $x$. The likelihood ratio $R$ is the mean over paths of $e^{-\text{energy}}$, and at
# $t=0$ it is 1 whatever the density. Let $v_{i,x}$ be the slope of the energy that letter $x$ would have in
# column $i$. Exchanging the sums shows that the score needs only the chance of each column at each letter.

# %% jupyter={"source_hidden": true}
K, m = Parameter("K", integer=True, positive=True), sp.Symbol("m", integer=True)
P, v, state = (
    sp.IndexedBase("P", positive=True),
    sp.IndexedBase("v", real=True),
    sp.IndexedBase("sigma", integer=True),
)
in_column = KroneckerDelta(state[m, x], i)
ratio = named("R", Sum(P[m] * sp.exp(-t * Sum(in_column * v[i, x], (i, 1, ell), (x, 1, L))), (m, 1, K)))
occupied = named(r"\Pr\left(\sigma_{%s} = %s\right)", Sum(P[m] * in_column, (m, 1, K)), x, i)
by_columns = prove(equal(Derivative(ratio, t), -Sum(occupied * v[i, x], (i, 1, ell), (x, 1, L))), AT_ZERO)
shown(by_columns)

# %% [markdown]
# **Step 3.** By Step 1 that chance is $\rho$, *whichever the column*. So to first order, a little more A in
# column $i$ just means a little more A everywhere. The score sees only the total energy of each letter,
# $e_\beta=\sum_i\epsilon_{i\beta}$, and the squared distance is its variance.

# %%
totals = sp.IndexedBase("e", real=True)


def of_totals(formula):
    """A formula for one column, with the totals for its energies."""
    return unfolded(formula).xreplace({eps[i, beta]: totals[beta]})


hmm_score = named(r"\left(\frac{\partial R}{\partial t}\right)", -rho * Sum(of_totals(U(i, x)), (x, 1, L)))
hmm_distance = rho**2 * of_totals(specificity)

# %% jupyter={"source_hidden": true}
variance = proved(mean(hmm_score**2, L), L * hmm_distance)
shown(variance)

# %% [markdown]
# For DNA that is a quadratic form in three numbers, however wide the motif. All that shows of a faint motif is
# a change in the *composition* of the sequence. As a check that shares no step with the argument, we
# differentiate the product of transfer matrices for two columns, and list every sequence of two letters.

# %%
example = {T: 4, ell: 2} | {p[b]: sp.Rational(tenths, 10) for b, tenths in enumerate([3, 2, 1, 4], 1)}
energies = {eps[c, b]: sp.Symbol(f"epsilon_{c}{b}", real=True) for c in (1, 2) for b in (1, 2, 3)}


def by_transfer_matrices(length):
    """The variance of the score per base, over every sequence of this length."""
    weights = {
        b: np.array([1, *(sp.exp(-written_for(energy(c, b), example | energies)) for c in (1, 2))])
        for b in range(1, 5)
    }
    start, chain = np.array(stationary), np.array(moves)
    variance = 0
    for word in product(weights, repeat=length):
        score = likelihood_ratio(word, start, chain, weights).diff(t).subs(t, 0)
        variance += sp.prod(example[p[b]] for b in word) * sp.cancel(score) ** 2
    return sp.expand(variance / length)


exact_distance = by_transfer_matrices(2)

# %% jupyter={"source_hidden": true}
column_sums = {totals[b]: energies[eps[1, b]] + energies[eps[2, b]] for b in (1, 2, 3)}
claim(
    "new",
    "Rank 3 at zero energy",
    "holds",
    printed=[
        r"\mathcal I_{i\alpha,j\beta} = L\rho^2\left(p_\alpha\delta_{\alpha\beta}+\frac{p_\alpha p_\beta}{p_T}\right)\quad\text{for all } i,j",
        r"\mathcal I_{i\alpha,z}=\mathcal I_{zz}=0",
    ],
    steps=[stays, by_columns, variance],
    also=[
        same(
            exact_distance,
            written_for(hmm_distance, example | column_sums),
            "transfer matrices and the formula",
        ),
        same(sp.hessian(exact_distance.subs(rho, 1), list(energies.values())).rank(), 3, "the rank and 3"),
    ],
    method="Three steps, each proved for any width, alphabet and length, and joined in the text.",
    note="For the stationary HMM on one strand. The virial matrix keeps only the blocks $i=j$, though the others are just as large.",
)

# %% [markdown]
# The same holds for the library's model, per base of a long record. (Its ends add a little in other
# directions, since the first letter of a record can lie only in column 1. That does not grow with $L$.) Here
# are the eigenvalues of both matrices, for seven columns with no motif. The virial matrix spreads the
# information over 21 directions. The exact one has it all in three.

# %% jupyter={"source_hidden": true}
spectra = {
    method: np.linalg.eigvalsh(no_motif.expected_information(method=method))[::-1] / no_motif.density**2
    for method in ("exact", "virial")
}
for (method, spectrum), marker in zip(spectra.items(), "os", strict=True):
    plt.plot(range(1, 23), spectrum, marker, label=method)
plt.xticks([1, 3, 5, 10, 15, 21])
plt.xlabel("eigenvalue, largest first")
plt.ylabel(r"information per base (units of $\rho^2$)")
plt.legend()
plt.show()
assert [np.sum(spectrum > 1e-3) for spectrum in spectra.values()] == [3, 21]

# %% [markdown]
# We can now give the verdict on (40), which is the appendix's (C.6) divided by $L$. The calculation is right for
# independent windows. As the distance of the HMM, it is wrong even to leading order in the density.

# %% jupyter={"source_hidden": true}
paper_in_example = written_for(virial_distance, example | energies)
first_column, second_column = ([energies[eps[c, b]] for b in (1, 2, 3)] for c in (1, 2))
opposite = dict(zip(first_column + second_column, [1, 0, 0, -1, 0, 0], strict=True))


def leading(expression):
    """The coefficient of the density squared, as z tends to rho and both to zero."""
    return expression.subs(z, rho).diff(rho, 2).subs(rho, 0) / 2


assert same(exact_distance.subs(opposite), 0)
for equation, fact in [
    (40, proved(named(r"\tilde r^2", mean(distance)), virial_distance, AT_ZERO)),
    ("C.6", proved(named("r^2", L * mean(distance)), L * virial_distance, AT_ZERO)),
]:
    claim(
        "binding",
        equation,
        "conditional",
        printed=fact,
        condition="The windows are independent, as in (20). Those of the HMM are not.",
        without_condition=same(
            leading(paper_in_example.subs(opposite)),
            leading(exact_distance.subs(opposite)),
            "against the HMM, to leading order",
        ),
        counterexample="Two columns with opposite energies. The HMM's distance is exactly zero, and this one is positive.",
        error="The scaling relation is applied to the HMM, whose windows overlap",
        note="(40) and (C.6) are one equation. The terms that (20) drops are of order $z^2$, the same as this result, so no low density rescues it. The exact information has rank 3 at zero energy. Bars restored.",
    )

# %% [markdown]
# The rank also undoes the first half of the argument. The Gaussian law (34) needs an invertible matrix, so
# there is no shell of radius $\sqrt{n-1}$ around $\epsilon=0$.
#
# ## Real motifs are not faint
#
# There is a last problem, and in practice it is the largest. A real motif has energies of several nats, far
# outside the range of any expansion about zero. So compare the paper's $\tilde r^2/2$ with what it stands
# for: the exact evidence per base, which the library computes by seeded sampling.

# %% jupyter={"source_hidden": true}
NAMES, DENSITIES = ["ZNF354C", "CTCF", "REST"], np.geomspace(1e-5, 1e-2, 4)
exact = {name: np.array([jaspar(name, density).divergence() for density in DENSITIES]) for name in NAMES}
paper = {
    name: np.array([paper_distance(jaspar(name, density)) / 2 for density in DENSITIES]) for name in NAMES
}

figure, axes = plt.subplots(1, 3, figsize=(7.4, 3), sharey=True)
for ax, name in zip(axes, NAMES, strict=True):
    ax.loglog(DENSITIES, exact[name], marker="o", label="exact")
    ax.loglog(DENSITIES, paper[name], marker="s", label="from (40)")
    ax.set(title=f"{name}, {len(data.motif(name).pwm)} columns", xticks=DENSITIES)
axes[0].set_ylabel("evidence (nats per base)")
axes[1].set_xlabel(r"density $\rho$ (sites per base)")
axes[0].legend()
plt.show()

# %% [markdown]
# The sequence needed is inversely proportional to this evidence. So the answer to our opening question is the
# factor by which it falls when sites become ten times as rare, here from $\rho=10^{-3}$ to $10^{-4}$. The
# last column shows how far apart the two curves are by then.

# %%
falls = {name: exact[name][2] / exact[name][1] for name in NAMES}
table(
    [
        "motif",
        "factor, exact",
        "factor, by (40)",
        r"exact evidence over that of (40), at $10^{-4}$",
    ],
    [
        (
            name,
            f"{falls[name]:.0f}",
            f"{paper[name][2] / paper[name][1]:.0f}",
            round(float(f"{exact[name][1] / paper[name][1]:.1g}")),
        )
        for name in NAMES
    ],
)
assert falls["REST"] < 20 < 70 < falls["ZNF354C"]

# %% [markdown]
# Both guesses are right, for different motifs. A site of REST can be recognised on sight, so what counts is
# the number of sites, and the factor is not much above ten. A site of ZNF354C is lost among chance matches,
# and the factor is nearly a hundred. The paper's $z^2$ is the law of that second regime alone.
#
# ## What this notebook verified
#
# Once a factor of one half is restored, noise carries a regular fit to a distance near $\sqrt{n-1}$. The
# shell is the middle of that noise, so a motif must lie well beyond it. The paper's distance (40) follows from the virial likelihood, but not
# from the HMM, whose information has rank 3 where there is no motif. A rule for the amount of sequence has to
# rest on the evidence at the motif itself.

# %%
verified()

# %% [markdown]
# [Notebook 7](07_fitting_a_motif.ipynb) fits real motifs with the exact likelihood, and
# [notebook 8](08_how_much_sequence.ipynb) then builds that rule.
#
# ## Exercises

# %% [markdown]
# **Exercise 1 (routine).** Renaming the letters cannot change how hard a motif is to find. Evaluate the
# bracket of (40) for the column $(0.7, 0.1, 0.1, 0.1)$, and again with the 0.7 on T, against a uniform
# background. Then let one probability tend to zero. What goes wrong?


# %% tags=["solution"] jupyter={"source_hidden": true, "outputs_hidden": true}
def bracket_of(column):
    return scaling.column_specificity(*-np.log(4 * np.array(column[:3])), *4 * [0.25])


# A quadratic form far from its centre depends on the coordinates: here, on which letter was eliminated.
on_A, on_T = bracket_of([0.7, 0.1, 0.1, 0.1]), bracket_of([0.1, 0.1, 0.1, 0.7])
print(f"{on_A:.2f} with the 0.7 on A, and {on_T:.2f} with it on T")
assert on_T > 2.5 * on_A
# It also grows without bound, though 1e-3 and 1e-12 give nearly the same sequences.
assert bracket_of([1e-12, 0.2, 0.4, 0.4]) > 10 * bracket_of([1e-3, 0.2, 0.4, 0.4])

# %% [markdown]
# **Exercise 2 (moderate).** The paper concludes from (40) that a few large energies are easier to learn than
# many small ones. Compare a motif with one column of energy $2\epsilon$ and a motif with two columns of
# energy $\epsilon$ each. What does (40) say, and what does the exact distance say?

# %% tags=["solution"] jupyter={"source_hidden": true, "outputs_hidden": true}
# By (40) the single column is twice as far. The exact distance sees only the sum of the columns, so to this
# order the two motifs are equally hard.
doubled = {e: 2 * e for e in first_column} | dict.fromkeys(second_column, 0)
twice = dict(zip(second_column, first_column, strict=True))
assert same(paper_in_example.xreplace(doubled), 2 * paper_in_example.xreplace(twice))
assert same(exact_distance.xreplace(doubled), exact_distance.xreplace(twice))

# %% [markdown]
# **Exercise 3 (hard).** Where did the blocks $i\ne j$ go? The second Mayer term of notebook 4 adds
# $-z^2\sum w_xw_{x+d}$ to the likelihood, for $d=1,\dots,\ell$. Average it over background DNA, for two
# columns, and show that it restores the exact distance to order $z^2$.

# %% tags=["solution"] jupyter={"source_hidden": true, "outputs_hidden": true}
# For d = 2 the windows share no letter, so the mean is 1 and has no curvature. For d = 1 they share one
# letter, which is in column 2 of one window and in column 1 of the next. The other two letters average to 1.
overlap = sum(p[b] * sp.exp(-energy(1, b) - energy(2, b)) for b in range(1, 5))
from_pairs = z**2 * written_for(overlap, example | energies).diff(t, 2).subs(t, 0)
assert same(leading(paper_in_example + from_pairs), leading(exact_distance))
