"""The trusted part of the prover. Each rule's docstring says why it is sound.

One invariant runs through it: `scope.read(expression)` returns a rational function of atoms that equals the
expression at every point of the scope, and whose denominator vanishes at none. Otherwise it raises.
"""
