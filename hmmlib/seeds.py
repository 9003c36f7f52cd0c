"""What a `seed` argument may be, in every function that has one."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

Seed: TypeAlias = int | Sequence[int] | np.random.SeedSequence | np.random.Generator | None


def generator(seed: Seed) -> np.random.Generator:
    """The random stream of `seed`. None is fresh entropy, and a `Generator` is used as it is."""
    try:
        return np.random.default_rng(seed)
    except (TypeError, ValueError):
        raise ValueError(
            "seed is a whole number from 0 up, a list of them, a SeedSequence, a Generator or None,"
            f" not {seed!r}"
        ) from None
