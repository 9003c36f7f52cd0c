"""What the API page of 0.1.0 listed is still there."""

from pathlib import Path
from pkgutil import resolve_name

import pytest


@pytest.mark.parametrize("name", Path(__file__).with_name("names.txt").read_text("utf-8").split())
def test_a_released_name_resolves(name):
    assert resolve_name(name) is not None
