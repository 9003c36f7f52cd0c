# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 11. One match state, and its twin
#
# Take the smallest standard profile: one match state, one delete state and two insert states. When a path goes
# through the delete state, every letter of the word is inserted, some before the deletion and some after. Both
# insert states emit the same letters. Could anyone tell from the words how many came before? If you suspect not,
# you have guessed the main result of Pattabiraman and Warnow (2018): this model has a **twin**, a different model
# that gives every word the same probability.
#
# **Goals.** Find which parameters the words do reveal. Solve for the rest, and meet the twin as the second root of
# a quadratic. Prove that it agrees on words of every length, and see which models have one.
#
# **Prerequisites.** [Notebook 9](09_profile_probabilities.ipynb). [Notebook 10](10_no_deletions.ipynb) helps, for
# the idea of swapping two gaps.
#
# **Time.** About 60 minutes.
#
# **Verified here.** Equations (23) to (53), and Theorems 2.2 and 2.3. Each printed form is compared with
# probabilities computed from the model, with all parameters symbolic. The exported twin is checked word by word
# against the path sums of `hmmlib.reference`.

# %%
from functools import cache

import matplotlib.pyplot as plt
import numpy as np
import sympy as sp

from hmmlib import ProfileHMM, equivalent
from hmmlib.derivation import Formulas, claim, same, show, table, that, verified
from hmmlib.formulas import one_match
from hmmlib.plots import COLOURS, use_style
from hmmlib.profiles.closed_forms import one_match_twin
from hmmlib.reference import profiles as reference

use_style()
formulas = Formulas("one_match", notebook="11_one_match_state")

# %% [markdown]
# ## The model
#
# The paper numbers the twelve transitions in its Figure 6. We worked from the paper's text without its figures, so
# the numbering below is inferred from equations (26) to (41). The match state emits $q_A$, $q_C$, $q_G$ and $q_T$,
# and both insert states emit each letter with probability $1/4$.

# %%
alphas = a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12 = sp.symbols("alpha1:13")
q = dict(zip("ACGT", sp.symbols("q_A q_C q_G q_T"), strict=True))


def profile(transitions, match):
    """The model with these twelve transitions, in the paper's order."""
    a = dict(enumerate(transitions, 1))
    first = {"MM": a[1], "MI": a[3], "MD": a[9], "IM": a[5], "II": a[7], "ID": a[10]}
    last = {"MM": a[2], "MI": a[4], "IM": a[6], "II": a[8], "DM": a[11], "DI": a[12]}
    return ProfileHMM([first, last], [match])


model = profile(alphas, q.values())
model.plot(emissions=False)
plt.show()

# %% [markdown]
# The edges out of each state sum to 1, which leaves seven free transitions. Two expressions count as equal when
# they agree after `free` has imposed these sums. The paper writes two of them down as (42) and (43).

# %%
sums = {a9: 1 - a1 - a3, a10: 1 - a5 - a7, a4: 1 - a2, a8: 1 - a6, a12: 1 - a11}
sums[q["G"]] = 1 - q["A"] - q["C"] - q["T"]
claim("profile", 42, "definition", printed=sp.Eq(a10, sums[a10]), method="The edges out of $I_0$ sum to 1")
claim("profile", 43, "definition", printed=sp.Eq(a12, sums[a12]), method="The edges out of $D_1$ sum to 1")

# %% [markdown]
# `P("AT*")` will be a *name* for a probability, as in the paper's equations. `free` replaces each name by what the
# model gives. So to test an equation we only have to type it.

# %%
values = {}


@cache
def P(pattern):
    name = sp.Symbol(rf"P(\texttt{{{pattern}}})" if pattern else r"P(\varnothing)")
    values[name] = model.probability(pattern)
    return name


def free(expression):
    return sp.factor(expression.doit().xreplace(values).xreplace(sums))


def check(left, right):
    return same(free(left), free(right))


def holds(number, left, right, note=""):
    method = "Symbolic probabilities of the model, with the row sums imposed"
    claim(
        "profile",
        number,
        "holds",
        printed=sp.Eq(left, right),
        as_printed=check(left, right),
        method=method,
        note=note,
    )


