# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 1. A primer on hidden Markov models
#
# Some stretches of a genome are rich in A and T. Others, called islands, are rich in C and G. Nobody marks
# where one ends and the other begins: you see only the letters. Suppose that you read `GCGACGC`. The A in the
# middle is the kind of letter that islands avoid, but its neighbours are the kind they like. Is that A inside
# an island? Guess a probability before you go on.
#
# **Goals.** Say what a hidden Markov model (HMM) is. Compute the probability of a sequence in three ways: by
# listing paths, by the forward recursion and by transfer matrices. Find the hidden state behind a letter.
# Meet the two questions of this course: what can be learned from sequences, and from how much?
#
# **Prerequisites.** Conditional probability, matrix products and a little Python.
#
# **Time.** About 45 minutes.
#
# **Verified here.** Each fast method is asserted against a plain list of all hidden paths, in exact
# fractions. This notebook makes no claim about the papers.

# %%
from collections import namedtuple
from itertools import pairwise, product

import matplotlib.pyplot as plt
import numpy as np
import sympy as sp
from sympy import Rational

from hmmlib.derivation import show, table
from hmmlib.plots import COLOURS, use_style
from hmmlib.plots.chain import plot_chain, plot_path

use_style()

# %% [markdown]
# ## A machine that writes DNA
#
# Picture a machine that is always in one of a few **states**. It writes a letter, moves to a state (perhaps
# the same one), writes another letter, and so on. Three tables describe it:
#
# - `start[i]`, the probability of beginning in state $i$;
# - the **transitions** $A_{ij}$, the probability that state $j$ follows state $i$;
# - the **emissions** $b_j(\alpha)$, the probability that state $j$ writes the letter $\alpha$.
#
# The model is *Markov* because the next state depends on the present state alone. It is *hidden* because we
# see the letters and never the states. Ours has two states: 0 for background and 1 for an island.

# %%
BASES = "ACGT"
HMM = namedtuple("HMM", "start transitions emissions")

islands = HMM(
    start=sp.Matrix([[2, 1]]) / 3,
    transitions=sp.Matrix([[9, 1], [2, 8]]) / 10,
    emissions=sp.Matrix([[4, 1, 1, 4], [1, 4, 4, 1]]) / 10,
)
show(r"\text{start} =", islands.start, r"\qquad A =", islands.transitions)
show("b =", islands.emissions)

# %% [markdown]
# The rows of $b$ are the states, and its columns are A, C, G and T. A picture says the same: arrows for the
# transitions, and bars for the emissions.

# %%
plot_chain(islands.transitions, islands.emissions, plt.subplots(figsize=(4.2, 2.5))[1])
plt.show()

# %% [markdown]
# Let us run the machine. The list of states that it visits is its **path**.


# %%
def sample(hmm, length, seed):
    """A sequence, and the hidden path that wrote it."""
    rng = np.random.default_rng(seed)
    start, transitions, emissions = (np.array(part, float).cumsum(axis=1) for part in hmm)
    letters, path, choices = "", [], start[0]
    for move, write in rng.random((length, 2)):
        path.append(choices.searchsorted(move))
        letters += BASES[emissions[path[-1]].searchsorted(write)]
        choices = transitions[path[-1]]
    return letters, path


seen, hidden = sample(islands, 50, seed=3)
plot_path(seen, hidden)
plt.show()

# %% [markdown]
# ## The probability of a sequence
#
# If we knew the path $\pi_1 \dots \pi_L$ as well as the letters $S = s_1 \dots s_L$, the probability would be
# a plain product, with one factor for each choice that the machine made:
#
# $$P(S, \pi) = \text{start}_{\pi_1} \prod_{t=2}^{L} A_{\pi_{t-1}\pi_t} \prod_{t=1}^{L} b_{\pi_t}(s_t).$$
#
# We do not know the path, so we add up all of them: $P(S) = \sum_\pi P(S, \pi)$.


# %%
def emit(hmm, state, letter):
    return hmm.emissions[state, BASES.index(letter)]


def joint(hmm, letters, path):
    """The probability of taking this path and writing these letters."""
    moves = sp.prod(hmm.transitions[i, j] for i, j in pairwise(path))
    writes = sp.prod(emit(hmm, state, letter) for state, letter in zip(path, letters, strict=True))
    return hmm.start[path[0]] * moves * writes


def paths(hmm, length):
    return list(product(range(hmm.transitions.rows), repeat=length))


def by_listing(hmm, letters):
    return sum(joint(hmm, letters, path) for path in paths(hmm, len(letters)))


