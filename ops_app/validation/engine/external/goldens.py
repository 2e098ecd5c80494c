"""A vendor's golden script as a reference. It is called as the vendor's kit, TTK, calls it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dashboard.chips import soc_name
from dashboard.files.problems import InputError
from dashboard.phrases import Phrase, say
from dashboard.progress import Progress, no_progress
from ops_app.validation.engine.case_operands import operand_columns
from ops_app.validation.engine.cases import Case, Operand, as_tuples, regroup
from ops_app.validation.engine.external.calls import Callee, Interpreter, digest_of, seed_of
from ops_app.validation.engine.external.discovery import Script, Target
from ops_app.validation.engine.formats import format_named
from ops_app.validation.engine.inputs import with_attribute_values
from ops_app.validation.engine.references import Golden, Inputs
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


@dataclass(frozen=True)
class VendorGolden:
    checkout: Interpreter
    script: Script
    chip: str = ""
    progress: Progress = no_progress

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
        return goldens

    @cached_property
    def _parameters(self) -> list[str]:
        callee = self._callee(self.script.golden)
        names = callee.parameters()
        if names is None:
            raise callee.missing
        return names

    def _call(self, target: Target, case: Case, inputs: Inputs) -> list[Tensor | None]:
        arguments = regroup([_in_ttk_layout(each) for each in inputs], case.input_groups)
        supplied = self._parameters[: len(arguments)]
        keywords = {k: value for k, value in case.attributes.items() if k not in supplied}
        keywords |= _context(case, self.chip)
        return self._callee(target).call(arguments, keywords, seed_of(case)).outputs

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


def _in_ttk_layout(tensor: Tensor | None) -> Tensor | None:
    """complex32 is a last axis of two float16, and uint1 is packed."""
    if tensor is None:
        return None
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
