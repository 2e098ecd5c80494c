from django import forms
from django.utils.text import format_lazy
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from dashboard.files.problems import InputError, Problem
from dashboard.ui.formats import phrase
from ops_app.validation.engine.case_files import MAX_NAME_LENGTH, from_cells, read_cases
from ops_app.validation.engine.case_operands import CellError
from ops_app.validation.engine.cases import Case
from ops_app.validation.forms.runs import STANDARD_CHOICES
from ops_app.validation.forms.versions import VersionedForm
from ops_app.validation.suites import MAX_SUITE_CASES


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


class CaseForm(VersionedForm):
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
        self.cleaned_data.pop("version", None)  # it is no column
        try:
            self.case = from_cells({**self.initial, **self.cleaned_data})
        except InputError as error:
            self.refuse(error)

    def refuse(self, error: InputError) -> None:
        if isinstance(error, CellError) and error.column in self.fields:
            self.add_error(error.column, phrase(error.cause))
        else:
            self.add_error(None, phrase(error))
