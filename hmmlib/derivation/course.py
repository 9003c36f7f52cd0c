"""The notebooks that ship with the library: finding them, and handing out copies."""

from collections.abc import Iterable
from pathlib import Path

import jupytext
import nbformat

from hmmlib.derivation.ledger import Entry, entries_of

_PACKAGE = Path(__file__).parents[1]
_PAIRING = "jupytext.toml"


def course_folder() -> Path:
    """The notebooks: inside the package when installed, beside it in a checkout."""
    shipped = _PACKAGE / "notebooks"
    return shipped if shipped.is_dir() else _PACKAGE.parent / "notebooks"


def find_notebooks(names: Iterable[str] = ()) -> list[Path]:
    """The course's sources, or those that `names` give as a path, a name or a number."""
    course = sorted(course_folder().glob("[0-9][0-9]_*.py"))
    found = []
    for name in names:
        known = [
            path for path in course if Path(name).stem.zfill(2) in (path.stem, path.stem[:2], path.stem[3:])
        ]
        if Path(name).is_file():
            found.append(Path(name))
        elif known and Path(name).parent == Path():
            found += known
        else:
            raise ValueError(
                f"no notebook {name!r}; the course has {', '.join(path.stem for path in course)}"
            )
    return list(dict.fromkeys(found)) or course


def stored_entries(sources: Iterable[Path]) -> list[Entry]:
    """The claims in the stored outputs of these notebooks."""
    notebooks = ((nbformat.read(source.with_suffix(".ipynb"), 4), source.stem) for source in sources)
    return [entry for notebook, name in notebooks for entry in entries_of(notebook, name)]


def copy_course(folder: Path, student: bool) -> list[str]:
    """Write the paired notebooks to `folder`, and return the names of those left alone as changed."""
    if folder.exists() and folder.samefile(course_folder()):
        if student:
            raise ValueError(f"{folder} holds the originals; choose another folder for a student copy")
        return []
    folder.mkdir(parents=True, exist_ok=True)
    pairing = {_PAIRING: (course_folder() / _PAIRING).read_bytes()}
    kept = [] if _write_unless_changed(folder, pairing, pairing) else [_PAIRING]
    for source in find_notebooks():
        full, without = _editions(source)
        if not _write_unless_changed(folder, *((without, full) if student else (full, without))):
            kept.append(source.stem)
    return kept


def _editions(source: Path) -> tuple[dict[str, bytes], dict[str, bytes]]:
    """Both halves of a pair by file name, with solutions and without. The source half is last, so newest."""
    executed = source.with_suffix(".ipynb")
    notebook = nbformat.read(executed, 4)
    notebook.cells = [cell for cell in notebook.cells if "solution" not in cell.metadata.get("tags", [])]
    return {path.name: path.read_bytes() for path in (executed, source)}, {
        executed.name: nbformat.writes(notebook).encode(),
        source.name: jupytext.writes(notebook, "py:percent").encode(),
    }


def _write_unless_changed(folder: Path, wanted: dict[str, bytes], other: dict[str, bytes]) -> bool:
    # All or nothing: beside an edited half, a fresh one would win the next synchronisation.
    present = {name: (folder / name).read_bytes() for name in wanted if (folder / name).exists()}
    if any(content not in (wanted[name], other[name]) for name, content in present.items()):
        return False
    if present != wanted:
        for name, content in wanted.items():
            (folder / name).write_bytes(content)
    return True
