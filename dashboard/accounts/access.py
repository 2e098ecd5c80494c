"""Who may read and who may change, decided once for pages, downloads and the API.

A view without a policy needs a viewer to read it and an engineer to post to it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from typing import TypeVar

from django.conf import settings
from django.contrib.auth.models import AnonymousUser
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest

from dashboard.accounts.models import Role, User

View = TypeVar("View", bound=Callable[..., object])

SAFE_METHODS = ("GET", "HEAD", "OPTIONS")


class Audience(IntEnum):
    ANYONE = -1
    PUBLIC = 0  # viewers, and anonymous visitors too under OPATLAS_PUBLIC_READ
    VIEWERS = Role.VIEWER.value
    ENGINEERS = Role.ENGINEER.value
    ADMINS = Role.ADMIN.value

    def admits(self, user: User | AnonymousUser) -> bool:
        if user.is_authenticated:
            return user.role >= self
        return self <= (Audience.PUBLIC if settings.OPATLAS_PUBLIC_READ else Audience.ANYONE)


@dataclass(frozen=True)
class Policy:
    """Decorates a view, or is given to `ApiAuth`."""

    read: Audience = Audience.VIEWERS
    write: Audience = Audience.ENGINEERS

    def __call__(self, view: View) -> View:
        vars(view)["policy"] = self
        return view

    def admits(self, request: HttpRequest) -> bool:
        audience = self.read if request.method in SAFE_METHODS else self.write
        return audience.admits(request.user)


standard = Policy()
public_read = Policy(read=Audience.PUBLIC)
# For a POST that only asks a question, or changes only its sender's own account.
any_role = Policy(write=Audience.VIEWERS)
public_query = Policy(Audience.PUBLIC, Audience.PUBLIC)
engineers_only = Policy(read=Audience.ENGINEERS)
admins_only = Policy(Audience.ADMINS, Audience.ADMINS)
open_to_anyone = Policy(Audience.ANYONE, Audience.ANYONE)


def policy_of(view: Callable[..., object], default: Policy = standard) -> Policy:
    return getattr(view, "policy", default)


def signed_in_user(request: HttpRequest) -> User:
    """`request.user` as a `User`, for a view whose policy requires a sign-in."""
    if not request.user.is_authenticated:
        raise PermissionDenied
    return request.user


def preferred_chip(request: HttpRequest) -> str:
    """The URL's `chip` parameter, or else the account's "My chip", or else ""."""
    return request.GET.get("chip") or getattr(request.user, "chip", "")
