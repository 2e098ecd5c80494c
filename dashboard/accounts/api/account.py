"""The caller's own account, as on the account pages."""

from datetime import date, datetime

from django.db.models import QuerySet
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Router, Schema, Status
from ninja.pagination import paginate

from dashboard.accounts.access import any_role, signed_in_user
from dashboard.accounts.forms import PreferencesForm, TokenForm, password_form
from dashboard.accounts.models import Role, Token, User
from dashboard.api.auth import ApiAuth
from dashboard.api.forms import validated

router = Router(tags=["account"], auth=ApiAuth(any_role))


class Preferences(Schema):
    chip: str


class Account(Preferences):
    username: str
    role: str

    @staticmethod
    def resolve_role(user: User) -> str:
        return Role(user.role).name.lower()


class NewPassword(Schema):
    old_password: str = ""
    new_password: str


class TokenName(Schema):
    name: str


class TokenOut(TokenName):
    id: int
    created_at: datetime
    used_on: date | None


class IssuedToken(Schema):
    token: TokenOut
    secret: str


@router.get("/account", response=Account)
def get_account(request: HttpRequest) -> User:
    return signed_in_user(request)


@router.put("/account", response=Account)
def set_preferences(request: HttpRequest, body: Preferences) -> User:
    return validated(PreferencesForm(body.dict(), instance=signed_in_user(request))).save()


@router.put("/account/password", response={204: None})
def set_password(request: HttpRequest, body: NewPassword) -> None:
    """It ends the account's sessions. Its tokens stay valid."""
    twice = dict.fromkeys(("new_password1", "new_password2"), body.new_password)
    validated(password_form(signed_in_user(request), body.dict() | twice)).save()


@router.get("/account/tokens", response=list[TokenOut])
@paginate
def list_tokens(request: HttpRequest) -> QuerySet[Token]:
    return signed_in_user(request).tokens.all()


@router.post("/account/tokens", response={201: IssuedToken})
def issue_token(request: HttpRequest, body: TokenName) -> Status[dict[str, object]]:
    """The secret is shown this once."""
    name = validated(TokenForm(body.dict())).cleaned_data["name"]
    token, secret = Token.issue(signed_in_user(request), name)
    return Status(201, {"token": token, "secret": secret})


@router.delete("/account/tokens/{int:pk}", response={204: None})
def revoke_token(request: HttpRequest, pk: int) -> None:
    get_object_or_404(signed_in_user(request).tokens, pk=pk).delete()