# %% [markdown]
# ## What differences reveal
#
# A word of one letter has three paths: through $I_0$ and $D_1$, through $M_1$, or through $D_1$ and $I_1$. The paper
# states this for any letter $B$. We type it for A, since no letter is special.

# %%
quarter = sp.UnevaluatedExpr(sp.Rational(1, 4))  # printed as the paper prints it
holds(26, P("A"), a3 * quarter * a10 * a11 + a1 * q["A"] * a2 + a9 * a12 * quarter * a6, "Shown for $B$ = A.")

# %% [markdown]
# Here is the paper's trick. Only the middle term knows which letter was emitted, so a *difference* between two
# letters removes every path that avoids $M_1$. If the match state is not uniform, then two of its letters differ,
# and we may call them A and T. Do the same with the first letter of words of any length, and divide.

# %%
contrast = q["A"] - q["T"]
nonzero = r"It is not zero, because the proof assumes $q_A \ne q_T$."
holds(27, P("A") - P("T"), a1 * contrast * a2, nonzero)
holds(28, P("A*"), a1 * q["A"] + a3 * quarter + a9 * a12 * quarter, "Shown for $B$ = A.")
holds(29, P("A*") - P("T*"), a1 * contrast, nonzero)
holds(30, a2, (P("A") - P("T")) / (P("A*") - P("T*")))

# %% [markdown]
# In words: given that the first letter came from $M_1$, the word ends there with probability $\alpha_2$. Now two
# letters, which have five paths. A difference in the first place pins that letter to $M_1$, so the second comes from
# $I_1$. A difference in the second place pins the first letter to $I_0$.

# %%
through_match = a1 * q["A"] * a4 * quarter * a6 + a3 * quarter * a5 * q["T"] * a2
through_delete = (a3 * a7 * a10 * a11 + a3 * a10 * a12 * a6 + a9 * a12 * a8 * a6) * quarter**2
holds(31, P("AT"), through_match + through_delete, "Shown for $B_1 B_2$ = AT.")
holds(32, P("AA") - P("TA"), a1 * contrast * a4 * quarter * a6, nonzero)
holds(33, P("AA") - P("AT"), a3 * quarter * a5 * contrast * a2, nonzero)

# %% [markdown]
# Dividing by the same difference with an open end gives the chance of stopping after $I_1$.

# %%
through_match = a1 * q["A"] * a4 * quarter + a3 * quarter * a5 * q["T"]
all_inserted = (a3 * a7 + a3 * a10 * a12 + a9 * a12 * a8) * quarter**2
holds(34, P("AT*"), through_match + all_inserted, "Shown for $B_1 B_2$ = AT.")
holds(35, P("AA*") - P("TA*"), a1 * contrast * quarter * a4, nonzero)
holds(36, a6, (P("AA") - P("TA")) / (P("AA*") - P("TA*")))

# %% [markdown]
# Push the matched letter one place further, and the path must go once more round the loop at $I_0$.

# %%
holds(37, P("AAA") - P("AAT"), a3 * quarter * a7 * quarter * a5 * contrast * a2)
holds(38, a7, 4 * (P("AAA") - P("AAT")) / (P("AA") - P("AT")))

# %% [markdown]
# One more ratio is within reach: (33) over (27), which the paper calls $\gamma$ after multiplying by 4. Let sympy say
# what it is. The paper's (39) has the wrong pair of transitions on its left side.

# %%
ratio = 4 * (P("AA") - P("AT")) / (P("A") - P("T"))
show(r"\gamma =", ratio, "=", free(ratio))
printed, derived = sp.Eq(a2 * a3, a1 * ratio), sp.Eq(a3 * a5, a1 * ratio)
claim(
    "profile",
    39,
    "corrected",
    printed=printed,
    derived=derived,
    as_printed=check(*printed.args),
    as_derived=check(*derived.args),
    method="Symbolic probabilities of the model, with the row sums imposed",
    note=r"A harmless misprint: the left side must be $\alpha_3 \alpha_5$, which is what (45) and (46) go on to use.",
)

# %% [markdown]
# ## What is left: three equations
#
# We have $\alpha_2$, $\alpha_4$, $\alpha_6$, $\alpha_7$, $\alpha_8$ and $\gamma = \alpha_3\alpha_5/\alpha_1$.
# Differences cancel the paths through $D_1$, and can tell us nothing about them. So the paper turns to the
# lengths of words: none, one letter and two. $\varnothing$ is the empty word.

