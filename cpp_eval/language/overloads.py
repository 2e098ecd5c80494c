"""The functions of one name that the source defines, and which of them a call runs."""

from collections.abc import Sequence

from tree_sitter import Node

from cpp_eval.errors import ambiguous
from cpp_eval.host import CALLABLE, Extension
from cpp_eval.language.functions import Function, Match
from cpp_eval.machine import Machine
from cpp_eval.overloading import best_overload, best_overloads
from cpp_eval.pointers import Pointer
from cpp_eval.scope import Overloadable, load
from cpp_eval.syntax import point_of, text
from cpp_eval.templates import Parametrised
from cpp_eval.values import Object, Type, type_of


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
            matches = best_overloads(run, matches, arguments)
            # An object suits its bases as well as its class, since either may be its declared type.
            if not any(isinstance(load(each), Extension | Pointer) for each in arguments):
                matches = [each for each in matches if not each[0].function.generic] or matches
        return best_overload(run, name, matches, arguments)[0]

    def call(self, run: Machine, arguments: Sequence[object]) -> object:
        name = self.functions[0].name
        if len(run.namesakes.get(name, ())) > 1 and run.calls and not self.is_of_class:
            self._check_namespaces(run, name, arguments)
        return self._as_seen(run).choose(run, name, arguments).invoke(run, arguments, self.this)

    def _check_namespaces(self, run: Machine, name: str, arguments: Sequence[object]) -> None:
        """For a bare name, a compiler also looks in the namespace of each argument's type."""
        if text(run.calls[-1].prev_sibling or run.calls[-1]) != name:
            return
        run.spend(len(run.namesakes[name]))
        types = [type_of(load(each)) for each in arguments]
        for rival in run.namesakes[name]:
            if (
                isinstance(rival, Function)
                and rival not in self.functions
                and any(rival.scope.member(each.name.split("::")[-1]) is each for each in types)
                and Overloads([rival]).takes(run, arguments)
            ):
                raise ambiguous(name)

    def _as_seen(self, run: Machine) -> "Overloads":
        """Leaves out free functions that are declared after the current call."""
        if len(self.functions) == 1 or not run.calls or self.is_of_class:
            return self
        here = point_of(run.calls[-1])
        seen = [each for each in self.functions if each.declared_at < here]
        if seen and len(seen) < len(self.functions) and in_template(run.calls[-1]):
            raise ambiguous(seen[0].name)
        return Overloads(seen or self.functions, self.this, self.explicit)


def in_template(node: Node | None) -> bool:
    return node is not None and (node.type == "template_declaration" or in_template(node.parent))
