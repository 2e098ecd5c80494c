from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from dashboard.accounts.models import User
from dashboard.files.problems import InputError
from dashboard.phrases import say
from dashboard.ui.forms import read_upload, showing_errors
from rules_app.engine.loading import parse_document
from rules_app.engine.peer import is_peer_export
from rules_app.engine.reader import MAX_FILE_SIZE
from rules_app.merging import propose_merge
from rules_app.models import Revision, RuleSet
from rules_app.revisions import Proposal


class NewRuleSetForm(forms.ModelForm[RuleSet]):
    copy_of = forms.ModelChoiceField(
        RuleSet.objects.all(),
        label=_("Copy of"),
        help_text=_("The copy is edited apart from its original."),
        to_field_name="slug",
        required=False,
        empty_label=_("Nothing: start empty"),
    )

    class Meta:
        model = RuleSet
        fields = ["name"]


class MergeForm(forms.Form):
    """A file is chosen first. Its text then travels in the page that previews the merge."""

    file = forms.FileField(label=_("Newer rule file"), required=False, allow_empty_file=True)
    keep_removed = forms.BooleanField(required=False)
    name = forms.CharField(widget=forms.HiddenInput, required=False, max_length=255)
    text = forms.CharField(
        widget=forms.HiddenInput, required=False, strip=False, max_length=2 * MAX_FILE_SIZE
    )

    proposal: Proposal  # once the form is valid

    def __init__(self, data: Any, files: Any, head: Revision, user: User) -> None:
        super().__init__(data, files)
        self.head, self.user = head, user

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        file = data.get("file")
        if not file and not data.get("text"):
            raise forms.ValidationError({"file": _("Choose a rule file.")})
        with showing_errors(self, "file"):
            if file:
                data |= {"name": file.name, "text": read_upload(file, MAX_FILE_SIZE)}
            self.proposal = self._propose(data["text"], data.get("name", ""))
        return data

    def _propose(self, text: str, name: str) -> Proposal:
        if is_peer_export(text):
            message = say("is flattened for msprof-analyze, so import it as a rule set of its own")
            raise InputError(message, name)
        file, keep_removed = parse_document(text, name), self.cleaned_data["keep_removed"]
        return propose_merge(self.head, file, name, self.user, keep_removed)
