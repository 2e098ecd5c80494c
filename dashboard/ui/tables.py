"""Lists that sort, page and export alike."""

from collections.abc import Mapping
from datetime import datetime

import django_tables2 as tables
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from dashboard.ui.downloads import download_sheet
from dashboard.ui.formats import MISSING, moment

NUMERIC = {"cell": {"class": "num"}}  # a column's `attrs`


class Table(tables.Table):
    class Meta:
        per_page = 50
        default = MISSING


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
) -> HttpResponse:
    """The page, or with `?export=csv` all its rows. The template includes "ui/list.html"."""
    tables.RequestConfig(request).configure(table)
    if request.GET.get("export") == "csv":
        headers, *rows = table.as_values()
        return download_sheet(headers, rows, export_name)
    return render(request, template, {"table": table, **(context or {})})
