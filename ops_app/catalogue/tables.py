from collections.abc import Iterable, Sequence
from typing import Any

import django_tables2 as tables
from django.utils.html import escape, format_html, format_html_join
from django.utils.http import urlencode
from django.utils.safestring import SafeString
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext

from dashboard.dtypes import dtype_label
from dashboard.phrases import Phrase
from dashboard.ui.formats import MISSING, breakable, link, phrase
from dashboard.ui.tables import NOWRAP, NUMERIC, NumberColumn, Table
from dashboard.ui.templatetags.ui import badge
from ops_app.catalogue import wording
from ops_app.catalogue.engine.diff import Change
from ops_app.catalogue.engine.grids import Standing
from ops_app.catalogue.engine.index import Summary
from ops_app.catalogue.engine.lint import FileFinding
from ops_app.catalogue.engine.losses import Loss
from ops_app.catalogue.engine.ported import Ported, PortedCall
from ops_app.catalogue.engine.support import Answer, Evidence, Kind
from ops_app.catalogue.links import page_url, source_url, url_with
from ops_app.catalogue.models import Release
from ops_app.catalogue.releases import layers_of
from ops_app.catalogue.templatetags.operators import verdict
from ops_app.catalogue.wording import chip_names, dtypes

PROSE = {"td": {"class": "sentence"}}
MAX_UNFOLDED = 3


def _folded(summary: object, lines: Iterable[str], is_open: bool = False) -> str:
    items = format_html_join("", "<li><code>{}</code></li>", ((line,) for line in lines))
    template = "<details{}><summary>{}</summary><ul>{}</ul></details>"
    return format_html(template, " open" if is_open else "", summary, items)


def _chip_list(chips: Iterable[str]) -> str:
    """Wraps between chips, and not inside a name."""
    names = zip(str(wording.chip_name(chip)).removeprefix("Ascend ") for chip in chips)
    return format_html_join(", ", '<span class="nowrap">{}</span>', names)


class ReleaseTable(Table):
    """Its links stay within one release, and on one chip if it is given one."""

    def __init__(self, rows: Iterable[Any], release: Release, chip: str = "") -> None:
        super().__init__(rows)
        self.release, self.chip = release, chip

    def operator_link(self, name: str, chip: str = "") -> str:
        return link(url_with("detail", name, release=self.release, chip=chip or self.chip), name)

    def render_chips(self, value: Iterable[str]) -> str:
        return _chip_list(value)

    def value_chips(self, value: Iterable[str]) -> str:
        return chip_names(value)


class OperatorTable(ReleaseTable):
    name = tables.Column(_("Operator"), order_by="key", attrs=NOWRAP)
    category = tables.Column(_("Category"))
    chips = tables.Column(_("Runs on"), accessor="dtypes", orderable=False)
    dtypes = tables.Column(_("Dtypes"), orderable=False, attrs=PROSE)
    places = tables.Column(_("Defined in"), orderable=False, attrs=NOWRAP)

    value_name = Table.unrendered

    class Meta(Table.Meta):
        empty_text = _("No operator matches. Loosen a filter, or choose another release.")

    def render_name(self, value: str) -> str:
        return self.operator_link(value)

    def render_dtypes(self, record: Summary) -> str:
        lists = [listed for chip, listed in record.dtypes.items() if self.chip in ("", chip)]
        return dtypes(dtype for listed in lists for dtype in listed) or MISSING

    def render_places(self, value: Iterable[str]) -> str:
        return ", ".join(str(wording.PLACES.get(place, place)) for place in value)


class StandingTable(ReleaseTable):
    name = tables.Column(_("Name"), attrs=NOWRAP)
    outcome = tables.Column(_("Outcome"))
    reason = tables.Column(_("Why"), orderable=False, attrs=PROSE)

    value_name = value_outcome = Table.unrendered

    class Meta(Table.Meta):
        empty_text = _("Nothing matches. Loosen a filter, or choose another release.")

    def __init__(self, rows: Iterable[Standing], release: Release, kind: Kind, chip: str) -> None:
        super().__init__(rows, release, chip)
        self.kind = kind

    def render_name(self, value: str) -> str:
        return link(page_url(self.kind, value, self.release, self.chip), wording.title(value))

    def render_outcome(self, value: str) -> str:
        return badge(*wording.CALL_OUTCOMES[value])

    def render_reason(self, value: Evidence, record: Standing) -> str:
        text = self.value_reason(value, record)
        if not value.file:
            return text
        url = source_url(self.release, value.tree, value.file, value.line)
        return format_html('<a class="muted" href="{}">{}</a>', url, text)

    def value_reason(self, value: Evidence, record: Standing) -> str:
        return f"{value.name}: " * (value.name != record.name) + phrase(value.message)


