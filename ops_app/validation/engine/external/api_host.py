"""Calls the references of aclnn APIs, inside the interpreter that was registered for them.

`host` loads this file as it would a golden script, so it too stands alone. The vendor's
executors import the package `atk`, which is not public. What a golden needs of it is here.
"""

import builtins
import inspect
import sys
from collections.abc import Callable, Iterator
from functools import cache, reduce
from importlib import import_module
from numbers import Number
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np

host: Any = sys.modules["__main__"]
torch: Any = import_module("torch")


class Unused:
    """Any part of `atk` that only a run on a device needs."""

    def __getattr__(self, name: str) -> "Unused":
        return self

    def __call__(self, *args: Any, **kwargs: Any) -> "Unused":
        return self

    def __mro_entries__(self, bases: object) -> tuple[()]:
        return ()


class Missing(Unused):
    """A module that is not installed. Many executors import torch_npu, but need none on a CPU."""

    def __init__(self, error: ImportError) -> None:
        self._error = error

    def __call__(self, *args: Any, **kwargs: Any) -> Unused:
        raise self._error

    __version__ = property(__call__)


class BaseApi:
    """The base class of executors. By itself, it calls the torch function that a case names."""

    device, device_id, output = "cpu", 0, None

    def __init__(self, task_result: Any) -> None:
        self.task_result = task_result
        self.api_name = task_result.case_config.name

    def init_by_input_data(self, input_data: Any) -> None:
        pass

    def __call__(self, input_data: Any, with_output: bool = False) -> Any:
        function = reduce(getattr, self.api_name.split(".")[1:], torch)
        return function(*input_data.args, **input_data.kwargs)

    def change_data_dtype(self, data: Any, source: Any, target: Any) -> Any:
        def cast(value: Any) -> Any:
            return value.to(target) if getattr(value, "dtype", None) == source else value

        return map_leaves(cast, data)


class Atk(Unused):
    """Stands for every module of `atk`."""

    __all__ = ("AclDataType", "AclFormat", "AclTensor", "AclTensorStruct")
    BaseApi = FunctionApi = BaseApi
    InputDataset = SimpleNamespace

    def __init__(self) -> None:
        self.executors: dict[str, Any] = {}

    def register(self, name: str) -> Callable[[Any], Any]:
        return lambda executor: self.executors.setdefault(name, executor)


@cache
def load_executor(file: str, name: str) -> Any:
    atk = Atk()

    def import_or_stand_in(module: str, *args: Any, **kwargs: Any) -> Any:
        if module.partition(".")[0] == "atk":
            return atk
        try:
            return builtins.__import__(module, *args, **kwargs)
        except ModuleNotFoundError as error:
            return Missing(error)

    sys.path.insert(0, str(Path(file).parent))
    names = vars(builtins) | {"__import__": import_or_stand_in}
    module = {"__builtins__": names, "__file__": file, "__name__": __name__}
    exec(compile(Path(file).read_bytes(), file, "exec"), module)
    return atk.executors[name]


def map_leaves(function: Callable[[Any], Any], value: Any) -> Any:
    if isinstance(value, dict):
        return {key: map_leaves(function, each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(map_leaves(function, each) for each in value)
    return function(value)


def as_torch(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return host.to_torch(host.from_numpy(value.copy()))
    if isinstance(value, str) and value.startswith("torch."):
        dtype = vars(torch).get(value.removeprefix("torch."))
        return dtype if isinstance(dtype, torch.dtype) else value
    return value


def golden(**request: Any) -> Any:
    """Returns the goldens, or with `prepares` the inputs, as the script has made them valid."""
    return run_executor(**request) if "registered_as" in request else run_ttk_function(**request)


def run_executor(
    values: dict[str, Any],
    file: str,
    registered_as: str,
    function: str,
    positional: list[str],
    case_id: int,
    prepares: bool,
) -> Any:
    executor_class = load_executor(file, registered_as) if registered_as else BaseApi
    executor = executor_class(
        SimpleNamespace(case_config=SimpleNamespace(id=case_id, name=function))
    )
    named = map_leaves(as_torch, values)
    data = SimpleNamespace(args=[named.pop(name) for name in positional], kwargs=named)
    executor.init_by_input_data(data)
    initialised = dict(zip(positional, data.args, strict=False)) | data.kwargs
    for name, value in values.items():
        check_unchanged(name, value, initialised.get(name))
    pairs = [
        pair for name in values for pair in paired_tensors(values[name], initialised.get(name))
    ]
    if prepares:
        return [given if tensor is None else tensor for given, tensor in pairs]
    for given, tensor in pairs:  # the goldens must be of the very inputs that the device gets
        if tensor is not None:
            tensor.detach().copy_(as_torch(given))
    return executor(data, with_output=True)


def check_unchanged(name: str, given: Any, changed: Any) -> None:
    """A device is run with the case's own shapes and attributes, so the goldens must be too."""
    if isinstance(given, np.ndarray):
        shape = tuple(changed.shape) if torch.is_tensor(changed) else None
        if given.size and shape != given.shape:
            raise ValueError(f"the executor gives {name} the shape {shape}, unlike the case")
    elif is_numeric(given) and is_numeric(changed):
        is_alike = np.shape(given) == np.shape(changed)
        if not (is_alike and np.allclose(given, changed, rtol=1e-6, atol=0, equal_nan=True)):
            raise ValueError(f"the executor sets {name} to {changed}, unlike the case")


def is_numeric(value: Any) -> bool:
    items = value if isinstance(value, list | tuple) else [value]
    return all(isinstance(each, Number) for each in items)


def paired_tensors(given: Any, changed: Any) -> Iterator[tuple[Any, Any]]:
    """Each given array, with the tensor that has taken its place if that has the same shape."""
    if isinstance(given, list):
        is_alike = isinstance(changed, list | tuple) and len(changed) == len(given)
        for index, each in enumerate(given):
            yield from paired_tensors(each, changed[index] if is_alike else None)
    elif isinstance(given, np.ndarray):
        is_alike = torch.is_tensor(changed) and changed.shape == given.shape
        yield given, changed if is_alike else None


def run_ttk_function(
    tensors: Any, is_input: Any, file: str, name: str, attributes: dict[str, Any], prepares: bool
) -> Any:
    """Its parameters are those of the API in C: inputs, attributes and outputs, in any order."""
    found = host.find(file, name)
    if found is None and prepares:
        return []
    if found is None:
        raise NameError(f"there is no function {name}")
    try:
        tensors, use_torch = map_leaves(as_torch, tensors), True
    except AttributeError:  # a dtype that torch lacks
        use_torch = False
    keywords = {**attributes, "use_torch": use_torch}
    remaining = iter(tensors)
    arguments = []
    for each in found.positional_names:
        default = found.parameters[each].default
        is_value = each in attributes or default not in (None, inspect.Parameter.empty)
        arguments.append(keywords.pop(each, default) if is_value else next(remaining, None))
    if not any(each.kind == each.VAR_KEYWORD for each in found.parameters.values()):
        keywords = {key: value for key, value in keywords.items() if key in found.parameters}
    result = found.function(*arguments, **keywords)
    if prepares:  # an input function changes its tensors in place
        return [each for each, flag in zip(tensors, is_input, strict=True) if np.any(flag)]
    return result
