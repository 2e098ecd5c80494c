import django_tables2 as tables
from django.utils.html import format_html_join
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from dashboard.ui.formats import duration
from dashboard.ui.tables import NOWRAP, NUMERIC, MomentColumn, NumberColumn, Table
from traces_app.engine.kernels import KernelGroup, Tensor


class TraceTable(Table):
    name = tables.Column(_("Trace"), linkify=True)
    evidence = tables.Column(_("Shows"), empty_values=(), attrs=NOWRAP)
    operator_count = NumberColumn(_("Operators"))
    step_count = tables.Column(_("Steps"), attrs=NUMERIC)
    rank_count = tables.Column(_("Ranks"), attrs=NUMERIC)
    cann = tables.Column("CANN")
    torch = tables.Column("torch")
    created_by = tables.Column(_("By"), order_by="created_by__username")
    created_at = MomentColumn(_("Imported"))

    class Meta(Table.Meta):
        empty_text = _("No traces here. Record or profile a few steps, and import the result.")


class TensorsColumn(tables.Column):
    def __init__(self, label: StrOrPromise) -> None:
        super().__init__(
            label, orderable=False, empty_values=((),), attrs={"td": {"class": "tensors"}}
        )

    def render(self, value: tuple[Tensor, ...]) -> str:
        return format_html_join(" ", "<code>{}</code>", ((tensor,) for tensor in value))

    def value(self, value: tuple[Tensor, ...]) -> str:
        return "; ".join(map(str, value))


class KernelTable(Table):
    type = tables.Column(_("Kernel"), empty_values=())
    core = tables.Column(_("Core"))
    count = NumberColumn(_("Count"))
    duration = tables.Column(_("Time"), attrs=NUMERIC)
    inputs = TensorsColumn(_("Inputs"))
    outputs = TensorsColumn(_("Outputs"))

    class Meta(Table.Meta):
        empty_text = _("No kernels.")

    def render_type(self, record: KernelGroup) -> str:
        return record.type or record.name

    def render_duration(self, value: int) -> str:
        return duration(value / 1e9)

    def value_duration(self, value: int) -> str:
        return f"{value / 1000} µs"
