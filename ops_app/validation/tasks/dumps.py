"""Sorts an upload of device outputs into one stored folder for each case."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path, PurePath

from django.core.files import File
from django.core.files.storage import default_storage

from dashboard.files.archives import archive_stem, is_archive, unpack
from dashboard.files.folders import walk
from dashboard.files.problems import InputError
from dashboard.phrases import say
from dashboard.progress import Progress
from dashboard.storage import delete_folder, local_folder, scratch_folder
from ops_app.validation.engine.dump_names import (
    NO_CASE,
    FilesByCase,
    by_case,
    folder_name,
    labels_of,
    read_name,
)
from ops_app.validation.models import Run

SUFFIXES = (".bin", ".npy")


def dumps_folder(run: Run, case_folder: str = "") -> str:
    return f"{run.folder}/dumps/{case_folder}".rstrip("/")


def sort_dumps(run: Run, upload: str, progress: Progress) -> set[str]:
    """Returns the names of the cases that have outputs."""
    names = list(run.results.values_list("name", flat=True))
    # The suite's other cases too, so that their outputs are never taken for the chosen case's.
    rows = (run.suite.cases.all(), run.results.all())
    known = (pair for each in rows for pair in each.values_list("name", "cells__dump_file_prefix"))
    labels = labels_of({name: str(prefix or "") for name, prefix in known})
    delete_folder(dumps_folder(run))  # left by an earlier attempt
    with local_folder(upload) as uploaded, scratch_folder() as scratch:
        found = _select_for_run(by_case(_tensor_files(uploaded, scratch), labels), names)
        for done, (name, files) in enumerate(found.items()):
            progress(done, len(found), name)
            for file, path in files:
                with path.open("rb") as content:
                    folder = dumps_folder(run, folder_name(name))
                    default_storage.save(f"{folder}/{file}", File(content))
    return set(found)


def _tensor_files(uploaded: Path, scratch: Path) -> Iterator[tuple[PurePath, Path]]:
    """Yields each file's path within the upload, and on disk. An archive counts as a folder."""
    for number, path in enumerate(sorted(uploaded.glob("*"))):
        # By name first: a tensor of zeros looks like an empty tar archive.
        if path.suffix.lower() in SUFFIXES:
            yield PurePath(path.name), path
        elif is_archive(path):
            unpacked = scratch / str(number)
            unpack(path, unpacked, path.name)
            for name, entry in walk(unpacked, SUFFIXES):
                yield PurePath(archive_stem(path.name), name), Path(entry)


def _select_for_run(found: FilesByCase, names: list[str]) -> FilesByCase:
    with_outputs = [name for name, files in found.items() if _has_outputs(files)]
    if not with_outputs:
        raise InputError(say("the upload has no file named like output_0_float16.bin (or .npy)"))
    if len(names) == 1 and with_outputs == [NO_CASE]:
        chosen = {names[0]: found[names[0]] + found[NO_CASE]}
    else:
        chosen = {name: found[name] for name in names if _has_outputs(found[name])}
    if not chosen:
        raise InputError(
            say(
                "no outputs lie in a folder named after a case of this run, such as {name}/. "
                "Upload an archive of such folders, or choose the one case that the files "
                "belong to",
                name=names[0],
            )
        )
    for name, files in chosen.items():
        [(file, count)] = Counter(file for file, _path in files).most_common(1)
        if count > 1:
            raise InputError(
                say(
                    "the upload has {count} files named {file} for the case {name}",
                    count=count,
                    file=file,
                    name=name,
                )
            )
    return chosen


def _has_outputs(files: list[tuple[str, Path]]) -> bool:
    return any((name := read_name(file)) and name.role == "output" for file, _path in files)
