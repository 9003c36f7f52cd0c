# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 3. Fisher information as a correlation function
#
# A stretch of DNA holds about 100 binding sites, and you want their density. If someone had marked the sites,
# you would count them, and your error would be $\sqrt{100} = 10$ sites, or 10%. But the sites are hidden. How
# large is the error now, for a long and specific motif like that of CTCF? And for a short one like the TATA
# box, which the protein TBP binds?
#
# **Goals.** Read error bars from the curvature of the likelihood. Prove that no unbiased method can do
# better. Find when maximum likelihood does as well. Compute the curvature as a correlation function of the
# rods, and see exactly what is lost because the sites are hidden.
#
# **Prerequisites.** Placements, the fugacity $z$ and the box model, from [notebook 2](02_hard_rods.ipynb).
# Covariance matrices.
#
# **Time.** About 90 minutes.
#
# **Verified here.** The paper's equations (11) to (18) and (A.1) to (A.10). They are general statements, and
# we check them on a model small enough to list every sequence, in exact fractions. Those that need much data
# are checked by simulation. The library's `information` is checked against a sum over placements, and against
# the reference code.

# %%
from itertools import product

import matplotlib.pyplot as plt
import numpy as np
import sympy as sp
from matplotlib.ticker import NullFormatter
from sympy import Rational

import hmmlib
import hmmlib.data
from hmmlib.derivation import claim, close, same, show, table, that, verified
from hmmlib.plots import COLOURS, use_style
from hmmlib.reference import sites as reference

use_style()

# %% [markdown]
# ## The likelihood sharpens
#
# Write $\theta$ for the parameters and $\mathcal L(S \mid \theta) = \log P(S \mid \theta)$ for the
# log-likelihood. The **maximum likelihood estimate** $\hat\theta$ is the place where $\mathcal L$ peaks. The
# paper defines it twice.

# %%
for equation in (11, "A.5"):
    claim(
        "binding",
        equation,
        "definition",
        printed=r"\hat\theta = \arg\max_\theta \mathcal L(S \mid \theta)",
        method="Defines the maximum likelihood estimate.",
    )

# %% [markdown]
# Let us look at that peak. We draw one long sequence from a known model, and try other densities on longer
# and longer parts of it. This is the paper's Figure 2, computed from the model.

# %%
BASES = "ACGT"
pwm = np.array([[0.85 if base == letter else 0.05 for base in BASES] for letter in "TGACGC"])
truth = hmmlib.SiteModel(pwm, density=0.01, both_strands=False)
genome = truth.sample(200_000, seed=0)[0]

densities = np.geomspace(0.004, 0.025, 101)
rivals = [hmmlib.SiteModel(pwm, density, both_strands=False) for density in densities]
curves = {
    L: np.array([rival.log_likelihood(genome[:L]) for rival in rivals]) for L in (2_000, 20_000, 200_000)
}

fig, (per_base, in_all) = plt.subplots(1, 2, sharex=True, figsize=(6.8, 3))
for L, curve in curves.items():
    per_base.semilogx(densities, 1000 * (curve - curve.max()) / L, label=f"$L$ = {L:,}")
    in_all.semilogx(densities, curve - curve.max())
for ax in (per_base, in_all):
    ax.axvline(truth.density, color=COLOURS["grey"], linewidth=0.8, linestyle=":")
    ax.set(
        xlabel="density tried (sites per base)", xticks=[0.005, 0.01, 0.02], xticklabels=[0.005, 0.01, 0.02]
    )
    ax.xaxis.set_minor_formatter(NullFormatter())
per_base.set(ylabel=r"$\mathcal{L} - \mathcal{L}_{\max}$ (nats per 1,000 bases)")
in_all.set(ylabel=r"$\mathcal{L} - \mathcal{L}_{\max}$ (nats)", ylim=(-8, 0.4))
fig.legend(loc="outside upper center", ncols=3)
plt.show()

# %% [markdown]
# On the left, the log-likelihood *per base* settles down to a fixed curve that peaks at the truth (the dotted
# line). On the right is the total, which is $L$ times that curve. Near its top it is a parabola whose
# curvature grows like $L$, so its width shrinks like $1/\sqrt L$. Curvature measures how much the data know.
#
# With several parameters $\theta_A, \theta_B, \dots$ the curvature is a matrix. On the sequence in hand it is
# the **observed information**, $-\partial_A \partial_B \mathcal L$. Its average $\mathbb E$ over all the
# sequences that the model could write is the **Fisher information** $\mathcal I$.

# %%
claim(
    "binding",
    12,
    "definition",
    printed=r"\mathcal I_{AB} = -\mathbb E\left[ \partial_A \partial_B \mathcal L \right]",
    method="Defines the Fisher information. Every other equation about it is tested against this one.",
    note="Sign restored.",
)

# %% [markdown]
# ## A model small enough to list
#
# To average over all sequences exactly, we shrink the problem: two letters A and T, equally likely in the
# background, sites of width 2, and records of 5 letters. That makes 32 records. There are three parameters:
# $q_1$ and $q_2$, the probabilities of A in the two columns, and the fugacity $z$. The probability of a
# record is that of the box, $2^{-5} Z / Z_0$, and a letter in a site has the weight $q / p = 2q$.

# %%
q1, q2, z = theta = sp.symbols("q_1 q_2 z", positive=True)
RECORDS = ["".join(letters) for letters in product("AT", repeat=5)]
toy_motif = [{"A": q1, "T": 1 - q1}, {"A": q2, "T": 1 - q2}]


