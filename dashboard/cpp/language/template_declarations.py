"""Templates that the source declares, and their full specialisations."""

from collections.abc import Sequence

from tree_sitter import Node

from dashboard.cpp.language.declarations import define_function
from dashboard.cpp.language.declarators import function_layer, layers
from dashboard.cpp.language.functions import Function, Overloads
from dashboard.cpp.language.generics import (
    TemplateParameter,
    argument_scope,
    explicit_arguments,
    template_parameters,
)
from dashboard.cpp.language.instances import ClassType
from dashboard.cpp.language.names import name_and_arguments, template_arguments
from dashboard.cpp.limits import BudgetError, CppError
from dashboard.cpp.machine import Machine, statement
from dashboard.cpp.scope import Scope, Unavailable
from dashboard.cpp.syntax import field, row_of
from dashboard.cpp.templates import Template

Key = tuple[object, ...]  # the value of each template parameter


class SourceTemplate(Template):
    """Of a class, an alias or a variable. An instance is its declaration, run with arguments."""

    def __init__(
        self, name: str, subject: Node, generic: Sequence[TemplateParameter], scope: Scope
    ) -> None:
        super().__init__(name, self._instance)
        self.subject, self.generic, self.scope = subject, generic, scope
        self.specialisations: dict[Key, Node] = {}
        self.instances: dict[Key, object] = {}

    def _instance(self, run: Machine, arguments: Sequence[object]) -> object:
        scope = _bound(run, self.generic, arguments, self.scope)
        key = tuple(scope.names.values())
        if key not in self.instances:
            subject = self.specialisations.get(key, self.subject)
            with run.nested():
                run.execute(subject, scope)
            instance = scope.names.get(self.name)
            if instance is None:
                raise CppError(f"{self.name} is not defined for these template arguments")
            if isinstance(instance, ClassType) and instance.node == subject:
                instance.template, instance.arguments = self, key
            self.instances[key] = instance
        return self.instances[key]


def _bound(
    run: Machine, generic: Sequence[TemplateParameter], arguments: Sequence[object], outer: Scope
) -> Scope:
    scope = argument_scope(run, generic, explicit_arguments(generic, arguments), outer)
    if scope is None:
        raise CppError("more template arguments are needed")
    return scope


@statement("template_declaration")
def _template(run: Machine, node: Node, scope: Scope) -> None:
    generic, subject = template_parameters(field(node, "parameters")), node.named_children[-1]
    declarator = subject.child_by_field_name("declarator")
    name_node = subject.child_by_field_name("name") or layers(declarator)[1]
    if name_node is None:
        return
    name, arguments = name_and_arguments(name_node)
    earlier = scope.names.get(name)
    if generic and not arguments:
        if function_layer(declarator):
            define_function(run, subject, scope, generic)
        elif isinstance(earlier, SourceTemplate) and subject.child_by_field_name("body"):
            earlier.subject, earlier.generic = subject, generic
        elif earlier is None:
            scope.names[name] = SourceTemplate(name, subject, generic, scope)
    elif generic or not arguments or not _specialise(run, earlier, subject, arguments, scope):
        if name_node.type == "qualified_identifier":
            raise CppError(f"this specialisation of {name} is not supported")
        error = CppError(f"this specialisation of {name} is not supported", row_of(node))
        scope.names[name] = Unavailable(error)


def _specialise(run: Machine, primary: object, subject: Node, given: Node, scope: Scope) -> bool:
    """False where it cannot be tied to exactly one class or function template."""

    def key(generic: Sequence[TemplateParameter]) -> Key | None:
        if any(parameter.is_pack for parameter in generic):
            return None
        try:
            arguments = template_arguments(run, given, scope)
            return tuple(_bound(run, generic, arguments, scope).names.values())
        except BudgetError:
            raise
        except CppError:
            return None

    if isinstance(primary, SourceTemplate) and subject.type.endswith("_specifier"):
        if (found := key(primary.generic)) is not None:
            primary.specialisations[found] = subject
    elif isinstance(primary, Overloads) and len(primary.functions) == 1:
        function = primary.functions[0]
        if (found := key(function.generic)) is not None:
            function.specialisations[found] = Function(function.name, subject, scope)
    else:
        return False
    return found is not None
