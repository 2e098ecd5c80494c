from datetime import datetime
from typing import Any

from ninja import Field, Schema
from pydantic import BaseModel

from dashboard.files.lint import Severity
from ops_app.catalogue.engine.catalogue import Role
from ops_app.catalogue.engine.diff import Change, Subject
from ops_app.catalogue.engine.porting import Outcome
from ops_app.catalogue.engine.support import Basis, Verdict
from ops_app.catalogue.engine.values import AttributeType, ParameterKind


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


# The large, nested answers are plain pydantic models: a ninja Schema is several times slower.


class ParameterOut(BaseModel):
    name: str
    kind: ParameterKind
    dtypes: list[str]
    formats: list[str]
    line: int | None
    options: list[tuple[str, str]] | None


class AttributeOut(BaseModel):
    name: str
    type: AttributeType
    required: bool
    default: Any
    default_name: str
    line: int | None


class MatrixOut(BaseModel):
    inputs: list[ParameterOut]
    outputs: list[ParameterOut]
    config: dict[str, str]
    line: int | None


class CellOut(BaseModel):
    dtype: str
    format: str


class CompactFormOut(BaseModel):
    groups: list[list[str]]
    products: list[list[list[CellOut]]]


class DefinitionOut(BaseModel):
    role: Role
    tree: str
    file: str
    name: str
    attrs: list[AttributeOut]
    inputs: list[ParameterOut]
    outputs: list[ParameterOut]
    socs: dict[str, MatrixOut]
    aicpu: dict[str, str] | None
    host_cpu: dict[str, str] | None
    mc2: list[str] | None
    line: int | None
    compact: dict[str, CompactFormOut]
    readme: str | None
    products: dict[str, bool]


class OperatorDetailOut(BaseModel):
    release: str
    name: str
    category: str
    definitions: list[DefinitionOut]


class EvidenceOut(BaseModel):
    basis: Basis
    verdict: Verdict
    message: str
    tree: str
    file: str
    line: int | None


class CastOut(BaseModel):
    parameter: str
    source: str
    target: str
    lossless: bool


class CastingOut(BaseModel):
    file: str
    column: int
    dtypes: dict[str, str]
    casts: list[CastOut]


class AnswerOut(BaseModel):
    operator: str
    chip: str
    verdict: Verdict
    basis: Basis | None
    evidence: list[EvidenceOut]
    nearest: list[CastingOut]


class CheckOut(AnswerOut):
    release: str


class LossOut(BaseModel):
    parameters: list[str]
    dtypes: list[str]
    formats: list[str]


class PortedOut(BaseModel):
    operator: str
    outcome: Outcome
    share: float | None
    source: AnswerOut | None
    target: AnswerOut | None
    losses: list[LossOut]
    lost_signatures: list[str]
    lost_parameters: list[str]
    target_dtypes: list[str]
    used_dtypes: list[str]
    listed_as: str | None


class PortingOut(BaseModel):
    release: str
    source: str
    target: str
    counts: dict[Outcome, int]
    count: int
    operators: list[PortedOut]


class SourceOut(Schema):
    text: str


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
