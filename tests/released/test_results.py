"""Seeded results stay what 0.1.0 gave. One that changes on purpose goes in the changelog."""

import json

import pytest

from tests.released.calls import CALLS, RECORD


def leaves(tree):
    return [leaf for branch in tree for leaf in leaves(branch)] if isinstance(tree, list) else [tree]


@pytest.mark.parametrize("name", CALLS)
def test_a_seeded_result_is_as_recorded(name):
    recorded = json.loads(RECORD.read_text("utf-8"))[name]
    assert leaves(CALLS[name]()) == [
        pytest.approx(leaf, rel=1e-7, abs=0) if isinstance(leaf, float) else leaf for leaf in leaves(recorded)
    ]
