from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import attrgetter
from pathlib import PurePath
from typing import NamedTuple

from django.urls import reverse
from django.utils.http import urlencode
from django.utils.translation import gettext_lazy as _

from dashboard.files.problems import InputError
from dashboard.files.text import decode, digest_of, read_bytes
from dashboard.importing.importers import Batch, Changes, Imported, Importer, SourceFile, importers
from dashboard.phrases import say
from ops_app.validation.engine.case_files import (
    MAX_CASE_FILE_BYTES,
    MAX_NAME_LENGTH,
    is_case_file,
    read_cases,
)
from ops_app.validation.models import Suite, SuiteCase
from ops_app.validation.suites import MAX_SUITE_CASES, as_rows, take_from_source


class CaseFile(NamedTuple):
    suite: Suite
    rows: list[SuiteCase]  # empty where the suite is stored already


class SuiteImporter(Importer[list[CaseFile]]):
    """The case files of one folder or archive are one item, as a checkout has hundreds."""

    kind = "suites"
    label = _("Validation suites")
    description = _("Case files of the vendor's test kit, such as ttk_kernel_*.csv.")
    suffixes = (".csv", ".tsv")

    def claims(self, file: SourceFile) -> bool:
        head = file.head.lower()
        if not file.origin:  # given by itself: even if it lacks a column, or is in UTF-16
            head = head.replace(b"\0", b"")
            if b"testcase_name" in head.partition(b"\n")[0]:
                return True
        # The first test spares a checkout's thousands of CMakeLists.txt the second.
        return b"dtypes" in head and is_case_file(head.decode("utf-8-sig", "replace"))

    def parse(self, files: Sequence[SourceFile], batch: Batch) -> Iterator[list[CaseFile]]:
        stored = {(each.source, each.digest): each for each in Suite.objects.exclude(digest="")}
        for origin, members in groupby(files, attrgetter("origin")):
            found = []
            for file in batch.each(list(members)):
                try:
                    found.append(_read(file, stored))
                except InputError as error:
                    _report(error, file, batch)
            yield from filter(None, [found] if origin else [[each] for each in found])

    def store(self, parsed: list[CaseFile], batch: Batch) -> Imported:
        taken = [take_from_source(*each) if each.rows else (each.suite, False) for each in parsed]
        suite, changed = taken[0][0], any(changed for _suite, changed in taken)
        if len(taken) == 1:
            return Imported(
                suite.name, suite.get_absolute_url(), 1, Changes(updated=[suite.name] * changed)
            )
        url = f"{reverse('validation:suites')}?{urlencode({'origin': suite.origin})}"
        return Imported(
            suite.origin or suite.name, url, len(taken), Changes(updated=[suite.name] * changed)
        )


def _read(file: SourceFile, stored: dict[tuple[str, str], Suite]) -> CaseFile:
    content = read_bytes(file.path, MAX_CASE_FILE_BYTES, file.name)
    path, digest = PurePath(file.name), digest_of(content)
    source = file.name if file.origin else path.name
    if suite := stored.get((source, digest)):
        return CaseFile(suite, [])
    name = (path.stem.removeprefix("ttk_kernel_") or path.stem)[:MAX_NAME_LENGTH]
    rows = as_rows(read_cases(decode(content, file.name), file.name, MAX_SUITE_CASES))
    return CaseFile(Suite(name=name, origin=file.origin, source=source, digest=digest), rows)


def _report(error: InputError, file: SourceFile, batch: Batch) -> None:
    """A checkout is imported for its operators: a broken file among its tests does not fail it."""
    if file.origin and "/tests/" in file.name:
        first = error.problems[0]
        batch.warnings.append(
            first._replace(cause=say("{cause} (no suite was made of it)", cause=first.cause))
        )
    else:
        batch.problems += [each._replace(file=each.file or file.name) for each in error.problems]


importers.add(SuiteImporter())
