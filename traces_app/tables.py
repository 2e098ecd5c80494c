import django_tables2 as tables
from django.utils.translation import gettext_lazy as _

from dashboard.ui.tables import NUMERIC, MomentColumn, NumberColumn, Table


class TraceTable(Table):
    name = tables.Column(_("Trace"), linkify=True)
    operator_count = NumberColumn(_("Operators"))
    step_count = tables.Column(_("Steps"), attrs=NUMERIC)
    rank_count = tables.Column(_("Ranks"), attrs=NUMERIC)
    cann = tables.Column("CANN")
    torch = tables.Column("torch")
    created_by = tables.Column(_("By"), order_by="created_by__username")
    created_at = MomentColumn(_("Imported"))

    class Meta(Table.Meta):
        empty_text = _("No traces here. Profile a few steps, and import what the profiler wrote.")