# %%
one_letter = a1 * a2 + a3 * a10 * a11 + a9 * a12 * a6
two_letters = a1 * a4 * a6 + a3 * a7 * a10 * a11 + a3 * a5 * a2 + a3 * a10 * a12 * a6 + a9 * a12 * a8 * a6
holds(40, P("?"), one_letter)
holds(41, P("??"), two_letters)
holds(
    44,
    a11,
    P("") / a9,
    r"Our copy of the text reads $\alpha_0$, which does not exist; (45) shows that $\alpha_9$ is meant.",
)

# %% [markdown]
# Substitute (39), (42), (43) and (44) into (40) and (41). Only $\alpha_1$, $\alpha_3$ and $\alpha_9$ remain unknown.

# %%
gamma = sp.Symbol("gamma")
values[gamma] = free(ratio)
eliminate = [(a10, sums[a10]), (a12, sums[a12]), (a11, P("") / a9), (a5, gamma * a1 / a3)]
substituted = [one_letter.subs(eliminate), two_letters.subs(eliminate)]

detour = a3 * (1 - a7) - gamma * a1  # this is alpha_3 alpha_10
first = a1 * a2 + detour * P("") / a9 + (a9 - P("")) * a6
second = (
    a4 * a6 * a1
    + a7 * P("") / a9 * detour
    + a6 * a8 * (a9 - P(""))
    + a6 * (1 - P("") / a9) * detour
    + gamma * a2 * a1
)
assert same([first, second], substituted)
holds(45, P("?"), first)
holds(46, P("??"), second)

# %% [markdown]
# The third equation is $\alpha_1 + \alpha_3 + \alpha_9 = 1$. The paper hands the system to Wolfram Alpha. We can see
# inside it. Write $b_1$ and $b_9$ for the unknown values of $\alpha_1$ and $\alpha_9$ in any model with the same
# probabilities as ours. Both equations hold $1/b_9$, so combine them to cancel it.

# %%
b1, b9 = sp.symbols("b_1 b_9")
rival = {a1: b1, a3: 1 - b1 - b9, a9: b9}
residuals = [sp.expand(first.xreplace(rival) - P("?")), sp.expand(second.xreplace(rival) - P("??"))]
multiplier = sp.cancel(residuals[1].coeff(b9, -1) / residuals[0].coeff(b9, -1))
combined = free(residuals[1] - multiplier * residuals[0])
show(r"(46) - (", multiplier, r") \times (45): \quad 0 =", combined)

# %% [markdown]
# All of $b_9$ has gone, and $b_1 = \alpha_1$ unless $\alpha_2 = \alpha_6$ or $\alpha_1\alpha_7 = \alpha_3\alpha_5$.
# Those are the conditions that open the paper's proof. (Further on it writes $\alpha_2 \ne \alpha_3$ for the first.)
#
# With $\alpha_1$ known, differences of single letters give the emissions. Three of them and a sum make four linear
# equations.

# %%
for number, other in [(47, "T"), (48, "G"), (49, "C")]:
    holds(number, P("A") - P(other), a1 * (q["A"] - q[other]) * a2)
claim("profile", 50, "definition", printed=sp.Eq(1, sum(q.values())), method="The emissions sum to 1")

unknowns = [q[letter] for letter in "ATGC"]
system = [q["A"] - q[other] - (P("A") - P(other)) / (a1 * a2) for other in "TGC"] + [sum(unknowns) - 1]
matrix, side = sp.linear_eq_to_matrix(system, unknowns)

# %% [markdown]
# The paper writes them as $M q = p$, where for once $p$ is a right side and not the background.

# %%
M, p = sp.MatrixSymbol("M", 4, 4), sp.MatrixSymbol("p", 4, 1)
typed = sp.ImmutableMatrix([[1, -1, 0, 0], [1, 0, -1, 0], [1, 0, 0, -1], [1, 1, 1, 1]])
typed_side = sp.ImmutableMatrix([*(P("A") - P(other) for other in "TGC"), 1]) / (a1 * a2)
claim(
    "profile",
    51,
    "holds",
    printed=sp.Eq(M, typed),
    as_printed=same(typed, matrix) & that(matrix.det() != 0, "it is invertible"),
    method="The coefficients of (47) to (50)",
)
claim("profile", 52, "definition", printed=r"q = (q_A, q_T, q_G, q_C)^\top", method="Names the unknowns")

