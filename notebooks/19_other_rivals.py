# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 19. Other rivals: any length, and HMMER's search
#
# [Notebook 13](13_identifiability_theorem.ipynb) compared a profile with those of its own length. But nobody tells us
# how many match states a family has, and the paper ends by asking what happens when that number is unknown. Could a
# profile with four match states give exactly the words of one with three? Make a guess, once for the standard
# topology and once for Plan7.
#
# A second question is nearer to practice. HMMER does not search with the model as it is stored. Could two different
# files give every sequence the same score?
#
# **Goals.** Pad a standard profile. Find out what a longer rival can change, and that in Plan7 with one insert row it
# can change nothing. State HMMER's local profile, and prove which parameters its scores determine.
#
# **Prerequisites.** Notebook 13, and Theorem B of [notebook 18](18_twins.ipynb), whose proof sorts $F$ by its
# differences $d_k$.
#
# **Time.** About 55 minutes for the lengths, and 30 for the search. The two parts are independent.
#
# **Verified here.** The crux of each theorem, by machine, for every $n$. Each twin, exactly. Our equations for the
# local profile, against HMMER's own scores. The sentences that join the steps are written proofs, which nobody has
# refereed.

# %%
import gzip
from io import BufferedReader, BytesIO

import matplotlib.pyplot as plt
import numpy as np
import sympy as sp
from pyhmmer import easel, plan7
from sympy import Eq, Ne

import hmmlib
from hmmlib import ProfileHMM, equivalent, identifiability
from hmmlib.derivation import Formulas, claim, close, lemma, same, show, table, that, verified
from hmmlib.formulas import other_rivals
from hmmlib.formulas.profile_steps import backward_step, forward_step
from hmmlib.plots import use_style
from hmmlib.reference import profiles as reference
from hmmlib.reference.transfer import (
    hankel_factors,
    keys,
    node_matrix,
    numerators,
    random_parameters,
    symbolic_node,
)

use_style()
formulas = Formulas("other_rivals", notebook="19_other_rivals")
u = sp.Symbol("u", real=True)

# %% [markdown]
# ## Every standard profile can be padded
#
# A match state is **background** if it emits like the inserts. Append one, $M_{n+1}$, and let it and $I_{n+1}$
# continue with the old last loop $r$. Both then behave like the old last insert. Each state X of node $n$ must only
# keep its chance $\eta_{\mathrm X}$ of ending without another letter, which now means passing through $D_{n+1}$. That
# state leaks into $I_{n+1}$ with a small probability $\epsilon$. The rest of X's row may be shared at will between
# $M_{n+1}$ and $I_n$.

# %%
r, leak, ending, share = sp.symbols(r"r \epsilon \eta \theta", positive=True)
skipping = ending / (1 - leak)
padded_row = (share * (1 - skipping), (1 - share) * (1 - skipping), skipping)
show(r"(\mathrm{XM}, \mathrm{XI}, \mathrm{XD}) =", sp.Tuple(*padded_row))

# %% jupyter={"source_hidden": true}
formulas.export(
    "padded_row",
    padded_row,
    equation="Padding",
    doc="XM, XI and XD of a state that ended the word with this chance, once a background match state follows.",
    ending=(ending, 0, sp.Rational(1, 2)),
    share=(share, 0, 1),
    leak=(leak, 0, sp.Rational(1, 2)),
)


# %% [markdown]
# The two new nodes, with a background letter $u$ between them, must have the matrix of the old last node.


# %%
def padded(last, shares, leak):
    """The two nodes that replace the last one."""
    rows = {x: other_rivals.padded_row(last[x + "M"], shares[x], leak) for x in "MID"}
    inner = {x + y: value for x in "MID" for y, value in zip("MID", rows[x], strict=True)}
    return inner, {
        "MM": last["IM"],
        "MI": last["II"],
        "IM": last["IM"],
        "II": last["II"],
        "DM": 1 - leak,
        "DI": leak,
    }


# %% jupyter={"source_hidden": true}
def twins(a, b):
    """That two different profiles pass both the exact decision and a list of paths."""
    words = list(reference.words(2, a.alphabet[:2]))
    by_paths = [
        [reference.probability_by_paths(w, p.transitions, p.match, p.insert, p.alphabet) for w in words]
        for p in (a, b)
    ]
    return that(a != b and equivalent(a, b).equal, "two different profiles are equivalent") & same(*by_paths)


endings = {"M": sp.Symbol(r"\eta_M", positive=True), "I": 1 - r, "D": sp.Symbol(r"\eta_D", positive=True)}
old_last = {x + y: value for x in "MID" for y, value in (("M", endings[x]), ("I", 1 - endings[x]))}
free_shares = {x: sp.Symbol(rf"\theta_{x}", positive=True) for x in "MID"}
new_inner, new_last = padded(old_last, free_shares, leak)
two_nodes = node_matrix(new_inner, u) * sp.diag(u, 1) * node_matrix(new_last, u)

nodes, match, insert, _ = random_parameters(3, 3)
standard = ProfileHMM(nodes, match, insert)
tail = padded(nodes[-1], dict.fromkeys("MID", sp.Rational(1, 3)), sp.Rational(1, 100))
longer = ProfileHMM([*nodes[:-1], *tail], [*match, insert[0]], insert[0])
claim(
    "new",
    "Padding",
    "holds",
    printed=[
        r"\text{Every positive standard profile with } n \ge 1 \text{ equals a four-parameter}",
        r"\text{family of positive profiles with } n+1 \text{ match states.}",
    ],
    steps=[
        same(two_nodes, node_matrix(old_last, u), "the matrices of a symbolic last node"),
        lemma(sp.And(*(value > 0 for value in padded_row)), given=[share < 1], needs=[leak < 1 - ending]),
        twins(standard, longer),
    ],
    method="An identity for a symbolic last node, and so for every n. The rows are proved positive. Built for $n = 3$.",
    note="The insert rows may differ from node to node. The mirror image pads the start.",
)

