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
# **Goals.** Turn Baum-Welch into a tool that works on real peaks. Put error bars on what it learns, and use
# them to compare two motifs. Tell a motif from the best that a search can make of noise.
#
# **Prerequisites.** Baum-Welch from [notebook 2](02_hard_rods.ipynb), and the Fisher information from
# [notebook 3](03_fisher_information.ipynb).
#
# **Time.** About 75 minutes.
#
# **Verified here.** Five formulas are derived in sympy and exported. The evidence that the p-value rests on
# has a mean of 1 without a motif, for any number of shuffles. The library's fit and its covariance are checked
# against dense transfer matrices.

# %%
from collections import defaultdict
from itertools import product

import matplotlib.pyplot as plt
import numpy as np
import sympy as sp
from scipy import stats
from scipy.optimize import minimize
from scipy.special import softmax

import hmmlib
from hmmlib.derivation import Formulas, claim, close, equal, prove, same, show, table, that, verified
from hmmlib.formulas import fitting, hard_rods, rod_steps
from hmmlib.plots import COLOURS, use_style
from hmmlib.reference import sites as reference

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
PSEUDOCOUNT, seen = 0.25, np.array([7, 2, 1, 0])
climbed = minimize(lambda logits: -(seen + PSEUDOCOUNT) @ np.log(softmax(logits)), np.zeros(4))
assert close(fitting.site_probability(seen, seen.sum(), PSEUDOCOUNT), softmax(climbed.x), atol=1e-4)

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
# ## Real DNA is not one chain
#
# Baum-Welch climbs to the nearest maximum of the likelihood, so the start matters. `fit_motif` grows the most
# enriched words into small matrices, climbs a few steps from twenty of them, and on from the best four. It
# also slides the frame, because a motif that is one column out of place is a maximum of its own.
#
# But the highest maximum is only as good as the model. The paper's background has independent letters, and a
# genome does not: it avoids CG, for one. So we use a Markov chain of order 2, in which each base depends on
# the two before it. That costs the theory nothing. A window's weight becomes its probability under the motif
# over that under the chain, and the rods stay exact.
#
# It is still not enough, because a genome has a different chain in every neighbourhood. Here are independent
# letters with no motif at all: half of the records have 30% G and C, and half 70%. We offer them a "motif"
# that is nothing but twenty columns rich in G and C.

# %%
poor, rich = hmmlib.MarkovBackground([7, 3, 3, 7]), hmmlib.MarkovBackground([3, 7, 7, 3])
mixed = [*poor.sample(100, 50, seed=1), *rich.sample(100, 50, seed=2)]
patch = hmmlib.SiteModel([rich.probabilities] * 20, 0.02, hmmlib.MarkovBackground.fit(mixed, order=2))
show(r"\text{gain over one chain of order 2} =", round(patch.log_likelihood_ratio(mixed)), r"\text{ nats}")

# %% [markdown]
# Whatever the background gets wrong, the motif is paid to mend. The cure is to cut the DNA into **blocks** of
# about 150 bases, and give each a chain of its own. But 150 bases cannot fix 48 probabilities, so a block
# should move away from the pooled chain only as far as blocks really differ.
#
# Say that the pooled chain expects a word $m$ times in a block. The block's own rate is $t$ times that, where
# the **tilt** $t$ has a mean of 1 and a variance $v$ among blocks. We take a gamma law for $t$, and a Poisson
# law for the count $k$ that we see. The best guess for $t$ is its mean given $k$.

# %%
t, m, v, k = sp.symbols("t m v k", positive=True)
prior, likelihood = t ** (1 / v - 1) * sp.exp(-t / v), t**k * sp.exp(-m * t)
moments = [sp.integrate(sp.powsimp(t**power * prior * likelihood), (t, 0, sp.oo)) for power in (0, 1)]
tilt = sp.factor(sp.gammasimp(sp.simplify(moments[1] / moments[0])))
show(r"\mathbb E[t \mid k] =", tilt)

formulas.export(
    "block_tilt",
    tilt,
    equation="for the background",
    doc="The factor on a block's probability of a k-mer, which was `seen` so often where so many were `due`.",
    seen=(k, 0, 1000),
    due=(m, 0, 1000),
    spread=(v, 0, 10),
)

