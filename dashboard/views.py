from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe
from prometheus_client import CONTENT_TYPE_LATEST

from dashboard.accounts.access import open_to_anyone, public_read
from dashboard.jobs.models import Job
from dashboard.news import ROWS, latest_news
from dashboard.search import search, search_by_kind
from dashboard.server.health import health
from dashboard.server.metrics import exposition


@public_read
@require_safe
def home(request: HttpRequest) -> HttpResponse:
    if not request.user.is_authenticated:
        return render(request, "dashboard/home.html")
    context = {"news": latest_news(), "jobs": Job.objects.listed()[:ROWS]}
    return render(request, "dashboard/home.html", context)


@public_read
@require_safe
def search_results(request: HttpRequest) -> HttpResponse:
    query = request.GET.get("q", "")
    if "HX-Request" in request.headers:
        hits = search(request, query)
        return render(request, "dashboard/palette.html", {"query": query, "hits": hits})
    kinds = search_by_kind(request, query)
    return render(request, "dashboard/search.html", {"query": query, "kinds": kinds})


@open_to_anyone
@never_cache
@require_safe
def healthz(request: HttpRequest) -> HttpResponse:
    parts = health()
    return JsonResponse(parts, status=200 if all(parts.values()) else 503)


@require_safe
def metrics(request: HttpRequest) -> HttpResponse:
    return HttpResponse(exposition(), CONTENT_TYPE_LATEST)
