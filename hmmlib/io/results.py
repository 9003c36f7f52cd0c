"""Writing a fitted motif to files."""

from __future__ import annotations

import os
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from hmmlib.io.text import FilePath

if TYPE_CHECKING:
    from hmmlib.tools.motif_fit.fitted import MotifFit

FILES = ("motif.meme", "sites.bed", "intervals.tsv", "logo.png")


def meme_text(fit: MotifFit) -> str:
    """The motif in MEME's minimal format. The p-value stands in the place of the E-value."""
    background = " ".join(
        f"{b} {p:.6f}" for b, p in zip("ACGT", fit.model.background.probabilities, strict=True)
    )
    strands = "+ -" if fit.model.both_strands else "+"
    lines = ["MEME version 4", "", "ALPHABET= ACGT", "", f"strands: {strands}", ""]
    lines += ["Background letter frequencies", background, ""]
    lines += [f"MOTIF {fit.consensus}" + ("" if fit.significant else " not_significant")]
    sites = max(1, round(fit.n_sites))
    lines += [f"letter-probability matrix: alength= 4 w= {fit.width} nsites= {sites} E= {fit.p_value:.2e}"]
    lines += [" " + " ".join(f"{q:.8f}" for q in column) for column in fit.pwm]
    return "\n".join(lines) + "\n"


def bed_text(fit: MotifFit) -> str:
    """The sites as BED6, within their records. The score is 1,000 times the probability."""
    return "".join(
        f"{_bed_name(name)}\t{start}\t{end}\t{fit.consensus}\t{round(1000 * probability)}\t{strand}\n"
        for name, start, end, strand, probability in fit.sites.itertuples(index=False)
    )


def _bed_name(name: str) -> str:
    """A record's first word, as genome tools name it, that can start neither a formula nor a comment."""
    word = (name.split() or ["."])[0]
    return "'" + word if word[0] in '=+-@#"' else word


def check_folder(folder: FilePath, replace: bool = False) -> None:
    """Fail now if `write_fit` would, so that no work is lost."""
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


def write_fit(fit: MotifFit, folder: FilePath, logo: bytes, replace: bool = False) -> None:
    """Write `FILES` into `folder`: all of them or, if anything fails, none."""
    table = fit.table().to_csv(sep="\t", index=False, float_format="%.6g", lineterminator="\n")
    contents = [meme_text(fit).encode(), bed_text(fit).encode(), table.encode(), logo]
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
