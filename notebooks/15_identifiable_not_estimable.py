# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 15. Identifiable is not estimable
#
# MADE1 is a short repeated element of the human genome, and its profile has 80 match states.
# [Notebook 14](14_profile_tools.ipynb) found that the profile is identifiable: no other of its length gives the same
# sequences. To learn how often a column holds an A, to within 0.02, takes a few hundred sequences, as any
# opinion poll would. How many does it take to learn, just as well, the probability that a deletion goes on
# for one more column? A few hundred again? Ten thousand?
#
# **Goals.** Carry the first paper's tool, the Fisher information, over to the second paper's models. Split the
# cost of a parameter into how rarely it is used and how well its use is hidden. Find how many sequences each
# parameter of a real model needs. Fit a profile, know when not to draw an error bar, and count what a family of
# relatives is worth.
#
# **Prerequisites.** The Fisher information and the Cramér-Rao bound, from
# notebooks [3](03_fisher_information.ipynb) and [3b](03b_hidden_sites.ipynb). Profiles, from [notebook 9](09_profile_probabilities.ipynb), and
# their verdicts, from [notebook 14](14_profile_tools.ipynb).
#
# **Time.** About 75 minutes. The opening question is answered after 40, which is a good place to pause.
#
# **Verified here.** Six results that are in neither paper. Four are proved at all sizes, and two are exact on small
# cases. The library's information is checked on a profile with so few words that we can list them all, and its
# intervals and its prior against SciPy's. The figures for MADE1 are Monte Carlo estimates.

# %%
import matplotlib.pyplot as plt
import numpy as np
import sympy as sp
from scipy.stats import binomtest, dirichlet_multinomial, multinomial, norm
from sympy import Rational

import hmmlib
from hmmlib.derivation import Formulas, claim, close, equal, prove, same, show, slider, table, verified
from hmmlib.exercises import check, solved
from hmmlib.formulas import estimability, fitting
from hmmlib.plots import COLOURS, use_style
from hmmlib.reference import profiles as reference

use_style()
formulas = Formulas("estimability", notebook="15_identifiable_not_estimable")

# %% [markdown]
# ## A profile with fourteen words
#
# Take two letters, A and B, and one match state, which emits A with probability $q = \frac12 + d$. Each of
# the two insert states is entered with probability $a_0$ or $a_1$, and emits one evenly chosen letter. It
# never loops, so a word has one, two or three letters. A word of two letters hides something: was its extra
# letter inserted before the match state, or after?

# %%
a0, a1, a, d = sp.symbols("a_0 a_1 a d", positive=True)
q = sp.Symbol("q", positive=True)
parameters = [a0, a1, q]


def toy(a0, a1, q):
    """Transitions, match rows, insert row and alphabet."""
    return [{"MM": 1 - rate, "MI": rate, "IM": 1} for rate in (a0, a1)], [[q, 1 - q]], None, "AB"


words = list(reference.words(3, "AB"))[1:]
path_weights = {word: [weight for _, weight in reference.paths(word, *toy(*parameters))] for word in words}
P = {word: hmmlib.ProfileHMM(*toy(*parameters)).probability(word) for word in words}
assert same(sum(P.values()), 1) and same(P, {word: sum(path_weights[word]) for word in words})
show("P(AB) =", sum(path_weights["AB"]))

# %% [markdown]
# ## If we could see the paths
#
# Suppose first that each word came **labelled** with its path. The Fisher information is the mean square of
# the **score**, the gradient of the log-probability. Here the outcomes are the pairs of a word and a path.


# %%
def score(probability):
    return sp.Matrix([sp.cancel(sp.diff(probability, theta) / probability) for theta in parameters])


def information_of(outcomes):
    """The Fisher matrix of one draw from outcomes with these probabilities."""
    scores = [(chance, score(chance)) for chance in outcomes]
    return sum((chance * each * each.T for chance, each in scores), sp.zeros(len(parameters)))


labelled = information_of([weight for word in words for weight in path_weights[word]]).applyfunc(sp.factor)
show(r"\mathcal I_{\text{path}}^{-1} =", labelled.inv().applyfunc(sp.simplify))

# %% [markdown]
# The matrix is diagonal: with the path in view, each row of probabilities is a poll of its own. Let us do that
# poll in general. A row $(\theta_1, \theta_2, 1 - \theta_1 - \theta_2)$ is used $v$ times a word on average, and
# choice $j$ is taken $c_j$ times. The log-likelihood is $\sum_j c_j \log\theta_j$. We differentiate twice, put in
# the mean counts $v\theta_j$, and invert. That gives the Cramér-Rao bound on the variance from one word.

# %%
theta, other, v = sp.symbols("theta theta_2 v", positive=True)
row, counts = [theta, other, 1 - theta - other], sp.symbols("c_1:4")
log_likelihood = sum(count * sp.log(choice) for count, choice in zip(counts, row, strict=True))
mean_counts = {count: v * choice for count, choice in zip(counts, row, strict=True)}
labelled_variance = sp.simplify((-sp.hessian(log_likelihood, row[:2]).subs(mean_counts)).inv()[0, 0])
show(r"\text{variance} =", labelled_variance)

# %% jupyter={"source_hidden": true}
formulas.export(
    "labelled_variance",
    labelled_variance,
    equation="for the variance with the path in view",
    doc="The Cramer-Rao variance of a probability, from one word whose path visits its row `visits` times on average.",
    probability=(theta, 0, 1),
    visits=(v, 1e-6, 100),
)

