"""Lint findings of a stored release."""

from itertools import groupby

from django.db.models import Q

from ops_app.catalogue.caching import cached_by_content
from ops_app.catalogue.engine.layer_lint import lint_layers
from ops_app.catalogue.engine.lint import FileFinding, lint_tree
from ops_app.catalogue.models import ROWS_PER_STATEMENT, Release
from ops_app.catalogue.releases import layers_of


@cached_by_content
def lint_release(release: Release) -> list[FileFinding]:
    """Lints the C++. Ops-info files are generated, so only the unreadable ones are listed."""
    files = release.files.filter(Q(source__isnull=False) | Q(has_problem=True))
    rows = files.order_by("tree", "path").prefetch_related("definitions")
    return [
        FileFinding(finding, tree)
        for tree, members in groupby(rows.iterator(ROWS_PER_STATEMENT), lambda row: row.tree)
        for finding in lint_tree(
            row.reading(each.unpacked() for each in row.definitions.all()) for row in members
        )
    ] + lint_layers(layers_of(release))
