"""Finds the dtype refusals and CPU fallbacks in a log that a user pasted from a device."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from dashboard.dtypes import find_dtype

# A refusal belongs to the failed call before it if it follows within this many characters.
_REACH = 1500
_WINDOW = 160

_COLOUR = re.compile(r"(?:\x1b|\^\[|\\x1b|\\033|\ufffd)?\[[0-9;]{1,12}m")
# What launchers and loggers put before a line: torchrun, vLLM, Ray, Slurm, DeepSpeed and Docker.
_PREFIX = re.compile(
    r"""(?:\s*(?:
        (?P<worker>\[(?:rank|default)\d+\]:? | \([^()]{0,80}pid=\d+[^()]{0,40}\)
            | [\w.-]{1,60}\s+\|(?!\|) | (?:\d{1,3}\.){3}\d{1,3}:
            | (?:node|worker|host)[\w.-]{0,40}: | \d{1,4}:(?=\s))
        | (?:ERROR|WARNING|INFO|CRITICAL)\s+\d\d-\d\d\s+[\d:.]+(?:\s+\[[^\]]{1,80}\]|\s+\S+:\d+\])?
        | \d{4}-\d\d-\d\dT[\d:.]+Z | [>|│] | E(?=\s\s)
    ))*""",
    re.VERBOSE,
)
# Lines are joined with nothing between them, as a terminal wraps inside words. So a space in a
# pattern stands for any number of them, or none.
_DTYPE = r"DT_[A-Z0-9_]{1,24}(?![A-Z0-9_])"
_EVENTS = re.compile(
    r"""(?:call (?P<api>aclnn\w{1,100}?) failed|operator name is (?P<queued>aclnn[A-Za-z0-9]+))
