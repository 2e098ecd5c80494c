"""Functions that the source defines: matching one to a call, and running it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import NamedTuple

from tree_sitter import Node

from cpp_eval.errors import BudgetError, CppError
from cpp_eval.language.declarators import (
    declared_type,
    function_layer,
    layers,
    resolve_type,
    wrapped,
)
from cpp_eval.language.generics import (
    TemplateParameter,
    argument_scope,
    explicit_arguments,
    placeholder_scope,
)
from cpp_eval.language.hiding import check_unhidden
from cpp_eval.machine import Machine, Return
from cpp_eval.pointers import Pointer, PointerType
from cpp_eval.scope import Scope, Slot, load
from cpp_eval.stdlib.sequences import ListType
from cpp_eval.syntax import child_of_type, field, has_word, point_of, text
from cpp_eval.templates import Pack, unify
from cpp_eval.values import (
    AUTO,
    VOID,
    AnyType,
    Braces,
    Reference,
    Type,
    bind,
    deduced_type,
    returned,
    type_of,
)
from dashboard.phrases import say


class Parameter(NamedTuple):
    node: Node
    wrappers: list[Node]
    name: str
    default: Node | None
    is_const: bool

    @property
    def is_pack(self) -> bool:
        return self.node.type == "variadic_parameter_declaration"

    def type(self, run: Machine, scope: Scope) -> Type:
        if self.is_pack and not isinstance(run.evaluate(field(self.node, "type"), scope), Type):
            return Reference(AUTO) if len(self.wrappers) > 1 else AUTO
        declared = declared_type(run, self.node, self.wrappers, scope)
        if isinstance(declared, ListType) and declared.template == "array":
            return PointerType(declared.element)
        return declared

    def deduced_from(self, pattern: Type, argument: object) -> Type:
        """The argument's type. For `T&&` and a variable, that is a reference."""
        if not isinstance(pattern.target if isinstance(pattern, Reference) else pattern, AnyType):
            return type_of(load(argument))
        is_forwarded = any(child_of_type(each, "&&") for each in self.wrappers)
        own = deduced_type(argument)
        return Reference(own) if is_forwarded and isinstance(argument, Slot) else own


