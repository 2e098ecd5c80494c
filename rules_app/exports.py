"""The two downloads of a revision."""

from typing import Any

from django import forms
from django.http import HttpResponse, QueryDict
from django.utils.translation import gettext_lazy as _

from dashboard.api.forms import validated
from dashboard.ui.downloads import download
from rules_app.engine import peer
from rules_app.fields import VersionField
from rules_app.models import Revision

YAML = "application/yaml; charset=utf-8"


class PeerExportForm(forms.Form):
    cann = VersionField(label=_("Your CANN"), required=False)
    torch = VersionField(label=_("Your torch"), required=False)
    as_cann = forms.ChoiceField(
        label=_("Filed under CANN"),
        choices=[(version, version) for version in reversed(peer.ACCEPTED_CANN)],
        required=False,
    )
    as_torch = forms.ChoiceField(
        label=_("Filed under torch"),
        choices=[(version, version) for version in reversed(peer.ACCEPTED_TORCH)],
        required=False,
    )

    def clean(self) -> dict[str, Any]:
        if not self.errors and bool(self.cleaned_data["cann"]) != bool(self.cleaned_data["torch"]):
            raise forms.ValidationError(_("Give both of your versions, or neither."))
        return self.cleaned_data

    @property
    def filing(self) -> peer.Filing | None:
        return peer.Filing.of(**self.cleaned_data)


def download_rules(revision: Revision) -> HttpResponse:
    name = f"{revision.rule_set.slug}-r{revision.number}.yaml"
    return download(revision.as_export().as_yaml(), name, YAML)


def download_for_peer(revision: Revision, query: QueryDict) -> HttpResponse:
    filing = validated(PeerExportForm(query)).filing
    return download(peer.export_for_peer(revision.rulebook, filing).text, peer.FILE_NAME, YAML)
