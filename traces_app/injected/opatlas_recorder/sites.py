"""Finds the line that made a call, as `traces_app.engine.callsites` does in a profiler's stack."""

from __future__ import annotations

import os
import re
import sys
import sysconfig
from functools import cache
from pathlib import Path
from types import FrameType

import torch

HIDDEN, LIBRARY, OWN = range(3)
Site = tuple[tuple[str, int, str], ...]  # the frame to change, and the user's own that led there

INSTALLED = re.compile(r"(?:site|dist)-packages[/\\]")
FRAMEWORK = re.compile(rf"{INSTALLED.pattern}torch_npu[/\\]")
HIDDEN_FOLDERS = tuple(f"{Path(file).parent}{os.sep}" for file in (torch.__file__, __file__))
STANDARD_LIBRARY = (sysconfig.get_path("stdlib") + os.sep, "<frozen")


def current_site() -> Site:
    site: Site = ()
    frame: FrameType | None = sys._getframe(1)
    while frame:
        code = frame.f_code
        kind = _kind_of(code.co_filename)
        if kind == OWN or (kind == LIBRARY and not site):
            site += ((code.co_filename, frame.f_lineno or 0, code.co_name),)
            if kind == OWN:
                break
        frame = frame.f_back
    return site


@cache
def _kind_of(file: str) -> int:
    if file.startswith(HIDDEN_FOLDERS) or FRAMEWORK.search(file):
        return HIDDEN
    if INSTALLED.search(file):
        return LIBRARY
    return HIDDEN if file.startswith(STANDARD_LIBRARY) else OWN