# %% [markdown]
# The word `GC` has four paths. The one that stays in the island carries most of the probability.

# %%
rows = [(f"{path[0]} → {path[1]}", joint(islands, "GC", path)) for path in paths(islands, 2)]
table(["Path", "$P(\\mathtt{GC}, \\pi)$"], [*rows, ("Sum", by_listing(islands, "GC"))])

# %% [markdown]
# A first test of any probability is that it sums to 1. With fractions, it must do so exactly.


# %%
def words(length):
    return ["".join(letters) for letters in product(BASES, repeat=length)]


assert sum(by_listing(islands, word) for word in words(3)) == 1

# %% [markdown]
# ## The forward recursion
#
# Listing is hopeless for real sequences: 300 letters have $2^{300}$ paths. But the machine has no memory. Two
# paths that are in the same state at position $t$ have the same possible futures, so we can add them up there
# and carry only the sum. Let $F_t(j)$ be the probability of writing the first $t$ letters and being in state
# $j$. To get there, the machine was in some state $i$, moved to $j$, and wrote $s_t$:
#
# $$F_t(j) = \sum_i F_{t-1}(i)\, A_{ij}\, b_j(s_t).$$
#
# Each letter now costs the same few operations, however long the sequence is.


# %%
def forward(hmm, letters):
    """For each state, the probability of writing these letters and ending there."""
    states = range(hmm.transitions.rows)
    F = [hmm.start[j] * emit(hmm, j, letters[0]) for j in states]
    for letter in letters[1:]:
        F = [sum(F[i] * hmm.transitions[i, j] for i in states) * emit(hmm, j, letter) for j in states]
    return F


def probability(hmm, letters):
    return sum(forward(hmm, letters))


for word in [*words(3), "GCGACGC"]:
    assert probability(islands, word) == by_listing(islands, word)
show(r"P(\mathtt{GCGACGC}) =", probability(islands, "GCGACGC"))

# %% [markdown]
# ## Transfer matrices
#
# The recursion multiplies the row vector $F_{t-1}$ by a matrix, and the matrix depends only on the letter:
# $T(\alpha)_{ij} = A_{ij}\, b_j(\alpha)$. Physicists call it a **transfer matrix**. The probability of a
# sequence is a product of such matrices, closed by a column of ones that sums over the last state:
#
# $$P(S) = F_1\, T(s_2)\, T(s_3) \cdots T(s_L)\, \mathbf 1.$$
#
# Multiplying out a product of matrices gives one term for each choice of the inner indices. Those choices are
# the paths.


# %%
def transfer(hmm, letter):
    return hmm.transitions * sp.diag(*hmm.emissions[:, BASES.index(letter)])


def through(hmm, letters):
    """The product of the transfer matrices of these letters."""
    return sp.prod((transfer(hmm, letter) for letter in letters), sp.eye(hmm.transitions.rows))


first = sp.Matrix([forward(islands, "G")])
assert sum(first * through(islands, "CGACGC")) == by_listing(islands, "GCGACGC")
show(r"T(\mathtt A) =", transfer(islands, "A"), r"\qquad T(\mathtt C) =", transfer(islands, "C"))

# %% [markdown]
# Nothing new has been computed, but linear algebra is now on our side. To leave a letter unspecified, add its
# four matrices, which gives back $A$. To follow a long repeat, take a matrix power: each further G multiplies
# the probability of `GGG...` by a number that tends to the largest eigenvalue of $T(\mathtt G)$.

# %%
assert sum((transfer(islands, letter) for letter in BASES), sp.zeros(2)) == islands.transitions

largest = float(max(transfer(islands, "G").eigenvals()))
ratios = {
    n: float(probability(islands, "G" * (n + 1)) / probability(islands, "G" * n)) for n in (1, 2, 4, 16)
}
assert abs(ratios[16] - largest) < 1e-8
table(["Gs so far", "Factor for one more G"], [*ratios.items(), ("Largest eigenvalue", largest)], digits=5)

# %% [markdown]
# ## Looking back: which state wrote this letter?
#
# The forward vector $F_t$ knows the letters up to $t$. The **backward** vector knows the rest: $B_t(j)$ is
# the probability of writing $s_{t+1} \dots s_L$, given state $j$ at position $t$. It is the other half of the
# same matrix product. Once the state at $t$ is fixed, past and future are independent, so their probabilities
# multiply:
#
# $$P(\pi_t = j \mid S) = \frac{F_t(j)\, B_t(j)}{P(S)}.$$
#
# This is the **posterior** probability of the state, and the method is called **forward-backward**.


