from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from dashboard.chips import FAMILY_CHOICES, soc_name
from dashboard.ui.forms import FilesField
from ops_app.validation.engine.cases import STANDARDS
from ops_app.validation.engine.dump_names import read_name
from ops_app.validation.installed import golden_script, has_kernel, reference_function
from ops_app.validation.models import DUMPS, SIMULATION, Command, Suite

NAMES_OFFERED = 500
STANDARD_CHOICES = [("", _("The default")), *((name, name) for name in STANDARDS)]


class ChipField(forms.CharField):
    """Offers the known chips, and takes any name in any spelling."""

    def __init__(self) -> None:
        choices = [("", _("Any")), *FAMILY_CHOICES]
        super().__init__(
            label=_("Chip"),
            required=False,
            max_length=50,
            widget=forms.Select(choices=choices),
            help_text=_("Cases that are not for it are skipped. Each chip has its own history."),
        )

    def clean(self, value: Any) -> str:
        return soc_name(super().clean(value))


class CandidateForm(forms.Form):
    candidate = forms.ChoiceField(label=_("Candidate"), widget=forms.RadioSelect)
    chip = ChipField()

    def offer_candidates(self, suite: Suite, *, dumps: bool) -> None:
        """Offers a simulation only with a kernel, and a command only with a reference."""
        ops = {suite.op_key, *suite.cases.order_by().values_list("op_key", flat=True).distinct()}
        simulates = any(map(has_kernel, ops))
        choices: list[tuple[str, StrOrPromise]] = []
        if simulates or any(map(golden_script, ops)) or any(map(reference_function, ops)):
            choices += [(each.name, each.name) for each in Command.objects.all()]
        if simulates:
            choices.append((SIMULATION, _("Simulation, with no device")))
        if dumps:
            choices.append((DUMPS, _("Outputs dumped from a device")))
        field = self.fields["candidate"]
        assert isinstance(field, forms.ChoiceField)
        field.choices, field.initial = choices, choices[0][0] if choices else None
        field.error_messages["invalid_choice"] = _(
            "%(value)s cannot run this suite. A simulation needs a kernel, and a command must be "
            "registered and needs a reference."
        )


class RunForm(CandidateForm):
    uploads = FilesField(
        label=_("Outputs"),
        required=False,
        help_text=_(
            "An archive with a folder for each case, or the output_* files of the case named below."
        ),
    )
    only_uploaded = forms.BooleanField(
        label=_("Leave out the cases that the upload lacks"), required=False
    )
    case = forms.CharField(
        label=_("Only the case"),
        required=False,
        widget=forms.TextInput({"list": "case-names", "placeholder": _("Every case")}),
    )
    note = forms.CharField(
        label=_("Note"),
        required=False,
        max_length=200,
        widget=forms.TextInput({"placeholder": _("A commit or a build")}),
    )
    standard = forms.ChoiceField(label=_("Standard"), required=False, choices=STANDARD_CHOICES)

    def __init__(self, suite: Suite, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.suite = suite
        self.offer_candidates(suite, dumps=True)

    def case_names(self) -> list[str]:
        return [row.name for row in self.suite.all_cases()[:NAMES_OFFERED]]

    def clean_case(self) -> str:
        name: str = self.cleaned_data["case"]
        if name and not any(row.name == name for row in self.suite.all_cases()):
            raise forms.ValidationError(_("The suite has no case of this name."))
        return name

    def clean(self) -> None:
        if self.cleaned_data.get("candidate") != DUMPS:
            return
        uploads = self.cleaned_data.get("uploads")
        is_of_many = self.cleaned_data.get("case") == "" and self.suite.case_count > 1
        if not uploads:
            self.add_error("uploads", _("Choose the files that the device wrote."))
        elif is_of_many and all(read_name(each.name) for each in uploads):
            self.add_error("case", _("Name the case that these files belong to."))
