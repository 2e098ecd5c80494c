"""Finds the functions that a call can mean, chooses among them, and runs one."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

from tree_sitter import Node

from cpp_eval.limits import MAX_SYMBOLIC_DEPTH
from cpp_eval.preprocessing.unit import Place
from cpp_eval.symbolic import objects
from cpp_eval.symbolic.atoms import FREE, Items, Object, Record, Several, Unknown
from cpp_eval.symbolic.containers import items, opaque
from cpp_eval.symbolic.declarations import Class, Function, Names, Parameter, Type
from cpp_eval.symbolic.diagrams import NOTHING, Value, constant
from cpp_eval.symbolic.logic import NEVER, both, possibly
from cpp_eval.symbolic.run import RESULT, Run
from cpp_eval.symbolic.scope import STATEMENTS, THIS, Argument, Body, Scope

_MOST_RECURSION = 4  # deeper calls of one function are not followed


class Overload(NamedTuple):
    function: Function
    declaration: Function  # the one with the default arguments
    template: tuple[Value, ...] = ()  # the template arguments that the code spells out

    @property
    def name(self) -> str:
        """The targets of a function pointer run in the order of their names."""
        return self.function.name

    def takes(self, count: int) -> bool:
        parameters = self.declaration.parameters
        required = sum(not each.default and not each.is_pack for each in parameters)
        return count >= required and (
            count <= len(parameters) or any(e.is_pack for e in parameters)
        )


class Closure(NamedTuple):
    """A lambda. It sees the variables of the call that made it, as if captured by reference."""

    body: Body
    frame: int

    def __hash__(self) -> int:
        return hash((id(self.body), self.frame))


def overloads(scope: Scope, names: Names, visible: list[Function]) -> list[Overload]:
    """The definitions behind the visible declarations, from other files where need be."""
    defined = [each for each in visible if each.is_defined]
    found = {each: Overload(each, each) for each in defined}
    for prototype in (each for each in visible if not each.is_defined):
        files = scope.project.definitions(scope.module, names[-1], prototype.module.name)
        function = _definition_of(prototype, chain([defined], files))
        if function and (function not in found or any(e.default for e in prototype.parameters)):
            found[function] = Overload(function, prototype)
    if not visible and len(names) > 1 and names[0] != "std":  # its header was not found
        for exported in scope.project.definitions(scope.module, names[-1], scope.module.name):
            if linked := [each for each in exported if each.scope[-1:] == names[-2:-1]]:
                return [Overload(each, each) for each in linked]
    return list(found.values())


def _definition_of(prototype: Function, files: Iterable[list[Function]]) -> Function | None:
    """A type may have two spellings, so failing an exact match the number of parameters will do."""
    home = [name for name in prototype.scope if name][-1:]
    alike = []
    for each in chain.from_iterable(files):
        if [name for name in each.scope if name][-1:] == home:
            if each.parameter_types == prototype.parameter_types:
                return each
            if len(each.parameters) == len(prototype.parameters):
                alike.append(each)
    return alike[0] if alike else None


def methods(scope: Scope, definition: Class, name: str, inherit: bool = True) -> list[Overload]:
    for each in scope.lineage(definition) if inherit else [definition]:
        modules = dict.fromkeys([*each.module.visible, *scope.module.visible])
        declared = [
            entity
            for module in modules
            for entity in module.entities.get(name, ())
            if isinstance(entity, Function) and entity.scope[-1:] == (each.name,)
        ]
        if declared and (found := overloads(scope, (name,), declared)):
            return found
    return []


def best_overloads(
    scope: Scope, candidates: list[Overload], arguments: Sequence[Argument]
) -> list[Overload]:
    viable = [each for each in candidates if each.takes(len(arguments))]
    if len(viable) < 2:
        return viable
    scores = [
        sum(
            _fit(scope, each.function, parameter, argument)
            for parameter, argument in zip(each.function.parameters, arguments, strict=False)
        )
        for each in viable
    ]
    best = [each for each, score in zip(viable, scores, strict=True) if score == max(scores)]
    # Of two with one signature, the first is in the nearer namespace.
    return list({each.function.parameter_types: each for each in reversed(best)}.values())


def _fit(scope: Scope, function: Function, parameter: Parameter, argument: Argument) -> int:
    wanted = parameter.type.name
    given = {argument.type_name} - {"", "auto"}
    atoms = argument.value.atoms
    given.update(each.type_name for each in atoms if isinstance(each, Object))
    given.update(getattr(e.definition, "name", "") for e in atoms if isinstance(e, Record))
    if wanted in given:
        return 3
    if wanted in function.template or wanted == "auto":
        return 1
    is_list = any(isinstance(each, (Items, Several)) for each in atoms)
    if is_list and (parameter.type.arguments or wanted.endswith("List")):
        return 2
    tracked = scope.library.tracked_types
    return -4 if given & tracked else -1 if wanted in tracked else 0


def call_best(
    run: Run,
    scope: Scope,
    best: list[Overload],
    arguments: Sequence[Argument],
    place: Place,
    this: Value = FREE,
) -> Value:
    """If several overloads suit equally, the result is what they agree on."""

    def first(run: Run) -> Value:
        return call_function(run, scope, best[0], arguments, this)

    def others(run: Run) -> Value:
        return call_best(run, scope, best[1:], arguments, place, this)

    if len(best) == 1:
        return first(run)
    return run.choose(constant(Unknown(best[0].function.name, place)), first, others, place)


def call_function(
    run: Run,
    caller: Scope,
    overload: Overload,
    arguments: Sequence[Argument],
    this: Value = FREE,
) -> Value:
    function, declaration, template = overload
    caller.library.entering(run, function)
    if run.reach is NEVER:
        return NOTHING
    call = function, len(arguments)  # a function that peels a parameter pack makes progress
    if run.calls.count(call) >= _MOST_RECURSION or len(run.calls) > MAX_SYMBOLIC_DEPTH:
        return opaque([each.value for each in arguments], function.name, function.place)
    if function.body is None:
        scope = Scope(caller.project, function.module, function.scope)
        function.body = compile_body(scope, function.node, function.parameters, function)
        scope.forget_syntax()
    if missing := declaration.parameters[len(arguments) :]:
        outside = Scope(caller.project, declaration.module, declaration.scope)
        defaults = (outside.expression(each.default)(run) for each in missing if each.default)
        arguments = [*arguments, *map(Argument, defaults)]
    body, frame = function.body, run.next_cell
    run.next_cell += body.scope.slots
    run.files.add(function.module.name)
    run.cells[frame + THIS] = this
    run.cells.update((frame + s, v) for s, v in zip(body.template_slots, template, strict=False))
    run.calls.append(call)
    result = run_body(run, body, frame, arguments, range(frame, frame + body.scope.slots))
    run.calls.pop()
    caller.library.leaving(run, function, result)
    return result


def compile_body(
    scope: Scope, node: Node, parameters: list[Parameter], function: Function | None = None
) -> Body:
    with scope.block():
        template = [scope.declare(name, Type()) for name in function.template] if function else []
        slots = [(each, scope.declare(each.name, _local_type(each))) for each in parameters]
        code = STATEMENTS["function_definition"](scope, node)
    return Body(scope, slots, template, code, function.result if function else Type())


def _local_type(parameter: Parameter) -> Type:
    return Type() if parameter.is_pack else parameter.type


def run_body(
    run: Run, body: Body, frame: int, arguments: Sequence[Argument], own_cells: range = range(0)
) -> Value:
    for index, (parameter, slot) in enumerate(body.parameters):
        value, address, _ = arguments[index] if index < len(arguments) else Argument(FREE)
        if parameter.is_pack:
            value = items([each.value for each in arguments[index:]])
        elif parameter.type.is_alias:
            value = address(run) if address else run.allocate(value)
        else:
            value = objects.convert(run, body.scope, parameter.type, value)
        run.cells[frame + slot] = value
    before, outer = run.reach, (run.frame, run.returns, run.chosen_at)
    run.frame, run.returns = frame, []
    body.code(run)
    if run.reach is not NEVER:
        run.cells[RESULT] = FREE
        run.returns.append(run.leave())
    for path in run.returns:
        for cell in own_cells:
            path.cells.pop(cell, None)
        run.join(path)
    run.frame, run.returns, run.chosen_at = outer
    if run.reach is not before:  # it returns whichever way unknown conditions went
        run.reach = both[before, possibly[run.reach,]]
    return objects.convert(run, body.scope, body.result, run.cells.pop(RESULT, NOTHING))
