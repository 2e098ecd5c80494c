import errno
from contextlib import suppress
from http import HTTPStatus
from urllib.parse import unquote

from django.conf import settings
from django.core.exceptions import RequestDataTooBig, TooManyFieldsSent, TooManyFilesSent
from django.db import DataError
from django.http import HttpRequest, HttpResponse
from django.middleware.locale import LocaleMiddleware
from django.utils import translation
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext as _

from dashboard.errors import error_response, wants_json
from dashboard.files.problems import InputError
from dashboard.files.text import format_size

OVER_A_LIMIT = (RequestDataTooBig, TooManyFieldsSent, TooManyFilesSent)
POSTGRESQL_DISK_FULL = "53100"


def _length(request: HttpRequest) -> int:
    length = request.headers.get("Content-Length", "")
    return int(length) if length.isdecimal() else 0


def _delete_partial_upload(request: HttpRequest) -> None:
    """Django would leave the file to the garbage collector, though it may have filled the disk."""
    for handler in request.upload_handlers:
        with suppress(OSError):
            handler.upload_interrupted()


def _means_full_disk(error: Exception) -> bool:
    return (
        getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
        or getattr(error.__cause__, "sqlite_errorname", None) == "SQLITE_FULL"
        or getattr(error.__cause__, "sqlstate", None) == POSTGRESQL_DISK_FULL
    )


class PageLocaleMiddleware(LocaleMiddleware):
    """Pages are in their reader's language. The API is in English, so scripts can rely on it."""

    def process_request(self, request: HttpRequest) -> None:
        if wants_json(request):
            translation.activate(settings.LANGUAGE_CODE)
        else:
            super().process_request(request)


class BadInputMiddleware(MiddlewareMixin):
    """Turns bad input into an error response that gives its cause, so that no view has to."""

    def process_request(self, request: HttpRequest) -> HttpResponse | None:
        if _length(request) > settings.OPATLAS_MAX_UPLOAD:
            return self.too_large(request)
        if "Transfer-Encoding" in request.headers:  # Django would take the body to be empty
            message = _("Send the request with a Content-Length, not in chunks.")
            return error_response(request, HTTPStatus.LENGTH_REQUIRED, message)
        if "\0" in unquote(request.get_full_path()):  # PostgreSQL cannot compare such text
            return self.malformed(request)
        return None

    def process_view(self, request: HttpRequest, *args: object) -> HttpResponse | None:
        # Some URLs take an anonymous POST, whose files Django would spool to the disk.
        limit = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        if _length(request) > limit and not request.user.is_authenticated:
            message = _("Sign in, or send a token, to upload more than %s.") % format_size(limit)
            return error_response(request, HTTPStatus.UNAUTHORIZED, message)
        if request.resolver_match and request.resolver_match.namespace == "api":
            return None  # the API checks access later, and the body stays unread until then
        try:
            fields = request.POST.lists()  # parsing the body is what checks its limits
        except (*OVER_A_LIMIT, OSError) as error:
            if refusal := self.process_exception(request, error):
                return refusal
            raise
        if any("\0" in text for _name, texts in fields for text in texts):
            return self.malformed(request)
        return None

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, OVER_A_LIMIT):
            return self.too_large(request)
        if isinstance(error, OSError):
            _delete_partial_upload(request)
        if _means_full_disk(error):
            message = _("The server’s disk is full, so nothing was stored. Tell an admin.")
            return error_response(request, HTTPStatus.INSUFFICIENT_STORAGE, message)
        if isinstance(error, DataError | OverflowError):
            error = InputError(_("A number or a text is too large to be stored or looked up."))
        if isinstance(error, InputError):
            message = _("This input cannot be used.")
            return error_response(request, HTTPStatus.UNPROCESSABLE_ENTITY, message, error.problems)
        return None

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        if response.status_code != HTTPStatus.METHOD_NOT_ALLOWED:
            return response
        refusal = error_response(
            request, response.status_code, _("This method is not allowed here.")
        )
        refusal["Allow"] = response.get("Allow", "")
        return refusal

    def malformed(self, request: HttpRequest) -> HttpResponse:
        return error_response(request, HTTPStatus.BAD_REQUEST, _("The request is malformed."))

    def too_large(self, request: HttpRequest) -> HttpResponse:
        message = _(
            "This is over the limit for one request: %(files)d files of %(size)s in all, and "
            "%(fields)s fields with %(text)s of text. Many files can go in one archive."
        ) % {
            "files": settings.DATA_UPLOAD_MAX_NUMBER_FILES,
            "fields": f"{settings.DATA_UPLOAD_MAX_NUMBER_FIELDS:,}",
            "size": format_size(settings.OPATLAS_MAX_UPLOAD),
            "text": format_size(settings.DATA_UPLOAD_MAX_MEMORY_SIZE),
        }
        return error_response(request, HTTPStatus.REQUEST_ENTITY_TOO_LARGE, message)
