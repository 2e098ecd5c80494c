"""A user's PyTorch or NumPy function as a reference."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from dashboard.files.problems import InputError
from dashboard.phrases import Message, say
from ops_app.validation.engine.cases import Case, regroup
from ops_app.validation.engine.external.calls import Answer, Callee, digest_of, seed_of
from ops_app.validation.engine.external.goldens import stated_goldens
from ops_app.validation.engine.inputs import with_attribute_values
from ops_app.validation.engine.references import Golden, Inputs, Layered
from ops_app.validation.engine.tensors import Tensor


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
        arguments = regroup(inputs, case.input_groups)
        supplied = self.parameters[: len(arguments)]
        return arguments, {k: value for k, value in case.attributes.items() if k not in supplied}

    def call(self, case: Case, inputs: Layered, layers: int = 0) -> Answer:
        answer = self.callee.call(*self.bind(case, inputs), seed_of(case), layers)
        if all(each is None for each in answer.outputs):
            raise InputError(say("returned no tensor"), self.callee.file)
        return answer


class FunctionReference(Function):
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
        return stated_goldens(case, self.evaluate(case, inputs))

    def evaluate(self, case: Case, inputs: Layered, layers: int = 0) -> list[Tensor | None]:
        return self.call(case, inputs, layers).outputs