|(?P<refusal>(?:is )?not implemented for (?:(?P<role>[a-z\s]{1,30}?)dtype )?(?P<dtype>DTYPE))
|(?P<named>DTYPE)(?: is not implemented, it|, which|,)? should be in dtype support list
|operator ['‘"\\]+(?P<fallback>\w+::[\w.]+)['’"\\]+ is not currently supported on the NPU
|kernel \[(?P<kernel>[\w.]+)\] is not supported by NPU currently""".replace("\n", "")
    .replace(" ", r"\s*")
    .replace("DTYPE", _DTYPE)
)
_SUPPORTED = re.compile(r"[^\[\]]{0,80}?support\s*list\s*(?:is\s*)?\[+([\w,\s]*)(\]?)")
_PARAMETER = re.compile(
    r"(?:Tensor\s*|The\s*param\s*)?(?P<name>[A-Za-z_]\w*(?:(?:\.|->)[A-Za-z_]\w*)*)"
    r"(?:\[\w+\]|\s+\d+)?\s*\Z"
)
_BEFORE_DTYPE = re.compile(r"\s*d?type\s*\Z")
_NO_PARAMETER = re.compile(r"(?i)promote\w*|input|expected|is|and|EZ\d+")


class Refusal(msgspec.Struct, frozen=True):
    api: str | None  # None if the log was cut after the line that names it
    parameter: str | None  # as the check calls it; None if it tests a promoted dtype
    dtype: str
    supported: tuple[str, ...] | None  # None if the log has no list, or only part of one
    line: int
    count: int = 1  # workers repeat one another


class Failure(msgspec.Struct, frozen=True):
    """A call that failed, of which the log gives no refused dtype."""

    api: str
    line: int
    count: int = 1


class Fallback(msgspec.Struct, frozen=True):
    name: str  # with its overload, as "aten::isin.Tensor_Tensor_out"
    line: int
    count: int = 1


class DeviceLog(msgspec.Struct, frozen=True):
    refusals: tuple[Refusal, ...] = ()
    failures: tuple[Failure, ...] = ()
    fallbacks: tuple[Fallback, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.refusals or self.failures or self.fallbacks)

    @property
    def names(self) -> list[str]:
        """Of the APIs and the calls."""
        apis = [each.api for each in self.refusals] + [each.api for each in self.failures]
        return [*filter(None, apis), *(each.name for each in self.fallbacks)]


Finding = TypeVar("Finding", Refusal, Failure, Fallback)


def read_log(text: str) -> DeviceLog:
    """Each finding once, in the order of the log."""
    found = [each for lines in _lines_by_worker(text) for each in _findings(lines)]
    found.sort(key=lambda each: each.line)
    refusals = [each for each in found if isinstance(each, Refusal)]
    explained = {each.api for each in refusals}
    return DeviceLog(
        _counted(refusals),
        _counted([f for f in found if isinstance(f, Failure) and f.api not in explained]),
        _counted([each for each in found if isinstance(each, Fallback)]),
    )


def write_log(log: DeviceLog, most: int) -> str:
    """Only the errors, in the words that `read_log` takes: short enough for a link."""
    lines = []
    # Those with no API go first, or they would be read as part of the call before them.
    for each in sorted(log.refusals[:most], key=lambda each: each.api is not None):
        lines += [f"call {each.api} failed"] if each.api else []
        refused = f"Tensor {each.parameter} not implemented for" if each.parameter else "promoted"
        listed = "..." if each.supported is None else f"[{','.join(each.supported)}]"
        lines.append(f": {refused} {each.dtype}, should be in dtype support list {listed}.")
    lines += [f"call {each.api} failed." for each in log.failures[:most]]
    fallback = "The operator '{}' is not currently supported on the NPU backend."
    lines += [fallback.format(each.name) for each in log.fallbacks[:most]]
    return "\n".join(lines).replace("\n:", ":").removeprefix(": ")


def _lines_by_worker(text: str) -> list[list[tuple[int, str]]]:
    """Workers' lines interleave. One with no prefix goes on from the line before it."""
    workers: dict[str, list[tuple[int, str]]] = {}
    worker = ""
    for number, line in enumerate(_COLOUR.sub("", text).splitlines(), 1):
        prefix = _PREFIX.match(line)
        if prefix and prefix["worker"]:
            worker = prefix["worker"]
            if "" in workers:  # a selection often begins after the first line's prefix
                workers[worker] = workers.pop("")
        # A log that was printed as a string has its line breaks spelled out.
        rest = line[prefix.end() if prefix else 0 :].replace("\\n", " ").strip(" \t│")
        workers.setdefault(worker, []).append((number, rest))
    return list(workers.values())


def _findings(lines: list[tuple[int, str]]) -> Iterator[Refusal | Failure | Fallback]:
    text = "".join(line for _, line in lines)
    ends = list(accumulate(len(line) for _, line in lines))
    api, api_end = None, 0
    for event in _EVENTS.finditer(text):
        line = lines[bisect_right(ends, event.start())][0]
        if name := event["api"] or event["queued"]:
            api, api_end = name.removesuffix("GetWorkspaceSize"), event.end()
            yield Failure(api, line)
        elif name := event["fallback"] or (event["kernel"] and f"aten::{event['kernel']}"):
            yield Fallback(name, line)
        elif dtype := find_dtype(event["dtype"] or event["named"]):
            before = text[max(0, event.start() - _WINDOW) : event.start()]
            caller = api if event.start() - api_end < _REACH else None
            subject = _parameter(_BEFORE_DTYPE.sub("", before) if event["named"] else before, event)
            if subject and subject.startswith("aclnn"):  # "aclnnGe not implemented for out dtype"
                caller, subject = caller or subject, _parameter(event["role"] or "", None)
            yield Refusal(caller, subject, dtype, _supported(text, event), line)


def _parameter(before: str, event: re.Match[str] | None) -> str | None:
    """The last word before a refusal. "input" is a parameter only where a tensor is named."""
    match = _PARAMETER.search(before)
    names_a_tensor = event and event["refusal"]
    if not match or (_NO_PARAMETER.fullmatch(match["name"]) and not names_a_tensor):
        return None
    return {"Self": "self"}.get(match["name"], match["name"])


def _supported(text: str, event: re.Match[str]) -> tuple[str, ...] | None:
    match = _SUPPORTED.match(text, event.end("named" if event["named"] else 0))
    if not match or not match[2]:
        return None
    return tuple(filter(None, map(find_dtype, match[1].split(","))))


def _counted(found: list[Finding]) -> tuple[Finding, ...]:
    firsts: dict[Finding, Finding] = {}
    for each in found:
        key = replace(each, line=0)
        firsts[key] = replace(firsts[key], count=firsts[key].count + 1) if key in firsts else each
    return tuple(firsts.values())
