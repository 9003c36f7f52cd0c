"""The prover. Only `kernel` can make a statement pass, and only `points` can make one fail."""
