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
# **Time.** Two sittings of about 60 minutes. The second begins at "Is this window a site?".
#
# **Verified here.** The paper's equations (1) to (10), proved by machine for every length, width and alphabet.
# So are the steps of the library's recursions, which are derived and exported here. The library itself is
# checked against a list of all placements.

# %%
from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise, product

import matplotlib.pyplot as plt
import numpy as np
import sympy as sp
from IPython.display import display
from scipy.optimize import brentq
from sympy import Derivative, KroneckerDelta, Product, Sum

import hmmlib
from hmmlib.derivation import (
    Formulas,
    Parameter,
    WordSum,
    assume,
    claim,
    close,
    defined,
    differentiated,
    equal,
    every,
    named,
    prove,
    same,
    show,
    slider,
    summed,
    table,
    that,
    verified,
)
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
a, z = sp.symbols("a z", positive=True, cls=Parameter)
ell = Parameter("ell", positive=True, integer=True)


def transitions(width):
    A = sp.zeros(width + 1)
    A[0, 0], A[0, 1] = 1 - a, a
    for column in range(1, width):
        A[column, column + 1] = 1
    A[width, 0] = 1
    return A


assert close(transitions(4).subs(a, 0.1), reference.transition_matrix(0.1, 4))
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


# %% jupyter={"source_hidden": true}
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
# We number the letters of the alphabet from 1 to $m$, and write $S_j$ for the $j$-th letter of the window.
# The indicator $S_{j\alpha}$ is 1 if $S_j = \alpha$, and 0 otherwise. Each column then adds the energy
# $\epsilon_{j\alpha}$ of the letter that it holds.

# %%
i, j, k, n, s, t, x, alpha = sp.symbols("i j k n s t x alpha", integer=True)
L, m = sp.Symbol("L", positive=True, integer=True), Parameter("m", positive=True, integer=True)
p, q = (sp.IndexedBase(name, positive=True) for name in "pq")
S = sp.IndexedBase("S", integer=True)
IN_THE_ALPHABET = [S[every] >= 1, S[every] <= m]


def indicator(place):
    return named("S_{%s%s}", KroneckerDelta(S[place], alpha), place, alpha)


epsilon = named(r"\epsilon_{%s%s}", -sp.log(q[j, alpha] / p[alpha]), j, alpha)
energy = named("E(S)", Sum(epsilon * indicator(j), (alpha, 1, m), (j, 1, ell)))
show(energy, "=", energy.formula, r",\qquad", epsilon, "=", epsilon.formula)

# %% [markdown]
# Those are the paper's (2) and (3), and its (1) says that this energy gives back the weight. Each of its
# numbered equations gets a **claim**: a cell that records the equation with a verdict, and fails unless its
# checks reach that verdict. The strongest check is `prove`, which shows a statement for all values of its
# symbols, sizes included. Those cells are folded, and what they display is what was proved. Click one to see
# its code. In a hypothesis, $\bullet$ stands for every index.
#
# "As printed" means the paper's equation in our symbols. We read a text extracted from the paper, which lost
# its minus signs and fraction bars. We restore them, and never count one as the authors' error.

# %% jupyter={"source_hidden": true}
claim("binding", 2, "definition", printed=equal(energy, energy.formula))
claim("binding", 3, "definition", printed=equal(epsilon, epsilon.formula), note="Sign restored.")


def row_entry(value, column, letter):
    """For test points: rows that differ, and sum to 1."""
    return (letter + column**2) / sum(other + column**2 for other in map(sp.Integer, range(1, value(m) + 1)))


ROWS = {q: row_entry, p: lambda value, letter: row_entry(value, 0, letter)}


def boltzmann(column):
    ratio = Product(q[column, S[j]] / p[S[j]], (j, 1, ell))
    return prove(equal(ratio, sp.exp(-energy)), IN_THE_ALPHABET, model=ROWS)


