"""Finds the operator definitions in a folder, and reads them."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from cpp_eval.limits import MAX_FILE_BYTES
from cpp_eval.preprocessing.lexing import is_utf16, words
from cpp_eval.preprocessing.sources import Source, SourceTree, enclosing_checkout
from dashboard.files.folders import walk
from dashboard.files.problems import InputError
from dashboard.files.text import digest_of, read_bytes
from dashboard.phrases import say
from dashboard.progress import Progress, no_progress
from ops_app.catalogue.engine.values import DefinitionFile

SOURCE_SUFFIXES = (".cpp", ".cc", ".cxx", ".txt")
_BATCH = 32  # files read before any is evaluated; the processor's caches favour one job at a time
_USUAL_ENDING = "_def.cpp"
_REGISTERING = (b"OP_ADD", b"REGISTER_OP_AICORE_CONFIG")  # one search for OP_A finds both


def defines_operator(content: bytes) -> bool:
    """A cheap test: whether code derives from `OpDef`, or calls a macro that registers one."""
    if is_utf16(content):  # so that reading it can say what is wrong
        content = content.replace(b"\0", b"")
    content = content.replace(b"\r", b"\n")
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


def find_definitions(folder: Path) -> list[Path]:
    found = (entry for _, entry in walk(folder, SOURCE_SUFFIXES) if entry.name != "CMakeLists.txt")
    return [Path(entry.path) for entry in found if _is_candidate(entry.path)]


def _is_candidate(path: str) -> bool:
    return path.endswith(_USUAL_ENDING) or defines_operator(_start_of(path))


def _start_of(path: str) -> bytes:
    """Nothing for what cannot be read at once, such as a named pipe."""
    with suppress(OSError):
        descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
        try:
            return os.read(descriptor, min(os.fstat(descriptor).st_size, MAX_FILE_BYTES))
        finally:
            os.close(descriptor)
    return b""


def read_definitions(
    root: Path | None,
    files: Sequence[Path],
    progress: Progress = no_progress,
    within: Path | None = None,
) -> list[DefinitionFile]:
    """One result for each file, named relative to `root`, or with no root to its own folder.

    Headers are read from inside that folder only, or from inside `within` if that is given.
    """
    # Imported here, so that telling kinds of file apart does not load the evaluator.
    from ops_app.catalogue.engine.evaluation import evaluate_definition

    shared_tree = SourceTree(root, within) if root else None
    results: list[DefinitionFile] = []
    for start in range(0, len(files), _BATCH):
        batch = files[start : start + _BATCH]
        trees = [shared_tree or SourceTree(path.parent, within) for path in batch]
        sources = list(map(_load, batch, trees))
        for source, tree in zip(sources, trees, strict=True):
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
    """What a user names. Headers may lie anywhere in its checkout, or only inside an archive."""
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
        if target.is_dir():
            results = read_definitions(target, find_definitions(target), progress, within)
        else:
            results = read_definitions(None, [target], progress, within)
            if results[0].problem and not _is_candidate(str(target)):
                results = []  # a file of another kind, whose "syntax errors" would only mislead
    if not any(each.operators or each.flaws or each.problem for each in results):
        raise InputError(say("holds no operator definition"), str(path))
    return results


def unchanged(root: Path, earlier: Iterable[DefinitionFile]) -> dict[str, DefinitionFile]:
    """The earlier results that reading the files again would only repeat, by file."""

    @cache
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
