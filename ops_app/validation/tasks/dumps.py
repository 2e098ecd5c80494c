"""Sorts an upload of device outputs into one stored folder for each case."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePath

from django.core.files import File
from django.core.files.storage import default_storage

from dashboard.files.archives import archive_stem, is_archive, unpack
from dashboard.files.folders import walk
from dashboard.files.problems import InputError
from dashboard.phrases import say
from dashboard.progress import Progress
from dashboard.storage import delete_folder, local_folder, scratch_folder
from ops_app.validation.engine.formats import TENSOR_FILE
from ops_app.validation.models import Run

NO_CASE = ""

FilesByCase = dict[str, list[Path]]  # files, by the name of their case


def dumps_folder(run: Run, case_folder: str = "") -> str:
    return f"{run.folder}/dumps/{case_folder}".rstrip("/")


def sort_dumps(run: Run, upload: str, progress: Progress) -> set[str]:
    """Returns the names of the cases that have outputs."""
    from ops_app.validation.engine.folders import folder_name  # it imports NumPy

    names = list(run.results.values_list("name", flat=True))
    # The suite's other cases too, so that their outputs are never taken for the chosen case's.
    known = [*run.suite.cases.values_list("name", flat=True), *names]
    by_folder = {folder: name for name in known for folder in (folder_name(name), name)}
    delete_folder(dumps_folder(run))  # left by an earlier attempt
    with local_folder(upload) as uploaded, scratch_folder() as scratch:
        found = _select_for_run(_by_case(_tensor_files(uploaded, scratch), by_folder), names)
        for done, (name, paths) in enumerate(found.items()):
            progress(done, len(found), name)
            for path in paths:
                with path.open("rb") as content:
                    folder = dumps_folder(run, folder_name(name))
                    default_storage.save(f"{folder}/{path.name}", File(content))
    return set(found)


def _tensor_files(uploaded: Path, scratch: Path) -> Iterator[tuple[PurePath, Path]]:
    """Yields each file's path within the upload, and on disk. An archive counts as a folder."""
    for number, path in enumerate(sorted(uploaded.glob("*"))):
        # By name first: a tensor of zeros looks like an empty tar archive.
        if TENSOR_FILE.fullmatch(path.name):
            yield PurePath(path.name), path
        elif is_archive(path):
            unpacked = scratch / str(number)
            unpack(path, unpacked, path.name)
            for name, entry in walk(unpacked, (".bin", ".npy")):
                if TENSOR_FILE.fullmatch(entry.name):
                    yield PurePath(archive_stem(path.name), name), Path(entry)


def _by_case(files: Iterable[tuple[PurePath, Path]], by_folder: dict[str, str]) -> FilesByCase:
    """A file belongs to the nearest folder above it that is named after a case."""
    found: FilesByCase = defaultdict(list)
    for place, path in files:
        above = (by_folder[folder.name] for folder in place.parents if folder.name in by_folder)
        found[next(above, NO_CASE)].append(path)
    return found


def _select_for_run(found: FilesByCase, names: list[str]) -> FilesByCase:
    with_outputs = [name for name, paths in found.items() if _outputs(paths)]
    if not with_outputs:
        raise InputError(say("the upload has no file named like output_0_float16.bin (or .npy)"))
    if len(names) == 1 and with_outputs == [NO_CASE]:
        chosen = {names[0]: found[names[0]] + found[NO_CASE]}
    else:
        chosen = {name: found[name] for name in names if _outputs(found[name])}
    if not chosen:
        raise InputError(
            say(
                "no outputs lie in a folder named after a case of this run, such as {name}/. "
                "Upload an archive of such folders, or choose the one case that the files "
                "belong to",
                name=names[0],
            )
        )
    for name, paths in chosen.items():
        [(file, count)] = Counter(path.name for path in paths).most_common(1)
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


def _outputs(paths: list[Path]) -> list[Path]:
    return [path for path in paths if path.name.casefold().startswith("output")]
