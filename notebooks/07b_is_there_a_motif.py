# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 7b. Is there a motif at all?
#
# You search 2,000 bases for a motif of width 12. The best one has a plausible logo, and raises the
# log-likelihood by 30 nats. The data are $e^{30}$, or ten trillion, times as likely with the motif as without
# it. Would you publish it?
#
# **Goals.** Tell a motif from the best that a search can make of noise, and say what a p-value is against.
#
# **Prerequisites.** The partition function $Z$ from [notebook 2](02_hard_rods.ipynb), and the fit and its blocks
# from [notebook 7](07_fitting_a_motif.ipynb).
#
# **Time.** About 35 minutes.
#
# **Verified here.** The evidence that the p-value rests on has a mean of 1 without a motif, for any number of
# shuffles. Its formula is exported, and so is what a motif gains from a drift.

# %%
from collections import defaultdict
from itertools import product

import matplotlib.pyplot as plt
import numpy as np
import sympy as sp
from scipy import stats

import hmmlib
from hmmlib.derivation import Formulas, claim, close, equal, prove, show, table, that, verified
from hmmlib.exercises import check, solved
from hmmlib.formulas import fitting
from hmmlib.plots import COLOURS, use_style

use_style()
formulas = Formulas("fitting", notebook="07b_is_there_a_motif")

# %% [markdown]
# ## What a search makes of noise
#
# The textbook test compares twice the gain with a chi-square law, here with
# $3\ell + 1 = 37$ degrees of freedom. It expects noise to gain 18.5 nats, and over 26 only one time in twenty.
# We give the search 16 samples of pure noise.

# %%
noise = hmmlib.MarkovBackground([0.25] * 4)
on_noise = [hmmlib.fit_motif(noise.sample(2000, seed=seed), width=12) for seed in range(16)]
gains = np.array([each.log_likelihood_ratio for each in on_noise])
assert np.mean(gains > 30) > 0.5

# %% alt="A histogram of the gains that the search makes on noise, centred above 30 nats. It lies to the right of the chi-square curve, which peaks near 18." jupyter={"source_hidden": true}
gain = np.linspace(5, 50, 200)
fig, ax = plt.subplots(figsize=(6.4, 2.7))
ax.hist(gains, np.arange(5, 52, 2.5), density=True, color=COLOURS["sky"], label="the search, on noise")
ax.plot(gain, 2 * stats.chi2.pdf(2 * gain, 37), color=COLOURS["vermilion"], label="chi-square law")
ax.set(xlabel="gain in log-likelihood (nats)", ylabel="probability density")
ax.legend()
plt.show()

# %% [markdown]
# A gain of 30 nats is what noise gives. Do not publish. The textbook law needs a regular problem, in the
# sense of [notebook 6](06_scaling_relation.ipynb). But with no sites every matrix is equally true, and the
# search picks the highest of a great many bumps.
#
# So we must compare the data with noise, and the noise must be as uneven as the data. Notebook 7 cut
# the DNA into blocks of about 150 bases, each with a chain of its own. We do not know those chains, and we need
# not. A chain of order 2 gives a block a probability that depends only on its first
# two letters and its counts of three-letter words. A **shuffle** of the block is a random sequence with the
# same start and the same counts. *Whatever the chain is*, the block and its shuffles are equally likely, so
# without a motif nothing can tell which of them is the real one.
#
# That gives a **permutation test**: shuffle every block, repeat the whole search, and see how often the
# shuffles do as well as the data. If none of 29 does, then $p = 1/30$. But each costs a search, and no
# affordable number of them can show a p-value of $10^{-20}$.
#
# ## Paying for the search in advance
#
# There is a shortcut for clear cases. Fix a motif, and take one block with $K$ of its shuffles. Let $Z_j$ be
# the partition function of each, where $j = 0$ is the real block (so here $Z_0$ is not the empty box of notebook 2).
# If the motif is there, the real block should
# have more than its share. So its **evidence** is its $Z$ over the mean of all $K + 1$. This $e$ is a ratio, and not
# a logarithm in nats like the evidence of notebook 1b.

