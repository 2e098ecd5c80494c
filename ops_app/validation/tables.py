from collections.abc import Container, Iterable, Mapping
from datetime import datetime
from typing import Any

import django_tables2 as tables
from django.db.models import QuerySet
from django.urls import reverse
from django.utils.html import format_html
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from dashboard.names import normalise
from dashboard.phrases import Phrase
from dashboard.ui.formats import breakable, duration, link, moment, phrase
from dashboard.ui.tables import NOWRAP, NUMERIC, MomentColumn, NumberColumn, Table
from dashboard.ui.templatetags.ui import badge
from ops_app.validation.history import Failing, LastVerdict
from ops_app.validation.models import Result, Run, Status, Suite, SuiteCase, SuiteSchedule
from ops_app.validation.templatetags.validation import (
    finding,
    operands,
    result_verdict,
    run_verdict,
    tally,
    verdict,
)
from ops_app.validation.traced import OperatorSummary

MONO = {"td": {"class": "mono"}}


def _exported(status: str, run: Run) -> str:
    return "" if status == Status.PENDING and not run.is_running else status


class SuiteTable(Table):
    name = tables.Column(_("Suite"), linkify=True)
    status = tables.Column(_("Last verdict"), accessor="last_run__status", attrs=NOWRAP)
    failing = tables.Column(_("Failing now"), empty_values=(), orderable=False)
    candidate = tables.Column(
        _("Candidate"), accessor="last_run__candidate_label", order_by="last_run__candidate"
    )
    ran = MomentColumn(_("Last run"), accessor="last_run__created_at")
    op = tables.Column(_("Operator"))
    case_count = tables.Column(_("Cases"), attrs=NUMERIC)
    origin = tables.Column(_("From"), accessor="place", order_by="origin", attrs=NOWRAP)

    value_status = Table.unrendered

    class Meta(Table.Meta):
        empty_text = _("No suites here. Generate one for an operator, or import a case file.")

    def __init__(self, suites: QuerySet[Suite], failing: Mapping[int, Failing]) -> None:
        super().__init__(suites)
        self.failing_by_suite = failing

    def render_status(self, record: Suite) -> str:
        run = record.last_run
        assert run is not None
        return format_html(
            "{} <small>{}</small>", link(run.get_absolute_url(), verdict(run.status)), tally(run)
        )

    def render_failing(self, record: Suite) -> str:
        if failing := self.failing_by_suite.get(record.pk):
            url = reverse("validation:run", args=[failing.last_run])
            return link(url, badge(f"{failing.cases:,}", "bad"))
        return str(self.default)

    def value_failing(self, record: Suite) -> int:
        return self.failing_by_suite[record.pk].cases if record.pk in self.failing_by_suite else 0


class CaseTable(Table):
    name = tables.Column(_("Case"), linkify=True)
    verdict = tables.Column(_("Last verdict"), empty_values=(), orderable=False)
    inputs = tables.Column(_("Inputs"), accessor="case__inputs", orderable=False, attrs=MONO)
    outputs = tables.Column(_("Outputs"), accessor="case__outputs", orderable=False, attrs=MONO)
    candidate = tables.Column(_("Candidate"), empty_values=(), visible=False)  # only in the CSV

    class Meta(Table.Meta):
        empty_text = _("No cases here.")

    def __init__(self, cases: Iterable[SuiteCase], verdicts: Mapping[str, LastVerdict]) -> None:
        super().__init__(cases)
        self.verdicts = verdicts

    def render_verdict(self, record: SuiteCase) -> StrOrPromise:
        if last := self.verdicts.get(record.name):
            url = reverse("validation:result", args=[last.run.pk, last.position])
            label = last.run.candidate_label
            return format_html("{} <small>{}</small>", link(url, verdict(last.status)), label)
        return "–" if record.case.enabled else _("Disabled")

    def value_verdict(self, record: SuiteCase) -> str:
        return last.status if (last := self.verdicts.get(record.name)) else ""

    def value_candidate(self, record: SuiteCase) -> str:
        return last.run.candidate_label if (last := self.verdicts.get(record.name)) else ""

    def render_inputs(self, value: Any) -> str:
        return operands(value) or str(self.default)

    render_outputs = render_inputs


