"""Learning a profile from unaligned sequences."""
