"""What narrows each list, on its page and in the API."""

import django_filters
from django.db.models import Q, QuerySet
from django.forms import CheckboxInput
from django.utils.translation import gettext_lazy as _

from ops_app.validation.engine.cases import op_key
from ops_app.validation.installed import with_reference
from ops_app.validation.models import Result, Status, Suite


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
    has_reference = django_filters.BooleanFilter(
        label=_("Only with a reference"),
        method=lambda suites, _name, only: suites.filter(with_reference()) if only else suites,
        widget=CheckboxInput,
    )


class CaseFilters(django_filters.FilterSet):
    q = django_filters.CharFilter("name", "icontains", label=_("Search cases"))
    dtype = django_filters.CharFilter("signature", "icontains", label=_("Dtype"))


class RunFilters(django_filters.FilterSet):
    q = django_filters.CharFilter("suite__name", "icontains", label=_("Suite"))
    status = status_filter("status")
    candidate = django_filters.CharFilter("candidate", "icontains", label=_("Candidate"))


class ResultFilters(django_filters.FilterSet):
    q = django_filters.CharFilter("name", "icontains", label=_("Search cases"))
    status = status_filter("status")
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
