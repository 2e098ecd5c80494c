from operator import attrgetter

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe
from prometheus_client import CONTENT_TYPE_LATEST

from dashboard.accounts.access import open_to_anyone, public_read
from dashboard.extensions import news_sources
from dashboard.jobs.models import Job
from dashboard.search import search
from dashboard.server.health import health
from dashboard.server.metrics import exposition

HOME_ROWS = 8


@public_read
@require_safe
def home(request: HttpRequest) -> HttpResponse:
    if not request.user.is_authenticated:
        return render(request, "dashboard/home.html")
    news = [item for source in news_sources for item in source(HOME_ROWS)]
    news.sort(key=attrgetter("at"), reverse=True)
    context = {
        "failing": [item for item in news if item.failing][:HOME_ROWS],
        "changes": [item for item in news if not item.failing][:HOME_ROWS],
        "jobs": Job.objects.listed()[:HOME_ROWS],
    }
    return render(request, "dashboard/home.html", context)


@public_read
@require_safe
def search_results(request: HttpRequest) -> HttpResponse:
    query = request.GET.get("q", "")
    template = (
        "dashboard/palette.html" if "HX-Request" in request.headers else "dashboard/search.html"
    )
    return render(request, template, {"query": query, "hits": search(request, query)})


@open_to_anyone
@never_cache
@require_safe
def healthz(request: HttpRequest) -> HttpResponse:
    parts = health()
    return JsonResponse(parts, status=200 if all(parts.values()) else 503)


@require_safe
def metrics(request: HttpRequest) -> HttpResponse:
    return HttpResponse(exposition(), CONTENT_TYPE_LATEST)
