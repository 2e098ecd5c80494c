"""Every route of the site, as the URL configuration has it."""

from django.urls import get_resolver

from dashboard.api.root import api


def page_routes(patterns=None, prefix="/"):
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        route = prefix + str(pattern.pattern)
        if not hasattr(pattern, "url_patterns"):
            yield route
        elif pattern.namespace != api.urls_namespace:
            yield from page_routes(pattern.url_patterns, route)


def api_operations():
    """Such as "GET /api/v1/jobs/{pk}"."""
    for path, operations in api.get_openapi_schema()["paths"].items():
        yield from (f"{method.upper()} {path}" for method in operations)


# They change something, and take only a POST.
ACTIONS = {
    "/language/",
    "/accounts/sign-out/",
    "/accounts/tokens/<int:pk>/revoke/",
    "/admin/logout/",
    "/import/<int:pk>/answer/",
    "/import/vendor/",
    "/jobs/<int:pk>/cancel/",
    "/jobs/<int:pk>/retry/",
    "/rules/<slug:slug>/history/<int:number>/restore/",
    "/rules/<slug:slug>/history/<int:number>/revert/",
    "/traces/<int:pk>/delete/",
    "/operators/releases/<int:pk>/pin/",
    "/operators/releases/<int:pk>/rename/",
    "/operators/releases/<int:pk>/remove-tree/",
    "/operators/releases/<int:pk>/delete/",
    "/traces/<int:pk>/headroom/sweep/",
    "/tiling/models/check/",
    "/tiling/models/<int:pk>/delete/",
    "/tiling/sweeps/<int:pk>/select/",
    "/tiling/calibrations/<int:pk>/save/",
    "/tiling/results/<int:pk>/delete/",
    "/tiling/sweeps/<int:pk>/delete/",
    "/tiling/sweeps/selections/<int:pk>/delete/",
    "/tiling/calibrations/<int:pk>/delete/",
    "/tiling/chips/<int:pk>/delete/",
    "/traces/<int:pk>/cases/suite/",
    "/validation/runs/<int:pk>/cases/<int:position>/shrink/",
    "/validation/suites/generate/",
    "/validation/suites/<int:pk>/delete/",
    "/validation/suites/<int:pk>/data/",
    "/validation/suites/<int:pk>/cases/<str:case_key>/delete/",
    "/validation/runs/<int:pk>/delete/",
    "/validation/schedules/<int:pk>/pause/",
    "/validation/schedules/<int:pk>/run/",
    "/validation/schedules/<int:pk>/delete/",
    "/validation/setup/channels/<int:pk>/delete/",
}
# They answer a GET with a file, a part of a page or a redirect.
NOT_WHOLE_PAGES = {
    "/healthz",
    "/metrics",
    "/accounts/link/",
    "/admin/jsi18n/",
    "/jobs/<int:pk>/progress/",
    "/validation/suites/data/<int:pk>/data.zip",
    "/validation/suites/<int:pk>/cases.csv",
    "/validation/runs/<int:pk>/junit.xml",
    "/validation/runs/<int:pk>/cases/<int:position>/tensors.zip",
    "/validation/schedules/upcoming/",
}
# Django's admin brings them, and nothing here leads to them.
UNUSED = {
    "/admin/autocomplete/",
    "/admin/r/<path:content_type_id>/<path:object_id>/",
    "/admin/(?P<url>.*)$",
}


def whole_pages():
    """A new route counts as a page until it is listed above."""
    return [route for route in page_routes() if route not in ACTIONS | NOT_WHOLE_PAGES | UNUSED]