# %% [markdown]
# With $v = 0$ every block keeps the pooled chain, and with a large $v$ it gets its own frequency $k/m$. The
# counts scatter about $m$ with a variance of $m + v m^2$, so the library reads $v$ off their excess scatter.
# It does so for G and C together, and then for words of up to three letters. We check the formula on simulated blocks, and
# then give the library our mixed records.

# %%
rng = np.random.default_rng(0)
true_tilts = rng.gamma(1 / 0.16, 0.16, 200_000)
guesses = fitting.block_tilt(rng.poisson(10 * true_tilts), 10, 0.16)
assert close(np.polyfit(guesses, true_tilts, 1), [1, 0], atol=0.01)

on_mixed = hmmlib.fit_motif(mixed, width=20)
assert not on_mixed.significant
print(repr(on_mixed).splitlines()[0])

# %% [markdown]
# Copies are a second trap. Five copies of one record, or a few dozen of Alu, a repeat that litters the human
# genome, outscore many real sites. So `fit_motif` masks every later copy of 24 bases, and longer ones with a
# few changes. And if its best candidate is conserved over more than 30 columns, it masks that element and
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
# The slope of the density, $d\rho/d\mu$, is one of notebook 2's exports. A fit reports the density and not the
# rate $a$, so we export it in those terms too.

# %%
a, ell = sp.symbols("a ell", positive=True)
show(r"\frac{d\rho}{d\mu} =", sp.factor(rod_steps.density_slope(a, ell)))

# %% jupyter={"source_hidden": true}
rho = sp.Symbol("rho", positive=True)
formulas.export(
    "density_slope",
    sp.factor(rod_steps.density_slope(hard_rods.switching_rate(rho, ell), ell)),
    equation="(6), differentiated",
    doc="The slope of the density in mu = log z.",
    density=(rho, 0, 0.019),
    width=(ell, 1, 50),
)
z_below, z_above = (reference.rate_and_fugacity(0.02 + change, 10)[1] for change in (-1e-6, 1e-6))
assert close(fitting.density_slope(0.02, 10), 2e-6 / np.log(z_above / z_below), rtol=1e-6)

# %% [markdown]
# Sparse rods have $d\rho/d\mu = a = \rho$, so an error of 0.1 in $\mu$ is 10% of the density. The slope
# vanishes at $a = 1$, where no more rods fit.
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

# %% jupyter={"source_hidden": true}
step = 2e-5
moves = step * np.eye(len(estimate))
centre, up, down = height(estimate), *(np.array([height(estimate + s * m) for m in moves]) for s in (1, -1))
curvature = np.diag(2 * centre - up - down)
for one, two in zip(*np.triu_indices(len(moves), 1), strict=True):
    both_moved = height(estimate + moves[one] + moves[two])
    curvature[one, two] = curvature[two, one] = up[one] + up[two] - centre - both_moved
covariance = np.linalg.inv(curvature / step**2)
errors = np.sqrt(np.diag(covariance))
to_peak = covariance @ (up - down) / (2 * step)

claim(
    "new",
    "Error bars of a fitted motif",
    "holds",
    printed=r"\mathrm{Cov}(q, \rho) \approx J\, \mathcal I^{-1} J^\top",
    steps=same(pattern, slopes),
    also=that(np.abs(to_peak) < 0.05 * errors, "the fit is within 0.05 standard errors of the peak")
    & close(small.stderr[:, :3].ravel() / errors[:15], 1, "ratios of the probabilities' errors", atol=0.02)
    & close(small.density_stderr / errors[-1], 1, "ratio of the density's errors", atol=0.004),
    method="Against finite differences of dense transfer matrices, for width 5 and 500 bases.",
    note="The information includes the pseudocounts. The library allows for the fitted background in one direction only, the one that mimics more sites, which is why the probabilities' errors agree less closely.",
)

# %% [markdown]
# ## Do the intervals cover?
#
# That checks the arithmetic. The promise is another matter: a 95% interval should hold the truth in 95% of
# experiments. We plant about 200 sites of the factor FOXD3 and fit them from scratch, ten times. Beside our
# errors we try the usual $\sqrt{q(1-q)/N}$, which would be right if we knew where the sites are.

