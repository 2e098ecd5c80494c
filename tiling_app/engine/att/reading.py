"""Finds the functions of a file that build a `ModelInfo`, and runs them."""

from collections.abc import Iterator
from pathlib import PurePath

import msgspec

from cpp_eval.errors import CppError
from cpp_eval.language.functions import Function, Parameter
from cpp_eval.language.overloads import Overloads
from cpp_eval.machine import Machine
from cpp_eval.pointers import Pointer
from cpp_eval.preprocessing.sources import source_of
from cpp_eval.program import evaluate
from cpp_eval.scalars import EnumType, ScalarType
from cpp_eval.scope import Slot, load
from cpp_eval.stdlib.sequences import List
from cpp_eval.syntax import leaves, row_of, text
from cpp_eval.values import Reference, Unset
from dashboard.files.problems import InputError
from dashboard.phrases import say
from tiling_app.engine.att.conversion import to_model
from tiling_app.engine.att.library import ATT
from tiling_app.engine.model import Model, checked

Found = list[tuple[Model, int | None]]  # each with the line of its function
_VERBS = ("Gen", "Generate", "Create", "Get", "Build", "Make")


def read_att(source: str, file: str) -> list[Model]:
    """One model for each function that builds a `ModelInfo` with costs. No header is read."""
    found = evaluate(source_of(source.encode(), file), ATT, _all_models, agree=_agree)
    if not found:
        raise InputError(say("has no function that returns an att::ModelInfo"), file)
    with_costs = [(model, line) for model, line in found if model.pipes]
    chosen = with_costs or found
    titles = [_title(model.name) or PurePath(file).name.partition(".")[0] for model, _ in chosen]
    return [
        _checked(_titled(model, title if titles.count(title) == 1 else model.name), file, line)
        for (model, line), title in zip(chosen, titles, strict=True)
    ]


def _all_models(run: Machine) -> Found:
    if run.unit.build_flags:
        flag, line = next(iter(run.unit.build_flags.items()))
        raise InputError(
            say("depends on the build flag {flag}: keep the branch that applies", flag=flag),
            run.unit.file,
            line,
        )
    found: Found = []
    for function in _entry_points(run):
        row = row_of(function.node)
        try:
            found += [(model, run.unit.own_line(row)) for model in _models(run, function)]
        except CppError as error:
            error.rows.append(row)
            raise
    return found


def _agree(first: Found, second: Found) -> bool:
    """Terms only label the formulas."""
    one, other = (
        [msgspec.structs.replace(model, terms={}) for model, _ in found]
        for found in (first, second)
    )
    return one == other


def _title(function_name: str) -> str:
    """FFN for GenFFNModelInfo."""
    for verb in _VERBS:
        rest = function_name.removeprefix(verb)
        if rest[:1].isupper() and rest != function_name:
            function_name = rest
            break
    return function_name.removesuffix("Info").removesuffix("Model")


def _titled(model: Model, title: str) -> Model:
    return msgspec.structs.replace(model, name=title, description=f"From {model.name}().")


def _checked(model: Model, file: str, line: int | None) -> Model:
    try:
        return checked(model, file)
    except InputError as error:
        raise InputError.of(problem._replace(line=line) for problem in error.problems) from None


def _entry_points(run: Machine) -> list[Function]:
    """A function that another one calls is a part of that model, unless it can stand alone."""
    functions = [each for each in run.declared if isinstance(each, Function) and not each.generic]
    builders = list(filter(_returns_model, functions)) or list(filter(_fills_model, functions))
    called = {
        text(leaf)
        for each in builders
        if each.body
        for leaf in leaves(each.body)
        if text(leaf) != each.name
    }
    return [each for each in builders if each.name not in called or _stands_alone(each)]


def _returns_model(function: Function) -> bool:
    returned = text(function.result_node) if function.result_node else ""
    is_deduced = returned == "auto" and not function.parameters
    return "ModelInfo" in (text(function.node) if is_deduced else returned)


def _fills_model(function: Function) -> bool:
    return function.is_exported and any(map(_is_output, function.parameters))


def _is_output(parameter: Parameter) -> bool:
    is_reference = any(each.type == "reference_declarator" for each in parameter.wrappers)
    return is_reference and not parameter.is_const and "ModelInfo" in text(parameter.node)


def _stands_alone(function: Function) -> bool:
    return function.is_exported and all(each.default for each in function.parameters)


def _models(run: Machine, function: Function) -> Iterator[Model]:
    first_variable = len(run.declared)
    arguments = list(_arguments(run, function))
    result = load(Overloads([function]).call(run, arguments))
    if not _returns_model(function):
        result = next((each.value for each in arguments if isinstance(each, Slot)), None)
    if isinstance(result, Pointer):
        result = result.referent().value
    variables = run.declared[first_variable:]
    if isinstance(result, List):
        for number, info in enumerate(result.items, 1):
            yield to_model(run, f"{function.name}_{number}", info, variables)
    else:
        yield to_model(run, function.name, result, variables)


def _arguments(run: Machine, function: Function) -> Iterator[object]:
    """Defaults often stand in a header. Without one, sizes are symbolic, and a number is unset.

    An unset number is refused as soon as it would matter.
    """
    for parameter in function.parameters:
        if parameter.default:
            return
        declared = parameter.type(run, function.scope)
        if isinstance(declared, Reference) and _is_output(parameter):
            yield Slot(declared.target.default(run))
        elif isinstance(declared, EnumType) and "kExprVariable" in declared.members.names:
            yield declared.members.names["kExprVariable"]
        elif isinstance(declared, ScalarType):
            yield Unset(declared)
        else:
            raise CppError(
                say(
                    "{function} needs a default for its parameter {name}",
                    function=function.name,
                    name=parameter.name,
                )
            )
