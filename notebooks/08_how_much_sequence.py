# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 8. How much sequence to find a motif
#
# You are about to collect DNA in which one base in a thousand starts a binding site. How many sites must the sample hold before a search, told only the motif's width, will find the motif: five, fifty or five thousand? Guess for CTCF, which is 15 bases wide, and for ZNF354C, which is 6. The paper's rule cannot tell us, as [notebook 6b](06b_why_scaling_fails.ipynb) showed. Here we build one that can.
#
# **Goals.** Measure the evidence that a base carries, and find its two limits. Measure what a search achieves on noise. Join the two into a rule, see it fail, and mend it. Know which parts are derived, which are heuristic and which are fitted.
#
# **Prerequisites.** The likelihood ratio $Z/Z_0$ from [notebook 2](02_hard_rods.ipynb), the search from [notebook 7](07_fitting_a_motif.ipynb), and its test from [notebook 7b](07b_is_there_a_motif.ipynb).
#
# **Time.** About 70 minutes.
#
# **Verified here.** The divergence and its weak limit, against sums over every short sequence. Its strong limit, against the exact value for JASPAR motifs. What a fitted background leaves of it, against a direct search. The rule, against fits of simulated DNA.

# %%
from itertools import product

import matplotlib.pyplot as plt
import numpy as np
import sympy as sp

from hmmlib import MarkovBackground, SiteModel, data, fit_motif, sequence_needed
from hmmlib.derivation import Formulas, claim, close, equal, prove, same, show, table, that, verified
from hmmlib.exercises import check, solved
from hmmlib.formulas import planning
from hmmlib.plots import COLOURS, use_style
from hmmlib.reference import sites as reference

use_style()
formulas = Formulas("planning", notebook="08_how_much_sequence")


def model_of(name, density, both_strands=True):
    return SiteModel(data.motif(name).pwm, density, both_strands=both_strands)


# %% [markdown]
# ## The evidence in one base
#
# The evidence for a motif is the log of the likelihood ratio $r=P(S)/P_\text{background}(S)=Z/Z_0$. If the
# motif is really there, $\log r$ grows in proportion to the length. Its mean per base is the **divergence**,
# in the sense of Kullback and Leibler, of the model from the background:
#
# $$K=\lim_{L\to\infty}\frac{\mathbb E_\text{model}[\log r]}{L}.$$
#
# A mean over the model is a mean over the background with the extra factor $r$. The background's mean of $r$ is 1, so subtracting $r-1$ changes nothing. With $\Delta=r-1$, what is left to average is $\phi(\Delta)=r\log r-(r-1)$. It is never negative, so nothing cancels in the sum, however small $K$ is.

# %%
Delta = sp.Symbol("Delta", real=True)
phi = (1 + Delta) * sp.log(1 + Delta) - Delta
show(r"\phi(\Delta) =", sp.series(phi, Delta, 0, 4))

# %% [markdown]
# To state this in general, number the $J$ possible records, and let $P_j$ be the background's probability of each and $r_j$ its ratio. Both $P$ and $Pr$ sum to 1, and that is all that the identity needs.

# %% jupyter={"source_hidden": true}
formulas.export(
    "divergence_term",
    phi,
    equation="replacing (40)",
    doc="For a likelihood ratio of 1 + excess, the term whose mean over the background is the divergence.",
    excess=(Delta, -0.999, 1e6),
)
toy = np.array([[0.7, 0.1, 0.1, 0.1], [0.1, 0.6, 0.2, 0.1]])
records = ["".join(letters) for letters in product("ACGT", repeat=4)]
chances = np.array([reference.enumerate_likelihood(record, toy, 0.1) for record in records])
ratios = chances * 4**4

j, J = sp.Symbol("j", integer=True), sp.Symbol("J", positive=True, integer=True)
P, ratio = sp.IndexedBase("P", positive=True), sp.IndexedBase("r", positive=True)


def over_records(term):
    return sp.Sum(P[j] * term, (j, 1, J))


claim(
    "new",
    "The divergence as a mean over background",
    "holds",
    printed=prove(
        equal(over_records(ratio[j] * sp.log(ratio[j])), over_records(phi.subs(Delta, ratio[j] - 1))),
        given=[equal(over_records(1), 1), equal(over_records(ratio[j]), 1)],
    ),
    also=close(planning.divergence_term(ratios - 1).mean(), chances @ np.log(ratios), "the two means"),
    method="Cross-checked on every record of four bases, for a motif of width 2 on both strands.",
    note="Per base, this mean replaces the distance (40) of the 2011 paper.",
)

