# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 7. Fitting a motif
#
# You search 2,000 bases for a motif of width 12. The best one has a plausible logo, and raises the
# log-likelihood by 30 nats. The data are $e^{30}$, or ten trillion, times as likely with the motif as without
# it. Would you publish it?
#
# **Goals.** Turn Baum-Welch into a tool that works on real peaks. Put error bars on what it learns, and test
# them. Tell a motif from the best that a search can make of noise.
#
# **Prerequisites.** Baum-Welch from [notebook 2](02_hard_rods.ipynb), and the Fisher information from
# [notebook 3](03_fisher_information.ipynb).
#
# **Time.** About 75 minutes.
#
# **Verified here.** Three formulas are derived in sympy and exported: the M step with pseudocounts, and two
# slopes of the delta method. The library's fit and its covariance are checked against dense transfer matrices.
# The bound behind its p-value is checked on every sequence of a small case.

# %%
from itertools import product
from math import gamma

import matplotlib.pyplot as plt
import numpy as np
import sympy as sp
from scipy.optimize import minimize
from scipy.special import softmax

import hmmlib
from hmmlib.derivation import Formulas, claim, close, same, show, table, that, verified
from hmmlib.formulas import fitting, hard_rods
from hmmlib.plots import COLOURS, use_style
from hmmlib.plots.logo import plot_logo
from hmmlib.reference import sites as reference
from hmmlib.tools.motif_fit.climb import PSEUDOCOUNT, Candidate
from hmmlib.tools.motif_fit.search import Search, search_statistic, spaced
from hmmlib.tools.motif_fit.significance import log_evidence, log_marginals

use_style()
formulas = Formulas("fitting", notebook="07_fitting_a_motif")

# %% [markdown]
# ## Never say never
#
# Baum-Welch sets each probability $q_\alpha$ of a column to the share of the expected sites that have letter
# $\alpha$ there. Suppose that ten sites out of ten have an A. Then $q_C = 0$: the model says that a C is
# impossible, and the usual error $\sqrt{q(1-q)/N}$ says that it is sure. Ten sites cannot know that.
#
# The cure is to add $c \sum_\alpha \log q_\alpha$ to the log-likelihood, as if every letter had been seen $c$
# more times. We call $c$ a **pseudocount**. Sympy redoes the M step, with a Lagrange multiplier $\lambda$ for
# the sum of the column.

# %%
q, n = sp.symbols("q_A q_C q_G q_T", positive=True), sp.symbols("N_A N_C N_G N_T", positive=True)
c, N, multiplier = sp.symbols("c N lambda", positive=True)

objective = sum((count + c) * sp.log(p) for count, p in zip(n, q, strict=True))
stationary = [objective.diff(p) - multiplier for p in q]
(best,) = sp.solve([*stationary, sum(q) - 1], [*q, multiplier], dict=True)
m_step = sp.simplify(best[q[0]].subs(n[3], N - sum(n[:3])))
show(q[0], "=", m_step)

formulas.export(
    "site_probability",
    m_step,
    equation="(23) with pseudocounts",
    doc="The M step for a letter that was counted `count` times in `total` sites.",
    count=(n[0], 0, 1e6),
    total=(N, 0, 1e6),
    pseudocount=(c, 0.01, 1),
)

# %% [markdown]
# A numerical optimiser that knows nothing of multipliers finds the same column.

# %%
seen = np.array([7, 2, 1, 0])
climbed = minimize(lambda logits: -(seen + 0.25) @ np.log(softmax(logits)), np.zeros(4))
assert close(fitting.site_probability(seen, seen.sum(), 0.25), softmax(climbed.x), atol=1e-4)

# %% [markdown]
# The library uses $c = 1/4$, one imagined site in all. Here are the ten sites.

# %%
ten_sites = ["ATGACGTC"] * 6 + ["ATGACGTA", "ATGACTTC", "ACGACGTC", "ATGTCGTC"]
ten = hmmlib.fit_motif(ten_sites, width=8)
low, high = ten.interval()
table(
    ["First column", *"ACGT"],
    [["estimate", *ten.pwm[0].round(2)], ["95% from", *low[0].round(2)], ["to", *high[0].round(2)]],
)
assert close(ten.pwm[0], np.array([10.25, 0.25, 0.25, 0.25]) / 11, atol=1e-4)

