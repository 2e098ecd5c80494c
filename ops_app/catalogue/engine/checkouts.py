"""Finds the checkouts in a folder that hold aclnn APIs or PyTorch calls, and reads them.

The readers are imported where they are used, as most commands need none of them.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from posixpath import dirname
from typing import TYPE_CHECKING

from msgspec.structs import replace

from cpp_eval.limits import MAX_FILE_BYTES
from cpp_eval.preprocessing.sources import enclosing_checkout
from dashboard.files.folders import walk
from dashboard.files.problems import InputError, Problem
from dashboard.files.text import digest_of, read_bytes
from dashboard.progress import Progress, no_progress
from ops_app.catalogue.engine.aclnn.values import ApiFile
from ops_app.catalogue.engine.api_docs.values import ApiDoc
from ops_app.catalogue.engine.pytorch.values import FUNCTION_LISTS, Checkout
from ops_app.catalogue.engine.repositories import Kind, PackedRepository, packed

if TYPE_CHECKING:
    from ops_app.catalogue.engine.aclnn.reading import ApiReader
    from ops_app.catalogue.engine.api_docs.reading import Docs

SUFFIXES = (".cpp", ".cc", ".cxx", ".md", ".yaml")

_API_SOURCE = re.compile(r"(^|/)(op_api/(.*/)?|aclnn)[^/]*\.(cpp|cc|cxx)$")
_API_DOC = re.compile(r"(^|/)docs?/aclnn[^/]*\.md$")
_NOT_SHIPPED = re.compile(r"(^|/)(tests?|examples|stub)/")
_CALL_SOURCE = re.compile(r"(^|/)(op_plugin|torch_npu/csrc/aten)/.*\.(cpp|yaml)$")


def is_layer_file(name: str) -> bool:
    """By its path alone: the source or doc of an aclnn API, or a part of torch_npu."""
    return _is_api_file(name) or bool(_CALL_SOURCE.search(name))


def _is_api_file(name: str) -> bool:
    is_named = _API_SOURCE.search(name) or _API_DOC.search(name)
    return bool(is_named) and not _NOT_SHIPPED.search(name)


def find_checkouts(root: Path) -> Iterator["OpenRepository"]:
    if root.is_dir():
        yield from checkouts_among(root, [name for name, _ in walk(root, SUFFIXES)])


def checkouts_among(root: Path, names: Sequence[str]) -> Iterator["OpenRepository"]:
    """`names` are those of all layer files below `root`, which may hold several checkouts."""
    for kind, function_list in FUNCTION_LISTS.items():
        for name in names:
            if f"/{name}".endswith(f"/{function_list}"):
                yield OpenRepository(root, name.removesuffix(function_list), kind)
    api_files = list(filter(_is_api_file, names))
    for folder in _api_folders(root, api_files):
        own = (name.removeprefix(folder) for name in api_files if name.startswith(folder))
        yield OpenRepository(root, folder, "aclnn", tuple(filter(_API_DOC.search, own)))


def _api_folders(root: Path, names: Iterable[str]) -> list[str]:
    """The checkouts that hold the files, or else `root` itself."""
    folders: list[str] = []
    for name in names:
        if not name.startswith(tuple(folders)):
            checkout = enclosing_checkout(root / name)
            is_inside = checkout != root and checkout.is_relative_to(root)
            if not is_inside or checkout == root / dirname(name):
                return [""]
            folders.append(f"{checkout.relative_to(root).as_posix()}/")
    return [f for f in folders if not any(f != outer and f.startswith(outer) for outer in folders)]


@dataclass(frozen=True)
class OpenRepository:
    """A `Repository` on disk."""

    base: Path
    folder: str
    kind: Kind
    doc_files: tuple[str, ...] = ()

    @property
    def root(self) -> Path:
        return self.base / self.folder

    @cached_property
    def _api_reader(self) -> "ApiReader":
        from ops_app.catalogue.engine.aclnn.reading import ApiReader

        return ApiReader(self.root)

    @cached_property
    def api_names(self) -> dict[str, tuple[str, ...]]:
        files = self._api_reader.api_files if self.kind == "aclnn" else {}
        return {
            file: tuple(name.removesuffix("GetWorkspaceSize") for name in entries)
            for file, entries in files.items()
        }

    def api_file(self, file: str) -> ApiFile:
        return self._api_reader.read(file)

    @cached_property
    def _docs(self) -> "Docs":
        from ops_app.catalogue.engine.api_docs.reading import read_docs

        return read_docs(self.root, self.doc_files)

    @property
    def docs(self) -> list[ApiDoc]:
        return self._docs.apis

    @cached_property
    def calls(self) -> Checkout | None:
        from ops_app.catalogue.engine.pytorch.reading import read_checkout

        return None if self.kind == "aclnn" else read_checkout(self.root)

    @property
    def problems(self) -> Sequence[Problem]:
        """Without those of the APIs, which `api_file` gives."""
        return self.calls.problems if self.calls else self._docs.problems

    def pack(
        self,
        texts: dict[str, bytes],
        earlier: PackedRepository | None = None,
        progress: Progress = no_progress,
        processes: int = 1,
    ) -> PackedRepository:
        """Reads all that changed since `earlier`. Adds the cited files to `texts`, by digest."""
        inputs = self._keep(self.doc_files if self.kind == "aclnn" else self._call_files(), texts)
        if earlier and inputs == _without_api_sources(earlier):
            rest = earlier
        else:
            progress(0, 0, self.root.name)
            problems, docs, calls = tuple(self.problems), packed(self.docs), packed(self.calls)
            rest = PackedRepository(self.kind, self.folder, {}, problems, {}, {}, docs, calls)
        files = self._read_apis(earlier, progress, processes) if self.kind == "aclnn" else []
        return replace(
            rest,
            api_names={each.file: self._names_in(each) for each in files},
            texts=inputs | self._keep(sorted(set().union(*map(_cited_by, files))), texts),
            packed_apis={each.file: packed(each) for each in files},
        )

    def _call_files(self) -> list[str]:
        from ops_app.catalogue.engine.pytorch.files import Files
        from ops_app.catalogue.engine.pytorch.reading import input_files

        return [] if self.kind == "aclnn" else input_files(Files(self.root, self.kind))

    def _read_apis(
        self, earlier: PackedRepository | None, progress: Progress, processes: int
    ) -> list[ApiFile]:
        from ops_app.catalogue.engine.aclnn.reading import read_apis

        known = map(earlier.api_file, earlier.api_names) if earlier else ()
        return read_apis(self.root, known, progress, processes)

    def _names_in(self, file: ApiFile) -> tuple[str, ...]:
        return self.api_names[file.file] if file.problems else tuple(a.name for a in file.apis)

    def _keep(self, files: Iterable[str], texts: dict[str, bytes]) -> dict[str, str]:
        """The digest of each file. One that cannot be read has that of no text."""
        digests = {}
        for file in files:
            content = b""
            with suppress(InputError):  # its reader has reported it
                content = read_bytes(self.root / file, MAX_FILE_BYTES)
            digests[file] = digest_of(content)
            texts[digests[file]] = content
        return digests


def _without_api_sources(repository: PackedRepository) -> Mapping[str, str]:
    if repository.kind != "aclnn":
        return repository.texts
    return {file: digest for file, digest in repository.texts.items() if _API_DOC.search(file)}


def _cited_by(file: ApiFile) -> set[str]:
    cited = {file.file}
    for api in file.apis:
        places = [
            *(each.place for each in api.checks),
            *(place for each in api.launches for place in (each.place, each.chosen_at) if place),
            *(each.unknown.place for each in api.outcomes if each.unknown),
        ]
        cited.update(place.file for place in places if file.sources.get(place.file))
    return cited
