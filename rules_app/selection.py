"""Which revision and which versions a request asks about."""

from collections.abc import Mapping
from typing import NamedTuple

from django.http import Http404
from django.shortcuts import get_object_or_404

from dashboard.ui.forms import is_id
from rules_app.engine.rulebook import Rulebook
from rules_app.engine.rules import RulesInEffect
from rules_app.engine.versions import VersionPair
from rules_app.models import Revision, RuleSet
from traces_app.engine.versions import is_version


def find_revision(slug: str, number: object = None) -> Revision:
    """The latest, unless a number is given."""
    rule_set = get_object_or_404(RuleSet, slug=slug)
    if number in (None, ""):
        return rule_set.head
    if not is_id(text := str(number)):
        raise Http404
    return get_object_or_404(rule_set.revisions, number=int(text))


class Picker(NamedTuple):
    """A choice of versions, as "rules/picker.html" draws it."""

    book: Rulebook
    pair: VersionPair
    prefix: str = ""

    @classmethod
    def of(cls, book: Rulebook, query: Mapping[str, object], prefix: str = "") -> "Picker":
        cann, torch = (str(query.get(prefix + name, "")) for name in VersionPair._fields)
        return cls(book, book.fill_in(cann, torch), prefix)

    @property
    def bad_version(self) -> str:
        return next((version for version in self.pair if version and not is_version(version)), "")

    @property
    def in_effect(self) -> RulesInEffect | None:
        return self.book.find(*self.pair) if all(map(is_version, self.pair)) else None
