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
# [Notebook 14](14_profile_tools.ipynb) found that the profile is identifiable: no other gives the same
# sequences. To learn how often a column holds an A, to within 0.02, takes a few hundred sequences, as any
# opinion poll would. How many does it take to learn, just as well, the probability that a deletion goes on
# for one more column? A few hundred again? Ten thousand?
#
# **Goals.** Carry the first paper's tool, the Fisher information, over to the second paper's models. Split the
# cost of a parameter into how rarely it is used and how well its use is hidden. Find how many sequences each
# parameter of a real model needs. Fit a profile, and know when not to draw an error bar.
#
# **Prerequisites.** The Fisher information and the Cramér-Rao bound, from
# [notebook 3](03_fisher_information.ipynb). Profiles, from [notebook 9](09_profile_probabilities.ipynb), and
# their verdicts, from [notebook 14](14_profile_tools.ipynb).
#
# **Time.** About 60 minutes.
#
# **Verified here.** Three results that are in neither paper, in exact symbols, on a profile with so few words
# that we can list them all. The library's information is checked against that list, and its intervals against
# SciPy's. The figures for MADE1 are Monte Carlo estimates.

# %%
import matplotlib.pyplot as plt
import numpy as np
import sympy as sp
from scipy.stats import binomtest, norm
from sympy import Rational

