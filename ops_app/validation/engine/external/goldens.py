"""A vendor's golden script as a reference. It is called as the vendor's kit, TTK, calls it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import msgspec
import numpy as np

from dashboard.chips import soc_name
from dashboard.files.problems import InputError
from dashboard.phrases import Phrase, say
from dashboard.progress import Progress, no_progress
from ops_app.validation.engine.case_operands import operand_columns
from ops_app.validation.engine.cases import (
    DEFAULT_ATOL,
    STANDARDS,
    Case,
    Operand,
    Tolerance,
    as_tuples,
    regroup,
)
from ops_app.validation.engine.external.calls import Callee, Interpreter, digest_of, seed_of
from ops_app.validation.engine.external.discovery import Script, Target
from ops_app.validation.engine.external.host import Stack
from ops_app.validation.engine.formats import format_named
from ops_app.validation.engine.inputs import with_attribute_values
from ops_app.validation.engine.references import Golden, Inputs, Layered
from ops_app.validation.engine.tensors import (
    Tensor,
    dtype_named,
    format_of,
    from_bytes,
    narrow,
    to_bytes,
    widen,
)

DEFAULT_CHIP = "ascend950"  # the one that the vendor's scripts are written for
TTK_NAMES = {
    "binary_equal": "binary",
    "bin": "binary",
    "isclose": "close",
    "mixed": "mix_tolerance",
}


class Declared(msgspec.Struct):
    standard: str
    level: str = "L1"
    threshold: float | None = None
    rtol: float | None = None
    atol: float = DEFAULT_ATOL


@dataclass(frozen=True)
class VendorGolden:
    checkout: Interpreter
    script: Script
    chip: str = ""
    progress: Progress = no_progress

    is_definition = True

    @cached_property
    def label(self) -> Phrase:
        targets = filter(None, (self.script.golden, self.script.prepare))
        return say(
            "golden script {file} ({digest})",
            file=self.script.golden.file,
            digest=digest_of(*(self.checkout.root / target.file for target in targets)),
        )

    def prepare(self, case: Case, inputs: Inputs) -> Inputs:
        inputs = with_attribute_values(case, inputs, self._parameters)
        target = self.script.prepare
        if target is None or self._callee(target).parameters() is None:
            return inputs
        prepared = self._call(target, case, inputs)
        if len(prepared) < len(inputs):
            message = say(
                "returned {count} inputs, but the case has {stated}",
                count=len(prepared),
                stated=len(inputs),
            )
            raise InputError(message, target.file)
        return [as_stated(*pair) for pair in zip(prepared, case.inputs, strict=False)]

    def expect(self, case: Case, inputs: Inputs) -> list[Golden | None]:
        results = self._call(self.script.golden, case, inputs)
        goldens = stated_goldens(case, results)
        if not any(goldens):
            raise InputError(say("returned no tensor"), self.script.golden.file)
        return [each and replace(each, standard=self._standard(each.tensor)) for each in goldens]

    def evaluate(self, case: Case, inputs: Layered, layers: int = 0) -> list[Tensor | None]:
        return self._call(self.script.golden, _widened(case, inputs), inputs, layers)

    @cached_property
    def _declared(self) -> dict[str, Any]:
        """A spec class's `tolerance`: for each dtype, a standard and its parameters."""
        spec, _, _ = self.script.golden.name.rpartition(".")
        target = Target(self.script.golden.file, f"{spec}.tolerance")
        declared = self._callee(target).constant() if spec else None
        return declared if isinstance(declared, dict) else {}

    def _standard(self, golden: Tensor) -> tuple[str, Tolerance] | None:
        try:
            declared = msgspec.convert(self._declared.get(format_of(golden.dtype).name), Declared)
        except msgspec.ValidationError:
            return None
        name = TTK_NAMES.get(declared.standard.lower(), declared.standard.lower())
        name = f"{name}:{declared.level}" if name == "cross_check" else name
        tolerance = Tolerance(declared.threshold or declared.rtol, None, declared.atol)
        return (name, tolerance) if name in STANDARDS else None

    @cached_property
    def _parameters(self) -> list[str]:
        callee = self._callee(self.script.golden)
        names = callee.parameters()
        if names is None:
            raise callee.missing
        return names

    def _call(
        self, target: Target, case: Case, inputs: Layered, layers: int = 0
    ) -> list[Tensor | None]:
        arguments = regroup([_in_ttk_layout(each) for each in inputs], case.input_groups)
        supplied = self._parameters[: len(arguments)]
        keywords = {k: value for k, value in case.attributes.items() if k not in supplied}
        keywords |= _context(case, self.chip)
        return self._callee(target).call(arguments, keywords, seed_of(case), layers).outputs

    def _callee(self, target: Target) -> Callee:
        return Callee(
            self.checkout,
            target.file,
            target.name,
            "numpy",
            isolated=True,
            as_ttk=True,
            preload=self.script.frameworks,
            progress=self.progress,
        )


