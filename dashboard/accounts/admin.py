from collections.abc import Iterable
from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.models import Group
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern
from django.utils.translation import gettext_lazy as _

from dashboard.accounts.access import admins_only
from dashboard.accounts.links import sign_in_link
from dashboard.accounts.models import Token, User

admin.site.unregister(Group)  # access is by role, not by group


class TokenFormSet(forms.BaseInlineFormSet[Token, User, forms.ModelForm[Token]]):
    # Django takes an instance too, which its stubs do not know.
    deletion_widget = forms.CheckboxInput({"aria-label": _("Revoke")})  # type: ignore[assignment]


class TokenInline(admin.TabularInline[Token, User]):
    model = Token
    formset = TokenFormSet
    readonly_fields = ["name", "created_at", "used_on"]
    max_num = 0


@admin.register(User)
class UserAdmin(auth_admin.UserAdmin[User]):
    list_display = ["username", "email", "role", "is_active", "last_login"]
    list_filter = ["role", "is_active"]
    fieldsets = [(None, {"fields": ["username", "password", "email", "role", "is_active"]})]
    add_fieldsets = (
        (
            None,
            {"fields": ["username", "email", "role", "usable_password", "password1", "password2"]},
        ),
    )
    inlines = [TokenInline]
    actions = ["show_links"]

    @admin.action(description=_("Make one-time sign-in links"))
    def show_links(self, request: HttpRequest, users: Iterable[User]) -> None:
        for user in users:
            self.message_user(request, f"{user}: {sign_in_link(user)}")

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        if not (change or obj.has_usable_password()):
            self.show_links(request, [obj])

    @transaction.atomic  # so that a refused deletion leaves no entry in the admin's log
    def changelist_view(self, *args: Any, **kwargs: Any) -> HttpResponse:
        return super().changelist_view(*args, **kwargs)

    def get_urls(self) -> list[URLPattern]:
        urls = super().get_urls()
        for url in urls:
            admins_only(url.callback)
        return urls
