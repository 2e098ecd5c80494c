"""Records a program's PyTorch calls. `traces_app.engine.journal` reads what it writes.

It runs in the user's interpreter, so it needs only torch, and works from Python 3.9 on.
"""

from __future__ import annotations

import os
import sys
from importlib import import_module
from importlib.util import find_spec
from typing import Any

SETTINGS = "OPATLAS_RECORD"  # the steps to skip, the steps to record or 0, and a folder


def record_once_torch_is_imported() -> None:
    if SETTINGS not in os.environ:
        return
    if "torch" in sys.modules:
        _start()
    else:
        sys.meta_path.insert(0, _TorchFinder())


class _TorchFinder:
    """Leaves the import to the program, which may first set variables that torch reads."""

    is_searching = False

    def find_spec(self, name: str, path: object = None, target: object = None) -> Any:
        if name != "torch" or self.is_searching:
            return None
        self.is_searching = True
        try:
            spec: Any = find_spec(name)
        finally:
            self.is_searching = False
        if spec and spec.loader:
            load = spec.loader.exec_module

            def load_and_record(module: Any) -> None:
                load(module)
                if module.__name__ == name and self in sys.meta_path:
                    sys.meta_path.remove(self)
                    _start()

            spec.loader.exec_module = load_and_record
        return spec


def _start() -> None:
    try:
        skip, steps, folder = os.environ[SETTINGS].split(" ", 2)
        import_module(".recorder", __name__).Recorder(folder, int(skip), int(steps)).start()
    except Exception as error:  # the program must run all the same
        version = getattr(sys.modules["torch"], "__version__", "?")
        warn(f"cannot record with torch {version} ({error!r}). It needs 2.4 or later.")


def warn(message: str) -> None:
    sys.stderr.write(f"opatlas record: {message}\n")
