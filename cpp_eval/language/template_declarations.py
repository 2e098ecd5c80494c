"""Templates that the source declares."""

from collections.abc import Sequence

from tree_sitter import Node

from cpp_eval.errors import wrong_template_arguments
from cpp_eval.language.declarations import define_function
from cpp_eval.language.declarators import function_layer, layers
from cpp_eval.language.generics import (
    TemplateParameter,
    argument_scope,
    explicit_arguments,
    template_parameters,
)
from cpp_eval.language.instances import ClassType
from cpp_eval.language.names import name_and_arguments
from cpp_eval.machine import Machine, statement
from cpp_eval.scope import Scope, Unavailable
from cpp_eval.syntax import field, unsupported
from cpp_eval.templates import Template


class SourceTemplate(Template):
    """A class, alias or variable template. Instantiating it evaluates its declaration."""

    def __init__(
        self, name: str, subject: Node, generic: Sequence[TemplateParameter], scope: Scope
    ) -> None:
        super().__init__(name, self._instance)
        self.subject, self.generic, self.scope = subject, generic, scope
        self.instances: dict[tuple[object, ...], object] = {}

    def _instance(self, run: Machine, arguments: Sequence[object]) -> object:
        given = explicit_arguments(self.name, self.generic, arguments)
        scope = argument_scope(run, self.generic, given, self.scope)
        if scope is None:
            raise wrong_template_arguments(self)
        key = tuple(scope.names.values())
        if key not in self.instances:
            with run.nested():
                run.execute(self.subject, scope)
            instance = scope.names.get(self.name)
            if instance is None:
                raise wrong_template_arguments(self)
            if isinstance(instance, ClassType) and instance.node == self.subject:
                instance.template, instance.arguments = self, key
            self.instances[key] = instance
        return self.instances[key]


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
    elif name_node.type == "qualified_identifier":
        raise unsupported(node)
    else:  # a specialisation: which one applies can depend on `const`, which is not kept
        scope.names[name] = Unavailable(unsupported(node))