# %% [markdown]
# Half of the paper's squared distance (40) is a parabola, meant to match $K$ where the energies vanish. Real motifs are far from there, so we keep $K$ whole. `model.divergence()` computes it from short blocks of DNA. It plants a site in most of them and weights them back, so rare sites cost no more than common ones. The plain way is to sample a million bases and divide. Here are both, with one site in a hundred bases.

# %%
rows = []
for name in ("ZNF354C", "ZNF384", "CTCF", "REST"):
    model = model_of(name, 1e-2)
    exact, sampled = model.divergence(), model.log_likelihood_ratio(model.sample(10**6, seed=0)) / 10**6
    assert close(sampled, exact, rtol=0.05)
    rows.append([name, model.width, f"{exact / 1e-2:.1f}", f"{sampled / 1e-2:.1f}"])
table(["Motif", "Width", r"$K/\rho$, nats per site", "From a million bases"], rows)

# %% [markdown]
# ## Two limits
#
# $K$ has no closed form, but both of its ends do. Take one strand and independent background bases.
#
# **The weak limit: sites lost among chance matches.** When the density is low enough, $r$ stays near 1, and
# $\phi$ is $\Delta^2/2$. To first order the fugacity equals the density, so we need only the slope of
# $r=Z/Z_0$ at $z=0$. We build it from the placements, for a motif of two columns in four bases.

# %%
z, rho = sp.symbols("z rho", positive=True)
w = sp.symbols("w_0:3")


def ratio_slope(length):
    """dr/dz at z = 0, in terms of the weights of a record's windows."""
    Z = sum(z ** len(starts) * sp.prod(w[s] for s in starts) for starts in reference.placements(length, 2))
    return sp.diff(Z / Z.subs(dict.fromkeys(w, 1)), z).subs(z, 0)


show(r"\Delta \approx", rho * ratio_slope(4))

# %% [markdown]
# Each window adds $\rho\,(w-1)$, whose mean over the background is zero. Squaring gives products of two such terms. Windows that share no base are independent and drop out. For two windows $d$ apart, each shared base is read by two columns, and the background's mean of the product of their weights is
#
# $$\chi_d=\prod_i\sum_\alpha\frac{q_{i\alpha}\,q_{i+|d|,\alpha}}{p_\alpha}.$$
#
# So we expect each further base to add $\tfrac12\rho^2\sum_{|d|<\ell}(\chi_d-1)$.


# %%
def weak_limit(q, p, density):
    def overlap(d):
        return np.prod((np.array(q[: len(q) - d]) * q[d:] / p).sum(axis=1))

    return density**2 / 2 * sum(overlap(abs(d)) - 1 for d in range(1 - len(q), len(q)))


# %% [markdown]
# To check it, sympy sums $\Delta^2/2$ over every record of four bases, and of three, and takes the difference. We also try two real motifs, at a density far below any real one.

# %% jupyter={"source_hidden": true}
p = [sp.Rational(k, 10) for k in (1, 2, 3, 4)]
q = [[*free, 1 - sum(free)] for free in (sp.symbols(f"q_{i}A q_{i}C q_{i}G") for i in (1, 2))]


def weak_evidence(length):
    """The background's mean of (r - 1)^2 / 2, to second order in the density."""
    free, total = [*q[0][:3], *q[1][:3]], 0
    weights = {(a, b): sp.Poly(q[0][a] * q[1][b] / (p[a] * p[b]), *free) for a in range(4) for b in range(4)}
    slope = sp.Poly(ratio_slope(length), *w)
    for bases in product(range(4), repeat=length):
        windows = zip(w, bases, bases[1:], strict=False)
        excess = sum(weights[a, b] * slope.coeff_monomial(each) for each, a, b in windows)
        total += (excess + slope.coeff_monomial(1)) ** 2 * sp.prod(p[a] for a in bases)
    return rho**2 * total.as_expr() / 2


