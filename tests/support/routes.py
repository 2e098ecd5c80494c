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
