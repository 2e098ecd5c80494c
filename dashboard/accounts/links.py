"""One-time sign-in links, so that there is no default password."""

from django.conf import settings
from django.urls import reverse
from sesame.utils import get_query_string

from dashboard.accounts.models import Role, User


def sign_in_link(user: User) -> str:
    return f"{settings.OPATLAS_URL}{reverse('accounts:link')}{get_query_string(user)}"


def first_admin() -> User | None:
    """The oldest active admin. A home without any account first gets one, named "admin"."""
    if not User.objects.exists():
        return User.objects.create_user("admin", role=Role.ADMIN)
    return User.objects.filter(role=Role.ADMIN, is_active=True).order_by("pk").first()
