"""The vendor's references for an aclnn API: ATK's executors and callables, and TTK's goldens."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from dashboard.files.problems import InputError
from dashboard.phrases import Phrase, say
from dashboard.progress import Progress, no_progress
from ops_app.validation.engine.aclnn_rows import in_call_order
from ops_app.validation.engine.cases import Case, is_unnamed, regroup
from ops_app.validation.engine.external.calls import (
    Answer,
    Callee,
    CallError,
    Interpreter,
    digest_of,
    seed_of,
)
from ops_app.validation.engine.external.discovery import ApiScript, Executor, Target
from ops_app.validation.engine.external.functions import FunctionReference
from ops_app.validation.engine.external.goldens import as_stated, soc_version
from ops_app.validation.engine.references import Inputs, Layered
from ops_app.validation.engine.tensors import allocate, dtype_named

API_HOST = str(Path(__file__).with_name("api_host.py"))

Source = Executor | Target


@dataclass(frozen=True)
class ApiGolden(FunctionReference):
    """A case that names its parameters is ATK's, and goes to an executor. Any other is TTK's."""

    script: ApiScript
    chip: str

    is_definition = True

    @classmethod
    def of(
        cls,
        checkout: Interpreter,
        script: ApiScript,
        chip: str = "",
        progress: Progress = no_progress,
    ) -> Self:
        callee = Callee(
            checkout,
            API_HOST,
            "golden",
            "numpy",
            isolated=True,
            preload=("torch",),
            progress=progress,
        )
        return cls(callee, script, chip)

    @cached_property
    def label(self) -> Phrase:
        sources = filter(None, (self.script.golden, self.script.prepare, *self.script.executors))
        digest = digest_of(*(self.callee.interpreter.root / each.file for each in sources))
        return say("golden script of {api} ({digest})", api=self.script.op, digest=digest)

    def prepare(self, case: Case, inputs: Inputs) -> Inputs:
        golden = self._source(case)
        if isinstance(golden, Executor):
            source: Source | None = golden if golden.prepares else None
        else:
            source = self.script.prepare
        if source is None:
            return inputs
        answer = self._run(source, case, inputs, prepares=True)
        tensors = (each for each in answer.outputs if each is not None)
        return [
            None if given is None else as_stated(next(tensors, given), stated)
            for given, stated in zip(inputs, case.inputs, strict=True)
        ]

    def call(self, case: Case, inputs: Layered, layers: int = 0) -> Answer:
        source = self._source(case)
        answer = self._run(source, case, inputs, layers)
        if all(each is None for each in answer.outputs):
            raise InputError(say("returned no tensor"), source.file)
        return answer

    def _source(self, case: Case) -> Source:
        """Of several executors, the first whose own cases have the same parameters."""
        executors, api = self.script.executors, self.script.op
        if case.parameters and executors:
            return max(executors, key=lambda each: each.parameters == case.parameters)
        if not case.parameters and self.script.golden:
            return self.script.golden
        kit = "ATK" if executors else "TTK"
        raise InputError(
            say("{api} has a reference only for cases in {kit}'s form", api=api, kit=kit)
        )

    def _run(
        self,
        source: Source,
        case: Case,
        inputs: Layered,
        layers: int = 0,
        *,
        prepares: bool = False,
    ) -> Answer:
        if isinstance(source, Executor):
            keywords = _for_executor(source, case, inputs)
        else:
            keywords = _for_ttk(source, case, inputs, self.chip)
        keywords |= {"file": str(self.callee.interpreter.root / source.file), "prepares": prepares}
        try:
            return self.callee.call([], keywords, seed_of(case), layers)
        except CallError as error:  # it names the host, which is of no interest to a user
            raise CallError(error.problems[0].cause, source.file) from None


def _for_executor(executor: Executor, case: Case, inputs: Layered) -> dict[str, Any]:
    given = case.by_parameter(inputs).items()
    values = {name: value for name, value in given if name not in executor.ignored}
    return {
        "values": values,
        "positional": list(filter(is_unnamed, values)),
        "registered_as": executor.registered_as,
        "function": executor.function,
        "case_id": seed_of(case),
    }


def _for_ttk(target: Target, case: Case, inputs: Layered, chip: str) -> dict[str, Any]:
    def in_order(inputs: Sequence[object], outputs: Sequence[object]) -> tuple[object, ...]:
        grouped = regroup(inputs, case.input_groups), regroup(outputs, case.output_groups)
        return tuple(in_call_order(case.other_cells, *grouped))

    sides = case.inputs, case.outputs
    outputs = [
        None if each.shape is None else allocate(each.shape, dtype_named(each.dtype))
        for each in case.outputs
    ]
    context = {
        "short_soc_version": soc_version(chip),
        "testcase_name": case.name,
        "tensor_dtypes": in_order(*([each.dtype or None for each in side] for side in sides)),
        "tensor_formats": in_order(*([each.format for each in side] for side in sides)),
    }
    return {
        "name": target.name,
        "tensors": in_order(inputs, outputs),
        "is_input": in_order([True] * len(inputs), [False] * len(outputs)),
        "attributes": case.attributes | context,
    }