# %% [markdown]
# So in the paper's own topology the answer to its question is no: with the length unknown, **no positive standard
# profile is identifiable**. If rivals may have zeros, no Plan7 profile is either, as exercise 2 shows. From here on a
# rival has our topology, positive transitions and any length. How much can such a rival really change?
#
# ## The lengths of the words give $n$
#
# Put $u=m_k=x$ for every letter. Then $F(x)=\sum_LP(\text{length }L)\,x^L$ is a rational function. How does it grow
# with $x$? Each entry of $T$ tends to a constant, since its loop is positive, and each match state gives one factor
# $x$. So $F$ grows at most like $x^n$, and the coefficient of $x^n$ is the product of the limits of the $A_k$. Such a
# limit is zero exactly where (G) fails.

# %%
x = sp.Symbol("x", positive=True)
limit_of_A = sp.factor(sp.limit(node_matrix(symbolic_node(1, 2), x)[0, 0], x, sp.oo))
show(r"A_1(\infty) =", limit_of_A)


def growth(profile):
    """The power of x at which F grows."""
    total = sp.Matrix([[1 / x, 0]])
    for node in profile.transitions:
        total = (total * sp.diag(x, 1) * node_matrix(node, x)).applyfunc(sp.cancel)
    top, bottom = sp.fraction(total[0])
    return sp.degree(top, x) - sp.degree(bottom, x)


examples = [ProfileHMM(*random_parameters(4, size, "plan7", insert_rows=size + 1)) for size in (1, 2, 4)]
examples += [standard, longer]
growths = [growth(each) for each in examples]
table(
    ["topology", *(each.topology for each in examples)],
    [["$n$", *(each.length for each in examples)], ["growth", *growths]],
)

# %% [markdown]
# **Theorem L1.** Take a positive profile with (G), and any insert rows. No positive rival is shorter, and a longer
# one breaks (G) at some node.
#
# The last column is the padded profile, whose new node has MM = IM and MI = II. Longer twins live on a surface of
# measure zero, but they are there for *every* standard profile.

# %% jupyter={"source_hidden": true}
MM, MI, IM, II = sp.symbols(r"\mathrm{MM} \mathrm{MI} \mathrm{IM} \mathrm{II}", positive=True)
limit_in_general = sp.cancel(node_matrix({"MM": MM, "MI": MI, "IM": IM, "II": II}, 1 / x)[0, 0]).subs(x, 0)
claim(
    "new",
    "Theorem L1",
    "holds",
    printed=[
        r"\text{A positive profile with (G) has no shorter positive twin,}",
        r"\text{and a longer one breaks (G). The insert rows are arbitrary.}",
    ],
    steps=[
        lemma(Ne(limit_in_general, 0), needs=[Ne(MM * II, MI * IM)]),
        same(growths, [1, 2, 4, 3, 3], "the growth of F"),
    ],
    method="Proved: the limit of A is not zero. Exact for five profiles: the growth. Prose: counting the powers of x.",
    note="Unrefereed. It covers HMMER's core models.",
)

# %% [markdown]
# ## Further states can hide only at the ends
#
# Now let each profile have one insert row. Long words are almost all inserted letters, so it is the same row $p$ in
# both. Write $m_k=u+d_k$, and assume notebook 18's (H): any three consecutive $d_k$ are linearly independent.
#
# The most factors $d$ in a term of $F$ is the number of match states that are not background. So the rival has $n$ of
# them too. Number them 1 to $n$, and multiply whatever lies between two of them into one matrix $T'_k(u)$. Call that
# a **run** if it holds a background state. Sorting $F$ by its $d$'s never used the form of the entries, so notebook
# 18's conclusions stand. They are $d'_k=\lambda_kd_k$, and that the rival shares these three series with us, up to
# constants:
#
# $$A_k,\qquad g_k=uA_{k-1}A_k+B_{k-1}C_k,\qquad h_k=\text{the same for losing both }d_k\text{ and }d_{k+1}.$$
#
# One combination of them is much simpler than its parts.

# %%
A, B, C, Z = (sp.IndexedBase(name, real=True) for name in "ABCZ")
k, n = sp.symbols("k n", integer=True)


def losing(count, start):
    """The series between M_(start - 1) and M_(start + count), when the states between give no d."""
    row = sp.Matrix([[A[start - 1], B[start - 1]]])
    for i in (start + offset for offset in range(count)):
        row *= sp.diag(u, 1) * sp.Matrix([[A[i], B[i]], [C[i], Z[i]]])
    return row[0]


combination = A[k] * losing(2, k) - losing(1, k) * losing(1, k + 1)
show("A_kh_k - g_kg_{k+1} =", sp.factor(combination))

# %% [markdown]
# The bracket is $\det T_k$, and the two products on the left carry the same constant. So for $k=1,\dots,n-1$,
#
# $$B'_{k-1}C'_{k+1}\det T'_k\ \propto\ B_{k-1}C_{k+1}\det T_k.\tag{$\ast$}$$
#
# Put $u=0$. Our determinant is then $\mathrm{MM}\cdot\mathrm{DD}-\mathrm{MD}\cdot\mathrm{DM}$. Assume that it is not
# zero.
#
# - **(K)** At nodes 1 to $n-1$, $\mathrm{MM}\cdot\mathrm{DD}\ne\mathrm{MD}\cdot\mathrm{DM}$: a deletion is not opened
#   at the odds at which it is extended.
#
# But to cross a run without a letter, every path must go through the delete state of its background state. So at
# $u=0$ a run has rank one, and determinant zero. **There is no run between $M_1$ and $M_n$.** Those $T'_k$ are plain
# nodes, and the pole of $A_k$ gives their loops.
#
# What about the emissions? Written out, $g'_k\propto g_k$ says that
#
# $$B'_{k-1}C'_k\ \propto\ B_{k-1}C_k+\kappa_k\,uA_{k-1}A_k,\qquad\kappa_k=1-1/\lambda_k.$$
#
# For $1<k<n$ the left side comes from plain nodes, and stays bounded as $u$ grows. With (G) at nodes $k-1$ and $k$
# the right side grows, unless $\kappa_k=0$.
#
# **Theorem L2.** Take a positive profile with one insert row, (H) and (K), and a positive twin with one insert row.
# The twin's further states are background, and lie before $M_1$ or after $M_n$. It has our loops at nodes 1 to $n-1$,
# and with (G) our $q_2,\dots,q_{n-1}$.

