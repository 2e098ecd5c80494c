from collections.abc import Mapping
from typing import Any

import django_tables2 as tables
from django.db.models import QuerySet
from django.urls import reverse
from django.utils.html import format_html
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from dashboard.ui.formats import link
from dashboard.ui.tables import NOWRAP, NUMERIC, MomentColumn, NumberColumn, Table
from dashboard.ui.templatetags.ui import badge
from ops_app.validation.history import Failing
from ops_app.validation.models import Result, Run, Suite, SuiteCase, SuiteSchedule
from ops_app.validation.models.runs import ResultQuerySet
from ops_app.validation.templatetags.validation import (
    finding,
    operands,
    result_verdict,
    run_verdict,
    tally,
    verdict,
)

MONO = {"td": {"class": "mono"}}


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

    class Meta(Table.Meta):
        empty_text = _("No cases here.")

    def __init__(self, cases: QuerySet[SuiteCase], results: ResultQuerySet) -> None:
        super().__init__(cases)
        rows = results.order_by().values_list("name", "status", "run", "position", named=True)
        self.results = {row.name: row for row in rows}

    def render_verdict(self, record: SuiteCase) -> StrOrPromise:
        if result := self.results.get(record.name):
            url = reverse("validation:result", args=[result.run, result.position])
            return link(url, verdict(result.status))
        return "–" if record.case.enabled else _("Disabled")

    def value_verdict(self, record: SuiteCase) -> str:
        return self.results[record.name].status if record.name in self.results else ""

    def render_inputs(self, value: Any) -> str:
        return operands(value)

    render_outputs = render_inputs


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

    value_status = Table.unrendered

    class Meta(Table.Meta):
        empty_text = _("No runs here. Open a suite to run it.")

    def render_id(self, value: int) -> str:
        return f"#{value}"

    def render_status(self, record: Run) -> str:
        return run_verdict(record)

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

    value_status = Table.unrendered

    class Meta(Table.Meta):
        empty_text = _("No cases here.")

    def render_status(self, record: Result) -> str:
        return result_verdict(record)

    def value_history(self, record: Result) -> str:
        since = record.failing_since_id
        return gettext("since run %s") % since if since else record.get_change_display()

    def render_findings(self, value: list[object]) -> str:
        return " ".join(map(finding, value))


class ScheduleTable(Table):
    """Its rows have `last`, the id of their last run, which is among `runs`."""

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
        self, schedules: QuerySet[SuiteSchedule], runs: Mapping[int, Run], **options: Any
    ) -> None:
        super().__init__(schedules, **options)
        self.runs = runs

    def render_last(self, value: int) -> str:
        run = self.runs[value]
        return format_html("{} {}", link(run.get_absolute_url(), str(run)), run_verdict(run))
