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
# **Verified here.** Equations (23) to (53), and Theorems 2.2 and 2.3, are proved for all values of the parameters, and for
# any alphabet where they do not list its letters. Short words are sums over their paths, and words of any length follow by
# induction. The exported twin is checked word by word against the path sums of `hmmlib.reference`.

# %%
from functools import cache, partial, reduce

import matplotlib.pyplot as plt
import numpy as np
import sympy as sp

from hmmlib import ProfileHMM, equivalent
from hmmlib.derivation import (
    Formulas,
    Parameter,
    assume,
    claim,
    defined,
    equal,
    named,
    prove,
    same,
    show,
    table,
    that,
    unfolded,
    verified,
)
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
# the numbering below is inferred from equations (26) to (41). All of them are positive. The match state emits the letter $B$ with probability
# $q_B$. Both insert states emit each of the $K$ letters with probability $1/K$; the paper has DNA, and $K = 4$.

# %%
alpha = sp.IndexedBase("alpha", positive=True)
alphas = a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12 = [alpha[edge] for edge in range(1, 13)]
K = Parameter("K", integer=True, positive=True)
q = {letter: sp.Symbol(f"q_{letter}", real=True) for letter in "ACGTBE"}


def nodes(transitions):
    """The two nodes with these twelve transitions, in the paper's order."""
    a = dict(enumerate(transitions, 1))
    first = {"MM": a[1], "MI": a[3], "MD": a[9], "IM": a[5], "II": a[7], "ID": a[10]}
    last = {"MM": a[2], "MI": a[4], "IM": a[6], "II": a[8], "DM": a[11], "DI": a[12]}
    return [first, last]


def profile(transitions, match):
    return ProfileHMM(nodes(transitions), [match])


model = profile(alphas, [q[letter] for letter in "ACGT"])
model.plot(emissions=False)
plt.show()

# %% [markdown]
# The edges out of each state sum to 1, which leaves seven free transitions. The paper writes two of these sums down as (42) and (43).

# %% jupyter={"source_hidden": true}
sums = {a9: 1 - a1 - a3, a10: 1 - a5 - a7, a4: 1 - a2, a8: 1 - a6, a12: 1 - a11}
sum_rule = {edge: equal(edge, rest) for edge, rest in sums.items()}
claim("profile", 42, "definition", printed=sum_rule[a10], method="The edges out of $I_0$ sum to 1")
claim("profile", 43, "definition", printed=sum_rule[a12], method="The edges out of $D_1$ sum to 1")

# %% [markdown]
# A short word has only a few paths, so its probability needs no recursion: we list them and add. For a prefix such as `AT*` we add up the ways to write its
# letters, as in notebook 9, since the path is then sure to end. `P` is shown by its name, as in the paper, and `unfolded` writes it out.


# %%
@cache
def P(pattern, insert=()):
    arguments = nodes(alphas), [list(q.values())], insert or [1 / K] * len(q), "".join(q)
    if pattern.endswith("*"):
        weights, step, _ = reference.transfer_matrices(*arguments)
        value = sp.expand(sum(reduce(np.dot, [step[letter] for letter in pattern[:-1]], weights)))
    else:
        value = reference.probability_by_paths(pattern, *arguments)
    return named(rf"P(\texttt{{{pattern}}})" if pattern else r"P(\varnothing)", value)


table(["pattern", "probability"], [(P(pattern), unfolded(P(pattern))) for pattern in ["", "B", "B*"]])


# %% jupyter={"source_hidden": true}
def holds(number, left, right, given=(), note="", nonzero=False, also=()):
    """Prove an equation of the paper and, if it says so, that its right side is not 0."""
    fact = prove(equal(left, right), given)
    if nonzero:
        fact &= prove(sp.Ne(right, 0, evaluate=False), differ)
    claim(
        "profile",
        number,
        "holds",
        printed=fact,
        note=note,
        method="Proved from the sum over all paths",
        also=also,
    )


def agrees_with_library(pattern):
    """The library's value for DNA, which takes a star to be a geometric series."""
    dna = sums | {K: 4, q["G"]: 1 - q["A"] - q["C"] - q["T"]}
    return same(unfolded(P(pattern)).xreplace(dna), model.probability(pattern).xreplace(dna))


