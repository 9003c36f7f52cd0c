# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 13. Which profiles are identifiable?
#
# In [notebook 11](11_one_match_state.ipynb) a profile with one match state had a twin: other transitions, and
# the same probability for every word. Now give the profile a second match state, and with it nine more
# free parameters. Does the twin survive, multiply, or disappear? The paper leaves every length above one open.
# Make a guess before you read on.
#
# **Goals.** Write any profile as a product of $2\times2$ matrices. Prove that almost every profile with two or
# more match states is identifiable. Build the exceptions. Then let each node have its own insert emissions, as
# real HMMER models do, and prove a theorem whose hypotheses a computer can check on them.
#
# **Prerequisites.** [Notebook 9](09_profile_probabilities.ipynb), the twin of
# [notebook 11](11_one_match_state.ipynb), and linear independence.
#
# **Time.** About three hours: one each for Theorem A, the exceptions and Theorem C.
#
# **Verified here.** The transfer-matrix form, against path enumeration. Each algebraic step of three theorems,
# in sympy, at the sizes stated. Five kinds of exception, by an exact test of equality and by brute force. The
# arguments that join the steps are ordinary written proofs, and nobody has refereed them. They go beyond the
# paper, but we claim no priority: we have not searched the literature for them.

# %%
from itertools import combinations, product

import matplotlib.pyplot as plt
import numpy as np
import sympy as sp

import hmmlib
from hmmlib import ProfileHMM, equivalent
from hmmlib.derivation import Formulas, claim, same, show, slider, table, that, verified
from hmmlib.formulas import transfer
from hmmlib.plots import use_style
from hmmlib.profiles.parameters import node_keys
from hmmlib.reference import profiles as reference

use_style()
formulas = Formulas("transfer", notebook="13_identifiability_theorem")
R = sp.Rational

# %% [markdown]
# ## Two by two is enough
#
# Write a whole distribution as one sum, $F=\sum_w P(w)\,w$, in which letters multiply without commuting:
# $\mathtt{AC}\ne\mathtt{CA}$. One letter from the insert state $I_k$ is then $u_k=\sum_\alpha p_{k\alpha}\,\alpha$,
# and one letter from the match state $M_k$ is $m_k=\sum_\alpha q_{k\alpha}\,\alpha$. Two profiles have the same
# distribution exactly when they have the same $F$.
#
# A path enters node $k$ in a state X, which is $M_k$ or $D_k$, and leaves for a state Y, which is $M_{k+1}$ or
# $D_{k+1}$. It goes directly, or it makes a detour through $I_k$ and stays for any number of letters. Those
# stays are a geometric series:
#
# $$T^{\mathrm{XY}}(u)=\mathrm{XY}+\mathrm{XI}\,u\,(1+\mathrm{II}\,u+\mathrm{II}^2u^2+\cdots)\,\mathrm{IY}.$$
#
# Only one $u$ occurs in it, so we may treat $u$ as an ordinary number and sum the series.

# %%
u = sp.Symbol("u", positive=True)
XY, XI, IY, II = (sp.Symbol(rf"\mathrm{{{key}}}", positive=True) for key in ("XY", "XI", "IY", "II"))
j, ratio = sp.Symbol("j", integer=True), sp.Symbol("x")

geometric = sp.summation(ratio**j, (j, 0, sp.oo)).args[0].expr  # the convergent case
crossing = XY + XI * u * geometric.subs(ratio, II * u) * IY
numerator = sp.Poly(sp.cancel(crossing * (1 - II * u)), u)
slope = numerator.coeff_monomial(u)
entry_text = rf"\frac{{{numerator.coeff_monomial(1)} + ({sp.latex(slope)})\,u}}{{1 - {II}\,u}}"
show(r"T^{\mathrm{XY}}(u) =", entry_text)

# %% [markdown]
# So each entry is a *linear* polynomial $N^{\mathrm{XY}}(u)$ over $1-r u$, where $r=\mathrm{II}$. The step can
# be undone. The pole gives $r$, and $N(0)$ gives XY. The slope of $N$ then gives the detour
# $\mathrm{XI}\cdot\mathrm{IY}$, and XI is whatever its row has left. The library computes with both directions.

# %%
detour, s = sp.symbols("detour s")
(undone,) = sp.solve(sp.Eq(s, slope.subs(XI * IY, detour)), detour)
formulas.export(
    "slope",
    slope,
    equation="Transfer-matrix form",
    doc="The coefficient of u in the numerator of the entry XY of a node's transfer matrix.",
    xy=(XY, 0, 1),
    xi=(XI, 0, 1),
    iy=(IY, 0, 1),
    ii=(II, 0, 1),
)
formulas.export(
    "detour",
    undone,
    equation="Transfer-matrix form",
    doc="XI times IY, from the constant term and the slope of the numerator of the entry XY.",
    xy=(XY, 0, 1),
    slope=(s, -1, 1),
    ii=(II, 0, 1),
)


# %% [markdown]
# Collect the four entries of node $k$ in a matrix. Between two nodes a path emits $m_k$, or it deletes and
# emits nothing. Summing over all paths is then a product:
#
# $$F=T_0\begin{pmatrix}m_1&0\\0&1\end{pmatrix}T_1\cdots\begin{pmatrix}m_n&0\\0&1\end{pmatrix}T_n,
# \qquad T_k=\begin{pmatrix}A_k&B_k\\C_k&D_k\end{pmatrix}(u_k).$$
#
# Begin and End count as match states, so $T_0$ has only its first row and $T_n$ only its first column. The letter
# $D_k$ now has two uses: in a product it is this entry, and as a place that a path visits it is the delete state.
# Here are the two directions as functions.


# %%
def N(node, key):
    """The numerator of one entry of a node's matrix."""
    direct, into, out, loop = (sp.S(node.get(each, 0)) for each in (key, key[0] + "I", "I" + key[1], "II"))
    return direct + transfer.slope(direct, into, out, loop) * u


def T(node):
    return sp.Matrix([[N(node, x + y) / (1 - node["II"] * u) for y in "MD"] for x in "MD"])


def transitions_of(matrix, loop):
    """The node that has this matrix."""
    numerators, node = (matrix * (1 - loop * u)).applyfunc(sp.cancel), {"II": loop}
    for x, row in zip("MD", numerators.tolist(), strict=True):
        if any(entry != 0 for entry in row):
            node[x + "I"] = sp.cancel(1 - sum(row).subs(u, 0))
            for y, entry in zip("MD", row, strict=True):
                node[x + y] = entry.subs(u, 0)
                if node[x + "I"] != 0:
                    node["I" + y] = transfer.detour(node[x + y], entry.diff(u), loop) / node[x + "I"]
    return {key: sp.factor(value) for key, value in node.items() if value != 0}


# %% [markdown]
# We also need random examples, and their probabilities by the independent route of listing every path.


# %%
def random_profile(seed, n, topology="standard", alphabet="ACGT", insert_rows=1):
    rng = np.random.default_rng(seed)

    def row(size):
        weights = rng.integers(1, 20, size).tolist()
        return [R(weight, sum(weights)) for weight in weights]

    nodes = [{} for _ in range(n + 1)]
    for k, x in product(range(n + 1), "MID"):
        keys = [key for key in node_keys(topology, k, n) if key[0] == x]
        nodes[k] |= zip(keys, row(len(keys)), strict=True)
    match, insert = ([row(len(alphabet)) for _ in range(count)] for count in (n, insert_rows))
    return ProfileHMM(nodes, match, insert, alphabet)


def by_paths(profile, word):
    return reference.probability_by_paths(
        word, profile.transitions, profile.match, profile.insert, profile.alphabet
    )


