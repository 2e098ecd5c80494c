"""Filters of the reports, shared by the pages and the API."""

from collections.abc import Mapping
from typing import Any

import django_filters
from django import forms
from django.utils.translation import gettext_lazy as _

from dashboard.chips import chip_choices
from dashboard.dtypes import dtype_label, dtype_labels, parse_dtype
from dashboard.names import normalise
from ops_app.catalogue import wording
from ops_app.catalogue.engine.diff import Change
from ops_app.catalogue.engine.grids import USUAL_DTYPES, Standing
from ops_app.catalogue.engine.lint import FileFinding
from ops_app.catalogue.engine.support import Kind, known_chip
from ops_app.catalogue.forms import MAX_QUERY_LENGTH
from ops_app.catalogue.models import Release
from ops_app.catalogue.releases import index_of, layers_of, standings_of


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


class StandingFilters(ReportFilters):
    """The chip and the dtype choose the report, and the rest narrow it."""

    q = django_filters.CharFilter(method="by_name", label=_("Search"), widget=forms.SearchInput)
    chip = django_filters.ChoiceFilter(method="keep", label=_("Chip"), empty_label=None)
    dtype = django_filters.ChoiceFilter(method="keep", label=_("First dtype"), empty_label=_("Any"))
    outcome = django_filters.ChoiceFilter(
        method="by_outcome",
        label=_("Outcome"),
        empty_label=_("Any"),
        choices=[(outcome, label) for outcome, (label, _tone) in wording.CALL_OUTCOMES.items()],
    )

    def __init__(self, asked: Mapping[str, Any], release: Release, kind: Kind) -> None:
        self.layers = layers_of(release)
        self.chip = known_chip(asked["chip"], index_of(release).chips)
        dtype = parse_dtype(asked["dtype"]) if asked.get("dtype") else ""
        rows = standings_of(release, kind, self.chip, dtype)
        super().__init__({**asked, "chip": self.chip, "dtype": dtype_label(dtype)}, rows)
        self.filters["chip"].extra["choices"] = chip_choices([self.chip])
        labels = dtype_labels(filter(None, (*USUAL_DTYPES, dtype)))
        self.filters["dtype"].extra["choices"] = [(label, label) for label in labels]

    def keep(self, rows: list[Standing], name: str, value: str) -> list[Standing]:
        return rows

    def by_name(self, rows: list[Standing], name: str, text: str) -> list[Standing]:
        named = {each.name: each for each in rows}
        found = self.layers.search(text[:MAX_QUERY_LENGTH])
        return [named[each.name] for each in found if each.name in named]

    def by_outcome(self, rows: list[Standing], name: str, outcome: str) -> list[Standing]:
        return [each for each in rows if each.outcome == outcome]
