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
# **Verified here.** The paper's equations (11) to (18) and (A.1) to (A.10). The identities and inequalities are
# proved for any number of records and of parameters. For the laws that need much data, the moments are proved
# and the limit is simulated. The library's `information` is checked against a sum over placements, and against
# the reference code.

# %%
from functools import cache
from itertools import product

import matplotlib.pyplot as plt
import numpy as np
import sympy as sp
from matplotlib.ticker import NullFormatter
from sympy import Derivative, KroneckerDelta, Rational, Sum

import hmmlib
import hmmlib.data
from hmmlib.derivation import (
    Parameter,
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
from hmmlib.plots import COLOURS, use_style
from hmmlib.reference import sites as reference

use_style()

# %% [markdown]
# ## The likelihood sharpens
#
# Write $\theta$ for the parameters and $\mathcal L(S \mid \theta) = \log P(S \mid \theta)$ for the
# log-likelihood. The **maximum likelihood estimate** $\hat\theta$ is the place where $\mathcal L$ peaks. The
# paper defines it twice.

# %% jupyter={"source_hidden": true}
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

# %% jupyter={"source_hidden": true}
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

# %% jupyter={"source_hidden": true}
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
q1, q2 = sp.symbols("q_1 q_2", positive=True)
z = Parameter("z", positive=True)
theta = q1, q2, z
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
# Whatever $\theta$ is, the probabilities add up to 1: $\sum_S e^{\mathcal L} = 1$. For the HMM of notebook 2,
# let $T(t, j)$ be the sum of $F(t, j)$ over all sequences. Each state's letters sum to 1, so $T$ obeys the forward
# recursion with the letters left out. Induction on $t$ shows that no probability is lost, if the end is free.
# The paper's own $P = CZ$ is $F(L, 0)$ alone, and falls short.

# %% jupyter={"source_hidden": true}
a, ell = Parameter("a", positive=True), Parameter("ell", positive=True, integer=True)
j, t = sp.symbols("j t", integer=True)


@cache
def over_all_sequences(rate, width, length):
    """The forward variables, added up over every sequence in two letters."""
    stay, enter = (sp.Matrix(reference.transition_matrix(end, width).astype(int)) for end in (0, 1))
    first = sp.diag(*(Rational(1, state + 3) for state in range(width + 1)))
    written = first, sp.eye(width + 1) - first
    rows = [letter[0, :] for letter in written]
    onward = [((1 - rate) * stay + rate * enter) * letter for letter in written]
    for _ in range(length - 1):
        rows = [row * step for row in rows for step in onward]
    return sum(rows[1:], rows[0])


T = defined("T", lambda value, t, j: over_all_sequences(value(a), int(value(ell)), t)[j])
begins = assume("the first letter, summed", equal(T(1, j), KroneckerDelta(j, 0)), [a < 1, j >= 0, j <= ell])
leaving = assume(
    "the background's moves, summed",
    equal(T(t, 0), (1 - a) * T(t - 1, 0) + T(t - 1, ell)) & equal(T(t, 1), a * T(t - 1, 0)),
    [a < 1, t >= 2],
)
marching = assume(
    "a site's moves, summed", equal(T(t, j), T(t - 1, j - 1)), [a < 1, t >= 2, j >= 2, j <= ell]
)
length = sp.Symbol("L", positive=True, integer=True)
kept = prove(
    equal(Sum(T(t, j), (j, 0, ell)), Sum(T(t - 1, j), (j, 0, ell))),
    [a < 1, t >= 2],
    [leaving.at(t=t), summed(marching, j, 2, ell)],
)
ALL_SEQUENCES = r"\sum_S e^{\mathcal L(S \mid \theta)}"
assert prove(equal(T(length, 0), 1), [a < 1]).failed
claim(
    "binding",
    "A.2",
    "holds",
    printed=prove(
        equal(named(ALL_SEQUENCES, Sum(T(length, j), (j, 0, ell))), 1),
        [a < 1],
        [begins, kept.at(t=length)],
        induction=length,
    ),
    also=same(sum(P.values()), 1, "the toy's box"),
    note="For the HMM as the paper defines it, whose end is free. The product $CZ$ of (7) is not that likelihood: it leaves out the paths that end inside a site.",
)

# %% [markdown]
# From here on, the model may be any model. It has $K$ parameters and $M$ possible records $s$, and gives each a
# smooth, positive weight $W(s) = e^{h(s)}$. Its probabilities are $P(s) = W(s) / \sum_k W(k)$. Since they add up to 1, every
# derivative of their sum is zero. The first derivative says that the score $g(s, A) = \partial_A \mathcal L$
# averages to zero.

# %% jupyter={"source_hidden": true}
K, M = sp.symbols("K M", positive=True, integer=True, cls=Parameter)
A, B, C, D, k, s = sp.symbols("A B C D k s", integer=True)
parameter = sp.IndexedBase("theta", real=True)


def example_weight(thetas, record):
    """The proofs know nothing of W. Each statement is first tested on this one."""
    return sum((each + record * c % 5) ** 2 * (record + c) for c, each in enumerate(thetas, 1))


def thetas_at(value):
    return tuple(value(parameter[c]) for c in range(1, value(K) + 1))


@cache
def example_score(count, records, record, index):
    """The score of that model as a function of its parameters, by sympy's own differentiation."""
    thetas = sp.symbols(f"theta1:{count + 1}")
    weights = [example_weight(thetas, k) for k in (record, *range(1, records + 1))]
    slope = (sp.log(weights[0]) - sp.log(sum(weights[1:]))).diff(thetas[index - 1])
    return cache(lambda *at: slope.xreplace(dict(zip(thetas, at, strict=True))))


h = defined("h", lambda value, s: sp.log(example_weight(thetas_at(value), s)))
SMALL = {
    K: lambda value: value.random.randint(1, 2),
    M: lambda value: value(K) + 2,
    parameter: lambda value, c: Rational(value.random.randint(1, 9), 4),
}


def W(record):
    return named("W(%s)", sp.exp(h(record)), record)


def among(*indices):
    return [end for index in indices for end in (index >= 1, index <= K)]


def partial(expression, *by):
    return Derivative(expression, *(parameter[index] for index in by))


def over_records(term):
    return Sum(term, (s, 1, M))


def quantity(name, title, formula, *arguments, given=(), meaning=None):
    """A function that stands for a formula, and its definition."""
    function = defined(name, meaning or (lambda value, *at: value(formula(*at))))
    return function, assume(title, equal(function(*arguments), formula(*arguments)), given, SMALL)


all_weights = Sum(W(k), (k, 1, M))


def log_P(record):
    return named(r"\mathcal L(%s)", sp.log(W(record) / all_weights), record)


chance, is_chance = quantity("P", "a record's probability", lambda s: W(s) / all_weights, s)
g, is_score = quantity(
    "g",
    "the score",
    lambda s, A: partial(log_P(s), A),
    s,
    A,
    given=among(A),
    meaning=lambda value, s, A: example_score(value(K), value(M), s, A)(*thetas_at(value)),
)


def average(term):
    return over_records(chance(s) * term)


no_drift = prove(equal(average(g(s, A)), 0), among(A), [is_chance, is_score], name="the mean score")
no_drift

# %% [markdown]
# The second derivative of a term $e^{\mathcal L}$ has two parts. So the mean square of the score and the mean
# second derivative cancel, which is the paper's (A.3). It fails for weights that are not normalised.


# %% jupyter={"source_hidden": true}
def second_derivative(log):
    weighted = [sp.exp(log) * term for term in (partial(log, A) * partial(log, B), partial(log, A, B))]
    return prove(equal(sum(map(over_records, weighted)), 0), among(A, B), model=SMALL)


assert second_derivative(sp.log(W(s))).failed
claim(
    "binding",
    "A.3",
    "holds",
    printed=second_derivative(log_P(s)),
    also=same(expect(lambda S: score[S] * score[S].T), information, "on the toy"),
    note="It is the second derivative of (A.2), for any model with finitely many records.",
)

# %% [markdown]
# So the information has a second face: it is the **covariance of the score**. Data are informative when a
# small change of $\theta$ makes some sequences much likelier and others much less so. Being a covariance,
# $\mathcal I$ has no negative eigenvalue. The appendix prints both faces with $\mathcal I^{-1}$ on the left,
# which contradicts (12). We write $V$ for the inverse.

# %% jupyter={"source_hidden": true}
fisher_entry = defined("I", lambda value, A, B: value(average(g(s, A) * g(s, B))))
mean_curvature = -over_records(sp.exp(log_P(s)) * partial(log_P(s), A, B))
is_information = assume(
    "the information, (12)", equal(fisher_entry(A, B), mean_curvature), among(A, B), SMALL
)


inverted = cache(lambda matrix: matrix.inv())


def inverse_entry(value, row, column):
    matrix = sp.ImmutableMatrix(value(K), value(K), lambda i, j: value(fisher_entry(i + 1, j + 1)))
    return inverted(matrix)[row - 1, column - 1]


def over_parameters(term, index):
    return Sum(term, (index, 1, K))


V = defined("V", inverse_entry)
is_inverse = assume(
    "the information has the inverse V",
    equal(over_parameters(fisher_entry(A, C) * V(C, B), C), KroneckerDelta(A, B)),
    among(A, B),
    SMALL,
)
score_covariance = average(g(s, A) * g(s, B))
two_faces = prove(
    equal(fisher_entry(A, B), score_covariance), among(A, B), [is_information, is_chance, is_score]
)
as_in_A1 = named(r"\mathbb E[g_A g_B]", score_covariance)
for equation, right_side, derived in [
    ("A.1", score_covariance, two_faces),
    ("A.4", mean_curvature, prove(equal(as_in_A1, mean_curvature), among(A, B), [is_chance, is_score])),
]:
    claim(
        "binding",
        equation,
        "corrected",
        printed=prove(equal(named(r"[\mathcal I^{-1}]_{AB}", V(A, B)), right_side), among(A, B), model=SMALL),
        derived=derived,
        misprint="The information is written as its inverse",
        note="A clash of notation: what the appendix calls $\\mathcal I^{-1}$ is the $\\mathcal I$ of (12). Signs restored.",
    )

# %% [markdown]
# ## No unbiased method can do better: the Cramér-Rao bound
#
# An **estimator** is any rule $\hat\theta(S)$ that turns data into a guess. It is **unbiased** if its mean is
# the true $\theta$, whatever that is.

# %% jupyter={"source_hidden": true}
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
# Here is the crude estimator's covariance, beside the inverse of the information.

# %%
I_q = information[:2, :2]


def covariance(g):
    centre = expect(g)
    return expect(lambda S: (g(S) - centre) * (g(S) - centre).T)


show(
    r"\mathrm{Cov}(\hat q) =",
    covariance(from_the_ends).evalf(3),
    r"\qquad \mathcal I^{-1} =",
    I_q.inv().evalf(3),
)

# %% [markdown]
# No unbiased estimator can get below the second matrix. The proof has three steps. Take any estimator, and let
# $e(s, A)$ be $\hat\theta_A(s)$ less its mean. First, $\partial_B P = P\, \partial_B \mathcal L$. So the slope of the
# estimator's mean, $J(A, B) = \partial_B \mathbb E[\hat\theta_A]$, is its covariance with the score.

# %% jupyter={"source_hidden": true}
estimate = sp.IndexedBase(r"\hat\theta", real=True)


def mean_estimate(index):
    return Sum(W(D) / all_weights * estimate[D, index], (D, 1, M))


e, is_error = quantity("e", "an estimate less its mean", lambda s, A: estimate[s, A] - mean_estimate(A), s, A)
Cov, is_covariance = quantity("Cov", "the covariance", lambda A, B: average(e(s, A) * e(s, B)), A, B)
J, is_slope = quantity(
    "J",
    "the slope of the mean",
    lambda A, B: partial(mean_estimate(A), B),
    A,
    B,
    given=among(A, B),
    meaning=lambda value, A, B: value(average(estimate[s, A] * g(s, B))),
)
with_the_score = prove(
    equal(J(A, B), average(e(s, A) * g(s, B))),
    among(A, B),
    [is_slope, is_chance, is_score, is_error],
    name="the slope is a covariance",
)
with_the_score

# %% [markdown]
# Second, choose any combination $u$ of the parameters, and subtract from the error $u \cdot e$ a combination
# $v \cdot g$ of the scores. The mean square of what remains cannot be negative. Multiply it out, and take the sum
# over records inside the sums over parameters. Each of the three terms is then a matrix that we know.

# %% jupyter={"source_hidden": true}
direction = sp.IndexedBase("u", real=True)


def u(index):
    return direction[index]


r, is_r = quantity("r", "the combination r", lambda B: over_parameters(u(A) * J(A, B), A), B, given=among(B))
v, is_v = quantity("v", "the combination v", lambda B: over_parameters(V(B, C) * r(C), C), B, given=among(B))


def between(left, matrix, right):
    return over_parameters(left(A) * over_parameters(matrix(A, B) * right(B), B), A)


def exchanged(left, first, matrix, second, right, entrywise):
    """If a matrix is the mean of first times second, the same holds for their combinations."""
    combined = over_parameters(right(B) * second(s, B), B)
    row = prove(
        equal(
            left(A) * over_parameters(matrix(A, B) * right(B), B), left(A) * average(first(s, A) * combined)
        ),
        among(A),
        [entrywise],
    )
    whole = average(over_parameters(left(A) * first(s, A), A) * combined)
    return prove(equal(between(left, matrix, right), whole), using=[summed(row, A, 1, K)])


spread = named(r"u^\top \mathrm{Cov}\, u", between(u, Cov, u))
cross = named(r"u^\top J v", between(u, J, v))
explained = named(r"v^\top \mathcal I v", between(v, fisher_entry, v))
remainder = over_parameters(u(A) * e(s, A), A) - over_parameters(v(A) * g(s, A), A)
a_square = prove(
    spread - 2 * cross + explained >= 0,
    using=[
        exchanged(u, e, Cov, e, u, is_covariance),
        exchanged(u, e, J, g, v, with_the_score),
        exchanged(v, g, fisher_entry, g, v, two_faces),
        prove(average(remainder**2) >= 0, using=[prove(chance(s) > 0, using=[is_chance])]),
    ],
    name="a mean square",
)
a_square

# %% [markdown]
# Third, subtract all that the score can explain, with $v = \mathcal I^{-1} J^\top u$. The last two terms are then
# the same quantity.

# %% jupyter={"source_hidden": true}
bound = named(r"u^\top J\, \mathcal I^{-1} J^\top u", between(r, V, r))
one_column = prove(
    equal(r(B) * over_parameters(fisher_entry(A, C) * V(C, B), C), r(B) * KroneckerDelta(A, B)),
    among(A, B),
    [is_inverse],
)
solves = prove(
    equal(over_parameters(fisher_entry(A, B) * v(B), B), r(A)), among(A), [is_v, summed(one_column, B, 1, K)]
)
along = over_parameters(r(A) * v(A), A)
at_the_best = prove(
    equal(cross, bound) & equal(explained, bound),
    using=[
        prove(equal(explained, along), using=[solves]),
        prove(equal(along, cross), using=[is_r]),
        prove(equal(along, bound), using=[is_v]),
    ],
    name="the best combination",
)
at_the_best

# %% [markdown]
# So $\mathrm{Cov} \ge J\, \mathcal I^{-1} J^\top$. An inequality between matrices means that it holds for every
# combination $u$ of the parameters. The appendix prints this bound with indices that cannot be right: its right
# side does not depend on $A$. It has $\mathcal I$ in the middle, which may be the notation of (A.1) again, so we
# try both readings.


# %% jupyter={"source_hidden": true}
def printed_A7(middle):
    return prove(
        Cov(A, B) >= Sum(J(C, B) * middle(C, D) * J(D, B), (C, 1, K), (D, 1, K)), among(A, B), model=SMALL
    )


cramer_rao = prove(spread >= bound, using=[a_square, at_the_best])
claim(
    "binding",
    "A.7",
    "corrected",
    printed=printed_A7(fisher_entry),
    derived=cramer_rao,
    also=that(printed_A7(V).failed, "the printed form fails with the inverse too"),
    counterexample="A model with two parameters and four records, and an arbitrary estimator.",
    misprint="The indices of the general Cramér-Rao bound",
    note="As printed, the right side does not depend on $A$. The middle factor is the inverse of (12), and the "
    "inequality holds between matrices, not entry by entry.",
)

# %% [markdown]
# For an unbiased estimator $J$ is the identity, and the bound reads $\mathrm{Cov} \ge \mathcal I^{-1}$. In
# particular, **the best error bar on $\theta_A$ is $\sqrt{[\mathcal I^{-1}]_{AA}}$**. The crude estimator has
# more than twice the least variance, so it wastes over half of the data.
#
# The inequality says nothing about single entries off the diagonal. For the crude estimator that entry happens
# to exceed its bound. But estimate $1 - q_2$ in place of $q_2$, and both sides change sign.


# %% jupyter={"source_hidden": true}
def without_bias(value, record, index):
    """For test points: the best estimator, plus noise that is uncorrelated with the score."""
    best = over_parameters(V(index, B) * g(record, B), B)
    seen_by_the_score = between(lambda A: g(record, A), V, lambda B: g(1, B))
    noise = KroneckerDelta(record, 1) - chance(1) * (1 + seen_by_the_score)
    return value(parameter[index] + best + (-1) ** index * noise)


unbiased = assume(
    "the estimator is unbiased",
    equal(J(A, B), KroneckerDelta(A, B)),
    among(A, B),
    {**SMALL, estimate: without_bias},
)
one_term = prove(equal(u(A) * J(A, B), u(A) * KroneckerDelta(A, B)), among(A, B), [unbiased])
r_is_u = prove(equal(r(B), u(B)), among(B), [is_r, summed(one_term, A, 1, K)])
least = named(r"u^\top \mathcal I^{-1} u", between(u, V, u))
for_unbiased = prove(spread >= least, using=[cramer_rao, r_is_u])
claim(
    "binding",
    13,
    "holds",
    printed=for_unbiased,
    also=that(
        (covariance(from_the_ends) - I_q.inv()).is_positive_semidefinite, "the crude estimator obeys it"
    ),
    note=r"For every vector $u$, which is what $\mathrm{Cov}(\hat\theta) \ge \mathcal I^{-1}$ means. For unbiased "
    r"estimators, as the paper says, and where $\mathcal I$ has an inverse.",
)

row, column = sp.symbols("A B", integer=True, cls=Parameter)
UNIT_VECTOR = [*among(row), equal(u(every), KroneckerDelta(every, row))]


def on_the_diagonal(matrix):
    inner = prove(
        equal(matrix(A, B) * u(B), matrix(A, B) * KroneckerDelta(B, row)),
        [*UNIT_VECTOR, *among(A, B)],
        model=SMALL,
    )
    outer = prove(
        equal(u(A) * over_parameters(matrix(A, B) * u(B), B), matrix(A, row) * KroneckerDelta(A, row)),
        [*UNIT_VECTOR, *among(A)],
        [summed(inner, B, 1, K)],
    )
    return prove(equal(between(u, matrix, u), matrix(row, row)), UNIT_VECTOR, [summed(outer, A, 1, K)])


entry_by_entry = Cov(row, column) >= named(r"[\mathcal I^{-1}]_{AB}", V(row, column))
claim(
    "binding",
    "A.8",
    "conditional",
    printed=prove(
        entry_by_entry,
        [*UNIT_VECTOR, equal(column, row)],
        [for_unbiased, on_the_diagonal(Cov), on_the_diagonal(V)],
    ),
    condition="$A = B$, or the inequality is read as one between matrices, as in (13).",
    without_condition=prove(entry_by_entry, among(row, column), model=unbiased.model),
    counterexample=r"An unbiased estimator of two parameters from four records, at $A \ne B$.",
    note="This is (13) for a unit vector $u$. An entry off the diagonal may be smaller than that of the inverse information.",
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


def experiment(true_q, repeats=2000, records=R):
    """How often each record occurs in each data set, and each data set's estimate."""
    tallies = np.random.default_rng(0).multinomial(records, probabilities(*true_q), size=repeats)
    return tallies, np.array([grid[np.argmax(tally @ log_P_on_grid)] for tally in tallies])


def expected_information(at):
    return R * np.tensordot(probabilities(*at), curvatures(*at), 1)


INSIDE, AT_THE_WALL = (3 / 4, 1 / 3), (0.995, 1 / 3)
runs = {true_q: experiment(true_q) for true_q in (INSIDE, AT_THE_WALL)}

# %% [markdown]
# The ellipses are drawn from the information alone. Each should hold 95% of the estimates.

# %% jupyter={"source_hidden": true}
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
# What (A.10) adds is that $\mathcal I(\hat\theta)$ approaches $\mathcal I(\theta)$. The estimate's error falls like
# $1/\sqrt R$, so four times the records should halve the gap between them.


# %%
def gap_in_information(records):
    """How far the information at the estimate typically is from that at the truth, relative to the latter."""
    at_truth = expected_information(INSIDE)
    at_estimates = [ways["A.10"](INSIDE, *run) for run in zip(*experiment(INSIDE, 300, records), strict=True)]
    return float(np.median(np.linalg.norm(at_estimates - at_truth, axis=(1, 2))) / np.linalg.norm(at_truth))


gaps = {records: gap_in_information(records) for records in (R, 4 * R)}
table(["Records", r"Gap between $\mathcal I(\hat\theta)$ and $\mathcal I(\theta)$"], gaps.items(), digits=2)

# %% jupyter={"source_hidden": true}
for equation, right_side, further in [
    ("A.9", r"\mathcal I(\theta)^{-1}", []),
    ("14", r"\mathcal I(\theta)^{-1} \approx \left[ -\partial_A \partial_B \mathcal L \right]^{-1}", []),
    (
        "A.10",
        r"\mathcal I(\theta)^{-1} \approx \mathcal I(\hat\theta)^{-1}",
        [close(gaps[4 * R], gaps[R] / 2, "the gap halves", rtol=0.2), that(gaps[R] > 0, "there is a gap")],
    ),
]:
    inside, at_the_wall = errors[equation]
    claim(
        "binding",
        equation,
        "conditional",
        printed=r"\mathrm{Cov}(\hat\theta) \approx " + right_side,
        steps=[no_drift, two_faces, that(inside < 0.1, "the covariance is right to 10%"), *further],
        condition="Every parameter lies several standard errors from the ends of its range.",
        without_condition=that(at_the_wall < 0.1, "the covariance is right to 10% at $q_1 = 0.995$"),
        method="The score's mean and covariance are proved. The limit is the asymptotic normality of maximum likelihood, "
        r"which is only measured here: 2,000 simulated fits, each to 1,000 records of the toy.",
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

# %% jupyter={"source_hidden": true}
claim(
    "binding",
    15,
    "holds",
    printed=r"\mathcal I_{AB} \approx -\partial_A \partial_B \mathcal L(S \mid \theta)",
    as_printed=close(
        power,
        -0.5,
        "the power of $L$ with which the relative scatter falls, against $-1/2$",
        rtol=0,
        atol=0.1,
    ),
    method="The mean of the right side is the left, by (12). Its scatter is only measured: the exact curvature of 40 "
    "simulated sequences at each of three lengths, for a DNA motif of width 6.",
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


# %% jupyter={"source_hidden": true}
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
# $\langle O_A O_B \rangle_c = \langle O_A O_B \rangle - \langle O_A \rangle \langle O_B \rangle$, which is called a
# **connected correlation**. Here $Z$ is a sum of any $M$ positive terms $W(k) = e^{h}$.


# %% jupyter={"source_hidden": true}
def brackets(weight, label=""):
    """log Z, the connected correlation and the mean of the second derivative, for these terms of Z."""
    total = Sum(weight, (k, 1, M))

    def posterior_mean(term):
        return Sum(weight * term, (k, 1, M)) / total

    O_A, O_B, O_AB = (partial(sp.log(weight), *by) for by in ([A], [B], [A, B]))
    correlation = posterior_mean(O_A * O_B) - posterior_mean(O_A) * posterior_mean(O_B)
    return (
        sp.log(named("Z" + label, total)),
        named(r"\langle O_A O_B \rangle_c" + label, correlation),
        named(r"\langle \partial_A O_B \rangle" + label, posterior_mean(O_AB)),
    )


log_Z, correlation, bend = brackets(W(k))
fluctuations = prove(
    equal(partial(log_Z, A, B), correlation + bend),
    among(A, B),
    model=SMALL,
    name="curvature and correlation",
)
fluctuations

# %% [markdown]
# The paper's (16) is this result for $\mathcal L = \log Z + \log C$, but without the last term. That term
# vanishes when $h$ is linear in the parameters. Since $h = n\mu - \sum_u E(x_u)$, this is so for $\mu$, whose
# conjugate is the number of sites $n$. It is so for the energies, if we let them vary freely. It is not so
# for $z$.

# %% jupyter={"source_hidden": true}
prefactor = defined("C", lambda value, s: value(1 + (s * parameter[1] + z) ** 2))
at_zero, conjugate = sp.IndexedBase("c", positive=True), sp.IndexedBase("O", real=True)
linear = at_zero[k] * sp.exp(over_parameters(parameter[D] * conjugate[k, D], D))
log_C = sp.log(prefactor(s))


def curvature_is(weight, with_the_last_term):
    log_total, correlation, bend = brackets(weight)
    right_side = -correlation - partial(log_C, A, B) - (bend if with_the_last_term else 0)
    observed = -partial(named(r"\mathcal L", log_total + log_C), A, B)
    return prove(equal(observed, right_side), [*among(A, B), prefactor(s) > 0], model=SMALL)


claim(
    "binding",
    16,
    "conditional",
    printed=curvature_is(linear, with_the_last_term=False),
    derived=curvature_is(W(k), with_the_last_term=True),
    condition=r"The parameters enter the exponent linearly, as $\mu$ and unconstrained energies do.",
    without_condition=curvature_is(W(k), with_the_last_term=False),
    note=r"The left side is the $\mathcal I_{AB}$ of (15). The fugacity, and energies tied by normalisation, need the "
    "derived form. Signs restored: the correlation enters with a minus.",
)

# %% [markdown]
# Equation (18) applies (16) to $z$, and takes its conjugate to be $n$. But $h$ holds $n \log z$, so the conjugate
# is $n/z$, and its derivative is $-n/z^2$. Our copy does not show the sign of the variance. And the paper later
# subtracts $\log C$ from the likelihood, as [notebook 4](04_virial_expansion.ipynb) will find, which would
# explain its plus here. So that no sign decides the verdict, we try all four choices. As in notebook 2, the
# placements of $n$ rods add up to $z^n R_n$.

# %% jupyter={"source_hidden": true}
n, by_count = sp.Symbol("n", integer=True), sp.IndexedBase("R", positive=True)


def over_counts(term):
    return Sum(term * z**n * by_count[n], (n, 0, M))


mean_n = named(r"\langle n \rangle", over_counts(n) / over_counts(1))
variance_n = named(r"\mathrm{Var}(n)", over_counts(n**2) / over_counts(1) - mean_n**2)
I_zz = named(r"\mathcal I_{zz}", -Derivative(sp.log(prefactor(s) * over_counts(1)), z, 2))
bend_of_C = Derivative(log_C, z, 2)
readings = [
    prove(equal(I_zz, one * variance_n + other * bend_of_C), [prefactor(s) > 0], model=SMALL)
    for one, other in product((1, -1), repeat=2)
]
claim(
    "binding",
    18,
    "corrected",
    printed=readings[0],
    derived=prove(equal(I_zz, (mean_n - variance_n) / z**2 - bend_of_C), [prefactor(s) > 0], model=SMALL),
    also=that([reading.failed for reading in readings], "every choice of the two signs fails"),
    error="The number of sites is taken as conjugate to z",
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

# %% jupyter={"source_hidden": true}
h_0 = defined("h_0", lambda value, k: value(h(k + 1)))
log_Z_0, correlation_before, bend_before = brackets(sp.exp(h_0(k)), r"^{\text{before}}")
_, correlation_after, bend_after = brackets(W(k), r"^{\text{after}}")
claim(
    "new",
    "Information is a difference of two covariances",
    "holds",
    printed=prove(
        equal(
            -partial(named(r"\mathcal L", log_Z - log_Z_0), A, B),
            correlation_before - correlation_after + bend_before - bend_after,
        ),
        among(A, B),
        model=SMALL,
    ),
    also=[
        close(before - after + K_before - K_after, small.information(dna), "the library", atol=1e-12),
        close(
            small.information(dna),
            reference.information(dna, small.pwm, 0.1, both_strands=False),
            "the reference",
            atol=1e-12,
        ),
    ],
    method=r"Proved for any two sums of positive terms. Compared with the library at $\ell = 2$, $L = 6$.",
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
