"""Turns a typed function into a reference. Inputs are positional; attributes are keywords."""

import inspect
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeGuard

import msgspec
import numpy as np

from dashboard.files.problems import InputError
from dashboard.phrases import Message, say
from ops_app.validation.engine.cases import Case, regroup
from ops_app.validation.engine.edges import Column, Edge
from ops_app.validation.engine.external.host import Stack
from ops_app.validation.engine.formats import shape_text
from ops_app.validation.engine.inputs import with_attribute_values
from ops_app.validation.engine.references import Golden, Inputs, Layered
from ops_app.validation.engine.tensor_files import same_shape
from ops_app.validation.engine.tensors import Tensor, format_of, narrow, widen

Result = Tensor | Golden | None
Function = Callable[..., Result | Sequence[Result]]

FLOATS = ("float32", "float16", "bfloat16")


def require(condition: object, message: Message) -> None:
    """Refuses an argument that the operator forbids. The message names the argument."""
    if not condition:
        raise InputError(message)


@dataclass(frozen=True)
class Kernel:
    function: Function
    # The dtypes that each input may have. An input that is not listed may have any.
    dtypes: Mapping[str, Collection[str]] = field(default_factory=dict)
    # A valid case for a column of the dtype matrix, or None where the edge does not apply.
    propose: Callable[[Column, Edge], Case | None] | None = None
    # Makes generated inputs valid, where random values are not.
    adjust: Callable[[Case, Inputs], Inputs] | None = None
    # An independent implementation, for an operator that has no arithmetic to simulate.
    twin: Function | None = None

    is_definition = True

    @property
    def label(self) -> Message:
        return say("kernel {name}", name=self.function.__name__)

    def takes(self, required: int, total: int) -> bool:
        """Whether it fits an operator with `total` inputs, `required` of them mandatory."""
        needed = sum(each.default is not None for each in self._inputs.values())
        return needed <= total and required <= len(self._inputs)

    def prepare(self, case: Case, inputs: Inputs) -> Inputs:
        inputs = self.adjust(case, inputs) if self.adjust else inputs
        return with_attribute_values(case, inputs, list(self._inputs))

    def expect(self, case: Case, inputs: Inputs) -> list[Golden | None]:
        goldens = _call(self.function, *self._bind_case(case, inputs))
        _check_outputs(case, goldens)
        return goldens

    def evaluate(self, case: Case, inputs: Layered, layers: int = 0) -> list[Tensor | None]:
        if layers:
            calls = [self.evaluate(case, _layer(inputs, layer)) for layer in range(layers)]
            return [_stacked(each) for each in zip(*calls, strict=True)]
        # `expect` has checked the case's own dtypes; these may be wider.
        given = [each for each in inputs if not isinstance(each, Stack)]
        arguments = self._bind_inputs(regroup(given, case.input_groups), check_dtypes=False)
        attributes = {k: value for k, value in case.attributes.items() if k not in self._inputs}
        goldens = _call(self.function, arguments, self._bind_attributes(attributes))
        return [each.tensor if each else None for each in goldens]

    def compute(self, inputs: Inputs, attributes: Mapping[str, object]) -> list[Golden | None]:
        return _call(self.function, self._bind_inputs(inputs), self._bind_attributes(attributes))

    def simulate(
        self, case: Case, inputs: Inputs
    ) -> tuple[list[Golden | None], list[Golden | None]]:
        """Goldens from the formula in float64, and results in the working precision."""
        own = self.expect(case, inputs)
        arguments, attributes = self._bind_case(case, inputs)
        if self.twin:
            return own, _call(self.twin, arguments, attributes)
        narrower = [each for each in inputs if _is_narrower(each)]
        require(narrower, say("no input is a float below float64, so there is nothing to simulate"))
        precise = _call(self.function, list(map(_in_float64, arguments)), attributes)
        return [
            replace(golden, tensor=narrow(golden.tensor, result.tensor.dtype))
            if golden and result
            else None
            for golden, result in zip(precise, own, strict=True)
        ], own

    @cached_property
    def _parameters(self) -> Mapping[str, inspect.Parameter]:
        return inspect.signature(self.function, eval_str=True).parameters

    @cached_property
    def _inputs(self) -> dict[str, inspect.Parameter]:
        parameters = self._parameters.items()
        return {name: each for name, each in parameters if each.kind < each.VAR_POSITIONAL}

    def _bind_case(self, case: Case, inputs: Inputs) -> tuple[list[Any], dict[str, object]]:
        attributes = {k: value for k, value in case.attributes.items() if k not in self._inputs}
        arguments = self._bind_inputs(regroup(inputs, case.input_groups))
        return arguments, self._bind_attributes(attributes)

    def _bind_inputs(self, given: Sequence[Any], check_dtypes: bool = True) -> list[Any]:
        names = list(self._inputs)
        require(
            all(extra is None for extra in given[len(names) :]),
            say(
                "there are {given} inputs, but the operator has {count}: {names}",
                given=len(given),
                count=len(names),
                names=", ".join(names),
            ),
        )
        arguments = [*given, *[None] * len(names)][: len(names)]
        for index, (name, value) in enumerate(zip(names, arguments, strict=True)):
            if value is None:
                require(
                    self._inputs[name].default is None,
                    say("input {index} ({name}) is missing", index=index, name=name),
                )
            elif isinstance(value, list):
                require(
                    self._inputs[name].annotation != Tensor,
                    say("{name} cannot be a list", name=name),
                )
            elif check_dtypes and (allowed := self.dtypes.get(name)):
                dtype = format_of(value.dtype).name
                require(
                    dtype in allowed,
                    say(
                        "{name} must be {allowed}, not {dtype}",
                        name=name,
                        allowed=_either(*allowed),
                        dtype=dtype,
                    ),
                )
        return arguments

    def _bind_attributes(self, given: Mapping[str, object]) -> dict[str, object]:
        known = {name: each for name, each in self._parameters.items() if name not in self._inputs}
        for name, parameter in known.items():
            is_set = name in given or parameter.default is not parameter.empty
            require(is_set, say("attribute {name} is missing", name=name))
        attributes = {}
        for name, value in given.items():
            choices = ", ".join(known) or "none"
            require(
                name in known,
                say(
                    "there is no attribute {name}; the operator has {choices}",
                    name=name,
                    choices=choices,
                ),
            )
            if value is None and known[name].default is not known[name].empty:
                continue  # not set, so it keeps its default
            try:
                attributes[name] = msgspec.convert(value, known[name].annotation, strict=False)
            except msgspec.ValidationError as error:
                raise InputError(
                    say(
                        "attribute {name} cannot be {value}: {cause}",
                        name=name,
                        value=repr(value),
                        cause=error,
                    )
                ) from None
        return attributes


