import subprocess
import sys
from pathlib import Path

import pytest

from hmmlib.derivation.course import find_notebooks, stored_entries

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    folder = tmp_path_factory.mktemp("book")
    subprocess.run([sys.executable, ROOT / "docs" / "book.py", folder], check=True)
    return folder


def test_all_maths_renders_offline(book, page):
    findings = [*book.glob("errata-*.html"), book / "ledger.html", book / "assumptions.html"]
    for path in [*sorted(book.glob("notebooks/*.html")), *findings]:
        page.goto(path.as_uri())
        page.wait_for_function("window.MathJax?.startup?.promise")
        page.evaluate("MathJax.startup.promise.then(() => null)")
        assert page.locator("article mjx-container").count() >= page.locator("article .math").count() > 0, (
            path
        )
        # MathJax draws an unknown command in red instead of raising.
        assert not page.locator("mjx-merror, mjx-mtext[style*='red']").all_text_contents(), path
        assert "$" not in "".join(page.locator("article p, article td").all_inner_texts()), path
    assert not page.refused


def test_each_ledger_link_leads_to_the_cell_of_its_claim(book, page):
    page.route("**/mathjax/**", lambda route: route.abort())  # Typesetting would only cost time here.
    page.goto((book / "ledger.html").as_uri())
    links = page.eval_on_selector_all(
        "article td:first-child a", "links => links.map(link => [link.href, link.innerText])"
    )
    assert len(links) == len(stored_entries(find_notebooks()))
    for address in sorted({href.split("#")[0] for href, _ in links}):
        page.goto(address)
        for href, label in links:
            if href.startswith(address + "#"):
                cell = page.locator(f"[id='{href.split('#')[1]}']").locator("xpath=ancestor-or-self::div[1]")
                assert f"{label}: " in cell.inner_text(), href


def test_solutions_start_folded(book, page):
    page.goto((book / "notebooks" / "01_primer.html").as_uri())
    code = page.locator(".tag_solution .cell_input").first
    assert not code.is_visible()
    page.get_by_text("Show the solution").first.click()
    assert "assert" in code.inner_text()
