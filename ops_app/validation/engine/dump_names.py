"""The names of dumped tensors, as OpAtlas writes them and as each version of TTK does.

<case>/output_0_float16.bin        OpAtlas, and TTK's prepared data
<case>/output_dyn_0_float16.bin    TTK, with the mode in which it ran the kernel
<case>_dyn_output_0.npy            TTK before that, with all cases in one folder
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path, PurePath
from typing import NamedTuple

from dashboard.files.text import digest_of

MAX_FOLDER_NAME = 120
NO_CASE = ""
# Of the files that TTK dumps for one tensor, the first in this order is read.
MODES = ("", "tensor", "dyn", "cst", "bin", "geir", "dynamic", "const", "eager", "fail")

_MODE = "|".join(filter(None, MODES))
_NAME = re.compile(
    rf"(?:({_MODE})_)?(input|output|golden|third)(?:_({_MODE}))?_(\d{{1,4}})(?:_.*)?\.(?:bin|npy)",
    re.IGNORECASE,
)

FilesByCase = dict[str, list[tuple[str, Path]]]  # each file with its name in the case's folder


class DumpName(NamedTuple):
    role: str
    index: int  # type: ignore[assignment]  # it hides tuple.index
    rank: int  # of its mode


def read_name(name: str) -> DumpName | None:
    """For a file in a case's own folder."""
    if found := _NAME.fullmatch(name):
        mode = (found[1] or found[3] or "").lower()
        return DumpName(found[2].lower(), int(found[4]), MODES.index(mode))
    return None


def folder_name(case_name: str) -> str:
    """The name itself where that is safe; otherwise a safe form of it, with a hash."""
    safe = re.sub(r"[^A-Za-z0-9_.-]", "_", case_name)[:MAX_FOLDER_NAME]
    if safe == case_name and safe.strip("."):
        return safe
    digest = digest_of(case_name.encode())[:12]
    return f"{safe[: MAX_FOLDER_NAME - 13]}-{digest}"


def labels_of(prefixes: Mapping[str, str]) -> dict[str, str]:
    """The case that each name of a folder, or start of a file's name, stands for.

    `prefixes` has each case's `dump_file_prefix`, which TTK uses in place of its name, or "".
    """
    own = {label: case for case in prefixes for label in (folder_name(case), case)}
    given = {
        label: case
        for case, each in prefixes.items()
        if each
        for label in (folder_name(each), each)
    }
    return given | own


def by_case(files: Iterable[tuple[PurePath, Path]], labels: Mapping[str, str]) -> FilesByCase:
    """A file belongs to the case that its name starts with, or else to the nearest such folder."""
    found: FilesByCase = defaultdict(list)
    for place, path in files:
        if split := _split(place.name, labels):
            found[split[0]].append((split[1], path))
        elif read_name(place.name):
            above = (labels[folder.name] for folder in place.parents if folder.name in labels)
            found[next(above, NO_CASE)].append((place.name, path))
    return found


def _split(name: str, labels: Mapping[str, str]) -> tuple[str, str] | None:
    """The case, and the rest of the name. The longest name of a case wins."""
    start = name
    while start := start.rpartition("_")[0]:
        if start in labels and read_name(rest := name[len(start) + 1 :]):
            return labels[start], rest
    return None
