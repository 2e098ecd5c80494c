"""Compiles declarations, branches and loops."""

from collections.abc import Sequence

from tree_sitter import Node

from cpp_eval.errors import CppError
from cpp_eval.limits import MAX_SYMBOLIC_ROUNDS, Deadline
from cpp_eval.symbolic.atoms import FALSE, FREE, TRUE, Items, Pointer, Unknown
from cpp_eval.symbolic.calls import compile_arguments
from cpp_eval.symbolic.containers import entry, size, widened
from cpp_eval.symbolic.declarations import Declarator, Type, declarator, declarators, names_of
from cpp_eval.symbolic.diagrams import Value, constant
from cpp_eval.symbolic.expressions import inside
from cpp_eval.symbolic.logic import NEVER, both, when_false, when_true
from cpp_eval.symbolic.objects import construct, convert, holds_plain_numbers, run_constructor
from cpp_eval.symbolic.operators import BINARY, equal, negation
from cpp_eval.symbolic.run import RESULT, Expression, Failure, Run, Statement
from cpp_eval.symbolic.scope import STATEMENTS, THIS, Scope, fixed
from cpp_eval.syntax import child_of_type, field, first_fault, parse_expression, row_of, text


def _nothing(run: Run) -> None:
    pass


def _sequence(statements: Sequence[Statement]) -> Statement:
    kept = [each for each in statements if each is not _nothing]

    def run_all(run: Run) -> None:
        run.spend(len(kept))
        for statement in kept:
            if run.reach is NEVER:
                break
            statement(run)

    return run_all if kept else _nothing


STATEMENTS.of("using_declaration static_assert_declaration namespace_alias_definition")(
    lambda scope, node: _nothing
)
STATEMENTS.of("init_statement else_clause attributed_statement labeled_statement")(
    lambda scope, node: scope.statement(node.named_children[-1])
)
STATEMENTS.of("try_statement")(lambda scope, node: scope.statement(field(node, "body")))
STATEMENTS.of("break_statement")(lambda s, node: lambda run: run.breaks.append(run.leave()))
STATEMENTS.of("continue_statement")(lambda s, node: lambda run: run.continues.append(run.leave()))


@STATEMENTS.of("ERROR")
def _unreadable(scope: Scope, node: Node) -> Statement:
    """Code that did not parse may return any value, or fall through."""
    unknown, place = scope.unknown(node), scope.place(node)
    return lambda run: run.fork(unknown, _returning(fixed(unknown)), None, place)


@STATEMENTS.of("alias_declaration type_definition struct_specifier class_specifier enum_specifier")
def _local_type(scope: Scope, node: Node) -> Statement:
    scope.module.declare(node, scope.names)
    return _nothing


@STATEMENTS.of("compound_statement")
def _block(scope: Scope, node: Node) -> Statement:
    with scope.block():
        return _sequence(list(map(scope.statement, node.named_children)))


@STATEMENTS.of("expression_statement")
def _expression(scope: Scope, node: Node) -> Statement:
    if not node.named_child_count:
        return _nothing
    code, place = node.children[0], scope.place(node)
    value = scope.expression(code)
    if code.type != "call_expression" or not text(code.children[0]).isupper():
        return value

    def unknown_macro(run: Run) -> None:
        """A macro that is not defined may hide a `return`."""
        result = value(run)
        if isinstance(result.only, Unknown):
            run.fork(result, _returning(fixed(result)), None, place)

    return unknown_macro


@STATEMENTS.of("function_definition")
def _function_body(scope: Scope, node: Node) -> Statement:
    listed = child_of_type(node, "field_initializer_list")
    initialisers = [_initialiser(scope, each) for each in listed.named_children] if listed else []
    statements = []
    with scope.block():
        for each in field(node, "body").named_children:
            if fault := _fault(each):  # the parser's recovery may have moved all that follows
                statements.append(_returning(fixed(scope.unknown(fault))))
                break
            statements.append(scope.statement(each))
    return _sequence([*initialisers, *statements])


def _fault(node: Node) -> Node | None:
    """The first syntax error, other than a semicolon that a macro would have supplied."""
    if not node.has_error or not first_fault(node):
        return None
    if node.is_error or (node.is_missing and node.type != ";"):
        return node.parent if node.is_missing else node
    return next(filter(None, map(_fault, node.children)), None)


def _initialiser(scope: Scope, node: Node) -> Statement:
    """One entry of a constructor's initialiser list."""
    name, given = names_of(node.children[0])[-1], node.children[-1]
    declared, base = scope.field(name), scope.find_class(scope.resolve(Type(name)).name)
    if declared:
        is_single = declared.type.is_alias and given.named_child_count == 1
        value = _initial(scope, declared.type, given.named_children[0] if is_single else given)
        return lambda run: run.store(inside(run.cells[run.frame + THIS], name), value(run))
    arguments = compile_arguments(scope, given.named_children)
    if base:
        return lambda run: run_constructor(
            run, scope, base, arguments(run), run.cells[run.frame + THIS]
        )
    return _nothing