def terms_of_Z(record, motif, fugacity):
    """For each placement in the box, the product of z w over its rods."""
    y = [fugacity * 2 * motif[0][record[x]] * 2 * motif[1][record[x + 1]] for x in range(len(record) - 1)]
    return {
        starts: sp.prod((y[x] for x in starts), sp.S.One) for starts in reference.placements(len(record), 2)
    }


Z_0 = sum(z ** len(starts) for starts in reference.placements(5, 2))
P = {S: sum(terms_of_Z(S, toy_motif, z).values()) / Z_0 / 2**5 for S in RECORDS}
show(r"P(\mathtt{ATAAT}) =", P["ATAAT"])

# %% [markdown]
# Sympy differentiates each record's log-likelihood. The vector of first derivatives is called the **score**.
# We choose a true value of $\theta$, and from there on every average is a sum of 32 exact fractions.

# %%
TRUE = {q1: Rational(3, 4), q2: Rational(1, 3), z: Rational(2)}
ON_THE_TOY = r"Exact sums over all 32 records of a two-letter model with $\ell = 2$, $L = 5$"

score = {S: sp.Matrix([sp.log(P[S])]).jacobian(theta).T for S in RECORDS}
curvature = {S: -score[S].jacobian(theta) for S in RECORDS}


def expect(g, at=TRUE):
    """The average of the matrix g(S) over all records."""
    return sp.MatAdd(*(P[S].xreplace(at) * g(S).xreplace(at) for S in RECORDS)).doit()


information = expect(curvature.get)
show(r"\mathcal I =", information.evalf(3))

# %% [markdown]
# The rows and columns are $q_1$, $q_2$ and $z$. We will soon turn these numbers into error bars.
#
# ## Two faces of the information
#
# Whatever $\theta$ is, the probabilities add up to 1: $\sum_S e^{\mathcal L} = 1$. So every derivative of
# that sum is zero. The first derivative says that the score averages to zero. Here is the second derivative
# of one term:

# %%
theta_A, theta_B = sp.symbols("theta_A theta_B", real=True)
any_L = sp.Function("L")(theta_A, theta_B)
shorthand = {
    any_L.diff(theta_A, theta_B): sp.Symbol(r"\partial_A\partial_B\mathcal{L}"),
    any_L.diff(theta_A): sp.Symbol(r"(\partial_A\mathcal{L})"),
    any_L.diff(theta_B): sp.Symbol(r"(\partial_B\mathcal{L})"),
    any_L: sp.Symbol(r"\mathcal{L}"),
}
second = sp.factor(sp.exp(any_L).diff(theta_A, theta_B))
show(r"\partial_A \partial_B\, e^{\mathcal L} =", second.xreplace(shorthand))

# %% [markdown]
# Summed over $S$, this says that the mean square of the score and the mean second derivative cancel. It does
# need the probabilities to add up to 1. The paper's own $P = CZ$, with the pinned ends of notebook 2, does
# not, so we test that as well. Its parameter is the switching rate $a$, and its sites lie on the inner
# letters.

# %%
a = sp.Symbol("a", positive=True)
fugacity = a / (1 - a) ** 3


def C(record):
    return (1 - a) ** (len(record) - 1) / 2 ** len(record)


pinned = [C(S) * sum(terms_of_Z(S[1:-1], toy_motif, fugacity).values()) for S in RECORDS]
pinned = [p.xreplace(TRUE) for p in pinned]
pinned_sum = sum(p * (sp.log(p).diff(a) ** 2 + sp.log(p).diff(a, 2)) for p in pinned)
score_squared = expect(lambda S: score[S] * score[S].T)
assert expect(score.get).is_zero_matrix

# %% [markdown]
# The box passes both tests, and pinned ends fail both.

# %%
NORMALISED = "The likelihood is normalised, as it is in a box or with a free end."
claim(
    "binding",
    "A.2",
    "conditional",
    printed=r"\sum_S e^{\mathcal L(S \mid \theta)} = 1",
    as_printed=same(sum(P.values()), 1),
    condition=NORMALISED,
    without_condition=same(sum(pinned).subs(a, Rational(1, 10)), 1, "the sum of $CZ$ at $a = 1/10$"),
    method=f"{ON_THE_TOY}, with symbolic parameters.",
    note="It fails for the product $CZ$ of (7), which leaves out the paths that end inside a site.",
)
claim(
    "binding",
    "A.3",
    "conditional",
    printed=r"\sum_S e^{\mathcal L}\, \partial_A \mathcal L\, \partial_B \mathcal L + \sum_S e^{\mathcal L}\, \partial_A \partial_B \mathcal L = 0",
    as_printed=same(score_squared + expect(lambda S: -curvature[S]), sp.zeros(3)),
    condition=NORMALISED,
    without_condition=same(pinned_sum.subs(a, Rational(1, 10)), 0, "for $CZ$ at $a = 1/10$"),
    method=f"{ON_THE_TOY}, at one value of its three parameters.",
    note="It is the second derivative of (A.2), and fails where that does.",
)

# %% [markdown]
# So the information has a second face: it is the **covariance of the score**. Data are informative when a
# small change of $\theta$ makes some sequences much likelier and others much less so. Being a covariance,
# $\mathcal I$ has no negative eigenvalue. The appendix prints both faces with $\mathcal I^{-1}$ on the left,
# which contradicts (12).

# %%
for equation, right_side, value, other_face in [
    (
        "A.1",
        r"\mathbb E\left[ \partial_A \mathcal L\, \partial_B \mathcal L \right]",
        score_squared,
        information,
    ),
    ("A.4", r"-\mathbb E\left[ \partial_A \partial_B \mathcal L \right]", information, score_squared),
]:
    claim(
        "binding",
        equation,
        "corrected",
        printed=r"[\mathcal I^{-1}]_{AB} = " + right_side,
        derived=r"\mathcal I_{AB} = " + right_side,
        as_printed=close(other_face.inv(), value),
        as_derived=same(other_face, value),
        method=f"{ON_THE_TOY}. The mean square of the score is compared with the mean curvature.",
        note="The inverse on the left is a misprint: the right side is the information itself, as in (12). Signs restored.",
    )