# %%
K, j = sp.Symbol("K", positive=True, integer=True), sp.Symbol("j", integer=True)
own, others = sp.symbols(r"Z_0 Z_\text{shuffles}", positive=True)
evidence = own / ((own + others) / (K + 1))
show("e =", evidence)

formulas.export(
    "block_evidence",
    evidence,
    equation="for the p-value",
    doc="A block's `own` partition function over the mean of itself and its `rivals`, which sum to `others`.",
    own=(own, 1, 1e100),
    others=(others, 0, 1e100),
    rivals=(K, 0, 255),
)

# %% [markdown]
# Now suppose that there is no motif. Lay the $K + 1$ sequences on the table: each is equally likely to be the
# real one. So the mean of $e$ is its average over which of them we call number 0, and the shares add up to 1.

# %%
Z, i = sp.IndexedBase("Z", positive=True), sp.Symbol("i", integer=True)
if_real = evidence.subs({own: Z[j], others: sp.Sum(Z[i], (i, 0, K)) - Z[j]})
mean_one = prove(equal(sp.Sum(if_real, (j, 0, K)) / (K + 1), 1))
claim("new", "A block's evidence has mean 1", "holds", printed=mean_one)

# %% [markdown]
# Three short steps make a p-value of this.
#
# 1. Blocks are independent, so the product of their evidences has a mean of 1 too.
# 2. That holds for a motif fixed beforehand, and a search cheats by *choosing* one. So we *average* the product
#    over all matrices, widths and densities, with weights fixed beforehand. An average $\bar e$ of things with mean 1
#    has mean 1.
# 3. A positive quantity with mean 1 exceeds 20 at most one time in twenty (Markov's inequality). So $1/\bar e$ is a
#    valid p-value.
#
# The average is a hard integral, but nearly all of it comes from near the fitted motif. The library draws four
# motifs from there, and weights each by its prior chance over its chance of being drawn. That estimates $\bar e$
# without bias, however hard we looked for the place.
#
# For blocks of six bases we can list everything. We take a chain of order 1 that the statistic knows nothing
# of, and one shuffle that keeps the pairs. Beside a fixed motif we try one that cheats, as a search does: it is
# made from the block's own first three letters.

# %%
chain = hmmlib.MarkovBackground(np.eye(4) + [1, 2, 3, 1])
shuffles = defaultdict(list)
for block in map("".join, product("ACGT", repeat=6)):
    shuffles[block[0], *sorted(block[at : at + 2] for at in range(5))].append(block)


def mean_evidence(motif_for):
    """Over every block, with its probability under `chain`, and over each of its shuffles."""
    total = 0
    for words in shuffles.values():
        for word in words:
            sums = {each: partition(each, motif_for(word)) for each in words}
            mean = np.mean([fitting.block_evidence(sums[word], sums[each], 1) for each in words])
            total += mean * np.exp(chain.log_likelihood(word))
    return total


def partition(word, motif):
    """Z for a motif that is one word of three letters, whose matches weigh 50. Two would not fit."""
    return 1 + 50 * sum(word[at : at + 3] == motif for at in range(4))


fixed, chosen = mean_evidence(lambda word: "GAC"), mean_evidence(lambda word: word[:3])
table(["Motif", "Mean evidence"], [["fixed", f"{fixed:.6f}"], ["chosen from the block", f"{chosen:.6f}"]])

# %% jupyter={"source_hidden": true}
claim(
    "new",
    "A p-value that survives any search",
    "holds",
    printed=r"P(\bar e \ge 1/p) \le p \quad\text{if each block is a Markov chain of its own}",
    steps=mean_one,
    also=close(fixed, 1, "the mean evidence of a fixed motif") & that(chosen > 1.05, "a chosen one has more"),
    method="The mean for one block, then independence, averaging and Markov's inequality in prose. Cross-checked on every block of six bases.",
    note="The library masks copies and repeats first. That depends on the data, so its false alarms are also measured.",
)