differ = [sp.Ne(q["A"], q["T"])]
holds(26, P("B"), a3 * a10 * a11 / K + a1 * q["B"] * a2 + a9 * a12 * a6 / K, also=agrees_with_library("A"))
holds(28, P("B*"), a1 * q["B"] + a3 / K + a9 * a12 / K, also=agrees_with_library("A*"))

# %% [markdown]
# ## What differences reveal
#
# A word of one letter has three paths: through $M_1$, through $I_0$ and $D_1$, or through $D_1$ and $I_1$. Here is the paper's trick.
# Only the first knows which letter was emitted, so a *difference* between two letters removes every path that avoids $M_1$.
# If the match state is not uniform, then two of its letters differ, and we may call them A and T.

# %%
ends, goes_on = P("A") - P("T"), P("A*") - P("T*")


def work_out(*expressions):
    table(["from the words", "in the model"], [(each, sp.factor(unfolded(each))) for each in expressions])


work_out(ends, goes_on, ends / goes_on)

# %% [markdown]
# In words: given that the first letter came from $M_1$, the word ends there with probability $\alpha_2$. That is our first transition.

# %% jupyter={"source_hidden": true}
contrast = q["A"] - q["T"]
holds(27, ends, a1 * contrast * a2, nonzero=True)
holds(29, goes_on, a1 * contrast, nonzero=True)
holds(30, a2, ends / goes_on, differ)

# %% [markdown]
# Now two letters. A difference in the first place pins that letter to $M_1$, so the second comes from $I_1$. Dividing by the same
# difference with an open end gives the chance of stopping after $I_1$.

# %%
first_place, first_place_open = P("AA") - P("TA"), P("AA*") - P("TA*")
work_out(first_place, first_place_open, first_place / first_place_open)

# %% [markdown]
# The paper gets there from the five paths of any two letters, which we call B and E.

# %% jupyter={"source_hidden": true}
through_match = a1 * q["B"] * a4 * a6 / K + a3 * a5 * q["E"] * a2 / K
holds(31, P("BE"), through_match + (a3 * a7 * a10 * a11 + a3 * a10 * a12 * a6 + a9 * a12 * a8 * a6) / K**2)
holds(32, first_place, a1 * contrast * a4 * a6 / K, nonzero=True)
holds(
    34,
    P("BE*"),
    a1 * q["B"] * a4 / K + a3 * a5 * q["E"] / K + (a3 * a7 + a3 * a10 * a12 + a9 * a12 * a8) / K**2,
    also=agrees_with_library("AT*"),
)
holds(35, first_place_open, a1 * contrast * a4 / K, nonzero=True)
holds(36, a6, first_place / first_place_open, differ)

# %% [markdown]
# A difference in the second place pins the first letter to $I_0$. Push the matched letter one place further, and the path must go once more round the loop
# at $I_0$. One more ratio is within reach, which the paper calls $\gamma$.

# %%
second_place, third_place = P("AA") - P("AT"), P("AAA") - P("AAT")
gamma = named(r"\gamma", K * second_place / ends)
work_out(second_place, third_place, K * third_place / second_place, gamma.formula)

# %% jupyter={"source_hidden": true}
holds(33, second_place, a3 * a5 * contrast * a2 / K, nonzero=True)
holds(37, third_place, a3 * a7 * a5 * contrast * a2 / K**2)
holds(38, a7, K * third_place / second_place, differ)
assert not same(a2 * a3, a1 * gamma)
holds(
    39,
    a3 * a5,
    a1 * gamma.formula,
    differ,
    r"Subscripts restored. Our copy of the text reads $\alpha_2 \alpha_3$ on the left, which is false. That copy garbles subscripts, and (45) and (46) use $\alpha_3 \alpha_5$, so we count no erratum.",
)

# %% [markdown]
# ## What is left: three equations
#
# We have $\alpha_2$, $\alpha_4$, $\alpha_6$, $\alpha_7$, $\alpha_8$ and $\gamma = \alpha_3\alpha_5/\alpha_1$.
# Differences cancel the paths through $D_1$, and can tell us nothing about them. So we turn to the
# lengths of words: none, one letter and two. $\varnothing$ is the empty word.

