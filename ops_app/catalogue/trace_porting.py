"""A stored trace's calls on a chip, by a stored release."""

from dashboard.caching import cached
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
    with_calls = (each for each in releases if not name and layers_of(each).call_parts)
    return next(with_calls, None) or pick_release(name, releases)
