from collections.abc import Iterator
from urllib.parse import urlencode

from django.db.models import Q
from django.http import HttpRequest
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from dashboard import extensions
from dashboard.extensions import Area, Hit, News, Page, Panel, Searcher
from dashboard.files.problems import InputError
from dashboard.names import normalise
from dashboard.ui.formats import phrase
from tiling_app.engine.library import LIBRARY
from tiling_app.filters import ChipFilters
from tiling_app.models import CostModel, ModelVersion, Solve, Sweep
from tiling_app.studies import headroom_of
from traces_app.models import StoredTrace
from traces_app.tabs import TraceTab, trace_tabs

MODELS_ON_HOME = 3


def find_models(query: str, limit: int) -> Iterator[Hit]:
    matches = Q(name__icontains=query) | Q(description__icontains=query)
    if key := normalise(query):
        matches |= Q(operator_key__contains=key)
    for model in CostModel.objects.filter(matches, built_in="")[:limit]:
        yield Hit(model.name, model.get_absolute_url(), _("Cost model"), model.description)


def find_built_in_models(query: str, limit: int) -> list[Hit]:
    key = normalise(query)
    return [
        Hit(name, reverse("tiling:model", args=[name]), _("Built-in model"), phrase(each.summary))
        for name, each in LIBRARY.items()
        if key and key in normalise(name)
    ][:limit]


def find_chips(query: str, limit: int) -> list[Hit]:
    chips = ChipFilters({"q": query}).chips[:limit] if normalise(query) else []
    url = reverse("tiling:chips")
    return [Hit(chip.name, f"{url}?{urlencode({'q': chip.name})}", _("Chip")) for chip in chips]


def home_card(request: HttpRequest) -> dict[str, object]:
    return {
        "model_count": CostModel.objects.filter(built_in="").count(),
        "solve_count": Solve.objects.count(),
        "sweep_count": Sweep.objects.count(),
        "models": CostModel.objects.filter(built_in="").order_by("-changed_at")[:MODELS_ON_HOME],
    }


def models_of_operator(request: HttpRequest, name: str, chip: str = "") -> dict[str, object] | None:
    key = normalise(name)
    models = CostModel.objects.filter(operator_key=key, built_in="")
    built_in = [each for each in LIBRARY.values() if normalise(each.operator) == key]
    return {"models": models, "built_in": built_in, "chip": chip} if models or built_in else None


def new_versions(limit: int) -> Iterator[News]:
    versions = ModelVersion.objects.select_related("cost_model").defer("source", "definition")
    for version in versions.filter(cost_model__built_in="").order_by("-pk")[:limit]:
        title = _("Cost model %(name)s") % {"name": version}
        yield News(title, version.get_absolute_url(), version.created_at, version.note)


def kernel_headroom(request: HttpRequest, trace: StoredTrace, chip: str) -> dict[str, object]:
    context: dict[str, object] = {"trace": trace, "chip": chip}
    try:
        return context | {"headroom": headroom_of(trace, chip) if trace.kernel_count else None}
    except InputError as error:  # such as a chip whose rates are not known
        return context | {"problems": error.problems}


extensions.areas.add(Area("tiling", _("Tiling"), _("Which tile sizes are best, and why?"), order=3))
extensions.pages.add(
    Page("tiling", _("Models"), "tiling:models"),
    Page("tiling", _("Results"), "tiling:solves", order=1),
    Page("tiling", _("Sweeps"), "tiling:sweeps", order=2),
    Page("tiling", _("Calibrations"), "tiling:calibrations", order=3),
    Page("tiling", _("Chips"), "tiling:chips", order=4),
)
extensions.searchers.add(
    Searcher(find_models), Searcher(find_built_in_models), Searcher(find_chips)
)
extensions.panels.add(
    Panel("home.tiling", "tiling/home_card.html", home_card),
    Panel("trace.overview", "tiling/trace_overview.html", kernel_headroom, order=3),
    Panel("operator", "tiling/operator_panel.html", models_of_operator, order=2),
)
extensions.news_sources.add(new_versions)
trace_tabs.add(TraceTab(_("Headroom"), "tiling:headroom", 40, lambda trace: trace.kernel_count > 0))
