# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 8. How much sequence
#
# You are about to collect DNA in which one base in a thousand starts a binding site. How many sites must the sample hold before a search, told only the motif's width, will find the motif: five, fifty or five thousand? And how many before its probabilities are known to within 0.02? Guess for CTCF, which is 15 bases wide, and for ZNF354C, which is 6. The paper's rule cannot tell us, as [notebook 6](06_scaling_relation.ipynb) showed. Here we build one that can.
#
# **Goals.** Measure the evidence that a base carries, and find its two limits. Measure what a search achieves on noise. Join the two into a rule for detection, and turn the Fisher information into a rule for estimation. Know which parts are derived, which are heuristic and which are fitted.
#
# **Prerequisites.** The likelihood ratio $Z/Z_0$ from [notebook 2](02_hard_rods.ipynb), the Cramér-Rao bound from [notebook 3](03_fisher_information.ipynb), and the search from [notebook 7](07_fitting_a_motif.ipynb).
#
# **Time.** About 75 minutes, and 15 more for the last section, which may be skipped.
#
# **Verified here.** The divergence and its weak limit, against sums over every short sequence. Its strong limit, against the exact value for JASPAR motifs. The error of a counted matrix, against the binomial sum. Both rules, against searches and fits of simulated DNA.

# %%
from itertools import product

import matplotlib.pyplot as plt
import numpy as np
import sympy as sp

from hmmlib import MarkovBackground, SiteModel, data, fit_motif, sequence_needed
from hmmlib.derivation import Formulas, claim, close, equal, prove, same, show, slider, table, that, verified
from hmmlib.formulas import planning
from hmmlib.plots import COLOURS, use_style
from hmmlib.reference import sites as reference

use_style()
PSEUDOCOUNT = 0.25  # as in notebook 7
formulas = Formulas("planning", notebook="08_how_much_sequence")


def model_of(name, density, both_strands=True):
    return SiteModel(data.motif(name).pwm, density, both_strands=both_strands)


# %% [markdown]
# ## The evidence in one base
#
# The evidence for a motif is the log of the likelihood ratio $R=P(S)/P_\text{background}(S)=Z/Z_0$. If the
# motif is really there, $\log R$ grows in proportion to the length. Its mean per base is the **divergence**,
# in the sense of Kullback and Leibler, of the model from the background:
#
# $$K=\lim_{L\to\infty}\frac{\mathbb E_\text{model}[\log R]}{L}.$$
#
# Half of the paper's squared distance (40) is a parabola, meant to match this quantity where the energies
# vanish. Real motifs are far from there, so we keep $K$ whole.
#
# A mean over the model is a mean over the background with the extra factor $R$. The background's mean of $R$ is 1, so subtracting $R-1$ changes nothing. With $\Delta=R-1$, what is left to average is $\phi(\Delta)=R\log R-(R-1)$. It is never negative, so nothing cancels in the sum, however small $K$ is.

# %%
Delta = sp.Symbol("Delta", real=True)
R = 1 + Delta
phi = R * sp.log(R) - (R - 1)
show(r"\phi(\Delta) =", phi, "=", sp.series(phi, Delta, 0, 4))
formulas.export(
    "divergence_term",
    phi,
    equation="replacing (40)",
    doc="For a likelihood ratio of 1 + excess, the term whose mean over the background is the divergence.",
    excess=(Delta, -0.999, 1e6),
)

# %% [markdown]
# Number the $J$ possible records, and let $P_j$ be the background's probability of each and $R_j$ its ratio. Both $P$ and $PR$ sum to 1, and that is all that the identity needs. We also try it on all 256 records of four bases.

# %% jupyter={"source_hidden": true}
toy = np.array([[0.7, 0.1, 0.1, 0.1], [0.1, 0.6, 0.2, 0.1]])
records = ["".join(letters) for letters in product("ACGT", repeat=4)]
chances = np.array([reference.enumerate_likelihood(record, toy, 0.1) for record in records])
ratios = chances * 4**4

j, J = sp.Symbol("j", integer=True), sp.Symbol("J", positive=True, integer=True)
P, ratio = sp.IndexedBase("P", positive=True), sp.IndexedBase("R", positive=True)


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
# `model.divergence()` takes this mean for a long record. It draws short blocks of DNA, plants a site in most of them, and weights them back, so rare sites cost no more than common ones. The plain way is to sample a million bases and divide. The two should agree.

# %%
NAMES = ["ZNF354C", "ZNF384", "RELA", "CTCF", "REST"]
rows = []
for name in NAMES:
    model = model_of(name, 1e-2)
    sampled = model.log_likelihood_ratio(model.sample(10**6, seed=0)) / 10**6
    exact = model.divergence()
    assert close(sampled, exact, rtol=0.05)
    rows.append([name, model.width, f"{exact / 1e-2:.1f}", f"{sampled / 1e-2:.1f}"])
table(["Motif", "Width", r"$K/\rho$, nats per site", "From a million bases"], rows)

# %% [markdown]
# ## Two limits
#
# $K$ has no closed form, but both of its ends do. Take one strand and independent background bases.
#
# **The weak limit: sites lost among chance matches.** When the density is low enough, $R$ stays near 1, and
# $\phi$ is $\Delta^2/2$. To first order the fugacity equals the density, so we need only the slope of
# $R=Z/Z_0$ at $z=0$. We build it from the placements, for a motif of two symbolic columns.

