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
# You fit a motif to peaks from the liver, and another to peaks from the heart. In one column the first has 70%
# A and the second 60%. Does the protein bind differently in the two tissues?
#
# **Goals.** Turn Baum-Welch into a tool that works on real peaks. Put error bars on what it learns, and use
# them to compare two motifs.
#
# **Prerequisites.** Baum-Welch for rods from [notebook 2c](02c_finding_sites.ipynb), and the Fisher information
# from [notebook 3](03_fisher_information.ipynb) and [notebook 3b](03b_hidden_sites.ipynb).
#
# **Time.** About 65 minutes.
#
# **Verified here.** Five formulas are derived in sympy and exported. The library's fit and its covariance are
# checked against dense transfer matrices.

# %%
import matplotlib.pyplot as plt
import numpy as np
import sympy as sp
from scipy import stats
from scipy.optimize import minimize
from scipy.special import softmax

import hmmlib
from hmmlib.derivation import Formulas, claim, close, same, show, table, that, verified
from hmmlib.exercises import check, solved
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
# more times. We call $c$ a **pseudocount**. Sympy redoes the M step, with a Lagrange multiplier $\nu$ for
# the sum of the column.

# %%
q, n = sp.symbols("q_A q_C q_G q_T", positive=True), sp.symbols("N_A N_C N_G N_T", positive=True)
c, N, multiplier = sp.symbols("c N nu", positive=True)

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
# It does so for G and C together, and then for words of up to three letters. We check the formula on
# simulated blocks, and then give the library our mixed records.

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
# genome, outscore many real sites. So `fit_motif` masks every later stretch that resembles an earlier one
# more than chance, or a site, would explain. And if its best candidate is conserved over more than 30 columns,
# it masks that element and looks again.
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
# The slope of the density, $d\rho/d\mu$, is one of notebook 2b's exports. A fit reports the density and not the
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
# Sparse rods have $d\rho/d\mu \approx a \approx \rho$, so an error of 0.1 in $\mu$ is 10% of the density. The slope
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
# experiments. We plant about 200 sites of the factor FOXD3 and fit them from scratch, eight times. Beside our
# errors we try the usual $\sqrt{q(1-q)/N}$, which would be right if we knew where the sites are.

# %%
foxd3 = hmmlib.SiteModel(0.98 * hmmlib.data.motif("FOXD3").pwm + 0.005, density=0.005)
ours, usual = [], []
for seed in range(8):
    fit = hmmlib.fit_motif(foxd3.sample(40_000, seed=seed), width=foxd3.width)
    # Either strand may be reported.
    turn = min((1, -1), key=lambda s: np.abs(fit.pwm[::s, ::s] - foxd3.pwm).sum())
    miss = fit.pwm - foxd3.pwm[::turn, ::turn]
    ours.append(miss / fit.stderr)
    usual.append(miss / np.sqrt(fit.pwm * (1 - fit.pwm) / fit.n_sites))

# %% [markdown]
# If the errors are right, the misses divided by them follow a standard normal law, and 95% lie within 1.96.

# %% alt="Two histograms of estimate minus truth, in standard errors. With the library's errors it follows the standard normal curve; with the usual formula it is wider, with a long tail on the left." jupyter={"source_hidden": true}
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
# second covariance of notebook 3b. FOXD3 is a weak motif, so its gap is wider than most. The manual's validation page repeats
# this test on many motifs.
#
# The right error does not yet make the right interval. A letter that was seen once in 40 sites has a small error
# because its count is small, and the truth may well be three times as large. So we ask instead which
# probabilities $p$ lie within $z$ of *their own* errors of the estimate $\hat q$, as Wilson did for a
# coin. The variance at $p$ is $p(1-p)/N$ from counting, plus a part $v$ from all our other doubts, which we hold
# fixed. The ends of the interval solve
#
# $$(p - \hat q)^2 = z^2 \left(\frac{p(1-p)}{N} + v\right).$$

# %%
p, q_hat, v, z = sp.symbols(r"p \hat{q} v z", real=True)
stretch = 1 + z**2 / N
reach = z * sp.sqrt(q_hat * (1 - q_hat) / N + z**2 / (4 * N**2) + stretch * v)
end = (q_hat + z**2 / (2 * N) + reach) / stretch
assert same((end - q_hat) ** 2, z**2 * (end * (1 - end) / N + v))
show(p, "=", end)

formulas.export(
    "interval_end",
    end,
    equation="for the intervals",
    doc="The probability that is `deviate` of its own errors from an `estimate`, with `extra` variance beyond counting.",
    estimate=(q_hat, 0, 1),
    sites=(N, 1, 1e6),
    extra=(v, 0, 0.25),
    deviate=(z, -5, 5),
)