# %%
def backward(hmm, letters):
    """For each state, the probability that these letters come next."""
    return through(hmm, letters) * sp.ones(hmm.transitions.rows, 1)


def posterior(hmm, letters, t, state):
    """The probability that `state` wrote letter number t, counting from 1."""
    return forward(hmm, letters[:t])[state] * backward(hmm, letters[t:])[state] / probability(hmm, letters)


question = "GCGACGC"
for t in range(1, 8):
    in_island = sum(joint(islands, question, path) for path in paths(islands, 7) if path[t - 1] == 1)
    assert posterior(islands, question, t, 1) == in_island / by_listing(islands, question)

contexts = {"A": 1, "GCGA": 4, "GCGACGC": 4}
table(
    ["Letters seen", "Probability that the A is in an island"],
    [(f"`{letters}`", float(posterior(islands, letters, t, 1))) for letters, t in contexts.items()],
    digits=2,
)

# %% [markdown]
# That answers the opening question. Alone, an A is probably background. The letters before it make it nearly
# a toss-up, and those after it tip the odds to more than 3 to 1 for an island: leaving the island and coming
# straight back is less likely than one unusual letter. Here is the same calculation along the sequence that
# we sampled.

# %%
positions = range(1, len(seen) + 1)
fig, ax = plt.subplots(figsize=(6.4, 2.4))
ax.bar(positions, hidden, width=1, color=COLOURS["sky"], alpha=0.5, label="true islands")
ax.plot(positions, [posterior(islands, seen, t, 1) for t in positions], ".-", label="posterior")
ax.set_xticks(positions, seen, family="monospace")
ax.set(xlabel="sequence (one base a step)", ylabel="probability of an island", xlim=(0, len(seen) + 1))
fig.legend(loc="outside upper center", ncols=2)
plt.show()

# %% [markdown]
# ## First question: can the model be learned at all?
#
# So far we knew the tables and asked about the sequence. In practice it is the other way round. A model is
# **identifiable** if no other choice of its tables gives every sequence the same probability. If another
# choice does, no amount of data can tell the two apart.
#
# We call such a choice a **twin**. Renaming the states always gives one, which is harmless. But twins can be
# less innocent. Here are two machines that forget their state at every step, because both rows of $A$ are
# equal. One is in an island half of the time. The other is there a quarter of the time, and its islands are
# pure C and G.


# %%
def forgetful(share, emissions):
    """A machine that is in state 1 with probability `share`, whatever came before."""
    row = sp.Matrix([[1 - share, share]])
    return HMM(row, sp.Matrix.vstack(row, row), emissions)


common = forgetful(Rational(1, 2), islands.emissions)
rare = forgetful(Rational(1, 4), sp.Matrix([[2, 1, 1, 2], [0, 3, 3, 0]]) / 6)

assert all(probability(common, word) == probability(rare, word) for n in (1, 2, 3, 4) for word in words(n))
table(
    ["Word", "Common islands", "Rare islands"],
    [(f"`{word}`", probability(common, word), probability(rare, word)) for word in ("A", "GC", "GCGA")],
)

# %% [markdown]
# Both write independent, equally likely letters. They tell different stories about the genome, and the
# letters cannot choose between them. Our island model escapes this because its states persist: a G makes
# another G more likely, and that correlation betrays the hidden state.
# [Notebooks 9](09_profile_probabilities.ipynb) to 14 ask when twins exist for the profile HMMs that describe
# families of proteins and DNA.
#
# ## Second question: from how much data?
#
# Suppose that two models do differ. To choose between them we compare their **log-likelihoods**,
# $\mathcal L = \log P(S)$, on the data. The difference is the **evidence**, in **nats** (natural-log units).
# A difference of 5 nats means odds of about 150 to 1.
#
# Long sequences need floating point, where $P(S)$ would soon round to zero. So we rescale the forward vector
# to sum to 1 after each letter, and add up the logarithms of the scales. The scale at step $t$ is the
# probability of letter $t$ given those before it.


# %%
def running_log_likelihood(hmm, letters):
    """log P of the first t letters, for every t."""
    (state,), transitions, emissions = (np.array(part, float) for part in hmm)
    scales = []
    for letter in letters:
        F = state * emissions[:, BASES.index(letter)]
        scales.append(F.sum())
        state = F / scales[-1] @ transitions
    return np.cumsum(np.log(scales))


assert np.isclose(running_log_likelihood(islands, seen)[-1], float(sp.log(probability(islands, seen))))

# %% [markdown]
# Now let the island model write 40,000 letters, and pit it against three rivals. Each rival is right about
# everything except the share of C and G in an island, which is really 80%.