# %%
foxd3 = hmmlib.SiteModel(0.98 * hmmlib.data.motif("FOXD3").pwm + 0.005, density=0.005)
ours, usual = [], []
for seed in range(10):
    fit = hmmlib.fit_motif(foxd3.sample(40_000, seed=seed), width=foxd3.width)
    turn = min(
        (1, -1), key=lambda s: np.abs(fit.pwm[::s, ::s] - foxd3.pwm).sum()
    )  # Either strand may be reported.
    miss = fit.pwm - foxd3.pwm[::turn, ::turn]
    ours.append(miss / fit.stderr)
    usual.append(miss / np.sqrt(fit.pwm * (1 - fit.pwm) / fit.n_sites))

# %% [markdown]
# If the errors are right, the misses divided by them follow a standard normal law, and 95% lie within 1.96.

# %% jupyter={"source_hidden": true}
edges = np.linspace(-5, 5, 26)
fig, ax = plt.subplots(figsize=(6.4, 2.9))
for name, misses in ("the library's errors", ours), ("as if the sites were known", usual):
    label = f"{name}:\n{np.mean(np.abs(misses) < 1.96):.0%} within 1.96"
    ax.stairs(np.histogram(np.clip(misses, -5, 5), edges, density=True)[0], edges, label=label, lw=1.8)
grid = np.linspace(-5, 5, 200)
ax.plot(grid, stats.norm.pdf(grid), ":", color=COLOURS["grey"], label="standard normal")
ax.set(xlabel="estimate minus truth (standard errors)", ylabel="probability density")
ax.legend(loc="upper left", fontsize=9)
plt.show()
assert np.mean(np.abs(usual) < 1.96) < 0.9 < np.mean(np.abs(ours) < 1.96)

# %% [markdown]
# The usual formula is too sure of itself. It leaves out our doubt about which windows are sites, which is the
# second covariance of notebook 3. FOXD3 is a weak motif, so its gap is wider than most. The manual repeats
# this test on many motifs.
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
# few records that is noisy, and the library leans back towards $\mathcal I^{-1}$.) We break the model on
# purpose: one record in five is crowded with sites, and the others have none. The number of sites then varies
# from sample to sample far more than the model allows.

# %%
crowded = hmmlib.SiteModel(0.98 * hmmlib.data.motif("CTCF").pwm + 0.005, density=0.025)
noise = hmmlib.MarkovBackground([0.25] * 4)
with_sites = crowded.sample(200, 40, seed=0)
clustered = [*with_sites, *noise.sample(200, 160, seed=1)]
per_record = np.append(crowded.scan(with_sites).by_record().sites, np.zeros(160))
true_error = per_record.std() / per_record.mean() / np.sqrt(200)

kinds = [hmmlib.fit_motif(clustered, start=crowded, sandwich=kind) for kind in (False, True)]
relative = [each.density_stderr / each.density for each in kinds]
table(
    ["Relative error of the density", "Curvature alone", "Sandwich", "From the records' counts"],
    [["", *(f"{error:.0%}" for error in (*relative, true_error))]],
)
assert relative[0] < 0.7 * true_error and close(relative[1], true_error, rtol=0.2)

# %% [markdown]
# The sandwich is hardly fooled, so it is the default. A motif that is nearly a **palindrome**, the same on
# both strands, gets one more allowance. Each of its sites can be read either way round, which gives the
# likelihood many lopsided maxima, and the curvature of one knows nothing of the others. The bars for these
# ChIP-seq peaks of the protein CTCF include all this.

# %%
ctcf = hmmlib.data.peaks("CTCF")
whole = hmmlib.fit_motif(ctcf, width=15)
whole.plot()
plt.show()

