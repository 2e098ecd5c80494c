"""The operators behind fused APIs, and whether a chip has them."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from dashboard.caching import cached
from dashboard.calls import CallFacts, Dtypes
from dashboard.files.problems import InputError
from dashboard.names import operator_key_of_api
from ops_app.catalogue.engine.catalogue import Entry
from ops_app.catalogue.engine.judging import Judge, unanswered
from ops_app.catalogue.engine.layers import Subject
from ops_app.catalogue.engine.support import Answer, will_it_run
from ops_app.catalogue.links import page_url
from ops_app.catalogue.models import Release
from ops_app.catalogue.releases import find_entries, layers_of
from ops_app.catalogue.trace_porting import release_for_calls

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


def facts_of_call(
    api: str, chip: str, dtypes: Dtypes, torch_version: str | None
) -> CallFacts | None:
    """From the first release with PyTorch calls. The starter set is made up, and never answers."""
    release = release_for_calls() if Release.objects.exists() else None
    if not release or release.is_starter:
        return None
    if not (subject := layers_of(release).find(api)) or subject.kind != "call":
        return None
    asked = subject.name, chip, dtypes, torch_version
    return cached(
        ("call facts", release.digest, release.name, *asked),
        lambda: _facts(release, subject, chip, dtypes, torch_version),
    )


def _facts(
    release: Release, subject: Subject, chip: str, dtypes: Dtypes, torch_version: str | None
) -> CallFacts:
    layers = layers_of(release)
    judge = Judge(layers, torch_version)
    if not isinstance(dtypes, Mapping):
        pairs = zip(judge.parameters(subject, chip), dtypes, strict=False)
        dtypes = {name: dtype for name, dtype in pairs if dtype}
    try:
        answer = judge.answer(subject, chip, dtypes, nearest=False)
    except InputError as error:  # this version of torch_npu names its parameters otherwise
        answer = unanswered(subject.name, chip, error.phrase)
    retirement = layers.pytorch.retirement(subject.name)
    return CallFacts(
        answer.verdict,
        answer.reason.message if answer.reason else None,
        layers.pytorch.has_backward(subject.name, torch_version),
        retirement is not None,
        retirement.replacement if retirement else "",
        page_url("call", subject.name, release, answer.chip, dtypes),
    )
