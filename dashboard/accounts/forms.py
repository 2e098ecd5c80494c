from django import forms
from django.utils.translation import gettext_lazy as _

from dashboard.accounts.models import Token, User
from dashboard.chips import FAMILIES


class PreferencesForm(forms.ModelForm[User]):
    chip = forms.ChoiceField(
        label=_("My chip"),
        help_text=_("Pages start from this chip."),
        choices=[("", _("None chosen")), *((family.soc, family.label) for family in FAMILIES)],
        required=False,
    )

    class Meta:
        model = User
        fields = ["chip"]


class TokenForm(forms.ModelForm[Token]):
    class Meta:
        model = Token
        fields = ["name"]
