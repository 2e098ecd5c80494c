"""A folder's definitions, READMEs and ops-info files, read together."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import msgspec
from msgspec.structs import replace

from cpp_eval.limits import MAX_FILE_BYTES
from dashboard.files.problems import InputError, Problem
from dashboard.files.text import MIB, SOURCE_ENCODINGS, decode, digest_of, read_bytes
from dashboard.phrases import say
from dashboard.progress import Progress, no_progress
from ops_app.catalogue.engine import ops_info
from ops_app.catalogue.engine.catalogue import README, Definition, Mark, Readme
from ops_app.catalogue.engine.checkouts import OpenRepository
from ops_app.catalogue.engine.products import read_products
from ops_app.catalogue.engine.reading import Opened, find_files, read_definitions, unchanged
from ops_app.catalogue.engine.repositories import PackedRepository, problems_of
from ops_app.catalogue.engine.values import DefinitionFile

MAX_README_BYTES = 1 * MIB
MAX_NAME_LENGTH = 255  # names are indexed, and PostgreSQL indexes no long text


class TreeFile(msgspec.Struct, frozen=True):
    reading: DefinitionFile
    installed: bool = False
    source: str | None = None  # the digest of its text
    readme: Readme | None = None

    def definitions(self, tree: str) -> list[Definition]:
        return [Definition(op, tree, self.installed, self.readme) for op in self.reading.operators]

    def moved_to(self, path: str) -> "TreeFile":
        operators = tuple(replace(operator, file=path) for operator in self.reading.operators)
        return replace(self, reading=replace(self.reading, file=path, operators=operators))


@dataclass
class Tree:
    """A folder or an archive, or else a single file, which has no name."""

    name: str
    location: str = ""  # the absolute path that it came from; "" for an upload
    is_whole: bool = True  # False if only some of a folder's files were given
    files: list[TreeFile] = field(default_factory=list)
    texts: dict[str, bytes] = field(default_factory=dict)  # sources and READMEs, by digest
    warnings: list[Problem] = field(default_factory=list)
    # Its aclnn APIs and PyTorch calls. None if they were not read, as no file of theirs was given.
    repositories: list[PackedRepository] | None = None

    @property
    def is_usable(self) -> bool:
        return any(self.definitions) or bool(self.repositories)

    @property
    def definitions(self) -> Iterator[Definition]:
        return (definition for file in self.files for definition in file.definitions(self.name))

    @property
    def problems(self) -> list[Problem]:
        return [file.reading.problem for file in self.files if file.reading.problem]

    def text(self, digest: str) -> str:
        """Decoded on demand, as an unchanged file's text is stored already."""
        with suppress(InputError):
            return decode(self.texts[digest], "", SOURCE_ENCODINGS).replace("\0", "")
        return ""  # it is no text, and there is nothing to show

    def add_ops_info(self, path: Path, name: str) -> None:
        self.files.append(
            TreeFile(_check_names(ops_info.read_ops_info(path, name)), installed=True)
        )

    def add_repositories(
        self,
        found: Iterable[OpenRepository],
        earlier: Sequence[PackedRepository] = (),
        progress: Progress = no_progress,
        processes: int = 1,
    ) -> None:
        known = {(each.kind, each.folder): each for each in earlier}
        read = (
            each.pack(self.texts, known.get((each.kind, each.folder)), progress, processes)
            for each in found
        )
        self.repositories = [each for each in read if each.texts]
        for repository in self.repositories:
            self.warnings += problems_of(repository)

    def add_definitions(
        self,
        root: Path,
        paths: Mapping[str, Path],
        within: Path,
        earlier: Sequence[TreeFile] = (),
        progress: Progress = no_progress,
    ) -> None:
        """`paths` is keyed by the path below `root`. Unchanged files of `earlier` are reused."""
        readings = unchanged(root, (each.reading for each in earlier if each.reading.file in paths))
        tables = {each.readme.digest: each.readme.products for each in earlier if each.readme}
        missing = {name: path for name, path in paths.items() if name not in readings}
        read = read_definitions(root, list(missing.values()), progress, within)
        readings |= dict(zip(missing, read, strict=True))
        for name, path in paths.items():
            reading = _check_names(readings[name])
            if reading.operators or reading.flaws or reading.problem:
                source = self._add_source(path)
                readme = self._readme(root, name, tables)
                self.files.append(TreeFile(reading, source=source, readme=readme))

    def _readme(self, root: Path, name: str, tables: dict[str, dict[str, Mark]]) -> Readme | None:
        """The README beside the operator's op_host or op_kernel_aicpu folder."""
        folders = name.split("/")[:-1]
        ends = [depth for depth, folder in enumerate(folders) if folder.startswith("op_")]
        file = "/".join((*folders[: ends[-1]], README)) if ends else ""
        if not file or (root / file).is_symlink() or not (root / file).is_file():
            return None  # a link may lead out of the tree
        try:
            digest = self._add_text(root / file, MAX_README_BYTES)
        except InputError as error:
            cause = say("{cause}, so it is left out", cause=error.problems[0].cause)
            if Problem(cause, file) not in self.warnings:
                self.warnings.append(Problem(cause, file))
            return None
        if digest not in tables:
            tables[digest] = read_products(self.text(digest))
        return Readme(file, digest, tables[digest])

    def _add_source(self, path: Path) -> str | None:
        with suppress(InputError):  # evaluating the file has reported it
            return self._add_text(path, MAX_FILE_BYTES)
        return None

    def _add_text(self, path: Path, limit: int) -> str:
        """Keeps a file's text for the pages, and returns its digest."""
        content = read_bytes(path, limit)
        digest = digest_of(content)
        self.texts[digest] = content
        return digest


def _check_names(reading: DefinitionFile) -> DefinitionFile:
    for operator in reading.operators:
        if len(operator.name) > MAX_NAME_LENGTH:
            cause = say("an operator's name is over {limit} characters", limit=MAX_NAME_LENGTH)
            return DefinitionFile(reading.file, problem=Problem(cause, reading.file, operator.line))
    return reading


def read_tree(path: Opened, progress: Progress = no_progress) -> Tree:
    """The definitions of a folder, an archive or a file that a user names."""
    tree = Tree("")
    root, sources, ops_infos = find_files(path.path)
    tree.add_definitions(root, sources, path.within, progress=progress)
    for name, file in ops_infos.items():
        tree.add_ops_info(file, name)
    return tree
