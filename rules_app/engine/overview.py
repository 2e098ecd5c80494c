"""A rulebook at a glance: its inheritance tree, and the version in which each API arrived."""

from collections import defaultdict
from typing import NamedTuple

from rules_app.engine.diff import RuleDiff, diff_sections
from rules_app.engine.rulebook import Rulebook, Sections
from rules_app.engine.rules import Entry
from rules_app.engine.versions import VersionPair
from traces_app.engine.sections import SECTIONS


class Node(NamedTuple):
    at: int
    entry: Entry
    parent: int | None
    depth: int
    next_depth: int  # of the node that follows it
    serves: list[VersionPair]  # those it names, except any that a descendant names too
    diffs: tuple[RuleDiff, ...]  # from its parent's rules

    @property
    def has_children(self) -> bool:
        return self.next_depth > self.depth

    @property
    def ends(self) -> range:
        """The depths whose nested lists close after this node."""
        return range(self.next_depth, self.depth)


def build_tree(book: Rulebook) -> list[Node]:
    """Each entry, followed by its descendants."""
    children, serves = defaultdict(list), defaultdict(list)
    for at in reversed(range(len(book.entries))):
        children[book.parent(at)].append(at)
    for pair, claimants in book.claims.items():
        serves[claimants[-1]].append(pair)

    nodes = []
    pending = [(at, 0) for at in children[None]]
    while pending:
        at, depth = pending.pop()
        parent = book.parent(at)
        diffs = diff_sections({} if parent is None else book.resolved[parent], book.resolved[at])
        pending += [(child, depth + 1) for child in children[at]]
        next_depth = pending[-1][1] if pending else 0
        nodes.append(Node(at, book.entries[at], parent, depth, next_depth, serves[at], diffs))
    return nodes


class MatrixRow(NamedTuple):
    section: str
    api: str
    states: dict[str, str]  # by CANN version: added, changed, dropped, kept or absent


def build_matrix(book: Rulebook, torch: str, latest: int = 0) -> list[MatrixRow]:
    """Compares each CANN version with the one before it. `latest` limits the columns."""
    columns = book.cann_versions[-latest:]
    rows: dict[tuple[str, str], dict[str, str]] = defaultdict(
        lambda: dict.fromkeys(columns, "absent")
    )
    earlier = book.cann_versions[: -len(columns)]
    start = book.find(earlier[-1], torch) if earlier else None
    before: Sections = start.sections if start else {}
    for cann in columns:
        if in_effect := book.find(cann, torch):
            for rule in in_effect.rules:
                rows[rule.section, rule.api][cann] = "kept"
            for diff in diff_sections(before, in_effect.sections):
                rows[diff.section, diff.api][cann] = diff.kind
            before = in_effect.sections
    matrix = (MatrixRow(*key, states) for key, states in rows.items())
    return sorted(matrix, key=lambda row: list(SECTIONS).index(row.section))
