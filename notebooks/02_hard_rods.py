# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 2. The HMM as hard rods
#
# A protein binds the word `AAAAAAAA`, eight As. In a genome you find a run of twelve As, so five windows
# match perfectly. Shown any one of them alone, you would bet 50 to 1 that it is a binding site. How many
# sites does the run hold, and how likely is each window to be one?
#
# **Goals.** Turn the HMM for binding sites into a gas of rods that cannot overlap, following Mehta, Schwab
# and Sengupta (2011), whom we call "the paper". Compute its partition function by a transfer matrix. See what
# the ends of a sequence change, when a site's probability is a Fermi function, how one step gives the
# likelihood, the posterior and the best placement, and why Baum-Welch always climbs.
#
# **Prerequisites.** Paths, the forward recursion and transfer matrices, from [notebook 1](01_primer.ipynb).
# No physics is assumed.
#
# **Time.** About 110 minutes.
#
# **Verified here.** The paper's equations (1) to (10), in sympy, against products of the HMM's own matrices.
# The letters are symbols too, so each check covers every sequence of its length. The steps of the library's
# recursions are derived and exported, and the library is checked against a list of all placements.

# %%
from collections import defaultdict
from dataclasses import dataclass
from itertools import combinations, pairwise, product

import matplotlib.pyplot as plt
import numpy as np
import sympy as sp
from scipy.optimize import brentq

import hmmlib
from hmmlib.derivation import Formulas, claim, close, same, show, slider, table, that, verified
from hmmlib.formulas import hard_rods, rod_steps
from hmmlib.plots import COLOURS, use_style
from hmmlib.plots.chain import plot_chain, plot_path
from hmmlib.reference import sites as reference

use_style()
formulas = Formulas("hard_rods", notebook="02_hard_rods")
steps = Formulas("rod_steps", notebook="02_hard_rods")

# %% [markdown]
# ## A machine that writes binding sites
#
# A transcription factor is a protein that binds short stretches of DNA, its **sites**, all of one width
# $\ell$. The HMM has a background state 0, and one state for each column $1, \dots, \ell$ of a site. From the
# background it enters a site with a small probability $a$, the **switching rate**. It then marches through
# the columns and returns to the background, so two sites always have at least one background letter between
# them.

# %%
a, z, rho = sp.symbols("a z rho", positive=True)
ell, L, n = sp.symbols("ell L n", positive=True, integer=True)


def transitions(width):
    A = sp.zeros(width + 1)
    A[0, 0], A[0, 1] = 1 - a, a
    for column in range(1, width):
        A[column, column + 1] = 1
    A[width, 0] = 1
    return A


show("A =", transitions(4))

# %% [markdown]
# The background writes the letter $\alpha$ with probability $p_\alpha$, and column $i$ writes it with
# probability $q_{i\alpha}$. The table $q$ is the **motif**, `pwm` in the library. Here is the paper's Figure
# 1, drawn from the matrix above for a motif that favours `GATA`. Below it is a sequence that the machine
# wrote. Its sites resemble `GATA`, but would you have found them without the shading?

# %%
BASES = "ACGT"
uniform = np.full(4, 0.25)


def favouring(word, probability):
    """A motif that writes each letter of `word` with this probability."""
    return np.array(
        [[probability if b == letter else (1 - probability) / 3 for b in BASES] for letter in word]
    )


# %%
emissions = np.vstack([uniform, favouring("GATA", 0.85)])
rng = np.random.default_rng(0)
moves, visited = np.array(transitions(4).subs(a, 0.1), float), [0]
while len(visited) < 48:
    visited.append(rng.choice(5, p=moves[visited[-1]]))

fig, (top, bottom) = plt.subplots(2, figsize=(6.4, 2.9), height_ratios=[4.5, 1])
plot_chain(transitions(4), emissions, top)
plot_path("".join(rng.choice(list(BASES), p=emissions[state]) for state in visited), visited, bottom)
plt.show()

# %% [markdown]
# ## One window has an energy
#
# Take a **window** of $\ell$ letters. It was written either by a site or by the background, and the ratio of
# the two probabilities says which fits better. We call that ratio the window's **weight** $w$. It is a
# product over the columns, so its logarithm is a sum, and the paper writes $w = e^{-E}$ with $E$ the window's
# **energy**. A good match has a low energy.
#
# To write the sum, let the indicator $S_{i\alpha}$ be 1 if letter $i$ of the window is $\alpha$, and 0
# otherwise.


# %%
def emit(state, letter):
    """The probability that a state writes a letter, as a symbol."""
    return sp.Symbol(f"q_{{{state}{letter}}}" if state else f"p_{{{letter}}}", positive=True)


def epsilon(column, letter):
    return -sp.log(emit(column, letter) / emit(0, letter))


def energy(window):
    return sum(epsilon(i, base) * int(base == letter) for i, letter in enumerate(window, 1) for base in BASES)


show(r"E(\mathtt{GAT}) =", energy("GAT"))

# %% [markdown]
# Those two functions are the paper's (2) and (3). Each of its numbered equations gets a **claim**: a cell
# that records the equation with a verdict, and fails unless its checks reach that verdict. A check is `same`
# (exactly equal), `close` (equal to a tolerance) or `that` (a condition). "As printed" means the paper's
# equation in our symbols. We read a text extracted from the paper, which lost its minus signs and fraction
# bars. We restore them, and never count one as the authors' error.

# %%
claim(
    "binding",
    2,
    "definition",
    printed=r"E(S) = \sum_{j,\alpha} \epsilon_{j\alpha} S_{j\alpha}",
    method="Defines the energy of a window, and is used in the check of (1).",
)
claim(
    "binding",
    3,
    "definition",
    printed=r"\epsilon_{j\alpha} = -\log \frac{q_{j\alpha}}{p_\alpha}",
    method="Defines the energy of a letter in a column, and is used in the check of (1).",
    note="Sign restored.",
)

# %% [markdown]
# Equation (1) says that this energy gives back the ratio of probabilities. We test it on every window of
# three letters. As printed it has a stray index $i$, and no value of $i$ makes it true.


# %%
def emission(path, letters):
    """The probability of these letters, given the path."""
    return sp.prod(emit(state, letter) for state, letter in zip(path, letters, strict=True))


def test_ratio(column_of):
    """Test (1), with b_{column_of(j)} in the numerator."""
    windows = list(product(BASES, repeat=3))
    middle = [sp.prod(emit(column_of(j), s) / emit(0, s) for j, s in enumerate(S, 1)) for S in windows]
    ratios = [emission((1, 2, 3), S) / emission((0, 0, 0), S) for S in windows]
    return same(middle, ratios) & same(middle, [sp.exp(-energy(S)) for S in windows])


ratio = r"\frac{P(S \mid \text{site})}{P(S \mid \text{background})} = \prod_j \frac{q_{%s s_j}}{p_{s_j}} = e^{-E(S)}"
claim(
    "binding",
    1,
    "corrected",
    printed=ratio % "i",
    derived=ratio % "j",
    as_printed=that(any(test_ratio(lambda j, i=i: i) for i in (1, 2, 3)), "some fixed $i$ gives the ratio"),
    as_derived=test_ratio(lambda j: j),
    method="All 64 windows of width 3, with symbolic probabilities.",
    note="A harmless misprint: the numerator carries the index $i$ where $j$ is meant. Sign restored.",
)

# %% [markdown]
# ## From paths to placements
#
# Once the machine enters a site it has no choices left. So a path is known as soon as we know where its sites
# start. We call the list of starts $x_1 < \dots < x_n$ a **placement**, counting positions from 1. Starts are
# at least $\ell + 1$ apart. Think of each site as a hard rod laid on the sequence: rods may not overlap, nor
# even touch.


# %%
def placements(first, last, width):
    """Every allowed list of starts between positions `first` and `last`."""
    lists = (xs for count in range(last + 1) for xs in combinations(range(first, last + 1), count))
    return [xs for xs in lists if all(right - left > width for left, right in pairwise(xs))]