# %% [markdown]
# To test the product we need the coefficient of one word in it. Replace each letter by the matrix that steps
# from place $i$ to place $i+1$ wherever the word has that letter. Only the word itself leads from the first place
# to the last, so its probability appears in the top right corner.


# %%
def by_product(profile, word):
    one = sp.eye(len(word) + 1)

    def letters(row):
        chances = [row[profile.alphabet.index(letter)] for letter in word]
        return sp.Matrix(*one.shape, lambda i, j: chances[i] if j == i + 1 else 0)

    total = sp.Matrix.hstack(one, 0 * one)
    for k, node in enumerate(profile.transitions):
        inserted = letters(profile.insert[k])
        stay = (one - node["II"] * inserted).inv()
        entry = {x + y: N(node, x + y) for x, y in product("MD", repeat=2)}
        block = {
            key: (value.subs(u, 0) * one + value.diff(u) * inserted) * stay for key, value in entry.items()
        }
        total *= sp.diag(letters(profile.match[k - 1]) if k else one, one)
        total *= sp.BlockMatrix([[block["MM"], block["MD"]], [block["DM"], block["DD"]]]).as_explicit()
    return total[0, len(word)]


# %% [markdown]
# The two routes must agree, and each matrix must give its node back.

# %%
cases = list(product([random_profile(n, n, insert_rows=n + 1) for n in (1, 2, 3)], ["", "G", "TA", "ACCT"]))
some_nodes = cases[-1][0].transitions
claim(
    "new",
    "Transfer-matrix form",
    "holds",
    printed=[
        r"F = T_0\,\mathrm{diag}(m_1,1)\,T_1\cdots\mathrm{diag}(m_n,1)\,T_n",
        rf"T^{{\mathrm{{XY}}}}(u) = {entry_text}",
    ],
    as_printed=same(
        [by_product(*case) for case in cases], [by_paths(*case) for case in cases], "against paths"
    )
    & same([transitions_of(T(node), node["II"]) for node in some_nodes], some_nodes, "transitions read back"),
    note="Summing out the insert states leaves one 2x2 matrix a node, which determines its transitions.",
    method="Geometric series in sympy; exact path enumeration for $n = 1, 2, 3$ with per-node insert emissions.",
)

# %% [markdown]
# ## One insert row: Theorems A and B
#
# For now let all inserts share one row $p$, so that there is a single $u$. Write $m_k=u+d_k$, where
# $d_k=q_k-p$ is what makes a match state different from the background. Three hypotheses will be needed.
#
# - **(H)** Any three consecutive $d_k$ are linearly independent, or all of them if $n<3$.
# - **(G)** At every node, $\mathrm{MM}\cdot\mathrm{II}\ne\mathrm{MI}\cdot\mathrm{IM}$. In words, an insertion is
#   not opened at the same odds as it is extended.
# - **(U)** At each node $k=1,\dots,n-1$, neither $N_k^{\mathrm{DM}}$ nor $N_k^{\mathrm{MD}}$ is proportional to
#   $N_k^{\mathrm{DD}}$, and we do not have both $N_k^{\mathrm{MD}}\propto N_{k-1}^{\mathrm{MD}}$ and
#   $N_k^{\mathrm{DM}}\propto N_{k+1}^{\mathrm{DM}}$.
#
# Each fails only on a set of measure zero, provided for (H) that there are at least four letters.
#
# **Theorem A.** A standard profile with $n\ge2$, positive transitions, (H), (G) and (U) shares its distribution
# with no other standard profile that has the same length and insert row.
#
# The proof takes a rival with the same $F$, marks its quantities with primes, and pins them down in six steps.
# It starts by sorting $F$ according to which $d_k$ appear. Here are three of the eight groups for $n=3$.

# %%
A, B, C, D, d = (sp.symbols(f"{name}_0:4", commutative=False) for name in "ABCDd")
background = sp.Symbol("u", commutative=False)

F = sp.Matrix([[A[0], B[0]]])
for k in (1, 2, 3):
    F = F * sp.diag(background + d[k], 1) * sp.Matrix([[A[k], B[k]], [C[k], D[k]]])
terms = sp.Add.make_args(F[0].expand())


def keeping(*kept):
    return sp.Add(*(term for term in terms if all(term.has(d[k]) == (k in kept) for k in (1, 2, 3))))


for kept in [(1, 2, 3), (2, 3), (3,)]:
    show(r"\text{keeping }", ", ".join(f"d_{k}" for k in kept), r":\quad", keeping(*kept))

# %% [markdown]
# **Step 1: the term with every $d$.** It is the single product $A_0d_1A_1\cdots d_nA_n$, and no other term has
# $n$ factors $d$. The $d$'s act as walls: a power of $u$ cannot move past one, so we can tell which $A$ it came
# from. The product is therefore an outer product of its factors, and like any outer product of non-zero vectors it
# fixes each of them up to a constant. So $A_k'=a_kA_k$ and $d_k'=\lambda_kd_k$. Now $A_k$ really has a pole, because
# its numerator does not vanish there:

# %%
at_pole = sp.factor(numerator.as_expr().subs(u, 1 / II))
show(r"N^{\mathrm{XY}}(1/r) =", at_pole)
step_1 = same(sp.expand(keeping(1, 2, 3) - A[0] * d[1] * A[1] * d[2] * A[2] * d[3] * A[3]), 0, "top term")
step_1 &= that(at_pole.is_positive, "the pole never cancels")

# %% [markdown]
# Hence $r_k'=r_k$ at every node.
#
# **Step 2: the terms that lose one $d$, or two.** In such a term the $i$-th factor $d$ can only be $d_i$,
# $d_{i+1}$ or $d_{i+2}$. By (H) these are independent, so different terms cannot mix, and each must agree with
# the rival's. Losing $d_k$ alone leaves $uA_{k-1}A_k+B_{k-1}C_k$ in its place: the path either emits a background
# letter from $M_k$ or passes through $D_k$. All other factors are those of step 1, so they cancel but for their
# constants:
#
# $$uA'_{k-1}A'_k+B'_{k-1}C'_k=a_{k-1}a_k\lambda_k\,(uA_{k-1}A_k+B_{k-1}C_k).$$
#
# **Step 3: let $u$ grow.** Every entry of $T$ stays bounded, so only the first summand on each side grows. We
# divide by $u$ and take the limit, with symbols for all the transitions of two nodes and of the rival's.


# %%
def symbolic_node(label, topology="standard"):
    keys = node_keys(topology, 1, 2)
    return {key: sp.Symbol(rf"\mathrm{{{key}}}{label}", positive=True) for key in keys}


def at_infinity(entry):
    return sp.cancel(entry.subs(u, 1 / ratio)).subs(ratio, 0)


a0, a1, lam = sp.symbols("a_0 a_1 lambda", positive=True)


def mismatch(topology, view):
    """Left side minus right side of step 2, after `view` is applied to each of its factors."""
    T0, T1, rival0, rival1 = (
        T(symbolic_node(k, topology)).applyfunc(view) for k in ("_0", "_1", "_0'", "_1'")
    )
    matching = u * T0[0, 0] * T1[0, 0]
    return a0 * a1 * matching + rival0[0, 1] * rival1[1, 0] - a0 * a1 * lam * (matching + T0[0, 1] * T1[1, 0])


growth = sp.factor(mismatch("standard", at_infinity).diff(u))
show(growth, "= 0")
step_3 = same(sp.solve(growth, lam), [1], "the scale of d")