# %% [markdown]
# ## No unbiased method can do better: the Cramér-Rao bound
#
# An **estimator** is any rule $\hat\theta(S)$ that turns data into a guess. It is **unbiased** if its mean is
# the true $\theta$, whatever that is.

# %%
claim(
    "binding",
    "A.6",
    "definition",
    printed=r"\mathbb E[\hat\theta] = \sum_S \hat\theta(S)\, P(S \mid \theta)",
    method="Defines the mean of an estimator.",
)

# %% [markdown]
# For the rest of the toy's story we take $z$ as known, and estimate $q_1$ and $q_2$.
#
# Here is a crude estimator. The first letter of a record can belong to column 1 only, and the last letter to
# column 2 only. So the chance of an A there is linear in $q_1$ or $q_2$, and we solve for them.

# %%
q = sp.Matrix([q1, q2])
KNOWN_Z = {z: TRUE[z]}
is_A = sp.symbols(r"A_{\text{first}} A_{\text{last}}")
chances = [sp.expand(sum(P[S].xreplace(KNOWN_Z) for S in RECORDS if S[end] == "A")) for end in (0, -1)]
rule = q.subs(sp.solve([chance - seen for chance, seen in zip(chances, is_A, strict=True)], [q1, q2]))


def from_the_ends(S):
    return rule.xreplace({is_A[0]: int(S[0] == "A"), is_A[1]: int(S[-1] == "A")})


assert same(expect(from_the_ends, at=KNOWN_Z), q)
show(r"\hat q =", rule)

# %% [markdown]
# Here $A_{\text{first}}$ is 1 if the first letter is A, and 0 otherwise. On one record the guess is absurd,
# but the mean over many records is right. It ignores three letters in five, so surely one can do better. How
# much better?
#
# The argument has two steps. First, $\partial_B P = P\, \partial_B \mathcal L$. So the covariance of any
# estimator with the score is the slope of its mean, $J_{AB} = \partial_B \mathbb E[\hat\theta_A]$. Second,
# subtract from the estimator the part that the score explains, which is $J \mathcal I^{-1}$ times the score.
# What remains has the covariance $\mathrm{Cov}(\hat\theta) - J \mathcal I^{-1} J^\top$, and a covariance
# matrix has no negative eigenvalue. We follow both steps for the crude estimator, and for a biased one that
# just reports the share of As among the first two letters, and among the last three.

# %%
I_q = information[:2, :2]


def covariance(g):
    mean = expect(g)
    return expect(lambda S: (g(S) - mean) * (g(S) - mean).T)


def slope(estimator):
    return expect(estimator, at=KNOWN_Z).expand().jacobian(q).xreplace(TRUE)


def from_the_shares(S):
    return sp.Matrix([Rational(part.count("A"), len(part)) for part in (S[:2], S[2:])])


# %% [markdown]
# The test has three parts: the two steps, and the conclusion.


# %%
def obeys_the_bound(estimator):
    J = slope(estimator)
    gap = covariance(estimator) - J * I_q.inv() * J.T
    remainder = covariance(lambda S: estimator(S) - J * I_q.inv() * score[S][:2, :].xreplace(TRUE))
    return (
        same(expect(lambda S: estimator(S) * score[S][:2, :].T), J, "the slope")
        & same(gap, remainder, "the remainder")
        & that(gap.is_positive_semidefinite, "the gap has no negative eigenvalue")
    )


show(
    r"\mathrm{Cov}(\hat q) =",
    covariance(from_the_ends).evalf(3),
    r"\qquad \mathcal I^{-1} =",
    I_q.inv().evalf(3),
)

# %% [markdown]
# For an unbiased estimator $J$ is the identity, and the bound reads $\mathrm{Cov} \ge \mathcal I^{-1}$. An
# inequality between matrices means that their difference has no negative eigenvalue: every combination of the
# parameters has at least the variance that $\mathcal I^{-1}$ gives it. In particular, **the best error bar on
# $\theta_A$ is $\sqrt{[\mathcal I^{-1}]_{AA}}$**. The crude estimator has more than twice the least variance,
# so it wastes over half of the data.
#
# The inequality says nothing about single entries off the diagonal. Above, that entry happens to exceed its
# bound. But estimate $1 - q_2$ in place of $q_2$, and both sides change sign.

# %%
gap = covariance(from_the_ends) - I_q.inv()
flip = sp.Matrix([q1, 1 - q2]).jacobian(q)
claim(
    "binding",
    13,
    "holds",
    printed=r"\mathrm{Cov}(\hat\theta) \ge \mathcal I^{-1}",
    as_printed=obeys_the_bound(from_the_ends) & same(slope(from_the_ends), sp.eye(2), "no bias"),
    method=f"{ON_THE_TOY}, for one unbiased estimator of two parameters, with each step of the proof.",
    note=r"For unbiased estimators, as the paper says, and where $\mathcal I$ has an inverse.",
)
claim(
    "binding",
    "A.8",
    "conditional",
    printed=r"[\mathrm{Cov}(\hat\theta)]_{AB} \ge [\mathcal I^{-1}]_{AB}",
    as_printed=that([bool(entry >= 0) for entry in gap.diagonal()], "both variances exceed their bounds"),
    condition="$A = B$, or the inequality is read as one between matrices, as in (13).",
    without_condition=that(
        (flip * gap * flip.T)[0, 1] >= 0, "it holds off the diagonal, for $q_1$ and $1 - q_2$"
    ),
    method=f"{ON_THE_TOY}, for one unbiased estimator.",
    note="An entry off the diagonal may be smaller than that of the inverse information.",
)