rare = [model_of(name, 1e-9, both_strands=False) for name in ("ZNF354C", "ZNF384")]
claim(
    "new",
    "The divergence of rare sites",
    "holds",
    printed=[
        r"K \to \frac{\rho^2}{2}\sum_{|d|<\ell}(\chi_d-1)\quad(\rho\to0)",
        r"\chi_d=\prod_i\sum_\alpha\frac{q_{i\alpha}\,q_{i+|d|,\alpha}}{p_\alpha}",
    ],
    steps=same(weak_evidence(4) - weak_evidence(3), weak_limit(q, p, rho), "width 2"),
    also=close(
        [m.divergence() / weak_limit(m.pwm, 0.25, m.density) for m in rare],
        1,
        "two JASPAR motifs",
        rtol=0.03,
    ),
    method="Symbolically over all records of 3 and 4 bases, for any motif of width 2; and against the exact divergence of two JASPAR motifs at a density of $10^{-9}$.",
    note="For one strand and independent background bases. It has the paper's $\\rho^2$, but a product over columns where (40) has a sum.",
)

# %% [markdown]
# This is the paper's $\rho^2$. But $\chi_0$ is a product over the columns, where (40) is a sum: every sharp column multiplies the evidence by nearly four. The terms with $d\ne0$ matter for a motif that resembles its own shifts.
#
# **The strong limit: sites recognised on sight.** The likelihood is a sum over placements, so it is at least
# the term of the true one. For each site that term gains the specificity of [notebook 3b](03b_hidden_sites.ipynb),
# $R_\text{seq}=\sum_{i\alpha}q_{i\alpha}\log(q_{i\alpha}/p_\alpha)$, which is the total height of its logo, in
# nats. It pays for saying where the sites are: at each base outside a site, the entropy of the choice whether
# to enter one, which is made at the rate $a=\rho/(1-\ell\rho)$.

# %%
a, R_seq, ell = sp.symbols(r"a R_\text{seq} ell", positive=True)
choice = -a * sp.log(a) - (1 - a) * sp.log(1 - a)
floor = rho * R_seq - (1 - ell * rho) * choice.subs(a, rho / (1 - ell * rho))
leading = sp.series(sp.expand_log(floor / rho, force=True), rho, 0, 1).removeO()
show(r"K/\rho \gtrsim", leading)

# %% [markdown]
# Now each site brings a fixed number of nats, less $\log(1/\rho)$ for its address. The figure puts both limits beside the exact $K$.

# %% jupyter={"source_hidden": true} alt="Evidence per site against density for three motifs. The exact points lie on the straight line of the weak limit where sites are rare and the motif is faint, and on the flattening curve of the strong limit where sites are dense and the motif is specific."
strong_limit = sp.lambdify((R_seq, ell, rho), floor)
densities, fine, gaps = np.geomspace(1e-8, 1e-2, 4), np.geomspace(1e-8, 1e-2, 200), {}
figure, axes = plt.subplots(1, 3, figsize=(7.6, 3), sharey=True)
for name, ax in zip(["ZNF354C", "RELA", "REST"], axes, strict=True):
    pwm = data.motif(name).pwm
    specificity = (pwm * np.log(np.where(pwm > 0, 4 * pwm, 1))).sum()
    exact = np.array([model_of(name, d, both_strands=False).divergence() for d in densities])
    gaps[name] = 1 - strong_limit(specificity, len(pwm), densities) / exact
    ax.loglog(fine, weak_limit(pwm, 0.25, fine) / fine, label="weak limit")
    ax.loglog(fine, strong_limit(specificity, len(pwm), fine) / fine, label="strong limit")
    ax.loglog(densities, exact / densities, "o", color="black", label="exact")
    ax.set_title(rf"{name}, $R_\mathrm{{seq}}$ = {specificity:.0f} nats")
    ax.set(xlabel="density (sites per base)", ylim=(1e-3, 30))
axes[0].set_ylabel(r"evidence $K/\rho$ (nats per site)")
axes[2].legend(loc="lower right")
plt.show()

# %% [markdown]
# ZNF354C follows the weak limit, and REST the strong one from $10^{-4}$ up. RELA crosses from one to the
# other.