# %% jupyter={"source_hidden": true}
one_letter = a1 * a2 + a3 * a10 * a11 + a9 * a12 * a6
two_letters = a1 * a4 * a6 + a3 * a7 * a10 * a11 + a3 * a5 * a2 + a3 * a10 * a12 * a6 + a9 * a12 * a8 * a6
holds(40, P("?"), one_letter)
holds(41, P("??"), two_letters)
holds(
    44,
    a11,
    P("") / a9,
    note=r"Our copy of the text reads $\alpha_0$, which does not exist; (45) shows that $\alpha_9$ is meant.",
)

# %% [markdown]
# The empty word gives $\alpha_{11}$ in terms of $\alpha_9$, and $\gamma$ gives $\alpha_5$ in terms of $\alpha_1$ and $\alpha_3$. Put these and the row sums into
# the other two lengths. Only $\alpha_1$, $\alpha_3$ and $\alpha_9$ remain unknown.

# %%
eliminated = {a11: P("") / a9, a12: 1 - P("") / a9, a5: gamma * a1 / a3, a10: 1 - a7 - gamma * a1 / a3}
lengths = [one_letter.xreplace(eliminated), two_letters.xreplace(eliminated)]
show(P("?"), "=", lengths[0])

# %% jupyter={"source_hidden": true}
detour = a3 * (1 - a7) - gamma * a1  # This is alpha_3 alpha_10.
substituted = [*differ, sum_rule[a10], sum_rule[a12]]
holds(45, P("?"), a1 * a2 + detour * P("") / a9 + (a9 - P("")) * a6, substituted)
holds(
    46,
    P("??"),
    a4 * a6 * a1
    + a7 * P("") / a9 * detour
    + a6 * a8 * (a9 - P(""))
    + a6 * (1 - P("") / a9) * detour
    + gamma * a2 * a1,
    substituted,
)

# %% [markdown]
# The third equation is $\alpha_1 + \alpha_3 + \alpha_9 = 1$. The paper hands the system to Wolfram Alpha. We can see
# inside it. Write $b_1$ and $b_9$ for the unknown values of $\alpha_1$ and $\alpha_9$ in any model with the same
# probabilities as ours. Both equations hold $1/b_9$, so combine them to cancel it.

# %%
b1, b9 = sp.symbols("b_1 b_9", real=True)
measured = {name: sp.Dummy() for name in (P(""), P("?"), P("??"), gamma)}  # A rival shares these with us.
names = {dummy: name for name, dummy in measured.items()}
rival = {a1: b1, a3: 1 - b1 - b9, a9: b9, a4: sums[a4], a8: sums[a8]}
residuals = [
    sp.expand(sp.cancel((value - name).xreplace(measured).xreplace(rival)))
    for value, name in zip(lengths, [P("?"), P("??")], strict=True)
]
multiplier = sp.cancel(residuals[1].coeff(b9, -1) / residuals[0].coeff(b9, -1))
combined = sp.expand(residuals[1] - multiplier * residuals[0])
slope, constant = sp.factor(combined.coeff(b1)), sp.collect(combined.subs(b1, 0), list(names), sp.factor)
show(r"(46) - (", multiplier, r") \times (45):")
show(equal((slope * b1).xreplace(names), (-constant).xreplace(names)))

# %% [markdown]
# All of $b_9$ has gone. So the words give $\alpha_1$, unless $\alpha_2 = \alpha_6$ or $\gamma = \alpha_7$, which is $\alpha_3\alpha_5 = \alpha_1\alpha_7$.
#
# With $\alpha_1$ known, differences of single letters give the emissions. For DNA, three of them and a sum make four linear
# equations.

# %%
emissions = sp.ImmutableMatrix([q[letter] for letter in "ATGC"])
differences = [(P("A") - P(letter)) / (a1 * a2) for letter in "TGC"]
matrix = sp.ImmutableMatrix([*(sp.cancel(unfolded(each)) for each in differences), sum(emissions)]).jacobian(
    emissions
)
right_side = sp.ImmutableMatrix([*differences, 1])
show(matrix, emissions, "=", right_side, r",\qquad \det =", matrix.det())

