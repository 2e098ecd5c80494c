from django import forms
from django.utils.translation import gettext_lazy as _

from tiling_app.engine.studies.measurements import MAX_SEED
from tiling_app.forms.base import SheetField


class CalibrationForm(forms.Form):
    sheet = SheetField(label=_("Measured times"))
    seed = forms.IntegerField(label=_("Seed"), min_value=0, max_value=MAX_SEED, initial=0)