# %% [markdown]
# The library spends a tenth of the 5% on $\bar e$, and the rest on permutations, which run only when $\bar e$ does not
# settle the matter. A block can give at most $K + 1$, so a few sites can never settle it, and the summary then calls the
# p-value marginal. Beside CTCF peaks and noise, here are 18 fragments of *E. coli* with sites of the protein CRP.

# %%
whole = hmmlib.fit_motif(hmmlib.data.peaks("CTCF")[:250], width=15)
crp = hmmlib.fit_motif(hmmlib.data.peaks("crp0"), width=16)
table(
    ["Data", "Significant", "Marginal"],
    [
        [name, each.significant, each.marginal]
        for name, each in [("CTCF", whole), ("CRP", crp), ("noise", on_noise[0])]
    ],
)
assert whole.p_value < 1e-20 and crp.marginal and sum(each.significant for each in on_noise) <= 3

# %% [markdown]
# ## When a block is not one chain
#
# Suppose that the first half of every record is 35% G and C, and the second half 65%. A shuffle mixes the
# halves, so a long motif of "mostly G or C" tells every block from its shuffles. The null is false, and yet
# no protein binds there.
#
# If we knew where the composition steps, we would shuffle each side by itself. We do not, and the likeliest
# step will not do: it is put where chance has made the two sides most unlike. But we can *draw* the step from
# its posterior, given the block. Nature draws a step and then a block; we take the block and then draw a step.
# By Bayes' rule both give every pair the same probability. So we may treat our step as the true one.
#
# Here each block of six letters, W for A or T and S for G or C, steps from 20% S to 80% at a random place.

# %%
words, cuts = ["".join(letters) for letters in product("WS", repeat=6)], range(1, 6)


def posterior_weights(word):
    """The chance of each step, and of `word` with it."""
    usual = np.array([word[:cut].count("W") + word[cut:].count("S") for cut in cuts])
    return 0.8**usual * 0.2 ** (6 - usual) / len(cuts)


def evidence_at(word, cut):
    """For the motif SSS, against one shuffle of each side."""
    alike = [w for w in words if sorted(w) == sorted(word) and sorted(w[:cut]) == sorted(word[:cut])]
    return np.mean([fitting.block_evidence(partition(word, "SSS"), partition(w, "SSS"), 1) for w in alike])


ignored = likeliest = drawn = 0
for word in words:
    weights = posterior_weights(word)
    ignored += weights.sum() * evidence_at(word, 0)
    likeliest += weights.sum() * evidence_at(word, cuts[weights.argmax()])
    drawn += weights @ [evidence_at(word, cut) for cut in cuts]
assert close(drawn, 1) and likeliest < 0.95 and ignored > 1.1
means = {"ignored": ignored, "the likeliest": likeliest, "drawn from the posterior": drawn}
table(["The step is", "Mean evidence"], [[name, f"{mean:.6f}"] for name, mean in means.items()])

# %% [markdown]
# To ignore the step gives false evidence. The likeliest step errs too, here by hiding some. The drawn one gives a
# mean of 1, provided that we know the law of the steps. The library learns that law from the
# data, so there the argument is approximate, and the false alarms are measured.
#
# A read of 20 bases is too short to teach us that law. But a bias of the instrument steps at the same place in
# every read, so the counts in the columns show it, and the library cuts there.
#
# Most real DNA also drifts a little in its purines, A and G. To cut at such slight steps would cost weak motifs
# too much, so we ask what the drift is worth to a motif. Take two of its columns, which hold a purine with the
# chances $1/2 + a$ and $1/2 + b$. In the background half of the bases are purines, and two that lie so far apart
# have the correlation $r$. Without drift, the mean weight of the two columns would be 1.

