"""Compiles calls: of functions, methods, lambdas and constructors."""

from collections.abc import Callable, Sequence
from posixpath import dirname

from tree_sitter import Node

from cpp_eval.preprocessing.unit import Place
from cpp_eval.symbolic import standard
from cpp_eval.symbolic.atoms import FALSE, FREE, TRUE, Items, Mark, Pointer, Record, Unknown
from cpp_eval.symbolic.containers import entry, member, opaque
from cpp_eval.symbolic.declarations import (
    Alias,
    Class,
    Function,
    Global,
    Names,
    names_of,
    parameters_of,
    template_arguments,
    type_of,
)
from cpp_eval.symbolic.diagrams import NOTHING, Atom, Value, constant
from cpp_eval.symbolic.expressions import CASTS
from cpp_eval.symbolic.functions import (
    Closure,
    Overload,
    best_overloads,
    call_best,
    call_function,
    compile_body,
    methods,
    overloads,
    run_body,
)
from cpp_eval.symbolic.library import Builtin, Call
from cpp_eval.symbolic.logic import project, select
from cpp_eval.symbolic.objects import cast, construct
from cpp_eval.symbolic.operators import negation
from cpp_eval.symbolic.run import Expression, Failure, Run
from cpp_eval.symbolic.scope import EXPRESSIONS, THIS, Argument, Scope, fixed
from cpp_eval.syntax import field, text

Arguments = Callable[[Run], list[Argument]]
_NAMED = ("identifier", "qualified_identifier", "template_function", "primitive_type")
_STANDARD_TYPES = (
    "string",
    "tuple",
    "pair",
    "vector",
    "array",
    "set",
    "initializer_list",
    "bitset",
)
_GROWING = ("push_back", "emplace_back", "insert", "emplace", *standard.MUTATORS.split())


def compile_arguments(scope: Scope, nodes: Sequence[Node]) -> Arguments:
    compiled = [_argument(scope, node) for node in nodes]
    return lambda run: [argument for each in compiled for argument in each(run)]


def _argument(scope: Scope, node: Node) -> Arguments:
    if node.type == "parameter_pack_expansion":
        pack = scope.expression(field(node, "pattern"))

        def spread(run: Run) -> list[Argument]:
            whole = pack(run)
            return list(
                map(Argument, whole.only.values if isinstance(whole.only, Items) else [whole])
            )

        return spread
    value = scope.expression(node)
    local = scope.local(text(node)) if node.type == "identifier" else None
    type_name = local.type.name if local else ""

    address = scope.address(node)
    return lambda run: [Argument(value(run), address, type_name)]


@EXPRESSIONS.of("call_expression")
def _call(scope: Scope, node: Node) -> Expression:
    callee, given = field(node, "function"), field(node, "arguments").named_children
    place = scope.place(node)
    if callee.type == "field_expression":
        return _method_call(scope, callee, given)
    names = names_of(callee) if callee.type in _NAMED else ()
    if not names or (len(names) == 1 and (scope.local(names[0]) or scope.field(names[0]))):
        return _indirect_call(scope, callee, given)
    if (label := scope.library.error_label(names[-1], given)) is not None:
        return _report(Failure(place, label))
    if special := scope.library.special_form(names[-1], given, place, scope.expression):
        return special
    if "numeric_limits" in names:
        return fixed(FREE)
    arguments = compile_arguments(scope, given)
    return (
        _template_call(scope, names[-1], template_arguments(callee), arguments, place)
        or _source_call(scope, callee, arguments, len(given), place)
        or _other_call(scope, callee, given, arguments, place)
    )


def _report(failure: Failure) -> Expression:
    def report(run: Run) -> Value:
        run.reports.append((run.reach, failure))
        return FREE

    return report


def _template_call(
    scope: Scope, name: str, template: list[Node], arguments: Arguments, place: Place
) -> Expression | None:
    """Casts, and the standard functions whose template argument matters."""
    if not template:
        return None
    kind = type_of(template[0])
    if name in CASTS:
        return lambda run: cast(run, scope, kind, _first(arguments(run)))
    if name in ("make_shared", "make_unique"):
        scope.effects += 1
        return lambda run: run.allocate(construct(run, scope, kind, arguments(run), place))
    if name == "get":
        index = scope.expression(template[0])
        return lambda run: entry(_first(arguments(run)), index(run))
    return None


