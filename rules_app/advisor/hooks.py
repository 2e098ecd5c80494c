from django.utils.translation import gettext_lazy as _

from dashboard import extensions
from dashboard.extensions import Panel
from rules_app.engine.diff import CountChange
from rules_app.engine.rules import RulesInEffect
from rules_app.preview import finding_comparers
from traces_app.models import Evidence, StoredTrace
from traces_app.tabs import TraceTab, trace_tabs


def compare_findings(
    trace: StoredTrace, before: RulesInEffect | None, after: RulesInEffect | None
) -> list[CountChange]:
    from rules_app.advisor.engine.findings import compare_rules  # it loads NumPy

    return compare_rules(trace.load(), before, after)


finding_comparers.add(compare_findings)
trace_tabs.add(
    TraceTab(
        _("Fused APIs"), "advisor:report", 10, lambda trace: trace.evidence != Evidence.KERNELS
    )
)
extensions.panels.add(Panel("traces.actions", "advisor/compare_button.html", lambda request: {}))
