"""Moved to `hmmlib.vectors`."""

from hmmlib.vectors import kernel as kernel
