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
# **Verified here.** Equations (34)-(39) by symbolic integration, against exact binomial probabilities and
# simulated fits. Equations (40), (41) and (C.1)-(C.7) symbolically, for two columns. The exact information at
# zero energy, by summing over every sequence of up to three letters. The paper's rule against the exact
# evidence per base, for JASPAR motifs.

# %%
from itertools import product

import matplotlib.pyplot as plt
import numpy as np
import sympy as sp
from scipy import stats

from hmmlib import SiteModel, data
from hmmlib.derivation import Formulas, claim, close, same, show, table, that, verified
from hmmlib.formulas import hard_rods, scaling
from hmmlib.plots import COLOURS, use_style

use_style()
formulas = Formulas("scaling", notebook="06_scaling_relation")

# %% [markdown]
# ## How far noise carries a fit
#
# With enough data, an estimate is Gaussian about the truth, and its covariance is the inverse of the
# information. The paper starts from that law, but prints it with the inverse in the exponent, and without a
# factor of one half. We can settle both points in a case that is known exactly. Among 10,000 aligned sites,
# the number with an A in some column is binomial, and the estimate $\hat q$ is that number over 10,000.

# %%
delta, information = sp.Symbol("delta", real=True), sp.Symbol(r"\mathcal{I}", positive=True)
printed_law = sp.sqrt(information) * sp.exp(-(delta**2) / information)
gaussian = sp.sqrt(information) * sp.exp(-information * delta**2 / 2)

sites, truth = 10_000, 0.4
counts = np.arange(3800, 4201)  # four standard deviations each way


def matches_binomial(law):
    heights = sp.lambdify(delta, law.subs(information, sites / (truth * (1 - truth))))(counts / sites - truth)
    return close(heights / heights.sum(), stats.binom.pmf(counts, sites, truth), "its shape", rtol=0.01)


claim(
    "binding",
    34,
    "corrected",
    printed=r"P(\hat\theta)\propto\sqrt{\det\mathcal I}\ e^{-\delta^\top\mathcal I^{-1}\delta},\qquad\delta=\hat\theta-\theta_0",
    derived=r"P(\hat\theta)\propto\sqrt{\det\mathcal I}\ e^{-\delta^\top\mathcal I\,\delta/2}",
    as_printed=matches_binomial(printed_law),
    as_derived=matches_binomial(gaussian),
    method="A general statement, checked on one instance: the exact distribution of a frequency in 10,000 draws.",
    note="The exponent needs the information, not its inverse, and a factor 1/2. The matrix must be invertible. No prior is involved. Signs and root restored.",
)

# %% [markdown]
# In this notebook $n$ is the number of parameters, as in the paper. With $n$ of them, the natural measure of
# an error is the **Mahalanobis distance** $r$: its length in units of standard deviations.

# %%
claim(
    "binding",
    35,
    "definition",
    printed=r"r^2 = -\sum_{A,B}\delta_A\,\frac{\partial^2\mathcal L}{\partial\theta_A\partial\theta_B}\,\delta_B",
    method="It defines the distance. The derivatives are taken at the true parameters.",
    note="Sign restored.",
)

# %% [markdown]
# In those units the Gaussian is round. The chance of landing at distance $r$ is its height there, times the
# area of a sphere, which grows like $r^{n-1}$. The paper's version inherits the lost half.

# %%
r, n = sp.symbols("r n", positive=True)
radial = r ** (n - 1) * gaussian.subs({information: 1, delta: r})
printed_radial = r ** (n - 1) * sp.exp(-(r**2))


def mean_square(law):
    return sp.gammasimp(sp.integrate(r**2 * law, (r, 0, sp.oo)) / sp.integrate(law, (r, 0, sp.oo)))


table(
    ["", "$P(r)$, up to a constant", "mean of $r^2$"],
    [(name, law, mean_square(law)) for name, law in [("as printed", printed_radial), ("derived", radial)]],
)

# %% [markdown]
# Each parameter should add one unit of variance, so the mean ought to be $n$. Let us also simulate. We
# estimate a motif of ten columns, so $n=30$, from 1,000 aligned sites, 4,000 times over. For counted letters,
# the squared distance is $N\sum(\hat q-q)^2/q$.