# %% [markdown]
# The last entry of that right side is divided by $\alpha_1\alpha_2$ like the others, and should not be. The test is
# whether solving the system returns the emissions.


# %%
def gives_emissions(right_side):
    return same([free(entry) for entry in typed.solve(right_side)], [free(entry) for entry in unknowns])


claim(
    "profile",
    53,
    "corrected",
    printed=sp.Eq(p, typed_side),
    derived=sp.Eq(p, sp.ImmutableMatrix(side)),
    as_printed=gives_emissions(typed_side),
    as_derived=gives_emissions(side),
    method="Solving the system, with the model's symbolic probabilities",
    note=r"This is the right side of the linear system for the emissions. Its last entry must be 1, their sum, and not be divided by $\alpha_1 \alpha_2$.",
)

# %% [markdown]
# That is Theorem 2.3. Its check collects the steps above: three quotients of probabilities that equal transitions,
# an equation whose only root is $\alpha_1$, and a linear system that returns the emissions.

# %%
quotients = [
    (P("A") - P("T")) / (P("A*") - P("T*")),
    (P("AA") - P("TA")) / (P("AA*") - P("TA*")),
    4 * (P("AAA") - P("AAT")) / (P("AA") - P("AT")),
]
claim(
    "profile",
    "Theorem 2.3",
    "holds",
    printed=[
        r"\text{With one match state and } q \ne p, \text{ the words determine } \alpha_2, \alpha_4, \alpha_6, \alpha_7, \alpha_8;",
        r"\text{and also } \alpha_1 \text{ and } q, \text{ if } \alpha_2 \ne \alpha_6 \text{ and } \alpha_3\alpha_5 \ne \alpha_1\alpha_7.",
    ],
    as_printed=same([free(value) for value in quotients], [a2, a6, a7], "the three quotients")
    & same(
        combined.diff(b1), (a2 - a6) * (a3 * a5 - a1 * a7) / a1, r"the slope of the equation for $\alpha_1$"
    )
    & same(sp.solve(combined, b1), [a1], "its root")
    & gives_emissions(side),
    method="Symbolic elimination, for uniform inserts as in the paper",
    note=r"Where the proof says $\alpha_2 \ne \alpha_3$, read $\alpha_2 \ne \alpha_6$, as in its opening lines.",
)

# %% [markdown]
# ## The second root
#
# One unknown remains, $b_9$, and (45) is a quadratic in it. One root must be our own $\alpha_9$. What is the other?

# %%
roots = sp.solve(free(residuals[0].subs(b1, a1)), b9)
(other_root,) = [root for root in roots if not check(root, a9)]

c = sp.Symbol("c")
values[c] = a9 * (1 - a7) + a3 * a10
in_terms_of_c = sp.solve(c - free(c), a5, dict=True)[0]
show(
    "b_9 =",
    a9,
    r"\quad\text{or}\quad b_9 =",
    sp.factor(other_root.subs(in_terms_of_c)),
    r",\qquad c =",
    values[c],
)

# %% [markdown]
# We have named a combination $c$ that keeps coming up: $c/(1 - \alpha_7)$ is the probability that a path visits $D_1$.
# The other five transitions follow from $b_9$
# by the equations that we used to eliminate them.

# %%
twin = {a9: other_root, a3: 1 - a1 - other_root, a11: P("") / other_root}
twin[a5] = gamma * a1 / twin[a3]
twin |= {a10: 1 - twin[a5] - a7, a12: 1 - twin[a11]}
twin = {edge: free(value) for edge, value in twin.items()}


def short(value):
    """`value`, written with c and alpha_9."""
    return sp.factor(value.subs(in_terms_of_c).subs(a1, 1 - a3 - a9))


table(
    ["quantity", "in the twin"],
    [(product, short(product.xreplace(twin))) for product in (a9, a3 * a10, a11, a12)],
)

