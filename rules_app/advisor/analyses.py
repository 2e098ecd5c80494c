"""The advice on a stored trace, for pages and the API alike."""

from dataclasses import dataclass

from django.db import transaction
from django.http import Http404
from django.utils.http import urlencode

from dashboard import __version__
from dashboard.jobs.lifecycle import enqueue
from dashboard.phrases import Phrase
from rules_app.advisor.engine.report import Timeline
from rules_app.advisor.engine.versions import choose_versions
from rules_app.advisor.models import Analysis, StoredTrace
from rules_app.advisor.tasks import AnalysisJob, compute_report
from rules_app.models import Revision

# Up to here an analysis takes less than a page may; a larger trace goes to a worker.
MAX_OPERATORS_IN_REQUEST = 200_000


@dataclass(frozen=True)
class Advice:
    analysis: Analysis
    notices: list[Phrase]  # on the choice of versions

    @property
    def inputs(self) -> dict[str, str | int]:
        revision = self.analysis.revision
        rules = {"rules": revision.rule_set.slug, "revision": revision.number}
        return {**rules, **self.analysis.versions._asdict()}

    @property
    def permalink(self) -> str:
        """Shows this very report, whatever is edited later."""
        return f"{self.analysis.trace.get_absolute_url()}?{urlencode(self.inputs)}"

    def timeline(self, api: str, match: int) -> Timeline:
        from rules_app.advisor.engine.timeline import timeline  # it loads NumPy

        rules = self.analysis.revision.rulebook.in_effect(*self.analysis.versions)
        try:
            return timeline(self.analysis.trace.load(), rules, api, match)
        except IndexError:
            raise Http404 from None


def advice_on(trace: StoredTrace, revision: Revision, cann: str = "", torch: str = "") -> Advice:
    """Its analysis has a report, or else a job that is to make one."""
    versions, notices = choose_versions(revision.rulebook, trace.setup, cann, torch)
    inputs = {"revision": revision, "opatlas_version": __version__, **versions._asdict()}
    analysis, _ = Analysis.objects.select_related("job").get_or_create(trace=trace, **inputs)
    analysis.trace, analysis.revision = trace, revision  # already loaded
    advice = Advice(analysis, notices)
    if analysis.report_json or analysis.job:
        return advice
    if trace.operator_count <= MAX_OPERATORS_IN_REQUEST:
        analysis.report_json = compute_report(analysis)
        analysis.save(update_fields=["report_json"])
    else:
        with transaction.atomic():
            params = {"analysis": analysis.pk}
            analysis.job = enqueue(AnalysisJob, str(analysis), params, url=advice.permalink)
            analysis.save(update_fields=["job"])
    return advice
