# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 9. Profile HMMs: the probability of a word
#
# A binding site has a fixed width. The members of a gene family do not: over time they gain and lose letters. A
# **profile HMM** describes such a family by a consensus and the chance of each departure from it. Take the consensus AT,
# with occasional insertions and deletions. Which is likelier, the word `A` or the word `T`? You can guess that they are
# close, as each needs one deletion. But how would you compute the chance that a word *ends* in T, when infinitely many
# words do?
#
# **Goals.** Define the profile HMM of Pattabiraman and Warnow (2018). Turn its sum over paths into a product of
# matrices, and extend that to the paper's patterns `?` and `*`. See why a finite table of probabilities holds all that
# can be learned.
#
# **Prerequisites.** [Notebook 1](01_primer.ipynb), for hidden paths and transfer matrices. This notebook starts the
# second half of the book, and needs nothing from notebooks 2 to 8. From here on, "the paper" is the one of
# 2018.
#
# **Time.** About 45 minutes.
#
# **Verified here.** The matrices derived here equal the sum over all paths, symbolically for one match state and
# exactly for two. `ProfileHMM.probability`, on which the next three notebooks rest, agrees with both.

# %%
from fractions import Fraction
from itertools import pairwise

import matplotlib.pyplot as plt
import numpy as np
import sympy as sp

from hmmlib import ProfileHMM
from hmmlib.derivation import close, same, show, table
from hmmlib.plots import COLOURS, use_style
from hmmlib.reference import profiles as reference

use_style()

# %% [markdown]
# ## Three kinds of state
#
# A profile has $n$ **nodes**, one for each letter of the consensus, and a path crosses them from Begin to End.
#
# - A **match** state $M_k$ emits consensus letter $k$, or a substitute: letter $\alpha$ with probability $q_{k\alpha}$.
# - A **delete** state $D_k$ skips that letter, and emits nothing.
# - An **insert** state $I_k$ emits an extra letter after it, from the background $p_\alpha$, and may repeat.
#
# Begin counts as $M_0$, and forms node 0 with $I_0$. End counts as $M_{n+1}$. From any state of node $k$ the
# path moves to $I_k$, $M_{k+1}$ or $D_{k+1}$. We name each transition by its two kinds of state, so `"MD"` at
# node 0 goes from Begin to $D_1$. Here is the family of AT. It has the **standard** topology of the paper's
# Figure 1.

# %%
from_match = {"MM": "0.8", "MI": "0.1", "MD": "0.1"}
from_insert = {"IM": "0.6", "II": "0.3", "ID": "0.1"}
from_delete = {"DM": "0.7", "DI": "0.1", "DD": "0.2"}
last_node = {"MM": "0.9", "MI": "0.1", "IM": "0.6", "II": "0.4", "DM": "0.8", "DI": "0.2"}

family = ProfileHMM(
    transitions=[from_match | from_insert, from_match | from_insert | from_delete, last_node],
    match=[["0.7", "0.1", "0.1", "0.1"], ["0.1", "0.1", "0.1", "0.7"]],
)
family.plot()
plt.show()

# %% [markdown]
# The bars are the emissions. Values written as strings are exact fractions, so nothing below is rounded until it is printed. Two smaller topologies
# will matter too. HMMER, the usual program for profiles, uses **Plan7**, which has no edges between insert
# and delete states. A **no-delete** model has no delete states at all.
#
# Unlike the HMM of the primer, this one stops. All that it has written by then is a **word**, so it gives a
# distribution over words of all lengths.

# %%
print(*(word or "(empty)" for word in family.sample(15, seed=9)))

# %% [markdown]
# ## A word is a sum over paths
#
# We see a word and never its path. The word `A` may be a match and then a deletion, or a deletion and then an unlucky
# match, or an insertion among two deletions. `hmmlib.reference` lists the paths, each with the product of its
# transitions and emissions.


# %%
def paths(word, profile):
    return list(reference.paths(word, profile.transitions, profile.match, profile.insert))


def by_paths(word, profile):
    return sum(weight for _, weight in paths(word, profile))


def written(states):
    return "$" + r"\,".join(f"{kind}_{k}" for kind, k in states[1:-1]) + "$"


rows = [
    (written(states), float(a), float(t))
    for (states, a), (_, t) in zip(paths("A", family), paths("T", family), strict=True)
]
table(
    ["path", "emits `A`", "emits `T`"],
    [*rows, ("all", float(by_paths("A", family)), float(by_paths("T", family)))],
)

# %% [markdown]
# So the two are close, and A wins narrowly. Here is the likeliest path of the runner-up, T.

