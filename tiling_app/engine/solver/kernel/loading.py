"""Loads the compiled search from disk. Importing Numba would take longer than a whole `tile`."""

import hashlib
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from ctypes import CFUNCTYPE, POINTER, c_int64
from functools import cache
from pathlib import Path

import llvmlite
import llvmlite.binding as llvm

from dashboard.files.problems import InputError
from dashboard.files.writing import write_whole
from tiling_app.engine.solver.kernel.state import State

SOURCES = Path(__file__).parent
SYMBOL = "advance"


@cache
def compiled_search() -> Callable[[State], int]:
    """`rounds.advance`. If no folder has it, it is compiled first, which takes seconds."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    builder = llvm.JITLibraryBuilder().add_object_img(_object_code()).add_current_process()
    engine = llvm.create_lljit_compiler()
    library = builder.export_symbol(SYMBOL).link(engine, "solver")
    function = CFUNCTYPE(c_int64, POINTER(State))(library[SYMBOL])
    vars(function)["owners"] = library, engine  # the code is unloaded when they are collected
    return function


def _object_code() -> bytes:
    name = f"search-{_fingerprint()}.o"
    for folder in _cache_folders():
        with suppress(OSError):
            return (folder / name).read_bytes()

    code = _compile()
    for folder in _cache_folders():
        with suppress(OSError, InputError):
            folder.mkdir(parents=True, exist_ok=True)
            write_whole(folder / name, code)
            break
    return code


def _compile() -> bytes:
    """In a process of its own, as Numba's options are global.

    Numba would optimise each function again in every caller, so that is done once, at the end.
    """
    import subprocess  # slow to import

    command = [sys.executable, "-P", "-m", __package__]
    options = {"NUMBA_OPT": "0", "NUMBA_DISABLE_JIT": "0", "PYTHONPATH": os.pathsep.join(sys.path)}
    return subprocess.check_output(command, env=os.environ | options)


def _cache_folders() -> Iterator[Path]:
    yield SOURCES / "__pycache__"

    from platformdirs import user_cache_path  # slow to import

    yield user_cache_path("opatlas")


def _fingerprint() -> str:
    """Of all that the code depends on. Machines that share a folder may differ in processor."""
    target = (llvmlite.__version__, llvm.get_process_triple(), llvm.get_host_cpu_features())
    sources = (path.read_bytes() for path in sorted(SOURCES.glob("*.py")))
    return hashlib.sha256(repr(target).encode() + b"".join(sources)).hexdigest()[:16]
