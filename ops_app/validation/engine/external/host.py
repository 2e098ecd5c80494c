"""Calls a user's function or a golden script, inside the interpreter that was named for it.

That interpreter has NumPy but no OpAtlas, so this file stands alone, and it runs on Python 3.8.
A message is JSON followed by the raw bytes of its tensors: no pickle crosses in either direction.
"""

from __future__ import annotations

import importlib.util
import inspect
import json
import os
import random
import signal
import struct
import sys
import time
import traceback
from contextlib import suppress
from functools import cached_property, lru_cache, partial
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

IDLE_SECONDS = 60
SIZES = struct.Struct("<QQ")  # of a message's JSON, and of its tensors
ALIGNMENT = 64
PLAIN = {str, int, float, bool, type(None)}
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
NOT_IN_NUMPY = {*EXTRA_DTYPES, "float8_e8m0fnu", "float4_e2m1fn", "complex32"}


# Messages. Both processes use this part.


class Stack:
    """An argument that differs from call to call: call `n` gets `layers[n]`."""

    def __init__(self, layers: Any) -> None:
        self.layers = layers


class Bits:
    """A tensor whose dtype NumPy may lack: an array of the same item size, and the dtype's name."""

    def __init__(self, array: Any, dtype: str) -> None:
        self.array = array
        self.dtype = dtype


def pack(value: Any) -> list[Any]:
    """The buffers of a message. It may hold tuples, complex numbers, any keys, and tensors."""
    buffers: list[Any] = []
    size = 0

    def encode(value: Any) -> Any:
        nonlocal size
        if isinstance(value, (np.ndarray, Bits)):
            bits = value if isinstance(value, Bits) else from_numpy(value)
            raw = np.ascontiguousarray(bits.array).reshape(-1).view(np.uint8)
            start, padding = size, -raw.size % ALIGNMENT
            buffers.extend((raw.data, bytes(padding)))
            size += raw.size + padding
            return {"tensor": [start, raw.size, bits.array.itemsize, bits.array.shape, bits.dtype]}
        if isinstance(value, list):
            return [each if type(each) in PLAIN else encode(each) for each in value]
        if isinstance(value, Stack):
            return {"stack": encode(value.layers)}
        if isinstance(value, dict):
            return {"dict": [encode(list(value)), encode(list(value.values()))]}
        if isinstance(value, tuple):
            return {"tuple": encode(list(value))}
        return {"complex": [value.real, value.imag]} if isinstance(value, complex) else value

    text = json.dumps(encode(value)).encode()
    text += b" " * (-len(text) % ALIGNMENT)
    message = [SIZES.pack(len(text), size), text, *buffers]
    buffers.clear()  # `encode` refers to itself, so it would hold them until a garbage collection
    return message


def unpack(fill: Callable[[memoryview], object], tensor_of: Callable[[Bits], Any]) -> Any:
    """Reads one message. `fill` reads until the buffer that it is given is full."""
    sizes = bytearray(SIZES.size)
    fill(memoryview(sizes))
    text_size, tensors_size = SIZES.unpack(sizes)
    body = np.empty(text_size + tensors_size, np.uint8)
    fill(body.data)

    def decode(tagged: dict[str, Any]) -> Any:
        [(tag, value)] = tagged.items()
        if tag == "tensor":
            start, size, item_size, shape, dtype = value
            raw = body[text_size + start : text_size + start + size]
            holder = f"i{item_size}" if item_size <= 8 else np.complex128
            return tensor_of(Bits(raw.view(holder).reshape(shape), dtype))
        if tag == "complex":
            return complex(*value)
        if tag == "dict":
            return dict(zip(*value))  # noqa: B905 - Python 3.8 has no `strict`
        return {"tuple": tuple, "stack": Stack}[tag](value)

    return json.loads(body[:text_size].tobytes(), object_hook=decode)


@lru_cache(maxsize=None)  # noqa: UP033 - Python 3.8 has no `cache`
def dtype_name(dtype: Any) -> str:
    """Cached, as NumPy takes longer over `dtype.name` than over a small operator."""
    return str(getattr(dtype, "name", dtype)).rpartition(".")[2]


def from_numpy(array: Any) -> Bits:
    return Bits(array, dtype_name(array.dtype))


# Frameworks


def scalar_type(name: str) -> Any:
    name = {"float8_e8m0fnu": "float8_e8m0", "float4_e2m1fn": "float4_e2m1"}.get(name, name)
    if name in NOT_IN_NUMPY:
        return getattr(import_module(EXTRA_DTYPES.get(name, "ml_dtypes")), name)
    return np.dtype(name).type


def to_numpy(bits: Bits) -> Any:
    return bits.array.view(scalar_type(bits.dtype))


def to_torch(bits: Bits) -> Any:
    torch = sys.modules.get("torch") or import_module("torch")
    if bits.dtype not in NOT_IN_NUMPY:
        return torch.from_numpy(bits.array.view(bits.dtype))
    integers = torch.from_numpy(bits.array.view(f"i{bits.array.itemsize}"))
    return integers.view(getattr(torch, bits.dtype))


