"""Every change to a suite's cases."""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import Max, Q, QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404
from django.utils import timezone

from dashboard.chips import soc_name
from dashboard.files.problems import InputError
from dashboard.files.sheets import write_sheet
from dashboard.files.text import digest_of
from dashboard.importing.importers import Changes
from dashboard.names import normalise, unused_name
from dashboard.phrases import say
from ops_app.catalogue.engine.catalogue import Entry
from ops_app.catalogue.engine.matrix import Matrix
from ops_app.catalogue.engine.values import Operator
from ops_app.catalogue.releases import find_entries, find_operator
from ops_app.validation import history
from ops_app.validation.engine.case_files import (
    COLUMNS,
    MAX_NAME_LENGTH,
    check_count,
    write_cases,
)
from ops_app.validation.engine.case_operands import CellError
from ops_app.validation.engine.cases import Case
from ops_app.validation.engine.kernels import kernel_names
from ops_app.validation.engine.suites import generate_cases
from ops_app.validation.models import PackedCases, Suite, SuiteCase

MAX_SUITE_CASES = 10_000
MAX_SAMPLES = 1000
# How the `source` of a suite that was made here begins.
GENERATED = "dtype matrix"
TRACED = "trace"


def as_rows(cases: Sequence[Case]) -> list[SuiteCase]:
    check_count(len(cases), MAX_SUITE_CASES)
    return [SuiteCase.of(case, position) for position, case in enumerate(cases, 1)]


def find_case(suite: Suite, key: str) -> SuiteCase | None:
    """By its id, or else by its name."""
    if key.isdecimal():
        return suite.cases.filter(pk=int(key)).first()
    return next((row for row in suite.all_cases() if row.name == key), None)


def case_or_404(suite_pk: int, key: str) -> SuiteCase:
    if row := find_case(get_object_or_404(Suite, pk=suite_pk), key):
        return row
    raise Http404


def export_cases(suite: Suite) -> str:
    rows = [row.cells for row in suite.all_cases()]
    used = {column for row in rows for column in row} or set(COLUMNS)
    columns = [*(column for column in COLUMNS if column in used), *sorted(used - set(COLUMNS))]
    return write_sheet(columns, ([row.get(column, "") for column in columns] for row in rows))


def find_matrix(operator: str, chip: str, release: str = "") -> tuple[Entry, str, Operator, Matrix]:
    """Also returns the chip. With none given, a stable definition's comes before others."""
    found = find_operator(operator, release)
    if found is None:
        raise InputError(
            say("there is no operator {operator}; import its definition first", operator=operator)
        )
    entry = found.entry
    soc = soc_name(chip or next((min(each.chips) for each in entry.definitions if each.chips), ""))
    for definition, matrix in entry.declarations.get(soc, ()):
        return entry, soc, definition.operator, matrix
    raise InputError(
        say(
            "{operator} has no dtype matrix for {chip}",
            operator=entry.name,
            chip=chip or say("any chip"),
        )
    )


def generate_suite(operator: str, chip: str = "", release: str = "") -> Suite:
    """The same matrix gives the same suite again. Any other, as of another release, a new one."""
    entry, _soc, defined, matrix = find_matrix(operator, chip, release)
    cases = generate_cases(defined, matrix, _imported_cases(entry.name))
    if not cases:
        raise InputError(
            say("no column of {operator}'s matrix has only numeric dtypes", operator=entry.name)
        )
    # Chips with equal matrices share one suite.
    chips = [each for each in entry.chips if entry.matrices(each)[0].columns == matrix.columns]
    name = f"{entry.name} matrix"
    if len(chips) < len(entry.chips):
        name += f" ({', '.join(chips)})"
    return suite_of(cases, name, f"{GENERATED}: {', '.join(chips)}")


def suite_of(cases: Sequence[Case], name: str, source: str) -> Suite:
    """A new suite, unless that source has given the same cases before."""
    digest = digest_of(write_cases(cases).encode())
    with transaction.atomic():
        suite = Suite.objects.filter(source=source, digest=digest).first()
        if suite is None:
            suite = Suite(name=free_name(name, Suite.objects.all()), source=source, digest=digest)
            store_cases(suite, as_rows(cases))
    return suite