# %% [markdown]
# ## Real DNA is not independent letters
#
# Baum-Welch climbs to the nearest maximum of the likelihood, so the start matters. `fit_motif` counts words
# of up to eight letters, with and without a gap, and grows the most surprising into small matrices. It climbs
# a few steps from twenty of them, and on from the best. It also tries to slide the frame, because a motif
# that is one column out of place is a maximum of its own.
#
# But the highest maximum is only as good as the model. The paper's background has independent letters, and a
# genome does not: it avoids CG, for one, and likes runs of A. Given the chance, the motif spends itself on
# mending the background. We search 1,000 ChIP-seq peaks of the protein p73 twice. The second background is a
# Markov chain of order 2, in which each base depends on the two before it. We call the bare search, since
# `fit_motif` has further guards; `spaced` packs the records for it.

# %%
peaks = hmmlib.data.peaks("TAp73")
found = {order: Search(spaced(peaks), width=16, both_strands=True, order=order).best() for order in (0, 2)}

fig, axes = plt.subplots(2, figsize=(6.4, 3.8), sharex=True)
for ax, (order, motif) in zip(axes, found.items(), strict=True):
    plot_logo(motif.pwm, ax).set_title(
        f"background of order {order}: {motif.sites / len(peaks):.1f} sites a peak"
    )
    ax.label_outer()
plt.show()
assert found[0].sites > 3 * found[2].sites

# %% [markdown]
# The lower logo is the known motif, two copies of CATG six bases apart. The upper one is vague and is
# everywhere. The Markov background costs the theory nothing: a window's weight $w$ becomes its probability
# under the motif divided by that under the chain, and the rods and their recursion stay exact. So it is the
# default, and is fitted along with the motif.
#
# Repeats are a second trap. A few dozen copies of Alu, a 300-base repeat that litters the human genome,
# outscore a thousand binding sites. When the best candidate looks like a repeat, `fit_motif` masks it and
# looks again.
#
# ## From curvature to error bars
#
# Notebook 3 showed that the covariance of an estimate is about $\mathcal I^{-1}$, the inverse curvature of the
# log-likelihood. The library takes the curvature in logarithms, where tiny probabilities lose no digits:
# $\mu = \log z$, and $\eta_\alpha$ with $q_\alpha \propto e^{\eta_\alpha}$. A column has only three freedoms, so
# the $\eta$ of its likeliest letter is held fixed. What we want to report are the probabilities $q$ and the
# density $\rho$. Small errors pass through a smooth function by its slope, so with $J$ the matrix of slopes,
#
# $$\mathrm{Cov}(q, \rho) \approx J\, \mathcal I^{-1} J^\top.$$
#
# This is the **delta method**. First we need the slopes of a column.

# %%
eta = sp.symbols("eta_A eta_C eta_G eta_T", real=True)
weights = sp.Matrix([sp.exp(value) for value in eta])
column = weights / sum(weights)
in_q = {value: sp.log(p) for value, p in zip(eta, q, strict=True)}
slopes = column.jacobian(eta).subs(in_q).subs(sum(q), 1)
show(r"\frac{\partial q}{\partial \eta} =", slopes)

# %% [markdown]
# One expression covers both kinds of entry, with $\delta = 1$ on the diagonal and 0 off it.

# %%
delta = sp.Symbol("delta")
entry = sp.factor(delta * (slopes[0, 0] + q[0] ** 2) + slopes[0, 1])
pattern = sp.Matrix(4, 4, lambda i, j: entry.xreplace({q[0]: q[i], q[1]: q[j], delta: int(i == j)}))
assert same(pattern, slopes)

formulas.export(
    "probability_slope",
    entry,
    equation="(14) by the delta method",
    doc="The slope of a probability in the log weight of an `other` letter; `same` is 1 if that is itself.",
    probability=(q[0], 0, 1),
    other=(q[1], 0, 1),
    same=(delta, 0, 1),
)
before = np.array([0.4, 0.3, 0.2, 0.1])
after = before * np.exp([1e-7, 0, 0, 0])
assert close(
    fitting.probability_slope(before, 0.4, np.eye(4)[0]), (after / after.sum() - before) / 1e-7, rtol=1e-6
)

# %% [markdown]
# Notebook 2 exported the switching rate $a$ for a density, and the fugacity for a rate. The chain rule joins
# them.

# %%
a, rho = sp.symbols("a rho", positive=True)
ell = sp.Symbol("ell", positive=True, integer=True)
rate, mu = hard_rods.switching_rate(rho, ell), sp.log(hard_rods.fugacity(a, ell))
density_slope = sp.factor(1 / (sp.simplify(mu.diff(a)).subs(a, rate) * rate.diff(rho)))
show(r"\frac{d\rho}{d\mu} =", density_slope)