# %%
z, rho = sp.symbols("z rho", positive=True)
p = [sp.Rational(k, 10) for k in (1, 2, 3, 4)]
q = [[*free, 1 - sum(free)] for free in (sp.symbols(f"q_{i}A q_{i}C q_{i}G") for i in (1, 2))]
w = sp.symbols("w_0:3")


def ratio_slope(length):
    """dR/dz at z = 0, in terms of the weights of a record's windows."""
    Z = sum(z ** len(starts) * sp.prod(w[s] for s in starts) for starts in reference.placements(length, 2))
    return sp.diff(Z / Z.subs(dict.fromkeys(w, 1)), z).subs(z, 0)


show(r"R - 1 \approx \rho\,(", ratio_slope(4), ")")

# %% [markdown]
# Squaring gives products of two weights. Windows that share no base are independent and drop out. For two windows $d$ apart, each shared base is read by two columns, and the background's mean of the product is
#
# $$c_d=\prod_i\sum_\alpha\frac{q_{i\alpha}\,q_{i+|d|,\alpha}}{p_\alpha}.$$
#
# So we expect each further base to add $\tfrac12\rho^2\sum_{|d|<\ell}(c_d-1)$. Sympy sums over every record of four bases, and of three, and takes the difference.


# %%
def weak_evidence(length):
    """The background's mean of (R - 1)^2 / 2, to second order in the density."""
    slope, total = ratio_slope(length), 0
    for bases in product(range(4), repeat=length):
        weights = [q[0][a] * q[1][b] / (p[a] * p[b]) for a, b in zip(bases, bases[1:], strict=False)]
        excess = sp.Poly(slope.xreplace(dict(zip(w, weights, strict=False))), *q[0][:3], *q[1][:3])
        total += excess**2 * sp.prod(p[a] for a in bases)
    return rho**2 * total.as_expr() / 2


def weak_limit(q, p, density):
    def overlap(d):
        return np.prod((np.array(q[: len(q) - d]) * q[d:] / p).sum(axis=1))

    return density**2 / 2 * sum(overlap(abs(d)) - 1 for d in range(1 - len(q), len(q)))


# %% [markdown]
# The two should agree. We also try the formula on two real motifs, at a density far below any real one.

