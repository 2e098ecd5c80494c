"""The expression graph that both forms of a cost model become."""

import math
from collections.abc import Callable, Iterable, Mapping
from enum import StrEnum
from functools import reduce
from threading import Lock
from typing import ClassVar, TypeAlias
from weakref import WeakValueDictionary


class Op(StrEnum):
    NUMBER = "number"
    SYMBOL = "symbol"
    ADD = "+"
    SUBTRACT = "-"
    MULTIPLY = "*"
    DIVIDE = "/"
    POWER = "pow"
    MOD = "mod"
    MIN = "min"
    MAX = "max"
    CEIL = "ceil"
    FLOOR = "floor"
    ABS = "abs"
    LOG = "log"
    LESS = "<"  # a comparison is 1 or 0
    AT_MOST = "<="
    EQUAL = "=="
    UNEQUAL = "!="
    IF = "if"  # the second argument where the first is not 0, and else the third


Operand: TypeAlias = "Expr | float"


class Expr:
    """An immutable node. Equal formulas are one object, so `==` and hashing take no time.

    Nothing is simplified on the way in: a cost is computed in doubles in the order written.
    """

    __slots__ = ("__weakref__", "_symbols", "args", "name", "op", "value")
    _nodes: ClassVar["WeakValueDictionary[object, Expr]"] = WeakValueDictionary()
    _lock: ClassVar[Lock] = Lock()

    op: Op
    args: tuple["Expr", ...]
    value: float  # of a number
    name: str  # of a symbol
    _symbols: frozenset[str] | None

    def __new__(
        cls, op: Op, args: tuple["Expr", ...] = (), value: float = 0.0, name: str = ""
    ) -> "Expr":
        key = (op, args, value, name)
        with cls._lock:
            node = cls._nodes.get(key)
            if node is None:
                node = cls._nodes[key] = super().__new__(cls)
                node.op, node.args, node.value, node.name = key
                node._symbols = None
        return node

    @property
    def symbols(self) -> frozenset[str]:
        """Every name that the value depends on. Computed on first use."""
        if self._symbols is None:
            for node in walk([self], lambda node: node._symbols is not None):
                own = frozenset([node.name] if node.op is Op.SYMBOL else [])
                node._symbols = own.union(*(arg.symbols for arg in node.args))
        assert self._symbols is not None
        return self._symbols

    def __reduce__(self) -> tuple[type["Expr"], tuple[Op, tuple["Expr", ...], float, str]]:
        return Expr, (self.op, self.args, self.value, self.name)

    def __repr__(self) -> str:
        if self.args:
            return f"<Expr {self.op} of {', '.join(sorted(self.symbols)) or 'numbers'}>"
        return self.name or repr(self.value)

    def __add__(self, other: Operand) -> "Expr":
        return apply(Op.ADD, self, other)

    def __radd__(self, other: float) -> "Expr":
        return apply(Op.ADD, other, self)

    def __sub__(self, other: Operand) -> "Expr":
        return apply(Op.SUBTRACT, self, other)

    def __rsub__(self, other: float) -> "Expr":
        return apply(Op.SUBTRACT, other, self)

    def __mul__(self, other: Operand) -> "Expr":
        return apply(Op.MULTIPLY, self, other)

    def __rmul__(self, other: float) -> "Expr":
        return apply(Op.MULTIPLY, other, self)

    def __truediv__(self, other: Operand) -> "Expr":
        return apply(Op.DIVIDE, self, other)

    def __rtruediv__(self, other: float) -> "Expr":
        return apply(Op.DIVIDE, other, self)

    def __mod__(self, other: Operand) -> "Expr":
        return apply(Op.MOD, self, other)

    def __pow__(self, other: Operand) -> "Expr":
        return apply(Op.POWER, self, other)

    def __neg__(self) -> "Expr":
        return number(-self.value) if self.op is Op.NUMBER else -1 * self

    def __abs__(self) -> "Expr":
        return apply(Op.ABS, self)


def number(value: float) -> Expr:
    return Expr(Op.NUMBER, value=value + 0.0)  # adding 0.0 turns -0.0 into 0.0


def symbol(name: str) -> Expr:
    return Expr(Op.SYMBOL, name=name)


def as_expr(operand: Operand) -> Expr:
    return operand if isinstance(operand, Expr) else number(operand)


def apply(op: Op, *operands: Operand) -> Expr:
    return Expr(op, tuple(map(as_expr, operands)))


def ceil(operand: Operand) -> Expr:
    return apply(Op.CEIL, operand)


def floor(operand: Operand) -> Expr:
    return apply(Op.FLOOR, operand)


def minimum(*operands: Operand) -> Expr:
    return reduce(lambda a, b: apply(Op.MIN, a, b), map(as_expr, operands))


def maximum(*operands: Operand) -> Expr:
    return reduce(lambda a, b: apply(Op.MAX, a, b), map(as_expr, operands))


def choose(condition: Operand, then: Operand, otherwise: Operand) -> Expr:
    return apply(Op.IF, condition, then, otherwise)


def log(operand: Operand, base: "Operand | None" = None) -> Expr:
    natural = apply(Op.LOG, operand)
    return natural if base is None else natural / apply(Op.LOG, base)


def align_up(operand: Operand, alignment: Operand) -> Expr:
    return ceil(as_expr(operand) / alignment) * alignment


def walk(roots: Iterable[Expr], skip: Callable[[Expr], bool] | None = None) -> list[Expr]:
    """Each node once, after its arguments. No recursion, as graphs can be deep."""
    order: dict[Expr, None] = {}
    path: list[Expr] = []
    unvisited = [iter(roots)]  # the roots, and then the arguments of each node on the path
    while unvisited:
        for node in unvisited[-1]:
            if node not in order and not (skip and skip(node)):
                path.append(node)
                unvisited.append(iter(node.args))
                break
        else:
            unvisited.pop()
            if path:
                order[path.pop()] = None
    return list(order)


def substitute(root: Expr, replacements: Mapping[Expr, Expr]) -> Expr:
    done: dict[Expr, Expr] = {}
    for node in walk([root], replacements.__contains__):
        args = tuple(done.get(arg) or replacements[arg] for arg in node.args)
        done[node] = Expr(node.op, args, node.value, node.name)
    return done.get(root) or replacements[root]


def is_finite(root: Expr) -> bool:
    """Whether every literal in the formula is finite."""
    return all(math.isfinite(node.value) for node in walk([root]))