# %% [markdown]
# It is a swap, like the one in notebook 10. Given a deletion, nothing is inserted *before* it with probability
# $\alpha_9 (1-\alpha_7)/c$, and nothing *after* it with probability $\alpha_{11}$. Divide each by the exit
# probability of its insert state, to get $\alpha_9/c$ and $\alpha_{11}/\alpha_6$. The twin trades these two numbers.
#
# So far the twin only matches a few short words. For the rest, note that paths through $M_1$ use $\alpha_1$,
# $\alpha_3\alpha_5$, $\alpha_2$, $\alpha_6$ and $\alpha_7$, which the twin shares. Paths through $D_1$ insert all $k$
# letters before it, or all after it, or some on each side. We can sum those for a general $k \ge 1$.

# %%
k, j = sp.symbols("k j", integer=True)
before, after, both = a3 * a10 * a11, a9 * a12 * a6, a3 * a10 * a12
splits = sp.Sum(a7**j * a8 ** (k - 2 - j), (j, 0, k - 2))
deleted = quarter**k * (before * a7 ** (k - 1) + after * a8 ** (k - 1) + a6 * both * splits)

for length in range(1, 6):
    paths = reference.paths("A" * length, model.transitions, model.match)
    assert same(deleted.subs(k, length), sum(weight for states, weight in paths if ("D", 1) in states))

# %% [markdown]
# The sum over the splits is geometric. In closed form the whole probability is one multiple of $\alpha_7^{k-1}$ plus
# one of $\alpha_8^{k-1}$, so we can treat those two powers as unknowns and settle every $k$ at once.

# %%
closed_splits = (a8 ** (k - 1) - a7 ** (k - 1)) / (a8 - a7)
assert all(same(splits.subs(k, length), closed_splits.subs(k, length)) for length in range(1, 6))
closed = deleted.subs(splits, closed_splits) / quarter**k
difference_at_k = free(
    (closed.xreplace(twin) - closed).subs({a7 ** (k - 1): sp.Dummy(), a8 ** (k - 1): sp.Dummy()})
)
show(
    r"P_\text{twin}(w) - P(w) =",
    difference_at_k,
    r"\quad\text{for every word } w \text{ of } k \text{ letters}",
)

# %% [markdown]
# The closed form needs $\alpha_7 \ne \alpha_8$, and continuity covers the rest. We export the twin. The library's
# `one_match_twin` applies it to a profile, and keeps the result if all its transitions are positive.

# %%
formulas.export(
    "twin",
    tuple(twin[edge] for edge in (a3, a5, a9, a10, a11, a12)),
    equation="(45) and (46)",
    doc="Transitions 3, 5, 9, 10, 11 and 12 of the twin of a profile with one match state, as figure 6 numbers them.",
    a1=(a1, 0.05, 0.3),
    a3=(a3, 0.5, 0.6),
    a5=(a5, 0.2, 0.4),
    a6=(a6, 0.5, 0.9),
    a7=(a7, 0.2, 0.4),
    a11=(a11, 0.1, 0.4),
)

# %% [markdown]
# ## The paper's pair
#
# The paper proves Theorem 2.2 with two numerical models, in its Figure 5. Its equations show that they have
# $\alpha_7 = 0.3$ and $\alpha_6 = 0.6$, and that two products differ by $9/400$. Here is a model of our own whose twin
# fits all those constants. Its transitions are those of the pair in [notebook 0](00_start_here.ipynb). The
# coloured edges differ.

# %%
numbers = [sp.Rational(percent, 100) for percent in (10, 50, 60, 50, 30, 60, 30, 40, 30, 40, 45, 55)]
model_1 = profile(numbers, ["0.7", "0.1", "0.1", "0.1"]).exact
model_2 = one_match_twin(model_1)

_, axes = plt.subplots(1, 2, figsize=(8.6, 3.6))
for ax, shown, other, title in zip(
    axes, (model_1, model_2), (model_2, model_1), ("Model 1", "Model 2"), strict=True
):
    shown.plot(ax, highlight=other).set_title(title)
plt.show()