# %% [markdown]
# ## Do two motifs differ?
#
# This is what error bars are for. Fit a motif in two tissues, or set a fit beside a database's matrix, and no
# two entries will be equal. Are they further apart than chance would put them?
#
# Let $\delta$ be the differences of the free probabilities, three for each of the $\ell$ columns. Independent
# fits add their covariances, so $\delta$ has the covariance $C = C_1 + C_2$. Entries are correlated, so we
# cannot just count those that are two errors apart. But turn to the axes of $C$, and divide each by its
# standard error: what is left is $3\ell$ independent standard normals. Their sum of squares is
#
# $$r^2 = \delta^\top C^{-1} \delta,$$
#
# and follows a chi-square law with $3\ell$ degrees of freedom. For one fit against an exact matrix, $C^{-1}$ is
# the information, and $r$ is the paper's distance (35).
#
# One thing needs care. A rare letter's count has a variance equal to its mean, so an entry $\hat q$ that came
# out low by chance also gets too small an error. The fair distance from $\hat q$ to $q$ counts each small step
# by the error at that step, which is $\sqrt{x/N}$ at $x$. We ask by what factor that enlarges the error at
# $\hat q$, when $q$ is $R$ times as large.

# %%
x, q_hat, R = sp.symbols(r"x \hat{q} R", positive=True)
fair = sp.integrate(1 / sp.sqrt(x / N), (x, q_hat, R * q_hat))
naive = (R * q_hat - q_hat) / sp.sqrt(q_hat / N)
growth = (1 + sp.sqrt(R)) / 2
assert same(growth * fair, naive)
show(r"\frac{\text{naive distance}}{\text{fair distance}} =", growth)

formulas.export(
    "error_growth",
    growth,
    equation="(35), for rare letters",
    doc="The factor on an estimate's error, on the way to a probability that is `ratio` times as large.",
    ratio=(R, 1, 1e12),
)

# %% [markdown]
# `compare` finds the shift and strand at which two motifs agree best, enlarges the errors of the lower entries
# by that factor, and takes $r^2$ over the columns that they share. Two halves of the CTCF peaks should agree.

# %%
odd, even = (hmmlib.fit_motif(ctcf[half::2], width=15) for half in (0, 1))
halves = hmmlib.compare(odd, even)
table(
    ["$r^2$", "Degrees of freedom", "Different?"],
    [[round(halves.squared_distance), 3 * len(halves.pwm), halves.different]],
)
assert not halves.different

# %% [markdown]
# Now a factor whose eighth position has changed its mind between two bases. The test finds the difference, and
# the same distance for each column alone says where it is.

# %%
mutant_pwm = crowded.pwm.copy()
mutant_pwm[7] = 0.5 * mutant_pwm[7] + 0.5 * mutant_pwm[7, [2, 3, 0, 1]]
mutant = hmmlib.fit_motif(hmmlib.SiteModel(mutant_pwm, 0.01).sample(30_000, seed=0), start=crowded)
changed = hmmlib.compare(mutant, crowded.pwm)
changed.plot()
plt.show()
assert changed.different and changed.table().query("differs").position.tolist() == [8]

# %% [markdown]
# ## Is there a motif at all?
#
# Back to the opening question. The textbook test compares twice the gain with a chi-square law, here with
# $3\ell + 1 = 37$ degrees of freedom. It expects noise to gain 18.5 nats, and over 26 only one time in twenty.
# We give the search 24 samples of pure noise.

# %%
on_noise = [hmmlib.fit_motif(noise.sample(2000, seed=seed), width=12) for seed in range(24)]
gains = np.array([each.log_likelihood_ratio for each in on_noise])
assert np.mean(gains > 30) > 0.5

# %% jupyter={"source_hidden": true}
gain = np.linspace(5, 50, 200)
fig, ax = plt.subplots(figsize=(6.4, 2.7))
ax.hist(gains, np.arange(5, 52, 2.5), density=True, color=COLOURS["sky"], label="the search, on noise")
ax.plot(gain, 2 * stats.chi2.pdf(2 * gain, 37), color=COLOURS["vermilion"], label="chi-square law")
ax.set(xlabel="gain in log-likelihood (nats)", ylabel="probability density")
ax.legend()
plt.show()