# %%
rng = np.random.RandomState(6)  # whose multinomial draws are the same in every NumPy
column = np.array([0.4, 0.3, 0.2, 0.1])
estimates = rng.multinomial(1000, column, size=(4000, 10)) / 1000
distances = np.sqrt(1000 * ((estimates - column) ** 2 / column).sum(axis=(1, 2)))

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


# %%
def matches_fits(law):
    return close(
        mean_square(law).subs(n, 30),
        np.mean(distances**2),
        "the mean of $r^2$ and that of the fits",
        rtol=0.02,
    )


claim(
    "binding",
    36,
    "corrected",
    printed=rf"P(r)\propto {sp.latex(printed_radial)}",
    derived=rf"P(r)\propto {sp.latex(radial)}",
    as_printed=matches_fits(printed_radial),
    as_derived=matches_fits(radial)
    & close(curve(radial), stats.chi.pdf(grid, 30), "the chi distribution", rtol=1e-4),
    method="Symbolic moments, against 4,000 simulated fits of 30 parameters.",
    note="This is the law of the distance (35) for $n$ parameters. The factor 1/2 is missing from the exponent, as in (34). Signs restored.",
)

# %% [markdown]
# The radius of the shell is where $P(r)$ peaks.

# %%
log_radial = sp.expand_log(sp.log(radial))
radius = max(sp.solve(log_radial.diff(r), r), key=lambda root: root.subs(n, 30))
printed_radius = sp.sqrt((n - 1) / 2)
peak = grid[stats.chi.pdf(grid, 30).argmax()]
claim(
    "binding",
    37,
    "corrected",
    printed=rf"r_* = \sqrt{{{sp.latex(sp.together(printed_radius**2))}}}",
    derived=sp.Eq(sp.Symbol("r_*"), radius),
    as_printed=close(printed_radius.subs(n, 30), peak, "the peak at $n=30$", rtol=0.01),
    as_derived=close(radius.subs(n, 30), peak, "the peak at $n=30$", rtol=0.01),
    method="Sympy maximises the corrected (36). The peak of the chi distribution is the check.",
    note=r"The likeliest distance follows from the printed (36), and so is too small by $\sqrt2$. Root and fraction bar restored, as the text after (38) and in (39) confirms.",
)

# %% [markdown]
# Its thickness comes from the second derivative there, and does not depend on $n$. Here two slips cancel, and
# the paper's result is right.

