# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 10. Profiles without deletions
#
# A friend hides a profile HMM that has no delete states, and will tell you the exact probability of any word
# or pattern. How many match states does it have? That is easy to guess: ask for ever longer words until one is
# possible. Can you also find every transition and emission, though you never see which letters were inserted?
# A model is **identifiable** when you can: when no other model gives all words the same probabilities.
#
# **Goals.** Follow section 2.2 of Pattabiraman and Warnow (2018) from the shortest words to the last
# transition. Repair the proof of its Theorem 2.1, turn the proof into a fast algorithm, and find out exactly
# when a model without deletions is identifiable.
#
# **Prerequisites.** [Notebook 9](09_profile_probabilities.ipynb), for profiles and the patterns `?` and `*`.
# Two linear equations in two unknowns. [Notebook 0](00_start_here.ipynb) says how to read a claim.
#
# **Time.** About 75 minutes.
#
# **Verified here.** Equations (1) to (22) and Theorem 2.1. Each printed form is compared with a probability
# computed from the model, with symbolic parameters, for up to four match states. The exported formulas must
# then recover hidden models exactly from the probabilities of `hmmlib.reference`.

# %%
from collections import defaultdict
from fractions import Fraction
from functools import cache, partial
from itertools import product

import matplotlib.pyplot as plt
import numpy as np
import sympy as sp

from hmmlib import ProfileHMM, equivalent, recover_profile
from hmmlib.derivation import Formulas, claim, same, show, table, that, verified
from hmmlib.plots import use_style
from hmmlib.reference import profiles as reference

use_style()
formulas = Formulas("no_deletions", notebook="10_no_deletions")

# %% [markdown]
# ## The model
#
# Between two match states lies a **gap**, and two numbers describe it. The path goes from $M_{k-1}$ straight to
# $M_k$ with probability $x_k$. Otherwise it enters $I_{k-1}$, which it leaves with probability $y_k$ after each
# inserted letter. Begin counts as $M_0$ and End as $M_{n+1}$, so $n$ match states have $n+1$ gaps. All $x_k$
# and $y_k$ lie strictly between 0 and 1.
#
# $M_k$ emits the letter $\alpha$ with probability $q_{k\alpha}$, which the paper calls $z^k_\alpha$. Every insert
# state emits $p_\alpha$. The paper takes $p_\alpha = 1/4$, and so do we until we export. Here is the model of
# its Figure 2, for $n = 3$.

# %%
x, y, q = sp.IndexedBase("x"), sp.IndexedBase("y"), sp.IndexedBase("q")
A, C, G, T = sp.symbols("A C G T")
i, j, k, m, n = sp.symbols("i j k m n", integer=True)


def no_delete(gaps, match, insert=None, alphabet="ACGT"):
    """The profile with these pairs (x, y) and these match rows."""
    nodes = [{"MM": x, "MI": 1 - x, "IM": y, "II": 1 - y} for x, y in gaps]
    return ProfileHMM(nodes, match, insert, alphabet)


@cache
def symbolic(n, insert=None):
    match = [[q[k, A], q[k, C], 1 - q[k, A] - q[k, C] - q[k, T], q[k, T]] for k in range(1, n + 1)]
    return no_delete([(x[k], y[k]) for k in range(1, n + 2)], match, insert)


symbolic(3).plot(emissions=False)
plt.show()

# %% [markdown]
# Three small tools serve the whole notebook. `P` computes a pattern's probability from the model, `named` is
# its name in an equation, and `at` turns a formula for general $n$ into the case that we want to test. The
# quarter is kept unevaluated, so that sympy prints the paper's equations as the paper writes them.

# %%
quarter = sp.UnevaluatedExpr(sp.Rational(1, 4))


def P(pattern, n, insert=None):
    return sp.expand(symbolic(n, insert).probability(pattern))


def named(pattern):
    return sp.Symbol(rf"P(\texttt{{{pattern}}})")


def at(formula, **sizes):
    return formula.subs({sp.Symbol(name, integer=True): size for name, size in sizes.items()}).doit()


# %% [markdown]
# ## The shortest words give the length and the emissions
#
# Every path visits all $n$ match states. So the shortest words have $n$ letters, and only one path emits them:
# the one with no insertion. Ask for such a word with an A in one place.

# %%
table(["pattern", "probability, for $n = 3$"], [(f"`{w}`", P(w, 3)) for w in ["??", "???", "A??", "?A?"]])

# %% [markdown]
# The path has $n+1$ edges, because it must also go from $M_n$ to End. The paper's product stops one short. Here
# and below, $\texttt{?}^{i}$ stands for $i$ question marks.


# %%
def shortest(n, i, letter):
    """The probability of a word of n letters with `letter` in place i."""
    return P("?" * (i - 1) + letter + "?" * (n - i), n)


def check_shortest(formula):
    places = [(n, i) for n in range(1, 5) for i in range(1, n + 1)]
    return same([at(formula, n=n, i=i) for n, i in places], [shortest(n, i, "A") for n, i in places])


# %% [markdown]
# We test the product with $n$ factors, as printed, and with $n + 1$.

# %%
with_A, with_B = (
    sp.Symbol(rf"P(\texttt{{?}}^{{i-1}}{b}\,\texttt{{?}}^{{n-i}})") for b in (r"\texttt{A}", "B")
)
printed, derived = (sp.Eq(with_A, q[i, A] * sp.Product(x[j], (j, 1, last))) for last in (n, n + 1))
claim(
    "profile",
    1,
    "corrected",
    printed=printed,
    derived=derived,
    as_printed=check_shortest(printed.rhs),
    as_derived=check_shortest(derived.rhs),
    method="Symbolic probabilities, every place in models of 1 to 4 match states",
    note="The product omits $x_{n+1}$, the edge from the last match state to End. It cancels in (2).",
)