# %% jupyter={"source_hidden": true}
determinant = A[k] * Z[k] - B[k] * C[k]
before, after = (sp.Matrix(2, 2, sp.symbols(f"{name}_:4", real=True)) for name in "vw")
scale, lam = sp.symbols(r"a \lambda", real=True)
rival_bounded, our_bounded, growing = sp.symbols(r"B'C' BC AA", real=True)
mismatch = scale * u * growing + rival_bounded - scale * lam * (u * growing + our_bounded)
claim(
    "new",
    "Theorem L2",
    "holds",
    printed=[
        r"\text{With one insert row, (H) and (K), a positive twin's further states are background,}",
        r"\text{and lie before } M_1 \text{ or after } M_n. \text{ With (G) it has our } q_2,\dots,q_{n-1}.",
    ],
    steps=[
        lemma(Eq(combination, B[k - 1] * C[k + 1] * determinant)),
        lemma(Eq((before * sp.diag(u, 1) * after).det(), 0), needs=[Eq(u, 0)]),
        lemma(Eq(lam, 1), given=[Eq(mismatch.diff(u), 0), Ne(scale, 0)], needs=[Ne(growing, 0)]),
    ],
    method="Proved for every n: the determinant identity, the rank of a run, and the scale of d. Prose: that the insert row is "
    "the same, and that (H) separates the terms of F, as in Theorem B.",
    note="Unrefereed.",
)

# %% [markdown]
# ## Plan7 admits no padding
#
# In Plan7 the entries $B$, $C$ and $Z$ of a plain node are constants. Let $n\ge2$, so that there is an inner node.
# Divide $(\ast)$ by $g_kg_{k+1}$ at $u=0$, where all the stray constants cancel: the ratio $AZ/BC$ is the same in
# both profiles. As $A'_k\propto A_k$, the two determinants are then proportional for every $u$.

# %% jupyter={"source_hidden": true}
A_at_u, A_at_0, ours_B, ours_C, ours_Z = sp.symbols("A(u) A(0) B C Z", positive=True)
their_B, their_C, their_Z = sp.symbols("B' C' Z'", positive=True)
proportional = lemma(
    Eq(
        (scale * A_at_u * their_Z - their_B * their_C) / (their_B * their_C),
        (A_at_u * ours_Z - ours_B * ours_C) / (ours_B * ours_C),
    ),
    needs=[Eq(scale * A_at_0 * their_Z / (their_B * their_C), A_at_0 * ours_Z / (ours_B * ours_C))],
)

# %% [markdown]
# So $(\ast)$ says that $B'_{k-1}C'_{k+1}$ is a constant. These two series are sums over paths, with no negative
# coefficient. Such a product has no term in $u$ only if neither factor has one.

# %% jupyter={"source_hidden": true}
B_then, C_then = sp.symbols(r"\dot{B}' \dot{C}'", real=True)
both_constant = lemma(
    Eq(B_then, 0) & Eq(C_then, 0),
    given=[Eq(((their_B + B_then * u) * (their_C + C_then * u)).diff(u).subs(u, 0), 0)],
    needs=[B_then >= 0, C_then >= 0],
)

# %% [markdown]
# But a background state before $M_1$ would give $B'_0$ a term in $u$: emit from it, and delete the rest. One after
# $M_n$ would do the same to $C'_n$. So the rival has our length, and notebook 18's Theorem B finishes the proof.
#
# **Theorem L3.** A positive Plan7 profile with $n\ge2$, one insert row, (H) and (K) is identifiable among the
# positive Plan7 profiles of *all* lengths with one insert row.

# %% jupyter={"source_hidden": true}
claim(
    "new",
    "Theorem L3",
    "holds",
    printed=[
        r"\text{A positive Plan7 profile with } n \ge 2 \text{, one insert row, (H) and (K)}",
        r"\text{has no positive Plan7 twin with one insert row, of any length.}",
    ],
    steps=[proportional, both_constant],
    method="Proved for every n: the determinants are proportional, and both end series are constant. Prose: the path that gives a "
    "run a term in u, and the appeal to Theorems L2 and B.",
    note="Unrefereed. Padding needs the edges ID and DI, which Plan7 lacks.",
)

# %% [markdown]
# ## The first and last emissions
#
# Back to the standard topology, where Theorem L2 left $q_1$ and $q_n$ open. With one match state they really are
# lost. Here are two profiles over two letters, with uniform inserts. The first has $q(\mathtt A)=0.75$. The second
# has a background state, and then one with $q(\mathtt A)=0.78$.


# %%
def rows(**states):
    return {x + y: value for x, row in states.items() for y, value in zip("MID", row.split(), strict=False)}


short = ProfileHMM(
    [rows(M="2/5 1/5 2/5", I="1/4 1/2 1/4"), rows(M="2/5 3/5", I="1/4 3/4", D="3/4 1/4")],
    match=[["3/4", "1/4"]],
    alphabet="AT",
)
sharper = ProfileHMM(
    [
        rows(M="5/252 191/2016 85/96", I="36/191 1/2 119/382"),
        rows(M="33/80 67/160 27/160", I="33/134 1/4 135/268", D="48/119 67/595 288/595"),
        rows(M="2/5 3/5", I="1/4 3/4", D="7/10 3/10"),
    ],
    match=[["1/2", "1/2"], ["39/50", "11/50"]],
    alphabet="AT",
)
equivalent(short, sharper)