# %%
step = sp.Symbol(r"\delta r", real=True)
printed_shell = sp.exp(-(step**2))
claim(
    "binding",
    38,
    "holds",
    printed=rf"P(r_*+\delta r)\propto {sp.latex(printed_shell)}",
    as_printed=same(printed_shell, sp.exp(log_radial.diff(r, 2).subs(r, radius) * step**2 / 2)),
    method="The second-order expansion of the log of the corrected (36), for any $n$.",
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
# The idea is sound, but the threshold is not. Grant for now that the problem is **regular**: the truth lies
# inside the range of the parameters, and the information there has an inverse. Then $r^2$ is a sum of $n$
# squared Gaussians, whose law is called $\chi^2_n$. How often does noise alone pass the threshold?

# %%
thresholds = {
    "$(n-1)/2$, as printed": 29 / 2,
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
# Even the true shell is passed half of the time, since it is the middle of the noise and not its edge.

# %%
L, per_base = sp.Symbol("L", positive=True), sp.Symbol(r"\tilde{r}", positive=True) ** 2
criterion = sp.Ge(L * per_base, sp.together(printed_radius**2))
false_alarms = np.mean(distances**2 >= float(criterion.rhs.subs(n, 30)))
claim(
    "binding",
    39,
    "refuted",
    printed=criterion,
    as_printed=close(round(false_alarms, 2), 0, "the share of false alarms", atol=0.1),
    counterexample=f"With 30 parameters, noise alone passes this threshold in {false_alarms:.0%} of fits.",
    method="4,000 simulated fits, in a regular problem where the Gaussian law holds.",
    note=r"The threshold was meant to make false alarms negligible, but lies well inside the noise. Where the Gaussian law (34) holds, it must be an upper quantile of $\chi^2_n$. At zero energy the HMM's information is singular, so even that law fails.",
)

# %% [markdown]
# That much could be mended with a better constant. The deeper trouble is on the left side, so we now derive
# $\tilde r^2$ as the paper does.
#
# ## The distance of a motif from no motif
#
# We need the curvature of the virial likelihood at $\epsilon=0$. As in notebook 5, take one window and two
# columns, and eliminate the energy of T. To get the curvature along the motif's own direction, scale its
# energies by $t$, and differentiate twice at $t=0$.

# %%
BASES, FREE_BASES, COLUMNS = "ACGT", "ACG", (1, 2)
p = {base: sp.Symbol(f"p_{base}", positive=True) for base in BASES}
eps = {(i, base): sp.Symbol(rf"\epsilon_{{{i}{base}}}", real=True) for i in COLUMNS for base in FREE_BASES}
S = {(i, base): sp.Symbol(f"S_{{{i}{base}}}") for i in COLUMNS for base in BASES}
z, t = sp.Symbol("z", positive=True), sp.Symbol("t", real=True)

# What A, C and G gain in probability, T loses.
q = {(i, base): p[base] * sp.exp(-t * eps[i, base]) for i, base in eps}
q |= {(i, "T"): p["T"] - sum(q[i, base] - p[base] for base in FREE_BASES) for i in COLUMNS}
weight = sp.prod(sum(S[i, base] * q[i, base] / p[base] for base in BASES) for i in COLUMNS)
term = sp.log(1 + z * weight) - sp.log(1 + z)

WINDOWS = list(product(BASES, repeat=2))


def by_window(expression):
    """Its value for each of the 16 windows, at t = 0."""
    expression = expression.subs(t, 0)
    return sp.Matrix(
        [
            expression.xreplace({S[i, base]: sp.Integer(window[i - 1] == base) for i, base in S})
            for window in WINDOWS
        ]
    )


distance = by_window(-term.diff(t, 2))  # one window's share of r^2

# %% [markdown]
# For a long record of background DNA, a sum over windows can be replaced by $L$ times an average. The windows
# overlap, but each is correlated with only a few others, so the law of large numbers still applies. We check
# that on the simplest case: the share of windows that read AA, summed over every pattern of A and not A.


# %%
def share_of_AA(windows):
    """The mean and the variance of the share of windows that read AA."""
    moments = [0, 0]
    for is_A in product((0, 1), repeat=windows + 1):
        chance = sp.prod(p["A"] if each else 1 - p["A"] for each in is_A)
        share = sp.Rational(np.dot(is_A[1:], is_A[:-1]), windows)
        moments = [moments[0] + chance * share, moments[1] + chance * share**2]
    return sp.factor(moments[0]), sp.factor(moments[1] - moments[0] ** 2)


means, variances = zip(*map(share_of_AA, range(1, 6)), strict=True)
table(["windows", "mean", "variance"], zip(range(1, 6), means, variances, strict=True))
totals = sp.Matrix([windows**2 * variance for windows, variance in enumerate(variances, 1)])
claim(
    "binding",
    "C.4",
    "holds",
    printed=r"\frac1L\sum_x \to \langle\ \cdot\ \rangle_\text{bg}",
    as_printed=same(means, 5 * [p["A"] ** 2], "the mean and the background average")
    & same(
        totals[2:, :] - totals[1:-1, :],
        totals[1:-1, :] - totals[:-2, :],
        "the steps in the variance of the sum",
    ),
    method="A general statement, checked on one instance: the word AA in up to five overlapping windows.",
    note="The variance of the sum grows linearly, so that of the average falls like $1/L$.",
)

# %% [markdown]
# The mean is $p_A^2$ at every length, and the variance shrinks as windows are added. The averages that we
# need are those of one indicator and of two. Different columns are independent, and one column cannot hold
# two letters.

# %%
chances = sp.Matrix([p[first] * p[second] for first, second in WINDOWS])
sum_to_one = {p["T"]: 1 - p["A"] - p["C"] - p["G"]}


def average(values):
    return chances.dot(values).subs(sum_to_one)


def printed_moment(one, other):
    (i, alpha), (j, beta) = one, other
    return (p[alpha] * p[beta] * int(i != j) + p[alpha] * int(one == other)).subs(sum_to_one)


claim(
    "binding",
    "C.5",
    "holds",
    printed=[
        r"\langle S_{iT}\rangle = p_T",
        r"\langle S_{i\alpha}S_{j\beta}\rangle = p_\alpha p_\beta(1-\delta_{ij}) + p_\alpha\delta_{ij}\delta_{\alpha\beta}",
    ],
    as_printed=same(average(by_window(S[1, "T"])), p["T"].subs(sum_to_one))
    & same(
        [printed_moment(*pair) for pair in product(S, S)],
        [average(by_window(S[one] * S[other])) for one, other in product(S, S)],
    ),
    method="All 16 windows of two columns, with a symbolic background.",
    note="Signs restored. The paper lists the cases with T separately; all are covered here.",
)

# %% [markdown]
# The paper's starting point, (C.1), has two more terms than our distance. They treat the fugacity as if it
# too had moved from zero, although both hypotheses share the same $z$. No harm is done, because they average
# to nothing.

# %%
extra = by_window(-z * term.diff(t, z) - z**2 * term.diff(z, 2))
claim(
    "binding",
    "C.1",
    "conditional",
    printed=[
        r"r^2 = -\sum\epsilon_{i\alpha}\frac{\partial^2\mathcal L}{\partial\epsilon_{i\alpha}\partial\epsilon_{j\beta}}\epsilon_{j\beta}",
        r"- \sum\epsilon_{i\alpha}\frac{\partial^2\mathcal L}{\partial\epsilon_{i\alpha}\partial z}z - z^2\frac{\partial^2\mathcal L}{\partial z^2}",
    ],
    condition="It is averaged over background DNA, as the paper goes on to do.",
    as_printed=same(average(distance + extra), average(distance), "this and the distance (35)"),
    without_condition=same(distance + extra, distance, "window by window"),
    method="The symbolic curvature of (20) at zero energy, for all 16 windows of two columns.",
    note="In (35) the last two terms would carry $z-z_0=0$, and the cross term a factor 2. They average to zero, so no harm is done. Signs restored.",
)

# %% [markdown]
# To write the result, the paper defines two moments of each column's energies. It does so twice, in the text
# and in the appendix.

# %%
moment = {
    (i, power): sum(p[base] * eps[i, base] ** power for base in FREE_BASES)
    for i in COLUMNS
    for power in (1, 2)
}
for equation in (41, "C.3"):
    claim(
        "binding",
        equation,
        "definition",
        printed=r"\overline{\epsilon_i^\gamma} = \sum_{\alpha=A,C,G}p_\alpha\epsilon_{i\alpha}^\gamma,\qquad\gamma=1,2",
        method="It names the moments that (40) uses.",
        note=r"Bars restored. The paper writes $p_{i\alpha}$, which at zero energy is the background probability.",
    )

# %% [markdown]
# Equation (C.2) is (C.1) written out, with $f_0=z/(1+z)$ the Fermi function at zero energy. One of its
# brackets has the wrong index on $S$. We test it with that index as printed, and repaired.

# %%
f_0 = z / (1 + z)
specificity = {i: moment[i, 2] + moment[i, 1] ** 2 / p["T"] for i in COLUMNS}


def bracket(i, indicator):
    return sum(eps[i, base] * indicator(base) for base in FREE_BASES) - moment[i, 1] * S[i, "T"] / p["T"]


def written_out(second_index):
    u = {i: bracket(i, lambda base, i=i: S[i, base]) for i in COLUMNS}
    pairs = sum(
        u[i] * bracket(j, lambda beta, i=i, j=j: S[second_index(i, j, beta)])
        for i in COLUMNS
        for j in COLUMNS
    )
    single = sum(S[i, "T"] / p["T"] * specificity[i] for i in COLUMNS)
    return by_window(
        f_0 * single - f_0 * (1 - f_0) * (pairs - sum(u.values())) - f_0**2 + z**2 / (1 + z) ** 2
    )


def c2_with(index):
    return [
        r"r^2 = \sum_x\Big\{f_0\sum_i\frac{S_{iT}}{p_T}\Big[\overline{\epsilon_i^2}+\frac{\overline{\epsilon_i}^2}{p_T}\Big] + f_0(1-f_0)\sum_i U_i - f_0^2+\frac{z^2}{(1+z)^2}",
        r"- f_0(1-f_0)\sum_{i,j}U_i\Big[\sum_\beta\epsilon_{j\beta}S_{"
        + index
        + r"}-\overline{\epsilon_j}\frac{S_{jT}}{p_T}\Big]\Big\}",
        r"U_i = \sum_\alpha\epsilon_{i\alpha}S_{i\alpha}-\overline{\epsilon_i}\,S_{iT}/p_T",
    ]


# %% [markdown]
# The stray index belongs to no sum, so we let it be any letter.

# %%
claim(
    "binding",
    "C.2",
    "corrected",
    printed=c2_with(r"i\alpha"),
    derived=c2_with(r"j\beta"),
    as_printed=that(
        any(
            same(written_out(lambda i, j, beta, alpha=alpha: (i, alpha)), distance + extra)
            for alpha in FREE_BASES
        ),
        r"some choice of the stray $\alpha$ gives (C.1)",
    ),
    as_derived=same(written_out(lambda i, j, beta: (j, beta)), distance + extra),
    method="The symbolic curvature of (20) at zero energy, for all 16 windows of two columns.",
    note=r"A harmless misprint: one $S$ carries the indices $i\alpha$ where $j\beta$ is meant. Signs and bars are restored. We also read a capital $Z$ as $z$, and let the factors of $z$ in the cross term cancel, as (C.1) requires.",
)

# %% [markdown]
# Now take the average. Nearly everything cancels. What is left is a common factor, times one term for each
# column. Here is the term of the first.

# %%
only_first = {eps[2, base]: 0 for base in FREE_BASES}
mean_distance = average(distance)
common = sp.factor(mean_distance.subs(only_first) / specificity[1].subs(sum_to_one))
show(r"\left.\frac{r^2}{L}\right|_{\epsilon_2=0} =", common, r"\left[", specificity[1], r"\right]")

virial_distance = common * sum(specificity.values())
assert same(virial_distance.subs(sum_to_one), mean_distance)
claim(
    "binding",
    "C.7",
    "definition",
    printed=r"\tilde r^2 = r^2/L",
    method="It names the squared distance per base.",
)

# %% [markdown]
# This is the paper's scaling relation, (40). The bracket is its measure of a column's specificity. For a
# faint column it is twice the $D$ of notebook 3. The factor $z^2$ is the source of the answer "a hundred
# times". We export the rule just as printed, with (39) solved for $L$, so that the library can report the
# paper's figure beside its own.

# %%
summed, squared = sp.symbols("s d", positive=True)
formulas.export(
    "column_specificity",
    specificity[1],
    equation="(40), (41)",
    doc="One column's term in the bracket of (40).",
    **{f"eps_{base.lower()}": (eps[1, base], -800, 800) for base in FREE_BASES},
    **{f"p_{base.lower()}": (p[base], 1e-9, 1) for base in BASES},
)
formulas.export(
    "distance_per_base",
    common * summed,
    equation="(40)",
    doc="The paper's squared distance per base.",
    fugacity=(z, 0, 1e6),
    specificity=(summed, 0, 1e6),
)
formulas.export(
    "paper_length",
    sp.solve(criterion.lhs - criterion.rhs, L)[0].subs(per_base, squared),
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
rho = sp.Symbol("rho", positive=True)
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

# %%
sizes = np.geomspace(0.003, 0.1, 6)
for name, sign, marker in [("alike", 1, "o"), ("opposite", -1, "s")]:
    evidence = [divergence(size, sign * size) for size in sizes]
    order = np.polyfit(np.log(sizes), np.log(evidence), 1)[0]
    plt.loglog(sizes, evidence, marker=marker, label=f"columns {name}: slope {order:.1f}")
    assert close(order, 3 - sign, atol=0.1)
plt.xlabel("change in the probability of A")
plt.ylabel("evidence in four bases (nats)")
plt.legend()
plt.show()

# %% [markdown]
# Equation (40) gives these two motifs the same distance, while they are faint. In truth the second has no
# quadratic term at all, and its evidence starts at the *fourth* power.
#
# Here is why. At $\epsilon=0$ the letters say nothing about where the sites are. Every position then has the
# same chance $\rho$ of lying in column $i$ of a site, whichever column that is. So to first order, a little
# more A in column $i$ just means a little more A everywhere, and the score is
#
# $$\frac{\partial\mathcal L}{\partial\epsilon_{i\alpha}} = -\rho\sum_{x=1}^L\left(S_{x\alpha}-\frac{p_\alpha}{p_T}S_{xT}\right),$$
#
# *the same for every column* $i$. Here $x$ runs over the letters of the sequence. The argument holds for any
# width and length. To confirm it for two columns, let sympy differentiate the product of matrices by the
# weight $q/p$ that each letter has in each column.


# %%
def slopes_by_position(length):
    """The derivative of P / P_background by the weight of letter x in column i, at zero energy."""
    weights = {x: np.array([1, *sp.symbols(f"w_{x}_1:3")]) for x in range(length)}
    ratio = likelihood_ratio(range(length), np.array(stationary), np.array(moves), weights)
    at_zero = dict.fromkeys(ratio.free_symbols - {rho}, 1)
    return {
        (x, i): sp.cancel(ratio.diff(weights[x][i]).subs(at_zero)) for x in range(length) for i in COLUMNS
    }


slopes = slopes_by_position(4)
table(
    ["column", "letter 1", "letter 2", "letter 3", "letter 4"],
    [(i, *(slopes[x, i] for x in range(4))) for i in COLUMNS],
)

# %% [markdown]
# The chain rule turns these slopes into the score of each sequence. The information is the variance of the
# score, which we sum over every sequence of up to three letters.


# %%
def exact_information(length):
    """The variance of the score, over every sequence of background DNA."""
    slopes = slopes_by_position(length)
    by_energy = {
        key: sp.Matrix([(q[key] / p[key[1]]).diff(t).subs(t, 0).diff(e) for e in eps.values()]) for key in q
    }
    total = sp.zeros(6)
    for sequence in product(BASES, repeat=length):
        score = sum((slopes[x, i] * by_energy[i, sequence[x]] for x, i in slopes), sp.zeros(6, 1))
        total += sp.prod(p[base] for base in sequence) * score * score.T
    return total.applyfunc(lambda entry: sp.factor(entry).subs(sum(p.values()), 1))


matrices = {length: exact_information(length) for length in (1, 2, 3)}
uniform = dict.fromkeys(p.values(), sp.Rational(1, 4))
show(
    r"\mathcal I = \frac{L\rho^2}{4}",
    (4 * matrices[3] / (3 * rho**2)).subs(uniform),
    r"\quad\text{for a uniform background.}",
)

# %% [markdown]
# The rows and columns are A, C and G of the first column, then of the second. One $3\times3$ block is
# repeated everywhere, so the rank is 3, however wide the motif. All that shows of a faint motif is a change
# in the *composition* of the sequence. The row of $z$ is zero too: with no motif, the sequence is background
# whatever the density.

# %%
block = sp.Matrix(3, 3, lambda m, k: p[BASES[m]] * (int(m == k) + p[BASES[k]] / p["T"]))
repeated = rho**2 * sp.BlockMatrix(2 * [2 * [block]]).as_explicit()
flat = dict.fromkeys(range(3), 1)
claim(
    "new",
    "Rank 3 at zero energy",
    "holds",
    printed=[
        r"\mathcal I_{i\alpha,j\beta} = L\rho^2\left(p_\alpha\delta_{\alpha\beta}+\frac{p_\alpha p_\beta}{p_T}\right)\quad\text{for all } i,j",
        r"\mathcal I_{i\alpha,z}=\mathcal I_{zz}=0",
    ],
    as_printed=same(
        [matrices[length].subs(sum_to_one) for length in matrices],
        [(length * repeated).subs(sum_to_one) for length in matrices],
    )
    & same(matrices[3].subs(uniform).rank(), 3, "the rank and 3")
    & same(
        likelihood_ratio(range(3), np.array(stationary), np.array(moves), flat),
        1,
        "the likelihood ratio at any density, and 1",
    ),
    method="Argued for any size. Machine-checked for two columns and every sequence of up to three letters, with symbolic density and background.",
    note="For the stationary HMM on one strand. The virial matrix keeps only the blocks $i=j$, though the others are just as large.",
)

# %% [markdown]
# The same holds for the library's model, per base of a long record. (Its ends add a little in other
# directions, since the first letter of a record can lie only in column 1. That does not grow with $L$.) Here
# are the eigenvalues of both matrices, for seven columns with no motif. The virial matrix spreads the
# information over 21 directions. The exact one has it all in three.

# %%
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
# We can now give the verdicts. The appendix's calculation is right for independent windows. As the distance
# of the HMM, it is wrong even to leading order in the density.

# %%
direction = sp.Matrix(list(eps.values()))
exact_distance = direction.dot(matrices[1] * direction)
opposite = {eps[2, base]: -eps[1, base] for base in FREE_BASES}
printed_distance = z**2 / (1 + z) ** 2 * sum(specificity.values())
BRACKET = r"\frac{z^2}{(1+z)^2}\sum_i\left[\overline{\epsilon_i^2}+\frac{\overline{\epsilon_i}^2}{p_T}\right]"


def leading(expression):
    """The coefficient of the density squared, as z tends to rho and both to zero."""
    return expression.subs(z, rho).diff(rho, 2).subs(rho, 0).subs(sum_to_one) / 2


claim(
    "binding",
    "C.6",
    "conditional",
    printed="r^2 = L" + BRACKET,
    condition="The windows are independent, as in (20).",
    as_printed=same(printed_distance.subs(sum_to_one), mean_distance),
    without_condition=same(
        leading(printed_distance), leading(exact_distance), "against the HMM, to leading order"
    ),
    method="The symbolic curvature of (20), and of the exact likelihood, for two columns.",
    note="The step from (C.2) is right. But the terms that (20) drops are of order $z^2$, the same as this result. Bars restored.",
)
assert same(exact_distance.subs(opposite), 0)
claim(
    "binding",
    40,
    "refuted",
    printed=r"\tilde r^2 = " + BRACKET,
    as_printed=same(
        leading(printed_distance).subs(opposite),
        leading(exact_distance).subs(opposite),
        "against the HMM, to leading order",
    ),
    counterexample="Two columns with opposite energies. The HMM's distance is exactly zero, and (40) is positive.",
    method="The exact information of the stationary HMM at zero energy, symbolically, for two columns.",
    note="It follows from the virial likelihood (20), but not from the HMM. The exact information has rank 3 at zero energy, so no distance built on it can measure a whole motif. Bars restored.",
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

# %%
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
# paper's threshold lies well inside that noise. Its distance (40) follows from the virial likelihood, but not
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
doubled = {eps[1, base]: 2 * eps[1, base] for base in FREE_BASES} | only_first
twice = {eps[2, base]: eps[1, base] for base in FREE_BASES}
assert same(virial_distance.xreplace(doubled), 2 * virial_distance.xreplace(twice))
assert same(exact_distance.xreplace(doubled), exact_distance.xreplace(twice))

# %% [markdown]
# **Exercise 3 (hard).** Where did the blocks $i\ne j$ go? The second Mayer term of notebook 4 adds
# $-z^2\sum w_xw_{x+d}$ to the likelihood, for $d=1,\dots,\ell$. Average it over background DNA, for two
# columns, and show that it restores the exact distance to order $z^2$.

# %% tags=["solution"] jupyter={"source_hidden": true, "outputs_hidden": true}
# For d = 2 the windows share no letter, so the mean is 1 and has no curvature. For d = 1 they share one
# letter, which is in column 2 of one window and in column 1 of the next. The other two letters average to 1.
overlap = sum(q[2, base] * q[1, base] / p[base] for base in BASES)
from_pairs = z**2 * overlap.diff(t, 2).subs(t, 0)
assert same(leading(virial_distance + from_pairs), leading(exact_distance))
