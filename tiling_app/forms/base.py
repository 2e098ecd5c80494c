from collections.abc import Mapping
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from dashboard.files.problems import InputError
from dashboard.storage import Upload
from dashboard.ui.forms import read_upload
from tiling_app.engine.chips import DEFAULT_CHIP, find_chip
from tiling_app.engine.inputs import DEFAULT_TIME_LIMIT, MAX_TIME_LIMIT, parse_capacity
from tiling_app.engine.model import MAX_SIZE
from tiling_app.engine.studies.sheets import MAX_SHEET_BYTES, Sheet
from tiling_app.library import known_chips
from tiling_app.models import ChipStudy, ModelVersion
from tiling_app.studies.launching import Target

MIN_TIME_LIMIT = 0.01


def grouped(group: str, values: Mapping[str, object]) -> dict[str, object]:
    return {f"{group}.{name}": value for name, value in values.items()}


class GroupedForm(forms.Form):
    """A field named "shape.M" is M of the group "shape", so no name of a model's can clash."""

    def add_group(self, group: str, fields: Mapping[str, forms.Field]) -> None:
        for name, field in fields.items():
            field.label = name
            self.fields[f"{group}.{name}"] = field

    def group(self, group: str) -> list[forms.BoundField]:
        return [field for field in self if field.name.startswith(f"{group}.")]

    def filled(self, group: str) -> dict[str, Any]:
        values = {str(field.label): self.cleaned_data[field.name] for field in self.group(group)}
        return {name: value for name, value in values.items() if value not in (None, "")}


class SizeField(forms.IntegerField):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(min_value=1, max_value=MAX_SIZE, **kwargs)


class CapacityField(forms.Field):
    def to_python(self, value: str | None) -> int | None:
        try:
            return parse_capacity(value) if value and value.strip() else None
        except ValueError:
            raise forms.ValidationError(_("Enter a number, such as 196608 or 192K.")) from None


class SheetField(forms.FileField):
    widget = forms.FileInput({"accept": ".csv,.tsv,.txt"})


def sheet_of(upload: Upload) -> Sheet:
    return Sheet(read_upload(upload, MAX_SHEET_BYTES), str(upload.name))


class TargetForm(GroupedForm):
    """A chip and its limits. A subclass adds the group "shape"."""

    time_limit = forms.FloatField(
        label=_("Seconds for each shape"),
        help_text=_("Then it settles for the best tiling found."),
        initial=int(DEFAULT_TIME_LIMIT),
        min_value=MIN_TIME_LIMIT,
        max_value=MAX_TIME_LIMIT,
        required=False,
    )

    def __init__(self, version: ModelVersion, *args: Any, chip: str = "", **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.version = version
        chips = known_chips()
        self.fields["chip"] = forms.ChoiceField(
            label=_("Chip"), choices=[(each.name, each.name) for each in chips]
        )
        try:
            self.fields["chip"].initial = find_chip(chip, chips).name
        except InputError:
            self.fields["chip"].initial = DEFAULT_CHIP.name
        model = version.model
        shaping = [axis.default for axis in model.shape if isinstance(axis.default, str)]
        self.add_group("limit", {name: self.limit_field() for name in (*model.buffers, *shaping)})

    @staticmethod
    def limit_field() -> forms.Field:
        widget = forms.TextInput({"placeholder": _("the chip’s")})
        return CapacityField(required=False, widget=widget)

    @staticmethod
    def like(study: ChipStudy) -> dict[str, object]:
        """The initial values that ask the same again."""
        target = {"chip": study.chip, "time_limit": f"{study.time_limit:g}"}
        return {**target, **grouped("limit", study.overrides)}

    @property
    def shape_fields(self) -> list[forms.BoundField]:
        return self.group("shape")

    @property
    def limit_fields(self) -> list[forms.BoundField]:
        return self.group("limit")

    @property
    def shows_limits(self) -> bool:
        return bool(self.errors) or any(field.value() for field in self.limit_fields)

    def target(self) -> Target:
        time_limit = self.cleaned_data["time_limit"] or DEFAULT_TIME_LIMIT
        return Target.of(self.version, self.cleaned_data["chip"], self.filled("limit"), time_limit)