# %% [markdown]
# The two long brackets are exactly what (G) says is not zero. So $\lambda_k=1$: **the match emissions are
# determined**. The first summands now cancel, which leaves $B_{k-1}C_k$ determined up to the constants $a$. Look
# again at the group that keeps only $d_3$, which loses two neighbouring $d$'s. Three of its four summands
# are now known, so the fourth, $B_{k-1}D_kC_{k+1}$, is determined too.
#
# **Step 4: split the product.** The denominators of $B_{k-1}C_k$ are known. Its numerator is a product of two
# linear polynomials, and the rival must split it into two linear polynomials as well. Scale each to the form
# $1-su$, as in [notebook 10](10_no_deletions.ipynb), and write $t$ for the rival's $s$.

# %%
s_in, s_out, t_in, t_out = sp.symbols("s_0 s_1 t_0 t_1")
difference = sp.Poly((1 - t_in * u) * (1 - t_out * u) - (1 - s_in * u) * (1 - s_out * u), u)
splits = sp.solve(difference.coeffs(), [t_in, t_out])
show(sp.Tuple(t_in, t_out), r"\in", sp.FiniteSet(*splits))
step_4 = that(set(splits) == {(s_in, s_out), (s_out, s_in)}, "there are two ways to split")

# %% [markdown]
# The second way is the **swap at $D_k$**: letters inserted just before a deletion trade places with letters
# inserted just after it. This is the twin of notebook 11. In both cases
#
# $$B'_{k-1}\propto B_{k-1}/h_k,\qquad C'_k\propto h_kC_k,\qquad D'_k\propto h_kD_k/h_{k+1},$$
#
# where $h_k=1$ without the swap and $h_k=N^{\mathrm{MD}}_{k-1}/N^{\mathrm{DM}}_k$ with it. The third relation is what
# keeps $B_{k-1}D_kC_{k+1}$ as it was. Step 6 will remove the constants, so at most $2^n$ profiles share a distribution.
#
# **Step 5: the edge from $D_k$ to $D_{k+1}$ objects.** The numerator of $D_k'$ must stay linear. If only $D_k$
# is swapped, $N_k^{\mathrm{DM}}$ has to cancel against $N_k^{\mathrm{DD}}$. If only $D_{k+1}$ is,
# $N_k^{\mathrm{MD}}$ has to. Two linear polynomials are proportional when the determinant of their coefficients
# vanishes.

# %%
node = symbolic_node("")


def determinant(one, other):
    return sp.factor(sp.Matrix([sp.Poly(N(node, key), u).all_coeffs() for key in (one, other)]).det())


table(
    ["swapped", "must vanish"],
    [["$D_k$ only", determinant("DM", "DD")], ["$D_{k+1}$ only", determinant("MD", "DD")]],
)
IM, ID, DM, DD, MI, MD, DI = (node[key] for key in ("IM", "ID", "DM", "DD", "MI", "MD", "DI"))
step_5 = same(
    [determinant("DM", "DD"), determinant("MD", "DD")],
    [DI * (IM * DD - ID * DM), ID * (MI * DD - MD * DI)],
    "(U)",
)

# %% [markdown]
# (U) forbids both. If $D_k$ and $D_{k+1}$ are swapped together, the numerator is
# $N_k^{\mathrm{DD}}N_{k-1}^{\mathrm{MD}}N_{k+1}^{\mathrm{DM}}/(N_k^{\mathrm{DM}}N_k^{\mathrm{MD}})$. The first
# factor cancels nothing, and a swap that changes anything has $N_{k-1}^{\mathrm{MD}}\not\propto N_k^{\mathrm{DM}}$.
# The only way left is the last case that (U) forbids. So there are no swaps. With $n=1$ there is no edge DD to
# object, and that is why the paper's twin exists.
#
# **Step 6: the constants.** What is left is a stray constant for each state, which multiplies its row in one
# matrix and divides its column in the matrix before. At $u=1$ an entry of $T$ is the probability of crossing the
# node from X to Y, so each row sums to 1. Suppose that the columns of $T_k'$ carry no stray constants, which is true
# at End. Then the row sums force the constants of its rows to be 1, and these are the constants of the columns of
# $T'_{k-1}$. Work back to Begin. Every $T_k'$ equals $T_k$, and a matrix gives back its transitions. ∎

# %%
stochastic = {x + "I": 1 - node[x + "M"] - node[x + "D"] for x in "MID"}
row_sums = (T(node | stochastic) * sp.ones(2, 1)).subs(u, 1)
constants = sp.solve(list(sp.diag(a0, a1) * row_sums - sp.ones(2, 1)), [a0, a1])
step_6 = same(constants, [1, 1], "the constants")

lost_one = (A[0] * background * A[1] + B[0] * C[1]) * d[2] * A[2] * d[3] * A[3]
step_2 = same(sp.expand(keeping(2, 3) - lost_one), 0, "the term without one d")
step_2 &= that(keeping(3).atoms(sp.Symbol) & set(D) == {D[1]}, "losing two brings in one D")
claim(
    "new",
    "Theorem A",
    "holds",
    printed=[
        r"\text{A standard profile with } n\ge 2 \text{, positive transitions, one insert row,}",
        r"\text{(H), (G) and (U) is identifiable.}",
    ],
    as_printed=step_1 & step_2 & step_3 & step_4 & step_5 & step_6,
    method="Written proof; the expansion is checked for $n = 3$, and the other steps for symbolic nodes.",
    note="Unrefereed. The hypotheses hold almost everywhere, so the paper's twin is special to one match state.",
)

# %% [markdown]
# HMMER's Plan7 topology has no edges ID and DI. Then $B$, $C$ and $D$ do not depend on $u$, so there is nothing
# to swap. Step 3 does not even need (G): the equation of step 2 can be differentiated at $u=0$, which removes the constants.

# %%
plan7 = T(symbolic_node("", "plan7")).applyfunc(sp.cancel)
first_order = sp.factor(mismatch("plan7", sp.cancel).diff(u).subs(u, 0))
show("T =", plan7, r",\qquad", first_order, "= 0")
claim(
    "new",
    "Theorem B",
    "holds",
    printed=[
        r"\text{A Plan7 profile with positive transitions, one insert row}",
        r"\text{and (H) is identifiable, for every } n.",
    ],
    as_printed=step_1
    & step_2
    & that([not entry.has(u) for entry in plan7[1:]], "B, C and D are constants")
    & same(sp.solve(first_order, lam), [1], "the scale of d")
    & step_6,
    method="Written proof; the expansion is checked for $n = 3$, and the other steps for symbolic nodes.",
    note="Unrefereed. The rivals are Plan7 profiles of the same length and insert row.",
)


# %% [markdown]
# ## The exceptions
#
# Measure zero does not mean rare in practice: people tie parameters and start from round numbers. We now break
# each hypothesis and build a twin. Each pair must pass two tests: `equivalent`, the exact decision of
# [notebook 14](14_profile_tools.ipynb), and plain enumeration of paths for a few words.


# %%
def twins(a, b):
    words = ["", "A", "T", "GA", "AG", "CAT", "ACGT"]
    different = (a.transitions, a.match) != (b.transitions, b.match)
    return that(different and equivalent(a, b).equal, "two different profiles are equivalent") & same(
        [by_paths(a, word) for word in words], [by_paths(b, word) for word in words], "by paths"
    )


# %% [markdown]
# A swap multiplies each matrix by the $h$ of step 4, scaled to be 1 at $u=1$ so that the rows still sum to 1.


