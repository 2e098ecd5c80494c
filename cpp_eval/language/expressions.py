"""Calls, members, operators and braced lists."""

from collections.abc import Callable
from functools import partial

from tree_sitter import Node

from cpp_eval.errors import CppError
from cpp_eval.host import CALLABLE, IGNORED
from cpp_eval.language.declarators import resolve_type
from cpp_eval.language.names import (
    evaluate_all,
    in_context,
    instantiate,
    name_and_arguments,
)
from cpp_eval.language.overloads import Overloads
from cpp_eval.machine import Machine, expression
from cpp_eval.operators import apply, is_true, overloaded
from cpp_eval.pointers import Pointer, Position, pointee
from cpp_eval.scope import Element, Scope, Slot, load
from cpp_eval.stdlib.functional import Wrapper
from cpp_eval.stdlib.strings import StringMethods
from cpp_eval.syntax import field, row_of, text, unsupported
from cpp_eval.values import Braces, Object, Type, as_object, assign, bind, call, type_of

_SPELLED_OUT = {"and": "&&", "or": "||", "not": "!", "not_eq": "!="}
_SEQUENCED = ("&&", "||", "<<", ">>")  # the left operand runs first


@expression("parenthesized_expression")
def _parentheses(run: Machine, node: Node, scope: Scope) -> object:
    return run.evaluate(node.children[1], scope)


@expression("comma_expression")
def _comma(run: Machine, node: Node, scope: Scope) -> object:
    run.evaluate(field(node, "left"), scope)
    return run.evaluate(field(node, "right"), scope)


@expression("initializer_list")
def _braces(run: Machine, node: Node, scope: Scope) -> Braces:
    children = node.named_children
    if children and children[0].type == "initializer_pair":
        names = [text(field(child, "designator")).strip(". ") for child in children]
        return Braces([run.value(field(child, "value"), scope) for child in children], names)
    return Braces([load(each) for each in evaluate_all(run, node, scope)])


@expression("compound_literal_expression")
def _typed_braces(run: Machine, node: Node, scope: Scope) -> object:
    type_node, braces = field(node, "type"), run.value(field(node, "value"), scope)
    return (
        braces if type_node.is_missing else resolve_type(run, type_node, scope).convert(run, braces)
    )


@expression("cast_expression")
def _cast(run: Machine, node: Node, scope: Scope) -> object:
    target = resolve_type(run, field(node, "type"), scope)
    return target.construct(run, [run.evaluate(field(node, "value"), scope)])


@expression("new_expression")
def _new(run: Machine, node: Node, scope: Scope) -> Pointer:
    if node.child_by_field_name("declarator"):
        raise unsupported(node)
    target = resolve_type(run, field(node, "type"), scope)
    return Pointer(initialised(run, target, node.child_by_field_name("arguments"), scope))


def initialised(run: Machine, declared: Type, initialiser: Node | None, scope: Scope) -> Slot:
    """A new variable, from `(arguments)`, from a value, or from nothing."""
    if initialiser is None:
        return Slot(declared.default(run))
    if initialiser.type != "argument_list":
        return bind(run, declared, run.evaluate(initialiser, scope))
    made = declared.construct(run, evaluate_all(run, initialiser, scope))
    return made if isinstance(made, Slot) else Slot(made)


def _receiver(result: object, arrow: Node) -> Object:
    if arrow.type == "->":
        result = pointee(load(result))
    elif isinstance(result, Object):
        return result
    value = load(result)
    return StringMethods(result) if isinstance(value, str) else as_object(value)


@expression("field_expression")
def _member(run: Machine, node: Node, scope: Scope) -> object:
    operand, arrow, name_node = node.children
    if name_node.type == "qualified_identifier" and operand.type == "this":
        return run.evaluate(name_node, scope)
    name, arguments = name_and_arguments(name_node)
    # What `this->name` means depends on the class that it is written in, not on the object's.
    inner = scope.class_member(name) if operand.type == "this" else None
    if inner is None:
        member = _receiver(run.evaluate(operand, scope), arrow).member(run, name)
    else:
        member = in_context(run, inner, scope)
    return (
        instantiate(run, member, arguments, scope)
        if arguments and member is not IGNORED
        else member
    )


@expression("call_expression")
def _call(run: Machine, node: Node, scope: Scope) -> object:
    """A builder's chain, `a.b(1).c(2)`, nests to the left. It is taken in one loop."""
    links = []
    while node.type == "call_expression":
        function, arguments = node.children
        if function.type != "field_expression":
            break
        operand, arrow, name = function.children
        if name.type != "field_identifier" or operand.type == "this":
            break
        links.append((arrow, text(name), arguments))
        node = operand
    if node.type == "call_expression":
        result = run.evaluate(function, scope)
        if result is not IGNORED or function.type != "field_expression":
            result = _invoke(run, partial(call, run, result), arguments, scope)
    else:
        result = run.evaluate(node, scope)
    for arrow, method, arguments in reversed(links):
        receiver = _receiver(result, arrow)
        if receiver is IGNORED:  # a registry of callbacks, whose arguments need not be known
            return receiver
        result = _invoke(run, partial(receiver.call_method, run, method), arguments, scope)
    return result


