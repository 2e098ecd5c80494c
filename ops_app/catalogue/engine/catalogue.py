"""A release's operators by name. One name may have several definitions."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath
from typing import Literal, NamedTuple

import msgspec

from dashboard.chips import soc_name
from dashboard.names import normalise
from ops_app.catalogue.engine.matrix import Matrix
from ops_app.catalogue.engine.values import ChipSupport, Operator

Role = Literal["aicore", "installed", "experimental", "aicpu"]
ROLES: tuple[Role, ...] = ("aicore", "installed", "experimental", "aicpu")  # by authority

AICPU = "aicpu"  # stands for a chip in lists and heatmaps, as an AI CPU definition names none
HOST_CPU = "host_cpu"
EXPERIMENTAL = "experimental"
INSTALLED = "installed"
README = "README.md"


def is_build_input(file: str) -> bool:
    """True of a repository's AI CPU list for one operator, which its build merges into one file.

    It is evidence about dtypes, but is not counted or dumped as a definition.
    """
    return "op_kernel_aicpu/" in file and file.endswith(".json")


class Mark(NamedTuple):
    """A row of a README's product table."""

    supported: bool
    line: int


class Readme(msgspec.Struct, frozen=True):
    file: str
    digest: str
    products: dict[str, Mark] = {}  # by chip


class Definition(msgspec.Struct, frozen=True):
    """An operator as one file has it."""

    operator: Operator
    tree: str = ""  # the folder or archive that it came in
    installed: bool = False  # from an ops-info file, not from C++
    readme: Readme | None = None

    @property
    def role(self) -> Role:
        if self.operator.aicpu is not None and not self.operator.socs:
            return "aicpu"
        if self.installed:
            return "installed"
        return "experimental" if self.is_experimental else "aicore"

    @property
    def is_experimental(self) -> bool:
        """Below experimental/, even if that folder is itself the tree (or "experimental-2")."""
        is_root = self.tree.rstrip("-0123456789") == EXPERIMENTAL
        return is_root or EXPERIMENTAL in self.operator.file.split("/")

    @property
    def place(self) -> str:
        """Where it is defined, as the list of operators shows it."""
        if self.installed and not is_build_input(self.operator.file):
            return INSTALLED
        return EXPERIMENTAL if self.is_experimental else self.tree

    @property
    def category(self) -> str:
        """Repositories are laid out as [experimental/]category/operator/op_host/file."""
        folders = [f for f in PurePosixPath(self.operator.file).parts[:-3] if f != EXPERIMENTAL]
        return folders[0] if folders and not self.installed else ""

    @property
    def chips(self) -> dict[str, ChipSupport]:
        return {soc_name(name): support for name, support in self.operator.socs.items()}


class Offer(NamedTuple):
    """The dtypes and formats that occur anywhere in an operator's signatures."""

    dtypes: set[str]
    formats: set[str]


@dataclass(frozen=True)
class Entry:
    """The definitions of one name, in the order of `ROLES`."""

    name: str
    definitions: tuple[Definition, ...]

    @classmethod
    def of(cls, definitions: Iterable[Definition]) -> "Entry":
        ranked = sorted(definitions, key=lambda d: (ROLES.index(d.role), d.tree, d.operator.file))
        return cls(ranked[0].operator.name, tuple(ranked))

    @property
    def main(self) -> Definition:
        return self.definitions[0]

    @cached_property
    def key(self) -> str:
        return normalise(self.name)

    @cached_property
    def category(self) -> str:
        return next(filter(None, (definition.category for definition in self.definitions)), "")

    @cached_property
    def declarations(self) -> dict[str, list[tuple[Definition, Matrix]]]:
        """By chip, the definitions that declare it."""
        declared = defaultdict(list)
        for definition in self.definitions:
            for chip, support in definition.chips.items():
                declared[chip].append((definition, Matrix(support)))
        return dict(sorted(declared.items()))

    @property
    def chips(self) -> list[str]:
        return list(self.declarations)

    def matrices(self, chip: str) -> list[Matrix]:
        return [matrix for _, matrix in self.declarations.get(soc_name(chip), ())]

    def stable_matrices(self, chip: str) -> list[Matrix]:
        return [m for d, m in self.declarations.get(chip, ()) if d.role != EXPERIMENTAL]

    @cached_property
    def offers(self) -> dict[str, Offer]:
        """By chip. The key `AICPU` has those of the AI CPU definitions."""
        parameters = {
            chip: [parameter for _, matrix in declared for parameter in matrix.parameters]
            for chip, declared in self.declarations.items()
        }
        if on_cpu := [d.operator for d in self.definitions if d.operator.aicpu is not None]:
            parameters[AICPU] = [p for each in on_cpu for p in each.inputs + each.outputs]
        return {
            chip: Offer(
                set().union(*(p.dtypes for p in listed)), set().union(*(p.formats for p in listed))
            )
            for chip, listed in parameters.items()
        }


class Catalogue:
    """A release's operators by name."""

    def __init__(self, definitions: Iterable[Definition]) -> None:
        by_name = defaultdict(list)
        for definition in definitions:
            by_name[definition.operator.name].append(definition)
        self.entries = {name: Entry.of(by_name[name]) for name in sorted(by_name, key=normalise)}
        # AccumulateNV2 and the experimental AccumulateNv2 have one key.
        by_rank = sorted(self.entries.values(), key=lambda entry: ROLES.index(entry.main.role))
        self._by_key = {entry.key: entry for entry in reversed(by_rank)}

    def get(self, name: str) -> Entry | None:
        """Takes SwigluGroupQuant and swiglu_group_quant alike."""
        return self.entries.get(name) or self._by_key.get(normalise(name))