# %%
def swapped(nodes, places):
    """The nodes after a swap at each D_k with k in `places`."""
    h = [
        N(nodes[k - 1], "MD") / N(nodes[k], "DM") if k in places else sp.S.One for k in range(len(nodes) + 1)
    ]
    gauge = [sp.diag(1, each / each.subs(u, 1)) for each in h]
    return [
        transitions_of(gauge[k] * T(node) * gauge[k + 1].inv(), node["II"]) for k, node in enumerate(nodes)
    ]


# %% [markdown]
# Three small helpers build the examples and show where two of them differ.


# %%
def like(profile, nodes=None, match=None):
    return ProfileHMM(nodes or profile.transitions, match or profile.match, profile.insert, profile.alphabet)


def compare(a, b):
    changed = [
        (k, key) for k, node in enumerate(a.transitions) for key in node if node[key] != b.transitions[k][key]
    ]
    rows = [
        [name, *(profile.transitions[k][key] for k, key in changed)]
        for name, profile in (("profile", a), ("twin", b))
    ]
    table(["", *(f"{key} of node {k}" for k, key in changed)], rows)


def node_of(**rows):
    """A node from rows of weights, in the order M, I, D."""
    return {x + y: R(w, sum(row)) for x, row in rows.items() for y, w in zip("MID", row, strict=False)}


# %% [markdown]
# ### A local swap
#
# Give node 1 rows with $\mathrm{IM}\cdot\mathrm{DD}=\mathrm{ID}\cdot\mathrm{DM}$, against (U). The edge DD no
# longer objects, and $D_1$ swaps alone, however long the rest of the profile is.

# %%
base = random_profile(5, 3)
first_nodes = [node_of(M=(6, 2, 2), I=(4, 4, 2)), node_of(M=(7, 2, 1), I=(4, 4, 2), D=(6, 1, 3))]
local = like(base, [*first_nodes, *base.transitions[2:]])
local_twin = like(local, swapped(local.transitions, {1}))
compare(local, local_twin)
claim(
    "new",
    "Local swap",
    "holds",
    printed=r"\mathrm{IM}\cdot\mathrm{DD}=\mathrm{ID}\cdot\mathrm{DM}\text{ at node 1 allows a swap at }D_1\text{ alone.}",
    as_printed=twins(local, local_twin),
    method="Constructed for $n = 3$; exact equivalence and path enumeration.",
    note="The swapped numbers make a twin when they are all probabilities.",
)

# %% [markdown]
# ### Tied transitions
#
# If all nodes share their transitions, the last clause of (U) fails, and all delete states can swap together.
# The last node has no deletes to share, so it need only match in II and in the root of $N^{\mathrm{DM}}$. In
# [notebook 11](11_one_match_state.ipynb) the swap gave negative numbers half of the time. Here it never does, as
# the swap of a symbolic node shows.

# %%
tied_node = node | {"II": stochastic["II"]}
h = N(tied_node, "MD") / N(tied_node, "DM")
weights = {key: value / sum(node[key[0] + y] for y in "MID") for key, value in node.items()}
inner = transitions_of(
    sp.diag(1, h / h.subs(u, 1)) * T(tied_node) * sp.diag(1, h.subs(u, 1) / h), tied_node["II"]
)
# Any positive weights, scaled to sum to 1 in each row, cover all positive nodes.
always_valid = [
    sp.factor(value.xreplace({node[key]: weights[key] for key in node})).is_positive
    for value in inner.values()
]
show(r"\mathrm{MD}' =", inner["MD"], r",\qquad\mathrm{DM}' =", inner["DM"])

# %% [markdown]
# All nine new transitions are positive. Here is a whole profile of such nodes, with a last node to match.

# %%
common = node_of(M=(8, 1, 1), I=(4, 4, 2), D=(5, 1, 4))
last = node_of(M=(9, 1), I=(6, 4), D=(15, 2))
tied = like(random_profile(6, 4), [node_of(M=(8, 1, 1), I=(4, 4, 2)), common, common, common, last])
claim(
    "new",
    "Tied transitions",
    "holds",
    printed=r"\text{If all nodes share positive transitions, all delete states can swap together.}",
    as_printed=that(always_valid, "a swapped symbolic inner node is positive")
    & twins(tied, like(tied, swapped(tied.transitions, {1, 2, 3, 4}))),
    method="Symbolic inner node; constructed for $n = 4$, with exact equivalence and path enumeration.",
    note="The last node must match in II and in the root of the numerator of DM. The swap is a different profile unless the numerators of MD and DM are proportional.",
)

# %% [markdown]
# ### Flat transitions
#
# Make every row of transitions uniform, as one might before training. Then (G) fails, and so does step 3: even
# the emissions are lost. All entries of $T_1$ are equal, so $F$ sees node 0 only through $A_0m_1+B_0$. Stretch
# $d_1$ by any $\lambda$, and solve for the $A_0'$ and $B_0'$ that keep this sum.

# %%
flat_nodes = [node_of(M=(1, 1, 1), I=(1, 1, 1)), node_of(M=(1, 1, 1), I=(1, 1, 1), D=(1, 1, 1))]
flat = ProfileHMM(
    [*flat_nodes, node_of(M=(1, 1), I=(1, 1), D=(1, 1))],
    [["1/2", "1/4", "1/8", "1/8"], ["1/10", "1/10", "1/10", "7/10"]],
)

new_A, new_B, d1 = sp.symbols("A B d")
old_A, old_B = T(flat.transitions[0])[0, :]
gap = sp.Poly(new_A * (u + lam * d1) + new_B - old_A * (u + d1) - old_B, d1)
solution = sp.solve(gap.coeffs(), [new_A, new_B])
sliding = transitions_of(sp.Matrix([[solution[new_A], solution[new_B]], [0, 0]]), R(1, 3))
keys = node_keys("standard", 0, 2)
table(keys, [[sliding[key] for key in keys]])


def slid(stretch):
    first = {key: value.subs(lam, stretch) for key, value in sliding.items()}
    row = [p + stretch * (q - p) for p, q in zip(flat.insert[0], flat.match[0], strict=True)]
    return like(flat, [first, *flat.transitions[1:]], [row, flat.match[1]])


claim(
    "new",
    "Flat transitions",
    "holds",
    printed=r"\text{With uniform rows, } q_1 \text{ can slide along } p+\lambda(q_1-p) \text{ and keep the distribution.}",
    as_printed=twins(flat, slid(R(4, 5))) & twins(flat, slid(R(2))),
    method="Solved in sympy; constructed for $n = 2$, with exact equivalence and path enumeration.",
    note="The transitions are valid for λ above 3/4, and the emissions until one of them reaches zero.",
)


# %% [markdown]
# This is a whole curve of profiles with one distribution. A sharper match state that is entered less often
# looks exactly like a blunter one entered more often. Move along the curve, and watch the right panel stand still.


# %%
def draw_family(stretch):
    figure, axes = plt.subplots(1, 3, figsize=(8.6, 2.9), width_ratios=[3, 2, 4])
    words = ["A", "C", "G", "T", "AA", "AT", "TA", "AAT"]
    moved = slid(R(str(stretch)))
    for offset, profile, label, hatch in [(-0.2, flat, "λ = 1", ""), (0.2, moved, f"λ = {stretch}", "///")]:
        heights = (
            [profile.transitions[0][key] for key in keys],
            profile.match[0],
            map(profile.probability, words),
        )
        for ax, names, values in zip(axes, (keys, "ACGT", words), heights, strict=True):
            ax.bar(np.arange(len(names)) + offset, [float(v) for v in values], 0.4, label=label, hatch=hatch)
            ax.set_xticks(range(len(names)), list(names))
    axes[0].set(xlabel="transition of node 0", ylabel="probability", ylim=(0, 0.7))
    axes[1].set(xlabel="letter from $M_1$", ylim=(0, 0.8))
    axes[2].set(xlabel="whole word")
    axes[2].legend()


