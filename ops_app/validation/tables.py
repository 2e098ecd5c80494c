from collections.abc import Mapping
from typing import Any

import django_filters
import django_tables2 as tables
from django.db.models import Q, QuerySet
from django.urls import reverse
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from dashboard.ui.formats import phrase
from dashboard.ui.tables import NUMERIC, MomentColumn, Table
from dashboard.ui.templatetags.ui import badge
from ops_app.validation.engine.cases import op_key
from ops_app.validation.history import Failing
from ops_app.validation.models import Result, Status, Suite, SuiteCase
from ops_app.validation.templatetags.validation import operands, verdict

MONO = {"td": {"class": "mono"}}
NOWRAP = {"td": {"class": "nowrap"}}


def cell(code: str, label: StrOrPromise, **options: Any) -> tables.TemplateColumn:
    return tables.TemplateColumn("{% load validation %}" + code, verbose_name=label, **options)


def status_filter(field: str) -> django_filters.ChoiceFilter:
    return django_filters.ChoiceFilter(
        field, label=_("Verdict"), choices=Status.choices, empty_label=_("Any")
    )


def _origins() -> list[tuple[str, str]]:
    origins = Suite.objects.exclude(origin="").order_by("origin").values_list("origin", flat=True)
    return [(origin, origin) for origin in origins.distinct()]


def matching_suites(suites: QuerySet[Suite], query: str) -> QuerySet[Suite]:
    return suites.filter(Q(name__icontains=query) | Q(op_key__contains=op_key(query) or query))


class SuiteFilters(django_filters.FilterSet):
    q = django_filters.CharFilter(
        label=_("Name or operator"), method=lambda suites, _name, q: matching_suites(suites, q)
    )
    status = status_filter("last_run__status")
    origin = django_filters.ChoiceFilter(
        label=_("Imported from"), choices=_origins, empty_label=_("Anywhere")
    )


class SuiteTable(Table):
    name = tables.Column(_("Suite"), linkify=True)
    status = cell(
        "{% if record.last_run %}<a href='{{ record.last_run.get_absolute_url }}'>"
        "{{ record.last_run.status|verdict }}</a> "
        "<small>{{ record.last_run|tally }}</small>{% endif %}",
        _("Last verdict"),
        accessor="last_run__status",
        attrs=NOWRAP,
    )
    failing = tables.Column(_("Failing now"), empty_values=(), orderable=False)
    candidate = tables.Column(
        _("Candidate"), accessor="last_run__candidate_label", order_by="last_run__candidate"
    )
    ran = MomentColumn(_("Last run"), accessor="last_run__created_at")
    op = tables.Column(_("Operator"))
    case_count = tables.Column(_("Cases"), attrs=NUMERIC)
    origin = tables.Column(_("From"), accessor="place", order_by="origin", attrs=NOWRAP)

    class Meta(Table.Meta):
        empty_text = _("No suites here. Generate one for an operator, or import a case file.")

    def __init__(self, suites: QuerySet[Suite], failing: Mapping[int, Failing]) -> None:
        super().__init__(suites)
        self.failing_by_suite = failing

    def render_failing(self, record: Suite) -> str:
        if failing := self.failing_by_suite.get(record.pk):
            url = reverse("validation:run", args=[failing.last_run])
            return format_html('<a href="{}">{}</a>', url, badge(f"{failing.cases:,}", "bad"))
        return str(self.default)

    def value_failing(self, record: Suite) -> int:
        return self.failing_by_suite[record.pk].cases if record.pk in self.failing_by_suite else 0


class CaseFilters(django_filters.FilterSet):
    q = django_filters.CharFilter("name", "icontains", label=_("Search cases"))
    dtype = django_filters.CharFilter("signature", "icontains", label=_("Dtype"))


class CaseTable(Table):
    name = tables.Column(_("Case"), linkify=True)
    verdict = tables.Column(_("Last verdict"), empty_values=(), orderable=False)
    inputs = tables.Column(_("Inputs"), accessor="case__inputs", orderable=False, attrs=MONO)
    outputs = tables.Column(_("Outputs"), accessor="case__outputs", orderable=False, attrs=MONO)

    class Meta(Table.Meta):
        empty_text = _("No cases here.")

    def __init__(self, cases: QuerySet[SuiteCase], results: Mapping[str, Result]) -> None:
        super().__init__(cases)
        self.results = results

    def render_verdict(self, record: SuiteCase) -> StrOrPromise:
        if result := self.results.get(record.name):
            link = result.get_absolute_url(), verdict(result.status)
            return format_html('<a href="{}">{}</a>', *link)
        return "–" if record.case.enabled else _("Disabled")

    def value_verdict(self, record: SuiteCase) -> str:
        return self.results[record.name].status if record.name in self.results else ""

    def render_inputs(self, value: Any) -> str:
        return operands(value)

    render_outputs = render_inputs


class RunFilters(django_filters.FilterSet):
    q = django_filters.CharFilter("suite__name", "icontains", label=_("Suite"))
    status = status_filter("status")
    candidate = django_filters.CharFilter("candidate", "icontains", label=_("Candidate"))


class RunTable(Table):
    id = cell("#{{ value }}", _("Run"), linkify=True)
    suite = tables.Column(_("Suite"), linkify=True, order_by="suite__name")
    status = cell("{{ record|run_verdict }}", _("Verdict"))
    counts = cell("{{ record|tally }}", _("Cases"), orderable=False, attrs=NOWRAP)
    changes = tables.TemplateColumn(
        template_name="validation/run_changes.html", verbose_name=_("Change"), orderable=False
    )
    candidate = tables.Column(_("Candidate"), accessor="candidate_label", order_by="candidate")
    note = tables.Column(_("Note"))
    created_at = MomentColumn(_("Started"))

    class Meta(Table.Meta):
        empty_text = _("No runs here. Open a suite to run it.")


class ResultFilters(django_filters.FilterSet):
    q = django_filters.CharFilter("name", "icontains", label=_("Search cases"))
    status = status_filter("status")
    change = django_filters.ChoiceFilter(
        label=_("Change"), choices=Result.Change.choices, empty_label=_("Any")
    )


class ResultTable(Table):
    name = tables.Column(_("Case"), linkify=True)
    status = cell("{{ record|result_verdict }}", _("Verdict"))
    findings = tables.Column(_("Finding"), orderable=False, attrs={"td": {"class": "finding"}})
    max_error = cell("{{ value|number:3 }}", _("Greatest error"), attrs=NUMERIC)
    history = tables.TemplateColumn(
        template_name="validation/result_history.html",
        verbose_name=_("History"),
        order_by="failing_since",
    )

    class Meta(Table.Meta):
        empty_text = _("No cases here.")

    def render_findings(self, value: list[dict[str, Any]]) -> str:
        return " ".join(map(phrase, value))

    def value_max_error(self, value: float | None) -> float | None:
        return value
