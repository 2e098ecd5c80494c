from collections import Counter
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import PurePath
from typing import NamedTuple

import msgspec
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from dashboard.files.problems import Problem
from dashboard.files.text import read_text
from dashboard.importing.importers import (
    STARTER,
    Batch,
    Changes,
    Imported,
    Importer,
    OnClash,
    SourceFile,
    importers,
)
from dashboard.names import unused_name
from dashboard.phrases import say
from rules_app import merging, revisions
from rules_app.engine.dataflow.changes import by_api
from rules_app.engine.dataflow.loading import parse_dataflow_rules
from rules_app.engine.dataflow.reader import looks_like_dataflow_rules
from rules_app.engine.dataflow.rules import DataflowRule
from rules_app.engine.loading import lint_text, parse_document
from rules_app.engine.peer import is_peer_export
from rules_app.engine.provenance import Document
from rules_app.engine.reader import MAX_FILE_SIZE, looks_like_rules
from rules_app.models import MAX_NAME_LENGTH, STARTER_SOURCE, Revision, RuleSet
from rules_app.preview import Preview


class ParsedFile(NamedTuple):
    file: SourceFile
    document: Document
    source: str  # for RuleSet.source
    location: str


class RuleImporter(Importer[ParsedFile]):
    kind = "rules"
    label = _("Rule entries")
    description = _("A rule file such as timeline_fusion_ops.yaml. A newer one keeps your edits.")
    suffixes = (".yaml", ".yml")

    def claims(self, file: SourceFile) -> bool:
        return looks_like_rules(file.head_text)

    def parse(self, files: Sequence[SourceFile], batch: Batch) -> Iterable[ParsedFile]:
        """Files that share a name are named by their paths. Each release has its own rule set."""
        parsed = list(super().parse(files, batch))
        uses = Counter(each.source for each in parsed)
        release = f" ({batch.release})" if batch.release else ""
        for file, document, stem, location in parsed:
            name = stem if uses[stem] == 1 else str(PurePath(file.origin, file.name))
            source = STARTER_SOURCE if batch.release == STARTER else name + release
            yield ParsedFile(
                file, document, source[-MAX_NAME_LENGTH:], location and location + release
            )

    def parse_file(self, file: SourceFile, batch: Batch) -> ParsedFile:
        text = read_text(file.path, MAX_FILE_SIZE, file.name)
        document = parse_document(text, file.name)
        batch.warnings += [
            Problem(finding.message, file.name, finding.line)
            for finding in lint_text(text, file.name)
        ]
        # That export has the name of the vendor's file, but must never be merged in its place.
        suffix = " for msprof-analyze" if is_peer_export(text) else ""
        stem = PurePath(file.name.removesuffix(".txt")).stem
        return ParsedFile(file, document, stem + suffix, file.location and file.location + suffix)

    def store(self, parsed: ParsedFile, batch: Batch) -> Imported:
        stored = RuleSet.objects.select_for_update()
        is_first = not stored.exclude(source__in=("", STARTER_SOURCE), chosen_at=None).exists()
        rule_set, is_namesake = batch.predecessor(parsed.location, stored, source=parsed.source)
        changes, needs_consent, takes_path = Changes(), False, True
        if (rule_set is None or is_namesake) and (duplicate := _find_duplicate(parsed)):
            rule_set = duplicate
            takes_path = not rule_set.location or batch.on_clash is OnClash.REPLACE
        elif rule_set:
            changes, needs_consent = _merge(rule_set, parsed, batch, is_namesake)
        else:
            rule_set = _create(parsed, batch, is_first)
            changes = Changes(added=[entry.label for entry in parsed.document.entries])
        if parsed.location and takes_path:
            rule_set.location = parsed.location
            rule_set.location_content = msgspec.to_builtins(parsed.document)
            rule_set.save(update_fields=["location", "location_content"])

        default = RuleSet.objects.default()
        if (is_first and not rule_set.is_starter) or (batch.make_default and rule_set != default):
            revisions.make_default(rule_set)
        elif changes and rule_set != default:
            note = say("the default rule set is still {name}", name=default)
            batch.warnings.append(Problem(note, parsed.file.name))
        page = rule_set.head if changes and rule_set.head.previous else rule_set  # a merge's diff
        count = len(parsed.document.entries)
        return Imported(rule_set.name, page.get_absolute_url(), count, changes, needs_consent)


