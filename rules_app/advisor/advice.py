"""The advice on a stored trace, for pages and the API alike."""

from dataclasses import dataclass
from functools import cached_property

import msgspec
from django.http import Http404
from django.urls import reverse

from dashboard.caching import cached
from dashboard.files.text import digest_of
from dashboard.phrases import Phrase
from rules_app.advisor.engine.report import Report, Timeline
from rules_app.engine.versions import VersionPair
from rules_app.models import Revision
from traces_app.models import StoredTrace


@dataclass(frozen=True)
class Advice:
    trace: StoredTrace
    revision: Revision
    versions: VersionPair
    notices: list[Phrase]  # on the choice of versions

    @property
    def inputs(self) -> dict[str, str | int]:
        rules = {"rules": self.revision.rule_set.slug, "revision": self.revision.number}
        return {**rules, **self.versions._asdict()}

    @property
    def permalink(self) -> str:
        """Shows the same report after the rules or the trace's versions are edited."""
        return reverse("advisor:report", args=[self.trace.pk], query=self.inputs)

    @cached_property
    def report(self) -> Report:
        from rules_app.advisor.engine.findings import advise  # it loads NumPy

        book = self.revision.rulebook
        rules = digest_of(msgspec.msgpack.encode(book.entries))
        return cached(
            ("advice", self.trace.digest, rules, self.versions),
            lambda: advise(self.trace.load(), book, self.versions),
        )

    def timeline(self, api: str, match: int) -> Timeline:
        from rules_app.advisor.engine.timeline import timeline  # it loads NumPy

        rules = self.revision.rulebook.in_effect(*self.versions)
        try:
            return timeline(self.trace.load(), rules, api, match)
        except IndexError:
            raise Http404 from None
