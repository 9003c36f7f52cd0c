"""A step of a written proof, with the controls which show that its check can fail."""

from collections.abc import Sequence
from typing import Any

from hmmlib.derivation.checks import that
from hmmlib.derivation.outcome import Check
from hmmlib.derivation.prover.facts import prove
from hmmlib.derivation.prover.showing import lemma_markdown
from hmmlib.derivation.showing import latex, show_markdown


def lemma(statement: Any, given: Sequence[Any] = (), needs: Sequence[Any] = (), **hints: Any) -> Check:
    """Prove a statement and show it. Then strike out each hypothesis that it `needs`, and see the proof fail.

    Parameters
    ----------
    statement : sympy relation
    given, needs : sequence of sympy relations
        Together, the hypotheses.
    **hints
        As for `prove`.

    Returns
    -------
    Check
        It passes if the statement is proved, and is not proved without any one of `needs`.

    Examples
    --------
    >>> import sympy as sp
    >>> from hmmlib.derivation import lemma
    >>> x, y = sp.symbols("x y", real=True)
    >>> lemma(sp.Eq(x, 0), given=[sp.Eq(x * y, 0)], needs=[y > 0]).passed  # doctest: +ELLIPSIS
    **...Without $y > 0$ it is false...
    True
    """
    fact = prove(statement, [*given, *needs], **hints)
    if fact.outcome != "pass":
        return fact
    result: Check = fact
    remarks = []
    for i, needed in enumerate(needs):
        control = prove(statement, [*given, *needs[:i], *needs[i + 1 :]], **hints)
        control.consume()
        finding = "false" if control.failed else "still proved" if control.passed else "not proved"
        remarks.append(f"Without ${latex(needed)}$ it is {finding}.")
        result &= that(not control.passed, "the proof fails without a hypothesis that it needs")
    show_markdown("\n\n".join([lemma_markdown(fact, ""), " ".join(remarks)]))
    return result