def _find_duplicate(parsed: ParsedFile) -> RuleSet | None:
    """A rule set of the same name, whose latest file had the same content."""
    namesakes = RuleSet.objects.filter(source=parsed.source)
    return next((s for s in namesakes if s.head.merge_bases.latest_file == parsed.document), None)


def _create(parsed: ParsedFile, batch: Batch, is_first: bool) -> RuleSet:
    name = "Starter rules" if parsed.source == STARTER_SOURCE else parsed.source
    name = unused_name(name, set(RuleSet.objects.values_list("name", flat=True)))
    proposal = merging.propose_new_set(parsed.document, PurePath(parsed.file.name).name, batch.user)
    if is_first and (default := RuleSet.objects.default()):
        proposal = proposal._replace(dataflow=default.head.dataflow_rules)  # they stay in effect
    return revisions.create(name[-MAX_NAME_LENGTH:], proposal, batch.user, parsed.source)


def _merge(
    rule_set: RuleSet, parsed: ParsedFile, batch: Batch, is_namesake: bool
) -> tuple[Changes, bool]:
    """Needs consent, unless the set's own path removes only patterns that it brought itself."""
    replaces = None if is_namesake else rule_set.file_at_location
    if parsed.document == replaces:
        return Changes(), False
    head, name = rule_set.head, PurePath(parsed.file.name).name
    propose = partial(
        merging.propose_merge, head, parsed.document, name, batch.user, replaces=replaces
    )
    preview = Preview.of_proposal(head, proposal := propose())
    needs_consent = is_namesake or preview.removes_beyond(replaces.entries if replaces else ())
    if needs_consent and batch.on_clash is OnClash.KEEP_BOTH:
        preview = Preview.of_proposal(head, proposal := propose(keep_removed=True))
        needs_consent = False
    revisions.commit(rule_set, proposal, batch.user)
    batch.warnings += [Problem(note, parsed.file.name) for note in proposal.notes]
    return preview.changes, needs_consent


class DataflowFile(NamedTuple):
    rules: Sequence[DataflowRule]
    location: str


class DataflowImporter(Importer[DataflowFile]):
    """Adds to the default rule set, or updates its rules for the same APIs. It removes none."""

    kind = "dataflow_rules"
    label = _("Dataflow rules")
    description = _("Your own rules on what a fused API computes. They join the default rule set.")
    suffixes = (".yaml", ".yml")

    def claims(self, file: SourceFile) -> bool:
        return looks_like_dataflow_rules(file.head_text)

    def parse_file(self, file: SourceFile, batch: Batch) -> DataflowFile:
        text = read_text(file.path, MAX_FILE_SIZE, file.name)
        return DataflowFile(parse_dataflow_rules(text, file.name), file.location)

    def store(self, parsed: DataflowFile, batch: Batch) -> Imported:
        default = RuleSet.objects.default() or revisions.create_copy("Rules", None, batch.user)
        with revisions.locked(default.slug) as rule_set:
            head = rule_set.head
            stored, new = by_api(head.dataflow_rules), by_api(parsed.rules)
            # An API has one rule, so "keep both" can only keep the stored one.
            rules = stored | new | (stored if batch.on_clash is OnClash.KEEP_BOTH else {})
            proposal = revisions.propose_dataflow(head, [*rules.values()], Revision.Action.IMPORTED)
            changes = Preview.of_proposal(head, proposal).changes
            is_same_path = parsed.location and parsed.location == rule_set.dataflow_location
            if revisions.commit(rule_set, proposal, batch.user) and stored.keys() <= new.keys():
                rule_set.dataflow_location = parsed.location
                rule_set.save(update_fields=["dataflow_location"])
        url = reverse("rules:dataflow", args=[rule_set.slug])
        needs_consent = bool(changes.updated) and not is_same_path
        return Imported(rule_set.name, url, len(new), changes, needs_consent)


importers.add(DataflowImporter(), RuleImporter())