def from_torch(tensor: Any) -> Bits:
    name = dtype_name(tensor.dtype)
    if name in NOT_IN_NUMPY:
        integer = getattr(sys.modules["torch"], f"int{8 * tensor.element_size()}")
        tensor = tensor.detach().cpu().view(integer)
    return Bits(tensor.numpy(force=True), name)


def tensors_in(value: Any) -> Iterator[Bits | None]:
    if isinstance(value, (list, tuple, dict)):
        for each in value.values() if isinstance(value, dict) else value:
            yield from tensors_in(each)
    elif value is None:
        yield None
    elif hasattr(value, "detach"):
        yield from_torch(value)
    else:
        array = np.asarray(value)
        if array.dtype.kind in "OSUMm":
            raise TypeError(f"it returned {value!r:.80}, which is no tensor of numbers")
        yield from_numpy(array)


def likely_frameworks(function: Any) -> list[str]:
    """Whether it takes PyTorch or NumPy tensors, the likelier first.

    Its annotations decide, or else the modules that it uses, or else those that its file imports.
    """
    function = inspect.unwrap(function)
    variables = getattr(function, "__globals__", {})

    def package(value: Any) -> str:
        name = value.__name__ if inspect.ismodule(value) else getattr(value, "__module__", None)
        return str(name).partition(".")[0]

    annotations = str(getattr(function, "__annotations__", "")).lower()
    names = getattr(getattr(function, "__code__", None), "co_names", ())
    used = " ".join(package(variables[name]) if name in variables else name for name in names)
    imported = " ".join(map(package, [function, *variables.values()]))
    for evidence in (annotations.replace("tensor", "torch"), used, imported):
        if "torch" in evidence:
            return ["torch", "numpy"]
        if "numpy" in evidence or "ndarray" in evidence:
            break
    return ["numpy", "torch"]


def stand_in_for_ttk() -> None:
    """A few scripts take dtype helpers from the vendor's kit, which needs a CANN installation."""
    if importlib.util.find_spec("ttk"):
        return
    helpers = ModuleType("ttk")
    vars(helpers).update(
        {f"numpy_{name}": partial(scalar_type, name) for name in EXTRA_DTYPES},
        numpy_to_torch_tensor=lambda array: to_torch(from_numpy(array)),
        torch_to_numpy_tensor=lambda tensor: to_numpy(from_torch(tensor)),
    )
    sys.modules.update(dict.fromkeys(("ttk", "ttk.utilities", "ttk.utilities.dtypes"), helpers))


# Calls


class Function:
    def __init__(self, function: Any) -> None:
        self.function = function
        self.frameworks = likely_frameworks(function)  # the one that worked, once one has

    @cached_property
    def parameters(self) -> Any:
        try:
            return inspect.signature(self.function).parameters
        except ValueError:  # a built-in function
            return {}

    @cached_property
    def positional_names(self) -> list[str]:
        return [each.name for each in self.parameters.values() if each.kind < each.VAR_POSITIONAL]

    def answer(self, request: dict[str, Any]) -> tuple[list[Bits | None], float]:
        """Its outputs, and the seconds that it took. The first error is the one raised."""
        if request["as_ttk"]:
            request["keywords"] = self._as_ttk_binds(len(request["arguments"]), request["keywords"])
        known = "torch" if request["device"] else request["framework"]
        frameworks = [known] if known else self.frameworks
        errors = []
        for framework in frameworks:
            # Calls may write to their inputs, so only the last can do without copies.
            copies = len(frameworks) > 1 or bool(request["layers"] or request["device"])
            try:
                answer = self._call_all(request, framework, copies)
            except Exception as error:
                errors.append(error)
            else:
                self.frameworks = [framework]
                return answer
        raise errors[0]

    def _call_all(
        self, request: dict[str, Any], framework: str, copies: bool
    ) -> tuple[list[Bits | None], float]:
        if not request["layers"]:
            outputs, seconds = self._call(request, framework, 0, copies)
            if request["device"]:  # the first call on a device also compiles and loads the kernel
                seconds = self._call(request, framework, 0, copies)[1]
            return outputs, seconds
        stacks: list[Bits | None] = []
        for layer in range(request["layers"]):
            outputs, seconds = self._call(request, framework, layer, copies)
            if request["layers"] == 1:
                return [each and Bits(each.array[None], each.dtype) for each in outputs], seconds
            stacks = stacks or [each and _room_for(each, request["layers"]) for each in outputs]
            for index, stack in enumerate(stacks):
                if stack:
                    output = outputs[index]
                    if not output or output.array.shape != stack.array.shape[1:]:
                        raise ValueError("its outputs change shape from call to call")
                    stack.array[layer] = output.array
        return stacks, seconds

    def _call(
        self, request: dict[str, Any], framework: str, layer: int, copies: bool
    ) -> tuple[list[Bits | None], float]:
        device = request["device"]
        synchronise = open_device(device) if device else int
        convert = to_torch if framework == "torch" else to_numpy

        def tensors(value: Any) -> Any:
            if isinstance(value, Stack):
                value = Bits(value.layers.array[layer, ...], value.layers.dtype)
            if isinstance(value, Bits):
                tensor = convert(Bits(value.array.copy(), value.dtype) if copies else value)
                return tensor.to(device) if device else tensor
            if isinstance(value, dict):
                return {key: tensors(each) for key, each in value.items()}
            return type(value)(map(tensors, value)) if isinstance(value, (list, tuple)) else value

        arguments, keywords = tensors(request["arguments"]), tensors(request["keywords"])
        seed_generators(request["seed"])
        synchronise()
        started = time.perf_counter()
        returned = self.function(*arguments, **keywords)
        synchronise()
        seconds = time.perf_counter() - started
        return list(tensors_in(returned)), seconds

    def _as_ttk_binds(self, given: int, keywords: dict[str, Any]) -> dict[str, Any]:
        """Drops the keywords that it does not take, and gives None for inputs that are left out."""
        names, parameters = self.positional_names, self.parameters
        takes_any = any(each.kind == each.VAR_KEYWORD for each in parameters.values())
        keywords = {
            name: value
            for name, value in keywords.items()
            if name not in names[:given] and (takes_any or name in parameters)
        }
        for name in names[given:]:
            if parameters[name].default is inspect.Parameter.empty:
                keywords.setdefault(name, None)
        return keywords


