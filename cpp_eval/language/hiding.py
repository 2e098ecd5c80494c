"""Names are looked up when code runs, so the evaluator also sees later declarations.

A compiler would not see those. Where one could change what earlier code means, that is refused.
"""

from collections.abc import Iterable

from tree_sitter import Node

from cpp_eval.errors import CppError
from cpp_eval.machine import Hiding, Machine
from cpp_eval.scope import Scope
from cpp_eval.syntax import leaves, point_of, row_of, text
from dashboard.phrases import say


def note_hidings(
    run: Machine, declaration: Node, namespace: Scope, names: Iterable[str], others: list[Scope]
) -> None:
    """Records where newly declared `names` shadow names that are visible through `others`."""
    for name in names:
        meaning = namespace.member(name)
        earlier = [other.find(name) for other in others]
        if not isinstance(meaning, Scope) and any(each not in (None, meaning) for each in earlier):
            run.hidings.append(Hiding(name, namespace, point_of(declaration)))


def check_unhidden(run: Machine, code: Node, scope: Scope) -> None:
    """Refuses a function or class that uses a name which a later declaration shadows."""
    run.spend(len(run.hidings))
    for name, namespace, point in run.hidings:
        if point > point_of(code) and _reaches(name, scope, namespace) and name in text(code):
            for leaf in leaves(code):
                if text(leaf) == name and _is_looked_up(leaf):
                    line = run.unit.place(point[0]).line
                    cause = say(
                        "{name} is used here, and given another meaning on line {line}: rename one",
                        name=name,
                        line=line,
                    )
                    raise CppError(cause, row_of(leaf))


def _reaches(name: str, scope: Scope | None, namespace: Scope) -> bool:
    """Whether the search for a name goes as far out as the namespace."""
    while scope is not None and scope is not namespace and name not in scope.names:
        scope = scope.parent
    return scope is namespace


def _is_looked_up(name: Node) -> bool:
    """False for a member, a qualified name, or a name that is being declared."""
    before, parent = name.prev_sibling, name.parent
    is_declared = parent is not None and parent.child_by_field_name("declarator") == name
    return not is_declared and not (before and before.type in ("::", ".", "->"))
