"""Explaining a device's log with a stored release."""

from typing import NamedTuple

from dashboard.phrases import Phrase
from ops_app.catalogue.engine.device_log import DeviceLog, write_log
from ops_app.catalogue.engine.explaining import Explanation, explain
from ops_app.catalogue.engine.judging import Judge
from ops_app.catalogue.engine.layers import Layers
from ops_app.catalogue.links import url_with
from ops_app.catalogue.models import Release
from ops_app.catalogue.releases import layers_of, release_knowing

ERRORS_IN_A_LINK = 5  # of each kind; more would pass the limit on a URL


class Explained(NamedTuple):
    release: Release | None
    explanations: list[Explanation]
    missing: list[Phrase]  # what to import, if an API or a call is not known


def explain_log(log: DeviceLog, release_name: str = "") -> Explained:
    is_imported = release_name or Release.objects.exists()
    release = release_knowing(log.names, release_name) if is_imported else None
    layers = layers_of(release) if release else Layers(lambda name: None)
    explanations = explain(Judge(layers), log)
    is_known = all(each.is_known for each in explanations)
    return Explained(release, explanations, [] if is_known else layers.missing)


def explanation_url(log: DeviceLog, release_name: str = "") -> str:
    """It has only the errors: the rest of a log is long, and may be confidential."""
    return url_with("explain", release=release_name, log=write_log(log, ERRORS_IN_A_LINK))
