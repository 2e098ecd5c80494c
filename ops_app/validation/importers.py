import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import PurePath
from typing import NamedTuple

from django.urls import reverse
from django.utils.http import urlencode
from django.utils.translation import gettext_lazy as _

from dashboard.files.problems import InputError
from dashboard.files.text import decode, digest_of, read_bytes
from dashboard.importing.importers import (
    Batch,
    Changes,
    Imported,
    Importer,
    OnClash,
    SourceFile,
    importers,
)
from dashboard.names import normalise
from dashboard.phrases import say
from ops_app.validation.engine.atk_files import as_cases, is_atk_file, read_calls
from ops_app.validation.engine.case_files import (
    MAX_CASE_FILE_BYTES,
    check_count,
    is_case_file,
    read_cases,
)
from ops_app.validation.models import PackedCases, Suite, SuiteCase
from ops_app.validation.suites import MAX_SUITE_CASES, as_rows, free_name, store_cases


class CaseFile(NamedTuple):
    suite: Suite  # saved only if the file updates no stored suite
    cases: list[SuiteCase] | PackedCases  # not read if `unchanged`
    unchanged: Suite | None = None  # the stored suite that has this very content


class Stored:
    """The imported suites, read at once, as a checkout has hundreds of case files."""

    def __init__(self) -> None:
        suites = Suite.objects.exclude(digest="")
        self.by_location = {each.location: each for each in suites if each.location}
        self.by_content = {(each.source, each.digest): each for each in suites}

    def unchanged(self, new: Suite) -> Suite | None:
        suite = self.by_location.get(new.location) or self.by_content.get((new.source, new.digest))
        return suite if suite and suite.digest == new.digest else None

    def is_edited(self, location: str) -> bool:
        return location in self.by_location and self.by_location[location].is_edited


class SuiteImporter(Importer[list[CaseFile]]):
    """The case files of one folder or archive are one item, as a checkout has hundreds."""

    kind = "suites"
    label = _("Validation suites")
    description = _(
        "Case files of the vendor's test kits, such as ttk_kernel_*.csv and atk_*.json."
    )
    suffixes = (".csv", ".tsv", ".json")

    def claims(self, file: SourceFile) -> bool:
        if is_atk_file(file.head_text):
            return True
        head = file.head_text.lower()
        if not file.origin and "testcase_name" in head.partition("\n")[0]:
            return True  # given by itself, so it gets a message even if it lacks a column
        return "dtypes" in head and is_case_file(head)  # the first test is the quick one

    def parse(self, files: Sequence[SourceFile], batch: Batch) -> Iterator[list[CaseFile]]:
        stored = Stored()
        items: dict[object, list[CaseFile]] = defaultdict(list)
        for file in batch.each(files):
            try:
                read = _read(file, stored)
            except InputError as error:
                _report(error, file, batch)
                continue
            # An edited suite needs the user's consent, which must not hold up the others.
            asks = stored.is_edited(file.location) and not read.unchanged
            items[file.root if file.origin and not asks else file.path].append(read)
        return iter(items.values())

    def store(self, parsed: list[CaseFile], batch: Batch) -> Imported:
        outcomes = [_store(each, batch) for each in parsed]
        if len(outcomes) == 1:
            return outcomes[0]
        origin = parsed[0].suite.origin
        changes: dict[str, list[str]] = defaultdict(list)
        for file, outcome in zip(parsed, outcomes, strict=True):
            if file.suite.pk:  # it was saved as a new suite, whose cases need no listing
                changes["added"].append(outcome.title)
                continue
            for how, cases in vars(outcome.changes).items():
                changes[how] += [f"{outcome.title}: {case}" for case in cases]
        return Imported(
            origin,
            f"{reverse('validation:suites')}?{urlencode({'origin': origin})}",
            len(outcomes),
            Changes(**changes),
            any(each.needs_consent and each.changes for each in outcomes),
        )


def _read(file: SourceFile, stored: Stored) -> CaseFile:
    content = read_bytes(file.path, MAX_CASE_FILE_BYTES, file.name)
    path = PurePath(file.name)
    suite = Suite(
        name=re.sub(r"^(ttk_kernel|ttk|atk)_(?=.)", "", path.stem),
        origin=file.origin,
        source=file.name if file.origin else path.name,
        location=file.location,
        digest=digest_of(content),
    )
    if unchanged := stored.unchanged(suite):
        return CaseFile(suite, [], unchanged)
    text = decode(content, file.name)
    if file.origin and is_atk_file(text):
        calls = read_calls(text, file.name)
        check_count(len(calls), MAX_SUITE_CASES, file.name)
        [first] = as_cases(calls[:1], file.name)
        suite.op, suite.op_key, suite.case_count = first.op, normalise(first.op), len(calls)
        return CaseFile(suite, PackedCases.of(suite, content))
    rows = as_rows(read_cases(text, file.name, MAX_SUITE_CASES))
    suite.op_key = rows[0].op_key
    return CaseFile(suite, rows)


def _store(file: CaseFile, batch: Batch) -> Imported:
    new = file.suite
    if suite := file.unchanged:
        if new.location and not suite.location:
            Suite.objects.filter(pk=suite.pk, location="").update(location=new.location)
        return Imported(suite.name, suite.get_absolute_url(), 1, Changes())

    suites = Suite.objects.select_for_update().order_by("-pk")
    suite, needs_consent = batch.predecessor(
        new.location, suites, source=new.source, op_key=new.op_key
    )
    if suite and suite.is_edited:
        needs_consent = True
        if batch.on_clash is OnClash.KEEP_BOTH:
            suites.filter(pk=suite.pk).update(location="")  # the new suite follows the file
            suite, needs_consent = None, False
    if suite is None:
        suite = new
        suite.name = free_name(new.name, Suite.objects.filter(source=new.source))
    suite.origin, suite.location, suite.digest = new.origin, new.location, new.digest
    suite.is_edited = False
    changes = _store_cases(suite, file.cases)
    return Imported(suite.name, suite.get_absolute_url(), 1, changes, needs_consent)


def _store_cases(suite: Suite, cases: list[SuiteCase] | PackedCases) -> Changes:
    """Only a new suite stays packed: an update has to name the cases that it changes."""
    if isinstance(cases, list):
        return store_cases(suite, cases)
    if suite.pk:
        return store_cases(suite, cases.rows())
    suite.save()
    cases.save(force_insert=True)
    return Changes(added=[suite.name])


def _report(error: InputError, file: SourceFile, batch: Batch) -> None:
    """A broken file in a checkout's tests/ is a warning, so that its operators still import."""
    if file.origin and "/tests/" in file.name:
        first = error.problems[0]
        batch.warnings.append(
            first._replace(cause=say("{cause} (no suite was made of it)", cause=first.cause))
        )
    else:
        batch.problems += [each._replace(file=each.file or file.name) for each in error.problems]


importers.add(SuiteImporter())