# %% [markdown]
# The sharper state is entered less often, and the path through its delete state makes up the missing background
# letters. That needs $B_0C_1+\kappa_1uA_0A_1$, whose numerator is a cubic. Two plain nodes cannot give a cubic, but a
# run can.
#
# For $n\ge2$ there is an inner node, and it objects. Let $K_k$ be the numerator of $B_{k-1}C_k+\kappa_kuA_{k-1}A_k$.
# With [notebook 13](13_identifiability_theorem.ipynb)'s hypothesis (R), it is a cubic if $\kappa_k\ne0$ and a
# quadratic if not. The determinant of a plain node has a *linear* numerator $\Delta$, because one factor of the pole
# cancels.

# %%
inner = symbolic_node(1, 2)
Delta = sp.Poly(sp.cancel(numerators(inner, u).det() / (1 - inner["II"] * u)), u)
show(r"\deg\Delta =", Delta.degree(), r",\qquad\Delta(0) =", Delta.eval(0))

# %% [markdown]
# Multiply $(\ast)$ by $B'_kC'_k$ and clear the denominators:
#
# $$K_k\,K_{k+1}\,\Delta'_k\ \propto\ N'^{\,\mathrm{MD}}_k\,N'^{\,\mathrm{DM}}_k\,N^{\mathrm{MD}}_{k-1}\,N^{\mathrm{DM}}_{k+1}\,\Delta_k.$$
#
# The right side has degree at most five. So the two $K$'s cannot both be cubics. Suppose that only $K_{k+1}$ is. Then
# $\Delta'_k$ must be a constant, and $K_k$ is $N^{\mathrm{MD}}_{k-1}N^{\mathrm{DM}}_k$, whose first factor cancels.
# Put $u=\hat C_{k+1}$, the root of $N^{\mathrm{DM}}_{k+1}$, where the right side vanishes. By (R) the left side
# vanishes there only if $\kappa_{k+1}=0$ after all.

# %% jupyter={"source_hidden": true}
root = {name: sp.IndexedBase(rf"\hat{{{name}}}", real=True) for name in "ABCZ"}
kappa, (lead, level) = sp.IndexedBase(r"\kappa", real=True), sp.symbols(r"\Delta'_1 \Delta'_0", real=True)


def K(i):
    """Up to a factor, which changes kappa but not whether it is zero."""
    return (u - root["B"][i - 1]) * (u - root["C"][i]) + kappa[i] * u * (u - root["A"][i - 1]) * (
        u - root["A"][i]
    )


left_side = sp.Poly(K(k) * K(k + 1) * (lead * u + level), u)
at_most_five = [Eq(left_side.coeff_monomial(u**power), 0) for power in (7, 6)]
not_both = lemma(Eq(kappa[k] * kappa[k + 1], 0), given=at_most_five, needs=[Ne(lead, 0) | Ne(level, 0)])
last_root = root["C"][k + 1]
not_one = lemma(
    Eq(kappa[k + 1], 0),
    given=[Eq(((u - root["C"][k]) * K(k + 1)).subs(u, last_root), 0), Ne(last_root, 0)],
    needs=[Ne(last_root, other) for other in (root["C"][k], root["A"][k], root["A"][k + 1])],
)

# %% [markdown]
# The mirror image deals with $K_k$, so every $\kappa$ is zero: **all the match rows are determined**.
#
# The jumps $B_{k-1}C_k$ and $B_{k-1}Z_kC_{k+1}$ are then known up to constants, and so is their quotient
# $Z_k/(B_kC_k)$. Its poles show the pair $\{\hat B_k,\hat C_k\}$ of each inner node. If $n\ge3$, the jump to a
# neighbouring inner node says which is which. Notebook 13's step 5 removes the constants, and needs only the values
# at $u=1$. For $n=2$ the two roots may be exchanged. That only multiplies $B$ and $C$ by ratios that we may scale to be
# 1 at $u=1$, so step 5 still gives $A'_1=A_1$.
#
# **Theorem L4.** Take a positive standard profile with $n\ge2$, one insert row, (H), (K) and (R). A positive twin
# with one insert row has all our match rows, and our MM and II at the inner nodes. If $n\ge3$ it has all our $T_k$:
# it differs only in how runs make up $T_0$ and $T_n$.

# %% jupyter={"source_hidden": true}
their_roots = sp.symbols(r"\hat{B}'_k \hat{C}'_{k+1}", real=True)
which_is_which = lemma(
    Eq(their_roots[0], root["B"][k]),
    given=[
        Eq((their_roots[0] - root["B"][k]) * (their_roots[0] - root["C"][k]), 0),
        Eq((their_roots[0] - root["B"][k]) * (their_roots[0] - root["C"][k + 1]), 0),
    ],
    needs=[Ne(root["C"][k], root["C"][k + 1])],
)
claim(
    "new",
    "Theorem L4",
    "holds",
    printed=[
        r"\text{A positive standard profile with } n \ge 2 \text{, one insert row, (H), (K) and (R)}",
        r"\text{shares every match row with its positive one-row twins of any length,}",
        r"\text{and for } n \ge 3 \text{ nodes 1 to } n-1. \text{ For } n = 1 \text{ the match row can be lost.}",
    ],
    steps=[
        same(Delta.degree(), 1, "a symbolic node's determinant"),
        not_both,
        not_one,
        which_is_which,
        twins(short, sharper),
    ],
    method="Proved for every n: the count of degrees, the root that forces kappa to zero, and which root is which. Exact: the twin "
    "for $n = 1$. Prose: clearing the denominators, the mirror image, and the appeal to Theorem L2.",
    note="Unrefereed. The hypotheses hold almost everywhere if there are four letters or more.",
)

# %% [markdown]
# ## Several insert rows
#
# Most real models have several insert rows: HMMER's prior row at most nodes, and another wherever the alignment had
# insertions to learn from. Let $U$ be the space that they span, and write $m_k=w_k+d_k$, with $w_k$ in $U$ and $d_k$ in a
# fixed complement. Read (H) for these $d_k$. It needs three directions outside $U$, so at most 17 independent rows for
# protein, and only one for DNA.
#
# Suppose that the rival's insert rows lie in $U$ too, and call a match state background if its row does. We can sort
# $F$ by its $d$'s as before, but the series between them no longer commute. The determinant must give way to
# $Z_k-C_kA_k^{-1}B_k$.

