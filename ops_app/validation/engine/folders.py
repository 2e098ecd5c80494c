"""A case's data folder in TTK's form: `<case>/<role>_<index>_<dtype>[__shape_AxB].{bin,npy}`."""

import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePath
from typing import Literal

from dashboard.files.problems import InputError
from dashboard.phrases import say
from ops_app.validation.engine.cases import Case
from ops_app.validation.engine.dump_names import (
    NO_CASE,
    DumpName,
    by_case,
    folder_name,
    labels_of,
    read_name,
)
from ops_app.validation.engine.formats import check_size, shape_text
from ops_app.validation.engine.tensor_files import is_npy, open_tensor, read_label
from ops_app.validation.engine.tensors import Tensor, format_of, to_bytes

Role = Literal["input", "golden", "output", "third"]


def find_files(folder: Path, role: Role) -> dict[int, Path]:
    """By index. Where TTK ran a kernel in several modes, all are from the first of these."""
    listing = _listing(folder, role)
    first_mode = min((name.rank for name, _path in listing), default=0)
    found: dict[int, Path] = {}
    for name, path in listing:
        if name.rank == first_mode and found.setdefault(name.index, path) != path:
            raise InputError(
                say(
                    "{first} and {second} are both {role} {index}",
                    first=found[name.index].name,
                    second=path.name,
                    role=role,
                    index=name.index,
                )
            )
    return found


@contextmanager
def case_folders(root: Path, cases: Sequence[Case]) -> Iterator[Path]:
    """A folder with a data folder for each case: `root` itself, or else links to TTK's dumps."""
    prefixes = {case.name: case.other_cells.get("dump_file_prefix", "") for case in cases}
    labels = labels_of(prefixes)
    loose = [(PurePath(path.name), path) for path in root.iterdir() if path.is_file()]
    files = {case: found for case, found in by_case(loose, labels).items() if case != NO_CASE}
    if not files and not any(prefixes.values()):
        yield root
        return
    for folder in root.iterdir():
        if folder.name in labels and folder.is_dir():
            inside = [(path.name, path) for path in folder.iterdir()]
            files[labels[folder.name]] = inside + files.get(labels[folder.name], [])
    with tempfile.TemporaryDirectory() as links:
        for case, found in files.items():
            folder = Path(links, folder_name(case))
            folder.mkdir()
            for name, path in found:
                if (folder / name).is_symlink():
                    raise InputError(
                        say(
                            "there are two files named {file} for the case {name}",
                            file=name,
                            name=case,
                        ),
                        str(root),
                    )
                (folder / name).symlink_to(path.absolute())
        yield Path(links)


def marks_absence(path: Path) -> bool:
    return path.stem.casefold().endswith("_none")


def read_inputs(folder: Path) -> list[Tensor | None]:
    """Reads the inputs by their file names alone, with no case to describe them."""
    files = find_files(folder, "input")
    if not files:
        raise InputError(
            say("holds no file named like input_0_float16__shape_8x256.bin"), str(folder)
        )
    paths = [files.get(index) for index in range(max(files) + 1)]
    stored = [open_tensor(path) if path and not marks_absence(path) else None for path in paths]
    check_size(sum(each.size * each.dtype.itemsize for each in stored if each), say("the inputs"))
    return [each.load() if each else None for each in stored]


def shapeless_inputs(folder: Path) -> list[str]:
    """The names of raw input files that state no shape, and so are read as one axis."""
    raw = (path for path in find_files(folder, "input").values() if not is_npy(path))
    return [path.name for path in raw if not marks_absence(path) and read_label(path).shape is None]


def write_tensors(
    folder: Path, role: Role, tensors: Mapping[int, Tensor | None], *, shaped: bool = True
) -> list[Path]:
    """Replaces the folder's `.bin` files of that role, once all the new ones are written.

    TTK wants the shape in a golden's name, and not in an input's.
    """
    folder.mkdir(parents=True, exist_ok=True)
    names = []
    with tempfile.TemporaryDirectory(dir=folder, prefix=".") as staging:
        for index, tensor in tensors.items():
            names.append(f"{role}_{index}_{_description(tensor, shaped)}.bin")
            Path(staging, names[-1]).write_bytes(b"" if tensor is None else to_bytes(tensor).data)
        for _, stale in _listing(folder, role):
            if stale.suffix == ".bin":
                stale.unlink()
        return [Path(staging, name).replace(folder / name) for name in names]


def _description(tensor: Tensor | None, shaped: bool) -> str:
    if tensor is None:
        return "none"
    dtype = format_of(tensor.dtype).name
    return f"{dtype}__shape_{shape_text(tensor.shape)}" if shaped else dtype


def _listing(folder: Path, role: Role) -> list[tuple[DumpName, Path]]:
    paths = sorted(folder.iterdir()) if folder.is_dir() else []
    named = ((read_name(path.name), path) for path in paths if path.is_file())
    return [(name, path) for name, path in named if name and name.role == role]