# %% [markdown]
# The paper writes them as $M z^1 = p$. It divides the last entry of $p$ by $\alpha_1\alpha_2$ like the others, and should not.

# %% jupyter={"source_hidden": true}
for number, letter in [(47, "T"), (48, "G"), (49, "C")]:
    holds(number, P("A") - P(letter), a1 * (q["A"] - q[letter]) * a2)
dna_row = [equal(1, sum(emissions))]
claim("profile", 50, "definition", printed=dna_row[0], method="The emissions sum to 1")

printed_matrix = sp.ImmutableMatrix([[1, -1, 0, 0], [1, 0, -1, 0], [1, 0, 0, -1], [1, 1, 1, 1]])
holds(
    51,
    sp.MatMul(printed_matrix, emissions),
    right_side,
    dna_row,
    "The matrix on the left is the paper's $M$: it takes the emissions to what the words give.",
    also=that(printed_matrix.det() != 0, "it is invertible"),
)
claim("profile", 52, "definition", printed=equal(sp.MatrixSymbol("z^1", 4, 1), emissions))
p = sp.ImmutableMatrix([named(f"p_{row}", entry) for row, entry in enumerate(printed_matrix * emissions, 1)])
a_motif = {
    q[letter]: lambda _, tenths=tenths: sp.Rational(tenths, 10) for tenths, letter in enumerate("ACGT", 1)
}
a_motif[alpha] = lambda *_: sp.S.Half
claim(
    "profile",
    53,
    "corrected",
    printed=prove(equal(p, sp.ImmutableMatrix([*differences, 1 / (a1 * a2)])), dna_row, model=a_motif),
    derived=prove(equal(p, right_side), dna_row),
    misprint="The sum of the emissions is divided like the differences",
    note=r"This is $p = M z^1$. Its last entry must be 1, the sum of the emissions.",
)

# %% [markdown]
# That is Theorem 2.3. A parameter is identifiable if some formula gives it from the probabilities, and we now have the formulas. Each uses only
# those before it. The paper proves it for uniform inserts, and states it for any
# background $p$. For that, divide each word's probability by the $p$ of its letters, and call the result $R$. The paths that avoid $M_1$ then cancel as before,
# and $\gamma$ is the same ratio of differences in $R$.

# %% jupyter={"source_hidden": true}
row_sums = [equal(a1 + a3 + a9, 1), *(sum_rule[edge] for edge in (a10, a4, a8, a12))]
background = {letter: sp.Symbol(f"p_{letter}", positive=True) for letter in q}
not_background = [sp.Ne(q["A"] / background["A"], q["T"] / background["T"])]
regular = [*not_background, *row_sums, sp.Ne(a2, a6), sp.Ne(a3 * a5, a1 * a7)]


def R(pattern):
    letters = sp.prod(background.get(letter, 1) for letter in pattern)
    return named(rf"R(\texttt{{{pattern}}})", P(pattern, tuple(background.values())).formula / letters)


def draw(value, index):
    """Where the prover tests a statement, it draws seven transitions and completes the rows."""
    if alpha[index] in sums:
        return value(sums[alpha[index]])
    return sp.Rational(value.random.randint(1, 9), 10 if index in (2, 6, 11) else 20)


points = {alpha: draw}
in_R = {gamma: named(r"\gamma", (R("AA") - R("AT")) / (R("A") - R("T")))}
claim(
    "profile",
    "Theorem 2.3",
    "holds",
    printed=[
        prove(equal(a2, (R("A") - R("T")) / (R("A*") - R("T*"))), not_background),
        prove(equal(a6, (R("AA") - R("TA")) / (R("AA*") - R("TA*"))), not_background),
        prove(equal(a7, (R("AAA") - R("AAT")) / (R("AA") - R("AT"))), not_background),
        prove(equal(a1, (-constant / slope).xreplace(names).xreplace(in_R)), regular, model=points),
        prove(equal(q["B"] / background["B"], 1 + (R("B") - P("?")) / (a1 * a2))),
    ],
    note=r"The paper states it in words, and these formulas witness it. With one match state that is not background, the words determine $\alpha_2$, $\alpha_6$ and $\alpha_7$, and so $\alpha_4$ and $\alpha_8$. Only $\alpha_1$ and $q$ need the last two conditions. "
    r"Where our copy of the proof has $\alpha_2 \ne \alpha_3$, read $\alpha_2 \ne \alpha_6$, as in its opening lines.",
)

