"""The files of one checkout. One that cannot be read is reported, and counts as empty."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from yaml import MappingNode, Node, ScalarNode, SequenceNode

from dashboard.files.problems import InputError, Problem
from dashboard.files.text import MIB, SOURCE_ENCODINGS, decode, read_bytes
from dashboard.files.yaml_nodes import as_list, compose, line_of
from dashboard.phrases import Message
from ops_app.catalogue.engine.pytorch.values import Repository, Source

MAX_FILE_BYTES = 2 * MIB


@dataclass
class Files:
    root: Path
    repository: Repository
    problems: list[Problem] = field(default_factory=list)

    def has(self, name: str) -> bool:
        """A link that leads out of the checkout is not followed."""
        path = self.root / name
        return path.exists() and path.resolve().is_relative_to(self.root.resolve())

    def text(self, name: str) -> str:
        try:
            return decode(
                read_bytes(self.root / name, MAX_FILE_BYTES, name), name, SOURCE_ENCODINGS
            )
        except InputError as error:
            self.complain(*error.problems[0])
            return ""

    def yaml(self, name: str) -> Node | None:
        try:
            return compose(self.text(name), name) if self.has(name) else None
        except InputError as error:
            self.complain(*error.problems[0])
            return None

    def complain(self, cause: Message, file: str, place: Node | int | None) -> None:
        problem = Problem(cause, file, line_of(place) if isinstance(place, Node) else place)
        if problem not in self.problems:
            self.problems.append(problem)

    def source(self, file: str, node: Node) -> Source:
        return Source(self.repository, file, line_of(node))


def fields(node: Node | None) -> dict[str, Node]:
    """Of a key that is given twice the last counts, as it does in the vendor's build."""
    pairs = node.value if isinstance(node, MappingNode) else ()
    return {word(key): value for key, value in pairs}


def word(node: Node | None) -> str:
    return str(node.value).strip() if isinstance(node, ScalarNode) else ""


def versions_of(node: Node | None, known: Sequence[str]) -> tuple[str, ...]:
    """`all_version`, `v2.1, v2.2`, or a range in brackets such as `[v2.1, newest]`."""
    named = [each.strip().lstrip("v") for item in as_list(node) for each in word(item).split(",")]
    if "all_version" in named:
        return tuple(known)
    if isinstance(node, SequenceNode) and len(named) == 2:
        first, last = (
            _numbers(known[-1] if each == "newest" and known else each) for each in named
        )
        return tuple(each for each in known if first <= _numbers(each) <= last)
    return tuple(each for each in known if each in named)


def _numbers(version: str) -> list[int]:
    return [int(each) for each in version.split(".") if each.isdecimal()]