# %% jupyter={"source_hidden": true}
claim(
    "new",
    "The divergence of recognisable sites",
    "holds",
    printed=[
        r"K \ge \rho R_\text{seq} + (1-\ell\rho)\left[a\log a+(1-a)\log(1-a)\right]",
        r"\approx\rho\,(" + sp.latex(leading) + ")",
    ],
    steps=prove(sp.log(sp.Sum(P[j], (j, 1, J))) >= sp.log(P[1]), name="a sum is at least one of its terms"),
    also=that(
        np.array(list(gaps.values())) > -0.02,
        "the bound lies under the exact value, to its sampling error of 2%",
    )
    & that(gaps["REST"][-2:] < 0.05, "for REST it is within 5% from a density of 1e-4 up"),
    method="Keeping the true placement alone; compared with the exact divergence of three JASPAR motifs at four densities.",
    note="For one strand. A strong motif needs a nearly fixed number of sites, so the length goes as $1/\\rho$ and not as $1/\\rho^2$.",
)

# %% [markdown]
# The regimes meet near $\rho=e^{-R_\text{seq}}$, where true sites are as common as chance matches. At the densities of real data many motifs are in between. So the library uses the exact $K$, and neither limit.
#
# ## What noise achieves
#
# How much evidence is enough? In a regular problem the best fit to noise gains half a nat per parameter, about $3\ell/2$. Notebook 7b showed that a search gains far more: with no motif present, every matrix is as true as every other, and the search takes the luckiest. We know no formula for the gain, and it depends on how hard the search tries. So we measure it, with `fit_motif` itself.

# %%
uniform, widths = MarkovBackground([1, 1, 1, 1]), np.array([6, 12, 18])
noise = [
    [fit_motif(uniform.sample(3000, seed=[k, run]), k).log_likelihood_ratio for run in range(3)]
    for k in widths
]

# %% jupyter={"source_hidden": true} alt="The best log-likelihood ratio on random DNA against the width. The fits lie under the fitted threshold, by more as the width grows, and climb about twice as steeply as half a nat per parameter and four times as steeply as the paper's line."
rest = data.motif("REST").pwm
thresholds = [sequence_needed(SiteModel(rest[:k], 1e-3)).terms(3000)["threshold"] for k in widths]
assert close(np.median(noise, axis=1), thresholds, rtol=0.35)
assert np.all(np.median(noise, axis=1) < thresholds)
span = np.arange(5, 20)
plt.plot(widths, thresholds, label="threshold $T$ for p < 0.05 (fitted)")
plt.plot(span, (3 * span + 1) / 2, label="half a nat per parameter")
plt.plot(span, 3 * span / 4, label="the paper's (39)")
plt.plot(widths.repeat(3), np.ravel(noise), ".", color="black", label="fits to 3,000 random bases")
plt.gca().set(xlabel=r"width $\ell$ (bases)", ylabel="best log-likelihood ratio (nats)", xticks=span[1::2])
plt.legend()
plt.show()

# %% [markdown]
# Each further column earns noise three to four nats, several times what (39) asks for: its squared distance
# $3\ell/2$ is twice a log-likelihood ratio, so it stands for $3\ell/4$ nats. The upper line is the **threshold**
# $T$, fitted to thousands of such searches. Noise exceeds it 3% of the time, and a search that just reaches
# it passes the permutation test half of the time.
#
# ## A first rule, and a motif that breaks it
#
# $L$ bases supply $LK$ nats, and the test asks for $T$. So a motif should be reported half of the time when $LK=T$. We try that on ZNF384, whose site is nearly a run of A, with one site in a hundred bases. To be generous, we give the search twice what the rule asks for.

# %%
run_of_a = sequence_needed(model_of("ZNF384", 1e-2))
terms = run_of_a.terms(1500)
assert 1500 * terms["divergence"] > 2 * terms["threshold"]


def reports(model, length, runs=6):
    """Whether `fit_motif` reports a motif, in each of several samples."""
    samples = (model.sample(length, seed=[length, run]) for run in range(runs))
    return [fit_motif(sample, model.width).significant for sample in samples]


reported = reports(run_of_a.model, 1500)
assert np.mean(reported) < 0.5
table(
    ["Bases", "$LK$", "$T$", "Reported"],
    [[1500, round(1500 * terms["divergence"]), round(terms["threshold"]), f"{sum(reported)} of 6"]],
)

