"""`python docs/book.py FOLDER` builds the book, generating its ledger, errata and API pages."""

import inspect
import pkgutil
import re
import shutil
import sys
import tempfile
from collections import Counter
from importlib import import_module
from pathlib import Path

import nbformat
from sphinx.cmd.build import build_main

import hmmlib
import hmmlib.derivation
from hmmlib.derivation.course import find_notebooks, stored_entries
from hmmlib.derivation.ledger import PAPERS, REQUIRED, VERDICTS, Entry, entries_of_cell, in_paper_order

ROOT = Path(__file__).parents[1]
MANUAL = [
    "commands",
    "inputs",
    "sites",
    "fitting",
    "planning",
    "profiles",
    "families",
    "identifiability",
    "recovery",
    "speed",
    "syllabus",
    "contributing",
]
APPENDICES = ["CHANGELOG", "hmmlib/data/SOURCES"]


def chapter(source: Path) -> str:
    """The stored notebook, with a link target before each claim and its solutions folded."""
    notebook = nbformat.read(source.with_suffix(".ipynb"), 4)
    cells = []
    for cell in notebook.cells:
        if targets := [f"({entry.anchor})=" for entry in entries_of_cell(cell, source.stem)]:
            cells.append(nbformat.v4.new_markdown_cell("\n".join(targets)))
        if "solution" in cell.metadata.get("tags", []):
            cell.metadata.tags.append("hide-cell")
        cells.append(cell)
    notebook.cells = cells
    notebook.metadata.language_info["pygments_lexer"] = "ipython3"
    return str(nbformat.writes(notebook))


def ledger_page(entries: list[Entry]) -> str:
    lines = ["# The ledger", "", "Each claim links to the cell that makes and checks it.", ""]
    lines += [f"- **{verdict}**: {meaning}" for verdict, meaning in VERDICTS.items()]
    for paper, title in PAPERS.items():
        own = [entry for entry in entries if entry.paper == paper]
        counts = Counter(entry.verdict for entry in own)
        tally = ", ".join(f"{counts[verdict]} {verdict}" for verdict in VERDICTS if counts[verdict])
        lines += ["", f"## {title}", "", f"{len(own)} claims: {tally}.", ""]
        lines += ["| Claim | Verdict | Notebook | Method |", "|:--|:--|--:|:--|"]
        for entry in own:
            method = " ".join(entry.method.split()).replace("|", r"\|")
            link = f"[{entry.label}](#{entry.anchor})"
            lines.append(f"| {link} | {entry.verdict} | {int(entry.notebook[:2])} | {method} |")
    return "\n".join(lines)


def errata_page(paper: str, entries: list[Entry]) -> str:
    own = [entry for entry in entries if entry.paper == paper]
    sections = {
        "Corrected or refuted": [entry for entry in own if entry.is_erratum],
        "True under a condition": [entry for entry in own if entry.verdict == "conditional"],
    }
    lines = [
        f"# Errata: {PAPERS[paper]}",
        "These findings are unrefereed. They rest on text extracted from the paper, not on the typeset "
        "pages, so a sign, root or prime that the extraction may have lost is restored and not counted as "
        "an error. Equations are in the course's notation.",
    ]
    for heading, listed in sections.items():
        lines.append(f"## {heading}")
        for entry in listed:
            where = f"[Derived and checked in notebook {int(entry.notebook[:2])}](#{entry.anchor})."
            lines += [f"### {entry.label}", entry.markdown(), where]
    return "\n\n".join(lines)


def api_page() -> str:
    def documented(name: str, thing: object) -> str:
        return (
            f".. autoclass:: {name}\n   :members:\n   :undoc-members:"
            if inspect.isclass(thing)
            else f".. autofunction:: {name}"
        )

    def section(title: str, parts: list[str]) -> list[str]:
        return [f"{title}\n{'-' * len(title)}", *parts]

    public = {name: getattr(hmmlib, name) for name in hmmlib.__all__}
    public = {name: thing for name, thing in public.items() if not inspect.ismodule(thing)}
    results = {}
    returned = " ".join(
        str(function.__annotations__.get("return"))
        for thing in public.values()
        for name, function in [("", thing), *vars(thing).items()]
        if inspect.isfunction(function) and not name.startswith("_")
    )
    for found in pkgutil.walk_packages(hmmlib.__path__, "hmmlib."):
        for name, kind in inspect.getmembers(import_module(found.name), inspect.isclass):
            if kind.__module__ == found.name and name in re.findall(r"\w+", returned) and name not in public:
                results[f"{found.name}.{name}"] = kind
    tools = {
        f"hmmlib.derivation.{name}": getattr(hmmlib.derivation, name) for name in hmmlib.derivation.__all__
    }
    parts = ["API reference\n============="]
    parts += section("The library", [documented(f"hmmlib.{name}", thing) for name, thing in public.items()])
    parts += section("Results", [documented(*result) for result in results.items()])
    parts += section(
        "Closed forms for profiles", [".. automodule:: hmmlib.profiles.closed_forms\n   :members:"]
    )
    parts += section("Example data", [".. automodule:: hmmlib.data\n   :members:"])
    parts += section("Derivation tools", [documented(*tool) for tool in tools.items()])
    for package, title in (
        (hmmlib.formulas, "Exported formulas"),
        (hmmlib.reference, "Reference implementations"),
    ):
        names = [f"{package.__name__}.{module.name}" for module in pkgutil.iter_modules(package.__path__)]
        parts += section(title, [f".. automodule:: {name}\n   :members:" for name in names])
    return "\n\n".join(parts)


def contents(caption: str, pages: list[str]) -> str:
    return "\n".join(["```{toctree}", ":hidden:", f":caption: {caption}", "", *pages, "```"])


def pages() -> dict[str, str]:
    sources = find_notebooks()
    entries = in_paper_order(stored_entries(sources))
    findings = {"ledger.md": ledger_page(entries)}
    findings |= {f"errata-{paper}.md": errata_page(paper, entries) for paper in REQUIRED}
    course = {f"notebooks/{source.stem}.ipynb": chapter(source) for source in sources}
    manual = [f"docs/{page}.md" for page in MANUAL] + [f"{page}.md" for page in APPENDICES]
    home = [
        (ROOT / "README.md").read_text("utf-8"),
        contents("The course", list(course)),
        contents("Findings", list(findings)),
        contents("Manual", [*manual[: len(MANUAL)], "api.rst", *manual[len(MANUAL) :]]),
    ]
    written = {name: (ROOT / name).read_text("utf-8") for name in manual}
    return {"index.md": "\n\n".join(home), "api.rst": api_page(), **course, **findings, **written}


def build(output: Path) -> int:
    with tempfile.TemporaryDirectory() as scratch:
        source = Path(scratch) / "source"
        shutil.copytree(ROOT / "docs" / "static", source / "docs" / "static")
        for name, text in pages().items():
            (source / name).parent.mkdir(parents=True, exist_ok=True)
            (source / name).write_text(text + "\n", "utf-8")
        options = ["-q", "-W", "--keep-going", "-c", str(ROOT / "docs"), "-d", str(Path(scratch) / "trees")]
        return build_main([*options, str(source), str(output)])


if __name__ == "__main__":
    status = build(Path(sys.argv[1]))
    if status == 0:
        print(f"Open {Path(sys.argv[1]) / 'index.html'}")
    sys.exit(status)
