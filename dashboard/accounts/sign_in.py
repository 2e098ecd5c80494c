"""The two local ways in: a password, and a one-time link."""

from http import HTTPStatus
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import views as auth_views
from django.contrib.auth.forms import AuthenticationForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from sesame import views as sesame_views

from dashboard.accounts.lockout import remember_browser, tries_too_many_names

# A session key. Whoever signed in with a link may set a password without knowing the old one.
CAME_BY_LINK = "came_by_link"


class PasswordView(auth_views.LoginView):
    template_name = "accounts/sign_in.html"

    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if tries_too_many_names(request, request.POST.get("username", "").strip()):
            status = HTTPStatus.TOO_MANY_REQUESTS
            return render(request, settings.AXES_LOCKOUT_TEMPLATE, status=status)
        return super().post(request, *args, **kwargs)

    def form_valid(self, form: AuthenticationForm) -> HttpResponse:
        return remember_browser(super().form_valid(form), form.get_user().get_username())


class LinkView(sesame_views.LoginView):
    def login_success(self) -> HttpResponse:
        self.request.session[CAME_BY_LINK] = True
        return remember_browser(super().login_success(), self.request.user.get_username())

    def login_failed(self) -> HttpResponse:
        if self.request.user.is_authenticated:
            return redirect("home")
        messages.error(self.request, _("That sign-in link is used up or has expired."))
        return redirect("accounts:sign-in")
