"""Whom django-axes holds to the limit on failed sign-ins."""

from collections.abc import Mapping

from django.conf import settings
from django.http import HttpRequest


def client_address(request: HttpRequest) -> str:
    """The proxy's own address would let anyone lock out any user."""
    forwarded = request.headers.get("X-Forwarded-For") if settings.SECURE_PROXY_SSL_HEADER else ""
    return str(forwarded or request.META.get("REMOTE_ADDR", "")).rpartition(",")[2].strip()


def guesses_no_password(request: HttpRequest, credentials: Mapping[str, str] | None) -> bool:
    """Links and single sign-on name no user, so their failures would add up and lock out all."""
    return not (credentials and credentials.get("username"))