formulas.export(
    "density_slope",
    density_slope,
    equation="(6), differentiated",
    doc="The slope of the density in mu = log z.",
    density=(rho, 0, 0.019),
    width=(ell, 1, 50),
)
z_below, z_above = (reference.rate_and_fugacity(0.02 + change, 10)[1] for change in (-1e-6, 1e-6))
assert close(fitting.density_slope(0.02, 10), 2e-6 / np.log(z_above / z_below), rtol=1e-6)

# %% [markdown]
# Sparse rods have $d\rho/d\mu = \rho$, so an error of 0.1 in $\mu$ is 10% of the density. The slope vanishes at
# $\rho = 1/(\ell + 1)$, where no more rods fit.
#
# To test all this we take a route that shares nothing with the library's. We fit a small case, and then
# differentiate the dense transfer matrices numerically, directly in the probabilities and the density. The
# library fits the background too, so its three free probabilities join the list.

# %%
toy = hmmlib.SiteModel(0.02 + 0.92 * np.eye(4)[[3, 2, 0, 1, 2]], density=0.06, both_strands=False)
letters = toy.sample(500, seed=1)[0]
small = hmmlib.fit_motif(letters, start=toy, both_strands=False, order=0, sandwich=False)
estimate = np.append(np.vstack([small.pwm, small.model.background.probabilities])[:, :3], small.density)


def height(point):
    """The log-likelihood with pseudocounts. Each row's T is what A, C and G leave over."""
    rows = point[:-1].reshape(-1, 3)
    rows = np.c_[rows, 1 - rows.sum(1)]
    likelihood = reference.log_likelihood(letters, rows[:-1], point[-1], rows[-1], both_strands=False)
    return likelihood + PSEUDOCOUNT * np.log(rows).sum()


# %% [markdown]
# Second differences of that height give the curvature, and its inverse gives the errors. First differences
# say how far the fit is from the maximum.

# %%
step = 2e-5
moves = step * np.eye(len(estimate))
centre, up, down = height(estimate), *(np.array([height(estimate + s * m) for m in moves]) for s in (1, -1))
curvature = np.diag(2 * centre - up - down)
for i, j in zip(*np.triu_indices(len(moves), 1), strict=True):
    curvature[i, j] = curvature[j, i] = up[i] + up[j] - centre - height(estimate + moves[i] + moves[j])
covariance = np.linalg.inv(curvature / step**2)
errors = np.sqrt(np.diag(covariance))
to_peak = covariance @ (up - down) / (2 * step)

claim(
    "new",
    "Error bars of a fitted motif",
    "holds",
    printed=[
        r"\mathrm{Cov}(q, \rho) \approx J\, \mathcal I^{-1} J^\top",
        sp.Eq(sp.Symbol(r"d\rho/d\mu"), density_slope),
    ],
    as_printed=that(np.abs(to_peak) < 0.02 * errors, "the fit is within 0.02 standard errors of the peak")
    & close(small.stderr[:, :3].ravel() / errors[:15], 1, "ratios of the probabilities' errors", atol=0.02)
    & close(small.density_stderr / errors[-1], 1, "ratio of the density's errors", atol=0.004),
    method="Against finite differences of dense transfer matrices, for width 5 and 500 bases.",
    note="The information includes the pseudocounts. The library allows for the fitted background in one direction only, the one that mimics more sites, which is why the probabilities' errors agree less closely.",
)

# %% [markdown]
# ## Do the intervals cover?
#
# That checks the arithmetic. The promise is another matter: a 95% interval should hold the truth in 95% of
# experiments. We plant about 200 sites of the factor FOXD3 and fit them from scratch, twelve times. Beside our
# errors we try the usual $\sqrt{q(1-q)/N}$, which would be right if we knew where the sites are.

# %%
foxd3 = hmmlib.SiteModel(0.98 * hmmlib.data.motif("FOXD3").pwm + 0.005, density=0.005)
ours, usual = [], []
for seed in range(12):
    fit = hmmlib.fit_motif(foxd3.sample(40_000, seed=seed), width=foxd3.width)
    turn = min(
        (1, -1), key=lambda s: np.abs(fit.pwm[::s, ::s] - foxd3.pwm).sum()
    )  # Either strand may be reported.
    miss = fit.pwm - foxd3.pwm[::turn, ::turn]
    ours.append(miss / fit.stderr)
    usual.append(miss / np.sqrt(fit.pwm * (1 - fit.pwm) / fit.n_sites))

