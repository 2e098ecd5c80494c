"""A CANN version with a torch version: what a rule entry is for."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from traces_app.engine.versions import VersionKey, version_key


class VersionPair(NamedTuple):
    cann: str
    torch: str

    @property
    def key(self) -> tuple[VersionKey, VersionKey]:
        return version_key(self.cann), version_key(self.torch)

    def __str__(self) -> str:
        return f"CANN {self.cann} / torch {self.torch}"


def describe_pairs(pairs: Iterable[VersionPair]) -> str:
    """As in "CANN 7.0.0, 8.0.0 / torch 2.1.0; CANN 8.1.RC1 / torch 2.1.0, 2.5.1"."""
    torches = defaultdict(list)
    for cann, torch in pairs:
        torches[cann].append(torch)
    canns = defaultdict(list)
    for cann, versions in torches.items():
        canns[", ".join(versions)].append(cann)
    return "; ".join(f"CANN {', '.join(cann)} / torch {torch}" for torch, cann in canns.items())
