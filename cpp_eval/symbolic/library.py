"""What a domain tells the evaluation about the headers that a project does not ship."""

from collections.abc import Callable
from typing import NamedTuple

from tree_sitter import Node

from cpp_eval.preprocessing.unit import Place
from cpp_eval.symbolic.atoms import Unknown
from cpp_eval.symbolic.containers import opaque
from cpp_eval.symbolic.declarations import Function, Names, Type
from cpp_eval.symbolic.diagrams import Value, constant
from cpp_eval.symbolic.run import Expression, Run


class Call(NamedTuple):
    """A call of a library's function. For a method, the first argument is the object."""

    run: Run
    names: Names
    arguments: list[Value]
    place: Place
    assign: Callable[[int, Value], None]  # changes the variable that was given as an argument

    def opaque(self) -> Value:
        return opaque(self.arguments, self.names[-1], self.place)


Builtin = Callable[[Call], Value]


class Builtins(dict[str, Builtin]):
    def add(self, names: str, arguments: int = 0) -> Callable[[Builtin], Builtin]:
        """Registers a function under each name. With too few `arguments`, it is not called."""

        def register(function: Builtin) -> Builtin:
            def checked(call: Call) -> Value:
                return function(call) if len(call.arguments) >= arguments else call.opaque()

            self.update(dict.fromkeys(names.split(), checked))
            return function

        return register


class Library:
    headers: tuple[str, ...] = ()  # an include that starts with one of these is not read
    prelude = ""  # macros that every file starts with
    tracked_types: frozenset[str] = frozenset()  # the `type_name`s of its objects
    effectful: frozenset[str] = frozenset()  # its functions and methods that do more than compute
    functions = Builtins()
    methods = Builtins()

    def constant(self, names: Names) -> Value | None:
        return None

    def owns_macro(self, name: str) -> bool:
        """Whether to ignore a project's own definition of it."""
        return False

    def special_form(
        self,
        name: str,
        arguments: list[Node],
        place: Place,
        compile_operand: Callable[[Node], Expression],
    ) -> Expression | None:
        """For a call whose arguments are not all to be evaluated, such as one that logs."""
        return None

    def error_label(self, name: str, arguments: list[Node]) -> str | None:
        """None unless this call reports an error. The label is passed on in the `Failure`."""
        return None

    def is_error_code(self, name: str) -> bool:
        return False

    def converted(self, target: Type, value: Value) -> Value:
        """After a cast to one of `tracked_types`."""
        return value

    def is_placeholder(self, function: Function) -> bool:
        """Whether a definition only satisfies the linker, and another library has the real one."""
        return False

    def entering(self, run: Run, function: Function) -> None:
        """Called before each function of the project runs."""

    def leaving(self, run: Run, function: Function, result: Value) -> None:
        """Called after it."""

    def unresolved(self, call: Call) -> Value:
        """For a function that neither the project nor the library defines."""
        return call.opaque() if call.arguments else constant(Unknown(call.names[-1], call.place))
