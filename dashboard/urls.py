from importlib import import_module

from django.conf import settings
from django.contrib import admin
from django.urls import include, path
from django.utils.module_loading import module_has_submodule
from django.views.i18n import set_language

from dashboard import FEATURE_APPS, views
from dashboard.accounts.access import open_to_anyone
from dashboard.api.root import api

urlpatterns = [
    path("", views.home, name="home"),
    path("search/", views.search_results, name="search"),
    path("healthz", views.healthz, name="healthz"),
    path("metrics", views.metrics, name="metrics"),
    path("language/", open_to_anyone(set_language), name="set-language"),
    path("accounts/", include("dashboard.accounts.urls")),
    path("import/", include("dashboard.importing.urls")),
    path("jobs/", include("dashboard.jobs.urls")),
    path("admin/", admin.site.urls),
    path("api/v1/", api.urls),
    *(
        path("", include(f"{app}.urls"))
        for app in FEATURE_APPS
        if module_has_submodule(import_module(app), "urls")
    ),
]

if settings.OIDC_RP_CLIENT_ID:
    urlpatterns += [path("accounts/sso/", include("dashboard.accounts.sso"))]

handler400 = "dashboard.errors.bad_request"
handler403 = "dashboard.errors.forbidden"
handler404 = "dashboard.errors.not_found"
handler500 = "dashboard.errors.server_error"