# %% jupyter={"source_hidden": true}
A_, B_, C_, Z_, w_ = (
    [sp.Symbol(f"{name}_{{{i}}}", commutative=False) for i in ("k-1", "k", "k+1")] for name in "ABCZw"
)
crossings = [sp.Matrix(2, 2, entries) for entries in zip(A_, B_, C_, Z_, strict=True)]
g_here, g_next = ((crossings[i - 1] * sp.diag(w_[i], 1) * crossings[i])[0] for i in (1, 2))
h_here = (crossings[0] * sp.diag(w_[1], 1) * crossings[1] * sp.diag(w_[2], 1) * crossings[2])[0]
complement = B_[0] * (Z_[1] - C_[1] * A_[1] ** -1 * B_[1]) * C_[2]
without_commuting = that(
    sp.expand(h_here - g_here * A_[1] ** -1 * g_next - complement) == 0, "the identity holds in any ring"
) & that(sp.expand(h_here - A_[1] ** -1 * g_here * g_next - complement) != 0, "but not in another order")
show("h_k - g_kA_k^{-1}g_{k+1} =", complement)

# %% [markdown]
# This takes the place of $(\ast)$. The proof of Theorem L3 looked only at its constant terms and its terms with one
# letter, and there the order of the factors does not matter. The constant terms exclude a run between $M_1$ and $M_n$,
# and make the two brackets proportional. The terms with one letter then exclude a run at either end.
#
# **Theorem L5.** Take a positive Plan7 profile with $n\ge2$, (K), and (H) modulo the span $U$ of its insert rows. A
# positive Plan7 twin of another length has an insert row outside $U$.
#
# Why not finish the job? With one insert row, long words showed the rival's row. With several they need not. In the
# positive Plan7 profile below, $I_0$ has a row of its own. Take the remainders of notebook 13, on all words of up to
# five letters, which is enough for six states. Then solve for that of $I_0$.

# %%
hiding = ProfileHMM(
    [
        rows(M="1/2 1/4 1/4", I="1/2 1/2"),
        rows(M="3/8 1/8 1/2", I="3/4 1/4", D="1/2 0 1/2"),
        rows(M="1/3 2/3", I="1/4 3/4", D="1"),
    ],
    match=[["7/10", "3/10"], ["3/10", "7/10"]],
    insert=[["3/5", "2/5"], ["1/2", "1/2"], ["1/2", "1/2"]],
    alphabet="AT",
)


def relations(match):
    """Between the remainders of I_0, I_1 and M_2, and the series 1."""
    _, remainders = hankel_factors(
        list(reference.words(5, "AT")), hiding.transitions, match, hiding.insert, "AT"
    )
    return remainders[[1, 3, 4], :].col_join(sp.eye(1, remainders.cols)).T.nullspace()


(relation,) = relations(hiding.match)
assert not relations(hiding.match[::-1])
show("R_{I_0} =", -sp.Matrix([*sp.symbols("R_{I_1} R_{M_2}"), 1]).dot(relation[1:]) / relation[0])

# %% [markdown]
# Whatever follows $I_0$ is a combination of what follows later states. Its loop has cancelled, and its row leaves no mark
# on the long words. So a rival might hide an insert state, and neither counting the loops nor reading $U$ off the long
# words can exclude that. Here it took several coincidences. Whether such a profile can ever equal a shorter, ordinary
# one is what we cannot say.

# %% jupyter={"source_hidden": true}
claim(
    "new",
    "Theorem L5",
    "holds",
    printed=[
        r"\text{Take a positive Plan7 profile with } n \ge 2 \text{, (K), and (H) modulo its insert rows.}",
        r"\text{A positive Plan7 twin of another length has an insert row outside their span.}",
    ],
    steps=[without_commuting, proportional, both_constant],
    method="Exact in any ring, and so for every n: the identity. Proved for every n: the two steps of Theorem L3. Prose: that (H) "
    "separates the terms of F, and that the steps need only the terms with at most one letter.",
    note="Unrefereed. That such a profile has no longer positive twin at all is a conjecture.",
)

# %% [markdown]
# The library checks these hypotheses, builds the padding and confirms it.

# %%
gallery = {
    "standard, $n=1$": short,
    "standard, $n=3$": standard,
    "Plan7, $n=3$": ProfileHMM(*random_parameters(3, 3, "plan7")),
    "fn3, with 13 insert rows": hmmlib.data.profile("fn3"),
}
verdicts = {name: identifiability(profile, among="any length") for name, profile in gallery.items()}
table(
    ["profile", "among any length", "basis", "determined", "ambiguous"],
    [
        [name, each.verdict, each.basis, len(each.determined), len(each.ambiguous)]
        for name, each in verdicts.items()
    ],
)
assert [each.verdict for each in verdicts.values()] == ["not identifiable"] * 2 + [
    "identifiable",
    "undecided",
]

# %% [markdown]
# So fn3 stays undecided. A longer twin would have to break (G), and use an insert row outside the span of fn3's. We
# **conjecture** that almost every positive Plan7 profile has no longer positive twin, whatever its insert rows and
# also for $n=1$. A numerical search that readily finds the standard paddings has found no such twin;
# [the manual](../docs/identifiability.md) has its counts.
#
# ## What HMMER's search sees
#
# So far we saw whole words of the **core model**. HMMER 3 looks for pieces of them inside longer sequences, with a
# **local profile** that it builds from a Plan7 core model by four rules.
#
# 1. $I_0$ and $I_n$ are dropped, and every other insert emits HMMER's own background.
# 2. A hit may end at any match or delete state, with weight 1.
# 3. A hit begins at $M_k$ with a weight in proportion to the **occupancy** $o_k$, the chance that a core path visits
#    $M_k$.
# 4. One or more hits lie between flanks of background letters. In a sequence of $L$ letters each flank ends with
#    probability $3/(L+3)$, and half of the hits are followed by another. The score is the logarithm of the odds
#    against a background whose loop is $L/(L+1)$.
#
# A path visits either $M_k$ or $D_k$, and in Plan7 an insert always leads on to a match state. So one step of the
# forward recursion gives the next occupancy.