# %%
a, b, r, ab = sp.symbols("a b r ab", real=True)
half, signs = sp.Rational(1, 2), list(product((1, -1), repeat=2))  # 1 is a purine
mean_weight = sum((1 + s * t * r) / 4 * (half + s * a) / half * (half + t * b) / half for s, t in signs)
drift_gain = sp.expand(mean_weight - 1).subs(a * b, ab)
assert drift_gain == 4 * ab * r
show(r"\text{mean weight} - 1 =", sp.expand(mean_weight - 1))

formulas.export(
    "drift_gain",
    drift_gain,
    equation="for the p-value",
    doc="What two columns gain from the `correlation` of their bases, given the product of their `leanings`.",
    leanings=(ab, -1, 1),
    correlation=(r, -1, 1),
)

# %% [markdown]
# So columns that lean the same way find more windows than the shuffles hold. To first order in $r$, each site
# gains the sum of $4abr$ over its pairs of columns, in nats. The library sums over the columns that are at
# least three apart, since the chain explains nearer ones. It takes that off the data's score, up to a limit, before
# it compares with the permutations.
#
# ## Against what?
#
# A p-value is always *against* something. This one says that the DNA holds more than its local three-letter
# words explain. So does a chain of order 3, which has no motif. But such a chain shifts what follows every
# context, and a motif only what follows those of its sites. So the library looks for longer dependence outside
# the sites. If that would explain the motif, it raises the order and begins again. If it explains only
# a part, that part is taken off the score, as for a drift. If you give an `order`, no longer chain is considered.

# %%
deeper = hmmlib.MarkovBackground(np.random.default_rng(0).dirichlet([2] * 4, 64)).sample(100, 100, seed=0)
held, free = hmmlib.fit_motif(deeper, 8, order=2), hmmlib.fit_motif(deeper, 8)
table(["Against", "Significant"], [[each.against, each.significant] for each in (held, free)])
assert held.significant and not free.significant

# %% [markdown]
# That has a limit. A chain of order 5 can favour a single word of six letters, and then it *is* a motif by
# another name. A genome has such words everywhere. To ask what sets your sequences apart from others,
# pass those as `control`. Pieces of them take the place of the shuffles, and the argument is the same.
#
# But controls often hold the motif too, only less often. A block that lacks a site while its rival has one then
# has almost no evidence, and a few such blocks ruin the product. So we **hedge**: a share $h$ of each block's
# factor is fixed, and only the rest follows $e$. No block can now cost more than a factor of $h$.

# %%
h, e = sp.symbols("h e", nonnegative=True)
hedged = h + (1 - h) * e
show(r"e_\text{hedged} =", hedged)

still_one = prove(equal(sp.Sum(hedged.subs(e, if_real), (j, 0, K)) / (K + 1), 1))
claim("new", "Hedged evidence has mean 1 too", "holds", printed=still_one)
formulas.export(
    "hedged_evidence",
    hedged,
    equation="for the p-value",
    doc="A block's `evidence` when a share of it, the `hedge`, is fixed at 1.",
    evidence=(e, 0, 256),
    hedge=(h, 0, 1),
)

# %% [markdown]
# A hedge also lowers the gain where the controls have no sites. So against controls the library averages two products,
# one hedged and one not, as it averages over motifs.
#
# ## What this notebook verified
#
# A search gains far more from noise than the chi-square law allows. The evidence against each block's own
# shuffles has a mean of 1 for any fixed motif, so its average over motifs gives a p-value whatever the search does.
#
# Now that we can tell when a motif has been found, [notebook 8](08_how_much_sequence.ipynb) asks how much
# sequence that takes.

# %%
verified()