# %% [markdown]
# The appendix also prints the general bound, with indices that cannot be right: its right side does not
# depend on $A$. And it has $\mathcal I$ in the middle, which may be the $\mathcal I^{-1}$ of (A.1) again. We
# try both readings.


# %%
def obeys_A7(estimator, middle):
    J, spread = slope(estimator), covariance(estimator)
    return all(spread[A, B] >= (J[:, B].T * middle * J[:, B])[0] for A in range(2) for B in range(2))


claim(
    "binding",
    "A.7",
    "corrected",
    printed=r"[\mathrm{Cov}(\hat\theta)]_{AB} \ge \sum_{C,D} \partial_B \mathbb E[\hat\theta_C]\; \mathcal I_{CD}\; \partial_B \mathbb E[\hat\theta_D]",
    derived=r"\mathrm{Cov}(\hat\theta) \ge J\, \mathcal I^{-1} J^\top, \qquad J_{AC} = \partial_C \mathbb E[\hat\theta_A]",
    as_printed=that(
        any(obeys_A7(from_the_ends, middle) for middle in (I_q, I_q.inv())),
        "the bound holds with the information or with its inverse",
    ),
    as_derived=obeys_the_bound(from_the_ends) & obeys_the_bound(from_the_shares),
    method=f"{ON_THE_TOY}, for an unbiased and a biased estimator.",
    note="As printed, the right side does not depend on $A$. The middle factor must be the inverse of the information (12), and the inequality holds between matrices, not entry by entry.",
)

# %% [markdown]
# ## Maximum likelihood reaches the bound
#
# With $R$ independent records, log-likelihoods add, so the information is $R\,\mathcal I$. Expand the total
# score about the truth, and ask where it vanishes:
# $\hat\theta - \theta \approx (R\,\mathcal I)^{-1} \times \text{score}$. The score has the covariance
# $R\,\mathcal I$, so $\hat\theta$ has the covariance $(R\,\mathcal I)^{-1}$, which is the bound.
#
# That argument assumes that the peak is a parabola with room on both sides. Let us test it. We simulate 2,000
# data sets of 1,000 records each, and find each maximum by trying every point of a fine grid. Then we do it
# again with $q_1 = 0.995$, next to the wall at 1.

# %%
R = 1000
grid = np.array(list(product(np.linspace(0, 1, 101), repeat=2)))
probabilities = sp.lambdify(q, [P[S].xreplace(KNOWN_Z) for S in RECORDS])
curvatures = sp.lambdify(q, [curvature[S][:2, :2].xreplace(KNOWN_Z).tolist() for S in RECORDS], cse=True)
log_P_on_grid = np.log(probabilities(*grid.T))


def experiment(true_q, repeats=2000):
    """How often each record occurs in each data set, and each data set's estimate."""
    tallies = np.random.default_rng(0).multinomial(R, probabilities(*true_q), size=repeats)
    return tallies, np.array([grid[np.argmax(tally @ log_P_on_grid)] for tally in tallies])


def expected_information(at):
    return R * np.tensordot(probabilities(*at), curvatures(*at), 1)


INSIDE, AT_THE_WALL = (3 / 4, 1 / 3), (0.995, 1 / 3)
runs = {true_q: experiment(true_q) for true_q in (INSIDE, AT_THE_WALL)}

# %% [markdown]
# The ellipses are drawn from the information alone. Each should hold 95% of the estimates.

# %%
circle = np.exp(1j * np.linspace(0, 2 * np.pi, 200))
radius = np.sqrt(-2 * np.log(0.05))

fig, axes = plt.subplots(1, 2, sharey=True, figsize=(6.4, 3))
for ax, (true_q, (_, estimates)) in zip(axes, runs.items(), strict=True):
    points, times = np.unique(estimates, axis=0, return_counts=True)
    ax.scatter(*points.T, s=times / 1.5, alpha=0.6, linewidths=0)
    shape = np.linalg.cholesky(np.linalg.inv(expected_information(true_q)))
    ax.plot(
        *(np.array(true_q)[:, None] + radius * shape @ [circle.real, circle.imag]), color=COLOURS["vermilion"]
    )
    ax.set(
        xlabel=r"estimate of $q_1$",
        title=f"true $q_1$ = {true_q[0]}",
        xlim=(true_q[0] - 0.14, true_q[0] + 0.14),
    )
axes[0].set(ylabel=r"estimate of $q_2$")
axes[1].axvspan(1, 1.2, color=COLOURS["grey"], alpha=0.2, linewidth=0)
plt.show()

# %% [markdown]
# On the left the prediction is right. On the right, about half of the estimates pile up against the wall (a
# dot's area counts the data sets). Their spread is *smaller* than the bound, which is allowed because they
# are biased. Real motifs are full of probabilities near 0 and 1, so [notebook 7](07_fitting_a_motif.ipynb)
# will have to deal with this.
#
# The paper offers three ways to get the error bars: from $\mathcal I$ at the truth, from the observed
# curvature, and from $\mathcal I$ at the estimate. The last two vary from one data set to the next. For each
# way, we compare its covariance with the true scatter, and take the median error over 200 data sets.


# %%
def error_of(way, true_q):
    """Scatter times information should be the identity. How far off is its worst eigenvalue, typically?"""
    tallies, estimates = runs[true_q]
    scatter = (estimates - true_q).T @ (estimates - true_q) / len(estimates)
    informations = [way(true_q, *run) for run in zip(tallies[:200], estimates[:200], strict=True)]
    return float(np.median(np.abs(np.linalg.eigvals(scatter @ informations) - 1).max(axis=1)))


