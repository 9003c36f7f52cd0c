import sympy as sp

from hmmlib.derivation import lemma
from hmmlib.derivation.prover.showing import hypotheses

x, y = sp.symbols("x y", real=True)


def test_a_lemma_carries_its_hypotheses():
    step = lemma(sp.Eq(x, 0), given=[sp.Eq(x * y, 0)], needs=[y > 0])
    (proved,) = (leaf for leaf in step.leaves if leaf.strength == "proved")
    assert step and set(hypotheses(proved)) == {sp.Eq(x * y, 0), y > 0}


def test_a_hypothesis_that_is_not_needed_fails_the_control(capsys):
    assert lemma(sp.Eq(x, 0), given=[sp.Eq(2 * x, 0)], needs=[y > 0]).outcome == "fail"
    assert "still proved" in capsys.readouterr().out


def test_a_false_statement_is_not_shown_as_a_lemma(capsys):
    assert not lemma(sp.Eq(x, 0), needs=[sp.Eq(x * y, 0)])
    assert not capsys.readouterr().out