# %% [markdown]
# A negative $z$ gives the lower end. With known sites, $v = 0$, and the binomial law gives the exact coverage.

# %%
SITES, counts = 40, np.arange(41)
shares, truths = counts / SITES, np.array([0.01, 0.03, 0.06, 0.1, 0.3])
intervals = {
    "estimate ± 1.96 errors": shares + np.outer([-1.96, 1.96], np.sqrt(shares * (1 - shares) / SITES)),
    "Wilson's ends": fitting.interval_end(shares, SITES, 0.0, np.array([[-1.96], [1.96]])),
}
coverage = {
    name: [stats.binom.pmf(counts, SITES, truth) @ ((low <= truth) & (truth <= high)) for truth in truths]
    for name, (low, high) in intervals.items()
}
table(
    ["Coverage with 40 sites, if the truth is", *map(str, truths)],
    [[name, *(f"{share:.0%}" for share in row)] for name, row in coverage.items()],
)
assert max(coverage["estimate ± 1.96 errors"][:2]) < 0.75 and min(coverage["Wilson's ends"]) > 0.93

# %% [markdown]
# `fit.interval` takes these ends around the estimate, and around what it would be without pseudocounts, and
# spans both. Among a few sites, one false site can lift the lower end off a true zero, so under 50 sites the
# interval spans the usual one too. Real DNA also favours some words more than the background chain does, and a
# motif takes in those that resemble it. So the motif is fitted again on ever longer chains, while the DNA shows them,
# and the intervals span those estimates as well.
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
    ["Relative error", "Curvature alone", "Sandwich", "From the records' counts"],
    [["of the density", *(f"{error:.0%}" for error in (*relative, true_error))]],
)
assert relative[0] < 0.7 * true_error and close(relative[1], true_error, rtol=0.2)

# %% [markdown]
# The sandwich is hardly fooled, so it is the default. A motif that is nearly a **palindrome**, the same on
# both strands, gets one more allowance. Each of its sites can be read either way round, which gives the
# likelihood many lopsided maxima, and the curvature of one knows nothing of the others. The bars for these
# ChIP-seq peaks of the protein CTCF include all this.

# %% alt="The logo of the CTCF motif over 15 columns, rich in C and G. Three columns are nearly one letter, and the error bars beside the letters are all short."
ctcf = hmmlib.data.peaks("CTCF")
whole = hmmlib.fit_motif(ctcf, width=15)
whole.plot()
plt.show()

# %% [markdown]
# ## Do two motifs differ?
#
# This is what error bars are for. Fit a motif in two tissues, or set a fit beside a database's matrix, and no
# two entries will be equal. Are they further apart than chance would put them? Take the liver's 70% and the
# heart's 60%. With 100 known sites each, the difference has the error $\sqrt{(0.7 \times 0.3 + 0.6 \times 0.4)/100} = 0.07$, and
# could well be chance. With 1,000 each it is nearly five errors. A whole motif has many entries, so it needs one test of them all.
#
# Let $\Delta$ be the differences of the free probabilities, three for each of the $\ell$ columns. Independent
# fits add their covariances, so $\Delta$ has the covariance $C = C_1 + C_2$. Entries are correlated, so we
# cannot just count those that are two errors apart. But turn to the axes of $C$, and divide each by its
# standard error: what is left is $3\ell$ independent standard normals. Their sum of squares is
#
# $$r^2 = \Delta^\top C^{-1} \Delta,$$
#
# and follows a chi-square law with $3\ell$ degrees of freedom. For one fit against an exact matrix, $C^{-1}$ is
# the information, and $r$ is the paper's distance (35).
#
# One thing needs care. A rare letter's count has a variance equal to its mean, so an entry $\hat q$ that came
# out low by chance also gets too small an error. The fair distance from $\hat q$ to $q$ counts each small step
# by the error at that step, which is $\sqrt{u/N}$ at $u$. We ask by what factor that enlarges the error at
# $\hat q$, when $q$ is $g$ times as large.

# %%
u, q_hat, g = sp.symbols(r"u \hat{q} g", positive=True)
fair = sp.integrate(1 / sp.sqrt(u / N), (u, q_hat, g * q_hat))
naive = (g * q_hat - q_hat) / sp.sqrt(q_hat / N)
growth = (1 + sp.sqrt(g)) / 2
assert same(growth * fair, naive)
show(r"\frac{\text{naive distance}}{\text{fair distance}} =", growth)

formulas.export(
    "error_growth",
    growth,
    equation="(35), for rare letters",
    doc="The factor on an estimate's error, on the way to a probability that is `ratio` times as large.",
    ratio=(g, 1, 1e12),
)

