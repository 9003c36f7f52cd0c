"""The families of Debian's hmmer-examples, and the profiles that MAFFT and hmmbuild make of them."""

import subprocess
import tempfile
from pathlib import Path

import numpy as np
from Bio import SeqIO
from xopen import xopen

import hmmlib
from hmmlib.profiles.alphabets import DNA, PROTEIN

EXAMPLES = Path("/usr/share/doc/hmmer/examples")
TUTORIAL = ["globins45", "fn3", "MADE1", "Pkinase"]
TEST_SUITE = ["RRM_1", "Caudal_act", "LuxC", "Patched", "SMC_N"]


def real_family(name):
    """The unaligned records, and their alphabet."""
    [path] = (path for end in ("fa", "sto", "sto.gz") for path in EXAMPLES.glob(f"t*/{name}.{end}"))
    with xopen(path) as file:
        rows = [str(row.seq) for row in SeqIO.parse(file, "fasta" if path.suffix == ".fa" else "stockholm")]
    return [row.upper().replace("-", "") for row in rows], DNA if name == "MADE1" else PROTEIN


def split(records, seed):
    """Three quarters to fit, and a quarter held out."""
    shuffled = np.random.default_rng(seed).permutation(records).tolist()
    return shuffled[len(records) // 4 :], shuffled[: len(records) // 4]


def pipeline(records, alphabet):
    """The text of the model from `mafft` and `hmmbuild --enone`, each on one thread."""
    with tempfile.TemporaryDirectory() as folder:
        fasta, aligned, model = (Path(folder) / name for name in ("family.fa", "family.afa", "family.hmm"))
        fasta.write_text("".join(f">{number}\n{record}\n" for number, record in enumerate(records)))
        aligned.write_bytes(subprocess.check_output(["mafft", "--quiet", fasta]))
        kind = "--dna" if alphabet == DNA else "--amino"
        subprocess.check_output(
            ["hmmbuild", "--cpu", "0", "--enone", "--informat", "afa", kind, model, aligned]
        )
        return model.read_bytes()


def held_out(records, alphabet, seed):
    """The fit to one split, and the mean log-probability of a held-out record under it and the pipeline's."""
    fitted, kept = split(records, seed)
    fit = hmmlib.fit_profile(fitted, alphabet=alphabet, progress=False)
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / "peer.hmm").write_bytes(pipeline(fitted, alphabet))
        [peer] = hmmlib.read_hmmer(path)
    return fit, fit.model.log_probability(kept).mean(), peer.log_probability(kept).mean()
