from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from tiling_app.engine.studies.answers import DEFAULT_TILINGS, MAX_TILINGS
from tiling_app.forms.base import SheetField, TargetForm
from tiling_app.models import ModelVersion


class SweepForm(TargetForm):
    sheet = SheetField(
        label=_("Shapes from a CSV"),
        help_text=_("A column for each axis that you leave empty above."),
        required=False,
    )

    def __init__(self, version: ModelVersion, *args: Any, **kwargs: Any) -> None:
        super().__init__(version, *args, **kwargs)
        fields = {
            axis.name: forms.CharField(
                required=False,
                widget=forms.TextInput({"placeholder": axis.default or "", "size": 15}),
            )
            for axis in version.model.shape
        }
        self.add_group("shape", fields)


class SelectionForm(forms.Form):
    most = forms.IntegerField(
        label=_("Tilings, at most"), min_value=1, max_value=MAX_TILINGS, initial=DEFAULT_TILINGS
    )