# %% [markdown]
# A gain of 30 nats is what noise gives. Do not publish. The textbook law needs a regular problem, in the
# sense of [notebook 6](06_scaling_relation.ipynb). But with no sites every matrix is equally true, and the
# search picks the highest of a great many bumps.
#
# So we must compare the data with noise, and the noise must be as uneven as the data. We do not know each
# block's chain, and we need not. A chain of order 2 gives a block a probability that depends only on its first
# two letters and its counts of three-letter words. A **shuffle** of the block is a random sequence with the
# same start and the same counts. *Whatever the chain is*, the block and its shuffles are equally likely, so
# without a motif nothing can tell which of them is the real one.
#
# That gives a **permutation test**: shuffle every block, repeat the whole search, and see how often the
# shuffles do as well as the data. If none of 29 does, then $p = 1/30$. But each costs a search, and no
# affordable number of them can show a p-value of $10^{-20}$.
#
# ## Paying for the search in advance
#
# There is a shortcut for clear cases. Fix a motif, and take one block with $K$ of its shuffles. Let $Z_j$ be
# the partition function of each, where $j = 0$ is the real block. If the motif is there, the real block should
# have more than its share. So its **evidence** is its $Z$ over the mean of all $K + 1$.

# %%
K, j = sp.Symbol("K", positive=True, integer=True), sp.Symbol("j", integer=True)
own, others = sp.symbols(r"Z_0 Z_\text{shuffles}", positive=True)
evidence = own / ((own + others) / (K + 1))
show("e =", evidence)

formulas.export(
    "block_evidence",
    evidence,
    equation="for the p-value",
    doc="A block's `own` partition function over the mean of itself and its `rivals`, which sum to `others`.",
    own=(own, 1, 1e100),
    others=(others, 0, 1e100),
    rivals=(K, 0, 255),
)

# %% [markdown]
# Now suppose that there is no motif. Lay the $K + 1$ sequences on the table: each is equally likely to be the
# real one. So the mean of $e$ is its average over which of them we call number 0, and the shares add up to 1.

# %%
Z, i = sp.IndexedBase("Z", positive=True), sp.Symbol("i", integer=True)
if_real = evidence.subs({own: Z[j], others: sp.Sum(Z[i], (i, 0, K)) - Z[j]})
mean_one = prove(equal(sp.Sum(if_real, (j, 0, K)) / (K + 1), 1))
claim("new", "A block's evidence has mean 1", "holds", printed=mean_one)

# %% [markdown]
# Three short steps make a p-value of this.
#
# 1. Blocks are independent, so the product of their evidences has a mean of 1 too.
# 2. That holds for a motif fixed beforehand, and a search cheats by *choosing* one. So we *average* the product
#    over all matrices, widths and densities, with weights fixed beforehand. An average $E$ of things with mean 1
#    has mean 1.
# 3. A positive quantity with mean 1 exceeds 20 at most one time in twenty (Markov's inequality). So $1/E$ is a
#    valid p-value.
#
# The average is a hard integral, but nearly all of it comes from near the fitted motif. The library draws four
# motifs from there, and weights each by its prior chance over its chance of being drawn. That estimates $E$
# without bias, however hard we looked for the place.
#
# For blocks of six bases we can list everything. We take a chain of order 1 that the statistic knows nothing
# of, and one shuffle that keeps the pairs. Beside a fixed motif we try one that cheats, as a search does: it is
# made from the block's own first three letters.

# %%
chain = hmmlib.MarkovBackground(np.eye(4) + [1, 2, 3, 1])
shuffles = defaultdict(list)
for block in map("".join, product("ACGT", repeat=6)):
    shuffles[block[0], *sorted(block[at : at + 2] for at in range(5))].append(block)


def mean_evidence(motif_for):
    """Over every block, with its probability under `chain`, and over each of its shuffles."""
    total = 0
    for words in shuffles.values():
        for word in words:
            sums = {each: partition(each, motif_for(word)) for each in words}
            mean = np.mean([fitting.block_evidence(sums[word], sums[each], 1) for each in words])
            total += mean * np.exp(chain.log_likelihood(word))
    return total


def partition(word, motif):
    """Z for a motif that is one word of three letters, whose matches weigh 50. Two would not fit."""
    return 1 + 50 * sum(word[at : at + 3] == motif for at in range(4))