# %% [markdown]
# It fails. The rule assumed that the search compares the true motif with the true background. But the search knows neither, and must learn both from the sample. Learning the background loses evidence, and learning the motif gains some. We take them in turn.
#
# ## The background takes a share
#
# Before it looks for a motif, the search fits a Markov chain of order 2 to all the data, sites included. What does that chain learn from DNA that holds ZNF384? The true background has A after AA one time in four.

# %%
million = run_of_a.model.sample(10**6, seed=0)
chain = MarkovBackground.fit(million, 2)
chain_gain = (chain.log_likelihood(million) - uniform.log_likelihood(million)) / 10**6
assert close(chain_gain, terms["absorbed"], rtol=0.05)
table(
    ["Chance of A after AA", "The chain's gain over $K$"],
    [[f"{chain.transitions[0, 0]:.2f}", f"{chain_gain / terms['divergence']:.0%}"]],
)

# %% [markdown]
# The chain has become fond of runs of A. It has no sites, and yet it explains over half of what the sites do to the DNA. That part is no longer news when the search meets it. Call the chain's gain per base $A$, the **absorbed** part of $K$. The library computes it exactly, from the model's frequencies of three-letter words; Exercise 8.3 does so for two letters.
#
# You might guess that $K-A$ is left for the motif. It gets less, and a picture shows why.
#
# In the weak limit a divergence is the mean of $\Delta^2/2$. List the $\Delta$ of every record as one long vector, and the divergence is half its squared length. So the motif's signal is an arrow of length $\sqrt{2K}$. The chain can imitate only certain directions, which we draw as the horizontal axis. Fitting it removes the arrow's horizontal part, of length $\sqrt{2A}$, and leaves the vertical part in the data.

# %% jupyter={"source_hidden": true} alt="A slanted arrow, the motif's signal, is split into a horizontal arrow that the chain absorbs and a vertical arrow that is left. A dotted perpendicular from the tip of the vertical arrow meets the slanted one less than half way along."
tip = np.sqrt([terms["absorbed"], terms["divergence"] - terms["absorbed"]] / np.array(terms["divergence"]))
foot = tip * tip[1] ** 2
figure, ax = plt.subplots(figsize=(4.6, 3.2))
for end, colour in [(tip, "blue"), (tip * [1, 0], "grey"), (tip * [0, 1], "vermilion")]:
    ax.annotate("", end, (0, 0), arrowprops=dict(arrowstyle="-|>", color=COLOURS[colour], lw=2, shrinkB=0))
ax.plot([0, foot[0]], [tip[1], foot[1]], ":o", color="black", markevery=[1])
ax.text(*tip, " the motif's\n signal", va="center")
ax.text(tip[0] / 2, -0.03, "absorbed by the chain", ha="center", va="top")
ax.text(-0.03, tip[1] / 2, "left in\nthe data", ha="right", va="center")
ax.text(*foot - [-0.03, 0.03], "the nearest that\nthe motif can come", va="top")
ax.set(xlim=(-0.25, 1.05), ylim=(-0.1, 0.75), aspect="equal")
ax.axis("off")
plt.show()

# %% [markdown]
# The motif must now explain the vertical arrow. But adding sites always moves the prediction along the slanted one: more runs of A come with them, although the chain has supplied those already. All that the search can choose is how far to go, by taking $t$ times the true density.
#
# Without sites, the model misses the data by the whole vertical arrow. With them, it misses by the distance from that arrow's tip to the point $t$ along the slanted one. Each miss costs half its square, and the evidence is the difference.

# %%
K, A, L, t = sp.symbols("K A L t", positive=True)
signal = sp.Matrix([sp.sqrt(2 * A), sp.sqrt(2 * (K - A))])
left = sp.Matrix([0, signal[1]])
miss = left - t * signal
gained = sp.collect(sp.expand((left.dot(left) - miss.dot(miss)) / 2), t)
show(r"\text{evidence per base} =", gained)

# %% [markdown]
# That is a parabola in $t$, and the search finds its top, which is the dot in the picture. We then ask for the length at which the evidence reaches a given $\Lambda$.

# %%
needed = sp.Symbol(r"\Lambda", positive=True)
(best,) = sp.solve(gained.diff(t), t)
usable = sp.factor(gained.subs(t, best))
length_needed = needed / usable
show("t =", best, r",\qquad K_\text{usable} =", usable, r",\qquad L =", length_needed)