# %%
likeliest, _ = max(paths("T", family), key=lambda path: path[1])
family.plot(
    highlight=[(k, kind + following) for (kind, k), (following, _) in pairwise(likeliest)], emissions=False
)
plt.show()

# %% [markdown]
# Listing paths does not scale. Their number grows exponentially when the word and the model grow together.


# %%
def repeated(n):
    """A family like ours, whose consensus is n times A."""
    first, inner, last = family.transitions
    return ProfileHMM([first, *[inner] * (n - 1), last], [family.match[0]] * n)


table(
    ["$n$", *"12345"],
    [("paths for a word of $n$ letters", *(len(paths("A" * n, repeated(n))) for n in range(1, 6)))],
)

# %% [markdown]
# ## From paths to matrices
#
# A matrix product sums over paths for us, one step a factor. To watch it work, take one match state and symbolic
# transitions $\alpha_1, \dots, \alpha_{12}$, numbered as in the paper. (A plain $\alpha$ is still a letter.)

# %%
a = dict(enumerate(sp.symbols("alpha1:13"), 1))
q, p = sp.symbols("q_A q_C q_G q_T"), sp.symbols("p_A p_C p_G p_T")
nodes = [
    {"MM": a[1], "MI": a[3], "MD": a[9], "IM": a[5], "II": a[7], "ID": a[10]},
    {"MM": a[2], "MI": a[4], "IM": a[6], "II": a[8], "DM": a[11], "DI": a[12]},
]
small = ProfileHMM(nodes, [q], p)
small.plot(emissions=False)
plt.show()

# %% [markdown]
# There is one obstacle: a step into a delete state emits nothing, so steps and letters fall out of time. We remove the
# delete states first. Count Begin among the **emitting** states, and write the moves between the two groups
# as blocks. Between two emitting states a path makes one direct move, or enters the delete states, stays any
# number of moves, and leaves. If the matrix $Q$ holds the moves among delete states, "any number" is a
# geometric series, $1 + Q + Q^2 + \dots = (1 - Q)^{-1}$.


# %%
def moves(profile, sources, targets):
    """The matrix of single moves from one list of states to another."""

    def move(source, target):
        (kind, k), (following, j) = source, target
        return profile.transitions[k][kind + following] if j == k + (following != "I") else 0

    return sp.Matrix([[move(source, target) for target in targets] for source in sources])


# %% [markdown]
# Adding the direct moves to the detours gives a matrix $W$ among the emitting states, and a column $e$ for
# End.


# %%
def without_silence(profile):
    """The moves from each emitting state to the next emitting state, and to End."""
    emitting = [(kind, k) for k in range(profile.length + 1) for kind in "MI"]
    silent = [("D", k) for k in range(1, profile.length + 1)]
    targets = [*emitting, ("M", profile.length + 1)]
    staying = (sp.eye(len(silent)) - moves(profile, silent, silent)).inv()
    reach = moves(profile, emitting, targets) + moves(profile, emitting, silent) * staying * moves(
        profile, silent, targets
    )
    return reach[:, :-1], reach[:, -1]


W, stop = without_silence(small)
show("W =", W, r",\qquad e =", stop)

# %% [markdown]
# The rows and columns of $W$ are Begin, $I_0$, $M_1$, $I_1$. The entry $\alpha_9\alpha_{12}$, for instance, goes from Begin through $D_1$ to
# $I_1$. The column $e$ holds the chances of ending without another letter.
#
# Now every step emits one letter. Multiply each column of $W$ by the chance that its state emits $\alpha$, and call the
# result $W_\alpha$, the transfer matrix of that letter, like the primer's $T(\alpha)$. With $b$ the row that
# starts in Begin,
#
# $$P(w_1 w_2 \dots w_L) = b\, W_{w_1} W_{w_2} \cdots W_{w_L}\, e.$$


# %%
def transfer_matrices(profile):
    """The row b, a matrix for each letter, and the column e."""
    W, stop = without_silence(profile)
    emitters = [row for pair in zip([[0] * 4, *profile.match], profile.insert, strict=True) for row in pair]
    letters = {letter: W * sp.diag(*(row[i] for row in emitters)) for i, letter in enumerate("ACGT")}
    return sp.eye(W.rows)[0, :], letters, stop


def by_matrices(pattern, start, letters, stop):
    for letter in pattern:
        start = start * letters[letter]
    return (start * stop)[0]


start, letters, stop = transfer_matrices(small)
show(r"W_\texttt{A} =", letters["A"])
show(r"P(\texttt{A}) =", sp.expand(by_matrices("A", start, letters, stop)))

