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
# **Goals.** Find the parameters one by one, from the shortest words to the last transition, as section 2.2 of
# Pattabiraman and Warnow (2018) does. Complete the proof of its Theorem 2.1, turn the proof into a fast algorithm, and
# find out exactly when a model without deletions is identifiable.
#
# **Prerequisites.** [Notebook 9](09_profile_probabilities.ipynb), for the forward step and the patterns `?` and `*`.
# Two linear equations in two unknowns. [Notebook 0](00_start_here.ipynb) says how to read a claim.
#
# **Time.** About 75 minutes.
#
# **Verified here.** Equations (1) to (22) are proved, or repaired and then proved, from the forward recursion: for every
# number of match states, alphabet and background. Theorem 2.1 is a written argument on those proofs. The exported
# formulas must then recover hidden models exactly from the probabilities of `hmmlib.reference`.

# %%
from collections import defaultdict
from fractions import Fraction
from functools import cache, partial
from itertools import product

import matplotlib.pyplot as plt
import numpy as np
import sympy as sp

from hmmlib import ProfileHMM, equivalent, recover_profile
from hmmlib.derivation import (
    Formulas,
    assume,
    claim,
    defined,
    differentiated,
    equal,
    every,
    named,
    prove,
    same,
    show,
    table,
    that,
    verified,
)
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
# $M_k$ emits the letter $B$ with probability $q_{k,B}$, and every insert state emits it with probability $p_B$. The paper
# writes $z^k_B$ for the first, and $1/4$ for the second. In formulas, $A$, $B$ and $T$ stand for any letters of an
# alphabet of any size $K$. Here is the model of the paper's Figure 2, for $n = 3$.

# %%
x, y = sp.IndexedBase("x", positive=True), sp.IndexedBase("y", positive=True)
q, p = sp.IndexedBase("q", real=True), sp.IndexedBase("p", real=True)
A, B, T, K = sp.symbols("A B T K", integer=True)
h, i, j, k, m, n, t = sp.symbols("h i j k m n t", integer=True)


def no_delete(gaps, match, insert=None, alphabet="ACGT"):
    """The profile with these pairs (x, y) and these match rows."""
    nodes = [{"MM": x, "MI": 1 - x, "IM": y, "II": 1 - y} for x, y in gaps]
    return ProfileHMM(nodes, match, insert, alphabet)


@cache
def symbolic(n):
    """A model in the letters A and T, and N for all the others."""
    match = [[q[k, A], q[k, T], 1 - q[k, A] - q[k, T]] for k in range(1, n + 1)]
    return no_delete([(x[k], y[k]) for k in range(1, n + 2)], match, [p[A], p[T], 1 - p[A] - p[T]], "ATN")


symbolic(3).plot(emissions=False)
plt.show()

# %% [markdown]
# Every path visits all $n$ match states. So the shortest words have $n$ letters, and only one path emits them:
# the one with no insertion. Ask for such a word with an A in one place.

# %%
table(
    ["pattern", "probability, for $n = 3$"],
    [(f"`{text}`", sp.expand(symbolic(3).probability(text))) for text in ["??", "???", "A??", "?A?"]],
)

# %% [markdown]
# You can guess the formula for any $n$. To prove it, and all that follows, we need only the forward recursion.
#
# ## What the proofs start from
#
# Fix a pattern $w$. Let $f(M_k, t)$ and $f(I_k, t)$ be the total weights of the paths that have written its first $t$
# places and stand in that state. Let $P_n(w)$ be its probability in a model with $n$ match states. The folded cell tells the prover
# how `hmmlib.reference` computes these, so that each statement about them is also tested on numbers.

# %% jupyter={"source_hidden": true}
# The pattern (i, j, A, B) has A in places i to j - 1, B in place j, and ? elsewhere. All the paper's are of this kind.
w, blank = (i, j, A, B), (0, 0, 0, 0)


def for_reference(value, n, t, i, j, A, B):
    """The first t places of the pattern, and the profile, at one point."""
    text = "".join("B" if place == j else "A" if i <= place < j else "?" for place in range(1, t + 1))
    gaps = [(value(x[k]), value(y[k])) for k in range(1, n + 2)]
    nodes = [{"MM": x, "MI": 1 - x, "IM": y, "II": 1 - y} for x, y in gaps]
    shown = {name: letter for name, letter in {"A": A, "B": B}.items() if name in text}
    match = [[value(q[k, letter]) for letter in shown.values()] for k in range(1, n + 1)]
    return text, nodes, match, [value(p[letter]) for letter in shown.values()], "".join(shown)


def standing(kind, value, k, t, *w):
    text, *profile = for_reference(value, k, t, *w)
    weights, step, _ = reference.transfer_matrices(*profile)
    for letter in text:
        weights = weights @ step[letter]
    return weights[2 * k + "MI".index(kind)]


def chance(ending, value, n, t, *w):
    text, *profile = for_reference(value, n, t, *w)
    return reference.probability(text + ending, *profile)


in_match, in_insert = (defined(f"f_{kind}", partial(standing, kind)) for kind in "MI")
of_word, of_prefix = defined("P", partial(chance, "")), defined("P_*", partial(chance, "*"))
match_emits, insert_emits = sp.IndexedBase("q^w", real=True), sp.IndexedBase("p^w", real=True)


def f_M(k, t, w=w):
    return named(r"f(M_{%s},\, %s)", in_match(k, t, *w), k, t)


def f_I(k, t, w=w):
    return named(r"f(I_{%s},\, %s)", in_insert(k, t, *w), k, t)


def q_w(k, t, w=w):
    return named("q_{%s, w_{%s}}", match_emits[(k, t, *w)], k, t)


def p_w(t, w=w):
    return named("p_{w_{%s}}", insert_emits[(t, *w)], t)


def P_w(t, n=n):
    return named(r"P_{%s}(w_1 \dots w_{%s})", of_word(n, t, *w), n, t)


def P_w_star(t, n=n):
    return named(r"P_{%s}(w_1 \dots w_{%s}\texttt{*})", of_prefix(n, t, *w), n, t)


