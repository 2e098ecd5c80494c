"""Filters of the reports, shared by the pages and the API."""

from collections.abc import Mapping
from typing import Any

import django_filters
from django import forms
from django.utils.translation import gettext_lazy as _

from dashboard.names import normalise
from ops_app.catalogue.engine.diff import Change
from ops_app.catalogue.findings import FileFinding
from ops_app.catalogue.models import Release


class ReportFilters(django_filters.FilterSet):
    """A report is a list and not a queryset, so every filter needs a `method`."""

    def __init__(self, data: Mapping[str, Any], rows: list[Any]) -> None:
        super().__init__(data, Release.objects.none())
        self.rows = rows

    @property
    def qs(self) -> list[Any]:
        rows = self.rows
        self.is_valid()
        for name, value in self.form.cleaned_data.items():
            rows = self.filters[name].filter(rows, value)
        return rows


class ChangeFilters(ReportFilters):
    q = django_filters.CharFilter(method="by_name", label=_("Operator"), widget=forms.SearchInput)
    breaking = django_filters.BooleanFilter(
        method="only_breaking", label=_("Only breaking changes"), widget=forms.CheckboxInput
    )

    def by_name(self, changes: list[Change], name: str, text: str) -> list[Change]:
        return [each for each in changes if normalise(text) in normalise(each.operator)]

    def only_breaking(self, changes: list[Change], name: str, is_on: bool) -> list[Change]:
        return [each for each in changes if each.breaking or not is_on]


class FindingFilters(ReportFilters):
    code = django_filters.CharFilter(method="by_code")

    def by_code(self, findings: list[FileFinding], name: str, code: str) -> list[FileFinding]:
        return [each for each in findings if each.finding.code == code]