slider(draw_family, "stretch λ", [0.8, 0.9, 1.0, 1.2, 1.4, 1.6, 1.8, 2.0], start=1.8)

# %% [markdown]
# ### Background match states
#
# If $q_k=p$, then $d_k=0$ and (H) fails. [Notebook 10](10_no_deletions.ipynb) swapped the gaps around such a
# state. In the extreme case all match states are background, $F$ depends on $u$ alone, and everything commutes.
# Then $F$ equals its own transpose, so the profile can be **run backwards**. The rows of the transposed matrices
# do not sum to 1, but step 6 shows how to pass the surplus back towards Begin.


# %%
def backwards(nodes):
    result, surplus = [], sp.eye(2)
    for node in nodes:
        matrix = T(node).T * surplus
        surplus = sp.diag(*(total or 1 for total in (matrix * sp.ones(2, 1)).subs(u, 1)))
        result.insert(0, transitions_of(surplus.inv() * matrix, node["II"]))
    return result


blank = [like(each, match=each.insert[1:]) for each in (random_profile(7, 2), random_profile(8, 3, "plan7"))]
mirrors = [twins(each, like(each, backwards(each.transitions))) for each in blank]

# %% [markdown]
# One background state is enough if it is the first or the last of a standard profile. Nodes 0 and 1 then enter
# $F$ only through the row $uA_0(A_1,B_1)+B_0(C_1,D_1)$, whose numerators are two cubics. Give $A_0'$ and $B_0'$ the
# old pole and any two new roots. The eight coefficients of the cubics then fix the eight of $T_1'$, by linear
# equations. But not every matrix comes from a node: at the pole its numerators must be
# $\mathrm{XI}\cdot\mathrm{IY}/r$, as in step 1, and so have determinant zero. Two free roots less one condition leave
# a curve. `identifiability` takes a step along it.

# %%
blank_first = like(base, match=[base.insert[0], *base.match[1:]])
claim(
    "new",
    "Background match states",
    "holds",
    printed=[
        r"\text{If every } q_k = p \text{, a profile equals its mirror image.}",
        r"\text{In the standard topology, } q_1 = p \text{ can already give a twin.}",
    ],
    as_printed=mirrors[0] & mirrors[1] & twins(blank_first, hmmlib.identifiability(blank_first).twins[0]),
    note="A background match state emits like the inserts, so it can trade places with them.",
    method="Constructed for standard $n = 2, 3$ and Plan7 $n = 3$; exact equivalence and path enumeration.",
)

# %% [markdown]
# ### Padding
#
# Step 1 of Theorem A also reads off the length, as the largest number of $d$'s in a term, but only if no match state is
# background. If rivals may have background states, the length is *never* identifiable. Append a background state $M_{n+1}$, and let it and
# $I_{n+1}$ continue with the probability $r$ of the old last insert. All three then behave like that insert. Each
# old state X must only keep its chance of ending without another letter, which now means passing $D_{n+1}$.

# %%
r, leak = sp.symbols("r epsilon", positive=True)
ends = dict(zip("MID", [sp.Symbol("e_M"), 1 - r, sp.Symbol("e_D")], strict=True))
shares = dict(zip("MID", sp.symbols("s_M s_I s_D"), strict=True))
old_last = {x + y: p for x in "MID" for y, p in (("M", ends[x]), ("I", 1 - ends[x]))}
new_last = {"MM": 1 - r, "MI": r, "IM": 1 - r, "II": r, "DM": 1 - leak, "DI": leak}

padding = {}
for x in "MID":
    (skip,) = sp.solve(ratio * new_last["DM"] - ends[x], ratio)
    padding |= {x + "D": skip, x + "M": shares[x] * (1 - skip), x + "I": (1 - shares[x]) * (1 - skip)}
unchanged = same(T(padding) * sp.diag(u, 1) * T(new_last), T(old_last), "symbolic last node")

# %% [markdown]
# The two new nodes have the matrix of the old one, whatever the three shares and the small $\epsilon$. Put in numbers.

# %%
end = base.transitions[-1]
choice = {r: end["II"], ends["M"]: end["MM"], ends["D"]: end["DM"], leak: R(1, 100)}
choice |= dict.fromkeys(shares.values(), R(1, 3))
tail = [{key: value.subs(choice) for key, value in each.items()} for each in (padding, new_last)]
longer = ProfileHMM([*base.transitions[:-1], *tail], [*base.match, base.insert[0]], base.insert[0])
claim(
    "new",
    "Padding",
    "holds",
    printed=[
        r"\text{Every positive standard profile with } n \ge 1 \text{ equals a four-parameter}",
        r"\text{family of positive profiles with } n+1 \text{ match states.}",
    ],
    as_printed=unchanged & twins(base, longer),
    method="Symbolic identity for the last node, so for every n; constructed for $n = 3$.",
    note="The parameters are three shares between the new match state and the old insert, and a small probability DI.",
)

# %% [markdown]
# ## Any insert rows: Theorem C
#
# Theorem B does not cover the models that people use. Their insert rows differ from node to node, so there is no
# single $u$. Models built from few sequences also repeat match rows, against (H).

# %%
real = [hmmlib.data.profile(name) for name in ("MADE1", "RF00001", "fn3")]
table(
    ["model", "nodes", "distinct insert rows"],
    [[each.name, each.length, len(set(each.insert))] for each in real],
)

# %% [markdown]
# We need another idea: look at the states, and not at the terms. List the emitting states in the order
# $I_0,M_1,I_1,\dots,M_n,I_n$, with Begin before them and End after. Give each state $s$ two series. Its
# **future** $X_s$ is the distribution of what is still to come on entering it. Its **remainder** $R_s$ is what is
# to come once it has emitted its letter $e_s$, which is an $m_k$ or a $u_k$. So
#
# $$X_s=e_sR_s,\qquad R_s=\sum_t W_{st}X_t,\qquad X_{\mathrm{End}}=1,\qquad R_{\mathrm{Begin}}=F,$$
#
# where $W_{st}$ is the chance that $t$ is the next emitting state, or End, after any run of deletes. This is the
# matrix $W$ of notebook 9, with a column for End. No path goes backwards, so $W$ is triangular. There are $2n+2$ futures, from $I_0$ to End, and $2n+2$ remainders, from Begin
# to $I_n$. We replace (H) by something much weaker.
#
# - **(E)** No match state emits like an insert state beside it: $q_k\ne p_{k-1}$ and $q_k\ne p_k$.
#
# **Theorem C.** Let MI and IM be positive at every node, and let (E) and (G) hold. The alphabet and the insert
# rows are arbitrary. Take any rival of the same length with the same distribution.
#
# 1. The rival has the same emissions $q_k$ and $p_k$, and the same loops II.
# 2. If both are Plan7 and every II is positive, they are the same profile, apart from delete states that no path
#    visits.
# 3. Let all transitions be positive, and let each $q_k$ differ from $q_{k+1}$, $q_{k+2}$ and $p_{k-3},\dots,p_{k+2}$.
#    Then the rival arises by swaps, and a swap at $D_k$ needs $p_{k-1}=p_k$. So the profile is identifiable if
#    (U) holds and $n\ge2$, and for every $n$ if neighbouring insert rows differ.
#
# The plan is to show that the profile has no state to spare. A rival's states must then be mixtures of ours, and
# the hypotheses leave less and less to mix. One tool serves throughout, **peeling off a letter**: keep the words of
# a series that begin with the letter $\alpha$, and drop that letter. This is linear. It turns $X_s$ into
# $e_{s\alpha}R_s$, where $e_{s\alpha}$ is the chance that $s$ emits $\alpha$, and it turns the constant
# $X_{\mathrm{End}}$ into 0. So if some remainders are linearly independent, then so are their futures, with End's.
#
# ### Step 1: no state is redundant
#
# Let $V_k$ be the span of the futures of the states after $M_k$. Up to terms in $V_{k+1}$,
#
# $$R_{M_k}=\mathrm{MM}\,X_{M_{k+1}}+\mathrm{MI}\,X_{I_k},\qquad R_{I_k}=\mathrm{IM}\,X_{M_{k+1}}+\mathrm{II}\,X_{I_k}.$$
#
# The determinant of these two equations is (G), which we met as the slope of $N^{\mathrm{MM}}$.

