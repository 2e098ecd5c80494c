from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django import forms
from django.forms.renderers import TemplatesSetting
from django.http import HttpRequest, QueryDict

from dashboard.files.problems import InputError
from dashboard.files.text import check_size, decode
from dashboard.storage import Upload
from dashboard.ui.formats import phrase


class FormRenderer(TemplatesSetting):
    form_template_name = "ui/form.html"
    field_template_name = "ui/field.html"


def posted(request: HttpRequest) -> QueryDict | None:
    """A form's data. Unlike `request.POST or None`, it binds the form on an empty POST too."""
    return request.POST if request.method == "POST" else None


class FilesInput(forms.FileInput):
    allow_multiple_selected = True


class FilesField(forms.FileField):
    """Several files, in a box that they can be dropped on."""

    widget = FilesInput(attrs={"class": "dropzone"})

    def __init__(self, **kwargs: Any) -> None:
        # An empty file may be valid, such as an empty tensor, so its reader decides.
        super().__init__(allow_empty_file=True, **kwargs)

    def clean(self, data: Any, initial: Any = None) -> list[Upload]:
        clean_one = super().clean
        return [file for each in data or [None] if (file := clean_one(each, initial))]


def is_id(text: str) -> bool:
    """Whether a part of a URL could be a row's key or number."""
    return text.isdecimal() and len(text) < 10


def read_upload(upload: Upload, limit: int) -> str:
    check_size(upload.size or 0, limit, str(upload.name))
    return decode(upload.read(), str(upload.name))


@contextmanager
def showing_errors(form: forms.BaseForm, field: str | None = None) -> Iterator[None]:
    """An InputError ends the block, and its problems become the form's errors."""
    try:
        yield
    except InputError as error:
        form.add_error(field, forms.ValidationError(list(map(phrase, error.problems))))
