from typing import Any

from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404
from ninja import File, Query, Router, UploadedFile
from ninja.pagination import paginate
from ninja.responses import Status

from dashboard.accounts.access import public_query, public_read
from dashboard.api.auth import ApiAuth
from dashboard.api.forms import validated
from ops_app import releases, schemas, storing
from ops_app.definitions.catalogue import Entry
from ops_app.definitions.facets import Facet, coverage, select
from ops_app.definitions.reports import as_json, entry_json, porting_json
from ops_app.definitions.request import parse_dtypes
from ops_app.definitions.support import known_chip, will_it_run
from ops_app.forms import UsageForm, parse_query
from ops_app.models import Release
from ops_app.releases import catalogue_of, pick_release

router = Router(tags=["operators"], auth=ApiAuth(public_read))


def _find(name: str, release: str) -> releases.Found:
    found = releases.find_operator(name, release)
    if not found:
        raise Http404
    return found


@router.get("/operators", response=list[schemas.OperatorOut])
@paginate
def list_operators(request: HttpRequest, asked: Query[schemas.OperatorFilters]) -> list[Entry]:
    return select(catalogue_of(pick_release(asked.release)), parse_query(asked.model_dump()))


@router.get("/operators/{name}")
def get_operator(request: HttpRequest, name: str, release: str = "") -> dict[str, Any]:
    """Each of its definitions, with every chip's matrix in full and in compact form."""
    found = _find(name, release)
    return {"release": found.release.name} | entry_json(found.entry)


@router.get("/operators/{name}/check")
def check_operator(
    request: HttpRequest, name: str, chip: str, dtypes: str = "", release: str = ""
) -> Any:
    """Will it run? `dtypes` is `x=bf16,gamma=fp32`, or bare dtypes in the parameters' order."""
    entry = _find(name, release).entry
    chip = known_chip(chip, entry.chips)
    return as_json(will_it_run(entry, chip, parse_dtypes(entry, chip, dtypes.split())))


@router.get("/operator-coverage")
def get_coverage(request: HttpRequest, by: Facet = "dtype", release: str = "") -> Any:
    """For each chip, how many of the operators that declare it have each value."""
    return coverage(catalogue_of(pick_release(release)), by)


def _port(form: UsageForm, source: str, target: str, release: str) -> dict[str, Any]:
    chosen = pick_release(release)
    source, target = (known_chip(chip, catalogue_of(chosen).chips) for chip in (source, target))
    rows = releases.port_release(chosen, source, target, validated(form).usage)
    return porting_json(source, target, rows)


@router.get("/operator-porting")
def get_porting_report(
    request: HttpRequest, source: str, target: str, operators: str = "", release: str = ""
) -> dict[str, Any]:
    """For the listed operators, or else for all that run on `source`."""
    return _port(UsageForm({"operators": operators}), source, target, release)


@router.post("/operator-porting", auth=ApiAuth(public_query))
def port_profile(
    request: HttpRequest, source: str, target: str, profile: File[UploadedFile], release: str = ""
) -> dict[str, Any]:
    """For the operators of an op_statistic.csv, or of a list. Nothing is stored."""
    return _port(UsageForm({}, request.FILES), source, target, release)


@router.get("/operator-changes", response=list[schemas.ChangeOut])
@paginate
def list_changes(request: HttpRequest, old: str, new: str, breaking: bool = False) -> Any:
    changes = releases.diff_releases(pick_release(old), pick_release(new))
    return [change for change in changes if change.breaking or not breaking]


@router.get("/operator-findings", response=list[schemas.FindingOut])
@paginate
def list_findings(request: HttpRequest, release: str = "", code: str = "") -> Any:
    """Lint. The code `not-evaluated` lists the files that gave no operator."""
    found = releases.lint_release(pick_release(release))
    return [as_json(each) | {"tree": tree} for each, tree in found if code in ("", each.code)]


@router.get("/operator-source")
def get_source(
    request: HttpRequest, file: str, tree: str = "", release: str = ""
) -> dict[str, str]:
    """The text of a definition or a README."""
    text = releases.find_text(pick_release(release), tree, file)
    if text is None:
        raise Http404
    return {"text": text.content}


@router.get("/releases", response=list[schemas.ReleaseOut])
@paginate
def list_releases(request: HttpRequest) -> Any:
    """The default one first."""
    listed = list(Release.objects.by_precedence())
    trees = releases.trees_of(listed)
    return [vars(release) | {"trees": trees[release.pk]} for release in listed]


@router.patch("/releases/{int:pk}", response={204: None})
def pin_release(request: HttpRequest, pk: int, change: schemas.ReleaseChange) -> Status[None]:
    storing.pin_release(get_object_or_404(Release, pk=pk), change.is_pinned)
    return Status(204, None)


@router.delete("/releases/{int:pk}", response={204: None})
def delete_release(request: HttpRequest, pk: int) -> Status[None]:
    storing.delete_release(get_object_or_404(Release, pk=pk))
    return Status(204, None)
