from collections.abc import Mapping
from typing import Any

from django import forms
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm
from django.utils.translation import gettext_lazy as _

from dashboard.accounts.models import Token, User
from dashboard.chips import FAMILY_CHOICES


class PreferencesForm(forms.ModelForm[User]):
    chip = forms.ChoiceField(
        label=_("My chip"),
        help_text=_("Pages start from this chip."),
        choices=[("", _("None chosen")), *FAMILY_CHOICES],
        required=False,
    )

    class Meta:
        model = User
        fields = ["chip"]


class TokenForm(forms.ModelForm[Token]):
    class Meta:
        model = Token
        fields = ["name"]


class UserForm(forms.ModelForm[User]):
    """For admins. A new user has no password, and first signs in with a one-time link."""

    class Meta:
        model = User
        fields = ["username", "email", "role", "is_active"]

    def save(self, commit: bool = True) -> User:
        if self.instance.pk is None:
            self.instance.set_unusable_password()
        return super().save(commit)


def password_form(
    user: User, data: Mapping[str, Any] | None, forgotten: bool = False
) -> "SetPasswordForm[User]":
    if forgotten or not user.has_usable_password():
        return SetPasswordForm(user, data)
    return PasswordChangeForm(user, data)
