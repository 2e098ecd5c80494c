"""Classes that the source defines, and their objects."""

from collections.abc import Sequence
from typing import NamedTuple, Self

from tree_sitter import Node

from cpp_eval.errors import CppError
from cpp_eval.host import Extension, HostObject, Inherited
from cpp_eval.language.declarators import declared_type, resolve_type
from cpp_eval.language.expressions import initialised
from cpp_eval.language.functions import Function
from cpp_eval.language.hiding import check_unhidden
from cpp_eval.language.names import BoundMethod, Member, evaluate_all, no_object
from cpp_eval.language.overloads import Overloads
from cpp_eval.machine import Machine
from cpp_eval.pointers import Pointer
from cpp_eval.scope import Scope, Slot, Unavailable, load
from cpp_eval.syntax import child_of_type, field, has_word, text, unsupported
from cpp_eval.values import Braces, Fit, Type, assign, bind, copy, inapplicable
from dashboard.phrases import say


class Field(Member):
    def __init__(
        self, name: str, declaration: Node, wrappers: list[Node], default: Node | None
    ) -> None:
        self.name, self.declaration, self.wrappers = name, declaration, wrappers
        self.default = default
        self.is_reference = any(each.type == "reference_declarator" for each in wrappers)

    def of(self, run: Machine, receiver: Extension | None, is_qualified: bool) -> Slot:
        if not isinstance(receiver, Instance) or self not in receiver.fields:
            raise no_object(self.name)
        return receiver.fields[self]


class Methods(Overloads, Member):
    def __init__(self) -> None:
        super().__init__([])

    def joined(self, other: object) -> Overloads:
        return self  # they hide those of a base class

    def of(self, run: Machine, receiver: Extension | None, is_qualified: bool) -> Overloads:
        functions = self.functions
        if isinstance(receiver, Instance) and not is_qualified:
            functions = [receiver.type.overrider(run, function) for function in functions]
        return Overloads(functions, receiver, is_of_class=True)


class ClassScope(Scope):
    def __init__(self, parent: Scope, owner: "ClassType") -> None:
        super().__init__(parent, is_local=False)
        self.owner = owner


class Given(NamedTuple):
    """Initial values of members, from a constructor's initialiser list or aggregate braces."""

    nodes: dict[object, Node]  # by field or base
    values: dict[Field, object]
    zeroed: bool  # `T{}` gives zeros where `T x;` leaves members unset


