"""The profile HMM."""
