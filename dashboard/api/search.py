from django.http import HttpRequest
from ninja import Router, Schema
from ninja.pagination import paginate

from dashboard.accounts.access import public_read
from dashboard.api.auth import ApiAuth
from dashboard.extensions import Hit
from dashboard.search import search

router = Router(tags=["search"], auth=ApiAuth(public_read))


class SearchHit(Schema):
    title: str
    url: str
    kind: str
    detail: str

    @staticmethod
    def resolve_kind(hit: Hit) -> str:
        return str(hit.kind)


@router.get("/search", response=list[SearchHit])
@paginate
def search_everything(request: HttpRequest, q: str) -> list[Hit]:
    return search(request, q)
