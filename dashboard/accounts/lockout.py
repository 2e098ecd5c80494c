"""Limits on guessing passwords.

django-axes counts the guesses at one name from one address. This module also counts the names
tried from one address. A whole team may share that address, so a browser that has signed in under
a name before is let through.
"""

from collections.abc import Mapping
from datetime import timedelta

from axes.models import AccessAttempt
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils import timezone

MAX_WRONG_NAMES = 20
KNOWN_BROWSER_COOKIE = "opatlas_known"
KNOWN_FOR = timedelta(days=365)


def client_address(request: HttpRequest) -> str:
    """Behind a proxy, the client's: if all shared the proxy's, anyone could lock anyone out."""
    forwarded = request.headers.get("X-Forwarded-For") if settings.SECURE_PROXY_SSL_HEADER else ""
    return str(forwarded or request.META.get("REMOTE_ADDR", "")).rpartition(",")[2].strip()


def guesses_no_password(request: HttpRequest, credentials: Mapping[str, str] | None) -> bool:
    """Failed links and single sign-ons are not counted: they would all share one empty name."""
    return not (credentials and credentials.get("username"))


def tries_too_many_names(request: HttpRequest, username: str) -> bool:
    if request.get_signed_cookie(KNOWN_BROWSER_COOKIE, None, salt=username, max_age=KNOWN_FOR):
        return False
    failures = AccessAttempt.objects.filter(
        ip_address=client_address(request),
        attempt_time__gte=timezone.now() - settings.AXES_COOLOFF_TIME,
    )
    return failures.values("username").distinct().count() >= MAX_WRONG_NAMES


def remember_browser(response: HttpResponse, username: str) -> HttpResponse:
    response.set_signed_cookie(
        KNOWN_BROWSER_COOKIE,
        "yes",
        salt=username,
        max_age=KNOWN_FOR,
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )
    return response