# %% [markdown]
# The toy uses each of its rows once a word. To test the factor $v$, we let the inserts' A have a probability
# $\theta$ too. That row is used $a_0 + a_1$ times a word.

# %%
nodes, match, _, letters = toy(*parameters)
weights = [w for word in words for _, w in reference.paths(word, nodes, match, [theta, 1 - theta], letters)]
about_inserts = sp.factor(sum(sp.cancel(sp.diff(weight, theta) ** 2 / weight) for weight in weights))
assert same(estimability.labelled_variance(theta, a0 + a1), 1 / about_inserts)

# %% [markdown]
# The same holds in a row of any size, with free entries $\theta_1, \ldots, \theta_K$ and a last one $\theta_0$. The
# Fisher matrix has the entries $v(\delta_{ij}/\theta_j + 1/\theta_0)$. We guess that the first column of its inverse
# is $\theta_i(\delta_{i1} - \theta_1)/v$, which begins with our variance, and multiply out.

# %% jupyter={"source_hidden": true}
i, j, K = sp.symbols("i j K", integer=True)
entry, last_entry = sp.IndexedBase("theta", positive=True), sp.Symbol("theta_0", positive=True)


def sum_of(term):
    return sp.Sum(term, (i, 1, K))


fisher_entry = v * (sp.KroneckerDelta(i, j) / entry[j] + 1 / last_entry)
inverse_entry = entry[i] * (sp.KroneckerDelta(i, 1) - entry[1]) / v
claim(
    "new",
    "Variance with the path in view",
    "holds",
    printed=prove(
        equal(sum_of(fisher_entry * inverse_entry), sp.KroneckerDelta(j, 1)),
        given=[j >= 1, j <= K, equal(sum_of(entry[i]), 1 - last_entry)],
    ),
    also=[
        same(inverse_entry.subs(i, 1), estimability.labelled_variance(entry[1], v)),
        same([estimability.labelled_variance(each, 1) for each in parameters], labelled.inv().diagonal()),
    ],
    note="So a probability θ, in a row that a path uses v times on average, has the Cramér-Rao variance θ(1 - θ)/v from one word with its path.",
)

# %% [markdown]
# ## What hiding the path costs
#
# A word's probability is a sum over its paths. Differentiating that sum shows that the word's score is the
# average of its paths' scores, each weighed by its posterior probability. This is **Fisher's identity**. It is
# what makes the information computable for long profiles, since forward-backward gives that average exactly.
#
# An average varies less than what is averaged. The difference is the covariance of the path's score that remains
# once the word is known: the **missing information**.


# %%
def doubt(word):
    """The mean and the covariance of the path's score, given the word."""
    posterior = [(weight / P[word], score(weight)) for weight in path_weights[word]]
    mean = sum((share * each for share, each in posterior), sp.zeros(3, 1))
    return mean, sum((share * (each - mean) * (each - mean).T for share, each in posterior), sp.zeros(3))


hidden = information_of(P.values())
means, covariances = zip(*map(doubt, words), strict=True)
missing = sum((P[word] * each for word, each in zip(words, covariances, strict=True)), sp.zeros(3))
assert same(list(means), [score(P[word]) for word in words], "Fisher's identity")

# %% [markdown]
# For any profile it is enough to look at one word. Let its $K$ paths have the posterior probabilities $\pi_i$, and the
# scores $g_i$ and $h_i$ for two parameters. The word's two scores are their means, and the product splits as below.
# Averaging over the words then gives
# $\mathcal I = \mathcal I_{\text{path}} - \mathbb E[\mathrm{Cov}(\text{score of the path} \mid \text{word})]$.

# %% jupyter={"source_hidden": true}
pi = sp.IndexedBase("pi", positive=True)
gs, hs = (sp.IndexedBase(name, real=True) for name in "gh")
mean_g, mean_h = (sp.Sum(pi[j] * each[j], (j, 1, K)) for each in (gs, hs))
covariance = sum_of(pi[i] * (gs[i] - mean_g) * (hs[i] - mean_h))
field = sp.QQ.frac_field(*parameters)
on_the_toy = (labelled - missing - hidden).applyfunc(lambda value: field.to_sympy(field(value)))
claim(
    "new",
    "Information of a profile",
    "holds",
    printed=prove(
        equal(mean_g * mean_h, sum_of(pi[i] * gs[i] * hs[i]) - covariance),
        given=[K >= 1, equal(sum_of(pi[i]), 1)],
    ),
    also=[same(on_the_toy, sp.zeros(3))],
    method="Proved for one word with any number of paths; the average is checked on the toy's 14 words.",
    note="This is the missing-information principle of hidden-variable models (see Louis, 1982), and the profile's counterpart of the binding-site model's difference of two covariances.",
)

# %% [markdown]
# This is the difference of two covariances of [notebook 3b](03b_hidden_sites.ipynb), before and after seeing
# the sequence. There the hidden thing was a placement of rods, and here it is an alignment.
#
# It gives us a yardstick that is free of units. Along any direction in parameter space, ask what **share** of the
# labelled information is left. The extremes are the eigenvalues of $\mathcal I_{\text{path}}^{-1}\mathcal I$, and
# they lie between 0 and 1. We call them the **spectrum**. Here it is for the toy, at $a_0 = a_1 = a$.

