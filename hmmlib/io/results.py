"""Writing fitted motifs to files."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from hmmlib.io.text import FilePath
from hmmlib.sites.dna import BASES
from hmmlib.tools.motif_fit.fitted import MotifFit, told_apart

FILES = ("motif.meme", "sites.bed", "intervals.tsv", "logo.png")


def motif_names(fits: Sequence[MotifFit]) -> list[str]:
    """What the files call each motif: its consensus."""
    return told_apart([fit.consensus for fit in fits])


def meme_text(fits: Sequence[MotifFit]) -> str:
    """The motifs in MEME's minimal format, on the first one's background. `E=` holds the p-value."""
    model = fits[0].model
    background = " ".join(f"{b} {p:.6f}" for b, p in zip(BASES, model.background.probabilities, strict=True))
    lines = [
        "MEME version 4",
        "",
        "ALPHABET= ACGT",
        "",
        "strands: + -" if model.both_strands else "strands: +",
    ]
    lines += ["", "Background letter frequencies", background]
    for name, fit in zip(motif_names(fits), fits, strict=True):
        remark = " not_significant" if not fit.significant else " repeat" if fit.repeat else ""
        sites = max(1, round(fit.n_sites))
        lines += ["", f"MOTIF {name}{remark}"]
        lines += [
            f"letter-probability matrix: alength= 4 w= {fit.width} nsites= {sites} E= {fit.p_value:.2e}"
        ]
        lines += [" " + " ".join(f"{q:.8f}" for q in column) for column in fit.pwm]
    return "\n".join(lines) + "\n"


def bed_text(fits: Sequence[MotifFit]) -> str:
    """The sites as BED6, within their records. The score is 1,000 times the probability."""
    names = told_apart(fits[0].sequences.names)
    records = dict(zip(names, _bed_names(names), strict=True))
    return "".join(
        f"{records[name]}\t{start}\t{end}\t{motif}\t{round(1000 * probability)}\t{strand}\n"
        for motif, fit in zip(motif_names(fits), fits, strict=True)
        for name, start, end, strand, probability in fit.sites.itertuples(index=False)
    )


def _bed_names(names: list[str]) -> list[str]:
    """Each record's first word, as genome tools name it, that can start neither a formula nor a comment."""
    words = ((name.split() or ["."])[0] for name in names)
    return told_apart(["'" + word if word[0] in '=+-@#"' else word for word in words])


def intervals_text(fits: Sequence[MotifFit]) -> str:
    """Each fit's table. With several, a last column names the motif."""
    from pandas import concat

    tables = [fit.table() for fit in fits]
    if len(fits) > 1:
        tables = [table.assign(motif=name) for table, name in zip(tables, motif_names(fits), strict=True)]
    return concat(tables).to_csv(sep="\t", index=False, float_format="%.6g", lineterminator="\n")


def check_folder(folder: FilePath, replace: bool = False) -> None:
    """Fail now if `write_fits` would, so that no work is lost."""
    if not os.fspath(folder):
        raise ValueError("the folder's name is empty; give . for the current one")
    target = Path(folder)
    nearest = next(path for path in (target, *target.absolute().parents) if os.path.lexists(path))
    if not nearest.is_dir():
        raise NotADirectoryError(f"{nearest} is not a folder")
    if not os.access(nearest, os.W_OK | os.X_OK):
        raise PermissionError(f"{nearest} cannot be written to")
    for path in (target / name for name in FILES):
        if path.is_dir():
            raise IsADirectoryError(f"{path} is a folder")
        if os.path.lexists(path) and not replace:
            raise FileExistsError(f"{path} exists; choose another folder, or use --force to replace it")


def write_fits(fits: Sequence[MotifFit], folder: FilePath, logo: bytes, replace: bool = False) -> None:
    """Write `FILES` into `folder`: all of them or, if anything fails, none."""
    contents = [meme_text(fits).encode(), bed_text(fits).encode(), intervals_text(fits).encode(), logo]
    check_folder(folder, replace)
    target = Path(folder)
    target.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target, prefix=".hmmlib-") as scratch, ExitStack() as undo:
        for name, content in zip(FILES, contents, strict=True):
            Path(scratch, name).write_bytes(content)
        for name in FILES:
            final, kept = target / name, Path(scratch, f"old-{name}")
            if os.path.lexists(final):
                final.rename(kept)
                undo.callback(kept.replace, final)
            undo.callback(final.unlink, missing_ok=True)
            Path(scratch, name).rename(final)
        undo.pop_all()