class ClassType(Type):
    members: ClassScope

    def __init__(self, name: str, node: Node, scope: Scope) -> None:
        self.name, self.node = name, node
        self.bases: list[Type] = []
        self.members = ClassScope(scope, self)
        self.members.names[name] = self
        self.fields: list[Field] = []
        self.constructors = Overloads([])
        self.inherits_constructors = False
        self.obstacle: CppError | None = None  # why no object of it can be made

    __eq__, __hash__ = object.__eq__, object.__hash__  # a template makes each instance once

    def add_base(self, base: Type) -> None:
        if base.members is None or base.members is self.members:
            raise unsupported(self.node)
        self.bases.append(base)
        self.members.use(base.members)

    def derives_from(self, other: Type) -> bool:
        return self is other or other.members in self.members.used

    def add_special(self, run: Machine, function: Function) -> bool:
        """Registers a constructor, destructor or `operator=`. Other functions are not handled."""
        if function.name not in (self.name, f"~{self.name}", "operator="):
            return False
        parameters = function.parameters
        own_names = (self.name, *(each.name for each in function.generic))
        copies = len(parameters) == 1 and text(field(parameters[0].node, "type")) in own_names
        if function.name == self.name and not copies:
            self.constructors.add(run, function)
        elif function.body and (copies or function.body.named_child_count):
            self.obstacle = CppError(
                say("{name} copies or destroys itself in its own way", name=self.name)
            )
        return True

    def overrider(self, run: Machine, function: Function) -> Function:
        """The function that a call of `function` runs on an object of this class."""
        if not _is_virtual(run, function):
            return function
        for scope in (self.members, *self.members.used):
            methods = scope.names.get(function.name)
            for own in methods.functions if isinstance(methods, Methods) else ():
                if own is function or own.has_parameters_of(run, function):
                    if own is not function and (own.has_defaults or function.has_defaults):
                        raise _hidden(self, function.name)
                    return own
        return function

    def holds(self, value: object) -> bool:
        return isinstance(value, Instance) and value.type.derives_from(self)

    def fit(self, run: Machine, value: object) -> Fit:
        if self.holds(value):
            return Fit.EXACT
        if not self.constructors.functions:
            return Fit.CONSTRUCTED if isinstance(value, Braces) else Fit.NONE
        arguments = value.items if isinstance(value, Braces) else [value]
        with run.nested():
            return Fit.CONSTRUCTED if self.constructors.takes(run, arguments) else Fit.NONE

    def convert(self, run: Machine, value: object) -> object:
        if not isinstance(value, Braces):
            if not (self.holds(value) or self._converts(run, value)):
                raise self.mismatch(value)
            return self.construct(run, [value])
        if len(value.items) == 1 and self.holds(value.items[0]):
            return self.construct(run, value.items)
        if self._is_aggregate():
            return self._aggregate(run, value)
        takes_list = value.items and any(
            _takes_list(run, each) for each in self.constructors.functions
        )
        return self.construct(run, [value] if takes_list else value.items)

    def _converts(self, run: Machine, value: object) -> bool:
        if not self.constructors.functions:
            return False
        return not has_word(
            self.constructors.choose(run, self.name, [value]).function.node, b"explicit"
        )

    def construct(self, run: Machine, arguments: Sequence[object]) -> object:
        original = load(arguments[0]) if len(arguments) == 1 else None
        if isinstance(original, Instance) and self.holds(original):
            duplicate = original.copy(run)
            duplicate.type = self
            return duplicate
        return self.initialise(run, Instance(self), arguments)

    def default(self, run: Machine) -> object:
        return self.initialise(run, Instance(self), (), zeroed=False)

    def _is_aggregate(self) -> bool:
        return not (self.constructors.functions or self.inherits_constructors)

    def _aggregate(self, run: Machine, braces: Braces) -> "Instance":
        by_name = {each.name: each for each in self.fields}
        names = braces.names or list(by_name)[: len(braces.items)]
        if len(names) < len(braces.items) or set(names) - set(by_name) or (names and self.bases):
            raise inapplicable(self, *braces.items)
        values = {by_name[name]: item for name, item in zip(names, braces.items, strict=True)}
        return self._fill(run, Instance(self), Given({}, values, True), self.members)

    def initialise(
        self, run: Machine, instance: "Instance", arguments: Sequence[object], zeroed: bool = True
    ) -> "Instance":
        if self.inherits_constructors and not self.constructors.takes(run, arguments):
            return self._fill(run, instance, Given({}, {}, False), self.members, arguments)
        if not self.constructors.functions and not arguments:
            return self._fill(run, instance, Given({}, {}, zeroed), self.members)
        match = self.constructors.choose(run, self.name, arguments)
        if child_of_type(match.function.node, "default_method_clause"):
            return self._fill(run, instance, Given({}, {}, zeroed), self.members)
        with match.frame(run, arguments, instance) as frame:
            nodes = self._initialisers(run, match.function.node, match.scope)
            if self in nodes:
                self.initialise(run, instance, evaluate_all(run, nodes[self], frame))
            else:
                self._fill(run, instance, Given(nodes, {}, False), frame)
            run.execute(field(match.function.node, "body"), frame)
        return instance

    def _initialisers(self, run: Machine, constructor: Node, scope: Scope) -> dict[object, Node]:
        nodes: dict[object, Node] = {}
        initialisers = child_of_type(constructor, "field_initializer_list")
        for each in initialisers.named_children if initialisers else ():
            name, value = each.named_children[0], each.named_children[-1]
            member = self.members.names.get(text(name))
            nodes[member if isinstance(member, Field) else resolve_type(run, name, scope)] = value
        return nodes

    def _fill(
        self,
        run: Machine,
        instance: "Instance",
        given: Given,
        frame: Scope,
        inherited: Sequence[object] = (),
    ) -> "Instance":
        if self.obstacle:
            raise self.obstacle.again()
        if run.hidings:
            check_unhidden(run, self.node, self.members)
        with run.nested():
            for base in self.bases:
                node = given.nodes.get(base)
                arguments = evaluate_all(run, node, frame) if node else inherited
                if isinstance(base, ClassType):
                    base.initialise(run, instance, arguments, given.zeroed or node is not None)
                elif isinstance(host := base.construct(run, arguments), HostObject):
                    instance.host = host
            instance.type = self  # from here on, virtual calls reach this class
            inside = Scope(self.members)
            inside.names["this"] = Pointer(Slot(instance))
            for each in self.fields:
                instance.fields[each] = _initial(run, each, given, frame, inside)
        return instance