# %% [markdown]
# ## The second root
#
# One unknown remains, $b_9$, and (45) is a quadratic in it. One root must be our own $\alpha_9$. What is the other?


# %%
def free(expression):
    """In terms of the seven free transitions."""
    return sp.factor(unfolded(expression.xreplace(names)).xreplace(sums))


roots = sp.solve(free(residuals[0].subs(b1, a1)), b9)
(other_root,) = [root for root in roots if sp.cancel(root - sums[a9]) != 0]

c = named("c", a9 * (1 - a7) + a3 * a10)
assert same(other_root, free(a11 * c / a6))
show("b_9 =", a9, r"\quad\text{or}\quad b_9 =", free(other_root / c) * c, r",\qquad c =", c.formula)

# %% [markdown]
# We have named a combination $c$ that keeps coming up: $c/(1 - \alpha_7)$ is the probability that a path visits $D_1$.
# The other five transitions follow from $b_9$ by the equations that we used to eliminate them.

# %%
twin = {a9: other_root, a3: 1 - a1 - other_root, a11: P("") / other_root}
twin[a5] = gamma * a1 / twin[a3]
twin |= {a10: 1 - twin[a5] - a7, a12: 1 - twin[a11]}
twin = {edge: free(value) for edge, value in twin.items()}

swapped = {a9: a11 * c / a6, a11: a9 * a6 / c}
swapped |= {a12: 1 - swapped[a11], a3 * a10: c - (1 - a7) * swapped[a9]}
assert same([edges.xreplace(twin) for edges in swapped], [free(value) for value in swapped.values()])
table(["quantity", "in the twin"], swapped.items())

# %% [markdown]
# It is a swap, like the one in notebook 10. Given a deletion, nothing is inserted *before* it with probability
# $\alpha_9 (1-\alpha_7)/c$, and nothing *after* it with probability $\alpha_{11}$. Divide each by the exit
# probability of its insert state, to get $\alpha_9/c$ and $\alpha_{11}/\alpha_6$. The twin trades these two numbers.
#
# We export it. The library's `one_match_twin` applies it to a profile, and keeps the result if all its transitions are positive.

# %% jupyter={"source_hidden": true}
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
# Here is a model and its twin, the pair of [notebook 0](00_start_here.ipynb). The coloured edges differ. The paper proves its Theorem 2.2 with such a pair, in its
# Figure 5. Its equations show that they have $\alpha_7 = 0.3$ and $\alpha_6 = 0.6$, and that two products differ by $9/400$. Ours fits all those constants.

# %%
numbers = [sp.Rational(percent, 100) for percent in (10, 50, 60, 50, 30, 60, 30, 40, 30, 40, 45, 55)]
point = dict(zip(alphas, numbers, strict=True))
model_1 = profile(numbers, ["0.7", "0.1", "0.1", "0.1"]).exact
model_2 = one_match_twin(model_1)

_, axes = plt.subplots(1, 2, figsize=(8.6, 3.6))
for ax, shown, other, title in zip(
    axes, (model_1, model_2), (model_2, model_1), ("Model 1", "Model 2"), strict=True
):
    shown.plot(ax, highlight=other).set_title(title)
plt.show()

# %% [markdown]
# ## Words of every length
#
# So far the twin only matches a few short words. For the rest we follow any word $w$, letter by letter. Let $f(S, k)$ be the weight of the paths that stand in the
# state $S$ after its first $k$ letters, $w_{1:k}$. This is notebook 9's forward step, for our four states.

# %% jupyter={"source_hidden": true}
k, j = sp.symbols("k j", integer=True)
q_w = sp.IndexedBase("q_w", real=True)
alpha_primed = sp.IndexedBase(r"\alpha'", real=True)
primed = {edge: alpha_primed[edge.indices] for edge in twin}


def emitted(k):
    return named("q_{w_{%s}}", q_w[k], k)


