from collections.abc import Iterable
from datetime import datetime
from typing import Literal

import msgspec
from ninja import Field, Schema

from dashboard.files.lint import Severity
from dashboard.phrases import Phrase, in_english
from rules_app.engine.reports import Json
from rules_app.engine.rules import Entry
from rules_app.models import Revision
from rules_app.preview import Preview


class RuleSetOut(Schema):
    """Made from the rule set's latest revision."""

    slug: str = Field(alias="rule_set.slug")
    name: str = Field(alias="rule_set.name")
    revision: int = Field(alias="number")
    changed_at: datetime = Field(alias="created_at")
    chosen_at: datetime | None = Field(
        alias="rule_set.chosen_at", description="The default is the one chosen last."
    )
    cann_versions: list[str] = Field(alias="rulebook.cann_versions")
    torch_versions: list[str] = Field(alias="rulebook.torch_versions")


class NameIn(Schema):
    name: str


class RuleSetIn(NameIn):
    copy_of: str = Field("", description="A rule set's slug.")


class ChangeSchema(Schema):
    section: str = "aten"
    verb: Literal["add", "overwrite", "exclude"] = "add"
    api: str
    patterns: list[str] = []


class EntrySchema(Schema):
    unique_id: int
    cann: list[str] = []
    torch: list[str] = []
    parent_id: int | None = Field(None, description="The unique_id that it inherits from.")
    section_parents: dict[Literal["aten", "Optimizer", "Dequeue"], int] = {}
    changes: list[ChangeSchema] = []


class EntryIn(EntrySchema):
    revision: int = Field(description="The revision that you read. A later edit gives a 409.")
    comment: str = ""

    def as_entry(self) -> Entry:
        return msgspec.convert(self.model_dump(), Entry)


class DataflowIn(Schema):
    text: str = Field(description="All of the set's dataflow rules, as the YAML of their file.")
    revision: int = Field(description="The revision that you read. A later edit gives a 409.")
    comment: str = ""


class RuleDiffOut(Schema):
    section: str
    api: str
    kind: Literal["added", "changed", "dropped"]
    added: list[str]
    removed: list[str]
    kept: list[str]


class VersionsOut(Schema):
    cann: str
    torch: str


class RulesInEffectOut(Schema):
    sections: dict[str, dict[str, list[str]]] = Field(description="Patterns, by section and API.")
    origins: dict[str, dict[str, str]] = Field(description="The entry that set each API.")
    asked: VersionsOut
    used: VersionsOut
    note: str | None


class RuleWarningOut(Schema):
    line: int | None
    code: str
    severity: Severity
    message: str


class EntryNodeOut(EntrySchema):
    id: int | None = Field(
        description="Its key in the URLs that edit it. Null in an earlier revision."
    )
    position: int
    parent_position: int | None
    differences: list[RuleDiffOut] = Field(description="From its parent's rules.")


class EntryTreeOut(Schema):
    revision: int
    entries: list[EntryNodeOut]
    warnings: list[RuleWarningOut]


class MatrixRowOut(Schema):
    section: str
    api: str
    states: dict[str, str]


class TrialIn(Schema):
    operators: str
    pattern: str = ""
    cann: str = ""
    torch: str = ""


class HitOut(Schema):
    api: str = Field(alias="rule.api", description="Blank for your own pattern.")
    pattern: str
    matches: list[list[int]] = Field(description="Each as the positions of its operators.")


class OperatorRuleOut(Schema):
    api: str = Field(alias="rule.api")
    patterns: list[str] = Field(alias="rule.patterns")
    since: str


class RevisionOut(Schema):
    number: int
    created_at: datetime
    author: str
    action: str
    subject: str
    comment: str


class VersionDiffOut(Schema):
    versions: list[VersionsOut] = Field(alias="pairs")
    rules: list[RuleDiffOut]


class EntryDiffOut(Schema):
    label: str
    lines: list[str]


class CountChangeOut(Schema):
    api: str
    pattern: str
    before: int
    after: int


class FindingChangesOut(Schema):
    versions: VersionsOut | None = Field(alias="pair", description="Null for the trace's own.")
    counts: list[CountChangeOut]


class OutcomeOut(Schema):
    """What a change did, or with `dry_run` what it would do."""

    revision: RevisionOut | None = Field(description="Null if nothing was saved.")
    changes: list[VersionDiffOut] = Field(description="As in `opatlas rules diff --json`.")
    entries: list[EntryDiffOut] = Field(description="A line diff of each entry that differs.")
    notes: list[str]
    warnings: list[RuleWarningOut]
    findings: FindingChangesOut | None = Field(description="On the trace given as `trace`.")


def outcome(
    preview: Preview, notes: Iterable[Phrase], revision: Revision | None, trace: int | None = None
) -> Json:
    return {
        "revision": revision,
        "changes": preview.versions,
        "entries": preview.entries,
        "notes": [str(note) for note in notes],
        "warnings": in_english(preview.new_warnings),
        "findings": preview.findings(trace) if trace else None,
    }


def outcome_of(revision: Revision) -> Json:
    notes = msgspec.convert(revision.notes, list[Phrase])
    return outcome(Preview.of_revision(revision), notes, revision)
