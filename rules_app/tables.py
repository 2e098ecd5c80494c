import django_tables2 as tables
from django.utils.translation import gettext_lazy as _

from dashboard.ui.tables import NUMERIC, MomentColumn, Table


class RuleSetTable(Table):
    """Its rows are each rule set's latest revision."""

    name = tables.TemplateColumn(
        template_name="rules/set_name.html", accessor="rule_set__name", verbose_name=_("Name")
    )
    cann = tables.Column(_("CANN"), accessor="rulebook__cann_versions", orderable=False)
    entries = tables.Column(
        _("Entries"), accessor="rulebook__entries", orderable=False, attrs=NUMERIC
    )
    number = tables.Column(_("Revision"), linkify=True, attrs=NUMERIC)
    summary = tables.Column(_("Last change"), orderable=False)
    byline = tables.Column(_("By"), order_by="author")
    created_at = MomentColumn(_("Time"))

    value_name = Table.unrendered

    class Meta(Table.Meta):
        empty_text = _("No rule sets here. Import a rule file, such as timeline_fusion_ops.yaml.")

    def render_cann(self, value: list[str]) -> str:
        return " – ".join(dict.fromkeys(value[:1] + value[-1:]))

    def render_entries(self, value: tuple[object, ...]) -> int:
        return len(value)


class RevisionTable(Table):
    number = tables.Column(_("Revision"), linkify=True)
    summary = tables.Column(_("Change"), linkify=True, order_by=("action", "subject"))
    comment = tables.Column(_("Comment"))
    byline = tables.Column(_("By"), order_by="author")
    created_at = MomentColumn(_("Time"))

    class Meta(Table.Meta):
        empty_text = _("No change matches.")