def _room_for(output: Bits, layers: int) -> Bits:
    return Bits(np.empty((layers, *output.array.shape), output.array.dtype), output.dtype)


def seed_generators(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed)
    if torch := sys.modules.get("torch"):
        torch.default_generator.manual_seed(seed)


def open_device(device: str) -> Any:
    """Makes a device such as "npu:1" usable, and returns a function that waits for its work."""
    kind = device.partition(":")[0]
    torch = import_module("torch")
    if kind == "npu":
        import_module("torch_npu")
    if kind == "cpu":
        return int
    backend = getattr(torch, kind)
    if kind != device:
        backend.set_device(device)
    return backend.synchronize


@lru_cache(maxsize=None)  # noqa: UP033
def load(file: str) -> ModuleType:
    sys.path.insert(0, os.path.dirname(file))  # noqa: PTH120 - pathlib is slow to import
    spec = importlib.util.spec_from_file_location(f"script_{len(sys.modules)}", file)
    assert spec is not None
    assert spec.loader is not None
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def look_up(file: str, name: str) -> Any:
    """With no file, the name starts with a package, as `torch.nn.functional.gelu` does."""
    parts = name.split(".")
    found: Any = load(file) if file else import_module(parts.pop(0))
    for part in parts:
        found = getattr(found, part, None)
    return found


@lru_cache(maxsize=None)  # noqa: UP033
def find(file: str, name: str) -> Function | None:
    found = look_up(file, name)
    return Function(found) if callable(found) else None


def answer(request: dict[str, Any]) -> dict[str, Any]:
    try:
        if "constant" in request:
            value = look_up(request["file"], request["name"])
            return {"value": json.loads(json.dumps(value, default=str, skipkeys=True))}
        function = find(request["file"], request["name"])
        if function is None:
            return {"value": None}
        if "arguments" not in request:
            return {"value": function.positional_names}
        return {"value": function.answer(request)}
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == request["file"]]
        if isinstance(error, SyntaxError) and error.filename == request["file"]:
            lines.append(error.lineno)
        return {"error": f"{type(error).__name__}: {error}", "line": lines[-1] if lines else None}


def in_fork(work: Callable[[], None]) -> None:
    """A fork isolates each call, while the frameworks are still imported only once."""
    if (fork := os.fork()) == 0:
        try:
            work()
            os._exit(0)
        finally:
            os._exit(1)
    status = os.waitpid(fork, 0)[1]
    if os.WIFSIGNALED(status):
        os.kill(os.getpid(), os.WTERMSIG(status))  # die of the same signal
    if status:
        sys.exit(os.WEXITSTATUS(status))


def serve(frameworks: list[str]) -> None:
    # What a function reads or prints must not be taken from, or for, a message.
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb", 2**17)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    del sys.path[0]  # this folder's modules must not shadow a script's
    stand_in_for_ttk()
    for name in frameworks:
        with suppress(ImportError):  # the script may do without, or will say so itself
            import_module(name)
    sys.dont_write_bytecode = True  # the checkout is not ours to write in

    def reply(request: dict[str, Any]) -> None:
        answers.writelines(pack(answer(request)))
        answers.flush()

    while requests.peek(1):
        signal.alarm(0)
        request = unpack(requests.readinto, lambda bits: bits)
        if request["isolated"]:
            in_fork(partial(reply, request))
        else:
            reply(request)
        del request
        signal.alarm(IDLE_SECONDS)


if __name__ == "__main__":
    serve(sys.argv[1:])