# %%
block = sp.Matrix([[node["MM"], node["MI"]], [node["IM"], node["II"]]])
show(r"\det", block, "=", block.det())
block_is_G = same(block.det(), -N(node, "MM").diff(u), "the determinant is (G)")

# %% [markdown]
# So the equations can be solved for the futures, node by node, and the remainders from $M_k$ on span $V_k$ too.
# We show that they are a *basis* of it, working back from End. At $k=n$ they are, since $X_{I_n}$ and 1 are
# independent.
#
# Suppose that it holds at $k$, and that $R_{I_{k-1}}$ lay in $V_k$, with some coefficient $c$ on $R_{M_k}$. The
# equation for $R_{I_{k-1}}$ would then put $\mathrm{II}\,X_{I_{k-1}}+\mathrm{IM}\,X_{M_k}$ in $V_k$. Peel off a letter,
# and look at the coefficient of $R_{M_k}$. For an element of $V_k$ it is zero, because only later states are
# involved. For ours it is
#
# $$\mathrm{II}\,c\,p_{k-1,\alpha}+\mathrm{IM}\,q_{k\alpha}.$$
#
# If this vanished for every $\alpha$, the two rows would be proportional, and so equal, against (E). Hence the
# remainders from $I_{k-1}$ on are independent. So are their futures, and $V_{k-1}$ has the full dimension. By
# induction all $2n+2$ remainders are independent.
#
# Now read the words from right to left. The **past** of a state is the sum of all the prefixes whose last letter
# it emits, and Begin's is 1. The same argument, with MI for IM and $q_k\ne p_k$, shows that the $2n+2$ pasts are
# independent. Take notebook 9's Hankel matrix of $P(vw)$, with a row for each prefix $v$ and a column for each suffix $w$. Summing over
# the state that emits the last letter of $v$ writes it as pasts times remainders, so its rank is $2n+2$. Let us see
# that, and see it drop without (G).


# %%
def pasts_and_remainders(profile, words):
    start, step, stop = reference.transfer_matrices(
        profile.transitions, profile.match, profile.insert, profile.alphabet
    )
    pasts, remainders = {"": start}, {"": stop}
    for word in words[1:]:
        pasts[word], remainders[word] = (
            pasts[word[:-1]] @ step[word[-1]],
            step[word[0]] @ remainders[word[1:]],
        )
    return sp.Matrix([*pasts.values()]).to_DM(), sp.Matrix([*remainders.values()]).T.to_DM()


def hankel_rank(profile):
    pasts, remainders = pasts_and_remainders(profile, list(reference.words(4, profile.alphabet)))
    return (pasts * remainders).rank()


binary = [random_profile(n + 30, n, kind, "AT", n + 1) for kind in ("standard", "plan7") for n in (1, 2, 3)]
two = binary[1]
without_G = like(two, [*two.transitions[:2], node_of(M=(1, 2), I=(1, 2), D=(1, 1))])
table(
    ["profile over two letters", "n", "rank"],
    [[each.topology, each.length, hankel_rank(each)] for each in binary]
    + [["standard, (G) fails", 2, hankel_rank(without_G)]],
)
minimal = that([hankel_rank(each) == 2 * each.length + 2 for each in binary], "the rank is 2n + 2")
minimal &= that(hankel_rank(without_G) < 6, "it drops without (G)")

# %% [markdown]
# ### Step 2: a rival can only mix states that emit alike
#
# The rows of the Hankel matrix depend only on the distribution, and they span $V_0$. They are also combinations of the
# rival's $2n+2$ futures, so those must be another basis of $V_0$. That is, $X'_s=\sum_tS_{st}X_t$ for an invertible
# matrix $S$. Say that $s$ **mixes in** $t$ if $S_{st}\ne0$. Peel off a letter:
#
# $$e'_{s\alpha}\,R'_s=\sum_t S_{st}\,e_{t\alpha}\,R_t .$$
#
# Summing over $\alpha$ gives $R'_s=\sum_tS_{st}R_t$. Put that back in. The $R_t$ are independent, so
# $S_{st}\,e'_{s\alpha}=S_{st}\,e_{t\alpha}$ for each $t$: a state mixes in only states that emit like it. By (E) it
# never mixes in two neighbours in the list. Begin and End mix with nothing, and $R'=W'X'$ becomes
#
# $$W'S=SW.$$
#
# Let us compute $S$ for the local swap above. Only one of its rows differs from the identity's: the twin's $I_0$
# mixes our $I_0$ and $I_1$.

# %%
words = list(reference.words(4, "AT"))
ours, theirs = (pasts_and_remainders(each, words)[1].to_field() for each in (local, local_twin))
S = (theirs * ours.transpose() * (ours * ours.transpose()).inv()).to_Matrix()
futures = sp.Matrix([sp.Symbol(f"X_{{{x}_{k}}}") for k in range(4) for x in "MI"])
show("X'_{I_0} =", (S * futures)[1])
mixed = [(i, j) for i, j in product(range(8), repeat=2) if i != j and S[i, j]]
only_alike = that(
    S * ours.to_Matrix() == theirs.to_Matrix() and mixed == [(1, 3)], "S mixes only states that emit alike"
)

# %% [markdown]
# ### Step 3: no state mixes in an earlier one
#
# Work back from End again, and suppose that the rival's states after $M_{k+1}$ mix in only our states after
# $M_{k+1}$. There are equally many, so $V'_{k+1}=V_{k+1}$.
#
# *The rival's $M_{k+1}$.* Its remainder lies in $V_{k+1}$, so by step 1 it mixes in only our states from $M_{k+1}$ on.
# It must mix in $M_{k+1}$ itself, or $S$ would be singular. By step 2, $q'_{k+1}=q_{k+1}$.
#
# *The rival's $I_k$.* Call it $s$, and its loop $r'$. Unless it loops it moves on to $M_{k+1}$ or beyond, so
# $R'_s-r'X'_s$ holds no future of a state before $M_{k+1}$. Let $t$ be the earliest state that $s$ mixes in. It is no
# later than $I_k$, again because $S$ is invertible. If it were earlier, the state $t^+$ just after it in the list would
# come before $M_{k+1}$. By (E) $t^+$ is not mixed in, so its future enters $R'_s-r'X'_s$ only from $R_t$, with the
# coefficient $S_{st}W_{tt^+}$. But $W_{tt^+}$ is an MI or an IM, which is positive. So $t=I_k$, and $p'_k=p_k$. The
# coefficient of $X_{I_k}$ is then $S_{st}(r_k-r')$, so the loops agree too. That proves part 1.
#
# ### Step 4: Plan7
#
# Suppose that the rival's futures from $M_{k+1}$ on are ours. Its $I_k$ can only loop and then enter $M_{k+1}$, so that
# future is ours too. Now let $s$ be its $M_k$, and take a later node $j$. Without the edge DI, only $M_j$ and $I_j$ lead
# straight to $I_j$. So the coefficient of $X_{I_j}$ in $R'_s$ is
#
# $$0=S_{sM_j}\,\mathrm{MI}_j+S_{sI_j}\,\mathrm{II}_j .$$
#
# By (E) one of the two entries of $S$ is zero, and then so is the other. Thus $s$ mixes in $M_k$ alone, with the weight 1
# because both futures are distributions. So $S$ is the identity and $W'=W$. That gives MM, MI, IM and II directly, and
# MD as the rest of its row. Jumps over one, two, ... match states then give each DM and DD in turn. That proves part 2.
#
# Sympy can take this step alone. We grant the rival the most that (E) allows, with all match rows equal and all
# insert rows equal, and solve $W'S=SW$ for two match states and symbolic transitions.


