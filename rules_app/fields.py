"""Form fields for versions and patterns, which refuse what the engine would."""

import re
from typing import Any

from django import forms
from django.utils.translation import gettext as _

from dashboard.ui.formats import phrase
from rules_app.engine.patterns import PatternError, parse_pattern
from traces_app.validators import validate_version


def validate_printable(text: str) -> None:
    if not text.isprintable():
        raise forms.ValidationError(_("This holds a control character or an unusual space."))


def validate_pattern(text: str) -> None:
    validate_printable(text)
    try:
        parse_pattern(text)
    except PatternError as error:
        raise forms.ValidationError(f"{text}: {phrase(error.phrase)}") from error


class VersionField(forms.CharField):
    default_validators = [validate_version]


class VersionsField(forms.Field):
    def to_python(self, value: Any) -> tuple[str, ...]:
        return tuple(dict.fromkeys(re.findall(r"[^\s,;，；、\[\]]+", value or "")))

    def validate(self, value: tuple[str, ...]) -> None:
        super().validate(value)
        for version in value:
            validate_version(version)


class PatternsField(forms.Field):
    widget = forms.Textarea(attrs={"rows": 1, "spellcheck": "false"})

    def to_python(self, value: Any) -> tuple[str, ...]:
        return tuple(dict.fromkeys(filter(None, map(str.strip, (value or "").splitlines()))))

    def validate(self, value: tuple[str, ...]) -> None:
        super().validate(value)
        for pattern in value:
            validate_pattern(pattern)
