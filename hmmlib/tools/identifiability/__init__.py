"""Whether a distribution determines its profile."""
