"""Roughly how wide LaTeX is once typeset, since MathJax 3 does not break a long line."""

import re
from collections.abc import Iterator

PAGE = 48
"""The width of a claim in the book, in letters."""

_TOKEN = re.compile(r"\\(?:begin|end)\{\w+\}|\\[a-zA-Z]+|\\.|[^\s&]")
_INVISIBLE = re.compile(r"\\(left|right|text\w*|math\w+|operatorname|underbrace|overline|substack|hat|dot)$")
_GLYPHS = {**dict.fromkeys("+-=<>", 2.0), **dict.fromkeys("()[],", 0.7)}


def width(tex: str) -> float:
    """The width of the widest row, in letters."""
    return _group(iter(_TOKEN.findall(tex)))


def _group(tokens: Iterator[str]) -> float:
    rows = [0.0]
    for token in tokens:
        if token == "}" or token.startswith(r"\end{"):
            break
        if token == "\\\\":
            rows.append(0.0)
        else:
            rows[-1] += _item(token, tokens)
    return max(rows)


def _item(token: str, tokens: Iterator[str]) -> float:
    def argument() -> float:
        return _item(next(tokens, ""), tokens)

    if token == "{" or token.startswith(r"\begin{"):
        return _group(tokens)
    if token in (r"\frac", r"\binom"):
        return max(argument(), argument())
    if token in ("_", "^"):
        return 0.6 * argument()
    return 0.0 if _INVISIBLE.match(token) else _GLYPHS.get(token, 1.0)
