import django_tables2 as tables
from django.utils.translation import gettext_lazy as _

from dashboard.jobs.models import Job
from dashboard.ui.tables import MomentColumn, Table


class JobTable(Table):
    id = tables.Column("#", linkify=True)
    title = tables.Column(_("Job"), linkify=lambda record: record.url or record.get_absolute_url())
    state = tables.TemplateColumn(template_name="jobs/state_cell.html", verbose_name=_("State"))
    action = tables.TemplateColumn(
        template_name="jobs/action.html",
        verbose_name=_("Action"),
        orderable=False,
        exclude_from_export=True,
    )
    kind = tables.TemplateColumn("{{ value|job_label }}", verbose_name=_("Kind"))
    queue = tables.Column(_("Queue"))
    created_by = tables.Column(_("By"), order_by="created_by__username")
    created_at = MomentColumn(_("Created"))
    duration = tables.TemplateColumn(
        "{{ value|duration }}", verbose_name=_("Took"), orderable=False
    )

    class Meta(Table.Meta):
        template_name = "jobs/table.html"
        row_attrs = {"id": lambda record: f"job-{record.pk}"}
        empty_text = _("No jobs here. Imports, searches for a tiling and validation runs are jobs.")

    def render_title(self, record: Job) -> str:
        return str(record)

    def live_rows(self) -> str:
        """A selector of the rows on this page that will still change."""
        jobs = (row.record for row in self.paginated_rows)
        return ",".join(f"#job-{job.pk}" for job in jobs if not job.has_ended)