# %%
shares = (labelled.inv() * hidden).subs({a0: a, a1: a, q: Rational(1, 2) + d}).applyfunc(sp.factor)
directions = {"$a_0 + a_1$": [1, 1, 0], "$a_0 - a_1$": [1, -1, 0], "$q$": [0, 0, 1]}
spectrum = {}
for name, direction in directions.items():
    direction = sp.Matrix(direction)
    spectrum[name] = sp.factor(direction.dot(shares * direction) / direction.dot(direction))
    assert same(shares * direction, spectrum[name] * direction)  # it is an eigenvector
table(["direction", "share of the information that is left"], spectrum.items())

# %% [markdown]
# The sum of the two rates loses nothing, because the word's length shows it. Their difference keeps only $2d^2$.
# To tell "before" from "after" we must see where the match state's letter stands, and that letter differs from an
# inserted one only by $d$.

# %% jupyter={"source_hidden": true}
lost = spectrum["$a_0 - a_1$"]
tilted = {word: P[word].subs({a0: a + theta, a1: a - theta, q: Rational(1, 2) + d}) for word in words}
along = sum((sp.diff(chance, theta) ** 2 / chance).subs(theta, 0) for chance in tilted.values())
claim(
    "new",
    "Information vanishes near a background state",
    "holds",
    printed=sp.Eq(sp.Symbol(r"\mathcal I_{a_0 - a_1}") / sp.Symbol(r"\mathcal I_{\text{path}}"), 2 * d**2),
    test=lambda law: (
        same(law.rhs, lost, "the eigenvalue") & same(law.rhs, along * a * (1 - a) / 2, "along the line")
    ),
    method="Symbolic, for one match state over two letters, with equal insertion rates and no insert loops.",
    note="The match state emits A with probability 1/2 + d. The sequences needed to tell the insertion rates on its two sides apart grow as 1/d².",
)

# %% [markdown]
# Identifiability is a yes or a no, and it changes only at $d = 0$, where the two gaps can be swapped as in
# [notebook 10c](10c_background_states.ipynb). The cost of learning is a number, and it has been rising as $1/d^2$ all
# the way there. The picture shows which pairs of rates 2,000 words cannot tell from the true one. Run the cell, move the slider
# towards 0, and watch the region stretch until it swallows the swapped model.

# %% alt="The plane of the two insertion rates, at d = 0.2. A small tilted oval around the true rates holds the pairs that 2,000 words cannot tell from them. It is longest in the direction that keeps their sum, and points at the swapped rates, which lie outside it."
chances = sp.lambdify(parameters, list(P.values()))


def draw_region(distance):
    rates = np.meshgrid(*[np.linspace(0.02, 0.58, 141)] * 2)
    truth, rivals = chances(0.35, 0.25, 0.5 + distance), chances(*rates, 0.5 + distance)
    drop = 2000 * sum(true * np.log(true / rival) for true, rival in zip(truth, rivals, strict=True))
    _, ax = plt.subplots(figsize=(4.4, 3.8))
    ax.contourf(*rates, drop, [-1, 3], colors=[COLOURS["sky"]])
    ax.plot(0.35, 0.25, "o", color="black", label="true rates")
    ax.plot(0.25, 0.35, "x", color=COLOURS["vermilion"], markersize=8, label="swapped")
    ax.set(
        xlabel="insertions before, $a_0$ (per word)", ylabel="insertions after, $a_1$ (per word)", aspect=1
    )
    ax.set_title(f"Expected log-likelihood within 3 nats of its peak, $d$ = {distance:g}")
    ax.legend()


slider(draw_region, "d", [0.0, 0.02, 0.05, 0.1, 0.2, 0.3, 0.45], start=0.2)

# %% [markdown]
# A real profile has too many words to list. The library's `expected_information` samples words from the profile,
# computes each one's exact score, and averages. On the toy we can hold it to the exact matrix. Its parameters are
# the `MM` entries $1 - a_0$ and $1 - a_1$, so two signs change.

# %% jupyter={"source_hidden": true}
point = {a0: 0.35, a1: 0.25, q: 0.8}
sampled = hmmlib.ProfileHMM(*toy(*point.values())).expected_information(insert="known")
exact, signs = np.array(hidden.subs(point), float), np.diag([-1, -1, 1])
assert close(sampled.matrix, signs @ exact @ signs, atol=0.01 * exact.max())
assert close(sampled.variance[::2], np.linalg.inv(exact).diagonal(), rtol=0.02)
rows = zip(sampled.free, np.linalg.inv(exact).diagonal(), sampled.variance[::2], strict=True)
table(
    ["parameter", "variance from one word, exact", f"from {sampled.samples:,} sampled words"], rows, digits=2
)

# %% [markdown]
# ## The spectrum of a real model
#
# Now MADE1. We take its insert emissions as known. That leaves 561 free
# parameters.

# %%
made1 = hmmlib.data.profile("MADE1")
information = made1.expected_information(insert="known", samples=20_000)
assert hmmlib.identifiability(made1).verdict == "identifiable" and not information.singular

# %% jupyter={"source_hidden": true} alt="The share of information that is left in each of the 561 directions of MADE1, sorted, on a log scale. It falls slowly from 1 to about 0.6 over the first 250 directions, and then steeply to 0.01."
_, ax = plt.subplots()
ax.semilogy(np.arange(1, len(information.spectrum) + 1), information.spectrum[::-1])
ax.axhline(1, color="black", linewidth=1)
ax.set(
    xlabel="direction in parameter space, best known first", ylabel="share of the information that is left"
)
plt.show()
print(f"rank {information.rank} of {len(information.free)}; the least share is {information.spectrum[0]:.1g}")

