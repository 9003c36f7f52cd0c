"""What nbval does not see: the pairing, the stored outputs, and the shape of the course."""

import inspect
import json
import pkgutil
import re
from collections import Counter
from importlib import import_module

import jupytext
import nbformat
import pytest

import hmmlib.formulas
from hmmlib.derivation.course import course_folder, find_notebooks, stored_entries
from hmmlib.derivation.ledger import PAPERS, REQUIRED, STRENGTHS

every_notebook = pytest.mark.parametrize("source", find_notebooks(), ids=lambda path: path.stem)


def stored(source):
    return nbformat.read(source.with_suffix(".ipynb"), 4)


def is_solution(cell):
    return "solution" in cell.metadata.get("tags", [])


def test_no_half_is_alone():
    assert sorted(course_folder().glob("*.ipynb")) == [
        path.with_suffix(".ipynb") for path in find_notebooks()
    ]


@every_notebook
def test_the_halves_of_a_pair_agree(source):
    def content(notebook):
        return [(cell.cell_type, cell.source, cell.metadata.get("tags")) for cell in notebook.cells]

    assert content(jupytext.read(source)) == content(stored(source))


@every_notebook
def test_outputs_are_stored_from_one_clean_run(source):
    code = [cell for cell in stored(source).cells if cell.cell_type == "code"]
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    for cell in code:
        if re.search(r"^(claim|show|table|slider|print|verified|plt\.show)\(", cell.source, re.MULTILINE):
            assert cell.outputs, cell.source
        assert not any(
            output.output_type == "error" or output.get("name") == "stderr" for output in cell.outputs
        )
        assert not any(tag.startswith(("nbval", "raises")) for tag in cell.metadata.get("tags", []))
        assert "NBVAL" not in cell.source
    assert not re.search(r" at 0x[0-9a-f]|/(home|root|tmp|Users)/\w+[/.]", json.dumps(code))


@every_notebook
def test_a_notebook_has_its_goals_and_solved_exercises(source):
    cells = stored(source).cells
    assert cells[0].source.startswith(f"# {int(source.stem[:2])}. ")
    for part in ("Goals", "Prerequisites", "Time", "Verified here"):
        assert f"**{part}.**" in cells[0].source
    prose = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    assert "## What this notebook verified" in prose
    levels = re.findall(r"\*\*Exercise \d+ \((\w+)\)", prose)
    assert {"routine", "moderate", "hard"} <= set(levels)
    solutions = [cell for cell in cells if is_solution(cell)]
    assert sum("assert" in cell.source for cell in solutions) >= len(levels)
    assert all(cell.metadata.jupyter.source_hidden for cell in solutions)


def test_the_ledger_has_every_equation_once():
    made = Counter((entry.paper, entry.equation) for entry in stored_entries(find_notebooks()))
    assert set(made.values()) == {1}
    assert {paper for paper, _ in made} >= set(PAPERS)
    assert {(paper, equation) for paper in REQUIRED for equation in REQUIRED[paper]} <= set(made)
    assert sum(map(len, REQUIRED.values())) == 130 + 3


def test_the_ledger_rests_only_on_what_was_evaluated():
    for entry in stored_entries(find_notebooks()):
        assert entry.strength in STRENGTHS, entry.title
        assert all(premise.points for premise in entry.rests_on), entry.title


def test_each_erratum_names_its_slip_and_a_slip_is_of_one_kind():
    errata = [entry for entry in stored_entries(find_notebooks()) if entry.is_erratum]
    assert [entry.title for entry in errata if not entry.slip] == []
    assert len({(entry.slip, entry.slip_kind) for entry in errata}) == len({entry.slip for entry in errata})


def test_every_formula_is_exported_by_the_notebook_that_it_names():
    outputs = {source.stem: source.with_suffix(".ipynb").read_text("utf-8") for source in find_notebooks()}
    for found in pkgutil.iter_modules(hmmlib.formulas.__path__):
        module = import_module(f"hmmlib.formulas.{found.name}")
        for name, function in inspect.getmembers(module, inspect.isfunction):
            notebook = re.search(r"Notebook (\w+), equation", function.__doc__)[1]
            assert f"`{module.__name__}.{name}(" in outputs[notebook]