def _returning(value: Expression) -> Statement:
    def leave(run: Run) -> None:
        result = value(run)
        run.cells[RESULT] = result
        run.returns.append(run.leave())

    return leave


@STATEMENTS.of("return_statement")
def _return(scope: Scope, node: Node) -> Statement:
    given = node.named_children
    return _returning(scope.expression(given[0]) if given else fixed(FREE))


@STATEMENTS.of("declaration")
def _declaration(scope: Scope, node: Node) -> Statement:
    scope.module.declare(field(node, "type"), scope.names)
    value = node.child_by_field_name("value")  # as in `if (auto x = f())`
    found = (each._replace(value=value) if value else each for each in declarators(node))
    return _sequence([_variable(scope, each) for each in found])


def _variable(scope: Scope, found: Declarator) -> Statement:
    kind, initialiser = found.type, found.value
    if found.function:  # to the grammar, `T x(a, b);` declares a function
        listed = field(found.function, "parameters")
        try:
            call = parse_expression(b"f" + (listed.text or b""), Deadline(), row_of(listed))
            initialiser = field(call, "arguments")
        except CppError:  # it does declare one
            return _nothing
    if kind.is_alias and not (initialiser and scope.address(initialiser)):
        kind = kind._replace(is_reference=False)
    if found.name and found.name.type == "structured_binding_declarator":
        kind = Type()
    return _binding(scope, found._replace(type=kind), _initial(scope, kind, initialiser))


def _initial(scope: Scope, kind: Type, node: Node | None) -> Expression:
    if node is None or node.type == "argument_list":
        arguments = compile_arguments(scope, node.named_children if node else [])
        place = scope.place(node) if node else scope.module.unit.place(0)
        return lambda run: construct(run, scope, kind, arguments(run), place)
    if kind.is_alias and (address := scope.address(node)):
        return address
    value = scope.expression(node)
    if holds_plain_numbers(kind):
        return lambda run: (value(run), FREE)[1]
    return value if kind.name == "auto" else lambda run: convert(run, scope, kind, value(run))


def _binding(scope: Scope, found: Declarator, value: Expression) -> Statement:
    if found.name is None:
        return value
    is_unpacked = found.name.type == "structured_binding_declarator"
    names = found.name.named_children if is_unpacked else [found.name]
    slots = [scope.declare(text(name), found.type) for name in names]

    def bind(run: Run) -> None:
        whole = value(run)
        for index, slot in enumerate(slots):
            run.cells[run.frame + slot] = entry(whole, constant(index)) if is_unpacked else whole

    return bind


def _condition(scope: Scope, clause: Node) -> Expression:
    if clause.type != "condition_clause":
        return scope.expression(clause)
    initialiser, tested = clause.child_by_field_name("initializer"), field(clause, "value")
    before = scope.statement(initialiser) if initialiser else None
    if tested.type == "declaration":
        before, tested = scope.statement(tested), next(declarators(tested)).name or tested
    value = scope.expression(tested)
    return (lambda run: (before(run), value(run))[1]) if before else value


@STATEMENTS.of("if_statement")
def _if(scope: Scope, node: Node) -> Statement:
    first, second = field(node, "consequence"), node.child_by_field_name("alternative")
    with scope.block():
        condition = _condition(scope, field(node, "condition"))
        then, otherwise = scope.statement(first), scope.statement(second) if second else None
    place, failure = scope.place(node), _failure(scope, node, first)
    if second and not failure and (failure := _failure(scope, node, second.named_children[-1])):
        assert otherwise
        return lambda run: run.fork(negation(condition(run)), otherwise, then, place, failure)
    return lambda run: run.fork(condition(run), then, otherwise, place, failure)


def _failure(scope: Scope, test: Node, branch: Node) -> Failure | None:
    """If the branch gives up: it logs an error and returns, or returns an error code."""
    statements = branch.named_children if branch.type == "compound_statement" else [branch]
    if not statements or statements[-1].type != "return_statement":
        return None
    for statement in statements[:-1]:
        call = statement.children[0]
        if call.type == "call_expression":
            name, given = text(field(call, "function")), field(call, "arguments").named_children
            if (label := scope.library.error_label(name, given)) is not None:
                return Failure(scope.place(test), label)
    is_error = any(scope.library.is_error_code(text(e)) for e in statements[-1].named_children)
    return Failure(scope.place(test)) if is_error else None