def _call(
    function: Function, arguments: list[Any], attributes: dict[str, object]
) -> list[Golden | None]:
    try:
        with np.errstate(all="ignore"):  # NaN and overflow are results like any other
            returned = function(*arguments, **attributes)
    except (ArithmeticError, LookupError, TypeError, ValueError) as error:
        # NumPy refuses arguments that the function did not check for.
        raise InputError(
            say("{name} failed: {cause}", name=function.__name__, cause=repr(error))
        ) from error
    results = returned if isinstance(returned, Sequence) else [returned]
    return [
        each if each is None or isinstance(each, Golden) else Golden(np.asarray(each))
        for each in results
    ]


def _layer(inputs: Layered, layer: int) -> Inputs:
    return [each.layers[layer, ...] if isinstance(each, Stack) else each for each in inputs]


def _stacked(layers: Sequence[Tensor | None]) -> Tensor | None:
    present = [each for each in layers if each is not None]
    is_regular = len(present) == len(layers) and len({each.shape for each in present}) == 1
    return np.stack(present) if is_regular else None


def _check_outputs(case: Case, goldens: Sequence[Golden | None]) -> None:
    require(
        all(extra.shape is None and not extra.dtype for extra in case.outputs[len(goldens) :]),
        say(
            "the case has {stated} outputs, but the operator has {count}",
            stated=len(case.outputs),
            count=len(goldens),
        ),
    )
    for index, (stated, golden) in enumerate(zip(case.outputs, goldens, strict=False)):
        if golden is None or golden.defined == ():
            continue
        dtype, shape = format_of(golden.tensor.dtype).name, golden.tensor.shape
        require(
            stated.dtype in ("", dtype),
            say(
                "the case says that output {index} is {stated}, but it is {dtype}",
                index=index,
                stated=stated.dtype,
                dtype=dtype,
            ),
        )
        if stated.shape is not None and not stated.shape_varies:
            require(
                same_shape(stated.shape, shape),
                say(
                    "the case says that output {index} has shape {stated}, but it has {shape}",
                    index=index,
                    stated=shape_text(stated.shape),
                    shape=shape_text(shape),
                ),
            )


def _is_narrower(value: object) -> TypeGuard[Tensor]:
    if not isinstance(value, np.ndarray):
        return False
    return format_of(value.dtype).kind == "float" and value.itemsize < 8


def _in_float64(argument: Any) -> Any:
    if isinstance(argument, list):
        return list(map(_in_float64, argument))
    return np.asarray(widen(argument), np.float64) if _is_narrower(argument) else argument


def _either(first: str, *rest: str) -> Message:
    return say("{one} or {another}", one=first, another=_either(*rest)) if rest else first
