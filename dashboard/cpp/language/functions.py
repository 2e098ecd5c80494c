"""Functions that the source defines: choosing one for a call, binding its arguments, running it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import NamedTuple

from tree_sitter import Node

from dashboard.cpp.host import CALLABLE
from dashboard.cpp.language.declarators import (
    declared_type,
    function_layer,
    layers,
    resolve_type,
    wrapped,
)
from dashboard.cpp.language.generics import (
    TemplateParameter,
    argument_scope,
    explicit_arguments,
    placeholder_scope,
)
from dashboard.cpp.language.hiding import check_unhidden
from dashboard.cpp.limits import CppError
from dashboard.cpp.machine import Machine, Return
from dashboard.cpp.overloading import best_overload, best_overloads
from dashboard.cpp.pointers import Pointer, PointerType
from dashboard.cpp.scope import Overloadable, Scope, Slot, constant, load
from dashboard.cpp.stdlib.sequences import ListType
from dashboard.cpp.syntax import check_syntax, child_of_type, field, has_word, point_of, text
from dashboard.cpp.templates import Pack, Parametrised, unify
from dashboard.cpp.values import AUTO, VOID, Braces, Object, Reference, Type, bind, type_of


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
        self.specialisations: dict[tuple[object, ...], Function] = {}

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
        self.specialisations |= prototype.specialisations
        return True

    def has_parameters_of(self, run: Machine, other: "Function") -> bool:
        same_count = len(self.parameters) == len(other.parameters)
        return same_count and self._identity(run) == other._identity(run)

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
        if self.specialisations and (key := tuple(scope.names.values())) in self.specialisations:
            return self.specialisations[key].matched(run, arguments, None)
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
        found = explicit_arguments(self.generic, explicit)
        placeholders = placeholder_scope(self.generic, found, self.scope)
        for parameter, argument in zip(parameters, map(load, arguments), strict=False):
            with suppress(CppError):  # `typename T::value_type` deduces nothing
                pattern = parameter.type(run, placeholders)
                if not isinstance(argument, Braces):
                    unify(pattern, type_of(argument), found)
                elif argument.items:
                    element = type_of(argument.items[0])
                    unify(pattern, ListType("std::initializer_list", element), found)
                    unify(pattern, ListType("array", element, len(argument.items)), found)
        for each in self.generic:
            if each.is_pack:
                rest = [type_of(load(argument)) for argument in arguments[len(parameters) :]]
                found.setdefault(each.name, Pack(rest))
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
            raise CppError(f"{function.name} is declared, but its definition is not here")
        if function.node.has_error:
            check_syntax(function.node)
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
                variable = bind(run, self.types[index], given)
                frame.names[parameter.name] = constant(variable) if parameter.is_const else variable
            yield frame

    def invoke(self, run: Machine, arguments: Sequence[object], this: object = None) -> object:
        with self.frame(run, arguments, this) as frame:
            flow = run.execute(field(self.function.node, "body"), frame)
            declared = self.function.result_type(run, frame)
            if isinstance(flow, Return):
                result = bind(run, declared, flow.result)
                return result if isinstance(declared, Reference) else result.value
            if declared not in (VOID, AUTO):
                raise CppError(f"{self.function.name} ends without returning a value")
            return None


FUNCTION = "the function"  # under this name, which no variable can have, a frame has its `Match`


class Overloads(Object, Parametrised, Overloadable):
    """The functions of one name, perhaps with their object and their template arguments."""

    type = CALLABLE

    def __init__(
        self,
        functions: list[Function],
        this: object = None,
        explicit: Sequence[object] | None = None,
        is_of_class: bool = False,
    ) -> None:
        self.functions, self.this, self.explicit = functions, this, explicit
        self.is_of_class = is_of_class

    def add(self, run: Machine, function: Function) -> None:
        run.spend(len(self.functions))
        for index, earlier in enumerate(self.functions):
            if function.body is None and earlier.completes(run, function):
                return
            if earlier.body is None and function.completes(run, earlier):
                self.functions[index] = function
                return
        self.functions.append(function)

    def joined(self, other: object) -> "Overloads":
        if not isinstance(other, Overloads):
            return self
        return Overloads(list(dict.fromkeys(self.functions + other.functions)))

    def instantiate(self, run: Machine, arguments: Sequence[object]) -> "Overloads":
        return Overloads(self.functions, self.this, arguments, self.is_of_class)

    def _matches(self, run: Machine, arguments: Sequence[object]) -> list[tuple[Match, list[Type]]]:
        run.spend(len(self.functions))
        matches = (each.matched(run, arguments, self.explicit) for each in self.functions)
        return [match for match in matches if match]

    def takes(self, run: Machine, arguments: Sequence[object]) -> bool:
        return bool(best_overloads(run, self._matches(run, arguments), arguments))

    def choose(self, run: Machine, name: str, arguments: Sequence[object]) -> Match:
        matches = self._matches(run, arguments)
        if len(matches) > 1:
            best = best_overloads(run, matches, arguments)
            matches = [each for each in best if not each[0].function.generic] or list(best)
        return best_overload(run, name, matches, arguments)[0]

    def call(self, run: Machine, arguments: Sequence[object]) -> object:
        match = self._as_seen(run).choose(run, self.functions[0].name, arguments)
        return match.invoke(run, arguments, self.this)

    def _as_seen(self, run: Machine) -> "Overloads":
        """Without the free functions that are declared only after the call under way."""
        if len(self.functions) == 1 or not run.calls or self.is_of_class:
            return self
        here = point_of(run.calls[-1])
        seen = [each for each in self.functions if each.declared_at < here]
        if seen and len(seen) < len(self.functions) and _in_template(run.calls[-1]):
            raise CppError(f"{seen[0].name} is overloaded again after the template that calls it")
        return Overloads(seen or self.functions, self.this, self.explicit)


def _in_template(node: Node | None) -> bool:
    return node is not None and (node.type == "template_declaration" or _in_template(node.parent))
