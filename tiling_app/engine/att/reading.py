"""Finds the functions of a file that build a `ModelInfo`, and runs them."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePath
from typing import NamedTuple

import msgspec

from cpp_eval.errors import BudgetError, CppError
from cpp_eval.language.functions import Function, Parameter
from cpp_eval.language.overloads import Overloads
from cpp_eval.machine import Machine
from cpp_eval.pointers import Pointer
from cpp_eval.preprocessing.sources import Source, SourceTree, enclosing_checkout, source_of
from cpp_eval.preprocessing.unit import Unit
from cpp_eval.program import evaluate
from cpp_eval.scalars import EnumType, ScalarType
from cpp_eval.scope import Slot, load
from cpp_eval.stdlib.sequences import List
from cpp_eval.syntax import leaves, row_of, text
from cpp_eval.values import Reference, Unset
from dashboard.files.problems import InputError, Problem
from dashboard.phrases import say
from tiling_app.engine.att.conversion import to_model
from tiling_app.engine.att.library import ATT
from tiling_app.engine.lint import undefined_formulas
from tiling_app.engine.model import Model, faults
from tiling_app.engine.reading import ModelFile

_VERBS = ("Gen", "Generate", "Create", "Get", "Build", "Make")


class _Built(NamedTuple):
    """What one function made: a model, or the problems that stopped it."""

    function: str
    model: Model | None
    problems: list[Problem]
    line: int | None


class _Headers(SourceTree):
    def find_header(self, name: str, includer: Source, looked_at: dict[str, str]) -> Source | None:
        """One outside the folder is not read. That is an error only if the model needs it."""
        with suppress(CppError):
            return super().find_header(name, includer, looked_at)
        return None


def read_att(text: str, file: str, path: Path | None = None, root: Path | None = None) -> ModelFile:
    """One model for each function that builds a `ModelInfo` with costs."""
    tree = _Headers(path.parent, root or enclosing_checkout(path)) if path else None
    source, unit = source_of(text.encode(), file, path and path.resolve()), Unit(file)
    built = evaluate(source, ATT, _all_models, tree, unit, _agree)
    if not built:
        raise InputError(say("has no function that returns an att::ModelInfo"), file)
    built = [each for each in built if each.model is None or each.model.pipes] or built
    titles = [_title(each.function) or PurePath(file).name.partition(".")[0] for each in built]
    headers = [name for name, digest in unit.sources.items() if digest]
    read = ModelFile([], {}, [(tree.root / name).resolve() for name in headers if tree])
    for (function, model, problems, line), title in zip(built, titles, strict=True):
        name = title if titles.count(title) == 1 else function
        if model and not (problems := _problems(model, file, line)):
            description = f"From {function}()."
            read.models.append(msgspec.structs.replace(model, name=name, description=description))
        else:
            read.left_out.setdefault(name, []).extend(problems)
    if not read.models:
        raise InputError.of(read.problems)
    return read


def _all_models(run: Machine) -> list[_Built]:
    if run.unit.build_flags:
        flag, flag_line = next(iter(run.unit.build_flags.items()))
        raise InputError(
            say("depends on the build flag {flag}: keep the branch that applies", flag=flag),
            run.unit.file,
            flag_line,
        )
    built = []
    for function in _entry_points(run):
        row = row_of(function.node)
        line = run.unit.own_line(row)
        try:
            built += [_Built(model.name, model, [], line) for model in _models(run, function)]
        except CppError as error:
            error.rows.append(row)
            if isinstance(error, BudgetError):  # the budget is the whole file's
                raise
            built.append(_Built(function.name, None, run.unit.explain(error).problems, line))
    return built


def _agree(first: list[_Built], second: list[_Built]) -> bool:
    """Whether two runs made the same models. Terms only label the formulas, so they may differ."""
    one, other = (
        [each.model and msgspec.structs.replace(each.model, terms={}) for each in built]
        for built in (first, second)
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


def _problems(model: Model, file: str, line: int | None) -> list[Problem]:
    return [Problem(cause, file, line) for _, cause in faults(model) or undefined_formulas(model)]


def _entry_points(run: Machine) -> list[Function]:
    """The functions to run. One that another calls is a helper, unless it can stand alone."""
    functions = [
        each
        for each in run.declared
        if isinstance(each, Function) and not each.generic and run.unit.own_line(row_of(each.node))
    ]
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
    """Arguments for the parameters that have no default, as when its header is missing.

    An ExprType asks for symbolic sizes. A number is left unset, and is refused only if it is used.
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
