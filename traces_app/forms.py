from django import forms
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from dashboard.chips import FAMILY_CHOICES
from traces_app.models import StoredTrace

CHIPS = [("", _("Not known")), *FAMILY_CHOICES]


class TraceForm(forms.ModelForm[StoredTrace]):
    chip = forms.ChoiceField(label=_("Chip"), required=False, choices=CHIPS)

    class Meta:
        model = StoredTrace
        fields = ["name", "cann", "torch", "chip"]


class TraceEditForm(TraceForm):
    """Saves only what the user changed, so an old page does not undo a colleague's edit."""

    def __init__(self, data: QueryDict | None, trace: StoredTrace) -> None:
        super().__init__(data, instance=trace)
        for field in self.fields.values():
            field.show_hidden_initial = True

    def save_changes(self) -> None:
        self.instance.save(update_fields=self.changed_data)
