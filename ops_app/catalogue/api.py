from typing import Any

import msgspec
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from ninja import File, Query, Router, UploadedFile
from ninja.pagination import paginate

from dashboard.accounts.access import public_query, public_read
from dashboard.api.auth import ApiAuth
from dashboard.api.forms import validated
from dashboard.chips import soc_name
from dashboard.phrases import in_english
from ops_app.catalogue import releases, schemas, storing
from ops_app.catalogue.changes import diff_releases
from ops_app.catalogue.engine.explaining import read_errors
from ops_app.catalogue.engine.index import Counts, Facet, Listing, Summary
from ops_app.catalogue.engine.judging import Judge
from ops_app.catalogue.engine.profiles import profile_of
from ops_app.catalogue.engine.reports import entry_json, porting_json
from ops_app.catalogue.engine.support import Kind, known_chip
from ops_app.catalogue.explaining import explain_log
from ops_app.catalogue.filters import ChangeFilters, FindingFilters, StandingFilters
from ops_app.catalogue.findings import lint_release
from ops_app.catalogue.forms import RenameForm, UsageForm, parse_query
from ops_app.catalogue.fused import Implementation, find_implementations
from ops_app.catalogue.models import Release
from ops_app.catalogue.porting import port_release
from ops_app.catalogue.questions import Asked
from ops_app.catalogue.releases import index_of, pick_release
from ops_app.catalogue.trace_porting import port_stored_trace, release_for_calls
from traces_app.models import StoredTrace

router = Router(tags=["operators"], auth=ApiAuth(public_read))


def _find(name: str, release: str) -> releases.Found:
    found = releases.find_operator(name, release)
    if not found:
        raise Http404
    return found


def _browse(asked: schemas.OperatorFilters) -> Listing:
    return index_of(pick_release(asked.release)).browse(parse_query(asked.model_dump()))


@router.get("/operators", response=list[schemas.OperatorOut])
@paginate
def list_operators(request: HttpRequest, asked: Query[schemas.OperatorFilters]) -> list[Summary]:
    return _browse(asked).operators


@router.get("/operator-facets", response=dict[Facet, Counts])
def get_facets(request: HttpRequest, asked: Query[schemas.OperatorFilters]) -> dict[Facet, Counts]:
    """How many operators each value of a filter would leave, with the other filters kept."""
    return _browse(asked).counts


@router.get("/operators/{name}", response=schemas.OperatorDetailOut)
def get_operator(request: HttpRequest, name: str, release: str = "") -> dict[str, Any]:
    """Each of its definitions, with every chip's matrix in full and in compact form."""
    found = _find(name, release)
    return {"release": found.release.name} | entry_json(found.entry)


@router.get("/operators/{name}/check", response=schemas.CheckOut)
def check_operator(
    request: HttpRequest, name: str, chip: str, dtypes: str = "", release: str = "", torch: str = ""
) -> Any:
    """Will it run? `name` may also be an aclnn API or a PyTorch call.

    `dtypes` is `x=bf16,gamma=fp32`, or bare dtypes in the parameters' order.
    """
    chosen = releases.release_knowing([name], release)
    judge = Judge(releases.layers_of(chosen), torch or None)
    if not (subject := judge.layers.find(name)):
        raise Http404
    chip = known_chip(chip, index_of(chosen).chips)
    answer = judge.answer(subject, chip, judge.parse_dtypes(subject, chip, dtypes.split()))
    return {"release": chosen.name} | in_english(answer)


def _standings(asked: schemas.StandingQuery, kind: Kind) -> Any:
    filters = StandingFilters(
        asked.model_dump(exclude_none=True), pick_release(asked.release), kind
    )
    return filters.qs


def _describe(name: str, kind: Kind, asked: schemas.ProfileQuery) -> Any:
    release = releases.release_knowing([name], asked.release)
    judge = Judge(releases.layers_of(release), asked.torch)
    if not (subject := judge.layers.find(name, kind)):
        raise Http404
    grid = Asked(judge, subject, "", {}, asked.parameter).grid
    profile = profile_of(judge.layers, subject, asked.torch)
    return in_english(profile) | {"release": release.name, "matrix": in_english(grid)}


@router.get("/aclnn-apis", response=list[schemas.StandingOut])
@paginate
def list_apis(request: HttpRequest, asked: Query[schemas.StandingQuery]) -> Any:
    """How each fares on `chip`, with `dtype` for its first parameter if that is given."""
    return in_english(_standings(asked, "api"))


@router.get("/aclnn-apis/{name}", response=schemas.ApiOut)
def get_api(request: HttpRequest, name: str, asked: Query[schemas.ProfileQuery]) -> Any:
    """With its callers, its kernels, and the chip by dtype matrix of `parameter`."""
    return _describe(name, "api", asked)


@router.get("/pytorch-calls", response=list[schemas.StandingOut])
@paginate
def list_calls(request: HttpRequest, asked: Query[schemas.StandingQuery]) -> Any:
    """How each fares on `chip`, with `dtype` for its first parameter if that is given."""
    return in_english(_standings(asked, "call"))


@router.get("/pytorch-calls/{name}", response=schemas.CallOut)
def get_call(request: HttpRequest, name: str, asked: Query[schemas.ProfileQuery]) -> Any:
    """With its APIs by version of torch, and the chip by dtype matrix of `parameter`."""
    return _describe(name, "call", asked)