class Function:
    def __init__(
        self, name: str, node: Node, scope: Scope, generic: Sequence[TemplateParameter] = ()
    ) -> None:
        """`node` is a definition, a prototype or a lambda."""
        self.name, self.node, self.scope, self.generic = name, node, scope, generic
        self.body = node.child_by_field_name("body")
        self.declarator = node.child_by_field_name("declarator")
        self.signature = function_layer(self.declarator) or self.declarator
        self.declared_at = point_of(node)
        self.is_virtual = has_word(node, b"virtual")

    @cached_property
    def parameters(self) -> list[Parameter]:
        nodes = field(self.signature, "parameters").named_children if self.signature else []
        parameters = []
        for node in nodes:
            wrappers, name = layers(node.child_by_field_name("declarator"))
            if node.text != b"void":
                default = node.child_by_field_name("default_value")
                label, is_const = text(name) if name else "", has_word(node, b"const")
                parameters.append(Parameter(node, wrappers, label, default, is_const))
        return parameters

    def completes(self, run: Machine, prototype: "Function") -> bool:
        """Whether the two declare one function. If so, this takes over the default arguments."""
        if not self.has_parameters_of(run, prototype):
            return False
        self.parameters = [
            own._replace(default=own.default or other.default)
            for own, other in zip(self.parameters, prototype.parameters, strict=True)
        ]
        self.declared_at = min(self.declared_at, prototype.declared_at)
        self.is_virtual |= prototype.is_virtual
        return True

    def has_parameters_of(self, run: Machine, other: "Function") -> bool:
        is_alike = len(self.parameters) == len(other.parameters) and self.is_const == other.is_const
        return is_alike and self._identity(run) == other._identity(run)

    @property
    def is_const(self) -> bool:
        return bool(self.signature and has_word(self.signature, b"const"))

    @property
    def has_defaults(self) -> bool:
        return any(each.default for each in self.parameters)

    def _identity(self, run: Machine) -> list[object]:
        if not self.generic:
            with suppress(CppError):
                return [each.type(run, self.scope) for each in self.parameters]
        return [text(field(each.node, "type")) for each in self.parameters]

    @property
    def result_node(self) -> Node | None:
        trailing = self.signature and child_of_type(self.signature, "trailing_return_type")
        return trailing or self.node.child_by_field_name("type")

    @property
    def is_exported(self) -> bool:
        """Whether it is neither `static` nor in a nameless namespace."""
        node: Node | None = self.node
        while node and (node.type != "namespace_definition" or node.child_by_field_name("name")):
            node = node.parent
        return node is None and not has_word(self.node, b"static")

    def result_type(self, run: Machine, scope: Scope) -> Type:
        node = self.result_node
        if node is None:
            return AUTO
        wrappers = [] if node.type == "trailing_return_type" else layers(self.declarator)[0][:-1]
        return wrapped(run, resolve_type(run, node, scope), wrappers, scope)

    def matched(
        self, run: Machine, arguments: Sequence[object], explicit: Sequence[object] | None
    ) -> "tuple[Match, list[Type]] | None":
        parameters = self.parameters
        has_pack = bool(parameters) and parameters[-1].is_pack
        fixed = parameters[:-1] if has_pack else parameters
        if (len(arguments) > len(fixed) and not has_pack) or (explicit and not self.generic):
            return None
        if any(each.default is None for each in fixed[len(arguments) :]):
            return None
        scope = self._deduced(run, fixed, arguments, explicit or ()) if self.generic else self.scope
        if scope is None:
            return None
        types = [each.type(run, scope) for each in parameters]
        if has_pack:
            types[-1:] *= max(len(arguments) - len(fixed), 0)
        return Match(self, scope, types), types

    def _deduced(
        self,
        run: Machine,
        parameters: list[Parameter],
        arguments: Sequence[object],
        explicit: Sequence[object],
    ) -> Scope | None:
        found = explicit_arguments(self.name, self.generic, explicit)
        placeholders = placeholder_scope(self.generic, found, self.scope)
        for parameter, argument in zip(parameters, arguments, strict=False):
            try:
                pattern = parameter.type(run, placeholders)
            except BudgetError:
                raise
            except CppError:
                continue  # `typename T::value_type` deduces nothing
            if not isinstance(braces := load(argument), Braces):
                unify(pattern, parameter.deduced_from(pattern, argument), found)
            elif braces.items:
                element = type_of(braces.items[0])
                unify(pattern, ListType("std::initializer_list", element), found)
                unify(pattern, ListType("array", element, len(braces.items)), found)
        for each in self.generic:
            if each.is_pack:
                rest = arguments[len(parameters) :]
                types = [self.parameters[-1].deduced_from(AUTO, argument) for argument in rest]
                found.setdefault(each.name, Pack(types))
        return argument_scope(run, self.generic, found, self.scope)


class Match(NamedTuple):
    """A function, with its template arguments and the types of its parameters for one call."""

    function: Function
    scope: Scope
    types: list[Type]

    @contextmanager
    def frame(self, run: Machine, arguments: Sequence[object], this: object) -> Iterator[Scope]:
        function = self.function
        if function.body is None:
            raise CppError(
                say("{name} is declared, but its definition is not here", name=function.name)
            )
        if run.hidings:
            check_unhidden(run, function.node, self.scope)
        frame = Scope(self.scope)
        frame.names[FUNCTION] = self
        if this is not None:
            frame.names["this"] = Pointer(Slot(this))
        with run.nested():
            for index, parameter in enumerate(function.parameters):
                if parameter.is_pack:
                    rest = zip(self.types[index:], arguments[index:], strict=True)
                    frame.names[parameter.name] = Pack([bind(run, *each) for each in rest])
                    continue
                default = parameter.default if index >= len(arguments) else None
                given = run.evaluate(default, self.scope) if default else arguments[index]
                frame.names[parameter.name] = bind(run, self.types[index], given)
            yield frame

    def invoke(self, run: Machine, arguments: Sequence[object], this: object = None) -> object:
        with self.frame(run, arguments, this) as frame:
            flow = run.execute(field(self.function.node, "body"), frame)
            declared = self.function.result_type(run, frame)
            if isinstance(flow, Return):
                return returned(run, declared, flow.result)
            if declared not in (VOID, AUTO):
                raise CppError(
                    say("{name} ends without returning a value", name=self.function.name)
                )
            return None


FUNCTION = "the function"  # under this name, which no variable can have, a frame has its `Match`