# %% [markdown]
# `compare` finds the shift and strand at which two motifs agree best, enlarges the errors of the lower entries
# by that factor, and takes $r^2$ over the columns that they share. On real DNA a column that only one fit has can
# move the others, so two fits that seem to differ are first fitted again on the shared columns alone. Two halves
# of the CTCF peaks should agree.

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

# %% alt="The differences between the mutant's fit and the original matrix, with error bars, by position. Only at position 8 are they far from zero."
mutant_pwm = crowded.pwm.copy()
mutant_pwm[7] = 0.5 * mutant_pwm[7] + 0.5 * mutant_pwm[7, [2, 3, 0, 1]]
mutant = hmmlib.fit_motif(hmmlib.SiteModel(mutant_pwm, 0.01).sample(30_000, seed=0), start=crowded)
changed = hmmlib.compare(mutant, crowded.pwm)
changed.plot()
plt.show()
assert changed.different and changed.table().query("differs").position.tolist() == [8]

# %% [markdown]
# ## What this notebook verified
#
# The library's fit stands at the maximum of the exact likelihood with pseudocounts, and its model-based
# errors are those of the dense transfer matrices. In simulation they are about the right size, where the
# usual formula's are too small. On records with clustered sites the sandwich came near the true error of the density,
# where the curvature alone gave half of it. The errors found a changed column, and no difference between two halves
# of one data set.
#
# All this takes for granted that there is a motif. [Notebook 7b](07b_is_there_a_motif.ipynb) asks how we know.

# %%
verified()

# %% [markdown]
# ## Exercises
#
# **Exercise 7.1 (routine).** All $N$ sites have an A in some column, and the pseudocount is $c$. Set `doubt` to
# the fitted probability that a site has any other letter there, as a formula in `N` and `c`.

# %% tags=["answer"]
doubt = ...

# %% tags=["check"]
check("7.1", doubt=doubt)

# %% tags=["solution"] jupyter={"source_hidden": true, "outputs_hidden": true}
# Each of the three unseen letters gets the M step's value for a count of 0.
unseen = 3 * m_step.subs(n[0], 0)
solved("7.1", doubt=unseen)

# %% [markdown]
# **Exercise 7.2 (moderate).** A logo's column is $2 + \sum_\alpha q_\alpha \log_2 q_\alpha$ bits high. Write
# `height_error(probabilities, spread)`, which returns the standard error of that height by the delta method. It is
# given a column's four probabilities and their $4 \times 4$ covariance, as arrays.


# %% tags=["answer"]
def height_error(probabilities, spread):
    return ...


# %% tags=["check"]
check("7.2", height_error=height_error)


# %% tags=["solution"] jupyter={"source_hidden": true, "outputs_hidden": true}
# The height's slope in q is log2(q) + 1/ln 2. The constant drops out, since the four errors sum to zero.
def by_slopes(probabilities, spread):
    gradient = np.log2(probabilities)
    return np.sqrt(gradient @ spread @ gradient)


solved("7.2", height_error=by_slopes)

# %% [markdown]
# **Exercise 7.3 (hard).** Suppose that every site is plain to see, and that the model takes a record's number of
# sites to be Poisson, with a mean of $e^\mu$. In truth a share $f$ of the records have a Poisson number with mean
# $m$, and the others have none. By what factor does the sandwich variance of $\hat\mu$ exceed the inverse curvature?
# Set `inflation` to a formula in `m` and `f = sp.Symbol("f")`.

# %% tags=["answer"]
inflation = ...

# %% tags=["check"]
check("7.3", inflation=inflation)

# %% tags=["solution"] jupyter={"source_hidden": true, "outputs_hidden": true}
# A record with k sites has the score k - exp(mu) and the curvature exp(mu), which the fit sets to the mean count.
# So the sandwich over the inverse curvature is the variance of k over its mean.
share = sp.Symbol("f")
mean_count, mean_square = share * m, share * (m + m**2)
variance_over_mean = sp.simplify((mean_square - mean_count**2) / mean_count)
solved("7.3", inflation=variance_over_mean)

# %% [markdown]
# ## Further reading
#
# - T. A. Louis, "Finding the observed information matrix when using the EM algorithm", *Journal of the Royal
#   Statistical Society B* 44 (1982). How to get error bars from the quantities of an E step, as the library does.
# - H. White, "Maximum likelihood estimation of misspecified models", *Econometrica* 50 (1982). What an estimate
#   tends to when the model is wrong, and why its covariance is then the sandwich.
# - R. Varadhan and C. Roland, "Simple and globally convergent methods for accelerating the convergence of any EM
#   algorithm", *Scandinavian Journal of Statistics* 35 (2008). The extrapolation that speeds up the library's climb.
# - E. B. Wilson, "Probable inference, the law of succession, and statistical inference", *Journal of the American
#   Statistical Association* 22 (1927). The interval that takes its error at the truth, not at the estimate.