# %% [markdown]
# The slip does no harm yet. Divide by the total probability of the shortest words, and all the $x_k$ cancel.

# %%
places = [(n, i) for n in range(1, 5) for i in range(1, n + 1)]
ratios = [sp.cancel(shortest(n, i, "A") / sum(shortest(n, i, b) for b in "ACGT")) for n, i in places]
claim(
    "profile",
    2,
    "holds",
    printed=rf"q_{{i,A}} = \frac{{{sp.latex(with_A)}}}{{\sum_B {sp.latex(with_B)}}}",
    as_printed=same(ratios, [q[i, A] for _, i in places]),
    method="Symbolic probabilities, every place in models of 1 to 4 match states",
    note="The factor missing from (1) cancels.",
)

# %% [markdown]
# ## The first letter gives $x_1$
#
# We now know $n$ and every $q_{k\alpha}$. The first letter of a word comes from $M_1$ or from $I_0$, so its
# distribution is a mixture of two rows that we know. The mixing weight is $x_1$. Several equations now give
# the probability of a pattern, so one helper tests them all.


# %%
def claim_pattern(number, pattern, formula, lengths, note=""):
    """Claim that `formula` is the probability of `pattern` for each of these numbers of match states."""
    claim(
        "profile",
        number,
        "holds",
        printed=sp.Eq(named(pattern), formula),
        as_printed=same([formula] * len(lengths), [P(pattern, n) for n in lengths]),
        method=f"Symbolic probabilities for {lengths[0]} to {lengths[-1]} match states",
        note=note,
    )


# %%
def mixture(weight, k, letter):
    """A letter that comes from M_k with probability `weight`, and is inserted otherwise."""
    return weight * q[k, letter] + (1 - weight) * quarter


claim_pattern(3, "A*", mixture(x[1], 1, A), [1, 2, 3, 4])
(first,) = sp.solve(sp.Eq(named("A*"), P("A*", 3)), x[1])
show("x_1 =", first)

# %% [markdown]
# The denominator is the theme of the whole proof. What a match state reveals is its *difference* from the
# background, $d_{k\alpha} = q_{k\alpha} - p_\alpha$. If $d_{1A} = 0$ we use another letter. If $d_1$ is zero for
# every letter, we call $M_1$ a **background state**, and the first letter says nothing about $x_1$.
#
# ## The second letter gives $x_2$ and $y_1$
#
# The second letter follows either $M_1$ or $I_0$. That brings in two new unknowns, so we ask two questions.

# %%
for number, letter in [(4, A), (5, T)]:
    second = x[1] * mixture(x[2], 2, letter) + (1 - x[1]) * mixture(y[1], 1, letter)
    claim_pattern(number, f"?{letter}*", second, [2, 3, 4])

# %% [markdown]
# With $x_1$ known, both are linear in $w = (x_2, y_1)$. Sympy can split any such pair into a matrix times $w$
# and a known remainder. The paper writes the system as $p^{(1)} = M^{(1)} w^{(1)}$. (With a superscript, $p$
# is not the background, nor $M$ a match state.)


# %%
def linear_system(patterns, unknowns, n, insert=None):
    """The matrix M and the vector r for which the probabilities of `patterns` are M w + r."""
    matrix, minus_rest = sp.linear_eq_to_matrix([P(w, n, insert) for w in patterns], unknowns)
    return matrix.applyfunc(sp.factor), -minus_rest


def d(k, letter):
    return q[k, letter] - quarter


show(r"M^{(1)} =", linear_system(["?A*", "?T*"], [x[2], y[1]], 3)[0])

# %% [markdown]
# The paper gives the matrix, the unknowns and the left side a number each. It does so twice, so we write the three
# claims once.


# %%
def claim_system(number, prime, patterns, typed_matrix, typed_side):
    """Claim the matrix of one of the paper's systems, and then its unknowns and its left side."""
    matrix, rest = linear_system(patterns, [x[2], y[1]], 3)
    side = sp.Matrix([named(w) for w in patterns]) - rest
    M, p = sp.MatrixSymbol(f"M^{{(1){prime}}}", 2, 2), sp.MatrixSymbol(f"p^{{(1){prime}}}", 2, 1)
    enter = partial(claim, "profile", method="Linear parts of symbolic probabilities, n = 3")
    enter(number, "holds", printed=sp.Eq(M, typed_matrix), as_printed=same(typed_matrix, matrix))
    enter(number + 1, "definition", printed=r"w^{(1)} = (x_2,\; y_1)^\top", method="Names the unknowns")
    enter(number + 2, "holds", printed=sp.Eq(p, typed_side), as_printed=same(typed_side, side))
    return matrix


# %% [markdown]
# Here are (6) to (8), typed from the paper.

# %%
_ = claim_system(
    6,
    "",
    ["?A*", "?T*"],
    sp.Matrix([[x[1] * d(2, b), (1 - x[1]) * d(1, b)] for b in (A, T)]),
    sp.Matrix([named("?A*") - quarter, named("?T*") - quarter]),
)

