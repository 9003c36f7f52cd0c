"""Slow, obvious and independent implementations, against which the library is checked."""