# %% [markdown]
# No share is zero, which agrees with the verdict. (The few just above 1 are sampling noise.) But the spectrum
# spans two orders of magnitude, and for a quarter of the directions nine tenths of the information are gone.
#
# ## How many sequences each parameter needs
#
# Write $r$ for the share that one parameter retains: its variance with the path in view, divided by its variance
# without. To reach a standard error $\sigma$ then takes
#
# $$N = \underbrace{\frac{\theta(1 - \theta)}{\sigma^2}}_{\text{a poll}} \times \underbrace{\frac1v}_{\text{rarely used}} \times \underbrace{\frac1r}_{\text{hidden}}$$
#
# sequences. Here are the three factors for each kind of parameter, as medians over the nodes, at $\sigma = 0.02$.

# %% jupyter={"source_hidden": true}
assert np.quantile(information.spectrum, 0.25) < 0.1
needs = information.table(accuracy=0.02)
needs["kind"] = needs.index.str.replace(r"\d*\[.*", "", regex=True)
needs["node"] = needs.index.str.extract(r"(\d+)", expand=False).astype(int)
needs["poll"] = estimability.labelled_variance(needs.value, 1) / 0.02**2
kinds = {"M": "a match letter", "MI": "opening an insertion", "MD": "opening a deletion"}
kinds |= {"II": "extending an insertion", "DD": "extending a deletion"}


def two_digits(number):
    return int(float(f"{number:.2g}"))


typical = needs.groupby("kind").median().loc[list(kinds)]
table(
    ["parameter", r"$\theta$", "a poll", "$1/v$", "$1/r$", "sequences needed"],
    [
        [
            kinds[kind],
            row.value,
            two_digits(row.poll),
            1 / row.visits,
            1 / row.retained,
            two_digits(row.sequences_needed),
        ]
        for kind, row in typical.iterrows()
    ],
    digits=2,
)
assert typical.sequences_needed["M"] < 500 and typical.sequences_needed["DD"] > 100_000

# %% [markdown]
# That answers the opening question: over a hundred thousand, where a match letter takes a few hundred. Only one
# word in twenty deletes a given column. When it does, we can seldom say just where the deletion began and ended,
# and that costs as large a factor again. Opening a gap looks cheap only because its probability is itself about
# 0.02, so that an error of 0.02 says little.
#
# The cost also varies along the model. For each match state we plot its dearest letter.

# %% jupyter={"source_hidden": true} alt="The sequences needed at each of the 80 nodes of MADE1, on a log scale. Match letters need under a thousand everywhere, and extending a deletion mostly a hundred thousand or more. Extending an insertion needs tens of thousands near the ends, and as few as several hundred in the middle."
_, ax = plt.subplots()
for kind, marker in ("DD", "o"), ("II", "s"), ("M", "^"):
    worst = needs[needs.kind == kind].groupby("node").sequences_needed.max()
    ax.semilogy(worst.index, worst, marker, markersize=3.5, label=kinds[kind])
ax.set(xlabel="node", ylabel="sequences for a standard error of 0.02")
ax.legend(loc="upper left", bbox_to_anchor=(1, 1))
plt.show()

# %% [markdown]
# Insertions are cheap only in the middle of the model, where they are common. Families are seldom built from so
# many sequences. That is why HMMER trains on an alignment, which supplies the paths at the price of trusting them,
# and why every fit leans on a prior.
#
# ## A prior, for when records are few
#
# A Dirichlet prior acts as if choice $j$ had been seen $\beta_j$ times already. After $m$ uses of the row, of which
# $c_j$ chose $j$, it predicts $j$ with probability $(c_j + \beta_j) / (m + \kappa)$, where $\kappa = \sum_j \beta_j$. Multiply
# these predictions along the data, and the numerators of choice $j$ make the **rising product**
# $\beta_j (\beta_j + 1) \cdots (\beta_j + c_j - 1)$. The denominators make that of $\kappa$ and $m$. Gamma functions
# extend it to the fractional counts that hidden paths give.

# %%
seen, uses, beta = sp.symbols("c m beta", positive=True)
rising = sp.RisingFactorial(beta, seen).rewrite(sp.gamma)
log_rising = sp.expand_log(sp.log(rising), force=True).replace(
    sp.log, lambda value: sp.loggamma(value.args[0])
)
show(r"\text{rising product} =", rising)

# %% jupyter={"source_hidden": true}
formulas.export(
    "log_rising",
    log_rising,
    equation="for the evidence of a row",
    doc="The log of pseudocount (pseudocount + 1) ... with `count` factors, for fractional counts too.",
    count=(seen, 0, 1e4),
    pseudocount=(beta, 1e-3, 100),
)
drawn, prior = np.array([5, 0, 2]), np.array([0.4, 1.5, 3.0])
log_evidence = estimability.log_rising(drawn, prior).sum() - estimability.log_rising(drawn.sum(), prior.sum())
# SciPy counts every order of the draws.
log_orders = multinomial.logpmf(drawn, 7, [1 / 3] * 3) + 7 * np.log(3)
assert close(log_evidence + log_orders, dirichlet_multinomial.logpmf(drawn, prior, 7))

# %% [markdown]
# The product of all the predictions is the row's **evidence**: the probability of its counts, averaged over the prior. A needless row
# lowers the evidence, although it raises the likelihood, and that is how `fit_profile` chooses a length.
#
# One Dirichlet law cannot describe both a conserved column and a free one, so the prior of a column is a mixture.
# The evidence gives each component $i$ a posterior probability $\pi_i$, and the prediction is the average of theirs.
# Can one set of pseudocounts do the same? Try their average, with a **pull** $u$ on the first of two components.

