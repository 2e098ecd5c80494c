"""Facts of PyTorch itself, which the product cannot import. They are read from aten.tsv.

scripts/derive_aten_facts.py writes that file from torch's dispatcher, and has the method. A row
is an overload's kind, its schema and, for a composite, the calls that it made on sample inputs.
"""

import re
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from ops_app.catalogue.engine.pytorch.inputs import UNKNOWN_SIZE, TracedCall
from ops_app.catalogue.engine.pytorch.schemas import Schema, parse_schema
from traces_app.engine.inputs import SCALAR_TYPE_NUMBERS, Input, parse_value, recorded_inputs

_SAMPLE_CALL = re.compile(r"(\w+)\(([^)]*)\)")
CONVERSIONS = ("aten::to", "aten::type_as")  # they call _to_copy if there is something to change
# Parameters whose dtype is independent of the other tensors'.
INDEX_NAMES = ("index", "indices", "mask", "attn_mask", "condition", "target")
_SIZE_QUERIES = frozenset(
    ("size", "stride", "numel", "item", "result_type", "_local_scalar_dense", "record_stream")
)


class AtenOverload(NamedTuple):
    """Its `kind` is one of:

    kernel      each backend must implement it, or it falls back to the CPU
    structured  the same, but a backend may implement its `out` overload alone
    implicit    made of other calls on every backend, and of none where there is nothing to do
    explicit    made of other calls, below autograd
    replaced    made of other calls, except on a CPU or a GPU, which have their own kernel
    chosen      implicit, but of other calls on an accelerator than on a CPU
    backend     belongs to one backend, and never reaches an NPU
    view, allocation
    """

    kind: str
    takes_numbers: bool  # a Python number may stand for one of its tensors
    signature: str
    sample: str

    @property
    def schema(self) -> Schema:
        return parse_schema(self.signature) or Schema(self.signature, "", ())

    @property
    def leads_to(self) -> list[str]:
        names = (f"aten::{name}" for name, _ in _SAMPLE_CALL.findall(self.sample))
        return list(dict.fromkeys(names))

    def inner_calls(self, dtype: str | None) -> list[TracedCall] | None:
        """What it called on the sample, had that been of this dtype. None if there is no sample."""
        if not self.sample:
            return None
        return [
            TracedCall(f"aten::{name}", tuple(_input(each, dtype) for each in inputs.split(",")))
            for name, inputs in _SAMPLE_CALL.findall(self.sample)
        ]


def _input(spelling: str, dtype: str | None) -> Input:
    if spelling == "=T":
        return Input("scalar", value=SCALAR_TYPE_NUMBERS.get(dtype or ""))
    if spelling.startswith("="):
        return Input("scalar", value=parse_value(spelling[1:]))
    if "@" not in spelling:
        return {"T[]": Input("tensors", dtype), "[]": Input("list")}.get(spelling, Input("blank"))
    name, _, rank = spelling.partition("@")
    shape = (UNKNOWN_SIZE,) * int(rank)
    if name == "T":
        return Input("tensor", dtype, shape)
    return recorded_inputs([name.replace("~", " ")], [shape])[0]


@cache
def _rows() -> list[list[str]]:
    lines = files(__package__).joinpath("aten.tsv").read_text("ascii").splitlines()
    return [[*line.split("\t"), ""] for line in lines if not line.startswith("#")]


@cache
def operators() -> dict[str, list[AtenOverload]]:
    """By name, without "aten::"."""
    found: dict[str, list[AtenOverload]] = {}
    for marks, signature, sample, *_ in _rows():
        kind, plus, _ = marks.partition("+")
        if kind not in ("alias", "public"):
            name = signature.partition("(")[0].partition(".")[0]
            found.setdefault(name, []).append(AtenOverload(kind, bool(plus), signature, sample))
    return found


@cache
def functional_aliases() -> dict[str, str]:
    """F.cross_entropy is aten::cross_entropy_loss."""
    return {row[1]: row[2] for row in _rows() if row[0] == "alias"}


def is_view(name: str) -> bool:
    """Whether its result shares an input's memory, at least where that is possible."""
    overloads = operators().get(name, ())
    return any(
        each.kind == "view" or re.search(r"\(a( -> \*)?\) ", each.signature) for each in overloads
    )


def is_computation(name: str) -> bool:
    overloads = operators().get(name, ())
    if not overloads or name in _SIZE_QUERIES or name.startswith(("is_", "sym_")) or is_view(name):
        return False
    return any(
        each.kind != "allocation" and (each.kind, each.sample) != ("implicit", "-")
        for each in overloads
    )


def is_work(name: str) -> bool:
    """False for a view, an allocation or a query. `name` has its namespace."""
    namespace, _, bare = name.partition("::")
    return namespace != "aten" or is_computation(bare)


@cache
def public_names() -> dict[str, str]:
    """How Python spells an operator, where it has a public name: torch.mm for mm."""
    return {
        name: f"{row[1]}.{name.removeprefix(row[1].removeprefix('torch.') + '_')}"
        for row in _rows()
        if row[0] == "public"
        for name in row[2].split()
    }