def path_of(placement, length, width):
    columns = {x + i: i + 1 for x in placement for i in range(width)}
    return tuple(columns.get(t, 0) for t in range(1, length + 1))


def chance(path, A):
    """The probability that the machine, starting in the path's first state, follows the path."""
    return sp.prod(A[i, j] for i, j in pairwise(path))


five = {xs: path_of(xs, 5, 2) for xs in placements(2, 5, 2)}
table(
    ["Starts", "Path", "Probability of the path"],
    [(list(xs), " ".join(map(str, path)), chance(path, transitions(2))) for xs, path in five.items()],
)

# %% [markdown]
# These are all the paths of five letters that begin in the background, for $\ell = 2$. Notice the two that
# end in state 1: the sequence stops in the middle of a site. We call this a **free end**.
#
# To check statements about placements, we need a judge that has never heard of them. The forward recursion of
# notebook 1 will do. We feed it the symbols $s_1, s_2, \dots$ in place of letters, at several sizes
# $(\ell, L)$.


# %%
def forward(letters, A, start=None):
    """For each state, the probability of writing the letters and ending there. By default, begin in state 0."""
    states, F = range(A.rows), start or sp.eye(A.rows)[0, :]
    for t, letter in enumerate(letters):
        F = (F * A if t else F) * sp.diag(*(emit(j, letter) for j in states))
    return F


def any_sequence(length):
    return [f"s_{t}" for t in range(1, length + 1)]


SIZES = [(1, 6), (2, 7), (3, 9)]
AT_SIZES = r"at $(\ell, L)$ = " + ", ".join(map(str, SIZES))


def at_all_sizes(left, right):
    """Whether two functions of (letters, width) agree."""
    cases = [(any_sequence(length), width) for width, length in SIZES]
    return same([left(*case) for case in cases], [right(*case) for case in cases])


# %% [markdown]
# Equation (4) says that the sum over all paths is a sum over placements.


# %%
def free_end(letters, width):
    return sum(forward(letters, transitions(width)))


def over_placements(letters, width):
    paths = [path_of(xs, len(letters), width) for xs in placements(2, len(letters), width)]
    return sum(emission(path, letters) * chance(path, transitions(width)) for path in paths)


claim(
    "binding",
    4,
    "holds",
    printed=r"P(S) = \sum_n \sum_{x_1 < \dots < x_n} P(S \mid x_1 \dots x_n)\, P(x_1 \dots x_n)",
    as_printed=at_all_sizes(over_placements, free_end),
    method=f"Against the forward recursion from state 0, with symbolic letters, {AT_SIZES}.",
    note=r"The last site may be cut off by the end of the sequence. The text before (4) has $a_{\ell 0} = 0$ "
    r"where $a_{\ell 1} = 0$ is meant.",
)

# %% [markdown]
# ## Every rod costs the same
#
# Look at the table again. Adding a site to a path replaces $\ell + 1$ steps from background to background by
# one step into the site, and $\ell$ steps that are certain. So a path with $n$ complete sites has $n$ factors
# $a$, and $L - 1 - n(\ell + 1)$ factors $1 - a$. Sympy finds what one more site costs.

# %%
path_probability = a**n * (1 - a) ** (L - 1 - n * (ell + 1))
fugacity = sp.simplify(path_probability.subs(n, n + 1) / path_probability)
show("z =", fugacity)

# %% [markdown]
# The cost depends neither on $n$ nor on where the site is. It is called the **fugacity** $z$, and
# $\mu = \log z$ is the **chemical potential**. For rare sites, $z$ is close to $a$.
#
# The argument needed background on both sides of each site, which the paper does not say. It holds if the
# ends are **pinned**: the first and last letters are background, so starts run from 2 to $L - \ell$. A site
# that ends on the last letter replaces one step fewer, so its factor is $(1 - a)z$.


# %%
def odds(placement, length, A):
    """P(placement) / P(no site)."""
    return chance(path_of(placement, length, A.rows - 1), A) / chance([0] * length, A)


def one_site(width):
    return odds([2], width + 2, transitions(width))


def test_cost(cost, pinned):
    """Whether n sites always have the odds cost(width)**n. Unless pinned, a site may use the last letter."""
    found, claimed = [], []
    for width, length in SIZES:
        last_start = length - width if pinned else length - width + 1
        for xs in placements(2, last_start, width):
            found.append(odds(xs, length, transitions(width)))
            claimed.append(cost(width) ** len(xs))
    return same(found, claimed)


# %% [markdown]
# Equation (5) says that the cost is the same for every site, and (6) gives its value. Both are *conditional*:
# the claim runs its test with the condition, and again without it, to show that the condition is needed.

# %%
claim(
    "binding",
    5,
    "conditional",
    printed=r"\frac{P(x_1 \dots x_n)}{P(\text{no site})} = z^n = e^{n\mu}",
    as_printed=test_cost(one_site, pinned=True),
    condition="The first and last letters are background.",
    without_condition=test_cost(one_site, pinned=False),
    method=f"Products of transition probabilities along every path, {AT_SIZES}.",
    note="A site that ends on the last letter costs $(1 - a)z$, not $z$.",
)
printed = sp.Eq(z, a / (1 - a) ** (ell + 1))
claim(
    "binding",
    6,
    "conditional",
    printed=printed,
    derived=sp.Eq(z, fugacity),
    as_printed=same(printed.rhs, fugacity)
    & test_cost(lambda width: printed.rhs.subs(ell, width), pinned=True),
    condition="The site has a background letter on each side.",
    without_condition=test_cost(lambda width: printed.rhs.subs(ell, width), pinned=False),
    method=rf"Derived for any $\ell$, and compared with every path {AT_SIZES}.",
    note="This is the cost of a site away from the ends of the sequence.",
)

# %% [markdown]
# ## The partition function
#
# Now compare any placement with the empty one, whose probability we call $C$. A site at $x$ changes the
# transitions by the factor $z$, and the emissions by the weight $w_x$ of its window. So it contributes
# $y_x = z w_x$, and
#
# $$P(S) = C \sum_{\text{placements}} y_{x_1} y_{x_2} \cdots y_{x_n} = C\,Z.$$
#
# The sum $Z$ is the **partition function** of a gas of hard rods. The sequence enters as an uneven landscape,
# in which a rod at $x$ has the energy $E_x$. With pinned ends, $\ell = 2$ and seven letters, the starts are 2
# to 5:


# %%
def rod_sum(y, width):
    """Z by listing placements. `y` maps each allowed start to its weight."""
    return sum(sp.prod(y[x] for x in xs) for xs in placements(min(y), max(y), width))


def any_weights(first, last):
    return {x: sp.Symbol(f"y_{x}", positive=True) for x in range(first, last + 1)}


show("Z =", rod_sum(any_weights(2, 5), 2))

# %% [markdown]
# Only the rods at 2 and 5 fit together. Let us type $Z$ and $C$ as the paper prints them, in (8) and (9).


# %%
def printed_Z(letters, width, margin=1):
    """The sum (8), with sites kept `margin` letters away from each end."""
    starts = range(1 + margin, len(letters) - width + 2 - margin)
    windows = {x: letters[x - 1 : x - 1 + width] for x in starts}
    E = {x: sum(epsilon(i, s) for i, s in enumerate(window, 1)) for x, window in windows.items()}
    return rod_sum({x: fugacity.subs(ell, width) * sp.exp(-E[x]) for x in starts}, width)


def printed_C(letters, width):
    return (1 - a) ** (len(letters) - 1) * sp.prod(emit(0, s) for s in letters)


# %% [markdown]
# The HMM's side of each comparison comes from the forward recursion. We will also try starting the machine as
# it would be found in the middle of a genome, in its **stationary** distribution.