# %% [markdown]
# The paper compares the two by the length of the word, through the differences (model 2 minus model 1) of our three
# products: $\Delta_1$ of $\alpha_3\alpha_{10}\alpha_{11}$, $\Delta_2$ of $\alpha_9\alpha_{12}\alpha_6$, and $\Delta_3$
# of $\alpha_3\alpha_{10}\alpha_{12}$. We test each of its formulas against sums over paths. To make that a real test,
# we also use a **stranger**: a model that shares everything on the paths through $M_1$ but is no twin.

# %%
deltas = D1, D2, D3 = sp.symbols("Delta1:4")
point = dict(zip(alphas, numbers, strict=True))
second_models = {
    "twin": {edge: value.subs(point) for edge, value in twin.items()},
    "stranger": {
        a11: sp.Rational(1, 5),
        a12: sp.Rational(4, 5),
        a3: sp.Rational(1, 2),
        a9: sp.Rational(2, 5),
        a5: sp.Rational(9, 25),
        a10: sp.Rational(17, 50),
    },
}


# %% [markdown]
# Here are the three differences for each.


# %%
def differences(name):
    return [(value.xreplace(second_models[name]) - value).subs(point) for value in (before, after, both)]


def by_paths(name, word):
    """The second model's probability of `word`, minus that of model 1."""
    second = profile([(point | second_models[name])[edge] for edge in alphas], model_1.match[0])
    new, old = (reference.probability_by_paths(word, m.transitions, m.match) for m in (second, model_1))
    return new - old


table(["second model", *deltas], [(name, *differences(name)) for name in second_models])

# %% [markdown]
# A formula for $P''(w) - P'(w)$, the second model's probability minus the first's, passes if it is right for both
# second models and zero for the twin. Equations (23) and (24) are the formulas for one letter and for two.


# %%
def check_difference(formula, words):
    """Whether `formula` is the difference in probability for both second models, and 0 for the twin."""
    cases = [(name, word) for name in second_models for word in words]
    found = [
        formula.subs(k, len(word)).subs(zip(deltas, differences(name), strict=True)) for name, word in cases
    ]
    vanishes = same(found[: len(words)], [0] * len(words), "zero for the twin")
    return same(found, [by_paths(*case) for case in cases]) & vanishes


# %% [markdown]
# We type the two formulas, each with the relation among the $\Delta$ that makes it vanish.


# %%
def tenths(count):
    return sp.UnevaluatedExpr(sp.Rational(count, 10))


short_words = [
    (23, ["A", "T"], quarter * (D1 + D2), r"$\Delta_1 + \Delta_2 = 0$"),
    (
        24,
        ["AA", "AT", "CA"],
        quarter**2 * (tenths(3) * D1 + tenths(4) * D2 + tenths(6) * D3),
        r"$3\Delta_1 + 4\Delta_2 + 6\Delta_3 = 0$",
    ),
]
change = r"P''(w) - P'(w) ="
meaning = r"$\Delta_1$, $\Delta_2$ and $\Delta_3$ are the differences of $\alpha_3\alpha_{10}\alpha_{11}$, $\alpha_9\alpha_{12}\alpha_6$ and $\alpha_3\alpha_{10}\alpha_{12}$ between the two models."

# %% [markdown]
# The paper states them for the pair in the figure that we could not see. They hold for any pair that meets
# the stated condition, as ours does.

# %%
for number, words, formula, relation in short_words:
    claim(
        "profile",
        number,
        "conditional",
        printed=f"{change} {sp.latex(formula)} = 0",
        as_printed=check_difference(formula, words),
        without_condition=same(by_paths("stranger", words[0]), 0),
        condition=rf"The models share $q$, $\alpha_1$, $\alpha_2$, $\alpha_3\alpha_5$, $\alpha_6 = 0.6$ and $\alpha_7 = 0.3$, and {relation}",
        method="Exact sums over paths, for a pair that fits the paper's constants; its Figure 5 is not in our copy",
        note=f"No error: we could not see the paper's two models, so we state what they must satisfy. Here $w$ has length {len(words[0])}, and {meaning}",
    )

# %% [markdown]
# Equation (25) should be our sum for general $k$. It has lost two factors on the way.