# %% [markdown]
# If the errors are right, the misses divided by them follow a standard normal law, and 95% lie within 1.96.

# %%
edges = np.linspace(-5, 5, 26)
fig, ax = plt.subplots(figsize=(6.4, 2.9))
for name, misses in ("the library's errors", ours), ("as if the sites were known", usual):
    label = f"{name}:\n{np.mean(np.abs(misses) < 1.96):.0%} within 1.96"
    ax.stairs(np.histogram(np.clip(misses, -5, 5), edges, density=True)[0], edges, label=label, lw=1.8)
x = np.linspace(-5, 5, 200)
ax.plot(x, np.exp(-(x**2) / 2) / np.sqrt(2 * np.pi), ":", color=COLOURS["grey"], label="standard normal")
ax.set(xlabel="estimate minus truth (standard errors)", ylabel="probability density")
ax.legend(loc="upper left", fontsize=9)
plt.show()
assert np.mean(np.abs(usual) < 1.96) < 0.9 < np.mean(np.abs(ours) < 1.96)

# %% [markdown]
# The usual formula is too sure of itself. It leaves out our doubt about which windows are sites, which is the
# second covariance of notebook 3. FOXD3 is a weak motif, so its gap is wider than most. The manual repeats
# this test on sixteen motifs.
#
# ## When the model is wrong
#
# Simulated data obey the model, and peaks do not. Some hold clusters of sites, and some hold a second kind of
# site. Then the two faces of the information, the curvature $\mathcal I$ and the covariance $V$ of the score,
# are no longer equal. An estimate is off by $\mathcal I^{-1}$ times the score at the truth, so its covariance
# is the **sandwich**
#
# $$\mathcal I^{-1}\, V\, \mathcal I^{-1}.$$
#
# The score is a sum over independent records, so their scatter measures $V$ without trusting the model. (With
# few records that is noisy, and the library leans back towards $\mathcal I^{-1}$.) We have no truth for real
# peaks, but we can fit two random halves. They should differ by about one standard error of the difference.
# We try the CTCF peaks as they are. Then we break the model on purpose, as a tandem duplication would, by
# writing each peak twice in its record.

# %%
ctcf = hmmlib.data.peaks("CTCF")
known = hmmlib.data.motif("CTCF")


def halves_differ(records, sandwich):
    """By how many standard errors, over six random splits."""
    differences = []
    for seed in range(6):
        shuffled = np.random.default_rng(seed).permutation(records)
        one, other = (
            hmmlib.fit_motif(shuffled[k::2], start=known, order=2, sandwich=sandwich) for k in (0, 1)
        )
        differences.append((one.pwm - other.pwm) / np.hypot(one.stderr, other.stderr))
    return np.std(differences)


cases = {"as they are": list(ctcf), "each written twice": [peak + peak for peak in ctcf]}
spread = {name: [halves_differ(records, kind) for kind in (False, True)] for name, records in cases.items()}
table(
    ["Peaks", "Curvature alone", "Sandwich"],
    [[name, *(f"{x:.1f}" for x in row)] for name, row in spread.items()],
)
assert spread["each written twice"][0] > 1.3 and all(0.8 < row[1] < 1.2 for row in spread.values())

# %% [markdown]
# These peaks nearly obey the model. The copies add nothing, but the curvature counts them as news, and its
# errors come out too small by $\sqrt 2$. The sandwich is hardly fooled, so it is the default.
#
# A **palindrome** reads the same on both strands. One that nearly does, such as p73's motif, needs one more
# allowance. Each of its sites can be read either way round, which gives the likelihood many lopsided maxima,
# and the curvature of one knows nothing of the others. The library adds part of the distance to the symmetric
# matrix as a further error. The bars include all this.

# %%
whole = hmmlib.fit_motif(peaks, width=16)
whole.plot()
plt.show()

# %% [markdown]
# ## Is there a motif at all?
#
# Back to the opening question. The textbook test compares twice the gain with a chi-square law, here with
# $3\ell + 1 = 37$ degrees of freedom. It expects noise to gain 18.5 nats, and over 26 only one time in twenty.
# We give the search forty samples of pure noise.

