"""Blocks, branches and loops."""

from collections.abc import Iterable

from tree_sitter import Node

from cpp_eval.errors import CppError
from cpp_eval.language.declarators import declared_type, layers
from cpp_eval.language.variables import declare
from cpp_eval.machine import Flow, Jump, Machine, Return, statement
from cpp_eval.operators import apply, is_true
from cpp_eval.scope import Scope, load
from cpp_eval.stdlib.strings import Character
from cpp_eval.syntax import excerpt, field, text, unsupported
from cpp_eval.values import Braces, as_object, bind
from dashboard.phrases import say


def _run_all(run: Machine, statements: Iterable[Node], scope: Scope) -> Flow:
    for each in statements:
        if (flow := run.execute(each, scope)) is not None:
            return flow
    return None


@statement("compound_statement")
def _block(run: Machine, node: Node, scope: Scope) -> Flow:
    return _run_all(run, node.named_children, Scope(scope))


@statement("expression_statement")
def _expression(run: Machine, node: Node, scope: Scope) -> None:
    for child in node.named_children:
        run.evaluate(child, scope)


@statement("attributed_statement", "else_clause", "init_statement")
def _last_part(run: Machine, node: Node, scope: Scope) -> Flow:
    return run.execute(node.named_children[-1], scope)


@statement("try_statement")
def _try(run: Machine, node: Node, scope: Scope) -> Flow:
    return run.execute(field(node, "body"), scope)


@statement("throw_statement")
def _throw(run: Machine, node: Node, scope: Scope) -> None:
    raise CppError(say("the code throws an exception: {code}", code=excerpt(node)))


@statement("return_statement")
def _return(run: Machine, node: Node, scope: Scope) -> Return:
    values = node.named_children
    return Return(run.evaluate(values[0], scope) if values else None)


@statement("break_statement", "continue_statement")
def _jump(run: Machine, node: Node, scope: Scope) -> Jump:
    return Jump(node.children[0].type)


def _condition(run: Machine, clause: Node, scope: Scope) -> object:
    if initialiser := clause.child_by_field_name("initializer"):
        run.execute(initialiser, scope)
    value = field(clause, "value")
    if value.type != "declaration":
        return run.value(value, scope)
    wrappers, name = layers(field(value, "declarator"))
    declared = declared_type(run, value, wrappers, scope)
    variable = bind(run, declared, run.evaluate(field(value, "value"), scope))
    scope.names[text(name or value)] = variable
    return variable.value


@statement("if_statement")
def _if(run: Machine, node: Node, scope: Scope) -> Flow:
    scope = Scope(scope)
    holds = is_true(_condition(run, field(node, "condition"), scope))
    branch = node.child_by_field_name("consequence" if holds else "alternative")
    return run.execute(branch, scope) if branch else None


@statement("switch_statement")
def _switch(run: Machine, node: Node, scope: Scope) -> Flow:
    scope = Scope(scope)
    chosen = _condition(run, field(node, "condition"), scope)
    cases = field(node, "body").named_children
    if any(each.type != "case_statement" for each in cases):
        raise unsupported(node)
    _check_labels(run, cases)
    labels = [case.child_by_field_name("value") for case in cases]
    start = labels.index(None) if None in labels else len(cases)
    for index, label in enumerate(labels):
        if label and is_true(apply(run, "==", chosen, run.value(label, scope))):
            start = index
            break
    for case, label in zip(cases[start:], labels[start:], strict=True):
        if (flow := _run_all(run, case.named_children[bool(label) :], scope)) is not None:
            return None if flow is Jump.BREAK else flow
    return None


def _check_labels(run: Machine, cases: list[Node]) -> None:
    """Refuses a `case` label inside a nested block, which the evaluator would miss."""
    pending = [child for case in cases for child in case.named_children]
    while pending:
        run.spend(1)
        node = pending.pop()
        if node.type == "case_statement":
            raise unsupported(node)
        if node.type.endswith(("_statement", "_clause")) and node.type != "switch_statement":
            pending += node.named_children


def _loop(run: Machine, node: Node, rounds: Iterable[Scope]) -> Flow:
    body = field(node, "body")
    for scope in rounds:
        flow = run.execute(body, scope)
        if flow is Jump.BREAK:
            break
        if isinstance(flow, Return):
            return flow
    return None


@statement("while_statement")
def _while(run: Machine, node: Node, scope: Scope) -> Flow:
    def rounds() -> Iterable[Scope]:
        clause = field(node, "condition")
        while is_true(_condition(run, clause, inner := Scope(scope))):
            yield inner

    return _loop(run, node, rounds())


@statement("do_statement")
def _do(run: Machine, node: Node, scope: Scope) -> Flow:
    def rounds() -> Iterable[Scope]:
        yield scope
        while is_true(run.evaluate(field(node, "condition"), scope)):
            yield scope

    return _loop(run, node, rounds())


@statement("for_statement")
def _for(run: Machine, node: Node, scope: Scope) -> Flow:
    start, condition, update = map(node.child_by_field_name, ("initializer", "condition", "update"))
    inner = Scope(scope)
    if start:
        (run.execute if start.type == "declaration" else run.evaluate)(start, inner)

    def rounds() -> Iterable[Scope]:
        while condition is None or is_true(run.evaluate(condition, inner)):
            yield inner
            if update:
                run.evaluate(update, inner)

    return _loop(run, node, rounds())


@statement("for_range_loop")
def _for_each(run: Machine, node: Node, scope: Scope) -> Flow:
    outer = Scope(scope)
    if start := node.child_by_field_name("initializer"):
        run.execute(start, outer)
    wrappers, name = layers(field(node, "declarator"))
    declared = declared_type(run, node, wrappers, outer)

    def rounds() -> Iterable[Scope]:
        for element in _elements(run, run.evaluate(field(node, "right"), outer)):
            inner = Scope(outer)
            declare(name or node, bind(run, declared, element), inner)
            yield inner

    return _loop(run, node, rounds())


def _elements(run: Machine, result: object) -> Iterable[object]:
    value = load(result)
    if isinstance(value, str):
        return (Character(run, value, index) for index in range(len(value.encode())))
    return value.items if isinstance(value, Braces) else as_object(value).elements()
