"""The downloads of a revision."""

from django.http import HttpResponse, QueryDict

from dashboard.api.forms import validated
from dashboard.ui.downloads import download
from rules_app.engine import peer
from rules_app.engine.dataflow.writer import write_dataflow_rules
from rules_app.forms.queries import PeerExportForm
from rules_app.models import Revision

YAML = "application/yaml; charset=utf-8"


def download_rules(revision: Revision) -> HttpResponse:
    name = f"{revision.rule_set.slug}-r{revision.number}.yaml"
    return download(revision.as_export().as_yaml(), name, YAML)


def download_dataflow_rules(revision: Revision) -> HttpResponse:
    name = f"{revision.rule_set.slug}-dataflow-r{revision.number}.yaml"
    return download(write_dataflow_rules(revision.dataflow_rules), name, YAML)


def download_for_peer(revision: Revision, query: QueryDict) -> HttpResponse:
    filing = validated(PeerExportForm(query)).filing
    return download(peer.export_for_peer(revision.rulebook, filing).text, peer.FILE_NAME, YAML)