# %%
def pinned_ends(letters, width):
    return forward(letters, transitions(width))[0]


def no_site(letters, width, start=None):
    """The probability of the letters and the all-background path: silence every site state."""
    F = forward(letters, transitions(width), start)
    return sum(F).xreplace({emit(j, s): 0 for j in range(1, width + 1) for s in letters})


def stationary(width):
    """The distribution of the state that one step leaves unchanged."""
    (vector,) = (transitions(width).T - sp.eye(width + 1)).nullspace()
    return sp.simplify(vector.T / sum(vector))


# %% [markdown]
# All three equations are exact, each under a condition on the ends.

# %%
METHOD = f"Against the forward recursion, with symbolic letters, {AT_SIZES}."
claim(
    "binding",
    7,
    "conditional",
    printed=r"\frac{P(S)}{C(S)} = Z(S)",
    as_printed=at_all_sizes(lambda S, w: pinned_ends(S, w) / printed_C(S, w), printed_Z),
    condition="$P(S)$ is the joint probability of $S$ and of ending in the background, having begun there.",
    without_condition=at_all_sizes(lambda S, w: free_end(S, w) / printed_C(S, w), printed_Z),
    method=METHOD,
    note="The HMM's own $P(S)$ also counts the paths that end inside a site, so $CZ$ sums to less than 1.",
)
claim(
    "binding",
    8,
    "conditional",
    printed=r"Z(S) = \sum_{n=0}^{L/\ell} \sum_{x_1 < \dots < x_n} e^{-\sum_u E(x_u)}\, z^n",
    as_printed=at_all_sizes(printed_Z, lambda S, w: pinned_ends(S, w) / no_site(S, w)),
    condition=r"The starts run from 2 to $L - \ell$, and not over every window.",
    without_condition=at_all_sizes(
        lambda S, w: printed_Z(S, w, margin=0), lambda S, w: pinned_ends(S, w) / no_site(S, w)
    ),
    method=METHOD,
    note=r"No more than $(L - 1)/(\ell + 1)$ sites fit, so the last terms are empty. Sign restored.",
)
claim(
    "binding",
    9,
    "conditional",
    printed=r"C(S) = (1 - a)^{L-1} \prod_{t,\alpha} p_\alpha^{S_{t\alpha}}",
    as_printed=at_all_sizes(printed_C, no_site),
    condition="The machine is certain to begin in the background.",
    without_condition=at_all_sizes(printed_C, lambda S, w: no_site(S, w, stationary(w))),
    method=METHOD,
    note=r"$C$ is the probability of $S$ with no site. A stationary start divides it by $1 + \ell a$.",
)

# %% [markdown]
# ## The transfer matrix
#
# The number of placements grows exponentially with $L$, so we want $Z$ as a matrix product. Take the HMM's
# transitions, give the step into a site at $x$ the weight $y_x$, and leave every other allowed step with unit
# weight. A path from state 0 back to state 0 then collects exactly one $y$ for each of its rods.


# %%
def transfer(y, width):
    T = transitions(width)
    T[0, 0], T[0, 1] = 1, y
    return T


def by_matrices(y, width):
    """The weights of the windows, then `width` steps in which no site may start, to let the last one finish."""
    return sp.prod(transfer(weight, width) for weight in [*y, *[0] * width])[0, 0]


show("T_x =", transfer(sp.Symbol("y_x"), 3))

# %% [markdown]
# The matrix is nearly empty, so let us follow the weight of state 0 alone. Call it $Z_{\le x}$ once the rods
# that start at $x$ or before have had time to finish. It comes from state 0 one step earlier, and from a rod
# that left state 0 at $x$ and has marched through its $\ell$ columns.

# %%
previous, y_x, lagged = sp.symbols(r"Z_{\le\ x-1} y_x Z_{\le\ x-\ell-1}", positive=True)
leaving = sp.Matrix([[lagged, 0, 0, 0]]) * transfer(y_x, 3) * transfer(0, 3) ** 2
step = (sp.Matrix([[previous, *leaving[1:]]]) * transfer(0, 3))[0]
show(r"Z_{\le x} =", step)

# %% [markdown]
# In words, $Z_{\le x}$ sums the placements whose starts are at most $x$. Either no rod starts at $x$, or one
# does and the others start at $x - \ell - 1$ or before. We begin from $Z_{\le x} = 1$ for $x \le 0$.
#
# This **forward step** is one multiplication and one addition a letter, where a general HMM needs
# $(\ell + 1)^2$. It is the reason why the library can scan a genome. We *export* it: it becomes a function in
# `hmmlib.formulas`, which the library compiles into its loops. The cell fails if the library's copy ever
# differs from the derivation.

# %%
steps.export_step(
    "forward_step",
    step,
    equation="(8), as a recursion",
    doc="Z up to a window of this `weight`, from Z up to the one before, and up to `width + 1` before.",
    last=[previous],
    previous=previous,
    weight=y_x,
    lagged=lagged,
)


# %%
def partition(y, width, one=1):
    """Z for a list of window weights. The empty placement weighs `one`."""
    Z = [one] * (width + 1)
    for weight in y:
        Z.append(rod_steps.forward_step(Z[-1], weight, Z[-1 - width]))
    return Z[-1]


y = any_weights(1, 9)
listed = [rod_sum(y, width) for width in (1, 2, 3)]
claim(
    "new",
    "The two-term recursion",
    "holds",
    printed=r"Z_{\le x} = Z_{\le x-1} + y_x Z_{\le x-\ell-1}",
    as_printed=same([partition(y.values(), width) for width in (1, 2, 3)], listed)
    & same([by_matrices(y.values(), width) for width in (1, 2, 3)], listed),
    method=r"The recursion and the matrix product against all placements, for 9 symbolic weights and $\ell \le 3$.",
    note="The standard recursion for hard rods, which the paper calls a transfer matrix technique and does not write out.",
)

# %% [markdown]
# ### The density of sites
#
# Before we look at the letters, every window has weight $w = 1$. Call the partition function $Z_0$ in that
# case. All its transfer matrices are equal, so $Z_0$ grows like $\lambda^L$, with $\lambda$ the largest
# eigenvalue. Putting $Z_{\le x} = \lambda^x$ in the recursion gives $\lambda^{\ell+1} = \lambda^\ell + z$.
# This has one positive root, and we can guess it: $(1 - a)^{L-1} Z_0$ is the probability that the last state
# is 0, which neither grows nor dies away. So $\lambda = 1/(1 - a)$.

# %%
eigenvalue = 1 / (1 - a)
for width in range(1, 6):
    T = transfer(fugacity.subs(ell, width), width)
    assert same((T - eigenvalue * sp.eye(width + 1)).det(), 0)

# %% [markdown]
# A placement with $n$ rods carries $z^n$, so $z\,\partial_z$ brings down $n$, and $z\,\partial_z \log Z_0$ is
# the mean number of rods. Per letter, this is the **density**
# $\rho = \partial \log\lambda / \partial \log z$. It must also be the share of time that the machine spends
# in state 1.

# %%
density = sp.simplify(sp.log(eigenvalue).diff(a) / sp.log(fugacity).diff(a))
(switching_rate,) = sp.solve(sp.Eq(rho, density), a)

assert same(
    [density.subs(ell, width) for width in range(1, 6)], [stationary(width)[1] for width in range(1, 6)]
)
show(r"\rho =", density, r"\qquad a =", sp.simplify(switching_rate))

# %% [markdown]
# So $a = \rho / (1 - \ell\rho)$. The density is a little below $a$, because no site can start while another
# is being written. Users of the library give $\rho$, and the library needs $a$ and $z$. So we export the
# two expressions, as NumPy functions.

# %%
formulas.export(
    "switching_rate",
    switching_rate,
    equation="(6), through the density",
    doc="The probability a of entering a site, for a density of sites per base.",
    density=(rho, 0, 0.019),
    width=(ell, 1, 50),
)
formulas.export(
    "fugacity",
    fugacity,
    equation="(6)",
    doc="The fugacity z of a site.",
    rate=(a, 0, 0.5),
    width=(ell, 1, 50),
)

