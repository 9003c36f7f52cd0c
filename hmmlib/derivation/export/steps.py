"""The source of a recursion's step: plain arithmetic, in an order that the caller controls."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import sympy as sp


def step_body(result: Any, arguments: Mapping[str, Any], last: Iterable[Any]) -> list[str]:
    """The statements of a function that returns `result`."""
    names: dict[Any, str] = {}
    unpacking = []
    for argument, meaning in arguments.items():
        if isinstance(meaning, Mapping):
            unpacking.append(f"{_packed(list(meaning))} = {argument}")
            members = [(symbol, name) for name, symbol in meaning.items()]
        elif _is_group(meaning):
            members = [(symbol, f"{argument}[{place}]") for place, symbol in enumerate(meaning)]
        else:
            members = [(meaning, argument)]
        for symbol, name in members:
            if symbol in names or name in names.values() or (name != argument and name in arguments):
                raise ValueError(f"the argument {name} repeats a name or a symbol")
            names[symbol] = name
    carried = list(last)
    if strangers := [symbol for symbol in carried if symbol not in names]:
        raise ValueError(f"`last` names {strangers}, which no argument stands for")
    printer = _StepPrinter(names, carried)
    return [*unpacking, f"return {printer.print(result)}"]


def _is_group(value: Any) -> bool:
    return isinstance(value, tuple | list | sp.Tuple | sp.MatrixBase)


def _packed(parts: Sequence[str]) -> str:
    return f"({parts[0]},)" if len(parts) == 1 else f"({', '.join(parts)})"


def type_of(result: Any) -> str:
    return f"tuple[{', '.join(map(type_of, result))}]" if _is_group(result) else "Values"


class _StepPrinter:
    """Keeps an expression's brackets. Terms and factors follow the arguments, with the carried ones last."""

    def __init__(self, names: Mapping[Any, str], carried: Sequence[Any]) -> None:
        self.names, self.carried = names, carried

    def print(self, node: Any) -> str:
        if _is_group(node):
            return _packed([self.print(part) for part in node])
        node = sp.sympify(node, strict=True)
        if node in self.names:
            return self.names[node]
        if node.is_Integer:
            return str(node)
        if node.is_Add:
            first, *others = sorted(node.args, key=self._place)
            return self.print(first) + "".join(map(self._further_term, others))
        if node.is_Rational or node.is_Mul or (node.is_Pow and node.exp.is_Integer):
            return self._product(node)
        raise ValueError(f"a step is sums, products and quotients of its arguments, and {node} is not")

    def _further_term(self, term: Any) -> str:
        return f" - {self.print(-term)}" if term.as_coeff_Mul()[0] < 0 else f" + {self.print(term)}"

    def _product(self, node: Any) -> str:
        number, rest = node.as_coeff_Mul(rational=True)
        above: list[str] = []
        below: list[str] = []
        for factor in sorted(sp.Mul.make_args(rest), key=self._place) if rest != 1 else []:
            whole_power = factor.is_Pow and factor.exp.is_Integer and factor not in self.names
            base, power = factor.args if whole_power else (factor, 1)
            text = f"({self.print(base)})" if base.is_Add or base.is_Mul else self.print(base)
            (above if power > 0 else below).extend(text for _ in range(abs(power)))
        if abs(number.p) != 1 or not above:
            above.insert(0, str(abs(number.p)))
        if number.q != 1:
            below.append(str(number.q))
        return ("-" if number < 0 else "") + " / ".join([" * ".join(above), *below])

    def _place(self, node: Any) -> tuple[Any, ...]:
        lateness = max((rank for rank, symbol in enumerate(self.carried) if node.has(symbol)), default=-1)
        return lateness, [place for place, symbol in enumerate(self.names) if node.has(symbol)], str(node)
