import secrets
from datetime import timedelta
from typing import Any

from django.contrib.auth import SESSION_KEY
from django.contrib.auth.models import AbstractUser
from django.contrib.sessions.models import Session
from django.core.exceptions import ValidationError
from django.db import models, transaction
from django.db.models.signals import post_delete
from django.dispatch import receiver
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from dashboard.files.problems import InputError
from dashboard.files.text import digest_of

LAST_ADMIN = _("This would leave no admin. Make someone else an admin first.")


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
    sso_confirmed_at = models.DateTimeField(null=True, editable=False)  # the last single sign-on

    def save(self, **kwargs: Any) -> None:
        # The admin site reads Django's two flags, so they follow the role.
        if self._state.adding and self.is_superuser:
            self.role = Role.ADMIN
        self.is_staff = self.is_engineer
        self.is_superuser = self.is_admin
        # Also on reactivation, for an account that an earlier release made inactive.
        if self.pk and not (self.is_active and User.objects.filter(pk=self.pk, is_active=True)):
            self._revoke_access()
        super().save(**kwargs)

    def clean(self) -> None:
        super().clean()
        if not (self.is_admin and self.is_active) and active_admins() == [self.pk]:
            raise ValidationError(LAST_ADMIN)

    def _revoke_access(self) -> None:
        """Ends the user's tokens, sessions and unused sign-in links for good."""
        self.tokens.all().delete()
        for session in Session.objects.all():
            if session.get_decoded().get(SESSION_KEY) == str(self.pk):
                session.delete()
        # A link is signed with the password's hash and the time of the last sign-in.
        if self.has_usable_password():
            self.last_login = (self.last_login or self.date_joined) + timedelta.resolution
        else:
            self.set_unusable_password()

    @property
    def is_engineer(self) -> bool:
        return self.role >= Role.ENGINEER

    @property
    def is_admin(self) -> bool:
        return self.role >= Role.ADMIN


@transaction.atomic
def active_admins() -> list[int]:
    """Their ids. Inside a transaction they stay locked, so two cannot demote each other at once."""
    admins = User.objects.filter(role=Role.ADMIN, is_active=True).order_by("pk")
    return list(admins.select_for_update().values_list("pk", flat=True))


@receiver(post_delete, sender=User)
def keep_an_admin(instance: User, **kwargs: Any) -> None:
    """Raising undoes the deletion, also that of several users at once."""
    if instance.is_admin and instance.is_active and not active_admins():
        raise InputError(str(LAST_ADMIN))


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


class LastPost(models.Model):
    """The form that a user sent last, by which `resubmission` knows a repeat."""

    user = models.OneToOneField(User, models.CASCADE, primary_key=True, related_name="+")
    digest = models.CharField(max_length=64, blank=True)
    location = models.TextField(blank=True)  # where it led; empty while it is being answered
    updated_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.digest
