from django import forms
from django.utils.translation import gettext_lazy as _

from dashboard.api.forms import validated
from dashboard.chips import FAMILIES
from dashboard.files.problems import InputError
from dashboard.phrases import say
from rules_app.advisor.analyses import Advice, advice_on
from rules_app.advisor.models import StoredTrace
from rules_app.fields import VersionField
from rules_app.models import Revision, RuleSet
from rules_app.selection import find_revision

CHIPS = [("", _("Not known")), *((family.soc, family.label) for family in FAMILIES)]


def version_input(label: str) -> VersionField:
    widget = forms.TextInput({"size": 12, "list": f"{label.lower()}-versions"})
    return VersionField(label=label, required=False, widget=widget)


class AdviceForm(forms.Form):
    """Which rules a trace is held against. What is left out is the default, or the trace's own."""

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

    def chosen_revision(self) -> Revision:
        chosen = validated(self).cleaned_data
        rule_set = chosen["rules"] or RuleSet.objects.default()
        if rule_set is None:
            raise InputError(say("there are no rules yet; import a rule file first"))
        return find_revision(rule_set.slug, chosen["revision"])

    def advice_on(self, trace: StoredTrace) -> Advice:
        revision = self.chosen_revision()
        return advice_on(trace, revision, self.cleaned_data["cann"], self.cleaned_data["torch"])

    def advice_on_both(self, before: StoredTrace, after: StoredTrace) -> tuple[Advice, Advice]:
        """Under the same rules and versions, so that only the traces differ."""
        later = self.advice_on(after)
        return advice_on(before, later.analysis.revision, *later.analysis.versions), later

    def show_defaults(self, advice: Advice) -> None:
        """An empty field shows what it stood for."""
        for name, version in advice.analysis.versions._asdict().items():
            self.fields[name].widget.attrs["placeholder"] = version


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


class TraceForm(forms.ModelForm[StoredTrace]):
    chip = forms.ChoiceField(label=_("Chip"), required=False, choices=CHIPS)

    class Meta:
        model = StoredTrace
        fields = ["name", "cann", "torch", "chip"]
