"""Sorts an upload of device outputs into one stored folder for each case."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from django.core.files import File
from django.core.files.storage import default_storage

from dashboard.files.archives import is_archive, unpack
from dashboard.files.problems import InputError
from dashboard.progress import Progress
from dashboard.storage import delete_folder, local_folder, scratch_folder
from ops_app.validation.models import Run

TENSOR_FILE = re.compile(r"(input|output|golden|third)_\d.*\.(bin|npy)", re.IGNORECASE)


def dumps_folder(run: Run, case_folder: str = "") -> str:
    return f"{run.folder}/dumps/{case_folder}".rstrip("/")


def sort_dumps(run: Run, upload: str, progress: Progress) -> set[str]:
    """Gives the names of the cases that have outputs."""
    from ops_app.validation.engine.folders import folder_name  # it imports NumPy

    names = list(run.results.values_list("name", flat=True))
    by_folder = {folder: name for name in names for folder in (folder_name(name), name)}
    delete_folder(dumps_folder(run))  # of an earlier attempt
    with local_folder(upload) as uploaded, scratch_folder() as scratch:
        files = list(_tensor_files(uploaded, scratch))
        found = _by_case(files, by_folder, names)
        for done, (name, paths) in enumerate(found.items()):
            progress(done, len(found), name)
            for path in paths:
                with path.open("rb") as content:
                    folder = dumps_folder(run, folder_name(name))
                    default_storage.save(f"{folder}/{path.name}", File(content))
    return set(found)


def _tensor_files(uploaded: Path, scratch: Path) -> Iterator[Path]:
    for path in sorted(uploaded.glob("*")):
        # By name first: a tensor of zeros looks like an empty tar archive.
        if TENSOR_FILE.fullmatch(path.name):
            yield path
        elif is_archive(path):
            unpack(path, scratch / path.name, path.name)
    yield from (
        p for p in sorted(scratch.rglob("*")) if TENSOR_FILE.fullmatch(p.name) and p.is_file()
    )


def _by_case(
    files: list[Path], by_folder: dict[str, str], names: list[str]
) -> dict[str, list[Path]]:
    folders = defaultdict(list)
    for path in files:
        folders[path.parent].append(path)
    with_outputs = [
        folder
        for folder, paths in folders.items()
        if any(path.name.casefold().startswith("output") for path in paths)
    ]
    if not with_outputs:
        raise InputError("the upload has no file named like output_0_float16.bin (or .npy)")
    found: dict[str, list[Path]] = {}
    for folder in with_outputs:
        name = by_folder.get(folder.name)
        if name and found.setdefault(name, folders[folder]) is not folders[folder]:
            raise InputError(f"the upload has two folders with outputs of the case {name}")
    if not found and len(names) == len(with_outputs) == 1:
        return {names[0]: folders[with_outputs[0]]}
    if not found:
        raise InputError(
            f"no outputs lie in a folder named after a case, such as {names[0]}/. "
            "Upload an archive of such folders, or choose the one case that the files belong to"
        )
    return found