# %% jupyter={"source_hidden": true}
rare = [model_of(name, 1e-9, both_strands=False) for name in ("ZNF354C", "ZNF384")]
claim(
    "new",
    "The divergence of rare sites",
    "holds",
    printed=[
        r"K \to \frac{\rho^2}{2}\sum_{|d|<\ell}(c_d-1)\quad(\rho\to0)",
        r"c_d=\prod_i\sum_\alpha\frac{q_{i\alpha}\,q_{i+|d|,\alpha}}{p_\alpha}",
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
# This is the paper's $\rho^2$. But $c_0$ is a product over the columns, where (40) is a sum: every sharp column multiplies the evidence by nearly four. The terms with $d\ne0$ matter for a motif that resembles its own shifts.
#
# **The strong limit: sites recognised on sight.** The likelihood is a sum over placements, so it is at least
# the term of the true one. For each site that term gains the specificity of notebook 3,
# $D=\sum_{i\alpha}q_{i\alpha}\log(q_{i\alpha}/p_\alpha)$, which is the total height of the motif's logo, in
# nats. It pays for saying where the sites are: at each base outside a site, the entropy of the choice whether
# to enter one.

# %%
a, D, ell = sp.symbols("a D ell", positive=True)
choice = -a * sp.log(a) - (1 - a) * sp.log(1 - a)
floor = rho * D - (1 - ell * rho) * choice.subs(a, rho / (1 - ell * rho))
leading = sp.series(sp.expand_log(floor / rho, force=True), rho, 0, 1).removeO()
show(r"K \ge", r"\rho D - (1-\ell\rho)\left[", choice, r"\right] \approx \rho\,(", leading, ")")
strong_limit = sp.lambdify((D, ell, rho), floor)


def specificity_of(pwm):
    return (pwm * np.log(np.where(pwm > 0, 4 * pwm, 1))).sum()


# %% [markdown]
# Now each site brings a fixed number of nats, less $\log(1/\rho)$ for its address. The figure puts both limits beside the exact $K$.

# %% jupyter={"source_hidden": true}
densities, gaps = np.geomspace(1e-8, 1e-2, 4), {}
fine = np.geomspace(1e-8, 1e-2, 200)
figure, axes = plt.subplots(1, 3, figsize=(7.6, 3), sharey=True)
for name, ax in zip(["ZNF354C", "RELA", "REST"], axes, strict=True):
    pwm = data.motif(name).pwm
    exact = np.array([model_of(name, d, both_strands=False).divergence() for d in densities])
    gaps[name] = 1 - strong_limit(specificity_of(pwm), len(pwm), densities) / exact
    ax.loglog(fine, weak_limit(pwm, 0.25, fine) / fine, label="weak limit")
    ax.loglog(fine, strong_limit(specificity_of(pwm), len(pwm), fine) / fine, label="strong limit")
    ax.loglog(densities, exact / densities, "o", color="black", label="exact")
    ax.set(
        title=f"{name}, $D$ = {specificity_of(pwm):.0f} nats",
        xlabel="density (sites per base)",
        ylim=(1e-3, 30),
    )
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
    printed=r"K \ge \rho D + (1-\ell\rho)\left[a\log a+(1-a)\log(1-a)\right]\approx\rho\,("
    + sp.latex(leading)
    + ")",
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
# The regimes meet near $\rho=e^{-D}$, where true sites are as common as chance matches. At the densities of real data, REST is on one side, ZNF354C is on the other, and many motifs are in between. So the library uses the exact $K$, and neither limit.
#
# ## What noise achieves
#
# How much evidence is enough? A search tries a vast number of matrices, and one of them will fit even pure background well. In a regular problem the best fit to noise gains half a nat per parameter, about $3\ell/2$. But with no motif present the true density is zero, so every matrix is as true as every other, and the problem is not regular. We know no formula for the gain, and it depends on how hard the search tries. So we measure it, with the search of `fit_motif` itself.

# %%
uniform, widths = MarkovBackground([1, 1, 1, 1]), np.array([6, 10, 14, 20])
noise = np.array(
    [
        [fit_motif(uniform.sample(3000, seed=[k, run]), k).log_likelihood_ratio for run in range(5)]
        for k in widths
    ]
)
rest = data.motif("REST").pwm
thresholds = [sequence_needed(SiteModel(rest[:k], 1e-3)).terms(3000)["threshold"] for k in widths]
assert close(np.median(noise, axis=1), thresholds, rtol=0.35) and np.all(
    np.median(noise, axis=1) < thresholds
)

# %% jupyter={"source_hidden": true}
span = np.arange(5, 22)
plt.plot(widths, thresholds, label="threshold for p < 0.05 (fitted)")
plt.plot(span, (3 * span + 1) / 2, label="half a nat per parameter")
plt.plot(span, 3 * span / 4, label="the paper's (39)")
plt.plot(widths.repeat(5), noise.ravel(), ".", color="black", label="fits to 3,000 random bases")
plt.gca().set(xlabel=r"width $\ell$ (bases)", ylabel="best log-likelihood ratio (nats)", xticks=span[1::2])
plt.legend()
plt.show()

# %% [markdown]
# Each further column earns noise three to four nats, several times what (39) asks for: its squared distance
# $3\ell/2$ is twice a log-likelihood ratio, so it stands for $3\ell/4$ nats. The upper line is fitted to a
# longer study, `tests/studies/search_level.py`. It rises with the length and levels off. We call it $T$: a
# search that beats $T$ will beat its shuffles half of the time.
#
# ## Two corrections
#
# The rule $LK=T$ is now in sight. But the search does not use the true model, and it differs from it in two ways.
#
# **The background takes a share.** The search first fits a Markov chain of order 2 to all the data, sites included. Part of the motif's signal is then no longer news. Call $A$ the divergence of that chain from the true background. It follows exactly from the model's frequencies of three-letter words, and we check it against a chain fitted to a million sampled bases.

# %%
shares = {}
for name, density in product(["ZNF384", "ZNF354C", "CTCF"], [1e-2, 1e-4]):
    terms = sequence_needed(model_of(name, density)).terms(10**6)
    shares[name, density] = terms["absorbed"] / terms["divergence"]
table(
    ["Motif", "Density", "$A/K$"], [[name, f"{d:g}", f"{share:.0%}"] for (name, d), share in shares.items()]
)

run_of_a = model_of("ZNF384", 1e-2)
million = run_of_a.sample(10**6, seed=0)
chain_gain = MarkovBackground.fit(million, 2).log_likelihood(million) - uniform.log_likelihood(million)
assert close(chain_gain / 10**6 / run_of_a.divergence(), shares["ZNF384", 1e-2], rtol=0.05)

# %% [markdown]
# Dense sites of ZNF384, which is a run of A, look much like a background that is fond of AAA.
#
# To see what this costs, go back to the weak limit. There a divergence is half a squared length, so the motif's signal is a vector with two perpendicular parts: one that the chain can imitate, and one that it cannot. Only the second is left in the data. The motif can predict only its whole vector, scaled by a density $t$ of the search's choosing. Sympy finds the best $t$, and then the length at which the evidence reaches a given $\Lambda$.

# %%
K, A, B, L, t, needed = sp.symbols(r"K A B L t \Lambda", positive=True)
signal, left = sp.Matrix([sp.sqrt(2 * A), sp.sqrt(2 * B)]), sp.Matrix([0, sp.sqrt(2 * B)])
gained = (left.dot(left) - (left - t * signal).dot(left - t * signal)) / 2
(best,) = sp.solve(gained.diff(t), t)
usable = sp.factor(gained.subs(t, best)).subs(B, K - A)
length = sp.factor(sp.solve(sp.Eq(L * usable, needed), L)[0])
show(r"\text{usable evidence per base} =", usable, r",\qquad L =", length)
formulas.export(
    "length_to_detect",
    length,
    equation="replacing (39)",
    doc="The bases that supply `evidence` nats, when the fitted background has absorbed part of the divergence.",
    evidence=(needed, 0, 1000),
    divergence=(K, 1, 10),
    absorbed=(A, 0, 0.99),
)

# %% [markdown]
# We test this on a case small enough to sum. A record is a single window of four bases, which is a site one time in a million. The fitted background has independent letters. We try many densities, and keep the best mean log-likelihood ratio against that background.


# %%
def word_chances(columns):
    return np.einsum("a,b,c,d->abcd", *columns)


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
    printed=r"K_\text{usable} \to " + sp.latex(usable) + r"\quad(\rho\to0)",
    steps=[prove(gained <= usable.subs(K, A + B)), same(gained.subs(t, best), usable.subs(K, A + B))],
    also=close(
        planning.length_to_detect(1, whole, absorbed) * found, 1, "formula over direct search", rtol=2e-3
    ),
    method="A projection: no density gains more, and the best gains this. Cross-checked by summing over all words for a single window of width 4.",
    note="$A$ is the part of the divergence $K$ that a background fitted without the motif imitates. Away from the weak limit the formula is a heuristic.",
)

# %% [markdown]
# **The fitted matrix beats the true one.** It is counted from the very sites that it is scored on. Suppose that the sites were known. A letter expected $\nu$ times is seen $n$ times, and a pseudocount $c$ is added. Its estimate is then $(n+c)/\nu$ times too large, and that factor enters the likelihood $n$ times. The column's total is a term of the same form, with the opposite sign. The library averages these over Poisson counts. We call the result $G$, and check it on one column by summing over the four counts together.

# %%
n, nu, c = sp.symbols("n nu c", positive=True)
formulas.export(
    "count_gain",
    n * sp.log((n + c) / nu),
    equation="replacing (39)",
    doc="The log-likelihood that a count gains when its own value, plus a pseudocount, replaces its mean.",
    count=(n, 0, 1000),
    expected=(nu, 1e-12, 1000),
    pseudocount=(c, 0.01, 4),
)
counts = np.indices((18,) * 4).reshape(4, -1).T
factorials = np.cumprod(np.r_[1.0, 1:18])
poisson = (np.exp(-4 * toy[1]) * (4 * toy[1]) ** counts / factorials[counts]).prod(axis=1)
counted = (counts + PSEUDOCOUNT) / (counts + PSEUDOCOUNT).sum(axis=1, keepdims=True)


def gains(pwm, *sites):
    plan = sequence_needed(SiteModel(pwm, 1e-2))
    return [plan.terms(100 * count)["gain"] for count in sites]


assert close(gains(toy[1:], 4), poisson @ (counts * np.log(counted / toy[1])).sum(1), rtol=1e-3)
table(
    ["Motif", "$G$ with 8 sites (nats)", "with 64"],
    [[name, *map(round, gains(data.motif(name).pwm, 8, 64))] for name in ("ZNF354C", "RELA", "CTCF")],
)

# %% [markdown]
# A motif with many uncertain columns gains most. One whose columns are nearly certain has nothing to gain, and loses by the pseudocounts.
#
# ## The rule for detection
#
# The pieces give our replacement for (39)-(40). The motif is reported half of the time when
#
# $$L\,\frac{(K-A)^2}{K}=\Lambda=\beta\,T-\eta\,G+\gamma.$$
#
# | Part | Standing |
# |:--|:--|
# | $K$ and $A$ | **Derived**, and computed from the exact model: either number of strands, any background, any self-overlap. |
# | $(K-A)^2/K$ | Derived in the weak limit. Using it at every density is **heuristic**. |
# | $G$ | Derived for known sites. Using it for hidden ones is **heuristic**. |
# | $T$ | **Fitted** to our search on noise, with five constants. Another search would need its own. |
# | $\beta$, $\eta$ and $\gamma$ | **Fitted** to our search on 30 planted motifs. They stand for what $G$ leaves out: the search also chooses which windows to count. |
#
# `sequence_needed` solves this for $L$. We put its answer to the test: sample DNA of half that length and of twice that length, and count how often `fit_motif` reports a motif.


# %%
def share_found(model, multiple, runs=6):
    length = int(multiple * round(sequence_needed(model).to_detect, -1))
    return np.mean(
        [fit_motif(model.sample(length, seed=[length, run]), model.width).significant for run in range(runs)]
    )


trials = [model_of("RELA", 1e-2), model_of("CTCF", 3e-3)]
reported = [np.mean([share_found(model, multiple) for model in trials]) for multiple in (0.5, 2)]
table(
    ["Length", "Half the plan", "Twice the plan"],
    [["Motif reported", *(f"{share:.0%}" for share in reported)]],
)

# %% jupyter={"source_hidden": true}
rela_plan = sequence_needed(trials[0])
terms_at = dict(
    zip([K, A, needed], map(rela_plan.terms().get, ["divergence", "absorbed", "evidence"]), strict=True)
)
claim(
    "new",
    "The length needed to detect a motif",
    "holds",
    printed=sp.Eq(L * usable, needed),
    test=lambda rule: close(
        *(float(side.subs(terms_at | {L: rela_plan.to_detect})) for side in rule.args), rtol=1e-3
    ),
    also=that(
        [reported[0] < 0.35, reported[1] > 0.65],
        "the fit succeeds in under 35% of runs at half the length, and over 65% at twice it",
    ),
    method="The plan for RELA solves it. Then 24 fits to simulated DNA, for two JASPAR motifs. The manual reports 20 others, which no constant was fitted on.",
    note=r"An empirical rule that replaces (39)-(40) of the 2011 paper. In $\Lambda=\beta T-\eta G+\gamma$, the threshold $T$ and the constants $\beta$, $\eta$ and $\gamma$ are fitted to this library's search.",
)

# %% [markdown]
# ## The rule for estimation
#
# Finding a motif is one thing, and knowing its probabilities is another. The Cramér-Rao bound gives each of
# the $4\ell$ probabilities a variance that falls as $1/L$. If their mean variance for one base is $V$, a
# root-mean-square (RMS) error $\delta$ takes $L=V/\delta^2$ bases. For most motifs that is the whole rule,
# and nothing in it is fitted. It leaves out three things: palindromes, which we keep for the end, the
# background, and pseudocounts.
#
# **The background is fitted too.** Take one parameter of the motif and one of the chain. If we knew the sites,
# the two would be learned from different bases: the motif with a variance $V_\text{known}$, and the chain with
# an information $F$, the share of bases outside sites. Hiding the sites takes some information $M$ from the
# motif, and raises its variance by $H$. A base that might be in a site might be background too, so the same
# doubt touches the chain. If the motif's parameter moves the chain's word counts with a slope $s$, each unit
# of the motif's score comes with $s V_\text{known}$ of the chain's, which fills in the matrix of both.

# %%
known_variance, H, F, s = sp.symbols(r"V_\text{known} H F s", positive=True)
M, leak = 1 / known_variance - 1 / (known_variance + H), s * known_variance
both = sp.Matrix([[1 / known_variance - M, M * leak], [M * leak, F - M * leak**2]])
added = sp.factor(both.inv()[0, 0] - known_variance - H)
show(r"V = V_\text{known} + H +", added)

shared, taken = sp.symbols("shared taken", positive=True)
assert same((shared**2 / (F - taken)).subs({shared: H * s, taken: H * s**2}), added)
formulas.export(
    "background_variance",
    shared**2 / (F - taken),
    equation="for estimation",
    doc="What a fitted chain adds to a variance. With H the variance that hiding the sites adds, and s the slope of the chain, `shared` is H s and `taken` is H s^2.",
    shared=(shared, 0, 1e12),
    taken=(taken, 0, 0.009),
    outside=(F, 0.01, 1),
)

# %% [markdown]
# So a motif whose sites are plain to see, with $H=0$, loses nothing, and a faint run of A loses much. The library
# applies this along each of the chain's 48 directions. It is approximate, because a site's three-letter words
# are not quite linear in its columns.
#
# **Pseudocounts.** A column that is always A has no variance, so the bound asks for no data at all. But the fit adds $c$ to each count, which is a bias. Take $N$ sites, and a count with mean $Nq$ and variance $Nv$. We expand the squared error, and average over a column, in terms of $m$, the mean of $q(1-q)$.

# %%
N, v, m, wobble = sp.symbols("N v m xi", positive=True)


def squared_error(chance):
    estimate = (N * chance + wobble + c) / (N + 4 * c)
    return sp.expand((estimate - chance) ** 2).subs(wobble**2, N * v).subs(wobble, 0)


column = q[0]
spread = sp.expand(sum(each * (1 - each) for each in column) / 4)
numerator, denominator = sp.fraction(sp.factor(sum(map(squared_error, column)) / 4))
mean_square = sp.rem(numerator, spread - m, column[0]) / denominator
show(r"\delta^2 =", mean_square)
formulas.export(
    "mean_square_error",
    mean_square,
    equation="for estimation",
    doc="The mean square error of a matrix counted with a pseudocount, from the variance that one site gives and the mean of q(1 - q).",
    sites=(N, 0, 1e30),
    variance=(v, 0, 1e9),
    spread=(m, 0, 0.1875),
    pseudocount=(c, 0.01, 4),
)

# %% [markdown]
# For known sites $v=m$, and the formula must equal a binomial sum. For hidden sites the library puts in $v=\rho V$.


# %% jupyter={"source_hidden": true}
def is_binomial_sum(formula):
    """For any column and pseudocount, and one to four sites."""
    sizes = range(1, 5)
    summed = [
        sum(
            sp.binomial(size, k) * each**k * (1 - each) ** (size - k) * ((k + c) / (size + 4 * c) - each) ** 2
            for each in column
            for k in range(size + 1)
        )
        for size in sizes
    ]
    return same([4 * formula.subs({N: size, v: spread, m: spread}) for size in sizes], summed)


law, chance = sp.IndexedBase("P", real=True), sp.Symbol("q", positive=True)


def over_counts(term):
    return sp.Sum(law[j] * term, (j, 0, N))


def one_letter(chance):
    return (N * v + c**2 * (1 - 4 * chance) ** 2) / (N + 4 * c) ** 2


moments = [
    equal(over_counts(j**k), mean) for k, mean in enumerate([1, N * chance, N * v + (N * chance) ** 2])
]
claim(
    "new",
    "The error of a counted matrix",
    "holds",
    printed=[
        prove(
            equal(over_counts((j + c - (N + 4 * c) * chance) ** 2) / (N + 4 * c) ** 2, one_letter(chance)),
            moments,
        ),
        prove(equal(sum(map(one_letter, column)) / 4, mean_square), given=[equal(m, spread)]),
    ],
    also=is_binomial_sum(mean_square),
    method="For one letter whose count $j$ has any law $P$ with this mean and variance, and then averaged over a column. Cross-checked against the binomial sum for one to four sites.",
    note="For $N$ known sites and a pseudocount $c$; $m$ is the mean of $q(1-q)$, and $v=m$.",
)

# %% [markdown]
# Now the test: fit simulated DNA of the length that the plan asks for.


# %%
def try_plan(model, accuracy, runs=4):
    length = int(round(sequence_needed(model, accuracy).to_estimate, -3))
    fits = [fit_motif(model.sample(length, seed=run), model.width).pwm for run in range(runs)]
    squares = [min(np.mean((each - model.pwm) ** 2) for each in (pwm, pwm[::-1, ::-1])) for pwm in fits]
    error = np.sqrt(np.mean(squares))
    assert close(error, accuracy, rtol=0.2)
    table(
        ["RMS error wanted", "Bases planned", "RMS error of the fits"], [[accuracy, length, f"{error:.3f}"]]
    )


try_plan(model_of("CTCF", 1e-2), accuracy=0.02)

# %% [markdown]
# ## The answer
#
# Here are the two motifs that you guessed for.

# %%
plans = {name: sequence_needed(model_of(name, 1e-3)) for name in ("CTCF", "ZNF354C")}
table(
    ["Motif", "Sites to detect", "Sites to estimate to 0.02", "Sites by the paper's rule"],
    [
        [
            name,
            *(int(float(f"{1e-3 * bases:.2g}")) for bases in (plan.to_detect, plan.to_estimate, plan.paper)),
        ]
        for name, plan in plans.items()
    ],
)
figure, axes = plt.subplots(1, 2, figsize=(7.6, 3.4), sharey=True)
for (name, plan), ax in zip(plans.items(), axes, strict=True):
    plan.plot(ax).set_title(name)
axes[1].set_ylabel("")
axes[1].get_legend().remove()
plt.show()

# %% [markdown]
# For ZNF354C all three lines have the paper's slope of $-2$. For CTCF ours are nearer $-1$, and the paper's rule drifts ever further from them. For both, knowing a motif well takes far more sequence than finding it.
#
# The paper set out to relate specificity to the data needed, so here is that picture. Raising each probability of RELA to a power, and normalising, scales all of its energies. While $D$ is under $\log(1/\rho)$, each further nat saves a fixed factor in detection; beyond it, little is left to save. Move the slider to make the sites rarer, and watch the steep part spread to the right.


# %%
def sharpened(power):
    raised = (data.motif("RELA").pwm + 0.01) ** power
    return raised / raised.sum(axis=1, keepdims=True)


def draw_against_specificity(density):
    family = [sharpened(power) for power in (0.3, 0.4, 0.5, 0.65, 0.8, 1, 1.3, 2)]
    specificity = [specificity_of(pwm) for pwm in family]
    made = [sequence_needed(SiteModel(pwm, density)) for pwm in family]
    plt.semilogy(specificity, [plan.to_estimate for plan in made], label="to estimate to 0.02 RMS")
    plt.semilogy(specificity, [plan.to_detect for plan in made], label="to detect")
    plt.semilogy(specificity, [plan.paper for plan in made], label="the paper's (39)-(40)")
    plt.gca().set(xlabel="specificity $D$ (nats)", ylabel="sequence needed (bases)", ylim=(1e2, 1e13))
    plt.title(f"{density:g} sites per base")
    plt.legend()


slider(draw_against_specificity, "the density", [1e-5, 3e-5, 1e-4, 3e-4, 1e-3, 3e-3, 1e-2], start=1e-3)

# %% [markdown]
# ## A harder case: palindromes
#
# This section may be skipped; nothing later rests on it.
#
# With both strands we see a mixture of a motif and its mirror image. Write the motif as a palindrome plus an asymmetry $u$. The mirror image has $-u$, so $u$ cancels from the letter frequencies, and shows only in the correlations $uu^\top$ between columns. For an exact palindrome the information about $u$ vanishes, and the bound asks for infinite data. Yet fits of palindromes do converge. What does the bound miss?
#
# Measure $u$ in units of one site's standard deviations. It has $k\approx3\ell/2$ components and a squared length $U$. The correlations seen in $N$ sites are $uu^\top$ plus a symmetric noise matrix with entries of variance $1/N$, and the fit takes their leading eigenvector. We quote a standard result on such matrices, in terms of $\kappa=k/(N U^2)$. If $\kappa<1$, the leading eigenvalue is $U(1+\kappa)$, and its vector has a squared cosine $1-\kappa$ with $u$. If $\kappa>1$, the eigenvalue is $2 U\sqrt \kappa$, and the vector is pure noise. The bound gives each component the variance $1/(NU)$, or $U\kappa$ in all, and we divide by that.

# %%
U, kappa = sp.symbols("U kappa", positive=True)


def error_over_bound(eigenvalue, cosine_squared):
    """The squared distance between two vectors, of squared lengths `eigenvalue` and U."""
    return sp.simplify((eigenvalue + U - 2 * sp.sqrt(eigenvalue * U * cosine_squared)) / (U * kappa))


resolved, unresolved = (
    error_over_bound(U * (1 + kappa), 1 - kappa),
    error_over_bound(2 * U * sp.sqrt(kappa), 0),
)
steady = 1 + 2 * kappa / (1 + sp.sqrt(1 - kappa**2))  # The same, without 0/0 at kappa = 0.
rewritten = prove(
    equal(resolved.subs(sp.sqrt(1 - kappa) * sp.sqrt(1 + kappa), sp.sqrt(1 - kappa**2)), steady),
    given=[kappa < 1],
)
assert rewritten
show(
    r"\frac{\text{error}}{\text{bound}} =", steady, r"\quad(\kappa<1),\qquad", unresolved, r"\quad(\kappa>1)"
)
doc = "The error in a motif's asymmetry over its Cramer-Rao bound, for a `mirror_noise` {} 1."
formulas.export(
    "resolved_factor", steady, equation="for estimation", doc=doc.format("under"), noise=(kappa, 0, 1)
)
formulas.export(
    "unresolved_factor", unresolved, equation="for estimation", doc=doc.format("over"), noise=(kappa, 1, 1e30)
)

# %% [markdown]
# The library knows neither $U$ nor how many hidden sites really count. But it can split the bound $V$ into an ordinary part, $V_\text{sharp}/L=m/N$, and the part that the mirror image adds, $V_\text{blurred}/L=m/(2N U)$. The 2 is there because only half of all components are asymmetric. That is enough to find $\kappa$.

# %%
sharp, blurred = sp.symbols(r"V_\text{sharp} V_\text{blurred}", positive=True)
(solution,) = sp.solve([sharp / L - m / N, blurred / L - m / (2 * N * U)], [N, U], dict=True)
mirror_noise = (3 * ell / 2 / (N * U**2)).subs(solution)
show(r"\kappa =", mirror_noise)
formulas.export(
    "mirror_noise",
    mirror_noise,
    equation="for estimation",
    doc="The noise in the correlations between columns, relative to a motif's asymmetry.",
    blurred=(blurred, 0, 1e12),
    sharp=(sharp, 1e-6, 1e12),
    spread=(m, 1e-6, 0.1875),
    width=(ell, 1, 100),
    length=(L, 1, 1e30),
)

# %% [markdown]
# We test the split on a near-palindrome whose $U$ we choose, and which is wide enough for its sites to be seen. The errors of mirrored entries are opposite, so $V_\text{blurred}$ is minus the mean of the covariance's antidiagonal.

# %%
half = 0.06 + 0.76 * np.eye(4)[["ACGT".index(letter) for letter in "GATTACAGGCTC"]]
palindrome = np.r_[half, half[::-1, ::-1]]
nudge = 0.03 * np.sqrt(palindrome) * np.random.default_rng(0).normal(size=palindrome.shape)
nudge -= palindrome * nudge.sum(axis=1, keepdims=True)
asymmetry = (nudge - nudge[::-1, ::-1]) / 2
chosen_U, chosen_m = (asymmetry**2 / palindrome).sum(), np.mean(palindrome * (1 - palindrome))

lopsided = SiteModel(palindrome + asymmetry, 1e-3)
by_energy = np.kron(np.eye(24), np.r_[-np.eye(3), np.ones((1, 3))]) * lopsided.pwm[:, :3].ravel()
covariance = by_energy @ np.linalg.inv(lopsided.expected_information())[:-1, :-1] @ by_energy.T
V, V_blurred = np.diag(covariance).mean(), -np.diag(covariance[::-1]).mean()
wanted = 36 / (1000 * chosen_U**2)  # k = 36, and a million bases hold 1,000 sites.
assert close(planning.mirror_noise(V_blurred, V - V_blurred, chosen_m, 24, 10**6), wanted, rtol=0.3)
ideal = chosen_m / (2e-3 * chosen_U), chosen_m / 1e-3
assert close(planning.mirror_noise(*ideal, chosen_m, 24, 10**6), wanted)

# %% [markdown]
# Since the result on random matrices was quoted, we test it on some.


# %%
def simulated_factor(noise, rng, k=150, runs=8):
    u, errors = np.full(k, k**-0.5), []
    for _ in range(runs):
        entries = rng.normal(size=(k, k)) * np.sqrt(noise / k / 2)
        values, vectors = np.linalg.eigh(np.outer(u, u) + entries + entries.T)
        errors.append(values[-1] + 1 - 2 * np.sqrt(values[-1]) * abs(vectors[:, -1] @ u))
    return np.mean(errors) / noise


rng, low, high = np.random.default_rng(0), np.geomspace(0.01, 1, 100), np.geomspace(1, 300, 100)
tried = np.array([0.02, 0.1, 0.4, 4, 20, 200])
simulated = np.array([simulated_factor(each, rng) for each in tried])
plt.semilogx(
    np.r_[low, high], np.r_[planning.resolved_factor(low), planning.unresolved_factor(high)], label="formula"
)
plt.axhline(1, color=COLOURS["grey"], linestyle="--", label="Cramér-Rao bound")
plt.plot(tried, simulated, "o", color="black", label="random matrices, $k$ = 150")
plt.gca().set(xlabel=r"$\kappa$, noise relative to the asymmetry", ylabel="squared error / bound")
plt.legend()
plt.show()

# %% [markdown]
# The simulated matrices follow both branches.

# %% jupyter={"source_hidden": true}
predicted = np.r_[planning.resolved_factor(tried[:3]), planning.unresolved_factor(tried[3:])]
claim(
    "new",
    "The error of a near-palindrome",
    "holds",
    printed=[
        r"\text{error}/\text{bound} = " + sp.latex(steady) + r"\quad(\kappa<1)",
        r"\text{error}/\text{bound} = " + sp.latex(unresolved) + r"\quad(\kappa>1)",
    ],
    steps=[rewritten, same(unresolved * U * kappa, 2 * U * sp.sqrt(kappa) + U)],
    also=close(simulated / predicted, 1, "simulation over formula", rtol=0.15)
    & close(
        planning.resolved_factor(1.0), planning.unresolved_factor(1.0), "the two branches where they meet"
    ),
    method="From a quoted result on large random matrices, checked on 48 matrices of size 150.",
    note="It holds for the leading eigenvector of such a matrix. Applying it to the fit of a motif on both strands is a heuristic.",
)

# %% [markdown]
# A near-palindrome is up to three times worse than the bound. An exact one beats it, with an error that falls only as $L^{-1/4}$. Applying this to motifs is **heuristic**, because $k$ is small and the sites are hidden. So we try it on TP73, made exactly symmetric, for which the bound is infinite.

# %%
tp73 = data.motif("TP73").pwm
try_plan(SiteModel((tp73 + tp73[::-1, ::-1]) / 2, 1e-2), accuracy=0.03)

# %% [markdown]
# ## What this notebook verified
#
# The evidence for a motif grows by $K$ nats a base. That is proportional to $\rho^2$ only while sites are lost among chance matches, and nearly proportional to $\rho$ once they stand out. A motif is detected when its usable evidence beats what the same search finds in noise, a level that we measured and did not derive. It is estimated at the Cramér-Rao length, unless it is nearly a single word or nearly a palindrome.

# %%
verified()

# %% [markdown]
# Exercise 3 finds a motif that no amount of data reveals; [notebook 9](09_profile_probabilities.ipynb) turns to profile HMMs, where that is the main question.
#
# ## Exercises

# %% [markdown]
# **Exercise 1 (routine).** Let the sites of REST lie on both strands, at the same total density of $10^{-3}$. Use the strong limit to predict how the evidence per site changes, and check with `divergence`.

# %% tags=["solution"] jupyter={"source_hidden": true, "outputs_hidden": true}
# A site's address now includes its strand, which costs one bit: log 2 nats.
one, two = (model_of("REST", 1e-3, both).divergence() / 1e-3 for both in (False, True))
assert close(one - two, np.log(2), rtol=0.25)

# %% [markdown]
# **Exercise 2 (moderate).** Shrink the motif of two symbolic columns towards the background, as $q=p+t\,(q-p)$, and expand the weak limit to order $t^2$. Show that it depends only on the sum of the two columns. Which result of notebook 6 is this, and what does it mean for a search that fits its own background?

# %% tags=["solution"] jupyter={"source_hidden": true, "outputs_hidden": true}
# Only the shift in base composition survives. It has three free components: the rank 3 of notebook 6.
# A fitted background absorbs all of it, so a faint motif is first seen at order t^4.
shrunk = [[p[k] + t * (each[k] - p[k]) for k in range(4)] for each in q]
second_order = sp.expand(weak_limit(shrunk, p, rho)).coeff(t, 2)
assert same(second_order, rho**2 / 2 * sum((q[0][k] + q[1][k] - 2 * p[k]) ** 2 / p[k] for k in range(4)))

# %% [markdown]
# **Exercise 3 (hard).** The AP-1 site TGACTCA is a palindrome but for its middle base. `sequence_needed` says that, on both strands, it can be detected but never estimated. Prove it, by finding a different matrix that gives every sequence the same probability.

# %% tags=["solution"] jupyter={"source_hidden": true, "outputs_hidden": true}
# The two strands show TGACTCA and TGAGTCA equally often. So does any matrix that shares the middle column
# between C and G, in any proportion. No amount of data can choose among them.
ap1 = np.eye(4)[["ACGT".index(letter) for letter in "TGACTCA"]]
twin = ap1.copy()
twin[3] = 0, 0.3, 0.7, 0
record = SiteModel(ap1, 0.05).sample(200, seed=0)[0]
assert close(reference.log_likelihood(record, twin, 0.05), reference.log_likelihood(record, ap1, 0.05))
plan = sequence_needed(SiteModel(ap1, 1e-3))
assert plan.to_detect < plan.to_estimate == np.inf
