"""A user's PyTorch or NumPy function as a reference or a candidate."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from dashboard.files.problems import InputError
from dashboard.phrases import Message, say
from dashboard.progress import Progress, no_progress
from ops_app.validation.engine.calibration.probes import is_widened
from ops_app.validation.engine.candidates import Wanted
from ops_app.validation.engine.cases import Case, regroup
from ops_app.validation.engine.external.calls import (
    Answer,
    Callee,
    CallError,
    Interpreter,
    digest_of,
    seed_of,
)
from ops_app.validation.engine.external.goldens import stated_goldens
from ops_app.validation.engine.inputs import with_attribute_values
from ops_app.validation.engine.references import Golden, Inputs, Layered
from ops_app.validation.engine.tensors import DType, Tensor, narrow, widen


@dataclass(frozen=True)
class Function:
    """Inputs are its positional arguments, and attributes its keywords."""

    callee: Callee

    @cached_property
    def parameters(self) -> list[str]:
        names = self.callee.parameters()
        if names is None:
            raise self.callee.missing
        return names

    def bind(self, case: Case, inputs: Layered) -> tuple[Sequence[Any], dict[str, Any]]:
        """The arguments and keywords of a call. It must pass the inputs on without reading them."""
        if case.parameters:
            return case.arguments(inputs)
        arguments, keywords = regroup(inputs, case.input_groups), case.attributes
        supplied = self.parameters[: len(arguments)]
        return arguments, {k: value for k, value in keywords.items() if k not in supplied}

    def call(self, case: Case, inputs: Layered, layers: int = 0) -> Answer:
        answer = self.callee.call(*self.bind(case, inputs), seed_of(case), layers)
        if all(each is None for each in answer.outputs):
            raise InputError(say("returned no tensor"), self.callee.file)
        return answer


class FunctionReference(Function):
    is_definition: ClassVar[bool] = False

    @cached_property
    def label(self) -> Message:
        callee = self.callee
        if not callee.file:
            return say("function {name}", name=callee.name)
        return say(
            "function {name} of {file} ({digest})",
            name=callee.name,
            file=callee.path.name,
            digest=digest_of(callee.path),
        )

    def prepare(self, case: Case, inputs: Inputs) -> Inputs:
        return inputs if case.parameters else with_attribute_values(case, inputs, self.parameters)

    def expect(self, case: Case, inputs: Inputs) -> Sequence[Golden | None]:
        try:
            return stated_goldens(case, self.evaluate(case, inputs))
        except CallError as error:
            # PyTorch's CPU has no 16-bit form of some operators.
            dtypes = [each.dtype for each in inputs if is_widened(each) and each.itemsize == 2]
            if not dtypes:
                raise
            try:
                outputs = self.evaluate(case, [widen(x) if is_widened(x) else x for x in inputs])
            except CallError:
                raise error from None
        is_stated = any(each.dtype for each in case.outputs)
        return stated_goldens(
            case, outputs if is_stated else [_narrowed(each, dtypes[0]) for each in outputs]
        )

    def evaluate(self, case: Case, inputs: Layered, layers: int = 0) -> list[Tensor | None]:
        return self.call(case, inputs, layers).outputs


@dataclass(frozen=True)
class FunctionCandidate:
    """Calls the function that a case's operator needs."""

    label: str
    find: Callable[[str], Function]
    _seconds: dict[str, float] = field(default_factory=dict)

    def seconds(self, case: Case) -> float | None:
        return self._seconds.pop(case.name, None)

    def folder(self, case: Case) -> None:
        return None

    def inputs(self, case: Case) -> Mapping[int, Tensor | None]:
        return {}

    def outputs(self, case: Case, inputs: Inputs, wanted: Wanted) -> Mapping[int, Tensor]:
        outputs, self._seconds[case.name] = self.find(case.op).call(case, inputs)
        return {index: each for index, each in enumerate(outputs) if each is not None}

    def note(self, case: Case) -> str:
        return ""


class Location(NamedTuple):
    """FILE.py[:FUNCTION]. With no function, a case's operator names it."""

    file: Path
    function: str = ""

    @classmethod
    def parse(cls, text: str) -> "Location | None":
        """None if the text is not of that form. A file that is missing is an error."""
        match = re.fullmatch(r"(.+\.py)(?::([\w.]+))?", text)
        if match is None:
            return None
        file = Path(match[1]).expanduser().absolute()
        if not file.is_file():
            raise InputError(say("there is no such file"), match[1])
        return cls(file, match[2] or "")

    def __str__(self) -> str:
        return ":".join(filter(None, (self.file.name, self.function)))

    def callee(
        self, op: str, interpreter: Interpreter, device: str = "", progress: Progress = no_progress
    ) -> Callee:
        # Files of two folders get two processes: each may import a `utils` of its own.
        interpreter = interpreter._replace(scope=f"{interpreter.scope} {self.file.parent}")
        name = self.function or op
        return Callee(interpreter, str(self.file), name, device=device, progress=progress)


def _narrowed(output: Tensor | None, dtype: DType) -> Tensor | None:
    return narrow(output, dtype) if output is not None and output.dtype == "float32" else output