# %%
ends = D1 * tenths(3) ** (k - 1) + D2 * tenths(4) ** (k - 1)
middle = D3 * splits.subs({a7: tenths(3), a8: tenths(4)})
printed, derived = ends + quarter**k * middle, quarter**k * (ends + tenths(6) * middle)
words = ["AAA", "TAC", "ACGT", "GATAA"]
claim(
    "profile",
    25,
    "corrected",
    printed=f"{change} {sp.latex(printed)} = 0",
    derived=f"{change} {sp.latex(derived)} = 0",
    as_printed=check_difference(printed, words),
    as_derived=check_difference(derived, words),
    method="Exact sums over paths for words of 3 to 5 letters, for a pair that fits the paper's constants",
    note=rf"For a word of $k$ letters, the factor $4^{{-k}}$ belongs to all three terms, and the third lacks $\alpha_6 = 0.6$. The conclusion stands. {meaning}",
)

# %% [markdown]
# Theorem 2.2 now has three independent supports: the algebra for every $k$, the path sums for the library's twin, and
# the exact test of [notebook 14](14_profile_tools.ipynb).

# %%
words = list(reference.words(3))
sums_1, sums_2 = (
    [reference.probability_by_paths(w, m.transitions, m.match) for w in words] for m in (model_1, model_2)
)
claim(
    "profile",
    "Theorem 2.2",
    "holds",
    printed=r"\text{The standard profile with one match state is not identifiable.}",
    as_printed=that(
        model_1 != model_2 and equivalent(model_1, model_2).equal, "two different valid models are equivalent"
    )
    & same(sums_1, sums_2, "their words of up to 3 letters")
    & same(difference_at_k, 0, "words of any length"),
    method="The twin solved for in sympy, and compared symbolically for every word length",
    note="It says that some models have a twin. About half do.",
)

# %% [markdown]
# ## Which models have a twin?
#
# The second root is a model only if its transitions are positive. The table of the twin shows two that can fail:
# $\alpha_{10}$ needs $\alpha_{11}(1 - \alpha_7) < \alpha_6$, and $\alpha_{12}$ needs $\alpha_9\alpha_6 < c$. Draw each
# row of transitions uniformly at random, and count.

# %%
rng = np.random.default_rng(11)
(v1, v3, v9), (v5, v7, v10) = rng.dirichlet([1, 1, 1], (2, 200_000)).transpose(0, 2, 1)
v6, v11 = rng.uniform(size=(2, 200_000))
valid = np.min(one_match.twin(v1, v3, v5, v6, v7, v11), axis=0) > 0
predicted = (v11 * (1 - v7) < v6) & (v9 * v6 < v9 * (1 - v7) + v3 * v10)
claim(
    "new",
    "The twin of one match state",
    "holds",
    printed=[
        r"\alpha_9' = \alpha_{11} c / \alpha_6, \quad \alpha_{11}' = \alpha_9 \alpha_6 / c, \quad c = \alpha_9 (1 - \alpha_7) + \alpha_3 \alpha_{10},",
        r"\text{valid} \iff \alpha_{11} (1 - \alpha_7) < \alpha_6 \text{ and } \alpha_9 \alpha_6 < c",
    ],
    as_printed=same([twin[a9], twin[a11]], [free(a11 * c / a6), free(a9 * a6 / c)], "the second root")
    & that(valid == predicted, "the two inequalities decide validity in 200,000 random models"),
    method="Both roots of (45), in sympy",
    note=f"Under the conditions of Theorem 2.3 there is no third model. The twin is valid for {valid.mean():.0%} of random models.",
)

# %% [markdown]
# In the other half the second root is no model at all, and the parameters *are* identifiable. For a picture, start from
# model 1 and vary only the two numbers that the twin trades. The twin of a model is then its mirror image in the
# diagonal. The models fill a rectangle that is not a square, so some have their image outside it.

# %%
v1, v6, v7, vc, v35 = (float(free(value).subs(point)) for value in (a1, a6, a7, c, a3 * a5))
across, up = np.meshgrid(np.linspace(0, 1 / (1 - v7), 300)[1:-1], np.linspace(0, 1 / v6, 300)[1:-1])
v3 = 1 - v1 - across * vc
has_twin = np.min(one_match.twin(v1, v3, v35 / v3, v6, v7, up * v6), axis=0) > 0