def placed(skipped, *letters):
    """The pattern with one or two letters after `skipped` question marks."""
    return (skipped + 1, skipped + len(letters), letters[0], letters[-1]) if letters else blank


def wildcards(count, order=None):
    return {0: "", 1: r"\texttt{?}"}.get(count, rf"\texttt{{?}}^{{{sp.latex(count, order=order)}}}")


def P(skipped, *letters, then=0, star=False, n=n):
    """The probability of so many question marks, the letters, `then` more question marks, and perhaps a star."""
    before, after = wildcards(skipped), wildcards(then, order="rev-lex")
    text = before + " ".join(map(str, letters)) + after + (r"\texttt{*}" if star else "")
    value = (of_prefix if star else of_word)(n, skipped + len(letters) + then, *placed(skipped, *letters))
    return named(f"P_{{{n}}}({text})", value)


def by_place(last, earlier, t, i, j):
    return sp.Piecewise((last, sp.Eq(t, j)), (earlier, (i <= t) & (t < j)), (1, True))


def tenths(value, *_):
    return sp.Rational(value.random.randint(1, 9), 10)


points = dict.fromkeys([x, y, q, p], tenths) | {
    match_emits: lambda value, k, t, i, j, A, B: value(by_place(q[k, B], q[k, A], t, i, j)),
    insert_emits: lambda value, t, i, j, A, B: value(by_place(p[B], p[A], t, i, j)),
}
wildcard = assume(
    "every state emits ? with probability 1",
    equal(q_w(k, t), by_place(q[k, B], q[k, A], t, i, j)) & equal(p_w(t), by_place(p[B], p[A], t, i, j)),
    model=points,
)

# %% [markdown]
# A path starts in Begin and never returns there. Each letter then either advances it to the next match state, or is inserted. This is
# notebook 9's forward step without its delete state. Where the place $w_t$ holds `?`, its emissions count as 1.

# %%
define = partial(assume, "the forward recursion", model=points)
begin = define(equal(f_M(k, 0), sp.KroneckerDelta(k, 0)) & equal(f_I(k, 0), 0), [k >= 0])
no_return = define(equal(f_M(0, t), 0), [t >= 1])
one_letter = define(
    equal(f_M(k + 1, t + 1), q_w(k + 1, t + 1) * (x[k + 1] * f_M(k, t) + y[k + 1] * f_I(k, t)))
    & equal(f_I(k, t + 1), p_w(t + 1) * ((1 - x[k + 1]) * f_M(k, t) + (1 - y[k + 1]) * f_I(k, t))),
    [k >= 0, t >= 0],
)
recursion = [begin, no_return, one_letter]
one_letter

# %% [markdown]
# A word ends with one more edge, into End. After a final `*` the path may do as it likes, so we add up all the states.

# %%
ending = assume(
    "how a word or a prefix ends",
    equal(P_w(t), x[n + 1] * f_M(n, t) + y[n + 1] * f_I(n, t))
    & equal(P_w_star(t), sp.Sum(f_M(k, t) + f_I(k, t), (k, 0, n))),
    [n >= 1, t >= 0],
    points,
)
ending

# %% [markdown]
# ## The shortest words give the length and the emissions
#
# Two lemmas carry the whole notebook, and both go by induction on the letters. First, a path passes at most one match state a letter.

# %% jupyter={"source_hidden": true}
too_far = prove(
    equal(f_M(k + 1, t), 0) & equal(f_I(k, t), 0), [t >= 0, k >= t], recursion, induction=t, name="too far"
)
too_far

# %% [markdown]
# So only one path is in $M_k$ after $k$ letters, the **direct path**. And only one is in $I_k$ a letter later.


# %% jupyter={"source_hidden": true}
def X(last):
    return sp.Product(x[h], (h, 1, last))


direct = prove(
    equal(f_M(k, k), sp.Product(x[h] * q_w(h, h), (h, 1, k)))
    & equal(f_I(k, k + 1), (1 - x[k + 1]) * p_w(k + 1) * sp.Product(x[h] * q_w(h, h), (h, 1, k))),
    [k >= 0],
    [*recursion, too_far],
    induction=k,
    name="direct paths",
)
direct

# %% [markdown]
# Take $k = n$, with A in place $i$ and `?` in all the others, and add the edge into End. That is the formula of our table. Here and below,
# $\texttt{?}^{i}$ stands for $i$ question marks. The paper's first equation stops one edge short.

# %% jupyter={"source_hidden": true}
LAST_EDGE = "The edge into End is left out"
a_place = [i >= 1, i <= n]
past_A = prove(
    equal(f_M(k, k, placed(i - 1, A)), X(k) * sp.Piecewise((q[i, A], i <= k), (1, True))),
    [i >= 1, k >= 0],
    [*recursion, too_far, wildcard],
    induction=k,
)
with_A = P(i - 1, A, then=n - i)
shortest = prove(equal(with_A, q[i, A] * X(n + 1)), a_place, [ending, past_A, too_far])
claim(
    "profile",
    1,
    "corrected",
    printed=prove(equal(with_A, q[i, A] * X(n)), a_place, model=points),
    derived=shortest,
    also=same(shortest.statement.rhs.subs({n: 3, i: 2}).doit(), symbolic(3).probability("?A?")),
    error=LAST_EDGE,
    note="The product omits $x_{n+1}$. That cancels in (2), but the same slip matters in (19) and (54).",
)

# %% [markdown]
# Divide by the total probability of the shortest words, and all the $x_k$ cancel.

# %% jupyter={"source_hidden": true}
emission = prove(
    equal(q[i, A], with_A / sp.Sum(P(i - 1, B, then=n - i), (B, 1, K))),
    [*a_place, K >= 1, equal(sp.Sum(q[i, B], (B, 1, K)), 1)],
    [shortest],
    model={q: None},  # Let the prover draw a row that sums to 1.
)
claim("profile", 2, "holds", printed=emission)

