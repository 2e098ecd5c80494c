"""Finds the operator definitions and ops-info files in a folder, and reads them."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from cpp_eval.limits import MAX_FILE_BYTES
from cpp_eval.preprocessing.lexing import words
from cpp_eval.preprocessing.sources import Source, SourceTree, enclosing_checkout
from dashboard.files.folders import walk
from dashboard.files.problems import InputError
from dashboard.files.text import digest_of, read_bytes
from dashboard.phrases import say
from dashboard.progress import Progress, no_progress
from ops_app.catalogue.engine import ops_info
from ops_app.catalogue.engine.values import DefinitionFile

SOURCE_SUFFIXES = (".cpp", ".cc", ".cxx", ".txt")
_BATCH = 32  # files are read in batches and then evaluated, which suits the CPU's caches
_USUAL_ENDING = "_def.cpp"
_REGISTERING = (b"OP_ADD", b"REGISTER_OP_AICORE_CONFIG")  # one search for OP_A finds both


def defines_operator(content: bytes) -> bool:
    """A cheap test: whether code derives from `OpDef`, or calls a macro that registers one."""
    content = content.replace(b"\0", b"").replace(b"\r", b"\n")  # UTF-16 has the zeros
    return (
        any(map(_derives, _lines_with(b"OpDef", content)))
        or any(map(_registers, _lines_with(b"OP_A", content)))
        or any(b"OPDEF" in _called_macro(line) for line in _lines_with(b"OPDEF", content))
    )


def _derives(line: bytes) -> bool:
    return (b"public", b"OpDef") in pairwise(word for word in words(line) if word != b"ops")


def _registers(line: bytes) -> bool:
    code = b"".join(line.partition(b"//")[0].split(b'"')[::2])
    before_parentheses = code.split(b"(")[:-1]
    return any(word in _REGISTERING for each in before_parentheses for word in words(each)[-1:])


def _called_macro(line: bytes) -> bytes:
    name, parenthesis, _ = line.partition(b"(")
    name = name.rstrip()
    return name if parenthesis and words(name) == [name] else b""


def _lines_with(marker: bytes, content: bytes) -> Iterator[bytes]:
    end = 0
    while (found := content.find(marker, end)) >= 0:
        start = content.rfind(b"\n", 0, found) + 1
        end = content.find(b"\n", found) + 1 or len(content)
        line = content[start:end].strip()
        if not line.startswith((b"//", b"* ", b"#")):
            yield line


class Found(NamedTuple):
    """Files by their path below `root`."""

    root: Path
    sources: dict[str, Path]
    ops_infos: dict[str, Path]


def find_files(path: Path) -> Found:
    """The definitions and ops-info files in a folder, or the one file that `path` is."""
    if not path.is_dir():
        file = {path.name: path}
        if ops_info.is_ops_info(path, is_in_folder=False):
            return Found(path.parent, {}, file)
        return Found(path.parent, file if _is_candidate(str(path)) else {}, {})
    found = Found(path, {}, {})
    for name, entry in walk(path, SOURCE_SUFFIXES + ops_info.SUFFIXES):
        if name.lower().endswith(ops_info.SUFFIXES):
            if ops_info.is_ops_info(Path(entry.path), is_in_folder=True):
                found.ops_infos[name] = Path(entry.path)
        elif entry.name != "CMakeLists.txt" and _is_candidate(entry.path):
            found.sources[name] = Path(entry.path)
    return found


def _is_candidate(path: str) -> bool:
    return path.endswith(_USUAL_ENDING) or defines_operator(_start_of(path))


def _start_of(path: str) -> bytes:
    """Empty if the file cannot be read without waiting, as a named pipe cannot."""
    with suppress(OSError):
        descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
        try:
            return os.read(descriptor, min(os.fstat(descriptor).st_size, MAX_FILE_BYTES))
        finally:
            os.close(descriptor)
    return b""


def read_definitions(
    root: Path,
    files: Sequence[Path],
    progress: Progress = no_progress,
    within: Path | None = None,
) -> list[DefinitionFile]:
    """One result for each file. Headers must lie inside `within`, which defaults to `root`."""
    # Imported here, so that telling kinds of file apart does not load the evaluator.
    from ops_app.catalogue.engine.evaluation import evaluate_definition

    tree = SourceTree(root, within)
    results: list[DefinitionFile] = []
    for start in range(0, len(files), _BATCH):
        for source in [_load(path, tree) for path in files[start : start + _BATCH]]:
            progress(len(results), len(files), files[len(results)].name)
            results.append(
                evaluate_definition(source, tree) if isinstance(source, Source) else source
            )
    progress(len(files), len(files))
    return results


def _load(path: Path, tree: SourceTree) -> Source | DefinitionFile:
    path = tree.locate(path)
    try:
        return tree.read(path)
    except InputError as error:
        return DefinitionFile(tree.name(path), problem=error.problems[0])


class Opened(NamedTuple):
    path: Path  # a folder, or a single file
    within: Path  # where headers may lie


@contextmanager
def opened(path: Path) -> Iterator[Opened]:
    """Unpacks an archive. Headers may lie anywhere in a path's checkout, or inside the archive."""
    if path.is_file() and not path.name.lower().endswith(SOURCE_SUFFIXES):
        # Imported here, as they would slow the start of every command on folders and sources.
        from tempfile import TemporaryDirectory

        from dashboard.files.archives import is_archive, unpack_tree

        if is_archive(path):
            with TemporaryDirectory() as scratch:
                folder = unpack_tree(path, Path(scratch).resolve(), str(path))
                yield Opened(folder, folder)
            return
    yield Opened(path.resolve(), enclosing_checkout(path.resolve()))


def read_path(path: Path, progress: Progress = no_progress) -> list[DefinitionFile]:
    """The definitions in a folder, an archive or a file."""
    with opened(path) as (target, within):
        root, sources, ops_infos = find_files(target)
        results = read_definitions(root, list(sources.values()), progress, within)
        results += [ops_info.read_ops_info(file, name) for name, file in ops_infos.items()]
    if not any(each.operators or each.flaws or each.problem for each in results):
        raise InputError(say("holds no operator definition"), str(path))
    return results


def unchanged(root: Path, earlier: Iterable[DefinitionFile]) -> dict[str, DefinitionFile]:
    """By file, the earlier results whose source and headers have not changed."""

    @cache  # many files include the same headers
    def digest(name: str) -> str:
        try:
            return (
                digest_of(read_bytes(root / name, MAX_FILE_BYTES))
                if (root / name).is_file()
                else ""
            )
        except (InputError, OSError):
            return "unreadable"

    return {
        each.file: each
        for each in earlier
        if not each.problem and all(digest(name) == known for name, known in each.sources.items())
    }
