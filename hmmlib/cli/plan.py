"""`hmmlib plan`: how much sequence each motif of a file needs."""

import argparse
from functools import partial

import hmmlib
from hmmlib.cli.workers import map_processes
from hmmlib.display import text_table

_PARALLEL_MOTIFS = 40  # Below this many, starting worker processes costs more than it saves.
_HEADER = ("motif", "width", "bases to detect", "sites", "bases to estimate", "sites", "paper's bases")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("motifs", metavar="MOTIFS", help="a MEME, JASPAR, HOMER or TRANSFAC file, or a bare matrix")
    add("--density", type=float, required=True, metavar="D", help="sites per base, such as 0.001")
    add("--accuracy", type=float, default=0.02, metavar="E", help="the RMS error wanted (default: 0.02)")
    add = parser.add_mutually_exclusive_group().add_argument
    add("--background", metavar="DNA.fa", help="fit the background to this DNA")
    add("--equal-background", action="store_true", help="the four bases are equally common")
    add = parser.add_mutually_exclusive_group().add_argument
    add("--one-strand", action="store_true", help="sites lie on the given strand only")
    add("--both-strands", action="store_true", help="sites lie on either strand")
    parser.epilog = (
        "Without these flags, the background and the strands are those that a MEME file states, and "
        "otherwise equal frequencies and both strands. "
        "inf means that no amount is enough: the motif equals the background, or it is an exact "
        "palindrome of odd width, whose middle column both strands hide. Motifs of up to three columns are "
        "planned for a fit with --order set to that of the background."
    )


def run(arguments: argparse.Namespace) -> int:
    from tqdm import tqdm

    from hmmlib.tools.planning.plan import check_plannable, rounded

    motifs = hmmlib.read_motifs(arguments.motifs)
    fitted = None if arguments.background is None else _fitted_background(arguments.background)
    models, from_file = [], []
    for motif in motifs:
        background = None if fitted or arguments.equal_background else motif.background
        one_strand = motif.both_strands is False and not (arguments.one_strand or arguments.both_strands)
        if one_strand:
            from_file.append("sites lie on one strand (--both-strands overrides it)")
        if background is not None and (background != 0.25).any():
            frequencies = ", ".join(f"{base} {p:.3g}" for base, p in zip("ACGT", background, strict=True))
            from_file.append(f"the background is {frequencies} (--equal-background overrides it)")
        try:
            both_strands = not (one_strand or arguments.one_strand)
            models.append(hmmlib.SiteModel(motif.pwm, arguments.density, fitted or background, both_strands))
            check_plannable(models[-1])
        except ValueError as error:
            raise ValueError(f"motif {motif.name!r}: {error}") from None

    plan_one = partial(hmmlib.sequence_needed, accuracy=arguments.accuracy)
    work = map_processes(plan_one, models, len(models) >= _PARALLEL_MOTIFS)
    plans = list(tqdm(work, total=len(models), unit="motif", delay=1, leave=False, disable=None))

    rows: list[tuple[str, ...]] = [_HEADER]
    for motif, plan in zip(motifs, plans, strict=True):
        amounts = plan.to_detect, plan.sites_to_detect, plan.to_estimate, plan.sites_to_estimate, plan.paper
        rows.append((motif.name, str(plan.model.width), *map(rounded, amounts)))
    print(text_table(rows, numeric=range(1, len(_HEADER))))
    for statement in dict.fromkeys(from_file):
        print(f"# As the file states, {statement}.")
    return 0


def _fitted_background(path: str) -> "hmmlib.MarkovBackground":
    if not path:
        raise ValueError("--background needs a file's name")
    seqs = hmmlib.read_fasta(path)
    try:
        return hmmlib.MarkovBackground.fit(seqs)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
