"""One process's file: a JSON array on each line, written at once, so that a crash loses none."""

from __future__ import annotations

import json
import os
import tempfile
from itertools import count
from pathlib import Path
from typing import Any

import torch

FORMAT = 1


class Journal:
    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._file: tuple[int, str] | None = None  # made late: a launcher calls no operator
        self._numbers = count()

    def add(self, *fields: Any) -> None:
        self.write(json.dumps(fields, ensure_ascii=False))

    def define(self, tag: str, *fields: Any) -> int:
        """Returns the number by which later lines refer to this one."""
        number = next(self._numbers)
        self.add(tag, number, *fields)
        return number

    def write(self, line: str) -> None:
        if self._file is None:
            self._file = tempfile.mkstemp(prefix=f"{os.getpid():010}-", dir=self._folder)
            self.add("opatlas recording", FORMAT, torch.__version__, os.environ.get("RANK", ""))
        os.write(self._file[0], f"{line}\n".encode(errors="replace"))

    def discard(self) -> None:
        if self._file:
            Path(self._file[1]).unlink()
