"""How an app asks the catalogue about a PyTorch call, without importing it."""

from collections.abc import Callable, Mapping, Sequence
from typing import Literal, NamedTuple

from dashboard.phrases import Phrase
from dashboard.registry import Registry

# By parameter, or in the order of the parameters that take a dtype, where None skips one.
Dtypes = Mapping[str, str] | Sequence[str | None]


class CallFacts(NamedTuple):
    verdict: Literal["yes", "no", "unknown"]  # whether the chip takes these dtypes
    reason: Phrase | None
    has_backward: bool | None  # None where that is PyTorch's matter
    is_retiring: bool
    replacement: str  # what the vendor says to use instead, if anything
    url: str


call_sources: Registry[Callable[[str, str, Dtypes, str | None], CallFacts | None]] = Registry(
    "hooks"
)


def ask_about_call(
    api: str, chip: str, dtypes: Dtypes = (), torch_version: str | None = None
) -> CallFacts | None:
    """None if nothing that is imported knows `api`, such as "torch_npu.npu_rms_norm"."""
    answers = (ask(api, chip, dtypes, torch_version) for ask in call_sources)
    return next(filter(None, answers), None)
