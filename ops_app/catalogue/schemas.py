"""The API's queries and answers. Answers that are engine values take their fields from those."""

from datetime import datetime
from functools import cache, reduce
from operator import or_
from types import GenericAlias, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

import msgspec
from ninja import Field, Schema
from pydantic import BaseModel, create_model

from dashboard.phrases import Phrase
from ops_app.catalogue.engine import support
from ops_app.catalogue.engine.catalogue import Role
from ops_app.catalogue.engine.diff import Change
from ops_app.catalogue.engine.explaining import Explanation
from ops_app.catalogue.engine.grids import Grid, Standing
from ops_app.catalogue.engine.lint import Finding
from ops_app.catalogue.engine.ported import Outcome, Ported, TracePort
from ops_app.catalogue.engine.profiles import ApiProfile, CallProfile
from ops_app.catalogue.engine.support import Answer, Basis, Verdict
from ops_app.catalogue.engine.values import Operator


@cache  # a struct that several answers contain is one model in the OpenAPI document
def json_type(annotation: Any) -> Any:
    """The type of what `in_english` makes of a value: phrases are text, and structs are models.

    They are plain pydantic models, as a ninja Schema is several times slower on nested answers.
    """
    origin, arguments = get_origin(annotation), get_args(annotation)
    if annotation is Phrase:
        return str
    if isinstance(annotation, type) and issubclass(annotation, msgspec.Struct):
        hints = get_type_hints(annotation)
        return _model(f"Catalogue{annotation.__name__}", BaseModel, **hints)
    if origin in (Union, UnionType):
        return reduce(or_, map(json_type, arguments))
    if origin and origin is not Literal:
        return origin[tuple(map(json_type, arguments))]
    return annotation


def _model(name: str, base: Any, /, **hints: Any) -> Any:
    fields: dict[str, Any] = {field: (json_type(hint), ...) for field, hint in hints.items()}
    return create_model(name, __base__=json_type(base), **fields)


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


class CompactFormOut(BaseModel):
    groups: list[list[str]]
    products: list[list[list[dict[Literal["dtype", "format"], str]]]]


DefinitionOut = _model(
    "DefinitionOut",
    Operator,
    role=Role,
    tree=str,
    compact=dict[str, CompactFormOut],
    readme=str | None,
    products=dict[str, bool],
)
OperatorDetailOut = _model(
    "OperatorDetailOut",
    BaseModel,
    release=str,
    name=str,
    category=str,
    definitions=GenericAlias(list, DefinitionOut),
)
PortingOut = _model(
    "PortingOut",
    BaseModel,
    release=str,
    source=str,
    target=str,
    counts=dict[Outcome, int],
    count=int,
    operators=list[Ported],
)
ExplainedOut = _model("ExplainedOut", BaseModel, release=str | None, errors=list[Explanation])
TracePortOut = _model("TracePortOut", TracePort, release=str)
ChangeOut = json_type(Change)
CheckOut = _model("CheckOut", Answer, release=str)
FindingOut = _model("OperatorFindingOut", Finding, tree=str)
ApiOut = _model("AclnnApiOut", ApiProfile, release=str, matrix=Grid | None)
CallOut = _model("PytorchCallOut", CallProfile, release=str, matrix=Grid | None)
StandingOut = json_type(Standing)
SourceOut = _model("OperatorSourceOut", BaseModel, text=str)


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


class LogIn(Schema):
    log: str
    release: str = ""


class StandingQuery(Schema):
    chip: str
    release: str = ""
    q: str = ""
    dtype: str = ""
    outcome: support.Outcome | None = None


class ProfileQuery(Schema):
    release: str = ""
    parameter: str = ""
    torch: str | None = None


class ImplementationQuery(Schema):
    api: list[str]
    chip: str = ""


class ImplementationOut(Schema):
    api: str
    operator: str | None = Field(None, validation_alias="entry.name")
    release: str | None = Field(None, validation_alias="release.name")
    verdict: Verdict | None = Field(None, validation_alias="answer.verdict")
    basis: Basis | None = Field(None, validation_alias="answer.basis")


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
