"""Single sign-on through OpenID Connect. A new person starts as a viewer."""

from itertools import count
from typing import Any

from django.db.models import QuerySet
from django.urls import path
from django.utils import timezone
from mozilla_django_oidc import views
from mozilla_django_oidc.auth import OIDCAuthenticationBackend

from dashboard.accounts.access import open_to_anyone
from dashboard.accounts.models import User

Claims = dict[str, Any]


class SingleSignOnBackend(OIDCAuthenticationBackend):
    """Matches accounts by the provider's subject. Many providers do not verify an email."""

    def verify_claims(self, claims: Claims) -> bool:
        return bool(claims.get("sub"))

    def filter_users_by_claims(self, claims: Claims) -> QuerySet[User]:
        return User.objects.filter(sso_subject=claims["sub"])

    def create_user(self, claims: Claims) -> User:
        wanted = str(claims.get("preferred_username") or claims.get("email") or claims["sub"])[:140]
        names = (f"{wanted}-{number}" if number > 1 else wanted for number in count(1))
        free = next(name for name in names if not User.objects.filter(username=name).exists())
        user = User.objects.create_user(free, claims.get("email"), sso_subject=claims["sub"])
        return self.update_user(user, claims)

    def update_user(self, user: User, claims: Claims) -> User:
        user.sso_confirmed_at = timezone.now()
        user.save(update_fields=["sso_confirmed_at"])
        return user

    def get_user(self, user_id: int) -> User | None:
        return User.objects.filter(pk=user_id, is_active=True).first()


urlpatterns = [
    path(
        "start/",
        open_to_anyone(views.OIDCAuthenticationRequestView.as_view()),
        name="oidc_authentication_init",
    ),
    path(
        "callback/",
        open_to_anyone(views.OIDCAuthenticationCallbackView.as_view()),
        name="oidc_authentication_callback",
    ),
]
