"""The forms of the playground and the export, which change nothing."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from rules_app.engine import peer
from rules_app.engine.rules import Rule
from rules_app.fields import VersionField, validate_pattern

MAX_TEXT_LENGTH = 100_000


class PlaygroundForm(forms.Form):
    operators = forms.CharField(
        label=_("Operator names"),
        help_text=_(
            "In order, with or without aten::. Separate them with spaces, commas or lines."
        ),
        required=False,
        max_length=MAX_TEXT_LENGTH,
        widget=forms.Textarea(attrs={"rows": 4, "spellcheck": "false"}),
    )
    pattern = forms.CharField(
        label=_("Try a pattern of your own"),
        required=False,
        validators=[validate_pattern],
        widget=forms.TextInput(
            attrs={"class": "mono", "spellcheck": "false", "placeholder": "(add|mul){0,2}-*-relu"}
        ),
    )

    def with_own_rule(self, rules: list[Rule]) -> list[Rule]:
        """Adds the user's own pattern, as a rule with a blank API."""
        pattern = self.cleaned_data.get("pattern")
        return [Rule("aten", "", (pattern,)), *rules] if pattern else rules


class PeerExportForm(forms.Form):
    cann = VersionField(label=_("Your CANN"), required=False)
    torch = VersionField(label=_("Your torch"), required=False)
    as_cann = forms.ChoiceField(
        label=_("Filed under CANN"),
        choices=[(version, version) for version in reversed(peer.ACCEPTED_CANN)],
        required=False,
    )
    as_torch = forms.ChoiceField(
        label=_("Filed under torch"),
        choices=[(version, version) for version in reversed(peer.ACCEPTED_TORCH)],
        required=False,
    )

    def clean(self) -> dict[str, Any]:
        if not self.errors and bool(self.cleaned_data["cann"]) != bool(self.cleaned_data["torch"]):
            raise forms.ValidationError(_("Give both of your versions, or neither."))
        return self.cleaned_data

    @property
    def filing(self) -> peer.Filing | None:
        return peer.Filing.of(**self.cleaned_data)
