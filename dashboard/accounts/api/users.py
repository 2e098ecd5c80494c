"""Managing users, as the admin site does."""

from datetime import datetime
from typing import Literal

from django.db import transaction
from django.db.models import Q, QuerySet
from django.forms import model_to_dict
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Router, Schema, Status
from ninja.pagination import paginate

from dashboard.accounts.access import admins_only
from dashboard.accounts.api.account import Account, TokenOut
from dashboard.accounts.forms import UserForm
from dashboard.accounts.links import sign_in_link
from dashboard.accounts.models import Role, Token, User
from dashboard.api.auth import ApiAuth
from dashboard.api.forms import validated

router = Router(tags=["users"], auth=ApiAuth(admins_only))

RoleName = Literal["viewer", "engineer", "admin"]


class UserChange(Schema):
    """What is left out stays as it is."""

    username: str | None = None
    email: str | None = None
    role: RoleName | None = None
    is_active: bool | None = None


class NewUser(UserChange):
    username: str


class UserOut(Account):
    id: int
    email: str
    is_active: bool
    last_login: datetime | None


class SignInLink(Schema):
    url: str


@router.get("/users", response=list[UserOut])
@paginate
def list_users(
    request: HttpRequest, q: str = "", role: RoleName | None = None, is_active: bool | None = None
) -> QuerySet[User]:
    users = User.objects.filter(Q(username__icontains=q) | Q(email__icontains=q))
    if role:
        users = users.filter(role=Role[role.upper()])
    if is_active is not None:
        users = users.filter(is_active=is_active)
    return users.order_by("username")


@router.post("/users", response={201: UserOut})
def add_user(request: HttpRequest, body: NewUser) -> Status[User]:
    """A viewer by default, with no password: make a sign-in link next."""
    return Status(201, _saved(User(), body))


@router.get("/users/{int:pk}", response=UserOut)
def get_user(request: HttpRequest, pk: int) -> User:
    return get_object_or_404(User, pk=pk)


@router.patch("/users/{int:pk}", response=UserOut)
def change_user(request: HttpRequest, pk: int, body: UserChange) -> User:
    return _saved(get_object_or_404(User, pk=pk), body)


@router.delete("/users/{int:pk}", response={204: None})
def delete_user(request: HttpRequest, pk: int) -> None:
    with transaction.atomic():
        get_object_or_404(User, pk=pk).delete()


@router.post("/users/{int:pk}/link", response=SignInLink)
def make_sign_in_link(request: HttpRequest, pk: int) -> SignInLink:
    return SignInLink(url=sign_in_link(get_object_or_404(User, pk=pk, is_active=True)))


@router.get("/users/{int:pk}/tokens", response=list[TokenOut])
@paginate
def list_tokens_of_user(request: HttpRequest, pk: int) -> QuerySet[Token]:
    return get_object_or_404(User, pk=pk).tokens.all()


@router.delete("/users/{int:pk}/tokens/{int:token_pk}", response={204: None})
def revoke_token_of_user(request: HttpRequest, pk: int, token_pk: int) -> None:
    get_object_or_404(Token, user=pk, pk=token_pk).delete()


@transaction.atomic
def _saved(user: User, change: UserChange) -> User:
    fields = model_to_dict(user, UserForm.Meta.fields) | change.dict(exclude_none=True)
    if change.role:
        fields["role"] = Role[change.role.upper()]
    return validated(UserForm(fields, instance=user)).save()
