"""Lists that sort, page and export alike."""

from collections.abc import Callable, Mapping
from datetime import datetime
from typing import Any

import django_tables2 as tables
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from dashboard.ui.deleting import delete_several
from dashboard.ui.downloads import download_sheet
from dashboard.ui.formats import MISSING, moment, number

# For a column's `attrs`.
NUMERIC = {"cell": {"class": "num"}}
NOWRAP = {"td": {"class": "nowrap"}}


class Table(tables.Table):
    can_delete = False

    class Meta:
        per_page = 50
        default = MISSING

    def unrendered(self, value: object) -> object:
        """Assign it to `value_<column>` to export the raw value, not the rendered cell."""
        return value


class NumberColumn(tables.Column):
    def __init__(self, *args: Any, digits: int = 4, **kwargs: Any) -> None:
        super().__init__(*args, attrs=NUMERIC, **kwargs)
        self.digits = digits

    def render(self, value: float) -> str:
        return number(value, self.digits)

    def value(self, value: float) -> float:
        return value


class MomentColumn(tables.Column):
    def render(self, value: datetime) -> str:
        return moment(value)

    def value(self, value: datetime) -> str:
        return value.isoformat(timespec="seconds")


def render_list(
    request: HttpRequest,
    template: str,
    table: Table,
    export_name: str,
    context: Mapping[str, object] | None = None,
    delete: Callable[[Any], object] | None = None,
) -> HttpResponse:
    """The page, or with `?export=csv` all its rows. The template includes "ui/list.html".

    With `delete`, which deletes one row of the table's queryset, it offers to delete several.
    """
    tables.RequestConfig(request).configure(table)
    if delete and "delete" in request.GET:
        return delete_several(request, table.data.data, delete)
    table.can_delete = delete is not None
    if request.GET.get("export") == "csv":
        headers, *rows = table.as_values()
        return download_sheet(headers, rows, export_name)
    return render(request, template, {"table": table, **(context or {})})
