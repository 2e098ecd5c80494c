"""The advice on a stored trace, for pages and the API alike."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import msgspec
from django.http import Http404
from django.urls import reverse

from dashboard.caching import peek, put
from dashboard.files.text import digest_of
from dashboard.phrases import Phrase
from rules_app.advisor.engine.options import Options
from rules_app.advisor.engine.report import Report, Timeline
from rules_app.advisor.objections import catalogue_objection
from rules_app.engine.rulebook import Rulebook
from rules_app.engine.versions import VersionPair
from rules_app.models import Revision
from traces_app.models import StoredTrace

Answers = dict[tuple[Any, ...], Phrase | None]  # the catalogue's objections, by question


def name_rules(revision: Revision | None) -> Rulebook:
    return revision.rulebook_for_advice if revision else Rulebook(())


@dataclass(frozen=True)
class Advice:
    trace: StoredTrace
    revision: Revision | None  # None if there is no rule set: only the built-in rules apply
    versions: VersionPair
    notices: list[Phrase]  # on the choice of versions
    chip: str = ""

    @property
    def inputs(self) -> dict[str, str | int]:
        chosen: dict[str, str | int] = {**self.versions._asdict(), "chip": self.chip}
        if self.revision:
            chosen |= {"rules": self.revision.rule_set.slug, "revision": self.revision.number}
        return chosen

    @property
    def permalink(self) -> str:
        """Shows the same report after the rules or the trace's versions are edited."""
        return reverse(
            "advisor:report",
            args=[self.trace.pk],
            query={key: value for key, value in self.inputs.items() if value},
        )

    @property
    def options(self) -> Options:
        own = self.revision.dataflow_rules if self.revision else ()
        return Options(own, chip=self.chip, objection=catalogue_objection)

    @cached_property
    def report(self) -> Report:
        """A cached report holds while the catalogue gives the answers that it was made with."""
        book, options = name_rules(self.revision), self.options
        rules = digest_of(msgspec.msgpack.encode((book.entries, options.rules)))
        key = ("advice", self.trace.digest, rules, self.versions, self.chip)
        stored: tuple[Report, Answers] | None = peek(key)
        if not stored or any(catalogue_objection(*q) != a for q, a in stored[1].items()):
            put(key, stored := self._advise())
        return stored[0]

    def _advise(self) -> tuple[Report, Answers]:
        from rules_app.advisor.engine.findings import advise  # it loads NumPy

        answers: Answers = {}

        def noted(*question: Any) -> Phrase | None:
            if question not in answers:
                answers[question] = catalogue_objection(*question)
            return answers[question]

        book, options = name_rules(self.revision), replace(self.options, objection=noted)
        return advise(self.trace.load(), book, self.versions, options=options), answers

    def timeline(self, api: str, match: int) -> Timeline:
        from rules_app.advisor.engine.timeline import timeline  # it loads NumPy

        book = name_rules(self.revision)
        rules = book.in_effect(*self.versions) if book.claims else None
        try:
            return timeline(self.trace.load(), rules, api, match, self.options)
        except IndexError:
            raise Http404 from None
