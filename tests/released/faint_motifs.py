"""Measures `faint_motifs.tsv` again: `PYTHONPATH=FOLDER_OF_0.1.0:. python tests/released/faint_motifs.py`."""

from pathlib import Path

import numpy as np

import hmmlib
from tests.studies.faint_motifs import LONGEST, RECORD, RUNS, is_found, model_of

TABLE = Path(__file__).with_name("faint_motifs.tsv")
HEADER = "Kind, run, the bases that 0.1.0 plans to detect it, records, and whether its default fit finds it."


def measured():
    for kind, run in RUNS:
        planned = hmmlib.sequence_needed(model_of(kind, run)).to_detect
        if planned < LONGEST:
            records = round(planned / RECORD * 2 ** np.random.default_rng([kind, run]).uniform(-0.5, 1.5))
            yield kind, run, round(planned), records, int(is_found(kind, run, records))


if __name__ == "__main__":
    np.savetxt(TABLE, list(measured()), "%d", "\t", header=HEADER)
