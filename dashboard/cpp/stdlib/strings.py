"""`std::string`. It is a Python `str`, as is a `const char*`."""

from collections.abc import Sequence

from dashboard.cpp.host import HostObject, method
from dashboard.cpp.limits import CppError
from dashboard.cpp.machine import Machine
from dashboard.cpp.pointers import NULL
from dashboard.cpp.scalars import CHAR, UINT64, as_integer
from dashboard.cpp.scope import Scope, Slot, load
from dashboard.cpp.values import COMPARISONS, Braces, Fit, Type, assign, describe

NPOS = UINT64.cast(-1)


class StringType(Type):
    name = "a string"
    representation = str

    def __init__(self) -> None:
        self.members = Scope(is_local=False)
        self.members.names.update(npos=NPOS, size_type=UINT64)

    def fit(self, run: Machine, value: object) -> Fit:
        if isinstance(value, Braces) and len(value.items) <= 1:
            return self.fit(run, value.items[0]) if value.items else Fit.CONSTRUCTED
        return super().fit(run, value)

    def convert(self, run: Machine, value: object) -> object:
        if isinstance(value, Braces) and len(value.items) > 1:
            raise self.mismatch(value)
        return value if isinstance(value, str) or value is NULL else super().convert(run, value)

    def construct(self, run: Machine, arguments: Sequence[object]) -> object:
        match [load(argument) for argument in arguments]:
            case []:
                return ""
            case [int(count), character] if CHAR.holds(character):
                run.allocate(UINT64.cast(count))
                return as_text(character) * count
        return super().construct(run, arguments)

    def for_host(self, run: Machine, argument: object) -> str:
        value = super().for_host(run, argument)
        if not isinstance(value, str):
            raise self.mismatch(value)
        return value


STRING = Type.NATIVE[str] = StringType()


def as_text(value: object) -> str:
    if isinstance(value, int) and CHAR.holds(value) and value > 0:
        return chr(value)
    if not isinstance(value, str):
        raise CppError(f"expected a string, not {describe(value)}")
    return value


class Character(Slot):
    """A byte of the string in `place`."""

    def __init__(self, run: Machine, place: object, index: int) -> None:
        self.run, self.place, self.index = run, place, index

    def _content(self) -> bytearray:
        content = bytearray(as_text(load(self.place)).encode() + b"\0")
        self.run.allocate(len(content))
        if not 0 <= self.index < len(content):
            raise CppError(f"index {self.index} is outside a string of {len(content) - 1}")
        return content

    @property
    def value(self) -> object:
        return CHAR.cast(self._content()[self.index])

    @value.setter
    def value(self, value: object) -> None:
        content = self._content()
        content[self.index] = as_integer(value) % 256
        if not content.isascii() or content.find(0) != len(content) - 1:
            raise CppError("only ASCII text can be changed a character at a time")
        assign(self.run, self.place, content[:-1].decode())


def operate_on_strings(run: Machine, operator: str, left: object, right: object) -> object:
    left, right = as_text(left), as_text(right)
    run.allocate(len(left) + len(right))
    if operator == "+":
        return left + right
    if operator in COMPARISONS:
        return COMPARISONS[operator](left, right)
    raise CppError(f"{operator} cannot be applied to strings")


class StringMethods(HostObject):
    """The methods of the string in `place`. Positions count bytes."""

    type = STRING

    def __init__(self, place: object) -> None:
        self.place = place
        self.string = as_text(load(place))

    def _bytes(self, run: Machine) -> bytes:
        run.allocate(len(self.string))
        return self.string.encode()

    @method("c_str data")
    def content(self, run: Machine) -> str:
        return self.string

    @method("size length")
    def size(self, run: Machine) -> int:
        return UINT64.cast(len(self._bytes(run)))

    @method("empty")
    def empty(self, run: Machine) -> bool:
        return not self.string

    @method("at", UINT64)
    @method("front")
    def at(self, run: Machine, index: int = 0) -> Character:
        return Character(run, self.place, index)

    @method("back")
    def back(self, run: Machine) -> Character:
        return Character(run, self.place, self.size(run) - 1)

    @method("pop_back")
    def pop_back(self, run: Machine) -> None:
        assign(run, self.place, self.substr(run, 0, self.back(run).index))

    @method("clear")
    def clear(self, run: Machine) -> None:
        assign(run, self.place, "")

    @method("append", STRING)
    @method("push_back", CHAR)
    def append(self, run: Machine, more: object) -> object:
        return assign(run, self.place, operate_on_strings(run, "+", self.string, more))

    @method("substr", UINT64)
    @method("substr", UINT64, UINT64)
    def substr(self, run: Machine, start: int, count: int = NPOS) -> str:
        content = self._bytes(run)
        if start > len(content):
            raise CppError(f"position {start} is outside a string of {len(content)}")
        return content[start : start + count].decode(errors="replace")

    @method("find", STRING)
    @method("find", CHAR)
    @method("find", STRING, UINT64)
    @method("find", CHAR, UINT64)
    def find(self, run: Machine, wanted: object, start: int = 0) -> int:
        return UINT64.cast(self._bytes(run).find(as_text(wanted).encode(), start))

    @method("rfind", STRING)
    @method("rfind", CHAR)
    @method("rfind", STRING, UINT64)
    def rfind(self, run: Machine, wanted: object, last: int = NPOS) -> int:
        needle = as_text(wanted).encode()
        return UINT64.cast(self._bytes(run).rfind(needle, 0, last + len(needle)))

    @method("compare", STRING)
    def compare(self, run: Machine, other: str) -> int:
        return (self.string > other) - (self.string < other)
