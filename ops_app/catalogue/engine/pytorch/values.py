"""What reading op-plugin and Ascend/pytorch gives. It all stores as msgpack."""

from typing import Literal

import msgspec

from dashboard.files.problems import Problem
from ops_app.catalogue.engine.pytorch.schemas import Schema
from ops_app.catalogue.engine.pytorch.terms import Term, arguments_in, casts_in, describe

Repository = Literal["op-plugin", "pytorch"]
FUNCTION_LISTS: dict[Repository, str] = {
    "op-plugin": "op_plugin/config/op_plugin_functions.yaml",
    "pytorch": "torch_npu/csrc/aten/npu_native_functions.yaml",
}
StepKind = Literal[
    "api",  # calls an aclnn API
    "call",  # calls another PyTorch operator; a cast is a call of aten::_to_copy
    "acl_op",  # launches a kernel by the older path, or hands over to a function of that path
    "cpu",  # copies the tensors to the host and computes there
    "generic",  # hands over to PyTorch's own implementation
    "refusal",  # raises an error over a dtype or the chip
    "unread",  # code that could not be followed
]


class Source(msgspec.Struct, frozen=True, array_like=True):
    repository: Repository
    file: str
    line: int


class Step(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """One thing that an implementation does, if all of `when` hold."""

    kind: StepKind
    name: str
    source: Source
    when: tuple[Term, ...] = ()
    arguments: tuple[Term, ...] = ()  # in the order of the API's own parameters

    @property
    def conditions(self) -> list[str]:
        return [describe(term) for term in self.when]

    @property
    def feeds(self) -> list[tuple[str, ...]]:
        """For each position, the PyTorch arguments that are passed there."""
        return [arguments_in(term) for term in self.arguments]

    @property
    def casts(self) -> dict[int, str]:
        """The positions whose tensor is, or may be, cast first, each with its new dtype."""
        return {
            position: " or ".join(dict.fromkeys(map(describe, dtypes)))
            for position, term in enumerate(self.arguments)
            if (dtypes := casts_in(term))
        }


class Overload(msgspec.Struct, frozen=True):
    """One entry of a list of functions. A schema that changed with torch has several."""

    schema: Schema
    signature: str  # the schema as it is written
    source: Source
    path: Literal["op_api", "acl_op", "native"]
    versions: tuple[str, ...]  # of torch, as "2.10"; empty for all
    steps: tuple[Step, ...]


class Backward(msgspec.Struct, frozen=True):
    overload: str
    formulas: dict[str, str]  # by the inputs that get a gradient
    versions: tuple[str, ...]
    source: Source


class Retirement(msgspec.Struct, frozen=True):
    replacement: str  # "" where the vendor names none
    source: Source


class Call(msgspec.Struct, frozen=True):
    name: str  # "aten::mm" or "npu::npu_swiglu"
    overloads: tuple[Overload, ...] = ()
    backwards: tuple[Backward, ...] = ()
    retirement: Retirement | None = None


class Checkout(msgspec.Struct, frozen=True):
    """One repository. `Layer` joins the two."""

    repository: Repository
    versions: tuple[str, ...]  # oldest first
    calls: dict[str, Call]
    problems: tuple[Problem, ...] = ()
