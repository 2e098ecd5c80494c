from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import PurePath
from typing import NamedTuple

from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _

from dashboard.files.problems import Problem
from dashboard.files.text import read_text
from dashboard.importing.importers import (
    STARTER,
    Batch,
    Changes,
    Imported,
    Importer,
    SourceFile,
    importers,
)
from dashboard.phrases import Phrase, say
from rules_app import merging, revisions
from rules_app.engine.loading import lint_text, parse_document
from rules_app.engine.peer import is_peer_export
from rules_app.engine.provenance import Document
from rules_app.engine.reader import MAX_FILE_SIZE, looks_like_rules
from rules_app.models import MAX_NAME_LENGTH, STARTER_SOURCE, Revision, RuleSet
from rules_app.preview import Preview

APIS_LISTED = 300  # characters


class ParsedFile(NamedTuple):
    file_name: str
    document: Document
    source: str
    becomes_default: bool = False


class RuleImporter(Importer[ParsedFile]):
    kind = "rules"
    label = _("Rule entries")
    description = _("A rule file such as timeline_fusion_ops.yaml. A newer one keeps your edits.")
    suffixes = (".yaml", ".yml")

    def claims(self, file: SourceFile) -> bool:
        return looks_like_rules(file.head.decode(errors="replace"))

    def parse(self, files: Sequence[SourceFile], batch: Batch) -> Iterable[ParsedFile]:
        """Files of one name in several folders stand side by side, each under its path."""
        parsed = list({file.file_name: file for file in super().parse(files, batch)}.values())
        uses = Counter(file.source for file in parsed)
        for file in parsed:
            source = file.source if uses[file.source] == 1 else file.file_name
            if batch.release == STARTER:
                source = STARTER_SOURCE
            elif batch.release:
                source += f" ({batch.release})"
            is_default = file is parsed[-1] and source != STARTER_SOURCE
            yield file._replace(source=source[-MAX_NAME_LENGTH:], becomes_default=is_default)

    def parse_file(self, file: SourceFile, batch: Batch) -> ParsedFile:
        text = read_text(file.path, MAX_FILE_SIZE, file.name)
        document = parse_document(text, file.name)
        batch.warnings += [
            Problem(defect.message, file.name, defect.line) for defect in lint_text(text, file.name)
        ]
        stem = PurePath(file.name.removesuffix(".txt")).stem
        if is_peer_export(text):  # it has the name of the vendor's file, but is no successor to it
            stem += " for msprof-analyze"
        return ParsedFile(file.name, document, stem)

    def store(self, parsed: ParsedFile, batch: Batch) -> Imported:
        file_name = PurePath(parsed.file_name).name
        rule_set = RuleSet.objects.select_for_update().filter(source=parsed.source).first()
        is_new, revision = rule_set is None, None
        if rule_set is None:
            proposal = merging.propose_new_set(parsed.document, file_name, batch.user)
            name = "Starter rules" if parsed.source == STARTER_SOURCE else parsed.source
            rule_set = revisions.create(name, proposal, batch.user, parsed.source)
        else:
            proposal = merging.propose_merge(rule_set.head, parsed.document, file_name, batch.user)
            revision = revisions.commit(rule_set, proposal, batch.user)
            batch.warnings += [Problem(note, parsed.file_name) for note in proposal.notes]
            if revision and (removal := _describe_removal(revision)):
                batch.warnings.append(Problem(removal, parsed.file_name))
        is_chosen = parsed.becomes_default and (is_new or rule_set != RuleSet.objects.default())
        if is_chosen:
            revisions.make_default(rule_set)
        # A merge leads to its diff.
        url = (revision or rule_set).get_absolute_url()
        changed = is_new or is_chosen or revision is not None
        return Imported(
            rule_set.name,
            url,
            len(parsed.document.entries),
            Changes(updated=[rule_set.name] * changed),
        )


def _describe_removal(revision: Revision) -> Phrase | None:
    """A file that only shares a name with the last one would otherwise replace it unnoticed."""
    apis = Preview.of_revision(revision).diminished_apis
    if not apis:
        return None
    return say(
        "removes patterns of {apis}; to keep them, open revision {number} in the history and choose"
        " “Bring back what it removed”",
        apis=Truncator(", ".join(apis)).chars(APIS_LISTED),
        number=revision.number,
    )


importers.add(RuleImporter())