# %%
pi1, u, beta1, beta2, kappa1, kappa2 = sp.symbols("pi_1 u beta_1 beta_2 kappa_1 kappa_2", positive=True)
averaged = pi1 * (seen + beta1) / (uses + kappa1) + (1 - pi1) * (seen + beta2) / (uses + kappa2)
pooled = (seen + u * beta1 + (1 - u) * beta2) / (uses + u * kappa1 + (1 - u) * kappa2)
[best_pull] = sp.solve(averaged - pooled, u)
show(r"\frac{u}{1 - u} =", sp.factor(best_pull / (1 - best_pull)))

# %% [markdown]
# It can, and the answer does not depend on the letter: each component pulls in proportion to $\pi_i / (m + \kappa_i)$. So
# Baum-Welch needs nothing new, only a set of pseudocounts for each column.

# %% jupyter={"source_hidden": true}
pull = pi1 / (uses + kappa1)
formulas.export(
    "component_pull",
    pull,
    equation="for the pseudocounts of a mixture",
    doc="The weight, up to a factor, of one component's pseudocounts in those that give the posterior mean.",
    posterior=(pi1, 0, 1),
    uses=(uses, 0, 1e4),
    strength=(kappa1, 0.1, 100),
)
pulls = estimability.component_pull(pi1, uses, kappa1), estimability.component_pull(1 - pi1, uses, kappa2)
betas, strengths = (sp.IndexedBase(name, positive=True) for name in ("beta", "kappa"))
each_pull = estimability.component_pull(pi[i], uses, strengths[i])
claim(
    "new",
    "Pseudocounts of a mixture",
    "holds",
    printed=prove(
        equal(
            sum_of(pi[i] * (seen + betas[i]) / (uses + strengths[i])),
            sp.Sum(each_pull.subs(i, j) * (seen + betas[j]), (j, 1, K))
            / sum_of(each_pull * (uses + strengths[i])),
        ),
        given=[K >= 1, equal(sum_of(pi[i]), 1)],
    ),
    also=[same(pulls[0] / sum(pulls), best_pull)],
    note="On the left is the mixture's prediction. On the right is that of one Dirichlet law, whose pseudocounts are the components' averaged by their pulls. In its denominator, each pull times m + κ is just π.",
)

# %% [markdown]
# ## A fit, and its intervals
#
# `fit_profile` has no alignment. It grows a profile from one record by Baum-Welch, and adds, removes and moves
# nodes while the evidence rises. Its standard errors are the bound above, taken at the fitted profile.
#
# An estimate of $0.02 \pm 0.015$ should not become an interval that dips below zero. So we say that the data are
# worth $T = Nvr$ labelled trials, and keep each $\theta$ from which the estimate $\hat\theta$ is at most $z$ of
# *that* $\theta$'s standard errors away. This is Wilson's interval, whose ends notebook 7 derived.

# %%
estimate, T, z = sp.symbols(r"\hat{\theta} T z", positive=True)
low, high = (fitting.interval_end(estimate, T, 0, deviate) for deviate in (-z, z))
for end in low, high:
    assert same((estimate - end) ** 2, z**2 * labelled_variance.subs(v, T).subs(theta, end))
show(r"\theta_{\text{high}} =", high)

# %% jupyter={"source_hidden": true}
formulas.export(
    "score_interval",
    (low, high),
    equation="for Wilson's interval",
    doc="The ends of Wilson's interval for a probability estimated from `trials` labelled uses.",
    estimate=(estimate, 0, 1),
    trials=(T, 1, 1e6),
    quantile=(z, 0.1, 5),
)
for hits in 1, 7, 39:
    wanted = binomtest(hits, 40).proportion_ci(0.95, method="wilson")
    assert close(estimability.score_interval(hits / 40, 40, norm.ppf(0.975)), wanted)

# %% [markdown]
# Wilson's interval leans towards one half. That suits letters, but not a rare gap, which gets an error bar mostly
# from the samples that overstate it. So a transition's interval is stretched to reach $z$ standard errors on each
# side, within 0 and 1. That is a rule of thumb, whose coverage the manual measures.
#
# We try it on the first twelve nodes of MADE1, with one row of insert emissions. The fit sees 3,000 words, and is
# told neither the length nor the topology.

# %%
start = hmmlib.ProfileHMM(made1.transitions[:12] + made1.transitions[-1:], made1.match[:12])
fit = hmmlib.fit_profile(start.sample(3000, seed=0))
assert (fit.length, fit.model.topology) == (start.length, start.topology)

found = fit.table().join(start.expected_information(samples=1000).table().value.rename("truth"))
barred = found.dropna()
covered = barred.truth.between(barred.low, barred.high)
assert covered.mean() > 0.9  # of the 95% intervals
print(f"{fit.length} match states, topology {fit.model.topology}")

# %% [markdown]
# It finds both. Here are its intervals for a cheap kind of parameter and a dear one, beside the truth.

