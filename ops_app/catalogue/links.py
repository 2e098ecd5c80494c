"""Addresses of the catalogue's pages."""

from collections.abc import Mapping

from django.urls import reverse
from django.utils.http import urlencode

from dashboard.dtypes import dtype_label
from ops_app.catalogue.engine.layers import is_api_name
from ops_app.catalogue.engine.support import Kind

DTYPE_PREFIX = "dtype."

_PAGES = {"call": "call", "api": "api", "operator": "detail"}


def url_with(view: str, *args: str, **query: object) -> str:
    """Leaves out what is empty, so that the address stays short."""
    given = urlencode({name: str(value) for name, value in query.items() if value})
    return f"{reverse(f'operators:{view}', args=args)}?{given}".removesuffix("?")


def page_url(
    kind: Kind,
    name: str,
    release: object = "",
    chip: str = "",
    dtypes: Mapping[str, str] | None = None,
) -> str:
    """The page of a call, an API or an operator, opened on a question."""
    asked = {DTYPE_PREFIX + key: dtype_label(dtype) for key, dtype in (dtypes or {}).items()}
    return url_with(_PAGES[kind], name, release=release, chip=chip, **asked)


def subject_url(name: str, release: object = "", chip: str = "") -> str:
    """The page of a call or an API, which its name tells apart."""
    return page_url("api" if is_api_name(name) else "call", name, release, chip)


def source_url(release: object, tree: str, file: str, line: int | None = None) -> str:
    return url_with("source", release=release, tree=tree, file=file) + (
        f"#L-{line}" if line else ""
    )
