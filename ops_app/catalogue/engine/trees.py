"""A folder's definitions, READMEs and ops-info files, read together."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from cpp_eval.limits import MAX_FILE_BYTES
from dashboard.files.folders import walk
from dashboard.files.problems import InputError, Problem
from dashboard.files.text import MIB, digest_of, read_bytes
from dashboard.phrases import say
from dashboard.progress import Progress, no_progress
from ops_app.catalogue.engine import ops_info
from ops_app.catalogue.engine.catalogue import README, Definition, Mark, Readme
from ops_app.catalogue.engine.products import read_products
from ops_app.catalogue.engine.reading import find_definitions, opened, read_definitions, unchanged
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


@dataclass
class Tree:
    name: str  # "" for files that were given one by one
    files: list[TreeFile] = field(default_factory=list)
    texts: dict[str, str] = field(default_factory=dict)  # by digest
    warnings: list[Problem] = field(default_factory=list)

    @property
    def definitions(self) -> Iterator[Definition]:
        return (definition for file in self.files for definition in file.definitions(self.name))

    @property
    def problems(self) -> list[Problem]:
        return [file.reading.problem for file in self.files if file.reading.problem]

    def add_ops_info(self, path: Path, name: str) -> None:
        self.files.append(TreeFile(_storable(ops_info.read_ops_info(path, name)), installed=True))

    def add_definitions(
        self,
        root: Path,
        paths: Mapping[str, Path],
        within: Path,
        earlier: Sequence[TreeFile] = (),
        progress: Progress = no_progress,
    ) -> None:
        """`paths` is by name within `root`. What `earlier` gave is not evaluated again."""
        readings = unchanged(root, (each.reading for each in earlier if each.reading.file in paths))
        tables = {each.readme.digest: each.readme.products for each in earlier if each.readme}
        missing = {name: path for name, path in paths.items() if name not in readings}
        read = read_definitions(root, list(missing.values()), progress, within)
        readings |= dict(zip(missing, read, strict=True))
        for name, path in paths.items():
            reading = _storable(readings[name])
            if reading.operators or reading.flaws or reading.problem:
                source = self._keep_source(path)
                readme = self._readme(root, name, tables)
                self.files.append(TreeFile(reading, source=source, readme=readme))

    def _readme(self, root: Path, name: str, tables: dict[str, dict[str, Mark]]) -> Readme | None:
        """It lies above the operator's op_host or op_kernel_aicpu folder."""
        folders = name.split("/")[:-1]
        ends = [depth for depth, folder in enumerate(folders) if folder.startswith("op_")]
        file = "/".join((*folders[: ends[-1]], README)) if ends else ""
        if not file or (root / file).is_symlink() or not (root / file).is_file():
            return None  # a link may lead out of the tree
        try:
            digest = self._keep(read_bytes(root / file, MAX_README_BYTES))
        except InputError as error:
            cause = say("{cause}, so it is left out", cause=error.problems[0].cause)
            if Problem(cause, file) not in self.warnings:
                self.warnings.append(Problem(cause, file))
            return None
        if digest not in tables:
            tables[digest] = read_products(self.texts[digest])
        return Readme(file, digest, tables[digest])

    def _keep_source(self, path: Path) -> str | None:
        with suppress(InputError):  # which its reading has reported
            return self._keep(read_bytes(path, MAX_FILE_BYTES))
        return None

    def _keep(self, content: bytes) -> str:
        """Only for showing, so a comment that is not UTF-8 is replaced rather than refused."""
        digest = digest_of(content)
        self.texts[digest] = content.decode("utf-8-sig", "replace").replace("\0", "")
        return digest


def _storable(reading: DefinitionFile) -> DefinitionFile:
    for operator in reading.operators:
        if len(operator.name) > MAX_NAME_LENGTH:
            cause = say("an operator's name is over {limit} characters", limit=MAX_NAME_LENGTH)
            return DefinitionFile(reading.file, problem=Problem(cause, reading.file, operator.line))
    return reading


def read_tree(path: Path, progress: Progress = no_progress) -> Tree:
    """A folder, an archive or a file that a user names."""
    tree = Tree("")
    with opened(path) as (target, within):
        if target.is_dir():
            _add_folder(tree, target, within, progress)
        elif target.suffix.lower() in ops_info.SUFFIXES or ops_info.is_ops_info_path(target):
            tree.add_ops_info(target, target.name)
        else:
            tree.add_definitions(target.parent, {target.name: target}, within)
    if not tree.files:
        raise InputError(say("holds no operator definition"), str(path))
    return tree


def _add_folder(tree: Tree, root: Path, within: Path, progress: Progress) -> None:
    paths = {path.relative_to(root).as_posix(): path for path in find_definitions(root)}
    tree.add_definitions(root, paths, within, progress=progress)
    for name, entry in walk(root, ops_info.SUFFIXES):
        if ops_info.is_ops_info_path(file := Path(entry.path)):
            tree.add_ops_info(file, name)