# %% [markdown]
# The columns of $M^{(1)}$ are multiples of $d_2$ and $d_1$. Some pair of letters gives an invertible matrix unless
# $d_1$ and $d_2$ are parallel. That is no exotic case: it happens whenever two neighbouring match states have the
# same emissions. Then a single letter cannot tell "$M_2$ on time" from "$M_1$ one place late".
#
# The paper's remedy is to look at two letters together. $M_2$ on time comes after a matched letter, and $M_1$
# late comes after an inserted one.

# %%
after_match = x[1] * q[1, A] * x[2] * q[2, A] + x[1] * q[1, A] * (1 - x[2]) * quarter
after_insert = (1 - x[1]) * quarter * y[1] * q[1, A] + (1 - x[1]) * quarter * (1 - y[1]) * quarter
claim_pattern(9, "AA*", after_match + after_insert, [2, 3, 4])

pair_row = [x[1] * q[1, A] * d(2, A), (1 - x[1]) * quarter * d(1, A)]
pair_rest = x[1] * q[1, A] * quarter + (1 - x[1]) * quarter**2
claim_pattern(10, "AA*", pair_row[0] * x[2] + pair_row[1] * y[1] + pair_rest, [2, 3, 4])

# %% [markdown]
# Put that row in place of the one for T, and we have the paper's second system.

# %%
one_letter_twice = claim_system(
    11,
    "'",
    ["?A*", "AA*"],
    sp.Matrix([[x[1] * d(2, A), (1 - x[1]) * d(1, A)], pair_row]),
    sp.Matrix([named("?A*") - quarter, named("AA*") - pair_rest]),
)

# %% [markdown]
# When can the new system be solved? Look at its determinant.

# %%
show(r"\det M^{(1)\prime} =", sp.factor(one_letter_twice.det()))

# %% [markdown]
# It needs one letter at which *both* states differ from the background. The paper assumes such a letter without
# saying why there is one, but the reason is short. We only come here when $d_1$ and $d_2$ are parallel, and two
# parallel non-zero vectors are non-zero in the same places. One of the two systems always works.
#
# ## One step at a time
#
# The same idea moves along the model. Letter $m$ should give $x_m$ and $y_{m-1}$. To see why, list every way to
# emit the first $m$ letters. We call each an **opening**. At each step the path either advances or inserts.


# %%
def openings(m):
    """Each list of states that can emit the first m letters, with the probability of its edges."""
    if m == 0:
        yield [("M", 0)], 1
        return
    for states, weight in openings(m - 1):
        kind, k = states[-1]
        advance = x[k + 1] if kind == "M" else y[k + 1]
        yield [*states, ("M", k + 1)], weight * advance
        yield [*states, ("I", k)], weight * (1 - advance)


def written(states):
    return "$" + r"\,".join(f"{kind}_{k}" for kind, k in states[1:]) + "$"


table(["states", "probability"], [(written(states), weight) for states, weight in openings(3)])

# %% [markdown]
# Only the first four rows hold $x_3$ or $y_2$. They begin in one of two ways: all matches, or all matches and then
# one insertion. The paper calls the probabilities of these beginnings $p^{(\text{match}:i)}$ and
# $p^{(\text{insrt}:j)}$, for the direct paths to $M_i$ and to $I_j$. Its formula for the second is off by one.


# %%
def check_direct(formula):
    """Compare with the only opening that reaches I_j in j + 1 steps."""
    direct = [next(w for states, w in openings(j + 1) if states[-1] == ("I", j)) for j in (1, 2, 3)]
    return same([at(formula, j=j) for j in (1, 2, 3)], direct)


to_match = sp.Product(x[k], (k, 1, j))
to_insert, to_insert_printed = to_match * (1 - x[j + 1]), sp.Product(x[k], (k, 1, j - 1)) * (1 - x[j])
name = sp.Symbol(r"p^{(\text{insrt}:j)}")
claim(
    "profile",
    "Path to an insert state",
    "corrected",
    printed=sp.Eq(name, to_insert_printed),
    derived=sp.Eq(name, to_insert),
    as_printed=check_direct(to_insert_printed),
    as_derived=check_direct(to_insert),
    method="Enumeration of paths, j = 1 to 3",
    note="The unnumbered probability of the direct path to $I_j$, before Theorem 2.1, is that of the path to $I_{j-1}$.",
)

# %% [markdown]
# The paper gathers all the other openings into a term $g_m(B)$, for any letter $B$: letter $m$ is $B$, it does not come from $M_m$ or
# $I_{m-1}$, and letter $m-1$ does not come from $I_{m-2}$. The induction works only if $g_m$ holds nothing that is
# still unknown. The paper does not show this. The reason is that each of these openings has an insertion among its
# first $m-2$ letters, and so lags too far behind to use $x_m$ or $y_{m-1}$.


# %%
def g(m, letter):
    return sum(
        weight * (q[states[m][1], letter] if states[m][0] == "M" else quarter)
        for states, weight in openings(m)
        if states[m] not in [("M", m), ("I", m - 1)] and states[m - 1] != ("I", m - 2)
    )


for step in range(3, 7):
    found_earlier = {x[k] for k in range(1, step)} | {y[k] for k in range(1, step - 1)}
    assert {v for v in g(step, A).atoms(sp.Indexed) if v.base != q} <= found_earlier
show("g_3(A) =", g(3, A))

# %% [markdown]
# Adding the two direct beginnings to $g_m$ gives equations (14) to (16). They are right if $p^{(\text{insrt}:j)}$ means what its words say, and wrong with its
# printed formula.

