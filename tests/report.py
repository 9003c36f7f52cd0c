"""Writes a study's or benchmark's figures into the docs, where they stand once."""

import re
from pathlib import Path

from hmmlib.display import markdown_table as markdown_table

DOCS = Path(__file__).parents[1] / "docs"


def publish(page, name, text):
    """Print `text`, and put it between `<!-- name -->` and `<!-- /name -->` in docs/`page`."""
    print(text)
    path = DOCS / page
    block = re.compile(f"<!-- {name} -->.*?<!-- /{name} -->", re.DOTALL)
    updated, count = block.subn(
        lambda _: f"<!-- {name} -->\n\n{text}\n\n<!-- /{name} -->", path.read_text("utf-8")
    )
    assert count == 1, f"docs/{page} needs one block called {name}"
    path.write_text(updated, "utf-8")