def weight(transitions, state, value, k):
    """The reference's weight of a state after k letters. Each place has a letter of its own."""
    word = "abcdefghijklmnopqrstuvwxyz"[:k]
    at_point = nodes(map(value, transitions))
    match = [value(q_w[place]) for place in range(1, k + 1)]
    weights, step, stop = reference.transfer_matrices(at_point, [match], [value(1 / K)] * k, word)
    for letter in word:
        weights = weights @ step[letter]
    begin, in_I0, in_M1, in_I1 = weights
    in_D1 = begin * at_point[0]["MD"] + in_I0 * at_point[0]["ID"]
    return {"I_0": in_I0, "M_1": in_M1, "D_1": in_D1, "I_1": in_I1, "End": weights @ stop}[state]


def forward(transitions, mark):
    """A model's forward weights, by state, and their definition."""
    a = dict(enumerate(transitions, 1))

    def declare(state, template):
        function = defined(f"f{mark}_{state}", partial(weight, transitions, state))
        return lambda k: named(template, function(k), k)

    I0, M1, D1, I1 = (declare(state, rf"f{mark}({state},\, %s)") for state in ["I_0", "M_1", "D_1", "I_1"])
    End, first = declare("End", rf"P{mark}(w_{{1:%s}})"), sp.KroneckerDelta(k, 0)
    define = partial(assume, "the forward recursion")
    start = define(equal(I0(0), 0) & equal(M1(0), 0) & equal(I1(0), 0))
    step = define(
        equal(I0(k + 1), (a[3] * first + a[7] * I0(k)) / K)
        & equal(M1(k + 1), emitted(k + 1) * (a[1] * first + a[5] * I0(k)))
        & equal(D1(k), a[9] * first + a[10] * I0(k))
        & equal(I1(k + 1), (a[4] * M1(k) + a[8] * I1(k) + a[12] * D1(k)) / K)
        & equal(End(k), a[2] * M1(k) + a[6] * I1(k) + a[11] * D1(k)),
        [k >= 0],
    )
    return {"I_0": I0, "M_1": M1, "I_1": I1, "End": End}, [start, step]


f, recursion = forward(alphas, "")
f2, recursion2 = forward([primed.get(edge, edge) for edge in alphas], "'")
recursion[1]

# %% [markdown]
# A prime marks a second model. Let it share with ours what we found that the words determine: $q$, $\alpha_1$, $\alpha_2$, $\alpha_4$, $\alpha_6$, $\alpha_7$, $\alpha_8$ and the
# product $\alpha_3\alpha_5$. It need not be the twin. In either model, a path stays in $I_0$ by going round its loop. So both reach $M_1$ with the same weight.

# %% jupyter={"source_hidden": true}
shared = [equal(primed[a3] * primed[a5], a3 * a5)]
looping = [
    prove(equal(weights["I_0"](k), entering * a7 ** (k - 1) / K**k), [k >= 1], rules, induction=k)
    for weights, entering, rules in [(f, a3, recursion), (f2, primed[a3], recursion2)]
]
both = [*recursion, *recursion2, *looping]
same_match = prove(
    looping[0].statement & equal(f2["M_1"](k), f["M_1"](k)),
    [k >= 1, *shared],
    both,
    name="the paths through the match state",
)
same_match

# %% [markdown]
# The two models can differ only on the paths through $D_1$. Those insert all $k$ letters before the deletion, or all after it, or some on each side. Each kind has
# its own product of transitions, and we write $\Delta_1$, $\Delta_2$ and $\Delta_3$ for how much larger these are in the second model.

# %%
products = [a3 * a10 * a11, a9 * a12 * a6, a3 * a10 * a12]
D1, D2, D3 = (named(rf"\Delta_{i}", each.xreplace(primed) - each) for i, each in enumerate(products, 1))
splits = sp.Sum(a7**j * a8 ** (k - 2 - j), (j, 0, k - 2))
change = (D1 * a7 ** (k - 1) + D2 * a8 ** (k - 1) + a6 * D3 * splits) / K**k
table(["difference", "of the product"], zip([D1, D2, D3], products, strict=True))

# %% [markdown]
# Only $I_1$ needs an induction, as it collects the last two kinds. Then add the edges into End.