# %% [markdown]
# So the share $1-A/K$ is paid twice: once because the data hold less, and once because the motif fits badly what they hold. For ZNF384 under a fifth of $K$ remains, which is why the first rule failed. We check the formula on a case small enough to sum, by trying many densities and keeping the best.


# %% jupyter={"source_hidden": true}
def word_chances(columns):
    return np.einsum("a,b,c,d->abcd", *columns)


formulas.export(
    "length_to_detect",
    length_needed,
    equation="replacing (39)",
    doc="The bases that supply `evidence` nats, when the fitted background has absorbed part of the divergence.",
    evidence=(needed, 0, 1000),
    divergence=(K, 1, 10),
    absorbed=(A, 0, 0.99),
)
assert planning.length_to_detect(1, terms["divergence"], terms["absorbed"]) * terms["divergence"] > 5
# A record is one window of four bases, and a site one time in a million. The fitted letters are independent.
site = np.array([toy[0], toy[1], toy[0], toy[0]])
flat, words = 4.0**-4, (1 - 1e-6) * 4.0**-4 + 1e-6 * word_chances(site)
fitted = word_chances((1 - 1e-6) / 4 + 1e-6 * site)
whole, absorbed = (flat * planning.divergence_term(each / flat - 1).sum() for each in (words, fitted))
found = max(
    (words * np.log1p(d * (word_chances(site) / fitted - 1))).sum() for d in np.linspace(0, 1e-6, 201)
)
claim(
    "new",
    "The evidence that a fitted background leaves",
    "holds",
    printed=r"K_\text{usable} \to \frac{(K-A)^2}{K}\quad(\rho\to0)",
    steps=[prove(gained <= usable), same(gained.subs(t, best), (K - A) ** 2 / K)],
    also=close(
        planning.length_to_detect(1, whole, absorbed) * found, 1, "formula over direct search", rtol=2e-3
    ),
    method="A projection: no density gains more, and the best gains this. Cross-checked by summing over all words for a single window of width 4.",
    note="$A$ is the part of the divergence $K$ that a background fitted without the motif imitates. Away from the weak limit the formula is a heuristic.",
)

# %% [markdown]
# ## The fitted matrix beats the true one
#
# The second effect helps. Take a column in which all four letters are equally likely, so that it carries no evidence at all. Four sites happen to show A, A, A and C there. The fit counts them, adds a pseudocount $c=\tfrac14$ to each letter, and believes that A has the chance $3.25/5=0.65$. Scored on those same four sites, it gains $3\log(0.65/0.25)=2.9$ nats from pure luck.
#
# In general, let a letter be expected $\nu$ times among the sites, and seen $k$ times. Its estimate is too large by the factor $(k+c)/\nu$, which enters the likelihood $k$ times.

# %%
count, nu, c = sp.symbols("k nu c", positive=True)
count_gain = count * sp.log((count + c) / nu)
show(r"\text{gain} =", count_gain)

# %% [markdown]
# Dividing by the column's total takes away a term of the same form, with $4c$ for $c$. Averaging over Poisson counts and adding up the columns gives the **gain** $G$ of the fitted matrix over the true one.

# %% jupyter={"source_hidden": true}
formulas.export(
    "count_gain",
    count_gain,
    equation="replacing (39)",
    doc="The log-likelihood that a count gains when its own value, plus a pseudocount, replaces its mean.",
    count=(count, 0, 1000),
    expected=(nu, 1e-12, 1000),
    pseudocount=(c, 0.01, 4),
)
# One column with four sites expected, summed over its four counts together.
counts = np.indices((18,) * 4).reshape(4, -1).T
factorials = np.cumprod(np.r_[1.0, 1:18])
poisson = (np.exp(-4 * toy[1]) * (4 * toy[1]) ** counts / factorials[counts]).prod(axis=1)
counted = (counts + 0.25) / (counts + 0.25).sum(axis=1, keepdims=True)
one_column = sequence_needed(SiteModel(toy[1:], 1e-2)).terms(400)["gain"]
assert close(one_column, poisson @ (counts * np.log(counted / toy[1])).sum(1), rtol=1e-3)

