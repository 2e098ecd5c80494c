"""The input of the pages, which the API shares."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from dashboard.chips import soc_name
from dashboard.dtypes import dtype_label, dtype_order, parse_dtype
from dashboard.importing.importers import STARTER
from dashboard.ui.forms import read_upload, showing_errors
from ops_app.catalogue.engine.device_log import DeviceLog
from ops_app.catalogue.engine.enums import format_name
from ops_app.catalogue.engine.explaining import read_errors
from ops_app.catalogue.engine.index import Counts, Facet, Query
from ops_app.catalogue.engine.usage import MAX_USAGE_BYTES, Usage, read_usage
from ops_app.catalogue.links import DTYPE_PREFIX
from ops_app.catalogue.models import Release
from ops_app.catalogue.wording import chip_name

MAX_QUERY_LENGTH = 200

Choices = list[tuple[str, object]]


def parse_query(asked: Mapping[str, Any]) -> Query:
    """Chips and dtypes may be in any spelling."""
    q, chip, dtype, format_, category = (asked.get(name, "").strip() for name in Query._fields)
    return Query(
        q[:MAX_QUERY_LENGTH],
        soc_name(chip),
        dtype and parse_dtype(dtype),
        format_name(format_),
        category,
    )


def asked_dtypes(asked: Mapping[str, Any]) -> dict[str, str]:
    """From dtype.x=bf16 and the like."""
    named = (key for key in asked if key.startswith(DTYPE_PREFIX) and asked[key])
    return {key.removeprefix(DTYPE_PREFIX): parse_dtype(asked[key]) for key in named}


def select_field(label: Any, choices: Choices) -> forms.Field:
    return forms.ChoiceField(label=label, choices=choices, required=False)


class ListForm(forms.Form):
    """Each choice says how many operators it would leave."""

    q = forms.CharField(
        label=_("Search"),
        required=False,
        widget=forms.SearchInput({"placeholder": "rms_norm", "autocomplete": "off"}),
    )

    def __init__(
        self,
        query: Query,
        counts: Mapping[Facet, Counts],
        release: Release,
        releases: Sequence[Release],
    ) -> None:
        super().__init__(initial=query._asdict() | {"release": release.name})

        def add(facet: Facet, label: Any, name: Callable[[str], object], order: Any = None) -> None:
            left = counts[facet]
            values = sorted({*left, getattr(query, facet)} - {""}, key=order)
            counted: Choices = [(each, f"{name(each)} ({left.get(each, 0):,})") for each in values]
            self.fields[facet] = select_field(label, [("", _("Any")), *counted])

        add("chip", _("Runs on"), chip_name)
        add("dtype", _("Dtype"), dtype_label, dtype_order)
        add("format", _("Format"), str)
        add("category", _("Category"), str)
        self.fields["release"] = select_field(_("Release"), [(r.name, r.name) for r in releases])


class UsageForm(forms.Form):
    operators = forms.CharField(
        label=_("Your operators"),
        required=False,
        widget=forms.Textarea({"rows": 3, "placeholder": "RmsNorm, swi_glu, MatMulV3"}),
        help_text=_(
            "Names of operators or APIs, or a table with an OP Type column. Empty for all."
        ),
    )
    profile = forms.FileField(
        label=_("Or the profiler's op_statistic.csv or kernel_details.csv"),
        required=False,
        help_text=_("Both rank operators by time. The second also says which dtypes you use."),
    )

    usage: Usage | None = None

    def clean(self) -> None:
        profile, typed = self.cleaned_data.get("profile"), self.cleaned_data.get("operators")
        with showing_errors(self, "profile" if profile else "operators"):
            if profile:
                self.usage = read_usage(read_upload(profile, MAX_USAGE_BYTES), profile.name)
            elif typed:
                self.usage = read_usage(typed, "list")


class LogForm(forms.Form):
    log = forms.CharField(
        label=_("The device's log"),
        widget=forms.Textarea({"rows": 5, "placeholder": "RuntimeError: call aclnnCast failed, …"}),
        help_text=_(
            "Paste it whole, here or into the search box. Only its errors go into the link."
        ),
    )

    errors_found = DeviceLog()

    def clean_log(self) -> None:
        with showing_errors(self, "log"):
            self.errors_found = read_errors(self.cleaned_data["log"], "log")


class RenameForm(forms.ModelForm[Release]):
    class Meta:
        model = Release
        fields = ["name"]
        error_messages = {"name": {"unique": _("Another release has this name.")}}

    def clean_name(self) -> str:
        name: str = self.cleaned_data["name"]
        if name == STARTER != self.instance.name:
            raise forms.ValidationError(_("This name is kept for the starter set."))
        return name
