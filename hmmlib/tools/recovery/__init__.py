"""A profile from its exact probabilities."""
