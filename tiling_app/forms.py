"""Most of these forms get their fields from the axes and limits of one model."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from dashboard.files.numbers import plain_number
from dashboard.files.problems import InputError
from dashboard.ui.formats import phrase
from dashboard.ui.forms import read_upload
from tiling_app.engine import inputs
from tiling_app.engine.chips import DEFAULT_CHIP, family_label, find_chip
from tiling_app.engine.model import MAX_SIZE, Model, ShapeAxis
from tiling_app.engine.studies.answers import DEFAULT_TILINGS, MAX_TILINGS
from tiling_app.engine.studies.measurements import MAX_SEED
from tiling_app.engine.studies.sheets import MAX_SHEET_BYTES, Sheet
from tiling_app.engine.units import takes_dtype
from tiling_app.library import known_chips
from tiling_app.models import ChipStudy, ModelVersion

MIN_TIME_LIMIT = 0.01
MAX_NOTE_LENGTH = 200
DTYPES = [(1, "1: int8, fp8"), (2, "2: fp16, bf16"), (4, "4: fp32, int32"), (8, "8: int64")]


class SizeField(forms.IntegerField):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(min_value=1, max_value=MAX_SIZE, **kwargs)

    def to_python(self, value: str | None) -> int | None:
        return super().to_python(value and plain_number(str(value)))


class CapacityField(forms.Field):
    widget = forms.TextInput({"placeholder": _("the chip’s")})

    def to_python(self, value: str | None) -> int | None:
        try:
            return inputs.parse_capacity(value) if value and value.strip() else None
        except ValueError:
            raise forms.ValidationError(_("Enter a number, such as 196608 or 192K.")) from None


class ChipField(forms.ChoiceField):
    """Offers every part, by family. It also takes a family's name, as links and accounts give."""

    def __init__(self, **kwargs: Any) -> None:
        self.chips = known_chips()
        families: dict[str, list[tuple[str, str]]] = {}
        for chip in self.chips:
            families.setdefault(family_label(chip), []).append((chip.name, chip.name))
        choices = [(label or _("Other"), families[label]) for label in sorted(families)[::-1]]
        super().__init__(label=_("Chip"), choices=choices, **kwargs)

    def to_python(self, value: str | None) -> str:
        with suppress(InputError):
            return find_chip(value or "", self.chips).name
        return str(value)

    def prepare_value(self, value: str | None) -> str:
        name = self.to_python(value)
        return name if self.valid_value(name) else DEFAULT_CHIP.name


class ChipForm(forms.Form):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["chip"] = ChipField()


class SheetField(forms.FileField):
    widget = forms.FileInput({"accept": ".csv,.tsv,.txt"})

    def clean(self, data: Any, initial: Any = None) -> Sheet | None:
        upload = super().clean(data, initial)
        try:
            return Sheet(read_upload(upload, MAX_SHEET_BYTES), upload.name) if upload else None
        except InputError as error:
            raise forms.ValidationError(list(map(phrase, error.problems))) from None


def grouped(group: str, values: Mapping[str, object]) -> dict[str, object]:
    return {f"{group}.{name}": value for name, value in values.items()}


class GroupedForm(forms.Form):
    """Names a model's fields by group, as in "shape.M", so that none can clash with another."""

    def add_field(self, group: str, name: str, field: forms.Field) -> None:
        field.label = name
        self.fields[f"{group}.{name}"] = field

    def group(self, group: str) -> list[forms.BoundField]:
        return [field for field in self if field.name.startswith(f"{group}.")]

    def filled(self, group: str) -> dict[str, Any]:
        values = {str(field.label): self.cleaned_data[field.name] for field in self.group(group)}
        return {name: value for name, value in values.items() if value not in (None, "")}


class SolveForm(GroupedForm):
    time_limit = forms.FloatField(
        label=_("Seconds for each shape"),
        help_text=_("Then it settles for the best tiling found."),
        initial=int(inputs.DEFAULT_TIME_LIMIT),
        min_value=MIN_TIME_LIMIT,
        max_value=inputs.MAX_TIME_LIMIT,
        required=False,
    )

    def __init__(self, version: ModelVersion, *args: Any, chip: str = "", **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.model = version.model
        self.fields["chip"] = ChipField(initial=chip)
        for name in self.model.limit_names:
            self.add_field("limit", name, CapacityField(required=False))
        for axis in self.model.given_axes:
            self.add_field("shape", axis.name, self.shape_field(axis))

    def shape_field(self, axis: ShapeAxis) -> forms.Field:
        if takes_dtype(axis):
            return forms.TypedChoiceField(
                choices=DTYPES, coerce=int, initial=axis.default, required=axis.default is None
            )
        widget = forms.NumberInput({"placeholder": axis.default or ""})
        return SizeField(required=axis.default is None, widget=widget)

    @staticmethod
    def like(study: ChipStudy, shape: Mapping[str, object]) -> dict[str, object]:
        """Initial values: the study's chip and limits, with this shape."""
        target = {"chip": study.chip, "time_limit": f"{study.time_limit:g}"}
        return {**target, **grouped("limit", study.overrides), **grouped("shape", shape)}

    @property
    def shape_fields(self) -> list[forms.BoundField]:
        return self.group("shape")

    @property
    def limit_fields(self) -> list[forms.BoundField]:
        return self.group("limit")

    @property
    def shows_limits(self) -> bool:
        return bool(self.errors) or any(field.value() for field in self.limit_fields)

    def target(self) -> inputs.Target:
        chip = find_chip(self.cleaned_data["chip"], known_chips())
        time_limit = self.cleaned_data["time_limit"] or inputs.DEFAULT_TIME_LIMIT
        return inputs.target_of(self.model, chip, self.filled("limit"), time_limit)


class SweepForm(SolveForm):
    sheet = SheetField(
        label=_("Shapes from a CSV"),
        help_text=_("A column for each axis that you leave empty above."),
        required=False,
    )

    def shape_field(self, axis: ShapeAxis) -> forms.Field:
        widget = forms.TextInput({"placeholder": axis.default or "", "size": 15})
        return forms.CharField(required=False, widget=widget)


class TilingForm(GroupedForm):
    def __init__(self, model: Model, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.label_suffix = ""
        for name in model.searched_names:
            self.add_field("tile", name, SizeField())


class SelectionForm(forms.Form):
    most = forms.IntegerField(
        label=_("Tilings, at most"), min_value=1, max_value=MAX_TILINGS, initial=DEFAULT_TILINGS
    )


class CalibrationForm(forms.Form):
    sheet = SheetField(label=_("Measured times"))
    time_scale = forms.FloatField(label=_("Time per unit of cost"), required=False)
    seed = forms.IntegerField(label=_("Seed"), min_value=0, max_value=MAX_SEED, initial=0)

    def __init__(self, *args: Any, chip: str = "", **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["chip"] = ChipField(initial=chip, required=False)


class EditorForm(forms.Form):
    text = forms.CharField(
        label=_("The model, in YAML"),
        strip=False,
        widget=forms.Textarea({"rows": 28, "wrap": "off", "spellcheck": "false"}),
    )
    note = forms.CharField(label=_("What changed"), max_length=MAX_NOTE_LENGTH, required=False)
    # The version that the new one follows: the one that was opened, or one that the user drops.
    latest = forms.IntegerField(required=False, min_value=1, widget=forms.HiddenInput)