def _invoke(
    run: Machine, callee: Callable[[list[object]], object], arguments: Node, scope: Scope
) -> object:
    given = evaluate_all(run, arguments, scope)
    run.calls.append(arguments)
    try:
        return callee(given)
    except CppError as error:
        error.rows.append(row_of(arguments))  # the call's own row is that of its whole chain
        raise
    finally:
        run.calls.pop()


@expression("subscript_expression")
def _subscript(run: Machine, node: Node, scope: Scope) -> object:
    container = run.evaluate(field(node, "argument"), scope)
    indices = evaluate_all(run, field(node, "indices"), scope)
    if len(indices) != 1:
        raise unsupported(node)
    return apply(run, "[]", container, *indices)


@expression("pointer_expression")
def _pointer(run: Machine, node: Node, scope: Scope) -> object:
    sign, operand = node.children
    result = run.evaluate(operand, scope)
    if type_of(load(result)) is CALLABLE or (
        sign.type == "*" and isinstance(load(result), Wrapper)
    ):
        return result
    if sign.type == "*":
        return pointee(load(result))
    if isinstance(result, Element):
        return Position(result.items, result.index)
    return Pointer(result if isinstance(result, Slot) else Slot(result))


@expression("unary_expression")
def _unary(run: Machine, node: Node, scope: Scope) -> object:
    sign, operand = node.children
    return _apply_in(
        run, scope, _SPELLED_OUT.get(sign.type, sign.type), run.evaluate(operand, scope)
    )


@expression("binary_expression")
def _binary(run: Machine, node: Node, scope: Scope) -> object:
    left_node, sign, right_node = node.children
    operator = _SPELLED_OUT.get(sign.type, sign.type)
    if operator in _SEQUENCED:
        return _sequenced(run, scope, operator, run.evaluate(left_node, scope), right_node)
    if right_node.type == "number_literal":
        left, right = run.evaluate(left_node, scope), run.evaluate(right_node, scope)
    else:
        left, right = run.in_open_order([left_node, right_node], scope)
    if isinstance(left, Type) and operator in "+-*" and right_node.type != "binary_expression":
        # Not an operand but a cast: `(T) -x`, `(T) *p`.
        operand = load(right)
        return left.construct(
            run, [pointee(operand) if operator == "*" else apply(run, operator, operand)]
        )
    return _apply_in(run, scope, operator, left, right)


def _sequenced(run: Machine, scope: Scope, operator: str, left: object, right_node: Node) -> object:
    if operator == "&&":
        return is_true(left) and is_true(run.evaluate(right_node, scope))
    if operator == "||":
        return is_true(left) or is_true(run.evaluate(right_node, scope))
    if not isinstance(load(left), Object):
        left = load(left)  # before the right operand can change it
    return _apply_in(run, scope, operator, left, run.evaluate(right_node, scope))


def _free_operator(
    run: Machine, scope: Scope, operator: str, *operands: object
) -> Overloads | None:
    """Calls an operator that the source overloads as a free function, if one matches."""
    if all(type(load(operand)) in Type.NATIVE for operand in operands):
        return None
    free = scope.find(f"operator{operator}")
    return free if isinstance(free, Overloads) and free.takes(run, operands) else None


def _apply_in(run: Machine, scope: Scope, operator: str, *operands: object) -> object:
    free = _free_operator(run, scope, operator, *operands)
    return free.call(run, operands) if free else apply(run, operator, *operands)


@expression("assignment_expression")
def _assignment(run: Machine, node: Node, scope: Scope) -> object:
    left, sign, right = node.children
    value = run.value(right, scope)
    place = run.evaluate(left, scope)
    if sign.type == "=":
        return assign(run, place, value)
    if free := _free_operator(run, scope, sign.type, place, value):
        return free.call(run, (place, value))
    if (result := overloaded(run, sign.type, place, value)) is not NotImplemented:
        return result
    return assign(run, place, apply(run, sign.type[:-1], place, value))


@expression("update_expression")
def _update(run: Machine, node: Node, scope: Scope) -> object:
    sign = field(node, "operator")
    place = run.evaluate(field(node, "argument"), scope)
    before = load(place)
    if not isinstance(before, int | float | Position):
        raise unsupported(node)
    assign(run, place, apply(run, sign.type[0], before, 1))
    return place if sign.start_byte == node.start_byte else before