# %% [markdown]
# ## Exercises
#
# **Exercise 7b.1 (routine).** Each block is compared with $K$ shuffles, and the motif is fixed beforehand. However
# strong its sites are, it takes some number of blocks for the product of the evidences to reach 20. Set
# `fewest_blocks` to that bound, as a formula in `K`, without rounding it.

# %% tags=["answer"]
fewest_blocks = ...

# %% tags=["check"]
check("7b.1", fewest_blocks=fewest_blocks)

# %% tags=["solution"] jupyter={"source_hidden": true, "outputs_hidden": true}
# A block's evidence is largest when its own Z dwarfs the shuffles', and the blocks' evidences multiply.
blocks_needed = sp.log(20) / sp.log(sp.limit(evidence, own, sp.oo))
solved("7b.1", fewest_blocks=blocks_needed)

# %% [markdown]
# **Exercise 7b.2 (moderate).** Averaging over matrices has a price for each column: the log of the largest value
# of $\prod_\alpha q_\alpha^{N_\alpha}$, minus the log of its average over all columns $q$. With even weights that
# average is $3!\prod_\alpha N_\alpha!/(N+3)!$, where $N$ is the total. Write `price(counts)` for a list of four counts,
# which may be 0 or in the thousands. See how it grows with $N$.


# %% tags=["answer"]
def price(counts):
    return ...


# %% tags=["check"]
check("7b.2", price=price)


# %% tags=["solution"] jupyter={"source_hidden": true, "outputs_hidden": true}
# The largest value is at q = counts / N. Logs of factorials do not overflow. Three free probabilities are each
# pinned to within 1/sqrt(N), so the price grows as 1.5 log N. The evidence grows as N, so enough sites pay it.
def column_price(counts):
    sites = sum(counts)
    largest = sum(count * np.log(count / sites) for count in counts if count)
    average = np.log(6) + sum(sp.loggamma(count + 1.0) for count in counts) - sp.loggamma(sites + 4.0)
    return float(largest - average)


assert close(column_price([2500] * 4) - column_price([25] * 4), 1.5 * np.log(100), atol=0.1)
solved("7b.2", price=column_price)

# %% [markdown]
# **Exercise 7b.3 (hard).** Shuffles that keep longer words have less freedom. Write `all_shuffles(block, order)`,
# which returns the set of all strings with the block's first `order` letters and its counts of words of
# `order + 1` letters. It must be quick for 30 letters at order 3, so it cannot try every string. How much
# evidence can a block give once it is its own only shuffle?


# %% tags=["answer"]
def all_shuffles(block, order):
    return ...


# %% tags=["check"]
check("7b.3", all_shuffles=all_shuffles)


# %% tags=["solution"] jupyter={"source_hidden": true, "outputs_hidden": true}
# Spend the block's words one at a time, each overlapping the last. A walk that spends them all is a shuffle.
# A block that is its own only shuffle has an evidence of exactly 1: a high order costs power.
def walks(block, order):
    def finish(text, unspent):
        if not unspent:
            yield text
        for step in set(unspent):
            if text.endswith(step[:-1]):
                at = unspent.index(step)
                yield from finish(text + step[-1], unspent[:at] + unspent[at + 1 :])

    return set(finish(block[:order], [block[at : at + order + 1] for at in range(len(block) - order)]))


solved("7b.3", all_shuffles=walks)

# %% [markdown]
# ## Further reading
#
# - J. Besag and P. Clifford, "Sequential Monte Carlo p-values", *Biometrika* 78 (1991). How a permutation test can
#   stop as soon as the noise has done as well as the data, as the library's does.
# - V. Vovk and R. Wang, "E-values: calibration, combination and applications", *Annals of Statistics* 49 (2021).
#   Statistics with a mean of 1 under the null, and why they can be averaged where p-values cannot.
# - T. L. Bailey, "STREME: accurate and versatile sequence motif discovery", *Bioinformatics* 37 (2021). A motif
#   finder that also compares with shuffles or controls, and pays for its search by holding sequences out.
