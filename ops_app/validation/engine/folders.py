"""A case's data folder in TTK's form: `<case>/<role>_<index>_<dtype>[__shape_AxB].{bin,npy}`."""

import re
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Literal

from dashboard.files.problems import InputError
from dashboard.files.text import digest_of
from dashboard.phrases import say
from ops_app.validation.engine.formats import check_size, shape_text
from ops_app.validation.engine.tensor_files import is_npy, open_tensor, read_label
from ops_app.validation.engine.tensors import Tensor, format_of, to_bytes

Role = Literal["input", "golden", "output", "third"]

MAX_FOLDER_NAME = 120
_FILE_NAME = re.compile(r"([a-z]+)_(\d{1,4})(?:_.*)?\.(?:bin|npy)", re.IGNORECASE)


def folder_name(case_name: str) -> str:
    """The name itself where that is safe; otherwise a safe form of it, with a hash."""
    safe = re.sub(r"[^A-Za-z0-9_.-]", "_", case_name)[:MAX_FOLDER_NAME]
    if safe == case_name and safe.strip("."):
        return safe
    digest = digest_of(case_name.encode())[:12]
    return f"{safe[: MAX_FOLDER_NAME - 13]}-{digest}"


def find_files(folder: Path, role: Role) -> dict[int, Path]:
    found: dict[int, Path] = {}
    for index, path in _listing(folder, role):
        if index in found:
            raise InputError(
                say(
                    "{first} and {second} are both {role} {index}",
                    first=found[index].name,
                    second=path.name,
                    role=role,
                    index=index,
                )
            )
        found[index] = path
    return found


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


def _listing(folder: Path, role: Role) -> list[tuple[int, Path]]:
    paths = sorted(folder.iterdir()) if folder.is_dir() else []
    matches = ((_FILE_NAME.fullmatch(path.name), path) for path in paths if path.is_file())
    return [(int(name[2]), path) for name, path in matches if name and name[1].casefold() == role]