def _first(arguments: list[Argument]) -> Value:
    return arguments[0].value if arguments else FREE


def _source_call(
    scope: Scope, callee: Node, arguments: Arguments, count: int, place: Place
) -> Expression | None:
    names = names_of(callee)
    name = names[-1]
    if scope.classes and len(names) == 1 and _is_method(scope, name):
        scope.effects += 1
        return lambda run: _call_method(
            run, scope, run.cells.get(run.frame + THIS, FREE), name, arguments(run), place
        )
    visible = [each for each in scope.find(names, Function) if each.scope[-1:] != (name,)]
    is_builtin = name in scope.library.functions or name in standard.FUNCTIONS
    if is_builtin:  # the project's own version counts only in its own folder
        folder = dirname(scope.module.name)
        if not visible or folder not in map(dirname, scope.project.definers(scope.module, name)):
            visible = [each for each in visible if each.is_defined and len(names) == 1]
            if not visible:
                return None
    candidates = overloads(scope, names, visible)
    if is_builtin:
        candidates = [
            each
            for each in candidates
            if each.function in visible or dirname(each.function.module.name) == folder
        ]
    if not any(each.takes(count) or each.function.template for each in candidates):
        return None
    scope.effects += 1
    template = list(map(scope.expression, template_arguments(callee)))

    def call(run: Run) -> Value:
        given = arguments(run)
        best = best_overloads(scope, candidates, given)
        if not best:
            return _call_builtin(run, scope.library.unresolved, names, given, place)
        this = run.cells.get(run.frame + THIS, FREE)
        if template:
            values = tuple(each(run) for each in template)
            best = [each._replace(template=values) for each in best]
        return call_best(run, scope, best, given, place, this)

    return call


def _is_method(scope: Scope, name: str) -> bool:
    return any(
        isinstance(entity, Function) and entity.owner == each.name != name
        for each in scope.classes
        for entity in each.module.entities.get(name, ())
    )


def _other_call(
    scope: Scope, callee: Node, given: list[Node], arguments: Arguments, place: Place
) -> Expression:
    names = names_of(callee)
    name, library = names[-1], scope.library
    if name in ("any_of", "all_of", "none_of") and len(given) == 3:
        scope.effects += 1
        return lambda run: _quantify(run, scope, name, arguments(run), place)
    builtin = library.functions.get(name) or standard.FUNCTIONS.get(name)
    if not builtin and scope.find(names, Global):
        return _indirect_call(scope, callee, given)
    is_type = callee.type == "primitive_type" or name in (*_STANDARD_TYPES, *library.tracked_types)
    is_declared = bool(scope.find(names, Class)) or bool(scope.find(names, Alias))
    if not builtin and (is_type or is_declared):
        kind = type_of(callee)
        scope.effects += not is_type
        return lambda run: construct(run, scope, kind, arguments(run), place)
    function = builtin or library.unresolved
    scope.effects += not builtin or name in library.effectful or name == "swap"
    return lambda run: _call_builtin(run, function, names, arguments(run), place, not builtin)


def _call_builtin(
    run: Run,
    function: Builtin,
    names: Names,
    arguments: list[Argument],
    place: Place,
    may_write: bool = True,
) -> Value:
    """A function that is not evaluated may write through any pointer that it is given."""

    def assign(index: int, value: Value) -> None:
        if address := arguments[index].address:
            run.store(address(run), value)

    values = [each.value for each in arguments]
    result = function(Call(run, names, values, place, assign))
    for value in values if may_write else ():
        if isinstance(value.only, Pointer):
            run.store(value, result if isinstance(result.only, Unknown) else FREE)
    return result


def _quantify(run: Run, scope: Scope, name: str, given: list[Argument], place: Place) -> Value:
    first, last, test = (each.value for each in given)

    def over(atom: Atom) -> Value:
        values = atom.values if isinstance(atom, Items) else [entry(constant(atom), FREE)]
        found = FALSE
        for value in values:
            holds = call_value(run, scope, test, [Argument(value)], place)
            found = select[negation(holds) if name == "all_of" else holds, TRUE, found]
        return found if name == "any_of" else negation(found)

    return run.for_each_atom(standard.between(first, last), over, place)


