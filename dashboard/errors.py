"""Error responses: a page, a fragment for htmx, or a JSON object under /api/."""

from collections.abc import Sequence
from http import HTTPStatus

from django.core.exceptions import DisallowedHost
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _

from dashboard.files.problems import Problem


def wants_json(request: HttpRequest) -> bool:
    return request.path.startswith("/api/")


def error_response(
    request: HttpRequest, status: int, message: str, problems: Sequence[Problem] = ()
) -> HttpResponse:
    if wants_json(request):
        error = {"message": message, "problems": [problem.as_json() for problem in problems]}
        challenge = {"WWW-Authenticate": "Bearer"} if status == HTTPStatus.UNAUTHORIZED else {}
        return JsonResponse({"error": error}, status=status, headers=challenge)
    template = (
        "dashboard/error_text.html" if "HX-Request" in request.headers else "dashboard/error.html"
    )
    context = _page_context(request, status, message) | {"problems": problems}
    return render(request, template, context, status=status)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    message = (
        _("This server is not set up for this host name. Set OPATLAS_URL to the address in use.")
        if isinstance(exception, DisallowedHost)
        else _("The request is malformed.")
    )
    return _bare_error(request, HTTPStatus.BAD_REQUEST, message)


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    message = _("This form has expired. Load the page again, and send it once more.")
    return error_response(request, HTTPStatus.FORBIDDEN, message, [Problem(reason)])


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    message = str(exception) or _("Your role does not allow this. An admin can change it.")
    return error_response(request, HTTPStatus.FORBIDDEN, message)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return error_response(request, HTTPStatus.NOT_FOUND, _("There is nothing at this address."))


def server_error(request: HttpRequest) -> HttpResponse:
    message = _("The server failed. Its log has the cause.")
    return _bare_error(request, HTTPStatus.INTERNAL_SERVER_ERROR, message)


def _bare_error(request: HttpRequest, status: int, message: str) -> HttpResponse:
    """Without the menu, which needs the database and a known user."""
    if wants_json(request) or "HX-Request" in request.headers:
        return error_response(request, status, message)
    page = render_to_string("dashboard/error_bare.html", _page_context(request, status, message))
    return HttpResponse(page, status=status)


def _page_context(request: HttpRequest, status: int, message: str) -> dict[str, object]:
    referrer = request.headers.get("Referer")
    is_ours = url_has_allowed_host_and_scheme(referrer, request.headers.get("Host"))
    return {"status": status, "message": message, "came_from": referrer if is_ours else ""}