# %% [markdown]
# ## The first letter gives $x_1$
#
# We now know $n$ and every $q_{k,B}$. Suppose that a path goes on to $M_k$ with some probability, and inserts a letter otherwise.
# Its next letter is then a mixture of two rows that we know: the background, plus that probability times the **difference**
# $d_{k,B} = q_{k,B} - p_B$. The first letter of a word is such a mixture, with the weight $x_1$.


# %%
def d(k, letter):
    return named("d_{%s, %s}", q[k, letter] - p[letter], k, letter)


def mixture(advance, k, letter):
    return p[letter] + advance * d(k, letter)


first_letter = equal(P(0, A, star=True), mixture(x[1], 1, A))
(first_transition,) = sp.solve(first_letter, x[1])
show(first_letter, r",\qquad\text{so}\quad x_1 =", first_transition)


# %% jupyter={"source_hidden": true}
def as_printed(advance, k, letter):
    """The mixture as the paper writes it."""
    return advance * q[k, letter] + (1 - advance) * p[letter]


def reached(last, t=t):
    return sp.Sum(f_M(k, t) + f_I(k, t), (k, 0, last))


no_further = prove(equal(reached(n), reached(t)), [t >= 0, n >= t], [too_far], induction=n)
prefix = prove(equal(P_w_star(t), reached(t)), [t >= 1, n >= t], [ending, no_further])
one_place = prove(equal(P_w_star(1), x[1] * q_w(1, 1) + (1 - x[1]) * p_w(1)), [n >= 1], [prefix, *recursion])
starts_with_A = prove(equal(first_letter.lhs, as_printed(x[1], 1, A)), [n >= 1], [one_place, wildcard])
claim(
    "profile", 3, "holds", printed=starts_with_A, also=same(first_letter.rhs, symbolic(3).probability("A*"))
)

# %% [markdown]
# The denominator is the theme of the whole proof. What a match state reveals is its difference from the
# background. If $d_{1,A} = 0$ we use another letter. If $d_1$ is zero for every letter, we call $M_1$ a
# **background state**, and the first letter says nothing about $x_1$.
#
# ## The second letter gives $x_2$ and $y_1$
#
# After one letter the path is in $M_1$ or in $I_0$, and each has its own mixture for the next. That brings in two new
# unknowns, so we ask two questions: how often is the second letter A, and how often T?


# %%
def next_letter(matched, inserted, m, letter):
    """Letter m, from paths that have these weights in M_(m-1) and I_(m-2)."""
    return matched * mixture(x[m], m, letter) + inserted * mixture(y[m - 1], m - 1, letter)


second_A, second_T = (next_letter(x[1], 1 - x[1], 2, letter) for letter in (A, T))
show(P(1, A, star=True), "=", second_A)

# %% jupyter={"source_hidden": true}
after_M1 = x[1] * q_w(1, 1) * (x[2] * q_w(2, 2) + (1 - x[2]) * p_w(2))
after_I0 = (1 - x[1]) * p_w(1) * (y[1] * q_w(1, 2) + (1 - y[1]) * p_w(2))
two_places = prove(
    equal(P_w_star(2), after_M1 + after_I0), [n >= 2], [prefix, one_letter, no_return, direct, too_far]
)
by_recursion = [one_place, two_places, wildcard]
seconds = {}
for number, letter in [(4, A), (5, T)]:
    printed = x[1] * as_printed(x[2], 2, letter) + (1 - x[1]) * as_printed(y[1], 1, letter)
    seconds[letter] = prove(equal(P(1, letter, star=True), printed), [n >= 2], by_recursion)
    claim("profile", number, "holds", printed=seconds[letter])

# %% [markdown]
# With $x_1$ known, both are linear in $x_2$ and $y_1$. Sympy splits such a pair into a matrix times the unknowns, and a known remainder.


# %%
def linear_system(probabilities, m):
    """The matrix and the remainder of these probabilities, as functions of x_m and y_(m-1)."""
    matrix, minus_remainder = sp.linear_eq_to_matrix(probabilities, [x[m], y[m - 1]])
    return matrix, (-minus_remainder).applyfunc(sp.factor_terms)


two_letters, _ = linear_system([second_A, second_T], 2)
show(two_letters)

# %% [markdown]
# The paper writes the system as $p^{(1)} = M^{(1)} w^{(1)}$, and gives each of the three a number. (With a superscript, $M$
# is no match state, $p$ no background and $w$ no pattern.)


# %% jupyter={"source_hidden": true}
def slopes(name, probabilities, m):
    """The matrix of a system: the derivatives of its probabilities by x_m and y_(m-1)."""
    unknowns = [x[m], y[m - 1]]
    return sp.ImmutableMatrix(
        2,
        2,
        lambda r, c: named(f"M^{{{name}}}_{{{r + 1}{c + 1}}}", sp.Derivative(probabilities[r], unknowns[c])),
    )


def claim_system(number, name, facts, matrix, remainder):
    """Claim the matrix, the unknowns and the left side of a system for x_2 and y_1."""
    asked = sp.ImmutableMatrix([fact.statement.lhs for fact in facts])
    using = [*facts, *(differentiated(fact, unknown) for fact in facts for unknown in (x[2], y[1]))]
    M, unknowns = slopes(name, asked, 2), sp.ImmutableMatrix([x[2], y[1]])
    meaning = "The rows are the slopes of ${}$ and ${}$ in $x_2$ and $y_1$.".format(*map(sp.latex, asked))
    claim("profile", number, "holds", printed=prove(equal(M, matrix), [n >= 2], using), note=meaning)
    claim("profile", number + 1, "definition", printed=equal(sp.MatrixSymbol("w^{(1)}", 2, 1), unknowns))
    left_side = prove(equal(M * unknowns, asked - sp.Matrix(remainder)), [n >= 2], using)
    claim("profile", number + 2, "holds", printed=left_side, note=f"This is $p^{{{name}}}$.")


claim_system(6, "(1)", [seconds[A], seconds[T]], two_letters, [p[A], p[T]])