def stated_goldens(case: Case, results: Sequence[Tensor | None]) -> list[Golden | None]:
    """Gives results the dtypes and shapes that the case states."""
    if case.outputs:
        padded = [*results, *[None] * (len(case.outputs) - len(results))]
        # Among outputs that have shapes, one with none is an optional output left out.
        has_shapes = any(each.shape is not None for each in case.outputs)
        results = [
            None if has_shapes and output.shape is None else as_stated(result, output)
            for result, output in zip(padded, case.outputs, strict=False)
        ]
    return [None if result is None else Golden(result) for result in results]


def soc_version(chip: str) -> str:
    return "Ascend" + soc_name(chip or DEFAULT_CHIP).removeprefix("ascend").upper()


def _widened(case: Case, inputs: Layered) -> Case:
    """The case with the dtypes of widened inputs, as scripts cast to the dtypes they are told."""
    tensors = (each.layers if isinstance(each, Stack) else each for each in inputs)
    wider = {
        spec.dtype: format_of(tensor.dtype).name
        for spec, tensor in zip(case.inputs, tensors, strict=False)
        if tensor is not None
    }
    if "float64" in wider.values():
        wider["float32"] = "float64"
    change = msgspec.structs.replace
    return change(
        case,
        inputs=tuple(change(x, dtype=wider.get(x.dtype, x.dtype)) for x in case.inputs),
        outputs=tuple(change(x, dtype=wider.get(x.dtype, x.dtype)) for x in case.outputs),
    )


def _context(case: Case, chip: str) -> dict[str, object]:
    soc = soc_version(chip)
    ranges = [each.data_range or (None, None) for each in case.inputs]
    context: dict[str, object] = {
        "testcase_name": case.name,
        "short_soc_version": soc,
        "full_soc_version": soc,
        "input_ranges": as_tuples(ranges, case.input_groups),
        **operand_columns("input", case.inputs, case.input_groups),
        **operand_columns("output", case.outputs, case.output_groups),
    }
    del context["input_shapes"], context["output_shapes"]  # TTK does not pass these
    return context


def _in_ttk_layout(tensor: Tensor | Stack | None) -> Tensor | Stack | None:
    """complex32 is a last axis of two float16, and uint1 is packed."""
    if tensor is None or isinstance(tensor, Stack):
        return tensor
    name = format_of(tensor.dtype).name
    if name == "complex32":
        return to_bytes(tensor).view(np.float16).reshape(*tensor.shape, 2)
    return to_bytes(tensor) if name == "uint1" else tensor


def as_stated(tensor: Tensor | None, stated: Operand) -> Tensor | None:
    """Casts to the stated dtype, and reshapes if the number of elements agrees."""
    if tensor is None or not stated.dtype:
        return tensor
    number, dtype = format_named(stated.dtype), dtype_named(stated.dtype)
    count = tensor.size if stated.shape is None else math.prod(stated.shape)
    is_raw = tensor.dtype in (np.uint8, np.int8) and not number.source.startswith("numpy.")
    if number.name == "complex32" and tensor.dtype.kind == "f":
        tensor = np.ascontiguousarray(tensor, np.float16).view(dtype).squeeze(-1)
    elif is_raw and number.bits < 8 and tensor.size == number.file_bytes(count):
        tensor = from_bytes(to_bytes(tensor), dtype)[:count]
    elif is_raw and number.bits == 8:
        tensor = tensor.view(dtype)
    elif tensor.dtype != dtype:
        is_float = format_of(tensor.dtype).kind == "float"
        tensor = narrow(widen(tensor) if is_float else tensor, dtype)
    return tensor.reshape(stated.shape) if stated.shape and tensor.size == count else tensor
