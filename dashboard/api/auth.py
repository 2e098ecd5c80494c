from http import HTTPStatus

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest
from django.utils.translation import gettext as _
from ninja.errors import HttpError
from ninja.security.http import HttpAuthBase
from ninja.utils import check_csrf

from dashboard.accounts.access import Policy, standard


class ApiAuth(HttpAuthBase):
    """Checks an operation's policy. Middleware has already read the token or the session."""

    openapi_scheme = "bearer"

    def __init__(self, policy: Policy = standard) -> None:
        super().__init__()
        self.policy = policy

    def __call__(self, request: HttpRequest) -> bool:
        if not self.policy.admits(request):
            if request.user.is_authenticated:
                raise PermissionDenied
            raise HttpError(HTTPStatus.UNAUTHORIZED, _("Send a token: Authorization: Bearer …"))
        if request.user.is_authenticated and check_csrf(request):
            raise PermissionDenied(_("A session needs a CSRF token. Scripts use an API token."))
        return True