# %% [markdown]
# Fits and error bars also need to know how $a$ and $\rho$ respond to $z$. We cannot solve for $a(z)$, but we
# do not have to: by the chain rule, $z\,\partial_z$ is $\partial_a$ divided by $\partial_a \log z$. The same
# rule twice gives $z^2 \partial_z^2 = (z\,\partial_z)^2 - z\,\partial_z$.


# %%
def by_log_z(expression):
    return sp.factor(expression.diff(a) / sp.simplify(sp.log(fugacity).diff(a)))


rate_slope, density_slope = by_log_z(a), by_log_z(density)
rate_bend, exclusion = sp.factor(by_log_z(rate_slope) - rate_slope), sp.factor(density_slope - density)
table(
    ["Derivative", "Value"],
    [
        (r"$z\,\partial_z a$", rate_slope),
        (r"$z^2 \partial_z^2 a$", rate_bend),
        (r"$z\,\partial_z \rho$", density_slope),
        (r"$z^2 \partial_z^2 \log\lambda = z\,\partial_z \rho - \rho$", exclusion),
    ],
)

# %% [markdown]
# The third line is the variance of the number of rods, per letter. Rods that ignored one another would have a
# variance equal to their mean $\rho$. The last line is the difference, and it is negative: rods that exclude
# one another are spread more evenly than chance. We export all of them, and check them on a long, empty box.

# %% jupyter={"source_hidden": true}
for name, (expression, meaning) in {
    "density": (density, "The sites per base of a long record, rho."),
    "density_slope": (density_slope, "z d(rho)/dz: the variance of the number of sites, per base."),
    "exclusion": (exclusion, "z^2 d(rho / z)/dz: that variance less the mean, with no digits lost."),
    "rate_slope": (rate_slope, "z da/dz."),
    "rate_bend": (rate_bend, "z^2 d^2a/dz^2."),
}.items():
    steps.export_step(name, expression, equation="(6), differentiated", doc=meaning, rate=a, width=ell)

empty_boxes = [partition([sp.Poly(z)] * windows, 2, sp.Poly(1, z)).as_expr() for windows in (60, 61)]
growth_rate = empty_boxes[1] / empty_boxes[0]
at_a_tenth = {z: hard_rods.fugacity(0.1, 2)}
mean, spread = ((z**k * sp.log(growth_rate).diff(z, k)).xreplace(at_a_tenth) for k in (1, 2))
assert close(
    [f(0.1, 2) for f in (rod_steps.density, rod_steps.exclusion, rod_steps.density_slope)],
    [mean, spread, mean + spread],
)
assert close(
    [f(0.1, 2) for f in (rod_steps.rate_slope, rod_steps.rate_bend)],
    [(z**k * (1 - 1 / growth_rate).diff(z, k)).xreplace(at_a_tenth) for k in (1, 2)],
)

# %% [markdown]
# ## What to do at the ends
#
# For one long sequence the ends hardly matter. But real data are thousands of separate sequences, or
# **records**, of about 100 letters, and there they do. We have met two choices, and neither will serve.
#
# - **Pinned ends** give the tidy $P = CZ$. But no site can include the first or last letter, and the
#   probabilities of all sequences add up to less than 1, by an amount that depends on $a$. That would bias a
#   fit.
# - **A free end** adds up to 1. But a site may hang over the right end and not over the left, so reading the
#   other strand of the DNA would change the answer.
#
# The library puts the rods in a **box**. Imagine one more background letter beyond each end, and keep only
# the paths that are in state 0 on both. A site may then sit on any window, the first and last included, and
# none is cut off. The prior probability of a placement is $z^n / Z_0$, and so
#
# $$P(S) = P_{\text{background}}(S)\, \frac{Z(S)}{Z_0}.$$
#
# Why does this add up to 1? Over background sequences each weight $w$ averages to 1, and the rods of one
# placement share no letter. So the average of $Z$ is $Z_0$.


# %%
def window_weights(letters, width):
    windows = (letters[x : x + width] for x in range(len(letters) - width + 1))
    return [emission(range(1, width + 1), S) / emission([0] * width, S) for S in windows]


def box(letters, width):
    w, cost = window_weights(letters, width), fugacity.subs(ell, width)
    Z, Z_0 = partition([cost * weight for weight in w], width), partition([cost] * len(w), width)
    return emission([0] * len(letters), letters) * Z / Z_0


def padded(letters, width):
    """The HMM's probability of the letters, given state 0 just before them and just after."""
    both = pinned_ends(["x", *letters, "x"], width) / emit(0, "x") ** 2
    return both / (transitions(width) ** (len(letters) + 1))[0, 0]


# %% [markdown]
# To add up a probability over all sequences, we need no more than two letters. Let each state write the first
# with its own symbolic probability, and the second otherwise.


# %%
def total(convention, length=5, width=2):
    terms = sum(convention(letters, width) for letters in product("AT", repeat=length))
    otherwise = {emit(j, "T"): 1 - emit(j, "A") for j in range(width + 1)}
    return sp.factor(sp.cancel(sp.together(terms)).xreplace(otherwise).expand())


totals = {"Pinned ends": total(pinned_ends), "Free end": total(free_end), "Box": total(box)}
table(["Ends", r"$\sum_S P(S)$ for $\ell = 2$, $L = 5$"], totals.items())

# %% [markdown]
# Pinned ends fall short of 1 by about $2a$, the chance that the last letter lies inside a site. The box loses
# nothing. It is also exactly the HMM with a background letter added at each end, as the claim checks.

# %%
claim(
    "new",
    "Rods in a box",
    "holds",
    printed=r"P(S) = P_{\text{background}}(S)\, \frac{Z(S)}{Z_0}, \qquad \sum_S P(S) = 1",
    as_printed=at_all_sizes(box, padded) & same(totals["Box"], 1, "the sum"),
    method=rf"Against the HMM conditioned on state 0 beyond both ends, {AT_SIZES}. Summed for two letters at $(2, 5)$.",
    note="The library's model: every window may hold a site, and the probabilities are normalised.",
)

# %% [markdown]
# This is `hmmlib.SiteModel`. It makes two more changes for real DNA, and both touch only the weights. DNA has
# two strands, and the second reads backwards with A swapped for T and C for G. A site may lie on either, each
# with fugacity $z/2$, so $w_x$ becomes the mean of the two strands' weights. And the background may be a
# Markov chain, whose probability of the window is then the denominator of $w_x$.
#
# Let us check the library, with the formulas that we exported, against the symbolic HMM above and against
# `hmmlib.reference`, which is slow, obvious code that shares nothing with the library.

# %%
pwm, background, record = favouring("GAT", 0.7), [0.3, 0.2, 0.1, 0.4], "GATCGATA"
numbers = {emit(j, b): row[k] for j, row in enumerate([background, *pwm]) for k, b in enumerate(BASES)}
rate = sp.nsolve(stationary(3)[1] - 0.05, 0.05)
assert close(hard_rods.switching_rate(0.05, 3), rate)
assert close(hard_rods.fugacity(float(rate), 3), one_site(3).subs(a, rate))

one_strand = hmmlib.SiteModel(pwm, 0.05, background, both_strands=False).log_likelihood(record)
two_strands = hmmlib.SiteModel(pwm, 0.05, background).log_likelihood(record)
by_hmm = float(sp.log(padded(record, 3).xreplace({**numbers, a: rate})))
by_listing = float(np.log(float(reference.enumerate_likelihood(record, pwm, 0.05, background))))
assert close([one_strand, two_strands], [by_hmm, by_listing])
table(
    [rf"$\log P(\mathtt{{{record}}})$", "Library", "Independent check"],
    [("One strand", one_strand, by_hmm), ("Both strands", two_strands, by_listing)],
    digits=9,
)