# %%
noise = hmmlib.MarkovBackground([0.25] * 4)
gains = np.array([search_statistic(noise.sample(2000, seed=seed), width=12) for seed in range(40)])

gain = np.linspace(5, 45, 200)
fig, ax = plt.subplots(figsize=(6.4, 2.7))
ax.hist(gains, np.arange(5, 46, 2), density=True, color=COLOURS["sky"], label="the search, on noise")
ax.plot(gain, gain**17.5 * np.exp(-gain) / gamma(18.5), color=COLOURS["vermilion"], label="chi-square law")
ax.set(xlabel="gain in log-likelihood (nats)", ylabel="probability density")
ax.legend()
plt.show()
assert np.mean(gains > 30) > 0.5

# %% [markdown]
# A gain of 30 nats is what noise gives. Do not publish. The textbook law needs a regular problem, in the
# sense of [notebook 6](06_scaling_relation.ipynb). But with no sites every matrix is equally true, and the
# search picks the highest of a great many bumps.
#
# The histogram itself is the honest test, called a **parametric bootstrap**: draw noise from the fitted
# background, repeat the whole search, and see how often noise does as well as the data. But it costs a search
# for every draw, and forty draws cannot show a p-value under 1/41.
#
# ## Paying for the search in advance
#
# There is a shortcut for clear cases. The search cheats by *choosing* the best matrix, so let us *average*
# over all matrices instead, with weights $\pi$ fixed beforehand. The result is the **Bayes factor**
#
# $$B(S) = \int \frac{P(S \mid q)}{P_{\text{background}}(S)}\, \pi(q)\, dq.$$
#
# Each $P(S \mid q)$ sums to 1 over sequences, so on noise $B$ has a mean of 1. A positive quantity with mean 1
# exceeds 20 at most one time in twenty (Markov's inequality). So $1/B$ is a valid p-value.
#
# We cannot do the integral, but any lower bound on $B$ is safe too, and notebook 2 gave us one. Keep the
# posterior of *any* matrix $\hat q$, with its expected counts $N_{i\alpha}$. Then for every $q$,
#
# $$\mathcal L(q) \ge \mathcal L(\hat q) + \sum_{i,\alpha} N_{i\alpha} \log (q_{i\alpha} / \hat q_{i\alpha}).$$
#
# What is left to average is $\prod q^{N}$, column by column. With the Dirichlet weights
# $\pi \propto \prod_\alpha q_\alpha^{c - 1}$, that is a ratio of gamma functions. (They are the pseudocounts'
# $\prod_\alpha q_\alpha^c$ again, read as a density in $\eta$.) It does not matter how hard we looked for $\hat q$.
#
# For a motif of width 2 in five bases we can list every placement and every sequence, and find $B$ exactly.


# %%
def average(counts):
    """Of the product of q^count over one column's letters, under the Dirichlet weights."""
    letters = np.prod([gamma(count + PSEUDOCOUNT) / gamma(PSEUDOCOUNT) for count in counts])
    return letters * gamma(4 * PSEUDOCOUNT) / gamma(sum(counts) + 4 * PSEUDOCOUNT)


def bayes_factor(word, z):
    total = empty = 0
    for starts in reference.placements(len(word), 2):
        columns = [[sum(word[x + i] == base for x in starts) for base in "ACGT"] for i in range(2)]
        total += (16 * z) ** len(starts) * np.prod([average(counts) for counts in columns])
        empty += z ** len(starts)
    return total / empty


# %% [markdown]
# To be as unfair as a search is, we give each sequence a matrix made from its own first two letters.


# %%
def cheating_model(word):
    pwm = 0.1 + 0.6 * np.eye(4)[["ACGT".index(base) for base in word[:2]]]
    return hmmlib.SiteModel(pwm, density=0.25, both_strands=False)


def ratio_and_bound(word):
    model = cheating_model(word)
    seen = model.scan(word).expect()
    motif = Candidate(model.pwm, model.density, model.background, False, seen.log_ratio, seen.counts)
    return np.exp([seen.log_ratio, log_evidence(motif)])


words = ["".join(word) for word in product("ACGT", repeat=5)]
exact = np.array([bayes_factor(word, cheating_model(word).fugacity) for word in words])
ratios, bounds = np.transpose([ratio_and_bound(word) for word in words])
table(
    ["Mean over all 1,024 sequences", "Value"],
    [
        ["likelihood ratio of the chosen matrix", ratios.mean()],
        ["Bayes factor", exact.mean()],
        ["its lower bound", bounds.mean()],
    ],
)