def _imported_cases(operator: str) -> list[Case]:
    made_here = (
        Q(suite__source="")
        | Q(suite__source__startswith=f"{GENERATED}:")
        | Q(suite__source__startswith=f"{TRACED}:")
    )
    rows = SuiteCase.objects.filter(op_key=normalise(operator)).exclude(made_here)
    return [row.case for row in rows.order_by("suite", "position")[:MAX_SAMPLES]]


def free_name(name: str, among: QuerySet[Suite]) -> str:
    room_for_a_number = 5
    taken = set(among.values_list("name", flat=True))
    return unused_name(name[: MAX_NAME_LENGTH - room_for_a_number], taken)


def suggested_operators(chip: str) -> list[str]:
    """Those that have a kernel and a definition, for `chip` if given, but no generated suite."""
    generated = Suite.objects.filter(source__startswith=f"{GENERATED}:")
    done = set(generated.values_list("op_key", flat=True))
    entries = find_entries([name for name in kernel_names() if normalise(name) not in done])
    return sorted(
        entry.name
        for entry, _release in entries.values()
        if not chip or soc_name(chip) in entry.chips
    )


@transaction.atomic
def save_suite(suite: Suite, name: str, cases: Sequence[Case], revision: int | None) -> Suite:
    """`revision` is the one that the user edited. Saving the same thing twice saves it once."""
    rows = as_rows(cases)
    same = Suite.objects.filter(pk=suite.pk) if suite.pk else Suite.objects.filter(source="")
    for stored in same.select_for_update().filter(name=name):
        if _has_cases(stored, rows):
            return stored
    if suite.pk:
        suite = _locked(suite)
        if revision not in (None, suite.revision):
            raise InputError(say("the suite has changed since you opened it; open it again"))
        suite.is_edited |= not _has_cases(suite, rows)
    suite.name = name
    store_cases(suite, rows)
    return suite


@transaction.atomic
def save_case(suite: Suite, case: Case, replacing: SuiteCase | None = None) -> SuiteCase:
    suite = _locked(suite)
    suite.unpack()
    stored = find_case(suite, replacing.key) if replacing else None
    others = suite.cases.exclude(pk=stored.pk) if stored else suite.cases.all()
    check_count(others.count() + 1, MAX_SUITE_CASES)
    if others.filter(name=case.name).exists():
        raise CellError("testcase_name", say("the suite already has a case {name}", name=case.name))
    row = SuiteCase.of(case, (others.aggregate(last=Max("position"))["last"] or 0) + 1)
    if replacing:
        if stored and stored.cells == row.cells:
            return stored
        if not stored or stored.cells != replacing.cells:
            raise InputError(say("the suite has changed since you opened it; open it again"))
        row.pk, row.position = stored.pk, stored.position
    row.suite, suite.is_edited = suite, True
    row.save()
    _save_revision(suite)
    return row


@transaction.atomic
def delete_case(row: SuiteCase) -> None:
    suite = _locked(row.suite)
    suite.unpack()
    suite.is_edited = True
    if stored := find_case(suite, row.key):
        stored.delete()
    _save_revision(suite)


def store_cases(suite: Suite, rows: list[SuiteCase]) -> Changes:
    """Replaces all its cases. One that keeps its name keeps its id, and so its URL."""
    old = {row.name: row for row in suite.all_cases()} if suite.pk else {}
    if old:
        PackedCases.objects.filter(suite=suite).delete()
        suite.cases.all().delete()
    suite.save()
    for row in rows:
        row.suite, row.pk = suite, old[row.name].pk if row.name in old else None
    SuiteCase.objects.bulk_create(rows, batch_size=500)
    _save_revision(suite)
    return Changes.between(
        {name: row.cells for name, row in old.items()}, {row.name: row.cells for row in rows}
    )


def _has_cases(suite: Suite, rows: list[SuiteCase]) -> bool:
    return [row.cells for row in suite.all_cases()] == [row.cells for row in rows]


def _locked(suite: Suite) -> Suite:
    return Suite.objects.select_for_update().get(pk=suite.pk)


def _save_revision(suite: Suite) -> None:
    if first := suite.cases.first():
        suite.op, suite.op_key = first.cells["op_name"], first.op_key
    suite.case_count = suite.cases.count()
    suite.revision += 1
    suite.updated_at = timezone.now()
    suite.save()
    if suite.last_run_id:
        history.update_after_edit(suite)