plans = {name: sequence_needed(model_of(name, 1e-3)) for name in ("CTCF", "ZNF354C")}
table(
    ["Motif", "$G$ with 8 sites (nats)", "with 64"],
    [[name, *(round(plan.terms(1000 * n)["gain"]) for n in (8, 64))] for name, plan in plans.items()],
)

# %% [markdown]
# CTCF has many uncertain columns, and so much room for luck. The columns of ZNF354C are nearly certain: it has nothing to gain, and loses by the pseudocounts.
#
# ## The rule for detection
#
# The usable evidence, with the help of $G$, must reach $T$. If the sites were known, that would read $LK_\text{usable}=T-G$. They are not, which changes it in three ways.
#
# Lucky counts help only as far as the search can tell which windows are sites. A site carries $K/\rho$ nats, so we keep the share $h=K/(K+\rho)$ of $G$: nearly all for a site that stands out, and nearly none for one that is lost among chance matches. The search also gains by choosing which windows to count. And sites that stand out teach the fitted chain their words, at a cost that $A$ does not wholly cover. We have no formula for these two, so we lower $T$ by a factor $\beta$, take $\delta$ nats off $G$, and fit both to simulations.
#
# This is our replacement for (39)-(40). The motif is reported half of the time when
#
# $$L\,\frac{(K-A)^2}{K}=\Lambda=\beta\,T-h\,(G-\delta).$$
#
# | Part | Standing |
# |:--|:--|
# | $K$ and $A$ | **Derived**, and computed from the exact model: either number of strands, any background, any self-overlap. |
# | $(K-A)^2/K$ | Derived in the weak limit. Using it at every density is **heuristic**. |
# | $G$ | Derived for known sites. Its share $h$ for hidden ones is **heuristic**. |
# | $T$ | **Fitted** to our search on noise. Another search would need its own. |
# | $\beta$ and $\delta$ | **Fitted** to our search on 48 planted motifs. |
#
# `sequence_needed` solves this for $L$. We put its answer to the test, on ZNF384 again and on CTCF: sample half that length and twice that length, and count how often `fit_motif` reports a motif.

# %%
trials = [run_of_a, plans["CTCF"].at_density(3e-3)]
shares = [
    np.mean([reports(plan.model, int(multiple * round(plan.to_detect, -2))) for plan in trials])
    for multiple in (0.5, 2)
]
table(["Length", "Half the plan", "Twice the plan"], [["Reported", *(f"{share:.0%}" for share in shares)]])

# %% jupyter={"source_hidden": true}
at_plan = run_of_a.terms()
values = {
    K: at_plan["divergence"],
    A: at_plan["absorbed"],
    needed: at_plan["evidence"],
    L: run_of_a.to_detect,
}
claim(
    "new",
    "The length needed to detect a motif",
    "holds",
    printed=sp.Eq(L * usable, needed),
    test=lambda rule: close(*(float(side.subs(values)) for side in rule.args), rtol=1e-3),
    also=that(
        [shares[0] < 0.35, shares[1] > 0.65],
        "the fit succeeds in under 35% of runs at half the length, and over 65% at twice it",
    ),
    method="The plan for ZNF384 solves it. Then 24 fits to simulated DNA, for two JASPAR motifs. The manual reports 80 others, which no constant was fitted on.",
    note=r"An empirical rule that replaces (39)-(40) of the 2011 paper. In $\Lambda=\beta T-h(G-\delta)$, the threshold $T$ and the constants $\beta$ and $\delta$ are fitted to this library's search.",
)

# %% [markdown]
# Here, then, are the two motifs that you guessed for, at one site in a thousand bases.

# %% jupyter={"source_hidden": true}
assert plans["CTCF"].paper > 10 * plans["CTCF"].to_detect
assert plans["ZNF354C"].paper < plans["ZNF354C"].to_detect
table(
    ["Motif", "Sites to detect", "Sites by the paper's rule"],
    [
        [name, *(int(float(f"{1e-3 * bases:.2g}")) for bases in (plan.to_detect, plan.paper))]
        for name, plan in plans.items()
    ],
)

# %% [markdown]
# The wide motif needs fewer sites, although its threshold is higher, because each of its sites stands out. The paper's rule puts the two the other way round.
#
# ## What this notebook verified
#
# The evidence for a motif grows by $K$ nats a base. That is proportional to $\rho^2$ only while sites are lost among chance matches, and nearly proportional to $\rho$ once they stand out. A fitted background takes a share of it. A motif is detected when what remains beats what the same search finds in noise, a level that we measured and did not derive. [Notebook 8b](08b_how_much_to_estimate.ipynb) asks how much more it takes to know the motif well.