# %% [markdown]
# The columns of $M^{(1)}$ are multiples of $d_2$ and $d_1$. Some pair of letters gives an invertible matrix unless
# $d_1$ and $d_2$ are parallel. That is no exotic case: it happens whenever two neighbouring match states have the
# same emissions. Then a single letter cannot tell "$M_2$ on time" from "$M_1$ one place late".
#
# The remedy is to look at two letters together. $M_2$ on time comes after a matched letter, and $M_1$
# late comes after an inserted one. So ask that the first letter be A too, which changes the two weights.

# %%
twice_A = next_letter(x[1] * q[1, A], (1 - x[1]) * p[A], 2, A)
one_letter_twice, remainders = linear_system([second_A, twice_A], 2)
show(one_letter_twice, r",\qquad \det =", sp.factor(one_letter_twice.det()))

# %% [markdown]
# The factor $p_A - q_{1,A}$ is $-d_{1,A}$ again. So this system needs one letter at which *both* states differ from the background. The paper assumes
# such a letter, and the reason why there is one is short. We only come here when $d_1$ and $d_2$ are parallel, and two
# parallel non-zero vectors are non-zero in the same places. One of the two systems always works.

# %% jupyter={"source_hidden": true}
after_match = x[1] * q[1, A] * x[2] * q[2, A] + x[1] * q[1, A] * (1 - x[2]) * p[A]
after_insert = (1 - x[1]) * p[A] * y[1] * q[1, A] + (1 - x[1]) * p[A] * (1 - y[1]) * p[A]
starts_with_AA = prove(equal(P(0, A, A, star=True), after_match + after_insert), [n >= 2], by_recursion)
claim("profile", 9, "holds", printed=starts_with_AA, also=same(twice_A, symbolic(3).probability("AA*")))

pair_remainder = x[1] * q[1, A] * p[A] + (1 - x[1]) * p[A] ** 2
rearranged = x[1] * q[1, A] * d(2, A) * x[2] + (1 - x[1]) * p[A] * d(1, A) * y[1] + pair_remainder
claim(
    "profile",
    10,
    "holds",
    printed=prove(equal(P(0, A, A, star=True), rearranged), [n >= 2], [starts_with_AA]),
)
claim_system(11, r"(1)\prime", [seconds[A], starts_with_AA], one_letter_twice, [p[A], pair_remainder])

# %% [markdown]
# ## One step at a time
#
# The same idea moves along the model: letter $m$ should give $x_m$ and $y_{m-1}$. After $m - 1$ letters the path may be in many states,
# and each has its mixture. But only the two direct paths, to $M_{m-1}$ and to $I_{m-2}$, are far enough along to use the new
# unknowns. Gather all the others, which lag behind, into one term $g_m$.


# %%
def onward(last_match, last_insert, w=w):
    """Letter m, from the match and insert states up to these."""
    from_match = f_M(k, m - 1, w) * (x[k + 1] * q_w(k + 1, m, w) + (1 - x[k + 1]) * p_w(m, w))
    from_insert = f_I(k, m - 1, w) * (y[k + 1] * q_w(k + 1, m, w) + (1 - y[k + 1]) * p_w(m, w))
    return sp.Sum(from_match, (k, 0, last_match)) + sp.Sum(from_insert, (k, 0, last_insert))


g = named("g_m", onward(m - 2, m - 3))
show([f"{lead} {sp.latex(part)}" for lead, part in zip(["g_m =", "+"], g.formula.args, strict=True)])

# %% [markdown]
# Put the recursion into the sum for a prefix, and split off the two direct paths.

# %% jupyter={"source_hidden": true}
a_step = [m >= 2, n >= m]
up_to = prove(
    equal(reached(h, m), onward(h - 1, h - 1) + f_I(h, m)), [m >= 1, h >= 0], recursion, induction=h
)
on_time = f_M(m - 1, m - 1) * (p_w(m) + x[m] * (q_w(m, m) - p_w(m)))
late = f_I(m - 2, m - 1) * (p_w(m) + y[m - 1] * (q_w(m - 1, m) - p_w(m)))
step = prove(
    equal(P_w_star(m), g + on_time + late), a_step, [prefix, up_to.at(h=m), too_far], name="one step"
)
step

# %% [markdown]
# This helps only if $g_m$ holds nothing that is still unknown, which the paper takes for granted. In $t$ letters a path can use no $x$ beyond
# $x_t$, and no $y$ beyond $y_{t-1}$. That is an induction on the recursion, differentiated. A lagging path then stays among the parameters that we have.

# %% jupyter={"source_hidden": true}
unused = [
    prove(
        equal(sp.Derivative(f_M(k, t), unknown), 0) & equal(sp.Derivative(f_I(k, t), unknown), 0),
        [k >= 0, t >= 0, h > t],
        [*(differentiated(rule, unknown) for rule in recursion), too_far],
        induction=t,
    )
    for unknown in (x[h], y[h - 1])
]
known = prove(
    equal(sp.Derivative(g, x[h]), 0) & equal(sp.Derivative(g, y[h - 1]), 0),
    [m >= 2, h >= m],
    unused,
    name="the lagging paths are known",
)
known

# %% [markdown]
# The paper states the step for a pattern that is `?` up to its last letter. It calls the weights of the direct paths
# $p^{(\text{match}:j)}$ and $p^{(\text{insrt}:j)}$. Its formula for the second is off by one, though it goes on to use the right one.


# %% jupyter={"source_hidden": true}
def to_match(j):
    return named(r"p^{(\text{match}:%s)}", f_M(j, j, blank), j)


def to_insert(j):
    return named(r"p^{(\text{insrt}:%s)}", f_I(j, j + 1, blank), j)