# %%
occupancy, MD, DM = sp.symbols(r"o_k \mathrm{MD}_k \mathrm{DM}_k", positive=True)
plan7_node = (1 - MI - MD, MI, MD, 1 - II, II, 0, DM, 0, 1 - DM)
visits_to_insert = occupancy * MI / (1 - II)
next_occupancy = sp.collect(
    sp.cancel(forward_step(plan7_node, (occupancy, visits_to_insert, 1 - occupancy))[0]), [MD, DM]
)
show("o_0 = 1,\\qquad o_{k+1} =", next_occupancy)

# %% jupyter={"source_hidden": true}
formulas.export(
    "next_occupancy",
    next_occupancy,
    equation="Local profile",
    doc="The chance that a Plan7 path visits M_(k+1), from the chance that it visits M_k.",
    occupancy=(occupancy, 0, 1),
    md=(MD, 0, 1),
    dm=(DM, 0, 1),
)

# %% [markdown]
# Rule 2 lets a hit that begins at $M_k$ end once at each node from $k$ to $n$. So the weights of all its
# continuations should add up to $n-k+1$, whatever the transitions are. Call those totals $\Omega^M_k$ and
# $\Omega^D_k$, and work back from the last node, where both are 1.

# %% jupyter={"source_hidden": true}
Omega_M, Omega_D = sp.symbols(r"\Omega^M_{k+1} \Omega^D_{k+1}", real=True)
from_match, _, from_delete = backward_step(plan7_node, (Omega_M, Omega_M, Omega_D))  # I_k leads to M_(k+1)
total_weight = lemma(
    Eq(1 + from_match, n - k + 1) & Eq(1 + from_delete, n - k + 1),
    needs=[Eq(Omega_M, n - k), Eq(Omega_D, n - k)],
)

# %% [markdown]
# HMMER scales the entry weights so that all hits together weigh 1. They are therefore $o_k/\sum_io_i\,(n-i+1)$. Here
# are the four rules as a program.


# %%
def local_bits(word, nodes, odds):
    """The score of a word. `odds[k - 1][letter]` is M_k's emission over the background's."""
    visits = [1]
    for node in nodes[:-1]:
        visits.append(other_rivals.next_occupancy(visits[-1], node.get("MD", 0), node.get("DM", 0)))
    entries = np.array(visits[1:]) / np.dot(visits[1:], range(len(odds), 0, -1))
    steps = [[node.get(x + y, 0) for x in "MID" for y in "MID"] for node in nodes[1:-1]] + [[0] * 9]
    move, first_flank, later_flank = 3 / (len(word) + 3), 1, 0
    into_match, into_insert = [0] * len(odds), [0] * len(odds)
    for letter in word:
        begun, ended, onward, deleted = (first_flank + later_flank) * move, 0, 0, 0
        for i, step in enumerate(steps):
            matched, into_match[i] = (into_match[i] + begun * entries[i]) * odds[i][letter], onward
            ended += matched + deleted
            onward, into_insert[i], deleted = forward_step(step, (matched, into_insert[i], deleted))
        first_flank, later_flank = first_flank * (1 - move), later_flank * (1 - move) + ended / 2
    null = (len(word) / (len(word) + 1)) ** len(word) / (len(word) + 1)
    return np.log2(later_flank * move / null)


# %% [markdown]
# We hold it against HMMER itself, through pyhmmer and with the filters off. The sequences are one or two pieces of
# fn3's own words, between flanks. Both sides get rows that sum to 1, which a file's do only to five decimals. Where
# the sum of a sequence's domains beats Forward, HMMER reports that sum instead, so ours can only be checked to be lower.

# %% jupyter={"source_hidden": true}
fn3 = gallery["fn3, with 13 insert rows"]
with plan7.HMMFile(
    BufferedReader(BytesIO(gzip.decompress(hmmlib.data.path("fn3.hmm.gz").read_bytes())))
) as file:
    hmm = file.read()
hmm.renormalize()  # as hmmlib's reader does
background = np.array(plan7.Background(hmm.alphabet).residue_frequencies, float)
members = list(fn3.sample(9, seed=0))
targets = [f"GSH{members[i][: 20 + 7 * i]}KLE{members[i + 1][-12 * (i % 3) - 1 :]}" for i in range(8)]

records = [
    easel.TextSequence(name=str(i), sequence=word).digitize(hmm.alphabet) for i, word in enumerate(targets)
]
unfiltered = plan7.Pipeline(hmm.alphabet, F1=1, F2=1, F3=1, bias_filter=False, null2=False, T=-1e6, domT=-1e6)
hits = unfiltered.search_hmm(hmm, easel.DigitalSequenceBlock(hmm.alphabet, records))
hmmers = {targets[int(hit.name)]: hit.pre_score for hit in hits}
is_forward = np.array([hit.pre_score != hit.sum_score for hit in hits])


def our_scores(profile):
    odds = [dict(zip(profile.alphabet, row, strict=True)) for row in profile.arrays.match / background]
    floats = [{key: float(value) for key, value in node.items()} for node in profile.transitions]
    return [local_bits(word, floats, odds) for word in hmmers]


fn3_scores = our_scores(fn3)
excess = np.subtract(fn3_scores, [*hmmers.values()])
reported = ["HMMER reports", *np.where(is_forward, "Forward", "a sum")]
table(
    ["letters", *map(len, hmmers)],
    [reported, ["HMMER, bits", *hmmers.values()], ["ours", *fn3_scores]],
    digits=3,
)
claim(
    "new",
    "Local profile",
    "holds",
    printed=r"\text{HMMER 3 enters } M_k \text{ with the weight } o_k \big/ \textstyle\sum_i o_i\,(n-i+1)",
    steps=[
        total_weight,
        close(
            *np.array([fn3_scores, [*hmmers.values()]])[:, is_forward],
            "against HMMER's Forward",
            rtol=0,
            atol=1e-4,
        ),
        that(len(hmmers) == len(targets) and bool(excess.max() < 1e-4), "no score of ours exceeds HMMER's"),
    ],
    method="The step of the induction for the total weight is proved at any node. The rules are HMMER's, and reproduce its scores for fn3.",
)

