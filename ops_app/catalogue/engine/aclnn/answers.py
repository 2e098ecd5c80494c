"""Answers questions about an aclnn API from its decision diagrams."""

from collections.abc import Mapping, Sequence
from functools import reduce
from operator import or_

import msgspec

from ops_app.catalogue.engine.aclnn import promotion
from ops_app.catalogue.engine.aclnn.values import (
    ABSENT,
    BITS,
    CORES,
    Api,
    Check,
    Core,
    Launch,
    Outcome,
    Place,
    Unknown,
    dtypes_in,
)

_DTYPE_OF = {bit: dtype for dtype, bit in BITS.items()}
Call = dict[int, int]  # for each variable of the diagrams, the bit of its value
_USUAL_NUMBERS = (BITS["DT_DOUBLE"], BITS["DT_INT64"])  # a Python float, and an int


class Refusal(msgspec.Struct, frozen=True):
    place: Place
    parameters: tuple[str, ...]
    alias: str
    supported: tuple[str, ...]  # empty if the check tests a combination, or only the chip


class Answer(msgspec.Struct, frozen=True):
    accepts: bool | None  # what the API's own check does, up to its first kernel
    refusal: Refusal | None = None  # also set if the check accepts, and a later step refuses
    unknown: Unknown | None = None
    passed: tuple[Check, ...] = ()
    launches: tuple[Launch, ...] = ()  # shapes and attributes choose among them
    core: Core | None = None
    dtypes: dict[str, str] = {}  # the whole call that was judged
    kernel_dtypes: dict[str, str] = {}  # of each kernel's first input, where that is certain


class Support(msgspec.Struct, frozen=True):
    accepted: tuple[str, ...]
    unknown: tuple[str, ...]


def number_dtype(dtype: str) -> str:
    """The dtype of the aclScalar that PyTorch makes of a number of this kind."""
    if dtype in promotion.COMPLEX:
        return "DT_COMPLEX128"
    if dtype in promotion.FLOATING:
        return "DT_DOUBLE"
    return dtype if dtype == "DT_BOOL" else "DT_INT64"


def answer(api: Api, chip: str, dtypes: Mapping[str, str]) -> Answer:
    """A parameter that is left out gets a dtype that works, if possible that of a given tensor.

    A scalar that is left out is, if possible, a number as PyTorch passes it.
    """
    variables = _variables(api)
    if unknown_names := dtypes.keys() - variables.keys():
        raise ValueError(f"{api.name} has no parameter with a dtype named {min(unknown_names)}")
    if chip not in api.chips or not all(dtype in BITS for dtype in dtypes.values()):
        return Answer(None)
    chip_index = api.chips.index(chip)
    call = {variables[name]: BITS[dtype] for name, dtype in dtypes.items()}
    scalars = [n for n, each in enumerate(api.parameters, 1) if each.kind == "scalar"]
    open_scalars = [n for n in scalars if n not in call]
    for_tensors = [*(call[n] for n in sorted(call) if n not in scalars), *BITS.values(), ABSENT]
    for_scalars = [BITS[number_dtype(_DTYPE_OF[for_tensors[0]])], *_USUAL_NUMBERS, *for_tensors]
    preferred = {n: for_scalars if n in scalars else for_tensors for n in variables.values()}
    call[0] = 1 << chip_index
    outcome = api.outcomes[_complete(api, call, preferred)]
    call = {n: bits[0] for n, bits in preferred.items()} | call
    judged = {name: _DTYPE_OF[call[n]] for name, n in variables.items() if call[n] != ABSENT}
    if outcome.check is not None:
        check = api.checks[outcome.check]
        supported = dtypes_in(check.passing[chip_index] or 0)
        refusal = Refusal(check.place, check.parameters, check.alias, supported)
        return Answer(outcome.accepts, refusal, dtypes=judged)
    if not outcome.accepts:
        return Answer(None, unknown=outcome.unknown, dtypes=judged)
    passed = tuple(
        check
        for check in api.checks
        if check.passing[chip_index] is not None and not dtypes.keys().isdisjoint(check.parameters)
    )
    calls = [call, *_with_other_numbers(api, call, open_scalars)]
    launches, kernel_dtypes = _launches(api, calls)
    cores = {CORES[_follow(api, api.core_root, each)] for each in calls}
    return Answer(
        True,
        passed=passed,
        launches=launches,
        core=cores.pop() if len(cores) == 1 else None,
        dtypes=judged,
        kernel_dtypes=kernel_dtypes,
    )