# %%
rest, matched, inserted = map(sp.Symbol, ["g_m", r"p^{(\text{match}:m-1)}", r"p^{(\text{insrt}:m-2)}"])


def check_step(formula, letters, direct):
    cases = [(step, b) for step in (2, 3, 4) for b in letters]
    meaning = {matched: to_match.subs(j, m - 1), inserted: direct.subs(j, m - 2)}
    values = [at(formula.subs(meaning), m=step).subs(B, b).subs(rest, g(step, b)) for step, b in cases]
    return same(values, [P("?" * (step - 1) + f"{b}*", 4) for step, b in cases])


# %% [markdown]
# Equation (14) is for any letter, and (15) and (16) repeat it for A and T.

# %%
B = sp.Symbol("B")
for number, letter, letters in [(14, B, [A, C, T]), (15, A, [A]), (16, T, [T])]:
    formula = rest + matched * mixture(x[m], m, letter) + inserted * mixture(y[m - 1], m - 1, letter)
    claim(
        "profile",
        number,
        "conditional",
        printed=sp.Eq(sp.Symbol(rf"P(\texttt{{?}}^{{m-1}}{letter}\texttt{{*}})"), formula),
        as_printed=check_step(formula, letters, to_insert),
        without_condition=check_step(formula, letters, to_insert_printed),
        condition=r"$p^{(\text{insrt}:j)} = x_1 \cdots x_j (1 - x_{j+1})$, and not the formula printed for it",
        method="$g_m$ by enumeration of paths, against symbolic probabilities for n = 4 and m = 2 to 4",
        note="The equation is right. The slip is in the formula for the path to an insert state, before Theorem 2.1.",
    )

# %% [markdown]
# The matrices of the general step are those of the second letter, times the probability
# $c_0 = x_1 \cdots x_{m-2}$ of arriving without an insertion. Equation (17) already uses the correct insert path.
# Equation (18) leaves out $c_0$.


# %%
def check_matrix(formula, ends):
    """Compare with the system whose patterns have `ends` in places m - 1 and m."""
    systems = [
        linear_system([f"{'?' * (m - 2)}{end}*" for end in ends], [x[m], y[m - 1]], 4) for m in (2, 3, 4)
    ]
    return same([at(formula, m=m) for m in (2, 3, 4)], [matrix for matrix, _ in systems])


c0 = sp.Product(x[i], (i, 1, m - 2))
plain = sp.ImmutableMatrix([[x[m - 1] * d(m, b), (1 - x[m - 1]) * d(m - 1, b)] for b in (A, T)])
paired = sp.ImmutableMatrix([plain[0, :], [plain[0, 0] * q[m - 1, A], plain[0, 1] * quarter]])

# %% [markdown]
# `plain` is the system for two single letters, and `paired` the one that looks at two letters together.

# %%
method = "Linear parts of symbolic probabilities, n = 4 and m = 2 to 4"
claim(
    "profile",
    17,
    "holds",
    printed=rf"M^{{(m-1)}} = c_0 {sp.latex(plain)}",
    as_printed=check_matrix(c0 * plain, ["?A", "?T"]),
    method=method,
    note=r"Here $c_0 = x_1 \cdots x_{m-2}$.",
)
claim(
    "profile",
    18,
    "corrected",
    printed=rf"M^{{(m-1)\prime}} = {sp.latex(paired)}",
    derived=rf"M^{{(m-1)\prime}} = c_0 {sp.latex(paired)}",
    method=method,
    as_printed=check_matrix(paired, ["?A", "AA"]),
    as_derived=check_matrix(c0 * paired, ["?A", "AA"]),
    note=r"The factor $c_0 = x_1 \cdots x_{m-2}$ of (17) is missing. Whether the matrix is invertible does not depend on it.",
)

# %% [markdown]
# ## The end of the model
#
# After letter $n$ we have $x_1, \dots, x_n$ and $y_1, \dots, y_{n-1}$. Three numbers remain: $y_n$, $x_{n+1}$ and
# $y_{n+1}$. The paper finds $y_n$ from the words of length $n+1$, and never mentions the other two. A word of that
# length has exactly one inserted letter, in any one of the $n+1$ gaps. Compare it with the shortest words:

# %%
one_longer = sp.expand(P("???", 2) / P("??", 2))
show(named("???") / named("??"), "=", sp.collect(one_longer, [y[1], y[2], y[3]]))

# %% [markdown]
# Each gap adds its **insertion odds** $(1 - x_k) y_k / x_k$, the odds of one inserted letter against none. Equation
# (19) forgets the last gap, in both its sum and its product.


# %%
def check_longer(formula):
    return same([at(formula, n=n) for n in range(1, 5)], [P("?" * (n + 1), n) for n in range(1, 5)])


printed, derived = (
    sp.Eq(
        sp.Symbol(r"P(\texttt{?}^{n+1})"),
        sp.Product(x[j], (j, 1, last)) * sp.Sum((1 - x[i]) * y[i] / x[i], (i, 1, last)),
    )
    for last in (n, n + 1)
)
claim(
    "profile",
    19,
    "corrected",
    printed=printed,
    derived=derived,
    as_printed=check_longer(printed.rhs),
    as_derived=check_longer(derived.rhs),
    method="Symbolic probabilities for 1 to 4 match states",
    note="The last gap, between $M_n$ and End, is left out. With it the equation has three unknowns, so it cannot give $y_n$ as the proof says.",
)

