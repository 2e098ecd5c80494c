"""Text. A plain `str` is a `const char*`, and `std::string` and its view have a subclass each."""

from collections.abc import Sequence

from cpp_eval.errors import CppError, addresses_compared, out_of_range
from cpp_eval.host import HostObject, method
from cpp_eval.machine import Machine
from cpp_eval.operator_tables import COMPARISONS
from cpp_eval.scalars import CHAR, UINT64
from cpp_eval.scope import Scope, Slot, load
from cpp_eval.values import Braces, Fit, Type, assign, inapplicable, type_of
from dashboard.phrases import say

NPOS = UINT64.cast(-1)


class TextType(Type):
    """For library functions, which take text of any kind as a plain `str`."""

    name = "const char*"
    representation: type = str

    def fit(self, run: Machine, value: object) -> Fit:
        return Fit.EXACT if isinstance(value, str) else Fit.NONE

    def convert(self, run: Machine, value: object) -> object:
        if isinstance(value, Braces) and len(value.items) == 1:
            value = value.items[0]
        if not isinstance(value, str):
            raise self.mismatch(value)
        return self.representation(value)


class StringType(TextType):
    can_be_cleared = True

    def __init__(self, name: str) -> None:
        self.name = name
        self.representation = type(name, (str,), {"type": self, "__slots__": ()})
        self.members = Scope(is_local=False)
        self.members.names.update(npos=NPOS, size_type=UINT64)

    def fit(self, run: Machine, value: object) -> Fit:
        if isinstance(value, Braces) and len(value.items) <= 1:
            return self.fit(run, value.items[0] if value.items else "")
        return Fit.EXACT if self.holds(value) else max(super().fit(run, value), Fit.CONSTRUCTED)

    def convert(self, run: Machine, value: object) -> object:
        return super().convert(run, "" if isinstance(value, Braces) and not value.items else value)

    def construct(self, run: Machine, arguments: Sequence[object]) -> object:
        match [load(argument) for argument in arguments]:
            case []:
                return self.representation()
            case [int(count), character] if CHAR.holds(character):
                run.allocate(UINT64.cast(count))
                return self.representation(as_text(character) * count)
        return super().construct(run, arguments)


STRING = TextType()
STD_STRING, STRING_VIEW = StringType("std::string"), StringType("std::string_view")


def std_string(content: str) -> object:
    return STD_STRING.representation(content)


def as_text(value: object) -> str:
    if isinstance(value, int) and CHAR.holds(value) and value > 0:
        return chr(value)
    if not isinstance(value, str):
        raise STD_STRING.mismatch(value)
    return value


class Character(Slot):
    """A byte of a string. Pointers to a string hold a copy of it, so it cannot be changed."""

    def __init__(self, run: Machine, string: object, index: int) -> None:
        content = as_text(string).encode() + b"\0"
        run.allocate(len(content))
        if not 0 <= index < len(content):
            raise out_of_range(index, len(content) - 1)
        self._value = CHAR.cast(content[index])

    @property
    def value(self) -> object:
        return self._value

    @value.setter
    def value(self, value: object) -> None:
        raise CppError(say("a string cannot be changed a character at a time: use +"))


def operate_on_strings(run: Machine, operator: str, *operands: object) -> object:
    if not any(isinstance(type_of(each), StringType) for each in operands):
        raise addresses_compared() if operator in COMPARISONS else inapplicable(operator, *operands)
    left, right = map(as_text, operands)
    run.allocate(len(left) + len(right))
    if operator == "+":
        return std_string(left + right)
    if operator in COMPARISONS:
        return COMPARISONS[operator](left, right)
    raise inapplicable(operator, *operands)


class StringMethods(HostObject):
    """The methods of the string in `place`. Positions count bytes."""

    type = STD_STRING

    def __init__(self, place: object) -> None:
        self.place = place
        self.string = as_text(load(place))

    def _bytes(self, run: Machine) -> bytes:
        run.allocate(len(self.string))
        return self.string.encode()

    @method("c_str data")
    def content(self, run: Machine) -> str:
        return str(self.string)

    @method("size length")
    def size(self, run: Machine) -> int:
        return UINT64.cast(len(self._bytes(run)))

    @method("empty")
    def empty(self, run: Machine) -> bool:
        return not self.string

    @method("at", UINT64)
    @method("front")
    def at(self, run: Machine, index: int = 0) -> Character:
        return Character(run, self.string, index)

    @method("back")
    def back(self, run: Machine) -> Character:
        return Character(run, self.string, self.size(run) - 1)

    @method("pop_back")
    def pop_back(self, run: Machine) -> None:
        self.back(run)
        assign(run, self.place, self.substr(run, 0, self.size(run) - 1))

    @method("clear")
    def clear(self, run: Machine) -> None:
        assign(run, self.place, "")

    @method("append", STRING)
    @method("push_back", CHAR)
    def append(self, run: Machine, more: object) -> object:
        return assign(run, self.place, operate_on_strings(run, "+", self.string, more))

    @method("substr", UINT64)
    @method("substr", UINT64, UINT64)
    def substr(self, run: Machine, start: int, count: int = NPOS) -> object:
        if STRING_VIEW.holds(self.string):  # its `data()` would run on past its end
            raise inapplicable("substr", self.string)
        content = self._bytes(run)
        if start > len(content):
            raise out_of_range(start, len(content))
        return std_string(content[start : start + count].decode(errors="replace"))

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