ways = {
    "A.9": lambda true_q, tally, estimate: expected_information(true_q),
    "14": lambda true_q, tally, estimate: np.tensordot(tally, curvatures(*true_q), 1),
    "A.10": lambda true_q, tally, estimate: expected_information(estimate),
}
names = {
    "A.9": "the information at the truth, (A.9)",
    "14": "the observed curvature, (14)",
    "A.10": "the information at the estimate, (A.10)",
}
errors = {equation: [error_of(way, true_q) for true_q in runs] for equation, way in ways.items()}
table(
    ["Error bars from", "Error, inside", "Error, at the wall"],
    [(names[equation], *(f"{error:.0%}" for error in pair)) for equation, pair in errors.items()],
)

# %% [markdown]
# All three ways are good inside the range, and none is at the wall. So each holds under the same condition.

# %%
for equation, right_side in {
    "A.9": r"\mathcal I(\theta)^{-1}",
    "14": r"\mathcal I(\theta)^{-1} \approx \left[ -\partial_A \partial_B \mathcal L \right]^{-1}",
    "A.10": r"\mathcal I(\theta)^{-1} \approx \mathcal I(\hat\theta)^{-1}",
}.items():
    inside, at_the_wall = errors[equation]
    claim(
        "binding",
        equation,
        "conditional",
        printed=r"\mathrm{Cov}(\hat\theta) \approx " + right_side,
        as_printed=that(inside < 0.1, "the covariance is right to 10%"),
        condition="Every parameter lies several standard errors from the ends of its range.",
        without_condition=that(at_the_wall < 0.1, "the covariance is right to 10% at $q_1 = 0.995$"),
        method=r"2,000 simulated fits of two parameters, each to 1,000 records of a two-letter model with $\ell = 2$, $L = 5$.",
        note="Much data is needed, as the paper says, and far more for a probability near 0 or 1.",
    )

# %% [markdown]
# ## One long sequence is enough
#
# We averaged over many records. But distant parts of one long sequence are nearly independent too, so its
# curvature should be close to the average curvature. Physicists call this **self-averaging**. We go back to
# the DNA model of the first figure, and measure how much the observed information, all $19 \times 19$
# entries, differs between sequences of one length.


# %%
def relative_scatter(length):
    observed = np.array([truth.information(S) for S in truth.sample(length, count=40, seed=1)])
    mean = observed.mean(axis=0)
    units = np.sqrt(np.outer(mean.diagonal(), mean.diagonal()))
    return float(np.linalg.norm(observed.std(axis=0, ddof=1) / units) / np.linalg.norm(mean / units))


scatter = {length: relative_scatter(length) for length in (10_000, 40_000, 160_000)}
table(["$L$ (bases)", "Scatter, relative to the mean"], scatter.items(), digits=2)
power = np.polyfit(np.log(list(scatter)), np.log(list(scatter.values())), 1)[0]
claim(
    "binding",
    15,
    "holds",
    printed=r"\mathcal I_{AB} \approx -\partial_A \partial_B \mathcal L(S \mid \theta)",
    as_printed=close(
        power, -0.5, "the power of $L$ with which the relative scatter falls, against $-1/2$", atol=0.1
    ),
    method="The exact curvature of 40 simulated sequences at each of three lengths, for a DNA motif of width 6.",
    note=r"To leading order in $L$, as the paper says. The relative error falls like $1/\sqrt L$. Sign restored.",
)

# %% [markdown]
# Four times the length halves the scatter. So one sequence does give the information, but it must hold many
# sites: with 100 of them, in the first row, the observed matrix is still a rough guide.
#
# ## Curvature is a correlation function
#
# It remains to compute the curvature. Write each term of the partition function as an exponential,
# $Z = \sum e^{h}$, with one exponent $h$ for each placement. Given the sequence, a placement has the
# probability $e^{h} / Z$. Angle brackets will mean an average with these probabilities, over placements and
# not over sequences.


# %%
def mean(values, terms):
    return sum(value * term for value, term in zip(values, terms, strict=True)) / sum(terms)


def connected(first, second, terms):
    """The covariance of two quantities over placements."""
    products = [one * other for one, other in zip(first, second, strict=True)]
    return mean(products, terms) - mean(first, terms) * mean(second, terms)


claim(
    "binding",
    17,
    "definition",
    printed=r"\langle O \rangle = \frac{1}{Z} \sum_n \sum_{x_1 < \dots < x_n} e^{-\sum_u E(x_u)}\, z^n\, O",
    method="Defines the posterior mean over placements, and is used in the checks of (16) and (18).",
    note="The sign and the sum in the exponent are restored.",
)

# %% [markdown]
# Differentiating $e^{h}$ brings down $O_A = \partial_A h$, the quantity **conjugate** to $\theta_A$. So
# $\partial_A \log Z = \langle O_A \rangle$. A second derivative acts in three places: on the term, on the $Z$
# below it, and on $O_A$ itself. The first two make a covariance:
#
# $$\partial_A \partial_B \log Z = \langle O_A O_B \rangle - \langle O_A \rangle \langle O_B \rangle + \langle \partial_A O_B \rangle.$$
#
# The covariance is also written $\langle O_A O_B \rangle_c$, a **connected correlation**. Sympy confirms the
# identity for three placements with arbitrary functions $h_1$, $h_2$ and $h_3$.