# %%
def next_state_matrix(nodes):
    """W, in the order M_0, I_0, ..., M_n, I_n, End."""
    n = len(nodes) - 1
    _, step, stop = reference.transfer_matrices(nodes, [[1]] * n, [1], "A")
    return sp.Matrix(step["A"]).row_join(sp.Matrix(stop)).col_join(sp.zeros(1, 2 * n + 3))


def symbolic_profile(n, topology, prime=""):
    nodes = []
    for k in range(n + 1):
        keys = node_keys(topology, k, n)
        free = {key: sp.Symbol(f"{key}{k}{prime}") for key in keys if key[1] != "M"}
        nodes.append(
            free | {x + "M": 1 - free.get(x + "I", 0) - free.get(x + "D", 0) for x, y in keys if y == "M"}
        )
    return nodes


def mixing(n):
    """A triangular S that mixes matches with matches, and inserts with inserts. Futures sum to 1."""
    matrix = sp.eye(2 * n + 3)
    for i, j in combinations(range(1, 2 * n + 2), 2):
        matrix[i, j] = sp.Symbol(f"S{i}{j}") if (j - i) % 2 == 0 else 0
        matrix[i, i] -= matrix[i, j]
    return matrix


# %% [markdown]
# The unknowns are the entries of $S$ and the rival's transitions. Its loops are ours, by step 3.


# %%
def rivals(n, topology):
    """Every solution of W'S = SW in which S is invertible."""
    ours, theirs, S = symbolic_profile(n, topology), symbolic_profile(n, topology, "'"), mixing(n)
    theirs = [
        {key: sp.S(p).subs(node["II"], ours[k]["II"]) for key, p in node.items()}
        for k, node in enumerate(theirs)
    ]
    W, rival_W = next_state_matrix(ours), next_state_matrix(theirs)
    unknowns = sorted((S.free_symbols | rival_W.free_symbols) - W.free_symbols, key=str)
    found = sp.solve([e for e in (rival_W * S - S * W).expand() if e != 0], unknowns, dict=True)
    return [(S.subs(each), rival_W.subs(each) - W) for each in found if S.subs(each).det() != 0]


plan7_rivals = rivals(2, "plan7")
show(
    r"\text{solutions: }",
    len(plan7_rivals),
    r",\qquad \lVert S - 1\rVert =",
    (plan7_rivals[0][0] - sp.eye(7)).norm(),
)
only_itself = that(plan7_rivals == [(sp.eye(7), sp.zeros(7))], "symbolic Plan7 has no rival but itself")

# %% [markdown]
# ### Step 5: the standard topology
#
# An entry $(s,t)$ of a product of triangular matrices involves only the states between $s$ and $t$. So $W'S=SW$ still
# holds if we keep only the window from $M_k$ to $M_{k+3}$. There, by the hypothesis of part 3, $S$ mixes inserts that
# emit alike, and only scales each match state $M_i$ by a constant $c_i$. (It may link $M_k$ to $M_{k+3}$, but that entry
# meets only zeros on the diagonals of $W$ and $W'$.)
#
# Take the total weight of going from $M_i$ to $M_j$ with only inserted letters between. In blocks of $W$, with the
# letters $u_k$ on the diagonal of $U$, it is
#
# $$f_{ij}=W_{ij}+W_{i,\mathrm{ins}}\,U\,(1-W_{\mathrm{ins},\mathrm{ins}}\,U)^{-1}\,W_{\mathrm{ins},j}.$$
#
# The insert block of $S$ commutes with $U$, so it cancels from this product, and $f'_{ij}=c_if_{ij}/c_j$. But these
# weights are old friends: $f_{k,k+1}=A_k$, $f_{k,k+2}=B_kC_{k+1}$ and $f_{k,k+3}=B_kD_{k+1}C_{k+2}$.
#
# That is where step 3 of Theorem A arrived, and its steps 4 to 6 finish the proof, with one change. If
# $p_{k-1}\ne p_k$, then $u_{k-1}$ and $u_k$ are independent and do not commute, and a product splits in one way
# only. ∎

# %%
left, right = sp.symbols("u_0 u_1", commutative=False)
difference = sp.expand((1 - t_in * left) * (1 - t_out * right) - (1 - s_in * left) * (1 - s_out * right))
coefficients = {}
for term in difference.args:
    scalar, word = term.args_cnc()
    coefficients[tuple(word)] = coefficients.get(tuple(word), 0) + sp.Mul(*scalar)
one_split = sp.solve(list(coefficients.values()), [t_in, t_out])
show(sp.Tuple(t_in, t_out), r"\in", sp.FiniteSet(*one_split))
no_swap = that(one_split == [(s_in, s_out)], "different insert rows allow one split")

# %% [markdown]
# ### A census
#
# A proof can hide a gap, so we make a check that uses none of it. List *every* standard profile with one match
# state and two letters whose probabilities are positive eighths. Eighths are exact in floating point. Fingerprint
# each by its word probabilities, and count the profiles whose fingerprint is not unique.

# %%
sizes = {"M0": 3, "I0": 3, "M1": 2, "I1": 2, "D1": 2, "q": 2}
rows = [[row for row in product(range(1, 8), repeat=size) if sum(row) == 8] for size in sizes.values()]
picks = np.indices([len(each) for each in rows]).reshape(len(rows), -1)
grid = {name: np.array(each).T[:, pick] / 8 for name, each, pick in zip(sizes, rows, picks, strict=True)}
letters = {name: sp.symbols(f"{name}_:{size}") for name, size in sizes.items()}
general = [
    {x + y: p for x in "MID" for y, p in zip("MID", letters.get(f"{x}{k}", ()), strict=False)} for k in (0, 1)
]


def shared_fingerprints(inserts):
    """Which profiles of the grid agree with another on twelve words, and which satisfy (E) and (G)."""
    probes = ["", "A", "T", "AA", "AT", "TA", "AAA", "AAT", "ATA", "TAA", "AAAA", "ATAT"]
    chances = [reference.probability_by_paths(w, general, [letters["q"]], inserts, "AT") for w in probes]
    values = sp.lambdify(list(letters.values()), chances, cse=True)(*grid.values())
    weights = np.random.default_rng(0).integers(2**62, size=len(probes))
    fingerprints = weights @ (np.array(values) * 8**11).astype(np.int64)  # whole numbers, hashed to 64 bits
    _, kind, counts = np.unique(fingerprints, return_inverse=True, return_counts=True)
    G = [grid[f"M{k}"][0] * grid[f"I{k}"][1] != grid[f"M{k}"][1] * grid[f"I{k}"][0] for k in (0, 1)]
    return counts[kind] - 1, G[0] & G[1] & ~np.isin(grid["q"][0], [float(row[0]) for row in inserts])


