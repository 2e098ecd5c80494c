from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe
from prometheus_client import CONTENT_TYPE_LATEST

from dashboard.accounts.access import open_to_anyone, public_query, public_read
from dashboard.jobs.models import Job
from dashboard.news import ROWS, latest_news
from dashboard.search import MAX_QUERY_LENGTH, search, search_by_kind
from dashboard.server.health import health
from dashboard.server.metrics import exposition


@public_read
@require_safe
def home(request: HttpRequest) -> HttpResponse:
    if not request.user.is_authenticated:
        return render(request, "dashboard/home.html")
    context = {"news": latest_news(), "jobs": Job.objects.listed()[:ROWS]}
    return render(request, "dashboard/home.html", context)


@public_query
def search_results(request: HttpRequest) -> HttpResponse:
    """The search box posts, as a pasted log is too long for a URL."""
    text = (request.POST or request.GET).get("q", "")
    query = text[:MAX_QUERY_LENGTH]
    if "HX-Request" in request.headers:
        context = {"query": query, "hits": search(request, text), "is_cut": query != text}
        return render(request, "dashboard/palette.html", context)
    kinds = search_by_kind(request, text)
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