claim(
    "profile",
    "Path to an insert state",
    "corrected",
    printed=prove(equal(to_insert(j), X(j - 1) * (1 - x[j])), [j >= 1], model=points),
    derived=prove(equal(to_insert(j), X(j) * (1 - x[j + 1])), [j >= 0], [direct, wildcard]),
    misprint="The path to an insert state is off by one",
    note="The unnumbered probability of the direct path to $I_j$, before Theorem 2.1, is that of the path to $I_{j-1}$.",
)
for number, letter in [(14, B), (15, A), (16, T)]:
    lagging = named("g_m(%s)", onward(m - 2, m - 3, placed(m - 1, letter)), letter)
    ahead = to_match(m - 1) * as_printed(x[m], m, letter) + to_insert(m - 2) * as_printed(
        y[m - 1], m - 1, letter
    )
    fact = prove(equal(P(m - 1, letter, star=True), lagging + ahead), a_step, [step, direct, wildcard])
    claim("profile", number, "holds", printed=fact)

# %% [markdown]
# So each step is a linear system again. Both direct paths begin with $m - 2$ matches, which have the probability
# $c_0 = x_1 \cdots x_{m-2}$. From there on they are the two paths of the second letter. One row serves for every question: that of
# $A$ in place $m - 1$ and $B$ in place $m$. For a `?` in place of $A$, set its two emissions to 1.

# %%
c0 = named("c_0", X(m - 2))
row, _ = linear_system([next_letter(c0 * x[m - 1] * q[m - 1, A], c0 * (1 - x[m - 1]) * p[A], m, B)], m)
single_row = row.subs({q[m - 1, A]: 1, p[A]: 1})
show(row)

# %% jupyter={"source_hidden": true}
slope = prove(
    equal(sp.Derivative(P_w_star(m), x[m]), f_M(m - 1, m - 1) * (q_w(m, m) - p_w(m)))
    & equal(sp.Derivative(P_w_star(m), y[m - 1]), f_I(m - 2, m - 1) * (q_w(m - 1, m) - p_w(m))),
    a_step,
    [differentiated(step, x[m]), differentiated(step, y[m - 1]), *unused],
)
before_letters = prove(equal(f_M(k, k), X(k)), [k >= 0, k < i, k < j], [direct, wildcard])
by_step = [slope, before_letters, one_letter, too_far, wildcard]
row_facts = [
    prove(
        equal(sp.Derivative(asked, x[m]), entries[0]) & equal(sp.Derivative(asked, y[m - 1]), entries[1]),
        a_step,
        by_step,
    )
    for asked, entries in [(P(m - 2, A, B, star=True), row), (P(m - 1, B, star=True), single_row)]
]
plain = sp.ImmutableMatrix(
    [[x[m - 1] * d(m, letter), (1 - x[m - 1]) * d(m - 1, letter)] for letter in (A, T)]
)
paired = sp.ImmutableMatrix([plain[0, :], [plain[0, 0] * q[m - 1, A], plain[0, 1] * p[A]]])
for_plain = slopes("(m-1)", [P(m - 1, letter, star=True) for letter in (A, T)], m)
for_paired = slopes(r"(m-1)\prime", [P(m - 1, A, star=True), P(m - 2, A, A, star=True)], m)
claim(
    "profile",
    17,
    "holds",
    printed=prove(equal(for_plain, sp.MatMul(c0, plain)), a_step, row_facts),
    note=r"The rows are the slopes of (15) and (16) in $x_m$ and $y_{m-1}$, and $c_0 = x_1 \cdots x_{m-2}$.",
)
claim(
    "profile",
    18,
    "holds",
    printed=prove(equal(sp.MatMul(1 / c0, for_paired), paired), a_step, row_facts),
    note=r"The second row is for $\texttt{?}^{m-2}AA\texttt{*}$. The paper does not give this system's left side, so its scale is free: unlike (17), it is printed divided by $c_0$.",
)

# %% [markdown]
# As for the second letter, one of the two can always be solved if neither state is background.

# %% jupyter={"source_hidden": true}
solvable = prove(
    equal(
        named(r"\det M^{(m-1)\prime}", for_paired.det()),
        -(c0**2) * x[m - 1] * (1 - x[m - 1]) * d(m, A) * d(m - 1, A) ** 2,
    ),
    a_step,
    row_facts,
    name="the second system is regular",
)
solvable

# %% [markdown]
# ## The end of the model
#
# After letter $n$ we have $x_1, \dots, x_n$ and $y_1, \dots, y_{n-1}$. Three numbers remain: $y_n$, $x_{n+1}$ and
# $y_{n+1}$. Try the words of length $n+1$. Such a word has exactly one inserted letter, in any one of the $n+1$ gaps.
# Compare it with the shortest words:

# %%
one_longer = sp.expand(symbolic(2).probability("???") / symbolic(2).probability("??"))
show(P(3, n=2) / P(2, n=2), "=", sp.collect(one_longer, [y[1], y[2], y[3]]))

# %% [markdown]
# Each gap adds its **insertion odds** $(1 - x_k) y_k / x_k$, the odds of one inserted letter against none. A path that reaches $M_k$ one letter late
# was either late already, or has just left the direct path to $I_{k-1}$. So induction gives the sum for every $k$.


# %%
def odds(k):
    return (1 - x[k]) * y[k] / x[k]


def one_late(gaps):
    return X(gaps) * sp.Sum(odds(i), (i, 1, gaps))


lagging_by_one = prove(
    equal(f_M(k, k + 1, blank), one_late(k)),
    [k >= 0],
    [*recursion, direct, wildcard],
    induction=k,
    name="one letter late, for a pattern of ?",
)
lagging_by_one

# %% jupyter={"source_hidden": true}
claim(
    "profile",
    19,
    "corrected",
    printed=prove(equal(P(n + 1), one_late(n)), [n >= 1], model=points),
    derived=prove(equal(P(n + 1), one_late(n + 1)), [n >= 1], [ending, lagging_by_one, direct, wildcard]),
    also=same(one_late(3).doit(), symbolic(2).probability("???")),
    error=LAST_EDGE,
    note="The last gap, between $M_n$ and End, is missing. With it the equation has three unknowns, so it cannot give $y_n$ as the proof says.",
)

