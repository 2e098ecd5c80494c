"""`std::ostringstream`, with its default formatting."""

from collections.abc import Sequence

from cpp_eval.host import HostClass, HostObject, method
from cpp_eval.machine import Machine
from cpp_eval.scalars import CHAR, INT8, UINT8
from cpp_eval.scope import load
from cpp_eval.stdlib.strings import STRING, as_text, std_string
from cpp_eval.values import inapplicable, type_of


class Stream(HostObject):
    def __init__(self, run: Machine) -> None:
        self.parts: list[str] = []

    def operate(self, run: Machine, operator: str, operands: Sequence[object]) -> object:
        if operator != "<<" or load(operands[0]) is not self:
            return NotImplemented
        self.parts.append(_spelled(load(operands[1])))
        run.allocate(1 + len(self.parts[-1]))
        return operands[0]

    @method("str")
    def content(self, run: Machine) -> object:
        run.allocate(len(self.parts) + sum(map(len, self.parts)))
        return std_string("".join(self.parts))

    @method("str", STRING)
    def empty(self, run: Machine, content: str) -> None:
        if content:
            raise inapplicable("str", content)
        self.parts.clear()

    @method("clear")
    def clear_flags(self, run: Machine) -> None:
        pass


def _spelled(value: object) -> str:
    if isinstance(value, float):
        return f"{value:g}"
    if isinstance(value, int):
        return as_text(CHAR.cast(value)) if type_of(value) in (CHAR, INT8, UINT8) else f"{value:d}"
    return as_text(value)


STREAM = HostClass("std::ostringstream", Stream)
STREAM.constructor(Stream)