# %% [markdown]
# ## Is this window a site? The Fermi cut-off
#
# Given the sequence, each placement has the probability of its term in $Z$, divided by $Z$. The probability
# that a rod starts at $x$ is the share of the terms that contain $y_x$, which is
# $y_x\, \partial \log Z / \partial y_x$. Start with a sequence that has just one window, so that $Z = 1 + y$
# with $y = e^{\mu - E}$.

# %%
E, mu = sp.symbols("E mu", real=True)


def occupancy(y, x, width):
    """The probability that a site starts at x."""
    return y[x] * sp.log(rod_sum(y, width)).diff(y[x])


alone = any_weights(1, 1)
fermi = 1 / sp.expand(1 / occupancy(alone, 1, 2)).subs(alone[1], sp.exp(mu - E))
show("f =", fermi)
formulas.export(
    "fermi",
    fermi,
    equation="(10)",
    doc="The probability that a window with no competitor is a site. The cut-off is mu = log z.",
    energy=(E, -800, 800),
    cutoff=(mu, -50, 50),
)

# %% [markdown]
# This is the **Fermi function**, a soft step that passes through 1/2 at $E = \mu$. People who scan DNA with a
# motif must choose a threshold for the energy. The HMM chooses one for them, $\mu$, and learns it from the
# data as it learns the density.
#
# Now try it on the opening question, with one site in a thousand letters.

# %%
poly_a = hmmlib.SiteModel(favouring("A" * 8, 0.97), density=0.001, both_strands=False)


def two_answers(model, letters):
    """For each window, the Fermi function and the exact probability of a site."""
    codes = np.lib.stride_tricks.sliding_window_view([BASES.index(s) for s in letters], model.width)
    energies = -np.log(model.pwm / uniform)[np.arange(model.width), codes].sum(axis=1)
    return hard_rods.fermi(energies, np.log(model.fugacity)), model.posterior(letters)[: len(codes), 0]


def in_flanks(run):
    return "GCTCGTCGTC" + "A" * run + "CTGCCGTGCT"


# %%
def draw_run(run):
    letters = in_flanks(run)
    by_fermi, exact = two_answers(poly_a, letters)
    _, ax = plt.subplots(figsize=(6.4, 2.8))
    ax.bar(range(len(exact)), exact, label=f"exact: {exact.sum():.1f} sites in all")
    ax.plot(by_fermi, "o", color=COLOURS["vermilion"], label=f"Fermi: {by_fermi.sum():.1f} sites in all")
    ax.set_xticks(range(len(letters)), letters, family="monospace")
    ax.set(xlabel="first base of the window", ylabel="probability of a site", ylim=(-0.03, 1.05))
    ax.legend(loc="upper right")


slider(draw_run, "the length of the run", range(6, 21), start=12)

# %% [markdown]
# The Fermi function finds about six sites in a run that can hold only one. The five perfect windows overlap,
# so they must share that one site, and each gets about a fifth. (In JupyterLab, lengthen the run and watch a
# second site appear at 17.)
#
# The paper's (10) gives the Fermi function as the probability of a site, and what it leaves out is
# competition. It is exact when every window within $\ell$ of $x$ has weight zero, and close when their
# weights $y$ are small. Rare sites do not ensure this: a motif that resembles a shifted copy of itself brings
# its own competitors.

# %%
printed = sp.Eq(sp.Symbol(r"P_{\text{site}}"), 1 / (1 + sp.exp(E - mu)))
exact = occupancy(y, 5, 2).subs(y[5], sp.exp(mu - E))
no_rivals = {y[x]: 0 for x in (3, 4, 6, 7)}
by_fermi, by_library = two_answers(poly_a, in_flanks(12))

assert close(by_library, reference.posterior(in_flanks(12), poly_a.pwm, 0.001, both_strands=False)[:25, 0])
assert close(*two_answers(poly_a, "AAAACAAA"))
claim(
    "binding",
    10,
    "conditional",
    printed=printed,
    derived=sp.Eq(printed.lhs, fermi),
    as_printed=same(printed.rhs, exact.subs(no_rivals)),
    condition="No window that overlaps or touches this one can be a site.",
    without_condition=close(by_fermi[12], by_library[12], "the middle window of twelve As", rtol=0.05),
    method=r"The exact posterior of the middle one of 9 windows with symbolic weights, $\ell = 2$. Then a motif of "
    "eight As (0.97 each) at density 0.001.",
    note="Overlapping windows compete for one site, which the Fermi function ignores. Signs restored.",
)

# %% [markdown]
# ## The step, differentiated
#
# So we want the exact $\pi_x = \partial \log Z / \partial \log y_x$, for every window at once. $Z$ is built
# from forward steps, so the chain rule needs only the derivatives of one step. Start with the derivative by
# $y_x$. It gives $\phi_x$, the probability of a site at $x$ if no later window could hold one.

# %%
Z_x, phi = sp.symbols(r"Z_{\le\ x} phi_x", positive=True)
step_slope = sp.log(step).diff(y_x).subs(step, Z_x)
(y_at_phi,) = sp.solve(y_x * sp.log(step).diff(y_x) - phi, y_x)
share = {v: sp.simplify((v * sp.log(step).diff(v)).subs(y_x, y_at_phi)) for v in (y_x, previous, lagged)}

show(phi, "=", y_x * step_slope)
table(["Input $v$", r"$\partial \log Z_{\le x} / \partial \log v$"], share.items())

# %% [markdown]
# Now let $u_x = \partial \log Z / \partial \log Z_{\le x}$. It is the probability that the $\ell$ windows
# after $x$ are free, and it is 1 at the last window. The weight $y_x$ reaches $Z$ only through $Z_{\le x}$,
# so $\pi_x$ is $u_x$ times the first line of the table.
#
# $Z_{\le x-1}$ reaches $Z$ through two steps. It is the first term of step $x$, which is the table's second
# line. And it is the lagged factor of step $x + \ell$, whose line equals that of the weight, so this route
# adds $\pi_{x+\ell}$. That is the **backward step**.

# %%
u, pi_ahead = sp.symbols(r"u_x \pi_{x+\ell}", positive=True)
assert same(share[lagged], share[y_x])
site_chance, backward = u * share[y_x], u * share[previous] + pi_ahead
show(r"\pi_x =", site_chance, r"\qquad u_{x-1} =", backward)

# %% [markdown]
# Counts come from the same step, differentiated from left to right. Suppose that a site at $x$ adds $c_\pm$
# to some count, on the strand $\pm$: say 1 if its third letter is G. Multiply its weight by $e^{h c_\pm}$.
# Then $m_x = \partial_h \log Z_{\le x}$, at $h = 0$, is the expected count up to $x$.

# %%
h = sp.Symbol("h", real=True)
m_previous, m_lagged = sp.symbols(r"m_{x-1} m_{x-\ell-1}", real=True)
c_plus, c_minus, phi_plus, phi_minus = sp.symbols("c_+ c_- phi_+ phi_-", positive=True)
tilted = {  # Scaled so that the step gives 1 at h = 0. Each strand's weight is then its own phi.
    previous: (1 - phi_plus - phi_minus) * sp.exp(h * m_previous),
    y_x: phi_plus * sp.exp(h * c_plus) + phi_minus * sp.exp(h * c_minus),
    lagged: sp.exp(h * m_lagged),
}
counting = sp.log(step.subs(tilted)).diff(h).subs(h, 0).expand().collect([m_previous, phi_plus, phi_minus])
show("m_x =", counting)

# %% [markdown]
# It is an average over three cases: no site at $x$, or one on either strand. The library's observed
# information runs on this step, and its posterior on the others. We export them.

