"""A form that is sent twice, by a browser or a proxy, takes effect once.

Django masks the CSRF token afresh each time that it renders a page. So a POST that equals the
user's last one, token and all, is a repeat, and it is led to where the first one went.
"""

import hashlib
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta

from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.middleware.csrf import CSRF_TOKEN_LENGTH
from django.utils import timezone

from dashboard.accounts.access import signed_in_user
from dashboard.accounts.models import LastPost

REPEAT_WITHIN = timedelta(seconds=10)
POLL_SECONDS = 0.05


class ResubmissionMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        response = self.get_response(request)
        if digest := vars(request).get("_post_digest"):
            with suppress(DatabaseError):
                _record_answer(digest, response)
        return response

    def process_view(self, request: HttpRequest, *args: object) -> HttpResponse | None:
        if not _is_from_a_form(request):
            return None
        digest = _digest_of(request)
        with suppress(DatabaseError):  # such as a full disk, which the view will report
            while not _claim(request, digest):
                if answered := LastPost.objects.filter(digest=digest).exclude(location="").first():
                    return HttpResponseRedirect(answered.location)
                time.sleep(POLL_SECONDS)
            vars(request)["_post_digest"] = digest
        return None


def _is_from_a_form(request: HttpRequest) -> bool:
    """htmx posts only previews, and the API reads its own body."""
    is_api = request.resolver_match and request.resolver_match.namespace == "api"
    if request.method != "POST" or is_api or "HX-Request" in request.headers:
        return False
    token = request.POST.get("csrfmiddlewaretoken", "")
    return request.user.is_authenticated and len(token) == CSRF_TOKEN_LENGTH


def _digest_of(request: HttpRequest) -> str:
    fields = (request.user.pk, request.get_full_path(), list(request.POST.lists()))
    digest = hashlib.sha256(ascii(fields).encode())
    for field, uploads in request.FILES.lists():
        for upload in uploads:
            digest.update(ascii((field, upload.name, upload.size)).encode())
            for chunk in upload.chunks():
                digest.update(chunk)
            upload.seek(0)
    return digest.hexdigest()


def _claim(request: HttpRequest, digest: str) -> bool:
    """False for a repeat. It is one UPDATE, so of two requests that arrive together, one wins."""
    now = timezone.now()
    last, _ = LastPost.objects.get_or_create(user=signed_in_user(request))
    row = LastPost.objects.filter(pk=last.pk)
    unless_repeated = row.exclude(digest=digest, updated_at__gt=now - REPEAT_WITHIN)
    return bool(unless_repeated.update(digest=digest, location="", updated_at=now))


def _record_answer(digest: str, response: HttpResponse) -> None:
    """Only a plain redirect can be given again. A form that was refused may be sent again."""
    last = LastPost.objects.filter(digest=digest)
    if isinstance(response, HttpResponseRedirect) and not response.cookies:
        last.update(location=response.url, updated_at=timezone.now())
    else:
        last.update(digest="")
