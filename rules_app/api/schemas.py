from collections.abc import Iterable
from datetime import datetime
from typing import Literal

import msgspec
from ninja import Field, Schema

from dashboard.phrases import Phrase
from rules_app.engine.reports import Json, defect_json, diff_json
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


class RuleDiffOut(Schema):
    section: str
    api: str
    kind: Literal["added", "changed", "dropped"]
    added: list[str]
    removed: list[str]
    kept: list[str]


class EntryNodeOut(EntrySchema):
    id: int | None = Field(description="Its address for edits. Null in an earlier revision.")
    position: int
    parent_position: int | None
    differences: list[RuleDiffOut] = Field(description="From its parent's rules.")


class EntryTreeOut(Schema):
    revision: int
    entries: list[EntryNodeOut]
    warnings: list[Json]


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
    api: str = Field(alias="rule.api", description="Blank for the pattern on trial.")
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


class OutcomeOut(Schema):
    """What a change did, or with `dry_run` what it would do."""

    revision: RevisionOut | None = Field(description="Null if nothing was saved.")
    changes: list[Json] = Field(description="As in `opatlas rules diff --json`.")
    entries: list[Json] = Field(description="A line diff of each entry that differs.")
    notes: list[str]
    warnings: list[Json]
    findings: Json | None = Field(description="How those of the trace `trace` change.")


def outcome(
    preview: Preview, notes: Iterable[Phrase], revision: Revision | None, trace: int | None = None
) -> Json:
    findings = preview.findings(trace) if trace else None
    return {
        "revision": revision,
        "changes": diff_json(preview.versions),
        "entries": msgspec.to_builtins(preview.entries),
        "notes": [str(note) for note in notes],
        "warnings": [defect_json(warning) for warning in preview.new_warnings],
        "findings": findings
        and {
            "versions": findings.pair and findings.pair._asdict(),
            "counts": [
                {"api": c.api, "pattern": c.pattern, "before": c.before, "after": c.after}
                for c in findings.counts
            ],
        },
    }


def outcome_of(revision: Revision) -> Json:
    notes = msgspec.convert(revision.notes, list[Phrase])
    return outcome(Preview.of_revision(revision), notes, revision)
