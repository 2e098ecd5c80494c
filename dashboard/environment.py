"""Where an installation keeps its data, and the secret that is made for it."""

import os
from pathlib import Path

from django.core.management.utils import get_random_secret_key
from filelock import FileLock
from platformdirs import user_data_path


def prepare_home() -> Path:
    home = Path(os.environ.get("OPATLAS_HOME") or user_data_path("opatlas")).expanduser().resolve()
    # Traces and custom operators are confidential, so other local users stay out.
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    for folder in ("data", "files", "tmp"):
        (home / folder).mkdir(mode=0o700, exist_ok=True)
    return home


def stored_secret_key(folder: Path) -> str:
    path = folder / "secret_key"
    with FileLock(folder / "secret_key.lock"):
        if not path.exists() or not path.read_text():
            path.touch(mode=0o600)
            path.write_text(get_random_secret_key())
        return path.read_text()