# %% jupyter={"source_hidden": true}
empty = sp.Symbol("empty")
DIFFERENTIATED = "(8), differentiated"
steps.export_step(
    "step_slope",
    step_slope,
    equation=DIFFERENTIATED,
    doc="The derivative of log(`total`), a forward step's result, by the weight. Times the weight, it is the "
    "filtered chance of a site: the chance if no later window could hold one.",
    lagged=lagged,
    total=Z_x,
)
steps.export_step(
    "site_chance",
    site_chance,
    equation=DIFFERENTIATED,
    doc="The posterior of a site, from its `filtered` chance and the chance that the next `width` windows are `free`.",
    filtered=phi,
    free=u,
)
steps.export_step(
    "backward_step",
    backward.subs(1 - phi, empty),
    equation=DIFFERENTIATED,
    doc="`free` for the window before. `empty` is 1 less the filtered chance, and `ahead` the posterior `width` windows on.",
    last=[u],
    free=u,
    empty=empty,
    ahead=pi_ahead,
)
steps.export_step(
    "counts_step",
    counting,
    equation=DIFFERENTIATED,
    doc="The expected count up to a window, whose site has the filtered chances `plus` and `minus` and adds "
    "`on_plus` or `on_minus`.",
    last=[m_previous],
    previous=m_previous,
    lagged=m_lagged,
    plus=phi_plus,
    on_plus=c_plus,
    minus=phi_minus,
    on_minus=c_minus,
)

# %% [markdown]
# Here is the whole **forward-backward** algorithm, on the exported steps. As a count, a site adds its own
# start, and we split each weight 1 to 2 between the strands. The results should agree with differentiating the
# list of all placements.


# %%
def forward_backward(y, width):
    """For weights y[1], y[2], ..., the probability of a site at each start, and the expected sum of the starts."""
    Z, m, filtered = defaultdict(lambda: 1), defaultdict(int), {}
    for x in y:
        Z[x] = rod_steps.forward_step(Z[x - 1], y[x], Z[x - width - 1])
        filtered[x] = y[x] * rod_steps.step_slope(Z[x - width - 1], Z[x])
        m[x] = rod_steps.counts_step(m[x - 1], m[x - width - 1], filtered[x] / 3, x, 2 * filtered[x] / 3, x)
    free, chances = 1, defaultdict(int)
    for x in reversed(y):
        chances[x] = rod_steps.site_chance(filtered[x], free)
        free = rod_steps.backward_step(free, 1 - filtered[x], chances[x + width])
    return [*(chances[x] for x in y), m[max(y)]]


# %% jupyter={"source_hidden": true}
def by_placements(y, width):
    chances = [occupancy(y, x, width) for x in y]
    return [*chances, sum(x * chance for x, chance in zip(y, chances, strict=True))]


few = any_weights(1, 5)
claim(
    "new",
    "Forward-backward is the chain rule",
    "holds",
    printed=[
        sp.Eq(sp.Symbol("pi_x"), site_chance),
        sp.Eq(sp.Symbol("u_{x-1}"), backward),
        sp.Eq(sp.Symbol("m_x"), counting),
    ],
    as_printed=same(
        *([method(few, width) for width in (1, 2)] for method in (forward_backward, by_placements))
    ),
    method=r"The exported steps against derivatives of the sum over all placements, for 5 symbolic weights and $\ell \le 2$.",
    note="The backward step and the expected counts are derivatives of the forward step.",
)

# %% [markdown]
# ## The step at zero temperature
#
# Sometimes we want one answer: the likeliest placement. Raise every weight to a power $\beta$, which a
# physicist would call an inverse temperature. As $\beta$ grows, the largest term of $Z$ swamps the others, and
# $\beta^{-1} \log Z$ tends to its logarithm. See what this does to a sum of two terms, $e^{v}$ and a smaller
# $e^{v - d}$.

# %%
beta, gap = sp.symbols("beta d", positive=True)
larger = sp.Symbol("v", real=True)
soft_maximum = larger + sp.log(1 + sp.exp(-beta * gap)) / beta
assert same(sp.exp(beta * soft_maximum), sp.exp(beta * larger) + sp.exp(beta * (larger - gap)))
show(r"\lim_{\beta\to\infty} \left[", soft_maximum, r"\right] =", sp.limit(soft_maximum, beta, sp.oo))

# %% [markdown]
# So at zero temperature, working in logarithms, a sum becomes a maximum and a product becomes a sum. The
# forward step uses nothing else. We need no new algorithm, only a new kind of number. If each number also
# remembers its placement, the same `partition` is the **Viterbi** algorithm.


# %%
@dataclass
class Cold:
    log_weight: float
    starts: tuple = ()

    def __add__(self, other):
        return max(self, other, key=lambda term: (round(term.log_weight, 9), [-x for x in term.starts]))

    def __mul__(self, other):
        return Cold(self.log_weight + other.log_weight, tuple(sorted(self.starts + other.starts)))


def coldest(y, width):
    """The best placement, with starts counted from 0 as the library counts them. Of equals, the leftmost."""
    return partition([Cold(np.log(weight), (x,)) for x, weight in enumerate(y)], width, one=Cold(0.0))


run_weights = poly_a.fugacity * reference.window_weights(in_flanks(12), poly_a.pwm)[:25, 0]
best = coldest(run_weights, 8)
cooling = {
    b: float(sp.log(partition([sp.Float(w) ** b for w in run_weights], 8)) / b) for b in (1, 10, 100, 1000)
}
table([r"$\beta$", r"$\beta^{-1} \log Z$"], [*cooling.items(), (r"$\infty$", best.log_weight)], digits=4)

# %% [markdown]
# This is the run of twelve As again. Five placements tie for the best, so the limit is approached like
# $\beta^{-1} \log 5$. None of the five windows is more likely than not to be a site, so `find_sites`, which
# judges each window by its posterior, reports nothing. `best_sites` must choose, and names the leftmost.

# %%
assert poly_a.find_sites(in_flanks(12)).empty
poly_a.best_sites(in_flanks(12))

# %% jupyter={"source_hidden": true}
crowded = hmmlib.SiteModel(favouring("GAT", 0.7), density=0.15, both_strands=False)
samples = list(crowded.sample(14, count=20, seed=0))
by_enumeration = [
    [x for x, _ in reference.enumerate_best_sites(S, crowded.pwm, 0.15, both_strands=False)] for S in samples
]
by_step = [
    coldest(crowded.fugacity * reference.window_weights(S, crowded.pwm)[:12, 0], 3).starts for S in samples
]
claim(
    "new",
    "Viterbi is the step at zero temperature",
    "holds",
    printed=r"\lim_{\beta\to\infty} \frac{1}{\beta} \log Z(y^\beta) = \max_{x_1 < \dots < x_n} \sum_k \log y_{x_k}",
    as_printed=same(sp.limit(soft_maximum, beta, sp.oo), larger, "the limit of a sum of two terms")
    & close(cooling[1000] - best.log_weight, np.log(5) / 1000, "the gap that five ties leave")
    & that([list(starts) for starts in by_step] == by_enumeration, "the cold step finds the best placement")
    & that([crowded.best_sites(S).start.tolist() for S in samples] == by_enumeration, "so does `best_sites`"),
    method="The limit in sympy. Then the step and the library against a list of all placements, on 20 records of 14 letters.",
    note="A rod with $y < 1$ only lowers a placement's weight, so the best placement uses no window above the cut-off $E = \\mu$.",
)

