from collections.abc import Iterable, Sequence
from typing import Any

import django_tables2 as tables
from django.utils.html import format_html, format_html_join
from django.utils.translation import gettext_lazy as _

from dashboard.phrases import Phrase
from dashboard.ui.formats import phrase
from dashboard.ui.tables import NUMERIC, Table
from dashboard.ui.templatetags.ui import badge
from ops_app import wording
from ops_app.definitions.catalogue import EXPERIMENTAL, Definition, Entry
from ops_app.definitions.diff import Change
from ops_app.definitions.porting import Ported
from ops_app.definitions.support import Answer
from ops_app.models import Release
from ops_app.releases import FileFinding
from ops_app.templatetags.operators import chip_names, dtypes, source_url, url_with, verdict

NOWRAP = {"td": {"class": "nowrap"}}
PROSE = {"td": {"class": "sentence"}}


def _link(url: str, text: object) -> str:
    return format_html('<a href="{}">{}</a>', url, text)


def _folded(summary: object, lines: Iterable[str]) -> str:
    items = format_html_join("", "<li><code>{}</code></li>", ((line,) for line in lines))
    return format_html("<details><summary>{}</summary><ul>{}</ul></details>", summary, items)


def _place(definition: Definition) -> str:
    if definition.installed:
        return str(_("installed"))
    return EXPERIMENTAL if definition.is_experimental else definition.tree


class ReleaseTable(Table):
    """Its links stay within one release, and on one chip if it is given one."""

    def __init__(self, rows: Iterable[Any], release: Release, chip: str = "") -> None:
        super().__init__(rows)
        self.release, self.chip = release, chip

    def operator_link(self, name: str, chip: str = "") -> str:
        return _link(url_with("detail", name, release=self.release, chip=chip or self.chip), name)


class OperatorTable(ReleaseTable):
    name = tables.Column(_("Operator"), order_by="key", attrs=NOWRAP)
    category = tables.Column(_("Category"))
    chips = tables.Column(_("Declared for"), accessor="offers", orderable=False)
    dtypes = tables.Column(_("Dtypes"), accessor="offers", orderable=False)
    places = tables.Column(_("Defined in"), accessor="definitions", orderable=False, attrs=NOWRAP)

    class Meta(Table.Meta):
        empty_text = _("No operator matches. Loosen a filter, or choose another release.")

    def render_name(self, value: str) -> str:
        return self.operator_link(value)

    def value_name(self, value: str) -> str:
        return value

    def render_chips(self, record: Entry) -> str:
        return chip_names(record.offers)

    def render_dtypes(self, record: Entry) -> str:
        offers = [offer for chip, offer in record.offers.items() if self.chip in ("", chip)]
        return dtypes(dtype for offer in offers for dtype in offer.dtypes)

    def render_places(self, record: Entry) -> str:
        return ", ".join(filter(None, dict.fromkeys(map(_place, record.definitions))))


