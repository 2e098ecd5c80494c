from django.contrib.auth.views import LogoutView
from django.urls import path

from dashboard.accounts import sign_in, views
from dashboard.accounts.access import open_to_anyone

app_name = "accounts"

urlpatterns = [
    path("", views.account, name="account"),
    path("sign-in/", open_to_anyone(sign_in.PasswordView.as_view()), name="sign-in"),
    path("link/", open_to_anyone(sign_in.LinkView.as_view()), name="link"),
    path("sign-out/", open_to_anyone(LogoutView.as_view()), name="sign-out"),
    path("password/", views.password, name="password"),
    path("tokens/", views.tokens, name="tokens"),
    path("tokens/<int:pk>/revoke/", views.revoke_token, name="revoke-token"),
]