class PortingTable(ReleaseTable):
    operator = tables.Column(_("Operator"), attrs=NOWRAP)
    share = tables.Column(_("Share of time"), attrs=NUMERIC)
    outcome = tables.Column(_("Outcome"), orderable=False)
    used_dtypes = tables.Column(_("You use"), empty_values=(), orderable=False)
    lost = tables.Column(_("What is lost"), empty_values=(), orderable=False, attrs=PROSE)
    source = tables.Column(orderable=False, attrs=NOWRAP)
    target = tables.Column(orderable=False, attrs=NOWRAP)

    value_operator = value_share = value_outcome = Table.unrendered

    class Meta(Table.Meta):
        empty_text = _("No operator here. Choose other chips, or name your operators.")

    def __init__(self, rows: Sequence[Ported], release: Release, source: str, target: str) -> None:
        super().__init__(rows, release, target)
        for name, chip in (("source", source), ("target", target)):
            self.columns[name].column.verbose_name = wording.chip_name(chip)
        if all(row.share is None for row in rows):
            self.exclude += ("share",)
        if not any(row.used_dtypes for row in rows):
            self.exclude += ("used_dtypes",)

    def render_operator(self, value: str, record: Ported) -> str:
        if record.outcome == "unlisted":
            return link(url_with("list", release=self.release, q=value), value)
        if record.kind != "operator":
            return link(page_url(record.kind, value, self.release, self.chip), breakable(value))
        if record.listed_as:
            note = escape(_("for %(api)s")) % {"api": breakable(record.listed_as)}
            return format_html(
                "{}<br><small>{}</small>", self.operator_link(value), SafeString(note)
            )
        return self.operator_link(value)

    def render_share(self, value: float) -> str:
        return f"{value:.1%}"

    def render_used_dtypes(self, value: Iterable[str]) -> str:
        return dtypes(value)

    def render_outcome(self, value: str) -> str:
        return badge(*wording.OUTCOMES[value])

    def render_lost(self, record: Ported) -> str:
        if record.target_dtypes:
            taken = _("The target's AI Core takes %s") % dtypes(record.target_dtypes)
            return format_html("<small>{}</small>", taken)
        lines = [self._loss(record, loss) for loss in record.losses]
        if names := record.lost_parameters:
            lines.append(_("Parameters that the target lacks: %s") % ", ".join(names))
        if count := len(record.lost_signatures):
            summary = ngettext("%d combination of dtypes", "%d combinations of dtypes", count)
            is_open = record.loses_only_combinations and count <= MAX_UNFOLDED
            lines.append(_folded(summary % count, record.lost_signatures, is_open))
        return format_html_join("", "<div>{}</div>", ((line,) for line in lines))

    def _loss(self, row: Ported, loss: Loss) -> str:
        """Each lost dtype links to the casts that would replace it."""
        parameters = ", ".join(loss.parameters)
        if loss.formats:
            return format_html('<span class="muted">{} ({})</span>', loss.what, parameters)
        if not parameters:
            return _("No parameter takes %s") % loss.what
        page = page_url(row.kind, row.operator, self.release, self.chip)
        choices = (
            (page, urlencode({f"dtype.{loss.parameters[0]}": label}), label)
            for label in map(dtype_label, loss.dtypes)
        )
        links = format_html_join(", ", '<a href="{}&amp;{}">{}</a>', choices)
        return format_html('{} <span class="muted">({})</span>', links, parameters)

    def value_lost(self, record: Ported) -> str:
        return record.lost_text

    def render_source(self, value: Answer) -> str:
        basis = wording.BASES.get(value.basis or "", _("not declared"))
        url = page_url(value.kind or "operator", value.operator, self.release, value.chip)
        return format_html("{} <small>{}</small>", verdict(value), link(url, basis))

    def value_source(self, value: Answer) -> str:
        return f"{value.verdict} ({value.basis})" if value.basis else value.verdict

    render_target, value_target = render_source, value_source


class ChangeTable(ReleaseTable):
    operator = tables.Column(_("Operator"), attrs=NOWRAP)
    breaking = tables.Column(_("Breaking"))
    chips = tables.Column(_("Chips"))
    message = tables.Column(_("Change"), orderable=False, attrs=PROSE)
    file = tables.Column(_("File"), attrs={"td": {"class": "path"}})

    value_operator = value_breaking = value_file = Table.unrendered

    class Meta(Table.Meta):
        empty_text = _("No change here.")

    def render_operator(self, value: str, record: Change) -> str:
        if record.subject in ("api", "call"):  # the first release that has it answers if it is gone
            is_gone = not layers_of(self.release).find(value, record.subject)
            chip = record.chips[0] if record.chips else ""
            url = page_url(record.subject, value, "" if is_gone else self.release, chip)
            return link(url, wording.title(value))
        if record.subject == "operator" and record.breaking:  # so the new release lacks it
            return link(url_with("detail", value), value)
        return self.operator_link(value, record.chips[0] if record.chips else "")

    def render_breaking(self, value: bool) -> str:
        return badge(_("Breaking"), "bad") if value else ""

    def render_file(self, value: str) -> str:
        return breakable(value)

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

    value_severity = Table.unrendered

    class Meta(Table.Meta):
        empty_text = _("No finding here.")

    def render_severity(self, value: str) -> str:
        return badge(*wording.SEVERITIES[value])

    def render_message(self, value: Phrase) -> str:
        return phrase(value)

    def render_file(self, value: str, record: FileFinding) -> str:
        url = source_url(self.release, record.tree, value, record.finding.line)
        return link(url, breakable(self.value_file(value, record)))

    def value_file(self, value: str, record: FileFinding) -> str:
        return f"{value}:{record.finding.line}" if record.finding.line else value


class TraceCallTable(ReleaseTable):
    name = tables.TemplateColumn(template_name="operators/traced_call.html", verbose_name=_("Call"))
    outcome = tables.Column(_("Outcome"), orderable=False)
    count = NumberColumn(_("Count"))
    reason = tables.TemplateColumn(
        template_name="operators/traced_reason.html",
        verbose_name=_("Why"),
        orderable=False,
        attrs=PROSE,
    )
    sites = tables.TemplateColumn(
        template_name="operators/traced_sites.html",
        verbose_name=_("Called from"),
        orderable=False,
        attrs=PROSE,
    )

    value_outcome = Table.unrendered

    class Meta(Table.Meta):
        empty_text = _("No call here.")

    def render_outcome(self, value: str) -> str:
        return badge(*wording.CALL_OUTCOMES[value])

    def value_name(self, record: PortedCall) -> str:
        return record.signature

    def value_reason(self, record: PortedCall) -> str:
        return record.advice

    def value_sites(self, record: PortedCall) -> str:
        return "; ".join(str(site.via or site.frame) for site in record.sites)
