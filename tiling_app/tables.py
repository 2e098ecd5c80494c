from urllib.parse import urlencode

import django_tables2 as tables
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _

from dashboard.files.text import format_size
from dashboard.ui.formats import link
from dashboard.ui.tables import MomentColumn, NumberColumn, Table
from tiling_app.engine.chips import CLOCK, PLATFORM_KEYS
from tiling_app.engine.library.headroom import Gain
from tiling_app.engine.model import assignments
from tiling_app.forms import grouped
from tiling_app.models import ImportedChip, Solve
from tiling_app.templatetags.tiling import status_badge


class NamesColumn(tables.Column):
    def render(self, value: list[str]) -> str:
        return ", ".join(value)


class SizeColumn(NumberColumn):
    def render(self, value: float) -> str:
        return format_size(value)


class TimeColumn(NumberColumn):
    def render(self, value: float) -> str:
        return f"{value:,.1f}"


class ModelTable(Table):
    name = tables.Column(_("Model"), linkify=True)
    operator = tables.Column(_("Operator"))
    shape_names = NamesColumn(_("Shape"), orderable=False)
    searched_names = NamesColumn(_("Searched sizes"), orderable=False)
    latest_number = NumberColumn(_("Version"))
    changed_at = MomentColumn(_("Changed"))

    class Meta(Table.Meta):
        empty_text = _("No cost model here. Import ATT C++ or YAML, or write a new model.")


class ChipTable(Table):
    name = tables.Column(_("Chip"))
    clock = NumberColumn("MHz", accessor=CLOCK)
    imported = tables.Column(_("From"), empty_values=(), orderable=False)

    class Meta(Table.Meta):
        per_page = 100
        empty_text = _("No chip of that name. Import its platform file.")

    def __init__(self, rows: list[dict[str, object]]) -> None:
        kinds = dict.fromkeys(PLATFORM_KEYS, NumberColumn) | {"GM": SizeColumn}
        limits = [(name, kind(name)) for name, kind in kinds.items()]
        super().__init__(rows, extra_columns=limits, sequence=("name", *PLATFORM_KEYS, "..."))

    def render_imported(self, value: ImportedChip | None) -> str:
        if value is None:
            return format_html('<span class="muted">{}</span>', _("Built in"))
        return render_to_string("tiling/chip_source.html", {"chip": value}, self.request)

    def value_imported(self, value: ImportedChip | None) -> str:
        return value.file if value else ""


class HeadroomTable(Table):
    type = tables.Column(_("Kernel"))
    gain_us = TimeColumn(_("Estimated gain (µs)"))
    shape = tables.Column(_("Shape"), orderable=False, attrs={"td": {"class": "subject"}})
    count = NumberColumn(_("Runs"))
    measured_us = TimeColumn(_("Measured, each (µs)"))
    estimate_us = TimeColumn(_("Estimate (µs)"))
    bottleneck = tables.Column(_("Limited by"))

    def __init__(self, rows: list[Gain], chip: str) -> None:
        super().__init__(rows)
        self.chip = chip

    def render_shape(self, record: Gain) -> str:
        query = urlencode({"chip": self.chip, **grouped("shape", record.shape)})
        url = f"{reverse('tiling:model', args=[record.model])}?{query}"
        return link(url, record.shape_label)

    def value_shape(self, record: Gain) -> str:
        return assignments(record.shape)


class StudyTable(Table):
    subject = tables.Column(_("Shape"), linkify=True, attrs={"td": {"class": "subject"}})
    version = tables.Column(
        _("Model"), linkify=True, order_by=("version__cost_model__name", "version__number")
    )
    created = MomentColumn(_("Started"), accessor="job__created_at")
    state = tables.TemplateColumn(
        "{% job_state record.job %}", verbose_name=_("Job"), accessor="job__state"
    )

    value_state = Table.unrendered


class ChipStudyTable(StudyTable):
    chip = tables.Column(_("Chip"), accessor="chip_label", order_by="chip")


class SolveTable(ChipStudyTable):
    cost = NumberColumn(_("Cost (model estimate)"))
    status = tables.Column(_("Result"))

    value_status = Table.unrendered

    class Meta(Table.Meta):
        sequence = ("subject", "version", "chip", "cost", "status", "...")
        empty_text = _("No results here. Open a model and enter a shape.")

    def render_status(self, record: Solve) -> str:
        return status_badge(record.status)


class SweepTable(ChipStudyTable):
    count = NumberColumn(_("Shapes"))

    class Meta(Table.Meta):
        sequence = ("subject", "count", "version", "chip", "...")
        empty_text = _("No sweeps here. Open a model, and its Sweep tab.")


class CalibrationTable(StudyTable):
    subject = tables.Column(_("Measured times"), linkify=True)
    saved_as = NumberColumn(_("Saved as version"), accessor="saved_as__number")

    class Meta(Table.Meta):
        sequence = ("subject", "version", "saved_as", "...")
        empty_text = _("No calibrations here. Open a model, and its Calibrate tab.")