fixed, chosen = mean_evidence(lambda word: "GAC"), mean_evidence(lambda word: word[:3])
table(["Motif", "Mean evidence"], [["fixed", f"{fixed:.6f}"], ["chosen from the block", f"{chosen:.6f}"]])

# %% jupyter={"source_hidden": true}
claim(
    "new",
    "A p-value that survives any search",
    "holds",
    printed=r"P(E \ge 1/p) \le p \quad\text{if each block is a Markov chain of its own}",
    steps=mean_one,
    also=close(fixed, 1, "the mean evidence of a fixed motif") & that(chosen > 1.05, "a chosen one has more"),
    method="The mean for one block, then independence, averaging and Markov's inequality in prose. Cross-checked on every block of six bases.",
    note="The library masks copies and repeats first. That depends on the data, so its false alarms are also measured.",
)

# %% [markdown]
# The library spends a tenth of the 5% on $E$, and the rest on permutations, which run only when $E$ does not
# settle the matter. A block can give at most $K + 1$, so a few sites never do, and the summary then calls the
# p-value marginal. Here are 18 fragments of *E. coli* with sites of the protein CRP.

# %%
crp = hmmlib.fit_motif(hmmlib.data.peaks("crp0"), width=16)
table(
    ["Data", "Significant", "Marginal"],
    [
        [name, each.significant, each.marginal]
        for name, each in [("CTCF", whole), ("CRP", crp), ("noise", on_noise[0])]
    ],
)
assert whole.p_value < 1e-50 and crp.marginal and sum(each.significant for each in on_noise) <= 3

# %% [markdown]
# A p-value is always *against* something. This one says that the DNA holds more than its local three-letter
# words explain, and a genome has such structure everywhere. To ask what sets your sequences apart from others,
# pass those as `control`. Pieces of them take the place of the shuffles, and the argument is the same.
#
# ## What this notebook verified
#
# The library's fit stands at the maximum of the exact likelihood with pseudocounts, and its model-based
# errors are those of the dense transfer matrices. In simulation they are about the right size, where the
# usual formula's are too small. When records break the model, the sandwich still holds, and the errors tell
# whether two motifs differ. A search gains far more from noise than the chi-square law allows, while the
# evidence against each block's own shuffles has a mean of 1 whatever the search does.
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
# **Exercise 2 (moderate).** Averaging over matrices has a price for each column: the log of the largest value
# of $\prod_\alpha q_\alpha^{N_\alpha}$, minus the log of its average over all columns $q$. With even weights that
# average is $3!\prod_\alpha N_\alpha!/(N+3)!$. Find the price of a column with equal counts, for 100 and for
# 10,000 sites. How does it grow, and why?

# %% tags=["solution"] jupyter={"source_hidden": true, "outputs_hidden": true}
# Three free probabilities are each pinned to within 1/sqrt(N). So a share N^(-3/2) of all columns fits the
# counts, and the price grows as 1.5 log N. The evidence grows as N, so enough sites always pay it.
price = {
    sites: float(sites * np.log(0.25) - sp.log(6) - 4 * sp.loggamma(sites / 4 + 1) + sp.loggamma(sites + 4.0))
    for sites in (100, 10_000)
}
assert close(price[10_000] - price[100], 1.5 * np.log(100), atol=0.1)

# %% [markdown]
# **Exercise 3 (hard).** Sample 100 records of 100 bases from a random Markov chain of order 3. There is no
# motif, yet `fit_motif` reports one. Is its p-value wrong? Find two ways to ask the question that you meant.

# %% tags=["solution"] jupyter={"source_hidden": true, "outputs_hidden": true}
# It is right about what it is against: no chain of order 2 explains these records, and the motif stands in for
# their four-letter words. Either let the shuffles keep those too, or compare with more DNA of the same kind.
deeper = hmmlib.MarkovBackground(np.random.default_rng(0).dirichlet([2] * 4, 64))
records = deeper.sample(100, 100, seed=0)
assert hmmlib.fit_motif(records, 8).significant
assert not hmmlib.fit_motif(records, 8, order=3).significant
assert not hmmlib.fit_motif(records, 8, control=deeper.sample(100, 200, seed=1)).significant
