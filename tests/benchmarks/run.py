"""`make bench`: times every area beside its peers in one run, and rewrites the table in docs/speed.md.

Name areas (`make bench ONLY=sites`) to print just their rows.
"""

import os
import platform
import sys
from importlib import import_module, metadata
from pathlib import Path

from tests.report import markdown_table, publish

AREAS = {
    "sites": "Binding sites",
    "fit": "Motif fitting",
    "planning": "Planning",
    "profiles": "Profile HMMs",
    "profile_fit": "Fitting profiles",
    "identifiability": "Equivalence and identifiability",
    "recovery": "Recovery",
    "interfaces": "Start-up, files and notebooks",
}
ONE_THREAD = {
    "NUMBA_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "XLA_FLAGS": "--xla_cpu_multi_thread_eigen=false intra_op_parallelism_threads=1",
}


def machine():
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else []
    processor = next(
        (line.split(": ")[1] for line in lines if line.startswith("model name")), platform.machine()
    )
    packages = ", ".join(
        f"{name} {metadata.version(name)}" for name in ("numba", "hmmlearn", "jax", "pyhmmer")
    )
    return f"{processor}, {os.cpu_count()} cores; Python {platform.python_version()}, {packages}."


def main(areas):
    os.environ.update(ONE_THREAD)  # Before any numerical library loads.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    sys.dont_write_bytecode = False
    lines = []
    for area in areas or AREAS:
        lines.append([f"**{AREAS[area]}**", "", "", "", ""])
        for row in import_module(f"tests.benchmarks.{area}").rows():
            verdict = {True: ": met", False: ": **missed**", None: ""}[
                None if row.met is None else bool(row.met)
            ]
            lines.append([row.job, row.ours, row.against, row.result, row.target + verdict])
            print(*lines[-1], sep=" | ", file=sys.stderr)
    text = markdown_table(["Job", "hmmlib", "Beside", "Ratio", "Target"], lines) + f"\n\nMachine: {machine()}"
    if not areas:
        publish("speed.md", "bench", text)


if __name__ == "__main__":
    main(sys.argv[1:])