# %% [markdown]
# This time the slip breaks the proof: we have one equation for three unknowns. The repair is to take one more
# step, $m = n + 1$, and treat End as a match state that emits *nothing*: $q_{n+1,\alpha} = 0$. Its difference
# $d_{n+1} = -p$ is not zero, so the step's system can be solved like any other. It gives $x_{n+1}$ and $y_n$, and
# the corrected (19) is left with the single unknown $y_{n+1}$.

# %%
for length in (1, 2, 3):
    silent_end = {q[length + 1, A]: 0, q[length + 1, T]: 0}
    for ends, formula in [(["?A", "?T"], plain), (["?A", "AA"], paired)]:
        patterns = [f"{'?' * (length - 1)}{end}*" for end in ends]
        matrix, _ = linear_system(patterns, [x[length + 1], y[length]], length)
        assert same(matrix, at(c0 * formula, m=length + 1).subs(silent_end))
show("M^{(n)} = c_0", plain.subs(m, n + 1).subs({q[n + 1, A]: 0, q[n + 1, T]: 0}))

# %% [markdown]
# That completes the "if" half of the theorem. A model with no background state is identifiable, because we have
# computed each of its parameters from its probabilities.
#
# ## From a proof to an algorithm
#
# The paper judges this method too slow to use, since the number of openings doubles with each letter. But we never
# need them one by one. The known part of each equation is a prefix probability with the two unknowns set to 0, and
# the forward recursion of notebook 9 carries that along at a cost of $O(n)$ a letter.
#
# The library should not assume a uniform background, so we derive its formulas again with a general row $p$. One
# row of the system, for the letters $\alpha$ then $\beta$, covers both (17) and (18), since `?` is a letter that
# every state emits with probability 1.

# %%
pA, pC, pT = sp.symbols("p_A p_C p_T")
background = (pA, pC, 1 - pA - pC - pT, pT)
c, xk, qa, d1, d2 = sp.symbols(r"c_0 x_{m-1} q_{m-1\,\alpha} d_{m-1\,\beta} d_{m\,\beta}")
row, _ = linear_system(["?AT*"], [x[3], y[2]], 3, background)
row = row.subs({x[1]: c, x[2]: xk, q[2, A]: qa, q[2, T]: pT + d1, q[3, T]: pT + d2})
show(row.subs(pA, sp.Symbol("p_alpha")))
formulas.export(
    "system_row",
    tuple(row),
    equation="(17) and (18)",
    doc="How x_m and y_(m-1) enter the probability of given letters in places m - 1 and m.",
    direct=(c, 0, 1),
    x=(xk, 0, 1),
    match=(qa, 0, 1),
    insert=(pA, 0, 1),
    earlier=(d1, -1, 1),
    later=(d2, -1, 1),
)

# %% [markdown]
# The other formulas come from solving (2), (3) and the corrected (19) for their unknowns. In each, *seen* is the
# probability of the pattern that holds the letter.

# %%
seen, total, odds, x_, y_, q_ = sp.symbols(r"\text{seen} \text{total} \text{odds} x y q")
simple = {x[1]: x_, y[1]: y_, q[1, A]: q_}
(emission,) = sp.solve(seen / total - (P("A", 1) / P("?", 1)).subs(simple), q_)
(start,) = sp.solve(seen - P("A*", 1, background).subs(simple), x_)
gap_odds = sp.factor(one_longer.coeff(y[1]) * y[1]).subs(simple)
(leaving,) = sp.solve(odds - gap_odds, y_)
show("q =", emission, r",\qquad x_1 =", start, r",\qquad y =", leaving)

# %% [markdown]
# We export the first two as they stand.

# %%
formulas.export(
    "match_letter",
    emission,
    equation="(2)",
    doc="An emission, from the shortest words with the letter and all of them.",
    seen=(seen, 0, 1),
    total=(total, 0.01, 1),
)
formulas.export(
    "first_transition",
    start,
    equation="(3)",
    doc="x_1, from how often a word starts with a letter.",
    seen=(seen, 0, 1),
    match=(q_, 0.5, 1),
    insert=(pA, 0, 0.4),
)

# %% [markdown]
# The last gap needs the insertion odds in both directions.

# %%
formulas.export(
    "insertion_odds",
    gap_odds,
    equation="(19)",
    doc="The odds of one inserted letter in a gap against none.",
    x=(x_, 0.01, 1),
    y=(y_, 0, 1),
)
formulas.export(
    "exit_probability",
    leaving,
    equation="(19)",
    doc="y, from a gap's insertion odds.",
    odds=(odds, 0, 10),
    x=(x_, 0, 0.99),
)

# %% [markdown]
# The paper assumes that $p$ is known. Usually we can do without even that. The combination
# $\varphi = \texttt{A} - q_{1A}\,\texttt{?}$ has probability 0 in $M_1$, so a "word" that starts with $\varphi$
# can only have started in $I_0$. Two ratios of such words depend on nothing but the first gap.


# %%
def forced(pattern):
    """The probability of a pattern in which each f stands for the combination above."""
    if "f" not in pattern:
        return P(pattern, 2, background)
    return forced(pattern.replace("f", "A", 1)) - q[1, A] * forced(pattern.replace("f", "?", 1))


ratios = sp.factor(forced("f??") / forced("??") / forced("f*")), sp.factor(forced("ff*") / forced("f*") ** 2)
show(
    r"\frac{P(\varphi\,\texttt{?}^n)}{P(\texttt{?}^n)\, P(\varphi\texttt{*})} =",
    ratios[0],
    r",\qquad",
    r"\frac{P(\varphi\varphi\texttt{*})}{P(\varphi\texttt{*})^2} =",
    ratios[1],
)

