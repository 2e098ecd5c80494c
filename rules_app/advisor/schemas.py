from ninja import Field, ModelSchema, Schema

from rules_app.advisor.models import StoredTrace


class TraceOut(ModelSchema):
    url: str = Field(alias="get_absolute_url")
    created_by: str | None = Field(None, alias="created_by.username")

    class Meta:
        model = StoredTrace
        exclude = ["digest", "created_by"]


class TraceChange(Schema):
    name: str = ""
    cann: str = ""
    torch: str = ""
    chip: str = ""


class AdviceQuery(Schema):
    rules: str = Field("", description="A rule set's slug. Default: the default rule set.")
    revision: int | None = Field(None, description="Default: the latest.")
    cann: str = Field("", description="Default: the trace's own.")
    torch: str = Field("", description="Default: the trace's own.")
