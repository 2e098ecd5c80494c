"""The rows of an entry's form: one for each API that it adds, overwrites or excludes."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from rules_app.engine.lint import MAX_API_LENGTH, MAX_CHANGES
from rules_app.engine.rules import VERBS, Change
from rules_app.fields import PatternsField, validate_printable
from traces_app.engine.sections import SECTIONS


class ChangeForm(forms.Form):
    verb = forms.ChoiceField(label=_("Action"), choices=[(verb, verb) for verb in VERBS])
    section = forms.ChoiceField(label=_("Section"), choices=[(name, name) for name in SECTIONS])
    api = forms.CharField(
        label=_("Fused API"),
        required=False,
        max_length=MAX_API_LENGTH,
        validators=[validate_printable],
        widget=forms.TextInput(
            attrs={
                "list": "inherited-apis",
                "spellcheck": "false",
                "placeholder": "torch_npu.npu_…",
            }
        ),
    )
    patterns = PatternsField(label=_("Patterns, one to a line"), required=False)

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if self.errors:
            return data
        if data["verb"] == "exclude":
            data["patterns"] = ()
        elif data["patterns"] and not data["api"]:
            self.add_error("api", _("Name the API that replaces these patterns."))
        elif data["api"] and not data["patterns"]:
            self.add_error("patterns", _("Give at least one pattern, such as pow-mean-rsqrt."))
        return data

    @property
    def drawable_patterns(self) -> tuple[str, ...]:
        try:
            patterns: tuple[str, ...] = self.fields["patterns"].clean(self["patterns"].value())
        except forms.ValidationError:
            return ()
        return patterns

    @property
    def change(self) -> Change | None:
        """None for a row that is blank, removed or at fault."""
        data = self.cleaned_data
        if self.errors or data.get("DELETE") or not data.get("api"):
            return None
        return Change(data["section"], data["verb"], data["api"], data["patterns"])


class BaseChangeFormSet(forms.BaseFormSet[ChangeForm]):
    def clean(self) -> None:
        seen = set()
        for form in self.forms:
            if change := form.change:
                if (change.section, change.api) in seen:
                    form.add_error("api", _("A row above is already for this API."))
                seen.add((change.section, change.api))

    @property
    def changes(self) -> tuple[Change, ...]:
        return tuple(change for form in self.forms if (change := form.change))


ChangeFormSet = forms.formset_factory(
    ChangeForm, BaseChangeFormSet, extra=0, can_delete=True, max_num=MAX_CHANGES, validate_max=True
)


def change_data(change: Change) -> dict[str, str]:
    patterns = "\n".join(change.patterns)
    return {"verb": change.verb, "section": change.section, "api": change.api, "patterns": patterns}