# %% jupyter={"source_hidden": true} alt="Estimates, 95% intervals and true values at each node, in two panels. For the letter A in a match state the intervals are too short to see, and the estimates sit on the truth. For extending a deletion the intervals are about 0.3 wide and hold the truth, and three nodes have none."
_, axes = plt.subplots(1, 2, sharey=True)
for ax, pattern, title in zip(
    axes, (r"M\d+\[A", r"DD"), ("A in a match state", "extending a deletion"), strict=True
):
    rows = found[found.index.str.match(pattern)]
    node, bare = np.arange(1, len(rows) + 1), rows.stderr.isna()
    ax.vlines(node, rows.low, rows.high, color=COLOURS["blue"], label="95% interval")
    ax.plot(node[~bare], rows.estimate[~bare], "o", color=COLOURS["blue"], markersize=3, label="estimate")
    ax.plot(
        node[bare], rows.estimate[bare], "o", color=COLOURS["grey"], fillstyle="none", label="not determined"
    )
    ax.plot(node, rows.truth, "_", color=COLOURS["vermilion"], markersize=7, label="truth")
    ax.set(xlabel="node", title=title, ylim=(0, 1), xticks=node[1::2])
axes[0].set_ylabel("probability")
axes[1].legend(loc="upper left", bbox_to_anchor=(1, 1))
plt.show()

# %% [markdown]
# The same 3,000 words pin the letters down and barely touch the deletions. Some estimates have no interval at
# all, and the next section says why.
#
# ## When an error bar means nothing
#
# An error bar treats the log-likelihood as a parabola. Go back to the toy at $d = 0$, with equal rates. Words
# then say nothing, to first order, about $a_0 - a_1$. The information has no inverse, and we call the model
# **singular**. But a *fitted* profile never has $d = 0$ exactly. Its information is small, not zero, and
# inverting it gives a finite number that is mere noise.
#
# The toy also shows when to worry. A share $r = 2d^2$ means that a singular model lies about $\sqrt r$ away,
# while the standard error is about $1/\sqrt T$. The parabola can be trusted only if the error is clearly the
# smaller. `fit_profile` asks for $Tr \geq 2$ and for $T \geq 5$, and withholds every error bar that fails either
# test. This is a rule of thumb, and a simulation study on the manual's [validation page](../docs/validation.md) measures how well it works.
# Without deletes it also withholds them beside a match state that looks like an insert state, since those two gaps
# can be swapped. Here is a fit to a truly singular profile.

# %%
singular = hmmlib.ProfileHMM(*toy(0.3, 0.3, 0.5))
assert singular.expected_information(insert="known", samples=1000).singular

singular_fit = hmmlib.fit_profile(
    singular.sample(2000, seed=0), 1, topology="no-delete", insert=[0.5, 0.5], alphabet="AB"
)
assert {"MI[0]", "MI[1]"} <= set(singular_fit.undetermined) and "M1[A]" not in singular_fit.undetermined
print("no error bar for", ", ".join(singular_fit.undetermined))

# %% [markdown]
# ## Relatives
#
# So far $N$ words were $N$ independent draws. The members of a real family descend from one another, and the human
# and chimpanzee copies of a gene say little more than one of them does. Give record $i$ the weight $w_i$, and let the
# scores of records $i$ and $j$ have the correlation $\rho_{ij}$. An estimate's error is a weighted mean of scores. We
# take its variance for three records, and ask how many independent ones, $N_{\text{eff}}$, would give the same.

# %%
w = sp.Matrix(sp.symbols("w_1:4", positive=True))
rho12, rho13, rho23 = sp.symbols("rho_12 rho_13 rho_23", positive=True)
kin = sp.Matrix([[0, rho12, rho13], [rho12, 0, rho23], [rho13, rho23, 0]])
variance_of_mean = (w / sum(w)).dot((sp.eye(3) + kin) * w / sum(w))

total, own, shared = sp.symbols("total own shared", positive=True)
sums = {total: sum(w), own: w.dot(w), shared: w.dot(kin * w)}
effective = total**2 / (own + shared)
assert same(effective.subs(sums), 1 / variance_of_mean)
show(r"N_{\text{eff}} =", sp.factor(1 / variance_of_mean))

# %% jupyter={"source_hidden": true}
formulas.export(
    "effective_count",
    effective,
    equation="for the worth of relatives",
    doc="The independent records that weighted ones are worth, from the sums of w_i, w_i^2 and w_i w_j rho_ij.",
    total=(total, 0.1, 1e4),
    own=(own, 1e-3, 1e4),
    shared=(shared, 0, 1e4),
)
N = sp.Symbol("N", integer=True)
ws, rhos = sp.IndexedBase("w", positive=True), sp.IndexedBase("rho", nonnegative=True)
all_weight, all_own = (sp.Sum(ws[i] ** power, (i, 1, N)) for power in (1, 2))
all_shared, all_pairs = (
    sp.Sum(ws[i] * ws[j] * value, (j, 1, N), (i, 1, N))
    for value in (rhos[i, j], sp.KroneckerDelta(i, j) + rhos[i, j])
)
claim(
    "new",
    "The worth of relatives",
    "holds",
    printed=prove(
        equal(all_pairs / all_weight**2, 1 / estimability.effective_count(all_weight, all_own, all_shared)),
        given=[N >= 1],
    ),
    also=[same(estimability.effective_count(*sums.values()), 1 / variance_of_mean)],
    note="The variance of the weighted mean is one over the effective count, with ρ taken as 0 on the diagonal. Copying every record quadruples the numerator and the denominator, and so changes nothing.",
)

# %% [markdown]
# Where do the $\rho_{ij}$ come from? Not from percent identity: two unrelated words of a conserved profile agree
# almost everywhere. What marks relatives is that they *depart* from the profile in the same places. So we need
# an account of descent. A **clade** has a founder, which is a word of the profile. In each column a member keeps
# the founder's letter with probability $\lambda$, and otherwise draws a new one from the column.
#
# Take one column of two letters, where A has the probability $\theta$. We sum over the founder's letter to get the chance
# of any list of members' letters, and from it the correlation between two members.