# %% jupyter={"source_hidden": true}
in_last_gap = prove(
    equal(f2["I_1"](k), f["I_1"](k) + (D2 * a8 ** (k - 1) / a6 + D3 * splits) / K**k),
    [k >= 1, *shared],
    [*both, same_match],
    induction=k,
)
difference = prove(
    equal(f2["End"](k), f["End"](k) + change),
    [k >= 1, *shared],
    [*both, same_match, in_last_gap],
    name="any two such models",
)
difference

# %% [markdown]
# Now let the second model be the twin, as in our table. Its three differences obey two relations, and the sum over the splits is geometric.

# %% jupyter={"source_hidden": true}
is_twin = [
    *(equal(edges.xreplace(primed), value) for edges, value in swapped.items()),
    sum_rule[a8],
    sum_rule[a12],
]
twin_points = points | {alpha_primed: lambda value, index: value(twin[alpha[index]])}
balance = prove(equal(D1, -D2) & equal(a6 * D3, (a7 - a8) * D2), [*is_twin, a7 < 1], model=twin_points)
geometric = prove(equal((a7 - a8) * splits, a7 ** (k - 1) - a8 ** (k - 1)), [k >= 1])
cancelling = prove(
    balance.statement & geometric.statement,
    [*balance.given, k >= 1],
    [balance, geometric],
    name="the twin's differences",
)
cancelling

# %% [markdown]
# Put these into the difference, and everything cancels, for every $k$. The paper checks this for its pair, with $k = 1$, $k = 2$ and $k \ge 3$ in turn. It has the numbers 0.6, 0.3 and 0.4 for
# $\alpha_6$, $\alpha_7$ and $\alpha_8$, and we prove its equations for any model and its twin. The last of them has lost two factors on the way.


# %% jupyter={"source_hidden": true}
def compared(size, formula, given=()):
    """The difference in probability is `formula`, and for the twin that is 0."""
    gap = f2["End"](size) - f["End"](size)
    vanishes = prove(equal(formula, 0), [*balance.given, *given], [cancelling])
    return prove(equal(gap, formula), [*shared, *given], [difference]) & vanishes


claim("profile", 23, "holds", printed=compared(1, (D1 + D2) / K))
claim("profile", 24, "holds", printed=compared(2, (a7 * D1 + a6 * D3 + a8 * D2) / K**2))
our_pair = twin_points | {alpha: lambda _, index: point[alpha[index]], K: lambda _: 4}
claim(
    "profile",
    25,
    "corrected",
    printed=prove(
        equal(f2["End"](k) - f["End"](k), D1 * a7 ** (k - 1) + D2 * a8 ** (k - 1) + D3 * splits / K**k),
        [*shared, *balance.given, k >= 3],
        model=our_pair,
    ),
    derived=compared(k, change, [k >= 3]),
    counterexample="The pair of twins drawn in notebook 11, on any word of three letters",
    misprint="Two factors are lost from the difference of the twins",
    note=r"The factor $K^{-k}$ belongs to all three terms, and the third lacks $\alpha_6$. The conclusion, that the difference is 0, stands.",
)

# %% [markdown]
# The empty word agrees too, since the twin keeps $\alpha_9\alpha_{11}$. That proves Theorem 2.2. The path sums for the library's twin, and the exact test of
# [notebook 14](14_profile_tools.ipynb), confirm it for our pair.

# %% jupyter={"source_hidden": true}
no_change = prove(equal(change, 0), [*balance.given, k >= 1], [cancelling])
agree = partial(prove, equal(f2["End"](k), f["End"](k)), model=twin_points)
on_letters = agree([*shared, *balance.given, k >= 1], [difference, no_change])
on_empty = prove(equal(f2["End"](0), f["End"](0)), balance.given, both, twin_points)
path_sums = [
    [reference.probability_by_paths(word, each.transitions, each.match) for word in reference.words(3)]
    for each in (model_1, model_2)
]
claim(
    "profile",
    "Theorem 2.2",
    "holds",
    printed=agree([*shared, *balance.given, k >= 0], [on_letters, on_empty]),
    also=[
        that(
            model_1 != model_2 and equivalent(model_1, model_2).equal,
            "two different valid models are equivalent",
        ),
        same(*path_sums, "their words of up to 3 letters"),
    ],
    note="The paper states it in words, and this equation witnesses it: a model and its twin agree on every word. In the pair drawn above both are valid, and they differ. So the standard profile with one match state is not identifiable.",
)

