"""One evaluation: its budgets, its call stack, and the dispatch from a node to its handler."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from enum import Enum
from typing import NamedTuple, TypeVar

from tree_sitter import Node

from cpp_eval.errors import BudgetError, CppError, open_order, too_deep
from cpp_eval.limits import MAX_CALL_DEPTH, MAX_ELEMENTS, MAX_STEPS, Deadline
from cpp_eval.preprocessing.unit import Unit
from cpp_eval.scope import Scope, Slot, load
from cpp_eval.syntax import parse_expression, row_of, unsupported
from dashboard.phrases import say

STEPS_PER_CALL = 10


class Jump(Enum):
    BREAK = "break"
    CONTINUE = "continue"


class Return(NamedTuple):
    result: object


class Hiding(NamedTuple):
    """From `point` in the source on, a new declaration shadows a name that was in use."""

    name: str
    namespace: Scope
    point: tuple[int, int]


Flow = Jump | Return | None
Result = TypeVar("Result")
Handler = Callable[["Machine", Node, Scope], Result]


class Handlers(dict[str, Handler[Result]]):
    """A decorator that registers a function as the handler of some node types."""

    def __call__(self, *node_types: str) -> Callable[[Handler[Result]], Handler[Result]]:
        def register(handler: Handler[Result]) -> Handler[Result]:
            self.update(dict.fromkeys(node_types, handler))
            return handler

        return register


expression: Handlers[object] = Handlers()
statement: Handlers[Flow] = Handlers()


class Machine:
    def __init__(self, unit: Unit, deadline: Deadline, backwards: Collection[int] = ()) -> None:
        """On the rows in `backwards`, operands in unspecified order run from right to left."""
        self.unit = unit
        self.backwards = backwards
        self.open_orders: dict[int, None] = {}  # the rows where that order could matter
        self.actions = 0  # assignments, and library calls that may change something
        self.globals = Scope(is_local=False)
        self.declared: list[object] = []  # the classes, functions and variables defined, in order
        self.namesakes: dict[str, list[object]] = {}  # the functions among them, by name
        self.emitted: list[object] = []  # what the library's functions leave for its reader
        self.hidings: list[Hiding] = []
        self.statics: dict[tuple[object, ...], Slot] = {}
        self.calls: list[Node] = []  # the argument lists of the calls under way
        self.depth = 0
        self.invocations = 0  # of functions that the source defines
        self.steps = 0
        self.deadline = deadline
        self.elements = 0
        self._reparsed: dict[tuple[bytes, int], Node] = {}

    def evaluate(self, node: Node, scope: Scope) -> object:
        """Gives a `Slot` for an expression that names a place, and otherwise a value."""
        self.steps += 1
        handler = expression.get(node.type)
        if handler is None:
            raise unsupported(node)
        try:
            return handler(self, node, scope)
        except CppError as error:
            error.rows.append(row_of(node))
            raise

    def value(self, node: Node, scope: Scope) -> object:
        return load(self.evaluate(node, scope))

    def execute(self, node: Node, scope: Scope) -> Flow:
        handler = statement.get(node.type)
        if handler is None:
            raise unsupported(node)
        try:
            self.spend(1)
            return handler(self, node, scope)
        except CppError as error:
            error.rows.append(row_of(node))
            raise
        except RecursionError:
            raise too_deep(row_of(node)) from None

    @contextmanager
    def nested(self) -> Iterator[None]:
        """Counts one level of call depth while a function or template body runs."""
        if self.depth >= MAX_CALL_DEPTH:
            raise BudgetError(
                say(
                    "calls nest more than {limit} deep: is a recursion endless?",
                    limit=MAX_CALL_DEPTH,
                )
            )
        self.invocations += 1
        self.depth += 1
        try:
            self.spend(STEPS_PER_CALL)
            yield
        finally:
            self.depth -= 1

    def spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps > MAX_STEPS:
            raise BudgetError(
                say("takes more than {limit:,} steps: is a loop endless?", limit=MAX_STEPS)
            )
        self.deadline.check()

    def allocate(self, elements: int) -> None:
        """Charges the memory budget. Call it before allocating."""
        self.elements += elements
        if self.elements > MAX_ELEMENTS:
            raise BudgetError(
                say("builds lists or strings of more than {limit:,} elements", limit=MAX_ELEMENTS)
            )

    def in_open_order(self, operands: list[Node], scope: Scope) -> list[object]:
        """Evaluates operands that a compiler may take in any order."""
        if len(operands) < 2:
            return [self.evaluate(operands[0], scope)] if operands else []
        before = self.actions
        step = -1 if self.backwards and row_of(operands[0]) in self.backwards else 1
        results, values = [], []
        for operand in operands[::step]:
            results.append(result := self.evaluate(operand, scope))
            values.append(load(result))
        if self.actions != before:
            self.open_orders[row_of(operands[0])] = None
            if list(map(load, results)) != values:  # one has changed a variable that another names
                raise open_order()
        return results[::step]

    def reparsed(self, code: bytes, at: Node) -> Node:
        """Parses code as an expression, where the first parse misread it."""
        key = (code, row_of(at))
        if key not in self._reparsed:
            self._reparsed[key] = parse_expression(code, self.deadline, row_of(at))
        return self._reparsed[key]

    def line(self, mentioning: str = "") -> int | None:
        """The main file's line of the current call, or of the call that passed the string."""
        literal = f'"{mentioning}"'.encode()
        innermost = None
        for arguments in reversed(self.calls):
            line = self.unit.own_line(row_of(arguments))
            if line and (not mentioning or literal in (arguments.text or b"")):
                return line
            innermost = innermost or line
        return innermost
