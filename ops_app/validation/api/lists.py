from typing import Any

from django.db.models import QuerySet
from django_filters import FilterSet

from dashboard.api.forms import validated


def filtered(filters: FilterSet) -> QuerySet[Any]:
    """A page ignores a filter that it cannot use. A script is told."""
    validated(filters.form)
    rows: QuerySet[Any] = filters.qs
    return rows


def given(**lookups: object) -> dict[str, object]:
    return {name: value for name, value in lookups.items() if value is not None}