# %% [markdown]
# Unless $x_1 = y_1$, where both ratios are 1, they give $x_1$. Then (3) can be solved for $p$.
# If $x_1 = y_1$, the library tries the same at the other end of the word.

# %%
leave, stay = sp.symbols("leave stay")
(first_gap,) = sp.solve([leave - ratios[0].subs(simple), stay - ratios[1].subs(simple)], [x_, y_], dict=True)
(insert_letter,) = sp.solve(seen - P("A*", 1, background).subs(simple).subs(first_gap), pA)
formulas.export(
    "insert_letter",
    insert_letter,
    equation="(3)",
    doc="An insert emission, from the first letter and the ratios y_1 / x_1 and (1 - y_1) / (1 - x_1).",
    seen=(seen, 0, 1),
    match=(q_, 0, 1),
    leave=(leave, 1.1, 5),
    stay=(stay, 0, 0.9),
)

# %% [markdown]
# Now play the game. `recover_profile` is built on these formulas, and it is told nothing but the answers to its
# questions. The answers come from the dense matrices of `hmmlib.reference`, which share no code with it. In each
# hidden model the background is uneven, and the first two match states are equal, which forces the second system.

# %%
rng = np.random.default_rng(10)


def random_row(size):
    weights = (1 + rng.choice(20, size, replace=False)).tolist()
    return [Fraction(weight, sum(weights)) for weight in weights]


def play(length):
    """Whether a random model is recovered exactly, and after how many questions."""
    match = [random_row(4) for _ in range(length - 1)]
    hidden = no_delete([random_row(3)[:2] for _ in range(length + 1)], [match[0], *match], random_row(4))
    questions = []

    def answer(pattern):
        questions.append(pattern)
        return reference.probability(pattern, hidden.transitions, hidden.match, hidden.insert)

    return recover_profile(answer) == hidden, len(questions)


games = {length: play(length) for length in (2, 3, 5, 8)}
table(["match states", "recovered exactly", "questions"], [(n, *game) for n, game in games.items()])

# %% [markdown]
# Each further match state costs about seven more questions, and not twice as many.

# %%
claim(
    "new",
    "Recovery without deletions",
    "holds",
    printed=r"\text{With no background state, } O(n) \text{ probabilities give every } x_k,\ y_k \text{ and } q_k.",
    as_printed=that(
        [exact and asked <= 7 * n + 40 for n, (exact, asked) in games.items()],
        "four random models are recovered exactly, each from at most 7n + 40 probabilities",
    ),
    method="The repaired proof of Theorem 2.1, run as an algorithm for n = 2, 3, 5 and 8",
    note="The insert row need not be known, unless $x = y$ in both the first gap and the last.",
)

# %% [markdown]
# ## When a match state looks like an insertion
#
# The "only if" half of Theorem 2.1 says that one background state is enough to lose identifiability. The paper's
# argument takes $n = 1$ and $q_1 = p$. All words of one length are then equally likely, so the words A, AA, AAA,
# ... say all there is to say.


# %%
def run_of_A(length):
    return P("A" * length, 1).subs(q[1, A], quarter.doit())


def claim_run(number, name, formula, lengths, note=""):
    claim(
        "profile",
        number,
        "holds",
        printed=sp.Eq(name, formula),
        as_printed=same(
            [at(formula, k=length) for length in lengths], [run_of_A(length) for length in lengths]
        ),
        method=f"Symbolic probabilities of one background state, for words of length {', '.join(map(str, lengths))}",
        note=note,
    )


# %% [markdown]
# A word of one letter has one path, and a word of two has two.

# %%
claim_run(20, named("A"), x[1] * quarter * x[2], [1])
claim_run(21, named("AA"), (1 - x[1]) * y[1] * x[2] * quarter**2 + x[1] * (1 - x[2]) * y[2] * quarter**2, [2])
# %% [markdown]
# In a longer word the inserted letters all come after the match, or all before it, or some on each side.

# %%
late = x[1] * (1 - x[2]) * (1 - y[2]) ** (k - 2) * y[2]
early = (1 - x[1]) * (1 - y[1]) ** (k - 2) * y[1] * x[2]
both = (
    (1 - x[1]) * y[1] * (1 - x[2]) * y[2] * sp.Sum((1 - y[1]) ** j * (1 - y[2]) ** (k - 3 - j), (j, 0, k - 3))
)
claim_run(
    22,
    sp.Symbol(r"P(\texttt{A}^k)"),
    quarter**k * (late + early + both),
    [3, 4, 5, 6, 7],
    note="The paper calls the word's length $n$, and writes a quarter beside each letter.",
)

# %% [markdown]
# Each of these is unchanged when the two gaps trade places. The reason is plain: the word's length is 1 plus the
# lengths of two gaps, and addition does not care about order. The same swap works around a background state
# anywhere in a longer model. The paper shows this in its Figure 4. Here is an example of our own: $M_2$ is a
# background state, and the coloured gaps are swapped. `equivalent` decides exactly whether two profiles agree
# on all words; [notebook 14](14_profile_tools.ipynb) explains how.

# %%
F = Fraction
gaps = [(F(9, 10), F(3, 5)), (F(1, 2), F(1, 4)), (F(4, 5), F(7, 10)), (F(3, 4), F(2, 5))]
match = [["0.7", "0.1", "0.1", "0.1"], ["1/4"] * 4, ["0.1", "0.1", "0.2", "0.6"]]
one, other = no_delete(gaps, match), no_delete([gaps[0], gaps[2], gaps[1], gaps[3]], match)
assert one != other and equivalent(one, other).equal

