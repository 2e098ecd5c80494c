"""A vendor's golden script as a reference. It is called as the vendor's kit, TTK, calls it."""

import hashlib
import json
import math
import time
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np

from dashboard.chips import soc_name
from dashboard.files.problems import InputError
from dashboard.files.text import read_bytes
from dashboard.phrases import Phrase, say
from dashboard.progress import Progress, no_progress
from ops_app.validation.engine.case_operands import operand_columns
from ops_app.validation.engine.cases import Case, Operand, as_tuples, regroup
from ops_app.validation.engine.external import golden_host
from ops_app.validation.engine.external.discovery import MAX_SCRIPT_BYTES, Script, Target
from ops_app.validation.engine.external.processes import Child, Limits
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
MAX_MESSAGE_LENGTH = 1000


class Checkout(NamedTuple):
    root: Path
    python: str
    limits: Limits


class LastHost:
    """Keeps the last child process for the next case, as importing a framework takes seconds."""

    def __init__(self) -> None:
        self.child: Child | None = None
        self.key: object = None
        self.used_at = 0.0

    def child_for(self, checkout: Checkout, frameworks: Sequence[str]) -> Child:
        key = checkout, frameworks
        is_fresh = time.monotonic() - self.used_at < golden_host.IDLE_SECONDS / 2
        if not (self.child and self.child.is_alive and is_fresh and self.key == key):
            self.stop()
            root, python, limits = checkout
            command = [python, golden_host.__file__, *frameworks]
            self.child = Child(say("the golden script"), command, root, limits, talks=True)
        self.key, self.used_at = key, time.monotonic()
        return self.child

    def stop(self) -> None:
        if self.child:
            self.child.stop()


last_host = LastHost()


@dataclass(frozen=True)
class VendorGolden:
    checkout: Checkout
    script: Script
    scratch: Path | None = None  # for the tensor files; by default, the temporary folder
    chip: str = ""
    progress: Progress = no_progress

    @cached_property
    def label(self) -> Phrase:
        digest = hashlib.sha256()
        for target in filter(None, (self.script.golden, self.script.prepare)):
            digest.update(read_bytes(self.checkout.root / target.file, MAX_SCRIPT_BYTES))
        return say(
            "golden script {file} ({digest})",
            file=self.script.golden.file,
            digest=digest.hexdigest()[:12],
        )

    def prepare(self, case: Case, inputs: Inputs) -> Inputs:
        inputs = with_attribute_values(case, inputs, self._parameters)
        target = self.script.prepare
        if target is None or self._ask(target) is None:
            return inputs
        prepared = self._call(target, case, inputs)
        if len(prepared) < len(inputs):
            message = say(
                "returned {count} inputs, but the case has {stated}",
                count=len(prepared),
                stated=len(inputs),
            )
            raise InputError(message, target.file)
        return [_as_stated(*pair) for pair in zip(prepared, case.inputs, strict=False)]

    def expect(self, case: Case, inputs: Inputs) -> list[Golden | None]:
        results = self._call(self.script.golden, case, inputs)
        if case.outputs:
            results += [None] * (len(case.outputs) - len(results))
            # Among outputs that have shapes, one with none is an optional output left out.
            has_shapes = any(each.shape is not None for each in case.outputs)
            results = [
                None if has_shapes and output.shape is None else _as_stated(result, output)
                for result, output in zip(results, case.outputs, strict=False)
            ]
        if all(result is None for result in results):
            raise InputError(say("returned no tensor"), self.script.golden.file)
        return [None if result is None else Golden(result) for result in results]

    @cached_property
    def _parameters(self) -> list[str]:
        target = self.script.golden
        names: list[str] | None = self._ask(target)
        if names is None:
            raise InputError(say("has no function {name}", name=target.name), target.file)
        return names

    def _call(self, target: Target, case: Case, inputs: Inputs) -> list[Tensor | None]:
        arguments = regroup([_in_ttk_layout(each) for each in inputs], case.input_groups)
        supplied = self._parameters[: len(arguments)]
        keywords = {k: value for k, value in case.attributes.items() if k not in supplied}
        with TemporaryDirectory(dir=self.scratch) as folder:
            answer = self._ask(
                target,
                arguments=golden_host.encode(arguments, Path(folder)),
                keywords=golden_host.encode(keywords | _context(case, self.chip), Path(folder)),
                seed=zlib.crc32(f"{case.seed} {case.name}".encode()),
                folder=folder,
            )
            tensors: list[Tensor | None] = golden_host.decode(answer, dtype_named)
        return tensors

    def _ask(self, target: Target, **request: object) -> Any:
        request |= {"file": str(self.checkout.root / target.file), "name": target.name}
        child = last_host.child_for(self.checkout, self.script.frameworks)
        answer = json.loads(child.ask(json.dumps(request), self.progress))
        if "error" in answer:
            raise InputError(answer["error"][:MAX_MESSAGE_LENGTH], target.file, answer["line"])
        return answer["value"]


def _context(case: Case, chip: str) -> dict[str, object]:
    soc = "Ascend" + soc_name(chip or DEFAULT_CHIP).removeprefix("ascend").upper()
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


def _as_stated(tensor: Tensor | None, stated: Operand) -> Tensor | None:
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
