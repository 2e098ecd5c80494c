"""The filters of each list, for its page and for the API."""

import re
from typing import Any

import django_filters
from django.db.models import Q, QuerySet
from django.forms import CheckboxInput
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from dashboard.jobs.models import Job
from dashboard.names import normalise
from ops_app.validation.engine.formats import find_format
from ops_app.validation.installed import with_reference
from ops_app.validation.models import Result, Status, Suite, SuiteCase


def status_filter(field: str, job: str = "") -> django_filters.ChoiceFilter:
    """`job` is the path to the run's job: what has ended with no verdict is not pending."""

    def narrow(rows: QuerySet[Any], _field: str, status: str) -> QuerySet[Any]:
        if job and status == Status.PENDING:
            rows = rows.filter(**{f"{job}__in": Job.objects.unfinished()})
        return rows.filter(**{field: status})

    return django_filters.ChoiceFilter(
        field, label=_("Verdict"), choices=Status.choices, empty_label=_("Any"), method=narrow
    )


def _dtype_pattern(text: str) -> str:
    """A dtype in any spelling matches that dtype alone. Other text matches as a part of a name."""
    number = find_format(text)
    return rf"(^|[ |]){number.name}:" if number else re.escape(text)


def _origins() -> list[tuple[str, str]]:
    origins = Suite.objects.exclude(origin="").order_by("origin").values_list("origin", flat=True)
    return [(origin, origin) for origin in origins.distinct()]


def matching_suites(suites: QuerySet[Suite], query: str) -> QuerySet[Suite]:
    return suites.filter(Q(name__icontains=query) | Q(op_key__contains=normalise(query) or query))


class SuiteFilters(django_filters.FilterSet):
    q = django_filters.CharFilter(
        label=_("Name or operator"), method=lambda suites, _name, q: matching_suites(suites, q)
    )
    status = status_filter("last_run__status")
    origin = django_filters.ChoiceFilter(
        label=_("Imported from"), choices=_origins, empty_label=_("Anywhere")
    )
    has_reference = django_filters.BooleanFilter(
        label=_("Only with a reference"),
        method=lambda suites, _name, only: suites.filter(with_reference()) if only else suites,
        widget=CheckboxInput,
    )


class CaseFilters(django_filters.FilterSet):
    q = django_filters.CharFilter("name", "icontains", label=_("Search cases"))
    dtype = django_filters.CharFilter(
        label=_("Dtype"),
        method=lambda cases, _name, text: cases.filter(signature__iregex=_dtype_pattern(text)),
    )

    def __init__(self, query: QueryDict, suite: Suite) -> None:
        super().__init__(query, suite.cases.all())
        self.suite = suite

    def cases(self) -> QuerySet[SuiteCase] | list[SuiteCase]:
        """A packed suite has no rows for the database to filter."""
        rows, matching = self.suite.all_cases(), self.qs
        if not isinstance(rows, list):
            return matching  # type: ignore[no-any-return]
        name, dtype = (self.form.cleaned_data.get(field, "") for field in ("q", "dtype"))
        pattern = re.compile(_dtype_pattern(dtype), re.IGNORECASE)
        return [row for row in rows if name.lower() in row.name and pattern.search(row.signature)]


class RunFilters(django_filters.FilterSet):
    q = django_filters.CharFilter("suite__name", "icontains", label=_("Suite"))
    status = status_filter("status", "job")
    candidate = django_filters.CharFilter("candidate", "icontains", label=_("Candidate"))


class ResultFilters(django_filters.FilterSet):
    q = django_filters.CharFilter("name", "icontains", label=_("Search cases"))
    status = status_filter("status", "run__job")
    change = django_filters.ChoiceFilter(
        label=_("Change"), choices=Result.Change.choices, empty_label=_("Any")
    )
    flaky = django_filters.BooleanFilter(
        label=_("Only flaky"),
        method=lambda results, _name, only: results.flaky() if only else results,
        widget=CheckboxInput,
    )


class ScheduleFilters(django_filters.FilterSet):
    q = django_filters.CharFilter("suite__name", "icontains", label=_("Suite"))
    candidate = django_filters.CharFilter("candidate", "icontains", label=_("Candidate"))
