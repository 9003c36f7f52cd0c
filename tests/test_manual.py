"""The examples in the README and the manual run, and their links lead somewhere."""

import re
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


def test_the_readme_example_finds_ctcf_and_a_verdict(capsys):
    (example,) = examples(ROOT / "README.md")
    names = {}
    exec(example, names)
    assert names["fit"].significant and (names["low"] < names["high"]).all()
    assert capsys.readouterr().out.endswith("\nidentifiable\n")


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES[1:] if "import hmmlib" in "".join(examples(page))],
    ids=lambda page: page.name,
)
def test_a_page_of_examples_runs_without_warnings(page, recwarn):
    exec("\n".join(examples(page)), {})
    plt.close("all")
    assert not [warning for warning in recwarn if warning.category in (RuntimeWarning, UserWarning)]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_resolve_and_measured_tables_are_filled(page):
    text = page.read_text("utf-8")
    assert all((page.parent / target).exists() for target in re.findall(r"\]\((?!http|#)([^)#]+)", text))
    assert not re.findall(r"<!-- ([\w-]+) -->\s*<!-- /", text)
