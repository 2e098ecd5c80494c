"""Folders of tensors, stored and handed out as zip archives."""

from pathlib import Path
from zipfile import ZipFile

from django.core.files.storage import default_storage
from django.http import FileResponse, Http404

from dashboard.files.text import printable
from dashboard.storage import scratch_folder, store_content


def store_archive(folder: str, content: Path) -> str:
    """Not compressed: random values hardly shrink, and trying takes longer than the case."""
    with scratch_folder() as scratch, (scratch / "tensors.zip").open("w+b") as file:
        with ZipFile(file, "w") as archive:
            for path in sorted(content.rglob("*")):
                archive.write(path, path.relative_to(content))
        return store_content(folder, file, ".zip")


def download_archive(name: str, title: str) -> FileResponse:
    if not (name and default_storage.exists(name)):
        raise Http404
    filename = printable(title) + ".zip"
    return FileResponse(default_storage.open(name), as_attachment=True, filename=filename)
