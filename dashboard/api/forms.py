"""Lets an API operation check its input with the form that the page uses."""

from typing import TypeVar

from django.core.exceptions import NON_FIELD_ERRORS
from django.forms import BaseForm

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