def _indirect_call(scope: Scope, callee: Node, given: list[Node]) -> Expression:
    function, arguments = scope.expression(callee), compile_arguments(scope, given)
    place = scope.place(callee)
    scope.effects += 1
    return lambda run: call_value(run, scope, function(run), arguments(run), place)


def call_value(
    run: Run, scope: Scope, function: Value, arguments: list[Argument], place: Place
) -> Value:
    def call(atom: Atom) -> Value:
        if isinstance(atom, Closure) and atom not in run.calls:
            run.calls.append(atom)
            result = run_body(run, atom.body, atom.frame, arguments)
            run.calls.pop()
            return result
        if isinstance(atom, Overload) and atom.takes(len(arguments)):
            return call_function(run, scope, atom, arguments)
        if isinstance(atom, Record):
            this = run.allocate(constant(atom))
            return _call_method(run, scope, this, "operator()", arguments, place)
        name = atom.name if isinstance(atom, Unknown) else "()"
        return _call_builtin(run, scope.library.unresolved, (name,), arguments, place)

    return run.for_each_atom(function, call, place)


@EXPRESSIONS.of("lambda_expression")
def _lambda(scope: Scope, node: Node) -> Expression:
    body = compile_body(scope, node, parameters_of(node.child_by_field_name("declarator")))
    return lambda run: constant(Closure(body, run.frame))


@EXPRESSIONS.of("new_expression")
def _new(scope: Scope, node: Node) -> Expression:
    kind, listed = type_of(field(node, "type")), node.child_by_field_name("arguments")
    arguments = compile_arguments(scope, listed.named_children if listed else [])
    if node.child_by_field_name("declarator"):
        return fixed(FREE)
    scope.effects += 1
    return lambda run: run.allocate(construct(run, scope, kind, arguments(run)))


def _method_call(scope: Scope, callee: Node, given: list[Node]) -> Expression:
    owner, name = field(callee, "argument"), names_of(field(callee, "field"))[-1]
    place = scope.place(field(callee, "field"))
    arguments = compile_arguments(scope, [owner, *given])
    builtin = scope.library.methods.get(name) or standard.METHODS.get(name)
    if name in _GROWING and (address := scope.address(owner)):
        scope.counters.append(address)
    scope.effects += not builtin or name in _GROWING or name in scope.library.effectful

    def call(run: Run) -> Value:
        receiver, *rest = arguments(run)
        target = run.load(receiver.value)
        if target is not receiver.value:
            pointer = receiver.value
            receiver = Argument(target, fixed(pointer))
            if name == "get" and not rest:
                return pointer
        if any(isinstance(atom, Record) and atom.definition for atom in target.atoms):
            this = receiver.address(run) if receiver.address else run.allocate(target)
            return _call_method(run, scope, this, name, rest, place)
        if builtin:
            return _call_builtin(run, builtin, (name,), [receiver, *rest], place, False)
        return opaque([target, *(each.value for each in rest)], name, place)

    return call


def _call_method(
    run: Run, scope: Scope, this: Value, name: str, arguments: list[Argument], place: Place
) -> Value:
    """The object's own class decides, as if every method were virtual."""

    def class_of(atom: Atom) -> Value:
        if isinstance(atom, Record) and atom.definition:
            return constant(atom.definition)
        return NOTHING if atom == 0 else FREE

    def call_on(pointer: Atom) -> Value:
        target = run.load(constant(pointer))

        def call(definition: Atom) -> Value:
            if definition is Mark.FREE and scope.classes:
                definition = scope.classes[0]  # a static method
            found = methods(scope, definition, name) if isinstance(definition, Class) else []
            if best := best_overloads(scope, found, arguments):
                return call_best(run, scope, best, arguments, place, constant(pointer))
            if isinstance(definition, Class) and name in definition.fields:
                return call_value(run, scope, member(target, name), arguments, place)
            return opaque([target, *(each.value for each in arguments)], name, place)

        return (
            NOTHING if pointer == 0 else run.for_each_atom(project(target, class_of), call, place)
        )

    return run.for_each_atom(this, call_on, place)
