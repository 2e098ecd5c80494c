from django import forms
from django.utils.translation import gettext_lazy as _

MAX_NOTE_LENGTH = 200


class EditorForm(forms.Form):
    text = forms.CharField(
        label=_("The model, in YAML"),
        strip=False,
        widget=forms.Textarea({"rows": 28, "wrap": "off", "spellcheck": "false"}),
    )
    note = forms.CharField(label=_("What changed"), max_length=MAX_NOTE_LENGTH, required=False)
    latest = forms.IntegerField(required=False, min_value=1, widget=forms.HiddenInput)
