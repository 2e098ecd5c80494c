"""Name lookup while a function is compiled. It is looser than a compiler's: the code is valid."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple, TypeVar

from tree_sitter import Node

from cpp_eval.preprocessing.unit import Place
from cpp_eval.symbolic.atoms import Unknown
from cpp_eval.symbolic.declarations import (
    Alias,
    Class,
    Declarator,
    Entity,
    Module,
    Names,
    Parameter,
    Type,
    shared_start,
)
from cpp_eval.symbolic.diagrams import Value, constant
from cpp_eval.symbolic.project import Project
from cpp_eval.symbolic.run import Expression, Statement
from cpp_eval.syntax import excerpt

Found = TypeVar("Found", bound=Entity)
Compiled = TypeVar("Compiled")
THIS = 0  # the slot of `this`
_MOST_ALIASES = 16


class Local(NamedTuple):
    slot: int
    type: Type  # an alias holds a pointer to the variable that it stands for


class Argument(NamedTuple):
    value: Value
    address: Expression | None = None
    type_name: str = ""  # where the code states it


class Body(NamedTuple):
    """A compiled function or lambda."""

    scope: "Scope"
    parameters: list[tuple[Parameter, int]]  # with their slots
    template_slots: list[int]
    code: Statement
    result: Type


class Handlers(dict[str, Callable[["Scope", Node], Compiled]]):
    def of(
        self, node_types: str
    ) -> Callable[[Callable[["Scope", Node], Compiled]], Callable[["Scope", Node], Compiled]]:
        def register(handler: Callable[["Scope", Node], Compiled]) -> Callable[..., Compiled]:
            self.update(dict.fromkeys(node_types.split(), handler))
            return handler

        return register


EXPRESSIONS = Handlers[Expression]()
ADDRESSES = Handlers[Expression | None]()
STATEMENTS = Handlers[Statement]()


def fixed(value: Value) -> Expression:
    return lambda run: value


class Scope:
    """Compiles syntax to Python closures, which is quicker than walking it on every call."""

    def __init__(self, project: Project, module: Module, names: Names) -> None:
        self.project = project
        self.library = project.library
        self.module = module
        self.names = tuple(filter(None, names))
        self.blocks: list[dict[str, Local]] = [{}]
        self.slots = THIS + 1
        self.effects = 0  # counts the calls and assignments compiled so far
        self.counters: list[Expression] = []  # the addresses of what grows with each loop round
        self._compiled: dict[Node, Expression] = {}  # an operand's address needs its parts again
        self.classes: list[Class] = []  # that of `this`, then its bases
        if self.names and (owner := self.find_class(self.names[-1])):
            self.classes = self.lineage(owner)

    def place(self, node: Node) -> Place:
        return self.module.place(node)

    def unknown(self, node: Node) -> Value:
        return constant(Unknown(excerpt(node), self.place(node)))

    def expression(self, node: Node) -> Expression:
        compiled = self._compiled.get(node)
        if compiled is None:
            handler = EXPRESSIONS.get(node.type)
            compiled = handler(self, node) if handler else fixed(self.unknown(node))
            self._compiled[node] = compiled
        return compiled

    def forget_syntax(self) -> None:
        self._compiled.clear()

    def address(self, node: Node) -> Expression | None:
        """Gives a pointer to what the expression names. None if that is no variable."""
        handler = ADDRESSES.get(node.type)
        return handler(self, node) if handler else None

    def statement(self, node: Node) -> Statement:
        is_readable = node.type in STATEMENTS
        return STATEMENTS[node.type if is_readable else "ERROR"](self, node)

    @contextmanager
    def block(self) -> Iterator[None]:
        self.blocks.append({})
        yield
        self.blocks.pop()

    def declare(self, name: str, kind: Type) -> int:
        self.blocks[-1][name] = Local(self.slots, kind)
        self.slots += 1
        return self.slots - 1

    def local(self, name: str) -> Local | None:
        return next((block[name] for block in reversed(self.blocks) if name in block), None)

    def field(self, name: str) -> Declarator | None:
        return next((each.fields[name] for each in self.classes if name in each.fields), None)

    def find(self, names: Names, kind: type[Found]) -> list[Found]:
        """The visible declarations that the name can mean, the innermost first."""
        found = [
            each
            for module in self.module.visible
            for each in module.entities.get(names[-1], ())
            if isinstance(each, kind) and self._can_mean(names[:-1], each)
        ]
        return sorted(found, key=self._distance) if len(found) > 1 else found

    def _distance(self, entity: Entity) -> tuple[int, int]:
        scope = tuple(filter(None, entity.scope))
        shared = shared_start(scope, self.names)
        return -shared, len(scope) - shared

    def _can_mean(self, qualifier: Names, entity: Entity) -> bool:
        if qualifier:
            return qualifier[-1] in entity.scope
        owner = entity.owner
        return not owner or owner in self.names or any(owner == e.name for e in self.classes)

    def resolve(self, kind: Type) -> Type:
        """Follows aliases."""
        for _ in range(_MOST_ALIASES):
            aliases = self.find((kind.name,), Alias)
            if not aliases:
                break
            target = aliases[0].type
            kind = target._replace(
                is_pointer=kind.is_pointer or target.is_pointer,
                is_array=kind.is_array or target.is_array,
                is_const=kind.is_const or target.is_const,
            )
        return kind

    def find_class(self, name: str, namespace: str = "") -> Class | None:
        return next(iter(self.find((namespace, name) if namespace else (name,), Class)), None)

    def lineage(self, definition: Class) -> list[Class]:
        classes = [definition]
        for each in classes:
            outside = Scope(self.project, each.module, ())
            bases = (outside.find_class(outside.resolve(Type(name)).name) for name in each.bases)
            classes += [base for base in bases if base and base not in classes]
        return classes