# %%
verified()

# %% [markdown]
# ## Exercises
#
# **Exercise 8.1 (routine).** Let the sites of a strong motif lie on either strand with equal chances, at the same total density. The motif looks nothing like its reverse complement. Set `per_site` to the leading terms of $K/\rho$ in the strong limit, as a formula in `R_seq` and `rho`. Then compare with `divergence` for REST.

# %% tags=["answer"]
per_site = ...

# %% tags=["check"]
check("8.1", per_site=per_site)

# %% tags=["solution"] jupyter={"source_hidden": true, "outputs_hidden": true}
# A site's address now includes its strand, which costs one bit: log 2 nats.
one, two = (model_of("REST", 1e-3, both).divergence() / 1e-3 for both in (False, True))
assert close(one - two, np.log(2), rtol=0.25)
solved("8.1", per_site=leading - sp.log(2))

# %% [markdown]
# **Exercise 8.2 (moderate).** Shrink a motif towards its background, as $q\to p+t\,(q-p)$. The weak limit then begins with a term in $\rho^2t^2$. Write `faint_limit(pwm, background)`, which returns that term's coefficient, for an array of any number of columns by four letters and an array of four probabilities. Which result of notebook 6b is this, and what does it mean for a search that fits its own background?


# %% tags=["answer"]
def faint_limit(pwm, background):
    return ...


# %% tags=["check"]
check("8.2", faint_limit=faint_limit)


# %% tags=["solution"] jupyter={"source_hidden": true, "outputs_hidden": true}
# Each factor of chi_d is 1 + t^2 sum (q_i - p)(q_{i+d} - p) / p. Adding over i and d pairs every column with
# every other, which makes a square. So only the shift in base composition survives. It has three free
# components: the rank 3 of notebook 6b. A fitted background absorbs all of it, so a faint motif is first seen
# at order t^4.
def composition_shift(pwm, background):
    return ((pwm - background).sum(axis=0) ** 2 / background).sum() / 2


shrunk = [[p[k] + t * (each[k] - p[k]) for k in range(4)] for each in q]
second_order = sp.expand(weak_limit(shrunk, p, rho)).coeff(t, 2)
assert same(second_order, rho**2 * composition_shift(np.array(q), np.array(p)))
solved("8.2", faint_limit=composition_shift)

# %% [markdown]
# **Exercise 8.3 (hard).** Write `absorbed_by_pairs(pwm, density)`, which returns the exact $A$, in nats per base, when the fitted chain has order 1. The sites lie on one strand of a long record, whose true background is uniform. Find the frequency of each pair of neighbouring letters first, and remember that a site is always followed by a background base.


# %% tags=["answer"]
def absorbed_by_pairs(pwm, density):
    return ...


# %% tags=["check"]
check("8.3", absorbed_by_pairs=absorbed_by_pairs)


# %% tags=["solution"] jupyter={"source_hidden": true, "outputs_hidden": true}
def pair_divergence(pwm, density):
    # Each site, with the background base on either side, makes width + 1 pairs. All others are background.
    padded = np.pad(pwm, ((1, 1), (0, 0)), constant_values=0.25)
    pairs = density * padded[:-1].T @ padded[1:] + (1 - (len(pwm) + 1) * density) / 16
    # The best chain's transitions are the pairs' conditional frequencies, where the truth has 1/4.
    return (pairs * np.log(4 * pairs / pairs.sum(axis=1, keepdims=True))).sum()


solved("8.3", absorbed_by_pairs=pair_divergence)

# %% [markdown]
# ## Further reading
#
# - T. D. Schneider, G. D. Stormo, L. Gold and A. Ehrenfeucht, *Information content of binding sites on nucleotide sequences*, Journal of Molecular Biology 188, 415 (1986). It measures the specificity of real sites, which is the first term of our strong limit.
# - R. B. Davies, *Hypothesis testing when a nuisance parameter is present only under the alternative*, Biometrika 74, 33 (1987). Our matrix is such a parameter, since it means nothing when the density is zero. Read it for how to test when the chi-square law fails in this way.
