"""Decision diagrams: functions from a few variables, each with a few values, to sets of atoms.

Equal diagrams are one object, so `is` compares them, and operations on them can be cached.
"""

import gc
from collections.abc import Callable, Hashable, Sequence
from itertools import chain, repeat
from operator import attrgetter
from typing import ClassVar
from weakref import WeakValueDictionary, ref

from cpp_eval.errors import too_many_combinations
from cpp_eval.limits import MAX_DIAGRAM_RESULTS

Atom = Hashable
LEAF = 1 << 20  # the level below every variable
_level = attrgetter("level")


class Value:
    """A leaf has the atoms that are possible. A branch has a child for each value of a variable."""

    __slots__ = ("__weakref__", "atoms", "children", "level", "only")

    def __init__(self, level: int, children: tuple["Value", ...], atoms: frozenset[Atom]) -> None:
        self.level = level
        self.children = children
        self.atoms = atoms  # of all leaves below
        self.only = next(iter(atoms)) if level == LEAF and len(atoms) == 1 else None


_leaves: WeakValueDictionary[frozenset[Atom], Value] = WeakValueDictionary()
_branches: WeakValueDictionary[tuple[int, tuple[Value, ...]], Value] = WeakValueDictionary()


def leaf(atoms: frozenset[Atom]) -> Value:
    value = _leaves.get(atoms)
    if value is None:
        value = _leaves[atoms] = Value(LEAF, (), atoms)
    return value


def constant(atom: Atom) -> Value:
    return leaf(frozenset((atom,)))


NOTHING = leaf(frozenset())  # no run gets here, or it crashes here


def branch(level: int, children: tuple[Value, ...]) -> Value:
    """The children may only test variables below `level`."""
    if children.count(children[0]) == len(children):
        return children[0]
    value = _branches.get((level, children))
    if value is None:
        atoms = frozenset[Atom]().union(*[child.atoms for child in set(children)])
        value = _branches[level, children] = Value(level, children, atoms)
    return value


def variable(level: int, atoms: Sequence[Atom]) -> Value:
    return branch(level, tuple(map(constant, atoms)))


def substitute(value: Value, replace: Callable[[Value], Value]) -> Value:
    """Replaces each leaf by a diagram, which may test any variables."""
    return _Substitution(replace)[value]


class _Substitution(dict[Value, Value]):
    def __init__(self, replace: Callable[[Value], Value]) -> None:
        self.replace = replace

    def __missing__(self, node: Value) -> Value:
        if node.level == LEAF:
            result = self.replace(node)
        else:
            children = tuple(map(self.__getitem__, node.children))
            if min(map(_level, children)) > node.level:
                result = branch(node.level, children)
            else:
                result = _pick[(variable(node.level, range(len(children))), *children)]
        self[node] = result
        return result


def levels(value: Value) -> set[int]:
    """The variables that it depends on."""
    seen, pending = {value}, [value]
    while pending:
        fresh = set(pending.pop().children) - seen
        seen |= fresh
        pending += fresh
    return {node.level for node in seen} - {LEAF}


class Operation(dict[tuple[Value, ...], Value]):
    """Lifts a function of leaves to diagrams: `operation[a, b]`.

    It is a dict of its own results, so that a cached one costs no call in Python.
    """

    _all: ClassVar[list["Operation"]] = []

    def __init__(
        self,
        at_leaves: Callable[..., Value],
        shortcut: Callable[..., Value | None] | None = None,
        build: Callable[[int, tuple[Value, ...]], Value] = branch,
    ) -> None:
        """`shortcut` gives the result where that needs no look at the leaves."""
        self.at_leaves = at_leaves
        self.shortcut = shortcut
        self.build = build
        self._all.append(self)

    def __missing__(self, operands: tuple[Value, ...]) -> Value:
        if len(self) > MAX_DIAGRAM_RESULTS:
            raise too_many_combinations()
        result = self.shortcut(*operands) if self.shortcut else None
        if result is None:
            level = min(map(_level, operands))
            if level == LEAF:
                result = self.at_leaves(*operands)
            else:
                columns = [e.children if e.level == level else repeat(e) for e in operands]
                result = self.build(level, tuple(map(self.__getitem__, zip(*columns))))  # noqa: B905
        self[operands] = result
        return result

    @classmethod
    def clear_caches(cls, if_over: int = 0) -> None:
        if sum(map(len, cls._all)) > if_over:
            for operation in cls._all:
                operation.clear()


def free_unused(generation: int) -> None:
    """Frees the diagrams that nothing uses, with the syntax trees that their atoms refer to.

    An atom can lead back to its own leaf, which the key in `_leaves` would then keep for ever.
    """
    Operation.clear_caches()
    known = list(map(ref, chain(_leaves.values(), _branches.values())))
    _leaves.clear()
    _branches.clear()
    gc.collect(generation)
    for each in known:
        if value := each():
            if value.level == LEAF:
                _leaves[value.atoms] = value
            else:
                _branches[value.level, value.children] = value


def _pick_known(index: Value, *options: Value) -> Value | None:
    return options[index.only] if isinstance(index.only, int) else None


_pick = Operation(lambda *_: NOTHING, _pick_known)
