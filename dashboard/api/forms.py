"""Lets an API operation check its input with the form or the filters that the page uses."""

from typing import Any, TypeVar

from django.core.exceptions import NON_FIELD_ERRORS
from django.db.models import QuerySet
from django.forms import BaseForm
from django_filters import FilterSet

from dashboard.files.problems import InputError, Problem

Form = TypeVar("Form", bound=BaseForm)


def validated(form: Form) -> Form:
    if form.is_valid():
        return form
    raise InputError.of(
        Problem(str(message) if field == NON_FIELD_ERRORS else f"{field}: {message}")
        for field, messages in form.errors.items()
        for message in messages
    )


def filtered(filters: FilterSet) -> QuerySet[Any]:
    """The filtered rows. Unlike a page, the API refuses an invalid filter value."""
    validated(filters.form)
    rows: QuerySet[Any] = filters.qs
    return rows
