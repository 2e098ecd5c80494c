from datetime import datetime

from ninja import Schema

from ops_app.definitions.catalogue import Entry
from ops_app.definitions.diff import Change, Subject
from ops_app.definitions.dtypes import dtype_order
from ops_app.definitions.lint import Severity


class OperatorFilters(Schema):
    release: str = ""
    q: str = ""
    chip: str = ""
    dtype: str = ""
    format: str = ""
    category: str = ""


class OperatorOut(Schema):
    name: str
    category: str
    chips: list[str]
    dtypes: dict[str, list[str]]  # by chip, and under "aicpu"

    @staticmethod
    def resolve_dtypes(entry: Entry) -> dict[str, list[str]]:
        return {chip: sorted(offer.dtypes, key=dtype_order) for chip, offer in entry.offers.items()}


class ChangeOut(Schema):
    operator: str
    subject: Subject
    breaking: bool
    message: str
    file: str
    chips: list[str]
    details: list[str]

    @staticmethod
    def resolve_message(change: Change) -> str:
        return str(change.message)


class FindingOut(Schema):
    tree: str
    file: str
    line: int | None
    code: str
    severity: Severity
    message: str
    operator: str


class TreeOut(Schema):
    name: str
    files: int
    unread: int


class ReleaseOut(Schema):
    id: int
    name: str
    is_pinned: bool
    operator_count: int
    updated_at: datetime
    trees: list[TreeOut]


class ReleaseChange(Schema):
    is_pinned: bool
