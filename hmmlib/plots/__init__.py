"""Figures, in one style that stays readable with colour blindness."""

from hmmlib.plots.style import BASE_COLOURS, COLOURS, new_axes, styled, use_style

__all__ = ["BASE_COLOURS", "COLOURS", "new_axes", "styled", "use_style"]
