"""Folders of tensors, stored as zip archives."""

from pathlib import Path
from zipfile import ZipFile

from dashboard.storage import scratch_folder, store_content


def store_archive(folder: str, content: Path) -> str:
    """Returns the stored name. It is not compressed, as random values hardly shrink."""
    with scratch_folder() as scratch, (scratch / "tensors.zip").open("w+b") as file:
        with ZipFile(file, "w") as archive:
            for path in sorted(
                content.rglob("*")
            ):  # not `walk`: a case's name may start with a dot
                archive.write(path, path.relative_to(content))
        return store_content(folder, file, ".zip")
