"""The playground's question, as its page and the API both ask it."""

from django import forms
from django.utils.translation import gettext_lazy as _

from rules_app.engine.rules import Rule
from rules_app.fields import validate_pattern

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
        """The pattern on trial is a rule with no API."""
        pattern = self.cleaned_data.get("pattern")
        return [Rule("aten", "", (pattern,)), *rules] if pattern else rules