# %%
h = [sp.Function(f"h_{x}")(theta_A, theta_B) for x in (1, 2, 3)]
terms = [sp.exp(h_x) for h_x in h]
O_A, O_B, dO = ([h_x.diff(*by) for h_x in h] for by in ([theta_A], [theta_B], [theta_A, theta_B]))
assert same(sp.log(sum(terms)).diff(theta_A, theta_B), connected(O_A, O_B, terms) + mean(dO, terms))

# %% [markdown]
# The paper's (16) is this result for $\mathcal L = \log Z + \log C$, but without the last term. That term
# vanishes when $h$ is linear in the parameters. Since $h = n\mu - \sum_u E(x_u)$, this is so for $\mu$, whose
# conjugate is the number of sites $n$. It is so for the energies, if we let them vary freely. It is not so
# for $z$.
#
# We test this on one record with pinned ends. The judge is the HMM's own matrix product, which depends on $a$
# and the $q_{i\alpha}$. So we describe each parameter as a function of one of these, and differentiate by the
# chain rule.

# %%
record = "AATTTATTA"
free_motif = [{letter: sp.Symbol(f"q_{i}{letter}", positive=True) for letter in "AT"} for i in (1, 2)]
values = [Rational(1, 10), Rational(3, 4), Rational(1, 4), Rational(1, 3), Rational(2, 3)]
POINT = dict(zip([a, *free_motif[0].values(), *free_motif[1].values()], values, strict=True))

moves = sp.Matrix([[1 - a, a, 0], [0, 0, 1], [1, 0, 0]])
steps = [moves * sp.diag(Rational(1, 2), *(column[s] for column in free_motif)) for s in record[1:]]
log_likelihood = sp.log(sp.expand(sp.prod(steps)[0, 0]) / 2)
rods = terms_of_Z(record[1:-1], free_motif, fugacity)
rod_weights = [term.xreplace(POINT) for term in rods.values()]

# %% [markdown]
# Here are the three things to compare: the HMM's curvature, the paper's formula, and ours.


# %%
def d(expression, parameter):
    """The derivative with respect to a parameter, itself a function of one symbol."""
    (symbol,) = parameter.free_symbols
    return expression.diff(symbol) / parameter.diff(symbol)


def observed(A, B):
    return -d(d(log_likelihood, A), B).xreplace(POINT)


def printed_16(A, B):
    O_A, O_B = ([d(sp.log(term), by).xreplace(POINT) for term in rods.values()] for by in (A, B))
    return -connected(O_A, O_B, rod_weights) - d(d(sp.log(C(record)), A), B).xreplace(POINT)


def derived_16(A, B):
    dO = [d(d(sp.log(term), B), A).xreplace(POINT) for term in rods.values()]
    return printed_16(A, B) - mean(dO, rod_weights)


# %% [markdown]
# The paper's formula should be right for $\mu$ and the energies of A in the two columns. Ours should be right
# for $z$ and $q_{1\mathrm A}$ as well.

# %%
linear = [sp.log(fugacity), *(-sp.log(2 * column["A"]) for column in free_motif)]
pairs = list(product(linear, repeat=2))
curved = list(product([fugacity, free_motif[0]["A"]], repeat=2))
claim(
    "binding",
    16,
    "conditional",
    printed=r"\mathcal I_{AB} = -\langle O_A O_B \rangle_c - \partial_A \partial_B \log C",
    derived=r"-\partial_A \partial_B \mathcal L = -\langle O_A O_B \rangle_c - \langle \partial_A O_B \rangle - \partial_A \partial_B \log C",
    as_printed=same([printed_16(*pair) for pair in pairs], [observed(*pair) for pair in pairs]),
    as_derived=same([derived_16(*pair) for pair in curved], [observed(*pair) for pair in curved]),
    condition=r"The parameters enter the exponent linearly, as $\mu$ and unconstrained energies do.",
    without_condition=close(printed_16(fugacity, fugacity), observed(fugacity, fugacity), "for $z$"),
    method=r"Derived for arbitrary weights of three placements. Compared exactly with the HMM's curvature on a record with $\ell = 2$, $L = 9$.",
    note="The fugacity, and energies tied by normalisation, need one more term. Signs restored: the correlation enters with a minus.",
)

# %% [markdown]
# Equation (18) applies (16) to $z$, and takes its conjugate to be $n$. Sympy can tell us what the conjugate
# is, and what the missing term is. Our copy does not show the sign of the variance. And the paper later
# subtracts $\log C$ from the likelihood, as [notebook 4](04_virial_expansion.ipynb) will find, which would
# explain its plus here. So that no sign decides the verdict, we try all four choices.

# %%
n, mean_n, variance_n = sp.symbols(r"n \langle{n}\rangle \mathrm{Var}(n)")
bend_of_C = sp.Symbol(r"\partial_z^2\log{C}")
I_zz = sp.Symbol(r"\mathcal{I}_{zz}")
O_z = sp.log(z**n).diff(z)
derived = sp.Eq(I_zz, -(O_z.diff(n) ** 2) * variance_n - O_z.diff(z).subs(n, mean_n) - bend_of_C)

sites = [len(starts) for starts in rods]
meaning = {
    mean_n: mean(sites, rod_weights),
    variance_n: connected(sites, sites, rod_weights),
    bend_of_C: d(d(sp.log(C(record)), fugacity), fugacity),
    z: fugacity,
}
as_printed = [one * variance_n + other * bend_of_C for one, other in product((1, -1), repeat=2)]
candidates = [*as_printed, derived.rhs]
found = [candidate.xreplace(meaning).xreplace(POINT) for candidate in candidates]
exact = observed(fugacity, fugacity)
show("O_z =", O_z)
table(
    ["Formula", "Value"],
    [*zip(candidates, map(float, found), strict=True), ("The HMM's curvature", float(exact))],
    4,
)

