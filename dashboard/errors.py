"""The one form of an error: a page for people, and a JSON object under /api/."""

from collections.abc import Sequence
from http import HTTPStatus

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views import defaults

from dashboard.files.problems import Problem


def wants_json(request: HttpRequest) -> bool:
    return request.path.startswith("/api/")


def error_response(
    request: HttpRequest, status: int, message: str, problems: Sequence[Problem] = ()
) -> HttpResponse:
    if wants_json(request):
        error = {"message": message, "problems": [problem.as_json() for problem in problems]}
        return JsonResponse({"error": error}, status=status)
    template = (
        "dashboard/error_text.html" if "HX-Request" in request.headers else "dashboard/error.html"
    )
    context = {"status": status, "message": message, "problems": problems}
    return render(request, template, context, status=status)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if wants_json(request):
        return error_response(request, HTTPStatus.BAD_REQUEST, _("The request is malformed."))
    return defaults.bad_request(request, exception)


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    message = str(exception) or _("Your role does not allow this. An admin can change it.")
    return error_response(request, HTTPStatus.FORBIDDEN, message)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return error_response(request, HTTPStatus.NOT_FOUND, _("There is nothing at this address."))


def server_error(request: HttpRequest) -> HttpResponse:
    if wants_json(request):
        message = _("The server failed. Its log has the cause.")
        return error_response(request, HTTPStatus.INTERNAL_SERVER_ERROR, message)
    return defaults.server_error(request)