class PortingTable(ReleaseTable):
    operator = tables.Column(_("Operator"), attrs=NOWRAP)
    share = tables.Column(_("Share of time"), attrs=NUMERIC)
    outcome = tables.Column(_("Outcome"), orderable=False)
    lost = tables.Column(_("What is lost"), empty_values=(), orderable=False, attrs=PROSE)
    source = tables.Column(orderable=False, attrs=NOWRAP)
    target = tables.Column(orderable=False, attrs=NOWRAP)

    class Meta(Table.Meta):
        empty_text = _("No operator here. Choose other chips, or name your operators.")

    def __init__(self, rows: Sequence[Ported], release: Release, source: str, target: str) -> None:
        super().__init__(rows, release, target)
        for name, chip in (("source", source), ("target", target)):
            self.columns[name].column.verbose_name = wording.chip_name(chip)
        if all(row.share is None for row in rows):
            self.exclude = ("share",)

    def render_operator(self, value: str, record: Ported) -> str:
        if record.outcome == "unlisted":
            return _link(url_with("list", release=self.release, q=value), value)
        return self.operator_link(value)

    def value_operator(self, value: str) -> str:
        return value

    def render_share(self, value: float) -> str:
        return f"{value:.1%}"

    def value_share(self, value: float) -> float:
        return value

    def render_outcome(self, value: str) -> str:
        return badge(*wording.OUTCOMES[value])

    def value_outcome(self, value: str) -> str:
        return value

    def render_lost(self, record: Ported) -> str:
        if record.target_dtypes:
            taken = _("The target takes %s") % dtypes(record.target_dtypes)
            return format_html("<small>{}</small>", taken)
        losses = format_html_join(
            "",
            '<div>{} <span class="muted">({})</span></div>',
            ((loss.what, ", ".join(loss.parameters)) for loss in record.losses),
        )
        if not record.lost_signatures:
            return losses
        summary = _("Combinations of dtypes: %d") % len(record.lost_signatures)
        return format_html("{}{}", losses, _folded(summary, record.lost_signatures))

    def value_lost(self, record: Ported) -> str:
        return record.lost_text

    def render_source(self, value: Answer) -> str:
        basis = wording.BASES.get(value.basis or "", _("not declared"))
        url = url_with("detail", value.operator, release=self.release, chip=value.chip)
        return format_html("{} <small>{}</small>", verdict(value), _link(url, basis))

    def value_source(self, value: Answer) -> str:
        return f"{value.verdict} ({value.basis})" if value.basis else value.verdict

    render_target, value_target = render_source, value_source


class ChangeTable(ReleaseTable):
    operator = tables.Column(_("Operator"), attrs=NOWRAP)
    breaking = tables.Column(_("Breaking"))
    chips = tables.Column(_("Chips"))
    message = tables.Column(_("Change"), orderable=False, attrs=PROSE)
    file = tables.Column(_("File"), attrs={"td": {"class": "path"}})

    class Meta(Table.Meta):
        empty_text = _("No change here.")

    def render_operator(self, value: str, record: Change) -> str:
        if record.subject == "operator" and record.breaking:  # so the new release lacks it
            return _link(url_with("detail", value), value)
        return self.operator_link(value, record.chips[0] if record.chips else "")

    def value_operator(self, value: str) -> str:
        return value

    def render_breaking(self, value: bool) -> str:
        return badge(_("Breaking"), "bad") if value else ""

    def value_breaking(self, value: bool) -> bool:
        return value

    def render_chips(self, value: Iterable[str]) -> str:
        return chip_names(value)

    def render_message(self, value: Phrase, record: Change) -> str:
        return _folded(phrase(value), record.details) if record.details else phrase(value)

    def value_message(self, value: Phrase, record: Change) -> str:
        return "\n".join((phrase(value), *record.details))


class FindingTable(ReleaseTable):
    severity = tables.Column(_("Severity"), accessor="finding__severity")
    code = tables.Column(_("Rule"), accessor="finding__code", attrs=NOWRAP)
    operator = tables.Column(_("Operator"), accessor="finding__operator", attrs=NOWRAP)
    message = tables.Column(_("Finding"), accessor="finding__message", orderable=False, attrs=PROSE)
    file = tables.Column(_("Source"), accessor="finding__file", attrs={"td": {"class": "path"}})

    class Meta(Table.Meta):
        empty_text = _("No finding here.")

    def render_severity(self, value: str) -> str:
        return badge(*wording.SEVERITIES[value])

    def value_severity(self, value: str) -> str:
        return value

    def render_message(self, value: Phrase) -> str:
        return phrase(value)

    def render_file(self, value: str, record: FileFinding) -> str:
        url = source_url(self.release, record.tree, value, record.finding.line)
        return _link(url, self.value_file(value, record))

    def value_file(self, value: str, record: FileFinding) -> str:
        return f"{value}:{record.finding.line}" if record.finding.line else value