# %% [markdown]
# Only the last formula agrees with the HMM. The value is negative, which one short record is free to give:
# only the average must be positive.

# %%
claim(
    "binding",
    18,
    "corrected",
    printed=r"\mathcal I_{zz} = \pm \mathrm{Var}(n) + \partial_z^2 \log C",
    derived=derived,
    as_printed=that(exact in found[:-1], "some choice of the two signs gives the curvature"),
    as_derived=same(found[-1], exact),
    method=r"Compared exactly with the HMM's curvature on a record with $\ell = 2$, $L = 9$, $a = 1/10$.",
    note=r"The number of sites is conjugate to $\mu = \log z$, not to $z$, so the formula needs factors $1/z^2$ and a term in $\langle n \rangle$. No choice of signs repairs it. The derived form uses the $C$ of (7).",
)

# %% [markdown]
# ## What hiding costs: a difference of two covariances
#
# The minus sign in (16) may look wrong, since information should be positive. The box model shows what it
# means. There $\mathcal L = \log Z - \log Z_0 + \text{const}$, and $Z_0$ is a partition function too: it is
# $Z$ averaged over the letters, a sum over placements and over the words that their sites might spell. So
# $Z_0$ describes the rods *before* we see the sequence, and $Z$ describes them *after*. Apply our result to
# both, and write $K_{AB} = \partial_A O_B$:
#
# $$-\partial_A \partial_B \mathcal L = \mathrm{Cov}_{\text{before}}(O_A, O_B) - \mathrm{Cov}_{\text{after}}(O_A, O_B) + \langle K_{AB} \rangle_{\text{before}} - \langle K_{AB} \rangle_{\text{after}}.$$
#
# The last two terms cancel on average over sequences. They also cancel at the maximum of the likelihood,
# where Baum-Welch has made the expected counts before and after agree. What is left is a **difference of two
# covariances**. The first is the information that marked sites would give. The second is our remaining doubt
# about where the sites are. *Information is the variance that the data remove.*
#
# The library's parameters are the energies of A, C and G in each column, and then $z$. The energy of T
# follows, because a column's probabilities add up to 1. Here is $h$ for a DNA motif of width 2, in terms of
# the counts $N_{i\alpha}$ of letters inside sites.

# %%
small = hmmlib.SiteModel([[0.6, 0.1, 0.1, 0.2], [0.1, 0.5, 0.1, 0.3]], density=0.1, both_strands=False)
energies = sp.Matrix(2, 3, lambda i, k: sp.Symbol(f"epsilon_{i + 1}{BASES[k]}", real=True))
N = sp.Matrix(2, 4, lambda i, k: sp.Symbol(f"N_{i + 1}{BASES[k]}"))
parameters = [*energies, z]
at_small = dict(zip(parameters, [*-np.log(4 * small.pwm[:, :3]).ravel(), small.fugacity], strict=True))

weights = energies.applyfunc(lambda energy: sp.exp(-energy))
weights = weights.row_join(sp.Matrix([4 - sum(weights[i, :]) for i in range(2)]))
exponent = sum(N[0, :]) * sp.log(z) + sum(count * sp.log(w) for count, w in zip(N, weights, strict=True))
conjugates = sp.Matrix([exponent]).jacobian(parameters).T
O_of = sp.lambdify(list(N), list(conjugates.xreplace(at_small)))
K_of = sp.lambdify(list(N), conjugates.jacobian(parameters).xreplace(at_small))
show(r"O_{1\mathrm A} =", conjugates[0])

# %% [markdown]
# We list the words in the sites, for a record of six letters. Before we see it, the sites of a placement may
# spell anything: each site has the weight $z$, times $q_{i\alpha}$ for each of its letters. After, they must
# spell what the record says, and each letter has the weight $q_{i\alpha} / p_\alpha$, as in $Z$.


# %%
def moments(word_lists, per_letter):
    """Cov(O) and <K> over lists of site words."""
    counts = np.array(
        [[sum(w[i] == b for w in words) for i in (0, 1) for b in BASES] for words in word_lists]
    )
    weight = small.fugacity ** counts[:, :4].sum(axis=1) * np.prod(per_letter.ravel() ** counts, axis=1)
    return np.cov(O_of(*counts.T), aweights=weight, ddof=0), K_of(*np.average(counts, axis=0, weights=weight))


dna, box = "ACTACG", list(reference.placements(6, 2))
all_words = list(product(BASES, repeat=2))
before, K_before = moments([words for xs in box for words in product(all_words, repeat=len(xs))], small.pwm)
after, K_after = moments([[dna[x : x + 2] for x in xs] for xs in box], small.pwm / 0.25)

# %% [markdown]
# The difference should be the library's observed information, entry by entry.

# %%
claim(
    "new",
    "Information is a difference of two covariances",
    "holds",
    printed=[
        r"-\partial_A \partial_B \mathcal L = \mathrm{Cov}_{\text{before}}(O_A, O_B) - \mathrm{Cov}_{\text{after}}(O_A, O_B)",
        r"+\; \langle \partial_A O_B \rangle_{\text{before}} - \langle \partial_A O_B \rangle_{\text{after}}",
    ],
    as_printed=close(before - after + K_before - K_after, small.information(dna), "the library")
    & close(
        small.information(dna),
        reference.information(dna, small.pwm, 0.1, both_strands=False),
        "the reference",
    ),
    method=r"Sums over all placements and site words at $\ell = 2$, $L = 6$, against the library and differentiated transfer matrices.",
    note="The form that (16) takes in a box. Statisticians know it as the missing information principle.",
)

# %% [markdown]
# The library never lists placements. It carries the covariances along the recursion of notebook 2, in a time
# proportional to $L$. Here it is on a real CTCF peak and both strands, against the reference. We mix 2% of
# background into the motif, so that no energy is infinite.


