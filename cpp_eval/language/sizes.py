"""`sizeof`."""

from collections.abc import Sequence

from tree_sitter import Node

from cpp_eval.language.packs import rounds_of
from cpp_eval.machine import Machine, expression
from cpp_eval.scalars import UINT64
from cpp_eval.scope import Scope, load
from cpp_eval.stdlib.sequences import List
from cpp_eval.syntax import child_of_type, text, unsupported
from cpp_eval.values import Object, Type, type_of


class UnknownSize(Object):
    """The size of a struct or string. Only `sizeof(a) / sizeof(a[0])` can use it."""

    type = Type()
    type.name = "sizeof"

    def __init__(self, subject: object) -> None:
        self.subject = subject

    def operate(self, run: Machine, operator: str, operands: Sequence[object]) -> object:
        array, entry = self.subject, load(operands[-1])
        if operator == "/" and isinstance(array, List) and isinstance(entry, UnknownSize):
            element = array.type.element
            is_entry = (
                element == entry.subject
                if isinstance(entry.subject, Type)
                else element.holds(entry.subject)
            )
            if is_entry and array.type.length is not None:
                return UINT64.cast(len(array.items))
        return NotImplemented


@expression("sizeof_expression")
def _sizeof(run: Machine, node: Node, scope: Scope) -> object:
    """Types are known only from values, so the operand runs, and must do nothing."""
    operand = node.named_children[0]
    if child_of_type(node, "..."):
        return UINT64.cast(len(rounds_of(operand, scope) or ()))
    if any(sign in text(operand) for sign in ("++", "--", "=")):
        raise unsupported(node)
    before = run.invocations, run.actions
    subject = run.value(operand, scope)
    if (run.invocations, run.actions) != before:
        raise unsupported(node)
    size = (subject if isinstance(subject, Type) else type_of(subject)).size()
    return UnknownSize(subject) if size is None else UINT64.cast(size)
