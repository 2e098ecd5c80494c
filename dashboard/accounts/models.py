import secrets
from typing import Any

from django.contrib.auth.models import AbstractUser
from django.db import models
from django.utils.translation import gettext_lazy as _

from dashboard.files.text import digest_of


class Role(models.IntegerChoices):
    VIEWER = 1, _("Viewer")
    ENGINEER = 2, _("Engineer")
    ADMIN = 3, _("Admin")


class User(AbstractUser):
    role = models.PositiveSmallIntegerField(
        _("role"),
        choices=Role,
        default=Role.VIEWER,
        help_text=_("Viewers read. Engineers also import, edit and run. Admins also manage users."),
    )
    chip = models.CharField(
        _("my chip"), max_length=40, blank=True, help_text=_("Pages start from this chip.")
    )
    sso_subject = models.CharField(max_length=255, blank=True, editable=False)

    def save(self, **kwargs: Any) -> None:
        # The role is the truth. Django's two flags follow it, for the admin site.
        if self._state.adding and self.is_superuser:
            self.role = Role.ADMIN
        self.is_staff = self.is_engineer
        self.is_superuser = self.is_admin
        super().save(**kwargs)

    @property
    def is_engineer(self) -> bool:
        return self.role >= Role.ENGINEER

    @property
    def is_admin(self) -> bool:
        return self.role >= Role.ADMIN


class Token(models.Model):
    """Lets a script act as its user. Only a hash of the secret is kept."""

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(_("name"), max_length=100)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    created_at = models.DateTimeField(_("created"), auto_now_add=True)
    used_on = models.DateField(_("last used"), null=True, editable=False)

    class Meta:
        ordering = ["-pk"]
        verbose_name = _("API token")
        verbose_name_plural = _("API tokens")

    def __str__(self) -> str:
        return self.name

    @classmethod
    def issue(cls, user: User, name: str) -> tuple["Token", str]:
        secret = f"opatlas_{secrets.token_urlsafe(32)}"
        return cls.objects.create(user=user, name=name, digest=cls.hash(secret)), secret

    @staticmethod
    def hash(secret: str) -> str:
        return digest_of(secret.encode())
