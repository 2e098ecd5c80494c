from django import forms
from django.utils.translation import gettext_lazy as _

from ops_app.validation.models import Channel, Suite


class SuiteField(forms.ModelChoiceField[Suite]):
    def label_from_instance(self, suite: Suite) -> str:
        return f"{suite} ({suite.place})" if suite.place else suite.name


class ChannelForm(forms.ModelForm[Channel]):
    suite = SuiteField(
        Suite.objects.all().in_use_first(),
        label=_("Suite"),
        required=False,
        empty_label=_("Every suite"),
    )

    class Meta:
        model = Channel
        fields = ["target", "suite"]