# %% [markdown]
# ## Learning the motif: Baum-Welch
#
# To learn the motif and the density, we maximise the log-likelihood $\mathcal L = \log P(S)$. If we knew the
# placement we would just count letters. We do not, and the logarithm of a sum over placements is hard to
# maximise.
#
# The way round is to *guess* a distribution $Q$ over the placements $\mathbf x = (x_1, \dots, x_n)$, and to
# score the guess by
#
# $$F(Q, \theta) = \sum_{\mathbf x} Q(\mathbf x) \log \frac{P(S, \mathbf x \mid \theta)}{Q(\mathbf x)},$$
#
# where $\theta$ stands for all the parameters. Physicists know $-F$ as the variational free energy. Since
# $P(S, \mathbf x) = P(S)\,P(\mathbf x \mid S)$, the gap $\mathcal L - F$ equals
# $\sum_{\mathbf x} Q(\mathbf x) \log [Q(\mathbf x) / P(\mathbf x \mid S)]$. That is the Kullback-Leibler
# **divergence** of $Q$ from the posterior, and a divergence is never negative. So $F$ is a lower bound on
# $\mathcal L$, and we can raise it in two steps that alternate.
#
# **The E step** finds the best $Q$ for the present $\theta$. Let sympy do it for three placements with joint
# probabilities $P_1, P_2, P_3$.

# %%
P = sp.symbols("P_1:4", positive=True)
Q = sp.symbols("Q_1:4", positive=True)
multiplier = sp.Symbol("lambda", real=True)


def best_distribution(objective, unknowns):
    """Where a concave function of probabilities is largest, by a Lagrange multiplier for their sum."""
    found = {u: sp.solve(sp.expand_log(objective.diff(u)) - multiplier, u)[0] for u in unknowns}
    return {u: sp.simplify(value / sum(found.values())) for u, value in found.items()}


F = sum(Q_x * sp.log(P_x / Q_x) for P_x, Q_x in zip(P, Q, strict=True))
e_step = best_distribution(F, Q)
show("Q_1 =", e_step[Q[0]], r"\qquad F =", sp.simplify(F.subs(e_step)))

# %% [markdown]
# The best guess is the posterior, and with it the bound touches $\mathcal L$.
#
# **The M step** finds the best $\theta$ for that $Q$. In the box, $\log P(S, \mathbf x)$ is a sum over the
# rods, so $F$ needs only two things from $Q$: the expected number of sites $N$, and the expected number
# $N_{i\alpha}$ of them with letter $\alpha$ in column $i$. Up to a constant,
#
# $$F = \sum_{i,\alpha} N_{i\alpha} \log q_{i\alpha} + N \log z - \log Z_0(z).$$

# %%
column = [emit("i", base) for base in BASES]
counts = [sp.Symbol(f"N_{{i{base}}}", positive=True) for base in BASES]
N, Z_0 = sp.Symbol("N", positive=True), sp.Function("Z_0")(z)

F_theta = sum(c * sp.log(q) for c, q in zip(counts, column, strict=True)) + N * sp.log(z) - sp.log(Z_0)
m_step = best_distribution(F_theta, column)
(matched_sites,) = sp.solve(F_theta.diff(z), N)
show(column[0], "=", m_step[column[0]], r"\qquad N =", matched_sites)

# %% [markdown]
# Both answers are what you would hope. The new motif is the letter frequencies of the expected sites. The new
# fugacity is the one at which the empty box expects $N$ sites. This pair of steps is the **Baum-Welch**
# algorithm. It cannot go downhill: the E step lifts $F$ to $\mathcal L$, the M step lifts $F$ further, and
# $\mathcal L$ stays above $F$.
#
# We can watch this with the density as the only unknown. On 1,000 simulated letters, we draw $\mathcal L$ and
# the bounds $F$ of three successive steps.

# %%
weak = favouring("TGAC", 0.85)
short = hmmlib.SiteModel(weak, density=0.05, both_strands=False).sample(1000, seed=1)[0]
tried = [hmmlib.SiteModel(weak, rho, both_strands=False) for rho in np.linspace(0.003, 0.08, 155)]
likelihood = np.array([model.log_likelihood(short) for model in tried])
log_z = np.log([model.fugacity for model in tried])
log_Z_0 = np.log(partition([np.exp(log_z)] * (len(short) - 3), 4))

bounds, now = {}, 6
for _ in range(3):
    sites = tried[now].posterior(short).sum()  # The E step.
    bounds[now] = likelihood[now] + sites * (log_z - log_z[now]) - (log_Z_0 - log_Z_0[now])
    now = bounds[now].argmax()  # The M step.

# %% [markdown]
# Each curve is drawn relative to the peak of the likelihood.

# %%
densities, top = [model.density for model in tried], likelihood.max()
fig, ax = plt.subplots(figsize=(6.4, 3))
ax.plot(densities, likelihood - top, label=r"$\mathcal{L}$")
for number, (start, bound) in enumerate(bounds.items(), 1):
    ax.plot(densities, bound - top, marker="o", markevery=[start], label=f"$F$, step {number}")
ax.set(xlabel="density (sites per base)", ylabel=r"nats, relative to the peak of $\mathcal{L}$")
ax.set(ylim=(likelihood[0] - top, 2))
fig.legend(loc="outside right center")
plt.show()

# %% [markdown]
# Each bound touches $\mathcal L$ at the present guess (a dot), and its peak is the next guess. The bounds are
# narrower than $\mathcal L$, because they pretend that the sites are known. So the steps are cautious, and
# the more so the weaker the motif.
#
# Here is the algorithm in full, learning the motif too. A motif equal to the background has $w = 1$, so its
# posterior is the prior.


# %%
def baum_welch_step(model, letters):
    posterior = model.posterior(letters)[:, 0]
    is_base = np.array(list(letters))[:, None] == list(BASES)
    expected = np.array([posterior[: len(letters) - i] @ is_base[i:] for i in range(model.width)])

    def excess(density):
        flat = hmmlib.SiteModel(np.full_like(model.pwm, 0.25), density, both_strands=False)
        return flat.posterior(letters).sum() - posterior.sum()

    return hmmlib.SiteModel(expected / posterior.sum(), brentq(excess, 1e-4, 0.1), both_strands=False)


# %% [markdown]
# We give it 10,000 letters with about 200 sites. It starts from a faint hint of the motif, and a density four
# times too low.

# %%
truth = hmmlib.SiteModel(favouring("TGACGC", 0.9), density=0.02, both_strands=False)
data = truth.sample(10_000, seed=0)[0]
models = [hmmlib.SiteModel(favouring("TGACGC", 0.3), density=0.005, both_strands=False)]
for _ in range(30):
    models.append(baum_welch_step(models[-1], data))
climb = np.array([model.log_likelihood(data) for model in models]) - truth.log_likelihood(data)

# %% [markdown]
# The left panel follows the likelihood, and the right one the parameters.

# %%
fig, (left, right) = plt.subplots(1, 2, figsize=(6.4, 2.7))
left.plot(climb, ".-")
left.axhline(0, color=COLOURS["grey"], linestyle=":")
left.set(xlabel="Baum-Welch steps", ylabel=r"$\mathcal{L}$ minus that of the truth (nats)")
right.plot([model.pwm.max(axis=1).mean() / 0.9 for model in models], label="favoured letters")
right.plot([model.density / truth.density for model in models], label="density")
right.axhline(1, color=COLOURS["grey"], linestyle=":")
right.set(xlabel="Baum-Welch steps", ylabel="estimate / true value")
right.legend(loc="lower right")
plt.show()

# %% [markdown]
# The fit ends a little *above* the true model, because it has also fitted the noise of this sample. How far
# it is from the truth is the next notebook's question. For the claim, we also check that the climb stopped at
# a peak, and that the M step's $z\, \partial_z \log Z_0$ is the mean number of rods in an empty box.

# %%
fitted = models[-1]
nudged = [hmmlib.SiteModel(fitted.pwm, fitted.density * k, both_strands=False) for k in (0.99, 1.01)]
rod_counts = [len(xs) for xs in placements(1, 7, 2)]
empty_box = sum(z**count for count in rod_counts)
mean_rods = sum(count * z**count for count in rod_counts) / empty_box

