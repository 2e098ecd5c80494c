from django import forms
from django.utils.translation import gettext_lazy as _

from dashboard.api.forms import validated
from dashboard.chips import chip_choices, find_family, soc_name
from rules_app.advisor.advice import Advice, name_rules
from rules_app.advisor.engine.versions import choose_common_versions, choose_versions
from rules_app.fields import VersionField
from rules_app.models import Revision, RuleSet
from rules_app.selection import find_revision
from traces_app.models import StoredTrace

CHIPS = [("", _("Default")), *chip_choices()]


def version_input(label: str) -> VersionField:
    widget = forms.TextInput({"size": 12, "list": f"{label.lower()}-versions"})
    return VersionField(label=label, required=False, widget=widget)


class AdviceForm(forms.Form):
    """The rules and versions to apply. By default: the default rules, and the trace's versions."""

    rules = forms.ModelChoiceField(
        RuleSet.objects.all(),
        label=_("Rules"),
        required=False,
        to_field_name="slug",
        empty_label=_("Default"),
    )
    revision = forms.IntegerField(required=False, min_value=1, widget=forms.HiddenInput)
    cann = version_input("CANN")
    torch = version_input("torch")
    chip = forms.CharField(label=_("Chip"), required=False, widget=forms.Select(choices=CHIPS))

    def clean_chip(self) -> str:
        chip = self.cleaned_data["chip"]
        if chip and not find_family(chip):
            raise forms.ValidationError(_("No chip has this name."))
        return soc_name(chip)

    def chosen_revision(self) -> Revision | None:
        chosen = validated(self).cleaned_data
        rule_set = chosen["rules"] or RuleSet.objects.default()
        return find_revision(rule_set.slug, chosen["revision"]) if rule_set else None

    def advice_on(self, trace: StoredTrace, my_chip: str = "") -> Advice:
        revision = self.chosen_revision()
        choice = choose_versions(name_rules(revision), trace.setup, *self._asked_versions())
        return Advice(trace, revision, *choice, self.cleaned_data["chip"] or trace.chip or my_chip)

    def advice_on_both(self, before: StoredTrace, after: StoredTrace) -> tuple[Advice, Advice]:
        revision = self.chosen_revision()
        setups = before.setup, after.setup
        choice = choose_common_versions(name_rules(revision), *setups, *self._asked_versions())
        chip = self.cleaned_data["chip"] or after.chip
        return Advice(before, revision, *choice, chip), Advice(after, revision, *choice, chip)

    def show_defaults(self, advice: Advice) -> None:
        """Shows the versions in use as the placeholders of empty fields."""
        for name, version in advice.versions._asdict().items():
            self.fields[name].widget.attrs["placeholder"] = version

    def _asked_versions(self) -> tuple[str, str]:
        return self.cleaned_data["cann"], self.cleaned_data["torch"]


class ReportForm(AdviceForm):
    by = forms.ChoiceField(
        label=_("Rank by"),
        required=False,
        choices=[("host", _("Host time")), ("device", _("Device time"))],
    )


class FindingForm(AdviceForm):
    api = forms.CharField()
    match = forms.IntegerField(required=False, min_value=1)


class CompareForm(AdviceForm):
    before = forms.ModelChoiceField(StoredTrace.objects.all(), label=_("Before"))
    after = forms.ModelChoiceField(StoredTrace.objects.all(), label=_("After"))

    field_order = ["before", "after"]
