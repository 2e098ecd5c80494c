"""Making a value of a declared type: objects, containers, and conversions of braced lists."""

from collections.abc import Sequence

from tree_sitter import Node

from cpp_eval.limits import MAX_SYMBOLIC_DEPTH
from cpp_eval.preprocessing.unit import Place
from cpp_eval.symbolic import functions  # which imports this too: a constructor is a function
from cpp_eval.symbolic.atoms import FALSE, FREE, Items, Position, Record, Several, is_tracked
from cpp_eval.symbolic.containers import items, opaque
from cpp_eval.symbolic.declarations import Class, Type
from cpp_eval.symbolic.diagrams import Atom, Value, constant
from cpp_eval.symbolic.logic import project
from cpp_eval.symbolic.run import Run
from cpp_eval.symbolic.scope import Argument, Scope
from cpp_eval.symbolic.standard import between

_MAPS = ("map", "unordered_map")
_TUPLES = ("pair", "tuple")
_POINTERS = ("shared_ptr", "unique_ptr")
_UNTRACKED = ("int", "uint", "size_t", "float", "double", "bool", "char", "long", "unsigned", "str")
_NOWHERE = Place("", 0)


def holds_plain_numbers(kind: Type) -> bool:
    """A list of numbers that can change is taken as free: most are shapes."""
    if kind.name in ("bitset", "atomic"):
        return True
    if kind.is_const or kind.is_pointer or kind.name in (*_MAPS, *_TUPLES):
        return False
    inner = kind.arguments[0] if kind.arguments else kind if kind.is_array else None
    return inner is not None and inner.name.startswith(_UNTRACKED)


def convert(run: Run, scope: Scope, kind: Type, value: Value) -> Value:
    """`T x = value`. Only lists need converting, as braces may mean an object or a map."""
    if kind.name == "auto" or not any(isinstance(atom, Items) for atom in value.atoms):
        return value
    kind = scope.resolve(kind)
    if holds_plain_numbers(kind):
        return FREE

    def of(atom: Atom) -> Value:
        is_braces = isinstance(atom, Items) and not atom.is_map
        return _from_braces(run, scope, kind, atom.values) if is_braces else constant(atom)  # type: ignore[attr-defined]

    return project(value, of)


def _from_braces(run: Run, scope: Scope, kind: Type, values: tuple[Value, ...]) -> Value:
    if kind.is_array:
        inner = kind._replace(is_array=False)
        is_nested = not scope.find_class(kind.name, kind.namespace)
        return items(values if is_nested else [convert(run, scope, inner, e) for e in values])
    if kind.is_pointer:
        return items(values) if values else FALSE
    if definition := scope.find_class(kind.name, kind.namespace):
        return construct_object(run, scope, definition, list(map(Argument, values)))
    if kind.name in _MAPS and len(kind.arguments) > 1:
        pair = Type("pair", kind.arguments[:2])
        return constant(Items(tuple(convert(run, scope, pair, each) for each in values), True))
    if kind.name in _TUPLES and len(kind.arguments) == len(values):
        parts = (each._replace(is_const=True) for each in kind.arguments)
        return items([convert(run, scope, *each) for each in zip(parts, values, strict=True)])
    if kind.arguments:
        inner = kind.arguments[0]._replace(is_const=True)
        if len(values) == 1 and isinstance(values[0].only, Items) and kind.name == "array":
            values = values[0].only.values  # `{{a, b}}`
        return items([convert(run, scope, inner, each) for each in values])
    if kind.name.startswith(_UNTRACKED) or kind.name in scope.library.tracked_types:
        return values[0] if len(values) == 1 else FREE if values else FALSE
    return items(values) if any(map(is_tracked, values)) else FREE


