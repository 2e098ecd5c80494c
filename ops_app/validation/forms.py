from collections.abc import Mapping
from typing import Any

from django import forms
from django.utils.text import format_lazy
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from dashboard.accounts.models import User
from dashboard.chips import FAMILIES, soc_name
from dashboard.files.problems import InputError, Problem
from dashboard.jobs.models import Schedule
from dashboard.jobs.validators import time_zones
from dashboard.ui.formats import phrase
from dashboard.ui.forms import FilesField
from ops_app.validation.engine.case_files import MAX_NAME_LENGTH, from_cells, read_cases
from ops_app.validation.engine.case_operands import CellError
from ops_app.validation.engine.cases import STANDARDS, Case
from ops_app.validation.installed import golden_script, has_kernel
from ops_app.validation.models import DUMPS, SIMULATION, Channel, Command, Suite, SuiteSchedule
from ops_app.validation.suites import MAX_SUITE_CASES
from ops_app.validation.tasks.dumps import TENSOR_FILE
from ops_app.validation.tasks.runs import RunJob

NAMES_OFFERED = 500
STANDARD_CHOICES = [("", _("By dtype")), *((name, name) for name in STANDARDS)]


class ChipField(forms.CharField):
    """Offers the known chips, and takes any name in any spelling."""

    def __init__(self) -> None:
        choices = [("", _("Any")), *((family.soc, family.label) for family in FAMILIES)]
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
        """Only those that the suite's references can serve."""
        ops = set(suite.cases.order_by().values_list("op_key", flat=True).distinct())
        simulates = any(map(has_kernel, ops))
        choices: list[tuple[str, StrOrPromise]] = []
        if simulates or any(map(golden_script, ops)):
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
            "registered and needs a kernel or a golden script."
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
        return list(self.suite.cases.values_list("name", flat=True)[:NAMES_OFFERED])

    def clean_case(self) -> str:
        name: str = self.cleaned_data["case"]
        if name and not self.suite.cases.filter(name=name).exists():
            raise forms.ValidationError(_("The suite has no case of this name."))
        return name

    def clean(self) -> None:
        if self.cleaned_data.get("candidate") != DUMPS:
            return
        uploads = self.cleaned_data.get("uploads")
        is_of_many = self.cleaned_data.get("case") == "" and self.suite.case_count > 1
        if not uploads:
            self.add_error("uploads", _("Choose the files that the device wrote."))
        elif is_of_many and all(TENSOR_FILE.fullmatch(each.name) for each in uploads):
            self.add_error("case", _("Name the case that these files belong to."))


class ScheduleForm(CandidateForm, forms.ModelForm[SuiteSchedule]):
    time_zone = forms.ChoiceField(
        label=_("Time zone"), choices=lambda: [(name, name) for name in time_zones()]
    )

    class Meta:
        model = SuiteSchedule
        fields = ["candidate", "cron", "time_zone", "chip", "paused"]

    def __init__(self, data: Mapping[str, Any] | None, instance: SuiteSchedule) -> None:
        super().__init__(data, instance=instance)
        self.offer_candidates(instance.suite, dumps=False)
        self.initial["candidate"] = instance.candidate or self.fields["candidate"].initial


class CronForm(forms.ModelForm[Schedule]):
    """Enough of a schedule to tell when it would run."""

    class Meta:
        model = Schedule
        fields = ["cron", "time_zone"]


def new_schedule(suite: Suite, user: User) -> SuiteSchedule:
    """Nightly, in the time zone that was chosen last."""
    zone = SuiteSchedule.objects.values_list("time_zone", flat=True).last() or "UTC"
    return SuiteSchedule(
        suite=suite, kind=RunJob.name, cron="0 2 * * *", time_zone=zone, created_by=user
    )


class SuiteForm(forms.Form):
    name = forms.CharField(label=_("Name"), max_length=MAX_NAME_LENGTH)
    cases = forms.CharField(
        label=_("Cases"),
        strip=False,
        widget=forms.Textarea({"rows": 22, "wrap": "off", "spellcheck": "false"}),
        help_text=_("A case file of the vendor's test kit. Rows pasted from a spreadsheet work."),
    )
    revision = forms.IntegerField(required=False, widget=forms.HiddenInput)

    def clean_cases(self) -> list[Case]:
        try:
            return read_cases(self.cleaned_data["cases"], "", MAX_SUITE_CASES)
        except InputError as error:
            raise forms.ValidationError(list(map(_on_its_line, error.problems))) from None


def _on_its_line(problem: Problem) -> str:
    values = {"line": problem.line, "message": phrase(problem.cause)}
    return _("Line %(line)s: %(message)s") % values if problem.line else phrase(problem.cause)


def _cell(label: StrOrPromise, example: str = "", *, required: bool = False) -> forms.CharField:
    widget = forms.TextInput({"class": "mono", "spellcheck": "false"})
    hint = format_lazy(_("Such as {example}"), example=example) if example else ""
    return forms.CharField(label=label, required=required, widget=widget, help_text=hint)


class CaseForm(forms.Form):
    """Its fields are columns of a case file. The case's other columns are kept as they are."""

    testcase_name = _cell(_("Name"), required=True)
    op_name = _cell(_("Operator"), required=True)
    input_shapes = _cell(_("Input shapes"), "((8, 256), (256,), None)", required=True)
    input_dtypes = _cell(_("Input dtypes"), "('float16', 'float16', None)", required=True)
    output_shapes = _cell(_("Output shapes"), "((8, 256),)")
    output_dtypes = _cell(_("Output dtypes"), "('float16',)")
    input_formats = _cell(_("Input formats"), "('ND',)")
    output_formats = _cell(_("Output formats"), "('ND',)")
    attributes = _cell(_("Attributes"), "{'epsilon': 1e-06}")
    input_data_ranges = _cell(_("Input ranges"), "((-1, 1), (0, 2, nan))")
    precision_tolerances = _cell(_("Tolerances (rtol, ptol)"), "((0.001, 0.001),)")
    absolute_precision = _cell(_("Absolute tolerance"), "1e-08")
    standard = forms.ChoiceField(label=_("Standard"), required=False, choices=STANDARD_CHOICES)
    seed = _cell(_("Seed"))
    remark = forms.CharField(label=_("Remark"), required=False)
    is_enabled = forms.ChoiceField(
        label=_("Enabled"), required=False, choices=[("True", _("Yes")), ("False", _("No"))]
    )

    case: Case

    def clean(self) -> None:
        if self.errors:
            return
        try:
            self.case = from_cells({**self.initial, **self.cleaned_data})
        except InputError as error:
            self.refuse(error)

    def refuse(self, error: InputError) -> None:
        if isinstance(error, CellError) and error.column in self.fields:
            self.add_error(error.column, phrase(error.cause))
        else:
            self.add_error(None, phrase(error))


class SuiteField(forms.ModelChoiceField[Suite]):
    def label_from_instance(self, suite: Suite) -> str:
        return f"{suite} ({suite.place})" if suite.place else suite.name


class ChannelForm(forms.ModelForm[Channel]):
    suite = SuiteField(
        Suite.objects.all().in_use_first(),
        label=_("Suite"),
        required=False,
        empty_label=_("Every suite"),
    )

    class Meta:
        model = Channel
        fields = ["target", "suite"]
