from django.contrib.auth.views import LoginView, LogoutView
from django.urls import path

from dashboard.accounts import views
from dashboard.accounts.access import open_to_anyone

app_name = "accounts"

sign_in = LoginView.as_view(template_name="accounts/sign_in.html")

urlpatterns = [
    path("", views.account, name="account"),
    path("sign-in/", open_to_anyone(sign_in), name="sign-in"),
    path("link/", open_to_anyone(views.LinkView.as_view()), name="link"),
    path("sign-out/", open_to_anyone(LogoutView.as_view()), name="sign-out"),
    path("password/", views.password, name="password"),
    path("tokens/", views.tokens, name="tokens"),
    path("tokens/<int:pk>/revoke/", views.revoke_token, name="revoke-token"),
]