# %% [markdown]
# ## Which models have a twin?
#
# The second root is a model only if its transitions are positive. The table of the twin shows two that can fail: $\alpha'_{12}$, and the product
# $\alpha'_3\alpha'_{10}$. The others follow, because $\alpha'_3 (1 - \alpha_7) = \alpha_3\alpha_5 + \alpha'_3\alpha'_{10}$. How often are both positive? Draw each
# row of transitions uniformly at random, and count.

# %%
rng = np.random.default_rng(11)
(v1, v3, v9), (v5, v7, v10) = rng.dirichlet([1, 1, 1], (2, 200_000)).transpose(0, 2, 1)
v6, v11 = rng.uniform(size=(2, 200_000))
valid = np.min(one_match.twin(v1, v3, v5, v6, v7, v11), axis=0) > 0
predicted = (v11 * (1 - v7) < v6) & (v9 * v6 < v9 * (1 - v7) + v3 * v10)
print(f"{valid.mean():.0%} of random models have a twin")

# %% jupyter={"source_hidden": true}
in_twin = {edges: named(sp.latex(edges.xreplace(primed)), edges.xreplace(twin)) for edges in swapped}
factored = swapped | {a3 * a10: (a6 - a11 * (1 - a7)) * c / a6, a12: (c - a9 * a6) / c}
claim(
    "new",
    "The twin of one match state",
    "holds",
    printed=[
        prove(equal(in_twin[edges], value), [*row_sums, a7 < 1], model=points)
        for edges, value in factored.items()
    ],
    also=that(valid == predicted, "the two inequalities decide validity in 200,000 random models"),
    note=r"So the twin is a valid model just when $\alpha_{11} (1 - \alpha_7) < \alpha_6$ and $\alpha_9 \alpha_6 < c$. Under the conditions of Theorem 2.3 there is no third model, as a quadratic has two roots.",
)

# %% [markdown]
# In the other half the second root is no model at all, and the parameters *are* identifiable. For a picture, start from
# model 1 and vary only the two numbers that the twin trades. The twin of a model is then its mirror image in the
# diagonal. The models fill a rectangle that is not a square, so some have their image outside it.

# %% jupyter={"source_hidden": true}
u1, u6, u7, uc, u35 = (float(free(value).subs(point)) for value in (a1, a6, a7, c, a3 * a5))
across, up = np.meshgrid(np.linspace(0, 1 / (1 - u7), 300)[1:-1], np.linspace(0, 1 / u6, 300)[1:-1])
u3 = 1 - u1 - across * uc
has_twin = np.min(one_match.twin(u1, u3, u35 / u3, u6, u7, up * u6), axis=0) > 0

_, ax = plt.subplots(figsize=(4, 4))
ax.contourf(across, up, has_twin, [-0.5, 0.5, 1.5], colors=[COLOURS["orange"], COLOURS["sky"]], alpha=0.35)
ax.axline((0, 0), slope=1, color=COLOURS["grey"], linestyle="--", linewidth=1)
for name, shown, side in [("model 1", model_1, "right"), ("model 2", model_2, "left")]:
    place = shown.transitions[0]["MD"] / uc, shown.transitions[1]["DM"] / u6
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
# theorems and all the equations are proved, with (25) and (53) mended. Those two slips change no conclusion. We worked from the paper of 2018, and its journal
# version of 2021, of which we saw only the abstract, may already mend them.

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
assert pair[1].probability("T") - pair[0].probability("T") == (products[1].xreplace(twin) - products[1]).subs(
    point
) * sp.Rational(3, 20)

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
quarter = sp.Rational(1, 4)
rescaled = [quarter + (value - quarter) * flat[a1] / new[a1] for value in model_1.match[0]]
imitation = profile([(flat | new)[edge] for edge in alphas], rescaled)
assert imitation.match != original.match and equivalent(original, imitation).equal
