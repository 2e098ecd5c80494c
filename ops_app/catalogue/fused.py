"""The operators behind fused APIs, and whether a chip has them."""

from collections.abc import Iterable
from typing import NamedTuple

from dashboard.names import operator_key_of_api
from ops_app.catalogue.engine.catalogue import Entry
from ops_app.catalogue.engine.support import Answer, will_it_run
from ops_app.catalogue.models import Release
from ops_app.catalogue.releases import find_entries

VERSIONS = (
    "",
    *(f"v{number}" for number in range(9, 1, -1)),
)  # no suffix, then V9 to V2


class Implementation(NamedTuple):
    api: str
    key: str  # of the operator that was looked for
    entry: Entry | None = None
    release: Release | None = None
    answer: Answer | None = None  # if there is an operator, and a chip was given


def find_implementations(apis: Iterable[str], chip: str) -> list[Implementation]:
    keys = {api: operator_key_of_api(api) for api in apis}
    found = find_entries(key + version for key in keys.values() for version in VERSIONS)
    rows = []
    for api, key in keys.items():
        versions = (found[key + version] for version in VERSIONS if key + version in found)
        entry, release = next(versions, (None, None))
        answer = will_it_run(entry, chip) if entry and chip else None
        rows.append(Implementation(api, key, entry, release, answer))
    return rows
