"""Calls a golden script's functions, inside the interpreter that was registered for it.

That interpreter has NumPy but no OpAtlas, so this file stands alone. Requests and answers are
lines of JSON, and tensors are raw files: no pickle crosses in either direction.
"""

import importlib.util
import inspect
import json
import os
import random
import signal
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any, TextIO
from uuid import uuid4

import numpy as np

IDLE_SECONDS = 60
EXTRA_DTYPES = {
    "bfloat16": "ml_dtypes",
    "float8_e4m3fn": "ml_dtypes",
    "float8_e5m2": "ml_dtypes",
    "int4": "ml_dtypes",
    "float4_e1m2": "en_dtypes",
    "float4_e2m1": "en_dtypes",
    "float8_e8m0": "en_dtypes",
    "hifloat8": "en_dtypes",
}


def encode(value: Any, folder: Path) -> Any:
    """Encodes what JSON lacks: tuples, complex numbers, non-text keys, and tensors (as files)."""
    if isinstance(value, np.ndarray):
        path = folder / uuid4().hex
        np.ascontiguousarray(value).reshape(-1).view(np.uint8).tofile(path)
        return {"file": str(path), "dtype": value.dtype.name, "shape": value.shape}
    if isinstance(value, dict):
        return {"dict": [encode(list(pair), folder) for pair in value.items()]}
    if isinstance(value, tuple):
        return {"tuple": encode(list(value), folder)}
    if isinstance(value, complex):
        return {"complex": [value.real, value.imag]}
    return [encode(each, folder) for each in value] if isinstance(value, list) else value


def decode(value: Any, dtype_named: Callable[[str], Any]) -> Any:
    match value:
        case {"file": file, "dtype": dtype, "shape": shape}:
            return np.fromfile(file, np.uint8).view(dtype_named(dtype)).reshape(shape)
        case {"dict": pairs}:
            return dict(decode(pairs, dtype_named))
        case {"tuple": items}:
            return tuple(decode(items, dtype_named))
        case {"complex": parts}:
            return complex(*parts)
        case list():
            return [decode(each, dtype_named) for each in value]
    return value


def scalar_type(name: str) -> Any:
    name = {"float8_e8m0fnu": "float8_e8m0", "float4_e2m1fn": "float4_e2m1"}.get(name, name)
    if name in EXTRA_DTYPES:
        return getattr(import_module(EXTRA_DTYPES[name]), name)
    return np.dtype(name).type


def to_torch(array: Any) -> Any:
    torch = import_module("torch")
    if array.dtype.name not in EXTRA_DTYPES:
        return torch.from_numpy(array)
    bits = torch.from_numpy(array.view(f"i{array.itemsize}"))
    return bits.view(getattr(torch, array.dtype.name))


def from_torch(tensor: Any) -> Any:
    tensor, name = tensor.detach().resolve_conj(), str(tensor.dtype).removeprefix("torch.")
    if name not in EXTRA_DTYPES:
        return tensor.numpy()
    bits = getattr(import_module("torch"), f"int{8 * tensor.element_size()}")
    return tensor.view(bits).numpy().view(scalar_type(name))


def stand_in_for_ttk() -> None:
    """A few scripts take dtype helpers from the vendor's kit, which needs a CANN installation."""
    if importlib.util.find_spec("ttk"):
        return
    helpers = ModuleType("ttk")
    vars(helpers).update(
        {f"numpy_{name}": partial(scalar_type, name) for name in EXTRA_DTYPES},
        numpy_to_torch_tensor=to_torch,
        torch_to_numpy_tensor=from_torch,
    )
    sys.modules.update(dict.fromkeys(("ttk", "ttk.utilities", "ttk.utilities.dtypes"), helpers))


def load(file: str) -> ModuleType:
    sys.path.insert(0, str(Path(file).parent))
    spec = importlib.util.spec_from_file_location(f"script_{uuid4().hex}", file)
    assert spec is not None
    assert spec.loader is not None
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def find(file: str, name: str) -> Any:
    found: Any = load(file)
    for part in name.split("."):
        found = getattr(found, part, None)
    return found if callable(found) else None


def positional_names(function: Any) -> list[str]:
    parameters = inspect.signature(function).parameters.values()
    return [each.name for each in parameters if each.kind < each.VAR_POSITIONAL]


def call(function: Any, arguments: list[Any], keywords: dict[str, Any], seed: int) -> list[Any]:
    parameters = inspect.signature(function).parameters
    names = positional_names(function)
    takes_any = any(each.kind == each.VAR_KEYWORD for each in parameters.values())
    keywords = {
        name: value
        for name, value in keywords.items()
        if name not in names[: len(arguments)] and (takes_any or name in parameters)
    }
    for name in names[len(arguments) :]:  # optional inputs that the case does not list
        if parameters[name].default is inspect.Parameter.empty:
            keywords.setdefault(name, None)
    random.seed(seed)
    np.random.seed(seed)
    if torch := sys.modules.get("torch"):
        torch.manual_seed(seed)
    return list(tensors_in(function(*arguments, **keywords)))


def tensors_in(value: Any) -> Iterator[Any]:
    if isinstance(value, list | tuple):
        for each in value:
            yield from tensors_in(each)
    elif value is None:
        yield None
    else:
        array = from_torch(value) if hasattr(value, "detach") else np.asarray(value)
        if array.dtype.kind in "OSU":
            raise TypeError(f"it returned {value!r:.80}, which is no tensor of numbers")
        yield array


def answer(request: dict[str, Any]) -> dict[str, Any]:
    try:
        function = find(request["file"], request["name"])
        if "arguments" not in request:
            return {"value": function and positional_names(function)}
        arguments, keywords = decode([request["arguments"], request["keywords"]], scalar_type)
        tensors = call(function, arguments, keywords, request["seed"])
        return {"value": encode(tensors, Path(request["folder"]))}
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == request["file"]]
        return {"error": f"{type(error).__name__}: {error}", "line": lines[-1] if lines else None}


def answer_in_fork(request: dict[str, Any], answers: TextIO) -> None:
    """A fork isolates each case, while the frameworks are still imported only once."""
    if (fork := os.fork()) == 0:
        try:
            print(json.dumps(answer(request)), file=answers, flush=True)
            os._exit(0)
        finally:
            os._exit(1)
    if status := os.waitstatus_to_exitcode(os.waitpid(fork, 0)[1]):
        if status < 0:
            os.kill(os.getpid(), -status)  # die of the same signal
        sys.exit(status)


def serve(frameworks: list[str]) -> None:
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # what a script prints must not pass for an answer
    del sys.path[0]  # this folder's modules must not shadow a script's
    stand_in_for_ttk()
    for name in frameworks:
        with suppress(ImportError):  # the script may do without, or will say so itself
            import_module(name)
    sys.dont_write_bytecode = True  # the checkout is not ours to write in
    for line in sys.stdin:
        signal.alarm(0)
        answer_in_fork(json.loads(line), answers)
        signal.alarm(IDLE_SECONDS)


if __name__ == "__main__":
    serve(sys.argv[1:])