def _takes_list(run: Machine, constructor: Function) -> bool:
    if len(constructor.parameters) != 1:
        return False
    (only,) = constructor.parameters
    spelling = text(only.node) if constructor.generic else only.type(run, constructor.scope).name
    return "initializer_list" in spelling


def _initial(run: Machine, member: Field, given: Given, frame: Scope, inside: Scope) -> Slot:
    declared = declared_type(run, member.declaration, member.wrappers, inside)
    if member in given.values:
        return bind(run, declared, given.values[member])
    if member in given.nodes:
        return initialised(run, declared, given.nodes[member], frame)
    if member.default is None and given.zeroed:
        return Slot(declared.construct(run, ()))
    return initialised(run, declared, member.default, inside)


def _is_virtual(run: Machine, function: Function) -> bool:
    inherited = (scope.names.get(function.name) for scope in function.scope.used)
    return function.is_virtual or any(
        each.is_virtual and each.has_parameters_of(run, function)
        for methods in inherited
        if isinstance(methods, Methods)
        for each in methods.functions
    )


def _is_one_method(run: Machine, meanings: Sequence[object]) -> bool:
    """Whether a name, in a class and its bases, is only ever the same virtual method."""
    functions = [f for each in meanings if isinstance(each, Methods) for f in each.functions]
    return len(functions) == len(meanings) and all(
        _is_virtual(run, each)
        and each.has_parameters_of(run, functions[0])
        and not each.has_defaults
        for each in functions
    )


def _hidden(owner: Type, name: str) -> CppError:
    """The error for a shadowed member: choosing one needs static types, which are not tracked."""
    return CppError(say("{type}::{name} hides a member of a base class", type=owner, name=name))


class Instance(Extension):
    type: ClassType

    def __init__(self, own_type: ClassType) -> None:
        self.type = own_type
        self.fields: dict[Field, Slot] = {}

    def copy(self, run: Machine) -> Self:
        run.spend(len(self.fields))
        duplicate = type(self)(self.type)
        duplicate.host = self.host and self.host.copy(run)
        for member, slot in self.fields.items():
            duplicate.fields[member] = slot if member.is_reference else Slot(copy(run, slot.value))
        return duplicate

    def assigned(self, run: Machine, new: Self) -> Self:
        if self.is_derived:  # through a reference to a base, only that part would change
            raise inapplicable("=", self)
        for member in self.type.fields:
            assign(run, self.fields[member], new.fields[member])
        self.host = new.host
        return self

    @property
    def is_derived(self) -> bool:
        return any(isinstance(base, ClassType) for base in self.type.bases)

    def member(self, run: Machine, name: str) -> object:
        scopes = (self.type.members, *self.type.members.used)
        meanings = [scope.names[name] for scope in scopes if name in scope.names]
        if not meanings or isinstance(meanings[0], Unavailable):
            return super().member(run, name)
        entity = meanings[0]
        if len(meanings) > 1 and not _is_one_method(run, meanings):
            raise _hidden(self.type, name)
        if isinstance(entity, Inherited) and self.host:
            return BoundMethod(self.host, name)
        return entity.of(run, self, False) if isinstance(entity, Member) else entity

    def call(self, run: Machine, arguments: Sequence[object]) -> object:
        return self.call_method(run, "operator()", arguments)

    def operate(self, run: Machine, operator: str, operands: Sequence[object]) -> object:
        name = f"operator{operator}"
        if load(operands[0]) is self and self.type.members.member(name):
            return self.call_method(run, name, operands[1:])
        free = self.type.members.find(name)
        if type(free) is Overloads and free.takes(run, operands):
            return free.call(run, operands)
        return NotImplemented

    def elements(self) -> list[Slot]:
        if self.type.members.member("begin"):
            raise inapplicable("for", self)
        return list(self.fields.values())