# %%
def with_share(share):
    island = sp.Matrix([[1 - share, share, share, 1 - share]]) / 2
    return islands._replace(emissions=sp.Matrix.vstack(islands.emissions[0, :], island))


genome, _ = sample(islands, 40_000, seed=1)
truth = running_log_likelihood(islands, genome)
evidence = {
    percent: truth - running_log_likelihood(with_share(Rational(percent, 100)), genome)
    for percent in (60, 70, 75)
}
assert evidence[60][-1] > evidence[70][-1] > evidence[75][-1] > 0

fig, ax = plt.subplots()
for percent, nats in evidence.items():
    ax.plot(nats, label=f"against {percent}% C and G")
ax.set(xlabel="sequence read (bases)", ylabel="evidence for the true model (nats)")
ax.legend()
plt.show()

# %% [markdown]
# Evidence grows in proportion to the length, with noise. And its slope falls fast as the rival comes closer:
# half the error gives about a quarter of the slope, so it takes four times the data. The constant in that
# square law is the *Fisher information*, the subject of [notebook 3](03_fisher_information.ipynb). For twins
# the slope is zero, which is how the two questions meet.
#
# ## What this notebook verified
#
# The forward recursion, the product of transfer matrices and forward-backward each gave exactly the fractions
# that a list of all paths gives. Two different machines gave the same probability to every word of up to four
# letters. On simulated data the true model beat its rivals, the nearest by the least.
# [Notebook 2](02_hard_rods.ipynb) applies these tools to a machine that writes binding sites.
#
# ## Exercises
#
# **Exercise 1 (routine).** We began the island model in state 1 with probability 1/3. Show that the
# probability of being in an island then stays 1/3 at every position. What share of all letters are C or G?

# %% tags=["solution"] jupyter={"source_hidden": true, "outputs_hidden": true}
# One step turns the distribution of the state into (distribution) A, so we need a fixed point of A.
assert islands.start * islands.transitions == islands.start
# Every letter is then distributed like the first: 2/3 * 20% + 1/3 * 80%.
assert probability(islands, "C") + probability(islands, "G") == Rational(2, 5)

# %% [markdown]
# **Exercise 2 (moderate).** Replace the sum in `forward` by a maximum. This is the Viterbi algorithm, and it
# finds the probability of the single best path. Check it against the list of paths. What share of
# $P(\mathtt{GCGACGC})$ does the best path carry?


# %% tags=["solution"] jupyter={"source_hidden": true, "outputs_hidden": true}
# Of two paths that meet in a state, only the likelier can go on to be the best, so we keep that one.
def viterbi(hmm, letters):
    states = range(hmm.transitions.rows)
    V = [hmm.start[j] * emit(hmm, j, letters[0]) for j in states]
    for letter in letters[1:]:
        V = [max(V[i] * hmm.transitions[i, j] for i in states) * emit(hmm, j, letter) for j in states]
    return max(V)


best = viterbi(islands, question)
print(f"The best path carries {float(best / probability(islands, question)):.0%} of the probability.")
assert best == max(joint(islands, question, path) for path in paths(islands, 7))
assert best == joint(islands, question, [1] * 7)

# %% [markdown]
# **Exercise 3 (hard).** Recover the emissions of `islands` from the probabilities of three-letter words
# alone. For each letter $\beta$, form the $2 \times 2$ matrix $M(\beta)$ of the probabilities
# $P(\alpha\beta\gamma)$, with $\alpha$ and $\gamma$ in $\{\mathtt A, \mathtt C\}$. Let $M$ be the sum of the
# four. What are the eigenvalues of $M(\beta) M^{-1}$? Why does this fail for the forgetful machines?


# %% tags=["solution"] jupyter={"source_hidden": true, "outputs_hidden": true}
# Split a word at its middle state j: M(beta) = U diag(b_0(beta), b_1(beta)) V, where U[alpha, j] is the
# probability of alpha and then state j, and V[j, gamma] that of gamma after state j. Summing over beta gives
# M = U V. So M(beta) M^-1 = U diag(b(beta)) U^-1, whose eigenvalues are the emissions, in some order.
def middles(hmm):
    return [
        sp.Matrix([[probability(hmm, before + letter + after) for after in "AC"] for before in "AC"])
        for letter in BASES
    ]


M = sum(middles(islands), sp.zeros(2))
for column, middle in enumerate(middles(islands)):
    assert set((middle * M.inv()).eigenvals()) == set(islands.emissions[:, column])

# A forgetful machine has the same future from both states. The rows of V are equal, and M has no inverse.
assert sum(middles(common), sp.zeros(2)).det() == 0