# %%
keep = sp.Symbol("lambda", positive=True)
chance_of = {"A": theta, "B": 1 - theta}


def with_founder(founder, members):
    each = [keep * int(letter == founder) + (1 - keep) * chance_of[letter] for letter in members]
    return chance_of[founder] * sp.prod(each)


def in_clade(members):
    return sum(with_founder(founder, members) for founder in chance_of)


assert same(in_clade("A"), theta)  # On its own, a member is a word of the profile.
show(r"\rho =", sp.factor((in_clade("AA") - theta**2) / (theta * (1 - theta))))

# %% [markdown]
# Who belongs to which clade? Each member with an A multiplies the odds that the founder had one, always by the
# same factor. Let $f$ be the resulting probability of an A in the founder. A further member then has an A with
# probability $\lambda f + (1 - \lambda)\theta$, and a stranger with probability $\theta$. Their ratio, multiplied over
# the columns, is the evidence that a record belongs to the clade.

# %%
founder_has = sp.Symbol("f", positive=True)
factor = sp.factor(with_founder("A", "A") / with_founder("B", "A") * (1 - theta) / theta)
member_odds = sp.expand((keep * founder_has + (1 - keep) * theta) / theta)
table(["a member's A multiplies the founder's odds by", "member over stranger"], [(factor, member_odds)])

# %% jupyter={"source_hidden": true}
formulas.export(
    "founder_pull",
    sp.log(factor),
    equation="for a clade's founder",
    doc="What one member's letter adds to the log-odds that its founder had that letter.",
    kept=(keep, 0.01, 0.99),
    probability=(theta, 1e-6, 1),
)
lift = sp.Symbol("lift", positive=True)
formulas.export(
    "member_odds",
    member_odds.subs(founder_has, lift * theta),
    equation="for membership of a clade",
    doc="A letter's chance in a member over that in a stranger. `lift` is the same ratio for the founder.",
    kept=(keep, 0, 1),
    lift=(lift, 0, 100),
)


def predicted(members):
    """The odds of an A in a further member, from the two exported formulas."""
    odds = {
        letter: chance * sp.exp(members.count(letter) * estimability.founder_pull(keep, chance))
        for letter, chance in chance_of.items()
    }
    return estimability.member_odds(keep, odds["A"] / sum(odds.values()) / theta)


claim(
    "new",
    "Membership of a clade",
    "holds",
    printed=sp.Eq(sp.Symbol(r"\text{odds}"), member_odds),
    test=lambda law: same(
        [law.rhs.subs(founder_has, with_founder("A", seen) / in_clade(seen)) for seen in ("A", "AB", "ABB")],
        [in_clade(seen + "A") / in_clade(seen) / theta for seen in ("A", "AB", "ABB")],
    ),
    also=[same(predicted(seen), in_clade(seen + "A") / in_clade(seen) / theta) for seen in ("B", "AAB")],
    method="Symbolic, for one column of two letters and clades of up to three members.",
)

# %% [markdown]
# In long records this evidence leaves no doubt. In short ones it does: a large clade can pass for conservation, and
# strangers can agree by chance. So `fit_profile` chooses no grouping. It draws many, moving one record at a time
# by these odds, and groups the founders in the same way. Each draw gives weights and an $N_{\text{eff}}$. The error
# bars take the mean of the draws' variances, plus the scatter between their estimates. Here are
# three families of 120 records from MADE1. Guess their worth before you look.

# %%
rng = np.random.default_rng(0)
unrelated = list(made1.sample(120, seed=1))


def mutated(word):
    return "".join(rng.choice(list("ACGT")) if rng.random() < 0.03 else letter for letter in word)


families = {
    "120 independent words": unrelated,
    "60 words, each twice": 2 * unrelated[:60],
    "20 words, each in 6 mutated copies": [mutated(word) for word in 6 * unrelated[:20]],
}
worth = {name: hmmlib.fit_profile(records, start=made1).effective_count for name, records in families.items()}
assert close(list(worth.values()), [120, 60, 20], rtol=0.25)
table(["family", r"$N_{\text{eff}}$"], [(name, round(count)) for name, count in worth.items()])

# %% [markdown]
# ## What this notebook verified
#
# With the path in view, a probability costs what a poll costs, divided by how often its row is used. Hiding the
# path subtracts a covariance, just as hiding the binding sites did. What is left shrinks smoothly to zero on the
# way to a model that is not identifiable. MADE1 is identifiable at its length, and its parameters still differ several
# hundredfold in the sequences they need. Those must be independent, and relatives count for less. That closes the thread of both papers, and
# [notebook 16](16_your_own_equation.ipynb) hands you the tools to check an equation of your own.

# %%
verified()

# %% [markdown]
# ## Exercises
#
# **Exercise 15.1 (routine).** An error of 0.02 is no use for a probability of 0.02. Set `relative_cost` to the number of
# sequences that give a probability a standard error of a tenth of its own value, as a formula in `theta`, `v` and a
# symbol named `r`. Put in the medians from the table for MADE1. Is opening a deletion still about as cheap as a match letter?

# %% tags=["answer"]
relative_cost = ...

# %% tags=["check"]
check("15.1", relative_cost=relative_cost)