# %% [markdown]
# The program never read an insert row, nor node $n$, nor anything of node 0 but MD. So the answer to our second
# question is yes: change those, and no score changes. Does the search at least see all the rest?
#
# **Theorem S.** Take a Plan7 profile with $n\ge3$, $0<\mathrm{MD}_0<1$, and positive transitions and (G) at nodes 1
# to $n-1$. Let no match row be HMMER's background, and let some $q_k$ differ from $q_{k+2}$. A Plan7 profile of the
# same length with the same scores has our match rows, our nodes 1 to $n-1$, and our $\mathrm{MD}_0$.
#
# **Step 1: one hit.** A word's odds are a known multiple of its weight as a single hit, plus terms made of shorter
# words. So by induction on the length, the scores determine the series of one hit.
#
# **Step 2: no state is redundant.** That series comes from the states Begin, $M_1,I_1,\dots,I_{n-1},M_n$, End.
# Entries and exits add only jumps from Begin and to End, which leave $W$ triangular in blocks. The new blocks on its
# diagonal are the entry to $M_1$ and the exit from $M_n$, and neither is zero. So steps 1 and 2 of notebook 13 apply.
# We have $W'S=SW$, where $S$ mixes inserts with inserts and match states with match states of the same row.
#
# **Step 3: mixing comes in whole diagonals.** In Plan7 only $M_j$ and $I_j$ lead to $I_j$, and an insert leads only
# to itself and to the next match state. So two entries of $W'S=SW$ link the weight with which $M_k$ mixes in $M_j$ to
# the one with which $M_{k+1}$ mixes in $M_{j+1}$.

# %% jupyter={"source_hidden": true}
here, between, further = sp.symbols("S_{M_kM_j} S_{I_kI_j} S_{M_{k+1}M_{j+1}}", real=True)
our_MI, our_IM, their_MI, their_IM = sp.symbols(
    r"\mathrm{MI}_j \mathrm{IM}_j \mathrm{MI}'_k \mathrm{IM}'_k", real=True
)
diagonals = lemma(
    Eq(here * our_MI * our_IM, further * their_MI * their_IM),
    needs=[Eq(their_MI * between, here * our_MI), Eq(their_IM * further, between * our_IM)],
)

# %% [markdown]
# All four factors are positive, since the rival cannot spare a state either. So the two weights vanish together. The
# rival's $M_n$ leads to no insert, so it mixes in only our $M_n$. Follow each diagonal back from there: no state
# mixes in an earlier one. As $S$ is invertible, each mixes in its own counterpart, so the match rows and the loops
# are determined. This much needs only a positive MI, (G), $\mathrm{MD}_0<1$ and no background row.
#
# **Step 4: $S$ is the identity.** Work back from End, and suppose that the rival's futures from $M_{k+1}$ on are ours.
# Then so is that of $I_k$, which has our loop and leads only to $M_{k+1}$. By step 3,
# $X'_{M_k}=cX_{M_k}+c^*X_{M_n}$. Both sides have a known total weight, so $n-k+1=c\,(n-k+1)+c^*$.
#
# If $c^*\ne0$, its whole diagonal is mixed, and the match rows repeat with the period $n-k$. We excluded the periods 1
# and 2. With a longer one there is room to go from $M_k$ to each of the next three match states, and each of those ways
# weighs $c$ times ours. The row of $M_{k+1}$ has already given $\mathrm{DM}_{k+2}$. That forces $c=1$, and so $c^*=0$.

# %% jupyter={"source_hidden": true}
c = sp.Symbol("c", real=True)
our_MD, our_DM, their_MD, their_DM, landing = sp.symbols(
    r"\mathrm{MD}_k \mathrm{DM}_{k+1} \mathrm{MD}'_k \mathrm{DM}'_{k+1} \mathrm{DM}_{k+2}", real=True
)
no_scale = lemma(
    Eq(c, 1),
    given=[
        Eq(1 - their_MD, c * (1 - our_MD)),
        Eq(their_MD * their_DM, c * our_MD * our_DM),
        Eq(their_MD * (1 - their_DM) * landing, c * our_MD * (1 - our_DM) * landing),
    ],
    needs=[landing > 0],
)

# %% [markdown]
# **Step 5: the start.** So $W'=W$. Its rows give MM, MI, IM and II of every inner node, and hence MD. The jump over
# $M_k$ gives $\mathrm{DM}_k$ for $k\ge2$. The entries give the occupancies, but only up to a factor $\gamma$. Their
# recursion has a constant term, though, and at node 2 all its coefficients are known.

# %% jupyter={"source_hidden": true}
gamma = sp.Symbol(r"\gamma", real=True)
any_DM = sp.Symbol(r"\mathrm{DM}_k", real=True)
recursion = next_occupancy.subs(DM, any_DM)
no_factor = lemma(
    Eq(gamma, 1),
    given=[Eq(recursion.subs(occupancy, gamma * occupancy), gamma * recursion)],
    needs=[any_DM > 0],
)

# %% [markdown]
# Then $o_1$ gives $\mathrm{MD}_0$, and $o_2$ gives $\mathrm{DM}_1$. ∎
#
# With two match states there is no node 2 to fix $\gamma$, so one more direction should be lost. We count the lost
# directions, by the rank of the derivatives of the scores by the transitions. The four of MI and II at the two end
# nodes are always among them.


# %%
def lost_directions(size):
    exact, emissions, *_ = random_parameters(4, size, "plan7", "AT")
    odds = [{"A": 2 * float(first), "T": 2 * float(second)} for first, second in emissions]
    slopes = []
    free = [(i, key) for i in range(size + 1) for key in keys(i, size, "plan7") if key[1] != "M"]
    for i, key in free:
        moved = [{name: complex(value) for name, value in node.items()} for node in exact]
        moved[i] |= {key: moved[i][key] + 1e-30j, key[0] + "M": moved[i][key[0] + "M"] - 1e-30j}
        slopes.append(
            [local_bits(word, moved, odds).imag * 1e30 for word in list(reference.words(5, "AT"))[1:]]
        )
    return len(slopes) - int(np.linalg.matrix_rank(slopes, tol=1e-11))


