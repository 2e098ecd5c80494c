"""Follows an implementation's statements with terms for values, and notes the steps that it takes.

Both arms of a branch are followed, and their variables merged. This is not `cpp_eval`, which
needs concrete values and the headers: here the arguments are open, and ATen's headers are absent.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from tree_sitter import Node

from cpp_eval.syntax import excerpt, row_of, text
from ops_app.catalogue.engine.pytorch.functions import (
    CONDITIONAL,
    Function,
    branches,
    declared_name,
    kind_of_type,
)
from ops_app.catalogue.engine.pytorch.terms import (
    ABSENT,
    FALSE,
    TRUE,
    UNKNOWN,
    Term,
    apply,
    bounded,
    choice,
    conjunction,
    negation,
    unknown,
)

MAX_CALL_DEPTH = 8
_LOOPS = ("for_statement", "while_statement", "do_statement", "for_range_loop")
_LAUNCH = re.compile(rb"EXEC_\w+")


@dataclass
class Frame:
    function: Function
    depth_of_path: int
    variables: dict[str, Term]
    returns: list[tuple[Term, Term]] = field(default_factory=list)  # each condition and value


class Statements:
    """The control flow. A subclass gives expressions their meaning."""

    def __init__(self) -> None:
        self.frames: list[Frame] = []
        self.path: list[Term] = []  # what holds where the reader now stands

    def value(self, node: Node | None) -> Term:
        raise NotImplementedError

    def kind_of(self, term: Term) -> str:
        raise NotImplementedError

    def note_unread(self, name: str, line: int) -> None:
        raise NotImplementedError

    @property
    def frame(self) -> Frame:
        return self.frames[-1]

    @contextmanager
    def assuming(self, condition: Term) -> Iterator[None]:
        self.path.append(condition)
        yield
        self.path.pop()

    def enter(
        self, function: Function, arguments: Sequence[Term], captured: dict[str, Term] | None = None
    ) -> tuple[Term, dict[str, Term]]:
        """The function's result, and its variables at the end."""
        if len(self.frames) >= MAX_CALL_DEPTH:
            if _LAUNCH.search(function.body.text or b""):
                self.note_unread(function.name, row_of(function.body) + 1)
            return UNKNOWN, {}
        with self.assuming(function.guard):
            self.frames.append(frame := Frame(function, len(self.path), dict(captured or {})))
            for index, parameter in enumerate(function.parameters):
                given = index < len(arguments)
                value = arguments[index] if given else self.value(parameter.default)
                is_scalar = parameter.kind == "scalar" and value.op == "constant"
                frame.variables[parameter.name] = apply("scalar", value) if is_scalar else value
            self.run_all(function.body.named_children)
            self.frames.pop()
        result = frame.returns[-1][1] if frame.returns else UNKNOWN
        for condition, value in reversed(frame.returns[:-1]):
            result = choice(condition, value, result)
        return result, frame.variables

    def run_all(self, nodes: Sequence[Node]) -> Term:
        """This and the methods below give the condition under which the next statement runs."""
        start = len(self.path)
        for node in nodes:
            if (goes_on := self.run(node)) != TRUE:
                self.path.append(goes_on)
                if goes_on == FALSE:
                    break
        goes_on = bounded(conjunction(*self.path[start:]))
        del self.path[start:]
        return goes_on

    def run(self, node: Node) -> Term:
        kind = node.type
        if kind == "expression_statement":
            self.value(node.named_child(0) if node.named_child_count else None)
        elif kind == "declaration":
            self._declare(node)
        elif kind in ("compound_statement", "else_clause"):
            return self.run_all(node.named_children)
        elif kind == "return_statement":
            value = self.value(node.named_child(0) if node.named_child_count else None)
            within = conjunction(*self.path[self.frame.depth_of_path :])
            self.frame.returns.append((bounded(within), value))
            return FALSE
        elif kind == "if_statement":
            return self._run_if(node)
        elif kind in CONDITIONAL:
            condition, children, alternative = branches(node)
            return self._branch(condition, children, [alternative] if alternative else [])
        elif kind in _LOOPS:
            return self._run_loop(node)
        elif kind in ("switch_statement", "try_statement"):
            return self._run_cases(node)
        elif kind != "comment" and _LAUNCH.search(node.text or b""):
            self.note_unread(excerpt(node), row_of(node) + 1)
        return TRUE

    def _run_if(self, node: Node) -> Term:
        clause, then, otherwise = map(
            node.child_by_field_name, ("condition", "consequence", "alternative")
        )
        condition = self.value(clause.child_by_field_name("value") if clause else None)
        return self._branch(condition, [then] if then else [], [otherwise] if otherwise else [])

    def _branch(self, condition: Term, then: Sequence[Node], otherwise: Sequence[Node]) -> Term:
        if condition.op == "constant":
            return self.run_all(then if condition.value else otherwise)
        frame, before = self.frame, self.frame.variables
        frame.variables = first = dict(before)
        with self.assuming(condition):
            first_goes_on = self.run_all(then)
        first, frame.variables = frame.variables, before
        with self.assuming(negation(condition)):
            second_goes_on = self.run_all(otherwise)
        second = frame.variables
        if second_goes_on == FALSE:
            frame.variables = first
        elif first_goes_on != FALSE:
            for name, value in first.items():
                if (other := second.setdefault(name, value)) is not value:
                    second[name] = choice(condition, value, other)
        return choice(condition, first_goes_on, second_goes_on)

    def _run_loop(self, node: Node) -> Term:
        """Once. The tensors of a list are taken to share a dtype, so one stands for all."""
        body = [each] if (each := node.child_by_field_name("body")) else []
        if node.type == "for_range_loop":
            items = self.value(node.child_by_field_name("right"))
            name = declared_name(node.child_by_field_name("declarator"))
            if items.op == "tuple":
                goes_on: list[Term] = []
                for item in items.operands:
                    self.frame.variables[name] = item
                    with self.assuming(conjunction(*goes_on)):
                        goes_on.append(self.run_all(body))
                return bounded(conjunction(*goes_on))
            self.frame.variables[name] = apply("member", items)
            if items.op == "sizes":
                self.frame.variables[name] = apply("size", *items.operands, UNKNOWN)
            if self.kind_of(items) == "tensors":
                return self.run_all(body)
        for name in re.findall(r"(\w+)\s*(?:\+\+|--|[-+*/]?=(?!=))|(?:\+\+|--)(\w+)", text(node)):
            changed = "".join(name)  # its value in a later round is not that of the first
            if self.kind_of(self.frame.variables.get(changed, UNKNOWN)) != "tensor":
                self.frame.variables[changed] = unknown(changed)
        return self._branch(unknown("in a loop"), body, [])

    def _run_cases(self, node: Node) -> Term:
        body = node.child_by_field_name("body")
        if node.type == "try_statement":
            return self.run(body) if body else TRUE
        cases = [each for each in body.named_children if each.type != "comment"] if body else []
        return conjunction(
            *(self._branch(unknown(excerpt(case)), case.named_children, []) for case in cases)
        )

    def _declare(self, node: Node) -> None:
        spelled = node.child_by_field_name("type")
        for declarator in node.children_by_field_name("declarator"):
            initial = declarator.child_by_field_name("value")
            if initial is None and declarator.type == "function_declarator":
                # `at::Tensor copy(self);` is parsed as the declaration of a function.
                inside = text(declarator).partition("(")[2].rstrip(")").strip()
                value = self.frame.variables.get(inside, UNKNOWN)
            elif initial is None:
                value = ABSENT if kind_of_type(spelled) == "tensor" else Term("unset")
            elif initial.type in ("argument_list", "initializer_list"):
                value = self.construct(spelled, [self.value(each) for each in operands_of(initial)])
            else:
                value = self.value(initial)
            if kind_of_type(spelled) == "tensor" and value != ABSENT and not self.kind_of(value):
                value = apply("tensor", value)  # so that its methods are known for operators
            target = declarator.child_by_field_name("declarator") or declarator
            if "[" in text(target) and not text(target)[0].isalpha():
                self.unpack(re.findall(r"\w+", text(target)), value)
            else:
                self.frame.variables[declared_name(declarator)] = value

    def construct(self, spelled: Node | None, operands: Sequence[Term]) -> Term:
        kind = kind_of_type(spelled)
        if spelled and "TensorWrapper" in text(spelled) and len(operands) == 2:
            return apply("reinterpret", operands[0], apply("dtype", operands[1]))
        if kind == "tensors":
            is_filled = operands and self.kind_of(operands[0]).startswith("tensor")
            return apply("list", operands[0]) if is_filled else Term("unset")
        return operands[0] if len(operands) == 1 and kind != "list" else UNKNOWN

    def unpack(self, names: Sequence[str], value: Term) -> None:
        for index, name in enumerate(names):
            self.frame.variables[name] = tuple_member(value, index)


def tuple_member(term: Term, index: int) -> Term:
    if term.op == "?":
        condition, *arms = term.operands
        return choice(condition, *(tuple_member(arm, index) for arm in arms))
    return term.operands[index] if term.op == "tuple" and index < len(term.operands) else UNKNOWN


def operands_of(node: Node | None) -> list[Node]:
    return [each for each in node.named_children if each.type != "comment"] if node else []