# %% tags=["solution"] jupyter={"source_hidden": true, "outputs_hidden": true}
# Put sigma = theta / 10 into the three factors. The poll now costs 100 (1 - theta) / theta, so rare choices are dear.
r = sp.Symbol("r", positive=True)
to_a_tenth = labelled_variance / r / (theta / 10) ** 2
at_medians = sp.lambdify([theta, v, r], to_a_tenth)(typical.value, typical.visits, typical.retained)
print(
    f"opening a deletion: {two_digits(at_medians['MD']):,}; a match letter: {two_digits(at_medians['M']):,}"
)
assert at_medians["MD"] > 20 * at_medians["M"]
solved("15.1", relative_cost=to_a_tenth)

# %% [markdown]
# **Exercise 15.2 (moderate).** The spectrum gives the shares of the toy's directions, but we usually want one
# parameter. At $a_0 = a_1 = a$, with all three parameters unknown, set `share_of_a0` to the share $r$ that $a_0$
# retains, as a formula in `d`. Before you compute it, guess what it does as $d \to 0$.

# %% tags=["answer"]
share_of_a0 = ...

# %% tags=["check"]
check("15.2", share_of_a0=share_of_a0)

# %% tags=["solution"] jupyter={"source_hidden": true, "outputs_hidden": true}
# A variance is an entry of the inverse matrix, and not one over an entry. a_0 is half the sum of the rates plus half
# their difference, so its variance grows by the mean of 1 and 1 / (2 d^2): the worse direction decides.
level = {a0: a, a1: a, q: Rational(1, 2) + d}
with_path, without = (matrix.subs(level).applyfunc(sp.factor).inv()[0, 0] for matrix in (labelled, hidden))
kept = sp.factor(with_path / without)
show("r =", kept)
solved("15.2", share_of_a0=kept)

# %% [markdown]
# **Exercise 15.3 (moderate).** A family has one clade of $m$ records, each pair of which has the correlation $\rho$,
# and $k$ records with no relatives. Give those $k$ the weight 1. Set `clade_weight` to the weight of a clade's member
# that makes $N_{\text{eff}}$ largest, and `best_worth` to that $N_{\text{eff}}$, as formulas in `rho` and symbols named
# `m` and `k`.

# %% tags=["answer"]
clade_weight = ...
best_worth = ...

# %% tags=["check"]
check("15.3", clade_weight=clade_weight, best_worth=best_worth)

# %% tags=["solution"] jupyter={"source_hidden": true, "outputs_hidden": true}
# The clade has m (m - 1) ordered pairs. The best weight is one over the size of a record's kin: itself, and rho for
# each relative. However large the clade, it is worth less than 1 / rho records.
m, k, rho = sp.symbols("m k rho", positive=True)
worth_at = estimability.effective_count(k + m * u, k + m * u**2, m * (m - 1) * rho * u**2)
[best] = sp.solve(sp.diff(1 / worth_at, u), u)
show("w =", best, r",\quad N_{\text{eff}} =", sp.apart(worth_at.subs(u, best), k))
solved("15.3", clade_weight=best, best_worth=worth_at.subs(u, best))

# %% [markdown]
# **Exercise 15.4 (hard).** At $d = 0$ the toy's information about $a_0 - a_1$ is zero, yet the rates $a + \delta, a - \delta$
# and $a, a$ give different words. Expand the Kullback-Leibler divergence between the two in $\delta$, and set `leading`
# to its first term that is not zero, in `a` and a symbol named `delta`. The smallest $\delta$ that $N$ words can
# detect is then proportional to a power of $N$. Set `exponent` to that power.

# %% tags=["answer"]
leading = ...
exponent = ...

# %% tags=["check"]
check("15.4", leading=leading, exponent=exponent)

# %% tags=["solution"] jupyter={"source_hidden": true, "outputs_hidden": true}
# Every letter is now a fair coin, so only a word's length tells the models apart. The divergence starts at the fourth
# power. N times it must reach about 1, so delta falls as N^(-1/4), not N^(-1/2): halving the error takes sixteen
# times the data. The sign of delta is never learned.
delta = sp.Symbol("delta")
apart = {a0: a + delta, a1: a - delta, q: Rational(1, 2)}
by_length = [sp.expand(sum(P[word] for word in words if len(word) == size).subs(apart)) for size in (1, 2, 3)]
divergence = sum(-chance.subs(delta, 0) * sp.log(chance / chance.subs(delta, 0)) for chance in by_length)
taylor = [
    sp.factor(sp.diff(divergence, delta, order).subs(delta, 0) / sp.factorial(order)) for order in range(5)
]
assert same(taylor[:4], [0] * 4)
show(r"\text{divergence} =", taylor[4] * delta**4, r"+ \ldots")
solved("15.4", leading=taylor[4] * delta**4, exponent=Rational(-1, 4))

# %% [markdown]
# ## Further reading
#
# - T. A. Louis, *Finding the observed information matrix when using the EM algorithm*, J. R. Stat. Soc. B 44, 226
#   (1982). The missing information, for any model with hidden variables.
# - A. Rotnitzky, D. R. Cox, M. Bottai and J. Robins, *Likelihood-based inference with singular information matrix*,
#   Bernoulli 6, 243 (2000). What takes the place of the parabola at a singular model. Read it after the last exercise.
# - K. Sjölander and others, *Dirichlet mixtures: a method for improved detection of weak but significant protein
#   sequence homology*, Comput. Appl. Biosci. 12, 327 (1996). Mixture priors for the columns of a profile.
# - S. F. Altschul, R. J. Carroll and D. J. Lipman, *Weights for data related by a tree*, J. Mol. Biol. 207, 647
#   (1989). The best weights for relatives, when their tree is known.