# %% [markdown]
# This time the slip leaves a hole in the proof: we have one equation for three unknowns. The repair is to take one more
# step, with $m = n + 1$. It is the step that we know, with End as a match state that emits *nothing*.

# %% jupyter={"source_hidden": true}
last_step = prove(
    equal(P_w_star(m, n=m - 1), g + on_time.subs(q_w(m, m), 0) + late),
    [m >= 2],
    [ending, up_to.at(h=m - 1), one_letter, too_far],
    name="the step into End",
)
last_step

# %% [markdown]
# End's difference $d_{n+1} = -p$ is not zero, so this system can be solved like any other. It gives $x_{n+1}$ and $y_n$, and
# the corrected (19) is left with the single unknown $y_{n+1}$.
#
# That completes the "if" half of the theorem. A model with no background state is identifiable, because we have
# computed each of its parameters from its probabilities.
#
# ## From a proof to an algorithm
#
# The paper judges this method too slow to use, since the number of paths doubles with each letter. But we never
# need them one by one. The recursion carries the weights in $g_m$ along, at a cost of $O(n)$ a letter.
# What else the library needs comes from solving (2), (3) and the corrected (19) for their unknowns. In each, *seen* is the
# probability of the pattern that holds the letter.

# %%
seen, total, gap_odds = sp.symbols(r"\text{seen} \text{total} \text{odds}")
match_letter = emission.statement.rhs.subs(sp.denom(emission.statement.rhs), total).subs(with_A, seen)
from_first_letter = first_transition.subs({first_letter.lhs: seen, d(1, A): d(1, A).formula})
(exit_probability,) = sp.solve(gap_odds - odds(1), y[1])
show("q =", match_letter, r",\qquad x_1 =", from_first_letter, r",\qquad y_1 =", exit_probability)

# %% jupyter={"source_hidden": true}
arriving, earlier, later = sp.symbols("c_0 d_earlier d_later")
formulas.export(
    "system_row",
    tuple(row.xreplace({c0: arriving, d(m - 1, B): earlier, d(m, B): later})),
    equation="(17) and (18)",
    doc="How x_m and y_(m-1) enter the probability of given letters in places m - 1 and m.",
    direct=(arriving, 0, 1),
    x=(x[m - 1], 0, 1),
    match=(q[m - 1, A], 0, 1),
    insert=(p[A], 0, 1),
    earlier=(earlier, -1, 1),
    later=(later, -1, 1),
)
formulas.export(
    "match_letter",
    match_letter,
    equation="(2)",
    doc="An emission, from the shortest words with the letter and all of them.",
    seen=(seen, 0, 1),
    total=(total, 0.01, 1),
)
formulas.export(
    "first_transition",
    from_first_letter,
    equation="(3)",
    doc="x_1, from how often a word starts with a letter.",
    seen=(seen, 0, 1),
    match=(q[1, A], 0.5, 1),
    insert=(p[A], 0, 0.4),
)
formulas.export(
    "insertion_odds",
    odds(1),
    equation="(19)",
    doc="The odds of one inserted letter in a gap against none.",
    x=(x[1], 0.01, 1),
    y=(y[1], 0, 1),
)
formulas.export(
    "exit_probability",
    exit_probability,
    equation="(19)",
    doc="y, from a gap's insertion odds.",
    odds=(gap_odds, 0, 10),
    x=(x[1], 0, 0.99),
)

# %% [markdown]
# The paper assumes that $p$ is known. Usually we can do without even that. The combination
# $\varphi = A - q_{1,A}\,\texttt{?}$ has probability 0 in $M_1$, so a "word" that starts with $\varphi$
# can only have started in $I_0$. Two ratios of the probabilities of such words depend on nothing but the first gap.

# %% jupyter={"source_hidden": true}
once = named(r"P_n(\varphi\texttt{*})", P(0, A, star=True) - q[1, A] * P(1, star=True))
one_A = P(0, A, then=1, star=True) + P(1, A, star=True)
twice = named(
    r"P_n(\varphi\varphi\texttt{*})", P(0, A, A, star=True) - q[1, A] * one_A + q[1, A] ** 2 * P(2, star=True)
)
once_late = named(r"P_n(\varphi\,\texttt{?}^n)", P(0, A, then=n) - q[1, A] * P(n + 1))
leaving, staying = y[1] / x[1], (1 - y[1]) / (1 - x[1])

late_with_A = prove(
    equal(f_M(k, k + 1, placed(0, A)), q[1, A] * one_late(k) - d(1, A) * odds(1) * X(k)),
    [k >= 1],
    [*recursion, past_A, too_far, wildcard],
    induction=k,
)
forced = prove(equal(once, -(1 - x[1]) * d(1, A)), [n >= 1], by_recursion)
forced_twice = prove(equal(twice, (1 - x[1]) * (1 - y[1]) * d(1, A) ** 2), [n >= 2], by_recursion)
forced_late = prove(
    equal(once_late, -d(1, A) * odds(1) * X(n + 1)),
    [n >= 1],
    [ending, late_with_A, lagging_by_one, one_letter, past_A, direct, too_far, wildcard],
)
all_matched = prove(equal(P(n), X(n + 1)), [n >= 1], [ending, direct, too_far, wildcard])
first_gap = prove(
    equal(once_late, leaving * P(n) * once) & equal(twice, staying * once**2),
    [n >= 2, x[1] < 1],
    [forced, forced_twice, forced_late, all_matched],
    name="the first gap",
)
first_gap

# %% [markdown]
# Unless $x_1 = y_1$, where both ratios are 1, they give $x_1$. Then (3) can be solved for $p$.
# If $x_1 = y_1$, the library tries the same at the other end of the word.