_, (top, bottom) = plt.subplots(2, figsize=(7.5, 4.6), height_ratios=[2.55, 3.95])
one.plot(top, highlight=other, emissions=False)
other.plot(bottom, highlight=one)
plt.show()

# %% [markdown]
# But what if the two gaps are *equal*? Then the swap changes nothing, and the argument produces no second model.
# To find out whether there is one, describe a gap by the generating function $G(u)$ of its length,
# $\sum_j P(j \text{ inserted letters})\, u^j$.

# %%
u, r, s = sp.symbols("u r s")
geometric = sp.summation((r * u) ** (j - 1), (j, 1, sp.oo)).args[0][0]  # the branch that converges
gap_function = x_ + (1 - x_) * y_ * u * geometric.subs(r, 1 - y_)
(pole_and_zero,) = sp.solve([r - (1 - y_), gap_function.subs(u, 1 / s)], [x_, y_], dict=True)
gap = sp.factor(gap_function.subs(pole_and_zero))
show("G(u) =", gap_function, "=", gap)

# %% [markdown]
# A gap is one pole, at $u = 1/r$ with $r = 1 - y$, and one zero, at $u = 1/s$ with $s = 1 - y/x$. The allowed gaps
# are those with $0 < r < 1$ and $s < r$. Lengths add, so generating functions multiply, and around a background
# state the words reveal only the product $G_1 G_2$. How many ways are there to factor it? We ask sympy for all of
# them, and keep the allowed ones.


# %%
def factorings(first, second):
    """Every pair of allowed gaps (x, y) with the same product of generating functions as these two."""
    unknown = [sp.symbols("r1 s1"), sp.symbols("r2 s2")]
    known = [(1 - y, 1 - y / x) for x, y in (first, second)]
    zeros, poles = (
        sp.prod((1 - a[1] * u) * (1 - b[0] * u) for a, b in zip(left, right, strict=True))
        for left, right in [(unknown, known), (known, unknown)]
    )
    for found in sp.solve(sp.Poly(zeros - poles, u).coeffs(), [*unknown[0], *unknown[1]], dict=True):
        pairs = [{r: found[pole], s: found[zero]} for pole, zero in unknown]
        if all(0 < pair[r] < 1 and pair[s] < pair[r] for pair in pairs):
            yield tuple((pole_and_zero[x_].subs(pair), pole_and_zero[y_].subs(pair)) for pair in pairs)


half, third, fourth, fifth = (sp.Rational(1, size) for size in (2, 3, 4, 5))
examples = {"different": ((half, fourth), (third, fifth)), "equal": ((half, fourth), (half, fourth))}
models = {name: sorted(factorings(*pair)) for name, pair in examples.items()}
table(
    ["gaps", "$(x_1, y_1)$", "$(x_2, y_2)$"],
    [(name, *map(sp.Tuple.fromiter, pair)) for name in models for pair in models[name]],
)

# %% [markdown]
# Different gaps give *four* models, because poles and zeros can be swapped separately. The top row below
# swaps whole gaps, which is how we read the paper's argument (its Figure 3 is not in our copy). The bottom
# row has the same distribution too.

# %%
four = [no_delete(models["different"][place], [["1/4"] * 4]) for place in (3, 0, 2, 1)]
assert all(equivalent(four[0], model).equal for model in four[1:])
_, axes = plt.subplots(2, 2, figsize=(8, 3.2))
for model, ax in zip(four, axes.flat, strict=True):
    model.plot(ax, emissions=False)
plt.show()

# %% [markdown]
# Equal gaps give just one: a double pole and a double zero split in only one way. Any rival must have the
# same length and emissions, by (2), so this model is identifiable although its match state is background.
#
# The general statement follows the same lines. Background states join neighbouring gaps into **runs**.
#
# 1. Write each match row as $p + d_k$, and multiply out the probability of a word. Each letter then carries a factor
#    $p$ or a factor $d_k$. The probabilities fix each term separately, because $p$ sums to 1 and every $d_k$ to 0.
# 2. Take the term that uses every non-zero $d_k$. Between them lie stretches of letters that carry $p$, one for each
#    run, with independent lengths. So this term gives each run's product of $G$'s. And nothing else about the gaps
#    affects any probability.
# 3. If the gaps of a run are all equal, the product has one pole and one zero, each of full order, and it factors
#    in one way. If two differ, swapping them gives another model.
#
# So **a model without deletions is identifiable exactly when each background state has equal gaps on its two
# sides**. As a test, take all 729 models with two match states and every $x$ and $y$ in
# $\{1/4, 1/2, 3/4\}$, where only $M_1$ is background, and sort them by their probabilities.

# %%
grid = list(product([F(1, 4), F(1, 2), F(3, 4)], repeat=2))
patterns = ["?" * before + "A" + "?" * after for before in range(4) for after in range(3)]
alike = defaultdict(list)
for gaps in product(grid, repeat=3):
    model = no_delete(gaps, [["1/2", "1/2"], ["1/5", "4/5"]], alphabet="AT")
    alike[tuple(map(model.probability, patterns))].append(gaps)
alone = {gaps: len(group) == 1 for group in alike.values() for gaps in group}
tally = [
    sum(alone[gaps] == lone and (gaps[0] == gaps[1]) == equal for gaps in alone)
    for equal in (True, False)
    for lone in (True, False)
]
table(
    ["gaps around $M_1$", "no other model agrees", "another model agrees"],
    [("equal", *tally[:2]), ("different", *tally[2:])],
)

