"""One router for reading and writing: a path's methods cannot be split between two."""

from ninja import Router

from dashboard.accounts.access import public_read
from dashboard.api.auth import ApiAuth

router = Router(tags=["rules"], auth=ApiAuth(public_read))