# %%
leave, stay = sp.symbols("leave stay")
(from_ratios,) = sp.solve([leave - leaving, stay - staying], [x[1], y[1]], dict=True)
(insert_letter,) = sp.solve(seen - starts_with_A.statement.rhs.subs(from_ratios), p[A])
formulas.export(
    "insert_letter",
    insert_letter,
    equation="(3)",
    doc="An insert emission, from the first letter and the ratios y_1 / x_1 and (1 - y_1) / (1 - x_1).",
    seen=(seen, 0, 1),
    match=(q[1, A], 0, 1),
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

# %% jupyter={"source_hidden": true}
claim(
    "new",
    "Recovery without deletions",
    "holds",
    printed=r"\text{With no background state, } O(n) \text{ probabilities give every } x_k,\ y_k \text{ and } q_k.",
    steps=[emission, known, solvable, last_step],
    also=that(
        [exact and asked <= 7 * n + 40 for n, (exact, asked) in games.items()],
        "four random models are recovered exactly, each from at most 7n + 40 probabilities",
    ),
    method="The repaired proof of Theorem 2.1, also run as an algorithm for n = 2, 3, 5 and 8",
    note="The insert row need not be known, unless $x = y$ in both the first gap and the last.",
)

# %% [markdown]
# ## When a match state looks like an insertion
#
# The "only if" half of Theorem 2.1 says that one background state is enough to lose identifiability. Take $n = 1$ and $q_1 = p$.
# Every state then emits alike, so the words A, AA, AAA, ... say all there is to say. In a word of $j \ge 2$ letters, the
# inserted ones all come after the match, or all before it, or some on each side.


# %%
def inserts(k, count):
    """The probability that gap k has this many letters, if that is at least 1."""
    return (1 - x[k]) * (1 - y[k]) ** (count - 1) * y[k]


def run_of_A(size):
    both_sides = sp.Sum(inserts(1, h + 1) * inserts(2, size - 2 - h), (h, 0, size - 3))
    return p[A] ** size * (x[1] * inserts(2, size - 1) + inserts(1, size - 1) * x[2] + both_sides)


# %% [markdown]
# To prove it, follow the three states in turn. Each feeds only the next, so each is one induction on $t$. For the last of them, with $w = A^j$:

# %% jupyter={"source_hidden": true}
all_A, background = (1, j, A, A), [equal(q[1, A], p[A]), y[every] < 1]
within = [*background, t <= j]
in_first_gap = prove(
    equal(f_I(0, t, all_A), p[A] ** t * inserts(1, t) / y[1]),
    [*within, t >= 1],
    [*recursion, wildcard],
    induction=t,
)
just_matched = prove(
    equal(f_M(1, t, all_A), p[A] ** t * inserts(1, t - 1)),
    [*within, t >= 2],
    [*recursion, in_first_gap, wildcard],
)
in_second_gap = prove(
    equal(f_I(1, t, all_A), (run_of_A(t) / p[A] ** t - inserts(1, t - 1) * x[2]) * p[A] ** t / y[2]),
    [*within, t >= 2],
    [*recursion, just_matched, wildcard],
    induction=t,
    name="the second gap",
)
in_second_gap

# %% jupyter={"source_hidden": true}
short_runs = {
    20: equal(P(0, A, n=1), x[1] * p[A] * x[2]),
    21: equal(P(0, A, A, n=1), p[A] ** 2 * (1 - x[1]) * y[1] * x[2] + p[A] ** 2 * x[1] * (1 - x[2]) * y[2]),
}
for number, equation in short_runs.items():
    claim("profile", number, "holds", printed=prove(equation, background[:1], [ending, *recursion, wildcard]))
long_run = prove(
    equal(named("P_1(A^j)", of_word(1, j, *all_A)), run_of_A(j)),
    [*background, j >= 3],
    [ending, just_matched, in_second_gap],
)
claim(
    "profile",
    22,
    "holds",
    printed=long_run,
    also=same(run_of_A(5).doit(), symbolic(1).probability("AAAAA").subs(q[1, A], p[A])),
    note="The paper calls the word's length $n$, and writes $p_A = 1/4$ beside each letter.",
)

# %% [markdown]
# Each of these is unchanged when the two gaps trade places. The reason is plain: the word's length is 1 plus the
# lengths of two gaps, and addition does not care about order.

# %% jupyter={"source_hidden": true}
traded = run_of_A(j).xreplace({x[1]: x[2], x[2]: x[1], y[1]: y[2], y[2]: y[1]})
swap = prove(
    equal(long_run.statement.lhs, named(r"P_1(A^j)\big|_{(x_1, y_1) \leftrightarrow (x_2, y_2)}", traded)),
    long_run.given,
    [long_run],
    name="gaps can trade places",
)
swap

# %% [markdown]
# The same swap works around a background state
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
u, r, s, x_, y_ = sp.symbols("u r s x y")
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
# So **a profile without deletions is identifiable exactly when each background state has equal gaps on its two
# sides**. As a test, take all 729 models with two match states and every $x$ and $y$ in
# $\{1/4, 1/2, 3/4\}$, where only $M_1$ is background, and sort them by their probabilities.

# %%
grid = list(product([F(1, 4), F(1, 2), F(3, 4)], repeat=2))
patterns = ["?" * before + "A" + "?" * after for before in range(4) for after in range(3)]
alike = defaultdict(list)
for choice in product(grid, repeat=3):
    model = no_delete(choice, [["1/2", "1/2"], ["1/5", "4/5"]], alphabet="AT")
    alike[tuple(map(model.probability, patterns))].append(choice)
alone = {gaps: len(group) == 1 for group in alike.values() for gaps in group}
tally = [
    sum(alone[gaps] == lone and (gaps[0] == gaps[1]) == tied for gaps in alone)
    for tied in (True, False)
    for lone in (True, False)
]
table(
    ["gaps around $M_1$", "no other model agrees", "another model agrees"],
    [("equal", *tally[:2]), ("different", *tally[2:])],
)

# %% [markdown]
# Our statement sorts all 729 correctly. Does the first column contradict the paper? That depends on what "the model" means in its theorem.
#
# - **A family.** The paper's introduction calls a model identifiable if no two sets of its parameters give one distribution. So the model is the
#   family of all profiles with these emissions, and one pair of unequal gaps spoils it. Read in this way, the theorem is true.
# - **One profile.** A user asks whether *this* profile has a rival. Then the "only if" has exceptions: the ties of the first row, which have measure zero.

# %% jupyter={"source_hidden": true}
claim(
    "profile",
    "Theorem 2.1",
    "conditional",
    printed=[
        r"\text{A model without deletions is identifiable}",
        r"\iff \text{no match state has } q_k = p.",
    ],
    steps=[known, solvable, last_step, swap],
    also=that(one != other and equivalent(one, other).equal, "two models with swapped gaps are equivalent"),
    condition='"The model" is the family of all transitions, as the paper\'s introduction defines identifiability, and not one profile',
    without_condition=that(
        len(models["equal"]) > 1, "a profile with a background state and equal gaps has a rival"
    ),
    counterexample="Read for one profile: $n = 1$, $q_1 = p$, $x_1 = x_2 = 1/2$ and $y_1 = y_2 = 1/4$ has no rival",
    note='True as the paper defines its terms, once the proof of "if" also finds $x_{n+1}$ and $y_{n+1}$. Read for one profile, "only if" fails just where the gaps beside each background state are equal.',
)
claim(
    "new",
    "Theorem 2.1, for one profile",
    "holds",
    printed=[
        r"\text{A profile without deletions has no rival without deletions}",
        r"\iff (x_k, y_k) = (x_{k+1}, y_{k+1}) \text{ wherever } q_k = p.",
    ],
    steps=swap,
    also=that(
        [alone[gaps] == (gaps[0] == gaps[1]) for gaps in alone],
        "among 729 models with a background state, exactly those with equal gaps are alone",
    ),
    method="Argued in the notebook, solved exactly for two examples with n = 1, and tested on a grid for n = 2",
    note='The library\'s `identifiability` cites this as "Theorem 2.1, corrected".',
)

# %% [markdown]
# ## What this notebook verified
#
# Without deletions, the shortest words give the length and the emissions, and each further letter gives two
# transitions. Every equation is proved for all sizes from the forward recursion. Equations (1) and (19) forget the edge into End, so the printed
# proof never finds the last gap; one more step repairs it. Background states spoil identifiability unless the gaps beside them are equal. That
# statement, and the induction that joins the steps into Theorem 2.1, are written arguments.
#
# We worked from the paper of 2018. Its journal version of 2021, of which we saw only the abstract, may already mend these slips.

# %%
verified()

# %% [markdown]
# Everything here began with the shortest words, and [notebook 11](11_one_match_state.ipynb) shows what happens when
# a delete state takes them away.
#
# ## Exercises
#
# **Exercise 1 (routine).** A model with $n = 1$ and a uniform background has $P(\texttt{A}) = 0.21$,
# $P(\texttt{?}) = 0.3$ and $P(\texttt{A*}) = 0.52$. Find $q_{1,A}$, $x_1$ and $x_2$ by hand, then check them.

# %% tags=["solution"] jupyter={"source_hidden": true, "outputs_hidden": true}
# (2) gives q = 0.21 / 0.3. (3) gives x_1 = (0.52 - 1/4) / (q - 1/4). The corrected (1) gives x_2 = 0.3 / x_1.
answer = {q[1, A]: sp.Rational(7, 10), x[1]: sp.Rational(3, 5), x[2]: half, p[A]: fourth}
assert [symbolic(1).probability(text).subs(answer) * 100 for text in ["A", "?", "A*"]] == [21, 30, 52]

# %% [markdown]
# **Exercise 2 (moderate).** Take one background state between the gaps $(1/2, 1/4)$ and $(1/4, 1/2)$. Use $G(u)$ to
# predict how many models share its distribution, and confirm a few of them with `equivalent`.


# %% tags=["solution"] jupyter={"source_hidden": true, "outputs_hidden": true}
# The gaps have (r, s) = (3/4, 1/2) and (1/2, -1). The zero of the first cancels the pole of the second, so the
# 1/2 is invisible. Any pole between 0 and 3/4 can take its place: there is a whole curve of equal models.
def from_poles(*pairs):
    gaps = [[pole_and_zero[v].subs({r: pole, s: zero}) for v in (x_, y_)] for pole, zero in pairs]
    return no_delete(gaps, [["1/4"] * 4])


original = no_delete([(half, fourth), (fourth, half)], [["1/4"] * 4])
for pole in (fifth, third, 2 * third):
    assert equivalent(original, from_poles((3 * fourth, pole), (pole, -1))).equal

# %% [markdown]
# **Exercise 3 (hard).** Suppose that you may only ask about words of length $n$, $n+1$ and $n+2$, with no `*`. For
# $n = 2$, show that these still determine every gap. Hint: which combination of $x_k$ and $y_k$ does one inserted
# letter reveal, and which do two in the same gap?

# %% tags=["solution"] jupyter={"source_hidden": true, "outputs_hidden": true}
# Relative to the shortest words, one letter in gap k weighs the odds c_k, and two weigh c_k (1 - y_k). So length
# n + 1 is linear in the c_k, and length n + 2 is then linear in the y_k. Finally x_k = y_k / (c_k + y_k).
truth = {x[1]: half, x[2]: third, x[3]: fourth, y[1]: fifth, y[2]: half, y[3]: 2 * third}
rows = {q[1, A]: half, q[1, T]: fifth, q[2, A]: fifth / 2, q[2, T]: 2 * third, p[A]: fourth}
odds_k = sp.symbols("c1:4")
in_odds = {x[k]: y[k] / (odds_k[k - 1] + y[k]) for k in (1, 2, 3)}


def equations(words):
    relative = [sp.expand(symbolic(2).probability(text).xreplace(rows) / X(3).doit()) for text in words]
    return [sp.expand(value.xreplace(in_odds)) - value.xreplace(truth) for value in relative]


found = sp.solve(equations(["A??", "?A?", "??A"]), odds_k)
found |= sp.solve([e.subs(found) for e in equations(["A???", "?A??", "???A"])], [y[1], y[2], y[3]])
assert all(in_odds.get(v, v).subs(found) == value for v, value in truth.items())
