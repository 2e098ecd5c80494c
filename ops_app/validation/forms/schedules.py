from collections.abc import Mapping
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from dashboard.jobs.models import Schedule
from dashboard.jobs.validators import time_zones
from ops_app.validation.forms.runs import CandidateForm
from ops_app.validation.forms.versions import VersionedForm
from ops_app.validation.models import SuiteSchedule
from ops_app.validation.schedules import SETTINGS


class ScheduleForm(VersionedForm, CandidateForm, forms.ModelForm[SuiteSchedule]):
    time_zone = forms.ChoiceField(
        label=_("Time zone"), choices=lambda: [(name, name) for name in time_zones()]
    )

    class Meta:
        model = SuiteSchedule
        fields = SETTINGS

    def __init__(self, data: Mapping[str, Any] | None, instance: SuiteSchedule) -> None:
        super().__init__(data, instance=instance)
        self.offer_candidates(instance.suite, dumps=False)
        self.initial["candidate"] = instance.candidate or self.fields["candidate"].initial


class CronForm(forms.ModelForm[Schedule]):
    """The fields that decide when a schedule runs."""

    class Meta:
        model = Schedule
        fields = ["cron", "time_zone"]
