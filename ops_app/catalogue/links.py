"""Addresses of the catalogue's pages."""

from django.urls import reverse
from django.utils.http import urlencode


def url_with(view: str, *args: str, **query: object) -> str:
    """Leaves out what is empty, so that the address stays short."""
    given = urlencode({name: str(value) for name, value in query.items() if value})
    return f"{reverse(f'operators:{view}', args=args)}?{given}".removesuffix("?")


def source_url(release: object, tree: str, file: str, line: int | None = None) -> str:
    return url_with("source", release=release, tree=tree, file=file) + (
        f"#L-{line}" if line else ""
    )
