"""Names, and the variables that they stand for."""

from cpp_eval.errors import CppError, out_of_range


class Slot:
    """A variable, or any other place that can be assigned to or referred to."""

    __slots__ = ("value",)

    def __init__(self, value: object) -> None:
        self.value = value


class Bits(list[object]):
    """The entries of a `vector<bool>`, to which C++ gives proxies instead of references."""


class Entries(list[object]):
    """The entries of a map or set. They are copied on change, so iterators stay valid."""

    is_outdated = False


class Element(Slot):
    """A place in a list."""

    __slots__ = ("index", "items")

    def __init__(self, items: list[object], index: int) -> None:
        self.items = items
        self.index = index
        self._check()

    def _check(self) -> None:
        if not 0 <= self.index < len(self.items):
            raise out_of_range(self.index, len(self.items))

    @property
    def value(self) -> object:
        self._check()
        return self.items[self.index]

    @value.setter
    def value(self, value: object) -> None:
        self._check()
        self.items[self.index] = value


def load(result: object) -> object:
    """An expression gives a slot or a bare value. This is the value, either way."""
    return result.value if isinstance(result, Slot) else result


class Unavailable:
    """Stands for a name whose declaration failed. That matters only if the name is used."""

    def __init__(self, error: CppError) -> None:
        self.error = error


class Overloadable:
    """A declaration that overloads others of its name instead of shadowing them."""

    def joined(self, other: object) -> "Overloadable":
        raise NotImplementedError


class Scope:
    """A namespace, a class or a block."""

    __slots__ = ("is_local", "names", "parent", "used")

    def __init__(self, parent: "Scope | None" = None, is_local: bool = True) -> None:
        self.parent = parent
        self.is_local = is_local
        self.names: dict[str, object] = {}
        self.used: tuple[Scope, ...] = ()  # base classes, and namespaces that it is `using`

    def use(self, other: "Scope") -> None:
        self.used = tuple(dict.fromkeys((*self.used, other, *other.used)))

    def member(self, name: str) -> object | None:
        found = self.names.get(name)
        for other in self.used:
            if found is None:
                found = other.names.get(name)
            elif isinstance(found, Overloadable):
                found = found.joined(other.names.get(name))
        return found

    def find(self, name: str) -> object | None:
        scope: Scope | None = self
        while scope is not None:
            if name in scope.names:
                return scope.member(name)
            for other in scope.used:
                if name in other.names:
                    return scope.member(name)
            scope = scope.parent
        return None

    def class_member(self, name: str) -> object | None:
        """From inside a method, the member of its class, whatever local names there are."""
        return (
            self.parent.class_member(name) if self.is_local and self.parent else self.member(name)
        )

    def encloses(self, other: "Scope | None") -> bool:
        return other is not None and (other is self or self.encloses(other.parent))

    def outermost(self) -> "Scope":
        return self.parent.outermost() if self.parent else self

    def namespace(self, name: str) -> "Scope":
        """Opens a namespace. A library's namespace is extended without being modified."""
        own = self.names.get(name)
        if isinstance(own, Scope):
            return own
        inner = Scope(self, is_local=False)
        if isinstance(shared := self.member(name), Scope):
            inner.use(shared)
        self.names[name] = inner
        return inner