@router.get("/operator-implementations", response=list[schemas.ImplementationOut])
def list_implementations(
    request: HttpRequest, asked: Query[schemas.ImplementationQuery]
) -> list[Implementation]:
    """The operator behind each fused API, and whether `chip`, if given, has it."""
    return find_implementations(asked.api, soc_name(asked.chip))


@router.get("/operator-coverage", response=dict[str, Counts])
def get_coverage(request: HttpRequest, by: Facet = "dtype", release: str = "") -> dict[str, Counts]:
    """For each chip, how many of the operators that run on it have each value."""
    return index_of(pick_release(release)).coverage(by)


def _port(form: UsageForm, asked: schemas.PortingQuery) -> HttpResponse:
    """Encodes the answer itself, as checking it against its schema would double the time."""
    release = pick_release(asked.release)
    chips = index_of(release).chips
    source, target = known_chip(asked.source, chips), known_chip(asked.target, chips)
    rows = port_release(release, source, target, validated(form).usage)
    report = porting_json(source, target, rows, asked.outcome, asked.page)
    content = msgspec.json.encode({"release": release.name} | report)
    return HttpResponse(content, content_type="application/json")


@router.get("/operator-porting", response=schemas.PortingOut)
def get_porting_report(
    request: HttpRequest, asked: Query[schemas.PortingQuery], operators: str = ""
) -> HttpResponse:
    """For the listed operators, or else for all that run on `source`.

    `operators` has the `count` rows, the worst first, or with `limit` one page of them.
    `counts` is of the whole report.
    """
    return _port(UsageForm({"operators": operators}), asked)


@router.post("/operator-porting", response=schemas.PortingOut, auth=ApiAuth(public_query))
def port_profile(
    request: HttpRequest, asked: Query[schemas.PortingQuery], profile: File[UploadedFile]
) -> HttpResponse:
    """For the operators of op_statistic.csv, kernel_details.csv or a list. Nothing is stored."""
    return _port(UsageForm({}, request.FILES), asked)


@router.get("/traces/{int:pk}/porting", response=schemas.TracePortOut, auth=ApiAuth())
def port_trace(request: HttpRequest, pk: int, chip: str, release: str = "") -> dict[str, Any]:
    """Which of a stored trace's calls fail on `chip`, fall back to the CPU or run on the AI CPU."""
    trace, chosen = get_object_or_404(StoredTrace, pk=pk), release_for_calls(release)
    report = port_stored_trace(trace, chosen, known_chip(chip, index_of(chosen).chips))
    return {"release": chosen.name, **in_english(report)}


@router.post("/operator-errors", response=schemas.ExplainedOut, auth=ApiAuth(public_query))
def explain_errors(request: HttpRequest, asked: schemas.LogIn) -> dict[str, Any]:
    """What to do about the dtype errors and CPU fallbacks in a device's log. Nothing is stored."""
    release, explanations, _ = explain_log(read_errors(asked.log, "log"), asked.release)
    return {"release": release and release.name, "errors": in_english(explanations)}


@router.get("/operator-changes", response=list[schemas.ChangeOut])
@paginate
def list_changes(
    request: HttpRequest, old: str, new: str, q: str = "", breaking: bool = False
) -> Any:
    """`q` is part of an operator's name."""
    changes = diff_releases(pick_release(old), pick_release(new))
    return in_english(ChangeFilters({"q": q, "breaking": breaking}, changes).qs)


@router.get("/operator-findings", response=list[schemas.FindingOut])
@paginate
def list_findings(request: HttpRequest, release: str = "", code: str = "") -> list[dict[str, Any]]:
    """Lint. The code `not-evaluated` lists the files that gave no operator."""
    found = FindingFilters({"code": code}, lint_release(pick_release(release))).qs
    return [in_english(each) | {"tree": tree} for each, tree in found]


@router.get("/operator-source", response=schemas.SourceOut)
def get_source(
    request: HttpRequest, file: str, tree: str = "", release: str = ""
) -> dict[str, str]:
    """The text of a definition, a README, or any file that an answer cites."""
    text = releases.find_text(pick_release(release), tree, file)
    if text is None:
        raise Http404
    return {"text": text.content}


@router.get("/releases", response=list[schemas.ReleaseOut])
@paginate
def list_releases(request: HttpRequest) -> list[dict[str, Any]]:
    """The default one first."""
    listed = list(Release.objects.by_precedence())
    trees = releases.trees_of(listed)
    return [vars(release) | {"trees": trees[release.pk]} for release in listed]


@router.patch("/releases/{int:pk}", response={204: None})
def change_release(request: HttpRequest, pk: int, change: schemas.ReleaseChange) -> None:
    """Renames it. `is_pinned` makes it the default release."""
    release = get_object_or_404(Release, pk=pk)
    if change.name is not None:
        form = validated(RenameForm({"name": change.name}, instance=release))
        storing.rename_release(release, form.cleaned_data["name"])
    if change.is_pinned is not None:
        storing.pin_release(release, change.is_pinned)


@router.delete("/releases/{int:pk}", response={204: None})
def delete_release(request: HttpRequest, pk: int) -> None:
    storing.delete_release(get_object_or_404(Release, pk=pk))


@router.delete("/releases/{int:pk}/trees", response={204: None})
def remove_tree(request: HttpRequest, pk: int, name: str) -> None:
    """Takes a folder or an archive out of a release. The single files have the name ""."""
    storing.remove_tree(get_object_or_404(Release, pk=pk), name)