def supported_dtypes(api: Api, chip: str) -> dict[str, Support]:
    """For each parameter, the dtypes that the check accepts with some dtypes of the others."""
    supports = {}
    for name, variable in _variables(api).items():
        accepted, unknown = 0, -1
        if chip in api.chips:
            chip_bit = 1 << api.chips.index(chip)
            accepted = _leading_to(api, True, variable, chip_bit)
            unknown = _leading_to(api, None, variable, chip_bit)
        supports[name] = Support(dtypes_in(accepted), dtypes_in(unknown & ~accepted))
    return supports


def _variables(api: Api) -> dict[str, int]:
    return {each.name: n for n, each in enumerate(api.parameters, 1) if each.has_dtype}


def _with_other_numbers(api: Api, call: Call, scalars: Sequence[int]) -> list[Call]:
    """Those that run as well. `x % 2.0` may be computed in float64, where `x % 2` is not."""
    others = (call | dict.fromkeys(scalars, bit) for bit in _USUAL_NUMBERS)
    return [
        other
        for other in others
        if other != call and api.outcomes[_follow(api, api.outcome_root, other)] == Outcome(True)
    ]


def _launches(api: Api, calls: Sequence[Call]) -> tuple[tuple[Launch, ...], dict[str, str]]:
    launches = []
    masks: dict[str, int] = {}
    for launch, root in zip(api.launches, api.launch_roots, strict=True):
        if bits := reduce(or_, (_follow(api, root, call) for call in calls)):
            launches.append(launch)
            masks[launch.kernel] = masks.get(launch.kernel, 0) | bits
    dtypes = {kernel: _DTYPE_OF[mask] for kernel, mask in masks.items() if mask in _DTYPE_OF}
    return tuple(launches), dtypes


def _follow(api: Api, target: int, call: Call) -> int:
    while target >= 0:
        decision = api.decisions[target]
        bit = call[decision.variable]
        for mask, target in zip(decision.masks, decision.targets, strict=True):  # noqa: B007
            if mask & bit:
                break
    return ~target


def _complete(api: Api, call: Call, preferred: Mapping[int, list[int]]) -> int:
    """Adds to `call` the dtypes that take it furthest, and gives the index of its outcome."""
    last = len(api.outcomes) - 1
    known: dict[int, int] = {}

    def furthest(target: int) -> int:
        if target < 0:
            return ~target
        if target not in known:
            decision, best = api.decisions[target], 0
            bit = call.get(decision.variable, -1)
            for mask, following in zip(decision.masks, decision.targets, strict=True):
                if mask & bit and (best := max(best, furthest(following))) == last:
                    break
            known[target] = best
        return known[target]

    target = api.outcome_root
    goal = furthest(target)
    while target >= 0:
        decision = api.decisions[target]
        edges = list(zip(decision.masks, decision.targets, strict=True))
        variable = decision.variable
        choices = [call[variable]] if variable in call else preferred[variable]
        call[variable], target = next(
            (bit, following)
            for bit in choices
            for mask, following in edges
            if mask & bit and furthest(following) == goal
        )
    return goal


def _leading_to(api: Api, accepts: bool | None, variable: int, chip_bit: int) -> int:
    """The mask of the variable's values with which some call has that outcome."""
    known: dict[int, int] = {}

    def values(target: int) -> int:
        if target < 0:
            outcome = api.outcomes[~target]
            is_incomplete = outcome.accepts is None and outcome.unknown is None
            return -1 if outcome.accepts is accepts and not is_incomplete else 0
        if target not in known:
            decision, found = api.decisions[target], 0
            for mask, following in zip(decision.masks, decision.targets, strict=True):
                if decision.variable == variable:
                    found |= mask & values(following)
                elif decision.variable or mask & chip_bit:
                    found |= values(following)
            known[target] = found
        return known[target]

    return values(api.outcome_root)