# %% [markdown]
# The three terms are the three paths of a one-letter word. The same holds for longer words, and for the family of AT, where a path
# can cross two delete states in a row. The library gives the same answers by the forward recursion, which exploits the
# zeros of $W$ and costs $O(n)$ a letter.

# %%
for profile, longest in [(small, 2), (family, 3)]:
    words, matrices = list(reference.words(longest)), transfer_matrices(profile)
    products = [by_matrices(word, *matrices) for word in words]
    assert same(products, [by_paths(word, profile) for word in words])
    assert same(products, [profile.probability(word) for word in words])
    print(f"n = {profile.length}: matrices, paths and library agree on all {len(words)} words")

# %% [markdown]
# ## Patterns
#
# The paper asks about *sets* of words. In a pattern, `?` stands for any one letter and `*` for any run of letters,
# possibly empty. So `?A*` is every word whose second letter is A. Each wildcard is just one more matrix:
#
# $$W_{\texttt{?}} = \sum_\alpha W_\alpha = W, \qquad W_{\texttt{*}} = 1 + W + W^2 + \dots = (1 - W)^{-1}.$$
#
# The series converges because every insert state is left in the end. Once the rows are made to sum to 1, something
# pleasant happens.

# %%
sums = {a[9]: 1 - a[1] - a[3], a[10]: 1 - a[5] - a[7], a[4]: 1 - a[2], a[8]: 1 - a[6], a[12]: 1 - a[11]}
letters |= {"?": W, "*": (sp.eye(4) - W).inv()}
finishing = sp.simplify((letters["*"] * stop).subs(sums))
assert same(finishing, sp.ones(4, 1))
show(r"W_{\texttt{*}}\, e =", finishing.T, r"{}^\top")

# %% [markdown]
# From any state, the path ends with probability 1. So the probabilities of all words sum to 1, and a final `*` simply
# stops the product early: sum the row vector that you have. That is why the paper's favourite patterns are short
# polynomials.

# %%
rows = []
for pattern in ["A*", "?A*", "AT*"]:
    rows.append((f"`{pattern}`", sp.expand(by_matrices(pattern[:-1], start, letters, finishing))))
table(["pattern", "probability"], rows)

for pattern in ["*", "??", "A*", "?A*", "AT*", "*T", "A*T"]:
    assert same(
        by_matrices(pattern, start, letters, stop).subs(sums),
        sp.sympify(small.probability(pattern)).subs(sums),
    )

# %% [markdown]
# A `*` at the front needs the inverse itself. This answers the opening question, and partial sums over ever longer words
# creep up to it.

# %%
start, letters, stop = transfer_matrices(family)
W = sum(letters.values(), sp.zeros(6))
letters |= {"?": W, "*": (sp.eye(6) - W).inv()}
ends_in_T = by_matrices("*T", start, letters, stop)
assert same(ends_in_T, family.probability("*T"))

partial = np.cumsum([float(by_paths("?" * before + "T", family)) for before in range(16)])
assert close(partial[-1], ends_in_T, rtol=1e-4)
table(
    ["words of up to", "2 letters", "4", "8", "16", "all"],
    [("ending in T", *partial[[1, 3, 7, 15]], ends_in_T)],
    digits=6,
)

# %% [markdown]
# With *two* stars the product goes wrong. Try `*A*`, the words that hold an A.

# %%
table(
    ["pattern", "product of matrices", "true probability"],
    [
        (f"`{w}`", float(by_matrices(w, start, letters, stop)), float(family.probability(w)))
        for w in ["*A*", "*?*"]
    ],
)

# %% [markdown]
# A probability of 2.23 gives the game away. The product counts a word once for each way that it fits the pattern, so it
# is the *expected number* of A's, or of letters. With one star a word fits in at most one way. The library counts each
# word once in any case, by following only the first occurrence of what stands between two stars.
#
# ## The length of a word
#
# Mark every letter with a variable $u$. The series $b\,(1 - uW)^{-1} e$ then has $P(\texttt{?}^L)$ as its coefficient
# of $u^L$. It is a rational function, and $W$ is triangular, so its only poles come from the loops of the insert states.

# %%
u = sp.Symbol("u")
generating = sp.factor((start * (sp.eye(6) - u * W).LUsolve(stop))[0])
show(r"\sum_L P(\texttt{?}^L)\, u^L =", generating)

# %% [markdown]
# Only the denominator matters here. The loops have probabilities 0.3, 0.3 and 0.4, and its roots are their
# reciprocals. The likeliest loop sets the tail: each further letter is about 0.4 times as likely. Sampling
# the model, a third and independent route, agrees.

