from typing import Any

from django.contrib import admin
from django.contrib.admin import apps
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect


class AdminSite(admin.AdminSite):
    site_header = site_title = "OpAtlas"

    def login(
        self, request: HttpRequest, extra_context: dict[str, Any] | None = None
    ) -> HttpResponse:
        """The admin needs no sign-in page: AccessMiddleware lets only signed-in users here."""
        return redirect("admin:index")


class AdminConfig(apps.AdminConfig):
    default_site = "dashboard.accounts.admin_site.AdminSite"
