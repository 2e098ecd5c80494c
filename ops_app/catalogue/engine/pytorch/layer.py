"""Both checkouts as one: calls by the names that people type, and from an API back to its calls."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from dashboard.files.problems import InputError
from dashboard.phrases import say
from ops_app.catalogue.engine.pytorch import aten
from ops_app.catalogue.engine.pytorch.evaluation import Setting, evaluate, truth
from ops_app.catalogue.engine.pytorch.values import (
    Call,
    Checkout,
    Overload,
    Retirement,
    Source,
    Step,
)

COPY_API, CAST_API = "aclnnInplaceCopy", "aclnnCast"

# What people put before a name, longest first, with the namespace and the start of the name.
_PREFIXES = {
    "torch.nn.functional.": ("aten", ""),
    "nn.functional.": ("aten", ""),
    "torch.ops.aten.": ("aten", ""),
    "torch.ops.npu.": ("npu", ""),
    "torch.special.": ("aten", "special_"),
    "torch.linalg.": ("aten", "linalg_"),
    "torch.tensor.": ("aten", ""),
    "torch._c._nn.": ("aten", ""),
    "torch.fft.": ("aten", "fft_"),
    "torch_npu.": ("npu", ""),
    "tensor.": ("aten", ""),
    "torch.": ("aten", ""),
    "aten::": ("aten", ""),
    "aten.": ("aten", ""),
    "npu::": ("npu", ""),
    "f.": ("aten", ""),
}
_CAST_METHODS = re.compile(r"float|double|half|bfloat16|int|long|short|char|byte|bool|type")
_NAME = re.compile(r"(\w+)(?:\.(\w+))?(?:\(.*\))?")


class Named(NamedTuple):
    name: str  # "aten::add"
    overload: str | None = None  # "" is the overload with no name; None is any


class Caller(NamedTuple):
    name: str
    through: tuple[str, ...]  # the calls between it and the API
    source: Source  # of the line that calls the API


class Layer:
    def __init__(self, checkouts: Iterable[Checkout]) -> None:
        self.calls: dict[str, Call] = {}
        self.repositories: set[str] = set()
        self.versions: tuple[str, ...] = ()
        for checkout in checkouts:
            self.repositories.add(checkout.repository)
            self.versions = checkout.versions or self.versions
            for name, call in checkout.calls.items():
                self.calls[name] = _merged(self.calls[name], call) if name in self.calls else call

    def version_for(self, wanted: str | None) -> str | None:
        """Takes "2.6.0+cpu" for "2.6". A missing or unlisted version means the newest."""
        short = _major_minor(wanted or "")
        return short if short in self.versions else next(reversed(self.versions), None)

    def check_version(self, wanted: str) -> None:
        if self.versions and self.version_for(wanted) != _major_minor(wanted):
            listed = ", ".join(self.versions)
            raise InputError(
                say(
                    "op-plugin has no torch {version}; it has {listed}",
                    version=wanted,
                    listed=listed,
                )
            )

    def overloads(self, name: str, version: str | None) -> list[Overload]:
        found = self.calls[name].overloads if name in self.calls else ()
        return [each for each in found if not each.versions or version in each.versions]

    def retirement(self, name: str) -> Retirement | None:
        return self.calls[name].retirement if name in self.calls else None

    def has_backward(self, name: str, version: str | None = None) -> bool | None:
        """None where PyTorch decides: for its own operators, and for what only wraps them."""
        call, version = self.calls.get(name, Call(name)), self.version_for(version)
        if any(version in each.versions for each in call.backwards):
            return True
        steps = [step for each in self.overloads(name, version) for step in each.steps]
        launches = any(step.kind in ("api", "acl_op") for step in steps)
        return False if launches and name.startswith("npu::") else None

    @cached_property
    def names(self) -> list[str]:
        """Those that torch_npu lists, and the rest of PyTorch's own."""
        return sorted({*self.calls, *(f"aten::{name}" for name in aten.operators())})

    @cached_property
    def _by_lower_case(self) -> dict[str, str]:
        return {name.lower(): name for name in self.names}

    def find(self, typed: str) -> Named | None:
        """Takes torch.mm, aten::add.Tensor, Tensor.add_, F.linear and torch_npu.npu_swiglu."""
        typed = typed.strip()
        prefix = next((each for each in _PREFIXES if typed.lower().startswith(each)), "")
        if not (match := _NAME.fullmatch(typed[len(prefix) :])):
            return None
        namespace, start = _PREFIXES.get(prefix, ("aten", ""))
        bare = start + match[1].lower()
        if prefix.endswith("tensor.") and _CAST_METHODS.fullmatch(bare):
            bare = "to"
        bare = aten.functional_aliases().get(bare, bare)
        for candidate in (f"{namespace}::{bare}", f"npu::{bare}"):
            if name := self._by_lower_case.get(candidate):
                return Named(name, "" if match[2] == "default" else match[2])
        return None

    def api_steps(
        self, name: str, version: str | None = None, ordinary: bool = True
    ) -> list[tuple[Overload, Step]]:
        """The call's own launches of an API in that version of torch, or else in the newest.

        Without `ordinary`, also those for an older CANN, for the NZ format and the like.
        """
        setting = Setting({}, None, self.version_for(version), ordinary)
        return [
            (overload, step)
            for overload in self.overloads(name, setting.version)
            for step in overload.steps
            if step.kind == "api"
            and all(truth(evaluate(term, setting)) is not False for term in step.when)
        ]

    def leads_to(self, name: str) -> list[str]:
        """The other calls that it may make: by torch_npu's source, or else as a composite."""
        if overloads := self.overloads(name, self.version_for(None)):
            names = [s.name for each in overloads for s in each.steps if s.kind == "call"]
        elif name in aten.CONVERSIONS:
            names = ["aten::_to_copy"]
        else:
            facts = aten.operators().get(name.removeprefix("aten::"), ())
            names = [inner for each in facts for inner in each.leads_to]
        return [each for each in dict.fromkeys(names) if each != name]

    def callers(self, api: str) -> list[Caller]:
        """Those that call the API themselves, and then those that only wrap one of them."""
        direct = sorted(self._direct_callers.get(api, ()), key=self._breadth)
        found = {caller.name: caller for caller in direct}
        pending = list(found.values())
        for caller in pending:
            for outer in self._wrappers.get(caller.name, ()):
                if outer not in found:
                    found[outer] = Caller(outer, (caller.name, *caller.through), caller.source)
                    pending.append(found[outer])
        return list(found.values())

    def _breadth(self, caller: Caller) -> int:
        """An FFT also calls aclnnMatmul, but torch.matmul is the caller to name first."""
        return len({step.name for each in self.calls[caller.name].overloads for step in each.steps})

    @cached_property
    def _direct_callers(self) -> dict[str, list[Caller]]:
        found: dict[str, list[Caller]] = {}
        for name, step in self._steps():
            if step.kind == "api":
                found.setdefault(step.name, []).append(Caller(name, (), step.source))
                if step.name == COPY_API and name == "aten::copy_":
                    found.setdefault(CAST_API, []).append(Caller(name, (), step.source))
        return found

    @cached_property
    def _wrappers(self) -> dict[str, list[str]]:
        """Most calls cast or copy on the way, so only those with no API of their own count."""
        launching = {name for name, step in self._steps() if step.kind in ("api", "acl_op")}
        found: dict[str, list[str]] = {}
        for name in self.names:
            inner = [each for each in self.leads_to(name) if aten.is_work(each)]
            inner = [each for each in inner if not re.search("copy|cast", each)] or inner
            if name not in launching and len(inner) <= 2:
                for each in inner:
                    found.setdefault(each, []).append(name)
        return found

    def _steps(self) -> Iterator[tuple[str, Step]]:
        for name, call in sorted(self.calls.items()):
            yield from ((name, step) for each in call.overloads for step in each.steps)


def _major_minor(version: str) -> str:
    return ".".join(version.lstrip("v").split(".")[:2])


def _merged(first: Call, second: Call) -> Call:
    return Call(
        first.name,
        first.overloads + second.overloads,
        first.backwards + second.backwards,
        first.retirement or second.retirement,
    )


def python_name(name: str) -> str:
    """As a page shows it: torch_npu.npu_swiglu, torch.linalg.qr, Tensor.add_ or torch.mm."""
    namespace, _, bare = name.partition("::")
    if namespace == "npu":
        return f"torch_npu.{bare}"
    return aten.public_names().get(bare, name)
