"""Every change to a suite's cases."""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import Max
from django.utils import timezone

from dashboard.chips import soc_name
from dashboard.files.problems import InputError
from dashboard.files.sheets import write_sheet
from dashboard.files.text import digest_of
from dashboard.phrases import say
from ops_app.catalogue.engine.catalogue import Entry
from ops_app.catalogue.engine.matrix import Matrix
from ops_app.catalogue.engine.values import Operator
from ops_app.catalogue.releases import find_entries, find_operator
from ops_app.validation.engine.case_files import (
    COLUMNS,
    MAX_NAME_LENGTH,
    check_count,
    to_cells,
    write_cases,
)
from ops_app.validation.engine.case_operands import CellError
from ops_app.validation.engine.cases import Case, op_key
from ops_app.validation.engine.kernels import kernel_names
from ops_app.validation.engine.suites import generate_cases, signature_of
from ops_app.validation.models import Result, Suite, SuiteCase

MAX_SUITE_CASES = 10_000
GENERATED = "dtype matrix"
# Where these say the same they are left out, so that they follow an edit of the plain column.
ORIGINAL_COLUMNS = {column: column.replace("_ori", "") for column in COLUMNS if "_ori_" in column}


def as_rows(cases: Sequence[Case]) -> list[SuiteCase]:
    check_count(len(cases), MAX_SUITE_CASES)
    return [as_row(case, position) for position, case in enumerate(cases, 1)]


def as_row(case: Case, position: int) -> SuiteCase:
    cells = {column: cell for column, cell in to_cells(case).items() if cell}
    for original, plain in ORIGINAL_COLUMNS.items():
        if cells[original] == cells[plain]:
            del cells[original]
    return SuiteCase(
        position=position,
        name=case.name,
        op_key=op_key(case.op),
        signature=str(signature_of(case)),
        cells=cells,
    )


def export_cases(suite: Suite) -> str:
    rows = list(suite.cases.values_list("cells", flat=True))
    used = {column for row in rows for column in row} or set(COLUMNS)
    columns = [*(column for column in COLUMNS if column in used), *sorted(used - set(COLUMNS))]
    return write_sheet(columns, ([row.get(column, "") for column in columns] for row in rows))


def take_from_source(described: Suite, rows: list[SuiteCase]) -> tuple[Suite, bool]:
    """The suite of that source, and whether it changed. One edited by hand is never overwritten."""
    same_source = Suite.objects.filter(source=described.source, op_key=rows[0].op_key)
    if unchanged := same_source.filter(digest=described.digest).first():
        return unchanged, False
    suite = same_source.filter(is_edited=False).first() or described
    suite.digest, suite.origin = described.digest, described.origin
    _replace_cases(suite, rows)
    return suite, True


def find_matrix(operator: str, chip: str, release: str = "") -> tuple[Entry, Operator, Matrix]:
    """With no chip, one that the most telling definition declares: stable before experimental."""
    found = find_operator(operator, release)
    if found is None:
        raise InputError(
            say("there is no operator {operator}; import its definition first", operator=operator)
        )
    entry = found.entry
    preferred = next((min(each.chips) for each in entry.definitions if each.chips), "")
    for definition, matrix in entry.declarations.get(soc_name(chip or preferred), ()):
        return entry, definition.operator, matrix
    raise InputError(
        say(
            "{operator} has no dtype matrix for {chip}",
            operator=entry.name,
            chip=chip or say("any chip"),
        )
    )


def generate_suite(operator: str, chip: str = "", release: str = "") -> Suite:
    """Generating from the same matrix again gives the same suite."""
    entry, defined, matrix = find_matrix(operator, chip, release)
    cases = generate_cases(defined, matrix)
    if not cases:
        raise InputError(
            say("no column of {operator}'s matrix has only numeric dtypes", operator=entry.name)
        )
    # Chips with equal matrices share one suite.
    chips = [each for each in entry.chips if entry.matrices(each)[0].columns == matrix.columns]
    label = f"{entry.name} matrix"
    described = Suite(
        name=label
        if len(chips) == len(entry.chips)
        else f"{label} ({', '.join(chips)})"[:MAX_NAME_LENGTH],
        source=f"{GENERATED}: {', '.join(chips)}",
        digest=digest_of(write_cases(cases).encode()),
    )
    with transaction.atomic():
        return take_from_source(described, as_rows(cases))[0]


def suggested_operators() -> list[str]:
    """Those that have a kernel and a definition, but no generated suite yet."""
    generated = Suite.objects.filter(source__startswith=f"{GENERATED}:")
    done = set(generated.values_list("op_key", flat=True))
    entries = find_entries([name for name in kernel_names() if op_key(name) not in done])
    return sorted(entry.name for entry, _release in entries.values())


@transaction.atomic
def save_suite(suite: Suite, name: str, cases: Sequence[Case], revision: int | None) -> Suite:
    """`revision` is the one that was edited, so that a colleague's change is not undone unseen."""
    if suite.pk:
        suite = _locked_for_editing(suite)
        if revision not in (None, suite.revision):
            raise InputError(say("the suite has changed since you opened it; open it again"))
    suite.name = name
    _replace_cases(suite, as_rows(cases))
    return suite


@transaction.atomic
def save_case(suite: Suite, case: Case, replacing: SuiteCase | None = None) -> SuiteCase:
    suite = _locked_for_editing(suite)
    others = suite.cases.exclude(pk=replacing.pk) if replacing else suite.cases.all()
    check_count(others.count() + 1, MAX_SUITE_CASES)
    if others.filter(name=case.name).exists():
        raise CellError("testcase_name", say("the suite already has a case {name}", name=case.name))
    last = others.aggregate(last=Max("position"))["last"] or 0
    row = as_row(case, replacing.position if replacing else last + 1)
    row.pk, row.suite = replacing.pk if replacing else None, suite
    row.save()
    _note_change(suite)
    return row


@transaction.atomic
def delete_case(row: SuiteCase) -> None:
    suite = _locked_for_editing(row.suite)
    row.delete()
    _note_change(suite)


def _locked_for_editing(suite: Suite) -> Suite:
    suite = Suite.objects.select_for_update().get(pk=suite.pk)
    suite.is_edited = True
    return suite


def _replace_cases(suite: Suite, rows: list[SuiteCase]) -> None:
    if suite.pk:
        suite.cases.all().delete()
    else:
        suite.save()
    for row in rows:
        row.suite = suite
    SuiteCase.objects.bulk_create(rows, batch_size=500)
    _note_change(suite)


def _note_change(suite: Suite) -> None:
    if first := suite.cases.first():
        suite.op, suite.op_key = first.cells["op_name"], first.op_key
    suite.case_count = suite.cases.count()
    suite.revision += 1
    suite.updated_at = timezone.now()
    suite.save()
    if suite.last_run_id:  # a case that is gone, or switched off, is no longer failing
        enabled = suite.cases.filter(cells__is_enabled="True").values("name")
        current = Result.objects.current().filter(run__suite=suite)
        current.exclude(name__in=enabled).update(is_current=False)
