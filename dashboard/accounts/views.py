from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST
from sesame.views import LoginView

from dashboard.accounts.access import any_role, signed_in_user
from dashboard.accounts.forms import PreferencesForm, TokenForm
from dashboard.accounts.models import Token
from dashboard.ui.forms import posted


class LinkView(LoginView):
    def login_failed(self) -> HttpResponse:
        if self.request.user.is_authenticated:
            return redirect("home")
        messages.error(self.request, _("That sign-in link is used up or has expired."))
        return redirect("accounts:sign-in")


@any_role
def account(request: HttpRequest) -> HttpResponse:
    form = PreferencesForm(posted(request), instance=signed_in_user(request))
    if form.is_valid():
        form.save()
        messages.success(request, _("Saved."))
        return redirect("accounts:account")
    return render(request, "accounts/account.html", {"form": form})


@any_role
def password(request: HttpRequest) -> HttpResponse:
    user = signed_in_user(request)
    form_class = PasswordChangeForm if user.has_usable_password() else SetPasswordForm
    form = form_class(user, posted(request))
    if form.is_valid():
        form.save()
        update_session_auth_hash(request, user)
        messages.success(request, _("Your password is set."))
        return redirect("accounts:account")
    return render(request, "accounts/account.html", {"form": form})


@any_role
@never_cache
def tokens(request: HttpRequest) -> HttpResponse:
    user = signed_in_user(request)
    form, secret = TokenForm(posted(request)), None
    if form.is_valid():
        _token, secret = Token.issue(user, form.cleaned_data["name"])
        form = TokenForm()
    context = {"form": form, "secret": secret, "tokens": user.tokens.all()}
    return render(request, "accounts/tokens.html", context)


@any_role
@require_POST
def revoke_token(request: HttpRequest, pk: int) -> HttpResponse:
    get_object_or_404(signed_in_user(request).tokens, pk=pk).delete()
    messages.success(request, _("The token is revoked."))
    return redirect("accounts:tokens")