def construct(
    run: Run, scope: Scope, kind: Type, arguments: Sequence[Argument], place: Place = _NOWHERE
) -> Value:
    """`T(arguments)`, or `T x;` with none."""
    kind = scope.resolve(kind)
    values = [each.value for each in arguments]
    if holds_plain_numbers(kind):
        return FREE
    if kind.is_array or (kind.name == "array" and not values):
        return FREE
    if not kind.is_pointer and (definition := scope.find_class(kind.name, kind.namespace)):
        return construct_object(run, scope, definition, arguments)
    if kind.name in _TUPLES and len(values) != 1:
        return items(values or [FREE] * len(kind.arguments))
    if kind.name in _POINTERS:
        return values[0] if values else FALSE
    if kind.arguments and not kind.is_pointer:
        return _container(run, scope, kind, values)
    if len(values) == 1:
        return cast(run, scope, kind, values[0])
    return opaque(values, kind.name, place)


def _container(run: Run, scope: Scope, kind: Type, values: list[Value]) -> Value:
    if not values:
        return constant(Items((), kind.name in _MAPS))
    if not any(isinstance(atom, (Items, Several, Position)) for atom in values[0].atoms):
        filler = values[1] if len(values) > 1 else FREE  # `vector<T>(count, filler)`
        return constant(Several(filler)) if is_tracked(filler) else FREE
    return between(*values[:2]) if len(values) > 1 else convert(run, scope, kind, values[0])


def cast(run: Run, scope: Scope, kind: Type, value: Value) -> Value:
    if kind.name in scope.library.tracked_types:
        return scope.library.converted(kind, value)
    if kind.name in ("float", "double") and not kind.is_pointer:
        return FREE
    return convert(run, scope, kind, value)


def construct_object(
    run: Run, scope: Scope, definition: Class, arguments: Sequence[Argument]
) -> Value:
    if len(arguments) == 1 and any(
        isinstance(atom, Record) and atom.definition is definition
        for atom in arguments[0].value.atoms
    ):
        return arguments[0].value  # a copy
    if definition in run.calls or len(run.calls) > MAX_SYMBOLIC_DEPTH:
        return FREE
    run.calls.append(definition)
    run.spend(len(definition.fields))
    members = {}
    for each in reversed(scope.lineage(definition)):
        inside = Scope(scope.project, each.module, each.scope)
        run.files.add(each.module.name)
        for name, field in each.fields.items():
            members[name] = initial_value(run, inside, field.type, field.value)
    run.calls.pop()
    this = run.allocate(constant(Record(definition, members)))
    if not run_constructor(run, scope, definition, arguments, this) and arguments:
        members |= _aggregate(run, scope, definition, [each.value for each in arguments])
    result = run.load(this)
    run.cells.pop(getattr(this.only, "cell", 0), None)
    return result


def _aggregate(run: Run, scope: Scope, definition: Class, values: list[Value]) -> dict[str, Value]:
    fields = [pair for each in reversed(scope.lineage(definition)) for pair in each.fields.items()]
    braces = values[0].only
    if len(values) == 1 and isinstance(braces, Items) and len(braces.values) == len(fields) > 1:
        values = list(braces.values)  # `T x({a, b})`
    pairs = zip(fields, values, strict=False)
    return {name: convert(run, scope, field.type, value) for (name, field), value in pairs}


def run_constructor(
    run: Run, scope: Scope, definition: Class, arguments: Sequence[Argument], this: Value
) -> bool:
    """False if the class has none that suits, and inherits none."""
    for each in scope.lineage(definition):
        constructors = functions.methods(scope, each, each.name, inherit=False)
        if best := functions.best_overloads(scope, constructors, arguments):
            functions.call_best(run, scope, best, arguments, each.place, this)
            return True
    return False


def initial_value(run: Run, scope: Scope, kind: Type, initialiser: Node | None) -> Value:
    """Of a member or a global."""
    if initialiser is None:
        return construct(run, scope, kind, ())
    if initialiser.type == "argument_list":
        values = (scope.expression(each)(run) for each in initialiser.named_children)
        return construct(run, scope, kind, list(map(Argument, values)))
    return convert(run, scope, kind, scope.expression(initialiser)(run))
