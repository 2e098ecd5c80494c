"""Evaluates one definition file to its operators."""

from collections.abc import Container, Iterator

from cpp_eval.errors import CppError
from cpp_eval.language.instances import ClassType, Instance
from cpp_eval.machine import Machine
from cpp_eval.preprocessing.lexing import words
from cpp_eval.preprocessing.sources import Source, SourceTree
from cpp_eval.preprocessing.unit import Unit
from cpp_eval.program import evaluate
from cpp_eval.syntax import row_of
from dashboard.files.problems import InputError, Problem
from dashboard.phrases import say
from ops_app.catalogue.engine import columns
from ops_app.catalogue.engine.builder.library import (
    CANN,
    RegisteredConfig,
    Registration,
    Remark,
    no_operator_class,
)
from ops_app.catalogue.engine.builder.operators import OP_DEF, OperatorBuilder
from ops_app.catalogue.engine.declared import Declared, Ports
from ops_app.catalogue.engine.values import ChipSupport, DefinitionFile, Flaw, Operator, Parameter


def evaluate_definition(source: Source, tree: SourceTree | None) -> DefinitionFile:
    unit = Unit(source.name)
    unit.sources[source.name] = source.digest
    try:
        file = evaluate(source, CANN, _definitions, tree, unit)
        if not file.operators:
            _check_not_switched_off(source, unit)
    except InputError as error:
        problem = error.problems[0]
        if problem.file != source.name:
            problem = Problem(problem.phrase, source.name)
        return DefinitionFile(source.name, problem=problem, sources=unit.sources)
    return file


def _definitions(run: Machine) -> DefinitionFile:
    operators: dict[str, Operator] = {}
    flaws: list[Flaw] = []
    registrations = [each for each in run.emitted if isinstance(each, Registration)]
    for registration in registrations:
        name = registration.name
        start = len(run.emitted)
        if name in operators:
            message = say("{name} is registered twice", name=name)
            run.emitted.append(Remark("duplicate-name", message, registration.line))
        else:
            operators[name] = _operator(run, registration)
            run.emitted += _build_flags(run.unit)
        flaws += [Flaw(*each, name) for each in run.emitted[start:] if isinstance(each, Remark)]
    flaws += _unregistered(run, registrations)
    _check_configs_joined(run, operators)
    distinct = {(str(flaw.message), flaw.line, flaw.operator): flaw for flaw in flaws}
    return DefinitionFile(
        run.unit.file, tuple(operators.values()), tuple(distinct.values()), sources=run.unit.sources
    )


def _build_flags(unit: Unit) -> Iterator[Remark]:
    for flag, line in unit.build_flags.items():
        message = say(
            "{flag} is taken as not set: a build that sets it may define the operator differently",
            flag=flag,
        )
        yield Remark("build-flag", message, line)


def _check_configs_joined(run: Machine, operators: Container[str]) -> None:
    """Refuses a config for another file's operator: only the build knows if they are linked."""
    for each in run.emitted:
        if isinstance(each, RegisteredConfig) and each.operator not in operators:
            raise InputError(
                say(
                    "the {soc} config of {operator} is left out: it counts only in the file that "
                    "defines the operator",
                    soc=each.soc,
                    operator=each.operator,
                ),
                run.unit.file,
                each.line,
            )


def _check_not_switched_off(source: Source, unit: Unit) -> None:
    """An operator that only some builds have is reported, and not passed over in silence."""
    line = next((n for n, text in enumerate(source.lines, 1) if b"OP_ADD" in words(text)), None)
    if line and unit.build_flags:
        flags = ", ".join(unit.build_flags)
        raise InputError(
            say("this operator exists only in a build that sets {flags}", flags=flags),
            source.name,
            line,
        )


def _operator(run: Machine, registration: Registration) -> Operator:
    operator_class = registration.operator_class
    if not isinstance(operator_class, ClassType):
        raise no_operator_class(registration.name)
    row = row_of(operator_class.node)
    try:
        instance = operator_class.construct(run, [registration.name])
        builder = instance.host if isinstance(instance, Instance) else None
        if not isinstance(builder, OperatorBuilder):
            raise no_operator_class(registration.name)
        inputs, outputs = builder.ports.inputs.values(), builder.ports.outputs.values()
        return Operator(
            file=run.unit.file,
            name=builder.name,
            attrs=tuple(each.attribute() for each in builder.attributes.values()),
            inputs=tuple(map(_as_declared, inputs)),
            outputs=tuple(map(_as_declared, outputs)),
            socs=dict(_chips(run, builder)),
            aicpu=builder.aicpu.settings if builder.aicpu else None,
            host_cpu=builder.host_cpu.settings if builder.host_cpu else None,
            mc2=tuple(builder.mc2.groups) if builder.mc2 else None,
            line=run.unit.own_line(row) or registration.line,
        )
    except CppError as error:
        error.rows.append(row)
        raise


def _as_declared(parameter: Declared) -> Parameter:
    dtypes, formats = (each.aligned or each.free for each in (parameter.dtypes, parameter.formats))
    return parameter.parameter(dtypes, formats)


def _chips(run: Machine, builder: OperatorBuilder) -> Iterator[tuple[str, ChipSupport]]:
    ports = builder.ports.copy()
    links = columns.follow(ports)
    last: tuple[Ports, columns.Matrix, int] | None = None  # most chips share one matrix
    for soc, (config, line) in sorted(builder.core.configs.items()):
        if last is None or last[0] != config.ports:
            merged = ports.overridden_by(config.ports)
            columns.check_scalars(merged)
            count = columns.column_count(merged)
            run.allocate(cells := (count + 1) * len(merged.all()))
            run.emitted += [Remark("unequal-lengths", *each) for each in columns.mismatches(merged)]
            last = config.ports, columns.expand(merged, links, count), cells
        else:
            run.allocate(last[2])
        yield soc, ChipSupport(*last[1], config.settings, line)


def _unregistered(run: Machine, registrations: list[Registration]) -> Iterator[Flaw]:
    classes = [each for each in run.declared if isinstance(each, ClassType)]
    used = {each.operator_class for each in registrations}
    used.update(base for each in classes for base in each.bases)
    for each in classes:
        line = run.unit.own_line(row_of(each.node))
        if line and each not in used and each.derives_from(OP_DEF):
            message = say("class {name} is never registered with OP_ADD", name=each.name)
            yield Flaw("unregistered-class", message, line, each.name)
