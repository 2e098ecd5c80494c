from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import PurePath
from typing import NamedTuple

import msgspec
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
from rules_app.engine.loading import lint_text, parse_document
from rules_app.engine.peer import is_peer_export
from rules_app.engine.provenance import Document
from rules_app.engine.reader import MAX_FILE_SIZE, looks_like_rules
from rules_app.models import MAX_NAME_LENGTH, STARTER_SOURCE, RuleSet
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
        is_first = not stored.exclude(source__in=("", STARTER_SOURCE)).exists()
        rule_set, needs_consent = batch.predecessor(parsed.location, stored, source=parsed.source)
        if rule_set and not needs_consent:
            imported = _update(rule_set, parsed, batch, is_same_path=True)
        elif duplicate := _find_duplicate(parsed):
            rule_set = duplicate
            imported = _result(rule_set, parsed, Changes())
            if not rule_set.location:
                _record_path(rule_set, parsed)
        elif rule_set:
            imported = _update(rule_set, parsed, batch, is_same_path=False)
        else:
            rule_set = _create(parsed, batch)
            labels = [entry.label for entry in parsed.document.entries]
            imported = _result(rule_set, parsed, Changes(added=labels))

        is_first &= not (rule_set.is_starter or stored.filter(chosen_at__isnull=False).exists())
        if is_first or (batch.make_default and rule_set != RuleSet.objects.default()):
            revisions.make_default(rule_set)
        elif imported.changes and rule_set != (default := RuleSet.objects.default()):
            note = say("the default rule set is still {name}", name=default)
            batch.warnings.append(Problem(note, parsed.file.name))
        return imported


def _find_duplicate(parsed: ParsedFile) -> RuleSet | None:
    """A rule set of the same name, whose latest file had the same content."""
    namesakes = RuleSet.objects.filter(source=parsed.source)
    return next((s for s in namesakes if s.head.merge_bases.latest_file == parsed.document), None)


def _create(parsed: ParsedFile, batch: Batch) -> RuleSet:
    name = "Starter rules" if parsed.source == STARTER_SOURCE else parsed.source
    name = unused_name(name, set(RuleSet.objects.values_list("name", flat=True)))
    proposal = merging.propose_new_set(parsed.document, PurePath(parsed.file.name).name, batch.user)
    rule_set = revisions.create(name[-MAX_NAME_LENGTH:], proposal, batch.user, parsed.source)
    _record_path(rule_set, parsed)
    return rule_set


def _update(rule_set: RuleSet, parsed: ParsedFile, batch: Batch, is_same_path: bool) -> Imported:
    """Asks first, unless the same path withdraws only patterns that it brought itself."""
    replaces = rule_set.file_at_location if is_same_path else None
    if parsed.document == replaces:
        return _result(rule_set, parsed, Changes())
    head, name = rule_set.head, PurePath(parsed.file.name).name
    proposal = merging.propose_merge(head, parsed.document, name, batch.user, replaces=replaces)
    preview = Preview.of_proposal(head, proposal)
    needs_consent = not is_same_path or preview.removes_beyond(replaces.entries if replaces else ())
    if needs_consent and batch.on_clash is OnClash.KEEP_BOTH:
        proposal = merging.propose_merge(head, parsed.document, name, batch.user, True, replaces)
        preview, needs_consent = Preview.of_proposal(head, proposal), False
    revision = revisions.commit(rule_set, proposal, batch.user)
    _record_path(rule_set, parsed)
    batch.warnings += [Problem(note, parsed.file.name) for note in proposal.notes]
    url = (revision or rule_set).get_absolute_url()  # a revision's page shows its diff
    return Imported(
        rule_set.name, url, len(parsed.document.entries), preview.changes, needs_consent
    )


def _record_path(rule_set: RuleSet, parsed: ParsedFile) -> None:
    if parsed.location:
        rule_set.location = parsed.location
        rule_set.location_content = msgspec.to_builtins(parsed.document)
        rule_set.save(update_fields=["location", "location_content"])


def _result(rule_set: RuleSet, parsed: ParsedFile, changes: Changes) -> Imported:
    url, count = rule_set.get_absolute_url(), len(parsed.document.entries)
    return Imported(rule_set.name, url, count, changes)


importers.add(RuleImporter())