claim(
    "new",
    "Baum-Welch is a variational step",
    "holds",
    printed=[
        r"\mathcal L(\theta) = \max_Q F(Q, \theta)",
        r"q_{i\alpha} = N_{i\alpha} / N, \qquad z\, \partial_z \log Z_0 = N",
    ],
    as_printed=same(F.subs(e_step), sp.log(sum(P)), "the bound at its maximum")
    & same(list(m_step.values()), [c / sum(counts) for c in counts], "the M step")
    & same(matched_sites.subs(Z_0, empty_box).doit(), mean_rods, "the mean number of rods")
    & that([bound <= likelihood + 1e-9 for bound in bounds.values()], "each bound lies below the likelihood")
    & that(np.diff(climb) > -1e-9, "no step lowers the likelihood")
    & that(climb[-1] > 0, "the fit ends above the true model")
    & that(
        [model.log_likelihood(data) < fitted.log_likelihood(data) for model in nudged],
        "its density is at a peak",
    ),
    method="Both steps solved in sympy, the E step for three placements. Then 30 steps on 10,000 simulated letters.",
    note="The paper's Table 1 pairs expectation maximisation with variational methods. This is the pairing, for the box.",
)

# %% [markdown]
# ## Sites that may touch
#
# The paper forbids touching sites, and leaves the general case to the reader. Let the last column jump
# straight to the first with probability $b$. A site that returns to the background now pays $1 - b$, so the
# fugacity changes. And two sites that touch are no longer forbidden: they have the weight of two separate
# sites, times a **contact factor** $J$. We read both numbers off the paths.

# %%
b = sp.Symbol("b", positive=True)


def touching(width):
    A = transitions(width)
    A[width, 0], A[width, 1] = 1 - b, b
    return A


single, together = odds([2], 8, touching(3)), odds([2, 5], 8, touching(3))
sticky_fugacity = fugacity * sp.simplify(single / one_site(3))
contact = sp.factor(together / single**2)
show("z =", sticky_fugacity, r"\qquad J =", contact)

# %% [markdown]
# The rods have become sticky. A rod at $x$ may follow one at $x - \ell$, and the placements that have a rod
# there add up to $Z_{\le x-\ell} - Z_{\le x-\ell-1}$. So the recursion gains one term. We read $z$ and $J$
# from $\ell = 3$, and now test them at the other widths too.


# %%
def sticky_partition(y, width, J):
    Z = [1] * (width + 1)
    for weight in y:
        Z.append(Z[-1] + weight * (Z[-1 - width] + J * (Z[-width] - Z[-1 - width])))
    return Z[-1]


def sticky_rods(letters, width):
    y = [sticky_fugacity.subs(ell, width) * w for w in window_weights(letters[1:-1], width)]
    return printed_C(letters, width) * sticky_partition(y, width, contact)


J = sp.Symbol("J")
claim(
    "new",
    "Sites that may touch",
    "holds",
    printed=[
        r"Z_{\le x} = Z_{\le x-1} + y_x \left[ Z_{\le x-\ell-1} + J\,(Z_{\le x-\ell} - Z_{\le x-\ell-1}) \right]",
        sp.Eq(z, sticky_fugacity),
        sp.Eq(J, contact),
    ],
    as_printed=at_all_sizes(sticky_rods, lambda S, w: forward(S, touching(w))[0]),
    method=f"$CZ$ against the forward recursion with pinned ends, {AT_SIZES}.",
    note="If one site follows another at once with probability $b$, the HMM is a gas of sticky rods.",
)

# %% [markdown]
# With $b = 0$ we have $J = 0$, the paper's rods. With $b = a$ we have $J = 1$: rods that may touch and do not
# care. A larger $b$ makes them attract, as proteins do when they bind cooperatively.
#
# ## What this notebook verified
#
# The HMM is exactly a gas of hard rods, provided that its ends are treated with care. This is the dictionary.
#
# | In the HMM | For the rods |
# |:--|:--|
# | a hidden path | a placement |
# | the sequence and the motif | a landscape of energies $E_x$ |
# | the switching rate $a$ | the fugacity $z = e^\mu$ |
# | the probability $P(S)$ | the partition function $Z$, times a simple factor |
# | the log-likelihood per letter | $(\log Z)/L$, which physicists call the pressure, plus a simple term |
# | the forward recursion | the transfer matrix |
# | the backward recursion | its derivative |
# | Viterbi's best path | the ground state, at zero temperature |
# | Baum-Welch | lowering a variational free energy |
#
# The Fermi function is exact only for a window with no competitor. [Notebook 3](03_fisher_information.ipynb)
# adds one more line to the dictionary: error bars are correlation functions.

# %%
verified()

# %% [markdown]
# ## Exercises
#
# **Exercise 1 (routine).** A motif has 8 columns, each giving 0.97 to its favoured letter and 0.01 to the
# others. The background is uniform. How many mismatches may a window have and still pass the cut-off
# $E < \mu$, at the densities $10^{-2}$, $10^{-3}$ and $10^{-5}$?

# %% tags=["solution"] jupyter={"source_hidden": true, "outputs_hidden": true}
# A perfect window has E = -8 log(0.97 / 0.25) = -10.8, and each mismatch adds log(97) = 4.6.
energies = -8 * np.log(0.97 / 0.25) + np.log(97) * np.arange(9)
passing = {}
for sites_per_base in (1e-2, 1e-3, 1e-5):
    cutoff = np.log(hard_rods.fugacity(hard_rods.switching_rate(sites_per_base, 8), 8))
    passing[sites_per_base] = np.flatnonzero(energies < cutoff).tolist()

# One mismatch, then none. At the lowest density even a perfect match is more likely to be chance.
assert passing == {1e-2: [0, 1], 1e-3: [0], 1e-5: []}

# %% [markdown]
# **Exercise 2 (moderate).** Show that the exact probability of a site at $x$ is
# $y_x\, Z_{\text{left}}\, Z_{\text{right}} / Z$, where the two factors are the partition functions of the
# windows that lie more than $\ell$ to the left and to the right. Deduce that the Fermi function is never too
# small.

# %% tags=["solution"] jupyter={"source_hidden": true, "outputs_hidden": true}
# A rod at x bars its neighbours and cuts the box into two independent boxes. This is forward-backward.
outside = partition([y[1], y[2]], 2) * partition([y[8], y[9]], 2)
Z = partition(y.values(), 2)
assert same(occupancy(y, 5, 2), y[5] * outside / Z)

# Z = (1 + y_x) * outside + the placements that use a neighbour of x. Those terms are positive,
# so the exact probability is at most y_x / (1 + y_x).
with_a_neighbour = sp.Poly(Z - (1 + y[5]) * outside, *y.values())
assert all(coefficient > 0 for coefficient in with_a_neighbour.coeffs())

# %% [markdown]
# **Exercise 3 (hard).** Find the density of sticky rods, for any $\ell$, from the growth rate $\lambda$ of
# their recursion at $w = 1$. Check it against the stationary distribution of `touching(width)`. Hint: $J$
# must stay fixed while you differentiate with respect to $z$.

# %% tags=["solution"] jupyter={"source_hidden": true, "outputs_hidden": true}
# Putting Z = lambda^x turns the recursion into an equation for z. Its root is 1 / (1 - a), as before.
growth = sp.Symbol("lambda", positive=True)
(z_of_growth,) = sp.solve(growth ** (ell + 1) - growth**ell - z * (1 + J * (growth - 1)), z)
at_the_model = {growth: eigenvalue, J: contact}

# The density is d log(lambda) / d log(z).
sticky_density = sp.factor(sp.simplify(z_of_growth / (growth * z_of_growth.diff(growth))).subs(at_the_model))
show(r"\rho =", sticky_density)
for width in (1, 2, 3, 4):
    (visits,) = (touching(width).T - sp.eye(width + 1)).nullspace()
    assert same(z_of_growth.subs(at_the_model).subs(ell, width), sticky_fugacity.subs(ell, width))
    assert same(sticky_density.subs(ell, width), visits[1] / sum(visits))
