from collections.abc import Sequence

from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from dashboard import extensions
from dashboard.chips import find_family
from dashboard.extensions import Panel
from dashboard.files.problems import InputError
from rules_app.advisor.engine.options import Options
from rules_app.advisor.forms import AdviceForm
from rules_app.engine.dataflow.rules import DataflowRule
from rules_app.engine.diff import CountChange
from rules_app.engine.rules import RulesInEffect
from rules_app.preview import block_comparers, finding_comparers
from traces_app.models import Evidence, StoredTrace
from traces_app.tabs import TraceTab, trace_tabs


def compare_findings(
    trace: StoredTrace, before: RulesInEffect | None, after: RulesInEffect | None
) -> list[CountChange]:
    from rules_app.advisor.engine.findings import compare_rules  # it loads NumPy

    return compare_rules(trace.load(), before, after)


def compare_blocks(
    trace: StoredTrace, before: Sequence[DataflowRule], after: Sequence[DataflowRule]
) -> list[CountChange]:
    from rules_app.advisor.engine.findings import count_blocks  # it loads NumPy

    loaded = trace.load()
    old, new = (count_blocks(loaded, Options(tuple(own)).all_rules) for own in (before, after))
    counts = (CountChange(api, "", old.get(api, 0), new.get(api, 0)) for api in new | old)
    return [each for each in counts if each.before != each.after]


def what_to_fuse(request: HttpRequest, trace: StoredTrace, chip: str) -> dict[str, object]:
    has_calls = trace.evidence != Evidence.KERNELS
    form = AdviceForm({"chip": chip if find_family(chip) else ""})
    context: dict[str, object] = {"trace": trace, "chip": chip}
    try:
        return context | {"report": has_calls and form.advice_on(trace).report}
    except InputError as error:  # such as versions that no rule is for
        return context | {"problems": error.problems}


finding_comparers.add(compare_findings)
block_comparers.add(compare_blocks)
trace_tabs.add(
    TraceTab(
        _("Fused APIs"), "advisor:report", 10, lambda trace: trace.evidence != Evidence.KERNELS
    )
)
extensions.panels.add(Panel("traces.actions", "advisor/compare_button.html", lambda request: {}))
extensions.panels.add(Panel("trace.overview", "advisor/overview.html", what_to_fuse, order=2))
