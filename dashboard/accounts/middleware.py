from collections.abc import Callable
from datetime import timedelta
from http import HTTPStatus

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import logout
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext as _
from django_htmx.http import HttpResponseClientRefresh

from dashboard.accounts.access import engineers_only, policy_of, standard
from dashboard.accounts.models import Token
from dashboard.errors import error_response

SSO_SESSION_AGE = timedelta(hours=12)


def has_token(request: HttpRequest) -> bool:
    return request.headers.get("Authorization", "").partition(" ")[0].lower() == "bearer"


class TokenMiddleware(MiddlewareMixin):
    """Takes `Authorization: Bearer` on every URL, so that scripts reach downloads too."""

    def process_request(self, request: HttpRequest) -> HttpResponse | None:
        if not has_token(request):
            return None
        secret = request.headers["Authorization"].partition(" ")[2].strip()
        tokens = Token.objects.filter(digest=Token.hash(secret), user__is_active=True)
        token = tokens.select_related("user").first()
        if token is None:
            message = _("This token is unknown or revoked.")
            return error_response(request, HTTPStatus.UNAUTHORIZED, message)
        if token.used_on != (today := timezone.localdate()):
            tokens.update(used_on=today)
        request.user = token.user
        # A browser never adds this header by itself, so the request cannot be forged.
        vars(request)["_dont_enforce_csrf_checks"] = True
        return None


class SingleSignOnExpiryMiddleware(MiddlewareMixin):
    """A provider does not tell us whom it has removed, so its users must come back through it."""

    def process_request(self, request: HttpRequest) -> HttpResponse | None:
        if not settings.OIDC_RP_CLIENT_ID:
            return None
        user = request.user
        if not (user.is_authenticated and user.sso_subject):
            return None
        age = timezone.now() - (user.sso_confirmed_at or user.date_joined)
        if has_token(request):
            if age > settings.OPATLAS_OIDC_TOKEN_AGE:
                message = _("This token is paused until its user signs in with single sign-on.")
                return error_response(request, HTTPStatus.UNAUTHORIZED, message)
        elif age > SSO_SESSION_AGE:
            logout(request)
            messages.warning(request, _("Sign in again, with single sign-on."))
        return None


class AccessMiddleware(MiddlewareMixin):
    def process_view(
        self, request: HttpRequest, view: Callable[..., object], *args: object
    ) -> HttpResponse | None:
        namespace = request.resolver_match and request.resolver_match.namespace
        if namespace == "api":
            return None  # one API URL has several operations, so each has its own ApiAuth
        if policy_of(view, engineers_only if namespace == "admin" else standard).admits(request):
            return None
        if request.user.is_authenticated:
            raise PermissionDenied
        if "HX-Request" in request.headers:
            return HttpResponseClientRefresh()
        return redirect_to_login(request.get_full_path())
