from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from dashboard.accounts.access import any_role, signed_in_user
from dashboard.accounts.forms import PreferencesForm, TokenForm, password_form
from dashboard.accounts.models import Token
from dashboard.accounts.sign_in import CAME_BY_LINK
from dashboard.ui.forms import posted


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
    form = password_form(user, posted(request), forgotten=CAME_BY_LINK in request.session)
    if form.is_valid():
        form.save()
        request.session.pop(CAME_BY_LINK, None)
        update_session_auth_hash(request, user)
        messages.success(request, _("Your password is set."))
        return redirect("accounts:account")
    return render(request, "accounts/account.html", {"form": form})


@any_role
@never_cache
def tokens(request: HttpRequest) -> HttpResponse:
    user = signed_in_user(request)
    form, secret = TokenForm(posted(request)), None
    # This page shows the secret and cannot redirect, so reloading it sends the form again.
    if form.is_valid() and user.tokens.filter(name=form.cleaned_data["name"]):
        form.add_error("name", _("You have a token of this name. Revoke it, or choose another."))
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
