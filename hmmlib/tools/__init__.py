"""What is built on the two models."""
