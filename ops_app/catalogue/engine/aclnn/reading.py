"""Finds the aclnn APIs in a checkout, and reads them."""

import gc
import re
from collections import defaultdict
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from posixpath import basename
from threading import RLock

from cpp_eval.errors import CppError, too_deep
from cpp_eval.limits import MAX_FILE_BYTES
from cpp_eval.preprocessing.sources import SourceTree
from cpp_eval.symbolic.declarations import Function
from cpp_eval.symbolic.diagrams import free_unused
from cpp_eval.symbolic.project import Project, defined_names
from cpp_eval.syntax import first_fault
from dashboard.files.folders import walk
from dashboard.files.problems import InputError, Problem
from dashboard.files.text import digest_of, read_bytes
from dashboard.parallel import in_processes
from dashboard.phrases import say
from dashboard.progress import Progress, no_progress
from ops_app.catalogue.engine.aclnn.evaluation import ENTRY_SUFFIX, evaluate_api
from ops_app.catalogue.engine.aclnn.opbase import Opbase
from ops_app.catalogue.engine.aclnn.values import Api, ApiFile

_SOURCES, _HEADERS = (".cpp", ".cc", ".cxx"), (".h", ".hpp")
_NOT_SHIPPED = frozenset({"tests", "test", "examples", "op_kernel", "op_kernel_aicpu"})
_BATCH = 24  # files that share parsed headers and cached results, in one process
_LOCK = RLock()  # all diagrams share their tables
_ENTRY = re.compile(rf"aclnn(?!Inner)\w+{ENTRY_SUFFIX}")


def read_apis(
    root: Path,
    earlier: Iterable[ApiFile] = (),
    progress: Progress = no_progress,
    processes: int = 1,
) -> list[ApiFile]:
    """One result for each file that defines an API. Those of `earlier` that still hold are kept."""
    reader = ApiReader(root)
    kept = {each.file: each for each in earlier if reader.checkout.is_current(each)}
    pending = [file for file in reader.api_files if file not in kept]
    progress(0, len(pending))
    with closing(_read_files(reader, pending, processes)) as results:
        for done, result in enumerate(results, 1):
            kept[result.file] = result
            progress(done, len(pending), basename(result.file))
    return [kept[file] for file in reader.api_files]


def _read_files(
    reader: "ApiReader", files: list[str], processes: int
) -> Generator[ApiFile, None, None]:
    """The batches are the same for any number of processes, and so are the results."""
    batches = [files[start : start + _BATCH] for start in range(0, len(files), _BATCH)]
    processes = min(processes, len(batches))
    if processes < 2:
        yield from reader.read_all(files)
        return
    for results in in_processes(lambda batch: list(reader.read_all(batch)), batches, processes):
        yield from results


class ApiReader:
    """Reads a checkout's API files one by one, as they are asked for."""

    def __init__(self, root: Path) -> None:
        self.checkout = Checkout(root)
        self.api_files = self.checkout.api_files
        self._project: Project | None = None
        self._files_read = 0

    def read(self, file: str) -> ApiFile:
        if self._files_read == _BATCH:
            self.release_memory()
        with _evaluating():
            if self._project is None:
                tree = SourceTree(self.checkout.root)
                self._project = Project(tree, self.checkout.index, Opbase(), _may_use)
            self._files_read += 1
            return read_file(self._project, file, self.api_files[file])

    def read_all(self, files: Iterable[str]) -> Iterator[ApiFile]:
        with _evaluating():
            try:
                yield from map(self.read, files)
            finally:
                self.release_memory()

    def release_memory(self) -> None:
        if self._project is not None:
            self._project, self._files_read = None, 0
            generation = 2 if gc.isenabled() else 0  # while it is paused, no object grows old
            with _evaluating():
                free_unused(generation)


@contextmanager
def _evaluating() -> Iterator[None]:
    """Pauses the garbage collector, whose scans of millions of live objects triple the time."""
    with _LOCK:
        was_enabled = gc.isenabled()
        gc.disable()
        try:
            yield
        finally:
            if was_enabled:
                gc.enable()


def is_experimental(file: str) -> bool:
    return file.startswith("experimental/")


def _may_use(user: str, file: str) -> bool:
    return is_experimental(user) or not is_experimental(file)


class Checkout:
    """Where each header and each function may be, found without parsing anything."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.api_files: dict[str, list[str]] = {}  # with the names of their entry points
        self._digests: dict[str, str] = {}
        index = defaultdict(list)
        for file, _ in walk(root, (*_SOURCES, *_HEADERS)):
            *folders, name = file.split("/")
            if not _NOT_SHIPPED.isdisjoint(folders):
                continue
            if name.endswith(_HEADERS):
                index[name].append(file)
            elif "stub" not in folders and ("op_api" in folders or name.startswith("aclnn")):
                for function in self._scan(file):
                    index[function].append(file)
        self.index = {key: tuple(files) for key, files in index.items()}

    def _scan(self, file: str) -> set[str]:
        content = self._read(file)
        names = defined_names(content.replace(b"\0", b""))  # UTF-16 has the zeros
        entries = sorted(filter(_ENTRY.fullmatch, names))
        is_unreadable = not self._digests[file] and basename(file).startswith("aclnn_")
        if is_unreadable or entries:
            self.api_files[file] = entries
        return names

    def _read(self, file: str) -> bytes:
        self._digests[file] = ""
        with suppress(InputError):  # evaluating it will say what is wrong
            content = read_bytes(self.root / file, MAX_FILE_BYTES)
            self._digests[file] = digest_of(content)
            return content
        return b""

    def _digest(self, file: str) -> str:
        if file not in self._digests:
            self._read(file)
        return self._digests[file]

    def is_current(self, earlier: ApiFile) -> bool:
        return all(
            self.index.get(key, ()) == files for key, files in earlier.lookups.items()
        ) and all(self._digest(file) == digest for file, digest in earlier.sources.items())


def read_file(project: Project, file: str, expected: list[str]) -> ApiFile:
    module = project.module(file)
    entries = [
        entity
        for name, named in module.entities.items()
        for entity in named
        if isinstance(entity, Function) and entity.is_defined and _ENTRY.fullmatch(name)
    ]
    apis: list[Api] = []
    problems: list[Problem] = []
    used = {file}
    for entry in entries:
        try:
            apis.append(evaluate_api(project, entry, used))
        except (CppError, RecursionError) as error:
            cause = (error if isinstance(error, CppError) else too_deep()).phrase
            message = say("{name}: {cause}", name=entry.name, cause=cause)
            problems.append(Problem(message, *entry.place))
    if module.syntax_error and _lost_to_syntax(entries, expected):
        problems += module.syntax_error.problems
    sources: dict[str, str] = {}
    lookups: dict[str, tuple[str, ...]] = {}
    for each in map(project.module, sorted(used)):
        sources |= each.sources
        lookups |= each.lookups
    for name in sorted(sources.keys() & project.errors.keys()):
        problems += project.errors[name].problems
    return ApiFile(file, tuple(apis), tuple(problems), sources, lookups)


def _lost_to_syntax(entries: list[Function], expected: list[str]) -> bool:
    sound = {each.name for each in entries if not first_fault(each.node)}
    return not sound.issuperset(expected)
