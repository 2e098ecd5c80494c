"""The rows of an entry's form: one for each API that it adds, overwrites or excludes."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _
from msgspec.structs import asdict, replace

from rules_app.engine.lint import MAX_API_LENGTH, MAX_CHANGES
from rules_app.engine.rulebook import Sections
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
                "list": "known-apis",
                "spellcheck": "false",
                "placeholder": "torch_npu.npu_…",
            }
        ),
    )
    patterns = PatternsField(label=_("Patterns, one to a line"), required=False)
    # Set on a row that lists all of its API's patterns. A new row only adds to those it has.
    is_complete = forms.BooleanField(widget=forms.HiddenInput, required=False)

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
        """None for a row that is blank, removed or invalid."""
        data = self.cleaned_data
        if self.errors or data.get("DELETE") or not data.get("api"):
            return None
        return Change(data["section"], data["verb"], data["api"], data["patterns"])

    @property
    def extends(self) -> bool:
        return self.cleaned_data["verb"] == "add" and not self.cleaned_data["is_complete"]


class BaseChangeFormSet(forms.BaseFormSet[ChangeForm]):
    def clean(self) -> None:
        self.changes({})

    def changes(self, inherited: Sections) -> tuple[Change, ...]:
        """One change for each API. A row that cannot be combined with another gets an error."""
        changes: dict[tuple[str, str], Change] = {}
        rows = [(form, change) for form in self.forms if (change := form.change)]
        for form, change in sorted(rows, key=lambda row: row[0].extends):
            own = changes.get((change.section, change.api))
            if own and not (form.extends and own.patterns):
                form.add_error("api", _("Another row is already for this API."))
            elif form.extends and (had := own or inherited.get(change.section, {}).get(change.api)):
                patterns = tuple(dict.fromkeys(had.patterns + change.patterns))
                change = replace(change, verb=own.verb if own else "overwrite", patterns=patterns)
            changes[change.section, change.api] = change
        return tuple(changes.values())


ChangeFormSet = forms.formset_factory(
    ChangeForm, BaseChangeFormSet, extra=0, can_delete=True, max_num=MAX_CHANGES, validate_max=True
)


def change_data(change: Change, is_complete: bool = True) -> dict[str, object]:
    return asdict(change) | {"patterns": "\n".join(change.patterns), "is_complete": is_complete}