claim(
    "binding",
    1,
    "corrected",
    printed=boltzmann(i),
    derived=boltzmann(j),
    misprint="A stray index in the weight of a window",
    note=r"The left side is $P(S \mid \text{site}) / P(S \mid \text{background})$. Its numerator carries the "
    "index $i$ where $j$ is meant. Sign restored.",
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
    return [
        tuple(first + x for x in xs) for xs in reference.placements(int(last - first + width), int(width))
    ]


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
# To prove statements about placements, we start from something that has never heard of them: the forward
# recursion of notebook 1. Let $F(t, j)$ be the probability of writing the first $t$ letters and ending in
# state $j$, having begun in the background. A proof knows nothing of $F$ but the three lines below. They are
# tested first against the plain product of matrices, `forward`.


# %%
def forward(A, written):
    """The row F(t, .), if `written[t - 1][j]` is the probability that state j writes letter t."""
    row = sp.eye(A.rows)[0, :] * sp.diag(*written[0])
    for chances in written[1:]:
        row = row * A * sp.diag(*chances)
    return row


# %% jupyter={"source_hidden": true}
def chain_at(value, moves=transitions):
    return moves(value(ell)).applyfunc(value)


def letters_at(value, length):
    columns = range(1, value(ell) + 1)
    return [[value(p[S[t]]), *(value(q[j, S[t]]) for j in columns)] for t in range(1, length + 1)]


F = defined("F", lambda value, t, j: forward(chain_at(value), letters_at(value, t))[j])
RATE = [a < 1]
begins = assume("the first letter", equal(F(1, j), KroneckerDelta(j, 0) * p[S[1]]), [*RATE, j >= 0, j <= ell])
into_background = assume(
    "into the background", equal(F(t, 0), p[S[t]] * ((1 - a) * F(t - 1, 0) + F(t - 1, ell))), [*RATE, t >= 2]
)
into_column = assume(
    "into a column",
    equal(F(t, j), a ** KroneckerDelta(j, 1) * q[j, S[t]] * F(t - 1, j - 1)),
    [*RATE, t >= 2, j >= 1, j <= ell],
)
display(begins, into_background, into_column)

# %% [markdown]
# To be in column $j$, the machine must have left the background $j$ letters ago. Induction on $j$ makes that
# exact.


# %% jupyter={"source_hidden": true}
def columns(start, count):
    """The probability that the first `count` columns write the letters from `start` on."""
    return Product(q[k, S[start + k - 1]], (k, 1, count))


too_early = prove(equal(F(t, j), 0), [*RATE, t >= 1, t <= j, j <= ell], [begins, into_column], induction=t)
in_a_site = prove(
    equal(F(t, j), a * F(t - j, 0) * columns(t - j + 1, j)),
    [*RATE, j >= 1, j <= ell, t > j],
    [into_column],
    induction=j,
    name="inside a site",
)
in_a_site

# %% [markdown]
# Now the placements. Let $G(n, t)$ add up $P(S \mid x_1 \dots x_n)\, P(x_1 \dots x_n)$ over the placements of
# $n$ sites in the first $t$ letters that begin and end in the background. It is a nested sum. The outermost
# runs over the last start $x$: the earlier sites, then this one, then background to the end.


# %% jupyter={"source_hidden": true}
def joint(value, count, length):
    A, written = chain_at(value), letters_at(value, length)
    listed = [xs for xs in placements(2, length - value(ell), value(ell)) if len(xs) == count]
    paths = [path_of(xs, length, value(ell)) for xs in listed]
    return sum(chance(path, A) * sp.prod(written[t][j] for t, j in enumerate(path)) for path in paths)


def background_letters(first, last):
    return Product(p[S[k]], (k, first, last))


G = defined("G", joint)
no_site = assume(
    "the path with no site",
    equal(G(0, t), Product(1 - a, (k, 2, t)) * background_letters(1, t)),
    [*RATE, t >= 1],
)
no_room = assume("no room for a site", equal(G(n, t), 0), [*RATE, n >= 1, t >= 1, t <= ell + 1])
from_x = a * (1 - a) ** (t - x - ell) * columns(x, ell) * background_letters(x + ell, t)
by_last_site = assume(
    "paths, by their last site",
    equal(G(n, t), Sum(G(n - 1, x - 1) * from_x, (x, 2, t - ell))),
    [*RATE, n >= 1, t > ell],
)
display(no_site, by_last_site)

# %% [markdown]
# Split off the term $x = t - \ell$, and what remains is the sum for one letter fewer. So $\sum_n G(n, t)$ obeys
# the recursion of $F(t, 0)$, and the two are equal.


# %% jupyter={"source_hidden": true}
def up_to(most, length):
    return Sum(G(n, length), (n, 0, most))


def one_letter_on(before, before_the_site):
    return p[S[t]] * ((1 - a) * before + a * before_the_site * columns(t - ell, ell))


N = sp.Symbol("N", integer=True)
one_more_letter = prove(
    equal(G(n, t), one_letter_on(G(n, t - 1), G(n - 1, t - ell - 1))),
    [*RATE, n >= 1, t > ell + 1],
    [by_last_site.at(t=t), by_last_site.at(t=t - 1)],
    name="one more letter",
)
while_short = prove(
    equal(up_to(N, t), G(0, t)), [*RATE, N >= 0, t >= 1, t <= ell + 1], [no_room], induction=N
)
once_long = prove(
    equal(up_to(N, t), one_letter_on(up_to(N, t - 1), up_to(N - 1, t - ell - 1))),
    [*RATE, N >= 0, t > ell + 1],
    [no_site, one_more_letter.at(n=N, t=t)],
    induction=N,
)
over_placements = prove(
    equal(F(t, 0), up_to(N, t)),
    [*RATE, t >= 1, N >= t - 1],
    lambda earlier: [
        *(begins, into_background.at(t=t), too_early, in_a_site, no_site),
        *(while_short.at(t=t), while_short.at(t=t - 1), once_long.at(t=t)),
        *(earlier(t=t - 1), earlier(t=t - ell - 1, N=N - 1)),
    ],
    induction=t,
    name="paths are placements",
)
display(one_more_letter, over_placements)

# %% [markdown]
# With a free end, $P(S) = \sum_j F(L, j)$ also counts the paths whose last site is cut off after $j$ columns.
# The first lemma supplies those, and we have the paper's (4).

# %% jupyter={"source_hidden": true}
free_end = named("P(S)", Sum(F(L, j), (j, 0, ell)))
cut_off = a * G(n, L - j) * columns(L - j + 1, j)
ends_in_column = prove(
    equal(F(L, j), Sum(cut_off, (n, 0, L))),
    [*RATE, L > ell, j >= 1, j <= ell],
    [in_a_site, over_placements.at(t=L - j, N=L)],
)
claim(
    "binding",
    4,
    "holds",
    printed=prove(
        equal(free_end, Sum(G(n, L) + Sum(cut_off, (j, 1, ell)), (n, 0, L))),
        [*RATE, L > ell],
        [over_placements.at(t=L, N=L), summed(ends_in_column, j, 1, ell)],
    ),
    note=r"The right side is $\sum_n \sum_{x_1 < \dots < x_n} P(S \mid x_1 \dots x_n)\, P(x_1 \dots x_n)$, with "
    r"the placements whose last site is cut off written apart. The text before (4) has $a_{\ell 0} = 0$ where "
    r"$a_{\ell 1} = 0$ is meant.",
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
# ends are **pinned**: the first and last letters are background, so starts run from 2 to $L - \ell$. For the
# proof, fix the starts $x_1, x_2, \dots$, and let $W(n, t)$ be the probability of the path of $t$ letters that
# has the first $n$ of these sites.

# %% jupyter={"source_hidden": true}
starts = sp.IndexedBase("x", integer=True)
SPACED = {
    starts: lambda value, n: (
        value(starts[n - 1] + ell) + value.random.randint(1, 2) if n > 0 else 1 - value(ell)
    )
}


def path_chance(value, count, length):
    placement = [value(starts[n]) for n in range(1, count + 1)]
    return chance(path_of(placement, length, value(ell)), chain_at(value))


W = defined("W", path_chance)
spacing = [
    assume("sites do not touch", starts[n] > starts[n - 1] + ell, [n >= 1], SPACED),
    assume("no site starts on the first letter", starts[0] + ell >= 1, [], SPACED),
]
path_rules = [
    assume("staying in the background", equal(W(0, t), (1 - a) ** (t - 1)), [*RATE, t >= 1], SPACED),
    assume(
        "a path, from its last site",
        equal(W(n, t), W(n - 1, starts[n] - 1) * a * (1 - a) ** (t - starts[n] - ell)),
        [*RATE, n >= 1, t >= starts[n] + ell],
        SPACED,
    ),
]
display(*path_rules)

# %% [markdown]
# Induction on $n$ gives the paper's (6), the cost of one more site, and (5), the cost of $n$. Both are
# *conditional*: the claim is proved with the condition, and has a counterexample without it. A site that ends
# on the last letter replaces one step fewer.

# %% jupyter={"source_hidden": true}
after_the_first = prove(starts[n] + ell >= 1, [n >= 0], spacing, induction=n)
counted = prove(
    equal(W(n, t), fugacity**n * (1 - a) ** (t - 1)),
    [*RATE, n >= 0, t >= starts[n] + ell],
    [*spacing, *path_rules],
    induction=n,
)
cost = named("z", fugacity)
PINNED, MAY_END_THERE = [*RATE, n >= 1, L >= starts[n] + ell], [*RATE, n >= 1, L >= starts[n] + ell - 1]
possible = prove(W(n, t) > 0, [*RATE, n >= 0, t >= starts[n] + ell], [counted])
in_order = [
    counted,
    possible,
    prove(W(0, t) > 0, [*RATE, t >= 1], path_rules[:1]),
    spacing[0].at(n=n),
    after_the_first.at(n=n),
    path_rules[0],
]
for number, statement, note in [
    (6, equal(named("z", W(n, L) / W(n - 1, L)), fugacity), "Here $z$ is $W(n, L) / W(n - 1, L)$."),
    (5, equal(W(n, L) / W(0, L), cost**n), r"With the $z$ of (6). This is $e^{n\mu}$."),
]:
    claim(
        "binding",
        number,
        "conditional",
        printed=prove(statement, PINNED, in_order),
        without_condition=prove(statement, MAY_END_THERE, model=SPACED),
        condition="The first and last letters are background.",
        note=note + " A site that ends on the last letter costs $(1 - a)z$.",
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
# Only the rods at 2 and 5 fit together. In general, let $Z(s, t)$ be the partition function of the starts from
# $s$ to $t$. Sort its terms by the number of rods. Those with $n$ rods add up to $z^n R(n, s, t)$, where
# $R(n, s, t) = \sum_{s \le x_1 < \dots < x_n \le t} w_{x_1} \cdots w_{x_n}$ is another nested sum, with
# $R(0, s, t) = 1$. For now the weights may be any numbers.

# %% jupyter={"source_hidden": true}
w = sp.IndexedBase("w", real=True)


def rod_terms(value, first, last):
    """For each placement, its number of rods and the product of their weights."""
    return [(len(xs), sp.prod(value(w[x]) for x in xs)) for xs in placements(first, last, value(ell))]


def by_rods(first, last, most):
    return Sum(z**n * R(n, first, last), (n, 0, most))


R = defined("R", lambda value, n, s, t: sum(term for count, term in rod_terms(value, s, t) if count == n))
Z = defined("Z", lambda value, s, t: sum(value(z) ** count * term for count, term in rod_terms(value, s, t)))
no_rod = assume("the empty placement", equal(R(0, s, t), 1))
no_window = assume("no room for a rod", equal(R(n, s, t), 0), [n >= 1, t < s])
by_last_rod = assume(
    "placements, by their last rod",
    equal(R(n, s, t), Sum(w[x] * R(n - 1, s, x - ell - 1), (x, s, t))),
    [n >= 1, t >= s - 1],
)
all_that_fit = assume(
    "the partition function", equal(Z(s, t), by_rods(s, t, N)), [N >= 0, N * (ell + 1) > t - s]
)
display(by_last_rod, all_that_fit)

# %% [markdown]
# The condition on $N$ says only that no more than $N$ rods fit. Now put in the HMM's own weights, and its
# fugacity. The nested sums $G$ and $R$ then gain their terms in step, one letter at a time.

# %% jupyter={"source_hidden": true}
window_weight = columns(x, ell) / Product(p[S[x + k - 1]], (k, 1, ell))
OF_THE_HMM = {
    a: lambda value: sp.Rational(value.random.randint(1, 9), 10),
    **dict.fromkeys([p, q], lambda value, *at: sp.Rational(value.random.randint(1, 5), 20)),
    z: lambda value: value(fugacity),
    w: lambda value, start: value(window_weight.subs(x, start)),
}
weighs = assume("the weight of a window", equal(w[x], window_weight), model=OF_THE_HMM)
AT_ITS_FUGACITY = [*RATE, equal(z, fugacity)]


def empty_chance(length):
    return (1 - a) ** (length - 1) * background_letters(1, length)


one_more_window = prove(
    equal(R(n, s, t), R(n, s, t - 1) + w[t] * R(n - 1, s, t - ell - 1)), [n >= 1, t >= s], [by_last_rod]
)
term_by_term = prove(
    equal(G(n, L), z**n * R(n, 2, L - ell) * G(0, L)),
    [*AT_ITS_FUGACITY, n >= 1],
    lambda earlier: [
        *(no_site, no_room, no_rod, no_window, weighs),
        *(one_more_letter.at(n=n, t=L), one_more_window.at(n=n, s=2, t=L - ell)),
        *(earlier(L=L - 1), earlier(n=n - 1, L=L - ell - 1)),
    ],
    induction=L,
    name="paths as rods",
)
display(weighs, term_by_term)

# %% [markdown]
# Sum over $n$, with $C = G(0, L)$. These are the paper's (7), (8) and (9). All three are exact, each under a
# condition on the ends.

# %% jupyter={"source_hidden": true}
C = named("C", G(0, L))
not_zero = prove(G(0, L) > 0, RATE, [no_site])
each_count = prove(
    equal(G(n, L), z**n * R(n, 2, L - ell) * empty_chance(L)),
    [*AT_ITS_FUGACITY, n >= 0],
    [term_by_term, no_site, no_rod],
)
pinned_ends = prove(
    equal(F(L, 0) / C, Z(2, L - ell)),
    AT_ITS_FUGACITY,
    [over_placements.at(t=L, N=L), each_count, not_zero, no_rod, all_that_fit.at(s=2, t=L - ell, N=L)],
)
claim(
    "binding",
    7,
    "conditional",
    printed=pinned_ends,
    condition="$P(S)$ is $F(L, 0)$, the probability of writing $S$ and ending in the background.",
    without_condition=prove(equal(free_end / C, Z(2, L - ell)), AT_ITS_FUGACITY, model=OF_THE_HMM),
    note="The HMM's own $P(S)$ also counts the paths that end inside a site, so $CZ$ sums to less than 1.",
)

most = sp.floor(L / ell)
claim(
    "binding",
    8,
    "conditional",
    printed=prove(
        equal(F(L, 0) / C, by_rods(2, L - ell, most)),
        AT_ITS_FUGACITY,
        [pinned_ends, not_zero, all_that_fit.at(s=2, t=L - ell, N=most)],
    ),
    condition=r"The starts run from 2 to $L - \ell$, and not over every window.",
    without_condition=prove(
        equal(F(L, 0) / C, by_rods(1, L - ell + 1, most)), AT_ITS_FUGACITY, model=OF_THE_HMM
    ),
    note=r"The left side is the $Z$ of (7), and $R$ is $\sum_{x_1 < \dots < x_n} e^{-\sum_u E(x_u)}$. No more than "
    r"$(L - 1)/(\ell + 1)$ sites fit, so the last terms may be empty. Sign restored.",
)

printed_C = (1 - a) ** (L - 1) * Product(p[alpha] ** indicator(t), (alpha, 1, m), (t, 1, L))
claim(
    "binding",
    9,
    "conditional",
    printed=prove(equal(C, printed_C), [*RATE, *IN_THE_ALPHABET], [no_site]),
    condition="The machine is certain to begin in the background.",
    without_condition=prove(equal(C / (1 + ell * a), printed_C), [*RATE, *IN_THE_ALPHABET], model=ROWS),
    note=r"$C$ is the probability of $S$ with no site. In the middle of a genome the machine is in the background "
    r"with probability $1/(1 + \ell a)$, which multiplies $C$.",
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
# In words, $Z_{\le x} = Z(1, x)$ sums the placements whose starts are at most $x$. Either no rod starts at $x$,
# or one does and the others start at $x - \ell - 1$ or before. We begin from $Z_{\le x} = 1$ for $x \le 0$.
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


# %% [markdown]
# We read the step from $\ell = 3$. For any width it follows from the nested sum, by splitting off the term in
# which the last rod starts at $t$.

# %% jupyter={"source_hidden": true}
empty_range = prove(equal(Z(s, t), 1), [t < s], [all_that_fit.at(N=0), no_rod])
with_at_most = prove(
    equal(by_rods(s, t, N), by_rods(s, t - 1, N) + z * w[t] * by_rods(s, t - ell - 1, N - 1)),
    [N >= 0, t >= s],
    [no_rod, one_more_window],
    induction=N,
)
windows = t - s + 1
recursion = prove(
    equal(Z(s, t), step.xreplace({previous: Z(s, t - 1), y_x: z * w[t], lagged: Z(s, t - ell - 1)})),
    [t >= s],
    [
        with_at_most.at(N=windows),
        all_that_fit.at(N=windows),
        all_that_fit.at(t=t - 1, N=windows),
        all_that_fit.at(t=t - ell - 1, N=windows - 1),
    ],
)
nine = any_weights(1, 9)
claim(
    "new",
    "The two-term recursion",
    "holds",
    printed=recursion,
    also=[
        same(method(nine.values(), width), rod_sum(nine, width))
        for method in (partition, by_matrices)
        for width in (1, 2, 3)
    ],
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
prove(
    equal(named(r"\lambda", eigenvalue) ** (ell + 1), named(r"\lambda", eigenvalue) ** ell + cost),
    RATE,
    name="the growth rate",
)

# %% [markdown]
# A placement with $n$ rods carries $z^n$, so $z\,\partial_z$ brings down $n$, and $z\,\partial_z \log Z_0$ is
# the mean number of rods. Per letter, this is the **density**
# $\rho = \partial \log\lambda / \partial \log z$. It must also be the share of time that the machine spends
# in state 1.


# %%
def stationary(A):
    """The distribution of the state that one step leaves unchanged."""
    (vector,) = (A.T - sp.eye(A.rows)).nullspace()
    return sp.simplify(vector.T / sum(vector))


rho = sp.Symbol("rho", positive=True)
density = sp.simplify(sp.log(eigenvalue).diff(a) / sp.log(fugacity).diff(a))
(switching_rate,) = sp.solve(sp.Eq(rho, density), a)

assert all(same(density.subs(ell, width), stationary(transitions(width))[1]) for width in (1, 2, 3))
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

a_tenth, nudge = hard_rods.fugacity(0.1, 2), sp.Symbol("h")
near_it = np.polynomial.Polynomial([a_tenth, a_tenth])  # z (1 + h), so that z d/dz is d/dh at h = 0
shorter, longer = (
    np.dot(partition([near_it] * count, 2).coef[:3], [1, nudge, nudge**2]) for count in (60, 61)
)
mean, spread = (sp.log(longer / shorter).diff(nudge, order).subs(nudge, 0) for order in (1, 2))
assert close(
    [f(0.1, 2) for f in (rod_steps.density, rod_steps.exclusion, rod_steps.density_slope)],
    [mean, spread, mean + spread],
)
assert close(
    [f(0.1, 2) for f in (rod_steps.rate_slope, rod_steps.rate_bend)],
    [(1 - shorter / longer).diff(nudge, order).subs(nudge, 0) for order in (1, 2)],
)


def z_derivative(expression):
    return Derivative(expression, a) / Derivative(sp.log(fugacity), a)


claim(
    "new",
    "The density and its slopes",
    "holds",
    printed=[
        prove(equal(named(name, definition), exported), RATE)
        for name, definition, exported in [
            (r"z\,\partial_z \log\lambda", z_derivative(sp.log(eigenvalue)), density),
            (r"z\,\partial_z \rho", z_derivative(density), density_slope),
            (r"z^2 \partial_z^2 \log\lambda", z_derivative(density) - density, exclusion),
            (r"z\,\partial_z a", z_derivative(a), rate_slope),
            (r"z^2 \partial_z^2 a", z_derivative(rate_slope) - rate_slope, rate_bend),
        ]
    ],
    note=r"With $\lambda = 1/(1 - a)$ and the $z$ of (6). The first line is the density $\rho$.",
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
# placement share no letter. So the average of $Z$ is $Z_0$. Let us add up all three conventions, for two
# letters. State $j$ writes the first with probability $e_j$, and the second otherwise.


# %%
def box(written):
    """P(S) in the box, for the table `written` that `forward` takes."""
    width = len(written[0]) - 1
    windows = range(len(written) - width + 1)
    y = [z * sp.prod(written[x + i][i + 1] / written[x + i][0] for i in range(width)) for x in windows]
    return sp.cancel(sp.prod(row[0] for row in written) * partition(y, width)) / partition(
        [z] * len(y), width
    )


first_letter = sp.symbols("e_0:3", positive=True)
records = list(product([first_letter, [1 - each for each in first_letter]], repeat=4))
ending_in = sp.expand(sum((forward(transitions(2), written) for written in records), sp.zeros(1, 3)))
totals = {
    "Pinned ends": ending_in[0],
    "Free end": sum(ending_in),
    "Box": sp.cancel(sp.together(sum(map(box, records)))),
}
table(["Ends", r"$\sum_S P(S)$ for $\ell = 2$, $L = 4$"], totals.items())

# %% [markdown]
# Pinned ends fall short of 1 by about $2a$, the chance that the last letter lies inside a site. The box loses
# nothing. It is (7) for a sequence with a background letter added at each end, divided by its total.

# %% jupyter={"source_hidden": true}
NORMALISED = [equal(Sum(p[alpha], (alpha, 1, m)), 1), equal(Sum(q[every, alpha], (alpha, 1, m)), 1)]
mean_weight = WordSum(background_letters(1, ell) * named("w", window_weight.subs(x, 1)), S, ell, m)
claim(
    "new",
    "Rods in a box",
    "holds",
    printed=r"P(S) = P_{\text{background}}(S)\, \frac{Z(S)}{Z_0}, \qquad \sum_S P(S) = 1",
    steps=[pinned_ends.at(L=L + 2), prove(equal(mean_weight, 1), NORMALISED)],
    also=same(totals["Box"], 1, "the sum"),
    method=r"The argument above, with its two steps proved. Also summed for two letters at $\ell = 2$, $L = 4$.",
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
rate = hard_rods.switching_rate(0.05, 3)
A_there = transitions(3).subs(a, rate)
assert close(stationary(transitions(3))[1].subs(a, rate), 0.05)
assert close(hard_rods.fugacity(rate, 3), chance([0, 1, 2, 3, 0], A_there) / chance([0] * 5, A_there))

padded = [[1] * 4, *(np.vstack([background, pwm])[:, BASES.index(base)].tolist() for base in record), [1] * 4]
by_hmm = float(sp.log(forward(A_there, padded)[0] / (A_there ** (len(record) + 1))[0, 0]))
one_strand = hmmlib.SiteModel(pwm, 0.05, background, both_strands=False).log_likelihood(record)
two_strands = hmmlib.SiteModel(pwm, 0.05, background).log_likelihood(record)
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
# competition. To see exactly what that is, differentiate the recursion, on a sequence of $M$ windows.
# Induction on $t$ shows that a rod cuts the box into two independent boxes.

# %% jupyter={"source_hidden": true}
slopes = [differentiated(fact, w[x]) for fact in (recursion, empty_range)]
out_of_range = prove(
    equal(Derivative(Z(s, t), w[x]), 0), [t < x, t >= s - ell - 1], slopes, induction=t - s + ell + 1
)
cuts_the_box = prove(
    equal(Derivative(Z(s, t), w[x]), z * Z(s, x - ell - 1) * Z(x + ell + 1, t)),
    [s <= x, x <= t],
    lambda earlier: [
        *(slopes[0].at(s=s, t=t), recursion.at(s=x + ell + 1, t=t), out_of_range, empty_range),
        *(earlier(t=t - 1), earlier(t=t - ell - 1)),
    ],
    induction=t - x,
    name="a rod cuts the box",
)
cuts_the_box

# %% [markdown]
# If every window within $\ell$ of $x$ has weight zero, the whole of $Z$ splits in the same way, with $1 + y_x$
# between the two boxes. They cancel from the exact probability $\pi_x = \partial \log Z / \partial \log y_x$,
# which leaves the Fermi function. That is nearly so when the rivals' weights $y$ are small. Rare sites do not
# ensure this: a motif that resembles a shifted copy of itself brings its own competitors.

# %% jupyter={"source_hidden": true}
M = sp.Symbol("M", integer=True)
WEIGHTS = [w[every] >= 0]
at_least_one = prove(
    Z(s, t) >= 1, [*WEIGHTS, t >= s - ell - 1], [recursion, empty_range], induction=t - s + ell + 1
)


def posterior(start):
    return named(r"\pi_{%s}", w[start] * Derivative(sp.log(Z(1, M)), w[start]), start)


here = Parameter("x", integer=True, positive=True)
no_rival = sp.Implies(
    sp.And(every >= here - ell, every <= here + ell, sp.Ne(every, here)), equal(w[every], 0)
)
ALONE = {
    w: lambda value, k: (
        0 if 0 < abs(k - value(here)) <= value(ell) else sp.Rational(value.random.randint(1, 20), 7)
    )
}
silent = prove(equal(w[k], 0), [no_rival, k >= here - ell, k <= here + ell, sp.Ne(k, here)], model=ALONE)
on_the_left = prove(
    equal(Z(1, t), Z(1, here - ell - 1)),
    [no_rival, t >= here - ell - 1, t < here],
    [recursion.at(s=1, t=t), empty_range, silent],
    induction=t - here + ell + 1,
)
on_the_right = prove(
    equal(Z(1, t), Z(1, here) * Z(here + ell + 1, t)),
    [no_rival, t >= here],
    lambda earlier: [
        *(recursion.at(s=1, t=t), recursion.at(s=here + ell + 1, t=t), empty_range, silent),
        *(earlier(t=t - 1), earlier(t=t - ell - 1)),
    ],
    induction=t,
)
in_energies = {E: named("E_x", -sp.log(w[here])), mu: named(r"\mu", sp.log(z))}
is_fermi, POSSIBLE = equal(posterior(here), fermi.xreplace(in_energies)), [*WEIGHTS, w[here] > 0, here <= M]
claim(
    "binding",
    10,
    "conditional",
    printed=prove(
        is_fermi,
        [*POSSIBLE, no_rival],
        [
            cuts_the_box,
            at_least_one,
            on_the_left.at(t=here - 1),
            on_the_right.at(t=M),
            recursion.at(s=1, t=here),
        ],
    ),
    condition="No window that overlaps or touches this one can be a site.",
    without_condition=prove(is_fermi, POSSIBLE),
    also=[
        close(
            two_answers(poly_a, in_flanks(12))[1],
            reference.posterior(in_flanks(12), poly_a.pwm, 0.001, both_strands=False)[:25, 0],
        ),
        close(*two_answers(poly_a, "AAAACAAA")),
    ],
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


# %% [markdown]
# For the proof we need the recursion from the other end, which follows from the first by induction.

# %% jupyter={"source_hidden": true}
from_the_left = prove(
    equal(Z(s, t), Z(s + 1, t) + z * w[s] * Z(s + ell + 1, t)),
    [t >= s],
    [recursion, empty_range],
    induction=t - s,
    name="the first window",
)
from_the_left

# %% [markdown]
# Write $u_x = Z(1, x)\, Z(x + \ell + 1, M) / Z(1, M)$. The step for $\pi_x$ is then the lemma that a rod cuts
# the box, and the backward step is the two recursions together. The step for the counts is the differentiated
# recursion, summed over the windows.

# %% jupyter={"source_hidden": true}
on_plus, on_minus, plus_share = (sp.IndexedBase(name, real=True) for name in ("c^+", "c^-", "sigma"))
A_WINDOW = [*WEIGHTS, x >= 1, x <= M]
filtered = named(r"\phi_x", z * w[x] * step_slope.xreplace({lagged: Z(1, x - ell - 1), Z_x: Z(1, x)}))


def free_after(start):
    return named("u_{%s}", Z(1, start) * Z(start + ell + 1, M) / Z(1, M), start)


def adds(start):
    """What a site adds to the count, if the share `plus_share` of its weight is on the + strand."""
    return plus_share[start] * on_plus[start] + (1 - plus_share[start]) * on_minus[start]


def from_window(last):
    return adds(k) * w[k] * Derivative(Z(1, last), w[k]) / Z(1, last)


def count_up_to(last):
    return named("m_{%s}", Sum(from_window(last), (k, 1, M)), last)


meanings = {
    phi: filtered,
    u: free_after(x),
    pi_ahead: posterior(x + ell),
    m_previous: count_up_to(x - 1),
    m_lagged: count_up_to(x - ell - 1),
    c_plus: on_plus[x],
    c_minus: on_minus[x],
    phi_plus: named(r"\phi^+_x", plus_share[x] * filtered),
    phi_minus: named(r"\phi^-_x", (1 - plus_share[x]) * filtered),
}
at_x = [at_least_one, recursion.at(s=1, t=x)]
one_window = prove(
    equal(
        from_window(x),
        (1 - filtered) * from_window(x - 1)
        + filtered * (from_window(x - ell - 1) + adds(x) * KroneckerDelta(k, x)),
    ),
    A_WINDOW,
    [*at_x, slopes[0].at(s=1, t=x, x=k)],
)
ahead = [fact.at(s=1, t=M, x=x + ell) for fact in (cuts_the_box, out_of_range)]


def by_placements(y, width):
    chances = [occupancy(y, x, width) for x in y]
    return [*chances, sum(x * chance for x, chance in zip(y, chances, strict=True))]


claim(
    "new",
    "Forward-backward is the chain rule",
    "holds",
    printed=[
        prove(equal(posterior(x), site_chance.xreplace(meanings)), A_WINDOW, [cuts_the_box, at_least_one]),
        prove(
            equal(free_after(x - 1), backward.xreplace(meanings)),
            A_WINDOW,
            [*ahead, *at_x, from_the_left.at(s=x + ell, t=M), empty_range],
        ),
        prove(
            equal(count_up_to(x), counting.xreplace(meanings)),
            A_WINDOW,
            [summed(one_window, k, 1, M), at_least_one],
        ),
    ],
    also=same(forward_backward(any_weights(1, 5), 2), by_placements(any_weights(1, 5), 2)),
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
    steps=[
        same(sp.limit(soft_maximum, beta, sp.oo), larger, "the limit of a sum of two terms"),
        close(cooling[1000] - best.log_weight, np.log(5) / 1000, "the gap that five ties leave"),
        that([list(found) for found in by_step] == by_enumeration, "the cold step finds the best placement"),
        that(
            [crowded.best_sites(S).start.tolist() for S in samples] == by_enumeration, "so does `best_sites`"
        ),
    ],
    method="The limit in sympy. Then the step and the library against "
    "a list of all placements, on 20 records of 14 letters.",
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
# $$\mathcal F(Q, \theta) = \sum_{\mathbf x} Q(\mathbf x) \log \frac{P(S, \mathbf x \mid \theta)}{Q(\mathbf x)},$$
#
# where $\theta$ stands for all the parameters. Physicists know $-\mathcal F$ as the variational free energy. Since
# $P(S, \mathbf x) = P(S)\,P(\mathbf x \mid S)$, the gap $\mathcal L - \mathcal F$ equals
# $\sum_{\mathbf x} Q(\mathbf x) \log [Q(\mathbf x) / P(\mathbf x \mid S)]$. That is the Kullback-Leibler
# **divergence** of $Q$ from the posterior, and a divergence is never negative. So $\mathcal F$ is a lower bound on
# $\mathcal L$, and we can raise it in two steps that alternate.
#
# Both steps rest on one inequality. It is $\log r \le r - 1$, at $r = P_k / Q_k$, averaged over $Q$.

# %% jupyter={"source_hidden": true}
P, Q = (sp.IndexedBase(name, positive=True) for name in "PQ")
K, r = sp.Symbol("K", positive=True, integer=True), sp.Symbol("r", positive=True)


def over_k(term):
    return Sum(term, (k, 1, K))


DISTRIBUTIONS = [equal(over_k(P[k]), 1), equal(over_k(Q[k]), 1)]
tangent = prove(
    Q[k] * sp.log(P[k] / Q[k]) <= P[k] - Q[k], using=[prove(sp.log(r) <= r - 1).at(r=P[k] / Q[k])]
)
gibbs = prove(
    over_k(Q[k] * sp.log(P[k])) <= over_k(Q[k] * sp.log(Q[k])),
    DISTRIBUTIONS,
    [summed(tangent, k, 1, K)],
    name="Gibbs's inequality",
)
gibbs

# %% [markdown]
# **The E step** finds the best $Q$ for the present $\theta$. Number the placements, and let $P_k$ be their
# posterior. The lemma says that the best guess is the posterior, and with it the bound touches $\mathcal L$.
#
# **The M step** finds the best $\theta$ for that $Q$. In the box, $\log P(S, \mathbf x)$ is a sum over the
# rods, so $\mathcal F$ needs only two things from $Q$: the expected number of sites $N$, and the expected number
# $N_{i\alpha}$ of them with letter $\alpha$ in column $i$. Up to a constant,
#
# $$\mathcal F = \sum_{i,\alpha} N_{i\alpha} \log q_{i\alpha} + N \log z - \log Z_0(z).$$
#
# For a column, the lemma applies again, with $Q_\alpha = N_{i\alpha} / N$. So the best $q_{i\alpha}$ is
# $N_{i\alpha} / N$. For the fugacity we differentiate.

# %%
expected_sites, Z_0 = sp.Symbol("N", positive=True), sp.Function("Z_0")(z)
(matched_sites,) = sp.solve((expected_sites * sp.log(z) - sp.log(Z_0)).diff(z), expected_sites)
show("N =", matched_sites)

# %% [markdown]
# Both answers are what you would hope. The new motif is the letter frequencies of the expected sites. The new
# fugacity is the one at which the empty box expects $N$ sites. This pair of steps is the **Baum-Welch**
# algorithm. It cannot go downhill: the E step lifts $\mathcal F$ to $\mathcal L$, the M step lifts $\mathcal F$ further, and
# $\mathcal L$ stays above $\mathcal F$.
#
# We can watch this with the density as the only unknown. On 1,000 simulated letters, we draw $\mathcal L$ and
# the bounds $\mathcal F$ of three successive steps.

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

# %% jupyter={"source_hidden": true}
densities, peak = [model.density for model in tried], likelihood.max()
fig, ax = plt.subplots(figsize=(6.4, 3))
ax.plot(densities, likelihood - peak, label=r"$\mathcal{L}$")
for number, (start, bound) in enumerate(bounds.items(), 1):
    ax.plot(densities, bound - peak, marker="o", markevery=[start], label=rf"$\mathcal{{F}}$, step {number}")
ax.set(xlabel="density (sites per base)", ylabel=r"nats, relative to the peak of $\mathcal{L}$")
ax.set(ylim=(likelihood[0] - peak, 2))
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

# %% jupyter={"source_hidden": true}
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
# it is from the truth is the next notebook's question. The claim collects the two steps. Its last line says
# that $z\, \partial_z \log Z$ is the mean number of rods, for the empty box as for any other.

# %% jupyter={"source_hidden": true}
fitted = models[-1]
nudged = [
    hmmlib.SiteModel(fitted.pwm, fitted.density * factor, both_strands=False) for factor in (0.99, 1.01)
]
evidence = sp.Symbol("P(S)", positive=True)
log_likelihood, letter_count = (
    named(r"\mathcal L", sp.log(evidence)),
    named("N_{i%s}", expected_sites * Q[k], k),
)


def bound_at(guess):
    return over_k(guess[k] * sp.log(evidence * P[k] / guess[k]))


def column_score(probability):
    return over_k(letter_count / expected_sites * sp.log(probability))


by_count = sp.IndexedBase("R", positive=True)
whole = named("Z", Sum(z**n * by_count[n], (n, 0, K)))
claim(
    "new",
    "Baum-Welch is a variational step",
    "holds",
    printed=[
        prove(named(r"\mathcal F(Q)", bound_at(Q)) <= log_likelihood, DISTRIBUTIONS, [gibbs]),
        prove(equal(named(r"\mathcal F(P)", bound_at(P)), log_likelihood), DISTRIBUTIONS),
        prove(
            column_score(named("q_{i%s}", P[k], k)) <= column_score(letter_count / expected_sites),
            DISTRIBUTIONS,
            [gibbs],
        ),
        prove(equal(z * Derivative(sp.log(whole), z), Sum(n * z**n * by_count[n], (n, 0, K)) / whole)),
    ],
    also=[
        that(
            [bound <= likelihood + 1e-9 for bound in bounds.values()], "each bound lies below the likelihood"
        ),
        that(np.diff(climb) > -1e-9, "no step lowers the likelihood"),
        that(climb[-1] > 0, "the fit ends above the true model"),
        that(
            [model.log_likelihood(data) < fitted.log_likelihood(data) for model in nudged],
            "its density is at a peak",
        ),
    ],
    method="Proved for any number of placements and letters. Also 30 steps on 10,000 simulated letters.",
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
b = Parameter("b", positive=True)


def touching(width):
    A = transitions(width)
    A[width, 0], A[width, 1] = 1 - b, b
    return A


def odds(placement, A):
    """P(placement) / P(no site), on eight letters."""
    return chance(path_of(placement, 8, A.rows - 1), A) / chance([0] * 8, A)


single, together = odds([2], touching(3)), odds([2, 5], touching(3))
sticky_fugacity = fugacity * sp.simplify(single / odds([2], transitions(3)))
contact = sp.factor(together / single**2)
show("z =", sticky_fugacity, r"\qquad J =", contact)

# %% [markdown]
# The rods have become sticky. A rod at $x$ may follow one at $x - \ell$, and the placements that have a rod
# there add up to $Z_{\le x-\ell} - Z_{\le x-\ell-1}$. So the recursion gains one term. We read $z$ and $J$
# from $\ell = 3$. For any width, take the forward recursion $F_b$ of this chain, and let $Z_{\le x}$ be
# $F_b(x + \ell, 0)$ over the probability of those letters with no site.

# %% jupyter={"source_hidden": true}
F_b = defined("F_b", lambda value, t, j: forward(chain_at(value, touching), letters_at(value, t))[j])
STICKY = [*RATE, b < 1]
sticky_moves = assume(
    "leaving a site, or the background",
    equal(F_b(t, 0), p[S[t]] * ((1 - a) * F_b(t - 1, 0) + (1 - b) * F_b(t - 1, ell)))
    & equal(F_b(t, 1), q[1, S[t]] * (a * F_b(t - 1, 0) + b * F_b(t - 1, ell))),
    [*STICKY, t >= 2],
)
marching = assume(
    "through the columns",
    equal(F_b(t, j), q[j, S[t]] * F_b(t - 1, j - 1)),
    [*STICKY, t >= 2, j >= 2, j <= ell],
)
through_a_site = prove(
    equal(F_b(t + j - 1, j), (a * F_b(t - 1, 0) + b * F_b(t - 1, ell)) * columns(t, j)),
    [*STICKY, t >= 2, j >= 1, j <= ell],
    [sticky_moves.at(t=t), marching.at(t=t + j - 1, j=j)],
    induction=j,
)


def sticky(last):
    return named(r"Z_{\le %s}", F_b(last + ell, 0) / empty_chance(last + ell), last)


touches = named("J", contact) * (sticky(x - ell) - sticky(x - ell - 1))
claim(
    "new",
    "Sites that may touch",
    "holds",
    printed=prove(
        equal(
            sticky(x),
            sticky(x - 1) + named("y_x", sticky_fugacity * window_weight) * (sticky(x - ell - 1) + touches),
        ),
        [*STICKY, x >= 2],
        [sticky_moves.at(t=x + ell), sticky_moves.at(t=x), through_a_site.at(t=x, j=ell)],
    ),
    note="If one site follows another at once with probability $b$, the HMM is a gas of sticky rods, with the "
    "$z$ and $J$ above.",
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
# **Exercise 2 (moderate).** A rod cuts the box, so the exact probability of a site at $x$ is
# $y_x\, Z_{\text{left}}\, Z_{\text{right}} / Z$. Check this for the middle one of nine windows, with
# $\ell = 2$. Deduce that the Fermi function is never too small.

# %% tags=["solution"] jupyter={"source_hidden": true, "outputs_hidden": true}
outside = partition([nine[1], nine[2]], 2) * partition([nine[8], nine[9]], 2)
whole_box = partition(nine.values(), 2)
assert same(occupancy(nine, 5, 2), nine[5] * outside / whole_box)

# Z = (1 + y_x) * outside + the placements that use a neighbour of x. Those terms are positive,
# so the exact probability is at most y_x / (1 + y_x).
with_a_neighbour = sp.Poly(whole_box - (1 + nine[5]) * outside, *nine.values())
assert all(coefficient > 0 for coefficient in with_a_neighbour.coeffs())

# %% [markdown]
# **Exercise 3 (hard).** Find the density of sticky rods, for any $\ell$, from the growth rate $\lambda$ of
# their recursion at $w = 1$. Check it against the stationary distribution of `touching(width)`. Hint: $J$
# must stay fixed while you differentiate with respect to $z$.

# %% tags=["solution"] jupyter={"source_hidden": true, "outputs_hidden": true}
# Putting Z = lambda^x turns the recursion into an equation for z. Its root is 1 / (1 - a), as before.
growth, J = sp.Symbol("lambda", positive=True), sp.Symbol("J")
(z_of_growth,) = sp.solve(growth ** (ell + 1) - growth**ell - z * (1 + J * (growth - 1)), z)
at_the_model = {growth: eigenvalue, J: contact}

# The density is d log(lambda) / d log(z).
sticky_density = sp.factor(sp.simplify(z_of_growth / (growth * z_of_growth.diff(growth))).subs(at_the_model))
show(r"\rho =", sticky_density)
for width in (1, 2, 3, 4):
    (visits,) = (touching(width).T - sp.eye(width + 1)).nullspace()
    assert same(z_of_growth.subs(at_the_model).subs(ell, width), sticky_fugacity.subs(ell, width))
    assert same(sticky_density.subs(ell, width), visits[1] / sum(visits))
