"""How often p < 0.05 on sequence that holds no motif.

python -m tests.studies.fit_false_alarms
"""

import numpy as np
from joblib import Parallel, delayed

import hmmlib
from tests.report import markdown_table, publish

# background, records, their length, width, runs
SETTINGS = [
    ("independent, uniform", 10, 8, 8, 100),
    ("independent, uniform", 20, 100, 10, 150),
    ("independent, 70% A or T", 1, 5000, 15, 100),
    ("independent, uniform", 20, 100, None, 400),
    ("order 2, from the CTCF peaks", 8, 100, 8, 100),
    ("order 2, from the CTCF peaks", 200, 100, 8, 150),
    ("order 3, from the CTCF peaks", 100, 100, 8, 400),
    ("order 3, from the CTCF peaks", 250, 200, 8, 50),
    ("order 4, random table", 200, 100, 8, 50),
]


def backgrounds():
    peaks = hmmlib.data.peaks("CTCF")
    return {
        "independent, uniform": hmmlib.MarkovBackground([0.25] * 4),
        "independent, 70% A or T": hmmlib.MarkovBackground([0.35, 0.15, 0.15, 0.35]),
        "order 2, from the CTCF peaks": hmmlib.MarkovBackground.fit(peaks, 2),
        "order 3, from the CTCF peaks": hmmlib.MarkovBackground.fit(peaks, 3),
        "order 4, random table": hmmlib.MarkovBackground(np.random.default_rng(0).dirichlet([5] * 4, 256)),
    }


def alarm(background, records, length, width, seed):
    return hmmlib.fit_motif(background.sample(length, records, seed=seed), width, seed=seed[-1]).significant


def study(settings=SETTINGS):
    """The number of alarms in each setting."""
    chains = backgrounds()
    for row, (name, *shape, runs) in enumerate(settings):
        yield sum(Parallel(-1)(delayed(alarm)(chains[name], *shape, [row, run]) for run in range(runs)))


def main():
    alarms, total = list(study()), sum(setting[-1] for setting in SETTINGS)
    rows = [
        [name, f"{records} x {length:,}", width or "chosen", f"{count} of {runs}", f"{count / runs:.1%}"]
        for (name, records, length, width, runs), count in zip(SETTINGS, alarms, strict=True)
    ]
    rows.append(["**All**", "", "", f"**{sum(alarms)} of {total:,}**", f"**{sum(alarms) / total:.1%}**"])
    publish(
        "fitting.md",
        "false-alarms",
        markdown_table(["Background", "Records x bases", "Width", "p < 0.05", "Rate"], rows),
    )


if __name__ == "__main__":
    main()
