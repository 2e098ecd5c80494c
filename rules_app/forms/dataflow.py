"""A rule set's dataflow rules, edited as the text of their file."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from dashboard.files.text import check_size
from dashboard.ui.forms import showing_errors
from rules_app import revisions
from rules_app.engine.dataflow.changes import Rules, by_api, diff_dataflow_rules
from rules_app.engine.dataflow.loading import built_in_rules, parse_dataflow_rules
from rules_app.engine.dataflow.writer import write_dataflow_rules
from rules_app.engine.diff import EntryDiff
from rules_app.engine.reader import MAX_FILE_SIZE
from rules_app.models import Revision
from rules_app.revisions import Action, Proposal

FILE_NAME = "dataflow_rules.yaml"


class DataflowForm(forms.Form):
    text = forms.CharField(
        label=_("Dataflow rules"),
        required=False,
        strip=False,
        widget=forms.Textarea({"rows": 28, "spellcheck": "false", "wrap": "off"}),
    )
    comment = forms.CharField(label=_("Comment"), required=False)
    revision = forms.IntegerField(min_value=1, widget=forms.HiddenInput)

    def __init__(self, data: Any, head: Revision, copied_api: str = "") -> None:
        """`copied_api` starts the text with that built-in rule, unless the set has its own."""
        copied = {rule.api: rule for rule in built_in_rules() if rule.api == copied_api}
        shown = list((copied | by_api(head.dataflow_rules)).values())
        initial = {"text": write_dataflow_rules(shown) if shown else "", "revision": head.number}
        super().__init__(data, initial=initial)
        self.head = head
        self.rules: Rules = ()
        self.conflict: list[EntryDiff] = []  # what others changed after the form was opened

    def clean(self) -> None:
        text = self.cleaned_data.get("text", "")
        with showing_errors(self, "text"):
            check_size(len(text), MAX_FILE_SIZE, FILE_NAME)
            self.rules = parse_dataflow_rules(text, FILE_NAME) if text.strip() else ()
        opened = self.head.rule_set.revisions.filter(
            number=self.cleaned_data.get("revision", 0)
        ).first()
        if opened and self.proposal.dataflow != list(self.head.dataflow_rules):
            self.conflict = diff_dataflow_rules(opened.dataflow_rules, self.head.dataflow_rules)
        if self.conflict:
            message = _("%(author)s changed the rules meanwhile. Check the preview again.")
            self.add_error(None, message % {"author": self.head.byline})
        elif not opened:
            self.add_error(None, _("There is no such revision."))

    @property
    def proposal(self) -> Proposal:
        comment = self.cleaned_data.get("comment", "")
        return revisions.propose_dataflow(self.head, self.rules, Action.EDITED, comment)