# %%
sizes, draws = np.arange(11), 200_000
expansion = sp.series(generating, u, 0, len(sizes)).removeO()
exact = np.array([expansion.coeff(u, size) for size in sizes], float)
sampled = np.bincount(np.diff(family.sample(draws, seed=0).offsets))[sizes] / draws
assert (abs(sampled - exact) < 4 * np.sqrt(exact / draws)).all()

_, ax = plt.subplots()
ax.bar(sizes, sampled, color=COLOURS["sky"], label="200,000 sampled words", log=True)
ax.plot(sizes, exact, "o", color="black", label="exact")
ax.set(xlabel="length (letters)", ylabel="probability", xticks=sizes)
ax.legend()
plt.show()

# %% [markdown]
# ## How much is there to learn?
#
# There are infinitely many words, but they cannot all bring news. Cut a word into a prefix $v$ and a suffix $w$. Then
# $P(vw)$ is a row that depends only on $v$, times a column that depends only on $w$, and both have $2n + 2$ entries. So
# the table of $P(vw)$, the **Hankel matrix**, has rank at most $2n + 2$, however many rows and columns we give it.


# %%
def hankel_rank(profile, longest):
    words = list(reference.words(longest))
    entries = [[profile.probability(prefix + suffix) for suffix in words] for prefix in words]
    return sp.Matrix(entries).to_DM().rank()


ranks = [hankel_rank(family, longest) for longest in range(4)]
assert ranks[-2:] == [2 * family.length + 2] * 2
table(["rows and columns", 1, 5, 21, 85], [("rank, for $n = 2$", *ranks)])

# %% [markdown]
# A few words therefore fix the probabilities of all the others. That is what makes it possible to decide whether two
# profiles agree on *every* word, and to rebuild transfer matrices from probabilities alone, as `recover_profile` does.
#
# But it rebuilds them only up to a change of basis. For any invertible $S$, the row $bS^{-1}$, the matrices
# $S W_\alpha S^{-1}$ and the column $Se$ give the same products. Most such changes destroy the shape of a
# profile. The question of identifiability is whether one of them can turn a profile into a different profile,
# a **twin**.
#
# ## What this notebook verified
#
# The probability of a word is a product of transfer matrices, once the delete states are summed out. `?` is their sum
# and `*` is a geometric series. The products equal the sums over paths and the library's answers: symbolically for one
# match state and words of up to two letters, and exactly for two match states and words of up to three.
# [Notebook 10](10_no_deletions.ipynb) runs the calculation backwards, from probabilities to parameters.
#
# ## Exercises
#
# **Exercise 1 (routine).** Read the probability of the empty word off the diagram of the family of AT. Which entry of
# $e$ is it?

# %% tags=["solution"] jupyter={"source_hidden": true, "outputs_hidden": true}
# The only silent path is Begin, D_1, D_2, End. With no letters the product is b e, the first entry of e.
assert family.probability("") == Fraction("0.1") * Fraction("0.2") * Fraction("0.8") == stop[0]

# %% [markdown]
# **Exercise 2 (moderate).** Find the true probability of `*A*` from the matrices of this notebook. Hint: which words do
# *not* match?

# %% tags=["solution"] jupyter={"source_hidden": true, "outputs_hidden": true}
# Words with no A are runs of the other three letters, which is one more geometric series.
no_A = (start * (sp.eye(6) - (W - letters["A"])).inv() * stop)[0]
assert same(1 - no_A, family.probability("*A*"))

# %% [markdown]
# **Exercise 3 (hard).** You are given the matrices $W_\alpha$ in an unknown basis. Show that you can still read off the
# background $p$, and the number of match states that differ from it. Hint: traces and powers survive a change of basis.

# %% tags=["solution"] jupyter={"source_hidden": true, "outputs_hidden": true}
# Only insert states return to themselves, so the trace of W_a is p_a times the trace of W. Then W_a - p_a W is
# zero on the insert states, and moves strictly forward on the match states: its powers die after n steps.
# These are the first two steps of recover_profile.
uneven = ProfileHMM(repeated(3).transitions, repeated(3).match, ["0.1", "0.2", "0.3", "0.4"])
basis = sp.Matrix(8, 8, lambda i, j: (i + 1) ** j)
hidden = [basis.inv() * matrix * basis for matrix in transfer_matrices(uneven)[1].values()]
total = sum(hidden, sp.zeros(8))
background = [matrix.trace() / total.trace() for matrix in hidden]
difference = hidden[0] - background[0] * total
assert same(background, uneven.insert[0])
assert not (difference**3).is_zero_matrix and (difference**4).is_zero_matrix
