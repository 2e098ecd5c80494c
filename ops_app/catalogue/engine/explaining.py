"""What to do about each error in a device's log."""

from collections.abc import Sequence
from typing import Literal

import msgspec
from msgspec.structs import replace

from dashboard.chips import PRODUCT_CHIPS
from dashboard.files.problems import InputError
from dashboard.files.text import MIB
from dashboard.phrases import say
from ops_app.catalogue.engine.apis import ApiEntry
from ops_app.catalogue.engine.device_log import DeviceLog, Failure, Fallback, Refusal, read_log
from ops_app.catalogue.engine.judging import Judge
from ops_app.catalogue.engine.nearest import nearest_casts
from ops_app.catalogue.engine.pytorch.layer import python_name
from ops_app.catalogue.engine.request import Cast
from ops_app.catalogue.engine.support import Answer

MAX_LOG_BYTES = 16 * MIB
ERRORS_EXPLAINED = 20  # of each kind


class Explanation(msgspec.Struct, frozen=True):
    kind: Literal["refusal", "fallback", "failure"]  # of a failure, the log names no dtype
    name: str | None  # the API, or the call that fell back; None if the log is cut before it
    line: int
    count: int
    is_known: bool = False  # the release has that API or call
    parameter: str | None = None  # by the API's name for it, which the message may not use
    dtype: str | None = None
    supported: Sequence[str] = ()  # the device's own list, or else that of the source
    cast: Cast | None = None
    chips: Sequence[str] = ()  # those that do take the dtype
    refusals: Sequence[Answer] = ()  # of the chips that refuse it, with the lines of source
    calls: Sequence[str] = ()  # the PyTorch calls that lead to the API


def read_errors(text: str, name: str = "") -> DeviceLog:
    if log := read_log(text):
        return log
    message = say(
        "has no refused dtype, failed aclnn call or CPU fallback; include the line that starts"
        " with “call aclnn” and those after it"
    )
    raise InputError(message, name)


def explain(judge: Judge, log: DeviceLog) -> list[Explanation]:
    """Even with nothing imported, the device's own list of dtypes gives the cast."""
    return [
        *(_refusal(judge, each) for each in log.refusals[:ERRORS_EXPLAINED]),
        *(_failure(judge, each) for each in log.failures[:ERRORS_EXPLAINED]),
        *(_fallback(judge, each) for each in log.fallbacks[:ERRORS_EXPLAINED]),
    ]


def _failure(judge: Judge, error: Failure | Refusal) -> Explanation:
    entry = judge.layers.api(error.api) if error.api else None
    name = entry.name if entry else error.api
    calls = [python_name(each.name) for each in judge.layers.pytorch.callers(name or "")]
    calls.sort(key=_obscurity)
    return Explanation("failure", name, error.line, error.count, bool(entry), calls=calls)


def _obscurity(call: str) -> tuple[bool, bool]:
    """PyTorch's public calls are the likeliest to be in a user's code, then torch_npu's."""
    is_internal = "::" in call or "._" in call or call.endswith("_backward")
    return is_internal, call.startswith("torch_npu.")


def _fallback(judge: Judge, error: Fallback) -> Explanation:
    subject = judge.layers.find(error.name)
    name = subject.name if subject else error.name
    return Explanation("fallback", name, error.line, error.count, bool(subject))


def _refusal(judge: Judge, error: Refusal) -> Explanation:
    entry = judge.layers.api(error.api) if error.api else None
    parameter = _parameter(entry, error) if entry else None
    asked = {parameter or error.parameter or "": error.dtype}
    answers = []
    if entry and parameter:
        answers = [judge.answer(entry.name, chip, asked, nearest=False) for chip in PRODUCT_CHIPS]
    refusals = [each for each in answers if each.verdict == "no"]
    # With no list in the log, the chip is not known, so the cast must suit all that refuse.
    lists = [set(each.supported) for each in refusals if each.supported]
    supported = error.supported or sorted(set.intersection(*lists) if lists else ())
    is_output = entry and parameter in entry.outputs
    castings = nearest_casts(
        asked, lambda dtypes: {*dtypes.values()} <= {*supported}, asked if is_output else ()
    )
    return replace(
        _failure(judge, error),
        kind="refusal",
        parameter=parameter or error.parameter,
        dtype=error.dtype,
        supported=supported,
        cast=castings[0].casts[0] if castings else None,
        chips=[each.chip for each in answers if each.verdict == "yes"],
        refusals=refusals,
    )


def _parameter(entry: ApiEntry, error: Refusal) -> str | None:
    """A check of the promoted dtype names no parameter. The first input stands for it."""
    if error.parameter:
        return entry.parameter_named(error.parameter)
    return next(iter(entry.inputs), None)