# %%
def real_model(name):
    return hmmlib.SiteModel(0.98 * hmmlib.data.motif(name).pwm + 0.005, density=0.001)


ctcf, peak = real_model("CTCF"), hmmlib.data.peaks("CTCF")[0][60:140]
assert close(ctcf.information(peak), reference.information(peak, ctcf.pwm, ctcf.density))

# %% [markdown]
# Now we can answer the opening question. At a density of 0.001, it takes 100,000 bases to hold 100 sites. If
# the motif is known, the variance of $\hat z$ is $1 / \mathcal I_{zz}$. If it must be learned too, the
# variance is the corner of the whole inverse, $[\mathcal I^{-1}]_{zz}$, which is larger. Sites are rare, so
# the relative error of the density is nearly that of $z$. The table also gives each motif's **specificity**
# $D$, the mean of $\log w$ over its sites. It says how far a typical site stands out from the background.

# %%
relative_errors = {}
for name in ("REST", "CTCF", "RELA", "TBP"):
    model = real_model(name)
    fisher = 100_000 * model.expected_information()
    specificity = float(np.sum(model.pwm * np.log(4 * model.pwm)))
    relative_errors[name, specificity] = (
        np.sqrt([1 / fisher[-1, -1], np.linalg.inv(fisher)[-1, -1]]) / model.fugacity
    )

assert all(0.095 < known < learned for known, learned in relative_errors.values())
table(
    ["Motif", "Specificity $D$ (nats)", "Error, motif known", "Error, motif learned"],
    [
        (name, f"{specificity:.0f}", *(f"{error:.0%}" for error in pair))
        for (name, specificity), pair in relative_errors.items()
    ],
)

# %% [markdown]
# A specific motif marks its own sites, and hiding costs almost nothing. The TATA box is so easily mimicked by
# chance that most of the information is lost, and more again when the motif is unknown. Counting sites as if
# they were certain would give 10% in every row.
#
# ## What this notebook verified
#
# The Fisher information is both the mean curvature of the log-likelihood and the covariance of the score. Its
# inverse bounds every unbiased estimator, and maximum likelihood reaches the bound if no parameter is near a
# wall. For rods it is a difference of two covariances, which the library computes exactly.
# [Notebook 4](04_virial_expansion.ipynb) looks for a formula that needs no sequence at all, by assuming that
# sites are rare.

# %%
verified()

# %% [markdown]
# ## Exercises
#
# **Exercise 1 (routine).** Suppose that the sites are marked, and that a column shows A with probability
# $q_1$ and T otherwise. Find the information about $q_1$ in one site, and so the usual error bar for $N$
# sites. How many marked sites is one record of the toy model worth, and how many does it hold?

# %% tags=["solution"] jupyter={"source_hidden": true, "outputs_hidden": true}
# One site gives 1 / (q (1 - q)), so N sites give the error bar sqrt(q (1 - q) / N).
one_site = sum(-p * sp.log(p).diff(q1, 2) for p in toy_motif[0].values())
assert same(one_site, 1 / (q1 * (1 - q1)))

worth = information[0, 0] / one_site.xreplace(TRUE)
held = (z * sp.log(Z_0).diff(z)).xreplace(TRUE)
print(f"A record holds {float(held):.2f} sites, and is worth {float(worth):.2f} marked ones.")
assert held / 3 < worth < held / 2

# %% [markdown]
# **Exercise 2 (moderate).** Set $q_1 = q_2 = 1/2$ in the toy, so that sites look like background. What
# happens to the information about $z$? What does the Cramér-Rao bound then say, and which of the course's two
# questions has failed?

# %% tags=["solution"] jupyter={"source_hidden": true, "outputs_hidden": true}
# Every record has probability 1/32 whatever z is, so z is not identifiable there. Its score is zero on every
# record, the information has a row of zeros, and no unbiased estimator exists. The two columns can still be told
# apart, but only thanks to the ends of the record. Notebook 6 shows what happens far from any end.
invisible = {q1: Rational(1, 2), q2: Rational(1, 2)}
assert same([P[S].xreplace(invisible) for S in RECORDS], [Rational(1, 32)] * 32)
at_background = expect(curvature.get, at={**invisible, **KNOWN_Z})
assert at_background[2, :].is_zero_matrix and at_background.rank() == 2

# %% [markdown]
# **Exercise 3 (hard).** Show that the Fisher information about $\mu$ is
# $\mathrm{Var}_{\text{before}}(n) - \mathbb E\,\mathrm{Var}_{\text{after}}(n)$, and that this equals the
# variance, over sequences, of the posterior mean $\langle n \rangle$. Check both on the toy. Why can hidden
# sites never beat marked ones?


# %% tags=["solution"] jupyter={"source_hidden": true, "outputs_hidden": true}
# h is linear in mu with conjugate n, so K = 0 and the two covariances are all there is. The score is
# <n>_after - <n>_before, and the information is its variance. That the two forms agree is the law of total
# variance. Marked sites have Var_after = 0, and a variance cannot be less.
def n_after(S):
    """The posterior mean and variance of the number of sites."""
    terms = list(terms_of_Z(S, toy_motif, z).values())
    return sp.Matrix([mean(numbers, terms), connected(numbers, numbers, terms)]).xreplace(TRUE)


numbers = [len(starts) for starts in reference.placements(5, 2)]
variance_before = connected(numbers, numbers, [TRUE[z] ** number for number in numbers])
about_mu = TRUE[z] ** 2 * information[2, 2]
assert same(about_mu, variance_before - expect(n_after)[1])
assert same(about_mu, covariance(n_after)[0, 0])
