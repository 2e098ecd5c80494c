"""Formulas as readable text that parses back to the same graph."""

from collections import Counter
from itertools import count
from typing import NamedTuple

from tiling_app.engine.expressions import Expr, Op, walk
from tiling_app.engine.formula_parser import ATOM, INFIX, SIGN, SUM, to_float32
from tiling_app.engine.model import AtMost, Constraint, Model

LONGEST_LINE = 90
LONGEST_REPEAT = 20  # a longer piece that occurs twice gets a name


class _Text(NamedTuple):
    text: str
    precedence: int = ATOM

    def at_least(self, precedence: int) -> str:
        return self.text if self.precedence >= precedence else f"({self.text})"


def number_text(value: float) -> str:
    if value.is_integer() and abs(value) < 2**53:
        return str(int(value))
    singles = (f"{value:.{digits}g}" for digits in range(1, 10))
    spellings = [f"{text}f" for text in singles if to_float32(float(text)) == value]
    return min([repr(value), *spellings], key=len)


class Formulas:
    """Prints a model's formulas. `terms` defines each name that they use, before its first use."""

    def __init__(self, model: Model) -> None:
        self.terms: dict[str, str] = {}
        self._texts: dict[Expr, _Text] = {}
        self._named: set[Expr] = set()
        taken = {*model.shape_names, *model.searched_names, *model.terms}
        taken |= {*model.constants, *model.coefficients}
        self._fresh_names = (name for n in count(1) if (name := f"t{n}") not in taken)

        labels = {node: name for name, node in reversed(model.terms.items()) if node.args}
        nodes = walk([*model.formulas, *model.terms.values()])
        uses = Counter(arg for node in nodes for arg in node.args)
        uses.update(model.formulas)
        for node in nodes:
            self._texts[node] = self._fitted(node)
            if node in labels:
                self._name(node, labels[node])
            elif node.args and uses[node] > 1 and len(self.text(node)) > LONGEST_REPEAT:
                self._name(node, next(self._fresh_names))
        for name, node in model.terms.items():
            self.terms.setdefault(name, self.text(node))

    def text(self, formula: Expr) -> str:
        return self._texts[formula].text

    def constraint(self, constraint: Constraint) -> str:
        relation = " <= " if isinstance(constraint, AtMost) else " divides "
        return relation.join(self._texts[side].at_least(SUM) for side in constraint.operands)

    def _name(self, node: Expr, name: str) -> None:
        self.terms[name] = self.text(node)
        self._texts[node] = _Text(name)
        self._named.add(node)

    def _fitted(self, node: Expr) -> _Text:
        """The node's text, with its longest arguments named as terms until it fits a line."""
        for arg in sorted(node.args, key=lambda arg: -len(self.text(arg))):
            if arg.args and arg not in self._named and len(self._spelled(node).text) > LONGEST_LINE:
                self._name(arg, next(self._fresh_names))
        return self._spelled(node)

    def _spelled(self, node: Expr) -> _Text:
        if node.op is Op.NUMBER:
            return _Text(number_text(node.value), SIGN if node.value < 0 else ATOM)
        if node.op is Op.SYMBOL:
            return _Text(node.name)
        args = [self._texts[arg] for arg in node.args]
        if node.op in INFIX:
            precedence = INFIX[node.op][0]
            left = args[0].at_least(max(precedence, SUM))  # comparisons do not chain
            right = args[1].at_least(precedence + 1)
            return _Text(f"{left} {node.op} {right}", precedence)
        first = node.args[0]
        if node.op in (Op.MIN, Op.MAX) and first.op is node.op and first not in self._named:
            return _Text(f"{args[0].text[:-1]}, {args[1].text})")
        return _Text(f"{node.op}({', '.join(arg.text for arg in args)})")
