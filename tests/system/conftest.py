import shutil

import pytest
from playwright.sync_api import sync_playwright


@pytest.fixture
def page():
    """A Chromium page that can reach this machine alone. `page.refused` lists what else it asked for."""
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    assert chromium, "these tests need Chromium on PATH"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_page(viewport={"width": 1300, "height": 1000})
        page.set_default_timeout(120_000)
        page.refused = []

        def refuse(route):
            page.refused.append(route.request.url)
            route.abort()

        page.route(lambda url: url.startswith("http") and not url.startswith("http://127.0.0.1:"), refuse)
        yield page
        browser.close()