lost = [lost_directions(size) for size in (2, 3, 4)]
table(["$n$", 2, 3, 4], [["directions lost", *lost]])

# %% jupyter={"source_hidden": true}
claim(
    "new",
    "Theorem S",
    "holds",
    printed=[
        r"\text{Take a positive Plan7 profile with } n \ge 3 \text{, (G), no background row and some } q_k \ne q_{k+2}.",
        r"\text{At its length, HMMER's scores determine its match rows, nodes 1 to } n-1 \text{ and } \mathrm{MD}_0,",
        r"\text{and no other free parameter.}",
    ],
    steps=[
        total_weight,
        diagonals,
        no_scale,
        no_factor,
        that(lost == [5, 4, 4], "five, four and four directions are lost"),
    ],
    method="Proved for every n: the total weight, the diagonals, the scale c and the factor gamma. Numeric for $n = 2, 3, 4$: the rank. "
    "Prose: the reduction to one hit, the appeal to Theorem A's steps 1 and 2, and the two inductions along the diagonals.",
    note="Unrefereed. The rivals are the Plan7 profiles of the same length.",
)

# %% [markdown]
# The library builds a twin that differs in everything that the search leaves out. As core models, fn3 and its twin
# differ by several bits a word. Their scores are the same.

# %%
result = identifiability(fn3, among="search scores")
(twin,) = result.twins
twin_scores = our_scores(twin)
assert not equivalent(fn3, twin) and close(twin_scores, fn3_scores, rtol=1e-12)
result

# %% jupyter={"source_hidden": true}
figure, axes = plt.subplots(1, 2, figsize=(8, 3.2))
family = fn3.sample(60, seed=1)
axes[0].plot(*(each.log_probability(family) / np.log(2) for each in (fn3, twin)), "o", markersize=4)
axes[1].plot(fn3_scores, twin_scores, "o", markersize=4)
for ax, title in zip(axes, ("core model: $\\log_2 P$(word)", "local profile: score in bits"), strict=True):
    ax.axline((np.mean(ax.get_xlim()),) * 2, slope=1, color="black", linewidth=1)
    ax.set(title=title, xlabel="fn3", ylabel="its twin")
plt.show()

# %% [markdown]
# `write_hmmer([fn3, twin], "both.hmm")` hands the two to HMMER's own programs.
#
# ## What this notebook verified
#
# With the length unknown, no positive standard profile is identifiable. But with one insert row and $n\ge2$, almost
# every one keeps its match rows, and for $n\ge3$ only its two end nodes can change. Almost every Plan7 profile with
# one insert row and $n\ge2$ is identifiable outright. With several insert rows that is a conjecture, which
# Theorem L5 proves only for rivals whose insert rows are combinations of ours. HMMER's search
# sees a model's inner nodes and its match rows, but none of its insert rows.

# %%
verified()

# %% [markdown]
# ## Exercises
#
# **Exercise 1 (routine).** Pad `longer` once more. How many match states has the result, and at which power of $x$
# does its $F$ grow?

# %% tags=["solution"] jupyter={"source_hidden": true, "outputs_hidden": true}
second_tail = padded(longer.transitions[-1], dict.fromkeys("MID", sp.Rational(1, 2)), sp.Rational(1, 1000))
twice = ProfileHMM([*longer.transitions[:-1], *second_tail], [*longer.match, insert[0]], insert[0])
# It has the same F as the profile that we began with.
assert twice.length == 5 and growth(twice) == 3 and equivalent(twice, standard)

# %% [markdown]
# **Exercise 2 (moderate).** Theorem L3 needs positive rivals. Build a Plan7 twin of the gallery's Plan7 profile for $n=3$, with
# four match states, in which some transitions are zero.

# %% tags=["solution"] jupyter={"source_hidden": true, "outputs_hidden": true}
# Leave I_3 unused. A background M_4 emits the first letter of the last insertion, and I_4 the rest.
rigid = gallery["Plan7, $n=3$"]
*kept, end = rigid.transitions
unrolled = [
    {"MM": end["MI"], "MD": end["MM"], "DD": 1},
    {"MM": end["IM"], "MI": end["II"], "IM": end["IM"], "II": end["II"], "DM": 1},
]
sparse = ProfileHMM([*kept, *unrolled], [*rigid.match, rigid.insert[0]], rigid.insert[0])
assert sparse.topology == "plan7" and equivalent(rigid, sparse)

# %% [markdown]
# **Exercise 3 (hard).** Take a Plan7 profile with two match states. Find the curve of profiles, other than the
# changes at the end nodes, along which no score changes.


# %% tags=["solution"] jupyter={"source_hidden": true, "outputs_hidden": true}
# Scale both occupancies by gamma: the first through MD_0, and the second through DM_1.
pair, pair_match, *_ = random_parameters(4, 2, "plan7", "AT")
first_visit = 1 - pair[0]["MD"]
second_visit = other_rivals.next_occupancy(first_visit, pair[1]["MD"], pair[1]["DM"])
(closing,) = sp.solve(
    other_rivals.next_occupancy(gamma * first_visit, pair[1]["MD"], any_DM) - gamma * second_visit, any_DM
)


def score_at(factor):
    scaled = [{"MD": 1 - factor * first_visit}, pair[1] | {"DM": closing, "DD": 1 - closing}, {}]
    floats = [{key: float(sp.S(value).subs(gamma, factor)) for key, value in node.items()} for node in scaled]
    return local_bits(
        "ATTA", floats, [dict(zip("AT", 2 * np.array(row, float), strict=True)) for row in pair_match]
    )


assert close(score_at(sp.Rational(1, 3)), score_at(1), rtol=1e-12)