@STATEMENTS.of("switch_statement")
def _switch(scope: Scope, node: Node) -> Statement:
    cases: list[tuple[Expression | None, Statement]] = []
    with scope.block():
        subject = _condition(scope, field(node, "condition"))
        for case in field(node, "body").named_children:
            if case.type != "case_statement":
                return _unreadable(scope, node)
            label = case.child_by_field_name("value")
            body = list(map(scope.statement, case.named_children[1 if label else 0 :]))
            cases.append((scope.expression(label) if label else None, _sequence(body)))

    def switch(run: Run) -> None:
        value = subject(run)
        entries = [
            run.split_off(negation(equal[value, label(run)])) if label else None
            for label, _ in cases
        ]
        unmatched, outer = run.leave(), run.breaks
        run.breaks = [] if None in entries else [unmatched]
        for path, (_, body) in zip(entries, cases, strict=True):
            run.join(path or unmatched)
            if run.reach is not NEVER:
                body(run)
        for path in run.breaks:
            run.join(path)
        run.breaks = outer

    return switch


def _loop(
    condition: Expression,
    body: Statement,
    step: Statement,
    counters: list[Expression],
    body_first: bool = False,
) -> Statement:
    """Rounds run one by one while the inputs decide the condition.

    Once it is free, the counters become free too, and one more round stands for all the rest.
    """

    def widen(run: Run) -> None:
        for address in counters if run.reach is not NEVER else ():
            pointer = address(run)
            run.store(pointer, widened(run.load(pointer)))

    def loop(run: Run) -> None:
        outer = run.breaks, run.continues
        run.breaks = []
        for done in range(MAX_SYMBOLIC_ROUNDS + 1):
            holds = TRUE if body_first and not done else condition(run)
            is_last = done == MAX_SYMBOLIC_ROUNDS or _is_open(run, holds)
            if is_last:
                run.breaks.append(run.split_off(holds))
                widen(run)
            elif holds is not TRUE:
                run.breaks.append(run.split_off(holds))
            if run.reach is NEVER:
                break
            _round(run, body, step)
            if is_last or run.reach is NEVER:
                widen(run)
                break
        for path in run.breaks:
            run.join(path)
        run.breaks, run.continues = outer

    return loop


def _is_open(run: Run, condition: Value) -> bool:
    return both[run.reach, both[when_true[condition,], when_false[condition,]]] is not NEVER


def _round(run: Run, body: Statement, step: Statement) -> None:
    run.spend(1)
    run.continues = []
    body(run)
    for path in run.continues:
        run.join(path)
    if run.reach is not NEVER:
        step(run)


@STATEMENTS.of("for_statement while_statement do_statement")
def _plain_loop(scope: Scope, node: Node) -> Statement:
    start, test, update = map(node.child_by_field_name, ("initializer", "condition", "update"))
    code = field(node, "body")
    is_do = node.type == "do_statement"
    if is_do and test and text(test).strip("( )") in ("0", "false") and not _jumps(code):
        return scope.statement(code)  # the wrapper of a macro
    with scope.block():
        before: Statement = _nothing
        if start:
            before = (
                scope.statement(start) if start.type == "declaration" else scope.expression(start)
            )
        first_counter = len(scope.counters)
        condition = _condition(scope, test) if test else fixed(TRUE)
        body = scope.statement(code)
        step = scope.expression(update) if update else _nothing
    return _sequence([before, _loop(condition, body, step, scope.counters[first_counter:], is_do)])


def _jumps(node: Node) -> bool:
    return any(word in (node.text or b"") for word in (b"break", b"continue"))


@STATEMENTS.of("for_range_loop")
def _range_loop(scope: Scope, node: Node) -> Statement:
    source = field(node, "right")
    container, home = scope.expression(source), scope.address(source)
    found = declarator(node, field(node, "declarator"))
    is_alias = found.type.is_alias and found.name and found.name.type == "identifier" and home
    with scope.block():
        whole, index = scope.declare("", Type()), scope.declare("", Type())

        def start(run: Run) -> None:
            listed = container(run)
            run.cells[run.frame + whole], run.cells[run.frame + index] = listed, FALSE

        def more(run: Run) -> Value:
            return BINARY["<"][run.cells[run.frame + index], size(run.cells[run.frame + whole])]

        def current(run: Run) -> Value:
            listed, position = run.cells[run.frame + whole], run.cells[run.frame + index]
            value = entry(listed, position)
            if not is_alias:
                return value
            is_map = any(isinstance(each, Items) and each.is_map for each in listed.atoms)
            return inside(home(run), position) if home and not is_map else run.allocate(value)

        def step(run: Run) -> None:
            run.cells[run.frame + index] = BINARY["+"][run.cells[run.frame + index], TRUE]

        first_counter = len(scope.counters)
        scope.counters.append(lambda run: constant(Pointer(run.frame + index)))
        bind = _binding(scope, found if is_alias else found._replace(type=Type()), current)
        body = _sequence([bind, scope.statement(field(node, "body"))])
    return _sequence([start, _loop(more, body, step, scope.counters[first_counter:])])