# %% [markdown]
# We count twice: with equal insert rows, where swaps are possible, and with different ones.

# %%
quarter, half = [R(1, 4), R(3, 4)], [R(1, 2), R(1, 2)]
census = {"equal": shared_fingerprints([half, half]), "different": shared_fingerprints([half, quarter])}
table(
    ["insert rows", "(E) and (G)", "profiles", "with a twin on the grid", "most twins"],
    [
        [name, "hold" if wanted else "fail", len(chosen), int(np.count_nonzero(chosen)), int(chosen.max())]
        for name, (others, hypotheses) in census.items()
        for wanted in (True, False)
        for chosen in [others[hypotheses == wanted]]
    ],
)
most_twins = [others[hypotheses].max() for others, hypotheses in census.values()]

# %% [markdown]
# Under the hypotheses a profile has at most one twin, its swap, and none at all once the two insert rows differ.
#
# ### Missing states and zeros
#
# Real files go a little beyond the theorem: the end nodes of HMMER 2 models have no insert state. So let a profile
# lack any of its insert and delete states, and compare it with the rivals that lack them too. A node with no insert
# must have a positive MM. Three places in the proof need another look.
#
# - In step 1 such a node has one remainder and one new future, and MM takes the place of the determinant.
# - In step 3 the earliest state $t$ may be a match state with no insert after it. Then $t^+$ is a match state, and
#   it *can* be mixed in, if $r'S_{st^+}=S_{st}\,\mathrm{MM}$. But this gives it the sign of $S_{st}$, and likewise for each
#   further match state up to the next insert. The contributions to that insert's future all have one sign, so they
#   cannot cancel, and the contradiction stands.
# - Step 4 fails at a node with no loop, where the equation says nothing of its last emitting state. We require
#   that this state emit unlike every earlier match state, so that step 2 keeps it out.
#
# Part 3 allows zeros too, in the profile and in its rivals. Splitting $B_{k-1}C_k$ needs only that it is not zero
# wherever $D_k$ exists. Here is step 1 once more, on a profile that has no $I_0$, no $I_3$ and no loop at $I_1$. It has
# six remainders.

# %%
sparse_nodes = [node_of(M=(3, 0, 1)), node_of(M=(2, 1, 1), I=(1, 0, 1), D=(1, 1, 0))]
sparse = like(binary[2], [*sparse_nodes, binary[2].transitions[2], {"MM": 1, "DM": 1}])
show(r"\text{rank} =", hankel_rank(sparse))
minimal &= same(hankel_rank(sparse), 6, "with missing inserts")

# %% [markdown]
# It matters that the rivals lack the same states. One with a state to spare escapes step 2, and a swap can move
# insertions into a node that had none.

# %%
lacking = [node_of(M=(1, 0, 3), I=(1, 0, 0)), node_of(M=(1, 1), I=(3, 1), D=(1, 1))]
without_I0, with_I0 = (ProfileHMM(nodes, flat.match[:1]) for nodes in (lacking, swapped(lacking, {1})))
assert twins(without_I0, with_I0)
show(r"\mathrm{MI}_0 =", lacking[0]["MI"], r",\qquad\mathrm{MI}'_0 =", with_I0.transitions[0]["MI"])

# %% [markdown]
# So the library is more cautious than the theorem. It calls a profile with a missing insert identifiable only if
# it is Plan7, every MM and every remaining loop is positive, and no match row equals any insert row. We know of no
# twin of such a profile, even among those with more states, but we have no proof for them.

# %%
claim(
    "new",
    "Theorem C",
    "holds",
    printed=[
        r"\text{With any insert rows, positive MI and IM, (E) and (G), the emissions and loops}",
        r"\text{are determined, and a Plan7 profile with positive loops is identifiable.}",
        r"\text{A positive standard profile whose match rows differ from}",
        r"\text{the rows near them is determined up to swaps.}",
    ],
    as_printed=block_is_G
    & minimal
    & only_alike
    & only_itself
    & no_swap
    & same(most_twins, [1, 0], "twins in the census"),
    method="Written proof; ranks for $n = 1, 2, 3$; the Plan7 step solved symbolically for $n = 2$; a census of a million profiles with $n = 1$.",
    note="Unrefereed. It holds for any alphabet, and covers HMMER's core models with their per-node insert emissions.",
)

# %% [markdown]
# ## What this notebook verified
#
# The twin disappears. From two match states on, almost every standard profile is identifiable, and Plan7 is from
# one. Per-node insert emissions only help. The exceptions are coincidences between parameters, of just the kind
# that tying and flat starting values create. The algebra was checked by machine at the sizes that each claim
# states, and the inductions over $n$ are written arguments. What stays open is a full list of the twins of a
# profile that breaks (E) or (G), or that repeats a nearby row in the standard topology.

# %%
verified()

# %% [markdown]
# [Notebook 14](14_profile_tools.ipynb) turns these theorems into tools, and runs them on real models.
#
# ## Exercises
#
# **Exercise 1 (routine).** A typical node of a HMMER DNA model has MM = 0.95, MI = 0.025, IM = 0.23 and
# II = 0.77. Does (G) hold? With the same MM, MI and Plan7's IM = 1 − II, which II would break it?

# %% tags=["solution"] jupyter={"source_hidden": true, "outputs_hidden": true}
# (G) says that the slope of the numerator of MM is not zero.
loop = sp.Symbol("loop")
prior_slope = transfer.slope(R(95, 100), R(25, 1000), 1 - loop, loop)
assert prior_slope.subs(loop, R(77, 100)) != 0
# It would fail only if insertions were extended as reluctantly as they are opened.
assert sp.solve(prior_slope, loop) == [R(1, 39)]

# %% [markdown]
# **Exercise 2 (moderate).** Take the pair `local` and `local_twin`, and give $I_3$ its own insert row in both. Are
# they still equal? What if you change $I_1$ instead? Predict the answers from Theorem C.

# %% tags=["solution"] jupyter={"source_hidden": true, "outputs_hidden": true}
# The swap at D_1 needs only p_0 = p_1, so a change at node 3 leaves it alone and one at node 1 destroys it.
for changed, still_equal in [(3, True), (1, False)]:
    inserts = [["2/5", "1/5", "1/5", "1/5"] if k == changed else local.insert[k] for k in range(4)]
    pair = [ProfileHMM(each.transitions, each.match, inserts) for each in (local, local_twin)]
    assert equivalent(*pair).equal == still_equal

# %% [markdown]
# **Exercise 3 (hard).** A Plan7 node has $N^{\mathrm{MD}}\propto1-ru$ and $N^{\mathrm{DM}}\propto1-ru$, each with
# its own $r$. So a Plan7 profile with one match state does have a swap, if we let it leave Plan7. Show that the
# result is never a new valid profile.

# %% tags=["solution"] jupyter={"source_hidden": true, "outputs_hidden": true}
# Swap a symbolic profile, and look at the two detours that Plan7 lacks.
before, after = (symbolic_profile(1, "plan7")[k] for k in (0, 1))
new_before, new_after = swapped([before, after], {1})
r0, r1 = before["II"], after["II"]
into_delete = sp.factor(new_before["MI"] * new_before["ID"])
out_of_delete = sp.factor(new_after["DI"] * new_after["IM"])
# One has the sign of r0 - r1 and the other the opposite sign. Both vanish only if the swap changes nothing.
assert same(into_delete, sp.Symbol("MD0") * (r0 - r1) * (1 - r0) / (1 - r1))
assert same(out_of_delete, (r1 - r0) * (1 - r1) / (1 - r0))