# %% [markdown]
# The corrected statement sorts all 729 correctly. The printed one would leave the first column empty.

# %%
claim(
    "profile",
    "Theorem 2.1",
    "refuted",
    printed=[
        r"\text{A model without deletions is identifiable}",
        r"\iff \text{no match state has } q_k = p.",
    ],
    derived=[
        r"\text{A model without deletions is identifiable}",
        r"\iff (x_k, y_k) = (x_{k+1}, y_{k+1}) \text{ wherever } q_k = p.",
    ],
    as_printed=that(
        len(models["equal"]) > 1, "the counterexample shares its probabilities with another model"
    ),
    as_derived=that(
        [alone[gaps] == (gaps[0] == gaps[1]) for gaps in alone],
        "among 729 models with a background state, exactly those with equal gaps are alone",
    ),
    counterexample="$n = 1$, $q_1 = p$, $x_1 = x_2 = 1/2$ and $y_1 = y_2 = 1/4$ is identifiable",
    method="All solutions of the polynomial equations for n = 1; the corrected statement is argued in the notebook and tested on a grid for n = 2",
    note='The "if" half is true, once its proof also finds $x_{n+1}$ and $y_{n+1}$. The "only if" half fails when the two gaps beside a state with $q_k = p$ are equal, because swapping them then gives no second model.',
)

# %% [markdown]
# ## What this notebook verified
#
# Without deletions, the shortest words give the length and the emissions, and each further letter gives two
# transitions. Equations (1) and (19) forget the edge into End, so the printed proof never finds the last gap; one
# more step repairs it. Background states spoil identifiability unless the gaps beside them are equal. Formulas for
# general $n$ and $m$ were machine-checked up to 4, and the general theorem rests on the argument above.

# %%
verified()

# %% [markdown]
# Everything here began with the shortest words, and [notebook 11](11_one_match_state.ipynb) shows what happens when
# a delete state takes them away.
#
# ## Exercises
#
# **Exercise 1 (routine).** A model with $n = 1$ and a uniform background has $P(\texttt{A}) = 0.21$,
# $P(\texttt{?}) = 0.3$ and $P(\texttt{A*}) = 0.52$. Find $q_{1A}$, $x_1$ and $x_2$ by hand, then check them.

# %% tags=["solution"] jupyter={"source_hidden": true, "outputs_hidden": true}
# (2) gives q = 0.21 / 0.3. (3) gives x_1 = (0.52 - 1/4) / (q - 1/4). The corrected (1) gives x_2 = 0.3 / x_1.
answer = {q[1, A]: sp.Rational(7, 10), x[1]: sp.Rational(3, 5), x[2]: half}
assert [P(w, 1).subs(answer) * 100 for w in ["A", "?", "A*"]] == [21, 30, 52]

# %% [markdown]
# **Exercise 2 (moderate).** Take one background state between the gaps $(1/2, 1/4)$ and $(1/4, 1/2)$. Use $G(u)$ to
# predict how many models share its distribution, and confirm a few of them with `equivalent`.


# %% tags=["solution"] jupyter={"source_hidden": true, "outputs_hidden": true}
# The gaps have (r, s) = (3/4, 1/2) and (1/2, -1). The zero of the first cancels the pole of the second, so the
# 1/2 is invisible. Any t between 0 and 3/4 can take its place: there is a whole curve of equal models.
def from_poles(*pairs):
    gaps = [[pole_and_zero[v].subs({r: pole, s: zero}) for v in (x_, y_)] for pole, zero in pairs]
    return no_delete(gaps, [["1/4"] * 4])


original = no_delete([(half, fourth), (fourth, half)], [["1/4"] * 4])
for t in (fifth, third, 2 * third):
    assert equivalent(original, from_poles((3 * fourth, t), (t, -1))).equal

# %% [markdown]
# **Exercise 3 (hard).** Suppose that you may only ask about words of length $n$, $n+1$ and $n+2$, with no `*`. For
# $n = 2$, show that these still determine every gap. Hint: which combination of $x_k$ and $y_k$ does one inserted
# letter reveal, and which do two in the same gap?

# %% tags=["solution"] jupyter={"source_hidden": true, "outputs_hidden": true}
# Relative to the shortest words, one letter in gap k weighs the odds c_k, and two weigh c_k (1 - y_k). So length
# n + 1 is linear in the c_k, and length n + 2 is then linear in the y_k. Finally x_k = y_k / (c_k + y_k).
truth = {x[1]: half, x[2]: third, x[3]: fourth, y[1]: fifth, y[2]: half, y[3]: 2 * third}
rows = {q[1, A]: half, q[1, T]: fifth, q[2, A]: fifth / 2, q[2, T]: 2 * third}
odds_k = sp.symbols("c1:4")
in_odds = {x[k]: y[k] / (odds_k[k - 1] + y[k]) for k in (1, 2, 3)}


def equations(words):
    relative = [sp.expand(P(w, 2).xreplace(rows) / P("??", 2)) for w in words]
    return [sp.expand(value.xreplace(in_odds)) - value.xreplace(truth) for value in relative]


found = sp.solve(equations(["A??", "?A?", "??A"]), odds_k)
found |= sp.solve([e.subs(found) for e in equations(["A???", "?A??", "???A"])], [y[1], y[2], y[3]])
assert all(in_odds.get(v, v).subs(found) == value for v, value in truth.items())
