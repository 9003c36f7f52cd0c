"""Learning a motif from unaligned sequences."""
