"""What is known of an aclnn API, in a form that can be stored and asked without its source."""

from typing import Literal

import msgspec

from dashboard.dtypes import DTYPES, dtypes_named
from dashboard.files.problems import Problem

Core = Literal["ai_core", "ai_cpu"]
CORES: tuple[Core | None, ...] = (None, "ai_core", "ai_cpu")
Kind = Literal["tensor", "tensor_list", "scalar", "dtype", "other"]

# The dtypes that a caller can give a tensor. `aclDataType` has no name for the rest.
TENSOR_DTYPES = dtypes_named(
    "FLOAT FLOAT16 BF16 INT64 INT32 BOOL INT8 UINT8 INT16 DOUBLE UINT16 UINT32 UINT64 COMPLEX64"
    " COMPLEX128 COMPLEX32 INT4 UINT1 HIFLOAT8 FLOAT8_E5M2 FLOAT8_E4M3FN FLOAT8_E8M0 FLOAT6_E3M2"
    " FLOAT6_E2M3 FLOAT4_E2M1 FLOAT4_E1M2 HIFLOAT4 STRING"
)
# A set of dtypes is stored as a bit mask, by CANN's numbers. The unused 5 is a null pointer.
BITS = {dtype: 1 << DTYPES[dtype] for dtype in TENSOR_DTYPES}
ABSENT = 1 << 5


def dtypes_in(mask: int) -> tuple[str, ...]:
    return tuple(dtype for dtype, bit in BITS.items() if mask & bit)


class Place(msgspec.Struct, frozen=True, array_like=True):
    file: str
    line: int


class Parameter(msgspec.Struct, frozen=True, array_like=True):
    name: str
    type: str
    kind: Kind
    is_output: bool = False
    optional: bool = False  # the check lets a null pointer through

    @property
    def has_dtype(self) -> bool:
        return self.kind != "other"


class Check(msgspec.Struct, frozen=True, array_like=True):
    """A statement that refuses some calls because of their dtypes or their chip."""

    place: Place
    parameters: tuple[str, ...]
    alias: str  # the tensor's name in the message that a device prints
    # For each chip, the dtypes that pass if one parameter decides. None if it refuses nothing.
    passing: tuple[int | None, ...]


class Launch(msgspec.Struct, frozen=True, array_like=True):
    kernel: str
    core: Core | None  # None if the kernel's wrapper is not in the checkout
    place: Place
    chosen_at: Place | None  # the last branch on a dtype or the chip before it


class Unknown(msgspec.Struct, frozen=True, array_like=True):
    place: Place
    name: str  # the function, name or code that could not be evaluated


class Outcome(msgspec.Struct, frozen=True, array_like=True):
    accepts: bool | None
    check: int | None = None  # the index of the check that refuses, perhaps after the first kernel
    unknown: Unknown | None = None


class Decision(msgspec.Struct, frozen=True, array_like=True):
    """A node of a decision diagram: follow the target whose mask has the variable's bit.

    Variable 0 is the chip, and variable n is parameter n - 1. A target is the index of another
    decision, or `~result` where the diagram ends.
    """

    variable: int
    masks: tuple[int, ...]
    targets: tuple[int, ...]


class Api(msgspec.Struct, frozen=True):
    name: str
    place: Place
    parameters: tuple[Parameter, ...]
    chips: tuple[str, ...]
    checks: tuple[Check, ...]
    launches: tuple[Launch, ...]
    outcomes: tuple[Outcome, ...]  # the further a call gets, the later its outcome stands
    decisions: tuple[Decision, ...]  # shared by the diagrams below, each given by its root
    outcome_root: int  # gives an index into `outcomes`
    # For each launch, gives 0 if the call never makes it. Else it gives the bit of the dtype of
    # the kernel's first input, or `ABSENT` if that is not certain.
    launch_roots: tuple[int, ...]
    core_root: int  # gives an index into `CORES`


class ApiFile(msgspec.Struct, frozen=True):
    file: str
    apis: tuple[Api, ...] = ()
    problems: tuple[Problem, ...] = ()
    sources: dict[str, str] = {}  # the digest of each file that was read for it
    lookups: dict[str, tuple[str, ...]] = {}  # the files that had each header or name it sought
