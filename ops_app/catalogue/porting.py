"""Porting reports on a stored release, and the lists that are too long for a link."""

from datetime import timedelta

from django.utils import timezone

from dashboard.files.text import digest_of
from ops_app.catalogue.caching import cached_by_content
from ops_app.catalogue.engine.ported import Ported
from ops_app.catalogue.engine.porting import port_all, port_listed
from ops_app.catalogue.engine.usage import Usage
from ops_app.catalogue.models import OperatorList, Release
from ops_app.catalogue.releases import catalogue_of, layers_of

ANONYMOUS_LIST_LIFETIME = timedelta(days=14)


def port_release(
    release: Release, source: str, target: str, usage: Usage | None = None
) -> list[Ported]:
    """For the operators of `usage`, or else for all that are known to run on `source`."""
    if usage is None:
        return _port_all(release, source, target)
    return port_listed(catalogue_of(release, usage), layers_of(release), source, target, usage)


@cached_by_content
def _port_all(release: Release, source: str, target: str) -> list[Ported]:
    return port_all(release.definitions.entries(), source, target)


def save_list(content: str, is_permanent: bool) -> str:
    """Returns the key by which a link finds it."""
    digest = digest_of(content.encode())
    expires_at = None if is_permanent else timezone.now() + ANONYMOUS_LIST_LIFETIME
    OperatorList.objects.get_or_create(
        digest=digest, defaults={"content": content, "expires_at": expires_at}
    )
    OperatorList.objects.filter(digest=digest).exclude(expires_at=None).update(
        expires_at=expires_at
    )
    return digest
