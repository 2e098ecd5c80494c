"""A stored trace's calls on a chip, by a stored release."""

from dashboard.caching import cached
from ops_app.catalogue.caching import cached_by_content
from ops_app.catalogue.engine.ported import TracePort
from ops_app.catalogue.models import Release
from ops_app.catalogue.releases import layers_of, pick_release
from traces_app.models import StoredTrace


def port_stored_trace(trace: StoredTrace, release: Release, chip: str) -> TracePort:
    def compute() -> TracePort:
        from ops_app.catalogue.engine.trace_porting import port_trace  # it loads NumPy

        return port_trace(trace.load(), layers_of(release), chip, trace.torch)

    return cached(("trace port", trace.digest, trace.torch, release.digest, chip), compute)


def release_for_calls(name: str = "") -> Release:
    """The one of that name. With none, the first that has PyTorch calls, or else the default."""
    releases = list(Release.objects.by_precedence())
    if name or not releases:
        return pick_release(name, releases)
    return releases[_first_with_calls(*releases)]


@cached_by_content  # finding out decodes each release in turn
def _first_with_calls(*releases: Release) -> int:
    return next((at for at, each in enumerate(releases) if layers_of(each).call_parts), 0)