# %% [markdown]
# On noise, a fair likelihood ratio has a mean of 1. That of the chosen matrix has several times more, which
# is how a search fools us. The Bayes factor has exactly 1, and its bound stays below it.

# %%
claim(
    "new",
    "A p-value that survives any search",
    "holds",
    printed=[
        r"\log B \ge \mathcal L(\hat q) - \mathcal L_{\text{background}} - \sum_{i,\alpha} N_{i\alpha} \log \hat q_{i\alpha}"
        r" + \sum_i \log \Bigl\langle \prod_\alpha q_{i\alpha}^{N_{i\alpha}} \Bigr\rangle_\pi",
        r"P_{\text{background}}(B \ge 1/p) \le p",
    ],
    as_printed=close(exact.mean(), 1, "the mean of the Bayes factor")
    & that(bounds <= exact, "the bound is below the Bayes factor for every sequence")
    & that(ratios.mean() > 2, "the ratio of a chosen matrix has no such mean"),
    method="Every placement and every sequence, for width 2 and five bases.",
    note="It is exact for a known background. The library uses the fitted one, and measures its false alarms.",
)

# %% [markdown]
# The library also averages over densities, and over widths when none is given. It spends a third of the 5% on
# this bound, and the rest on the bootstrap, which runs only when the bound does not settle the matter. The p73
# peaks need no bootstrap. Noise needs a few draws, and its logo is not allowed to look like a result.

# %%
nothing = hmmlib.fit_motif(noise.sample(2000, seed=3), width=12)
nothing.plot()
plt.show()
assert whole.p_value < 1e-100 and not nothing.significant

# %% [markdown]
# ## What this notebook verified
#
# The library's fit stands at the maximum of the exact likelihood with pseudocounts, and its model-based
# errors are those of the dense transfer matrices. In simulation they are about the right size, where the
# usual formula's are too small. When records break the model, the sandwich still holds. A search gains far
# more from noise than the chi-square law allows, while the Bayes factor's bound holds whatever the search
# does.
#
# Now that we can tell when a motif has been found, [notebook 8](08_how_much_sequence.ipynb) asks how much
# sequence that takes.

# %%
verified()

# %% [markdown]
# ## Exercises
#
# **Exercise 1 (routine).** Fit the first 100 CTCF peaks, and then the first 400, with width 15. By what factor
# should the standard errors shrink? Check it.

# %% tags=["solution"] jupyter={"source_hidden": true, "outputs_hidden": true}
# Information adds over records, so four times the data should halve the errors.
few, many = (np.sqrt(np.mean(hmmlib.fit_motif(ctcf[:count], 15).stderr ** 2)) for count in (100, 400))
assert 1.6 < few / many < 2.4

# %% [markdown]
# **Exercise 2 (moderate).** The Bayes factor charges a price for each column: the log of the largest value of
# $\prod q^{N}$, minus the log of its average. Find the price of a column with equal counts, for 100 and for
# 10,000 sites. How does it grow, and why?

# %% tags=["solution"] jupyter={"source_hidden": true, "outputs_hidden": true}
# Three free probabilities are each pinned to within 1/sqrt(N). So a share N^(-3/2) of all columns fits the
# counts, and the price grows as 1.5 log N.
price = {
    sites: sites * np.log(0.25) - log_marginals(np.full((1, 4), sites / 4))[0] for sites in (100, 10_000)
}
assert close(price[10_000] - price[100], 1.5 * np.log(100), atol=0.05)

# %% [markdown]
# **Exercise 3 (hard).** List every one of the first 200 CTCF peaks four times, as four records. What happens to
# the errors, and does the sandwich notice? What if the four copies are joined into one record, with an N between
# them? What does that say about the data that the sandwich can protect you from?

# %% tags=["solution"] jupyter={"source_hidden": true, "outputs_hidden": true}
# The copies add no information, yet the errors halve. The sandwich takes each run of bases between two cuts as
# independent, and an N is a cut. It allows for a wrong model within such a run, and knows nothing of dependence
# between runs. Remove duplicate and overlapping peaks before a fit.
once = hmmlib.fit_motif(ctcf[:200], 15)
for copies in list(ctcf[:200]) * 4, ["N".join([peak] * 4) for peak in ctcf[:200]]:
    again = hmmlib.fit_motif(copies, start=once)
    assert 0.4 < np.linalg.norm(again.stderr) / np.linalg.norm(once.stderr) < 0.6