_, ax = plt.subplots(figsize=(4, 4))
ax.contourf(across, up, has_twin, [-0.5, 0.5, 1.5], colors=[COLOURS["orange"], COLOURS["sky"]], alpha=0.35)
ax.axline((0, 0), slope=1, color=COLOURS["grey"], linestyle="--", linewidth=1)
for name, shown, side in [("model 1", model_1, "right"), ("model 2", model_2, "left")]:
    place = shown.transitions[0]["MD"] / vc, shown.transitions[1]["DM"] / v6
    ax.plot(*place, "o", color="black")
    ax.annotate(f"  {name}  ", place, ha=side, va="center")
ax.text(0.1, 1.52, "identifiable")
ax.text(0.1, 1.25, "has a twin")
ax.set(
    xlabel=r"$\alpha_9 / c$",
    ylabel=r"$\alpha_{11} / \alpha_6$",
    xlim=(0, 1.75),
    ylim=(0, 1.75),
    aspect="equal",
)
plt.show()

# %% [markdown]
# On the diagonal the two roots meet, and a model is its own twin.
#
# ## What this notebook verified
#
# With one match state, differences between letters isolate the paths through $M_1$, and determine everything on
# them. The paths through $D_1$ leave a quadratic, whose second root is a twin for about half of all models. Both
# theorems stand. Equations (25), (39) and (53) have slips that change no conclusion.

# %%
verified()

# %% [markdown]
# Whether longer models have twins too is the subject of [notebook 13](13_identifiability_theorem.ipynb), but first
# [notebook 12](12_learning_the_length.ipynb) trades exact probabilities for a finite sample.
#
# ## Exercises
#
# **Exercise 1 (routine).** What is the twin of the twin? Answer from the swap, then check it for model 1 and for
# symbolic transitions.

# %% tags=["solution"] jupyter={"source_hidden": true, "outputs_hidden": true}
# Trading two numbers twice puts them back.
assert one_match_twin(model_2) == model_1
assert same([twin[edge].xreplace(twin) for edge in (a3, a5, a11)], [a3, a5, a11])

# %% [markdown]
# **Exercise 2 (moderate).** The swap works because both insert states emit the same letters. Keep the transitions of
# models 1 and 2, but let $I_1$ prefer T. Predict the length of the shortest word that now tells them apart, and find
# one.

# %% tags=["solution"] jupyter={"source_hidden": true, "outputs_hidden": true}
# For one letter, Delta_1 and Delta_2 now weigh different insert rows, so they no longer cancel.
inserts = [["1/4"] * 4, ["1/5", "1/5", "1/5", "2/5"]]
pair = [ProfileHMM(m.transitions, m.match, inserts) for m in (model_1, model_2)]
assert len(equivalent(*pair).witness) == 1
assert pair[1].probability("T") - pair[0].probability("T") == differences("twin")[1] * sp.Rational(3, 20)

# %% [markdown]
# **Exercise 3 (hard).** Theorem 2.3 needs $\alpha_2 \ne \alpha_6$. Set $\alpha_2 = \alpha_6 = 0.6$ in model 1, and
# build a model with the same probabilities but different *emissions*. Hint: (46) is now redundant, so choose $b_9$
# freely and solve (45) for $b_1$.

# %% tags=["solution"] jupyter={"source_hidden": true, "outputs_hidden": true}
# Differences fix only the product of alpha_1 and q - 1/4. So a new alpha_1 rescales q - 1/4, and the other
# transitions follow from b_1 and b_9 as they did for the twin.
flat = point | {a2: point[a6], a4: point[a8]}
original = profile([flat[edge] for edge in alphas], model_1.match[0])
new = {a9: sp.Rational(31, 100)}
(new[a1],) = sp.solve(free(residuals[0]).subs(flat).subs(b9, new[a9]), b1)
new |= {a3: 1 - new[a1] - new[a9], a11: original.probability("") / new[a9]}
new[a5] = free(gamma).subs(flat) * new[a1] / new[a3]
new |= {a10: 1 - new[a5] - flat[a7], a12: 1 - new[a11]}
emissions = [quarter.doit() + (value - quarter.doit()) * flat[a1] / new[a1] for value in model_1.match[0]]
imitation = profile([(flat | new)[edge] for edge in alphas], emissions)
assert imitation.match != original.match and equivalent(original, imitation).equal
