from django.contrib.auth.backends import ModelBackend
from django.contrib.auth.models import AnonymousUser
from django.db.models import Model

from dashboard.accounts.models import User

ADMINS_APPS = frozenset({"accounts", "auth", "jobs"})


class RoleBackend(ModelBackend):
    """Gives engineers the admin pages of the feature apps. Admins are Django's superusers."""

    def has_module_perms(self, user_obj: User | AnonymousUser, app_label: str) -> bool:
        return user_obj.is_active and user_obj.is_staff and app_label not in ADMINS_APPS

    def has_perm(self, user_obj: User | AnonymousUser, perm: str, obj: Model | None = None) -> bool:
        return self.has_module_perms(user_obj, perm.partition(".")[0])
