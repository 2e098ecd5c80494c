"""The parameters of a template that the source declares."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from tree_sitter import Node

from cpp_eval.errors import wrong_template_arguments
from cpp_eval.language.declarators import layers, resolve_type
from cpp_eval.machine import Machine
from cpp_eval.scope import Scope
from cpp_eval.syntax import child_of_type, text
from cpp_eval.templates import Pack
from cpp_eval.values import AnyType


class TemplateParameter(NamedTuple):
    name: str
    default: Node | None
    value_type: Node | None  # None where it stands for a type
    is_pack: bool


def template_parameters(parameter_list: Node) -> list[TemplateParameter]:
    parameters = []
    for node in parameter_list.named_children:
        child = node.child_by_field_name
        value_type = child("type")
        if value_type:
            name = layers(child("declarator"))[1]
        else:
            name = child("name") or child_of_type(node, "type_identifier")
        default = child("default_type") or child("default_value")
        is_pack = node.type.startswith("variadic")
        parameters.append(
            TemplateParameter(text(name) if name else "", default, value_type, is_pack)
        )
    return parameters


def explicit_arguments(
    name: str, parameters: Sequence[TemplateParameter], arguments: Sequence[object]
) -> dict[str, object]:
    given: dict[str, object] = {}
    for index, (parameter, argument) in enumerate(zip(parameters, arguments, strict=False)):
        if parameter.is_pack:
            return given | {parameter.name: Pack(arguments[index:])}
        given[parameter.name] = argument
    if len(arguments) > len(parameters):
        raise wrong_template_arguments(name)
    return given


def placeholder_scope(
    parameters: Sequence[TemplateParameter], given: Mapping[str, object], outer: Scope
) -> Scope:
    """A scope in which each template parameter is a placeholder, for deduction."""
    scope = Scope(outer)
    scope.names = {each.name: given.get(each.name, AnyType(each.name)) for each in parameters}
    return scope


def argument_scope(
    run: Machine, parameters: Sequence[TemplateParameter], given: Mapping[str, object], outer: Scope
) -> Scope | None:
    """A scope that binds the parameters. None if one has neither argument nor default."""
    scope = Scope(outer)
    for name, default, value_type, is_pack in parameters:
        if is_pack:
            scope.names[name] = given.get(name, Pack(()))
            continue
        if name in given:
            argument = given[name]
        elif default:
            argument = run.value(default, scope)
        else:
            return None
        if value_type and not isinstance(argument, AnyType):
            argument = resolve_type(run, value_type, scope).convert(run, argument)
        scope.names[name] = argument
    return scope