class TracedOperatorTable(Table):
    name = tables.Column(_("Kernel or call"))
    cases = NumberColumn(_("Cases"), digits=9)
    calls = NumberColumn(_("Calls"), digits=9)
    nanoseconds = tables.Column(_("Time"), attrs=NUMERIC)
    inputs = tables.Column(_("Inputs of the slowest case"), orderable=False, attrs=MONO)
    reference = tables.Column(_("Reference"), empty_values=(), orderable=False)
    action = tables.Column(
        "", empty_values=(), orderable=False, exclude_from_export=True, attrs=NOWRAP
    )

    value_name = Table.unrendered

    class Meta(Table.Meta):
        empty_text = _("No call or kernel here has its shapes and dtypes recorded.")

    def __init__(
        self,
        operators: Iterable[OperatorSummary],
        with_reference: Container[str],
        exclude: list[str],
    ) -> None:
        super().__init__(operators, exclude=exclude)
        self.with_reference = with_reference

    def render_name(self, value: str) -> str:
        return breakable(value)

    def render_nanoseconds(self, value: int) -> str:
        return duration(value / 1e9)

    def render_inputs(self, value: Any) -> str:
        return operands(value)

    def render_reference(self, record: OperatorSummary) -> StrOrPromise:
        return _("Yes") if normalise(record.name) in self.with_reference else str(self.default)

    def render_action(self, record: OperatorSummary) -> str:
        button = '<button class="small" form="make-suite" name="operator" value="{}">{}</button>'
        return format_html(button, record.name, _("Make a suite"))


class RunTable(Table):
    id = tables.Column(_("Run"), linkify=True)
    suite = tables.Column(_("Suite"), linkify=True, order_by="suite__name")
    status = tables.Column(_("Verdict"))
    counts = tables.Column(_("Cases"), orderable=False, attrs=NOWRAP)
    changes = tables.TemplateColumn(
        template_name="validation/run_changes.html", verbose_name=_("Change"), orderable=False
    )
    candidate = tables.Column(_("Candidate"), accessor="candidate_label", order_by="candidate")
    note = tables.Column(_("Note"), attrs={"td": {"class": "run-note"}})
    created_at = MomentColumn(_("Started"))

    class Meta(Table.Meta):
        empty_text = _("No runs here. Open a suite to run it.")

    def render_id(self, value: int) -> str:
        return f"#{value}"

    def render_status(self, record: Run) -> str:
        return run_verdict(record)

    def value_status(self, record: Run) -> str:
        return _exported(record.status, record)

    def render_counts(self, record: Run) -> str:
        return tally(record)


class ResultTable(Table):
    name = tables.Column(_("Case"), linkify=True)
    status = tables.Column(_("Verdict"))
    findings = tables.Column(_("Finding"), orderable=False, attrs={"td": {"class": "finding"}})
    max_error = NumberColumn(_("Greatest error"), digits=3)
    history = tables.TemplateColumn(
        template_name="validation/result_history.html",
        verbose_name=_("History"),
        order_by="failing_since",
    )
    candidate = tables.Column(_("Candidate"), accessor="run__candidate_label", visible=False)

    class Meta(Table.Meta):
        empty_text = _("No cases here.")

    def render_status(self, record: Result) -> str:
        return result_verdict(record)

    def value_status(self, record: Result) -> str:
        return _exported(record.status, record.run)

    def value_history(self, record: Result) -> str:
        since = record.failing_since_id
        return gettext("since run %s") % since if since else record.get_change_display()

    def render_findings(self, value: list[object]) -> str:
        return " ".join(map(finding, value))


class ScheduleTable(Table):
    """Each row needs `last`, the id of its last run, which `runs` must have."""

    suite = tables.Column(_("Suite"), linkify=True, order_by="suite__name")
    candidate = tables.Column(_("Candidate"), accessor="candidate_label", order_by="candidate")
    cron = tables.Column(_("When"), attrs={"td": {"class": "mono nowrap"}})
    time_zone = tables.Column(_("Time zone"))
    next_run_at = MomentColumn(_("Next run"), default=_("Paused"))
    last = tables.Column(_("Last run"), attrs=NOWRAP)
    actions = tables.TemplateColumn(
        template_name="validation/schedule_actions.html",
        verbose_name=_("Actions"),
        orderable=False,
        exclude_from_export=True,
        attrs=NOWRAP,
    )

    value_last = Table.unrendered

    class Meta(Table.Meta):
        empty_text = _("No schedules here. Open a suite, and add one there.")

    def __init__(
        self,
        schedules: QuerySet[SuiteSchedule],
        runs: Mapping[int, Run],
        obstacles: Mapping[SuiteSchedule, Phrase],
        **options: Any,
    ) -> None:
        super().__init__(schedules, **options)
        self.runs, self.obstacles = runs, obstacles

    def render_next_run_at(self, record: SuiteSchedule, value: datetime) -> str:
        if cause := self.obstacles.get(record):
            return format_html("{} <small>{}</small>", badge(_("Cannot run"), "bad"), phrase(cause))
        return moment(value)

    def render_last(self, value: int) -> str:
        run = self.runs[value]
        return format_html("{} {}", link(run.get_absolute_url(), str(run)), run_verdict(run))
