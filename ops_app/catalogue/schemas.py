from datetime import datetime

from ninja import Field, Schema

from ops_app.catalogue.engine.diff import Change, Subject
from ops_app.catalogue.engine.lint import Severity
from ops_app.catalogue.engine.porting import Outcome
from ops_app.catalogue.engine.support import Basis, Verdict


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


class PortingQuery(Schema):
    source: str
    target: str
    release: str = ""
    outcome: Outcome | None = None
    offset: int = Field(0, ge=0)
    limit: int | None = Field(None, ge=1)

    @property
    def page(self) -> slice:
        return slice(self.offset, self.offset + self.limit if self.limit else None)


class ImplementationQuery(Schema):
    api: list[str]
    chip: str = ""


class ImplementationOut(Schema):
    api: str
    operator: str | None = Field(None, validation_alias="entry.name")
    release: str | None = Field(None, validation_alias="release.name")
    verdict: Verdict | None = Field(None, validation_alias="answer.verdict")
    basis: Basis | None = Field(None, validation_alias="answer.basis")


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
    name: str | None = None
    is_pinned: bool | None = None