import hmmlib
import hmmlib.data
from hmmlib.derivation import Formulas, claim, close, same, show, slider, table, verified
from hmmlib.formulas import estimability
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
    terms = [chance * score(chance) * score(chance).T for chance in outcomes]
    return sum(terms, sp.zeros(len(parameters)))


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
claim(
    "new",
    "Variance with the path in view",
    "holds",
    printed=sp.Eq(sp.Symbol(r"\mathrm{Var}_{\text{path}}"), labelled_variance),
    as_printed=same(estimability.labelled_variance(theta, a0 + a1), 1 / about_inserts, "the insert row")
    & same([estimability.labelled_variance(each, 1) for each in parameters], labelled.inv().diagonal()),
    method="Derived for a row of three choices; checked against a sum over every word and path of a profile with one match state.",
    note="A probability θ, in a row that a word's path uses v times on average, has this Cramér-Rao variance from one word with its path.",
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
missing = sum((P[word] * doubt(word)[1] for word in words), sp.zeros(3))
field = sp.QQ.frac_field(*parameters)
claim(
    "new",
    "Information of a profile",
    "holds",
    printed=r"\mathcal I = \mathcal I_{\text{path}} - \mathbb E\big[ \mathrm{Cov}(\text{score of the path} \mid \text{word}) \big]",
    as_printed=same(
        [doubt(word)[0] for word in words], [score(P[word]) for word in words], "Fisher's identity"
    )
    & same((labelled - missing - hidden).applyfunc(lambda entry: field.to_sympy(field(entry))), sp.zeros(3)),
    method="Symbolic in all three parameters of a profile with one match state, summed over its 14 words.",
    note="This is the missing-information principle of hidden-variable models, and the profile's counterpart of the binding-site model's difference of two covariances.",
)

# %% [markdown]
# This is the difference of two covariances of [notebook 3](03_fisher_information.ipynb), before and after seeing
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

# %%
lost = spectrum["$a_0 - a_1$"]
tilted = {word: P[word].subs({a0: a + theta, a1: a - theta, q: Rational(1, 2) + d}) for word in words}
along = sum((sp.diff(chance, theta) ** 2 / chance).subs(theta, 0) for chance in tilted.values())
claim(
    "new",
    "Information vanishes near a background state",
    "holds",
    printed=sp.Eq(sp.Symbol(r"\mathcal I_{a_0 - a_1}") / sp.Symbol(r"\mathcal I_{\text{path}}"), 2 * d**2),
    as_printed=same(2 * d**2, lost, "the eigenvalue")
    & same(2 * d**2, along * a * (1 - a) / 2, "along the line"),
    method="Symbolic, for one match state over two letters, with equal insertion rates and no insert loops.",
    note="The match state emits A with probability 1/2 + d. The sequences needed to tell the insertion rates on its two sides apart grow as 1/d².",
)

# %% [markdown]
# Identifiability is a yes or a no, and it changes only at $d = 0$, where the two gaps can be swapped as in
# [notebook 10](10_no_deletions.ipynb). The cost of learning is a number, and it has been rising as $1/d^2$ all
# the way there. The picture shows which pairs of rates 2,000 words cannot tell from the true one. Move the slider
# towards 0, and watch the region stretch until it swallows the swapped model.

# %%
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

# %%
point = {a0: 0.35, a1: 0.25, q: 0.8}
sampled = hmmlib.ProfileHMM(*toy(*point.values())).expected_information(insert="known")
exact, signs = np.array(hidden.subs(point), float), np.diag([-1, -1, 1])
assert close(sampled.matrix, signs @ exact @ signs, rtol=0.01)
assert close(sampled.variance[::2], np.linalg.inv(exact).diagonal(), rtol=0.02)
rows = zip(sampled.free, np.linalg.inv(exact).diagonal(), sampled.variance[::2], strict=True)
table(
    ["parameter", "variance from one word, exact", f"from {sampled.samples:,} sampled words"], rows, digits=2
)

# %% [markdown]
# ## The spectrum of a real model
#
# Now MADE1. We take its insert emissions as known, as the verdict "identifiable" does. That leaves 561 free
# parameters.

# %%
made1 = hmmlib.data.profile("MADE1")
information = made1.expected_information(insert="known", samples=20_000)
assert hmmlib.identifiability(made1).verdict == "identifiable" and not information.singular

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

# %%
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

# %%
_, ax = plt.subplots()
for kind, marker in ("DD", "o"), ("II", "s"), ("M", "^"):
    worst = needs[needs.kind == kind].groupby("node").sequences_needed.max()
    ax.semilogy(worst.index, worst, marker, markersize=3.5, label=kinds[kind])
ax.set(xlabel="node", ylabel="sequences for a standard error of 0.02")
ax.legend(loc="upper left", bbox_to_anchor=(1, 1))
plt.show()

# %% [markdown]
# Insertions are cheap only in the middle of the model, where they are common. Families are seldom built from so many sequences. That is why HMMER leans on a prior for its transitions, and
# why it trains on an alignment, which supplies the paths at the price of trusting them.
#
# ## A fit, and its intervals
#
# `fit_profile` has no alignment. It runs Baum-Welch from several starts, and adds, removes and moves nodes until
# nothing helps. Its standard errors are the bound above, taken at the fitted profile.
#
# An estimate of $0.02 \pm 0.015$ should not become an interval that dips below zero. So we say that the data are
# worth $T = Nvr$ labelled trials, and keep each $\theta$ from which the estimate $\hat\theta$ is at most $c$ of
# *that* $\theta$'s standard errors away. This is Wilson's interval, and its ends solve a quadratic.

# %%
estimate, T, c = sp.symbols(r"\hat{\theta} T c", positive=True)
ends = sp.solve(sp.Eq((estimate - theta) ** 2, c**2 * labelled_variance.subs(v, T)), theta)
low, high = sorted(ends, key=lambda end: end.subs({estimate: 0.5, T: 10, c: 2}))
show(r"\theta_{\text{high}} =", high)
formulas.export(
    "score_interval",
    (low, high),
    equation="for Wilson's interval",
    doc="The ends of Wilson's interval for a probability estimated from `trials` labelled uses.",
    estimate=(estimate, 0, 1),
    trials=(T, 1, 1e6),
    quantile=(c, 0.1, 5),
)
for hits in 1, 7, 39:
    wanted = binomtest(hits, 40).proportion_ci(0.95, method="wilson")
    assert close(estimability.score_interval(hits / 40, 40, norm.ppf(0.975)), wanted)

# %% [markdown]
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

# %%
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
# test. This is a rule of thumb, and a simulation study in the manual measures how well it works. Here
# it is on a truly singular profile.

# %%
singular = hmmlib.ProfileHMM(*toy(0.3, 0.3, 0.5))
assert singular.expected_information(insert="known", samples=1000).singular

fit = hmmlib.fit_profile(
    singular.sample(2000, seed=0), 1, topology="no-delete", insert=[0.5, 0.5], alphabet="AB"
)
assert {"MI[0]", "MI[1]"} <= set(fit.undetermined) and "M1[A]" not in fit.undetermined
print("no error bar for", ", ".join(fit.undetermined))

# %% [markdown]
# ## What this notebook verified
#
# With the path in view, a probability costs what a poll costs, divided by how often its row is used. Hiding the
# path subtracts a covariance, just as hiding the binding sites did. What is left shrinks smoothly to zero on the
# way to a model that is not identifiable. MADE1 is identifiable, and its parameters still differ several
# hundredfold in the sequences they need. That closes the thread of both papers, and
# [notebook 16](16_your_own_equation.ipynb) hands you the tools to check an equation of your own.

# %%
verified()

# %% [markdown]
# ## Exercises
#
# **Exercise 1 (routine).** An error of 0.02 is no use for a probability of 0.02. How many sequences does it take
# to know a typical `MD` of MADE1 to within a tenth of its own value? Is it still cheaper than a match letter, to the
# same relative accuracy?

# %% tags=["solution"] jupyter={"source_hidden": true, "outputs_hidden": true}
# N is proportional to 1 / sigma^2, so rescale from sigma = 0.02 to sigma = value / 10.
relative = (needs.sequences_needed * (0.02 / (needs.value / 10)) ** 2).groupby(needs.kind).median()
print(f"opening a deletion: {two_digits(relative['MD']):,}; a match letter: {two_digits(relative['M']):,}")
assert relative["MD"] > 20 * relative["M"]

# %% [markdown]
# **Exercise 2 (moderate).** Plan7 has no edges between insert and delete states. Give the twelve-node profile
# `start` those edges, each with probability 0.1. [Notebook 13](13_identifiability_theorem.ipynb) says that such
# profiles are identifiable in general. What happens to the least share of the spectrum, and why?

# %% tags=["solution"] jupyter={"source_hidden": true, "outputs_hidden": true}
# An insertion next to a deletion spells the same letters as one mismatch, so the new edges mimic the old ones.
nodes = [dict(node) for node in start.transitions]
for k, node in enumerate(nodes):
    for edge in ["ID"] * (k < start.length) + ["DI"] * (k > 0):
        node.update({key: 0.9 * value for key, value in node.items() if key[0] == edge[0]} | {edge: 0.1})
least = [
    profile.expected_information(samples=20_000).spectrum[0]
    for profile in (start, hmmlib.ProfileHMM(nodes, start.match))
]
print(f"Plan7: {least[0]:.1g}; standard: {least[1]:.1g}")
assert 1e-9 < least[1] < least[0] / 30

# %% [markdown]
# **Exercise 3 (hard).** At $d = 0$ the toy's information about $a_0 - a_1$ is zero, yet $a \pm \delta$ and
# $a, a$ are different models. Expand the Kullback-Leibler divergence between them in $\delta$. How does the
# smallest $\delta$ that $N$ words can detect fall with $N$?

# %% tags=["solution"] jupyter={"source_hidden": true, "outputs_hidden": true}
# The divergence starts at the fourth power. N times it must reach about 1, so delta falls as N^(-1/4), not
# N^(-1/2): halving the error takes sixteen times the data. The sign of delta is never learned.
delta = sp.Symbol("delta")
level = {word: P[word].subs({a0: a + delta, a1: a - delta, q: Rational(1, 2)}) for word in words}
divergence = sum(-chance.subs(delta, 0) * sp.log(chance / chance.subs(delta, 0)) for chance in level.values())
terms = [
    sp.factor(sp.diff(divergence, delta, order).subs(delta, 0) / sp.factorial(order)) for order in range(5)
]
show(r"\text{divergence} =", terms[4] * delta**4, r"+ \ldots")
assert same(terms[:4], [0] * 4) and terms[4] != 0
