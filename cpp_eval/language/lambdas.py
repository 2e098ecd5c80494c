"""Lambdas, and what they capture."""

from typing import Self

from tree_sitter import Node

from cpp_eval.language.functions import Function
from cpp_eval.language.overloads import Overloads
from cpp_eval.machine import Machine, expression
from cpp_eval.scope import Scope, Slot, load
from cpp_eval.syntax import child_of_type, field, text, unsupported
from cpp_eval.values import copy, deduced_type


class Closure(Overloads):
    def __init__(self, run: Machine, node: Node, captured: Scope, copied: list[str]) -> None:
        self.node, self.copied = node, copied
        self.captured = Scope(captured.parent)
        self.captured.used = captured.used
        self.captured.names = captured.names | {
            name: Slot(_copy(run, load(captured.names[name]))) for name in copied
        }
        run.allocate(len(captured.names))
        super().__init__([Function("[]", node, self.captured)])

    def copy(self, run: Machine) -> Self:
        return type(self)(run, self.node, self.captured, self.copied) if self.copied else self


def _copy(run: Machine, value: object) -> object:
    deduced_type(value)  # refuses what would be sliced
    return copy(run, value)


def _visible(scope: Scope, code: str) -> Scope:
    """A snapshot of the local names, so that later declarations cannot shadow them."""
    if not (scope.is_local and scope.parent):
        return Scope(scope)
    visible = _visible(scope.parent, code)
    visible.names |= {name: each for name, each in scope.names.items() if name in code}
    if "this" in scope.names:
        visible.names["this"] = scope.names["this"]
    visible.used += scope.used
    return visible


def _automatic_variables(run: Machine, scope: Scope) -> set[str]:
    statics = set(run.statics.values())
    return {
        name for name, each in scope.names.items() if isinstance(each, Slot) and each not in statics
    }


@expression("lambda_expression")
def _lambda(run: Machine, node: Node, scope: Scope) -> Closure:
    captures = field(node, "captures")
    if node.child_by_field_name("template_parameters") or child_of_type(captures, "*"):
        raise unsupported(node)
    captured = _visible(scope, text(node))
    copied: set[str] = set()
    for capture in captures.named_children:
        previous = capture.prev_sibling
        by_reference = text(capture).startswith("&") or bool(previous and previous.type == "&")
        if capture.type == "lambda_default_capture":
            copied = set() if by_reference else _automatic_variables(run, captured)
        elif capture.type != "this":
            is_new = capture.type == "lambda_capture_initializer"
            name = text(field(capture, "left") if is_new else capture)
            captured.names[name] = run.evaluate(
                field(capture, "right") if is_new else capture, scope
            )
            copied = copied - {name} if by_reference else copied | {name}
    return Closure(run, node, captured, sorted(copied))
